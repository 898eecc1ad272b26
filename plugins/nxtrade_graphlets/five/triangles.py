"""The triangles on each link, kept as lists."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_graphlets.five.limits import check_work
from nxtrade_graphlets.sides import Sides


class Triangles(NamedTuple):
    """For each side vu, the common neighbours of v and u in rising order."""

    number: Array
    first: Array  # those of a side are corner[first[side]:first[side + 1]]
    corner: Array  # as a place among the sides of v; the limit on degrees lets it fit in 16 bits


def list_triangles(sides: Sides) -> Triangles:
    n, work = len(sides.above), sides.downward_walks
    number = np.empty(len(sides.neighbour), np.int64)
    found = np.zeros(2)

    def count(first: int, stop: int) -> None:
        found[:] += _count(first, stop, sides, number, np.zeros(n, np.uint16))
        check_work(n_steps=2 * found[1], n_triangles=found[0] / 3)  # stop as soon as it is clear

    in_chunks(count, work, "Counting triangles")
    first = np.zeros(len(number) + 1, np.uint64)
    np.cumsum(number.view(np.uint64), out=first[1:])
    triangles = Triangles(number, first, np.empty(first[-1], np.uint16))
    in_chunks(lambda *nodes: _list(*nodes, sides, triangles, np.zeros(n, np.uint16)), work)
    return triangles


def sum_opposite(sides: Sides, triangles: Triangles, by_side: Array) -> Array:
    """For each side vu, the sum of the values on uw over its triangles v u w."""
    sums = np.zeros_like(by_side)
    work = np.diff(triangles.first[sides.start]) // 4
    in_chunks(lambda *nodes: _sum_opposite(*nodes, sides, triangles, by_side, sums), work)
    return sums


@jit
def _count(first: int, stop: int, sides: Sides, number: Array, linked: Array) -> tuple[int, int]:
    """Each link is taken at its higher node. Returns the sums of the numbers and their squares."""
    start, above, neighbour, _, back, _ = sides
    total = squares = 0
    for v in range(first, stop):
        for vu in range(start[v], start[v + 1]):
            linked[neighbour[vu]] = 1
        for vu in range(start[v], above[v]):
            u, common = neighbour[vu], 0
            for uw in range(start[u], start[u + 1]):
                common += linked[neighbour[uw]]
            number[vu] = number[back[vu]] = common
            total, squares = total + common, squares + common * common
        for vu in range(start[v], start[v + 1]):
            linked[neighbour[vu]] = 0
    return total, squares


@jit
def _list(first: int, stop: int, sides: Sides, triangles: Triangles, mark: Array) -> None:
    """`mark` has 1 + the place of each neighbour of v."""
    start, above, neighbour, _, back, _ = sides
    _, first_corner, corner = triangles
    for v in range(first, stop):
        if first_corner[start[v]] == first_corner[above[v]]:
            continue
        for vu in range(start[v], start[v + 1]):
            mark[neighbour[vu]] = vu - start[v] + 1
        for vu in range(start[v], above[v]):
            at_v, at_u, end = first_corner[vu], first_corner[back[vu]], first_corner[vu + 1]
            row, place = start[neighbour[vu]], np.uint32(0)
            while at_v < end:
                marked = mark[neighbour[row + place]]
                corner[at_v], corner[at_u] = marked - 1, place
                kept = np.uint64(marked > 0)  # a branch would be mispredicted
                at_v, at_u, place = at_v + kept, at_u + kept, np.uint32(place + 1)
        for vu in range(start[v], start[v + 1]):
            mark[neighbour[vu]] = 0


@jit
def _sum_opposite(
    first: int, stop: int, sides: Sides, triangles: Triangles, by_side: Array, sums: Array
) -> None:
    start, _, _, _, back, _ = sides
    _, first_corner, corner = triangles
    for u in range(first, stop):
        row = start[u]
        if first_corner[row] == first_corner[start[u + 1]]:
            continue
        for uv in range(row, start[u + 1]):
            total = 0
            for at in range(first_corner[uv], first_corner[uv + 1]):
                total += by_side[row + corner[at]]
            sums[back[uv]] = total
