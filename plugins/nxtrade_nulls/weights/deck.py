"""Deals a network's own weights out anew, in the order that a regression of them predicts."""

import numpy as np

from nxtrade.kit import Array, Rng
from nxtrade_nulls.weights.log_regression import PRIOR_LINKS, LogRegression


class Deck:
    """The residuals are shuffled (Freedman and Lane, J. Bus. Econ. Stat. 1, 292, 1983).

    That only ranks the links. Their values are the observed ones, so a sample has the ties of
    counts and the tails of the data, whatever their law. Links without a test keep their weight.
    """

    def __init__(self, fit: LogRegression, weights: Array) -> None:
        ends, own = fit.ends, np.arange(len(weights))
        self._fit, self._weights, self._tested = fit, weights, own[fit.tested]
        self._rising = np.sort(weights[fit.tested])
        # A link counts by its freedom here: a node's two links show one and the same error.
        spreads = ends.sums(fit.shares * fit.freedom) + PRIOR_LINKS
        spreads /= ends.sums(fit.freedom) + PRIOR_LINKS
        self._deviations = np.sqrt(fit.variance * spreads[ends.effects].prod(axis=0))
        # A fit hides the share of an error that its leverage gives.
        left = np.sqrt(np.where(fit.tested, fit.freedom, np.inf))
        self._errors = fit.residuals / (left * self._deviations)
        self._spreads = self._spreads_of(self._errors)
        # If errors have a long lower tail, a spread says nothing of how heavy links can get.
        self.skewness = np.sum(self._errors**3) / max(len(self._tested), 1)
        self._trust = np.clip(1 + self.skewness, 0, 1)
        # The two directions of a pair move together, so they keep their correlation.
        back = ends.find(ends.targets, ends.sources)
        paired = fit.tested & (back >= 0) & (back != own) & fit.tested[back]
        self._single = own[fit.tested & ~paired]
        self._mutual = np.column_stack([own, back])[paired & (own < back)]

    def deal(self, rng: Rng) -> Array:
        """A weight for each link."""
        errors = self._errors.copy()
        errors[self._single] = errors[rng.permutation(self._single)]
        errors[self._mutual] = errors[rng.permuted(rng.permutation(self._mutual), axis=1)]
        errors *= (self._spreads / self._spreads_of(errors)) ** (self._trust / 2)
        noise = self._fit.unexplained(errors * self._deviations)
        return self.ranked_as(np.log(self._weights) - self._fit.residuals + noise)

    def ranked_as(self, values: Array) -> Array:
        """The observed weights, the heaviest going to the link with the highest value."""
        weights = self._weights.copy()
        weights[self._tested[np.argsort(values[self._tested])]] = self._rising
        return weights

    def _spreads_of(self, errors: Array) -> Array:
        """Those of each link's two ends. They were fitted to the network, so samples keep them."""
        ends = self._fit.ends
        return (ends.sums(self._fit.freedom * errors**2) + PRIOR_LINKS)[ends.effects].prod(axis=0)
