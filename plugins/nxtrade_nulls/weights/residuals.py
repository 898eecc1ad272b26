"""Tests from the residuals of a regression of log weights.

A single link is tested by its leave-one-out residual. Statistics are tested by residual permutation
(Freedman and Lane, J. Bus. Econ. Stat. 1, 292, 1983).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nxtrade.kit import Array, Rng, ratio
from nxtrade_nulls.weights.fixed_effects import PRIOR_LINKS, LogRegression


@dataclass(frozen=True, eq=False)
class LinkTest:
    """Compares a weight with what the other links predict for it.

    Attributes:
        fit: The regression of ln w, plus any offset.
        weights: The weights of its links.
    """

    fit: LogRegression
    weights: Array

    def tails(
        self, sources: Array, targets: Array, weights: Array, shift: Array | float
    ) -> tuple[Array, Array]:
        """The chances of at most and of at least each weight; NaN where there is no test."""
        centre, variance = self.predict(sources, targets, shift)
        at_source, at_target = self.fit.ends.by_side(1 / self._counts)
        dof = 1 / (at_source[sources] + at_target[targets] + 1 / max(self.fit.freedom.sum(), 1))
        # A count stands for all the values that round to it, and the least for all below too.
        step = resolution_of(self.weights)
        bounds = np.where(weights > 1.5 * step, weights - step / 2, 1e-300), weights + step / 2
        low, high = (np.log(bounds) - centre) / np.sqrt(variance)
        return _lower_tail(high, dof, self._skewness), _lower_tail(-low, dof, -self._skewness)

    def predict(self, sources: Array, targets: Array, shift: Array | float) -> tuple[Array, Array]:
        """ln w as the other links predict it, and the variance of their error.

        `shift` is what the prediction has besides the two fixed effects.
        """
        fit, ends = self.fit, self.fit.ends
        centre, variance = fit.normal(sources, targets)
        # A pair that was not fitted bears the errors of its two effects too.
        at_source, at_target = ends.by_side(ratio(1, ends.sums(np.ones(1))))
        variance *= 1 + at_source[sources] + at_target[targets]
        centre = np.where(np.isnan(variance), np.nan, centre + shift)
        at = ends.find(sources, targets)
        change, variance[at >= 0] = self._left_out[:, at[at >= 0]]
        centre[at >= 0] += change
        return centre, variance

    @cached_property
    def _counts(self) -> Array:
        """For each effect, the links behind its spread, those of the prior included."""
        return self.fit.ends.sums(self.fit.freedom > 0) + PRIOR_LINKS

    @cached_property
    def _left_out(self) -> Array:
        """The change in each link's fitted value if it is left out, and its error's variance."""
        fit, effects = self.fit, self.fit.ends.effects
        counts, freedom = self._counts[effects], np.where(fit.tested, fit.freedom, np.nan)
        spreads = (fit.spreads[effects] * counts - fit.shares) / (counts - 1)
        variance = fit.variance * spreads.prod(axis=0) / freedom
        return np.array([fit.residuals * (1 - 1 / freedom), variance])

    @cached_property
    def _skewness(self) -> float:
        change, variance = self._left_out
        # A few true outliers must not widen the tail that is to find them.
        scores = np.clip((self.fit.residuals - change) / np.sqrt(variance), -5, 5)[self.fit.tested]
        if len(scores) < 3 or scores.std() < 1e-6:
            return 0.0
        return float(np.mean((scores - scores.mean()) ** 3) / scores.std() ** 3)


def resolution_of(weights: Array) -> float:
    """The smallest step between two weights, or 0 if no two are equal."""
    values = np.unique(weights)
    return float(np.diff(values, prepend=0).min()) if len(values) < len(weights) else 0.0


def _lower_tail(scores: Array, dof: Array, skewness: float) -> Array:
    """Student's t or, if the residuals are skewed to the left, a log-gamma where that is larger.

    The log-gamma has their skewness. Like t, it allows for the error in the estimated spread.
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


class ResidualPermutation:
    """Permutes the standardized residuals of a regression of log weights among the links.

    The fitted values plus the permuted residuals only rank the links. The observed weights are
    then assigned in that order, so a sample has the ties and the tails of the data. A link whose
    weight the fixed effects determine has no residual, and keeps its weight.

    Attributes:
        skewness: That of the standardized residuals.
    """

    def __init__(self, fit: LogRegression, weights: Array) -> None:
        ends, links = fit.ends, np.arange(len(weights))
        self._fit, self._weights, self._tested = fit, weights, links[fit.tested]
        self._sorted_weights = np.sort(weights[fit.tested])
        # Links count by their degrees of freedom: a node with two links has only one residual.
        variances = ends.sums(fit.shares * fit.freedom) + PRIOR_LINKS
        variances /= ends.sums(fit.freedom) + PRIOR_LINKS
        self._deviations = np.sqrt(fit.variance * variances[ends.effects].prod(axis=0))
        # A residual is smaller than its error by the square root of 1 − leverage.
        shrinkage = np.sqrt(np.where(fit.tested, fit.freedom, np.inf))
        self._errors = fit.residuals / (shrinkage * self._deviations)
        self._squares = self._squares_at_ends(self._errors)
        self.skewness = np.sum(self._errors**3) / max(len(self._tested), 1)
        # With a long lower tail, a node's variance says little about its heavy links.
        self._rescaling_power = np.clip(1 + self.skewness, 0, 1) / 2
        # The two arcs of a mutual pair are permuted together, which keeps their correlation.
        back = ends.find(ends.targets, ends.sources)
        paired = fit.tested & (back >= 0) & (back != links) & fit.tested[back]
        self._single = links[fit.tested & ~paired]
        self._mutual = np.column_stack([links, back])[paired & (links < back)]

    def permute(self, rng: Rng) -> Array:
        """A new weight for each link."""
        errors = self._errors.copy()
        errors[self._single] = errors[rng.permutation(self._single)]
        errors[self._mutual] = errors[rng.permuted(rng.permutation(self._mutual), axis=1)]
        # Each node's variance was fitted to the network, so a sample must have the same one.
        errors *= (self._squares / self._squares_at_ends(errors)) ** self._rescaling_power
        noise = self._fit.unexplained(errors * self._deviations)
        return self.ranked_as(np.log(self._weights) - self._fit.residuals + noise)

    def ranked_as(self, values: Array) -> Array:
        """The observed weights, with the heaviest on the link that has the highest value."""
        weights = self._weights.copy()
        weights[self._tested[np.argsort(values[self._tested])]] = self._sorted_weights
        return weights

    def _squares_at_ends(self, errors: Array) -> Array:
        """For each link, the product of the sums of squared errors at its two ends."""
        ends = self._fit.ends
        return (ends.sums(self._fit.freedom * errors**2) + PRIOR_LINKS)[ends.effects].prod(axis=0)
