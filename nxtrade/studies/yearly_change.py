"""When did the structure change? Each year of trade against the year before."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nxtrade.distances.matrices import FoundDistances
from nxtrade.errors import InputError
from nxtrade.network import Network, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.registry import defaults
from nxtrade.trade.choices import NAMES, TradeChoices
from nxtrade.trade.networks import TradeYear
from nxtrade.trade.panels import among
from nxtrade.trade.yearly import notes_on, trade_years

COMMON = "_common"
_DRIVERS_KEPT, _DRIVERS_NAMED = 10, 3


class Changes(NamedTuple):
    """The table that `changes` gives, and by year and rank the ten flows whose share moved most."""

    years: pd.DataFrame
    drivers: pd.DataFrame


def changes(
    flows: pd.DataFrame, distances: Iterable[str] | None = None, **choices: Any
) -> pd.DataFrame:
    """Each year's distance from the year before, the flows that drove it, and who reported.

    New reporters change a network's structure though no trade has changed. So each distance
    also comes as `NAME_common`: among the countries that are present in both years and neither
    began nor stopped reporting. A dissolved state and its heir are one country.

    Args:
        flows: The result of `read_flows`, with at least two years.
        distances: Names in `registry.distances`; by default one for the flows, one for the
            links and one for the structure.
        **choices: Those of `trade_network`, such as `product`, and the distances' own options.

    Returns:
        A table by year: the `previous` year, the distances, `n_began` and `n_stopped`, the three
        `drivers` with their change in share of trade, and who `began` and `stopped` reporting.
        If the table does not say who reported, those are the countries that came and went.

    Examples:
        >>> rows = [(1, "A", "B", 3), (1, "B", "A", 1), (2, "A", "B", 3), (2, "B", "A", 1)]
        >>> rows.append((2, "C", "A", 4))
        >>> flows = pd.DataFrame(rows, columns=["year", "exporter", "importer", "value"])
        >>> changes(flows).loc[2, ["flow_share", "flow_share_common", "began"]].to_dict()
        {'flow_share': 0.5, 'flow_share_common': 0.0, 'began': 'C'}
    """
    return study(flows, distances, **choices).years


def study(flows: pd.DataFrame, distances: Iterable[str] | None = None, **choices: Any) -> Changes:
    """`changes`, which takes the same arguments, with the drivers as a table of their own."""
    options = {name: choices.pop(name) for name in list(choices) if name not in NAMES}
    years = trade_years(flows, TradeChoices.of(**choices))
    if None in years:
        raise InputError("This needs a table of flows with years, such as read_flows gives.")
    if len(years) < 2:
        raise InputError(f"A change needs two years, and the flows are all of {min(years)}.")
    networks = {year: each.network for year, each in years.items()}
    if distances is None:
        structural = defaults.method("distance", networks[min(years)])
        distances = defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE, structural
    measures = FoundDistances.find(distances, networks, **options)

    steps = {after: (years[before], years[after]) for before, after in pairwise(years)}
    found = run_batch(partial(_compare, measures), steps, "Years", keep_going=False)
    table = pd.DataFrame([row for row, _ in found.values()], pd.Index(list(found), name="year"))
    table.insert(0, "previous", list(years)[:-1])
    table.attrs.update(flows.attrs, notes=notes_on(years))
    drivers = pd.concat({year: moved for year, (_, moved) in found.items()}, names=["year", "rank"])
    return Changes(table, drivers)


def distances_in(table: pd.DataFrame) -> list[str]:
    """The names of the distances in a result of `changes`."""
    return [name for name in table if f"{name}{COMMON}" in table]


def support(table: pd.DataFrame) -> pd.DataFrame:
    """Does a year of change survive a change of method? For a result of `changes`, by year.

    A distance backs a year if it ranks it among the largest tenth, both with all countries and
    with the common ones. This describes the methods' agreement, and is no test.

    Returns:
        The years, best supported first: the number of `distances`, how many put the year `first`,
        its `median_rank`, how many are `backing` it and their names in `backed_by`, and whether
        it `survives`: most of several distances back it, among at least three years.

    Examples:
        >>> import nxtrade as nt
        >>> table = changes(nt.simulated_world().flows, ["flow_share", "jaccard"])
        >>> support(table).loc[2008, "backed_by"]
        'flow_share; jaccard'
    """
    names = distances_in(table)
    # Tied years share the worst of their ranks, so a distance that never moves backs none.
    whole, common = (
        table[[name + ending for name in names]]
        .set_axis(names, axis=1)
        .rank(ascending=False, method="max", na_option="bottom")
        for ending in ("", COMMON)
    )
    top = math.ceil(len(table) / 10)
    backs = (whole <= top) & (common <= top)
    backing = backs.sum(axis=1)
    found = pd.DataFrame(
        {
            "distances": len(names),
            "first": (whole == 1).sum(axis=1),
            "median_rank": whole.median(axis=1),
            "backing": backing,
            "backed_by": ["; ".join(backs.columns[row]) for row in backs.to_numpy()],
            "survives": (backing > max(1, len(names) / 2)) & (len(table) >= 3),
        }
    )
    return found.sort_values(["backing", "median_rank"], ascending=[False, True])


def _compare(
    measures: FoundDistances, step: tuple[TradeYear, TradeYear]
) -> tuple[dict[str, Any], pd.DataFrame]:
    before, after = step
    earlier, later = (each.coverage.reporters or each.coverage.countries for each in step)
    began, stopped = later - earlier, earlier - later
    common = (before.coverage.countries & after.coverage.countries) - began - stopped
    networks = [before.network, after.network]
    whole = _distances(measures, networks)
    if all(common.issuperset(each.nodes) for each in networks):
        among_common = whole
    else:
        among_common = _distances(measures, [among(each, common) for each in networks])
    drivers = _drivers(*networks)
    row = {
        **whole,
        **{name + COMMON: value for name, value in among_common.items()},
        "n_began": len(began),
        "n_stopped": len(stopped),
        "drivers": _in_words(drivers.head(_DRIVERS_NAMED), after.network.directed),
        "began": "; ".join(sorted(map(str, began))),
        "stopped": "; ".join(sorted(map(str, stopped))),
    }
    return row, drivers


def _distances(measures: FoundDistances, networks: list[Network]) -> dict[str, float]:
    if not all(each.n_links for each in networks):  # no trade is left to compare
        return dict.fromkeys(measures.methods, np.nan)
    between = measures.between([measures.signatures_of(each) for each in networks])
    return {name: float(pairs[0]) for name, pairs in between.items()}


def _drivers(before: Network, after: Network) -> pd.DataFrame:
    """The flows whose share of trade moved most. Half of all moves add up to flow_share."""
    nodes = label_index(dict.fromkeys([*before.nodes, *after.nodes]))
    shares = {"share_before": _shares(before, nodes), "share": _shares(after, nodes)}
    table = pd.DataFrame(shares).fillna(0)
    table["change"] = table["share"] - table["share_before"]
    moved = table["change"].abs()
    table = table.loc[moved[moved > 1e-15].nlargest(_DRIVERS_KEPT).index]
    table.insert(0, "exporter", nodes[table.index // len(nodes)])
    table.insert(1, "importer", nodes[table.index % len(nodes)])
    return table.set_axis(range(1, len(table) + 1))


def _shares(network: Network, nodes: pd.Index) -> pd.Series:
    """Each link's share of trade, under a number for its pair of `nodes`."""
    sources, targets = (nodes.get_indexer(network.index)[ends] for ends in network.arcs())
    weights = pd.Series(network.weights, sources * len(nodes) + targets, float)
    links = weights if network.directed else weights[sources < targets]
    return links / links.sum()


def _in_words(drivers: pd.DataFrame, directed: bool) -> str:
    link = "→" if directed else "–"
    return "; ".join(
        f"{each.exporter}{link}{each.importer} {100 * each.change:+.2g} pp"
        for each in drivers.itertuples()
    )
