"""The shapes that the kernels sum, and where in a row of sums each one begins."""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np


class Shape(NamedTuple):
    """A small graph rooted at node 0, whose copies a kernel sums by the kinds of their edges.

    The sum's index has one digit for each edge, in the order written, and "12" is the kind as seen
    from node 1. Shapes whose copies may put two nodes on one are corrected for that.
    """

    edges: str
    once: bool = False  # the kernel takes a copy in just one of its symmetric orders
    distinct: bool = False  # the kernel itself keeps unlinked nodes apart
    one_root: bool = False  # it takes a copy at just one of its nodes
    summed: bool = True

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(int(edge[0]), int(edge[1])) for edge in self.edges.split()]


class Shapes(NamedTuple):
    """Something for each shape. The name says where node 0 is."""

    edge: Any
    wedge_middle: Any
    wedge_end: Any
    triangle: Any
    star_centre: Any
    star_leaf: Any
    path_middle: Any
    path_end: Any
    square: Any
    paw_tail: Any
    paw_centre: Any
    paw_side: Any
    diamond_chord: Any
    diamond_tip: Any
    clique: Any


@cache
def shapes(size: int, by_node: bool) -> tuple[Shape, ...]:
    """Those that serve graphlets of up to `size` nodes. Totals need each from one root only."""
    every = Shapes(
        edge=Shape("01"),
        wedge_middle=Shape("01 02"),
        wedge_end=Shape("01 12"),
        triangle=Shape("01 02 12", once=True, one_root=not by_node and size < 4),
        star_centre=Shape("01 02 03"),
        star_leaf=Shape("01 12 13", summed=by_node),
        path_middle=Shape("03 01 12"),
        path_end=Shape("01 12 23", summed=by_node),
        square=Shape("01 13 02 23", once=True, distinct=True, one_root=not by_node),
        paw_tail=Shape("01 12 13 23", once=True, summed=by_node),
        paw_centre=Shape("03 01 02 12", once=True),
        paw_side=Shape("01 13 02 12", summed=by_node),
        diamond_chord=Shape("01 02 12 03 13"),
        diamond_tip=Shape("01 02 12 13 23", once=True, summed=by_node),
        clique=Shape("01 02 12 23 03 13", once=True, one_root=not by_node),
    )
    return every if size == 4 else every[:4]


@cache
def offsets(n_kinds: int) -> Shapes:
    """Where each shape's sums begin."""
    lengths = [n_kinds ** len(shape.pairs) for shape in shapes(4, True)]
    return Shapes(*map(np.uint32, accumulate(lengths[:-1], initial=0)))
