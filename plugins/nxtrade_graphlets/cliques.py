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
    """
    start, above, neighbour, kind, _, _, _ = skeleton
    _, _, n_triangles, on_side, closed, closers, first_closer = wedges
    k, kk, both = len(kinds.of_link), len(kinds.of_wedge), kinds.of_wedge
    for v in range(first, stop):
        if not n_triangles[v]:
            continue
        origin = (v - first) * by_node * sums.shape[1]
        for vu in range(start[v], start[v + 1]):
            tie[neighbour[vu]] = kind[vu] + 1
        for vu in range(start[v] if by_node else above[v], start[v + 1]):
            if not closed[vu]:
                continue
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            upward, n_closing = above[u], np.uint32(0)
            for place in range(np.uint32(start[u + 1] - upward)):
                t02 = np.int64(tie[neighbour[upward + place]]) - 1
                closing[n_closing] = 16 * np.int64(place) + (
                    k * t02 + kind[upward + place] if k > 1 else 0
                )
                n_closing = np.uint32(n_closing + (t02 >= 0))  # a branch would be mispredicted

            n_words = np.int64(start[u + 1] - upward + 63) >> 6
            tips = origin + at.diamond_tip + kk * kk * t01
            for found in range(n_closing):
                place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                shared[place >> 6, pair] |= 1 << (place & 63)
                prefetch(closers, k * (first_closer[u] + place * n_words))
                if by_node:
                    add_scaled(sums, tips + kk * pair, on_side, kk * (upward + place), 1, both)

            cliques = origin + at.clique + k * kk * kk * t01
            for word in range(n_words):
                rows = first_closer[u] + word
                for found in range(np.uint32(n_closing)):
                    place, pair = closing[found] >> 4, closing[found] & 15 if k > 1 else 0
                    if place >> 6 > word:
                        break
                    for t23 in range(k):
                        bits = closers[np.uint64(rows + place * n_words), t23]
                        add_common(
                            sums, cliques + kk * (k * pair + t23), shared, kk * word, bits, both
                        )
                for pair in range(kk):
                    shared[word, pair] = 0
        for vu in range(start[v], start[v + 1]):
            tie[neighbour[vu]] = 0
