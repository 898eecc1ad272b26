"""The gravity model: the mean weight is μ_ij = x_i y_j exp(θ · z_ij), zeros included.

Its parameters are those of Poisson pseudo-maximum likelihood (Santos Silva and Tenreyro, Rev. Econ.
Stat. 88, 641, 2006). A link's weight has a gamma law of mean μ_ij / p_ij, which with shape 1 and no
covariates is CReM-B (Parisi, Squartini and Garlaschelli, New J. Phys. 22, 053053, 2020).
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
from nxtrade_nulls.odds import Step
from nxtrade_nulls.weights.log_regression import LogRegression, regress_logs
from nxtrade_nulls.weights.node_effects import Ends
from nxtrade_nulls.weights.on_links import WeightsOnLinks, centred, on_links, strengths_of
from nxtrade_nulls.weights.scaling import Scales, Scaling
from nxtrade_nulls.weights.totals import links_from_totals

_LIGHTEST = 1e-300  # a weight of 0 would be no link
_LARGEST_SHAPE = 1e12


@dataclass(frozen=True, eq=False)
class GravityLaw(WeightsOnLinks):
    """The model for given totals, which knows no network's links."""

    scales: Scales
    shape: float

    def link_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        p = self._probability(sources, targets)
        mean = self._pair_mean(sources, targets) / np.where(p > 0, p, np.inf)
        if power == 1:
            return mean
        return (mean / self.shape) ** power * special.poch(self.shape, power)

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        """Given that there is a link."""
        return self._tails(sources, targets, weights)

    def score(self) -> Score:
        error = max(self.scales.error, self.links.score().max_error)
        return Score(np.nan, 2 * self.network.n_nodes + 1, error, {"shape": self.shape}, True)

    def _pair_mean(self, sources: Array, targets: Array) -> Array:
        x, y, theta, _ = self.scales
        tilt = np.exp(np.minimum(self._tilt(theta, sources, targets), 300))
        return x[sources] * y[targets] * tilt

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
        with np.errstate(divide="ignore"):  # another network may link a pair that the law cannot
            return self.shape * weights / self.link_mean(sources, targets)


@dataclass(frozen=True, eq=False)
class FittedGravityLaw(GravityLaw):
    """The model fitted to a network."""

    def step(self, network: Network, rng: Rng, /) -> Network:
        """The same links and strengths: other weights, scaled by node to meet them."""
        ends, weights = Ends.of(network)
        same = np.array_equal(ends.effects, self._regression.ends.effects)
        regression = self._regression if same else self._regress(network)
        drawn = ends.weighing(network, weights * np.exp(regression.noise(self._logs(network), rng)))
        table, nodes = drawn.to_matrix(weighted=True), np.arange(network.n_nodes)
        try:
            x, y, *_ = Scaling(table, nodes).solve(strengths_of(network))
        except ConvergenceError:  # a refused move, which errs on the safe side
            return network
        x, y = _symmetric(x, y, network.directed)
        weights = Ends.of(drawn)[1] * x[ends.sources] * y[ends.targets]
        return ends.weighing(network, np.maximum(weights, _LIGHTEST))

    @property
    def step_links(self) -> Step:
        return self.links.step

    def score(self) -> Score:
        n_effects = self.network.n_nodes * (2 if self.network.directed else 1)
        score = self._score(n_effects + 1, self.scales.error, {"shape": self.shape})
        if not self.covariates:
            return score
        possible = self._probability(*np.ogrid[: self.network.n_nodes, : self.network.n_nodes]) > 0
        pairs = np.nonzero(np.triu(possible, 1) | (np.tril(possible, -1) & self.network.directed))
        means = self._pair_mean(*pairs)
        residuals = self.network.to_matrix(weighted=True).toarray()[pairs] - means
        plain = GravityModel().fit(self.network).score()
        return self._with_coefficients(score, plain, self.scales.theta, pairs, means, residuals)

    @cached_property
    def _regression(self) -> LogRegression:
        return self._regress(self.network)

    def _regress(self, network: Network) -> LogRegression:
        ends = Ends.of(network)[0]
        return regress_logs(ends, self._logs(network), on_links(self.covariates, ends))

    def _logs(self, network: Network) -> Array:
        """ln (w p), which under the model is a sum of node effects and the log of a gamma."""
        ends, weights = Ends.of(network)
        return np.log(weights * self._probability(ends.sources, ends.targets))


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
    ) -> GravityLaw:
        """Fit to the open pairs.

        Args:
            network: The graph.
            covariates: What `per_pair` takes. They bear on the links and on the weights.
            shape: That of the gamma law. By default it is fitted, or 1 with `totals`.
            totals: Out- and in-strengths by node, which stand in for the network's links.
            links: With `totals`, the number of links.
        """
        if shape is not None:
            check_number(shape, "shape", above=0)
        if totals is not None or links is not None:
            if covariates is not None:
                raise InputError("Covariates need the graph's own links, so leave out totals=.")
            law, strengths = links_from_totals(network, totals, links)
            scales = _scaling(law, strengths).solve(strengths)
            return GravityLaw(network, law, {}, scales, shape or 1.0)

        values = covariate_values(network, covariates)
        law = fit_links(network, values)
        tables = centred(values, network)
        fitted = FittedGravityLaw(network, law, tables, _solve(network, law, tables), shape or 1.0)
        return fitted if shape else replace(fitted, shape=_best_shape(fitted))


def _solve(network: Network, links: PairLaw, covariates: Mapping[Hashable, Array]) -> Scales:
    strengths = strengths_of(network)
    if not covariates or not network.n_links:
        x, y, _, error = _scaling(links, strengths).solve(strengths)
        return Scales(*_symmetric(x, y, network.directed), np.zeros(len(covariates)), error)

    possible = (links.mean("arc", slice(None)) > 0) & ~np.eye(network.n_nodes, dtype=bool)
    units = np.array([np.ptp(z[possible]) or np.inf for z in covariates.values()])
    scaled = tuple(possible * z / unit for z, unit in zip(covariates.values(), units, strict=True))
    weights = network.to_matrix(weighted=True).data
    sums = np.array([weights @ z[network.arcs()] for z in scaled])
    scaling = Scaling(possible * 1.0, np.arange(network.n_nodes), scaled)
    x, y, theta, error = scaling.solve(strengths, sums)
    return Scales(*_symmetric(x, y, network.directed), theta / units, error)


def _scaling(links: PairLaw, strengths: Array) -> Scaling:
    """A pair that cannot have a link has no weight. Nodes alike in that respect form a group."""
    classes = links.classes()
    if not len(classes):
        return Scaling(np.zeros((0, 0)), classes)
    n_classes = classes.max() + 1
    blocks = (slice(row, min(row + 500, n_classes)) for row in range(0, n_classes, 500))
    possible = np.vstack([links.mean("arc", rows) > 0 for rows in blocks])
    patterns = np.hstack([np.packbits(possible, axis=1), np.packbits(possible.T, axis=1)])
    group = np.unique(patterns.view(f"V{patterns.shape[1]}").ravel(), return_inverse=True)[1][
        classes
    ]
    # Alone in its group, a node with nearly all the weight is never taken out of a rounded sum.
    group[strengths.sum(axis=0).argmax()] = -1
    _, member, group, sizes = np.unique(
        group, return_index=True, return_inverse=True, return_counts=True
    )
    table = possible[np.ix_(classes[member], classes[member])] & ~np.diag(sizes == 1)
    return Scaling(table * 1.0, group)


def _symmetric(x: Array, y: Array, directed: bool) -> tuple[Array, Array]:
    return (x, y) if directed else (np.sqrt(x) * np.sqrt(y),) * 2


def _best_shape(law: GravityLaw) -> float:
    """By maximum likelihood, given the means."""
    ends, weights = Ends.of(law.network)
    ratios = weights / law.link_mean(ends.sources, ends.targets)
    if not len(ratios):
        return 1.0
    spread = max(np.mean(ratios - np.log(ratios) - 1), 1 / _LARGEST_SHAPE)
    shape = 0.75 / spread  # ln k − ψ(k) lies between 1 / 2k and 1 / k
    for _ in range(20):
        shape *= (np.log(shape) - special.digamma(shape)) / spread
    return float(shape)
