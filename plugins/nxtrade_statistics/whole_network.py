"""Statistics of the whole network that need more than sums over pairs and triangles."""

import networkx as nx
import numpy as np

from nxtrade.catalogue import Family
from nxtrade.kit import (
    Array,
    Expectation,
    Network,
    count_graphlets,
    count_motifs,
    count_totals,
    expect_motifs,
    expect_orbits,
    ratio,
)
from nxtrade_statistics import TRIADS

_BY_ID = [
    nx.triad_type(nx.DiGraph(each.arcs)) for each in Family(size=3, mutual=True).motifs.values()
]
_ORDER = [_BY_ID.index(name) for name in TRIADS]


class Triads:
    """The census of connected triads: the motifs of three nodes, under networkx's names."""

    def observed(self, network: Network, /) -> Array:
        return count_motifs(network)[_ORDER]

    def expected(self, pairs: Expectation, /) -> Array:
        return expect_motifs(pairs)[_ORDER]


class Graphlets:
    """The number of each graphlet of up to four nodes."""

    def observed(self, network: Network, /) -> Array:
        return count_totals(network)

    def expected(self, pairs: Expectation, /) -> Array:
        return count_graphlets(expect_orbits(pairs), pairs.directed)


class RichClub:
    """The density of links among the nodes of a degree above k, for each k.

    A directed graph uses total degrees and ordered pairs. Structural zeros are not counted.
    Colizza, Flammini, Serrano and Vespignani, Nat. Phys. 2, 110 (2006).
    """

    def labels(self, network: Network, /) -> range:
        """Each k that leaves two nodes or more."""
        degrees = _degrees(network)
        return range(np.partition(degrees, -2)[-2] if len(degrees) > 1 else 0)

    def observed(self, network: Network, /) -> Array:
        degrees = _degrees(network)
        lower = np.minimum(*(degrees[end] for end in network.arcs()))
        return self._densities(network, degrees, np.bincount(lower))

    def expected(self, pairs: Expectation, /) -> Array:
        """The clubs are those of the expected degrees."""
        expected = pairs.out_sum() + pairs.in_sum() if pairs.directed else pairs.out_sum()
        degrees = np.ceil(expected.round(6)).astype(np.intp)
        by_class = np.zeros(len(pairs.sizes), np.intp)
        by_class[pairs.classes] = degrees
        arcs = np.zeros(degrees.max(initial=0) + 1)
        for rows, p in pairs.blocks():
            counts = pairs.sizes[rows, None] * pairs.partners(rows)
            lower = np.minimum.outer(by_class[rows], by_class)
            arcs += np.bincount(lower.ravel(), (counts * p).ravel(), len(arcs))
        return self._densities(pairs.network, degrees, arcs)

    def _densities(self, network: Network, degrees: Array, arcs: Array) -> Array:
        """`arcs` are counted by the lower degree of their two ends."""
        groups, count = network.pair_groups, len(self.labels(network))
        nodes = np.zeros((count + 1, len(groups.open)))
        np.add.at(nodes, (np.minimum(degrees, count), groups.of), 1)
        arcs = np.bincount(np.minimum(np.arange(len(arcs)), count), arcs, count + 1)
        members, inside = (np.cumsum(each[:0:-1], axis=0)[::-1] for each in (nodes, arcs))
        return ratio(inside, np.vecdot(members @ groups.open - groups.open.diagonal(), members))


def _degrees(network: Network) -> Array:
    return network.out_degrees + network.in_degrees if network.directed else network.out_degrees


class Nestedness:
    """The NODF of a two-mode network (Almeida-Neto and others, Oikos 117, 1227, 2008).

    Two nodes of one side and of unequal degrees score their shared neighbours over the smaller
    degree. The sum is taken by shared neighbour, so it needs no table of pairs.
    """

    def observed(self, network: Network, /) -> Array:
        shared, neighbours = network.arcs()
        n = network.n_nodes
        ranked = np.sort(shared.astype(np.int64) * n + network.out_degrees[neighbours])
        higher = network.indptr[shared + 1] - np.searchsorted(ranked, ranked, side="right")
        return _per_pair(np.sum(higher / (ranked % n)), network)

    def expected(self, pairs: Expectation, /) -> Array:
        degrees = np.zeros(len(pairs.sizes))
        degrees[pairs.classes] = pairs.out_sum()
        order = np.argsort(-degrees)
        falling = degrees[order]
        # A fit leaves equal degrees a little apart.
        n_higher = np.searchsorted(-falling, -falling - 1e-6)
        shares = np.nan_to_num(ratio(1, falling))
        total = 0.0
        for rows, p in pairs.blocks():
            links = (p * pairs.sizes)[:, order]
            higher = np.pad(np.cumsum(links, axis=1), [(0, 0), (1, 0)])[:, n_higher]
            total += pairs.sizes[rows] @ (links * higher) @ shares
        return _per_pair(total, pairs.network)


def _per_pair(total: float, network: Network) -> Array:
    sizes = np.bincount(network.sides)
    return ratio([total], sizes @ (sizes - 1) / 2)
