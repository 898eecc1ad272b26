"""Graphlets as arrays: the counts of orbits and motifs, and their exact expected values."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from nxtrade import registry
from nxtrade.catalogue import FAMILIES, Family, Graphlet, automorphisms, symmetries
from nxtrade.errors import InputError, LimitError, UnsupportedError
from nxtrade.hookspecs import Entry
from nxtrade.kit.contracts import (
    Array,
    GraphletCounter,
    HasFamilies,
    HasTotals,
    Network,
    implements,
)
from nxtrade.kit.expectation import Expectation
from nxtrade.kit.threads import in_chunks
from nxtrade.registry.options import options_for, refuse_unused

_UNDECLARED = [each for each in FAMILIES if each.size <= 4 and not each.keywords]
_RANKED_AT_ONCE = 2**14  # counts: enough to spare calls, and few enough to stay in the cache


def count_orbits(
    network: Network,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    edges: bool = False,
    **options: Any,
) -> Array:
    """Count each node's orbits.

    `size`, `mutual` and `edges` choose the `Family`. With `edges` there is a row for each link, in
    the order of `network.arcs()`; an undirected link is listed from its earlier node only.
    `options` are the options of the counter.

    Returns:
        An int64 table of nodes by orbits. All methods in one call share it, so don't change it.

    See Also:
        `count_totals`: the totals alone, more quickly.
    """
    family = Family(network.directed, size, mutual, edges)
    return _count(network, family, counter, False, options)


def count_totals(
    network: Network,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    **options: Any,
) -> Array:
    """How often each graphlet of up to `size` nodes occurs. It is quicker than `count_orbits`.

    Returns:
        An array with a count for each graphlet, by its number.

    See Also:
        `count_motifs`: the graphlets of one size, with mutual pairs apart.
    """
    return _count(network, Family(network.directed, size, mutual), counter, True, options)


def count_motifs(
    network: Network, size: int = 3, counter: str | None = None, **options: Any
) -> Array:
    """How often each motif of exactly `size` nodes occurs, by rising id.

    Returns:
        An array with a count for each motif.

    See Also:
        `expect_motifs`: what a model expects.
    """
    motifs = Family(network.directed, size, mutual=True).motifs.values()
    totals = count_totals(network, size, counter, mutual=True, **options)
    return totals[[each.number for each in motifs]]


def count_graphlets(orbits: Array, directed: bool = True, *, family: Family | None = None) -> Array:
    """How often each graphlet occurs, from a table of observed or expected orbit counts.

    The table holds the orbits of `family`. Without one, they are the 129 or the 15, or the first
    of these, which give the smaller graphlets.

    Returns:
        An array with a count for each graphlet, by its number.

    See Also:
        `count_totals`: the same, straight from a network.
    """
    family = family or Family(directed)
    if orbits.shape[1] > family.n_orbits:
        raise InputError(f"The table has more than the {family}. Name its family=.")
    columns, copies = _smallest_orbits(family)
    columns, copies = columns[columns < orbits.shape[1]], copies[columns < orbits.shape[1]]
    totals = orbits.sum(axis=0, dtype=float)[columns]
    if orbits.dtype.kind == "f":
        return totals / copies
    if totals.max() >= 0.99 * 2**63:
        raise LimitError("A graphlet occurs too often for 64 bits. Use a smaller size.")
    return orbits.sum(axis=0)[columns] // copies


def families_of(counter: GraphletCounter) -> Collection[Family]:
    """What a counter declares in `families`, or else the node orbits of up to four nodes."""
    return counter.families if implements(counter, HasFamilies) else _UNDECLARED


def _counter_for(network: Network, family: Family, name: str | None) -> tuple[Entry, Any]:
    """The counter of this name, or else the first that declares the family.

    The package of the default counter goes first, so installing a plugin changes no default.
    """
    counters = registry.graphlet_counters
    entry, method = counters.find(name or registry.defaults.COUNTER, network)
    if family in families_of(method):
        return entry, method
    origins = {offer.entry.name: offer.origin for offer in counters.offers()}
    names = [each.name for each in counters.entries(network)]
    names.sort(key=lambda each: origins[each] != origins[registry.defaults.COUNTER])
    able = (each for each in names if family in families_of(counters[each]))
    if name is not None:
        raise UnsupportedError(
            f"The graphlet counter {entry.name!r} does not count the {family}. "
            f"These do: {', '.join(able)}."
        )
    return counters.find(next(able))


def _count(
    network: Network, family: Family, name: str | None, totals: bool, options: dict[str, Any]
) -> Array:
    entry, method = _counter_for(network, family, name)
    refuse_unused(options, [entry])
    keywords = family.keywords | options_for(entry, options)
    if totals and not implements(method, HasTotals):
        return count_graphlets(_count(network, family, name, False, options), family=family)
    count = method.totals if totals else method.count
    if options:  # they need not be hashable
        return count(network, family.size, **keywords)
    return network.remember(_call, count, family)


def _call(network: Network, count: Callable[..., Array], family: Family) -> Array:
    return count(network, family.size, **family.keywords)


@cache
def _smallest_orbits(family: Family) -> Array:
    """For each graphlet, its orbit with the fewest members, and their number."""
    members = [orbits for orbits in map(family.orbits_of, family.graphlets) if orbits]
    fewest = [min(orbits, key=orbits.count) for orbits in members]
    return np.array([fewest, [each.count(o) for each, o in zip(members, fewest, strict=True)]])


def orbit_correlations(orbits: Array) -> Array:
    """Spearman correlations between the columns of a table of orbit counts.

    A row of ones is added, so that an unused orbit has a correlation. A column that is still
    constant has correlation 0 with every other one.

    Returns:
        A symmetric array of orbits by orbits.

    See Also:
        `count_orbits`: the table of counts.
    """
    ranks = np.empty((orbits.shape[1], len(orbits) + 1))
    step = max(_RANKED_AT_ONCE // ranks.shape[1], 1)
    for first in range(0, len(ranks), step):
        rows = orbits.T[first : first + step]
        with_ones = np.concatenate([rows, np.ones((len(rows), 1), rows.dtype)], axis=1)
        ranks[first : first + step] = _centred_ranks(with_ones)
    products = ranks @ ranks.T
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1
    correlations = np.clip(products / np.outer(spread, spread), -1, 1)
    np.fill_diagonal(correlations, 1)
    return correlations


def _centred_ranks(rows: Array) -> Array:
    """Within each row. Ties share their mean rank. It is several times quicker than scipy's."""
    n = rows.shape[1]
    order = (rows.argsort(axis=1) + n * np.arange(len(rows))[:, None]).ravel()
    rising = rows.ravel()[order]
    is_new = np.append(True, rising[1:] != rising[:-1])
    is_new[::n] = True
    starts = np.flatnonzero(is_new)
    ties = np.diff(starts, append=rows.size)
    ranks = np.empty(rows.size)
    ranks[order] = np.repeat(starts % n + (ties - n) / 2, ties)
    return ranks.reshape(rows.shape)


MOST_NODES = {2: 5000, 3: 5000, 4: 500}  # by size; the time grows as n to that power
MOST_CLASSES = 5000  # for motifs of three nodes

_EMPTY = 0  # the kind of an unlinked pair, before those of `Graphlet.kinds`
_SAMPLE = "Sample instead: count in ensemble.sample(), or pass samples=1000 to compare."


def expect_orbits(pairs: Expectation, size: int = 4, *, mutual: bool = False) -> Array:
    """The exact expected orbit counts under a model whose pairs are independent.

    A placement of a graphlet uses each pair once. So its probability is a product: of the
    probability of the link for each linked pair, and of no link for each other pair.

    Returns:
        A table of nodes by orbits.

    See Also:
        `count_orbits`: the observed counts.
    """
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
    """The expected values of `count_motifs`.

    Returns:
        An array with the expected count of each motif, by rising id.

    See Also:
        `expect_orbits`: the expected counts at each node.
    """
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
