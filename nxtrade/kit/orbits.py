"""Orbit counts and what follows from them, as arrays."""

import numpy as np

from nxtrade import catalogue, registry
from nxtrade.errors import LimitError
from nxtrade.kit.contracts import Array, Network


def count_orbits(network: Network, size: int = 4, counter: str | None = None) -> Array:
    """The table of nodes by orbits. Within one public call it is counted once; don't change it."""
    catalogue.graphlets(network.directed, size)  # refuses a size that does not exist
    method = registry.graphlet_counters.for_graph(
        counter or registry.defaults.COUNTER, network.directed
    )
    return network.remember(method.count, int(size))


def count_graphlets(orbits: Array, directed: bool = True) -> Array:
    """How often each graphlet occurs, from a table of observed or expected orbit counts."""
    columns, copies = [], []
    for graphlet in catalogue.graphlets(directed):
        orbit = min(graphlet.orbits, key=graphlet.orbits.count)
        if orbit < orbits.shape[1]:
            columns.append(orbit)
            copies.append(graphlet.orbits.count(orbit))
    totals = orbits.sum(axis=0, dtype=float)[columns]
    if orbits.dtype.kind == "f":
        return totals / copies
    if totals.max() >= 0.99 * 2**63:
        raise LimitError("A graphlet occurs too often for 64 bits. Use size=3.")
    return orbits.sum(axis=0)[columns] // copies


def orbit_correlations(orbits: Array) -> Array:
    """Spearman correlations between the columns of a table of orbit counts.

    A row of ones is added, so that an unused orbit has a correlation. A column that is still
    constant has correlation 0 with every other one.
    """
    ranks = np.empty((orbits.shape[1], len(orbits) + 1))
    for column, centred in zip(orbits.T, ranks, strict=True):
        _, position, ties = np.unique(np.append(column, 1), return_inverse=True, return_counts=True)
        centred[:] = (np.cumsum(ties) - ties / 2 - len(centred) / 2)[position]
    products = ranks @ ranks.T
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1
    correlations = np.clip(products / np.outer(spread, spread), -1, 1)
    np.fill_diagonal(correlations, 1)
    return correlations
