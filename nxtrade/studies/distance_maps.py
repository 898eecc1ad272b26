"""Two views of a distance matrix: a tree, and points in a plane."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.linalg import eigh
from scipy.spatial.distance import squareform

from nxtrade.errors import InputError
from nxtrade.kit import Array


def tree(matrix: pd.DataFrame) -> Array:
    """Average linkage, in scipy's form, with the leaves ordered so that neighbours are close.

    Returns:
        The linkage matrix, with a row for each merge.

    See Also:
        `distance_matrix` and `plot.distance_heatmap`.

    Examples:
        >>> tree(pd.DataFrame([[0, 1, 4], [1, 0, 6], [4, 6, 0]]))[:, 2]
        array([1., 5.])
    """
    pairs = squareform(_values(matrix), checks=False)
    return hierarchy.linkage(pairs, "average", optimal_ordering=len(matrix) <= 1000)


def embedding(matrix: pd.DataFrame) -> pd.DataFrame:
    """Classical scaling: `x` and `y` for each network, in the units of the distance.

    Returns:
        A row for each network. `attrs["explained"]` holds each axis's share of the positive
        eigenvalues.

    See Also:
        `distance_matrix` and `plot.distance_embedding`.

    Examples:
        >>> embedding(pd.DataFrame([[0, 1, 5], [1, 0, 4], [5, 4, 0]]))["x"].round(6).tolist()
        [-2.0, -1.0, 3.0]

    References:
        Gower, Biometrika 53, 325 (1966).
    """
    squares = _values(matrix) ** 2
    squares -= squares.mean(axis=0)
    values, vectors = eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    values = np.where(values > 1e-12 * values[-1], values, 0)[::-1]
    points = vectors[:, ::-1][:, :2] * np.sqrt(values[:2])
    points *= np.sign(points[abs(points).argmax(axis=0), [0, 1]])  # an axis has no sign of its own
    table = pd.DataFrame(points, matrix.index, ["x", "y"])
    table.attrs["explained"] = (values[:2] / (values.sum() or 1)).tolist()
    return table


def _values(matrix: pd.DataFrame) -> Array:
    square = isinstance(matrix, pd.DataFrame) and len(matrix) == matrix.shape[1] > 1
    values = matrix.to_numpy(float) if square else None
    if values is None or not np.allclose(values, values.T) or values.diagonal().any():
        raise InputError("Give the result of distance_matrix, for two or more networks.")
    return values
