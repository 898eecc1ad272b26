"""Solves the model of dyads, in which degrees, reciprocity, blocks and covariates combine.

A pair (i, j) is empty, forward, backward or mutual. The logarithm of each linked state's weight is
a sum of an effect of i, an effect of j, an effect of their two blocks, and θ · z for each arc. An
effect on the mutual state is either free, or tied to the sum of the two one-way effects. Tying
those of the nodes gives p1, and tying those of the blocks too makes the arcs independent.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from nxtrade.kit import Array, Groups, Network, in_chunks, jit
from nxtrade_nulls.degrees import MOST_CLASSES_IN_BLOCKS
from nxtrade_nulls.newton import Derivatives, close_aim, minimize
from nxtrade_nulls.odds import structural_zero_shift
from nxtrade_nulls.pairs import by_class, group, refuse_over

SEEN_FROM_TARGET = [1, 0, 2]  # the states forward, backward and mutual, from a pair's other end
_WIDEST = 600.0  # exp() of this is still finite
_ROUNDING = 3e-15


class Effects(NamedTuple):
    """The terms of the states' log weights, or a change in them.

    Attributes:
        node: By state and class.
        between: By state, block and block.
        theta: By covariate, in units of its range.
    """

    node: Array
    between: Array
    theta: Array


@dataclass(frozen=True, eq=False)
class DyadEquations:
    """The constraints, as a table with a row for each linked state.

    The table has a column for each class of nodes, then for each two blocks, then for each
    covariate. The parameters are its `_active` entries.

    Attributes:
        node_class: Each node's class. Classes are in the order of their blocks.
        sizes, block, group: Each class's number of nodes, its block and its group.
        closed: By state, group and group: −∞ for a structural zero, and else 0.
        z: For each covariate, its table by class and the transpose, centred and divided by `units`.
        offset: With covariates, a table by class that stands in for `closed`.
        observed: The network's totals, in the form of the table.
        tied: For each column, whether its mutual effect is tied.
        guess: Where the search for the two one-way effects starts, by node.
    """

    node_class: Array
    sizes: Array
    block: Array
    group: Array
    closed: Array
    z: Array
    units: Array
    offset: Array
    observed: Array
    tied: Array
    guess: Array | None = None

    @classmethod
    def of(
        cls,
        network: Network,
        mutual: Literal["by node", "in all"] | None,
        blocks: Array | None,
        covariates: Iterable[Array] = (),
        free: Array | None = None,
    ) -> "DyadEquations":
        """With covariates, `free` is an n × n table of the arcs that are left to chance."""
        n, (sources, targets) = network.n_nodes, network.arcs()
        blocks = np.zeros(n, np.intp) if blocks is None else blocks
        groups = (network.pair_groups if free is None else Groups.all_open(n)).split(blocks)
        keys: tuple[Array, ...]
        if free is None:
            arcs = network.to_matrix()
            returned = (arcs + arcs * arcs.T).sorted_indices().data > 1
            mutual_degrees = np.bincount(sources, returned, n) * (mutual == "by node")
            keys = network.out_degrees, network.in_degrees, mutual_degrees, groups.of
        else:
            linked = free & (network.to_matrix().toarray() > 0)
            sources, targets = linked.nonzero()
            returned, keys = linked[targets, sources], (np.arange(n),)
        node_class, sizes, _ = group(*keys, blocks)

        n_classes, n_blocks = len(sizes), blocks.max(initial=0) + 1
        observed = np.zeros((3, n_classes + n_blocks**2))
        for own, other, state in (sources, targets, 2 * returned), (targets, sources, 1 + returned):
            counted = 1 - returned / 2  # each end of a mutual pair is met twice
            np.add.at(observed, (state, node_class[own]), counted)
            np.add.at(
                observed, (state, n_classes + n_blocks * blocks[own] + blocks[other]), counted
            )

        z, units, sums, offset = [], [], [], np.zeros((0, 0))
        if free is not None:
            by_classes = np.ix_(*[np.argsort(node_class)] * 2)
            offset = structural_zero_shift(free[by_classes])
            for table in covariates:  # centred and scaled, they give the same fit in any unit
                known = table[free] if free.any() else np.zeros(1)
                units.append(np.ptp(known) or 1.0)
                table = np.where(free, table - known.mean(), 0) / units[-1]
                sums.append(table[sources, targets].sum())
                z.append([table[by_classes], table[by_classes].T])
        return cls(
            node_class,
            sizes,
            by_class(node_class, blocks),
            by_class(node_class, groups.of),
            structural_zero_shift(
                np.array([groups.open, groups.open.T, groups.open & groups.open.T])
            ),
            np.reshape(z, (len(z), 2, *offset.shape)),
            np.array(units),
            offset,
            np.hstack([observed, np.outer([1, 0, 0], sums)]),
            np.repeat([mutual != "by node", not mutual, False], [n_classes, n_blocks**2, len(z)]),
        )

    @cached_property
    def solution(self) -> tuple[Array, float]:
        """The parameters, and the largest error."""
        if self.block.any():
            refuse_over(
                MOST_CLASSES_IN_BLOCKS, len(self.sizes), "nodes of different degree or block"
            )
        return minimize(self.derivatives_at, self._start(), close_aim(len(self.node_class)))

    def _start(self) -> Array:
        """Without a `guess`, it is exact for a sparse graph without hubs."""
        n, n_classes = max(len(self.node_class), 1), len(self.sizes)
        table = np.zeros(self.observed.shape)
        if self.guess is not None:
            table[:2, self.node_class] = self.guess
            return table[self._active]
        degrees = self.observed[:, :n_classes] / self.sizes
        partners = (self.closed.max(axis=0, initial=-np.inf) == 0)[:, self.group] @ self.sizes
        odds = np.maximum(degrees, 0.5) / np.maximum(partners[self.group] - degrees.sum(axis=0), 1)
        x, y, z = table[:, :n_classes] = np.log(odds / np.sqrt(odds @ self.sizes / n)[:, None])
        if self.tied[0]:
            table[2, n_classes : len(self.tied) - len(self.z)] = self.sizes @ (z - x - y) / n
        return table[self._active]

    def effects(self, point: Array, is_step: bool = False) -> Effects:
        """A state that a class or two blocks never have gets −∞, except in a step."""
        table = np.full(self.observed.shape, 0.0 if is_step else -np.inf)
        table[self._active] = point
        table[2] = np.where(self.tied, table[0] + table[1], table[2])
        n_classes, n_blocks = len(self.sizes), len(self._starts) - 1
        cells = table[:, n_classes : n_classes + n_blocks**2].reshape(3, n_blocks, n_blocks)
        between = cells + cells[SEEN_FROM_TARGET].mT
        return Effects(table[:, :n_classes].copy(), between, table[0, n_classes + n_blocks**2 :])

    def arc_term(self, theta: Array) -> Array:
        """θ · z, by class."""
        return np.einsum("k,kij->ij", theta, self.z[:, 0])

    def observed_log_weight(self, point: Array) -> float:
        """The sum of the log weights of the network's own pairs."""
        return float(point @ self._gather(self.observed))

    def derivatives_at(self, point: Array) -> Derivatives:
        node, between, theta = self.effects(point)
        # A partner's terms for each state, as the nodes of each group see them.
        partners = between[:, by_class(self.group, self.block)][:, :, self.block]
        partners += self.closed[:, :, self.group] + node[SEEN_FROM_TARGET, None]
        arc_term = self.arc_term(theta)
        logs = node, np.ascontiguousarray(partners.swapaxes(0, 1)), arc_term + self.offset
        terms = node, partners, 2 * arc_term
        in_range = sum(np.abs(t).max(initial=0, where=t > -np.inf) for t in terms) < _WIDEST
        own, theirs, of_arc = map(np.exp, logs) if in_range else logs
        tables = in_range, own, theirs, of_arc, of_arc.T.copy(), self.z
        classes = self.sizes, self.group, self.block, self._starts
        work = np.full(len(self.sizes), len(self.sizes))

        def sums(step: Array) -> Array:
            change = self.effects(step, is_step=True)

            def task(first: int, stop: int) -> Array:
                found = np.zeros((len(self.tied), 11))
                _sweep(first, stop, *tables, *classes, *change, found)
                return found

            return sum(in_chunks(task, work)).T  # type: ignore[union-attr]

        here = sums(np.zeros(len(point)))
        miss = self._gather(here[:3] - self.observed)
        variance = np.where(self.tied, here[[9, 10, 8]], here[6:9])[self._active]
        return Derivatives(
            miss,
            np.abs(miss / self._shares).max(initial=0),
            np.maximum(variance, 1e-12 * self._shares),
            lambda step: self._gather(sums(step)[3:6]),
            # The totals of nodes and of blocks overlap, and no step mends their rounding errors.
            _ROUNDING * math.sqrt(np.abs(self.observed).sum()),
        )

    def _gather(self, by_state: Array) -> Array:
        """Sums by state, as sums by parameter."""
        return (by_state + self.tied * by_state[2])[self._active]

    @cached_property
    def _active(self) -> Array:
        active = self.observed + self.tied * self.observed[2] > 0
        active[2] &= ~self.tied
        active[0, len(self.tied) - len(self.z) :] = True
        return active

    @cached_property
    def covariate_positions(self) -> Array:
        """Where θ stands among the parameters."""
        return self._active[0].sum() - len(self.z) + np.arange(len(self.z))

    @cached_property
    def _starts(self) -> Array:
        """Each block's first class. Unsigned indices let the compiler use vector instructions."""
        blocks = np.arange(self.block.max(initial=0) + 2)
        return np.searchsorted(self.block, blocks).astype(np.uintp)

    @cached_property
    def _shares(self) -> Array:
        """The number of nodes that share a miss in each constraint."""
        in_block = np.bincount(self.block, self.sizes, 1)
        cells = np.maximum.outer(in_block, in_block).ravel()
        shares = np.concatenate([self.sizes, cells, np.full(len(self.z), in_block.sum())])
        return np.tile(shares, (3, 1))[self._active]


@jit(fastmath={"reassoc", "contract", "nsz"})
def _sweep(
    first: int,
    stop: int,
    exponentiated: bool,
    own: Array,
    partners: Array,
    of_arc: Array,
    of_return: Array,
    z: Array,
    sizes: Array,
    group: Array,
    block: Array,
    starts: Array,
    step: Array,
    step_between: Array,
    step_theta: Array,
    sums: Array,
) -> None:
    """Add up, over all pairs, each state's probability, its change along a step, and its variance.

    Two more variances follow: of the arc and of the return arc. The tables hold logarithms, unless
    they are `exponentiated`.
    """
    n, n_blocks, k = len(sizes), len(starts) - 1, len(z)
    counts, scaled, arc, arc_change = sizes.copy(), np.ones((4, n)), np.empty(n), np.empty(n)
    if_empty, step_out, step_in, step_both = (
        scaled[0],
        step[1].copy(),
        step[0].copy(),
        step[2].copy(),
    )
    for i in range(first, stop):
        x, y, xy, theirs = own[0, i], own[1, i], own[2, i], partners[group[i]]
        if not exponentiated:  # scale each pair's four weights so that the largest is 1
            for j in range(n):
                u, v = (of_arc[i, j], of_return[i, j]) if k else (0.0, 0.0)
                logs = 0.0, x + theirs[0, j] + u, y + theirs[1, j] + v, xy + theirs[2, j] + u + v
                for state in range(4):
                    scaled[state, j] = math.exp(logs[state] - max(logs))
            x, y, xy, theirs = 1.0, 1.0, 1.0, scaled[1:]
        elif k:
            for j in range(n):
                u, v = of_arc[i, j], of_return[i, j]
                scaled[1, j], scaled[2, j] = theirs[0, j] * u, theirs[1, j] * v
                scaled[3, j] = theirs[2, j] * u * v
            theirs = scaled[1:]
        if k:
            for j in range(n):
                step_out[j], step_in[j], step_both[j] = step[1, j], step[0, j], step[2, j]
        for c in range(k):
            for j in range(n):
                u, v = step_theta[c] * z[c, 0, i, j], step_theta[c] * z[c, 1, i, j]
                step_out[j] += u
                step_in[j] += v
                step_both[j] += u + v
        if_out, if_in, if_both = theirs[0], theirs[1], theirs[2]
        counts[i] -= 1
        for other in range(n_blocks):
            shift = step_between[:, block[i], other]
            dx, dy, dxy = step[0, i] + shift[0], step[1, i] + shift[1], step[2, i] + shift[2]
            k0 = k1 = k2 = d0 = d1 = d2 = v0 = v1 = v2 = v_sent = v_received = 0.0
            for at in range(starts[other], starts[other + 1]):
                empty, out, into, both = (
                    if_empty[at],
                    x * if_out[at],
                    y * if_in[at],
                    xy * if_both[at],
                )
                scale, count = 1 / (empty + out + into + both), counts[at]
                empty, out, into, both = empty * scale, out * scale, into * scale, both * scale
                up_out, up_in, up_both = dx + step_out[at], dy + step_in[at], dxy + step_both[at]
                up_mean = out * up_out + into * up_in + both * up_both
                out_change, both_change = out * (up_out - up_mean), both * (up_both - up_mean)
                arc[at], arc_change[at] = out + both, out_change + both_change
                k0 += count * out
                k1 += count * into
                k2 += count * both
                d0 += count * out_change
                d1 += count * into * (up_in - up_mean)
                d2 += count * both_change
                v0 += count * out * (1 - out)
                v1 += count * into * (1 - into)
                v2 += count * both * (1 - both)
                v_sent += count * (out + both) * (empty + into)
                v_received += count * (into + both) * (empty + out)
            for row, total in enumerate((k0, k1, k2, d0, d1, d2, v0, v1, v2, v_sent, v_received)):
                sums[i, row] += sizes[i] * total
                sums[n + n_blocks * block[i] + other, row] += sizes[i] * total
        counts[i] += 1
        for c in range(k):
            k0 = d0 = v0 = 0.0
            for j in range(n):
                k0 += z[c, 0, i, j] * arc[j]
                d0 += z[c, 0, i, j] * arc_change[j]
                v0 += z[c, 0, i, j] ** 2 * arc[j] * (1 - arc[j])
            for row, total in ((0, k0), (3, d0), (6, v0)):
                sums[n + n_blocks**2 + c, row] += total
