"""The Monte Carlo test: any statistics of a network, ranked among those of its null samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate, islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade._utils.significance import LEVEL, fitted_p, least_p, q_values, samples_needed
from nxtrade.errors import caution
from nxtrade.kit import Array, Network, ratio
from nxtrade.nulls.sampling import NullSamples, Workers

Measure: TypeAlias = Callable[[Network], Any]
# Applies a function to the rows of each run of samples, and lists the results.
ForEachRun: TypeAlias = Callable[[Callable[[Iterator[Array]], Any]], list[Any]]

_COLUMNS = "observed", "mean", "std", "z", "p", "q", "fitted", "ratio", "ess"
_ROUNDING = 1e-12  # sums in another order differ by this much, and still tie
_LARGEST_FITTED_P = 0.02
_FEWEST_DISTINCT = 100
_SMALLEST_ESS = 50
_FEWEST_JUMPS = 25  # fewer pairs of consecutive samples show no autocorrelation
_SLOW = 4  # steps for each effective sample
_HASH_BITS = 9
_BLOCK_VALUES = 100_000
_MOST_STORED_VALUES = 50_000_000  # 200 MB; beyond, a second pass makes the samples again


def monte_carlo_test(
    samples: NullSamples,
    statistics: Mapping[str, Measure],
    n_jobs: int | None = None,
    prefer: Workers = "threads",
) -> pd.DataFrame:
    """Test statistics of the observed network against their null distribution.

    Args:
        samples: The observed network and its samples.
        statistics: Functions from a `Network` to a number or to an array of fixed length, by name.
            The values of one function are one family of tests, for the false discovery rate.
        n_jobs: The number of cores; by default all.
        prefer: "processes" for functions in pure Python.

    Returns:
        A row for each value, under its statistic's name, with the columns of `compare` except
        `expected`.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> samples = NullSamples.of(nt.fit(nx.path_graph(5)), 99, seed=1)
        >>> monte_carlo_test(samples, {"links": lambda H: H.n_links})[["mean", "p"]].values
        array([[4., 1.]])
    """
    observed = {name: _as_row([each], samples.observed) for name, each in statistics.items()}
    measure = partial(_as_row, list(statistics.values()))
    for_each_run = partial(samples.map_runs, measure, n_jobs=n_jobs, prefer=prefer)
    names = np.repeat(list(observed), [len(values) for values in observed.values()])
    return rank_test(samples, observed, for_each_run).set_axis(pd.Index(names, name="statistic"))


def rank_test(
    samples: NullSamples, families: Mapping[str, Array], for_each_run: ForEachRun
) -> pd.DataFrame:
    """`monte_carlo_test` of given observed values. Each sample is one row with all families."""
    observed, slices = np.concatenate(list(families.values())), slices_of(families)
    store = samples.count * len(observed) <= _MOST_STORED_VALUES
    runs, stored = zip(*for_each_run(partial(_summarise_run, observed, store)), strict=True)
    moments = reduce(Moments.__add__, runs)
    columns = _describe(observed, moments)
    columns["ess"] = _effective_size(moments, runs) if samples.exact else moments.count * 1.0

    has_tail = moments.is_continuous & (columns["ess"] >= _SMALLEST_ESS) & ~np.isnan(columns["z"])
    fitted = has_tail & (columns["p"] <= _LARGEST_FITTED_P)
    fitted_values = _fitted_p(columns, moments, fitted)

    # Fitted tails can be too light far out, where the best of many values lies. So they make a
    # discovery only if the family's largest |z| is extreme among the samples' own largest.
    to_confirm = [
        part
        for part in slices.values()
        if fitted[part].any() and has_tail[part].sum() > 1
        if (q_values(fitted_values[part]) < LEVEL).any()
    ]
    if to_confirm:
        largest = partial(_largest_z, *_pooled(moments, has_tail), to_confirm)
        if store:
            sampled = [largest(blocks) for blocks in stored]
        else:
            sampled = for_each_run(lambda rows: largest(_excess_blocks(rows, observed)))
        own = largest([np.zeros((1, len(observed)))])
        for part, count in zip(to_confirm, (np.vstack(sampled) >= own).sum(axis=0), strict=True):
            fitted[part] &= (1 + count) / (1 + samples.count) <= LEVEL

    p = np.where(fitted, fitted_values, columns["p"])
    if samples.caveat:
        caution(no_verdict(samples.caveat))
        p[:], fitted[:] = np.nan, False
    q = np.concatenate([q_values(p[part]) for part in slices.values()])
    columns |= {"p": p, "q": q, "fitted": fitted}

    table = pd.DataFrame({name: columns[name] for name in _COLUMNS})
    table.attrs = {
        "model": samples.ensemble.model,
        "samples": samples.count,
        "exact": samples.exact,
        "samples_needed": _check_samples(samples, slices, columns, moments, has_tail),
    }
    return table


def slices_of(parts: Mapping[str, Sized]) -> dict[str, slice]:
    """Where each part lies, once they are joined end to end."""
    ends = list(accumulate(map(len, parts.values())))
    return dict(zip(parts, map(slice, [0, *ends], ends), strict=True))


def no_verdict(caveat: str) -> str:
    """The caution for samples that describe, but make no test."""
    return f"The samples give no verdict here. {caveat}"


@dataclass(frozen=True)
class Moments:
    """Running moments of each value, in memory that does not grow with the number of samples.

    They are of the excess over the observed value, which keeps large counts exact. NaN is left
    out. An infinite value counts in the ranks, and makes the mean infinite.
    """

    count: Array
    total: Array
    squares: Array  # around the mean
    cubes: Array
    above: Array  # the number of samples above the observed value
    below: Array
    jumps: Array  # the squared differences between consecutive samples
    n_jumps: Array
    hashes: Array  # words by values: each sampled value sets the bit of its hash

    @classmethod
    def of(cls, excess: Array, previous: Array) -> Moments:
        """The moments of a table with a row for each sample, which follow the rows `previous`."""
        defined = ~np.isnan(excess)
        count, values = _count(defined), np.where(defined, excess, 0)
        with np.errstate(invalid="ignore"):  # infinite values
            total = values.sum(axis=0)
            deviations = np.where(defined, values - total / np.maximum(count, 1), 0)
            jumps = np.diff(excess, axis=0, prepend=previous)
        squares, moved = deviations * deviations, np.isfinite(jumps)
        jumps[~moved] = 0
        return cls(
            count,
            total,
            squares.sum(axis=0),
            np.einsum("ij,ij->j", squares, deviations),
            _count(excess > 0),
            _count(excess < 0),
            np.einsum("ij,ij->j", jumps, jumps),
            _count(moved),
            _hashes(values),
        )

    @np.errstate(invalid="ignore")
    def __add__(self, other: Moments) -> Moments:
        """Pébay's formulas for the moments of two sets together."""
        count = self.count + other.count
        mine, theirs = self.count / np.maximum(count, 1), other.count / np.maximum(count, 1)
        gap = other.mean - self.mean
        between = gap**2 * self.count * theirs
        skew = between * (mine - theirs) + 3 * (mine * other.squares - theirs * self.squares)
        return Moments(
            count,
            self.total + other.total,
            self.squares + other.squares + between,
            self.cubes + other.cubes + gap * skew,
            self.above + other.above,
            self.below + other.below,
            self.jumps + other.jumps,
            self.n_jumps + other.n_jumps,
            self.hashes | other.hashes,
        )

    @property
    def mean(self) -> Array:
        """The mean excess, or 0 without samples."""
        return self.total / np.maximum(self.count, 1)

    @property
    def variance(self) -> Array:
        """The sample variance."""
        return ratio(self.squares, np.maximum(self.count - 1, 0))

    @property
    def beyond(self) -> Array:
        """How many samples reach the observed value, on its rarer side."""
        return self.count - np.maximum(self.above, self.below)

    @property
    def is_continuous(self) -> Array:
        """Whether the samples hold enough distinct values for a tail to be fitted."""
        return np.bitwise_count(self.hashes).sum(axis=0) >= _FEWEST_DISTINCT


def excess_over(observed: Array, table: Array) -> Array:
    """The samples minus the observed values, with 0 for a tie. An infinite one is not taken off."""
    origin = _origin(observed)
    excess = table - origin
    excess[np.abs(excess) <= _ROUNDING * np.abs(origin)] = 0
    return excess


def _origin(observed: Array) -> Array:
    return np.where(np.isfinite(observed), observed, 0)


def _as_row(statistics: Iterable[Measure], network: Network) -> Array:
    return np.concatenate([np.atleast_1d(each(network)) for each in statistics], dtype=float)


def _count(table: Array) -> Array:
    return table.sum(axis=0, dtype=np.int32)


def _excess_blocks(rows: Iterator[Array], observed: Array) -> Iterator[Array]:
    while block := list(islice(rows, max(1, _BLOCK_VALUES // max(1, len(observed))))):
        yield excess_over(observed, np.array(block, float))


def _summarise_run(observed: Array, store: bool, rows: Iterator[Array]) -> tuple[Moments, list]:
    """The moments of consecutive samples and, if they are to be stored, their excess."""
    total, previous, stored = None, np.empty((0, len(observed))), []
    infinite = np.flatnonzero(np.isinf(observed))
    for excess in _excess_blocks(rows, observed):
        moments = Moments.of(excess, previous)
        # Every sample that is not equal to an infinite observed value lies on one side of it.
        moments.above[infinite] = _count(excess[:, infinite] > observed[infinite])
        moments.below[infinite] = _count(excess[:, infinite] < observed[infinite])
        total, previous = moments if total is None else total + moments, excess[-1:]
        if store:
            stored.append(_single_precision(excess))
    assert total is not None
    return total, stored


@np.errstate(invalid="ignore")
def _describe(observed: Array, moments: Moments) -> dict[str, Array]:
    """The columns that need no fitted tail. `p` is the two-sided rank p-value."""
    mean = _origin(observed) + ratio(moments.total, moments.count)
    std = np.sqrt(moments.variance)
    std[std <= _ROUNDING * np.maximum(np.abs(mean), np.abs(_origin(observed)))] = 0
    p = np.minimum(1, 2 * (1 + moments.beyond) / (1 + moments.count))
    p[np.isnan(observed) | (moments.count == 0)] = np.nan
    z = np.where(np.isfinite(observed), ratio(observed - mean, std), np.nan)
    columns = {"observed": observed, "mean": mean, "std": std}
    return columns | {"ratio": ratio(observed, mean), "z": z, "p": p}


@np.errstate(invalid="ignore")
def _effective_size(moments: Moments, runs: Iterable[Moments]) -> Array:
    """The number of independent samples that would give as precise a mean.

    The autocorrelation time is (1 + ρ) / (1 − ρ), where ρ is the correlation of consecutive
    samples. A slower drift shows in the means of the runs, whose spread gives a lower bound.
    """
    from scipy.special import chdtri

    variance, runs = moments.variance, list(runs)
    jump = np.maximum(ratio(moments.jumps, moments.n_jumps), 1e-12 * variance)  # 2 (1 − ρ) variance
    between = sum(run.count * (run.mean - moments.mean) ** 2 for run in runs)
    drift = ratio(between, variance) / chdtri(max(len(runs) - 1, 1), 0.01)
    time = np.fmax(np.fmax(ratio(4 * variance, jump) - 1, drift), 1)
    known = (variance > 0) & (moments.n_jumps >= _FEWEST_JUMPS)
    return np.where(known, np.maximum(moments.count / time, 1).round(), np.nan)


def _fitted_p(columns: Mapping[str, Array], moments: Moments, where: Array) -> Array:
    """The rank p-values, with those of a fitted tail in their place `where`."""
    count, ess, p = moments.count[where], columns["ess"][where], columns["p"].copy()
    skewness = moments.cubes[where] * np.sqrt(count) / moments.squares[where] ** 1.5
    least = least_p(moments.beyond[where], count)
    p[where] = np.maximum(fitted_p(columns["z"][where], skewness, ess), least)
    return p


@np.errstate(invalid="ignore")
def _pooled(moments: Moments, where: Array) -> tuple[Array, Array]:
    """The mean and spread of the samples with the observed value, which keeps them exchangeable."""
    mean = moments.total / (moments.count + 1)
    squares = moments.squares + moments.mean * mean
    return mean, np.where(where, np.sqrt(ratio(squares, moments.count)), np.nan)


@np.errstate(invalid="ignore")
def _largest_z(mean: Array, std: Array, parts: list[slice], blocks: Iterable[Array]) -> Array:
    """The largest |z| of each sample (row) in each family (column)."""
    scores = (np.abs(_single_precision(excess) - mean) / std for excess in blocks)
    largest = [[np.fmax.reduce(z[:, part], axis=1, initial=0) for part in parts] for z in scores]
    return np.concatenate(largest, axis=1).T


def _check_samples(
    samples: NullSamples,
    families: Mapping[str, slice],
    columns: Mapping[str, Array],
    moments: Moments,
    has_tail: Array,
) -> int:
    """Caution about infinite values and too few samples, and say how many samples would do."""
    needed, infinite, slow, beyond = {}, [], [], moments.beyond
    for name, part in families.items():
        count, q, ess = moments.count[part], columns["q"][part], columns["ess"][part]
        if np.isinf(columns["observed"][part]).any() or not np.isfinite(moments.total[part]).all():
            infinite.append(name)
        if not (varies := (columns["std"][part] > 0) & ~np.isnan(q)).any():
            continue
        # How many consecutive samples are worth one, in the slowest tenth of the values.
        thinning = int(np.quantile(np.fmax(count / ess, 1)[varies], 0.9))
        if thinning >= _SLOW and samples.count < thinning * _SMALLEST_ESS:
            slow.append(name)
            needed[name] = thinning * _SMALLEST_ESS
        # Without a fitted tail, p has a floor. That matters if a value sits on it, or if nothing
        # was found and no value could have had a tail.
        on_floor = (beyond[part] == 0) & ~columns["fitted"][part] & (q >= LEVEL)
        if on_floor.any() or not (has_tail[part].any() or (q < LEVEL).any()):
            defined = count[on_floor].min(initial=samples.count) / samples.count
            enough = math.ceil(samples_needed(np.isfinite(q).sum()) / defined)
            needed[name] = max(enough, needed.get(name, 0))

    most = max(needed.values(), default=samples.count)
    if infinite:
        caution(
            f"Some values of {some(infinite, 3)} are infinite, in the network or in its samples. "
            "They count in p, which uses ranks, but they leave z undefined."
        )
    if slow:
        caution(
            f"The chain mixes slowly for {some(slow, 3)}: {samples.count:,} samples are too few, "
            f"as their effective number (ess) is below {_SMALLEST_ESS}. p is valid but has little "
            f"power, and the mean and z are rough. Draw {most:,}."
        )
    if short := [name for name in needed if needed[name] > samples.count and name not in slow]:
        caution(
            f"{samples.count:,} samples are too few for a lone departure to reach q < {LEVEL} in "
            f"{some(short, 3)}, where no tail can be fitted. A large q there may not mean that "
            f"nothing departs. Draw {most:,}."
        )
    return most


@np.errstate(over="ignore")
def _single_precision(table: Array) -> Array:
    return table.astype(np.float32, copy=False)


def _hashes(table: Array) -> Array:
    """The bits set in a column never outnumber its values that differ in single precision."""
    bits: Array = _single_precision(table).view(np.uint32)
    bits = (bits ^ bits >> 15) * np.uint32(0x9E3779B1) >> 32 - _HASH_BITS
    n_words, width = 2**_HASH_BITS // 64, table.shape[1]
    words = np.zeros(n_words * width, np.uint64)
    places, masks = (bits >> 6) * np.intp(width) + np.arange(width), np.uint64(1) << (bits & 63)
    for place, mask in zip(places, masks, strict=True):
        words[place] |= mask
    return words.reshape(n_words, width)
