"""Links follow the degrees, and the logarithm of a link's weight is a sum of fixed effects.

The fit is weighted least squares, in three rounds. A node's spread is the mean of its squared
residuals, corrected for leverage, and shrunk towards 1 as if by ten more links. Above 2,000
effects, belief propagation approximates the leverage.

The mean of a lognormal lies in a far tail that the data hardly determine. So a weight is cut off
near the smaller strength of its two ends, and then scaled by one factor for each end. Above 5,000
nodes, a link's mean is simply the product of two such factors, so that not every pair is visited.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr

from nxtrade.kit import Array, Expectation, Network, Rng, Score
from nxtrade_nulls.configuration import fit_links
from nxtrade_nulls.covariates import covariate_values
from nxtrade_nulls.degrees import block_numbers
from nxtrade_nulls.pairs import refuse_over, table_of
from nxtrade_nulls.weights.scaling import Scales, Scaling
from nxtrade_nulls.weights.two_part import ResidualTests, centred, strengths_of

MOST_NODES_FOR_ALL_PAIRS, MOST_CLASSES_FOR_MEANS = 5000, 15_000
_LEAST_SKEWNESS = -0.9  # tests fail from about −1, and a fit hides some of the skewness
_WIDEST = 300.0  # sums of exp() of this stay finite


@dataclass(frozen=True, eq=False)
class LognormalFit(ResidualTests):
    """The fitted model."""

    def link_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        return self._raw_mean(sources, targets, power) * self._factor(sources, targets) ** power

    def expected_strengths(self) -> Array:
        return self._scales.strengths

    def step(self, network: Network, rng: Rng, /) -> Network:
        """The same links, with their weights permuted around the fitted values."""
        return self.regression.ends.with_weights(network, self._permutation.permute(rng))

    @property
    def doubt(self) -> str | None:
        if self._permutation.skewness >= _LEAST_SKEWNESS:
            return None
        return (
            "These weights are far from lognormal: their log residuals have skewness "
            f"{self._permutation.skewness:.1f}, and tests may reject up to four times too often. "
            "The model 'gravity' allows for such weights."
        )

    def score(self) -> Score:
        fit = self.regression
        details = {"sigma": float(np.sqrt(fit.variance))}
        plain = (
            LognormalFit(self.network, self.links.plain, {}, self.blocks)
            if self.covariates
            else None
        )
        return self._score(2 * fit.ends.n_effects, 0.0, details, plain)

    def with_coefficients(self) -> "LognormalFit":
        fit, precision = self.regression, self.regression.design.precision
        pairs = fit.ends.sources, fit.ends.targets
        found = self._estimate(fit.theta, pairs, precision, fit.residuals * precision)
        return replace(self, coefficients=found)

    def _raw_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        """The mean of this power of the weight, cut off at its ceiling but not yet scaled."""
        centre, variance = self.log_weight(sources, targets)
        ceiling, deviation = self._ceiling(sources, targets, centre), np.sqrt(variance)
        room = (ceiling - centre) / deviation
        below = power * centre + power**2 / 2 * variance + log_ndtr(room - power * deviation)
        return _exp(below) + _exp(power * ceiling) * ndtr(-room)

    def _factor(self, sources: Array, targets: Array) -> Array:
        factor = self._scales.factor(sources, targets, self.blocks)
        if self.network.n_nodes <= MOST_NODES_FOR_ALL_PAIRS:
            return factor
        return factor / self._raw_mean(sources, targets)

    @cached_property
    def _scales(self) -> Scales:
        """Factors with which the means keep the strengths, and the weight between blocks.

        The mean of a lognormal lies in a tail that the data hardly fix, so it misses them widely.
        A link's mean is close to a product of one factor for each end. In a large network it is
        set to that product, so that the sums can go by the classes of the links' model.
        """
        if self.network.n_nodes <= MOST_NODES_FOR_ALL_PAIRS:
            group = self.classes()
            table = table_of(group, lambda i, j: self._probability(i, j) * self._raw_mean(i, j))
            np.fill_diagonal(table, 0)
        else:
            pairs = Expectation(self.links, self.network)
            refuse_over(MOST_CLASSES_FOR_MEANS, len(pairs.sizes), "nodes of different degree")
            group, table = pairs.classes, pairs.by_class()
        return Scaling(table, group, self.blocks).solve(self.network, strengths_of(self.network))

    def log_weight(self, sources: Array, targets: Array, /) -> tuple[Array, Array]:
        """The mean and the variance of ln w."""
        centre, variance = self.regression.normal(sources, targets)
        return centre + self._shift(sources, targets), variance

    def _draw_weights(self, sources: Array, targets: Array, rng: Rng) -> Array:
        centre, variance = self.log_weight(sources, targets)
        logs = rng.normal(centre, np.sqrt(variance))
        logs = np.minimum(logs, self._ceiling(sources, targets, centre))
        return _exp(logs) * self._factor(sources, targets)

    def _ceiling(self, sources: Array, targets: Array, centre: Array) -> Array:
        """The cap on ln w in draws and means: the smaller strength of the two ends.

        Without it, the far tail gives two small countries a mean flow above that of the world.
        Where it would cut off common weights, it is raised, by a factor of 20 at most.
        """
        out, into = self._log_strengths
        smaller = np.minimum(out[sources], into[targets])
        return np.clip(centre + np.log(20), smaller, smaller + np.log(20))

    @cached_property
    def _log_strengths(self) -> tuple[Array, Array]:
        ends = self.regression.ends
        return ends.by_side(np.log(np.maximum(ends.sums(self._observed[2]), 1e-300)))

    def _log_density(self, sources: Array, targets: Array, weights: Array) -> Array:
        (centre, variance), logs = self.log_weight(sources, targets), np.log(weights)
        return -logs - (np.log(2 * np.pi * variance) + (logs - centre) ** 2 / variance) / 2

    def _tails(self, sources: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        centre, variance = self.log_weight(sources, targets)
        scores = (np.log(weights) - centre) / np.sqrt(variance)
        return ndtr(scores), ndtr(-scores)


class LognormalModel:
    """Multiplicative weights, whose spread differs from node to node."""

    def fit(self, network: Network, /, covariates: Any = None, blocks: Any = None) -> LognormalFit:
        """`covariates` and `blocks` are as in dbcm. They bear on the links and on the weights."""
        values, blocks = covariate_values(network, covariates), block_numbers(network, blocks)
        links = fit_links(network, values, blocks)
        fitted = LognormalFit(network, links, centred(values, network), blocks)
        return fitted.with_coefficients() if values else fitted


def _exp(logs: Array) -> Array:
    return np.exp(np.clip(logs, -_WIDEST, _WIDEST))
