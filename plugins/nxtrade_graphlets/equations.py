"""The default counter. As in ORCA (Hočevar and Demšar, 2014), it solves equations for the counts.

It sums small shapes that need not be induced, in three passes. The first two are in cycles.py, and
the last is here. The counts are a linear function of those sums, which derivation.py derives.
"""

from functools import cache
from threading import get_ident

import numpy as np

from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, count_graphlets, in_chunks, prefetch
from nxtrade_graphlets.adjacency import Kinds, OrderedAdjacency, order_by_degree
from nxtrade_graphlets.cycles import Wedges, sum_squares, sum_wedges
from nxtrade_graphlets.derivation import Shapes, apply_map, derive, offsets
from nxtrade_graphlets.triads import triad_totals
from nxtrade_graphlets.vectors import add_common, add_scaled, kernel

# A node has at most (largest degree)³ placements of a graphlet, and they must fit in 63 bits.
MOST_NEIGHBOURS = 2**21 - 1

_SUMS_IN_CACHE = 2**16  # of 8 bytes each


class Equations:
    """Three passes over the nodes, each on all cores. No graphlet is listed."""

    families = tuple(each for each in FAMILIES if each.size <= 4 and not each.edges)

    def count(self, network: Network, size: int, /, mutual: bool = False) -> Array:
        adjacency = order_by_degree(network)
        most = np.diff(adjacency.start).max(initial=0)
        if size == 4 and most > MOST_NEIGHBOURS:
            raise LimitError(
                f"A node has {most:,} neighbours. Beyond {MOST_NEIGHBOURS:,}, counts of "
                "four-node graphlets may not fit in 64 bits. Use size=3."
            )
        return _solve(adjacency, Family(network.directed, size, mutual), by_node=True)

    def totals(self, network: Network, size: int, /, mutual: bool = False) -> Array:
        if network.directed and mutual and size == 3:
            return triad_totals(network)
        adjacency, family = order_by_degree(network), Family(network.directed, size, mutual)
        # No connected graphlet has more placements than the star.
        if (np.diff(adjacency.start).astype(float) ** (size - 1)).sum() > 0.99 * 2**63:
            return count_graphlets(self.count(network, size, mutual), family=family)
        return _solve(adjacency, family, by_node=False)[0]


def _solve(adjacency: OrderedAdjacency, family: Family, by_node: bool) -> Array:
    """The table of nodes by orbits, or else one row with each graphlet's total."""
    size, kinds = family.size, Kinds.of(adjacency, family.directed)
    equations, at = derive(family, len(kinds.of_link), by_node), offsets(len(kinds.of_link))
    n_sums, of_squares = len(equations.same_as), slice(at.square, at.paw_tail)
    wedges = sum_wedges(adjacency, kinds, size, by_node)
    squares = sum_squares(adjacency, kinds, by_node) if size == 4 else np.zeros((0, 0), np.int64)
    counts = np.zeros((len(adjacency.above) if by_node else 1, len(equations.inverse)), np.int64)

    def add_sums(first: int, stop: int, sums: Array, buffers: tuple[Array, ...]) -> None:
        add_products(first, stop, adjacency, kinds, size, by_node, wedges, at, sums)
        if size == 4:
            add_tips_and_cliques(first, stop, adjacency, kinds, by_node, wedges, at, sums, *buffers)

    step = max(_SUMS_IN_CACHE // n_sums // 32, 1) * 32

    @cache
    def scratch(thread: int) -> tuple[Array, tuple[Array, ...]]:
        return np.zeros((step, n_sums), np.int64), scratch_for_cliques(adjacency, kinds)

    def count_nodes(first: int, stop: int) -> None:
        sums, buffers = scratch(get_ident())
        for begin in range(first, stop, step):
            end = min(begin + step, stop)
            add_sums(begin, end, sums, buffers)
            if size == 4:
                sums[: end - begin, of_squares] = squares[begin:end]
            apply_map(sums, equations, counts, adjacency.original[begin:end])

    def total_sums(first: int, stop: int) -> Array:
        sums = np.zeros((1, n_sums), np.int64)
        add_sums(first, stop, sums, scratch_for_cliques(adjacency, kinds))
        return sums

    work = np.full(len(adjacency.above), n_sums // 16 if by_node else 10)
    if size == 4:
        work += adjacency.forward_walks // 4 + 2 * wedges.n_triangles + 2 * np.diff(adjacency.start)
    if by_node:
        in_chunks(count_nodes, work, "Counting orbits")
    else:
        sums = np.sum(in_chunks(total_sums, work, "Counting graphlets"), axis=0)
        if size == 4:
            sums[:, of_squares] = squares
        apply_map(sums, equations, counts, np.zeros(1, np.intp))
    return counts


@kernel
def add_products(
    first: int,
    stop: int,
    adjacency: OrderedAdjacency,
    kinds: Kinds,
    size: int,
    by_node: bool,
    wedges: Wedges,
    at: Shapes,
    sums: Array,
) -> None:
    """Add to `sums`, which has a row for each of these nodes, or else one for their total."""
    start, _, neighbour, kind, degrees, _, _ = adjacency
    walks, triangles, n_triangles, edge_triangles, closed, _, _ = wedges
    of_link, of_wedge = kinds
    k, kk, last = len(of_link), len(of_wedge), len(kind) - 1
    for v in range(first, stop):
        own = sums[v - first if by_node else 0]
        add_scaled(own, at.edge, degrees, 3 * v, 1, of_link)
        add_scaled(own, at.wedge_end, walks, kk * v, 1, of_wedge)
        for t01 in range(k):
            add_scaled(own, at.wedge_middle + k * t01, degrees, 3 * v, degrees[v, t01], of_link)
            if n_triangles[v]:
                add_scaled(own, at.triangle + kk * t01, triangles, kk * (k * v + t01), 1, of_wedge)
        if size < 4:
            continue

        for t03 in range(k):
            degree = np.int64(degrees[v, t03])
            add_scaled(own, at.path_middle + kk * t03, walks, kk * v, degree, of_wedge)
            for t01 in range(k):
                pair, two_links = k * t03 + t01, degree * degrees[v, t01]
                add_scaled(own, at.star_centre + k * pair, degrees, 3 * v, two_links, of_link)
                if n_triangles[v]:
                    on_v = kk * (k * v + t01)
                    add_scaled(own, at.paw_centre + kk * pair, triangles, on_v, degree, of_wedge)

        for vu in range(start[v], start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            if closed[vu]:
                for pair in range(kk):
                    chords = at.diamond_chord + kk * (kk * t01 + pair)
                    add_scaled(
                        own, chords, edge_triangles, kk * vu, edge_triangles[vu, pair], of_wedge
                    )
            if not by_node:
                continue

            far, near = neighbour[min(vu + 16, last)], neighbour[min(vu + 8, last)]
            if k > 1:
                prefetch(n_triangles, far)
            prefetch(degrees, 3 * near)
            prefetch(walks, kk * near)
            prefetch(walks, kk * near + kk - 1)
            if k == 1 or (k > 2 and n_triangles[near]):
                for part in range(0, k * kk + 7, 8):
                    prefetch(triangles, k * kk * near + part)

            add_scaled(own, at.path_end + kk * t01, walks, kk * u, 1, of_wedge)
            for t13 in range(k):
                pair, degree, on_u = k * t01 + t13, degrees[u, t13], kk * (k * u + t13)
                add_scaled(own, at.star_leaf + k * pair, degrees, 3 * u, degree, of_link)
                if k == 1 or n_triangles[u]:  # one addition is cheaper than the branch
                    add_scaled(own, at.paw_tail + kk * pair, triangles, on_u, 1, of_wedge)
                if closed[vu]:
                    add_scaled(
                        own, at.paw_side + kk * pair, edge_triangles, kk * vu, degree, of_wedge
                    )


def scratch_for_cliques(adjacency: OrderedAdjacency, kinds: Kinds) -> tuple[Array, Array, Array]:
    """The last three arguments of `add_tips_and_cliques`."""
    n = len(adjacency.above)
    shared = np.zeros((n // 64 + 1, len(kinds.of_wedge)), np.int64)
    return np.zeros(n, np.uint8), np.empty(n, np.uint32), shared


@kernel
def add_tips_and_cliques(
    first: int,
    stop: int,
    adjacency: OrderedAdjacency,
    kinds: Kinds,
    by_node: bool,
    wedges: Wedges,
    at: Shapes,
    sums: Array,
    tie: Array,
    closing: Array,
    shared: Array,
) -> None:
    """Walk each triangle v u w with u below w. A clique adds a node x above w to all three.

    Both w and x are among the few neighbours above u, so each is a bit of a short bitset. `shared`
    has those that v is linked to, by the kinds vx and ux. For totals, v is the lowest node.
    `tie` has 1 + the kind of each link of v, and `closing` has 16 × w's bit + the kinds vw and uw.
    """
    start, above, neighbour, kind, _, _, _ = adjacency
    _, _, n_triangles, edge_triangles, closed, closing_bits, first_bits = wedges
    of_link, of_wedge = kinds
    k, kk = len(of_link), len(of_wedge)
    for v in range(first, stop):
        if not n_triangles[v]:
            continue
        own = sums[v - first if by_node else 0]
        for vu in range(start[v], start[v + 1]):
            tie[neighbour[vu]] = kind[vu] + 1
        for vu in range(start[v] if by_node else above[v], start[v + 1]):
            if not closed[vu]:
                continue
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            coming = above[neighbour[min(vu + 2, len(kind) - 1)]]
            prefetch(neighbour, coming)
            prefetch(kind, coming)
            first_above, n_closing = above[u], np.uint32(0)
            for place in range(np.uint32(start[u + 1] - first_above)):
                t02 = np.int64(tie[neighbour[first_above + place]]) - 1
                pair = k * t02 + kind[first_above + place] if k > 1 else 0
                closing[n_closing] = 16 * np.int64(place) + pair
                n_closing = np.uint32(n_closing + (t02 >= 0))  # a branch would be mispredicted

            n_words = np.int64(start[u + 1] - first_above + 63) >> 6
            for found in range(n_closing):
                place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                shared[place >> 6, pair] |= 1 << (place & 63)
                prefetch(closing_bits, k * (first_bits[u] + place * n_words))
                if by_node:
                    tips = at.diamond_tip + kk * (kk * t01 + pair)
                    add_scaled(own, tips, edge_triangles, kk * (first_above + place), 1, of_wedge)

            for word in range(n_words):
                for found in range(n_closing):
                    place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                    if place >> 6 > word:
                        break
                    cliques = at.clique + k * kk * (kk * t01 + pair)
                    row = np.uint64(first_bits[u] + place * n_words + word)
                    for t23 in range(k):
                        above_w = closing_bits[row, t23]
                        add_common(own, cliques + kk * t23, shared, kk * word, above_w, of_wedge)
                for pair in range(kk):
                    shared[word, pair] = 0
        for vu in range(start[v], start[v + 1]):
            tie[neighbour[vu]] = 0
