"""ln w_ij = a_i + b_j + θ · z_ij + ε on the links, with Var ε = s² c_i d_j."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nxtrade.kit import Array
from nxtrade_nulls.weights.node_effects import Ends, NodeEffects

_ROUNDS = 3
PRIOR_LINKS = 10  # a node's spread is drawn towards the common one, as by this many links
_LEAST_FREEDOM = 1e-5  # 1 − leverage, below which a link has no test
_LEAST_VARIANCE = 1e-16  # below it, the residuals are rounding errors


@dataclass(frozen=True, eq=False)
class LogRegression:
    """The fitted regression.

    Attributes:
        design: The links and their precision.
        logs: Each link's value.
        effects: a and b.
        theta: The coefficients; NaN for a covariate that adds nothing to the other terms.
        net: Each covariate without the part that the effects explain, a row for each.
        residuals: Each link's value less the fitted one.
        freedom: 1 − leverage for each link; 0 if it has no test.
        variance: s².
        spreads: c and d.
        shares: What each link adds to the spread of its two ends, as two rows.
    """

    design: NodeEffects
    logs: Array
    effects: Array
    theta: Array
    net: Array
    residuals: Array
    freedom: Array
    variance: float
    spreads: Array
    shares: Array

    @property
    def ends(self) -> Ends:
        return self.design.ends

    @cached_property
    def tested(self) -> Array:
        """Whether the other links say anything about each one."""
        return (self.freedom > 0) & (self.variance > _LEAST_VARIANCE)

    def normal(self, sources: Array, targets: Array) -> tuple[Array, Array]:
        """a_i + b_j and the variance of ε, between these nodes."""
        (a, b), (c, d) = self.ends.by_side(self.effects), self.ends.by_side(self.spreads)
        return a[sources] + b[targets], self.variance * c[sources] * d[targets]

    def unexplained(self, values: Array) -> Array:
        """The residuals of other values on the same links."""
        rest = self.design.residuals(values)
        return rest - _coefficients(self.net, self.design.precision, rest) @ self.net


def regress_logs(ends: Ends, logs: Array, covariates: Array) -> LogRegression:
    """Fit the means and the spreads in turn. `covariates` has a row for each, a column a link."""
    spreads = np.ones(ends.n_effects)
    for _ in range(_ROUNDS):
        own = spreads[ends.effects]
        design = NodeEffects(ends, 1 / own.prod(axis=0))
        net, known = _net_of_effects(design, covariates)
        theta = _coefficients(net, design.precision, logs)
        rest = logs - theta @ covariates
        effects = design.solve(rest)
        residuals = rest - effects[ends.effects].sum(axis=0)

        basis = np.linalg.qr((net[known] * np.sqrt(design.precision)).T)[0]
        freedom = 1 - design.leverage() - np.square(basis).sum(axis=1)
        freedom[freedom < _LEAST_FREEDOM] = 0
        squares = residuals**2 / np.where(freedom > 0, freedom, np.inf)
        variance = max(squares @ design.precision / max(np.sum(freedom > 0), 1), _LEAST_VARIANCE)
        shares = squares / (variance * own[::-1])
        spreads = (ends.sums(shares) + PRIOR_LINKS) / (ends.sums(freedom > 0) + PRIOR_LINKS)
    theta = np.where(known, theta, np.nan)
    return LogRegression(
        design, logs, effects, theta, net, residuals, freedom, variance, spreads, shares
    )


def _net_of_effects(design: NodeEffects, covariates: Array) -> tuple[Array, Array]:
    """The covariates' residuals, with zeros for one that adds nothing; and which ones do add."""
    net, known = np.zeros(covariates.shape), np.zeros(len(covariates), bool)
    for index, z in enumerate(covariates):
        rest = design.residuals(z)
        new = rest - _coefficients(net, design.precision, rest) @ net
        if new @ new > 1e-14 * (z @ z):
            net[index], known[index] = rest, True
    return net, known


def _coefficients(net: Array, precision: Array, values: Array) -> Array:
    information = (net * precision) @ net.T
    information += np.diag(information.diagonal() == 0)
    return np.linalg.solve(information, net @ (precision * values))
