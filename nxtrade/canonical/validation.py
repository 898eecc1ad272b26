"""Is a canonical correlation real? Held-out values and permutation tests."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.canonical.algebra import Solution, paired_correlations, solve
from nxtrade.canonical.patterns import Patterns, flipped, signs
from nxtrade.kit import Array, Rng
from nxtrade.parallel.batch import run_batch

_PERMUTATIONS_PER_ITEM = 100

Redraw = Callable[[Array, Rng], Array]


@dataclass(frozen=True)
class Units:
    """The independent units: single rows or, in a panel, whole countries.

    Attributes:
        codes: The number of each row's unit.
        blocks: For each set of years, the rows of the units that have it: units by years.
    """

    codes: Array
    blocks: list[Array]

    @classmethod
    def of(cls, index: pd.Index, groups: Hashable = None) -> Self:
        """`groups` names the level that holds the units. Beside a level "year" it is the other."""
        if groups is None and index.nlevels == 2 and "year" in index.names:
            groups = 1 - index.names.index("year")
        elif groups is None:
            return cls(rows := np.arange(len(index)), [rows[:, None]])
        else:
            check_choice(groups, "index level", index.names)
        codes = pd.factorize(index.get_level_values(groups), use_na_sentinel=False)[0]
        times = pd.factorize(index.droplevel(groups))[0] if index.nlevels > 1 else 0 * codes
        order = np.lexsort((times, codes))
        blocks = defaultdict(list)
        for rows in np.split(order, np.cumsum(np.bincount(codes))[:-1]):
            blocks[tuple(times[rows])].append(rows)
        return cls(codes, [np.array(block) for block in blocks.values()])

    def folds(self, count: int, rng: Rng) -> list[Array]:
        """The rows of at most `count` random folds, none of which splits a unit."""
        fold = (rng.permutation(self.codes.max() + 1) % count)[self.codes]
        return [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]

    def shuffle(self, rng: Rng) -> Array:
        """An order of the rows that swaps whole units, year for year."""
        order = np.empty(len(self.codes), int)
        for block in self.blocks:
            order[block] = rng.permutation(block)
        return order

    def shuffled(self, table: Array, rng: Rng) -> Array:
        return table[self.shuffle(rng)]

    def flipped(self, table: Array, rng: Rng) -> Array:
        """The table with a random sign for each unit, which leaves large noise where it is."""
        return table * signs(rng, self.codes.max() + 1, 1)[self.codes]


def held_out(x: Array, y: Array, ridge: float, count: int, folds: list[Array]) -> Array:
    """The first `count` correlations between variates of rows that the fit has not seen, pooled."""
    variates = np.zeros((2, len(x), count))  # a variate that a fold lacks stays at its mean
    usable = {number: rows for number, rows in enumerate(folds) if len(x) - len(rows) > 1}
    work = partial(_unseen_variates, x, y, ridge)
    for number, pair in run_batch(work, usable, "Holding out", keep_going=False).items():
        variates[:, folds[number], : pair.shape[2]] = pair[..., :count]
    return paired_correlations(*variates)


def _unseen_variates(x: Array, y: Array, ridge: float, rows: Array) -> Array:
    fit = solve(np.delete(x, rows, axis=0), np.delete(y, rows, axis=0), ridge)
    return np.array([fit.x_variates(x[rows]), fit.y_variates(y[rows])])


def p_values(
    fit: Solution,
    units: Units,
    patterns: Sequence[Patterns],
    permutations: int,
    seed: Seed,
) -> Array:
    """Each correlation against the largest that chance leaves, once the earlier ones are out.

    Chance shuffles the units, gives them random signs, or gives random signs to each set of
    `patterns`. The largest p counts, so it is valid if any of these is.
    """
    u, v, rng = fit.x.basis @ fit.x_rotation, fit.y.basis @ fit.y_rotation, as_rng(seed)
    tests: list[tuple[Array, Array, Redraw]] = [(u, v, units.shuffled), (u, v, units.flipped)]
    tests += [(each.coefficients(u), each.coefficients(v), flipped) for each in patterns]
    starts = range(0, permutations, _PERMUTATIONS_PER_ITEM)
    sizes = {start: min(_PERMUTATIONS_PER_ITEM, permutations - start) for start in starts}
    reached = []
    for test in tests:
        work = partial(_times_reached, np.diagonal(u.T @ v), *test)
        found = run_batch(work, sizes, "Permuting", seed=rng, keep_going=False)
        reached.append(np.sum(list(found.values()), axis=0))
    return np.maximum.accumulate((1 + np.max(reached, axis=0)) / (1 + permutations))


def _times_reached(
    observed: Array, u: Array, v: Array, redraw: Redraw, size: int, rng: Rng
) -> Array:
    products = np.array([u.T @ redraw(v, rng) for _ in range(size)])
    reached = []
    for k, strength in enumerate(observed):
        rest = products[:, k:, k:]
        squares = rest.mT @ rest if v.shape[1] < u.shape[1] else rest @ rest.mT
        reached.append(np.sum(np.linalg.eigvalsh(squares)[:, -1] >= strength**2 - 1e-7))
    return np.array(reached)
