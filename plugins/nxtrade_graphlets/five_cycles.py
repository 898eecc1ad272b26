"""For five-node graphlets: the patterns that are made of wedges, diamonds and five-cycles."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, add_atomically, in_chunks, jit
from nxtrade_graphlets.adjacency import HalfEdges
from nxtrade_graphlets.five_cliques import Triangles


class WedgeSums(NamedTuple):
    """By half-edge vu, a sum over the wedges v u w of what each comment says."""

    square: Array  # wedges from v to w
    theta: Array  # pairs of them: with v u w, three wedges between the same ends
    house: Array  # those wedges × the triangles on uw
    wheel: Array  # pairs of diamonds from v to w whose chords start at u
    bridged_chord: Array  # those diamonds × the wedges from v to w
    bridge: Array  # all diamonds from v to w
    far_tail: Array  # by node: squares with a tail at the corner opposite v


def wedge_steps(half_edges: HalfEdges) -> Array:
    """For each node, the steps that `sum_wedges` takes, diamonds apart."""
    return 4 * half_edges.sum_around(half_edges.degrees)


def sum_wedges(half_edges: HalfEdges, triangles: Triangles, work: Array) -> WedgeSums:
    """Count the patterns that split at two nodes, which need not be linked.

    From each node v, it walks all wedges v u w, and all diamonds with the tips v and w. That tells
    how many of each join v to any w, and the patterns are products of those numbers.
    """
    n, most = len(half_edges.above), half_edges.degrees.max(initial=0)
    by_half_edge = np.zeros((6, len(half_edges.neighbour)), np.int64)
    sums = WedgeSums._make([*by_half_edge, np.zeros(n, np.int64)])

    def task(first: int, stop: int) -> None:
        by_end = np.empty(n + 1, np.uint32), np.zeros(n, np.uint32), np.zeros(n, np.uint32)
        _sum_wedges(first, stop, half_edges, triangles, sums, *by_end, np.zeros(most, np.uint32))

    in_chunks(task, work, "Counting wedges and diamonds")
    return sums


@jit
def _sum_wedges(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    triangles: Triangles,
    sums: WedgeSums,
    ends: Array,
    wedges: Array,
    diamonds: Array,
    by_place: Array,
) -> None:
    """`wedges` and `diamonds` count those from v to each of its `ends`."""
    start, _, neighbour, _, _, _ = half_edges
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
            _sum_diamonds(v, half_edges, triangles, sums, wedges, diamonds, by_place)

        far_tail = 0
        for end in range(n_ends):
            w = ends[end]
            far_tail += np.int64(wedges[w]) * wedges[w] * np.int64(start[w + 1] - start[w])
            wedges[w] = diamonds[w] = 0
        sums.far_tail[v] = far_tail


@jit
def _sum_diamonds(
    v: int,
    half_edges: HalfEdges,
    triangles: Triangles,
    sums: WedgeSums,
    wedges: Array,
    diamonds: Array,
    by_place: Array,
) -> None:
    """Walk the diamonds with the tips v and w and the chord ux. `by_place` counts them by uw."""
    start, _, neighbour, _, back, _ = half_edges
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


def pentagon_steps(half_edges: HalfEdges) -> Array:
    """For each node, a bound on the steps that `count_pentagons` takes."""
    downward = half_edges.back < np.arange(len(half_edges.back))
    walks = half_edges.sum_from(
        downward * half_edges.sum_around(half_edges.n_above)[half_edges.neighbour]
    )
    return np.minimum(walks, len(half_edges.neighbour) // 2) + 3 * half_edges.downward_walks


def count_pentagons(half_edges: HalfEdges, work: Array) -> Array:
    """Count the closed walks of five steps from each node.

    Each walk v a x y b is found at its highest node v, so no wedge through a hub is walked, and is
    then credited to all its nodes. It can pass v once more, as x or y, and is then found twice. So
    x and y weigh 1 if they are v and 2 otherwise, which gives every walk a total weight of 4.
    """
    n = len(half_edges.above)
    pentagons = np.zeros(n, np.int64)

    def task(first: int, stop: int) -> None:
        scratch = np.empty(n + 1, np.uint32), np.zeros(n, np.uint32), np.zeros(n, np.int64)
        _count_pentagons(first, stop, half_edges, pentagons, *scratch)

    in_chunks(task, work, "Counting pentagons")
    return pentagons // 4


@jit
def _count_pentagons(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    pentagons: Array,
    ends: Array,
    two_steps: Array,
    three_steps: Array,
) -> None:
    """`two_steps` and `three_steps` have the weight of the walks from v to each of its `ends`."""
    start, above, neighbour, _, back, _ = half_edges
    for v in range(first, stop):
        ends[0], n_ends, two_steps[v] = v, np.uint32(1), above[v] - start[v]
        for va in range(start[v], above[v]):
            for ax in range(start[neighbour[va]], back[va]):
                x = ends[n_ends] = neighbour[ax]
                n_ends = np.uint32(n_ends + (two_steps[x] == 0))  # a branch would be mispredicted
                two_steps[x] += 2

        for end in range(n_ends):
            x, from_above = ends[end], 0
            for xy in range(above[x], start[x + 1]):
                y = neighbour[xy]
                from_above += two_steps[y]
                three_steps[y] += two_steps[x] * (two_steps[y] > 0)
            three_steps[x] += from_above

        # A walk's reverse has b in the place of a, and y in that of x: hence the factors of 2.
        for va in range(start[v], above[v]):
            through_a = three_steps[v]
            for ax in range(start[neighbour[va]], back[va]):
                through_a += 2 * three_steps[neighbour[ax]]
            add_atomically(pentagons, neighbour[va], 2 * through_a)
        through_v = 0
        for end in range(n_ends):
            x = ends[end]
            through_x = two_steps[x] * three_steps[x]
            if through_x:
                add_atomically(pentagons, x, 2 * through_x)
            through_v += through_x
            two_steps[x] = three_steps[x] = 0
        add_atomically(pentagons, v, through_v)
