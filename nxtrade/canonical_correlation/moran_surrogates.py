"""Moran spectral randomisation: surrogate values for nodes, with the same autocorrelation.

The values are expanded in eigenvectors of the graph, and each coefficient gets a random sign
(Wagner and Dray 2015). An eigenvector of the whole graph mixes up a community with its members'
degrees. So we take eigenvectors between the communities and within each, which is also quicker.
"""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
from scipy import sparse, stats

from nxtrade.canonical_correlation.fitting import WhitenedTable, on_log_scale, with_covariances_of
from nxtrade.kit import Array, Network, Rng, ratio

MOST_NODES, MOST_LINKS = 200_000, 2_000_000
_LARGEST_PART, _MOST_PARTS = 500, 2000
_SHUFFLES = 99
_MOST_COMPONENTS = 15
_AUTOCORRELATION_LEVEL = 0.01
_PROBED_SHARE = 0.25


@dataclass(frozen=True)
class MoranBasis:
    """An orthonormal basis for values on some nodes.

    Attributes:
        parts: Parts by nodes. A row has length 1, and is constant on one community.
        between: The eigenvectors among the largest parts. Each other part is a vector by itself.
        within: The nodes of each part, and the eigenvectors among them.
    """

    parts: sparse.csr_array
    between: Array
    within: list[tuple[Array, Array]]

    def coefficients(self, table: Array) -> Array:
        """The coefficients, in this basis, of each column of a table with a row for each node."""
        table = table - table.mean(axis=0)
        sums, joint = self.parts @ table, len(self.between)
        inner = [vectors.T @ table[nodes] for nodes, vectors in self.within]
        return np.vstack([self.between.T @ sums[:joint], sums[joint:], *inner])


def too_large(network: Network) -> bool:
    return network.n_nodes > MOST_NODES or network.n_links > MOST_LINKS


def moran_bases(network: Network, nodes: Array, seed: int = 0) -> list[MoranBasis]:
    """Two bases on the nodes at these positions. A test must hold against both.

    Eigenvectors of the adjacency matrix follow the dense parts of a graph, and those of the
    normalised matrix follow its periphery. Either basis alone gives too many small p-values.
    """
    return network.remember(_bases, tuple(nodes.tolist()), seed)


def _bases(network: Network, positions: tuple[int, ...], seed: int) -> list[MoranBasis]:
    links, nodes = network.to_undirected().to_matrix(), np.array(positions)
    parts = _parts(links, nodes, seed)
    scale = sparse.diags_array(np.maximum(links.sum(axis=1), 1) ** -0.5)
    return [_basis(each[nodes][:, nodes], parts) for each in (links, scale @ links @ scale)]


@dataclass(frozen=True)
class NeighbourNoise:
    """Surrogates in which a `share` of the variance is noise summed over each node's neighbours."""

    links: sparse.csr_array
    share: float

    def __call__(self, table: Array, rng: Rng) -> Array:
        return with_covariances_of(table, self.added_to(rng.permutation(table), rng))

    def added_to(self, table: Array, rng: Rng) -> Array:
        noise = self.links @ rng.normal(size=(self.links.shape[1], table.shape[1]))
        noise = _standardised(noise) * table.std(axis=0)
        return np.sqrt(1 - self.share) * table + np.sqrt(self.share) * noise


def check_autocorrelation(
    network: Network, nodes: Array, x: Array, y: Array, rng: Rng
) -> tuple[Array, NeighbourNoise]:
    """For each column of y, whether nodes with common neighbours have like residuals.

    Moran surrogates cannot imitate such values on a graph with hubs, so a test of them is not
    valid. Each column is regressed on the degrees and on principal components of x and of its
    logarithms. Moran's I of the residuals' ranks, over pairs two steps apart, is compared with
    shuffles.

    A weak likeness escapes this check, and still misleads a test. So the second result draws values
    with as much of it as the check misses one time in six.
    """
    links = network.to_undirected().to_matrix().astype(float)
    degrees = np.maximum(links.sum(axis=1), 1)[:, None]
    links, own_degrees = links[:, nodes], degrees[nodes]
    # All of x would absorb the autocorrelation too, so only its leading components are removed.
    count = min(_MOST_COMPONENTS, len(x) // 10)
    leading = [WhitenedTable.of(each).basis[:, :count] for each in (x, on_log_scale(x))]
    log_degrees = np.log1p([network.out_degrees, network.in_degrees]).T[nodes]
    basis = WhitenedTable.of(np.hstack([*leading, log_degrees, np.log(own_degrees)])).basis

    def moran(values: Array) -> Array:
        ranks = stats.rankdata(np.round(values - basis @ (basis.T @ values), 6), axis=0)
        scaled = (ranks - ranks.mean(axis=0)) / np.sqrt(own_degrees)
        sums = (((links @ scaled) ** 2 - links @ scaled**2) / degrees).sum(axis=0)
        return np.where(scaled.any(axis=0), sums, np.nan)

    limit = stats.norm.isf(_AUTOCORRELATION_LEVEL / y.shape[1])
    found = []
    for column in _standardised(y).T:
        each = moran(
            np.column_stack([column, *(rng.permutation(column) for _ in range(_SHUFFLES))])
        )
        found.append(each[0] > each[1:].mean() + limit * each[1:].std())

    # Moran's I grows in proportion to the share.
    probe, noise = NeighbourNoise(links.T, _PROBED_SHARE), rng.normal(size=(len(x), _SHUFFLES))
    plain = moran(noise)
    slope = (moran(probe.added_to(noise, rng)).mean() - plain.mean()) / probe.share
    missed = (limit + 1) * plain.std()
    return np.array(found), replace(probe, share=missed / slope if slope > missed else 1)


def _standardised(table: Array) -> Array:
    return np.nan_to_num(ratio(table - table.mean(axis=0), table.std(axis=0)))


def signs(rng: Rng, *shape: int) -> Array:
    return rng.integers(2, size=shape) * 2.0 - 1


def flipped(coefficients: Array, rng: Rng) -> Array:
    """The coefficients of a surrogate."""
    return coefficients * signs(rng, len(coefficients), 1)


def _parts(links: sparse.csr_array, nodes: Array, seed: int) -> list[Array]:
    """Louvain's communities, largest first. A large one is split along its subcommunities."""
    graph = nx.from_scipy_sparse_array(links)
    levels = []
    for communities in nx.community.louvain_partitions(graph, seed=seed):
        labels = np.empty(len(graph), int)
        for label, members in enumerate(communities):
            labels[list(members)] = label
        levels.append(labels[nodes])
    order = np.lexsort(levels)
    whole = np.split(order, 1 + np.flatnonzero(np.diff(levels[-1][order])))
    cut = (np.array_split(each, -(-len(each) // _LARGEST_PART)) for each in whole)
    return sorted((part for pieces in cut for part in pieces), key=len, reverse=True)


def _basis(links: sparse.csr_array, parts: list[Array]) -> MoranBasis:
    sizes = np.array([len(part) for part in parts])
    rows = np.repeat(np.arange(len(parts)), sizes)
    members = sparse.csr_array((sizes[rows] ** -0.5, (rows, np.concatenate(parts))))
    largest = members[:_MOST_PARTS]
    between = _eigenvectors(largest @ links @ largest.T, np.sqrt(sizes[:_MOST_PARTS]))
    within = [
        (part, _eigenvectors(links[part][:, part], np.ones(len(part)))[:, 1:].astype(np.float32))
        for part in parts
        if len(part) > 1
    ]
    return MoranBasis(members, between, within)


def _eigenvectors(links: sparse.csr_array, constant: Array) -> Array:
    """`constant`, then those of the matrix restricted to what is orthogonal to it."""
    along = np.outer(constant, constant) / (constant @ constant)
    across = np.eye(len(along)) - along
    # The shift makes `constant` the first eigenvector, apart from all others.
    return np.linalg.eigh(across @ (links @ across) - (1 + links.sum()) * along)[1]
