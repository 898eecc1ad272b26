"""The mean weights of the gravity model."""

from collections.abc import Hashable, Mapping

import numpy as np

from nxtrade.kit import Array, Network, PairLaw
from nxtrade_nulls.odds import Odds
from nxtrade_nulls.pairs import by_class, group
from nxtrade_nulls.weights.scaling import Scales, Scaling


def solve_means(
    network: Network, links: PairLaw, covariates: Mapping[Hashable, Array], strengths: Array
) -> Scales:
    """Keep the `strengths` and the network's Σ w z, on the pairs that can have a link."""
    if not strengths.any():
        return Scales(strengths[0], strengths[1], np.zeros(len(covariates)), 0.0)
    if isinstance(links, Odds):
        x, y, _, error = _scaling(links, strengths).solve(strengths)
        return Scales(*symmetric(x, y, network.directed), np.zeros(0), error)

    possible = (links.mean("arc", slice(None)) > 0) & ~np.eye(network.n_nodes, dtype=bool)
    units = np.array([np.ptp(z[possible]) or np.inf for z in covariates.values()])
    scaled = tuple(possible * z / unit for z, unit in zip(covariates.values(), units, strict=True))
    weights = network.to_matrix(weighted=True).data
    sums = np.array([weights @ z[network.arcs()] for z in scaled])
    scaling = Scaling(possible * 1.0, np.arange(network.n_nodes), scaled)
    x, y, theta, error = scaling.solve(strengths, sums)
    return Scales(*symmetric(x, y, network.directed), theta / units, error)


def _scaling(links: Odds, strengths: Array) -> Scaling:
    """A pair that cannot have a link has no weight. Nodes alike in that respect form a group."""
    classes = links.classes()
    # Alone in its group, a node with nearly all the weight is never taken out of a rounded sum.
    heaviest = np.arange(len(classes)) == strengths.sum(axis=0).argmax()
    alike = (each[classes] for each in (links.source_level, links.target_level, links.group))
    of_node, sizes, _ = group(heaviest, *alike)
    members = by_class(of_node, classes)
    possible = links.log_odds(members[:, None], members) > -np.inf
    return Scaling(1.0 * (possible & ~np.diag(sizes == 1)), of_node)


def symmetric(x: Array, y: Array, directed: bool) -> tuple[Array, Array]:
    """An undirected network is solved as a directed one, which may split a factor unevenly."""
    return (x, y) if directed else (np.sqrt(x) * np.sqrt(y),) * 2
