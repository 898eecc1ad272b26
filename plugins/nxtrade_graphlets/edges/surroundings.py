"""First pass: the shapes that hang from each node, and the triangles on each side."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_graphlets.edges.shapes import offsets
from nxtrade_graphlets.sides import Sides


class Surroundings(NamedTuple):
    """`ears` and `bitsets` are about the triangles v u w on a side vu, by the kinds vw and uw."""

    hanging: Array  # by node: its tails, forks, paths and triangles
    ears: Array  # how many there are
    bitsets: Array  # which of the few nodes above u are such a w
    first_word: Array  # of each side's bitsets


def words_by_node(sides: Sides, size: int) -> Array:
    """The length of the bitsets on a side that reaches each node. Only cliques need them."""
    return (sides.n_above + 63) // 64 if size == 4 else np.zeros(len(sides.above), np.int64)


def survey(sides: Sides, reverse: tuple[int, ...], size: int) -> Surroundings:
    n, n_sides, k, at = len(sides.above), len(sides.neighbour), len(reverse), offsets(len(reverse))
    first_word = np.zeros(n_sides + 1, np.uint64)
    np.cumsum(words_by_node(sides, size).view(np.uint64)[sides.neighbour], out=first_word[1:])
    found = Surroundings(
        hanging=np.zeros((n, at.tail_1 - at.tail_0), np.int64),
        ears=np.zeros((n_sides, k * k), np.uint32),
        bitsets=np.zeros((first_word[-1], k * k), np.int64),
        first_word=first_word,
    )
    for kind in range(k):
        found.hanging[:, kind] = sides.sum_from((sides.kind == kind).astype(np.int64))

    def task(first: int, stop: int) -> None:
        scratch = np.zeros(n, np.uint32), np.empty(n, np.uint32)
        _find_triangles(first, stop, sides, reverse, found, *scratch)
        _sum_hanging(first, stop, sides, reverse, found)

    in_chunks(task, sides.sum_around(sides.n_above + k * k), "Counting triangles")
    return found


@jit
def _find_triangles(
    first: int,
    stop: int,
    sides: Sides,
    reverse: tuple[int, ...],
    found: Surroundings,
    side_to: Array,
    closing: Array,
) -> None:
    """Walk each triangle v u w with u below w. `side_to` has 1 + v's side to each neighbour."""
    start, above, neighbour, kind, _, _ = sides
    _, ears, bitsets, first_word = found
    k = len(reverse)
    for v in range(first, stop):
        for vu in range(start[v], start[v + 1]):
            side_to[neighbour[vu]] = vu + 1
        for vu in range(start[v], start[v + 1]):
            u, n_closing = neighbour[vu], np.uint32(0)
            for uw in range(above[u], start[u + 1]):
                closing[n_closing] = uw  # a branch would be mispredicted
                n_closing = np.uint32(n_closing + (side_to[neighbour[uw]] > 0))
            for index in range(n_closing):
                uw = closing[index]
                vw, place = np.uint32(side_to[neighbour[uw]] - 1), np.uint32(uw - above[u])
                t_vu, t_vw, t_uw = (kind[vu], kind[vw], kind[uw]) if k > 1 else (0, 0, 0)
                ears[vu, k * t_vw + t_uw] += 1
                ears[vw, k * t_vu + reverse[t_uw]] += 1
                if len(bitsets):
                    word = first_word[vu] + np.uint64(place >> 6)
                    bitsets[word, k * t_vw + t_uw] |= 1 << (place & 63)
        for vu in range(start[v], start[v + 1]):
            side_to[neighbour[vu]] = 0


@jit
def _sum_hanging(
    first: int, stop: int, sides: Sides, reverse: tuple[int, ...], found: Surroundings
) -> None:
    """The tails, which are the degrees, are there already."""
    start, _, neighbour, kind, _, _ = sides
    hanging, ears, _, _ = found
    k = len(reverse)
    forks, paths, triangles = k, k + k * k, k + 2 * k * k
    for v in range(first, stop):
        for pair in range(k * k):
            hanging[v, forks + pair] = hanging[v, pair // k] * hanging[v, pair % k]
        for vu in range(start[v], start[v + 1]):
            t_vu = kind[vu] if k > 1 else 0
            for t_uw in range(k):
                hanging[v, paths + k * t_vu + t_uw] += hanging[neighbour[vu], t_uw]
            for pair in range(k * k):
                hanging[v, triangles + k * k * t_vu + pair] += ears[vu, pair]
