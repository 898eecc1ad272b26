"""Last pass, for the two shapes that need each triangle again: diamonds from a tip, and cliques."""

import numpy as np

from nxtrade.kit import Array, jit
from nxtrade_graphlets.shapes import Shapes
from nxtrade_graphlets.skeleton import Kinds, Skeleton
from nxtrade_graphlets.vectors import add_common, add_scaled, prefetch
from nxtrade_graphlets.wedges import Wedges


def room_for_cliques(skeleton: Skeleton, kinds: Kinds) -> tuple[Array, Array, Array]:
    """The last three arguments of `add_tips_and_cliques`."""
    n = len(skeleton.above)
    shared = np.zeros((n // 64 + 1, len(kinds.of_wedge)), np.int64)
    return np.zeros(n, np.uint8), np.empty(n, np.uint32), shared


@jit
def add_tips_and_cliques(
    first: int,
    stop: int,
    skeleton: Skeleton,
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
    start, above, neighbour, kind, _, _, _ = skeleton
    _, _, n_triangles, on_side, closed, closers, first_closer = wedges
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
            upward, n_closing = above[u], np.uint32(0)
            for place in range(np.uint32(start[u + 1] - upward)):
                t02 = np.int64(tie[neighbour[upward + place]]) - 1
                pair = k * t02 + kind[upward + place] if k > 1 else 0
                closing[n_closing] = 16 * np.int64(place) + pair
                n_closing = np.uint32(n_closing + (t02 >= 0))  # a branch would be mispredicted

            n_words = np.int64(start[u + 1] - upward + 63) >> 6
            for found in range(n_closing):
                place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                shared[place >> 6, pair] |= 1 << (place & 63)
                prefetch(closers, k * (first_closer[u] + place * n_words))
                if by_node:
                    tips = at.diamond_tip + kk * (kk * t01 + pair)
                    add_scaled(own, tips, on_side, kk * (upward + place), 1, of_wedge)

            for word in range(n_words):
                for found in range(n_closing):
                    place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                    if place >> 6 > word:
                        break
                    cliques = at.clique + k * kk * (kk * t01 + pair)
                    row = np.uint64(first_closer[u] + place * n_words + word)
                    for t23 in range(k):
                        above_w = closers[row, t23]
                        add_common(own, cliques + kk * t23, shared, kk * word, above_w, of_wedge)
                for pair in range(kk):
                    shared[word, pair] = 0
        for vu in range(start[v], start[v + 1]):
            tie[neighbour[vu]] = 0
