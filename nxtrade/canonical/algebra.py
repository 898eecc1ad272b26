"""The linear algebra of CCA, on plain arrays. By SVD, so dependent columns do no harm."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nxtrade._utils.checks import check_number
from nxtrade.kit import ratio
from nxtrade.network import Array

_ROUNDING = 1e-9  # a direction this much shorter than the longest is a dependency among columns


@dataclass(frozen=True)
class Side:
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
class Solution:
    """The canonical variates of two tables, by falling correlation.

    Each rotation turns its side's basis into the variates, followed by the rest of that side.
    """

    x: Side
    y: Side
    x_rotation: Array
    y_rotation: Array
    correlations: Array
    x_weights: Array
    y_weights: Array
    association: Array

    @property
    def forced(self) -> int:
        """How many correlations would be 1 without ridge on any data, for want of rows."""
        return max(0, self.x.rank + self.y.rank - (len(self.x.basis) - 1))

    def x_variates(self, x: Array) -> Array:
        return self.x.standardise(x) @ self.x_weights

    def y_variates(self, y: Array) -> Array:
        return self.y.standardise(y) @ self.y_weights

    def predict(self, x: Array) -> Array:
        return self.x.standardise(x) @ self.association * self.y.scale + self.y.mean


def solve(x: Array, y: Array, ridge: float = 0.0) -> Solution:
    """CCA of two complete arrays. Each variate's largest y loading is made positive."""
    first, second = Side.of(x, ridge), Side.of(y, ridge)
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
    return Solution(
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
