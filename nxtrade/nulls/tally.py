"""What many samples say of each value, in memory that does not grow with their number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nxtrade._utils.significance import fitted_p, least_p
from nxtrade.kit import Array, ratio

_ROUNDING = 1e-12  # sums in another order differ by this much, and still tie
_LARGEST_FITTED_P = 0.02
_FEWEST_DISTINCT = 100
_WORDS = 16


@dataclass(frozen=True)
class Tally:
    """For each value, what the samples in which it is defined say."""

    count: Array
    total: Array  # of the differences from the observed value, which keeps large values exact
    squares: Array  # around the mean
    cubes: Array
    at_least: Array
    at_most: Array
    seen: Array  # words by values: each sampled value sets the bit of its hash

    @classmethod
    def of(cls, samples: Array, observed: Array) -> Tally:
        """The tally of a table with one sample a row."""
        defined = np.isfinite(samples)
        excess = np.where(defined, samples - _origin(observed), 0)
        excess[np.abs(excess) <= _ROUNDING * np.abs(_origin(observed))] = 0
        count, total = defined.sum(axis=0), excess.sum(axis=0)
        deviations = np.where(defined, excess - total / np.maximum(count, 1), 0)
        squares = deviations * deviations
        at_least, at_most = count - (excess < 0).sum(axis=0), count - (excess > 0).sum(axis=0)
        moments = squares.sum(axis=0), np.einsum("ij,ij->j", squares, deviations)
        return cls(count, total, *moments, at_least, at_most, _hashes(excess))

    def __add__(self, other: Tally) -> Tally:
        """Pébay's formulas for the moments of two sets together."""
        count = self.count + other.count
        mine, theirs = self.count / np.maximum(count, 1), other.count / np.maximum(count, 1)
        gap = other.total / np.maximum(other.count, 1) - self.total / np.maximum(self.count, 1)
        between = gap**2 * self.count * theirs
        lean = between * (mine - theirs) + 3 * (mine * other.squares - theirs * self.squares)
        return Tally(
            count,
            self.total + other.total,
            self.squares + other.squares + between,
            self.cubes + other.cubes + gap * lean,
            self.at_least + other.at_least,
            self.at_most + other.at_most,
            self.seen | other.seen,
        )

    def summary(self, observed: Array) -> dict[str, Array]:
        """The columns mean, std, z, p and fitted."""
        mean = _origin(observed) + ratio(self.total, self.count)
        std = np.sqrt(ratio(self.squares, np.maximum(self.count - 1, 0)))
        std[std <= _ROUNDING * np.maximum(np.abs(mean), np.abs(_origin(observed)))] = 0
        z = ratio(observed - mean, std)
        tail = (1 + self.beyond) / (1 + self.count)
        p = np.where(np.isfinite(observed) & (self.count > 0), np.minimum(1, 2 * tail), np.nan)
        fitted = (p <= _LARGEST_FITTED_P) & self.fine_grained & np.isfinite(z)
        skewness = self.cubes[fitted] * np.sqrt(self.count[fitted]) / self.squares[fitted] ** 1.5
        least = least_p(self.beyond[fitted], self.count[fitted])
        p[fitted] = np.maximum(fitted_p(z[fitted], skewness, self.count[fitted]), least)
        return {"mean": mean, "std": std, "z": z, "p": p, "fitted": fitted}

    @property
    def beyond(self) -> Array:
        """How many samples reach the observed value, on its rarer side."""
        return np.minimum(self.at_least, self.at_most)

    @property
    def fine_grained(self) -> Array:
        """Whether the samples hold enough distinct values for a tail to be fitted."""
        return np.bitwise_count(self.seen).sum(axis=0) >= _FEWEST_DISTINCT


def _origin(observed: Array) -> Array:
    return np.where(np.isfinite(observed), observed, 0)


def _hashes(table: Array) -> Array:
    """The bits set in a column never outnumber its values that differ in single precision."""
    with np.errstate(over="ignore"):
        bits: Array = table.astype(np.float32).view(np.uint32)
    bits = (bits ^ bits >> 15) * np.uint32(0x9E3779B1) >> 22
    width = table.shape[1]
    seen = np.zeros(_WORDS * width, np.uint64)
    places, masks = (bits >> 6) * np.intp(width) + np.arange(width), np.uint64(1) << (bits & 63)
    for place, mask in zip(places, masks, strict=True):
        seen[place] |= mask
    return seen.reshape(_WORDS, width)
