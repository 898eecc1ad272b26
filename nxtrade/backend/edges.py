"""Edges as networkx sees them: unlike a `Network`, with loops and with weights of any sign."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nxtrade.network import Array, Network
from nxtrade.network.arrays import compress
from nxtrade.network.convert import Adjacency, floats


class Edges(NamedTuple):
    """Edges in the graph's own order. An undirected one comes both ways, unless it is a loop."""

    nodes: Sequence[Hashable]
    sources: Array
    targets: Array
    weights: Array
    directed: bool

    @classmethod
    def of(cls, G: nx.Graph, weight: Hashable = None) -> Edges:
        """An edge without the attribute `weight` weighs 1. Parallel edges stay apart."""
        adjacency = Adjacency(G)
        sources, targets = adjacency.sources, adjacency.targets
        weights = np.ones(len(sources))
        if (weight is not None or G.is_multigraph()) and adjacency.has_attributes():
            sources, targets, edges = adjacency.edges()
            values = [1 if weight is None else data.get(weight, 1) for data in edges]
            # networkx computes in the weights' own type, such as Fraction or float32.
            if not all(issubclass(kind, int | float | np.int64) for kind in set(map(type, values))):
                raise NotImplementedError("Some weights are neither int nor float.")
            if not np.isfinite(weights := floats(values)).all():
                raise NotImplementedError("Some weights are not finite.")
        return cls(adjacency.nodes, sources, targets, weights, G.is_directed())

    @property
    def loops(self) -> Array:
        return self.sources == self.targets

    def where(self, keep: Array) -> Edges:
        sources, targets, weights = self.sources[keep], self.targets[keep], self.weights[keep]
        return self._replace(sources=sources, targets=targets, weights=weights)

    def reversed(self) -> Edges:
        return self._replace(sources=self.targets, targets=self.sources)

    def sum_from(self, values: Array | None = None) -> Array:
        """For each node, the sum of `values` over the edges that leave it, or their number."""
        return np.bincount(self.sources, values, len(self.nodes))

    def starts(self) -> Array:
        """Where each node's edges start, and where the last ones end."""
        return np.append(0, self.sum_from().cumsum())

    def degrees(self, weighted: bool = False) -> Array:
        """The out-degrees or, without direction, the degrees, in which a loop counts twice."""
        degrees = self.sum_from(self.weights if weighted else None)
        if self.directed:
            return degrees
        loops = self.where(np.flatnonzero(self.loops))
        return degrees + loops.sum_from(loops.weights if weighted else None)

    def network(self) -> Network:
        """The simple graph, without weights."""
        rows = compress(self.nodes, self.sources, self.targets, None)
        return Network(self.nodes, *rows, self.directed)


def by_node(G: nx.Graph, values: list[Any], nodes: Any) -> Any:
    """The values of all nodes, of several, or of one, as networkx reads `nodes`."""
    found = dict(zip(G, values, strict=True))
    if nodes is None:
        return found
    return found[nodes] if nodes in G else {node: found[node] for node in G.nbunch_iter(nodes)}
