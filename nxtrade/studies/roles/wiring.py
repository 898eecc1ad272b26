"""What one network says about its nodes: directed orbits, and the baselines they must beat."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from nxtrade.errors import GraphKindError, InputError
from nxtrade.graphlets.counts import graphlet_degrees
from nxtrade.kit import Array, GraphGenerator, Network, Rng, count_orbits, orbit_correlations

PREDICTORS = "directed orbits", "undirected orbits", "degrees", "closeness"
DIRECTED, UNDIRECTED, DEGREES, CLOSENESS = PREDICTORS
EXACT_CLOSENESS, PIVOTS = 3000, 300  # exact closeness takes a search from every node
_DISTANCES_AT_ONCE = 2**22


class Wiring(NamedTuple):
    """Tables by node under their names, and the orbit correlations beside a random graph's."""

    predictors: dict[str, pd.DataFrame]
    correlations: dict[str, pd.DataFrame]


def check(network: Network, name: str) -> None:
    if not network.directed:
        raise GraphKindError(
            "The study of roles needs a directed graph. For an undirected one, give its "
            "graphlet_degrees to cca, with graph=."
        )
    if not network.n_links:
        raise InputError(f"{name} has no links, so its nodes have no roles.")


def describe(random_graphs: GraphGenerator, network: Network, rng: Rng) -> Wiring:
    counts = graphlet_degrees(network)
    predictors = {
        DIRECTED: counts,
        UNDIRECTED: graphlet_degrees(network.to_undirected()),
        DEGREES: pd.DataFrame({"in": network.in_degrees, "out": network.out_degrees}, counts.index),
        CLOSENESS: pd.DataFrame(closeness(network, rng).T, counts.index, ["in", "out"]),
    }
    random = count_orbits(random_graphs.generate(network.n_nodes, network.n_links, rng))
    correlations = {
        name: pd.DataFrame(orbit_correlations(table), counts.columns, counts.columns)
        for name, table in {"observed": counts.to_numpy(), "random": random}.items()
    }
    return Wiring(predictors, correlations)


def stacked(wirings: Mapping[Any, Wiring]) -> dict[str, pd.DataFrame]:
    """Each predictor's table by (country, year), or by node for one graph under the year None."""
    if None in wirings:
        return wirings[None].predictors
    return {
        name: pd.concat({year: each.predictors[name] for year, each in wirings.items()})
        .rename_axis(["year", "country"])
        .swaplevel()
        for name in PREDICTORS
    }


def closeness(network: Network, rng: Rng) -> Array:
    """In- and out-closeness, each scaled by the share of nodes in reach, as in networkx.

    In a large graph, the other nodes are a random sample.
    """
    n, matrix = network.n_nodes, network.to_matrix()
    pivots = np.arange(n) if n <= EXACT_CLOSENESS else rng.choice(n, PIVOTS, replace=False)
    reached, total = np.zeros((2, 2, n))
    for side, arcs in enumerate([matrix, matrix.T.tocsr()]):
        for sources in np.array_split(
            pivots, min(len(pivots), 1 + len(pivots) * n // _DISTANCES_AT_ONCE)
        ):
            steps = shortest_path(arcs, "D", unweighted=True, indices=sources)
            steps[np.isinf(steps)] = 0
            reached[side] += np.count_nonzero(steps, axis=0)
            total[side] += steps.sum(axis=0)
    others = len(pivots) - np.isin(np.arange(n), pivots)
    return reached**2 / np.maximum(total * others, 1)
