"""First pass: each node's wedges and triangles, which its neighbours read in the last pass."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_graphlets.skeleton import Kinds, Skeleton
from nxtrade_graphlets.vectors import prefetch


class Wedges(NamedTuple):
    """Sums by kinds, for a node 0, its neighbour 1 and a third node 2.

    The last four are empty unless four-node graphlets are asked for.
    """

    walks: Array  # for each node: 01 12
    triangles: Array  # for each node, every triangle once: 01 02 12
    n_triangles: Array  # for each node
    on_side: Array  # for each side 01, its triangles: 02 12
    closed: Array  # for each side, whether it has any
    # For each upward side 01 and kind 12, a bitset over the upward sides of 0: those that lead to
    # a node 2 above 1. It has a row for every 64 of them.
    closers: Array
    first_closer: Array  # for each node, its first row there


def sum_wedges(skeleton: Skeleton, kinds: Kinds, size: int, by_node: bool) -> Wedges:
    """For the totals of three nodes, a triangle is taken at its lowest node only."""
    n, k = len(skeleton.above), len(kinds.of_link)
    n_sides = len(skeleton.kind) if size == 4 else 0
    n_above = (skeleton.start[1:] - skeleton.above)[: n if size == 4 else 0].astype(np.int64)
    n_rows = n_above * ((n_above + 63) >> 6)
    wedges = Wedges(
        walks=np.zeros((n, k**2), np.int64),
        triangles=np.zeros((n, k**3), np.int64),
        n_triangles=np.zeros(n, np.int64),
        on_side=np.zeros((n_sides, k**2), np.uint32),
        closed=np.zeros(n_sides, bool),
        closers=np.zeros((n_rows.sum(), k), np.int64),
        first_closer=np.cumsum(n_rows) - n_rows,
    )

    def task(first: int, stop: int) -> None:
        scratch = np.zeros(n, np.uint32), np.empty(n, np.uint32)
        _sum_wedges(first, stop, skeleton, kinds, by_node or size == 4, wedges, *scratch)

    in_chunks(task, skeleton.upward_walks + 10, "Counting triangles")
    return wedges


@jit
def _sum_wedges(
    first: int,
    stop: int,
    skeleton: Skeleton,
    kinds: Kinds,
    at_each_corner: bool,
    wedges: Wedges,
    side_end: Array,
    closing: Array,
) -> None:
    start, above, neighbour, kind, degrees, _, _ = skeleton
    walks, triangles, n_triangles, on_side, closed, closers, first_closer = wedges
    k, by_side, last_side = len(kinds.of_link), len(on_side) > 0, len(kind) - 1
    for v in range(first, stop):
        own, upward = start[v], above[v]
        n_words = (start[v + 1] - upward + 63) >> 6
        for vu in range(own, start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            side_end[u] = vu + 1  # marks left by earlier nodes are at most `own`
            for t12 in range(k):
                walks[v, k * t01 + t12] += degrees[u, t12]

        if start[v + 1] - own < 2:
            continue
        for vu in range(own if at_each_corner else upward, start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            far, near = neighbour[min(vu + 16, last_side)], neighbour[min(vu + 6, last_side)]
            prefetch(start, far)
            prefetch(above, far)
            prefetch(degrees, 3 * far)
            prefetch(neighbour, above[near])
            prefetch(neighbour, above[near] + 16)
            n_closing = np.uint32(0)
            for uw in range(above[u], start[u + 1]):
                closing[n_closing] = uw  # without a branch, which would be mispredicted
                n_closing = np.uint32(n_closing + (side_end[neighbour[uw]] > own))
            if not n_closing:
                continue
            n_triangles[v] += n_closing
            for found in range(n_closing):
                uw = closing[found]
                vw = np.uint32(side_end[neighbour[uw]] - 1)
                t02, t12 = (kind[vw], kind[uw]) if k > 1 else (np.uint8(0), np.uint8(0))
                triangles[v, k * (k * t01 + t02) + t12] += 1
                if by_side:
                    t21 = t12 ^ (t12 < 2) if k > 1 else 0  # out and in swap
                    on_side[vu, k * t02 + t12] += 1
                    on_side[vw, k * t01 + t21] += 1
                    closed[vu] = closed[vw] = True
                    if u > v:
                        place = np.int64(vw - upward)
                        row = first_closer[v] + np.int64((vu - upward) * n_words) + (place >> 6)
                        closers[row, t12] |= 1 << (place & 63)
