"""Distances whose signature is a vector.

- Graphlet correlation distances are Euclidean, between the orbits' Spearman correlations
  (Yaveroğlu and others, Sci. Rep. 4, 4547, 2014).
- Relative graphlet frequency distances are L1, between the logarithms of graphlet counts.
- Spectral distances are Euclidean, between spectra in falling order, padded with zeros.

The directed forms are those of Sarajlić and others, Sci. Rep. 6, 35098 (2016).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist

from nxtrade import catalogue
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, count_orbits, count_totals, in_one_piece, orbit_correlations


@dataclass(frozen=True)
class VectorDistance:
    """A metric between vectors. Shorter ones are padded with zeros.

    Attributes:
        signature: The vector of a network.
        features: The names of its entries, if they are the same for every network.
        metric: One of scipy's.
    """

    signature: Callable[[Network], Array]
    features: tuple[str, ...] | None = None
    metric: str = "euclidean"

    def compare(self, first: Array, second: Array, /) -> float:
        return float(self.compare_all([first, second])[0])

    def compare_all(self, signatures: Sequence[Array], /) -> Array:
        rows = np.zeros((len(signatures), max(map(len, signatures))))
        for row, signature in zip(rows, signatures, strict=True):
            row[: len(signature)] = signature
        return pdist(rows, self.metric)


def of_kind(network: Network, directed: bool) -> Network:
    """The network as a distance sees it. All undirected distances share one copy."""
    return network if directed else network.remember(_undirected)


def _undirected(network: Network) -> Network:
    return network.to_undirected().remembering()


def _correlations(directed: bool, size: int, orbits: Sequence[int], network: Network) -> Array:
    matrix = orbit_correlations(count_orbits(of_kind(network, directed), size))
    return matrix[np.ix_(orbits, orbits)][np.triu_indices(len(orbits), 1)]


def _correlation_distance(directed: bool, size: int, orbits: Sequence[int]) -> VectorDistance:
    features = tuple(f"orbits_{first}_{second}" for first, second in combinations(orbits, 2))
    return VectorDistance(partial(_correlations, directed, size, orbits), features)


dgcd13 = _correlation_distance(True, 3, range(13))
dgcd129 = _correlation_distance(True, 4, range(129))
gcd4 = _correlation_distance(False, 3, range(4))
gcd11 = _correlation_distance(False, 4, (0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11))
gcd15 = _correlation_distance(False, 4, range(15))
gcd73 = _correlation_distance(False, 5, range(73))


def _graphlet_counts(network: Network) -> Array:
    """Of every graphlet but the single link."""
    return count_totals(network)[1:].astype(float)


def _directed_frequencies(network: Network) -> Array:
    """−ln N / ln T, as the software of Sarajlić and others computes it."""
    counts = _graphlet_counts(network)
    return -np.log(counts.clip(min=1)) / np.log(max(counts.sum(), 2))


def _undirected_frequencies(network: Network) -> Array:
    """−ln(N / T), and 0 for an absent graphlet."""
    counts = _graphlet_counts(of_kind(network, directed=False))
    return np.log(np.divide(counts.sum(), counts, out=np.ones_like(counts), where=counts > 0))


def _graphlet_names(directed: bool) -> tuple[str, ...]:
    return tuple(f"graphlet_{each.number}" for each in catalogue.graphlets(directed)[1:])


drgf = VectorDistance(_directed_frequencies, _graphlet_names(True), "cityblock")
rgf = VectorDistance(_undirected_frequencies, _graphlet_names(False), "cityblock")


MOST_NODES = 5_000
_ROUNDING = 1e-13


def _adjacency(network: Network) -> sparse.csr_array:
    if network.n_nodes > MOST_NODES:
        raise LimitError(
            f"Spectral distances need a dense matrix, so their limit is {MOST_NODES:,} nodes, and "
            f"this network has {network.n_nodes:,}. Use a graphlet distance, such as blend."
        )
    return network.to_matrix()


def _laplacian_spectrum(network: Network) -> Array:
    """An isolated node has the eigenvalue 0, which the padding supplies."""
    network = of_kind(network, directed=False)
    linked = np.flatnonzero(network.out_degrees)
    scale = sparse.diags_array(network.out_degrees[linked] ** -0.5)
    walk = scale @ _adjacency(network)[linked][:, linked] @ scale
    return 1 - in_one_piece(lambda: np.linalg.eigvalsh(walk.toarray()))


def _walk_spectra(network: Network) -> Array:
    """Two spectra, interleaved so that padding the whole pads each on its own."""
    arcs = _adjacency(network)
    arcs = arcs[np.flatnonzero(network.out_degrees)][:, np.flatnonzero(network.in_degrees)]
    dense = arcs.toarray()
    walks = (dense / dense.sum(axis, keepdims=True) for axis in (1, 0))
    return np.column_stack([_singular_values(walk) for walk in walks]).ravel()


def _singular_values(matrix: Array) -> Array:
    """From the smaller Gram matrix, which is several times quicker than an SVD."""
    wide = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    squares = in_one_piece(lambda: np.linalg.eigvalsh(wide @ wide.T))[::-1]
    # The root would blow a zero's rounding error up to 1e-8.
    return np.sqrt(np.where(squares > _ROUNDING * squares.max(initial=0), squares, 0))


spectral = VectorDistance(_laplacian_spectrum)
directed_spectral = VectorDistance(_walk_spectra)
