"""A network as the kernels walk it: linked pairs with a kind, and nodes ranked by degree."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Network, jit


class Skeleton(NamedTuple):
    """Compressed rows of neighbours, whichever way the arcs run.

    Nodes are numbered by rising degree, so no node has many neighbours above it. A side is a
    linked pair as seen from one of its nodes. Unsigned indices spare numba a test on each access.
    """

    start: Array  # the sides of v are start[v]:start[v + 1], by rising neighbour
    above: Array  # v's first side to a higher node
    neighbour: Array  # of each side
    kind: Array  # of each side: 0 out, 1 in, 2 mutual. Always 0 without direction
    degrees: Array  # nodes × kinds
    upward_walks: Array  # each node's two-step walks whose second step goes up: its workload
    original: Array  # each node's position in the network


class Kinds(NamedTuple):
    """The kinds of link that occur: one without direction, two without mutual pairs, else three.

    A tuple's length is part of its type, so numba compiles a kernel apart for each number of
    kinds, and the loops over kinds vanish.
    """

    of_link: tuple[int, ...]
    of_wedge: tuple[int, ...]  # k × the first link's + the second's

    @classmethod
    def of(cls, skeleton: Skeleton, directed: bool) -> "Kinds":
        k = int(skeleton.kind.max(initial=1)) + 1 if directed else 1
        return cls(tuple(range(k)), tuple(range(k * k)))


def build_skeleton(network: Network) -> Skeleton:
    n, n_ends = network.n_nodes, network.out_degrees
    if network.directed:
        n_ends = n_ends + network.in_degrees
    # numpy sorts 16 bits in linear time, and the order among the few larger hubs hardly matters.
    original = np.argsort(np.minimum(n_ends, 2**16 - 1).astype(np.uint16), kind="stable")
    rank, start = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    rank[original], start[1:] = np.arange(n), np.cumsum(n_ends[original])
    skeleton = Skeleton(
        start=start,
        above=np.empty(n, np.uint32),
        neighbour=np.empty(start[-1], np.uint32),
        kind=np.zeros(start[-1], np.uint8),
        degrees=np.zeros((n, 3), np.uint32),
        upward_walks=np.empty(n, np.int64),
        original=original,
    )
    scratch = np.empty(start[-1], np.uint32), np.empty(n, np.uint32)
    _fill(network.indptr, network.indices, bool(network.directed), rank, skeleton, *scratch)
    n_sides = start[-1]
    return skeleton._replace(neighbour=skeleton.neighbour[:n_sides], kind=skeleton.kind[:n_sides])


@jit
def _fill(
    indptr: Array,
    indices: Array,
    directed: bool,
    rank: Array,
    skeleton: Skeleton,
    ends: Array,
    free: Array,
) -> None:
    start, above, neighbour, kind, degrees, upward_walks, _ = skeleton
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

    # Handing each to its other end sorts the rows, and puts a mutual pair's two arcs side by side.
    for v in range(n):
        free[v] = start[v]
    for v in range(n):
        for end in range(start[v], start[v + 1]):
            u = ends[end] >> 1
            neighbour[free[u]], kind[free[u]] = v, ends[end] & 1
            free[u] += 1

    n_sides = np.uint32(0)
    for v in range(n):
        first, start[v], n_below, last = start[v], n_sides, 0, n
        for end in range(first, free[v]):
            u, t01 = neighbour[end], kind[end]
            if u == last:
                kind[n_sides - 1] = 2
            else:
                neighbour[n_sides], kind[n_sides], last = u, t01, u
                n_sides, n_below = np.uint32(n_sides + 1), n_below + (u < v)
        above[v], free[v] = start[v] + n_below, n_sides - start[v] - n_below
    start[n] = n_sides

    for v in range(n):
        walks = n_in = n_mutual = 0
        for vu in range(start[v], start[v + 1]):
            walks += free[neighbour[vu]]
            n_in, n_mutual = n_in + (kind[vu] & 1), n_mutual + (kind[vu] >> 1)
        upward_walks[v], degrees[v, 1], degrees[v, 2] = walks, n_in, n_mutual
        degrees[v, 0] = start[v + 1] - start[v] - n_in - n_mutual
