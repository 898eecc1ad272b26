"""Graphlet correlation distances: Euclidean, between the orbits' Spearman correlations.

Directed: Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from nxtrade.kit import Array, Network, count_orbits, orbit_correlations
from nxtrade_distances.vectors import VectorDistance, of_kind


def _correlations(directed: bool, size: int, orbits: Sequence[int], network: Network) -> Array:
    matrix = orbit_correlations(count_orbits(of_kind(network, directed), size))
    return matrix[np.ix_(orbits, orbits)][np.triu_indices(len(orbits), 1)]


def _distance(directed: bool, size: int, orbits: Sequence[int]) -> VectorDistance:
    features = tuple(f"orbits_{first}_{second}" for first, second in combinations(orbits, 2))
    return VectorDistance(partial(_correlations, directed, size, orbits), features)


dgcd13 = _distance(True, 3, range(13))
dgcd129 = _distance(True, 4, range(129))
gcd4 = _distance(False, 3, range(4))
gcd11 = _distance(False, 4, (0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11))
gcd15 = _distance(False, 4, range(15))
gcd73 = _distance(False, 5, range(73))
