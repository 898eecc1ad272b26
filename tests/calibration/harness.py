"""What a row of the calibration table is, and how it is measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nxtrade as nt

LEVEL = 0.05


class Rate(NamedTuple):
    share: float
    error: float


@dataclass(frozen=True)
class Row:
    """One kind of verdict.

    `trial(rng, planted)` simulates data, runs the user's whole procedure on it, fit included, and
    gives a bool for each verdict in the result: True for a departure. For an interval, True is a
    miss of the true value or, with `planted`, of 0.
    """

    verdict: str
    null: str  # the simulated data, in a few words
    planted: str  # what is added to measure power
    trial: Callable
    runs: int
    interval: bool = False
    # Ties, control of any false discovery, or taking the largest of several p, lower the size.
    may_be_low: bool = False

    def rate(self, planted, runs):
        trial = partial(_tally, self.trial, planted)
        found = nt.run_batch(trial, dict.fromkeys(range(runs)), seed=int(planted), keep_going=False)
        hits, tests = np.array(list(found.values())).T
        share = hits.sum() / tests.sum()
        # Verdicts on one data set are not independent, so the error is taken over runs.
        return Rate(share, np.linalg.norm(hits - share * tests) / tests.sum())

    @property
    def bounds(self):
        """The sizes that pass."""
        if self.interval:
            return 0, 0.08
        return (0 if self.may_be_low else 0.025), 0.075


def _tally(trial, planted, _, rng):
    verdicts = np.atleast_1d(trial(rng, planted))
    return verdicts.sum(), verdicts.size


def rows():
    """The `ROWS` of each file rows_*.py beside this one, by its subject."""
    names = sorted(path.stem for path in Path(__file__).parent.glob("rows_*.py"))
    return {name.removeprefix("rows_"): import_module(name).ROWS for name in names}
