"""Each product's network, and the links that products have in common."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.errors import UnsupportedError, collect_cautions
from nxtrade.network import Network
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData, leads
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.sections.choices import KEY_FIGURES, SHARES, key_figures
from nxtrade.report.wording import ROWS_SHOWN, TEST_HEADINGS, Part, Verdict, Wording, with_headings
from nxtrade.report.words import capital, number, percent
from nxtrade.studies.null_study.study import product_networks, products_of
from nxtrade.trade.choices import TradeChoices

TITLE = "Product by product"
_SHOWN = 20
_SAMPLES, _FEWER_SAMPLES, _FOR_A_MEAN = 199, 119, 5


class Products(NamedTuple):
    """The products side by side.

    Attributes:
        table: By product, the most valuable first: its `share` of trade, `links`, the figures of
            `key_figures`, and its `leader` among exporters with the `leader_share`, unless
            that depends on which side's reports are used.
        distances: Between two products, the share of value that takes other routes.
        focus: By product, each focus's share of its exports.
        overlap: The result of `layer_overlap`, by falling `kappa`.
        departing: Those of its rows with clearly and substantially more links in common.
        closest: The first of those pairs, unless that depends on which side's reports are used.
    """

    table: pd.DataFrame
    distances: pd.DataFrame
    focus: pd.DataFrame
    overlap: pd.DataFrame
    departing: pd.DataFrame
    closest: tuple[Hashable, Hashable] | None
    verdict: Verdict
    cautions: list[str]


def applies(data: ReportData) -> bool:
    return data.trade and len(products_of(data.last_flows, data.choices.product)) > 1


def compute(data: ReportData) -> Products:
    networks = _traded(data, data.choices)
    if len(networks) < 2:
        raise UnsupportedError("Only one product is traded.")
    mirrored = [_traded(data, choices) for choices in data.mirrors]
    exports, *others = map(_exports, [networks, *mirrored])
    shares = exports / exports.sum()
    firm = [
        leads(leader, (each[code] for each in others if code in each))
        for code, leader in shares.idxmax().items()
    ]
    table = key_figures(networks, "Products").rename_axis("product")
    table.insert(0, "share", exports.sum() / exports.to_numpy().sum())
    table = table.assign(leader=shares.idxmax().where(firm), leader_share=shares.max().where(firm))
    table = table.sort_values("share", ascending=False, kind="stable")
    by_value = {code: networks[code] for code in table.index}
    distances = nt.distance_matrix(by_value, defaults.FLOW_DISTANCE).rename_axis("product")

    samples = data.samples or (_SAMPLES if len(networks) <= _SHOWN else _FEWER_SAMPLES)
    with collect_cautions() as cautions:  # they are shown beside the tables
        overlap = _overlap(networks, samples, data.seed)
    large = is_substantial(overlap["excess"].clip(lower=0), 0, "correlation")
    departing = overlap[(overlap["q"] < LEVEL) & large]
    closest = next(iter(departing.index), None)
    kappas = (_overlap(each, _FOR_A_MEAN, data.seed)["kappa"] for each in mirrored if len(each) > 1)
    with collect_cautions():  # these tests are not used
        closest = closest if closest and leads(closest, kappas) else None
    p = (departing if len(departing) else overlap)["q"].min()
    verdict = Verdict(p, len(departing) > 0, data.enough_samples and not cautions)
    focus = shares.reindex(index=data.focus, columns=table.index, fill_value=0).T
    return Products(table, distances, focus, overlap, departing, closest, verdict, cautions)


def _overlap(networks: Mapping[Any, Network], samples: int, seed: int) -> pd.DataFrame:
    """Pairs go by Cohen's kappa, since a tiny network has a large excess with any large one."""
    table = nt.layer_overlap(networks, samples, seed)
    links = [(networks[one].n_links + networks[other].n_links) / 2 for one, other in table.index]
    table["kappa"] = (table["observed"] - table["mean"]) / (links - table["mean"])
    return table.sort_values("kappa", ascending=False, kind="stable")


def _traded(data: ReportData, choices: TradeChoices) -> dict[Any, Network]:
    networks = product_networks(data.last_flows, choices)
    return {code: each for code, each in networks.items() if each.n_links}


def _exports(networks: Mapping[Any, Network]) -> pd.DataFrame:
    """By exporter and product."""
    columns = {
        code: pd.Series(each.to_matrix(weighted=True).sum(axis=1), each.index)
        for code, each in networks.items()
    }
    return pd.DataFrame(columns).fillna(0)


def describe(result: Products, wording: Wording) -> list[Part]:
    table = result.table.head(_SHOWN)
    named = table.set_axis(
        pd.Index([capital(wording.products(c)) for c in table.index], name="Product")
    )
    notes = [
        f"{wording.names(leader)} {percent(share)}" if share > 0 else "the reports disagree"
        for leader, share in zip(table["leader"], table["leader_share"], strict=True)
    ]
    size = 6.6, 0.7 + 0.23 * len(table)
    label = "Share of all trade, and the main exporter with its share"
    panels = [
        partial(charts.bars, named["share"], label, text=lambda s: f"{percent(s)}  ·", notes=notes)
    ]
    for node, shares in result.focus.head(_SHOWN).set_axis(named.index).items():
        label = f"Share exported by {wording.names.the(node)}"
        panels.append(partial(charts.bars, shares, label, text=percent, focus=named.index))
    shown = with_headings(named, {"share": "Share of trade", **KEY_FIGURES}, ["share", *SHARES])
    caption = (
        "The products" if len(table) == len(result.table) else f"The {_SHOWN} largest products"
    )
    pairs = result.overlap.head(ROWS_SHOWN).rename(wording.products).rename_axis(["Product", "And"])
    pairs = with_headings(pairs, TEST_HEADINGS | {"kappa": "Cohen's kappa"})
    about_pairs = (
        "The links that two products have in common, against random networks with their degrees. "
        "Kappa is 0 by chance, and 1 if the two have the same links."
    )
    blocks: list[Block] = [
        Figure(f"{caption}.", panels, size),
        Table("products", "Each product's own network.", result.table, shown),
        Table("product_overlap", about_pairs, result.overlap, pairs),
        download("product_distances", "The share of value on other routes.", result.distances),
    ]
    lead = wording.dated(_in_words(result, wording))
    methods = (
        f"The common links of each two of {len(result.table)} products were tested against "
        f"{result.overlap.attrs['samples']:,} random networks with exactly each product's degrees."
    )
    if wording.products.classification:
        methods += f" Their codes were read as {wording.products.classification}."
    holds = "products" in wording.confirmed or result.verdict.consistent
    return [Part(TITLE, lead, blocks, lead if holds else "", methods, cautions=result.cautions)]


def _in_words(result: Products, wording: Wording) -> str:
    """Names can hold "and", so the two of a pair stand apart."""
    if result.verdict.consistent or result.verdict.negligible:
        return "no two products share clearly more routes than their degrees explain."
    if not result.verdict.departs:
        return "these samples give no verdict on the routes that products share."
    some = (
        "all" if len(result.departing) == len(result.overlap) else f"{len(result.departing):,} of"
    )
    which = f"{some} {len(result.overlap):,} pairs of" if len(result.overlap) > 1 else "the two"
    said = f"{which} products share more routes than their degrees explain."
    if result.closest is None:
        return said
    one, other = map(wording.products, result.closest)
    observed, mean = result.departing.iloc[0][["observed", "mean"]]
    return (
        f"{said} Those of {one} and of {other} are most alike: {number(observed)} in common, "
        f"against {number(mean, 0)} by chance."
    )
