"""Reversing a cyclic triangle, which no trade can do (Rao, Jana and Bandyopadhyay, 1996)."""

import numpy as np

from nxtrade.kit import Array
from nxtrade_nulls.mcmc.dice import below, kernel, uniform


@kernel
def reverse_triangles(
    indptr: Array,
    indices: Array,
    group: Array,
    is_open: Array,
    block: Array,
    log_odds: Array,
    classes: Array,
    tries: int,
    dice: Array,
) -> None:
    """Follow two random arcs from a random node. The way round is as likely as the way back."""
    for _ in range(tries):
        a = below(dice, len(indptr) - 1)
        b = _random_target(indptr, indices, a, dice)
        c = _random_target(indptr, indices, b, dice)
        if c in (a, b) or _place(indptr, indices, c, a) < 0:
            continue
        if block[a] != block[b] and block[b] != block[c] and block[c] != block[a]:
            continue
        free, gain = True, 0.0
        for source, target in (a, b), (b, c), (c, a):
            free &= is_open[group[target], group[source]]
            free &= _place(indptr, indices, target, source) < 0
            if len(log_odds):
                row, column = classes[source], classes[target]
                gain += log_odds[column, row] - log_odds[row, column]
        if free and uniform(dice) * (1 + np.exp(-gain)) < 1:
            for source, old, new in (a, b, c), (b, c, a), (c, a, b):
                _replace(indptr, indices, source, old, new)


@kernel
def _random_target(indptr: Array, indices: Array, node: int, dice: Array) -> int:
    """The node itself if it has no target."""
    degree = indptr[node + 1] - indptr[node]
    return indices[indptr[node] + below(dice, degree)] if degree else node


@kernel
def _place(indptr: Array, indices: Array, source: int, target: int) -> int:
    """Where the arc is in `indices`, or -1."""
    low, high = indptr[source], indptr[source + 1]
    while low < high:
        middle = (low + high) >> 1
        if indices[middle] == target:
            return middle
        low, high = (middle + 1, high) if indices[middle] < target else (low, middle)
    return -1


@kernel
def _replace(indptr: Array, indices: Array, source: int, old: int, new: int) -> None:
    """The row stays sorted."""
    place = _place(indptr, indices, source, old)
    while place > indptr[source] and indices[place - 1] > new:
        indices[place] = indices[place - 1]
        place -= 1
    while place + 1 < indptr[source + 1] and indices[place + 1] < new:
        indices[place] = indices[place + 1]
        place += 1
    indices[place] = new
