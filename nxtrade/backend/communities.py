"""networkx's Louvain method, compiled, and the Leiden method for modularity.

Louvain's ties go to the first neighbour, so edges keep the order that networkx gives them, and
sums are taken in that order. A seed then gives networkx's own partition.
"""

import re
from collections.abc import Hashable, Sequence
from itertools import count
from random import Random

import networkx as nx
import numpy as np
from scipy import sparse

from nxtrade.backend import Degenerate
from nxtrade.backend.edges import Edges
from nxtrade.kit import Modularity, jit
from nxtrade.network import Array

# From version 3.7 on, networkx multiplies gains by m², so that whole weights tie exactly.
_SCALED_GAINS = [int(part) for part in re.findall(r"\d+", nx.__version__)[:2]] >= [3, 7]


def leiden_communities(
    G: nx.Graph, weight: Hashable, resolution: float, max_level: int | None, seed: Random
) -> list[set[Hashable]]:
    """For networkx 3.5 and 3.6. Later versions have their own, with other arguments."""
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    edges = Edges.of(G, weight)
    if (edges.weights < 0).any():
        raise nx.NetworkXError("Modularity is not defined for negative weights.")
    entries = edges.weights * (1 + edges.loops), edges.targets, edges.starts()
    modularity = Modularity.ordinary(sparse.csr_array(entries, (len(G), len(G))), resolution)
    rng = np.random.default_rng(seed.randrange(2**31))
    return _as_sets(edges.nodes, modularity.search(rng, max_level=max_level)[0])


def louvain_communities(
    G: nx.Graph,
    weight: Hashable,
    resolution: float,
    threshold: float,
    max_level: int | None,
    seed: Random,
) -> list[set[Hashable]]:
    edges = Edges.of(G, weight)
    edges = edges.where(edges.directed | (edges.sources <= edges.targets))
    if not edges.weights.sum() or not (
        max_level is None or (type(max_level) is int and max_level > 0)
    ):
        raise Degenerate
    edges, of_node = _merged(edges) if G.is_multigraph() else edges, np.arange(len(G))
    for level in count(1):
        n, (rows, out, into) = len(edges.nodes), _neighbours_and_strengths(edges)
        if level == 1:
            m = sum((out + into).tolist()) / (2 if edges.directed else 4)
        order = list(range(n))
        seed.shuffle(order)
        community = np.arange(n)
        graph = rows.starts(), rows.targets, rows.weights, np.array([out, into]), np.array(order)
        scales = m, m**2 if edges.directed else 4 * m**2, float(resolution)
        totals, gain = np.array([out, into]), 0.0
        while gained := _move_nodes(*graph, *scales, _SCALED_GAINS, community, totals):
            gain += gained
        used, community = np.unique(community, return_inverse=True)
        of_node = community[of_node]
        if not gain or gain <= threshold or level == max_level:
            break
        edges = _by_source(edges)
        ends = community[edges.sources], community[edges.targets]
        ends = ends if edges.directed else (np.minimum(*ends), np.maximum(*ends))
        edges = _merged(Edges(range(len(used)), *ends, edges.weights, edges.directed))
    return _as_sets(list(G), of_node)


def _merged(edges: Edges) -> Edges:
    """Parallel edges as one, in the place of the first."""
    pairs = edges.sources.astype(np.int64) * len(edges.nodes) + edges.targets
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    return edges._replace(weights=np.bincount(pair, edges.weights)[pair]).where(np.sort(first))


def _neighbours_and_strengths(edges: Edges) -> tuple[Edges, Array, Array]:
    """Each node's edges to others in either direction, and the out-strengths and in-strengths."""
    join = np.concatenate if edges.directed else lambda pair: np.column_stack(pair).ravel()
    ends = np.array([edges.sources, edges.targets], np.int64)
    both = Edges(edges.nodes, join(ends), join(ends[::-1]), join([edges.weights] * 2), True)
    if edges.directed:
        out, into = edges.degrees(True), edges.reversed().degrees(True)
        both = _merged(both)
    else:
        once = ~both.loops | (np.arange(len(both.sources)) % 2 == 0)
        out = into = both.where(once)._replace(directed=False).degrees(True)
    return _by_source(both.where(~both.loops)), out, into


def _by_source(edges: Edges) -> Edges:
    short = edges.sources.astype(np.min_scalar_type(len(edges.nodes)))  # sorted in linear time
    return edges.where(np.argsort(short, kind="stable"))


@jit
def _move_nodes(
    start: Array,
    neighbours: Array,
    weights: Array,
    strengths: Array,
    order: Array,
    m: float,
    scale: float,
    resolution: float,
    scaled_gains: bool,
    community: Array,
    totals: Array,
) -> float:
    """Move each node to its best neighbouring community, and return the gain in modularity."""
    n, total_gain = len(order), 0.0
    weight_to, seen_by, near = np.zeros(n), np.zeros(n, np.int64), np.empty(n, np.int64)
    for u in order:
        n_near, best, best_gain = 0, community[u], 0.0
        weight_to[best] = 0
        for place in range(start[u], start[u + 1]):
            c = community[neighbours[place]]
            if seen_by[c] != u + 1:
                seen_by[c], weight_to[c], near[n_near] = u + 1, 0, c
                n_near += 1
            weight_to[c] += weights[place]
        out, into = strengths[0, u], strengths[1, u]
        totals[0, best] -= out
        totals[1, best] -= into
        expected = resolution * (out * totals[1, best] + into * totals[0, best])
        leaving = -weight_to[best] / m + expected / scale
        staying = weight_to[best] * m - expected * (m**2 / scale)
        for c in near[:n_near]:
            expected = resolution * (out * totals[1, c] + into * totals[0, c])
            if scaled_gains:
                gain = (weight_to[c] * m - expected * (m**2 / scale) - staying) / m**2
            else:
                gain = leaving + weight_to[c] / m - expected / scale
            if gain > best_gain:
                best, best_gain = c, gain
        totals[0, best] += out
        totals[1, best] += into
        if best != community[u]:
            community[u], total_gain = best, total_gain + best_gain
    return total_gain


def _as_sets(nodes: Sequence[Hashable], community: Array) -> list[set[Hashable]]:
    sets: list[set[Hashable]] = [set() for _ in range(community.max(initial=-1) + 1)]
    for node, number in zip(nodes, community.tolist(), strict=True):
        sets[number].add(node)
    return sets
