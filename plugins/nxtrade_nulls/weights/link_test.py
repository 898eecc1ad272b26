"""Tests a link's weight against what the other links predict for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nxtrade.kit import Array
from nxtrade_nulls.weights.log_regression import PRIOR_LINKS, LogRegression


@dataclass(frozen=True, eq=False)
class LinkTest:
    """`grain` is the step in which weights come, such as 1 for counts, or 0."""

    fit: LogRegression
    grain: float

    def tails(
        self,
        sources: Array,
        targets: Array,
        weights: Array,
        tilt: Array | float,
        offset: Array | float = 0.0,
    ) -> tuple[Array, Array]:
        """The chances of at most and of at least each weight; NaN where there is no test.

        The regression is of ln w + `offset`, and `tilt` is its θ · z for these pairs.
        """
        fit, ends = self.fit, self.fit.ends
        effects = np.array([sources, targets + ends.n_effects - ends.n_nodes])
        centre, variance = self._predict(sources, targets, tilt)
        dof = 1 / ((1 / self._counts[effects]).sum(axis=0) + 1 / max(fit.freedom.sum(), 1))

        def scores(bound: Array) -> Array:
            return (np.log(bound) + offset - centre) / np.sqrt(variance)

        # A count stands for all the values that round to it, and the least for all below too.
        low = np.where(weights > 1.5 * self.grain, weights - self.grain / 2, 1e-300)
        at_most = _lower_tail(scores(weights + self.grain / 2), dof, self._skewness)
        return at_most, _lower_tail(-scores(low), dof, -self._skewness)

    def typical(self, sources: Array, targets: Array, tilt: Array | float) -> Array:
        """The value at the centre of each test, before any offset is taken off."""
        return np.exp(np.minimum(self._predict(sources, targets, tilt)[0], 700))

    def _predict(self, sources: Array, targets: Array, tilt: Array | float) -> tuple[Array, Array]:
        """What the other links predict for each pair, and the variance of their error."""
        fit, ends = self.fit, self.fit.ends
        effects = np.array([sources, targets + ends.n_effects - ends.n_nodes])
        centre, variance = fit.normal(sources, targets)
        n_links = ends.sums(np.ones(1))
        # A pair that was not fitted bears the errors of its two effects too.
        variance *= 1 + (1 / np.where(n_links > 0, n_links, np.nan))[effects].sum(axis=0)
        centre = np.where(np.isnan(variance), np.nan, centre + tilt)
        at = ends.find(sources, targets)
        centre[at >= 0], variance[at >= 0] = self._left_out[:, at[at >= 0]]
        return centre, variance

    @cached_property
    def _counts(self) -> Array:
        """For each effect, the links behind its spread, those of the prior included."""
        return self.fit.ends.sums(self.fit.freedom > 0) + PRIOR_LINKS

    @cached_property
    def _left_out(self) -> Array:
        """What the other links predict for each one, and the variance of their error."""
        fit, effects = self.fit, self.fit.ends.effects
        counts, freedom = self._counts[effects], np.where(fit.tested, fit.freedom, np.nan)
        spreads = (fit.spreads[effects] * counts - fit.shares) / (counts - 1)
        variance = fit.variance * spreads.prod(axis=0) / freedom
        return np.array([fit.logs - fit.residuals / freedom, variance])

    @cached_property
    def _skewness(self) -> float:
        centre, variance = self._left_out
        # A few true outliers must not widen the tail that is to find them.
        scores = np.clip((self.fit.logs - centre) / np.sqrt(variance), -5, 5)[self.fit.tested]
        if len(scores) < 3 or scores.std() < 1e-6:
            return 0.0
        return float(np.mean((scores - scores.mean()) ** 3) / scores.std() ** 3)


def grain_of(weights: Array) -> float:
    """The smallest step between two weights, or 0 if no two are equal."""
    values = np.unique(weights)
    return float(np.diff(values, prepend=0).min()) if len(values) < len(weights) else 0.0


def _lower_tail(scores: Array, dof: Array, skewness: float) -> Array:
    """Student's t or, if the residuals lean this way and it gives more, a log-gamma law.

    That law has their skewness and, like t, is averaged over the error in the estimated spread.
    """
    tail = special.stdtr(dof, scores)
    if skewness > -0.01:
        return tail
    shapes = np.geomspace(0.05, 1e4, 200)
    skews = special.polygamma(2, shapes) / special.polygamma(1, shapes) ** 1.5
    shape, low = np.interp(skewness, skews, shapes), scores < -1
    points, shares = np.polynomial.hermite_e.hermegauss(7)
    width = 2 / (9 * dof[low, None])  # the cube root of χ² / dof is nearly normal
    spread = np.maximum(1 - width + points * np.sqrt(width), 0) ** 1.5
    logs = special.digamma(shape) + scores[low, None] * spread * special.polygamma(1, shape) ** 0.5
    tail[low] = np.maximum(tail[low], special.gammainc(shape, np.exp(logs)) @ shares / shares.sum())
    return tail
