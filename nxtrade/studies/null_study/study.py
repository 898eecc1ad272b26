"""The whole study: every year and every product, undirected and directed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import BatchError, InputError, caution, collect_cautions, reason, with_cautions
from nxtrade.io.flows.products import as_list, digits_in
from nxtrade.kit import Rng, ratio
from nxtrade.network import Network
from nxtrade.nulls.comparison import Fit, Statistics, with_names
from nxtrade.nulls.fitting import ModelLike
from nxtrade.nulls.sampling import as_modelled
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.null_study.one_network import Study, StudyConfig, Tables
from nxtrade.studies.null_study.summary import Intervals, stacked
from nxtrade.trade.choices import NAMES, TradeChoices
from nxtrade.trade.networks import trade_year
from nxtrade.trade.panels import Panel, panel_of
from nxtrade.trade.tables import of_year, without_totals, years_of
from nxtrade.trade.yearly import notes_on, trade_years

MOST_PRODUCTS = 100


@dataclass(frozen=True, repr=False)
class Slices:
    """The study of a set of networks: one a year, or one a product.

    Attributes:
        nodes: By network, statistic and node: `degree`, `observed` and `expected`.
        summary: By network, statistic and measure: means, standard deviations and correlations,
            each beside its median and 95% range under the model. See `Tables`.
        sizes: By network: countries, links, density and value, and more as `run` says.
        whole: By network, statistic and label: the columns of `compare`, such as `z`, for
            statistics of the whole network. A table is None if no statistic belongs in it.
    """

    nodes: pd.DataFrame | None
    summary: pd.DataFrame | None
    sizes: pd.DataFrame
    whole: pd.DataFrame | None = None

    def __repr__(self) -> str:
        tables = [name for name, table in vars(self).items() if table is not None]
        return f"<{', '.join(tables)} of {len(self.sizes)} networks>"


@dataclass(frozen=True)
class NullStudy:
    """What `run` found.

    Attributes:
        by_year: The study of each year's total trade.
        by_product: The study of each product in the last year, or None if there is but one.
        panel: The balanced panel, or None if each year keeps its own countries.
        notes: What was read, folded and left out.
        cautions: What needs care in these results. They are also given as warnings.
    """

    by_year: Slices
    by_product: Slices | None
    panel: Panel | None
    notes: list[str] = field(default_factory=list, repr=False)
    cautions: tuple[str, ...] = field(default=(), repr=False)


@with_cautions
def run(
    flows: pd.DataFrame,
    *,
    model: ModelLike | None = None,
    statistics: Statistics = None,
    samples: int | None = None,
    exact: bool = True,
    intervals: Intervals = "range",
    balanced: bool = True,
    merge: Mapping[Any, Any] | None = None,
    directed: bool | None = None,
    seed: Seed = None,
    **choices: Any,
) -> NullStudy:
    """How much of each year's and each product's network do the countries' degrees explain?

    Each statistic is compared with what the model expects, on the undirected network and on the
    directed one, as far as both take them. A year or product that fails is left out, and a
    warning names it.

    Args:
        flows: The result of `read_flows`. Products are studied in its last year, and by
            two-digit chapter if there are over 100.
        model: A null model's name. The default keeps degrees.
        statistics: Names or plain functions, of single nodes or of the whole network. By default
            all of single nodes that the model does not keep, with weights if the model has them.
        samples: Random graphs for each network: by default 119 for the ranges, and 500 for
            statistics of the whole network. 0 gives values and expected values alone.
        exact: If False, samples are the model's own draws, which keep degrees only on average.
        intervals: "paper" puts the intervals of `summarise` in place of the ranges.
        balanced: Keep, in the study by year, only the countries present in every year.
        merge: New names for countries, such as `{"BEL": "BLX", "LUX": "BLX"}`.
        directed: Study only one kind of network; by default both.
        seed: An int or a numpy Generator.
        **choices: Keywords of `trade_network`, such as `mirror=` or `as_reported=`, and the
            options of the model and the statistics.

    Returns:
        Tidy tables. `by_year.sizes` also has the mean ANND, and its yearly growth beside that of
        density. `by_product.sizes` also has each product's value per link and share.

    See Also:
        `of_graph` studies one graph of any kind, and `compare` tests single countries.

    Examples:
        >>> import nxtrade as nt
        >>> study = run(nt.simulated_world().flows, directed=False, samples=0)
        >>> study.by_year.summary.index.names
        FrozenList(['year', 'statistic', 'measure'])

    References:
        Squartini, Fagiolo and Garlaschelli, Phys. Rev. E 84, 046117 (2011).
    """
    options = {name: choices.pop(name) for name in list(choices) if name not in NAMES}
    configs = _by_kind(StudyConfig(model, statistics, options, samples, exact, intervals), directed)
    chosen, rng = TradeChoices.of(merge=merge, **choices).resolved(flows), as_rng(seed)
    years = trade_years(flows, chosen)
    panel = panel_of(years) if balanced else None
    networks = panel.networks if panel else {year: each.network for year, each in years.items()}
    by_year = _study_years(networks, configs, rng)
    by_product = _study_products(flows, chosen, configs, rng)
    return NullStudy(by_year, by_product, panel, notes_on(years))


def _by_kind(config: StudyConfig, directed: bool | None) -> dict[bool, StudyConfig]:
    """For the undirected and the directed network, the statistics that take it."""
    if directed is not None:
        return {directed: config}
    kinds = [kind for kind in (False, True) if _takes(registry.null_models, config.model, kind)]
    if len(kinds) == 1 or not config.statistics:
        return dict.fromkeys(kinds, config)
    configs, named = {}, with_names(config.statistics)
    for kind in kinds:
        if part := [pair for pair in named if _takes(registry.statistics, pair[1], kind)]:
            chosen = dict(part) if part[0][0] else [each for _, each in part]
            configs[kind] = replace(config, statistics=chosen)  # type: ignore[arg-type]
    return configs


def _takes(methods: Any, method: Any, directed: bool) -> bool:
    return not isinstance(method, str) or methods.entry(method).takes(directed)


def _study_years(
    networks: Mapping[Any, Network],
    configs: Mapping[bool, StudyConfig],
    seed: Seed,
) -> Slices:
    """The study by year."""
    sizes = _sizes(networks, "year")
    sizes["mean_annd"] = [_mean_annd(network.to_undirected()) for network in networks.values()]
    gaps = pd.Series(sizes.index, sizes.index, dtype=float).diff()
    for name in "undirected_density", "mean_annd":
        sizes[f"{name}_growth"] = (sizes[name] / sizes[name].shift()) ** (1 / gaps) - 1
    return _slices(networks, sizes, configs, seed)


def _study_products(
    flows: pd.DataFrame,
    choices: TradeChoices,
    configs: Mapping[bool, StudyConfig],
    seed: Seed,
) -> Slices | None:
    """The study by product in the last year, from the most valuable down; None for one product."""
    if not (networks := product_networks(flows, choices)):
        return None
    sizes = _sizes(networks, "product").sort_values("value", ascending=False)
    sizes["value_per_link"] = ratio(sizes["value"], sizes["links"])
    sizes["share"] = ratio(sizes["value"], sizes["value"].sum())
    traded = {code: networks[code] for code in sizes.index[sizes["links"] > 0]}
    return _slices(traded, sizes, configs, seed)


def product_networks(flows: pd.DataFrame, choices: TradeChoices) -> dict[Any, Network]:
    """Each product's network in the last year; none for one product. Many go by chapter."""
    rows = without_totals(of_year(flows, years_of(flows)[-1])[0])
    if len(products := products_of(rows, choices.product)) < 2:
        return {}
    if len(products) > MOST_PRODUCTS and choices.product is None:
        rows = _by_chapter(rows)
        products = products_of(rows, None)
    if len(products) > MOST_PRODUCTS:
        raise InputError(
            f"The table holds {len(products):,} products, and the study by product takes "
            f"{MOST_PRODUCTS}. Choose some with --product (product= in Python)."
        )
    return {code: trade_year(rows, replace(choices, product=code)).network for code in products}


def products_of(rows: pd.DataFrame, chosen: Any) -> list[Any]:
    """The chosen products, or else all that the table has."""
    if chosen is not None:
        return as_list(chosen)
    return rows["product"].dropna().unique().tolist() if "product" in rows else []


def _by_chapter(rows: pd.DataFrame) -> pd.DataFrame:
    """The flows added up by the first two digits of their product codes."""
    chapters = {code: number[:2] or code for code, number in digits_in(rows).items()}
    rows = rows.assign(product=rows["product"].astype(object).map(chapters))
    values = rows.filter(regex="^value$|_reported$")
    keys = [rows[name] for name in rows.filter(["year", "exporter", "importer", "product"])]
    return values.groupby(keys, observed=True, dropna=False).sum(min_count=1).reset_index()


def _sizes(networks: Mapping[Any, Network], level: str) -> pd.DataFrame:
    rows = {
        name: {
            "countries": network.n_nodes,
            "links": network.n_links,
            "density": _density(network),
            "undirected_density": _density(network.to_undirected()),
            "value": network.total_weight,
        }
        for name, network in networks.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(level)


def _density(network: Network) -> float:
    return ratio(network.n_links, network.n_pairs).item()


def _mean_annd(network: Network) -> float:
    degrees = network.out_degrees
    return pd.Series(ratio(network.to_matrix() @ degrees, degrees)).mean()


def _slices(
    networks: Mapping[Any, Network],
    sizes: pd.DataFrame,
    configs: Mapping[bool, StudyConfig],
    seed: Seed,
) -> Slices:
    level, studies = sizes.index.name, {}
    fullest = max(networks.values(), key=lambda network: network.n_links)
    with collect_cautions() as cautions:
        for directed, config in configs.items():
            example = fullest if directed else fullest.to_undirected()
            study, fitted = config.prepare(example, "weight")
            assert fitted.fit is not None
            studies[directed] = fitted.fit, study
        try:
            results = run_batch(partial(_compare, studies), networks, f"Each {level}", seed=seed)
            failures: Mapping[Any, BaseException] = {}
        except BatchError as error:
            results, failures = error.results, error.failures
    for name, cause in failures.items():
        caution(f"The {level} {name!r} was left out. {reason(cause)}")
    # Of the cautions that differ only in their figures, the first stands for all.
    for text in {re.sub(r"[\d,.]+", "", text): text for text in reversed(cautions)}.values():
        caution(text)
    nodes, summary, whole = (
        _stack({key: tables[part] for key, tables in results.items()}, level)
        for part in range(len(Tables._fields))
    )
    return Slices(nodes, summary, sizes, whole)


def _stack(tables: Mapping[Any, pd.DataFrame | None], level: str) -> pd.DataFrame | None:
    if not (found := {key: table for key, table in tables.items() if table is not None}):
        return None
    table = stacked(found, [level])
    table.attrs = dict(next(iter(found.values())).attrs)
    return table


def _compare(studies: Mapping[bool, tuple[Fit, Study]], network: Network, rng: Rng) -> Tables:
    kinds = []
    for directed, (fit, study) in studies.items():
        ensemble = fit(network if directed else network.to_undirected())
        kinds.append(study.tables(as_modelled(ensemble.network, ensemble), ensemble, rng))
    parts = ([table for table in both if table is not None] for both in zip(*kinds, strict=True))
    return Tables(*(_join_kinds(*both) if both else None for both in parts))


def _join_kinds(first: pd.DataFrame, directed: pd.DataFrame | None = None) -> pd.DataFrame:
    """One table, indexed first by statistic, from those of the undirected and directed network."""
    if directed is None:
        return first
    names = {name: f"{name} (undirected)" for name in directed.index.unique("statistic")}
    table = pd.concat([first.rename(names, level="statistic"), directed])
    if "against" in first.attrs:
        against = {names.get(name, name): x for name, x in first.attrs["against"].items()}
        table.attrs = {"against": against | directed.attrs["against"]}
    return table
