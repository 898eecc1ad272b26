"""The sampling loop: any function from a network to an array, tallied over an ensemble's draws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from nxtrade._utils.progress import track
from nxtrade._utils.seeds import Seed
from nxtrade.kit import Array, Network, Rng, ratio
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.parallel.batch import run_batch

_MOST_SHARES = 32  # fixed, so that results do not depend on the number of workers
_BLOCK_VALUES = 200_000
_ROUNDING = 1e-12  # sums in another order differ by this much, and still tie


@dataclass(frozen=True)
class Tally:
    """For each value, what the samples in which it is defined say. It holds no sample."""

    count: Array
    total: Array  # of the differences from the observed value, which keeps large values exact
    squares: Array  # around the mean
    at_least: Array
    at_most: Array

    @classmethod
    def of(cls, samples: Array, observed: Array) -> Tally:
        """The tally of a table with one sample a row."""
        defined = np.isfinite(samples)
        excess = np.where(defined, samples - _origin(observed), 0)
        excess[np.abs(excess) <= _ROUNDING * np.abs(_origin(observed))] = 0
        count, total = defined.sum(axis=0), excess.sum(axis=0)
        deviations = np.where(defined, excess - total / np.maximum(count, 1), 0)
        at_least, at_most = (count - (beyond).sum(axis=0) for beyond in (excess < 0, excess > 0))
        return cls(count, total, np.square(deviations).sum(axis=0), at_least, at_most)

    def __add__(self, other: Tally) -> Tally:
        count = self.count + other.count
        gap = self.total / np.maximum(self.count, 1) - other.total / np.maximum(other.count, 1)
        between = gap**2 * self.count * other.count / np.maximum(count, 1)
        return Tally(
            count,
            self.total + other.total,
            self.squares + other.squares + between,
            self.at_least + other.at_least,
            self.at_most + other.at_most,
        )

    def summary(self, observed: Array) -> dict[str, Array]:
        """The columns mean, std, z and p."""
        mean = _origin(observed) + ratio(self.total, self.count)
        std = np.sqrt(ratio(self.squares, np.maximum(self.count - 1, 0)))
        std[std <= _ROUNDING * np.maximum(np.abs(mean), np.abs(_origin(observed)))] = 0
        tail = (1 + np.minimum(self.at_least, self.at_most)) / (1 + self.count)
        p = np.where(np.isfinite(observed) & (self.count > 0), np.minimum(1, 2 * tail), np.nan)
        return {"mean": mean, "std": std, "z": ratio(observed - mean, std), "p": p}


def _origin(observed: Array) -> Array:
    return np.where(np.isfinite(observed), observed, 0)


def tally_samples(
    ensemble: Ensemble,
    measure: Callable[[Network], Array],
    observed: Array,
    samples: int,
    seed: Seed = None,
    n_jobs: int | None = None,
    prefer: Literal["threads", "processes"] = "threads",
) -> Tally:
    """Draw `samples` networks in parallel, and tally `measure` of each against `observed`."""
    n_shares = min(samples, _MOST_SHARES)
    shares = {share: len(range(share, samples, n_shares)) for share in range(n_shares)}
    tallies = run_batch(
        partial(_tally_share, ensemble, measure, observed),
        shares,
        f"Sampling {ensemble.model}",
        seed=seed,
        n_jobs=n_jobs,
        prefer=prefer,
        keep_going=False,
    )
    return reduce(Tally.__add__, tallies.values())


def _tally_share(
    ensemble: Ensemble, measure: Callable[[Network], Array], observed: Array, samples: int, rng: Rng
) -> Tally:
    def block(size: int) -> Tally:
        rows = [measure(ensemble.draw(rng).remembering()) for _ in track(range(size), None)]
        return Tally.of(np.array(rows, float), observed)

    step = max(1, _BLOCK_VALUES // max(1, len(observed)))
    sizes = (min(step, samples - start) for start in range(0, samples, step))
    return reduce(Tally.__add__, map(block, sizes))
