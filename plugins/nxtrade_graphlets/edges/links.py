"""Last pass: each link's sums over all shapes, which are turned into its counts at once."""

import numpy as np

from nxtrade.kit import Array, count_bits, jit
from nxtrade_graphlets.edges.derivation import LinearMap
from nxtrade_graphlets.edges.shapes import Shapes
from nxtrade_graphlets.edges.surroundings import Surroundings
from nxtrade_graphlets.sides import Sides


@jit
def count_links(
    first: int,
    stop: int,
    sides: Sides,
    reverse: tuple[int, ...],
    found: Surroundings,
    squares: Array,
    at: Shapes[int],
    equations: LinearMap,
    rows: Array,
    counts: Array,
    sums: Array,
    side_to: Array,
    closing: Array,
) -> None:
    """Node 0 is v, the higher end, and node 1 is u. Without `squares`, three nodes are the most.

    `rows` has each side's row of `counts`, or -1. `side_to` has 1 + v's side to each neighbour.
    """
    start, above, neighbour, kind, back, _ = sides
    hanging, ears, _, _ = found
    first_term, orbit, coefficient, halvings = equations
    k = len(reverse)
    sums[at.link] = 1
    for v in range(first, stop):
        for vu in range(start[v], start[v + 1]):
            side_to[neighbour[vu]] = vu + 1
        for vu in range(start[v], above[v]):
            u, uv, has_ears = neighbour[vu], back[vu], False
            for column in range(hanging.shape[1]):
                sums[at.tail_0 + column] = hanging[v, column]
                sums[at.tail_1 + column] = hanging[u, column]
            for pair in range(k * k):
                t02, t13 = pair // k, pair % k
                sums[at.two_tails + pair] = hanging[v, t02] * hanging[u, t13]
                for t23 in range(k if len(squares) else 0):
                    from_u = squares[uv, k * (k * t13 + t02) + reverse[t23]]
                    sums[at.square + k * pair + t23] = squares[vu, k * pair + t23] + from_u
                sums[at.ear + pair] = ears[vu, pair]
                has_ears |= ears[vu, pair] > 0
            if has_ears and len(squares):
                _sum_over_ears(v, vu, sides, reverse, found, at, sums, side_to, closing)

            t01 = kind[vu] if k > 1 else 0
            for backward in range(2):
                side = np.uint32(uv if backward else vu)
                if rows[side] < 0:
                    continue
                row = np.uint32(rows[side])
                for index in range(len(sums) if has_ears else at.ear):
                    value = sums[index]
                    if value:
                        begin = first_term[t01, backward, index]
                        for term in range(begin, first_term[t01, backward, index + 1]):
                            counts[row, orbit[term]] += coefficient[term] * value
                for each in range(len(halvings)):
                    counts[row, each] >>= halvings[each]
        for vu in range(start[v], start[v + 1]):
            side_to[neighbour[vu]] = 0


@jit
def _sum_over_ears(
    v: int,
    vu: int,
    sides: Sides,
    reverse: tuple[int, ...],
    found: Surroundings,
    at: Shapes[int],
    sums: Array,
    side_to: Array,
    closing: Array,
) -> None:
    """The shapes of four nodes with a triangle v u w, where w is node 2."""
    start, _, neighbour, kind, _, _ = sides
    hanging, ears, bitsets, first_word = found
    k, kk, u = len(reverse), len(reverse) ** 2, neighbour[vu]
    for pair in range(kk):
        for t in range(k):
            sums[at.ear_and_tail_0 + k * pair + t] = ears[vu, pair] * hanging[v, t]
            sums[at.ear_and_tail_1 + k * pair + t] = ears[vu, pair] * hanging[u, t]
        for other in range(kk):
            sums[at.two_ears + kk * pair + other] = np.int64(ears[vu, pair]) * ears[vu, other]
    for index in range(at.tailed_ear, len(sums)):
        sums[index] = 0

    n_closing = np.uint32(0)
    for uw in range(start[u], start[u + 1]):
        closing[n_closing] = uw  # a branch would be mispredicted
        n_closing = np.uint32(n_closing + (side_to[neighbour[uw]] > 0))
    for index in range(n_closing):
        uw = closing[index]
        w = neighbour[uw]
        vw = np.uint32(side_to[w] - 1)
        pair = k * kind[vw] + kind[uw] if k > 1 else 0
        for t23 in range(k):
            sums[np.uint32(at.tailed_ear + k * pair + t23)] += hanging[w, t23]
        for other in range(kk):
            sums[np.uint32(at.eared_ear_0 + kk * pair + other)] += ears[vw, other]
            sums[np.uint32(at.eared_ear_1 + kk * pair + other)] += ears[uw, other]
        for word in range(first_word[vw + 1] - first_word[vw]):
            of_v, of_u = first_word[vw] + np.uint64(word), first_word[uw] + np.uint64(word)
            for t03 in range(k):
                for t13 in range(k):
                    for t23 in range(k):
                        common = bitsets[of_v, k * t03 + t23] & bitsets[of_u, k * t13 + t23]
                        clique = at.clique + k * (kk * pair + k * t03 + t13) + t23
                        sums[np.uint32(clique)] += count_bits(common)
