"""The first two passes of the default counter: wedges and triangles, and then four-cycles."""

from functools import cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, add_atomically, in_chunks, prefetch
from nxtrade_graphlets.adjacency import Kinds, OrderedAdjacency
from nxtrade_graphlets.vectors import add_scaled, kernel


class Wedges(NamedTuple):
    """Sums by kinds, for a node 0, its neighbour 1 and a third node 2.

    The last four are empty unless four-node graphlets are asked for.
    """

    walks: Array  # for each node: 01 12
    triangles: Array  # for each node, every triangle once: 01 02 12
    n_triangles: Array  # for each node
    edge_triangles: Array  # for each half-edge 01, its triangles: 02 12
    closed: Array  # for each half-edge, whether it has any
    # For each forward half-edge 01 and kind 12, a bitset over the forward half-edges of 0: those
    # that lead to a node 2 above 1. It has a row for every 64 of them.
    closing_bits: Array
    first_bits: Array  # for each node, its first row there


def sum_wedges(adjacency: OrderedAdjacency, kinds: Kinds, size: int, by_node: bool) -> Wedges:
    """Count each node's wedges and triangles, which its neighbours read in the last pass.

    For the totals of three nodes, a triangle is counted at its lowest node only.
    """
    n, k = len(adjacency.above), len(kinds.of_link)
    n_half_edges = len(adjacency.kind) if size == 4 else 0
    n_above = (adjacency.start[1:] - adjacency.above)[: n if size == 4 else 0].astype(np.int64)
    n_rows = n_above * ((n_above + 63) >> 6)
    wedges = Wedges(
        walks=np.zeros((n, k**2), np.int64),
        triangles=np.zeros((n, k**3), np.int64),
        n_triangles=np.zeros(n, np.int64),
        edge_triangles=np.zeros((n_half_edges, k**2), np.uint32),
        closed=np.zeros(n_half_edges, bool),
        closing_bits=np.zeros((n_rows.sum(), k), np.int64),
        first_bits=np.cumsum(n_rows) - n_rows,
    )

    def task(first: int, stop: int) -> None:
        scratch = np.zeros(n, np.uint32), np.empty(n, np.uint32)
        _sum_wedges(first, stop, adjacency, kinds, by_node or size == 4, wedges, *scratch)

    in_chunks(task, adjacency.forward_walks + 10, "Counting triangles")
    return wedges


@kernel
def _sum_wedges(
    first: int,
    stop: int,
    adjacency: OrderedAdjacency,
    kinds: Kinds,
    at_each_corner: bool,
    wedges: Wedges,
    marks: Array,
    closing: Array,
) -> None:
    start, above, neighbour, kind, degrees, _, _ = adjacency
    walks, triangles, n_triangles, edge_triangles, closed, closing_bits, first_bits = wedges
    k, by_half_edge, last = len(kinds.of_link), len(edge_triangles) > 0, len(kind) - 1
    for v in range(first, stop):
        own, first_above = start[v], above[v]
        n_words = (start[v + 1] - first_above + 63) >> 6
        for vu in range(own, start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            marks[u] = vu + 1  # marks left by earlier nodes are at most `own`
            for t12 in range(k):
                walks[v, k * t01 + t12] += degrees[u, t12]

        if start[v + 1] - own < 2:
            continue
        for vu in range(own if at_each_corner else first_above, start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            far, near = neighbour[min(vu + 16, last)], neighbour[min(vu + 6, last)]
            prefetch(start, far)
            prefetch(above, far)
            prefetch(degrees, 3 * far)
            prefetch(neighbour, above[near])
            prefetch(neighbour, above[near] + 16)
            n_closing = np.uint32(0)
            for uw in range(above[u], start[u + 1]):
                closing[n_closing] = uw  # without a branch, which would be mispredicted
                n_closing = np.uint32(n_closing + (marks[neighbour[uw]] > own))
            if not n_closing:
                continue
            n_triangles[v] += n_closing
            for found in range(n_closing):
                uw = closing[found]
                vw = np.uint32(marks[neighbour[uw]] - 1)
                t02, t12 = (kind[vw], kind[uw]) if k > 1 else (np.uint8(0), np.uint8(0))
                triangles[v, k * (k * t01 + t02) + t12] += 1
                if by_half_edge:
                    t21 = t12 ^ (t12 < 2) if k > 1 else 0  # out and in swap
                    edge_triangles[vu, k * t02 + t12] += 1
                    edge_triangles[vw, k * t01 + t21] += 1
                    closed[vu] = closed[vw] = True
                    if u > v:
                        place = np.int64(vw - first_above)
                        row = first_bits[v] + np.int64((vu - first_above) * n_words) + (place >> 6)
                        closing_bits[row, t12] |= 1 << (place & 63)


def sum_squares(adjacency: OrderedAdjacency, kinds: Kinds, by_node: bool) -> Array:
    """Count each node's four-cycles, by the kinds of the links 01, 13, 02 and 23.

    A cycle is two wedges between opposite nodes. A wedge is walked only if its middle is below one
    of its ends, which spares the hubs. So a cycle is found by its highest node and by the node
    opposite, and the highest node credits it to the other two. With one kind of link it is cheaper
    for the highest node to credit the opposite one too. For totals, a cycle is counted at its
    highest node only, and the result has one row.
    """
    n, n_wedges = len(adjacency.above), len(kinds.of_wedge)
    squares = np.zeros((n if by_node else 1, n_wedges**2), np.int64)

    @cache
    def rows(thread: int) -> Array:
        return np.empty((n + 1) * n_wedges, np.uint32)  # fresh memory for each chunk would be slow

    def task(first: int, stop: int) -> None:
        wedges, sums = rows(get_ident()), np.zeros(n_wedges**2, np.int64)
        scratch = np.zeros(n, np.uint32), np.empty(n + 1, np.uint32), wedges, sums
        _sum_squares(first, stop, adjacency, kinds, by_node, squares, *scratch)

    degrees = np.diff(adjacency.start).astype(np.int64)
    work = 2 * adjacency.forward_walks + degrees * np.minimum(degrees, 100)
    in_chunks(task, work, "Counting squares")
    return squares


@kernel
def _sum_squares(
    first: int,
    stop: int,
    adjacency: OrderedAdjacency,
    kinds: Kinds,
    by_node: bool,
    squares: Array,
    slot: Array,
    far_ends: Array,
    wedges: Array,
    sums: Array,
) -> None:
    """Each far end gets a slot, which gives its row in the flat `wedges`. Earlier slots are void.

    A row counts the wedges by their kinds, and a new wedge makes a cycle with each of them.
    """
    start, above, neighbour, kind, _, _, _ = adjacency
    k, kk, last = len(kinds.of_link), len(kinds.of_wedge), len(kind) - 1
    issued, n_clean, from_both_ends = 1, 0, by_node and k > 1
    for v in range(first, stop):
        last_end = start[v + 1] if from_both_ends else above[v]
        if last_end - start[v] < 2:
            continue
        oldest = slot[v] = issued  # the walks back to v get row 0, which stays empty
        issued, n_wedges = issued + 1, 0
        for vu in range(start[v], last_end):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            far, near = neighbour[min(vu + 12, last)], neighbour[min(vu + 5, last)]
            prefetch(start, far)
            prefetch(above, far)
            coming = start[near] if near < v else above[near]
            prefetch(neighbour, coming)
            prefetch(neighbour, coming + 16)
            if k > 1:
                prefetch(kind, coming)

            first_uw = start[u] if u < v else above[u]
            most_rows = issued - oldest + np.int64(start[u + 1] - first_uw)
            while n_clean < kk * most_rows and n_clean < len(wedges):
                wedges[np.uint64(n_clean)] = 0
                n_clean += 1
            for uw in range(first_uw, start[u + 1]):
                w, wedge = neighbour[uw], k * t01 + kind[uw] if k > 1 else 0
                if not from_both_ends and w >= v:
                    break
                held = np.int64(slot[w])
                new = held < oldest  # nothing here branches, as that would be mispredicted
                held = slot[w] = issued if new else held
                issued, n_wedges = issued + new, n_wedges + (w != v)
                row = kk * np.uint32(held - oldest)
                add_scaled(sums, kk * wedge, wedges, row, 1, kinds.of_wedge)
                wedges[row + wedge] += w != v
                if k == 1:
                    far_ends[row] = w

        closed = issued - oldest <= n_wedges  # some far end has had a second wedge
        if closed:
            for column in range(kk * kk):
                if sums[column]:
                    add_atomically(squares, (kk * kk * v if by_node else 0) + column, sums[column])
                    sums[column] = 0

        last_middle = above[v] if closed and by_node else start[v]
        for vu in range(start[v], last_middle):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            t10 = t01 ^ (t01 < 2) if k > 1 else 0
            for part in range(0, k * kk, 8):
                prefetch(squares, kk * (kk * u + k * t10) + part)
            uw, n_in, n_mutual = start[u], 0, 0
            while neighbour[uw] != v:
                row, t13 = kk * np.uint32(slot[neighbour[uw]] - oldest), kind[uw] if k > 1 else 0
                add_scaled(sums, kk * t13, wedges, row, 1, kinds.of_wedge)
                uw, n_in, n_mutual = np.uint32(uw + 1), n_in + (t13 & 1), n_mutual + (t13 >> 1)
            walked = np.int64(uw - start[u]) - n_in - n_mutual, n_in, n_mutual
            for t13 in range(k):
                sums[kk * t13 + k * t01 + t13] -= walked[t13]  # no cycle of a wedge with itself
            for column in range(k * kk):
                if sums[column]:
                    # Seen from u, the cycle is u v x w, and the half-edges vu and xw turn round.
                    t13, t02, t23 = column // kk, column // k % k, column % k
                    t32 = t23 ^ (t23 < 2) if k > 1 else 0
                    at_u = kk * (k * t10 + t02) + k * t13 + t32
                    add_atomically(squares, kk * kk * u + at_u, sums[column])
                    sums[column] = 0
        for end in range(issued - oldest if closed and by_node and k == 1 else 0):
            ways = np.int64(wedges[end])
            if ways > 1:
                add_atomically(squares, far_ends[end], ways * (ways - 1) // 2)
        for cell in range(np.uint64(min(kk * (issued - oldest), n_clean))):
            wedges[cell] = 0
