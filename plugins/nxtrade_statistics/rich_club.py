"""The rich club: the density of links among the nodes of a degree above k, for each k.

Colizza, Flammini, Serrano and Vespignani, Nat. Phys. 2, 110 (2006). A directed graph goes by total
degrees and ordered pairs. Only pairs that can be linked count.
"""

import numpy as np

from nxtrade.kit import Array, Expectation, Network, ratio


class RichClub:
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
