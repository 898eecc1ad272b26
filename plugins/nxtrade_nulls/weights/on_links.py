"""Laws in two parts: a binary model draws the links, and each link then gets a weight."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nxtrade.kit import Array, Moment, Network, PairLaw, Rng, Score, per_pair
from nxtrade_nulls.configuration import ConfigurationModel
from nxtrade_nulls.weights.node_effects import Ends

_DENSITY_SUFFICES = 1e4  # from this weight up, the density is flat across one unit


@dataclass(frozen=True, eq=False)
class WeightsOnLinks(ABC):
    """Methods take arrays of sources and targets that broadcast against each other.

    Attributes:
        network: The fitted network, without links on pairs that are left out.
        links: The law of the links.
        covariates: An n × n table for each, by name.
    """

    network: Network
    links: PairLaw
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
        p = self._of_links("mutual" if of == "mutual" else "arc", nodes[rows])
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

    def _of_links(self, of: Moment, sources: Array) -> Array:
        classes = self.links.classes()
        wanted, row = np.unique(classes[sources], return_inverse=True)
        runs = np.split(wanted, np.flatnonzero(np.diff(wanted) > 1) + 1)
        if len(sources) == 0:
            return np.zeros((0, len(classes)))
        table = np.vstack([self.links.mean(of, slice(run[0], run[-1] + 1)) for run in runs])
        return table[row][:, classes]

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


def fit_links(
    network: Network, covariates: Any, unobserved: Any
) -> tuple[Network, PairLaw, dict[Hashable, Array]]:
    """The first three fields of a `WeightsOnLinks`."""
    links = ConfigurationModel().fit(network, covariates=covariates, unobserved=unobserved)
    if hasattr(links, "unobserved"):
        network = network.keeping(~links.unobserved()[network.arcs()])
    tables = {} if covariates is None else per_pair(network, covariates)
    return network, links, {name: np.where(np.isfinite(z), z, 0) for name, z in tables.items()}
