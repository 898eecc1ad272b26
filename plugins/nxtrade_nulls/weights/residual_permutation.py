"""Residual permutation (Freedman and Lane, J. Bus. Econ. Stat. 1, 292, 1983) of link weights."""

import numpy as np

from nxtrade.kit import Array, Rng
from nxtrade_nulls.weights.log_regression import PRIOR_LINKS, LogRegression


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
