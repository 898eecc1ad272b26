"""The profile distance, and the default distance, blend.

profile asks in which direction a network departs from its null models. It sees how common each
orbit is, while dgcd13 sees how orbits go together, so blend adds the two.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import binom

from nxtrade import catalogue
from nxtrade.kit import Array, Network, count_orbits, orbit_correlations
from nxtrade_distances.vectors import VectorDistance, dgcd13


def _adjacency(graphlet: catalogue.Graphlet) -> Array:
    arcs = np.zeros((4, 4), np.int64)
    arcs[tuple(np.transpose(graphlet.arcs))] = 1
    return arcs


# For each orbit, its graphlet on up to four places, of which place 0 is the orbit's.
_ARCS = np.array([_adjacency(graphlet) for graphlet in catalogue.rooted()])
_OUT, _IN = _ARCS.sum(axis=2), _ARCS.sum(axis=1)
_USED = _OUT + _IN > 0
_GAPS = _USED[:, :, None] & _USED[:, None, :] & (_ARCS + _ARCS.transpose(0, 2, 1) + np.eye(4) == 0)
_SYMMETRIES = np.array([catalogue.symmetries(graphlet) for graphlet in catalogue.rooted()])


def expected_orbits(out_degrees: Array, in_degrees: Array, copies: Array) -> Array:
    """Expected counts for each kind of node, if arcs join the nodes' stubs at random.

    There are `copies` nodes of each kind. A place in a graphlet can be filled in as many ways as
    there are choices of its stubs, and each arc joins two given stubs with probability 1 / m. A
    gap stays open with probability 1 / (1 + x), where x is the mean number of arcs between the
    stubs left at its ends. This is exact only in the limit of sparse networks without large hubs.
    """
    left_out, left_in = _stubs_left(out_degrees), _stubs_left(in_degrees)
    outs, ins = _choices(left_out), _choices(left_in)
    ways = (outs * copies) @ ins.T  # to fill a place with so many arcs out and in
    m = ways[1, 0]
    filled = ways[_OUT, _IN].clip(min=1)
    spare_out, spare_in = ways[_OUT + 1, _IN] / filled, ways[_OUT, _IN + 1] / filled

    # What places 1 to 3 give is the same for every kind of node.
    others = np.prod(ways[_OUT, _IN][:, 1:], axis=1, where=_USED[:, 1:])
    across = _GAPS * spare_out[:, :, None] * spare_in[:, None, :] / m
    others /= m ** _OUT.sum(axis=1) * _SYMMETRIES * np.prod(1 + across[:, 1:, 1:], axis=(1, 2))

    expected = outs[_OUT[:, 0]] * ins[_IN[:, 0]] * others[:, None]
    for place in 1, 2, 3:
        apart = _GAPS[:, 0, place]
        sent = left_out[_OUT[apart, 0]] * (spare_in[apart, place, None] / m)
        received = left_in[_IN[apart, 0]] * (spare_out[apart, place, None] / m)
        expected[apart] /= (1 + sent) * (1 + received)
    return expected.T


def _stubs_left(degrees: Array) -> Array:
    """Row r: after r are taken."""
    return (degrees - np.arange(4.0)[:, None]).clip(min=0)


def _choices(left: Array) -> Array:
    """Row r: the ordered choices of r stubs, k (k − 1) ... (k − r + 1)."""
    return np.cumprod([np.ones(left.shape[1]), *left], axis=0)


_ORBITS = range(129)
_BY_SIZE = slice(0, 2), slice(2, 13), slice(13, 129)
_QUANTILES = (np.arange(64) + 0.5) / 64
_FEATURES = (
    *(f"{step}_{orbit}" for step in ("degrees", "wiring") for orbit in _ORBITS),
    "reciprocity",
)


def _profile(network: Network) -> Array:
    """Two steps in the shares of the orbits, and the excess of mutual arcs, scaled together.

    The first step leads from a random graph to one with the network's degrees, and the second from
    there to the network. Their length depends on size and density much more than their direction
    does. So the vector is scaled to length 1, or to less if it hardly exceeds sampling noise.
    """
    if not (m := network.n_links):
        return np.zeros(len(_FEATURES))
    outs, ins = network.out_degrees, network.in_degrees
    kinds, copies = np.unique(outs * network.n_nodes + ins, return_counts=True)
    by_density = _expected_mix(*_random_degrees(int(np.count_nonzero(outs + ins)), m))
    by_degrees = _expected_mix(*np.divmod(kinds, network.n_nodes), copies)
    observed = _mix(count_orbits(network))
    steps = np.hstack([by_degrees - by_density, observed - by_degrees, _excess_mutual(network)])
    noise = len(_ORBITS) / (4 * m)  # the root of a share of m draws has variance 1 / 4m
    return steps / np.sqrt(steps @ steps + noise)


def _random_degrees(n: int, m: int) -> tuple[Array, Array, Array]:
    """The out- and in-degrees of a random graph, and the number of nodes with each pair."""
    quantiles = binom.ppf(_QUANTILES, n - 1, m / (n * (n - 1)))
    degrees, ties = np.unique(quantiles, return_counts=True)
    copies = n * np.outer(ties, ties).ravel() / len(_QUANTILES) ** 2
    return np.repeat(degrees, len(degrees)), np.tile(degrees, len(degrees)), copies


def _expected_mix(outs: Array, ins: Array, copies: Array) -> Array:
    return _mix(expected_orbits(outs, ins, copies), copies)


def _mix(counts: Array, copies: Array | int = 1) -> Array:
    """The square root of each orbit's share among the orbits of its size, averaged over nodes.

    Averaging keeps the hubs from dominating, and the root gives all orbits equal variance.
    """
    mix = np.empty(len(_ORBITS))
    for orbits in _BY_SIZE:
        votes = copies / counts[:, orbits].sum(axis=1, dtype=float).clip(min=1)
        totals = np.einsum("i,ij->j", votes, counts[:, orbits])  # without a copy in floats
        mix[orbits] = np.sqrt(totals / (totals.sum() or 1))
    return mix


def _excess_mutual(network: Network) -> float:
    """The share of arcs that are returned, less what the degrees predict."""
    n, m = network.n_nodes, network.n_links
    sources, targets = (ends.astype(np.int64) for ends in network.arcs())
    returned = np.intersect1d(sources * n + targets, targets * n + sources, assume_unique=True)
    both = network.out_degrees * network.in_degrees.astype(float)
    return len(returned) / m - min((both.sum() ** 2 - both @ both) / m**3, 1)


profile = VectorDistance(_profile, _FEATURES, "cityblock")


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
