"""The shapes that the kernels sum around a link 01, whether or not they are induced.

A shape has one sum for each choice of kinds of its pairs, and the last pair's varies fastest.
Nodes that it does not link may fall on one another, except in a square.
"""

from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

PAIRS = "02", "12", "03", "13", "23"


class Shapes(NamedTuple, Generic[T]):
    """Something for each shape, in the order of their sums."""

    link: T
    # Those that hang from one end
    tail_0: T
    fork_0: T
    path_0: T
    triangle_0: T
    tail_1: T
    fork_1: T
    path_1: T
    triangle_1: T
    # Those on both ends
    two_tails: T
    square: T
    # Those with an ear, which is a triangle on the link
    ear: T
    ear_and_tail_0: T
    ear_and_tail_1: T
    two_ears: T
    tailed_ear: T
    eared_ear_0: T
    eared_ear_1: T
    clique: T  # summed only with node 2 below node 3


SHAPES = Shapes(
    link="",
    tail_0="02",
    fork_0="02 03",
    path_0="02 23",
    triangle_0="02 03 23",
    tail_1="12",
    fork_1="12 13",
    path_1="12 23",
    triangle_1="12 13 23",
    two_tails="02 13",
    square="02 13 23",
    ear="02 12",
    ear_and_tail_0="02 12 03",
    ear_and_tail_1="02 12 13",
    two_ears="02 12 03 13",
    tailed_ear="02 12 23",
    eared_ear_0="02 12 03 23",
    eared_ear_1="02 12 13 23",
    clique="02 12 03 13 23",
)


def offsets(n_kinds: int) -> Shapes[int]:
    """Where each shape's sums start."""
    widths = [n_kinds ** len(shape.split()) for shape in SHAPES]
    return Shapes(*accumulate(widths[:-1], initial=0))


def reversed_kinds(directed: bool) -> tuple[int, ...]:
    """Each kind of link as seen from its other end. The kinds are out, in and mutual, or just one.

    A tuple's length is part of its type, so numba compiles each kernel apart for one kind and for
    three, and the loops over kinds vanish.
    """
    return (1, 0, 2) if directed else (0,)
