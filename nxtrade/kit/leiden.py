"""The Leiden algorithm, for modularity against any null model.

Nodes move to the community that gains most. Each community is then cut into connected parts, the
parts become the nodes of a smaller graph, and the search goes on there. A node joins the best part,
where the paper draws one at random.

References:
    Traag, Waltman and van Eck, Sci. Rep. 9, 5233 (2019).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from nxtrade.kit.compiler import jit
from nxtrade.kit.contracts import Array, Rng

_MOST_PASSES = 10
_LEAST_GAIN = 2e-4  # of modularity, for another pass
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Modularity:
    """The sum of matrix_ij − Σ_k scales_k factors_ik factors_jk over i and j in one community.

    Attributes:
        matrix: A symmetric sparse matrix. Its entries may be negative.
        total: What the sum is divided by.
        factors, scales: The null model's expected values, as a table of low rank. `factors` has a
            row for each node. Leave both out if they are already subtracted from `matrix`.

    Examples:
        >>> import networkx as nx
        >>> A = nx.to_scipy_sparse_array(nx.barbell_graph(3, 0))
        >>> labels, value = Modularity.ordinary(A).search(np.random.default_rng(0))
        >>> len(set(labels)), round(value, 3)
        (2, 0.357)
    """

    matrix: sparse.csr_array
    total: float
    factors: Array | None = None
    scales: Array | None = None

    @classmethod
    def ordinary(cls, A: sparse.csr_array, resolution: float = 1) -> Modularity:
        """Newman's modularity, which subtracts k_i^out k_j^in / m, of an adjacency matrix.

        An undirected graph has a symmetric matrix, with twice each loop's weight on the diagonal.
        """
        out, into, total = A.sum(axis=1), A.sum(axis=0), float(A.sum()) or 1.0
        scales = np.array([0.5, -0.5]) * resolution / total
        return cls(A + A.T, 2 * total, np.column_stack([out + into, out - into]), scales)

    def search(
        self, rng: Rng, restarts: int = 1, max_level: int | None = None
    ) -> tuple[Array, float]:
        """Each node's community, numbered from 0, and the modularity.

        The search starts `restarts` times, and goes on from the best start. `max_level` limits how
        often nodes are merged, and ends the search there.
        """
        matrix, n = self.matrix, self.matrix.shape[0]
        factors = (
            np.zeros((n, 0)) if self.factors is None else np.array(self.factors, float, order="C")
        )
        scales = np.zeros(0) if self.scales is None else np.array(self.scales, float)
        # Unsigned positions spare numba its check for negative ones.
        rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        graph = *rows, np.ascontiguousarray(matrix.data, float), factors
        tolerance = _ROUNDING * self.total / max(matrix.nnz, 1)
        improve = partial(_one_pass, graph, scales, tolerance, rng, max_level or n)

        # The first pass settles the large communities, so only the best one is worth more passes.
        first_passes = (improve(np.arange(n, dtype=np.uint32)) for _ in range(restarts))
        labels, value = max(first_passes, key=lambda found: round(found[1] / self.total, 9))
        for _ in range(0 if max_level else _MOST_PASSES):
            before, (labels, value) = value, improve(labels)
            if value - before < _LEAST_GAIN * self.total:
                break
        return labels.astype(np.intp), value / self.total


def _one_pass(
    graph: tuple[Array, ...], scales: Array, tolerance: float, rng: Rng, levels: int, labels: Array
) -> tuple[Array, float]:
    """Improve the partition on ever smaller graphs, until each community is one node."""
    merged_into = np.arange(len(labels))
    for level in range(1, max(levels, 1) + 1):
        n = len(labels)
        alone = np.arange(n, dtype=np.uint32)
        together = np.zeros(n, np.uint32)
        parts = labels = _move(
            *graph, scales, labels, together, False, rng.permutation(n), tolerance
        )
        if level < levels:
            parts = _move(*graph, scales, alone, labels, True, rng.permutation(n), tolerance)
        *merged, inside = _merge(*graph, parts, np.argsort(parts))
        graph, merged_into = tuple(merged), parts[merged_into]
        if len(graph[3]) == n:
            break
        labels, of_nodes = np.empty(len(graph[3]), np.uint32), labels
        labels[parts] = of_nodes
    return merged_into, float(inside - np.square(graph[3]).sum(axis=0) @ scales)


@jit(fastmath={"reassoc", "contract"})
def _move(
    indptr: Array,
    indices: Array,
    weights: Array,
    factors: Array,
    scales: Array,
    start: Array,
    parents: Array,
    refine: bool,
    queue: Array,
    tolerance: float,
) -> Array:
    """Move nodes from the communities `start` while that gains. The result is numbered from 0.

    A node stays within its community in `parents`. With `refine`, it moves only while it is alone.
    """
    n, rank = factors.shape
    labels, sizes, sums = start.copy(), np.zeros(n, np.int64), np.zeros((n, rank))
    for node in range(n):
        sizes[labels[node]] += 1
        for k in range(rank):
            sums[labels[node], k] += scales[k] * factors[node, k]
    unused, n_unused = np.zeros(n, np.uint32), 0
    for label in range(n):
        unused[n_unused] = label
        n_unused += sizes[label] == 0
    linked, near, seen = np.zeros(n), np.zeros(n + 1, np.uint32), np.zeros(n, np.bool_)
    queued, head, tail = np.ones(n, np.bool_), 0, n

    while head < tail:
        node = queue[head % n]
        head, own, queued[node] = head + 1, labels[node], False
        if refine and sizes[own] > 1:
            continue
        near[0], n_near, seen[own] = own, np.uint64(1), True
        parent = parents[node]
        for arc in range(indptr[node], indptr[node + 1]):
            other = indices[arc]
            # No branches: the processor could not predict them.
            counts = (other != node) & (parents[other] == parent)
            label = near[n_near] = labels[other]
            n_near += np.uint64(counts & (not seen[label]))
            seen[label] |= counts
            linked[label] += weights[arc] * counts
        sizes[own] -= 1
        for k in range(rank):
            sums[own, k] -= scales[k] * factors[node, k]

        best, most = own, -np.inf if sizes[own] else tolerance
        # A tie keeps the node where it is. Otherwise the first or the last wins, by turns.
        margin = tolerance * (0.5 if head % 2 else -0.5)
        for label in near[:n_near]:
            gain, linked[label], seen[label] = linked[label], 0, False
            if gain > most:  # expected values can only lower it
                for k in range(rank):
                    gain -= factors[node, k] * sums[label, k]
                if gain > most:
                    best, most = label, gain + (tolerance if label == own else margin)
        if most < 0:  # it does better alone
            n_unused -= 1
            best = unused[n_unused]
        labels[node] = best
        sizes[best] += 1
        for k in range(rank):
            sums[best, k] += scales[k] * factors[node, k]
        if best == own or refine:
            continue
        if not sizes[own]:
            unused[n_unused] = own
            n_unused += 1
        for arc in range(indptr[node], indptr[node + 1]):
            other = indices[arc]
            if (not queued[other]) & ((labels[other] != best) == (weights[arc] > 0)):
                queue[tail % n], queued[other] = other, True
                tail += 1

    count = 0
    for label in range(n):
        near[label] = count
        count += sizes[label] > 0
    for node in range(n):
        labels[node] = near[labels[node]]
    return labels


@jit
def _merge(
    indptr: Array, indices: Array, weights: Array, factors: Array, parts: Array, by_part: Array
) -> tuple[Array, Array, Array, Array, float]:
    """The graph whose nodes are the parts, and the weight inside them."""
    count, rank = parts[by_part[-1]] + 1 if len(parts) else 0, factors.shape[1]
    starts, sums = np.zeros(count + 1, np.uint64), np.zeros((count, rank))
    targets, totals = np.empty(len(indices) + 1, np.uint32), np.empty(len(indices))
    linked, seen, end, inside = np.zeros(count), np.zeros(count, np.bool_), np.uint64(0), 0.0
    for place, node in enumerate(by_part):
        part = parts[node]
        for k in range(rank):
            sums[part, k] += factors[node, k]
        for arc in range(indptr[node], indptr[node + 1]):
            other = targets[end] = parts[indices[arc]]
            end += np.uint64(not seen[other])
            seen[other] = True
            linked[other] += weights[arc]
        if place + 1 == len(parts) or parts[by_part[place + 1]] != part:  # the part's last node
            inside += linked[part]
            for arc in range(starts[part], end):
                other = targets[arc]
                totals[arc], linked[other], seen[other] = linked[other], 0, False
            starts[part + 1] = end
    return starts, targets[:end], totals[:end], sums, inside
