"""The mean weights of the gravity model."""

from collections.abc import Hashable, Mapping

import numpy as np

from nxtrade.kit import Array, Network, PairLaw
from nxtrade_nulls.weights.scaling import Scales, Scaling


def solve_means(
    network: Network, links: PairLaw, covariates: Mapping[Hashable, Array], strengths: Array
) -> Scales:
    """Keep the `strengths` and the network's Σ w z, on the pairs that can have a link."""
    if not covariates or not network.n_links:
        x, y, _, error = _scaling(links, strengths).solve(strengths)
        return Scales(*symmetric(x, y, network.directed), np.zeros(len(covariates)), error)

    possible = (links.mean("arc", slice(None)) > 0) & ~np.eye(network.n_nodes, dtype=bool)
    units = np.array([np.ptp(z[possible]) or np.inf for z in covariates.values()])
    scaled = tuple(possible * z / unit for z, unit in zip(covariates.values(), units, strict=True))
    weights = network.to_matrix(weighted=True).data
    sums = np.array([weights @ z[network.arcs()] for z in scaled])
    scaling = Scaling(possible * 1.0, np.arange(network.n_nodes), scaled)
    x, y, theta, error = scaling.solve(strengths, sums)
    return Scales(*symmetric(x, y, network.directed), theta / units, error)


def _scaling(links: PairLaw, strengths: Array) -> Scaling:
    """A pair that cannot have a link has no weight. Nodes alike in that respect form a group."""
    classes = links.classes()
    if not len(classes):
        return Scaling(np.zeros((0, 0)), classes)
    n_classes = classes.max() + 1
    blocks = (slice(row, min(row + 500, n_classes)) for row in range(0, n_classes, 500))
    possible = np.vstack([links.mean("arc", rows) > 0 for rows in blocks])
    patterns = np.hstack([np.packbits(possible, axis=1), np.packbits(possible.T, axis=1)])
    group = np.unique(patterns.view(f"V{patterns.shape[1]}").ravel(), return_inverse=True)[1][
        classes
    ]
    # Alone in its group, a node with nearly all the weight is never taken out of a rounded sum.
    group[strengths.sum(axis=0).argmax()] = -1
    _, member, group, sizes = np.unique(
        group, return_index=True, return_inverse=True, return_counts=True
    )
    table = possible[np.ix_(classes[member], classes[member])] & ~np.diag(sizes == 1)
    return Scaling(table * 1.0, group)


def symmetric(x: Array, y: Array, directed: bool) -> tuple[Array, Array]:
    """An undirected network is solved as a directed one, which may split a factor unevenly."""
    return (x, y) if directed else (np.sqrt(x) * np.sqrt(y),) * 2
