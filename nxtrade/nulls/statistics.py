"""Statistics of a graph, by name or as a plain function."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.errors import PluginError
from nxtrade.kit import Array, Entry, Expectation, Statistic
from nxtrade.network import GraphLike, Network
from nxtrade.registry.adapters import PlainStatistic

StatisticLike: TypeAlias = str | Callable[[nx.Graph], Any]


def statistic(
    G: GraphLike, name: StatisticLike, *, weight: str | None = "weight"
) -> dict[Hashable, float]:
    """A statistic's observed values, by node. NaN stands for 0/0.

    `name` is one of `registry.statistics`. A statistic of the whole network, such as "triads",
    has its own labels in place of nodes.

    Examples:
        >>> statistic(nx.DiGraph([(0, 2), (1, 2), (2, 3)]), "annd_out_in")
        {0: 2.0, 2: 1.0, 1: 2.0, 3: nan}
    """
    network = Network.from_graph(G, weight).remembering()
    found = find_statistic(name, network)
    return dict(zip(found.labels_on(network), found.observed(network).tolist(), strict=True))


@dataclass(frozen=True)
class FoundStatistic:
    """A statistic looked up by name, which a worker can compute without any registry."""

    entry: Entry
    method: Statistic

    def labels_on(self, network: Network) -> Sequence[Hashable]:
        """What each of its values belongs to."""
        labels = self.entry.labels_for(network.directed)
        return network.nodes if labels is None else labels

    def observed(self, network: Network) -> Array:
        """Its values, checked against its labels."""
        values = np.atleast_1d(self.method.observed(network))
        if values.shape != (count := len(self.labels_on(network)),):
            raise PluginError(
                f"The statistic {self.entry.name!r} gave values of shape {values.shape} "
                f"for {count} labels."
            )
        return values

    def expected(self, pairs: Expectation) -> Array | None:
        """Its expected values, or None if it has no formula for them."""
        return self.method.expected(pairs) if hasattr(self.method, "expected") else None


def find_statistic(given: StatisticLike, network: Network) -> FoundStatistic:
    """The statistic that a name or a plain function stands for."""
    if isinstance(given, str) or not callable(given):
        method = registry.statistics.for_graph(given, network.directed)
        entry = registry.statistics.entry(given)
    else:
        entry = Entry(getattr(given, "__name__", "function"), given)
        method = PlainStatistic(given, entry)
    return with_labels(entry, method, network)


def with_labels(entry: Entry, method: Statistic, network: Network) -> FoundStatistic:
    """Only its result tells whether a plain function speaks of nodes or of the whole network."""
    if isinstance(method, PlainStatistic) and entry.labels is None:
        labels = network.remember(method.values).keys()
        if not labels <= set(network.nodes):
            entry = replace(entry, labels=tuple(labels))
            method = PlainStatistic(method.function, entry)
    return FoundStatistic(entry, method)
