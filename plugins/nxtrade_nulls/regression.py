"""Logistic regression on a table of pairs, with an effect for each row and each column."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nxtrade.kit import Array
from nxtrade_nulls.degree_law import DegreeLaw
from nxtrade_nulls.newton import NEGLIGIBLE, Slope, close_aim, minimize


class Regression(NamedTuple):
    p: Array
    theta: Array
    log_likelihood: float
    error: float


def regress(linked: Array, covariates: list[Array], plain: DegreeLaw) -> Regression:
    """Add covariates to the `plain` model of the table `linked`. Forced pairs stay as they are."""
    n, k, free, blocks = len(linked), len(covariates), plain.free_pairs(), plain.blocks
    if not free.any():
        return Regression(linked * 1.0, np.zeros(k), 0.0, 0.0)
    # Centred and scaled, covariates give the same fit in any unit.
    units = np.array([np.ptp(z[free]) or 1.0 for z in covariates])
    centred = [np.where(free, z - z[free].mean(), 0) for z in covariates]
    members = np.empty((n, 0)) if blocks is None else np.eye(blocks.max() + 1)[blocks]
    design = _Design(np.reshape(centred, (k, n * n)) / units[:, None], members)
    # The sum of a covariate or of two blocks has n times as many terms as a degree.
    per_node = np.repeat([1, 1 / n], [2 * n, k + members.shape[1] ** 2])
    free_links = free & linked

    def slope_at(point: Array) -> Slope:
        p = free * expit(design.log_odds(point))
        gradient, variance = design.sums(p - free_links), p * (1 - p)
        return Slope(
            gradient,
            np.abs(gradient * per_node).max(),
            np.maximum(design.sums(variance, squared=True), 1e-12),
            lambda step: design.sums(variance * design.log_odds(step)),
        )

    start = np.zeros(len(per_node))
    if blocks is None:
        start[: 2 * n] = np.append(plain.a[plain.node_class], plain.b[plain.node_class])
    point, error = minimize(slope_at, start, close_aim(n))
    log_odds = design.log_odds(point)
    if not plain.directed:
        log_odds = (log_odds + log_odds.T) / 2
    surprise = np.logaddexp(0, np.where(linked, -log_odds, log_odds))
    p = np.where(free & (surprise * n >= NEGLIGIBLE), expit(log_odds), linked)
    log_likelihood = -surprise[free].sum() / (1 if plain.directed else 2)
    return Regression(p, point[2 * n : 2 * n + k] / units, log_likelihood, error)


@dataclass(frozen=True)
class _Design:
    """The linear map from the parameters (a, b, θ, ω) to the table of log-odds."""

    z: Array  # a row for each covariate
    members: Array  # nodes by blocks

    def log_odds(self, point: Array) -> Array:
        (n, n_blocks), k = self.members.shape, len(self.z)
        table = np.dot(point[2 * n : 2 * n + k], self.z).reshape(n, n)
        table += point[:n, None]
        table += point[n : 2 * n]
        if n_blocks:
            table += self.members @ point[2 * n + k :].reshape(n_blocks, n_blocks) @ self.members.T
        return table

    def sums(self, table: Array, squared: bool = False) -> Array:
        """The transposed map, or that of the squared design."""
        ones, z = np.ones(len(table)), self._squares if squared else self.z
        between = self.members.T @ table @ self.members
        return np.concatenate([table @ ones, ones @ table, z @ table.ravel(), between.ravel()])

    @cached_property
    def _squares(self) -> Array:
        return self.z**2
