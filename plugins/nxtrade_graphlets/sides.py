"""A skeleton whose every side knows its reverse, for the counters that keep a value on each."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Network, jit
from nxtrade_graphlets.skeleton import build_skeleton


class Sides(NamedTuple):
    """Each link as seen from either end. All fields but `back` are those of a `Skeleton`."""

    start: Array
    above: Array
    neighbour: Array
    kind: Array
    back: Array  # the same link from its other end
    original: Array

    @classmethod
    def of(cls, network: Network) -> "Sides":
        skeleton = build_skeleton(network)
        start, neighbour = skeleton.start, skeleton.neighbour
        back = np.empty_like(neighbour)
        _reverse(neighbour, start.copy(), back)
        return cls(start, skeleton.above, neighbour, skeleton.kind, back, skeleton.original)

    @property
    def degrees(self) -> Array:
        return np.diff(self.start).astype(np.int64)

    @property
    def n_above(self) -> Array:
        """Each node's number of higher neighbours."""
        return (self.start[1:] - self.above).astype(np.int64)

    @property
    def downward_walks(self) -> Array:
        """A bound on each node's two-step walks whose first step goes down."""
        degrees = self.degrees
        return np.minimum(self.sum_around(degrees), degrees * (degrees - self.n_above))

    def sum_from(self, by_side: Array) -> Array:
        """For each node, the sum over the sides that leave it."""
        return self._sum_rows(by_side, None)

    def sum_into(self, by_side: Array) -> Array:
        """For each node, the sum over the sides that reach it."""
        return self._sum_rows(by_side, self.back)

    def sum_around(self, by_node: Array) -> Array:
        """For each node, the sum over its neighbours."""
        return self._sum_rows(by_node, self.neighbour)

    def _sum_rows(self, values: Array, index: Array | None) -> Array:
        running = np.empty(len(self.neighbour) + 1, np.int64)
        sums = np.empty(len(self.above), np.int64)
        _sum_rows(self.start, values, index, running, sums)
        return sums


@jit
def _reverse(neighbour: Array, free: Array, back: Array) -> None:
    """Rows are sorted, so the sides that reach a node come in the order of its own."""
    for side in range(len(neighbour)):
        back[side] = free[neighbour[side]]
        free[neighbour[side]] += 1


@jit
def _sum_rows(
    start: Array, values: Array, index: Array | None, running: Array, sums: Array
) -> None:
    """A running sum has no short loops to mispredict. If it wraps, its differences still hold."""
    total = running[0] = 0
    for side in range(len(running) - 1):
        total += values[side] if index is None else values[index[side]]
        running[side + 1] = total
    for v in range(len(sums)):
        sums[v] = running[start[v + 1]] - running[start[v]]
