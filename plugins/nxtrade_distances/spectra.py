"""Spectral distances: Euclidean, between spectra in falling order, padded with zeros."""

import numpy as np
from scipy import sparse

from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, in_one_piece
from nxtrade_distances.vectors import VectorDistance, of_kind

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
