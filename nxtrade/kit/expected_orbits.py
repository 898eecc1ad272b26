"""Exact expected counts of orbits and motifs under a model whose pairs are independent.

A placement of a graphlet uses each pair once, so its probability is a product: that of its link for
a linked pair, and that of an empty pair for the rest. Zero diagonals keep the nodes distinct.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations, permutations

import numpy as np
from threadpoolctl import threadpool_limits

from nxtrade.catalogue import Family, Graphlet, automorphisms, symmetries
from nxtrade.errors import LimitError
from nxtrade.kit.contracts import Array
from nxtrade.kit.expectation import Expectation
from nxtrade.kit.orbits import count_graphlets
from nxtrade.kit.threads import in_chunks

MOST_NODES = {2: 5000, 3: 5000, 4: 500}  # by size; the time grows as n to that power
MOST_CLASSES = 5000  # for motifs of three nodes

_EMPTY = 0  # the kind of an unlinked pair, before those of `Graphlet.kinds`
_SAMPLE = "Sample instead: count in ensemble.sample(), or pass samples=1000 to compare."


def expect_orbits(pairs: Expectation, size: int = 4, *, mutual: bool = False) -> Array:
    """The table of nodes by orbits."""
    family, n = Family(pairs.directed, size, mutual), len(pairs.classes)
    if size not in MOST_NODES:
        raise LimitError(f"Exact expected counts stop at graphlets of four nodes. {_SAMPLE}")
    if n > MOST_NODES[size]:
        raise LimitError(
            f"Exact expected counts of size {size} are limited to {MOST_NODES[size]:,} nodes, and "
            f"this network has {n:,}. {_SAMPLE}"
        )
    tables, others = _by_class(pairs, family)
    counts = np.zeros((len(pairs.sizes), family.n_orbits))
    for orbit, graphlet in enumerate(family.rooted):
        if graphlet.size < 4:
            counts[:, orbit] = _placements(graphlet, tables, others, family)
    if size == 4:
        by_node = tables.take(pairs.classes, axis=1).take(pairs.classes, axis=2)
        by_node[:, range(n), range(n)] = 0
        anchors = np.unique(pairs.classes, return_index=True)[1]  # one node speaks for its class

        def task(first: int, stop: int) -> None:
            for anchor in anchors[first:stop]:
                _add_four_nodes(anchor, by_node, family, counts[pairs.classes[anchor]])

        with threadpool_limits(1):
            in_chunks(task, np.full(len(anchors), n**3 // 4), "Expected graphlets")
    counts /= [symmetries(graphlet, pairs.directed) for graphlet in family.rooted]
    return counts[pairs.classes]


def expect_motifs(pairs: Expectation, size: int = 3) -> Array:
    """The expected values of `count_motifs`."""
    family = Family(pairs.directed, size, mutual=True)
    if size != 3:
        totals = count_graphlets(expect_orbits(pairs, size, mutual=True), family=family)
        return totals[[graphlet.number for graphlet in family.motifs.values()]]
    if len(pairs.sizes) > MOST_CLASSES:
        raise LimitError(
            f"Exact expected triads are limited to {MOST_CLASSES:,} classes of nodes, and this "
            f"model has {len(pairs.sizes):,}. {_SAMPLE}"
        )
    tables, others = _by_class(pairs, family)
    shapes = family.motifs.values()
    totals = np.array([pairs.sizes @ _placements(each, tables, others, family) for each in shapes])
    return totals / [len(automorphisms(each, pairs.directed)) for each in shapes]


def _by_class(pairs: Expectation, family: Family) -> tuple[Array, Array]:
    """The chances of each kind of pair that the family knows, and the numbers of partners."""
    arc, mutual = pairs.by_class("arc"), pairs.by_class("mutual")
    empty, others = (1 - arc - arc.T + mutual).clip(0, 1), pairs.partners(slice(0, len(arc)))
    if not family.mutual:
        return np.stack([empty, arc, arc.T]), others
    one_way = (arc - mutual).clip(0, 1)
    return np.stack([empty, one_way, one_way.T, mutual]), others


def _placements(graphlet: Graphlet, tables: Array, others: Array, family: Family) -> Array:
    """For a node i of each class: Σ x_ij, or Σ x_ij y_ik z_jk, over other, distinct nodes."""
    x, y, z = (tables[kind] for kind in _kinds(graphlet, (0, 1, 2), family))
    if graphlet.size == 2:
        return np.vecdot(x, others)
    walks = (x * others) @ z - x * z.diagonal()  # less those whose j is k
    return np.vecdot(walks, y * others).clip(min=0)


def _add_four_nodes(anchor: int, tables: Array, family: Family, counts: Array) -> None:
    """Sum over node 3 by a matrix product, then over nodes 1 and 2."""
    spokes = tables[:, anchor]
    for (k03, k13, k23), by_k12 in _plan(family).items():
        via_third = (tables[k13] * spokes[k03]) @ tables[k23].T
        for k12, orbits in by_k12.items():
            totals = spokes @ (via_third * tables[k12]) @ spokes.T
            for orbit, k01, k02 in orbits:
                counts[orbit] = totals[k01, k02]


@cache
def _plan(family: Family) -> dict[tuple[int, int, int], dict[int, list[tuple[int, int, int]]]]:
    """The four-node orbits, grouped so that they share matrix products.

    Among nodes 1, 2 and 3, one is always linked to both others or to neither. With that one as
    node 3, twelve products serve all 116 directed orbits.
    """
    plan: dict = defaultdict(lambda: defaultdict(list))
    for orbit, graphlet in enumerate(family.rooted):
        if graphlet.size == 4:
            for order in permutations((1, 2, 3)):
                k01, k02, k03, k12, k13, k23 = _kinds(graphlet, (0, *order), family)
                if k13 <= k23 and (k13 == _EMPTY) == (k23 == _EMPTY):
                    plan[k03, k13, k23][k12].append((orbit, k01, k02))
                    break
    return plan


def _kinds(graphlet: Graphlet, order: tuple[int, ...], family: Family) -> list[int]:
    """What lies between each two of the nodes in `order`."""
    kinds = graphlet.kinds(family.directed)
    return [kinds.get(pair, _EMPTY) for pair in combinations(order, 2)]
