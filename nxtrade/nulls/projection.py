"""Which nodes of a two-mode graph share more neighbours than their degrees explain?"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import networkx as nx
import numpy as np
from scipy import sparse

from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.kit import Array, in_chunks
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.fitting import find_model
from nxtrade.nulls.shared_tails import upper_tails

T = TypeVar("T")


def validated_projection(
    B: GraphLike,
    side: int = 0,
    level: float = LEVEL,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> nx.Graph:
    """Link the nodes of one side that share more neighbours than the degrees explain.

    Under the model that keeps each node's degree on average, the number of shared neighbours has a
    Poisson-binomial law. Each pair's p is its exact upper tail, and q is Benjamini–Hochberg's over
    all pairs of the side.

    Args:
        B: A two-mode graph: every node has the attribute `bipartite`, and every link joins the
            sides. Directions do not count.
        side: The side to keep, 0 or 1. In `export_network`, 0 is the countries and 1 the products.
        level: The highest q that makes a link. With 1, every pair that shares a neighbour is one.
        weight: The edge attribute that holds weights. They only tell a link from an edge of 0.
        n_jobs: The number of cores; by default all.

    Returns:
        A graph of all the side's nodes, with their attributes. Each link carries `shared`,
        `expected`, `p` and `q`.

    Examples:
        >>> B = nx.complete_bipartite_graph(2, 20)
        >>> for pair in range(3):
        ...     B = nx.disjoint_union(B, nx.complete_bipartite_graph(2, 20))
        >>> projection = validated_projection(B)
        >>> projection.size(), projection.edges[0, 1]["shared"]
        (4, 20)
        >>> round(projection.edges[0, 1]["expected"], 3)
        5.0

    References:
        Saracco, Straka, Di Clemente, Gabrielli, Caldarelli and Squartini, New J. Phys. 19, 053022
        (2017).
    """
    check_count(side, "side", most=1)
    check_number(level, "level", above=0, most=1)
    network = Network.from_graph(B, weight).to_undirected()
    own = np.flatnonzero(network.sides == side)
    n_pairs = len(own) * (len(own) - 1) // 2
    with thread_limit(n_jobs):
        overlaps = _Overlaps.of(network, own, level)
        cases, counts = overlaps.cases()
        p = overlaps.tails(cases)
        valid = p <= _highest_valid_p(p, counts, n_pairs, level)
        first, second, case = overlaps.pairs(cases[valid])
    one, other, shared = overlaps.parts(cases[valid][case])
    p = p[valid][case]
    columns = shared, overlaps.expected[one, other], p, q_values(p, n_pairs)

    nodes = [network.nodes[position] for position in own.tolist()]
    G = nx.Graph(side=side, level=level)
    G.add_nodes_from(nodes)
    if network.node_data:
        G.add_nodes_from(zip(nodes, (network.node_data[at] for at in own.tolist()), strict=True))
    rows = zip(*(each.tolist() for each in (first, second, *columns)), strict=True)
    G.add_edges_from(
        (nodes[i], nodes[j], {"shared": shared, "expected": expected, "p": p, "q": q})
        for i, j, shared, expected, p, q in rows
    )
    return G


def _highest_valid_p(p: Array, counts: Array, n_pairs: int, level: float) -> float:
    """Benjamini–Hochberg's cut, if each p stands for `counts` pairs and the other pairs have 1."""
    if level == 1:
        return 1
    order = np.argsort(p)
    passing = p[order] * n_pairs / np.cumsum(counts[order]) <= level
    return p[order][passing].max(initial=-1)


@dataclass(frozen=True)
class _Overlaps:
    """The shared neighbours of one side's pairs, which are never all held at once.

    Pairs of the same classes that share equally many have the same p. They make one case, which is
    those three numbers packed into one.

    Attributes:
        links: The side's nodes by all nodes.
        classes: The class of each of the side's nodes.
        p, sizes: The chance of a link from each class to each class of the other side, and the
            sizes of those.
        expected: Shared neighbours, by two classes.
        too_few: By two classes, a number of shared neighbours that surely makes no link.
    """

    links: sparse.csr_array
    classes: Array
    p: Array
    sizes: Array
    expected: Array
    too_few: Array

    @classmethod
    def of(cls, network: Network, own: Array, level: float) -> "_Overlaps":
        pairs = find_model(None, network).fit(network).expectation()
        rows, classes = np.unique(pairs.classes[own], return_inverse=True)
        columns, sizes = np.unique(np.delete(pairs.classes, own), return_counts=True)
        p = pairs.by_class()[np.ix_(rows, columns)]
        expected = (p * sizes) @ p.T
        # A sum of independent links reaches its mean, rounded down, at least half the time.
        too_few = expected if level < 0.5 else np.zeros_like(expected)
        links = network.to_matrix().astype(np.int32)[own]
        return cls(links, classes, p, sizes, expected, too_few)

    def cases(self) -> tuple[Array, Array]:
        """The cases that could make a link, in rising order, and the number of pairs of each."""
        found = self._scan(lambda first, second, cases: np.unique(cases, return_counts=True))
        cases, counts = map(np.concatenate, zip(*found, strict=True))
        distinct, position = np.unique(cases, return_inverse=True)
        return distinct, np.bincount(position, counts)

    def tails(self, cases: Array) -> Array:
        return upper_tails(self.p, self.sizes, *self.parts(cases))

    def pairs(self, wanted: Array) -> Array:
        """The two nodes of each pair whose case is `wanted`, and that case's position there."""
        if not len(wanted):
            return np.zeros((3, 0), np.intp)

        def pick(first: Array, second: Array, cases: Array) -> Array:
            kept = np.array([first, second, cases])[:, np.isin(cases, wanted)]
            return kept[:, np.lexsort(kept[1::-1])]

        first, second, cases = np.hstack(self._scan(pick))
        return np.array([first, second, np.searchsorted(wanted, cases)])

    def parts(self, cases: Array) -> tuple[Array, ...]:
        """The two classes and the number of shared neighbours."""
        return tuple(map(np.ascontiguousarray, np.unravel_index(cases, self._shape)))

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(self.p), len(self.p), self.links.shape[1]

    def _scan(self, use: Callable[[Array, Array, Array], T]) -> list[T]:
        """`use(first, second, cases)` on the pairs that could make a link, a part at a time."""

        def task(start: int, stop: int) -> T:
            table = (self.links[start:stop] @ self.links[start:].T).tocoo()
            later = table.col > table.row
            first, second = table.row[later] + start, table.col[later] + start
            shared = table.data[later]
            one, other = self.classes[first], self.classes[second]
            kept = shared > self.too_few[one, other]
            parts = np.minimum(one, other)[kept], np.maximum(one, other)[kept], shared[kept]
            return use(first[kept], second[kept], np.ravel_multi_index(parts, self._shape))

        return in_chunks(task, self.links @ self.links.sum(axis=0, dtype=np.int64))
