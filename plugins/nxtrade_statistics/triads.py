"""The census of connected triads: the motifs of three nodes, under networkx's names."""

import networkx as nx

from nxtrade.catalogue import Family
from nxtrade.kit import Array, Expectation, Network, count_motifs, expect_motifs
from nxtrade_statistics import TRIADS

_BY_ID = [
    nx.triad_type(nx.DiGraph(each.arcs)) for each in Family(size=3, mutual=True).motifs.values()
]
_ORDER = [_BY_ID.index(name) for name in TRIADS]


class Triads:
    def observed(self, network: Network, /) -> Array:
        return count_motifs(network)[_ORDER]

    def expected(self, pairs: Expectation, /) -> Array:
        return expect_motifs(pairs)[_ORDER]
