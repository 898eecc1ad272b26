"""Fitting a CCA: users' tables are matched by label, and then solved by SVD."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_number
from nxtrade.errors import InputError
from nxtrade.kit import ratio
from nxtrade.network import Array

_ROUNDING = 1e-9  # a direction this much shorter than the longest is a dependency among columns


def as_table(data: Any, name: str) -> pd.DataFrame:
    """A table of floats, in which NaN marks a missing value."""
    try:
        table = pd.DataFrame(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table, a Series or an array: {error}") from error
    if table.empty:
        raise InputError(f"{name} is empty. Give it at least one row and one column.")
    for column, values in table.items():
        if values.dtype.kind not in "biuf" and (
            values.dtype.kind != "O" or pd.to_numeric(values, "coerce").count() < values.count()
        ):
            raise InputError(
                f"The column {column!r} of {name} does not hold numbers. Leave it out, make it "
                "the index, or turn it into columns of 0 and 1 with pandas.get_dummies."
            )
    table = pd.DataFrame(table.to_numpy(float, na_value=np.nan), table.index, table.columns)
    _refuse(np.isinf(table), name, "an infinite value. Replace it with NaN to leave its row out")
    return table


def logarithms(table: pd.DataFrame, name: str, plus_one: bool) -> pd.DataFrame:
    """ln(1 + x) for counts, or ln x for amounts, whose unit must not matter."""
    if plus_one:
        _refuse(table < 0, name, "a negative value. Leave it out, or do without logarithms")
        return np.log1p(table)
    _refuse(table <= 0, name, "a value of 0 or less. Leave it out, or do without logarithms")
    return np.log(table)


def with_covariances_of(table: Array, surrogate: Array) -> Array:
    """The surrogate of a centred table, with that table's mean of 0 and its covariances."""
    surrogate, jitter = surrogate - surrogate.mean(axis=0), 1e-12 * np.eye(table.shape[1])
    before, after = (np.linalg.cholesky(each.T @ each + jitter) for each in (table, surrogate))
    return surrogate @ np.linalg.solve(after.T, before.T)


def on_log_scale(table: Array) -> Array:
    """ln of each column. One with a 0 is shifted first, and one with negative values gets asinh."""
    logs = table.copy()
    for column in logs.T:
        if column.min() > 0:
            column[:] = np.log(column)
        elif column.min() == 0 and column.any():
            column[:] = np.log1p(column / column[column > 0].min())
        elif column.any():
            column[:] = np.arcsinh(column / np.median(np.abs(column[column != 0])))
    return logs


def _refuse(bad: pd.DataFrame, name: str, fault: str) -> None:
    if bad.any(axis=None):
        row, column = np.argwhere(bad)[0]
        place = f"row {bad.index.tolist()[row]!r}, column {bad.columns.tolist()[column]!r}"
        raise InputError(f"In {place}, {name} has {fault}.")


def match(X: Any, Y: Any) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The complete rows that both have, in X's order, and the number left out for each reason."""
    x, y = as_table(X, "X"), as_table(Y, "Y")
    n_x, n_y = len(x), len(y)
    if not x.index.equals(y.index):
        if not all(isinstance(each, pd.DataFrame | pd.Series | dict) for each in (X, Y)):
            raise InputError(
                "Rows are matched by label, and an array has none. Give two tables with an index, "
                "or two arrays of equal length."
            )
        x, y = _shared_rows(x, y)
    complete = x.notna().all(axis=1).to_numpy() & y.notna().all(axis=1).to_numpy()
    left_out = {"only_in_x": n_x - len(x), "only_in_y": n_y - len(y), "missing": (~complete).sum()}
    return x[complete], y[complete], pd.Series(left_out, name="rows")


def _shared_rows(x: pd.DataFrame, y: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    levels = list(x.index.names)
    if len(levels) > 1 and None not in levels and set(levels) == set(y.index.names):
        y = y.reorder_levels(levels)
    for name, index in ("X", x.index), ("Y", y.index):
        if index.has_duplicates:
            label = index[index.duplicated()].tolist()[0]
            raise InputError(
                f"{name} has two rows labelled {label!r}. Give each row its own label."
            )
    positions = y.index.to_flat_index().get_indexer(x.index.to_flat_index())
    if (positions < 0).all():
        raise InputError(
            f"The tables share no row label: one has {x.index.tolist()[0]!r} and the other "
            f"{y.index.tolist()[0]!r}. Index both by the same labels."
        )
    x = x[positions >= 0]
    return x, y.iloc[positions[positions >= 0]].set_axis(x.index)


@dataclass(frozen=True)
class WhitenedTable:
    """One table, standardised and whitened: `basis = standardise(table) @ whitening`.

    Without ridge the basis is orthonormal. Ridge shrinks its directions, the weak ones most.
    """

    mean: Array
    scale: Array
    whitening: Array
    basis: Array

    @classmethod
    def of(cls, table: Array, ridge: float = 0.0) -> Self:
        check_number(ridge, "ridge", least=0)
        varies = np.ptp(table, axis=0) > 1e-14 * np.abs(table).max(axis=0)
        mean, scale = table.mean(axis=0), np.where(varies, table.std(axis=0, ddof=1), 1)
        left, lengths, right = np.linalg.svd((table - mean) / scale * varies, full_matrices=False)
        keep = lengths > _ROUNDING * lengths[0]
        padded = np.sqrt(lengths[keep] ** 2 + ridge * (len(table) - 1))
        whitening = right[keep].T / padded * varies[:, None]
        return cls(mean, scale, whitening, left[:, keep] * (lengths[keep] / padded))

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    def standardise(self, table: Array) -> Array:
        return (table - self.mean) / self.scale


@dataclass(frozen=True)
class CanonicalFit:
    """The canonical variates of two tables, by falling correlation.

    Each rotation turns its side's basis into the variates, followed by the rest of that side.
    """

    x: WhitenedTable
    y: WhitenedTable
    x_rotation: Array
    y_rotation: Array
    correlations: Array
    x_weights: Array
    y_weights: Array
    association: Array

    @property
    def forced(self) -> int:
        """How many correlations would be 1 without ridge on any data, because rows are too few."""
        return max(0, self.x.rank + self.y.rank - (len(self.x.basis) - 1))

    def x_variates(self, x: Array) -> Array:
        return self.x.standardise(x) @ self.x_weights

    def y_variates(self, y: Array) -> Array:
        return self.y.standardise(y) @ self.y_weights

    def predict(self, x: Array) -> Array:
        return self.x.standardise(x) @ self.association * self.y.scale + self.y.mean


def solve(x: Array, y: Array, ridge: float = 0.0) -> CanonicalFit:
    """CCA of two complete arrays. Each variate's largest y loading is made positive."""
    first, second = WhitenedTable.of(x, ridge), WhitenedTable.of(y, ridge)
    x_rotation, strengths, y_rotation = np.linalg.svd(first.basis.T @ second.basis)
    y_rotation, count = y_rotation.T, len(strengths)
    u, v = first.basis @ x_rotation[:, :count], second.basis @ y_rotation[:, :count]
    correlations = np.clip(paired_correlations(u, v), 0, 1)
    order = np.argsort(-correlations, kind="stable")  # ridge can change the order

    targets = second.standardise(y)
    covariances = targets.T @ v
    signs = np.sign(covariances[np.abs(covariances).argmax(axis=0), np.arange(count)])
    weights = []
    for side, rotation, variates in (first, x_rotation, u), (second, y_rotation, v):
        rotation[:, :count] = (rotation[:, :count] * signs)[:, order]
        weights.append(side.whitening @ rotation[:, :count] / variates.std(axis=0, ddof=1)[order])
    # W_x diag(r) W_yᵀ Cov(y), multiplied out. With ridge, this is ridge regression.
    association = first.whitening @ (first.basis.T @ targets)
    x_weights, y_weights = weights
    return CanonicalFit(
        first,
        second,
        x_rotation,
        y_rotation,
        correlations[order],
        x_weights,
        y_weights,
        association,
    )


def paired_correlations(first: Array, second: Array) -> Array:
    """Pearson's r of each column of `first` with the same column of `second`; NaN if constant."""
    return np.clip((_unit(first) * _unit(second)).sum(axis=0), -1, 1)


def cross_correlations(first: Array, second: Array) -> Array:
    """Pearson's r of each column of `first` with every column of `second`; NaN if constant."""
    return np.clip(_unit(first).T @ _unit(second), -1, 1)


def _unit(table: Array) -> Array:
    centred = table - table[0]  # exactly 0 in a constant column, which the mean may not give
    centred = centred - centred.mean(axis=0)
    return ratio(centred, np.linalg.norm(centred, axis=0))
