"""The study of roles, for the years of a trade table or for one directed graph."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import pandas as pd

from nxtrade import io, registry
from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.phrases import count, some, span
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.canonical_correlation import cca
from nxtrade.canonical_correlation.fitting import (
    cross_correlations,
    logarithms,
    paired_correlations,
)
from nxtrade.errors import InputError, with_cautions
from nxtrade.kit import Rng
from nxtrade.network import GraphLike, Network
from nxtrade.network.groups import GROUP
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.roles import prediction
from nxtrade.studies.roles.attributes import choose, in_logarithms, like_codes
from nxtrade.studies.roles.prediction import FEWEST_NODES, predict_ahead
from nxtrade.studies.roles.result import RoleStudy, between_positions, position_scores
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.tables import by_year, countries_in
from nxtrade.trade.yearly import notes_on, trade_years

_INDEX = ["country", "year"]

_ROWS_PER_ORBIT, _RIDGE = 5, 0.1
_FEWEST_DIFFERENT = 5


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

    The 129 orbit counts of each country and year are related to the indicators by canonical
    correlation. They also predict the indicators of held-out countries, beside three simpler
    measures.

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

    Returns:
        A `RoleStudy`, with the canonical correlations, the predictions and the brokers' scores.

    See Also:
        `graph_roles`, `cca` and `report.roles_page`.

    Examples:
        >>> import nxtrade as nt
        >>> study = trade_roles(*nt.simulated_world(), years_ahead=0)
        >>> study.extent, float(study.variates.loc[0, "p"])
        ('Simulated data: 895 country-years, 7 indicators', 0.001)

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    check_count(years_ahead, "years_ahead", most=100)
    if not isinstance(indicators, pd.DataFrame) or {*indicators.index.names} != {*_INDEX}:
        raise InputError("Indicators are indexed by country and year, as read_indicators gives.")
    table, notes = choose(indicators.reorder_levels(_INDEX), use)
    tables = by_year(flows)
    years = _years_to_fit(tables, table, fit_years)
    names = io.match_countries(table.index.unique("country"), countries_in(flows))
    table = table.rename(index=names, level="country")
    config = StudyConfig(table, years_ahead, random_folds, log, ridge, target, as_rng(seed))

    networks, how = _backbones(flows, share, choices)
    rows = [(country, year) for year in years for country in networks[year].nodes]
    candidates = pd.MultiIndex.from_tuples(rows, names=_INDEX)
    fitted = config.complete_rows(candidates)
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
    return config.relate(config.describe(networks), fitted, notes, whole[last], share, simulated)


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
    Nothing is tested if nodes with common neighbours have like attributes, because wiring then
    fits them whatever their roles. With `log`, the canonical correlations have no p.

    Returns:
        A `RoleStudy`.

    See Also:
        `trade_roles`, `cca` and `report.roles_page`.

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
    config = StudyConfig(table, 0, random_folds, log, ridge, target, as_rng(seed))
    fitted = config.complete_rows(network.index)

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
    if network.n_nodes > prediction.EXACT_CLOSENESS:
        notes.append(f"Closeness is estimated from {prediction.PIVOTS} random nodes.")
    return config.relate(config.describe({None: network}), fitted, notes, network)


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


@dataclass(frozen=True)
class StudyConfig:
    """The user's options and attributes, with the steps that trade and single graphs share."""

    table: pd.DataFrame
    years_ahead: int
    random_folds: bool
    log: bool
    ridge: float | None
    target: Hashable
    rng: Rng

    def __post_init__(self) -> None:
        if self.table.index.has_duplicates:
            label = self.table.index[self.table.index.duplicated()].tolist()[0]
            raise InputError(f"The attributes have two rows for {label!r}. Keep one.")
        if self.target is not None:
            check_choice(self.target, "attribute in use", self.table.columns)

    def complete_rows(self, rows: pd.Index) -> pd.Index:
        """The rows that have every attribute."""
        found = self.table.reindex(rows)
        complete = rows[found.notna().all(axis=1)]
        if (n := len(complete.unique(0))) < FEWEST_NODES:
            cure = (
                f"The scarcest is {found.count().idxmin()!r}: choose others, or give more nodes."
                if found.notna().any(axis=None)
                else f"Label both alike: the network has {some(rows.unique(0), 3)}, and the "
                f"attributes have {some(self.table.index.unique(0), 3)}."
            )
            raise InputError(
                f"The study needs {FEWEST_NODES} nodes with every attribute, and finds {n}. {cure}"
            )
        return complete

    def describe(self, networks: Mapping[Any, Network]) -> dict[Any, prediction.NodeFeatures]:
        for year, network in networks.items():
            prediction.check(network, "The graph" if year is None else f"The network of {year}")
        work = partial(prediction.describe, registry.generators[registry.defaults.RANDOM_GRAPHS])
        return run_batch(work, networks, "Counting", seed=self.rng)

    def relate(
        self,
        features: Mapping[Any, prediction.NodeFeatures],
        fitted: pd.Index,
        notes: list[str],
        network: Network,
        share: float | None = None,
        simulated: bool = False,
    ) -> RoleStudy:
        predictors, trade = prediction.stacked(features), None not in features
        counts = predictors[prediction.DIRECTED]
        table, notes = self._varying(fitted, notes)
        ridge, notes = self._ridge(fitted, counts.shape[1], notes)
        x = {name: each.reindex(fitted) for name, each in predictors.items()}
        if (x[prediction.DIRECTED].nunique() == 1).all():
            raise InputError("All nodes are wired alike, so wiring cannot tell them apart.")

        positive = [name for name, values in table.reindex(fitted).items() if (values > 0).all()]
        log_x = {name: logarithms(each, name, plus_one=True) for name, each in x.items()}
        log_y = in_logarithms(table, positive)
        if self.log and (unlogged := [name for name in table if name not in positive]):
            notes = [*notes, f"Not always positive, so not in logarithms: {some(unlogged)}."]
        y = log_y if self.log else table
        analysis = cca(
            x[prediction.DIRECTED],
            y.reindex(fitted),
            ridge=ridge,
            log_x=self.log,
            graph=None if trade else network,
            seed=self.rng,
        )
        bases = analysis.patterns
        notes = [*notes, *analysis.cautions]
        if trade and self.random_folds:
            bases = None
            notes = [*notes, "Random folds keep a country in its own fit, so no lead is tested."]
        predict = partial(
            predict_ahead,
            random_folds=self.random_folds,
            ridge=ridge,
            seed=self.rng,
            bases=bases,
        )

        orbits, attributes = analysis.x_loadings.iloc[:, :2], analysis.y_loadings.iloc[:, :2]
        target = _featured(attributes[0]) if self.target is None else self.target
        sign = -1 if attributes.at[target, 0] < 0 else 1
        orbits[0], attributes[0] = sign * orbits[0], sign * attributes[0]
        scores = position_scores(
            counts, analysis.standardise(counts), sign * analysis.x_weights[0], orbits[0], trade
        )
        observed, explained = (
            analysis.y.to_numpy(),
            analysis.predict(x[prediction.DIRECTED]).to_numpy(),
        )
        single = cross_correlations(analysis.x.to_numpy(), observed)
        correlations = {year: each.correlations for year, each in features.items()}
        positions = {year: between_positions(each) for year, each in correlations.items()}
        return RoleStudy(
            analysis=analysis,
            variates=analysis.summary(),
            target=target,
            orbit_loadings=orbits,
            attribute_loadings=attributes.rename_axis("attribute"),
            single_orbits=pd.DataFrame(single, counts.columns, y.columns),
            all_orbits=pd.Series(paired_correlations(explained, observed), y.columns),
            prediction=predict(log_x if self.log else x, y, self.years_ahead),
            prediction_in_logs=None if self.log else predict(log_x, log_y, 0).loc[0],
            scores=scores,
            correlations=correlations,
            positions=pd.concat(positions, names=["year"]) if trade else positions[None],
            random_folds=self.random_folds,
            logged=positive if self.log else [],
            notes=notes,
            simulated=simulated,
            network=network,
            share=share,
        )

    def _varying(self, fitted: pd.Index, notes: list[str]) -> tuple[pd.DataFrame, list[str]]:
        """Orbits can pick out almost any single node, so they would fit a rare category."""
        rows = self.table.reindex(fitted)
        varies = rows.apply(lambda each: len(each) - each.value_counts().max() >= _FEWEST_DIFFERENT)
        flat = self.table.columns[~varies]
        cause = f"the same value in all but under {_FEWEST_DIFFERENT} rows"
        if not varies.any() or self.target in flat:
            raise InputError(f"Choose another attribute than {some(flat)}, with {cause}.")
        if not flat.empty:
            notes = [*notes, f"Left out {some(flat)}, with {cause}."]
        return self.table.loc[:, varies], notes

    def _ridge(self, fitted: pd.Index, orbits: int, notes: list[str]) -> tuple[float, list[str]]:
        if self.ridge is not None:
            return self.ridge, [*notes, f"The ridge is {self.ridge}."]
        # A country's years nearly repeat one another, so its rows count for little more than one.
        if len(fitted) >= _ROWS_PER_ORBIT * orbits and len(fitted.unique(0)) >= orbits:
            return 0, notes
        note = f"The sample is small for {orbits} orbits, so the fit has a ridge of {_RIDGE}."
        return _RIDGE, [*notes, note]


def _featured(loadings: pd.Series) -> Hashable:
    """GDP under any of its names, or else the attribute that the first variate follows most."""

    def claim(name: Hashable) -> tuple[bool, bool, float]:
        return str(name).lower() == "gdp", "gdp" in str(name).lower(), abs(loadings[name])

    return max(loadings.index, key=claim)
