"""The immutable graph that all methods work on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from nxtrade.errors import GraphKindError, InputError
from nxtrade.network import convert
from nxtrade.network.arrays import Array, label_index
from nxtrade.network.groups import GROUP, Groups
from nxtrade.network.types import NodeAttr, Types, read_node_types, read_typed_links

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A simple graph as compressed rows: the form in which plugins see every graph.

    Every function that takes a networkx graph takes a `Network` too, so convert a large graph
    once with `from_graph`, `from_matrix` or `from_arcs`. The constructor itself trusts its arrays.

    Attributes:
        nodes: The labels. Arrays refer to a node by its position here.
        indptr: Node `i` sends arcs to `indices[indptr[i]:indptr[i + 1]]`.
        indices: The targets, rising within a row, without loops or repeats. An undirected
            link is stored in both rows.
        weights: A positive weight for each entry of `indices`, or None. It is NaN for a link
            that lacks a weight; a method that declares `weighted=True` never sees one.
        directed: Whether links have a direction.
        node_data: Each node's attributes, or None if no node has any.
        groups: Which pairs can be linked, in a two-mode network or one with unknown pairs. None
            if all can.
        disputed: For each link whose two reports disagree widely, the report that is not its
            weight, under the labels of the link's ends. See `trade_network`.
        node_types: Each node's type, or None. `from_graph` reads types when it is asked to.
        link_types: The type of each entry of `indices`, or None.

    Examples:
        >>> Network.from_graph(nx.DiGraph([("a", "b"), ("b", "c"), ("c", "c")]))
        <Network: directed, 3 nodes, 2 links>
    """

    nodes: Sequence[Hashable]
    indptr: Array
    indices: Array
    weights: Array | None = None
    directed: bool = True
    node_data: Sequence[Mapping[Any, Any]] | None = None
    groups: Groups | None = None
    disputed: Mapping[tuple[Hashable, Hashable], float] | None = None
    node_types: Types | None = None
    link_types: Types | None = None
    _memory: dict[Hashable, Any] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        # Each integer width and each read-only flag would compile every kernel anew.
        for name, dtype in ("indptr", np.int64), ("indices", np.int32), ("weights", np.float64):
            if (values := getattr(self, name)) is not None:
                array = np.ascontiguousarray(values, dtype).view()
                array.flags.writeable = False
                object.__setattr__(self, name, array)
        if not isinstance(self.nodes, range):
            object.__setattr__(self, "nodes", tuple(self.nodes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, tuple(getattr(self, each.name) for each in fields(self) if each.init)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        if self.two_mode:
            kind += ", two-mode"
        if self.weighted:
            kind += ", weighted"
        return f"<Network: {kind}, {self.n_nodes:,} nodes, {self.n_links:,} links>"

    @classmethod
    def from_graph(
        cls,
        G: GraphLike,
        weight: str | None = "weight",
        node_attr: NodeAttr = None,
        edge_attr: str | None = None,
    ) -> Network:
        """Convert any graph: of networkx or igraph, a scipy or numpy matrix, or a DataFrame.

        A symmetric matrix is an undirected graph; `from_matrix` lets you say otherwise. An oblong
        DataFrame whose named rows are none of its columns is a two-mode graph, with the rows as
        side 0. An igraph graph's nodes are its vertices' `name`, and its `type` gives the sides.

        Loops and edges of weight 0 are left out, and parallel edges add their weights. If only some
        edges have the attribute `weight`, an analysis that reads weights is refused.
        `weight=None` ignores all weights.

        `node_attr` gives the types of the nodes: an attribute's name, or a mapping or Series by
        node. `edge_attr` names the attribute with the types of the links. Every node or link needs
        a type. Parallel edges of the types "a" and "b" make one link of the type "a|b".

        If some weights are negative, `edge_attr="weight"` takes their signs as the types -1 and 1,
        and their absolute values as the weights. So does `edge_attr="sign"`, if no edge has that
        attribute.
        """
        if node_attr is not None:
            network = cls.from_graph(G, weight, edge_attr=edge_attr)
            return replace(network, node_types=read_node_types(network, node_attr))
        if edge_attr is not None:
            return read_typed_links(G, weight, edge_attr)
        if isinstance(G, Network):
            return replace(G, weights=None) if weight is None and G.weighted else G
        if isinstance(G, nx.Graph):
            return cls._of(convert.read_networkx(G, weight))
        if convert.is_igraph(G):
            return cls._of(convert.read_igraph(G, weight))
        if convert.is_two_mode_table(G):
            return cls._of(convert.read_two_mode_table(G, weight))
        if hasattr(G, "shape"):
            network = cls.from_matrix(G, weight=weight)
            return replace(network, directed=not network._is_symmetric())
        raise InputError(
            "Expected a graph of networkx or igraph, an adjacency matrix or a Network, not "
            f"{type(G).__name__}. Use read_graph for a file."
        )

    @classmethod
    def from_matrix(cls, A: Any, directed: bool = True, weight: str | None = "weight") -> Network:
        """Convert a square numpy array, scipy.sparse matrix or labelled DataFrame.

        `A[i, j]` is the weight of the arc from `i` to `j`. A DataFrame's columns are matched to
        its rows by label. With `weight=None`, every entry other than 0 is a link.
        """
        network = cls._of(convert.read_matrix(A, directed, weight))
        if not directed and not network._is_symmetric():
            raise InputError(
                "An undirected matrix must be symmetric. Read it as directed, then use symmetrize."
            )
        return network

    @classmethod
    def from_arcs(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        nodes: int | Sequence[Hashable],
        weights: ArrayLike | None = None,
        directed: bool = True,
    ) -> Network:
        """Build a network straight from arrays of node positions, without networkx.

        `nodes` is their number or their labels. Give an undirected link once, in either order.

        Examples:
            >>> Network.from_arcs([0, 1], [1, 2], nodes=4, directed=False)
            <Network: undirected, 4 nodes, 2 links>
        """
        return cls._of(convert.read_arcs(sources, targets, nodes, weights, directed))

    @classmethod
    def _of(cls, parts: convert.Parts) -> Network:
        network = cls(parts.nodes, *parts.rows, parts.directed, disputed=parts.disputed)
        return network.with_attributes(parts.node_data, parts.graph_data)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def n_links(self) -> int:
        """The number of arcs or, in an undirected network, of edges."""
        return len(self.indices) if self.directed else len(self.indices) // 2

    @property
    def weighted(self) -> bool:
        """Whether links carry weights."""
        return self.weights is not None

    @property
    def n_pairs(self) -> int:
        """The number of pairs that can be linked, ordered if the network is directed."""
        return self.pair_groups.n_arcs // (1 if self.directed else 2)

    @property
    def pair_groups(self) -> Groups:
        """`groups`, or one open group of all nodes."""
        return self.groups or Groups.all_open(self.n_nodes)

    @property
    def two_mode(self) -> bool:
        """Whether the nodes have two sides, and links only join the sides."""
        return self.groups is not None and self.groups.sides is not None

    @property
    def sides(self) -> Array:
        """Each node's side in a two-mode network, 0 or 1."""
        if self.groups is None or self.groups.sides is None:
            raise GraphKindError(
                "This needs a two-mode graph: one in which every node has the attribute "
                "'bipartite', 0 or 1, and every link joins the two sides."
            )
        return self.groups.sides[self.groups.of]

    @property
    def total_weight(self) -> float:
        """The sum of the links' weights; without weights, their number."""
        if self.weights is None:
            return float(self.n_links)
        self.check_weights()
        return float(self.weights.sum()) / (1 if self.directed else 2)

    @property
    def out_degrees(self) -> Array:
        """Each node's out-degree, which in an undirected network is its degree."""
        return np.diff(self.indptr)

    @property
    def in_degrees(self) -> Array:
        """Each node's in-degree, which in an undirected network is its degree."""
        if not self.directed:
            return self.out_degrees
        return np.bincount(self.indices, minlength=self.n_nodes)

    @property
    def index(self) -> pd.Index:
        """The labels as a pandas index."""
        return label_index(self.nodes).rename("node")

    def arcs(self) -> tuple[Array, Array]:
        """The source and target of each entry of `indices`; undirected links come both ways."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.out_degrees), self.indices

    def links(self) -> tuple[Array, Array, Array]:
        """The source, target and weight of each link, once. Without weights, each weighs 1.

        An undirected link runs from its earlier node.
        """
        sources, targets = self.arcs()
        weights = np.ones(len(sources)) if self.weights is None else self.weights
        once = slice(None) if self.directed else np.flatnonzero(sources < targets)
        return sources[once], targets[once], weights[once]

    def places(self, sources: Array, targets: Array) -> Array:
        """The position in `indices` of the arc from each source to its target, or -1 for none."""
        return self._numbered()[sources, targets] - 1 if len(sources) else np.zeros(0, int)

    def _numbered(self) -> sparse.csr_array:
        """The adjacency matrix, with each arc's position in `indices` plus 1."""
        matrix = self._matrix(False)
        matrix.data = np.arange(1, len(self.indices) + 1)
        return matrix

    def to_matrix(self, weighted: bool = False) -> sparse.csr_array:
        """The adjacency matrix, of ones or of weights."""
        if weighted:
            self.check_weights()
        return self._matrix(weighted)

    def check_weights(self) -> None:
        """Raise an `InputError` if some links have a weight and others lack one."""
        if self.weights is None or not (missing := np.isnan(self.weights)).any():
            return
        edge = tuple(self.nodes[ends[missing.argmax()]] for ends in self.arcs())
        n_missing = missing.sum() // (1 if self.directed else 2)
        raise InputError(
            f"This analysis reads weights, but the weight is missing on {n_missing:,} of "
            f"{self.n_links:,} links, such as {edge!r}. Give those links a weight or remove them, "
            "or ignore all weights with weight=None (--unweighted on the command line)."
        )

    def _matrix(self, weighted: bool = True) -> sparse.csr_array:
        known = weighted and self.weights is not None
        data = self.weights if known else np.ones(len(self.indices))
        # scipy would otherwise widen the indices to match indptr.
        indptr = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        return sparse.csr_array((data, self.indices, indptr), (self.n_nodes,) * 2, copy=True)

    def to_graph(self) -> nx.Graph:
        """A new `DiGraph` or `Graph` with these nodes, attributes, links, weights and types."""
        sources, targets, weights = self.links()
        given = weights if self.weighted else None
        G = convert.write_networkx(self.nodes, sources, targets, given, self.directed)
        if self.node_data:
            for data, attributes in zip(G.nodes.values(), self.node_data, strict=True):
                data.update(attributes)
        if self.groups is not None:
            by_node, of_graph = self.groups.as_attributes()
            G.graph.update(of_graph)
            for name, values in by_node.items():
                for data, value in zip(G.nodes.values(), values, strict=True):
                    # The sides keep the user's names; the groups must match `of_graph`.
                    if name == GROUP or name not in data:
                        data[name] = value
        if disputed := {ends: x for ends, x in (self.disputed or {}).items() if G.has_edge(*ends)}:
            nx.set_edge_attributes(G, disputed, convert.DISPUTED)
            G.graph[convert.DISPUTED] = len(disputed)
        self._write_types(G)
        return G

    def _write_types(self, G: nx.Graph) -> None:
        if types := self.node_types:
            for data, label in zip(G.nodes.values(), types.tolist(), strict=True):
                data[types.name] = label
        if types := self.link_types:
            # The links were added in order, so networkx lists them as `links` does.
            once = types if self.directed else types[np.less(*self.arcs())]
            for (_, _, data), label in zip(G.edges(data=True), once.tolist(), strict=True):
                data[types.name] = label
                if types.of_weights:
                    data["weight"] = data.get("weight", 1) * (-1 if label == -1 else 1)

    def to_undirected(self) -> Network:
        """The network without direction, with weights (w_ij + w_ji) / 2 and both arcs' types."""
        if not self.directed:
            return self
        matrix = self._matrix()
        both = matrix + matrix.T
        weights = both.data / 2 if self.weighted else None
        groups = self.groups and self.groups.undirected()
        rows = {"indptr": both.indptr, "indices": both.indices, "weights": weights}
        network = replace(self, directed=False, groups=groups, **rows)
        if self.link_types is None:
            return network
        sources, targets = self.arcs()
        places = network.places(np.append(sources, targets), np.append(targets, sources))
        twice = self.link_types[np.tile(np.arange(len(sources)), 2)]
        return replace(network, link_types=twice.merged(places, len(both.indices)))

    def reordered(self, nodes: Sequence[Hashable]) -> Network:
        """The same network with its nodes in the given order."""
        if tuple(nodes) == tuple(self.nodes):
            return self
        if strangers := set(nodes) ^ set(self.nodes):
            stranger = min(strangers, key=repr)
            raise InputError(f"The graphs need the same nodes, but only one has {stranger!r}.")
        position = dict(zip(self.nodes, range(self.n_nodes), strict=True))
        return replace(self.among([position[node] for node in nodes]), nodes=nodes)

    def among(self, positions: Array | Sequence[int]) -> Network:
        """The network among the nodes at these positions, in this order."""
        order = np.asarray(positions, np.intp)
        nodes = [self.nodes[old] for old in order.tolist()]
        matrix = self._numbered()[order][:, order].sorted_indices()
        node_data = self.node_data and tuple(self.node_data[old] for old in order)
        groups = self.groups and self.groups.among(order)
        types = self.node_types and self.node_types[order]
        part = replace(self, nodes=nodes, node_data=node_data, groups=groups, node_types=types)
        return part._with_arcs(matrix.indptr, matrix.indices, matrix.data - 1)

    def keeping(self, keep: Array) -> Network:
        """The network with the entries of `indices` that `keep` marks."""
        indptr = np.concatenate([[0], np.cumsum(keep)])[self.indptr]
        return self._with_arcs(indptr, self.indices[keep], keep)

    def _with_arcs(self, indptr: Array, indices: Array, old: Array) -> Network:
        """These rows, with the weights and types of the `old` entries of `indices`."""
        weights = None if self.weights is None else self.weights[old]
        types = self.link_types and self.link_types[old]
        return replace(self, indptr=indptr, indices=indices, weights=weights, link_types=types)

    def closing(self, groups: Groups) -> Network:
        """The network with the structural zeros of `groups` added, and without their links."""
        groups = groups if self.groups is None else self.groups & groups
        return replace(self.keeping(groups.are_open(*self.arcs())), groups=groups)

    def with_attributes(
        self, node_data: Sequence[Mapping[Any, Any]], graph_data: Mapping[Any, Any] | None = None
    ) -> Network:
        """The network with these attributes, and the sides and unknown pairs that they declare."""
        if not any(node_data):
            return self
        groups = Groups.of_attributes(node_data, graph_data or {}, *self.arcs())
        if groups is not None and not self.directed:
            groups = groups.undirected()
        return replace(self, node_data=tuple(map(dict, node_data)), groups=groups)

    def remembering(self) -> Network:
        """This network with a memory for `remember`, which lasts as long as the copy does."""
        if self._memory is not None:
            return self
        copy = replace(self)
        object.__setattr__(copy, "_memory", {})
        return copy

    def remember(self, function: Callable[..., T], *args: Hashable) -> T:
        """`function(self, *args)`, computed once for the length of one public call.

        Methods share work this way. The result is shared too, so never change it.
        """
        if self._memory is None:
            return function(self, *args)
        if (function, args) not in self._memory:
            self._memory[function, args] = function(self, *args)
        return self._memory[function, args]

    def _is_symmetric(self) -> bool:
        matrix = self._matrix()
        return not (abs(matrix - matrix.T) > 1e-12 * matrix).nnz


# Also an igraph graph, a scipy or numpy matrix, or a labelled DataFrame: see `from_graph`.
GraphLike: TypeAlias = nx.Graph | Network
