"""False discovery rates, and the number of samples that they need."""

import math

import numpy as np

from nxtrade.network import Array

LEVEL = 0.05


def q_values(p: Array, n_tests: int | None = None) -> Array:
    """Benjamini–Hochberg q-values. A NaN is no test, and stays NaN.

    If `p` holds only some of `n_tests` tests, the others count as p = 1, which errs on the safe
    side. scipy's `false_discovery_control` takes neither case.

    Examples:
        >>> q_values(np.array([0.01, np.nan, 0.5]))
        array([0.02,  nan, 0.5 ])
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * (n_tests or len(order)) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q


def samples_needed(n_tests: int, level: float = LEVEL) -> int:
    """The fewest samples with which one two-sided test among `n_tests` can get q below `level`.

    Examples:
        >>> samples_needed(200)
        8000
    """
    return math.ceil(round(2 * n_tests / level, 6))
