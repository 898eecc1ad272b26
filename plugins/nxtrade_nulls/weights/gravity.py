"""The gravity model: the mean weight is μ_ij = x_i y_j exp(θ · z_ij), zeros included.

Its parameters are those of Poisson pseudo-maximum likelihood (Santos Silva and Tenreyro, Rev. Econ.
Stat. 88, 641, 2006). A link's weight has a gamma distribution of mean μ_ij / p_ij. With shape 1
and no covariates, that is CReM-B (Parisi, Squartini and Garlaschelli, New J. Phys. 22, 053053,
2020).
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from nxtrade.errors import ConvergenceError, InputError
from nxtrade.kit import Array, Network, PairLaw, Rng, Score, check_number
from nxtrade_nulls.configuration import fit_links
from nxtrade_nulls.covariates import covariate_values
from nxtrade_nulls.degrees import block_numbers
from nxtrade_nulls.fitness import links_from_totals
from nxtrade_nulls.odds import Step
from nxtrade_nulls.weights.scaling import Scales, solve_means
from nxtrade_nulls.weights.two_part import (
    ResidualTests,
    TwoPartFit,
    centred,
    strengths_of,
)

_LIGHTEST = 1e-300  # a weight of 0 would be no link
_LARGEST_SHAPE = 1e9


@dataclass(frozen=True, eq=False)
class TotalsFit(TwoPartFit):
    """The model for given totals, which knows no network's links."""

    scales: Scales
    given_shape: float | None

    @property
    def step(self) -> Step | None:
        """None: the totals were given, so a test takes the model's own draws."""
        return None

    @cached_property
    def shape(self) -> float:
        """The gamma shape: the one given, or else its maximum-likelihood estimate."""
        sources, targets, weights = self._observed
        if self.given_shape or not len(weights):
            return self.given_shape or 1.0
        ratios = weights / self.link_mean(sources, targets)
        spread = max(float(np.mean(ratios - np.log(ratios) - 1)), 1 / _LARGEST_SHAPE)
        shape = 0.75 / spread  # ln k − ψ(k), which must equal it, lies between 1 / 2k and 1 / k
        for _ in range(20):
            shape *= (np.log(shape) - special.digamma(shape)) / spread
        return float(shape)

    def link_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        p = self._probability(sources, targets)
        mean = self._pair_mean(sources, targets) / np.where(p > 0, p, np.inf)
        if power == 1:
            return mean
        return (mean / self.shape) ** power * special.poch(self.shape, power)

    def expected_strengths(self) -> Array:
        return self.scales.strengths

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        """Given that there is a link."""
        return self._tails(sources, targets, weights)

    def score(self) -> Score:
        error = max(self.scales.error, self.links.score().max_error)
        return Score(np.nan, 2 * self.network.n_nodes + 1, error, {"shape": self.shape}, True)

    def _pair_mean(self, sources: Array, targets: Array) -> Array:
        term = self._covariate_term(self.scales.theta, sources, targets)
        return self.scales.factor(sources, targets, self.blocks) * np.exp(np.minimum(term, 300))

    def _draw_weights(self, sources: Array, targets: Array, rng: Rng) -> Array:
        weights = rng.gamma(self.shape, self.link_mean(sources, targets) / self.shape)
        return np.maximum(weights, _LIGHTEST)

    def _log_density(self, sources: Array, targets: Array, weights: Array) -> Array:
        scaled = self._scaled(sources, targets, weights)
        return self.shape * np.log(scaled) - scaled - special.gammaln(self.shape) - np.log(weights)

    def _tails(self, sources: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        scaled = self._scaled(sources, targets, weights)
        return special.gammainc(self.shape, scaled), special.gammaincc(self.shape, scaled)

    def _scaled(self, sources: Array, targets: Array, weights: Array) -> Array:
        with np.errstate(divide="ignore"):  # another network may link a pair that the model cannot
            return self.shape * weights / self.link_mean(sources, targets)


@dataclass(frozen=True, eq=False)
class GravityFit(ResidualTests, TotalsFit):
    """The model fitted to a network."""

    def _offset(self, sources: Array, targets: Array) -> Array:
        """Under the model, ln (w p) is a sum of fixed effects and the log of a gamma variable.

        Tests use its regression. A few large flows decide μ, whose errors would look like outliers.
        """
        return np.log(np.maximum(self._probability(sources, targets), _LIGHTEST))

    @property
    def step(self) -> Step:
        return self._step

    def _step(self, network: Network, rng: Rng) -> Network:
        """The same links and strengths: the weights permuted, then scaled by node.

        Scaling changes the distribution of the weights, so the observed values are assigned in
        the new order, and scaled once more.
        """
        try:
            weights = self._scaled_to_strengths(self._permutation.permute(rng))
            weights = self._scaled_to_strengths(self._permutation.ranked_as(weights))
        except ConvergenceError:  # a refused move, which errs on the safe side
            return network
        return self.regression.ends.with_weights(network, weights)

    def score(self) -> Score:
        n, directed, details = self.network.n_nodes, self.network.directed, {"shape": self.shape}
        plain = None
        if self.covariates:
            plain = _fit(self.network, self.links.plain, {}, self.blocks, self.given_shape)
        n_parameters = (2 * n if directed else n) + (self.given_shape is None)
        return self._score(n_parameters, self.scales.error, details, plain)

    def with_coefficients(self) -> "GravityFit":
        possible = self.links.p > 0
        pairs = np.nonzero(possible if self.network.directed else np.triu(possible))
        means = self._pair_mean(*pairs)
        residuals = self.network.to_matrix(weighted=True).toarray()[pairs] - means
        found = self._estimate(self.scales.theta, pairs, means, residuals, jackknife=True)
        return replace(self, coefficients=found)

    def _scaled_to_strengths(self, weights: Array) -> Array:
        """The strengths alone fix the weights of the links that have no test."""
        from nxtrade_nulls.mcmc.strengths import scale_to_strengths  # it loads numba

        ends, tested, scaled = (
            self.regression.ends,
            self.regression.tested,
            self._observed[2].copy(),
        )
        strengths = ends.sums(tested * scaled)
        scaled[tested] = scale_to_strengths(ends.effects[:, tested], weights[tested], strengths)
        return scaled


class GravityModel:
    """Links that keep the degrees, and multiplicative weights that keep the strengths."""

    def fit(
        self,
        network: Network,
        /,
        covariates: Any = None,
        shape: float | None = None,
        totals: Any = None,
        links: float | None = None,
        blocks: Any = None,
    ) -> TotalsFit:
        """Fit to the pairs that can be linked.

        Args:
            network: The graph.
            covariates: What `per_pair` takes. They bear on the links and on the weights.
            shape: That of the gamma distribution. By default it is fitted, or 1 with `totals`.
            totals: Out- and in-strengths by node, which stand in for the network's links.
            links: With `totals`, the number of links.
            blocks: A node attribute's name, or labels by node. The number of links and the total
                weight between each two blocks are kept too.
        """
        if shape is not None:
            check_number(shape, "shape", above=0)
        if totals is not None or links is not None:
            if covariates is not None or blocks is not None:
                raise InputError(
                    "Covariates and blocks need the graph's own links, so leave out totals=."
                )
            fitted, strengths = links_from_totals(network, totals, links)
            scales = solve_means(network, fitted, {}, None, strengths)
            return TotalsFit(network, fitted, {}, None, scales, shape or 1.0)

        values, blocks = covariate_values(network, covariates), block_numbers(network, blocks)
        binary = fit_links(network, values, blocks)
        fitted = _fit(network, binary, centred(values, network), blocks, shape)
        return fitted.with_coefficients() if values else fitted


def _fit(
    network: Network,
    links: PairLaw,
    covariates: Mapping[Hashable, Array],
    blocks: Array | None,
    shape: float | None,
) -> GravityFit:
    scales = solve_means(network, links, covariates, blocks, strengths_of(network))
    return GravityFit(network, links, covariates, blocks, scales, shape)
