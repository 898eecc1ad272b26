"""The `Sums` of one network."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from nxtrade.kit.contracts import Array, Moment, Network
from nxtrade.kit.sums import Products, Triangles

# From this share of filled entries, bitsets and matrix products beat walking the links.
_DENSE_SHARE = 0.05
_LARGEST_DENSE = 3000


class Observation:
    """Sums over a network's links. Each is computed once, so statistics share them."""

    def __init__(self, network: Network) -> None:
        self._network = replace(network)  # without its memory, which holds this object
        self._known: dict[Hashable, Any] = {}
        n = network.n_nodes
        self._dense = n <= _LARGEST_DENSE and len(network.indices) >= _DENSE_SHARE * n * n - 200
        self.directed = network.directed
        self.total_weight = network.total_weight
        self.groups = network.groups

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
        from nxtrade.kit.bitset_triangles import bitset_triangles
        from nxtrade.kit.sparse_triangles import sparse_triangles

        if not self._dense:
            return sparse_triangles(self._matrix(of))
        return (bitset_triangles if of == "arc" else _by_products)(self._matrix(of))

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


def _by_products(x: Array) -> Triangles:
    two_steps, shared_targets = x @ x, x @ x.T
    return Triangles(
        inward=np.einsum("ji,ji->i", x, two_steps),
        outward=np.einsum("ij,ij->i", two_steps, x),
        cyclic=np.einsum("ij,ji->i", two_steps, x),
        middle=np.einsum("ji,ji->i", shared_targets, x),
    )
