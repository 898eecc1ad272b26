"""When a result counts as a finding: false discovery rates, effect sizes and small p-values."""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nxtrade.network import Array

Scale: TypeAlias = Literal["count", "share", "correlation"]

LEVEL = 0.05
SMALLEST_RATIO = 1.1
SMALLEST_DIFFERENCE = 0.05


def is_substantial(observed: ArrayLike, expected: ArrayLike, scale: Scale = "count") -> Array:
    """Whether an effect is large enough to be stated in words. A finding also needs a small p.

    Large networks make tiny effects significant, even those of a reporting threshold. So a count
    must differ by a factor of over 1.1, and a share by that factor in its odds. A correlation or a
    modularity must differ by over 0.05. NaN gives False.

    Examples:
        >>> is_substantial([103, 120, 80, 1], [100, 100, 100, 0])
        array([False,  True,  True,  True])
        >>> bool(is_substantial(0.92, 0.9, "share")), bool(is_substantial(0.92, 0.9, "correlation"))
        (True, False)
    """
    first, second = np.asarray(observed, float), np.asarray(expected, float)
    if scale == "correlation":
        return np.abs(first - second) > SMALLEST_DIFFERENCE
    if scale == "share":  # the two odds, multiplied by both denominators
        first, second = first * (1 - second), second * (1 - first)
    smaller = np.minimum(np.abs(first), np.abs(second))
    return np.abs(first - second) > (SMALLEST_RATIO - 1) * smaller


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


def fitted_p(z: Array, skewness: Array, samples: Array) -> Array:
    """Two-sided p from the heavier of two tails: Student's t, and Pearson's type III.

    Examples:
        >>> fitted_p(np.array([4.0, 4.0]), np.array([0.0, 1.0]), np.array([500, 500])).round(5)
        array([7.00e-05, 4.61e-03])
    """
    from scipy.special import gammainc, gammaincc, stdtr

    distance = np.abs(z) / np.sqrt(1 + 1 / samples)  # the mean is an estimate too
    root = 2 / np.maximum(np.abs(skewness), 1e-3)  # of the gamma distribution's shape
    long_side = gammaincc(root**2, root * (root + distance))
    short_side = gammainc(root**2, root * np.maximum(root - distance, 0))
    pearson = np.where(z * skewness > 0, long_side, short_side)
    return np.clip(2 * np.maximum(stdtr(samples - 1, -distance), pearson), 1e-300, 1)


def least_p(beyond: Array, samples: Array) -> Array:
    """The smallest two-sided p that is credible if so many samples have reached the value.

    Examples:
        >>> least_p(np.array([0, 1, 4]), np.array([500, 500, 500])).round(4)
        array([0.    , 0.0002, 0.0055])
    """
    from scipy.special import gammaincinv

    return np.where(beyond > 0, 2 * gammaincinv(beyond, LEVEL) / samples, 0)


def samples_needed(n_tests: int, level: float = LEVEL) -> int:
    """The fewest samples with which one two-sided test among `n_tests` can get q below `level`.

    Examples:
        >>> samples_needed(200)
        8000
    """
    return math.ceil(round(2 * n_tests / level, 6))
