"""The triad census, which a test of motifs repeats on every sample.

Triangles are listed in degree ordering. The open triads are then the pairs of links at a node, less
those that a triangle closes. The kind of a link is 1 out, 2 in or 3 mutual.
"""

from functools import cache
from itertools import permutations

import numpy as np

from nxtrade.catalogue import Family
from nxtrade.kit import Array, Network, in_chunks, jit, prefetch

_FAMILY = Family(True, 3, mutual=True)
_REVERSED = [0, 2, 1, 3]
_BITS = 7  # one word holds nine counters of this width


def triad_totals(network: Network) -> Array:
    """How often each directed graphlet of two or three nodes occurs, with mutual pairs apart."""
    n, n_ends = network.n_nodes, network.out_degrees + network.in_degrees
    order = np.argsort(np.minimum(n_ends, 2**16 - 1).astype(np.uint16), kind="stable")
    start, above, kind, degrees = _forward_links(network.indptr, network.indices, order, n_ends)

    def count(first: int, stop: int) -> Array:
        return _triangles(first, stop, start, above, kind, np.zeros(n, np.uint16))

    # By the kinds of the links 01, 02 and 12, with 0 for none. Each count is doubled.
    work = np.diff(start).astype(np.int64) ** 2 // 4 + 1
    found = 2 * sum(in_chunks(count, work, "Counting triangles"), np.zeros((4, 4, 4), np.int64))
    closed = found.sum(2) + found.sum(1)[_REVERSED] + found.sum(0)[_REVERSED][:, _REVERSED]
    ends = degrees[:, 0]
    found[1:, 1:, 0] = (degrees - np.diag(ends) - closed)[1:, 1:]
    found[1:, 0, 0] = ends[1:]
    totals = np.zeros(len(_FAMILY.graphlets), np.int64)
    for kinds, number in _graphlet_numbers().items():
        totals[number] += found[kinds]
    return totals // 2


@cache
def _graphlet_numbers() -> dict[tuple[int, ...], int]:
    return {
        tuple(each.kinds().get(pair, 0) for pair in [(a, b), (a, c), (b, c)]): each.number
        for each in _FAMILY.graphlets
        for a, b, c in permutations(range(3))
    }


@jit
def _forward_links(
    indptr: Array, indices: Array, order: Array, n_ends: Array
) -> tuple[Array, Array, Array, Array]:
    """Each node's higher neighbours and their kinds, with nodes numbered by `order`.

    The last result sums, over the nodes, the products of two of (1, out, in and mutual degree).
    """
    n = len(order)
    rank, room = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    for v in range(n):
        rank[order[v]], room[v + 1] = v, room[v] + n_ends[order[v]]
    arcs, free = np.empty(room[n], np.uint32), room.copy()
    for tail in range(n):
        for arc in range(indptr[tail], indptr[tail + 1]):
            v, u = rank[tail], rank[np.uint64(indices[np.uint64(arc)])]
            arcs[free[min(v, u)]] = 2 * max(v, u) + (u < v)
            free[min(v, u)] += 1

    start, marks, mutual = np.zeros(n + 1, np.uint32), np.zeros(n, np.uint8), np.zeros(n, np.int32)
    above, kind = np.empty(len(indices) + 1, np.uint32), np.empty(len(indices) + 1, np.uint8)
    products, size = np.zeros((4, 4), np.int64), np.uint64(0)
    for v in range(n):
        for arc in range(room[v], free[v]):
            marks[np.uint64(arcs[arc] >> 1)] |= 1 + (arcs[arc] & 1)
        for arc in range(room[v], free[v]):
            u = np.uint64(arcs[arc] >> 1)
            above[size], kind[size], marks[u] = u, marks[u], 0
            if kind[size] == 3:
                mutual[u] += 1
                mutual[v] += 1
            size += np.uint64(kind[size] > 0)
        start[v + 1], both = size, np.int64(mutual[v])
        out = indptr[order[v] + 1] - indptr[order[v]]
        degrees = 1, out - both, n_ends[order[v]] - out - both, both
        for i in range(4):
            for j in range(4):
                products[i, j] += degrees[i] * degrees[j]
    return start, above[:size], kind[:size], products


@jit
def _triangles(
    first: int, stop: int, start: Array, above: Array, kind: Array, marks: Array
) -> Array:
    """The triangles of these lowest nodes. The inner loop adds to counters without a branch."""
    found, last, most = np.zeros((4, 4, 4), np.int64), len(above) - 1, 2**_BITS - 1
    for v in range(first, stop):
        if start[v + 1] - start[v] < 2:
            continue
        for vw in range(start[v], start[v + 1]):
            marks[above[vw]] = 1 << _BITS * (kind[vw] - 1)
        for vu in range(start[v], start[v + 1]):
            prefetch(start, above[min(vu + 16, last)])
            soon = start[above[min(vu + 6, last)]]
            prefetch(above, soon)
            prefetch(above, soon + 16)
            prefetch(kind, soon)
            u = np.int64(above[vu])
            for part in range(np.int64(start[u]), np.int64(start[u + 1]), most):
                counters = 0
                for uw in range(np.uint64(part), np.uint64(min(part + most, start[u + 1]))):
                    counters += np.int64(marks[above[uw]]) << 3 * _BITS * (kind[uw] - 1)
                for i in range(9 if counters else 0):
                    found[kind[vu], 1 + i % 3, 1 + i // 3] += counters >> _BITS * i & most
        for vw in range(start[v], start[v + 1]):
            marks[above[vw]] = 0
    return found
