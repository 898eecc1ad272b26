"""The default distance: profile sees the levels of the orbits, and dgcd13 how they go together."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.spatial.distance import pdist

from nxtrade.kit import Array, Network, count_orbits, orbit_correlations
from nxtrade_distances.correlations import dgcd13
from nxtrade_distances.profile import profile

_LEVELS, _CORRELATIONS = profile.features or (), dgcd13.features or ()


class Blend:
    """profile / √259 + dgcd13 / √78: each over the root of the length of its signature."""

    features = (*_LEVELS, *_CORRELATIONS)

    def signature(self, network: Network, /) -> Array:
        network = network.remembering()
        # As rows of zeros, isolated nodes would raise every correlation.
        linked = network.out_degrees + network.in_degrees > 0
        correlations = orbit_correlations(count_orbits(network)[linked, :13])
        return np.hstack([profile.signature(network), correlations[np.triu_indices(13, 1)]])

    def compare(self, first: Array, second: Array, /) -> float:
        return float(self.compare_all([first, second])[0])

    def compare_all(self, signatures: Sequence[Array], /) -> Array:
        levels, correlations = np.hsplit(np.array(signatures), [len(_LEVELS)])
        by_levels = pdist(levels, profile.metric) / sqrt(len(_LEVELS))
        return by_levels + pdist(correlations, dgcd13.metric) / sqrt(len(_CORRELATIONS))
