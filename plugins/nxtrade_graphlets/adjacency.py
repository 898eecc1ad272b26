"""A network as the counters walk it: adjacency lists in degree ordering.

Nodes are numbered by rising degree, so no node has many neighbours above it (Chiba and Nishizeki,
1985). A half-edge is a linked pair as seen from one of its nodes; `vu` is the half-edge from v to
u. It is forward if u is above v. Its kind is out, in or mutual, and `t01` is the kind from node 0
to node 1 of a graphlet.
"""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Network, jit


class OrderedAdjacency(NamedTuple):
    """Compressed rows of neighbours, whichever way the arcs run.

    Indices are unsigned, which spares numba a test on each access.
    """

    start: Array  # the half-edges of v are start[v]:start[v + 1], by rising neighbour
    above: Array  # v's first half-edge to a higher node
    neighbour: Array  # of each half-edge
    kind: Array  # of each half-edge: 0 out, 1 in, 2 mutual. Always 0 without direction
    degrees: Array  # nodes × kinds
    forward_walks: Array  # each node's two-step walks whose second step is forward: its workload
    original: Array  # each node's position in the network


class Kinds(NamedTuple):
    """The kinds of link that occur: one without direction, two without mutual pairs, else three.

    A tuple's length is part of its type, so numba compiles a kernel apart for each number of
    kinds, and the loops over kinds vanish.
    """

    of_link: tuple[int, ...]
    of_wedge: tuple[int, ...]  # k × the first link's + the second's

    @classmethod
    def of(cls, adjacency: OrderedAdjacency, directed: bool) -> "Kinds":
        k = int(adjacency.kind.max(initial=1)) + 1 if directed else 1
        return cls(tuple(range(k)), tuple(range(k * k)))


def order_by_degree(network: Network) -> OrderedAdjacency:
    n, n_ends = network.n_nodes, network.out_degrees
    if network.directed:
        n_ends = n_ends + network.in_degrees
    # numpy sorts 16 bits in linear time, and the order among the few larger hubs hardly matters.
    original = np.argsort(np.minimum(n_ends, 2**16 - 1).astype(np.uint16), kind="stable")
    rank, start = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    rank[original], start[1:] = np.arange(n), np.cumsum(n_ends[original])
    adjacency = OrderedAdjacency(
        start=start,
        above=np.empty(n, np.uint32),
        neighbour=np.empty(start[-1], np.uint32),
        kind=np.zeros(start[-1], np.uint8),
        degrees=np.zeros((n, 3), np.uint32),
        forward_walks=np.empty(n, np.int64),
        original=original,
    )
    scratch = np.empty(start[-1], np.uint32), np.empty(n, np.uint32)
    _fill(network.indptr, network.indices, bool(network.directed), rank, adjacency, *scratch)
    n_half_edges = start[-1]
    return adjacency._replace(
        neighbour=adjacency.neighbour[:n_half_edges], kind=adjacency.kind[:n_half_edges]
    )


@jit
def _fill(
    indptr: Array,
    indices: Array,
    directed: bool,
    rank: Array,
    adjacency: OrderedAdjacency,
    ends: Array,
    free: Array,
) -> None:
    start, above, neighbour, kind, degrees, forward_walks, _ = adjacency
    n = len(rank)

    # Each node's arcs in any order, as 2 × the other end + the kind from there.
    for v in range(n):
        free[v] = start[v]
    for tail in range(n):
        v = rank[tail]
        for arc in range(indptr[tail], indptr[tail + 1]):
            u = rank[indices[arc]]
            ends[free[v]] = 2 * u + directed
            free[v] += 1
            if directed:
                ends[free[u]] = 2 * v
                free[u] += 1

    # Passing each to its other end sorts the rows, and makes a mutual pair's arcs adjacent.
    for v in range(n):
        free[v] = start[v]
    for v in range(n):
        for end in range(start[v], start[v + 1]):
            u = ends[end] >> 1
            neighbour[free[u]], kind[free[u]] = v, ends[end] & 1
            free[u] += 1

    n_half_edges = np.uint32(0)
    for v in range(n):
        first, start[v], n_below, last = start[v], n_half_edges, 0, n
        for end in range(first, free[v]):
            u, t01 = neighbour[end], kind[end]
            if u == last:
                kind[n_half_edges - 1] = 2
            else:
                neighbour[n_half_edges], kind[n_half_edges], last = u, t01, u
                n_half_edges, n_below = np.uint32(n_half_edges + 1), n_below + (u < v)
        above[v], free[v] = start[v] + n_below, n_half_edges - start[v] - n_below
    start[n] = n_half_edges

    for v in range(n):
        walks = n_in = n_mutual = 0
        for vu in range(start[v], start[v + 1]):
            walks += free[neighbour[vu]]
            n_in, n_mutual = n_in + (kind[vu] & 1), n_mutual + (kind[vu] >> 1)
        forward_walks[v], degrees[v, 1], degrees[v, 2] = walks, n_in, n_mutual
        degrees[v, 0] = start[v + 1] - start[v] - n_in - n_mutual


class HalfEdges(NamedTuple):
    """An `OrderedAdjacency` in which every half-edge knows its reverse, `back`."""

    start: Array
    above: Array
    neighbour: Array
    kind: Array
    back: Array  # the same link from its other end
    original: Array

    @classmethod
    def of(cls, network: Network) -> "HalfEdges":
        adjacency = order_by_degree(network)
        start, neighbour = adjacency.start, adjacency.neighbour
        back = np.empty_like(neighbour)
        _reverse(neighbour, start.copy(), back)
        return cls(start, adjacency.above, neighbour, adjacency.kind, back, adjacency.original)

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

    def sum_from(self, by_half_edge: Array) -> Array:
        """For each node, the sum over the half-edges that leave it."""
        return self._sum_rows(by_half_edge, None)

    def sum_into(self, by_half_edge: Array) -> Array:
        """For each node, the sum over the half-edges that reach it."""
        return self._sum_rows(by_half_edge, self.back)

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
    """Rows are sorted, so the half-edges that reach a node come in the order of its own."""
    for half_edge in range(len(neighbour)):
        back[half_edge] = free[neighbour[half_edge]]
        free[neighbour[half_edge]] += 1


@jit
def _sum_rows(
    start: Array, values: Array, index: Array | None, running: Array, sums: Array
) -> None:
    """A running sum has no short loops to mispredict. If it wraps, its differences still hold."""
    total = running[0] = 0
    for half_edge in range(len(running) - 1):
        total += values[half_edge] if index is None else values[index[half_edge]]
        running[half_edge + 1] = total
    for v in range(len(sums)):
        sums[v] = running[start[v + 1]] - running[start[v]]
