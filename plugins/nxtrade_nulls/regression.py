"""Logistic regression on a table of pairs, with an effect for each row and each column."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nxtrade.kit import Array
from nxtrade_nulls.newton import NEGLIGIBLE, Slope, close_aim, minimize


class Regression(NamedTuple):
    p: Array
    theta: Array
    log_likelihood: float
    error: float


def regress(
    linked: Array, free: Array, covariates: list[Array], directed: bool, blocks: Array | None
) -> Regression:
    """Fit the `free` pairs; the others stay as they are. An undirected table is symmetric.

    With `blocks`, numbered by node, each pair of blocks has an effect too.
    """
    n, k = len(linked), len(covariates)
    if not free.any():
        return Regression(linked * 1.0, np.zeros(k), 0.0, 0.0)
    # Centred and scaled, covariates give the same fit in any unit.
    units = np.array([np.ptp(z[free]) or 1.0 for z in covariates])
    centred = [np.where(free, z - z[free].mean(), 0) for z in covariates]
    members = np.empty((n, 0)) if blocks is None else np.eye(blocks.max() + 1)[blocks]
    design = _Design(np.reshape(centred, (k, n, n)) / units[:, None, None], members)
    # The sum of a covariate or of two blocks has n times as many terms as a degree.
    per_node = np.repeat([1, 1 / n], [2 * n, k + members.shape[1] ** 2])

    def slope_at(point: Array) -> Slope:
        p = free * expit(design.log_odds(point))
        gradient, variance = design.sums(p - (free & linked)), p * (1 - p)
        return Slope(
            gradient,
            np.abs(gradient * per_node).max(),
            np.maximum(design.sums(variance, power=2), 1e-12),
            lambda step: design.sums(variance * design.log_odds(step)),
        )

    point, error = minimize(slope_at, np.zeros(len(per_node)), close_aim(n))
    log_odds = design.log_odds(point)
    if not directed:
        log_odds = (log_odds + log_odds.T) / 2
    surprise = np.logaddexp(0, np.where(linked, -log_odds, log_odds))
    p = np.where(free & (surprise * n >= NEGLIGIBLE), expit(log_odds), linked)
    log_likelihood = -surprise[free].sum() / (1 if directed else 2)
    return Regression(p, point[2 * n : 2 * n + k] / units, log_likelihood, error)


@dataclass(frozen=True)
class _Design:
    """The linear map from the parameters (a, b, θ, ω) to the table of log-odds."""

    z: Array
    members: Array  # nodes by blocks

    def log_odds(self, point: Array) -> Array:
        n, n_blocks = self.members.shape
        a, b, theta, between = np.split(point, [n, 2 * n, 2 * n + len(self.z)])
        table = a[:, None] + b + np.tensordot(theta, self.z, 1)
        if n_blocks:
            table += self.members @ between.reshape(n_blocks, n_blocks) @ self.members.T
        return table

    def sums(self, table: Array, power: int = 1) -> Array:
        """The transposed map."""
        weighted = np.tensordot(self.z if power == 1 else self.z**power, table)
        between = self.members.T @ table @ self.members
        return np.concatenate([table.sum(axis=1), table.sum(axis=0), weighted, between.ravel()])
