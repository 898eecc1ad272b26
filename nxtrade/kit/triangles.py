"""The triangles at each node of a network, by the method that suits its density.

A sparse network's triangles are listed one by one (Chiba and Nishizeki, 1985). A dense one's are
counted with bitsets or, if it has weights, with matrix products.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.kit.compiler import count_bits, jit
from nxtrade.kit.contracts import Array
from nxtrade.kit.sums import Triangles
from nxtrade.kit.threads import in_chunks, thread_limit


class UpwardPairs(NamedTuple):
    """The linked pairs in degree ordering: each is listed once, at its node of lower degree.

    These are compressed rows. No row is longer than the square root of twice the number of pairs,
    so walking them finds every triangle once, and quickly.
    """

    start: Array
    upper: Array  # each pair's other node
    up: Array  # the entry from the lower node to the upper one
    down: Array  # and back

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> UpwardPairs:
        n = matrix.shape[0]
        pairs = (matrix + 1j * matrix.T).tocoo()  # one entry holds both directions
        rank = np.argsort(np.argsort(np.bincount(pairs.row, minlength=n), kind="stable"))
        kept = np.flatnonzero(rank[pairs.row] < rank[pairs.col])
        start = np.searchsorted(pairs.row[kept], np.arange(n + 1))
        both = pairs.data[kept]
        return cls(start, pairs.col[kept].astype(np.uint32), both.real.copy(), both.imag.copy())

    def walk(self, kernel: Callable[..., None], totals: Array) -> Array:
        """Run `kernel(first, stop, pairs, pair_to, totals)` over all rows, and return `totals`.

        `pair_to` has room for a mark at each node, and starts at -1.
        """
        pair_to = np.full(len(self.start) - 1, -1)
        steps = np.concatenate([[0], np.cumsum(np.diff(self.start)[self.upper])])
        with thread_limit(1):  # threads would share the totals
            in_chunks(
                lambda first, stop: kernel(first, stop, self, pair_to, totals),
                np.diff(steps[self.start]),
                "Counting triangles",
            )
        return totals


def sparse_triangles(matrix: sparse.csr_array) -> Triangles:
    """Walk each triangle once, from its node of lowest degree."""
    sums = UpwardPairs.of(matrix).walk(_add_triangles, np.zeros((matrix.shape[0], 4)))
    return Triangles(*sums.T)


@jit
def _add_triangles(first: int, stop: int, pairs: UpwardPairs, pair_to: Array, sums: Array) -> None:
    start, upper, up, down = pairs
    for i in range(first, stop):
        for ik in range(start[i], start[i + 1]):
            pair_to[upper[ik]] = ik
        for ij in range(start[i], start[i + 1]):
            j = upper[ij]
            for jk in range(start[j], start[j + 1]):
                k = upper[jk]
                ik = pair_to[k]
                if ik >= start[i]:  # older marks are smaller
                    x_ij, x_ji, x_ik, x_ki = up[ij], down[ij], up[ik], down[ik]
                    x_jk, x_kj = up[jk], down[jk]
                    _add_corner(sums, i, x_ij, x_ji, x_ik, x_ki, x_jk, x_kj)
                    _add_corner(sums, j, x_ji, x_ij, x_jk, x_kj, x_ik, x_ki)
                    _add_corner(sums, k, x_ki, x_ik, x_kj, x_jk, x_ij, x_ji)


@jit(inline="always")
def _add_corner(
    sums: Array, i: int, ij: float, ji: float, ik: float, ki: float, jk: float, kj: float
) -> None:
    sums[i, 0] += ji * ki * (jk + kj)
    sums[i, 1] += ij * ik * (jk + kj)
    sums[i, 2] += ij * jk * ki + ik * kj * ji
    sums[i, 3] += ij * kj * ki + ik * jk * ji


def bitset_triangles(linked: Array) -> Triangles:
    """From a dense adjacency matrix without weights, 64 nodes at a time."""
    n = len(linked)
    targets, sources = np.zeros((2, -(-n // 64), n), np.int64)
    sums = np.zeros((4, n), np.int64)
    _add_from_bitsets(linked, targets, sources, np.empty(n, np.int64), sums)
    return Triangles(*sums.astype(float))


@jit
def _add_from_bitsets(
    linked: Array, targets: Array, sources: Array, mask: Array, sums: Array
) -> None:
    """The inner loops run over all nodes, masked and without a branch, so they are vectorised."""
    n_words, n = targets.shape
    for i in range(n):
        for j in range(n):
            sources[i >> 6, j] |= np.int64(linked[i, j] != 0) << (i & 63)
        for word in range(n_words):
            bits = np.int64(0)
            for bit in range(min(64, n - 64 * word)):
                bits |= np.int64(linked[i, np.uint64(64 * word + bit)] != 0) << bit
            targets[word, i] = bits
    for i in range(n):
        for j in range(n):
            mask[j] = -np.int64(linked[i, j] != 0)
        outward = cyclic = 0
        for word in range(n_words):
            from_i, to_i = targets[word, i], sources[word, i]
            for j in range(n):
                shared_targets = count_bits(from_i & targets[word, j] & mask[j])
                outward += shared_targets
                cyclic += count_bits(to_i & targets[word, j] & mask[j])
                sums[0, j] += count_bits(to_i & sources[word, j] & mask[j])
                sums[3, j] += shared_targets
        sums[1, i], sums[2, i] = outward, cyclic


def dense_triangles(x: Array) -> Triangles:
    """From a dense matrix of weights."""
    two_steps, shared_targets = x @ x, x @ x.T
    return Triangles(
        inward=np.einsum("ji,ji->i", x, two_steps),
        outward=np.einsum("ij,ij->i", two_steps, x),
        cyclic=np.einsum("ij,ji->i", two_steps, x),
        middle=np.einsum("ji,ji->i", shared_targets, x),
    )
