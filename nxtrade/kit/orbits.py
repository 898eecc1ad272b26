"""Orbit counts and what follows from them, as arrays."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import numpy as np

from nxtrade import registry
from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import InputError, LimitError, UnsupportedError
from nxtrade.kit.contracts import Array, GraphletCounter, Network
from nxtrade.kit.entry import Entry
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
    """The table of nodes by orbits. Within one public call it is counted once; don't change it.

    `size`, `mutual` and `edges` choose the `Family`. With `edges` there is a row for each link, in
    the order of `network.arcs()`; an undirected link is listed from its earlier node only.
    `options` are the counter's own.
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
    """How often each graphlet of up to `size` nodes occurs. It is quicker than `count_orbits`."""
    return _count(network, Family(network.directed, size, mutual), counter, True, options)


def count_motifs(
    network: Network, size: int = 3, counter: str | None = None, **options: Any
) -> Array:
    """How often each motif of exactly `size` nodes occurs, by rising id."""
    motifs = Family(network.directed, size, mutual=True).motifs.values()
    totals = count_totals(network, size, counter, mutual=True, **options)
    return totals[[each.number for each in motifs]]


def count_graphlets(orbits: Array, directed: bool = True, *, family: Family | None = None) -> Array:
    """How often each graphlet occurs, from a table of observed or expected orbit counts.

    The table holds the orbits of `family`. Without one, they are the 129 or the 15, or the first
    of these, which give the smaller graphlets.
    """
    family = family or Family(directed)
    if orbits.shape[1] > family.n_orbits:
        raise InputError(f"The table has more than the {family}. Name its family=.")
    columns, copies = _telling_orbits(family)
    columns, copies = columns[columns < orbits.shape[1]], copies[columns < orbits.shape[1]]
    totals = orbits.sum(axis=0, dtype=float)[columns]
    if orbits.dtype.kind == "f":
        return totals / copies
    if totals.max() >= 0.99 * 2**63:
        raise LimitError("A graphlet occurs too often for 64 bits. Use a smaller size.")
    return orbits.sum(axis=0)[columns] // copies


def families_of(counter: GraphletCounter) -> Collection[Family]:
    """What a counter declares in `families`, or else the node orbits of up to four nodes."""
    return getattr(counter, "families", _UNDECLARED)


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
    if totals and not hasattr(method, "totals"):
        return count_graphlets(_count(network, family, name, False, options), family=family)
    count = method.totals if totals else method.count
    if options:  # they need not be hashable
        return count(network, family.size, **keywords)
    return network.remember(_call, count, family)


def _call(network: Network, count: Callable[..., Array], family: Family) -> Array:
    return count(network, family.size, **family.keywords)


@cache
def _telling_orbits(family: Family) -> Array:
    """For each graphlet, its orbit with the fewest members, and their number."""
    members = [orbits for orbits in map(family.orbits_of, family.graphlets) if orbits]
    fewest = [min(orbits, key=orbits.count) for orbits in members]
    return np.array([fewest, [each.count(o) for each, o in zip(members, fewest, strict=True)]])


def orbit_correlations(orbits: Array) -> Array:
    """Spearman correlations between the columns of a table of orbit counts.

    A row of ones is added, so that an unused orbit has a correlation. A column that is still
    constant has correlation 0 with every other one.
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
