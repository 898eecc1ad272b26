"""The shapes that the kernels sum, and the linear map from those sums to orbit counts.

An orbit count sums, over placements on distinct nodes, a factor for each arc and (1 − linked) for
each other pair. Multiplying out the brackets leaves patterns that need not be induced. A kernel's
sum lets far nodes coincide, so the patterns with those nodes merged are subtracted. What remains is
a combination of shapes whose edges each have one kind.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, combinations, permutations, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from nxtrade.catalogue import Family, Graphlet, automorphisms, symmetries
from nxtrade.kit import Array, prefetch
from nxtrade_graphlets.vectors import add_scaled, kernel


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


Pair: TypeAlias = tuple[int, int]
Allowed: TypeAlias = tuple[int, ...]  # 1 for each of (out, in, mutual) that a pair may be
Pattern: TypeAlias = frozenset[tuple[Pair, Allowed]]  # every pair from both of its ends

_FORWARD, _ONE_WAY, _MUTUAL, _LINKED = (1, 0, 1), (1, 0, 0), (0, 0, 1), (1, 1, 1)
_OCCURRING = {1: slice(2, 3), 2: slice(0, 2), 3: slice(0, 3)}  # by the number of kinds


class LinearMap(NamedTuple):
    """A sparse matrix with a row for each sum, and the number to divide each column by.

    Symmetric sums have equal rows. Only the first keeps its row, and `same_as` points to it.
    """

    same_as: Array
    start: Array
    column: Array
    coefficient: Array
    halvings: Array  # a divisor is 2 ** halvings times an odd number,
    inverse: Array  # and multiplying by this divides by that number, modulo 2⁶⁴

    @classmethod
    def of(cls, matrix: Array, divisors: Sequence[int]) -> "LinearMap":
        """From a dense matrix with a row for each count and a column for each sum."""
        first: dict[bytes, int] = {}
        same_as = np.array(
            [first.setdefault(row.tobytes(), index) for index, row in enumerate(matrix.T)]
        )
        sums, columns = np.nonzero(matrix.T * (same_as == np.arange(len(same_as)))[:, None])
        halvings = [(each & -each).bit_length() - 1 for each in divisors]
        inverses = [
            pow(each >> twos, -1, 2**64) for each, twos in zip(divisors, halvings, strict=True)
        ]
        return cls(
            same_as=same_as.astype(np.uint32),
            start=np.searchsorted(sums, np.arange(len(same_as) + 1)).astype(np.uint32),
            column=columns.astype(np.uint32),
            coefficient=matrix[columns, sums],
            halvings=np.array(halvings),
            inverse=np.array(inverses, np.uint64).view(np.int64),
        )


@cache
def derive(family: Family, n_kinds: int, by_node: bool) -> LinearMap:
    """The map from the sums of all shapes, laid end to end, to each orbit or else each graphlet."""
    summed = shapes(family.size, by_node)
    offsets = list(accumulate((n_kinds ** len(shape.pairs) for shape in summed), initial=0))
    graphlets = family.rooted if by_node else family.graphlets
    matrix = np.zeros((len(graphlets), offsets[-1]), np.int64)
    for row, graphlet in zip(matrix, graphlets, strict=True):
        for sign, pattern in _multiplied_out(graphlet, family):
            for factor, number, weights in _as_sums(pattern, summed, n_kinds, by_node):
                row[offsets[number] : offsets[number + 1]] += sign * factor * weights
    divisors = [
        symmetries(each, family.directed) if by_node else len(automorphisms(each, family.directed))
        for each in graphlets
    ]
    return LinearMap.of(matrix, divisors)


def _multiplied_out(graphlet: Graphlet, family: Family) -> Iterator[tuple[int, Pattern]]:
    """The terms of Π(arcs) · Π(1 − linked), each with its sign."""
    arc = _ONE_WAY if family.mutual else _FORWARD
    arcs = [
        ((a, b), _MUTUAL if not family.directed or (b, a) in graphlet.arcs else arc)
        for a, b in graphlet.arcs
    ]
    joined = set(map(frozenset, graphlet.arcs))
    empty = [pair for pair in combinations(range(graphlet.size), 2) if set(pair) not in joined]
    for n_extra in range(len(empty) + 1):
        for extra in combinations(empty, n_extra):
            edges = [*arcs, *((pair, _LINKED) for pair in extra)]
            mirrored = [((b, a), (into, out, mutual)) for (a, b), (out, into, mutual) in edges]
            yield (-1) ** n_extra, frozenset([*edges, *mirrored])


@cache
def _as_sums(
    pattern: Pattern, summed: tuple[Shape, ...], n_kinds: int, by_node: bool
) -> list[tuple[int, int, Array]]:
    """A pattern's placements on distinct nodes, as (factor, shape number, weight of each sum)."""
    allowed = {pair: kinds[_OCCURRING[n_kinds]] for pair, kinds in pattern}
    number, readings = _match(frozenset(allowed), summed, by_node)
    weights = sum(_outer(tuple(allowed[pair] for pair in reading)) for reading in readings)
    terms = [(1, number, np.asarray(weights))]
    if not summed[number].distinct:
        for merged in _merges(frozenset(allowed)):
            smaller = _as_sums(_merge(pattern, merged), summed, n_kinds, by_node)
            terms += [(-factor, *rest) for factor, *rest in smaller]  # type: ignore[misc]
    return terms


@cache
def _match(
    pairs: frozenset[Pair], summed: tuple[Shape, ...], by_node: bool
) -> tuple[int, list[list[Pair]]]:
    """The shape that these pairs form, and which pair each of its edges stands for.

    A total is the same from whichever node it is summed, so there any node may be the root.
    """
    for (number, shape), root in product(enumerate(summed), [0] if by_node else range(4)):
        if shape.summed and 2 * len(shape.pairs) == len(pairs):
            orders = [each for each in permutations(range(4)) if each[0] == root or shape.one_root]
            readings = {tuple((order[a], order[b]) for a, b in shape.pairs) for order in orders}
            if fitting := sorted(list(each) for each in readings if pairs.issuperset(each)):
                return number, fitting if shape.once else fitting[:1]
    raise LookupError(f"No shape has the pairs {sorted(pairs)}")


@cache
def _outer(allowed: tuple[Allowed, ...]) -> Array:
    return reduce(np.multiply.outer, map(np.array, allowed)).ravel()


@cache
def _merges(pairs: frozenset[Pair]) -> list[Sequence[int]]:
    """Every way to put some unlinked nodes on one another, as each node's new number."""
    size = max(map(max, pairs)) + 1
    return [
        new
        for new in product(range(size - 1), repeat=size)
        if all(new[node] <= max(new[:node], default=-1) + 1 for node in range(size))
        and all(new[a] != new[b] for a, b in pairs)
    ]


def _merge(pattern: Pattern, new: Sequence[int]) -> Pattern:
    """Edges that fall on one pair must agree on its kind."""
    kinds: dict[Pair, Allowed] = {}
    for (a, b), allowed in pattern:
        pair = new[a], new[b]
        kinds[pair] = tuple(map(min, allowed, kinds.get(pair, _LINKED)))
    return frozenset(kinds.items())


_LANES = (0,) * 32  # the rows that one vector instruction serves


def apply_map(sums: Array, equations: LinearMap, counts: Array, rows: Array) -> None:
    """Write the counts of the first `len(rows)` rows of `sums` to these `rows`, and clear the sums.

    `counts` starts as zeros. A term may wrap around; the total cannot.
    """
    n_sums, n_counts = sums.shape[1], counts.shape[1]
    scratch = np.zeros(n_sums, np.int64), np.zeros(n_counts, bool), np.empty(n_counts, np.uint32)
    lanes = np.zeros((n_counts + 1, len(_LANES)), np.int64)
    _apply_map(sums, equations, counts, rows, lanes, *scratch)


@kernel
def _apply_map(
    sums: Array,
    equations: LinearMap,
    counts: Array,
    rows: Array,
    lanes: Array,
    present: Array,
    touched: Array,
    listed: Array,
) -> None:
    same_as, start, column, coefficient, halvings, inverse = equations
    n_sums, n_counts, width = sums.shape[1], counts.shape[1], len(_LANES)
    for first in range(0, len(rows), width):
        block = sums[first : min(first + width, len(rows))]
        for lane in range(len(block)):
            for index in range(n_sums):
                present[index] |= block[lane, index]

        for back in range(n_sums):
            index = np.uint32(n_sums - 1 - back)
            if not present[index]:
                continue
            present[index] = 0
            for lane in range(len(block)):
                lanes[n_counts, lane], block[lane, index] = block[lane, index], 0
            if same_as[index] != index:
                present[same_as[index]] = 1
                for lane in range(len(block)):
                    block[lane, same_as[index]] += lanes[n_counts, lane]
            for term in range(start[index], start[index + 1]):
                at = width * column[term]
                add_scaled(lanes, at, lanes, width * n_counts, coefficient[term], _LANES)
                touched[column[term]] = True

        n_listed = 0
        for index in range(n_counts):
            if touched[index]:
                touched[index], listed[n_listed], n_listed = False, index, n_listed + 1
                twos, factor = halvings[index], inverse[index]
                for lane in range(width):
                    lanes[index, lane] = (lanes[index, lane] >> twos) * factor
        for lane in range(len(block)):
            row = np.uint64(rows[first + lane])
            ahead = n_counts * rows[min(first + lane + 2 + 128 // n_counts, len(rows) - 1)]
            for place in range(n_listed):
                index = listed[place]
                prefetch(counts, ahead + index)
                counts[row, index], lanes[index, lane] = lanes[index, lane], 0
