"""Types of nodes and of links: the one place where `node_attr=` and `edge_attr=` are read."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
import numpy as np

from nxtrade.errors import InputError
from nxtrade.network.arrays import Array, codes_of
from nxtrade.network.convert import is_igraph

if TYPE_CHECKING:
    from nxtrade.network.network import Network

NodeAttr: TypeAlias = str | Mapping[Any, Hashable] | None  # a pandas Series counts as a mapping

SIGN = "sign"


@dataclass(frozen=True, eq=False)
class Types:
    """A label for each node or each link of a `Network`, such as a cell type or a sign.

    Attributes:
        codes: For each node, or each entry of `Network.indices`, its position in `labels`.
        labels: The distinct labels, sorted. In a part of a network, some may be unused.
        name: The attribute that holds the labels in a networkx graph.
        of_weights: Whether the labels are the signs of the weights, -1 and 1. `Network.weights`
            then holds the absolute values.

    Examples:
        >>> types = Types.of(["motor", "inter", "motor"], "cell")
        >>> types.labels, types.codes.tolist()
        (('inter', 'motor'), [1, 0, 1])
    """

    codes: Array
    labels: tuple[Hashable, ...]
    name: str
    of_weights: bool = False

    @classmethod
    def of(cls, values: Iterable[Hashable], name: str) -> Types:
        """The types of these values. Numbers are sorted before text."""
        try:
            codes, found = codes_of(values)
        except TypeError as error:
            raise InputError(f"Each {name!r} must be one label, such as text: {error}") from error
        labels = sorted(found, key=lambda x: (0, x, "") if isinstance(x, Real) else (1, 0, str(x)))
        rank = {label: code for code, label in enumerate(labels)}
        return cls(np.array([rank[each] for each in found], np.int32)[codes], tuple(labels), name)

    def __getitem__(self, which: Any) -> Types:
        return replace(self, codes=self.codes[which])

    def tolist(self) -> list[Hashable]:
        """The label of each node or link."""
        return [self.labels[code] for code in self.codes.tolist()]

    def merged(self, places: Array, size: int) -> Types:
        """The types at `size` places. Several types at one place make the type "a|b"."""
        codes = np.zeros(size, np.int32)
        codes[places] = self.codes
        several = np.isin(places, places[codes[places] != self.codes])
        sets: dict[int, set[str]] = {}
        for place, label in zip(places[several].tolist(), self[several].tolist(), strict=True):
            sets.setdefault(place, set()).update(str(label).split("|"))
        codes[list(sets)] = len(self.labels) + np.arange(len(sets))
        labels = [*self.labels, *("|".join(sorted(each)) for each in sets.values())]
        used, inverse = np.unique(codes, return_inverse=True)
        merged = Types.of([labels[code] for code in used], self.name)[inverse]
        return replace(merged, of_weights=self.of_weights)

    def missing(self) -> Array:
        """The positions of the nodes or links whose label is None, NaN or empty."""
        blank = [str(label) in ("None", "nan", "<NA>", "") for label in self.labels]
        return np.flatnonzero(np.array(blank, bool)[self.codes])


def read_node_types(network: Network, node_attr: Any, complete: bool = True) -> Types:
    """The types in a node attribute, or in a mapping or Series by node.

    Unless they must be `complete`, a node without a type gets None.
    """
    if isinstance(node_attr, str):
        if network.node_types is not None and network.node_types.name == node_attr:
            return network.node_types
        attributes = network.node_data or [{}] * network.n_nodes
        types = Types.of((data.get(node_attr) for data in attributes), node_attr)
    elif hasattr(node_attr, "items"):
        name = getattr(node_attr, "name", None) or "type"
        by_node: dict[Hashable, Any] = {}
        for node, label in node_attr.items():  # a Series can list a node twice
            if str(by_node.setdefault(node, label)) != str(label):
                raise InputError(f"The node {node!r} has two types. Keep one row for it.")
        types = Types.of(map(by_node.get, network.nodes), str(name))
    else:
        raise InputError("node_attr is the name of a node attribute, or a mapping by node.")
    if complete:
        _refuse_missing(types.name, "nodes", [network.nodes[i] for i in types.missing()])
    return types


def read_typed_links(G: Any, weight: str | None, edge_attr: str, complete: bool = True) -> Network:
    """The graph as a `Network`, with the link types that `Network.from_graph` describes."""
    from nxtrade.network.network import Network

    if not isinstance(edge_attr, str):
        raise InputError("edge_attr is the name of an edge attribute.")
    weight_name = weight or "weight"
    if isinstance(G, Network):
        known = G.link_types
        if known and edge_attr in (known.name, weight_name if known.of_weights else None):
            return Network.from_graph(G, weight)
        G = G.to_graph()
    sources, targets, edges = _list_edges(G)
    values = [data.get(edge_attr) for data in edges]
    weights = np.zeros(0)
    if edge_attr in (SIGN, weight_name):
        given = (data.get(weight_name) for data in edges)
        weights = np.array([x if isinstance(x, float | int | Real) else np.nan for x in given])
    signed = bool(np.any(weights < 0))
    network = Network.from_graph(G, None if signed else weight)
    if signed and (edge_attr == weight_name or all(value is None for value in values)):
        signs = (None if np.isnan(sign) else int(sign) for sign in np.unique(np.sign(weights)))
        codes = np.unique(np.sign(weights), return_inverse=True)[1]
        types = Types(codes, tuple(signs), SIGN, of_weights=True)
    else:
        types = Types.of(values, edge_attr)

    places = network.places(sources, targets)
    kept = (places >= 0) & (weights != 0 if signed else True)  # no loops, no edges of weight 0
    types, places = types[kept], places[kept]
    lacking = np.unique(places[types.missing()])
    ends = zip(*(each[lacking] for each in network.arcs()), strict=True)
    nodes = network.nodes
    links = [(nodes[i], nodes[j]) for i, j in ends if network.directed or i < j]
    if complete:
        _refuse_missing(edge_attr, "links", links)
    if signed:
        sizes = np.bincount(places, abs(weights[kept]), len(network.indices))
        network = replace(network, weights=sizes if weight else None).keeping(sizes != 0)
        places = (np.cumsum(sizes != 0) - 1)[places]
    return replace(network, link_types=types.merged(places, len(network.indices)))


def _list_edges(G: Any) -> tuple[Array, Array, list[Mapping[Any, Any]]]:
    """The ends and the attributes of each edge. Undirected edges come both ways."""
    if is_igraph(G):
        ends, edges = np.array(G.get_edgelist(), int), [edge.attributes() for edge in G.es]
    elif isinstance(G, nx.Graph):
        position = {node: i for i, node in enumerate(G)}
        ends = np.fromiter((position[end] for edge in G.edges() for end in edge), int)
        edges = [data for _, _, data in G.edges(data=True)]
    else:
        raise InputError(
            "edge_attr needs a graph of networkx or igraph. Convert a matrix with "
            "networkx.from_numpy_array or networkx.from_pandas_adjacency."
        )
    sources, targets = ends.reshape(-1, 2).T
    if G.is_directed():
        return sources, targets, edges
    return np.append(sources, targets), np.append(targets, sources), edges * 2


def _refuse_missing(name: str, what: str, lacking: Sequence[Hashable]) -> None:
    if lacking:
        raise InputError(
            f"No {name!r} for {len(lacking):,} of the {what}, such as {lacking[0]!r}. "
            'Check the name, give them a type of their own, such as "unknown", or remove them.'
        )
