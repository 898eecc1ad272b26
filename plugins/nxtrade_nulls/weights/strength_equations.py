"""Solves for rates β_ij = b_i + c_j, and for odds x_i y_j / β_ij, that give nodes their strengths.

Arrays have two sides, a class as a source and as a target. An undirected network has one.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_nulls.newton import Slope, minimize


class Rates(NamedTuple):
    """b and c by side and class, and a `shift` for the pairs that do not touch the class `hub`.

    If a hub has nearly all the weight, its b is nearly minus everyone else's, and rounding ruins
    their sum. So its b and c are then held at 0, and the shift takes their place.
    """

    ends: Array
    hub: int = -1
    shift: float = 0.0

    def between(self, first: Array, second: Array) -> Array:
        apart = (first != self.hub) & (second != self.hub)
        return self.ends[0, first] + self.ends[-1, second] + self.shift * apart


@dataclass(frozen=True)
class StrengthEquations:
    """Arrays are by side and class, but `sizes`. Weights are geometric without `degrees`.

    Levels say which pairs are certain, free or impossible, as in `Odds`. `apart` is the weight
    of the links that do not touch the hub of the rates, if they have one.
    """

    sizes: Array
    levels: Array
    strengths: Array
    degrees: Array | None = None
    apart: float = 0.0

    def solve(self, logs: Array, start: Rates) -> tuple[Array, Rates, float]:
        """ln x and ln y, the rates and the largest error, from a start for the first two."""
        shape, hub = (2, *logs.shape), start.hub
        wanted = np.array([0 * logs if self.degrees is None else self.degrees, self.strengths])
        units = np.array([np.ones_like(logs), np.where(self.strengths > 0, self.strengths, 1)])
        # A higher rate lowers the weights. The last parameter is the shift.
        signs, counts = np.ones(shape), np.ones(shape) * self.sizes
        signs[1], counts[1][:, np.arange(len(self.sizes)) == hub] = -1, 0
        wanted, units = np.append(wanted, self.apart), np.append(units, self.apart or np.inf)
        signs, counts = np.append(signs, -1), np.append(counts, hub >= 0)

        def slope_at(point: Array) -> Slope:
            expected, variance, _ = self._sums(point, 0 * point, hub)
            miss = (expected - wanted) * signs
            return Slope(
                counts * miss,
                np.abs(miss / units).max(),
                np.where(counts * variance > 0, counts * variance, 1),
                lambda step: counts * self._sums(point, step, hub)[2],
            )

        point = np.append([logs, start.ends], start.shift)
        point, error = minimize(slope_at, point, logs=slice(logs.size))
        logs, ends = point[:-1].reshape(shape)
        return logs, Rates(ends, hub, point[-1]), error

    def _sums(self, point: Array, step: Array, hub: int) -> Array:
        """For each parameter: its expected sum, the variance, and the Hessian times `step`."""
        n_sides, n_classes = self.strengths.shape
        logs, ends, *steps = np.reshape([point[:-1], step[:-1]], (4, n_sides, n_classes))
        logs = -ends if self.degrees is None else logs
        tame = np.abs(logs).max(initial=0) < 300  # exp() of twice this is still finite
        table = np.stack([np.exp(logs) if tame else logs, ends, *steps], axis=-1)
        sums = np.empty((n_sides, n_classes, 9))

        def task(first: int, stop: int) -> None:
            for side in range(n_sides):
                levels = self.levels[[side, 1 - side]] * (1 - 2 * side)
                pairs = table[side], table[-1 - side], levels, self.sizes, hub, point[-1], step[-1]
                _sweep(first, stop, self.degrees is None, tame, *pairs, sums[side])

        in_chunks(task, np.full(n_classes, 4 * n_classes))
        by_class = sums[:, :, :6].transpose(2, 0, 1).reshape(3, 2 * logs.size)
        return np.column_stack([by_class, (self.sizes @ sums[:, :, 6:]).sum(axis=0) / 2])


@jit
def _sweep(
    first: int,
    stop: int,
    geometric: bool,
    tame: bool,
    own: Array,
    other: Array,
    levels: Array,
    sizes: Array,
    hub: int,
    shift: float,
    up_shift: float,
    sums: Array,
) -> None:
    """A class's row holds x (or ln x, unless `tame`), b, and the steps of ln x and b.

    For geometric weights, x is exp(−b).
    """
    for i in range(first, stop):
        k = s = k_variance = s_variance = k_bent = s_bent = 0.0
        apart_s = apart_variance = apart_bent = 0.0
        for j in range(len(sizes)):
            count, gap = sizes[j] - (i == j), levels[0, i] - levels[1, j]
            if gap < 0 or count == 0:
                continue
            apart = i != hub and j != hub
            rate = own[i, 1] + other[j, 1] + apart * shift
            if rate <= 0:
                s = math.nan
                break
            up_odds, up_rate = own[i, 2] + other[j, 2], own[i, 3] + other[j, 3] + apart * up_shift
            if geometric:
                if tame and hub < 0 and rate > 0.01:  # far quicker, and q is not near 1
                    q = own[i, 0] * other[j, 0]
                    mean = q / (1 - q)
                else:
                    mean = 1 / math.expm1(rate)
                variance, covariance = mean * (1 + mean), 0.0
            else:
                scale, p, empty = 1 / rate, 1.0, 0.0
                if gap == 0:
                    x, y = own[i, 0], other[j, 0]
                    odds = scale * (x * y if tame else math.exp(min(x + y, 600)))
                    empty = 1 / (1 + odds)
                    p = odds * empty
                mean = p * scale
                variance, covariance = mean * scale * (1 + empty), mean * empty
                k += count * p
                k_variance += count * p * empty
                k_bent += count * (p * empty * up_odds - covariance * up_rate)
            bent = variance * up_rate - covariance * up_odds
            s += count * mean
            s_variance += count * variance
            s_bent += count * bent
            if apart:
                apart_s += count * mean
                apart_variance += count * variance
                apart_bent += count * bent
        totals = k, s, k_variance, s_variance, k_bent, s_bent, apart_s, apart_variance, apart_bent
        for column, total in enumerate(totals):
            sums[i, column] = total
