"""Statistics of a graph, by name or as a plain function."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.errors import PluginError
from nxtrade.kit import Array, Entry, Expectation, Statistic
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.users_graph import whole_graph
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.registry.options import named_by, options_for, refuse_unused

StatisticLike: TypeAlias = str | Callable[[nx.Graph], Any]


def statistic(
    G: GraphLike, name: StatisticLike, *, weight: str | None = "weight", **options: Any
) -> dict[Hashable, float]:
    """A statistic's observed values, by node. NaN stands for 0/0.

    `name` is one of `registry.statistics`, and `options` are its own. A statistic of the whole
    network, such as "triads", has its own labels in place of nodes. A plain function gets a copy
    of `G` with all its attributes.

    Examples:
        >>> statistic(nx.DiGraph([(0, 2), (1, 2), (2, 3)]), "annd_out_in")
        {0: 2.0, 2: 1.0, 1: 2.0, 3: nan}
    """
    network = Network.from_graph(G, weight).remembering()
    found = look_up(name, network, options)
    refuse_unused(options, [found.entry])
    if isinstance(found.method, PlainStatistic):
        found = replace(found, method=replace(found.method, view=partial(whole_graph, G, weight)))
    found = found.labelled(network)
    return dict(zip(found.labels_on(network), found.observed(network).tolist(), strict=True))


@dataclass(frozen=True)
class FoundStatistic:
    """A statistic looked up by name, which a worker can compute without any registry."""

    entry: Entry
    method: Statistic
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    pinned: Sequence[Hashable] | None = None  # the labels of the network that samples stand beside

    @property
    def open_ended(self) -> bool:
        """Whether it is a plain function that declares no labels, so that a sample may add some."""
        return isinstance(self.method, PlainStatistic) and self.method.entry.labels is None

    def labels_on(self, network: Network) -> Sequence[Hashable]:
        """What each of its values belongs to."""
        labels: Any = self.entry.labels
        if self.pinned is not None:
            return self.pinned
        if (own := self._own_labels(network)) is not None:
            return own
        if callable(labels):
            return labels(network.directed, **named_by(labels, self.options))
        return network.nodes if labels is None else labels

    def _own_labels(self, network: Network) -> list[Hashable] | None:
        labels = getattr(self.method, "labels", None)
        return list(labels(network, **self.options)) if callable(labels) else None

    def pinned_to(self, network: Network) -> "FoundStatistic":
        """The statistic with this network's labels, on whatever sample it is computed."""
        return replace(self.labelled(network), pinned=self._own_labels(network))

    def labelled(self, network: Network) -> "FoundStatistic":
        """Only its result tells whether a plain function speaks of nodes or of something else."""
        if not self.open_ended:
            return self
        keys = self.by_label(network).keys()
        # A few whole numbers, such as the degrees in a histogram, may equal nodes by chance.
        numbers = 2 * len(keys) <= network.n_nodes and all(isinstance(k, Integral) for k in keys)
        by_node = keys <= set(network.nodes) and not numbers
        return replace(self, entry=replace(self.entry, labels=None if by_node else tuple(keys)))

    def by_label(self, network: Network) -> Mapping[Hashable, Any]:
        """What a plain function gives."""
        return network.remember(self.method.values)  # type: ignore[attr-defined]

    def observed(self, network: Network) -> Array:
        """Its values, checked against its labels."""
        if self.open_ended:
            given = self.by_label(network)
            return np.array([given.get(label, 0) for label in self.labels_on(network)], float)
        values = np.atleast_1d(self.method.observed(network, **self.options))
        labels = self.labels_on(network) if self.pinned is None else self._own_labels(network)
        if values.shape != (count := len(labels or ()),):
            raise PluginError(
                f"The statistic {self.entry.name!r} gave values of shape {values.shape} "
                f"for {count} labels."
            )
        if self.pinned is None or self.pinned == labels:
            return values
        by_label = dict(zip(labels or (), values.tolist(), strict=True))
        return np.array([by_label.get(label, np.nan) for label in self.pinned], float)

    def expected(self, pairs: Expectation) -> Array | None:
        """Its expected values, or None if it has no formula for them."""
        formula = getattr(self.method, "expected", None)
        return None if formula is None else formula(pairs, **self.options)


def find_statistic(
    given: StatisticLike | Entry, network: Network, options: Mapping[str, Any] | None = None
) -> FoundStatistic:
    """The statistic that a name or a plain function stands for, with the options that it takes."""
    return look_up(given, network, options or {}).labelled(network)


def look_up(
    given: StatisticLike | Entry, network: Network, options: Mapping[str, Any]
) -> FoundStatistic:
    """`find_statistic` without running anything."""
    entry, method = registry.statistics.find(given, network)
    own = options_for(entry, options)
    if isinstance(method, PlainStatistic):
        function = partial(method.function, **own) if own else method.function
        return FoundStatistic(entry, replace(method, function=function))
    return FoundStatistic(entry, method, own)
