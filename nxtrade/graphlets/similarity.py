"""How alike are two nodes' roles? The directed graphlet degree vector similarity."""

from collections.abc import Hashable, Iterable
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade import catalogue
from nxtrade.errors import GraphKindError, LimitError, UnknownNameError
from nxtrade.kit import count_orbits, in_chunks, jit
from nxtrade.kit.threads import thread_limit
from nxtrade.network import Array, GraphLike, Network

MAX_PAIRS = 100_000_000


def dgdvs(
    G: GraphLike,
    H: GraphLike | None = None,
    size: int = 4,
    *,
    nodes: Iterable[Hashable] | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The similarity of each node of `G` to each node of `H`: 1 for equal orbit counts, down to 0.

    For counts u and v it is 1 − Σ w_i D_i / Σ w_i, with
    D_i = |ln(u_i + 1) − ln(v_i + 1)| / ln(max(u_i, v_i) + 2). The weight w_i is
    1 − ln o_i / ln(number of orbits). o_i is the number of orbits at which a node at orbit i has a
    count within that graphlet alone.

    Args:
        G: The directed graph whose nodes are the rows.
        H: The one whose nodes are the columns; by default `G`.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        nodes: The rows to compute; by default all. Orbits are still counted in the whole graph.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Raises:
        LimitError: For more than 100 million pairs, which is 10,000 nodes by 10,000.

    Returns:
        A table of similarities, with the nodes of `G` as rows and those of `H` as columns.

    See Also:
        `graphlet_degrees`: the counts that it compares.

    Examples:
        >>> dgdvs(nx.DiGraph(["ab", "ac"]), size=3).round(2)
        node     a     b     c
        node
        a     1.00  0.75  0.75
        b     0.75  1.00  1.00
        c     0.75  1.00  1.00

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    first = directed_network(G, weight)
    second = first if H is None else directed_network(H, weight)
    rows = np.arange(first.n_nodes) if nodes is None else _positions(first, nodes)
    if len(rows) * second.n_nodes > MAX_PAIRS:
        raise LimitError(
            f"DGDVS takes up to {MAX_PAIRS:,} pairs of nodes, not {len(rows):,} by "
            f"{second.n_nodes:,}. Choose fewer rows with nodes=."
        )
    with thread_limit(n_jobs):
        counts = count_orbits(first, size)
        others = counts if H is None else count_orbits(second, size)
        similarity = count_similarity(counts[rows], others, size)
    return pd.DataFrame(similarity, first.index[rows], second.index, copy=False)


def directed_network(G: GraphLike, weight: str | None) -> Network:
    """`G` as a `Network`, refused if it has no direction."""
    network = Network.from_graph(G, weight)
    if not network.directed:
        raise GraphKindError(
            "Directed orbits need a directed graph. G.to_directed() makes each link mutual, and "
            "graphlet_degrees takes an undirected graph as it is."
        )
    return network


@cache
def orbit_weights(size: int = 4) -> tuple[float, ...]:
    """1 − ln o / ln(number of orbits) for each orbit, so that redundant orbits count less.

    o is the number of orbits that a node at this orbit touches within its graphlet alone.

    Examples:
        >>> round(sum(orbit_weights()), 6)
        91.512871
    """
    graphlets = catalogue.rooted(size=size)
    apart = nx.DiGraph(
        ((orbit, tail), (orbit, head))
        for orbit, graphlet in enumerate(graphlets)
        for tail, head in graphlet.arcs
    )
    network = Network.from_graph(apart)
    roots = _positions(network, [(orbit, 0) for orbit in range(len(graphlets))])
    touched = np.count_nonzero(count_orbits(network, size)[roots], axis=1)
    return tuple((1 - np.log(touched) / np.log(len(graphlets))).tolist())


def count_similarity(first: Array, second: Array, size: int = 4) -> Array:
    """DGDVS between the rows of two tables of orbit counts."""
    shares = np.array(orbit_weights(size)) / sum(orbit_weights(size))

    def prepared(counts: Array) -> tuple[Array, Array]:
        counts = np.ascontiguousarray(counts, float)
        return np.log1p(counts), shares / np.log(counts + 2)

    sides = *prepared(first), *prepared(second)
    similarity = np.empty((len(first), len(second)))
    work = np.full(len(first), second.size)
    in_chunks(lambda start, stop: _fill(similarity, start, stop, *sides), work, "Comparing nodes")
    return similarity


@jit(fastmath=True)
def _fill(
    out: Array, start: int, stop: int, logs: Array, scales: Array, logs_2: Array, scales_2: Array
) -> None:
    for j in range(len(logs_2)):
        for i in range(start, stop):
            total = 0.0
            for k in range(logs.shape[1]):
                # The larger count has the smaller scale, so no logarithm is taken per pair.
                total += abs(logs[i, k] - logs_2[j, k]) * min(scales[i, k], scales_2[j, k])
            out[i, j] = 1 - total


def _positions(network: Network, nodes: Iterable[Hashable]) -> Array:
    position = {node: number for number, node in enumerate(network.nodes)}
    try:
        return np.array([position[node] for node in nodes], int)
    except KeyError as error:
        raise UnknownNameError.among(network.nodes, error.args[0], "node") from None
