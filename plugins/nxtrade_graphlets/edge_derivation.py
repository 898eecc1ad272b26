"""The shapes that are summed around a link 01, and the linear map from those sums to edge orbits.

A shape need not be induced. It has one sum for each choice of kinds of its pairs, and the last
pair's kind varies fastest. Nodes that it does not link may coincide, except in a square.
"""

from functools import cache
from itertools import accumulate, product
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from nxtrade.catalogue import Family, Graphlet, automorphisms
from nxtrade.kit import Array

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
    # Those with a triangle on the link. A paw has its tail at the node that is named
    triangle: T
    paw_0: T
    paw_1: T
    two_triangles: T
    paw_2: T
    diamond_0: T
    diamond_1: T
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
    triangle="02 12",
    paw_0="02 12 03",
    paw_1="02 12 13",
    two_triangles="02 12 03 13",
    paw_2="02 12 23",
    diamond_0="02 12 03 23",
    diamond_1="02 12 13 23",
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


_NONE = -1  # in a table of weights, this place stands for a pair that the shape leaves free
_SWAP_2_AND_3 = str.maketrans("23", "32")


class LinearMap(NamedTuple):
    """A sparse matrix with a row for each sum, and how many times to halve each column."""

    start: Array  # by the kind of the link, whether the orbits are those of 1 → 0, and the sum
    orbit: Array
    coefficient: Array
    halvings: Array
    dense: Array  # sums by orbits, for the first kind of link


@cache
def derive(family: Family) -> LinearMap:
    """The linear map from the sums over shapes to a link's orbit counts.

    An orbit is a table that says whether nodes 2 and 3 complete its graphlet. It has an axis for
    each of the `PAIRS`, with a place for each kind of link and a last one for none. Writing "none"
    as 1 − (the kinds) gives the weight of each shape. The sums let nodes coincide, so those cases
    are subtracted from the table of three nodes, and then from that of two.
    """
    reverse = reversed_kinds(family.directed)
    tables = [_tables(family, backward) for backward in (False, True)]
    matrix = np.array([[_weights(each, t, reverse) for each in tables] for t in sorted(reverse)])
    if not family.directed:  # a link may lie either way round
        matrix += matrix[:, ::-1]
    *_, orbits = terms = matrix.nonzero()
    lengths = np.count_nonzero(matrix, axis=-1)
    ends = lengths.cumsum().reshape(lengths.shape)
    start = np.concatenate([(ends - lengths)[..., :1], ends], axis=-1)
    halvings = [_symmetries(each, family.directed).bit_length() - 1 for each in family.rooted]
    sparse = start.astype(np.uint32), orbits.astype(np.uint32), matrix[terms]
    return LinearMap(*sparse, np.array(halvings), matrix[0, 0].copy())


def _symmetries(graphlet: Graphlet, directed: bool) -> int:
    """The automorphisms that keep the link 01 in its place: 1, 2 or 4."""
    return sum({*order[:2]} == {0, 1} for order in automorphisms(graphlet, directed))


def _tables(family: Family, backward: bool) -> list[Array]:
    """For two, three and four nodes, the tables of all orbits. Those of another size are zero."""
    forward, empty = ([1, 0, 1, 0], [0, 0, 0, 1]) if family.directed else ([1, 0], [0, 1])
    against = [0, 1, 1, 0] if family.directed else forward
    node = {"0": int(backward), "1": int(not backward), "2": 2, "3": 3}

    def allowed(graphlet: Graphlet, pair: str) -> list[int]:
        a, b = node[pair[0]], node[pair[1]]
        if (a, b) in graphlet.arcs:
            return forward
        return against if (b, a) in graphlet.arcs else empty

    tables = []
    for size, pairs in (2, ()), (3, PAIRS[:2]), (4, PAIRS):
        table = np.array([each.size == size for each in family.rooted], np.int64)
        for pair in pairs:
            factors = [allowed(each, pair) for each in family.rooted]
            table = np.einsum("...o,ok->...ko", table, factors)
        tables.append(table)
    return tables


def _weights(tables: list[Array], t01: int, reverse: tuple[int, ...]) -> Array:
    """The matrix of sums by orbits, for a link of the kind `t01`."""
    two, three, four = tables
    flip = [*reverse, _NONE]
    of_four = _add_none(four, -1)
    loose = of_four.copy()  # the shapes whose nodes may fall on one another
    loose[_block(SHAPES.square)] = loose[_block(_mirrored(SHAPES.square))] = 0
    loose = _add_none(loose, +1)

    # A node is known by its kinds from 0 and from 1, and so are those two themselves.
    ends = (_NONE, flip[t01]), (t01, _NONE)
    three, two = three.copy(), two.copy()
    for node in product(range(len(flip)), repeat=2):
        three[node] -= loose[*node, *node, _NONE]
        for end, tie in zip(ends, node, strict=True):
            three[node] -= loose[*end, *node, tie] + loose[*node, *end, flip[tie]]
    for node in ends:
        two -= three[node]
        for end, tie in zip(ends, node, strict=True):
            two -= loose[*end, *node, tie]
    of_three = _add_none(three, -1)

    either_order = of_four + of_four.transpose(2, 3, 0, 1, 4, 5)[..., flip, :]
    blocks = [two]
    for shape in SHAPES[1:]:
        if "3" not in shape:
            blocks.append(of_three[_block(shape)[:2]])
        elif _block(shape) == _block(_mirrored(shape)) and shape != SHAPES.clique:
            blocks.append(of_four[_block(shape)])
        else:  # the sum stands for its mirror image too
            blocks.append(either_order[_block(shape)])
    return np.concatenate([block.reshape(-1, len(two)) for block in blocks])


def _add_none(table: Array, sign: int) -> Array:
    """On each pair's axis, add the last place to the others: -1 gives weights, +1 undoes that."""
    table = table.copy()
    for axis in range(table.ndim - 1):
        places = np.moveaxis(table, axis, 0)
        places[:_NONE] += sign * places[_NONE]
    return table


def _block(shape: str) -> tuple[slice | int, ...]:
    """Where a table of weights has this shape."""
    return tuple(slice(_NONE) if pair in shape.split() else _NONE for pair in PAIRS)


def _mirrored(shape: str) -> str:
    return shape.translate(_SWAP_2_AND_3).replace("32", "23")
