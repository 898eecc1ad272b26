"""Second pass: the squares on each link.

A square is two wedges from its highest node to the opposite one, so no wedge through a hub is
walked. Each of its links is told of it on one of its two sides.
"""

import numpy as np

from nxtrade.kit import Array, add_atomically, in_chunks, jit
from nxtrade_graphlets.sides import Sides


def count_squares(sides: Sides, reverse: tuple[int, ...]) -> Array:
    """A row for each side 01, by the kinds 02, 13 and 23."""
    n, k = len(sides.above), len(reverse)
    squares = np.zeros((len(sides.neighbour), k**3), np.int64)

    def task(first: int, stop: int) -> None:
        scratch = np.zeros((n, k * k), np.uint32), np.zeros(k**3, np.int64)
        _count_squares(first, stop, sides, reverse, squares, *scratch)

    in_chunks(task, k * k * sides.downward_walks, "Counting squares")
    return squares


@jit
def _count_squares(
    first: int,
    stop: int,
    sides: Sides,
    reverse: tuple[int, ...],
    squares: Array,
    wedges: Array,
    on_vu: Array,
) -> None:
    """The squares are v u w x. `wedges` counts those from v to each w, by their two kinds."""
    start, above, neighbour, kind, back, _ = sides
    k = len(reverse)
    for v in range(first, stop):
        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                wedges[neighbour[uw], k * kind[vu] + kind[uw] if k > 1 else 0] += 1

        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                t_vu, t_uw = (kind[vu], kind[uw]) if k > 1 else (0, 0)
                for t_vx in range(k):
                    for t_xw in range(k):
                        others = np.int64(wedges[neighbour[uw], k * t_vx + t_xw])
                        others -= (t_vx == t_vu) & (t_xw == t_uw)
                        if others:
                            on_vu[k * (k * t_vx + t_uw) + t_xw] += others
                            from_u = k * (k * reverse[t_vu] + reverse[t_xw]) + t_vx
                            add_atomically(squares, k**3 * np.int64(uw) + from_u, others)
            for column in range(k**3):
                if on_vu[column]:
                    add_atomically(squares, k**3 * np.int64(vu) + column, on_vu[column])
                    on_vu[column] = 0

        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                for pair in range(k * k):
                    wedges[neighbour[uw], pair] = 0
