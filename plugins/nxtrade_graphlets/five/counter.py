"""The counter of five-node graphlets."""

import numpy as np

from nxtrade.catalogue import Family
from nxtrade.kit import Array, Network, count_graphlets
from nxtrade_graphlets.five.inversion import FAMILY, solve_orbits, solve_totals
from nxtrade_graphlets.five.limits import check_degrees
from nxtrade_graphlets.five.patterns import count_patterns
from nxtrade_graphlets.sides import Sides


class Five:
    """Counts each pattern from its pieces, induced or not, and solves for the graphlets."""

    families: tuple[Family, ...] = (FAMILY,)

    def count(self, network: Network, size: int, /) -> Array:
        check_degrees(network)
        sides = Sides.of(network)
        return solve_orbits(count_patterns(sides), sides.original)

    def totals(self, network: Network, size: int, /) -> Array:
        check_degrees(network)
        # No connected graphlet has more placements than the star.
        if np.sum(network.out_degrees.astype(float) ** 4) > 0.99 * 2**63:
            return count_graphlets(self.count(network, size), family=FAMILY)
        return solve_totals(count_patterns(Sides.of(network)).sum(axis=1))
