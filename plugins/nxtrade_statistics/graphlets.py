"""The graphlet counts as a statistic of the whole network."""

from nxtrade.kit import Array, Expectation, Network, count_graphlets, count_totals, expect_orbits


class Graphlets:
    def observed(self, network: Network, /) -> Array:
        return count_totals(network)

    def expected(self, pairs: Expectation, /) -> Array:
        return count_graphlets(expect_orbits(pairs), pairs.directed)
