"""Local statistics as formulas in sums over pairs and triangles.

`NetworkSums` takes the sums over a network's links, and `Expectation` over a model's means.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from nxtrade.kit.contracts import Array, Groups, Moment, Network


class Products(NamedTuple):
    """For each node i, a sum over the other nodes j."""

    out_out: Array  # a_ij a_ij
    in_in: Array  # a_ji a_ji
    out_in: Array  # a_ij a_ji


class Triangles(NamedTuple):
    """For each node i, a sum over ordered pairs j, k of other nodes."""

    inward: Array  # x_ji x_ki x_jk
    outward: Array  # x_ij x_ik x_jk
    cyclic: Array  # x_ij x_jk x_ki
    middle: Array  # x_ij x_kj x_ki


class Sums(Protocol):
    """Sums over distinct nodes, of a network's entries x or of a model's means for them.

    `values` has a number for each node. `out_sum` and `in_sum` also take a column for each of
    several sums.

    Attributes:
        directed: Whether links have a direction.
        groups: The network's `groups`, which say which pairs are structural zeros.
    """

    directed: bool
    groups: Groups | None

    @property
    def total_weight(self) -> float:
        """The observed network's total weight, for a model too."""

    def out_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ij values_j for each node i. Without `values`, the row sums."""

    def in_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ji values_j for each node i. Without `values`, the column sums."""

    def products(self, values: Array | None = None) -> Products:
        """The terms that a product of two degrees counts for a single neighbour j, by values_j."""

    def triangles(self, of: Moment = "arc") -> Triangles:
        """The four kinds of triangle at each node. They are equal in an undirected network."""


# From this share of filled entries, bitsets and matrix products beat walking the links.
_DENSE_SHARE = 0.05
_LARGEST_DENSE = 3000


class NetworkSums:
    """Sums over a network's links. Each is computed once, so statistics share them."""

    def __init__(self, network: Network) -> None:
        self._network = replace(network)  # without its memory, which holds this object
        self._known: dict[Hashable, Any] = {}
        n = network.n_nodes
        self._dense = n <= _LARGEST_DENSE and len(network.indices) >= _DENSE_SHARE * n * n - 200
        self.directed = network.directed
        self.groups = network.groups

    @property
    def total_weight(self) -> float:
        return self._network.total_weight

    def out_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        if values is None:
            return self._once(("out", of), lambda: self.out_sum(of, self._ones()))
        return self._matrix(of) @ values

    def in_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        if values is None:
            return self._once(("in", of), lambda: self.in_sum(of, self._ones()))
        return self._matrix(of).T @ values

    def products(self, values: Array | None = None) -> Products:
        out, into = self.out_sum("arc", values), self.in_sum("arc", values)
        return Products(out, into, self.out_sum("mutual", values))

    def triangles(self, of: Moment = "arc") -> Triangles:
        return self._once(("triangles", of), lambda: self._triangles(of))

    def _triangles(self, of: Moment) -> Triangles:
        # Imported here, so that degrees and their averages do not load numba.
        from nxtrade.kit.triangles import bitset_triangles, dense_triangles, sparse_triangles

        if not self._dense:
            return sparse_triangles(self._matrix(of))
        return (bitset_triangles if of == "arc" else dense_triangles)(self._matrix(of))

    def _ones(self) -> Array:
        return np.ones(self._network.n_nodes)

    def _once(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _matrix(self, of: Moment) -> Array | sparse.csr_array:
        return self._once(of, lambda: self._build(of))

    def _build(self, of: Moment) -> Array | sparse.csr_array:
        if of == "mutual":
            return self._matrix("arc") * self._matrix("arc").T
        matrix = self._network.to_matrix(weighted=of != "arc")
        if of == "weight_cbrt":
            matrix.data = np.cbrt(matrix.data)
        return matrix.toarray() if self._dense else matrix


@dataclass(frozen=True)
class Formula:
    """A `Statistic` from a function of `Sums`: expected values put p in place of a.

    Examples:
        >>> surplus = Formula(lambda sums: sums.out_sum() - sums.in_sum())
        >>> surplus.observed(Network.from_arcs([0, 0], [1, 2], 3))
        array([ 2., -1., -1.])
    """

    function: Callable[[Sums], Array]

    def observed(self, network: Network, /) -> Array:
        return self.function(network.remember(NetworkSums))

    def expected(self, pairs: Sums, /) -> Array:
        return self.function(pairs)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """The quotient, and NaN wherever the denominator is 0.

    Returns:
        An array of floats, in the shape to which the two arguments broadcast.

    See Also:
        `Formula`: a statistic, which is often a ratio of two sums.

    Examples:
        >>> ratio([1, 0], [2, 0])
        array([0.5, nan])
    """
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))
