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
