"""Nestedness of a two-mode network, as NODF (Almeida-Neto and others, Oikos 117, 1227, 2008).

Two nodes of one side and of unequal degrees score their shared neighbours over the smaller degree.
Summed by the shared neighbour, that needs no table of pairs: each of its links scores the number of
its links to nodes of a higher degree, over the degree of the link's own node.
"""

import numpy as np

from nxtrade.kit import Array, Expectation, Network, ratio


class Nestedness:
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
