"""Converts graphs of networkx and igraph, matrices and arrays to a `Network`'s parts, and back."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain, repeat
from operator import contains, iadd, itemgetter
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from nxtrade.errors import InputError
from nxtrade.network.arrays import Array, compress
from nxtrade.network.groups import SIDE

Rows: TypeAlias = tuple[Array, Array, Array | None]  # indptr, indices and weights

DISPUTED = "disputed"  # of a link; the graph's attribute counts them, so that most need no search
_PLAIN = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph
_FOR_TWO_MODES = "For two kinds of node, use networkx.bipartite.from_biadjacency_matrix."


class Parts(NamedTuple):
    """What a `Network` is made of."""

    nodes: Sequence[Hashable]
    rows: Rows
    directed: bool
    node_data: Sequence[Mapping[Any, Any]] = ()
    graph_data: Mapping[Any, Any] | None = None
    disputed: Mapping[tuple[Hashable, Hashable], float] | None = None


class Adjacency:
    """A networkx graph's rows of neighbours as it stores them: unsorted, and with loops.

    No Python code runs for each edge, since that would take longer than most analyses.
    """

    def __init__(self, G: nx.Graph) -> None:
        self.nodes, self._multigraph = tuple(G), G.is_multigraph()
        if type(G) in _PLAIN and type(G._adj) is dict and tuple(G._adj) == self.nodes:
            self._rows = list(filter(None, G._adj.values()))
            lengths = list(map(len, G._adj.values()))
        else:  # a view or a subclass
            rows = dict(G.adjacency())
            self._rows = [dict(iter(rows[node].items())) for node in self.nodes]
            lengths = list(map(len, self._rows))
        self.sources = np.repeat(np.arange(len(lengths), dtype=np.int32), _integers(lengths))
        self.targets = _positions(reduce(iadd, self._rows, []), self.nodes)

    def has_attributes(self) -> bool:
        """Whether any edge has an attribute. In a multigraph, the keys count as such."""
        return any(chain.from_iterable(map(dict.values, self._rows)))

    def edges(self) -> tuple[Array, Array, list[Any]]:
        """The source, the target and the attributes of each edge, with parallel edges apart."""
        edges: list[Any] = reduce(iadd, map(dict.values, self._rows), [])
        if not self._multigraph:
            return self.sources, self.targets, edges
        copies = [len(parallel) for parallel in edges]
        edges = [data for parallel in edges for data in parallel.values()]
        return np.repeat(self.sources, copies), np.repeat(self.targets, copies), edges

    def attribute(self, name: str, directed: bool) -> dict[tuple[Hashable, Hashable], Any]:
        """An attribute that few edges have, by their ends."""
        sources, targets, edges = self.edges()
        found = np.flatnonzero(np.frombuffer(bytes(map(contains, edges, repeat(name))), bool))
        listed = zip(*(x.tolist() for x in (sources[found], targets[found], found)), strict=True)
        nodes = self.nodes
        return {(nodes[i], nodes[j]): edges[k][name] for i, j, k in listed if directed or i <= j}


def _integers(values: Sequence[Any]) -> Array:
    return np.frombuffer(array("I", values), np.int32)  # twice as quick as numpy's own ways


def floats(values: Sequence[Any]) -> Array:
    """The numbers as a read-only array. Anything else raises a `struct.error`."""
    return np.frombuffer(struct.Struct(f"{len(values)}d").pack(*values))


def _positions(labels: list[Hashable], nodes: Sequence[Hashable]) -> Array:
    """The position of each label in `nodes`."""
    with suppress(TypeError, OverflowError):  # small whole numbers can index a table
        numbers = _integers(nodes).view(np.uint32)
        if (size := int(numbers.max(initial=0)) + 1) < 16 * len(nodes):
            table = np.zeros(size, np.int32)
            table[numbers] = np.arange(len(nodes))
            if np.count_nonzero(table) == len(nodes) - 1:  # two tensors can hold one number
                return table.take(_integers(labels))
    position = dict(zip(nodes, range(len(nodes)), strict=True))
    if len(labels) < 2:  # itemgetter would give no tuple
        return _integers([position[label] for label in labels])
    return _integers(itemgetter(*labels)(position))


def read_networkx(G: nx.Graph, weight: str | None) -> Parts:
    adjacency = Adjacency(G)
    sources, targets = adjacency.sources, adjacency.targets
    weights: Any = None
    missing = None
    if weight is not None and adjacency.has_attributes():
        sources, targets, edges = adjacency.edges()
        if type(G) in _PLAIN:  # other graphs may have attributes that a lookup would create
            with suppress(KeyError, struct.error):
                weights = floats([data[weight] for data in edges])
        if weights is None and any(weight in data for data in filter(None, edges)):
            weights = [data.get(weight) for data in edges]
            missing = np.array([weight not in data for data in edges])
    if weights is None and weight not in (None, "weight") and len(targets):
        raise _no_such_weight(weight)
    if weights is None and weight is not None and G.is_multigraph():
        weights = np.ones(len(targets))

    links = compress(adjacency.nodes, sources, targets, weights, missing)
    node_data = list(G._node.values()) if any(G._node.values()) else ()
    disputed = adjacency.attribute(DISPUTED, G.is_directed()) if G.graph.get(DISPUTED) else None
    return Parts(adjacency.nodes, links, G.is_directed(), node_data, G.graph, disputed)


def write_networkx(
    nodes: Sequence[Hashable], sources: Array, targets: Array, weights: Array | None, directed: bool
) -> nx.Graph:
    """A graph with these links, in this order. It skips the checks of `add_edges_from`."""
    G, nodes = nx.DiGraph() if directed else nx.Graph(), list(nodes)
    out: list[dict[Hashable, Any]] = [{} for _ in nodes]
    into = [{} for _ in nodes] if directed else out
    if weights is None:
        edges: list[dict[str, float]] = [{} for _ in range(len(sources))]
    else:
        edges = [{"weight": x} if x == x else {} for x in weights.tolist()]  # NaN is no weight
    for i, j, data in zip(sources.tolist(), targets.tolist(), edges, strict=True):
        out[i][nodes[j]] = into[j][nodes[i]] = data
    G._node = {node: {} for node in nodes}
    G._adj = dict(zip(nodes, out, strict=True))
    if directed:
        G._pred = dict(zip(nodes, into, strict=True))
    return G


def is_igraph(G: object) -> bool:
    """igraph is no dependency, so its graphs are known by a method."""
    return hasattr(G, "get_edgelist")


def read_igraph(G: Any, weight: str | None) -> Parts:
    columns = {name: G.vs[name] for name in G.vs.attributes()}
    nodes = columns.pop("name", G.vcount())
    if "type" in columns and set(columns["type"]) == {False, True}:
        columns.setdefault(SIDE, [int(side) for side in columns["type"]])
    weights = missing = None
    if weight in G.es.attributes():
        weights = G.es[weight]
        missing = np.array([each is None for each in weights], bool)
    elif weight not in (None, "weight") and G.ecount():
        raise _no_such_weight(weight)
    elif weight is not None and G.has_multiple():
        weights = [1] * G.ecount()
    ends = np.array(G.get_edgelist(), np.int32).reshape(-1, 2)
    parts = read_arcs(ends[:, 0], ends[:, 1], nodes, weights, G.is_directed(), missing)
    rows = zip(*columns.values(), strict=True)
    return parts._replace(
        node_data=[dict(zip(columns, row, strict=True)) for row in rows],
        graph_data={name: G[name] for name in G.attributes()},
    )


def read_matrix(A: Any, directed: bool, weight: str | None) -> Parts:
    labels = None
    if hasattr(A, "columns"):
        if A.index.has_duplicates or A.columns.has_duplicates or set(A.index) != set(A.columns):
            raise InputError(
                "The rows and columns of the matrix need the same labels, once. For a table with "
                f"a row for each link, use networkx.from_pandas_edgelist. {_FOR_TWO_MODES}"
            )
        labels, A = A.index.tolist(), A.reindex(columns=A.index)
    A = _as_numbers(A)
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise InputError(
            f"An adjacency matrix is square, but this one has shape {A.shape}. {_FOR_TWO_MODES}"
        )
    nodes = range(A.shape[0]) if labels is None else labels
    return Parts(nodes, _rows_of(sparse.coo_array(A), nodes, weight), directed)


def is_two_mode_table(A: Any) -> bool:
    """Whether a DataFrame can only mean rows on one side and columns on the other.

    Numbered rows could be a list of links, and a square table a matrix with misspelt labels.
    """
    if not hasattr(A, "columns") or A.shape[0] == A.shape[1] or A.index.dtype.kind in "iuf":
        return False
    labels = [str(label) for label in (*A.index, *A.columns)]
    return len(set(labels)) == len(labels)


def read_two_mode_table(A: Any, weight: str | None) -> Parts:
    nodes = [*A.index, *A.columns]
    block = sparse.coo_array(_as_numbers(A))
    entries = sparse.block_array([[None, block], [block.T, None]], format="coo")
    sides = [{SIDE: side} for side, count in enumerate(A.shape) for _ in range(count)]
    return Parts(nodes, _rows_of(entries, nodes, weight), False, sides)


def _as_numbers(A: Any) -> Any:
    try:
        return A if sparse.issparse(A) else np.asarray(A, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must hold numbers only: {error}") from error


def _rows_of(entries: sparse.coo_array, nodes: Sequence[Hashable], weight: str | None) -> Rows:
    empty = np.flatnonzero(np.isnan(entries.data) & (entries.row != entries.col))
    if empty.size and weight is not None:
        edge = nodes[entries.row[empty[0]]], nodes[entries.col[empty[0]]]
        raise InputError(
            f"The edge {edge!r} has weight nan. If empty cells are no links, fill them with 0; "
            "weight=None ignores weights, and takes those cells for links."
        )
    values = entries.data != 0 if weight is None else entries.data
    indptr, indices, weights = compress(nodes, entries.row, entries.col, values)
    return indptr, indices, None if weight is None or np.all(weights == 1) else weights


def read_arcs(
    sources: ArrayLike,
    targets: ArrayLike,
    nodes: int | Sequence[Hashable],
    weights: ArrayLike | None,
    directed: bool,
    missing: Array | None = None,
) -> Parts:
    labels = range(nodes) if isinstance(nodes, int | np.integer) else nodes
    if not isinstance(labels, range) and len(set(labels)) < len(labels):
        raise InputError("Two nodes have the same label.")
    tails, heads = np.asarray(sources), np.asarray(targets)
    if tails.ndim != 1 or any(
        np.shape(other) != tails.shape for other in (heads, weights) if other is not None
    ):
        raise InputError("Sources, targets and weights must be flat and equally long.")
    for ends in tails, heads:
        if ends.size and (
            ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= len(labels)
        ):
            raise InputError(f"Sources and targets are integers from 0 to {len(labels) - 1}.")
    tails, heads = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    if not directed:
        tails, heads = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        weights = None if weights is None else np.tile(weights, 2)
        missing = None if missing is None else np.tile(missing, 2)
    return Parts(labels, compress(labels, tails, heads, weights, missing), directed)


def _no_such_weight(weight: str | None) -> InputError:
    return InputError(f"No edge has the attribute {weight!r}, given as the weight.")
