"""The motif counts as a statistic of the whole network."""

from nxtrade.kit import Array, Expectation, Network, count_motifs, expect_motifs


class Motifs:
    def observed(self, network: Network, /, size: int = 3) -> Array:
        return count_motifs(network, size)

    def expected(self, pairs: Expectation, /, size: int = 3) -> Array:
        return expect_motifs(pairs, size)
