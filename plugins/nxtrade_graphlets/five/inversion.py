"""From counts of patterns to counts of graphlets, by a matrix derived from the catalogue.

Wherever a pattern lies, the nodes under it form one graphlet. So its count is a sum over the
orbits, each times the ways to lay the pattern over all of that graphlet. Such a graphlet is the
pattern itself, or has fewer nodes or more links: the matrix is triangular, with ones on its
diagonal, and has an inverse in whole numbers.
"""

from functools import cache
from itertools import product

import numpy as np

from nxtrade.catalogue import Family, Graphlet, automorphisms, symmetries
from nxtrade.kit import Array, in_chunks, jit

FAMILY = Family(directed=False, size=5)

_NODES_IN_CACHE = 64


def solve_orbits(patterns: Array, original: Array) -> Array:
    """The table of nodes by orbits. Column i of `patterns` gives the row `original[i]`."""
    counts = np.empty(patterns.shape[::-1], np.int64)
    inverse, divisors = _inverse(), _symmetries()
    terms = np.argwhere(inverse)

    def task(first: int, stop: int) -> None:
        block = np.zeros((len(inverse), _NODES_IN_CACHE), np.int64)
        _solve(first, stop, patterns, inverse, terms, divisors, original, counts, block)

    in_chunks(task, np.full(len(original), len(terms) // 8))
    return counts


def solve_totals(patterns: Array) -> Array:
    """Each graphlet's total, from each pattern's."""
    orbits = [each.orbits[0] for each in FAMILY.graphlets]
    divisors = [len(automorphisms(each, directed=False)) for each in FAMILY.graphlets]
    return _inverse()[orbits] @ patterns // divisors


@cache
def _symmetries() -> Array:
    return np.array([symmetries(each, directed=False) for each in FAMILY.rooted])


@cache
def _inverse() -> Array:
    """Row o gives the placements at orbit o from the counts of the patterns."""
    rooted = FAMILY.rooted
    nodes, links = np.hstack([_images(each, np.arange(each.size)[None]) for each in rooted])
    ways = np.empty((len(rooted), len(rooted)), np.int64)
    for orbit, pattern in enumerate(rooted):
        covered, needed = _images(pattern, _maps(pattern.size))[:, :, None]
        ways[orbit] = np.sum((covered == nodes) & (needed & ~links == 0), axis=0) // _symmetries()

    inverse = np.zeros_like(ways)
    for orbit in sorted(range(len(rooted)), key=lambda o: (rooted[o].size, -len(rooted[o].arcs))):
        inverse[orbit] = -ways[orbit] @ inverse
        inverse[orbit, orbit] = 1
    return inverse


@cache
def _maps(size: int) -> Array:
    """Every map of the nodes to themselves that keeps node 0 in place."""
    return np.array(list(product([0], *[range(size)] * (size - 1))))


def _images(graphlet: Graphlet, maps: Array) -> Array:
    """Two rows of bitsets: the nodes and the pairs on which each map lays the graphlet."""
    tails, heads = maps.T[np.transpose(graphlet.arcs)]
    pairs = 1 << FAMILY.size * np.minimum(tails, heads) + np.maximum(tails, heads)
    return np.array([np.bitwise_or.reduce(1 << maps.T), np.bitwise_or.reduce(pairs)])


@jit
def _solve(
    first: int,
    stop: int,
    patterns: Array,
    inverse: Array,
    terms: Array,
    divisors: Array,
    original: Array,
    counts: Array,
    block: Array,
) -> None:
    """A term may wrap around; the total cannot."""
    for begin in range(first, stop, _NODES_IN_CACHE):
        width = min(_NODES_IN_CACHE, stop - begin)
        for term in range(len(terms)):
            orbit, pattern = terms[term, 0], terms[term, 1]
            factor = inverse[orbit, pattern]
            for lane in range(width):
                block[orbit, lane] += factor * patterns[pattern, np.uint64(begin + lane)]
        for lane in range(width):
            row = original[begin + lane]
            for orbit in range(len(divisors)):
                placements, block[orbit, lane] = block[orbit, lane], 0
                counts[row, orbit] = np.uint64(placements) // np.uint64(divisors[orbit])
