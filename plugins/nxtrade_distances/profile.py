"""The profile distance: in which way does each network depart from its null models?"""

import numpy as np
from scipy.stats import binom

from nxtrade.kit import Array, Network, count_orbits
from nxtrade_distances.expected_orbits import expected_orbits
from nxtrade_distances.vectors import VectorDistance

_ORBITS = range(129)
_BY_SIZE = slice(0, 2), slice(2, 13), slice(13, 129)
_QUANTILES = (np.arange(64) + 0.5) / 64
_FEATURES = (
    *(f"{step}_{orbit}" for step in ("degrees", "wiring") for orbit in _ORBITS),
    "reciprocity",
)


def _profile(network: Network) -> Array:
    """Two steps in the mix of orbits, and the excess of mutual arcs, scaled together.

    The first step leads from a random graph to one with the network's degrees, and the second from
    there to the network. How far they lead depends on size and density much more than which way,
    so the vector is scaled to length 1, or to less if it hardly stands out from sampling noise.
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
    """The root of each orbit's share among those of its size, with one vote for each node.

    Votes keep the hubs from deciding alone, and roots give rare and common orbits equal noise.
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
