"""What a row of the calibration table is, and how it is measured."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nxtrade as nt

LEVEL = 0.05
# A test without power reaches this e-value at most once in as many tries (Ville's inequality).
EVIDENCE_OF_POWER = 100
# A coin that ignores the data has the right size. So a row that misses its realistic effect must
# find a gross one, as a positive control. That is never shown as power.
CONTROL = 3


def departs(p):
    """A verdict for each p-value or q-value. One that is withheld, as NaN, gives none."""
    p = np.atleast_1d(np.asarray(p, dtype=float))
    return p[~np.isnan(p)] <= LEVEL


class Rate(NamedTuple):
    share: float  # of the verdicts given; NaN if none was
    error: float
    withheld: float  # the share of runs without a verdict

    @classmethod
    def of(cls, runs):
        hits, tests = np.array([(run.sum(), run.size) for run in runs]).T
        if not tests.any():
            return cls(math.nan, math.nan, 1.0)
        share = hits.sum() / tests.sum()
        # Verdicts on one data set are not independent, so the error is taken over runs.
        return cls(share, np.linalg.norm(hits - share * tests) / tests.sum(), np.mean(tests == 0))


@dataclass(frozen=True)
class Row:
    """One kind of verdict.

    `trial(rng, planted)` makes data, runs the user's whole procedure on it, fit included, and
    gives a bool for each verdict in the result: True for a departure. It leaves out a verdict
    whose p is withheld, as `departs` does. For an interval, True is a miss of the true value
    or, with `planted`, of 0. `planted` is 0 for no effect and 1 for the realistic one. A row
    without power also gets CONTROL, by which it multiplies a count, a share or a logarithm, or
    for which it takes real data that are known to depart.
    """

    verdict: str
    null: str  # the data, in a few words
    planted: str | None  # what is added to measure power; None if nothing is
    trial: Callable
    runs: int
    _: KW_ONLY
    interval: bool = False
    # Ties, control of any false discovery, or taking the largest of several p, lower the size.
    may_be_low: bool = False
    placebo: bool = False  # real data, from real.py, with a made-up cause
    withheld: bool = False  # no run may give a verdict
    no_power: bool = False  # the planted effect is missed, or only barely found
    size_only: bool = False  # the control is missed too, so a coin would pass

    def verdicts(self, planted, runs):
        """The verdicts of each run in turn. A short series is the start of a longer one."""
        for seed in np.random.SeedSequence(planted).spawn(runs):
            with nt.batches(n_jobs=1):
                found = self.trial(np.random.default_rng(seed), planted)
            yield np.atleast_1d(found)

    @property
    def planted_runs(self):
        return max(30, self.runs // 5)

    def finds_control(self):
        return self.size_only or has_power(self.verdicts(CONTROL, self.planted_runs))

    @property
    def bounds(self):
        """The sizes that pass."""
        if self.interval:
            return 0, 0.08
        return (0 if self.may_be_low or self.placebo else 0.025), 0.075


def has_power(runs):
    """Whether departures are clearly more common than the level. Stops once they are.

    This is a sequential test by betting (Waudby-Smith and Ramdas 2024), averaged over a few
    stakes. It holds however the verdicts within a run depend on each other.
    """
    stakes = np.array([0.2, 0.5, 0.95]) / LEVEL
    e_values = np.ones(len(stakes))
    for run in runs:
        if run.size:
            e_values *= 1 + stakes * (run.mean() - LEVEL)
        if e_values.mean() >= EVIDENCE_OF_POWER:
            return True
    return False


def subjects():
    """The names of the files rows_*.py beside this one."""
    paths = Path(__file__).parent.glob("rows_*.py")
    return sorted(path.stem.removeprefix("rows_") for path in paths)


def rows(subject):
    return import_module(f"rows_{subject}").ROWS
