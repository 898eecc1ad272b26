"""Converts graphs of networkx and igraph, matrices and arrays to the parts of a `Network`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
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
_FOR_TWO_MODES = "For two kinds of node, use networkx.bipartite.from_biadjacency_matrix."


class Parts(NamedTuple):
    """What a `Network` is made of."""

    nodes: Sequence[Hashable]
    rows: Rows
    directed: bool
    node_data: Sequence[Mapping[Any, Any]] = ()
    graph_data: Mapping[Any, Any] | None = None
    disputed: Mapping[tuple[Hashable, Hashable], float] | None = None


def read_networkx(G: nx.Graph, weight: str | None) -> Parts:
    nodes = tuple(G)
    position = dict(zip(nodes, range(len(nodes)), strict=True))
    adjacency = dict(G.adjacency())
    rows = [adjacency[node] for node in nodes]
    targets = np.fromiter(map(position.__getitem__, chain.from_iterable(rows)), np.int32)
    # Not len(row): a filtered view of a multigraph can count neighbours that it hides.
    lengths = [len(row) if type(row) is dict else sum(1 for _ in row) for row in rows]
    sources = np.repeat(np.arange(len(nodes), dtype=np.int32), lengths)

    weights = missing = None
    if weight is not None:
        edges = list(chain.from_iterable(row.values() for row in rows))
        if G.is_multigraph():
            copies = [len(parallel) for parallel in edges]
            sources, targets = np.repeat(sources, copies), np.repeat(targets, copies)
            edges = [data for parallel in edges for data in parallel.values()]
        found = any(weight in data for data in filter(None, edges))
        if edges and not found and weight != "weight":
            raise _no_such_weight(weight)
        if found:
            weights = [data.get(weight) for data in edges]
            if None in weights:
                missing = np.array([weight not in data for data in edges])
        elif G.is_multigraph():
            weights = [1] * len(edges)

    links = compress(nodes, sources, targets, weights, missing)
    node_data = [data for _, data in G.nodes(data=True)]
    disputed = nx.get_edge_attributes(G, DISPUTED) if G.graph.get(DISPUTED) else None
    return Parts(nodes, links, G.is_directed(), node_data, G.graph, disputed)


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
