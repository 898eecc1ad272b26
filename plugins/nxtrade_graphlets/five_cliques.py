"""For five-node graphlets: the triangles on each link, the cliques, and the limits of size."""

from typing import NamedTuple

import numpy as np

from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, add_atomically, count_bits, in_chunks, jit
from nxtrade_graphlets.adjacency import HalfEdges

# A node has at most (largest degree)⁴ placements of a graphlet, and they must fit in 63 bits.
MOST_NEIGHBOURS = 55_108
MOST_TRIANGLES = 300_000_000  # at 12 bytes each
MOST_STEPS = 10**12

_CURE = "Use size=4, or a part of the network."


def check_degrees(network: Network) -> None:
    most = network.out_degrees.max(initial=0)
    if most > MOST_NEIGHBOURS:
        raise LimitError(
            f"A node has {most:,} neighbours. Beyond {MOST_NEIGHBOURS:,}, counts of five-node "
            f"graphlets may not fit in 64 bits. {_CURE}"
        )


def check_work(n_steps: float, n_triangles: float = 0) -> None:
    if n_steps > MOST_STEPS:
        raise LimitError(
            f"Counting this network's five-node graphlets would take over {MOST_STEPS:,} steps. "
            f"{_CURE}"
        )
    if n_triangles > MOST_TRIANGLES:
        raise LimitError(
            f"This network has over {MOST_TRIANGLES:,} triangles, too many to keep in memory for "
            f"counting five-node graphlets. {_CURE}"
        )


class Triangles(NamedTuple):
    """For each half-edge vu, the common neighbours of v and u in rising order."""

    number: Array
    first: Array  # those of vu are corner[first[vu]:first[vu + 1]]
    corner: Array  # as a position in the row of v, which fits in 16 bits


def list_triangles(half_edges: HalfEdges) -> Triangles:
    n, work = len(half_edges.above), half_edges.downward_walks
    number = np.empty(len(half_edges.neighbour), np.int64)
    found = np.zeros(2)

    def count(first: int, stop: int) -> None:
        found[:] += _count_triangles(first, stop, half_edges, number, np.zeros(n, np.uint16))
        check_work(n_steps=2 * found[1], n_triangles=found[0] / 3)  # stop as soon as it is clear

    in_chunks(count, work, "Counting triangles")
    first = np.zeros(len(number) + 1, np.uint64)
    np.cumsum(number.view(np.uint64), out=first[1:])
    triangles = Triangles(number, first, np.empty(first[-1], np.uint16))
    in_chunks(
        lambda *nodes: _list_triangles(*nodes, half_edges, triangles, np.zeros(n, np.uint16)), work
    )
    return triangles


def sum_opposite(half_edges: HalfEdges, triangles: Triangles, by_half_edge: Array) -> Array:
    """For each half-edge vu, the sum of the values on uw over its triangles v u w."""
    sums = np.zeros_like(by_half_edge)
    work = np.diff(triangles.first[half_edges.start]) // 4
    in_chunks(lambda *nodes: _sum_opposite(*nodes, half_edges, triangles, by_half_edge, sums), work)
    return sums


@jit
def _count_triangles(
    first: int, stop: int, half_edges: HalfEdges, number: Array, linked: Array
) -> tuple[int, int]:
    """Each link is taken at its higher node. Returns the sums of the numbers and their squares."""
    start, above, neighbour, _, back, _ = half_edges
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
def _list_triangles(
    first: int, stop: int, half_edges: HalfEdges, triangles: Triangles, mark: Array
) -> None:
    """`mark` has 1 + the place of each neighbour of v."""
    start, above, neighbour, _, back, _ = half_edges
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
    first: int,
    stop: int,
    half_edges: HalfEdges,
    triangles: Triangles,
    by_half_edge: Array,
    sums: Array,
) -> None:
    start, _, _, _, back, _ = half_edges
    _, first_corner, corner = triangles
    for u in range(first, stop):
        row = start[u]
        if first_corner[row] == first_corner[start[u + 1]]:
            continue
        for uv in range(row, start[u + 1]):
            total = 0
            for at in range(first_corner[uv], first_corner[uv + 1]):
                total += by_half_edge[row + corner[at]]
            sums[back[uv]] = total


_TRIANGLE, _APEX, _BASE, _FIVE = range(4)
_ONE = np.uint64(1)


class CliqueSums(NamedTuple):
    """Placements by half-edge for the first, and by node for the others."""

    clique: Array
    far_triangle: Array  # cliques with a triangle on a link that the node is not in
    apex: Array  # two cliques on one triangle, from a node outside it
    base: Array  # the same from a node of the triangle
    five: Array  # cliques of five nodes


def sum_cliques(half_edges: HalfEdges, triangles: Triangles) -> CliqueSums:
    """Count the patterns that contain a clique of four nodes.

    Each triangle is taken at its lowest node v. Its apexes are the nodes that make it a clique.
    They are among the few neighbours of v, so they are the bits that two short bitsets share.
    """
    degrees = half_edges.degrees
    on_link, by_node = np.zeros_like(triangles.number), np.zeros((len(degrees), 4), np.int64)
    most, n_words = degrees.max(initial=0), (degrees + 63) // 64
    most_words = (n_words * (half_edges.n_above + 1)).max(initial=0)

    def task(first: int, stop: int) -> None:
        scratch = np.empty(most_words, np.uint64), np.zeros((most + 1, 4), np.int64)
        _sum_cliques(first, stop, half_edges, triangles, on_link, by_node, *scratch)

    work = half_edges.sum_from(triangles.number**2) * half_edges.n_above // np.maximum(degrees, 1)
    in_chunks(task, work, "Counting cliques")
    # The kernel takes the nodes of a triangle in one order, and meets a five-clique four times.
    far_triangle, apex, base, five = (by_node * [2, 6, 2, 6]).T
    return CliqueSums(on_link + on_link[half_edges.back], far_triangle, apex, base, five)


@jit
def _sum_cliques(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    triangles: Triangles,
    on_link: Array,
    by_node: Array,
    bitsets: Array,
    credit: Array,
) -> None:
    """Triangles are v < a < b, and a, b and x are places among the half-edges of v.

    `bitsets` has the common neighbours of v and each higher node, and then the apexes. `credit`
    gathers the sums of v's neighbours, and then its own.
    """
    start, above, neighbour, _, back, _ = half_edges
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
                    credit[node, _TRIANGLE] += n_apexes * number[facing]
                    credit[node, _BASE] += n_apexes * n_apexes
                    credit[node, _FIVE] += n_fives
                    add_atomically(on_link, facing, n_apexes)

        for place in range(own + 1):
            node = v if place == own else np.int64(neighbour[row + place])
            for column in range(4):
                if credit[place, column]:
                    add_atomically(by_node, 4 * node + column, credit[place, column])
                    credit[place, column] = 0
