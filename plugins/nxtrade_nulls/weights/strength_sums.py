"""The sums over all pairs of classes that fit uwcm, dwcm, uecm and decm.

Each inner loop is free of branches and calls, so that it runs on vector instructions.
"""

import math

import numpy as np

from nxtrade.kit import Array, jit

_CERTAIN = 1e280  # odds at which a probability rounds to 1


@jit(fastmath=False)
def _rate(coarse: float, other_coarse: float, fine: float, other_fine: float) -> float:
    """Kept apart from fast arithmetic, which would add these in another order."""
    return (coarse + other_coarse) + (fine + other_fine)


@jit(fastmath={"reassoc", "contract", "nsz"})
def sweep(
    first: int,
    stop: int,
    geometric: bool,
    tame: bool,
    bend: bool,
    own: Array,
    other: Array,
    kind: Array,
    states: Array,
    sizes: Array,
    sums: Array,
) -> None:
    """Add the pairs from some source classes to `sums`, which is by side, quantity and class.

    The rows of `own` and `other` hold x (ln x unless `tame`; exp(−b) for geometric weights), the
    two parts of b, and the steps of ln x and b. The quantities are degree, strength and their
    variances or, with `bend`, the changes of the first two along the steps.
    """
    n = len(sizes)
    y, coarse, fine, up_log, up_rate = other[0], other[1], other[2], other[3], other[4]
    odds, rates, terms = np.empty(n), np.empty(n), np.zeros((4, n))
    k, s, k_variance, s_variance = terms[0], terms[1], terms[2], terms[3]
    for i in range(first, stop):
        state, x = states[kind[i]], own[0, i]
        own_coarse, own_fine, own_up_log, own_up_rate = own[1, i], own[2, i], own[3, i], own[4, i]
        if tame:
            for j in range(n):
                odds[j] = x * y[j]
        else:
            for j in range(n):
                odds[j] = math.exp(min(x + y[j], 600))
        alone = i if sizes[i] == 1 else -1
        for j in range(n):
            rate = _rate(own_coarse, coarse[j], own_fine, fine[j])
            possible = (state[j] >= 0) & (j != alone)
            rates[j] = (rate if rate > 0 else math.nan) if possible else 1.0
            odds[j] = (odds[j] if state[j] == 0 else _CERTAIN) if possible else 0.0

        if geometric:
            for j in range(n):
                # q / (1 − q), by the series of expm1 where q is near 1.
                r = rates[j]
                series = r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120)))))
                far = r > 0.005
                mean = (odds[j] if far else 1.0) / (1 - odds[j] if far else series)
                variance = mean * (1 + mean)
                s[j] = variance * (own_up_rate + up_rate[j]) if bend else mean
                s_variance[j] = variance
        elif bend:
            for j in range(n):
                p, empty, scale = _link(odds[j], rates[j])
                up, down = own_up_log + up_log[j], (own_up_rate + up_rate[j]) * scale
                k[j] = p * empty * (up - down)
                s[j] = p * scale * (down + empty * (down - up))
        else:
            for j in range(n):
                p, empty, scale = _link(odds[j], rates[j])
                k[j], k_variance[j] = p, p * empty
                s[j], s_variance[j] = p * scale, p * scale * scale * (1 + empty)

        for quantity in range(1 if geometric else 0, 2 if bend else 4, 2 if geometric else 1):
            term, into, size, total = terms[quantity], sums[1, quantity], sizes[i], 0.0
            itself, term[i] = term[i] * (size - 1), 0.0
            for j in range(n):
                total += sizes[j] * term[j]
                into[j] += size * term[j]
            sums[0, quantity, i] = total + itself
            into[i] += itself


@jit(fastmath=False)
def _link(odds: float, rate: float) -> tuple[float, float, float]:
    """The chances of a link and of none, and a link's mean weight. `odds` are x y."""
    share = 1 / (rate + odds)
    return odds * share, (rate if odds < _CERTAIN else 0.0) * share, 1 / rate
