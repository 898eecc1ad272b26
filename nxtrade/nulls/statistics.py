"""Statistics of a graph, by name or as a plain function, and the graph that a function sees."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.errors import InputError, NxtradeError, PluginError, reason
from nxtrade.kit import Array, Entry, Expectation, HasExpected, HasLabels, Statistic, implements
from nxtrade.network import GraphLike, Network, is_igraph
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.registry.options import named_by, options_for, refuse_unused

StatisticLike: TypeAlias = str | Callable[[nx.Graph], Any]


def statistic(
    G: GraphLike, name: StatisticLike, *, weight: str | None = "weight", **options: Any
) -> dict[Hashable, float]:
    """Compute a statistic of a graph, without any null model.

    Args:
        G: The graph.
        name: A name in `registry.statistics`, or a function of a networkx graph. A function gets a
            copy of `G` with all its attributes.
        weight: The edge attribute that holds weights, or None to ignore them.
        **options: The statistic's own options.

    Returns:
        The values by node, with NaN for 0/0. A statistic of the whole network, such as "triads",
        has its own labels in place of nodes.

    See Also:
        `compare` sets these values beside those of a null model.

    Examples:
        >>> statistic(nx.DiGraph([(0, 2), (1, 2), (2, 3)]), "annd_out_in")
        {0: 2.0, 2: 1.0, 1: 2.0, 3: nan}
    """
    network = Network.from_graph(G, weight).remembering()
    resolved = look_up(name, network, options)
    refuse_unused(options, [resolved.entry])
    if isinstance(resolved.method, PlainStatistic):
        resolved = replace(
            resolved, method=replace(resolved.method, view=partial(_whole_graph, G, weight))
        )
    resolved = resolved.labelled(network)
    return dict(zip(resolved.labels_on(network), resolved.observed(network).tolist(), strict=True))


@dataclass(frozen=True)
class ResolvedStatistic:
    """A statistic looked up by name, which a worker can compute without any registry."""

    entry: Entry
    method: Statistic
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    fixed_labels: Sequence[Hashable] | None = None  # those of the observed network

    @property
    def name(self) -> str:
        """The name of its rows."""
        return self.entry.name

    @property
    def is_plain(self) -> bool:
        """Whether it is a plain function of a networkx graph."""
        return isinstance(self.method, PlainStatistic)

    @property
    def by_node(self) -> bool:
        """Whether it has one value for each node."""
        return self.entry.labels is None and not implements(self.method, HasLabels)

    @property
    def open_ended(self) -> bool:
        """Whether it is a plain function that declares no labels, so that a sample may add some."""
        return isinstance(self.method, PlainStatistic) and self.method.entry.labels is None

    def labels_on(self, network: Network) -> Sequence[Hashable]:
        """The label of each value: a node, or a name such as that of a triad."""
        labels: Any = self.entry.labels
        if self.fixed_labels is not None:
            return self.fixed_labels
        if (own := self._own_labels(network)) is not None:
            return own
        if callable(labels):
            return labels(network.directed, **named_by(labels, self.options))
        return network.nodes if labels is None else labels

    def _own_labels(self, network: Network) -> list[Hashable] | None:
        if not implements(self.method, HasLabels):
            return None
        return list(self.method.labels(network, **self.options))

    def renamed(self, name: str) -> "ResolvedStatistic":
        """The statistic under another name, which also labels a function's single number."""
        method = self.method
        if isinstance(method, PlainStatistic):
            method = replace(method, entry=replace(method.entry, name=name))
        return replace(self, entry=replace(self.entry, name=name), method=method)

    def with_fixed_labels(self, network: Network) -> "ResolvedStatistic":
        """The statistic with this network's labels, on whatever sample it is computed."""
        return replace(self.labelled(network), fixed_labels=self._own_labels(network))

    def labelled(self, network: Network) -> "ResolvedStatistic":
        """The statistic with its labels. Only a plain function's result shows if they are nodes."""
        if not self.open_ended:
            return self
        keys = self.by_label(network).keys()
        # A few whole numbers, such as the degrees in a histogram, may equal nodes by chance.
        numbers = 2 * len(keys) <= network.n_nodes and all(isinstance(k, Integral) for k in keys)
        by_node = keys <= set(network.nodes) and not numbers
        return replace(self, entry=replace(self.entry, labels=None if by_node else tuple(keys)))

    def by_label(self, network: Network) -> Mapping[Hashable, Any]:
        """A plain function's result."""
        return network.remember(self.method.values)  # type: ignore[attr-defined]

    def observed(self, network: Network) -> Array:
        """Its values, checked against its labels."""
        if self.open_ended:
            result = self.by_label(network)
            return np.array([result.get(label, 0) for label in self.labels_on(network)], float)
        values = np.atleast_1d(self.method.observed(network, **self.options))
        labels = self.labels_on(network) if self.fixed_labels is None else self._own_labels(network)
        if values.shape != (count := len(labels or ()),):
            raise PluginError(
                f"The statistic {self.entry.name!r} gave values of shape {values.shape} "
                f"for {count} labels."
            )
        if self.fixed_labels is None or self.fixed_labels == labels:
            return values
        by_label = dict(zip(labels or (), values.tolist(), strict=True))
        return np.array([by_label.get(label, np.nan) for label in self.fixed_labels], float)

    def on_sample(self, sample: Network, by_label: bool = False) -> Any:
        """`observed` of a random graph, or else `by_label`, with None for a lone NaN."""
        try:
            if not by_label:
                return self.observed(sample)
            values = self.by_label(sample)
        except Exception as error:
            if isinstance(error, NxtradeError) or not self.is_plain:
                raise
            raise InputError(
                f"The statistic {self.name!r} works on the graph, but fails on a random one "
                f"({reason(error)}). Samples may be disconnected, or lack what the graph happens "
                "to have. Pass connected=True, or make the function return NaN there."
            ) from error
        return None if self.method.is_undefined(values) else values  # type: ignore[attr-defined]

    def expected(self, pairs: Expectation) -> Array | None:
        """Its expected values, or None if it has no formula for them."""
        if not implements(self.method, HasExpected):
            return None
        return self.method.expected(pairs, **self.options)


def find_statistic(
    statistic: StatisticLike | Entry, network: Network, options: Mapping[str, Any] | None = None
) -> ResolvedStatistic:
    """The statistic that a name or a plain function stands for, with the options that it takes."""
    return look_up(statistic, network, options or {}).labelled(network)


def look_up(
    statistic: StatisticLike | Entry, network: Network, options: Mapping[str, Any]
) -> ResolvedStatistic:
    """`find_statistic`, without running a plain function to learn its labels."""
    entry, method = registry.statistics.find(statistic, network)
    own = options_for(entry, options)
    if isinstance(method, PlainStatistic):
        function = partial(method.function, **own) if own else method.function
        return ResolvedStatistic(entry, replace(method, function=function))
    return ResolvedStatistic(entry, method, own)


def for_graph(
    resolved: ResolvedStatistic, G: GraphLike, weight: str | None, network: Network
) -> ResolvedStatistic:
    """Make a plain function see the user's graph and its samples alike.

    Trial runs show whether it depends on weights, which its entry then declares. It must not depend
    on anything that samples lack. `network` is `G`, converted with `weight`.
    """
    if not isinstance(resolved.method, PlainStatistic):
        return resolved
    attributes, loops, graph_data = _edge_attributes(G), [], {}
    names = {weight, "weight"} if network.weighted else set()
    if weight not in (None, "weight") and "weight" in attributes:
        names.discard("weight")  # the graph has other numbers under that name
    if isinstance(G, nx.Graph):
        graph_data = deepcopy(G.graph)
        selves = nx.selfloop_edges(G, data=True)
        loops = [(node, _loop_data(data, weight, network)) for node, _, data in selves]
    method = replace(resolved.method, view=partial(_as_users_graph, graph_data, loops, names))
    resolved = replace(resolved, method=method)

    others = attributes - names - ({"weight"} if weight is None else set())
    if network.link_types:
        others.discard(network.link_types.name)
    varied = network.weights is not None and bool(np.any(network.weights != 1))
    read = _first_read(method, network, others | names if varied else others)
    if read in names:
        # Some functions read a weight only to see that it is not 0.
        if _depends_on_weights(method, network):
            resolved = replace(resolved, entry=replace(resolved.entry, weighted=True))
        read = _first_read(method, network, others)
    if read is not None:
        raise InputError(
            f"The statistic {resolved.name!r} reads the edge attribute {read!r}, which random "
            f"graphs cannot carry. Pass edge_attr={read!r} if it is a type, such as a sign, or "
            f"weight={read!r} and a model of weights."
        )
    if isinstance(G, nx.Graph) and G.number_of_edges() != network.n_links + len(loops):
        _check_same_value(method, G, weight, network)
    return resolved


def _whole_graph(G: GraphLike, weight: str | None, network: Network) -> nx.Graph:
    """A copy of the user's graph, in which "weight" holds the weights that they chose."""
    if not isinstance(G, nx.Graph):
        return network.to_graph()
    H = G.copy()
    if weight != "weight":
        for *_, data in H.edges(data=True):
            data.pop("weight", None)
            if weight in data:
                data["weight"] = data[weight]
    return H


def _loop_data(data: Mapping[Any, Any], weight: str | None, network: Network) -> dict[Any, Any]:
    """A self-loop's weight and type, under the names that the other edges of a sample have."""
    kept = {"weight": data.get(weight or "weight", 1)}
    if types := network.link_types:
        sign = types.of_weights and int(np.sign(kept["weight"]))
        kept[types.name] = sign or data.get(types.name)
    return kept


def _as_users_graph(
    graph_data: Mapping[Any, Any], loops: list[tuple], weight_names: set[Any], network: Network
) -> nx.Graph:
    """The network with the user's graph attributes, self-loops and names for the weight."""
    H = network.to_graph()
    H.graph = {**graph_data, **H.graph}
    for node, data in loops:
        H.add_edges_from([(node, node, data)])
        if not network.weighted and "weight" in data:
            del H[node][node]["weight"]
            if (types := network.link_types) and (types.of_weights or types.name == "weight"):
                H[node][node]["weight"] = data[types.name]
    if weight_names and (weight_names != {"weight"} or not network.weighted):
        for *_, data in H.edges(data=True):
            data.update(dict.fromkeys(weight_names, data.pop("weight", 1)))
    return H


def _check_same_value(
    method: PlainStatistic, G: nx.Graph, weight: str | None, network: Network
) -> None:
    """Samples have no parallel edges and none of weight 0, so the function must not see them."""
    try:
        own = replace(method, view=partial(_whole_graph, G, weight)).values(network)
    except nx.NetworkXNotImplemented:  # it has a value only on the simple graph
        return
    if not _are_close(own, method.values(network)):
        raise InputError(
            f"The statistic {method.entry.name!r} depends on the graph's parallel edges or its "
            "edges of weight 0, which random graphs do not have. To merge the first and drop the "
            "second, pass nxtrade.Network.from_graph(G).to_graph()."
        )


def _depends_on_weights(method: PlainStatistic, network: Network) -> bool:
    weighted = method.values(network)
    try:
        return not _are_close(weighted, method.values(replace(network, weights=None)))
    except Exception:  # it fails where all weights are 1
        return True


def _are_close(first: Mapping[Hashable, float], second: Mapping[Hashable, float]) -> bool:
    values = [[each.get(key, 0) for key in {**first, **second}] for each in (first, second)]
    return np.allclose(values[0], values[1], rtol=1e-9, atol=0, equal_nan=True)


def _edge_attributes(G: Any) -> set[Hashable]:
    if isinstance(G, nx.Graph):
        return set().union(*(data for *_, data in G.edges(data=True)))
    return set(G.es.attributes()) if is_igraph(G) else set()


def _first_read(method: PlainStatistic, network: Network, watched: set[Any]) -> Hashable | None:
    """The first of the watched edge attributes that the function reads, or None."""
    read: list[Hashable] = []

    def stop(key: Hashable) -> NoReturn:
        read.append(key)
        raise LookupError(key)

    class EdgeData(dict):
        def get(self, key: Any, default: Any = None) -> Any:
            return self[key] if key in self else default  # noqa: SIM401

        def __contains__(self, key: Any) -> bool:
            return stop(key) if key in watched else super().__contains__(key)

    def view(network: Network) -> nx.Graph:
        plain = method.view(network)
        H = type(plain)()
        H.edge_attr_dict_factory = EdgeData
        H.update(plain)
        sentinels = {key: _Sentinel(partial(stop, key)) for key in watched}
        for *_, data in H.edges(data=True):
            data.update(sentinels)
        return H

    try:
        if watched:
            replace(method, view=view).values(network)
    except Exception:
        if not read:
            raise
    return read[0] if read else None


class _Sentinel:
    """A value that reports any use but copying, so it also guards copies of the graph."""

    def __init__(self, report: Callable[[], NoReturn]) -> None:
        self._report = report

    def __deepcopy__(self, memo: Any) -> "_Sentinel":
        return self

    def _use(self, *_: Any) -> NoReturn:
        self._report()

    __class__ = property(_use)  # isinstance asks for it
    __getattr__ = __bool__ = __float__ = __index__ = __str__ = __hash__ = __iter__ = __len__ = _use
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __getitem__ = _use
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _use
    __truediv__ = __rtruediv__ = __floordiv__ = __mod__ = __round__ = __format__ = _use
