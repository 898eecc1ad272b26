"""The patterns that hold a clique of four nodes.

Each triangle is taken at its lowest node v. The nodes that make it a clique, its apexes, are among
the few neighbours of v, so they are the bits that two short bitsets share.
"""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, add_atomically, count_bits, in_chunks, jit
from nxtrade_graphlets.five.triangles import Triangles
from nxtrade_graphlets.sides import Sides

_EAR, _APEX, _BASE, _FIVE = range(4)
_ONE = np.uint64(1)


class CliqueSums(NamedTuple):
    """Placements by side for the first, and by node for the others."""

    clique: Array
    far_ear: Array  # cliques with a triangle on a link that the node is not in
    apex: Array  # two cliques on one triangle, from a node outside it
    base: Array  # the same from a node of the triangle
    five: Array  # cliques of five nodes


def sum_cliques(sides: Sides, triangles: Triangles) -> CliqueSums:
    degrees = sides.degrees
    on_link, by_node = np.zeros_like(triangles.number), np.zeros((len(degrees), 4), np.int64)
    most, n_words = degrees.max(initial=0), (degrees + 63) // 64
    room = (n_words * (sides.n_above + 1)).max(initial=0)

    def task(first: int, stop: int) -> None:
        scratch = np.empty(room, np.uint64), np.zeros((most + 1, 4), np.int64)
        _sum_cliques(first, stop, sides, triangles, on_link, by_node, *scratch)

    work = sides.sum_from(triangles.number**2) * sides.n_above // np.maximum(degrees, 1)
    in_chunks(task, work, "Counting cliques")
    # The kernel takes the nodes of a triangle in one order, and meets a five-clique four times.
    far_ear, apex, base, five = (by_node * [2, 6, 2, 6]).T
    return CliqueSums(on_link + on_link[sides.back], far_ear, apex, base, five)


@jit
def _sum_cliques(
    first: int,
    stop: int,
    sides: Sides,
    triangles: Triangles,
    on_link: Array,
    by_node: Array,
    bitsets: Array,
    credit: Array,
) -> None:
    """Triangles are v < a < b, and a, b and x are places among the sides of v.

    `bitsets` has the common neighbours of v and each higher node, and then the apexes. `credit`
    gathers the sums of v's neighbours, and then its own.
    """
    start, above, neighbour, _, back, _ = sides
    number, first_corner, corner = triangles
    for v in range(first, stop):
        row, end = np.int64(start[v]), np.int64(start[v + 1])
        if first_corner[end] - first_corner[above[v]] < 4:
            continue
        own, lowest, n_words = end - row, above[v] - row, (end - row + 63) >> 6
        apexes = (own - lowest) * n_words
        for word in range(apexes):
            bitsets[word] = 0
        for a in range(lowest, own):
            for at in range(first_corner[row + a], first_corner[row + a + 1]):
                x = corner[at]
                bitsets[(a - lowest) * n_words + (x >> 6)] |= _ONE << np.uint64(x & 63)

        for a in range(lowest, own):
            va, of_a = row + a, (a - lowest) * n_words
            for index in range(np.uint32(number[va])):
                b = np.int64(corner[first_corner[va] + index])
                if b < a:
                    continue
                of_b, n_apexes, n_fives = (b - lowest) * n_words, 0, 0
                for word in range(n_words):
                    bitsets[apexes + word] = bitsets[of_a + word] & bitsets[of_b + word]
                    n_apexes += np.int64(count_bits(bitsets[apexes + word]))
                if not n_apexes:
                    continue

                for word in range(n_words):
                    left = bitsets[apexes + word]
                    while left:
                        x = np.uint64(64 * word) + count_bits(~left & (left - _ONE))
                        left &= left - _ONE
                        credit[x, _APEX] += n_apexes
                        if np.int64(x) > b:
                            of_x, fifths = (np.int64(x) - lowest) * n_words, 0
                            for other in range(n_words):
                                fifth = bitsets[np.uint64(apexes + other)]
                                fifth &= bitsets[np.uint64(of_x + other)]
                                fifths += np.int64(count_bits(fifth))
                            credit[x, _FIVE] += fifths
                            n_fives += fifths

                vb = row + b
                ab = np.int64(start[neighbour[va]] + corner[first_corner[back[va]] + index])
                for node, facing in (own, ab), (a, vb), (b, va):
                    credit[node, _EAR] += n_apexes * number[facing]
                    credit[node, _BASE] += n_apexes * n_apexes
                    credit[node, _FIVE] += n_fives
                    add_atomically(on_link, facing, n_apexes)

        for place in range(own + 1):
            node = v if place == own else np.int64(neighbour[row + place])
            for column in range(4):
                if credit[place, column]:
                    add_atomically(by_node, 4 * node + column, credit[place, column])
                    credit[place, column] = 0
