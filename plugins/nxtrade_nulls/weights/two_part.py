"""Two-part models: a binary model draws the links, and each link then gets a weight."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from nxtrade.kit import Array, Coefficient, Moment, Network, Rng, Score
from nxtrade_nulls.coefficients import Partialled
from nxtrade_nulls.covariates import CovariateFit, limits
from nxtrade_nulls.degrees import n_new_constraints
from nxtrade_nulls.odds import Step
from nxtrade_nulls.pairs import count_pairs
from nxtrade_nulls.weights.fixed_effects import Ends, LogRegression, regress_logs
from nxtrade_nulls.weights.residuals import LinkTest, ResidualPermutation

_DENSITY_SUFFICES = 1e4  # from this weight up, the density is flat across one unit


@dataclass(frozen=True, eq=False)
class TwoPartFit(ABC):
    """Methods take arrays of sources and targets that broadcast against each other.

    Attributes:
        network: The fitted network.
        links: The fit of the links: `Odds`, or a `CovariateFit`.
        covariates: An n × n table for each, by name.
        blocks: Each node's block, or None.
        coefficients: The covariates' effects on the weights.
    """

    network: Network
    links: Any
    covariates: Mapping[Hashable, Array]
    blocks: Array | None
    coefficients: Mapping[Hashable, Coefficient] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def link_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        """The mean of this power of the weight, if there is a link."""

    @abstractmethod
    def _draw_weights(self, sources: Array, targets: Array, rng: Rng) -> Array: ...

    @abstractmethod
    def _log_density(self, sources: Array, targets: Array, weights: Array) -> Array: ...

    @abstractmethod
    def _tails(self, sources: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        """The chances of less and of more, if the parameters were known."""

    def classes(self) -> Array:
        return np.arange(self.network.n_nodes)

    def mean(self, of: Moment, rows: slice, /) -> Array:
        nodes = self.classes()
        p = self._probability(nodes[rows, None], nodes)
        if of == "mutual" and self.network.directed:
            return p * self._probability(nodes, nodes[rows, None])
        if of in ("arc", "mutual"):
            return p
        return p * self.link_mean(nodes[rows, None], nodes, 1 if of == "weight" else 1 / 3)

    def draw(self, rng: Rng, /) -> Network:
        drawn = self.links.draw(rng)
        ends = Ends.of(drawn)[0]
        return ends.with_weights(drawn, self._draw_weights(ends.sources, ends.targets, rng))

    @cached_property
    def _observed(self) -> tuple[Array, Array, Array]:
        ends, weights = Ends.of(self.network)
        return ends.sources, ends.targets, weights

    def _probability(self, sources: Array, targets: Array) -> Array:
        """Of a link between these nodes."""
        if isinstance(self.links, CovariateFit):
            return self.links.p[sources, targets]
        classes = self.links.classes()
        return expit(self.links.log_odds(classes[sources], classes[targets]))

    def _covariate_term(self, theta: Array, sources: Array, targets: Array) -> Array | float:
        """θ · z between these nodes."""
        terms = zip(np.nan_to_num(theta), self.covariates.values(), strict=True)
        return sum(each * z[sources, targets] for each, z in terms)

    @cached_property
    def _weights_log_likelihood(self) -> float:
        """The log-likelihood of the weights, given the links."""
        return float(self._log_density(*self._observed).sum())

    def _score(
        self,
        n_parameters: int,
        error: float,
        details: Mapping[str, Any],
        plain: "TwoPartFit | None",
    ) -> Score:
        """The links' score, with the weights' likelihood added. `plain` has no covariates."""
        binary, whole = self.links.score(), not np.any(self._observed[2] % 1)
        gain = 2 * (
            self._weights_log_likelihood
            - (plain or self)._weights_log_likelihood
            - len(self.covariates)
        )
        if self.blocks is not None:
            first, second = (self.blocks[end] for end in self.network.arcs())
            linked = count_pairs(first, second, (self.blocks.max() + 1,) * 2) > 0
            n_parameters += n_new_constraints(linked, self.network.directed)
        return Score(
            binary.log_likelihood + self._weights_log_likelihood,
            binary.n_parameters + n_parameters + len(self.covariates),
            max(binary.max_error, error),
            details,
            continuous=True,
            rounded_log_likelihood=binary.log_likelihood + self._rounded_log_likelihood()
            if whole
            else None,
            coefficients=self.coefficients,
            aic_gain=binary.aic_gain + gain,
            n_blocks=binary.n_blocks,
        )

    def _rounded_log_likelihood(self) -> float:
        """The log-probability that each weight rounds to the one seen, with all below 1.5 as 1."""
        logs = self._log_density(*self._observed)
        small = np.flatnonzero(self._observed[2] < _DENSITY_SUFFICES)
        sources, targets, counts = (each[small] for each in self._observed)
        edges = np.where(counts > 1, counts - 0.5, 1e-300), counts + 0.5
        low, high = (self._tails(sources, targets, edge) for edge in edges)
        chance = np.where(low[0] < 0.5, high[0] - low[0], low[1] - high[1])
        logs[small[chance > 0]] = np.log(chance[chance > 0])
        return float(logs.sum())

    def _estimate(
        self,
        theta: Array,
        pairs: tuple[Array, ...],
        precision: Array,
        residuals: Array,
        jackknife: bool = False,
    ) -> dict[Hashable, Coefficient]:
        """The coefficients θ, which make Σ z · residual over the `pairs` 0, with their errors."""
        terms = Partialled.of(
            pairs, self.covariates.values(), precision, self.network.directed, self.blocks
        )
        theta = np.where(terms.unidentified, limits(self.links), theta)
        return terms.coefficients(self.covariates, theta, residuals, jackknife=jackknife)


class ResidualTests(TwoPartFit):
    """A two-part model whose tests come from a regression of ln w + offset on the links."""

    @cached_property
    def regression(self) -> LogRegression:
        ends, weights = Ends.of(self.network)
        logs = np.log(weights) + self._offset(ends.sources, ends.targets)
        covariates = [z[ends.sources, ends.targets] for z in self.covariates.values()]
        rows = np.reshape(covariates, (len(covariates), len(logs)))
        return regress_logs(ends, logs, rows, self.blocks)

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        """Given that there is a link."""
        return self._link_test.tails(sources, targets, weights, self._shift(sources, targets))

    def typical_weight(self, sources: Array, targets: Array, /) -> Array:
        centre = self._link_test.predict(sources, targets, self._shift(sources, targets))[0]
        return np.exp(np.minimum(centre, 700))

    @property
    def step_links(self) -> Step:
        return self.links.step

    def _offset(self, sources: Array, targets: Array) -> Array | float:
        return 0.0

    def _shift(self, sources: Array, targets: Array) -> Array | float:
        """What the mean of ln w has besides the fixed effects."""
        term = self._covariate_term(self.regression.theta, sources, targets)
        return term - self._offset(sources, targets)

    @cached_property
    def _link_test(self) -> LinkTest:
        return LinkTest(self.regression, self._observed[2])

    @cached_property
    def _permutation(self) -> ResidualPermutation:
        return ResidualPermutation(self.regression, self._observed[2])


def centred(covariates: Mapping[Hashable, Array], network: Network) -> dict[Hashable, Array]:
    """The tables less their mean over the links, and with 0 for the pairs that have no value."""
    tables = {}
    for name, z in covariates.items():
        mean = z[network.arcs()].mean() if network.n_links else 0
        tables[name] = np.where(np.isfinite(z), z - mean, 0)
    return tables


def strengths_of(network: Network) -> Array:
    """The out- and the in-strengths, as two rows."""
    weights = network.to_matrix(weighted=True)
    return np.array([weights.sum(axis=1), weights.sum(axis=0)])
