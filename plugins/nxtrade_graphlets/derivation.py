"""Derives, from the catalogue, the linear map from sums over shapes to counts.

An orbit count sums, over placements on distinct nodes, a factor for each arc and (1 − linked) for
each other pair. Multiplying out the brackets leaves patterns that need not be induced. A kernel's
sum lets far nodes coincide, so the patterns with those nodes merged are subtracted. What remains is
a combination of shapes whose edges each have one kind.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, combinations, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from nxtrade.catalogue import Family, Graphlet, automorphisms, symmetries
from nxtrade.kit import Array
from nxtrade_graphlets.shapes import Shape, shapes

Pair: TypeAlias = tuple[int, int]
Allowed: TypeAlias = tuple[int, ...]  # 1 for each of (out, in, mutual) that a pair may be
Pattern: TypeAlias = frozenset[tuple[Pair, Allowed]]  # every pair from both of its ends

_FORWARD, _ONE_WAY, _MUTUAL, _LINKED = (1, 0, 1), (1, 0, 0), (0, 0, 1), (1, 1, 1)
_OCCURRING = {1: slice(2, 3), 2: slice(0, 2), 3: slice(0, 3)}  # by the number of kinds


class LinearMap(NamedTuple):
    """A sparse matrix with a row for each sum, and the number to divide each column by.

    Symmetric sums have equal rows. Only the first keeps its row, and is the `twin` of the others.
    """

    twin: Array
    start: Array
    column: Array
    coefficient: Array
    halvings: Array  # a divisor is 2 ** halvings times an odd number,
    inverse: Array  # and multiplying by this divides by that number, modulo 2⁶⁴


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
    first: dict[bytes, int] = {}
    twin = np.array([first.setdefault(row.tobytes(), index) for index, row in enumerate(matrix.T)])
    sums, columns = np.nonzero(matrix.T * (twin == np.arange(len(twin)))[:, None])
    divisors = [
        symmetries(each, family.directed) if by_node else len(automorphisms(each, family.directed))
        for each in graphlets
    ]
    halvings = [(each & -each).bit_length() - 1 for each in divisors]
    inverses = [pow(each >> twos, -1, 2**64) for each, twos in zip(divisors, halvings, strict=True)]
    return LinearMap(
        twin=twin.astype(np.uint32),
        start=np.searchsorted(sums, np.arange(offsets[-1] + 1)).astype(np.uint32),
        column=columns.astype(np.uint32),
        coefficient=matrix[columns, sums],
        halvings=np.array(halvings),
        inverse=np.array(inverses, np.uint64).view(np.int64),
    )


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
