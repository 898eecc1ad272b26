"""NetEmd: how far apart the shapes of the orbits' distributions are.

Wegner, Ospina-Forero, Gaunt, Deane and Reinert, J. Complex Netw. 6, 887 (2018).
"""

from typing import NamedTuple

import numpy as np

from nxtrade.errors import GraphKindError
from nxtrade.kit import Array, Network, count_orbits, jit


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
    gaps, widths = np.empty((2, len(ends) + len(other_ends)))
    total = 0.0
    for orbit in range(len(starts) - 1):
        i, j, pieces, reached = starts[orbit], other_starts[orbit], 0, 0.0
        while reached < 1:
            end = min(ends[i], other_ends[j])
            gaps[pieces], widths[pieces] = heights[i] - other_heights[j], end - reached
            i, j = i + (ends[i] == end), j + (other_ends[j] == end)
            pieces, reached = pieces + 1, end
        shift = _weighted_median(gaps, widths, pieces)
        for piece in range(pieces):
            total += widths[piece] * abs(gaps[piece] - shift)
    return total / (len(starts) - 1)


@jit
def _weighted_median(values: Array, weights: Array, count: int) -> float:
    """By quickselect on the first `count` entries, whose weights sum to 1. It reorders them."""
    low, high, below = 0, count, 0.0
    while True:
        pivot = values[(low + high) // 2]
        smaller, equal, left, at, right = 0.0, 0.0, low, low, high
        while at < right:
            value, weight = values[at], weights[at]
            if value == pivot:
                equal, at = equal + weight, at + 1
                continue
            swap = left if value < pivot else right - 1
            values[at], weights[at] = values[swap], weights[swap]
            values[swap], weights[swap] = value, weight
            if value < pivot:
                smaller, left, at = smaller + weight, left + 1, at + 1
            else:
                right -= 1
        if below + smaller > 0.5 and left > low:
            high = left
        elif below + smaller + equal < 0.5 and right < high:
            low, below = right, below + smaller + equal
        else:
            return pivot
