"""Which nodes of a two-mode graph share more neighbours than their degrees explain?"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import networkx as nx
import numpy as np
from scipy import sparse

from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import LimitError, with_cautions
from nxtrade.kit import Array, in_chunks
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.fitting import find_model
from nxtrade.nulls.saddlepoint import odds_ratios, upper_tails

T = TypeVar("T")

MOST_PAIRS = 500_000_000
MOST_LINKS = 20_000_000


@with_cautions
def validated_projection(
    B: GraphLike,
    side: int = 0,
    level: float = LEVEL,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> nx.Graph:
    """Link the nodes of one side that share more neighbours than the degrees explain.

    The null model is the fixed degree sequence model (FDSM): all two-mode graphs with the degrees
    of `B` are equally likely. A pair's p is the probability of at least as many shared neighbours,
    by a double saddlepoint approximation that needs no samples. q is the false discovery rate
    (FDR) of Benjamini and Hochberg, over all pairs of the side.

    Args:
        B: A two-mode graph: every node has the attribute `bipartite`, and every link joins the
            sides. Directions do not count.
        side: The side to keep, 0 or 1. In `export_network`, 0 is the countries and 1 the products.
        level: The highest q that makes a link. With 1, every pair that shares a neighbour is one.
        weight: The edge attribute that holds weights. They only tell a link from an edge of 0.
        n_jobs: The number of cores; by default all.

    Returns:
        A graph of all the side's nodes, with their attributes. Each link carries the number of
        `shared` neighbours, the number `expected`, their `ratio`, `p` and `q`.

    Raises:
        LimitError: If over 500 million pairs may share a neighbour, as around a hub of more than
            30,000 links, or if the result would have over 20 million links.

    See Also:
        `export_network`: the two-mode graph of countries and products.
        `plot.projection`: a picture of the result.

    References:
        Zweig and Kaufmann, Soc. Netw. Anal. Min. 1, 187 (2011).
        Saracco, Straka, Di Clemente, Gabrielli, Caldarelli and Squartini, New J. Phys. 19, 053022
        (2017).
        Skovgaard, J. Appl. Probab. 24, 875 (1987).

    Examples:
        >>> B = nx.disjoint_union_all([nx.complete_bipartite_graph(2, 20)] * 4)
        >>> projection = validated_projection(B)
        >>> link = projection.edges[0, 1]
        >>> projection.size(), link["shared"], round(link["expected"], 1)
        (4, 20, 3.0)
    """
    check_count(side, "side", most=1)
    check_number(level, "level", above=0, most=1)
    network = Network.from_graph(B, weight).to_undirected()
    own = np.flatnonzero(network.sides == side)
    n_pairs = len(own) * (len(own) - 1) // 2
    _check_size(network, side, n_pairs)
    with thread_limit(n_jobs):
        overlaps = _Overlaps.of(network, own)
        cases, counts = overlaps.cases()
        p, expected = overlaps.test(cases)
        valid = p <= _highest_valid_p(p, counts, n_pairs, level)
        if (n_links := counts[valid].sum()) > MOST_LINKS:
            raise LimitError(
                f"A projection is limited to {MOST_LINKS:,} links, and this one would have "
                f"{n_links:,.0f}. Lower the level."
            )
        first, second, case = overlaps.pairs(cases[valid])
    shared, expected, p = (each[valid][case] for each in (overlaps.parts(cases)[2], expected, p))
    columns = shared, expected, shared / expected, p, q_values(p, n_pairs)

    nodes = [network.nodes[position] for position in own.tolist()]
    G = nx.Graph(side=side, level=level)
    G.add_nodes_from(nodes)
    if network.node_data:
        G.add_nodes_from(zip(nodes, (network.node_data[at] for at in own.tolist()), strict=True))
    rows = zip(*(each.tolist() for each in (first, second, *columns)), strict=True)
    G.add_edges_from(
        (nodes[i], nodes[j], {"shared": shared, "expected": mean, "ratio": ratio, "p": p, "q": q})
        for i, j, shared, mean, ratio, p, q in rows
    )
    return G


def _check_size(network: Network, side: int, n_pairs: int) -> None:
    """Time follows the pairs that share a neighbour. Around a hub, they are its degree squared."""
    degrees = np.where(network.sides == side, 0, network.out_degrees)
    if (pairs := min(degrees @ (degrees - 1) // 2, n_pairs)) > MOST_PAIRS:
        raise LimitError(
            f"A projection is limited to {MOST_PAIRS:,} pairs that share a neighbour, and this one "
            f"may have {pairs:,}. Remove the largest hubs of the other side, such as "
            f"{network.nodes[int(degrees.argmax())]!r} with {degrees.max():,} links."
        )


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
        p: The chance under bicm of a link from each class to each class of the other side.
        sizes: The number of nodes in each class of the other side.
    """

    links: sparse.csr_array
    classes: Array
    p: Array
    sizes: Array

    @classmethod
    def of(cls, network: Network, own: Array) -> "_Overlaps":
        pairs = find_model(None, network).fit(network).expectation()
        rows, classes = np.unique(pairs.classes[own], return_inverse=True)
        columns, sizes = np.unique(np.delete(pairs.classes, own), return_counts=True)
        links = network.to_matrix().astype(np.int32)[own]
        return cls(links, classes, pairs.by_class()[np.ix_(rows, columns)], sizes)

    def cases(self) -> tuple[Array, Array]:
        """The cases that occur, in rising order, and the number of pairs of each."""
        found = self._scan(lambda first, second, cases: np.unique(cases, return_counts=True))
        cases, counts = map(np.concatenate, zip(*found, strict=True))
        distinct, position = np.unique(cases, return_inverse=True)
        return distinct, np.bincount(position, counts)

    def test(self, cases: Array) -> tuple[Array, Array]:
        """Each case's p, and its expected number of shared neighbours."""
        ratios = odds_ratios(self.p, np.bincount(self.classes))
        return upper_tails(self.p, self.sizes, ratios, *self.parts(cases))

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
        """`use(first, second, cases)` on the pairs that share a neighbour, a part at a time."""

        def task(start: int, stop: int) -> T:
            table = (self.links[start:stop] @ self.links[start:].T).tocoo()
            later = table.col > table.row
            first, second = table.row[later] + start, table.col[later] + start
            one, other = self.classes[first], self.classes[second]
            parts = np.minimum(one, other), np.maximum(one, other), table.data[later]
            return use(first, second, np.ravel_multi_index(parts, self._shape))

        return in_chunks(task, self.links @ self.links.sum(axis=0, dtype=np.int64))
