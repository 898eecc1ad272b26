"""The reciprocal configuration model rcm, and the model p1.

A pair is empty, i → j, j → i or mutual in the ratio 1 : x_i y_j : x_j y_i : z_i z_j (Garlaschelli
and Loffredo, Phys. Rev. E 73, 015101, 2006). p1 is the case z_i = x_i y_i √ρ (Holland and
Leinhardt, J. Am. Stat. Assoc. 76, 33, 1981).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nxtrade.kit import Array, Moment, Network, Rng, Score, in_chunks, jit
from nxtrade_nulls.mcmc import keep_degrees_and_mutual_pairs, keep_reciprocal_degrees
from nxtrade_nulls.newton import NEGLIGIBLE, Derivatives, close_aim, minimize
from nxtrade_nulls.odds import (
    Odds,
    Step,
    from_table,
    is_dense,
    refuse_weights,
    structural_zero_shift,
)
from nxtrade_nulls.pairs import group, sum_over_pairs

_WIDEST = 300.0  # exp() of twice this is still finite


@dataclass(frozen=True, eq=False)
class Dyads:
    """A directed network's classes of nodes.

    Attributes:
        node_class: Each node's class.
        sizes, group: Each class's number of nodes, and its group.
        degrees: The mean numbers of forward, backward and mutual pairs, by class.
        allowed: For each of these three states, a table of groups by groups.
    """

    node_class: Array
    sizes: Array
    group: Array
    degrees: Array
    allowed: Array
    n_links: int

    @classmethod
    def of(cls, network: Network, by_mutual_degree: bool) -> "Dyads":
        arcs, groups = network.to_matrix(), network.pair_groups
        out, into, mutual = network.out_degrees, network.in_degrees, (arcs * arcs.T).sum(axis=1)
        keys = (groups.of, out, into, mutual) if by_mutual_degree else (groups.of, out, into)
        node_class, sizes, (of, *_) = group(*keys)
        totals = [np.bincount(node_class, each) for each in (out - mutual, into - mutual, mutual)]
        allowed = np.array([groups.open, groups.open.T, groups.open & groups.open.T])
        return cls(node_class, sizes, of.astype(np.intp), totals / sizes, allowed, network.n_links)

    def solve_rcm(self) -> tuple[Array, float]:
        """ln x, ln y and ln z by class, and the largest error."""
        switched_off = np.where(self.degrees > 0, 0, -np.inf)

        def derivatives_at(point: Array) -> Derivatives:
            miss, variance, change = self._around(point.reshape(3, -1) + switched_off)
            return Derivatives(
                (self.sizes * miss).ravel(),
                np.abs([*miss, *(miss[:2] + miss[2])]).max(initial=0),
                (self.sizes * np.maximum(variance[:3], 1e-12)).ravel(),
                lambda step: (self.sizes * change(step.reshape(3, -1))).ravel(),
            )

        point, error = minimize(
            derivatives_at, self._start().ravel(), close_aim(len(self.node_class))
        )
        return point.reshape(3, -1) + switched_off, error

    def solve_p1(self) -> tuple[Array, float]:
        """The same, from the parameters ln x, ln y and ln √ρ."""
        n, sizes = len(self.node_class), self.sizes
        sends, receives = self.degrees[:2] + self.degrees[2] > 0
        one_way, _, mutual = self.degrees @ sizes > 0
        able = np.array([sends & one_way, receives & one_way, sends & receives & mutual])
        switched_off = np.where(able, 0, -np.inf)
        shares = np.append(np.tile(sizes, 2), max(n, 1))  # the nodes that share a miss

        def spread(point: Array) -> Array:
            x, y = point[:-1].reshape(2, -1)
            return np.array([x, y, x + y + point[-1]])

        def gather(by_state: Array) -> Array:
            return np.append(sizes * (by_state[:2] + by_state[2]), sizes @ by_state[2])

        def derivatives_at(point: Array) -> Derivatives:
            miss, variance, change = self._around(spread(point) + switched_off)
            diagonal = np.append(sizes * variance[3:], 2 * sizes @ variance[2])
            return Derivatives(
                gather(miss),
                np.abs(gather(miss) / shares).max(),
                np.maximum(diagonal, 1e-12 * shares),
                lambda step: gather(change(spread(step))),
            )

        x, y, z = self._start()
        start = np.append([x, y], sizes @ (z - x - y) / max(n, 1))
        point, error = minimize(derivatives_at, start, close_aim(n))
        return spread(point) + switched_off, error

    def _start(self) -> Array:
        """Exact for a sparse graph without hubs."""
        n = len(self.node_class)
        partners = ((self.allowed[0] | self.allowed[1])[:, self.group] @ self.sizes)[self.group]
        odds = np.maximum(self.degrees, 0.5) / np.maximum(partners - self.degrees.sum(axis=0), 1)
        return np.log(odds / np.sqrt(odds @ self.sizes / max(n, 1))[:, None])

    def _around(self, logs: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
        """The misses of the three degrees, their variances, and their change along a step.

        Two more variances follow: of the out-degree and of the in-degree.
        """
        exponentiated = np.abs(logs[np.isfinite(logs)]).max(initial=0) < _WIDEST
        # A partner's parameters for each state, as the nodes of each group see them.
        partners = np.where(self._allowed_partners, logs[[1, 0, 2]], -np.inf)
        tables = (np.exp(logs), np.exp(partners)) if exponentiated else (logs, partners)
        work = np.full(len(self.sizes), len(self.sizes))

        def sums(step: Array) -> Array:
            found = np.empty((len(self.sizes), 11))
            arrays = *tables, self.group, step, self.sizes, found
            in_chunks(lambda first, stop: _sweep(first, stop, exponentiated, *arrays), work)
            return found.T

        here = sums(np.zeros_like(logs))
        return here[:3] - self.degrees, here[6:], lambda step: sums(step)[3:6]

    @cached_property
    def _allowed_partners(self) -> Array:
        return np.ascontiguousarray(self.allowed[:, :, self.group].transpose(1, 0, 2))


@jit(fastmath={"reassoc", "contract", "nsz"})
def _sweep(
    first: int,
    stop: int,
    exponentiated: bool,
    xyz: Array,
    partners: Array,
    group: Array,
    step: Array,
    sizes: Array,
    sums: Array,
) -> None:
    """Sum over all pairs. The tables hold logarithms, unless they are `exponentiated`."""
    n = len(sizes)
    counts, scaled = sizes.copy(), np.ones((4, n))
    if_empty, step_x, step_y, step_z = scaled[0], step[0], step[1], step[2]
    for i in range(first, stop):
        x, y, z, theirs = xyz[0, i], xyz[1, i], xyz[2, i], partners[group[i]]
        if not exponentiated:  # scale each pair's four weights so that the largest is 1
            for j in range(n):
                logs = 0.0, x + theirs[0, j], y + theirs[1, j], z + theirs[2, j]
                for state in range(4):
                    scaled[state, j] = math.exp(logs[state] - max(logs))
            x, y, z, theirs = 1.0, 1.0, 1.0, scaled[1:]
        if_out, if_in, if_both = theirs[0], theirs[1], theirs[2]
        dx, dy, dz = step[0, i], step[1, i], step[2, i]
        counts[i] -= 1
        k0 = k1 = k2 = d0 = d1 = d2 = v0 = v1 = v2 = v_sent = v_received = 0.0
        for j in range(n):
            empty, out, into, both = if_empty[j], x * if_out[j], y * if_in[j], z * if_both[j]
            scale, count = 1 / (empty + out + into + both), counts[j]
            empty, out, into, both = empty * scale, out * scale, into * scale, both * scale
            up_out, up_in, up_both = dx + step_y[j], dy + step_x[j], dz + step_z[j]
            up_mean = out * up_out + into * up_in + both * up_both
            k0 += count * out
            k1 += count * into
            k2 += count * both
            d0 += count * out * (up_out - up_mean)
            d1 += count * into * (up_in - up_mean)
            d2 += count * both * (up_both - up_mean)
            v0 += count * out * (1 - out)
            v1 += count * into * (1 - into)
            v2 += count * both * (1 - both)
            v_sent += count * (out + both) * (empty + into)
            v_received += count * (into + both) * (empty + out)
        counts[i] += 1
        for column, total in enumerate((k0, k1, k2, d0, d1, d2, v0, v1, v2, v_sent, v_received)):
            sums[i, column] = total


class ReciprocalModel:
    """The maximum-entropy ensemble with each node's one-way and mutual degrees on average."""

    def fit(self, network: Network, /) -> "ReciprocalFit":
        dyads = Dyads.of(network, by_mutual_degree=True)
        solution = dyads.solve_rcm()
        return ReciprocalFit(dyads, *solution, 3 * network.n_nodes, keep_reciprocal_degrees)


class P1Model:
    """The maximum-entropy ensemble with the degrees and the number of mutual pairs on average."""

    def fit(self, network: Network, /) -> "ReciprocalFit":
        dyads = Dyads.of(network, by_mutual_degree=False)
        solution = dyads.solve_p1()
        n_parameters = 2 * network.n_nodes + 1
        return ReciprocalFit(dyads, *solution, n_parameters, keep_degrees_and_mutual_pairs)


@dataclass(frozen=True, eq=False)
class ReciprocalFit:
    """The fitted model. `logs` has the rows ln x, ln y and ln z, by class."""

    dyads: Dyads
    logs: Array
    max_error: float
    n_parameters: int
    step: Step

    def classes(self) -> Array:
        return self.dyads.node_class

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        _, forward, _, mutual = self._state_probabilities(self._block(rows))
        return mutual if of == "mutual" else np.minimum(forward + mutual, 1)

    def score(self) -> Score:
        degrees = self.dyads.degrees
        log_odds = np.sum(np.where(degrees > 0, self.logs, 0) * degrees * self.dyads.sizes)
        total = sum_over_pairs(self.classes(), lambda rows: np.logaddexp.reduce(self._block(rows)))
        return Score(min(log_odds - total / 2, 0), self.n_parameters, self.max_error)

    def draw(self, rng: Rng, /) -> Network:
        n = len(self.classes())
        if not is_dense(n, self.dyads.n_links):
            return self._draw_sparse(rng)
        uniform = np.triu(rng.random((n, n)))
        uniform += uniform.T
        low, high = self._intervals
        return from_table((low <= uniform) & (uniform < high), directed=True)

    def _block(self, rows: slice) -> Array:
        every = np.arange(self.logs.shape[1])
        return self._log_weights(every[rows, None], every[None])

    def _log_weights(self, first: Array, second: Array) -> Array:
        """Of the states empty, forward, backward and mutual, between these classes."""
        linked = self.logs[:, first] + self.logs[[1, 0, 2]][:, second]
        if not (allowed := self.dyads.allowed).all():
            linked[~allowed[:, self.dyads.group[first], self.dyads.group[second]]] = -np.inf
        return np.concatenate([np.zeros_like(linked[:1]), linked])

    def _state_probabilities(self, log_weights: Array) -> Array:
        weights = np.exp(log_weights - log_weights.max(axis=0))
        weights[weights * len(self.classes()) < NEGLIGIBLE] = 0
        return weights / weights.sum(axis=0)

    @cached_property
    def _intervals(self) -> tuple[Array, Array]:
        """Where a pair's uniform number gives an arc. The states are forward, mutual, backward."""
        classes = np.ix_(self.classes(), self.classes())
        _, forward, backward, mutual = (
            each[classes] for each in self._state_probabilities(self._block(slice(None)))
        )
        low = np.tril(backward, -1)
        return low, (low + forward + mutual) * (1 - np.eye(len(low)))

    @cached_property
    def _independent_parts(self) -> tuple[Odds, Odds]:
        (x, y, z), dyads = self.logs, self.dyads
        level, (one_way, _, mutual) = (
            np.zeros(len(x), np.int64),
            structural_zero_shift(dyads.allowed),
        )
        shared = level, level, dyads.group
        return (
            Odds(dyads.node_class, x, y, *shared, one_way, True, dyads.n_links),
            Odds(dyads.node_class, z, z, *shared, mutual, False, dyads.n_links),
        )

    def _draw_sparse(self, rng: Rng) -> Network:
        """Draw the three kinds of link independently, and redraw the pairs that get several.

        Given at most one, the kinds are in the model's ratio, so the result is exact.
        """
        one_way, mutual = (
            odds.draw(rng).to_matrix().astype(np.int8) for odds in self._independent_parts
        )
        disputed = one_way + one_way.T + mutual > 1
        arcs = one_way + mutual
        sources, targets = (arcs - arcs * disputed).nonzero()
        i, j = disputed.nonzero()
        i, j = i[i < j], j[i < j]
        chances = self._state_probabilities(self._log_weights(self.classes()[i], self.classes()[j]))
        state = (rng.random(len(i)) >= np.cumsum(chances[:3], axis=0)).sum(axis=0)
        forward, backward = state % 2 == 1, state >= 2
        return Network.from_arcs(
            np.concatenate([sources, i[forward], j[backward]]),
            np.concatenate([targets, j[forward], i[backward]]),
            len(self.classes()),
        )
