"""ln w_ij = a_i + b_j + θ · z_ij + ε on the links, with Var ε = s² c_i d_j."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nxtrade.kit import Array, Rng
from nxtrade_nulls.weights.node_effects import Ends, NodeEffects

_ROUNDS = 3
_PRIOR_LINKS = 10  # a node's spread is drawn towards the common one, as by this many links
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

    @cached_property
    def counts(self) -> Array:
        """For each effect, the links behind its spread, those of the prior included."""
        return self.ends.sums(self.freedom > 0) + _PRIOR_LINKS

    def left_out(self) -> tuple[Array, Array]:
        """The variance with which the other links predict each one, and their error in doing so."""
        counts = self.counts[self.ends.effects]
        spreads = (self.spreads[self.ends.effects] * counts - self.shares) / (counts - 1)
        freedom = np.where(self.tested, self.freedom, np.nan)
        return self.variance * spreads.prod(axis=0) / freedom, self.residuals / freedom

    def tails(self, scores: Array, effects: Array) -> tuple[Array, Array]:
        """The chances of at most and at least these studentised residuals, between these effects.

        Each is the larger under Student's t and under a log-gamma law as skewed as the residuals.
        """
        dof = 1 / ((1 / self.counts[effects]).sum(axis=0) + 1 / max(self.freedom.sum(), 1))
        at_most = special.stdtr(dof, -np.abs(scores))
        at_most, at_least = np.where(scores < 0, [at_most, 1 - at_most], [1 - at_most, at_most])
        if self._skewness < -0.01:
            at_most = np.maximum(at_most, _log_gamma_tail(scores, dof, self._skewness))
        if self._skewness > 0.01:
            at_least = np.maximum(at_least, _log_gamma_tail(-scores, dof, -self._skewness))
        return at_most, at_least

    def noise(self, logs: Array, rng: Rng) -> Array:
        """What to add to `logs` to keep their fitted part, and deal their residuals out anew.

        Freedman and Lane, J. Bus. Econ. Stat. 1, 292 (1983). The two directions of a pair move
        together, so they keep their correlation. Residuals stay among links of like fitted value,
        since their shape changes with it: light counts cannot fall, and large flows hardly rise.
        """
        residuals = self.residuals if np.array_equal(logs, self.logs) else self._residuals(logs)
        deviation = np.sqrt(self.spreads[self.ends.effects].prod(axis=0))
        scores = residuals / (deviation * np.sqrt(np.where(self.tested, self.freedom, np.inf)))
        for units in self._units:
            n_bands = math.ceil(math.sqrt(len(units)) / 4)
            band = np.arange(len(units)) * n_bands // max(len(units), 1)
            scores[units] = scores[units[np.argsort(band + rng.random(len(units)))]]
        return self._residuals(scores * deviation) - residuals

    def _residuals(self, values: Array) -> Array:
        rest = self.design.residuals(values)
        return rest - _coefficients(self.net, self.design.precision, rest) @ self.net

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        """The tested links that stand alone, and the pairs of those that go both ways.

        Both are in the order of their fitted values.
        """
        own, back = np.arange(len(self.logs)), self.ends.find(self.ends.targets, self.ends.sources)
        paired = self.tested & (back >= 0) & (back != own) & self.tested[back]
        rank = np.argsort(np.argsort(self.logs - self.residuals))
        single = own[self.tested & ~paired]
        mutual = np.column_stack([own, back])[paired & (rank < rank[back])]
        return single[np.argsort(rank[single])], mutual[np.argsort(rank[mutual].sum(axis=1))]

    @cached_property
    def _skewness(self) -> float:
        variance, errors = self.left_out()
        # A few true outliers must not widen the tail that is to find them.
        scores = np.clip(errors / np.sqrt(variance), -5, 5)[self.tested]
        if len(scores) < 3 or scores.std() < 1e-6:
            return 0.0
        return float(np.mean((scores - scores.mean()) ** 3) / scores.std() ** 3)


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
        spreads = (ends.sums(shares) + _PRIOR_LINKS) / (ends.sums(freedom > 0) + _PRIOR_LINKS)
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


def _log_gamma_tail(scores: Array, dof: Array, skewness: float) -> Array:
    """The lower tail of a standardised log-gamma law of this skewness, for scores below −1.

    As in Student's t, it is averaged over the error in the estimated spread.
    """
    shapes = np.geomspace(0.05, 1e4, 200)
    skews = special.polygamma(2, shapes) / special.polygamma(1, shapes) ** 1.5
    shape = np.interp(skewness, skews, shapes)
    tail, low = np.zeros(len(scores)), scores < -1
    points, shares = np.polynomial.hermite_e.hermegauss(7)
    width = 2 / (9 * dof[low, None])  # the cube root of χ² / dof is nearly normal
    spread = np.maximum(1 - width + points * np.sqrt(width), 0) ** 1.5
    logs = special.digamma(shape) + scores[low, None] * spread * special.polygamma(1, shape) ** 0.5
    tail[low] = special.gammainc(shape, np.exp(logs)) @ shares / shares.sum()
    return tail
