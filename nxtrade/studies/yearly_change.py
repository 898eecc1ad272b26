"""When did the structure change? Each year of trade against the year before."""

import math
from collections.abc import Iterable
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.distances.matrices import ResolvedDistances
from nxtrade.errors import InputError, with_cautions
from nxtrade.network import Array, Network, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.registry import defaults
from nxtrade.trade.choices import NAMES, TradeChoices
from nxtrade.trade.networks import TradeYear
from nxtrade.trade.panels import among
from nxtrade.trade.yearly import notes_on, trade_years

COMMON = "_common"
_DRIVERS_KEPT, _DRIVERS_NAMED = 10, 3
FEWEST_STEPS = 5  # with fewer, no year can be told from the usual change
_TINY_FLOW = 1e-6  # as a share of a year's trade
_LEAST_Z = 4


class Changes(NamedTuple):
    """The table that `changes` gives, and by year and rank the ten flows whose share moved most."""

    years: pd.DataFrame
    drivers: pd.DataFrame


@with_cautions
def changes(
    flows: pd.DataFrame, distances: Iterable[str] | None = None, **choices: Any
) -> pd.DataFrame:
    """Each year's distance from the year before, the flows that drove it, and who reported.

    New reporters change a network's structure though no trade has changed. So each distance
    also comes as `NAME_common`: among the countries that are present in both years and neither
    began nor stopped reporting. A dissolved state and its heir are one country.

    Some year always changes most, so a year `stands_out` only by this rule. Each distance is taken
    among the common countries and without the flows below a millionth of all trade, whose
    recording changes often. Its robust z-score is (ln d − median) / (1.48 MAD), over the years.
    One of these must exceed 4, and that distance 1.1 times its median. With few years or many
    distances the limit is higher, so that chance names a year in at most 5% of steady series.

    Args:
        flows: The result of `read_flows`, with at least two years.
        distances: Names in `registry.distances`; by default one for the flows, one for the
            links and one for the structure.
        **choices: Those of `trade_network`, such as `product`, and the distances' own options.

    Returns:
        A table by year: the `previous` year, the distances, `n_began` and `n_stopped`, the three
        `drivers` with their change in share of trade, and who `began` and `stopped` reporting.
        If the table does not say who reported, those are the countries that came and went.
        Last come the largest `z`, the distance that has it (`z_of`), that distance's `ratio` to
        its median, and `stands_out`. A table of under six years has no z, nor has a year that
        follows an unusually long gap.

    See Also:
        `distance`, and `support` in this module.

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
    measures = ResolvedDistances.find(distances, networks, **options)

    steps = {after: (years[before], years[after]) for before, after in pairwise(years)}
    found = run_batch(partial(_compare, measures), steps, "Years", keep_going=False)
    rows, without_tiny, moved = zip(*found.values(), strict=True)
    table = pd.DataFrame(rows, pd.Index(list(found), name="year"))
    table.insert(0, "previous", list(years)[:-1])
    gaps = table.index - table["previous"]
    table = table.join(_outliers(pd.DataFrame(without_tiny, table.index)[gaps <= gaps.median()]))
    table["stands_out"] = table["stands_out"].eq(True)
    table.attrs.update(flows.attrs, notes=notes_on(years))
    drivers = pd.concat(moved, keys=table.index, names=["year", "rank"])
    return Changes(table, drivers)


def distances_in(table: pd.DataFrame) -> list[str]:
    """The names of the distances in a result of `changes`."""
    return [name for name in table if f"{name}{COMMON}" in table]


def support(table: pd.DataFrame) -> pd.DataFrame:
    """Does a year of change survive a change of method? For a result of `changes`, by year.

    A distance backs a year if it ranks it among the largest tenth, both with all countries and
    with the common ones. This describes the methods' agreement.

    Returns:
        The years, best supported first: the number of `distances`, how many put the year `first`,
        its `median_rank`, how many are `backing` it and their names in `backed_by`, and whether
        it `survives`: most of several distances back it, and it `stands_out` in `changes`.

    See Also:
        `changes`, whose `stands_out` decides whether any year is unusual.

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
            "survives": (backing > max(1, len(names) / 2)) & table["stands_out"],
        }
    )
    return found.sort_values(["backing", "median_rank"], ascending=[False, True])


def _outliers(distances: pd.DataFrame) -> pd.DataFrame:
    """The rule for naming a year, on a table of years by distances."""
    logs = np.log(distances.where(distances > 0))
    logs = logs.loc[:, (logs.count() >= FEWEST_STEPS) & (distances.median() > 0)]
    z = logs if logs.empty else logs.apply(_robust_z).dropna(axis=1, how="all").dropna(how="all")
    if z.empty:
        return pd.DataFrame(columns=["z", "z_of", "ratio", "stands_out"], dtype=float)
    ratios = (distances / distances.median()).loc[z.index, z.columns]
    limits = [_z_limit(steps, z.shape[1]) for steps in z.count()]
    largest = z.idxmax(axis=1)
    return pd.DataFrame(
        {
            "z": z.max(axis=1),
            "z_of": largest,
            "ratio": [ratios.at[cell] for cell in largest.items()],
            "stands_out": ((z > limits) & is_substantial(ratios, 1)).any(axis=1),
        }
    )


def _robust_z(values: Array) -> Array:
    spread = median_abs_deviation(values, scale="normal", nan_policy="omit")
    return (values - np.nanmedian(values, axis=0)) / np.where(spread > 1e-9, spread, np.nan)


@cache
def _z_limit(steps: int, n_distances: int) -> float:
    """The critical value of the largest z in normal series, with Bonferroni's correction."""
    series = np.random.default_rng(0).normal(size=(steps, 20_000))
    return max(_LEAST_Z, np.quantile(_robust_z(series).max(axis=0), 1 - LEVEL / n_distances))


def _compare(
    measures: ResolvedDistances, step: tuple[TradeYear, TradeYear]
) -> tuple[dict[str, Any], dict[str, float], pd.DataFrame]:
    """A year's row of the table, its distances without tiny flows, and its drivers."""
    before, after = step
    earlier, later = (each.coverage.reporters or each.coverage.countries for each in step)
    began, stopped = later - earlier, earlier - later
    common = (before.coverage.countries & after.coverage.countries) - began - stopped
    networks = [before.network, after.network]
    whole = _distances(measures, networks)
    steady = [among(each, common) for each in networks]
    among_common = _distances(measures, steady) if _is_smaller(steady, networks) else whole
    large = [_without_tiny_flows(each) for each in steady]
    without_tiny = _distances(measures, large) if _is_smaller(large, steady) else among_common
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
    return row, without_tiny, drivers


def _is_smaller(parts: list[Network], wholes: list[Network]) -> bool:
    return sum(each.n_nodes + each.n_links for each in parts) < sum(
        each.n_nodes + each.n_links for each in wholes
    )


def _without_tiny_flows(network: Network) -> Network:
    if network.weights is None:
        return network
    return network.keeping(network.weights >= _TINY_FLOW * network.total_weight)


def _distances(measures: ResolvedDistances, networks: list[Network]) -> dict[str, float]:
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
