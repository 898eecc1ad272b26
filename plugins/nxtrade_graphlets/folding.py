"""Turns rows of sums into rows of counts, many at a time."""

import numpy as np

from nxtrade.kit import Array, jit
from nxtrade_graphlets.derivation import LinearMap
from nxtrade_graphlets.vectors import add_scaled, prefetch

_LANES = (0,) * 32  # the rows that one vector instruction serves


def fold(sums: Array, equations: LinearMap, counts: Array, rows: Array) -> None:
    """Write the counts of the first `len(rows)` rows of `sums` to these `rows`, and clear the sums.

    `counts` starts as zeros. A term may wrap around; the total cannot.
    """
    n_sums, n_counts = sums.shape[1], counts.shape[1]
    scratch = np.zeros(n_sums, np.int64), np.zeros(n_counts, bool), np.empty(n_counts, np.uint32)
    lanes = np.zeros((n_counts + 1, len(_LANES)), np.int64)
    _fold(sums, equations, counts, rows, lanes, *scratch)


@jit
def _fold(
    sums: Array,
    equations: LinearMap,
    counts: Array,
    rows: Array,
    lanes: Array,
    present: Array,
    touched: Array,
    listed: Array,
) -> None:
    twin, start, column, coefficient, halvings, inverse = equations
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
            if twin[index] != index:
                present[twin[index]] = 1
                for lane in range(len(block)):
                    block[lane, twin[index]] += lanes[n_counts, lane]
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
            ahead = n_counts * rows[min(first + lane + 2, len(rows) - 1)]
            for place in range(n_listed):
                index = listed[place]
                prefetch(counts, ahead + index)
                counts[row, index], lanes[index, lane] = lanes[index, lane], 0
