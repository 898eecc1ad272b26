"""Solves for rates β_ij = b_i + c_j, and for odds x_i y_j / β_ij, that give nodes their strengths.

Arrays have one row for a class as a source and one for it as a target, which are its two sides. An
undirected network has one row. The kernel's inner loops have no branches, so they are vectorised.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array, in_chunks, jit
from nxtrade_nulls.boundary import PairStates
from nxtrade_nulls.newton import TOLERANCE, Derivatives, minimize

_CLEAR_OF_ROUNDING = 1e-9
_CERTAIN = 1e280  # odds at which a probability rounds to 1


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

        def derivatives_at(point: Array) -> Derivatives:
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
            return Derivatives(gradient, error, np.where(diagonal > 0, diagonal, 1), curvature)

        with suppress(ConvergenceError):
            minimize(derivatives_at, np.append([logs, fine], size), logs=slice(logs.size))
        return best

    def _sums(self, logs: Array, rates: Rates, step: Array | None) -> Array:
        """The expected degrees and strengths and their variances, or the Hessian times `step`."""
        n_sides, n_classes = self.strengths.shape
        geometric, bend = self.degrees is None, step is not None
        if geometric:
            logs = np.clip(-rates.coarse - rates.fine, -299, 299)
        exponentiated = np.abs(logs).max(initial=0) < 300  # exp() of twice this is still finite
        steps = np.zeros((2, *logs.shape)) if step is None else step
        own, other = (
            np.array([np.exp(logs) if exponentiated else logs, *rates, *steps])[:, side].copy()
            for side in (0, -1)
        )

        def task(first: int, stop: int) -> Array:
            sums = np.zeros((2, 4, n_classes))
            sweep(
                first,
                stop,
                geometric,
                exponentiated,
                bend,
                own,
                other,
                *self.states,
                self.sizes,
                sums,
            )
            return sums

        sums = np.sum(in_chunks(task, np.full(n_classes, n_classes)), axis=0)
        return sums[:n_sides, : 2 if bend else 4].transpose(1, 0, 2)


@jit(fastmath=False)
def _rate(coarse: float, other_coarse: float, fine: float, other_fine: float) -> float:
    """Kept apart from fast arithmetic, which would add these in another order."""
    return (coarse + other_coarse) + (fine + other_fine)


@jit(fastmath={"reassoc", "contract", "nsz"})
def sweep(
    first: int,
    stop: int,
    geometric: bool,
    exponentiated: bool,
    bend: bool,
    own: Array,
    other: Array,
    kind: Array,
    states: Array,
    sizes: Array,
    sums: Array,
) -> None:
    """Add the pairs from some source classes to `sums`, which is by side, quantity and class.

    The rows of `own` and `other` hold x, the two parts of b, and the steps of ln x and b. x is a
    logarithm unless `exponentiated`, and exp(−b) for geometric weights. The quantities are degree,
    strength and their variances or, with `bend`, the changes of the first two along the steps.
    """
    n = len(sizes)
    y, coarse, fine, up_log, up_rate = other[0], other[1], other[2], other[3], other[4]
    odds, rates, terms = np.empty(n), np.empty(n), np.zeros((4, n))
    k, s, k_variance, s_variance = terms[0], terms[1], terms[2], terms[3]
    for i in range(first, stop):
        state, x = states[kind[i]], own[0, i]
        own_coarse, own_fine, own_up_log, own_up_rate = own[1, i], own[2, i], own[3, i], own[4, i]
        if exponentiated:
            for j in range(n):
                odds[j] = x * y[j]
        else:
            for j in range(n):
                odds[j] = math.exp(min(x + y[j], 600))
        alone = i if sizes[i] == 1 else -1
        for j in range(n):
            rate = _rate(own_coarse, coarse[j], own_fine, fine[j])
            possible = (state[j] >= 0) & (j != alone)
            rates[j] = (rate if rate > 0 else math.nan) if possible else 1.0
            odds[j] = (odds[j] if state[j] == 0 else _CERTAIN) if possible else 0.0

        if geometric:
            for j in range(n):
                # q / (1 − q), by the series of expm1 where q is near 1.
                r = rates[j]
                series = r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120)))))
                far = r > 0.005
                mean = (odds[j] if far else 1.0) / (1 - odds[j] if far else series)
                variance = mean * (1 + mean)
                s[j] = variance * (own_up_rate + up_rate[j]) if bend else mean
                s_variance[j] = variance
        elif bend:
            for j in range(n):
                p, empty, scale = _link(odds[j], rates[j])
                up, down = own_up_log + up_log[j], (own_up_rate + up_rate[j]) * scale
                k[j] = p * empty * (up - down)
                s[j] = p * scale * (down + empty * (down - up))
        else:
            for j in range(n):
                p, empty, scale = _link(odds[j], rates[j])
                k[j], k_variance[j] = p, p * empty
                s[j], s_variance[j] = p * scale, p * scale * scale * (1 + empty)

        for quantity in range(1 if geometric else 0, 2 if bend else 4, 2 if geometric else 1):
            term, into, size, total = terms[quantity], sums[1, quantity], sizes[i], 0.0
            itself, term[i] = term[i] * (size - 1), 0.0
            for j in range(n):
                total += sizes[j] * term[j]
                into[j] += size * term[j]
            sums[0, quantity, i] = total + itself
            into[i] += itself


@jit(fastmath=False)
def _link(odds: float, rate: float) -> tuple[float, float, float]:
    """The chances of a link and of none, and a link's mean weight. `odds` are x y."""
    share = 1 / (rate + odds)
    return odds * share, (rate if odds < _CERTAIN else 0.0) * share, 1 / rate
