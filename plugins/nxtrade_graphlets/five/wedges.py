"""The patterns that are cut at two nodes which need not be linked.

From each node v, all wedges v u w are walked, and all diamonds with the tips v and w. That tells
how many of each join v to any w, and the patterns are products of those numbers.
"""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_graphlets.five.triangles import Triangles
from nxtrade_graphlets.sides import Sides


class WedgeSums(NamedTuple):
    """By side vu, a sum over the wedges v u w of what each comment says."""

    square: Array  # wedges from v to w
    theta: Array  # pairs of them: with v u w, three wedges between the same ends
    house: Array  # those wedges × the triangles on uw
    wheel: Array  # pairs of diamonds from v to w whose chords start at u
    bridged_chord: Array  # those diamonds × the wedges from v to w
    bridge: Array  # all diamonds from v to w
    far_tail: Array  # by node: squares with a tail at the corner opposite v


def wedge_steps(sides: Sides) -> Array:
    """For each node, the steps that `sum_wedges` takes, diamonds apart."""
    return 4 * sides.sum_around(sides.degrees)


def sum_wedges(sides: Sides, triangles: Triangles, work: Array) -> WedgeSums:
    n, most = len(sides.above), sides.degrees.max(initial=0)
    by_side = np.zeros((6, len(sides.neighbour)), np.int64)
    sums = WedgeSums._make([*by_side, np.zeros(n, np.int64)])

    def task(first: int, stop: int) -> None:
        by_end = np.empty(n + 1, np.uint32), np.zeros(n, np.uint32), np.zeros(n, np.uint32)
        _sum_wedges(first, stop, sides, triangles, sums, *by_end, np.zeros(most, np.uint32))

    in_chunks(task, work, "Counting wedges and diamonds")
    return sums


@jit
def _sum_wedges(
    first: int,
    stop: int,
    sides: Sides,
    triangles: Triangles,
    sums: WedgeSums,
    ends: Array,
    wedges: Array,
    diamonds: Array,
    by_place: Array,
) -> None:
    """`wedges` and `diamonds` count those from v to each of its `ends`."""
    start, _, neighbour, _, _, _ = sides
    number, first_corner, _ = triangles
    for v in range(first, stop):
        n_ends = np.uint32(0)
        for vu in range(start[v], start[v + 1]):
            u = neighbour[vu]
            for uw in range(start[u], start[u + 1]):
                w = ends[n_ends] = neighbour[uw]
                n_ends = np.uint32(n_ends + (wedges[w] == 0))  # a branch would be mispredicted
                wedges[w] += 1

        for vu in range(start[v], start[v + 1]):
            u, square, theta, house = neighbour[vu], 0, 0, 0
            for uw in range(start[u], start[u + 1]):
                joining = np.int64(wedges[neighbour[uw]])
                square += joining
                theta += joining * joining
                house += joining * number[uw]
            sums.square[vu], sums.theta[vu], sums.house[vu] = square, theta, house

        if first_corner[start[v]] < first_corner[start[v + 1]]:
            _sum_diamonds(v, sides, triangles, sums, wedges, diamonds, by_place)

        far_tail = 0
        for end in range(n_ends):
            w = ends[end]
            far_tail += np.int64(wedges[w]) * wedges[w] * np.int64(start[w + 1] - start[w])
            wedges[w] = diamonds[w] = 0
        sums.far_tail[v] = far_tail


@jit
def _sum_diamonds(
    v: int,
    sides: Sides,
    triangles: Triangles,
    sums: WedgeSums,
    wedges: Array,
    diamonds: Array,
    by_place: Array,
) -> None:
    """Walk the diamonds with the tips v and w and the chord ux. `by_place` counts them by uw."""
    start, _, neighbour, _, back, _ = sides
    number, first_corner, corner = triangles
    for vu in range(start[v], start[v + 1]):
        if not number[vu]:
            continue
        u, uv = neighbour[vu], back[vu]
        row, wheel, bridged_chord = start[u], 0, 0
        for at_x in range(first_corner[uv], first_corner[uv + 1]):
            ux = row + corner[at_x]
            for at_w in range(first_corner[ux], first_corner[ux + 1]):
                by_place[corner[at_w]] += 1
        for place in range(np.uint32(start[u + 1] - row)):
            w, through_u = neighbour[row + place], np.int64(by_place[place])
            by_place[place] = 0
            wheel += through_u * through_u
            bridged_chord += through_u * wedges[w]
            diamonds[w] += through_u
        sums.wheel[vu], sums.bridged_chord[vu] = wheel, bridged_chord

    for vu in range(start[v], start[v + 1]):
        u, bridge = neighbour[vu], 0
        for uw in range(start[u], start[u + 1]):
            bridge += diamonds[neighbour[uw]]
        sums.bridge[vu] = bridge
