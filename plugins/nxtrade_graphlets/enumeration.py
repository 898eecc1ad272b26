"""The definition of an orbit count, followed literally: the oracle for other counters."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from math import factorial

import numpy as np

from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network

MOST_SUBGRAPHS = 20_000_000  # a few minutes

Arcs = frozenset[tuple[int, int]]
Place = tuple[int, ...]  # a node, or the two ends of a link


class Enumeration:
    """Visit every connected set of nodes, and try every graphlet on it in every order."""

    families = FAMILIES

    def count(
        self, network: Network, size: int, /, mutual: bool = False, edges: bool = False
    ) -> Array:
        family = Family(network.directed, size, mutual, edges)
        undirected = network.to_undirected()
        stars = (undirected.out_degrees.astype(float) ** (size - 1)).sum() / factorial(size - 1)
        if stars > MOST_SUBGRAPHS:
            raise LimitError(
                f"Enumeration is limited to about {MOST_SUBGRAPHS:,} subgraphs. "
                "Use the default counter."
            )
        arcs = list(zip(*(ends.tolist() for ends in network.arcs()), strict=True))
        places: list[Place] = [(node,) for node in range(network.n_nodes)]
        if edges:
            places = [(tail, head) for tail, head in arcs if network.directed or tail < head]
        row_of = {place: row for row, place in enumerate(places)}
        neighbours = [
            set(row.tolist()) for row in np.split(undirected.indices, undirected.indptr[1:-1])
        ]
        present = set(arcs)
        counts = np.zeros((len(places), family.n_orbits), np.int64)
        for first in range(network.n_nodes):
            for nodes in _connected_sets(first, neighbours, size):
                pairs = permutations(range(len(nodes)), 2)
                induced = frozenset((i, j) for i, j in pairs if (nodes[i], nodes[j]) in present)
                for (place, orbit), times in _orbits_in(induced, family).items():
                    counts[row_of[tuple(nodes[i] for i in place)], orbit] += times
        return counts


def _connected_sets(first: int, neighbours: list[set[int]], size: int) -> Iterator[list[int]]:
    """The connected sets of 2 to `size` nodes whose smallest node is `first`."""
    sets = {frozenset([first])}
    for _ in range(size - 1):
        sets = {old | {new} for old in sets for node in old for new in neighbours[node] - old}
        sets = {nodes for nodes in sets if min(nodes) == first}
        yield from map(sorted, sets)


@cache
def _orbits_in(arcs: Arcs, family: Family) -> Counter[tuple[Place, int]]:
    """How often each place in a small graph is at each orbit of the graphlets that span it."""
    found: Counter[tuple[Place, int]] = Counter()
    for placed, orbits in _copies(family)[_both_ways(arcs)].items():
        if placed == arcs or (placed < arcs and not family.mutual):
            found.update(orbits)
    return found


@cache
def _copies(family: Family) -> dict[Arcs, dict[Arcs, list[tuple[Place, int]]]]:
    """Every graphlet in every order, by its linked pairs and then by its arcs.

    Orders that differ by an automorphism have the same arcs, and so are one copy.
    """
    copies: dict = defaultdict(dict)
    for graphlet in family.graphlets:
        for order in permutations(range(graphlet.size)):
            links = [(order[tail], order[head]) for tail, head in graphlet.arcs]
            arcs = frozenset(links)
            if not family.directed:
                links, arcs = [(min(link), max(link)) for link in links], _both_ways(arcs)
            places = links if family.edges else [(node,) for node in order]
            orbits = zip(places, family.orbits_of(graphlet), strict=False)
            copies[_both_ways(arcs)][arcs] = list(orbits)
    return copies


def _both_ways(arcs: Arcs) -> Arcs:
    return arcs | {(head, tail) for tail, head in arcs}
