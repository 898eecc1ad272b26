"""Users' tables as numbers, matched by label."""

from typing import Any

import numpy as np
import pandas as pd

from nxtrade.errors import InputError
from nxtrade.network import Array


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


def on_log_scale(table: Array) -> Array:
    """ln of each column that is never negative, after adding its least step if it has a 0."""
    logs = table.copy()
    for column in logs.T:
        if column.min() > 0:
            column[:] = np.log(column)
        elif column.min() == 0 and column.any():
            column[:] = np.log1p(column / column[column > 0].min())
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
