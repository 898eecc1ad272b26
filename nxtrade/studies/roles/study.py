"""The study of roles, for the years of a trade table or for one directed graph."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from nxtrade import io
from nxtrade._utils.checks import check_count
from nxtrade._utils.phrases import count, some, span
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import InputError, with_cautions
from nxtrade.network import GraphLike, Network
from nxtrade.network.groups import GROUP
from nxtrade.studies.roles import wiring
from nxtrade.studies.roles.attributes import choose, like_codes
from nxtrade.studies.roles.method import Method
from nxtrade.studies.roles.prediction import FEWEST_NODES
from nxtrade.studies.roles.result import RoleStudy
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.tables import by_year, countries_in
from nxtrade.trade.yearly import notes_on, trade_years

_INDEX = ["country", "year"]


@with_cautions
def trade_roles(
    flows: pd.DataFrame,
    indicators: pd.DataFrame,
    use: Iterable[Hashable] | None = None,
    *,
    fit_years: Iterable[int] | int | None = None,
    years_ahead: int = 10,
    random_folds: bool = False,
    share: float | None = 0.9,
    log: bool = False,
    ridge: float | None = None,
    target: Hashable = None,
    seed: Seed = 0,
    **choices: Any,
) -> RoleStudy:
    """Relate each country's place in the yearly backbones of trade to its indicators.

    Args:
        flows: The result of `read_flows`.
        indicators: The result of `read_indicators`.
        use: The indicators to use. By default those of `penn_indicators` for the Penn World
            Table, and otherwise all but latitude and longitude.
        fit_years: The years to fit; by default all. Scores cover the other years too.
        years_ahead: Predict from 0 up to so many years ahead.
        random_folds: Predict in the paper's random folds of country-years, which flatter the
            result and give no verdict, and not with one country out at a time.
        share: The share of trade that a year's backbone holds.
        log: Use ln(1 + count), and ln of each indicator that is always positive.
        ridge: That of `cca`. By default 0, or 0.1 with fewer countries than orbits or under
            five rows an orbit.
        target: The indicator to feature, with which the first variate rises. By default GDP, or
            else the one that this variate follows most.
        seed: Fixes the random graphs, folds and shuffles.
        **choices: Other choices of `trade_network`, such as `product` or `as_reported`.

    Examples:
        >>> import nxtrade as nt
        >>> study = trade_roles(*nt.simulated_world(), years_ahead=0)
        >>> study.extent, float(study.variates.loc[0, "p"])
        ('Simulated data: 895 country-years, 7 indicators', 0.001)
    """
    check_count(years_ahead, "years_ahead", most=100)
    if not isinstance(indicators, pd.DataFrame) or {*indicators.index.names} != {*_INDEX}:
        raise InputError("Indicators are indexed by country and year, as read_indicators gives.")
    table, notes = choose(indicators.reorder_levels(_INDEX), use)
    tables = by_year(flows)
    years = _years_to_fit(tables, table, fit_years)
    names = io.match_countries(table.index.unique("country"), countries_in(flows))
    table = table.rename(index=names, level="country")
    method = Method(table, years_ahead, random_folds, log, ridge, target, as_rng(seed))

    networks, how = _backbones(flows, share, choices)
    rows = [(country, year) for year in years for country in networks[year].nodes]
    candidates = pd.MultiIndex.from_tuples(rows, names=_INDEX)
    fitted = method.complete(candidates)
    absent = sorted(map(str, {*candidates.unique("country")} - {*fitted.unique("country")}))
    read = [*flows.attrs.get("notes", []), *indicators.attrs.get("notes", [])]
    notes = [
        *dict.fromkeys([*read, *notes, *how]),
        f"Of the {count(len(rows), 'country-year')} in {span(years)}, {len(fitted):,} have every "
        "indicator and are fitted.",
    ]
    if absent:
        notes.append(f"Countries with no such year: {some(absent, 30)}.")
    simulated = any(each.attrs.get("simulated") for each in (flows, indicators))
    last = max(networks)
    whole, _ = _backbones(tables[last], None, choices)
    return method.relate(method.describe(networks), fitted, notes, whole[last], share, simulated)


@with_cautions
def graph_roles(
    G: GraphLike,
    attributes: pd.DataFrame | pd.Series | None = None,
    use: Iterable[Hashable] | None = None,
    *,
    categories: Iterable[Hashable] = (),
    weight: str | None = "weight",
    random_folds: bool = False,
    log: bool = False,
    ridge: float | None = None,
    target: Hashable = None,
    seed: Seed = 0,
) -> RoleStudy:
    """Relate each node's place in a directed graph to its attributes.

    `attributes` is indexed by node; by default they are the graph's own. A column of text, or one
    named in `categories`, becomes a column of 0 and 1 for each of its values, such as "team=red".
    The other arguments are those of `trade_roles`, with nodes in place of countries.
    Every verdict allows for attributes that linked nodes share, whatever their roles.

    Examples:
        >>> import networkx as nx
        >>> G = nx.gnm_random_graph(60, 300, seed=1, directed=True)
        >>> cycles = pd.Series([node for cycle in nx.simple_cycles(G, 3) for node in cycle])
        >>> study = graph_roles(G, cycles.value_counts().rename("cycles"))
        >>> study.prediction.loc[(0, "cycles"), "beats_it"]
        np.True_
    """
    network = Network.from_graph(G, weight)
    if attributes is None:
        attributes = pd.DataFrame(list(network.node_data or []) or None, network.index)
        attributes = attributes.drop(columns=GROUP, errors="ignore")
    if not isinstance(attributes, pd.DataFrame | pd.Series):
        raise InputError("Attributes are a DataFrame or a Series, indexed by node.")
    table, notes = choose(pd.DataFrame(attributes), use, categories)
    table.index = table.index.to_flat_index()
    method = Method(table, 0, random_folds, log, ridge, target, as_rng(seed))
    fitted = method.complete(network.index)

    if codes := like_codes(table):
        notes.append(
            f"Took the whole numbers in {some(codes)} as amounts. If they are codes, say "
            "so with --category (categories= in Python)."
        )
    notes.append(
        f"Of the {network.n_nodes:,} nodes, {len(fitted):,} have every attribute and are fitted."
    )
    if len(extra := table.index.difference(network.index, sort=False)):
        notes.append(f"Not in the graph: {some(extra)}.")
    if network.n_nodes > wiring.EXACT_CLOSENESS:
        notes.append(f"Closeness is estimated from {wiring.PIVOTS} random nodes.")
    return method.relate(method.describe({None: network}), fitted, notes, network)


def _years_to_fit(flow_years: Iterable[int], table: pd.DataFrame, wanted: Any) -> list[int]:
    known = table.dropna().index.unique("year")
    wanted = flow_years if wanted is None else [wanted] if isinstance(wanted, Integral) else wanted
    if not (years := sorted({*flow_years} & {*known} & {*wanted})):
        raise InputError(
            f"No year to fit has both flows ({span(flow_years)}) and all the indicators "
            f"({span(known) or 'none has'}). Choose other years or fewer indicators."
        )
    return years


def _backbones(
    flows: pd.DataFrame, share: float | None, choices: Mapping[str, Any]
) -> tuple[dict[int, Network], list[str]]:
    """Each year's network, and notes on how it was made."""
    # Under its heir's name, the Soviet Union's wiring would meet the indicators of Russia alone.
    years = trade_years(flows, TradeChoices.of(share=share, **choices), follow_heirs=False)
    reporters = [len(each.coverage.reporters) for each in years.values()]
    fewest = min(filter(None, reporters), default=FEWEST_NODES)
    if fewest < FEWEST_NODES and choices.get("reporters_only") is None:
        # A few reporters would be the only brokers, for no reason but that they report.
        raise InputError(
            f"A year has only {count(fewest, 'reporter')}, so most pairs are unknown. "
            "Roles need the whole network: download all countries' reports."
        )
    return {year: each.network for year, each in years.items()}, notes_on(years)
