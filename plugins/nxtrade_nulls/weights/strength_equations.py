"""Solves for rates β_ij = b_i + c_j, and for odds x_i y_j / β_ij, that give nodes their strengths.

Arrays have two sides, a class as a source and as a target. An undirected network has one.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array, in_chunks
from nxtrade_nulls.newton import TOLERANCE, Slope, minimize
from nxtrade_nulls.weights.strength_sums import sweep

_CLEAR_OF_ROUNDING = 1e-9


class Rates(NamedTuple):
    """b and c by side and class, each as the sum of a `coarse` and a `fine` part.

    The rate of a very heavy link can be a tiny difference between a large b and a large −c. The
    coarse parts then cancel exactly, and the fine parts keep all its digits.
    """

    coarse: Array
    fine: Array

    def between(self, first: Array, second: Array) -> Array:
        coarse = self.coarse[0, first] + self.coarse[-1, second]
        return coarse + (self.fine[0, first] + self.fine[-1, second])


class PairStates(NamedTuple):
    """Whether a link between two classes is impossible (−1), free (0) or certain (1).

    Classes of one `kind` share a row of the `table`, which has a column for each class.
    """

    kind: Array
    table: Array

    def between(self, first: Array, second: Array) -> Array:
        return self.table[self.kind[first], second]


class Solution(NamedTuple):
    logs: Array  # ln x and ln y
    rates: Rates
    error: float


@dataclass(frozen=True)
class StrengthEquations:
    """`strengths` and `degrees` are by side and class. Weights are geometric without `degrees`."""

    sizes: Array
    states: PairStates
    strengths: Array
    degrees: Array | None = None

    def solve(self, logs: Array, rates: Array) -> Solution:
        """From a rough start. Where rounding stalls the fit, it goes on with a coarse part."""
        best = self._improve(logs, rates, 0 * rates, 0.0)
        if best.error > _CLEAR_OF_ROUNDING:
            logs, ends, heaviest = best.logs, best.rates.fine, self.strengths.sum(axis=0).argmax()
            ends = ends - ends[:, [heaviest]] + ends[:, heaviest].mean()  # now its b equals its c
            size = abs(ends[0, heaviest])
            # Set against each other the classes with large parameters, or the heaviest and all.
            as_found = np.sign(ends) * (np.abs(ends) >= size / 2)
            star = np.ones_like(ends)
            star[:, heaviest] = -1
            for signs in as_found, star:
                again = self._improve(logs, ends - size * signs, signs, size)
                best = min(best, again, key=lambda solution: solution.error)
                if best.error <= _CLEAR_OF_ROUNDING:
                    break
        if not best.error <= TOLERANCE:
            raise ConvergenceError(
                f"The fit did not converge: a constraint is still missed by {best.error:.3g}."
            )
        return best

    def _improve(self, logs: Array, fine: Array, signs: Array, size: float) -> Solution:
        """The best point that Newton's method reaches. The coarse parts are `size` × `signs`.

        `size` is one more parameter. It moves only the light links, which the others cannot do
        without losing them in the rounding of the heavy ones.
        """
        shape = 2, *logs.shape
        wanted = np.array([0 * logs if self.degrees is None else self.degrees, self.strengths])
        units = np.array([np.ones_like(logs), np.where(self.strengths > 0, self.strengths, 1)])
        along, counts = np.array([0 * signs, signs]), np.ones(shape) * self.sizes
        noise = 1e-14 * np.sum(counts * np.abs(along) * wanted)
        free = np.ones(shape)
        if signs.any():  # `size` takes the place of the heaviest class's own parameters
            free[1, :, self.strengths.sum(axis=0).argmax()] = 0
        best = Solution(logs, Rates(size * signs, fine), np.inf)

        def slope_at(point: Array) -> Slope:
            nonlocal best
            logs, fine = point[:-1].reshape(shape)
            rates = Rates(point[-1] * signs, fine)
            expected, variance = np.split(self._sums(logs, rates, None), 2)
            miss = expected - wanted
            miss[1] *= -1  # a higher rate lowers the weights
            error = np.abs(miss / units).max(initial=0)
            if error < best.error:
                best = Solution(logs, rates, error)
            pull = np.sum(counts * miss * along)
            cross = counts * self._sums(logs, rates, along) if signs.any() else along
            bend = np.sum(cross * along)

            def curvature(step: Array) -> Array:
                ends = free * step[:-1].reshape(shape)
                bent = counts * self._sums(logs, rates, ends) + step[-1] * cross
                return np.append(free * bent, np.sum(cross * ends) + step[-1] * bend)

            gradient = np.append(free * counts * miss, 0 if abs(pull) < noise else pull)
            diagonal = np.append(counts * variance, bend)
            return Slope(gradient, error, np.where(diagonal > 0, diagonal, 1), curvature)

        with suppress(ConvergenceError):
            minimize(slope_at, np.append([logs, fine], size), logs=slice(logs.size))
        return best

    def _sums(self, logs: Array, rates: Rates, step: Array | None) -> Array:
        """The expected degrees and strengths and their variances, or the Hessian times `step`."""
        n_sides, n_classes = self.strengths.shape
        geometric, bend = self.degrees is None, step is not None
        if geometric:
            logs = np.clip(-rates.coarse - rates.fine, -299, 299)
        tame = np.abs(logs).max(initial=0) < 300  # exp() of twice this is still finite
        steps = np.zeros((2, *logs.shape)) if step is None else step
        own, other = (
            np.array([np.exp(logs) if tame else logs, *rates, *steps])[:, side].copy()
            for side in (0, -1)
        )

        def task(first: int, stop: int) -> Array:
            sums = np.zeros((2, 4, n_classes))
            sweep(first, stop, geometric, tame, bend, own, other, *self.states, self.sizes, sums)
            return sums

        sums = np.sum(in_chunks(task, np.full(n_classes, n_classes)), axis=0)
        return sums[:n_sides, : 2 if bend else 4].transpose(1, 0, 2)
