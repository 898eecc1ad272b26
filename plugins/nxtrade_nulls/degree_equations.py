"""Solves for log-odds a_i + b_j + ω that give each class of nodes its expected degrees."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nxtrade.kit import Array, in_chunks, jit
from nxtrade_nulls.newton import TOLERANCE, Derivatives, minimize

_WIDEST = 300.0  # exp() of twice this is still finite
_MOST_TURNS, _MOST_POINTS = 30, 200


class Pairs(NamedTuple):
    """A set of ordered pairs of classes, such as those that are left to chance.

    Attributes:
        sizes: The number of nodes in each class.
        kind: A number for each class. Sources of one kind have the same targets.
        holds: A table of kinds by target classes.
        block: Each class's block, numbered from 0. Sources of one kind share it.
    """

    sizes: Array
    kind: Array
    holds: Array
    block: Array

    def partners(self) -> tuple[Array, Array]:
        """The number of targets and the number of sources of a node of each class."""
        itself = self.holds[self.kind, np.arange(len(self.kind))]
        targets = (self.holds @ self.sizes)[self.kind]
        sources = np.bincount(self.kind, self.sizes, len(self.holds)) @ self.holds
        return targets - itself, sources - itself

    def odds(self, a: Array, b: Array, between: Array | None = None) -> "OddsTable":
        """The odds exp(a_i + b_j + between[block_i, block_j]) of these pairs."""
        targets = np.where(self.holds, b, -np.inf)
        if between is not None:
            block_of_kind = np.zeros(len(self.holds), np.intp)
            block_of_kind[self.kind] = self.block
            targets += between[np.ix_(block_of_kind, self.block)]
        return OddsTable(self, a, targets)


class Margins(NamedTuple):
    """The sums of a table of pairs of nodes, for a node of each class."""

    out: Array
    into: Array  # by the sources' block, then by class


class OddsTable:
    """The table of odds between classes, which is never stored."""

    def __init__(self, pairs: Pairs, a: Array, targets: Array) -> None:
        self._pairs, band = pairs, pairs.kind
        self._own = expit(a + targets[band, np.arange(len(a))])
        if np.abs(a).max() > _WIDEST / 2:
            # Nearly nested networks have parameters beyond exp(). Rows far from 0 are shifted back.
            shifts = np.round(a / _WIDEST) * _WIDEST
            _, first, band = np.unique(band + 1j * shifts, return_index=True, return_inverse=True)
            a, targets = a - shifts, targets[pairs.kind[first]] + shifts[first, None]
        self._odds = np.exp(a), np.exp(np.minimum(targets, _WIDEST)), band

    def sums(self, of_source: Array, of_target: Array) -> tuple[Margins, Margins]:
        """The margins of p and of p(1 − p), each weighted by a value of the pair's other end.

        `of_source` is by class, and `of_target` is a table of the source's block by class.
        """
        sizes, block, n = self._pairs.sizes, self._pairs.block, len(of_source)
        weights = sizes * of_source, sizes * of_target
        out = np.empty((2, n))

        def task(first: int, stop: int) -> Array:
            into = np.zeros((2, *of_target.shape))
            _sweep(first, stop, *self._odds, block, *weights, out, into)
            return into

        # A chunk has a table of blocks by classes to itself, so many blocks get few chunks.
        first, *rest = in_chunks(task, np.full(n, n // (8 * len(of_target)) + 1))
        into = sum(rest, first)
        # The sweep also pairs each node with itself.
        own, itself = np.array([self._own, self._own * (1 - self._own)]), (block, np.arange(n))
        out -= own * of_target[itself]
        into[:, *itself] -= own * of_source
        return Margins(out[0], into[0]), Margins(out[1], into[1])


@dataclass(frozen=True)
class DegreeEquations:
    """What the free pairs must add up to.

    Attributes:
        out, into: The degrees of a node of each class.
        between: The number of arcs from each block to each, or None to leave it open.
    """

    pairs: Pairs
    out: Array
    into: Array
    between: Array | None = None

    def solve(self, aim: float) -> tuple[Array, Array, Array | None, float]:
        """a, b, ω and the largest error."""
        if not (self._partners.any() or self._degrees.any()):
            return *self._unpack(np.zeros(len(self._goal[0]))), 0.0
        found = self._solve_by_turns(aim) or minimize(self._derivatives_at, self._start(), aim)
        return *self._unpack(found[0]), found[1]

    def _solve_by_turns(self, aim: float) -> tuple[Array, float] | None:
        """Fit the sources and the targets in turn, in a time that follows the number of classes.

        It pays only with many classes. It needs every sender to be free to link to every receiver,
        and gives up near the boundary.
        """
        sizes, degrees = self.pairs.sizes, self._degrees.reshape(2, -1)
        able = degrees > 0
        partners = able * ((able @ sizes)[:, None] - able)[::-1]
        if len(sizes) < _MOST_POINTS or self.between is not None:
            return None
        if np.any(partners.ravel() != self._partners):
            return None
        x, y = odds = degrees / np.sqrt(sizes @ degrees[0])
        for _ in range(_MOST_TURNS):
            error = max(_turn(x, y, sizes, degrees[0]), _turn(y, x, sizes, degrees[1]))
            if not np.all(odds[able] > 0):
                break
            if error <= aim:
                return np.log(np.where(able, odds, 1)).ravel(), error
        return None

    @cached_property
    def _members(self) -> Array:
        """The number of nodes of each class in each block."""
        block = self.pairs.block
        return self.pairs.sizes[:, None] * (block[:, None] == np.arange(block.max() + 1))

    @cached_property
    def _partners(self) -> Array:
        return np.concatenate(self.pairs.partners())

    @cached_property
    def _degrees(self) -> Array:
        degrees = np.concatenate([self.out, self.into])
        # Given degrees can leave a rounding error to a node that has no free pair.
        return np.where((self._partners > 0) | (np.abs(degrees) > TOLERANCE), degrees, 0)

    def _unpack(self, point: Array) -> tuple[Array, Array, Array | None]:
        n = len(self.out)
        between = None if self.between is None else point[2 * n :].reshape(self.between.shape)
        return point[:n], point[n : 2 * n], between

    def _pack(self, margins: Margins) -> Array:
        """The sums that the constraints fix, in the order of the parameters."""
        sizes = self.pairs.sizes
        parts = [sizes * margins.out, sizes * margins.into.sum(axis=0)]
        if self.between is not None:
            parts.append((margins.into @ self._members).ravel())
        return np.concatenate(parts)

    @cached_property
    def _goal(self) -> tuple[Array, Array]:
        """The sums to meet, and the number of nodes that share a miss in each."""
        sizes = self.pairs.sizes
        both = np.tile(sizes, 2)
        sums, shares = [both * self._degrees], [both]
        if self.between is not None:
            block_sizes = self._members.sum(axis=0)
            sums.append(self.between.ravel())
            shares.append(np.maximum.outer(block_sizes, block_sizes).ravel())
        return np.concatenate(sums), np.concatenate(shares)

    def _derivatives_at(self, point: Array) -> Derivatives:
        (goal, shares), ones = self._goal, np.ones(self._members.T.shape)
        table = self.pairs.odds(*self._unpack(point))
        expected, variance = table.sums(ones[0], ones)

        def curvature(step: Array) -> Array:
            da, db, between = self._unpack(step)
            of_target = db[None] if between is None else db + between[:, self.pairs.block]
            far = table.sums(da, of_target)[1]
            bent = Margins(far.out + variance.out * da, far.into + variance.into * of_target)
            return self._pack(bent)

        miss = self._pack(expected) - goal
        diagonal = np.maximum(self._pack(variance), 1e-12 * shares)
        return Derivatives(miss, np.abs(miss / shares).max(), diagonal, curvature)

    def _start(self) -> Array:
        """Exact for a sparse graph without hubs, and for the complement of one."""
        both = np.tile(self.pairs.sizes, 2)
        linked, empty = np.maximum([self._degrees, self._partners - self._degrees], 1e-12)
        start = np.log(linked / empty) - np.log(both @ linked / (both @ empty)) / 2
        start[self._partners == 0] = 0
        return np.append(start, np.zeros(len(self._goal[0]) - len(start)))


@jit(fastmath={"reassoc", "contract", "nsz"})
def _turn(x: Array, y: Array, sizes: Array, degrees: Array) -> float:
    """Move each x_i towards its degree, and return the largest miss before the move.

    The degree is x_i f(x_i), less the node's pair with itself, where f(x) = Σ y_j / (1 + x y_j).
    That function is smooth, so a few Chebyshev points give it to rounding error: their number
    follows from its nearest pole. The interpolation is barycentric. On failure, x is not positive.
    """
    top = x.max()
    needed = 33 / np.arccosh(1 + 2 / (top * y.max())) + 2
    n_points = int(needed) if 0 < needed < _MOST_POINTS else 0
    total, values, slopes = np.zeros(len(x)), np.zeros(len(x)), np.zeros(len(x))
    for point in range(n_points):
        angle = math.pi * (point + 0.5) / n_points
        at, weight = top * (1 + math.cos(angle)) / 2, (-1) ** point * math.sin(angle)
        value = slope = 0.0
        for j in range(len(y)):
            term = y[j] / (1 + at * y[j])
            value += sizes[j] * term
            slope += sizes[j] * term * term
        for i in range(len(x)):
            share = weight / (x[i] - at)
            total[i] += share
            values[i] += share * value
            slopes[i] += share * slope
    error = 0.0
    for i in range(len(x)):
        own = y[i] / (1 + x[i] * y[i])
        value, slope = values[i] / total[i] - own, slopes[i] / total[i] - own * own
        error = max(error, abs(x[i] * value - degrees[i]))
        # Newton's step for 1 / degree against 1 / x, which is exact if all partners are alike.
        x[i] = degrees[i] * (value - slope * x[i]) / (value * value - slope * degrees[i])
    return error


@jit(fastmath={"reassoc", "contract", "nsz"})
def _sweep(
    first: int,
    stop: int,
    x: Array,
    y_by_band: Array,
    band: Array,
    block: Array,
    source_weights: Array,
    target_weights: Array,
    out: Array,
    into: Array,
) -> None:
    for i in range(first, stop):
        x_i, weight_i, y = x[i], source_weights[i], y_by_band[band[i]]
        weights, p_in, variance_in = target_weights[block[i]], into[0, block[i]], into[1, block[i]]
        p_out = variance_out = 0.0
        for j in range(len(y)):
            odds = x_i * y[j]
            empty = 1 / (1 + odds)
            p = odds * empty
            variance = p * empty
            p_out += p * weights[j]
            variance_out += variance * weights[j]
            p_in[j] += p * weight_i
            variance_in[j] += variance * weight_i
        out[0, i], out[1, i] = p_out, variance_out
