"""The whole study: every year and every product, undirected and directed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from nxtrade._utils.seeds import Seed
from nxtrade.errors import BatchError, InputError, reason
from nxtrade.io.flows.products import as_list, digits_by_code
from nxtrade.kit import Rng, ratio
from nxtrade.network import Network
from nxtrade.nulls.ensemble import FoundModel, find_model
from nxtrade.nulls.statistics import statistic
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.null_study import trends
from nxtrade.studies.null_study.left_out import warn_of
from nxtrade.studies.null_study.summary import in_own_order, summarise
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.networks import years_of
from nxtrade.trade.panels import (
    Panel,
    balanced_panel,
    merge_countries,
    networks_by_year,
)
from nxtrade.trade.subnetworks import network_of

MOST_PRODUCTS = 100


@dataclass(frozen=True, repr=False)
class Slices:
    """The study of a set of networks: one a year, or one a product.

    Attributes:
        nodes: By network, statistic and node: `degree`, `observed` and `expected`.
        summary: By network, statistic and measure: means, standard deviations and correlations
            with their 95% intervals. See `summarise`.
        sizes: By network: countries, links, density and value, and more as `run` says.
    """

    nodes: pd.DataFrame
    summary: pd.DataFrame
    sizes: pd.DataFrame

    def __repr__(self) -> str:
        return f"<nodes, summary and sizes of {len(self.sizes)} networks>"


@dataclass(frozen=True)
class NullStudy:
    """What `run` found.

    Attributes:
        by_year: The study of each year's total trade.
        by_product: The study of each product in the last year, or None if there is but one.
        panel: The balanced panel, or None if each year keeps its own countries.
    """

    by_year: Slices
    by_product: Slices | None
    panel: Panel | None


def run(
    flows: pd.DataFrame,
    *,
    balanced: bool = True,
    merge: Mapping[Any, Any] | None = None,
    directed: bool | None = None,
    seed: Seed = None,
    **choices: Any,
) -> NullStudy:
    """How much of each year's and each product's network do the countries' degrees explain?

    Every registered binary statistic of single nodes is compared with its expected value: under
    ubcm on the undirected network, and under dbcm on the directed one. A year or product that
    fails is left out, and a warning names it.

    Args:
        flows: The result of `read_flows`. Products are studied in its last year, and by
            two-digit chapter if there are over 100.
        balanced: Keep, in the study by year, only the countries present in every year.
        merge: New names for countries, such as `{"BEL": "BLX", "LUX": "BLX"}`.
        directed: Study only one kind of network; by default both.
        seed: For a statistic whose expected value is a mean over samples.
        **choices: Keywords of `trade_network`, such as `mirror=` or `product=`.

    Returns:
        Tidy tables. `by_year.sizes` also has the mean ANND, and its yearly growth beside that of
        density. `by_product.sizes` also has each product's value per link and share.

    Examples:
        >>> import nxtrade as nt
        >>> study = run(nt.simulated_world().flows, directed=False)
        >>> study.by_year.summary.index.names
        FrozenList(['year', 'statistic', 'measure'])

    References:
        Squartini, Fagiolo and Garlaschelli, Phys. Rev. E 84, 046117 (2011).
    """
    flows = merge_countries(flows, merge)
    panel = balanced_panel(flows, **choices) if balanced else None
    networks = panel.networks if panel else networks_by_year(flows, TradeChoices.of(**choices))
    return NullStudy(
        study_years(networks, directed, seed), study_products(flows, directed, seed, choices), panel
    )


def study_years(networks: Mapping[Any, Network], directed: bool | None, seed: Seed) -> Slices:
    """The study by year."""
    sizes = _sizes(networks, "year")
    annd = (statistic(network.to_undirected(), "annd") for network in networks.values())
    sizes["mean_annd"] = [pd.Series(list(values.values()), dtype=float).mean() for values in annd]
    gaps = pd.Series(sizes.index, sizes.index, dtype=float).diff()
    for name in "undirected_density", "mean_annd":
        sizes[f"{name}_growth"] = (sizes[name] / sizes[name].shift()) ** (1 / gaps) - 1
    return _slices(networks, sizes, directed, seed)


def study_products(
    flows: pd.DataFrame, directed: bool | None, seed: Seed, choices: Mapping[str, Any]
) -> Slices | None:
    """The study by product in the last year, from the most valuable down; None for one product."""
    year = years_of(flows)[-1]
    rows = flows if year is None else flows[flows["year"] == year]
    if len(products := products_of(rows, choices.get("product"))) < 2:
        return None
    if len(products) > MOST_PRODUCTS and choices.get("product") is None:
        products = products_of(rows := _by_chapter(rows), None)
    if len(products) > MOST_PRODUCTS:
        raise InputError(
            f"The table holds {len(products):,} products, and the study by product takes "
            f"{MOST_PRODUCTS}. Choose some with --product (product= in Python)."
        )
    networks = {code: network_of(rows, **{**choices, "product": code}) for code in products}
    sizes = _sizes(networks, "product").sort_values("value", ascending=False)
    sizes["value_per_link"] = ratio(sizes["value"], sizes["links"])
    sizes["share"] = ratio(sizes["value"], sizes["value"].sum())
    traded = {code: networks[code] for code in sizes.index[sizes["links"] > 0]}
    return _slices(traded, sizes, directed, seed)


def products_of(rows: pd.DataFrame, chosen: Any) -> list[Any]:
    """The chosen products, or else all that the table has."""
    if chosen is not None:
        return as_list(chosen)
    return rows["product"].dropna().unique().tolist() if "product" in rows else []


def _by_chapter(rows: pd.DataFrame) -> pd.DataFrame:
    """The flows added up by the first two digits of their product codes."""
    digits = digits_by_code(products_of(rows, None), rows.attrs.get("nesting"))
    chapters = {code: number[:2] or code for code, number in digits.items()}
    keys = [rows["exporter"], rows["importer"], rows["product"].astype(object).map(chapters)]
    values = rows.filter(regex="^value$|_reported$")
    return values.groupby(keys, observed=True).sum(min_count=1).reset_index()


def _sizes(networks: Mapping[Any, Network], level: str) -> pd.DataFrame:
    rows = {}
    for name, network in networks.items():
        pairs = network.n_nodes * (network.n_nodes - 1)
        rows[name] = {
            "countries": network.n_nodes,
            "links": network.n_links,
            "density": ratio(network.n_links, pairs).item(),
            "undirected_density": ratio(2 * network.to_undirected().n_links, pairs).item(),
            "value": network.total_weight,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(level)


def _slices(
    networks: Mapping[Any, Network], sizes: pd.DataFrame, directed: bool | None, seed: Seed
) -> Slices:
    first, plans = next(iter(networks.values())), {}
    for kind in (False, True) if directed is None else (directed,):
        model, example = find_model(None, kind), first if kind else first.to_undirected()
        found = trends.registered(example, trends.node_statistics(model.entry, kind))
        plans[kind] = model, trends.Trends.of(found, example)
    level = sizes.index.name
    try:
        tables = run_batch(partial(_compare, plans), networks, f"Each {level}", seed=seed)
    except BatchError as error:
        tables = error.results
        warn_of(level, {name: reason(cause) for name, cause in error.failures.items()})
    attrs: dict[str, dict[str, str]] = {"against": {}, "failures": {}}
    for table in tables.values():
        attrs = {key: known | table.attrs[key] for key, known in attrs.items()}
    warn_of("statistic", attrs.pop("failures"))
    nodes = in_own_order(pd.concat(tables, names=[level]))
    nodes.attrs = attrs
    return Slices(nodes, summarise(nodes), sizes)


def _compare(
    plans: Mapping[bool, tuple[FoundModel, trends.Trends]], network: Network, rng: Rng
) -> pd.DataFrame:
    tables = []
    for directed, (model, plan) in plans.items():
        view = network if directed else network.to_undirected()
        tables.append(plan.compare(view, model.fit(view), rng))
    return trends.join_kinds(*tables)
