"""Laws in two parts: a binary model draws the links, and each link then gets a weight."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from nxtrade.kit import Array, Moment, Network, Rng, Score
from nxtrade_nulls.coefficients import NetOfNodes
from nxtrade_nulls.covariates import CovariateLaw
from nxtrade_nulls.weights.node_effects import Ends

_DENSITY_SUFFICES = 1e4  # from this weight up, the density is flat across one unit


@dataclass(frozen=True, eq=False)
class WeightsOnLinks(ABC):
    """Methods take arrays of sources and targets that broadcast against each other.

    Attributes:
        network: The fitted network.
        links: The law of the links: `Odds`, or a `CovariateLaw`.
        covariates: An n × n table for each, by name.
    """

    network: Network
    links: Any
    covariates: Mapping[Hashable, Array]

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
        return ends.weighing(drawn, self._draw_weights(ends.sources, ends.targets, rng))

    @cached_property
    def _observed(self) -> tuple[Array, Array, Array]:
        ends, weights = Ends.of(self.network)
        return ends.sources, ends.targets, weights

    def _probability(self, sources: Array, targets: Array) -> Array:
        """Of a link between these nodes."""
        if isinstance(self.links, CovariateLaw):
            return self.links.p[sources, targets]
        classes = self.links.classes()
        return expit(self.links.log_odds(classes[sources], classes[targets]))

    def _tilt(self, theta: Array, sources: Array, targets: Array) -> Array | float:
        """θ · z between these nodes."""
        terms = zip(np.nan_to_num(theta), self.covariates.values(), strict=True)
        return sum(each * z[sources, targets] for each, z in terms)

    def _score(self, n_parameters: int, error: float, details: Mapping[str, Any]) -> Score:
        """That of the links, with the weights' likelihood and their `n_parameters` added."""
        sources, targets, weights = self._observed
        density = self._log_density(sources, targets, weights)

        whole = np.maximum(np.round(weights), 1)
        rounded = self._log_density(sources, targets, whole)
        small = np.flatnonzero(whole < _DENSITY_SUFFICES)
        edges = np.where(whole[small] > 1, whole[small] - 0.5, 1e-300), whole[small] + 0.5
        low, high = (self._tails(sources[small], targets[small], edge) for edge in edges)
        chance = np.where(low[0] < 0.5, high[0] - low[0], low[1] - high[1])
        rounded[small[chance > 0]] = np.log(chance[chance > 0])

        binary = self.links.score()
        return Score(
            binary.log_likelihood + density.sum(),
            binary.n_parameters + n_parameters,
            max(binary.max_error, error),
            details,
            continuous=True,
            rounded_log_likelihood=binary.log_likelihood + rounded.sum(),
        )

    def _with_coefficients(
        self,
        score: Score,
        plain: Score,
        theta: Array,
        pairs: tuple[Array, ...],
        precision: Array,
        residuals: Array,
    ) -> Score:
        """The score with θ, which makes Σ z · residual over the `pairs` 0, and with its errors."""
        z = np.column_stack([table[pairs] for table in self.covariates.values()])
        net = NetOfNodes.of(pairs[0], pairs[1], z, precision, self.network.directed)
        theta = np.where(np.isnan(net.information), np.nan, theta)
        n_parameters = score.n_parameters + len(theta)
        gain = score.log_likelihood - n_parameters - (plain.log_likelihood - plain.n_parameters)
        errors = net.std_errors(residuals)
        details = {
            "coefficients": dict(zip(self.covariates, theta.tolist(), strict=True)),
            "std_errors": dict(zip(self.covariates, errors.tolist(), strict=True)),
            "aic_gain": 2 * gain,
        }
        return replace(score, n_parameters=n_parameters, details={**details, **score.details})


def centred(covariates: Mapping[Hashable, Array], network: Network) -> dict[Hashable, Array]:
    """The tables less their mean over the links, and with 0 for the pairs that have no value."""
    tables = {}
    for name, z in covariates.items():
        mean = z[network.arcs()].mean() if network.n_links else 0
        tables[name] = np.where(np.isfinite(z), z - mean, 0)
    return tables


def on_links(covariates: Mapping[Hashable, Array], ends: Ends) -> Array:
    """The covariates' values, with a row for each and a column for each link."""
    values = [z[ends.sources, ends.targets] for z in covariates.values()]
    return np.reshape(values, (len(values), len(ends.sources)))


def strengths_of(network: Network) -> Array:
    """The out- and the in-strengths, as two rows."""
    weights = network.to_matrix(weighted=True)
    return np.array([weights.sum(axis=1), weights.sum(axis=0)])
