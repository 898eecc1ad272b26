"""Distances between the distributions of degrees, or of orbit counts, over the nodes.

Graphlet degree distribution agreement: Pržulj, Bioinformatics 23, e177 (2007).
NetEmd: Wegner, Ospina-Forero, Gaunt, Deane and Reinert, J. Complex Netw. 6, 887 (2018).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.errors import GraphKindError
from nxtrade.kit import Array, Network, count_orbits, jit
from nxtrade_distances.vectors import of_kind


class Histogram(NamedTuple):
    """For each count k ≥ 1 that occurs: the number of its nodes divided by k, scaled to sum 1."""

    counts: Array
    heights: Array


@dataclass(frozen=True)
class HistogramDistance:
    """The Euclidean distance between histograms, averaged over a table's columns."""

    columns: Callable[[Network], Sequence[Array] | Array]
    unit: float = 1

    def signature(self, network: Network, /) -> list[Histogram]:
        return [_histogram(column) for column in self.columns(network)]

    def compare(self, first: list[Histogram], second: list[Histogram], /) -> float:
        return float(self.compare_all([first, second])[0])

    def compare_all(self, signatures: Sequence[list[Histogram]], /) -> Array:
        total = sum(_distances(column) for column in zip(*signatures, strict=True))
        return np.asarray(total) / (len(signatures[0]) * self.unit)


def _histogram(column: Array) -> Histogram:
    counts, nodes = np.unique(column[column > 0], return_counts=True)
    heights = nodes / counts
    return Histogram(counts, heights / heights.sum())


def _distances(histograms: Sequence[Histogram]) -> Array:
    """From inner products, which touch only the counts that two networks share.

    Equal histograms give equal sums in the same order, so their distance is exactly 0.
    """
    counts, heights = zip(*histograms, strict=True)
    known, columns = np.unique(np.concatenate(counts), return_inverse=True)
    starts = np.cumsum([0, *map(len, counts)])
    rows = sparse.csr_array((np.concatenate(heights), columns, starts), (len(counts), len(known)))
    products = (rows @ rows.T).toarray()
    squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return np.sqrt(squares[np.triu_indices(len(counts), 1)].clip(min=0))


def _directed_orbits(network: Network) -> Array:
    return count_orbits(network).T


def _undirected_orbits(network: Network) -> Array:
    return count_orbits(of_kind(network, directed=False)).T


def _in_degrees(network: Network) -> list[Array]:
    return [network.in_degrees]


def _out_degrees(network: Network) -> list[Array]:
    return [network.out_degrees]


def _degrees(network: Network) -> list[Array]:
    return [of_kind(network, directed=False).out_degrees]


dgdda = HistogramDistance(_directed_orbits, sqrt(2))
gdda = HistogramDistance(_undirected_orbits, sqrt(2))
in_degree = HistogramDistance(_in_degrees)
out_degree = HistogramDistance(_out_degrees)
degree = HistogramDistance(_degrees)


class Quantiles(NamedTuple):
    """Each orbit's quantile function, as steps. Orbit `o` has those from `starts[o]` on."""

    starts: Array
    heights: Array  # the distinct counts, rising, with mean 0 and variance 1 over the nodes
    ends: Array  # the share of the nodes with at most that count


class NetEmd:
    """The earth mover's distance at the best shift, averaged over orbits of up to four nodes."""

    def signature(self, network: Network, /) -> Quantiles:
        heights, ends = zip(*map(_steps, count_orbits(network).T), strict=True)
        starts = np.cumsum([0, *map(len, ends)])
        return Quantiles(starts, np.concatenate(heights), np.concatenate(ends))

    def compare(self, first: Quantiles, second: Quantiles, /) -> float:
        if len(first.starts) != len(second.starts):
            raise GraphKindError(
                "netemd compares directed graphs by other orbits than undirected ones. "
                "Give graphs of one kind; symmetrize drops direction."
            )
        return _mean_cost(*first, *second)


def _steps(counts: Array) -> tuple[Array, Array]:
    values, nodes = np.unique(counts, return_counts=True)
    if len(values) < 2:
        return np.zeros(1), np.ones(1)
    return (values - counts.mean()) / counts.std(), np.cumsum(nodes) / len(counts)


@jit
def _mean_cost(
    starts: Array,
    heights: Array,
    ends: Array,
    other_starts: Array,
    other_heights: Array,
    other_ends: Array,
) -> float:
    """On a line, the cheapest transport pairs equal quantiles, and its best shift is a median."""
    gaps, widths, values, weights = np.empty((4, len(ends) + len(other_ends)))
    total = 0.0
    for orbit in range(len(starts) - 1):
        i, j, pieces, reached = starts[orbit], other_starts[orbit], 0, 0.0
        while reached < 1:
            end = min(ends[i], other_ends[j])
            gaps[pieces] = values[pieces] = heights[i] - other_heights[j]
            widths[pieces] = weights[pieces] = end - reached
            i, j = i + (ends[i] == end), j + (other_ends[j] == end)
            pieces, reached = pieces + 1, end
        shift = _weighted_median(values, weights, pieces)
        for piece in range(pieces):
            total += widths[piece] * abs(gaps[piece] - shift)
    return total / (len(starts) - 1)


@jit(inline="always")
def _weighted_median(values: Array, weights: Array, count: int) -> float:
    """By quickselect on the first `count` entries, whose weights sum to 1. It overwrites them.

    The inner loops have no branch, since none could be predicted.
    """
    below = 0.0
    while count:
        pivot, smaller, equal = values[count // 2], 0.0, 0.0
        for at in range(count):
            smaller += weights[at] * (values[at] < pivot)
            equal += weights[at] * (values[at] == pivot)
        if below + smaller > 0.5:
            side = -1.0
        elif below + smaller + equal < 0.5:
            side, below = 1.0, below + smaller + equal
        else:
            break
        kept = np.uint64(0)
        for at in range(count):
            value = values[at]
            values[kept], weights[kept] = value, weights[at]
            kept += np.uint64(side * (value - pivot) > 0)
        count = np.int64(kept)  # type: ignore[assignment]
    return pivot
