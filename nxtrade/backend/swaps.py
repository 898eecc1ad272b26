"""networkx's edge swaps, compiled: `random_reference`, `sigma` and the rich club's reference.

networkx requires that a backend returns the same graph for the same seed. So these swaps make
its draws in its order, and keep each node's neighbours in the order of its dictionaries. They are
not uniform over graphs; nxtrade's own null models use other chains.
"""

from __future__ import annotations

import math
from copy import copy
from random import Random
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import dijkstra

from nxtrade.backend import Degenerate
from nxtrade.backend.edges import Edges
from nxtrade.backend.subgraphs import transitivity_of
from nxtrade.kit import in_chunks, jit
from nxtrade.network import Array, Network

_MOST_WORDS = 2**17  # of 32 random bits, drawn at once; Ctrl-C gets through between two lots
_SPARE_WORDS = 200  # one try needs more with a probability of 2⁻¹⁸⁰


class Rows(NamedTuple):
    """The neighbours of each node. New ones go to the end of its row."""

    start: Array
    neighbours: Array
    n_original: Array  # the edges at the start of each row that were never swapped

    @classmethod
    def of(cls, edges: Edges) -> Rows:
        """networkx swaps in a copy of the graph, where each row starts with the earlier nodes."""
        key = edges.sources * np.int64(len(edges.nodes)) + np.minimum(edges.sources, edges.targets)
        neighbours = edges.targets[np.argsort(key, kind="stable")]
        return cls(edges.starts(), neighbours, edges.sum_from())


def random_reference(G: nx.Graph, niter: int, connectivity: bool, seed: Random) -> nx.Graph:
    edges, H = Edges.of(G), nx.create_empty_copy(G)
    start, neighbours, n_original = map(
        np.ndarray.tolist, _reference(edges, niter, connectivity, seed)
    )
    nodes, rows = edges.nodes, list(H._adj.values())
    for i, u in enumerate(nodes):
        row, old = rows[i], G._adj[u]
        for place, j in enumerate(neighbours[start[i] : start[i + 1]]):
            v = nodes[j]
            row[v] = rows[j][u] if j < i else dict(old[v]) if place < n_original[i] else {}
    return H


def sigma(G: nx.Graph, niter: int, nrand: int, seed: Random) -> float:
    if nrand < 1 or len(G) < 4 or G.number_of_edges() < 2:
        raise Degenerate
    if not nx.is_connected(G):
        raise nx.NetworkXError("Graph is not connected.")
    edges = Edges.of(G)
    references = (_reference(edges, niter, True, seed).neighbours for _ in range(nrand))
    measures = [_small_world(edges._replace(targets=each).network()) for each in references]
    clustering, length = _small_world(edges.network()) / np.mean(measures, axis=0)
    return float(clustering / length)


def _small_world(network: Network) -> Array:
    """The transitivity, and the mean length of a shortest path."""
    matrix, n = network.to_matrix(), network.n_nodes
    work = np.full(n, 20 * n + len(network.indices))
    lengths = in_chunks(lambda *span: dijkstra(matrix, indices=range(*span)).sum(), work)
    return np.array([transitivity_of(network), sum(lengths) / (n * (n - 1))])


def _reference(edges: Edges, niter: int, connectivity: bool, seed: Random) -> Rows:
    n, m = len(edges.nodes), int(edges.degrees().sum()) // 2
    if n < 4 or m < 2 or not isinstance(niter, int | np.integer):
        raise Degenerate
    rows, most_tries = Rows.of(edges), int(n * m / (n * (n - 1) / 2))
    # A star or a triangle has no two edges apart, and networkx would look for them for ever.
    degrees = edges.where(~edges.loops).degrees()
    if most_tries and np.count_nonzero(degrees) > 3 and 2 * degrees.max() < degrees.sum():
        _swap(edges, rows, seed, int(niter) * m, most_tries, True, connectivity)
    return rows


def double_edge_swap(edges: Edges, swaps_an_edge: int, seed: Random) -> Edges:
    """The edges after `networkx.double_edge_swap`, with ten tries for each swap."""
    m = len(edges.sources) // 2
    if len(edges.nodes) < 4 or m < 2 or swaps_an_edge < 0 or swaps_an_edge % 1:
        raise Degenerate
    rows, wanted = Rows.of(edges), int(swaps_an_edge) * m
    if _swap(edges, rows, seed, wanted, 10 * wanted) > 10 * wanted:
        raise nx.NetworkXAlgorithmError(
            f"Maximum number of swap attempts ({10 * wanted}) exceeded "
            f"before desired swaps achieved ({wanted})."
        )
    return edges._replace(targets=rows.neighbours)


def _swap(
    edges: Edges,
    rows: Rows,
    seed: Random,
    wanted: int,
    most_tries: int,
    is_reference: bool = False,
    connectivity: bool = False,
) -> int:
    """Swap in place, advance `seed` as networkx would, and return the count of tries."""
    if type(seed) is not Random:  # it wraps a generator of numpy
        seed = Random(seed.random())
    ends = np.repeat(np.arange(len(edges.nodes)), edges.degrees())
    limits = wanted, most_tries, is_reference, bool(connectivity)
    done = tries = 0
    while done < wanted and tries <= most_tries:
        n_words = min(_MOST_WORDS, 16 * wanted) + _SPARE_WORDS
        words = np.frombuffer(copy(seed).randbytes(4 * n_words), "<u4")
        done, tries, used = _try_swaps(rows, ends, words, done, tries, *limits)
        seed.randbytes(4 * used)
    return tries


@jit
def _try_swaps(
    rows: Rows,
    ends: Array,
    words: Array,
    done: int,
    tries: int,
    wanted: int,
    most_tries: int,
    is_reference: bool,
    connectivity: bool,
) -> tuple[int, int, int]:
    """Turn edges a-b and c-d into a-d and c-b, and return `done`, `tries` and the words used.

    `random_reference` gives up one swap after `most_tries`; `double_edge_swap` gives up all.
    """
    n, used = len(rows.n_original), np.int64(0).item()
    marks, queues = np.zeros(n, np.int64), np.empty((2, n), np.int32)
    while done < wanted and tries <= most_tries and used + _SPARE_WORDS < len(words):
        a, c = _choose_end(ends, words, used), _choose_end(ends, words, used + 2)
        used += 4
        if a == c:
            continue
        b, used = _choose_neighbour(rows, a, words, used)
        d, used = _choose_neighbour(rows, c, words, used)
        if b == d or (is_reference and (b in (a, c) or d in (a, c))):
            continue
        if not is_reference:
            c, d = d, c
        tries += 1
        swapped = not (_are_linked(rows, a, d) or _are_linked(rows, c, b))
        if swapped:
            _exchange(rows, a, b, c, d)
            if connectivity and not _are_connected(rows, a, b, marks, used, queues):
                _exchange(rows, a, d, c, b)
                swapped = False
        if swapped or (is_reference and tries == most_tries):
            done, tries = done + 1, 0 if is_reference else tries
    return done, tries, used


@jit(_nrt=False)
def _choose_end(ends: Array, words: Array, used: int) -> int:
    """A node, in proportion to its degree. `random.random` takes its 53 bits from two words."""
    uniform = ((words[used] >> 5) * 2.0**26 + (words[used + 1] >> 6)) / 2.0**53
    return ends[int(uniform * len(ends))]


@jit(_nrt=False)
def _choose_neighbour(rows: Rows, node: int, words: Array, used: int) -> tuple[int, int]:
    """As `random.choice` does: it draws as many bits as the length has, until they are below it."""
    first, length = rows.start[node], rows.start[node + 1] - rows.start[node]
    shift = 32 - math.frexp(float(length))[1]
    while np.int64(words[used]) >> shift >= length:
        used += 1
    return np.int64(rows.neighbours[first + (np.int64(words[used]) >> shift)]).item(), used + 1


@jit(_nrt=False)
def _are_linked(rows: Rows, u: int, v: int) -> bool:
    found = False
    for place in range(np.uint64(rows.start[u]), np.uint64(rows.start[u + 1])):
        found |= rows.neighbours[place] == v
    return found


@jit(_nrt=False)
def _exchange(rows: Rows, a: int, b: int, c: int, d: int) -> None:
    start, neighbours, n_original = rows
    for node, old, new in (a, b, d), (b, a, c), (c, d, b), (d, c, a):
        place = start[node + 1] - 1
        while neighbours[place] != old:  # from the end, each neighbour moves down by one
            neighbours[place], new = new, neighbours[place]
            place -= 1
        neighbours[place] = new
        n_original[node] -= place - start[node] < n_original[node]


@jit(_nrt=False)
def _are_connected(rows: Rows, u: int, v: int, marks: Array, mark: int, queues: Array) -> bool:
    """Breadth first from both nodes in turn, until the searches meet or one has seen all it can."""
    queues[0, 0], queues[1, 0], marks[u], marks[v] = u, v, mark, mark + 1
    side, head, tail, other_head, other_tail = 0, 0, 1, 0, 1
    while head < tail:
        node = queues[side, head]
        for place in range(rows.start[node], rows.start[node + 1]):
            neighbour = rows.neighbours[place]
            if marks[neighbour] == mark + 1 - side:
                return True
            if marks[neighbour] < mark:
                marks[neighbour], queues[side, tail] = mark + side, neighbour
                tail += 1
        side, head, tail, other_head, other_tail = 1 - side, other_head, other_tail, head + 1, tail
    return False
