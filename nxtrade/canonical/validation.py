"""Is a canonical correlation real? Held-out values and permutation tests."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.canonical.algebra import Solution, paired_correlations, solve
from nxtrade.errors import UnknownNameError
from nxtrade.network import Array
from nxtrade.parallel.batch import run_batch

_PERMUTATIONS_PER_ITEM = 100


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
        elif groups not in index.names:
            raise UnknownNameError.among(index.names, groups, "index level")
        codes = pd.factorize(index.get_level_values(groups), use_na_sentinel=False)[0]
        times = pd.factorize(index.droplevel(groups))[0] if index.nlevels > 1 else 0 * codes
        order = np.lexsort((times, codes))
        blocks = defaultdict(list)
        for rows in np.split(order, np.cumsum(np.bincount(codes))[:-1]):
            blocks[tuple(times[rows])].append(rows)
        return cls(codes, [np.array(block) for block in blocks.values()])

    def folds(self, count: int, rng: np.random.Generator) -> list[Array]:
        """The rows of at most `count` random folds, none of which splits a unit."""
        fold = (rng.permutation(self.codes.max() + 1) % count)[self.codes]
        return [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]

    def shuffle(self, rng: np.random.Generator) -> Array:
        """An order of the rows that swaps whole units, year for year."""
        order = np.empty(len(self.codes), int)
        for block in self.blocks:
            order[block] = rng.permutation(block)
        return order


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


def p_values(fit: Solution, units: Units, permutations: int, seed: Seed) -> Array:
    """Each correlation against the largest that shuffling leaves, once the earlier ones are out."""
    work = partial(
        _times_reached, fit.x.basis @ fit.x_rotation, fit.y.basis @ fit.y_rotation, units
    )
    starts = range(0, permutations, _PERMUTATIONS_PER_ITEM)
    sizes = {start: min(_PERMUTATIONS_PER_ITEM, permutations - start) for start in starts}
    reached = run_batch(work, sizes, "Permuting", seed=as_rng(seed), keep_going=False)
    return np.maximum.accumulate((1 + np.sum(list(reached.values()), axis=0)) / (1 + permutations))


def _times_reached(u: Array, v: Array, units: Units, size: int, rng: np.random.Generator) -> Array:
    shuffled = np.array([u.T @ v[units.shuffle(rng)] for _ in range(size)])
    return np.array(
        [
            np.sum(np.linalg.svdvals(shuffled[:, k:, k:])[:, 0] >= observed - 1e-12)
            for k, observed in enumerate(np.diagonal(u.T @ v))
        ]
    )
