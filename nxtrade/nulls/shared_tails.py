"""The exact chance that two nodes share at least so many neighbours.

Each possible neighbour is shared independently, so the count is Poisson-binomial. The neighbours of
one class add a binomial count, and the classes are convolved. Only positive terms are ever added,
so a tail keeps its relative precision down to about 1e-280.
"""

import numpy as np

from nxtrade.kit import Array, in_chunks, jit

_SMALLEST = 1e-300
# The lowest counts are the least likely to reach any tail, so dropping this much of their mass
# changes a tail by a smaller share still.
_NEGLIGIBLE = 1e-20


def upper_tails(p: Array, sizes: Array, first: Array, second: Array, shared: Array) -> Array:
    """The chance that nodes of the classes `first` and `second` share `shared` neighbours or more.

    `p` is a table of these classes by the neighbours' classes, which have `sizes`. The entries of
    one pair of classes stand together, with `shared` rising from 1 or more.
    """
    opens = np.diff(first, prepend=-1) | np.diff(second, prepend=-1)
    starts = np.append(np.flatnonzero(opens), len(shared))
    tails = np.empty(len(shared))
    arrays = np.ascontiguousarray(p), sizes, first, second, shared, starts, tails
    most = shared[starts[1:] - 1]
    work = (most + 50) * np.minimum(sizes.sum(), len(sizes) * most) // 8
    in_chunks(lambda start, stop: _fill(start, stop, *arrays), work, "Exact tails")
    return tails


@jit(fastmath={"reassoc", "contract"})
def _fill(
    start: int,
    stop: int,
    p: Array,
    sizes: Array,
    first: Array,
    second: Array,
    shared: Array,
    starts: Array,
    tails: Array,
) -> None:
    for pair in range(start, stop):
        one, other, most = first[starts[pair]], second[starts[pair]], shared[starts[pair + 1] - 1]
        # The chances of the counts so far lie in mass[low:high], and that of `most` or more beyond.
        mass, ahead, terms = np.zeros(2 * most + 1), np.zeros(2 * most + 1), np.empty(most + 1)
        mass[0], low, high, beyond = 1.0, 0, 1, 0.0
        for column in range(len(sizes)):
            least, end = _binomial(sizes[column], p[one, column] * p[other, column], terms)
            ahead[low : high + end] = 0
            window = mass[low:high]
            for count in range(least, end):
                term, moved = terms[count], ahead[low + count : high + count]
                for at in range(len(window)):
                    moved[at] += term * window[at]
            mass, ahead, high = ahead, mass, high + end - 1
            while high > most:
                high -= 1
                beyond += mass[high]
            while low < high and mass[low] < _NEGLIGIBLE:
                low += 1
            if low == high:
                break
        for entry in range(starts[pair + 1] - 1, starts[pair] - 1, -1):
            while high > max(shared[entry], low):
                high -= 1
                beyond += mass[high]
            tails[entry] = min(beyond, 1.0)


@jit
def _binomial(n: int, p: float, terms: Array) -> tuple[int, int]:
    """Fill in the chances of each count, the last taking all higher ones. Returns their range."""
    last = len(terms) - 1
    if n == 1:
        terms[0], terms[1] = 1 - p, p
        return 0, 2
    # Working outwards from the likeliest count avoids underflow.
    mode, odds = min(int((n + 1) * p), n), p / (1 - p)
    terms[: min(n, last) + 1] = 0
    terms[min(mode, last)] = total = 1.0
    least, term = mode, 1.0
    while least > 0 and term > _NEGLIGIBLE:
        term *= least / ((n - least + 1) * odds)
        least -= 1
        terms[min(least, last)] += term
        total += term
    top, term = mode, 1.0
    while top < n and term > (_SMALLEST if top < last else _NEGLIGIBLE * terms[last]):
        term *= (n - top) / (top + 1) * odds
        top += 1
        terms[min(top, last)] += term
        total += term
    least, end = min(least, last), min(top, last) + 1
    for count in range(least, end):
        terms[count] /= total
    return least, end
