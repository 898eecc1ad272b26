"""The chance that two nodes of a two-mode graph share so many neighbours, given all degrees.

That is the fixed degree sequence model (FDSM), which has no closed form. Here each node of the
other side links to neither, one or both of the two nodes, independently of the rest. Its 2 × 2
table has the probabilities of bicm as margins, and an odds ratio that accounts for its own fixed
degree. A double saddlepoint approximation then conditions on the degrees of the two nodes
(Skovgaard, J. Appl. Probab. 24, 875, 1987).

Nodes of equal degree form a class. Rows are the classes of the side that is projected, and columns
those of the other side.
"""

import math

import numpy as np

from nxtrade.kit import Array, in_chunks, jit

_MOST_STEPS = 100
_RIDGE = 1e-10  # keeps the Hessian invertible where the degrees leave a node no choice


def odds_ratios(p: Array, row_sizes: Array) -> Array:
    """For each column, f(d − 2) f(d) / f(d − 1)², or 0 if d is below 2.

    f is the Poisson-binomial distribution of the column's degree over the pairs that are not
    forced, and d is its mean, the number of their links. f comes from its characteristic function.
    """
    ratios = np.zeros(p.shape[1])
    for column, chances in enumerate(p.T):
        free = (chances > 0) & (chances < 1)
        chances, sizes = chances[free], row_sizes[free]
        if (degree := round(sizes @ chances)) < 2:
            continue
        # With this many angles, the values that alias onto d are negligible.
        n_angles = 2 * int(12 + 5 * np.sqrt(sizes @ (chances * (1 - chances)))) + 1
        angles = 2 * np.pi * np.arange(n_angles) / n_angles
        logs = sizes @ np.log(1 + np.outer(chances, np.expm1(1j * angles)))
        low, middle, high = np.exp(logs - 1j * np.outer(degree - np.arange(2, -1, -1), angles))
        ratios[column] = low.real.sum() * high.real.sum() / middle.real.sum() ** 2
    return ratios


def upper_tails(
    p: Array, sizes: Array, ratios: Array, first: Array, second: Array, shared: Array
) -> tuple[Array, Array]:
    """The chance that the rows `first` and `second` share at least `shared`, and the mean shared.

    `p` is the table of bicm's probabilities; `sizes` and the odds `ratios` are by column. The
    entries of one pair of rows stand together, with `shared` rising.
    """
    opens = np.diff(first, prepend=-1) | np.diff(second, prepend=-1)
    starts = np.append(np.flatnonzero(opens), len(shared))
    tails, means = np.ones((2, len(shared)))
    arrays = np.ascontiguousarray(p), sizes * 1.0, ratios, first, second, shared, starts
    work = np.diff(starts) * (10 * len(sizes) + 100)
    in_chunks(lambda start, stop: _fill(start, stop, *arrays, tails, means), work, "Testing pairs")
    return tails, means


@jit
def _fill(
    start: int,
    stop: int,
    p: Array,
    sizes: Array,
    ratios: Array,
    first: Array,
    second: Array,
    shared: Array,
    starts: Array,
    tails: Array,
    means: Array,
) -> None:
    cells, here = np.empty((4, len(sizes))), np.empty(9)
    for pair in range(start, stop):
        least = _tables(p[first[starts[pair]]], p[second[starts[pair]]], sizes, ratios, cells)
        # bicm keeps the degrees on average, so the saddlepoint of the degrees alone is t = 0.
        t = np.zeros(3)
        _derivatives(cells, sizes, t, here)
        goal, mean, degrees_determinant = here[:3].copy(), here[2], here[3] * here[4] - here[6] ** 2
        for entry in range(starts[pair], starts[pair + 1]):
            means[entry], goal[2] = mean, shared[entry] - 0.5  # a correction for continuity
            if shared[entry] <= least + 1e-6:
                continue
            determinant = _solve(cells, sizes, goal, t, here)
            if not determinant > 0:  # no saddlepoint: leave p at 1
                t[:] = 0
                _derivatives(cells, sizes, t, here)
                continue
            gap = (t * goal).sum() - _cumulant(cells, sizes, t)
            w = math.copysign(math.sqrt(2 * max(gap, 0)), t[2])
            if abs(w) < 0.01:
                tails[entry] = 0.5
            else:
                u = 2 * math.sinh(t[2] / 2) * math.sqrt(determinant / degrees_determinant)
                tails[entry] = math.erfc((w + math.log(u / w) / w) / math.sqrt(2)) / 2


@jit
def _tables(one: Array, other: Array, sizes: Array, ratios: Array, cells: Array) -> float:
    """Fill in each column's chances of a link to neither row, the first, the second and both.

    Returns the fewest neighbours that the two rows can share.
    """
    shared_anyway = spare = 0.0
    for c in range(len(sizes)):
        a, b, ratio = one[c], other[c], ratios[c]
        both = a * b
        if 0 < a < 1 and 0 < b < 1:
            linear = 1 + (a + b) * (ratio - 1)
            root = math.sqrt(max(linear**2 + 4 * ratio * (1 - ratio) * a * b, 0))
            both = 2 * ratio * a * b / (linear + root) if ratio > 0 else 0.0
        cells[0, c], cells[3, c] = max(1 - a - b + both, 0), both
        cells[1, c], cells[2, c] = max(a - both, 0), max(b - both, 0)
        if a == 1 and b == 1:
            shared_anyway += sizes[c]
        elif a > 0 or b > 0:
            spare += sizes[c] * (1 - a - b)
    # If the rows have more links than there are columns within reach, they share the rest.
    return shared_anyway + max(-spare, 0)


@jit
def _solve(cells: Array, sizes: Array, goal: Array, t: Array, here: Array) -> float:
    """Move `t` to where K′ = `goal` by Newton's method. Returns the determinant of K″, or NaN.

    `here` holds the derivatives at `t`, on entry and on return.
    """
    step = np.empty(3)
    for _ in range(_MOST_STEPS):
        h11, h22, h33, h12, h13, h23 = here[3], here[4], here[5], here[6], here[7], here[8]
        c11, c22, c33 = h22 * h33 - h23**2, h11 * h33 - h13**2, h11 * h22 - h12**2
        c12, c13, c23 = h13 * h23 - h12 * h33, h12 * h23 - h13 * h22, h12 * h13 - h11 * h23
        determinant = h11 * c11 + h12 * c12 + h13 * c13
        if not determinant > 0:
            return math.nan
        g1, g2, g3 = goal[0] - here[0], goal[1] - here[1], goal[2] - here[2]
        step[0] = (c11 * g1 + c12 * g2 + c13 * g3) / determinant
        step[1] = (c12 * g1 + c22 * g2 + c23 * g3) / determinant
        step[2] = (c13 * g1 + c23 * g2 + c33 * g3) / determinant
        if step[0] * g1 + step[1] * g2 + step[2] * g3 < 1e-10:
            return determinant
        # K″ changes by a bounded factor over a step of this length, so it cannot overshoot far.
        longest = max(abs(step[0]), abs(step[1]), abs(step[2]), abs(step.sum()))
        for axis in range(3):
            t[axis] += step[axis] / max(longest, 1)
        _derivatives(cells, sizes, t, here)
    return math.nan


@jit(fastmath={"reassoc", "contract", "nsz"})
def _derivatives(cells: Array, sizes: Array, t: Array, out: Array) -> None:
    """K′ at `t`, the diagonal of K″, and its entries 12, 13 and 23.

    K is the cumulant generating function of the two degrees and the number of shared neighbours.
    """
    x, y, z = math.exp(t[0]), math.exp(t[1]), math.exp(t[0] + t[1] + t[2])
    neither, only_first, only_second, shared = cells[0], cells[1], cells[2], cells[3]
    g1 = g2 = g3 = h11 = h22 = h33 = h12 = h13 = h23 = 0.0
    for c in range(len(sizes)):
        none, one, other, both = neither[c], only_first[c] * x, only_second[c] * y, shared[c] * z
        scale, size = 1 / (none + one + other + both), sizes[c]
        none, one, other, both = none * scale, one * scale, other * scale, both * scale
        g1 += size * (one + both)
        g2 += size * (other + both)
        g3 += size * both
        h11 += size * (one + both) * (none + other)
        h22 += size * (other + both) * (none + one)
        h33 += size * both * (none + one + other)
        h12 += size * (both * none - one * other)
        h13 += size * both * (none + other)
        h23 += size * both * (none + one)
    for at, value in enumerate((g1, g2, g3, h11 + _RIDGE, h22 + _RIDGE, h33, h12, h13, h23)):
        out[at] = value


@jit
def _cumulant(cells: Array, sizes: Array, t: Array) -> float:
    """K at `t`."""
    x, y, z = math.expm1(t[0]), math.expm1(t[1]), math.expm1(t[0] + t[1] + t[2])
    total = 0.0
    for c in range(len(sizes)):
        total += sizes[c] * math.log1p(cells[1, c] * x + cells[2, c] * y + cells[3, c] * z)
    return total
