"""Solves rcm and p1, in which a pair is empty, forward, backward or mutual."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nxtrade.kit import Array, Network, in_chunks, jit
from nxtrade_nulls.newton import Slope, close_aim, minimize
from nxtrade_nulls.pairs import group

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

        def slope_at(point: Array) -> Slope:
            miss, variance, change = self._around(point.reshape(3, -1) + switched_off)
            return Slope(
                (self.sizes * miss).ravel(),
                np.abs([*miss, *(miss[:2] + miss[2])]).max(initial=0),
                (self.sizes * np.maximum(variance[:3], 1e-12)).ravel(),
                lambda step: (self.sizes * change(step.reshape(3, -1))).ravel(),
            )

        point, error = minimize(slope_at, self._start().ravel(), close_aim(len(self.node_class)))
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

        def slope_at(point: Array) -> Slope:
            miss, variance, change = self._around(spread(point) + switched_off)
            diagonal = np.append(sizes * variance[3:], 2 * sizes @ variance[2])
            return Slope(
                gather(miss),
                np.abs(gather(miss) / shares).max(),
                np.maximum(diagonal, 1e-12 * shares),
                lambda step: gather(change(spread(step))),
            )

        x, y, z = self._start()
        start = np.append([x, y], sizes @ (z - x - y) / max(n, 1))
        point, error = minimize(slope_at, start, close_aim(n))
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
        tame = np.abs(logs[np.isfinite(logs)]).max(initial=0) < _WIDEST
        # A partner's parameters for each state, as the nodes of each group see them.
        partners = np.where(self._allowed_partners, logs[[1, 0, 2]], -np.inf)
        tables = (np.exp(logs), np.exp(partners)) if tame else (logs, partners)
        work = np.full(len(self.sizes), len(self.sizes))

        def sums(step: Array) -> Array:
            found = np.empty((len(self.sizes), 11))
            arrays = *tables, self.group, step, self.sizes, found
            in_chunks(lambda first, stop: _sweep(first, stop, tame, *arrays), work)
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
    tame: bool,
    xyz: Array,
    partners: Array,
    group: Array,
    step: Array,
    sizes: Array,
    sums: Array,
) -> None:
    """The tables hold the parameters themselves if they are `tame`, and else their logarithms."""
    n = len(sizes)
    counts, scaled = sizes.copy(), np.ones((4, n))
    if_empty, step_x, step_y, step_z = scaled[0], step[0], step[1], step[2]
    for i in range(first, stop):
        x, y, z, theirs = xyz[0, i], xyz[1, i], xyz[2, i], partners[group[i]]
        if not tame:  # scale each pair's four weights so that the largest is 1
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
