"""Relative graphlet frequency distances: L1, between logarithms of graphlet counts."""

import numpy as np

from nxtrade import catalogue
from nxtrade.kit import Array, Network, count_totals
from nxtrade_distances.vectors import VectorDistance, of_kind


def _counts(network: Network) -> Array:
    """Of every graphlet but the single link."""
    return count_totals(network)[1:].astype(float)


def _directed(network: Network) -> Array:
    """−ln N / ln T, as the software of Sarajlić and others computes it."""
    counts = _counts(network)
    return -np.log(counts.clip(min=1)) / np.log(max(counts.sum(), 2))


def _undirected(network: Network) -> Array:
    """−ln(N / T), and 0 for an absent graphlet."""
    counts = _counts(of_kind(network, directed=False))
    return np.log(np.divide(counts.sum(), counts, out=np.ones_like(counts), where=counts > 0))


def _features(directed: bool) -> tuple[str, ...]:
    return tuple(f"graphlet_{each.number}" for each in catalogue.graphlets(directed)[1:])


drgf = VectorDistance(_directed, _features(True), "cityblock")
rgf = VectorDistance(_undirected, _features(False), "cityblock")
