"""Newman's modularity, of a given partition or of the best one that a search finds."""

from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from nxtrade.errors import InputError
from nxtrade.kit import Array, Expectation, Modularity, Moment, Network, per_node, ratio

_RESTARTS = 5


@dataclass(frozen=True)
class ModularityStatistic:
    """Q = Σ (a_ij − k_i^out k_j^in / m) / m over the pairs within a community, as in networkx.

    Samples that keep the degrees all have the same second term. So Q minus its mean is the share of
    links within communities, less the share that the model expects there.
    """

    of: Moment

    def observed(self, network: Network, /, partition: Any = None) -> Array:
        A = network.to_matrix(weighted=self.of == "weight")
        if partition is None and self.of == "weight":  # its test would not hold its level
            raise InputError("Give a partition, or search for one with nxtrade.communities.")
        if partition is None:
            _, best = Modularity.ordinary(A).search(np.random.default_rng(0), _RESTARTS)
            return np.array([best if A.nnz else np.nan])
        labels = _labels(network, partition)
        sources, targets = network.arcs()
        inside = A.data[labels[sources] == labels[targets]].sum()
        return _modularity(inside, labels, A.sum(axis=1), A.sum(axis=0))

    def expected(self, pairs: Expectation, /, partition: Any = None) -> Array | None:
        """None for the best partition, which has no formula."""
        if partition is None:
            return None
        labels = _labels(pairs.network, partition)
        out, into, inside = pairs.out_sum(self.of), pairs.in_sum(self.of), 0.0
        shape = len(pairs.sizes), labels.max(initial=0) + 1
        counts = sparse.csr_array((np.ones(len(labels)), (pairs.classes, labels)), shape)
        for rows, means in pairs.blocks(self.of):
            inside += ((counts[rows] @ counts.T) * means).sum()
            inside -= means.diagonal(rows.start) @ pairs.sizes[rows]  # no node pairs with itself
        return _modularity(inside, labels, out, into)


modularity, weighted_modularity = ModularityStatistic("arc"), ModularityStatistic("weight")


def _modularity(inside: float, labels: Array, out: Array, into: Array) -> Array:
    by_degrees = ratio(np.bincount(labels, out) @ np.bincount(labels, into), out.sum())
    return ratio([inside - by_degrees], out.sum())


def _labels(network: Network, partition: Any) -> Array:
    """From what `per_node` takes, or from sets of nodes. Nodes of other graphs may be named."""
    if isinstance(partition, Iterator):
        raise InputError("Each sample reads the partition anew, so give it as a list.")
    listed = isinstance(partition, Collection) and not hasattr(partition, "items")
    if listed and all(isinstance(each, Set | list | np.ndarray) for each in partition):
        by_node = {node: label for label, nodes in enumerate(partition) for node in nodes}
        if len(by_node) < sum(map(len, partition)):
            raise InputError("The partition puts a node in two communities. Keep it in one.")
        partition = by_node
    return per_node(network, partition, "community", labels=True)
