"""Each product's network, and how far apart the products' routes lie."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.sections.choices import KEY_FIGURES, RANK_NOTE, SHARES, key_figures
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import capital, percent
from nxtrade.studies.null_study.study import product_networks, products_of

TITLE = "Product by product"
_SHOWN = 20


class Products(NamedTuple):
    """The products side by side.

    Attributes:
        table: By product, the most valuable first: its `share` of trade, `links`, the figures of
            `key_figures`, and its `leader` among exporters with the `leader_share`.
        distances: Between two products, the share of value that takes other routes.
        focus: By product, each focus's share of its exports.
    """

    table: pd.DataFrame
    distances: pd.DataFrame
    focus: pd.DataFrame


def applies(data: ReportData) -> bool:
    return data.trade and len(products_of(data.last_flows, data.choices.product)) > 1


def compute(data: ReportData) -> Products:
    networks = product_networks(data.last_flows, data.choices)
    traded = [code for code, each in networks.items() if each.n_links]
    traded.sort(key=lambda code: -networks[code].total_weight)
    if len(networks := {code: networks[code] for code in traded}) < 2:
        raise UnsupportedError("Only one product is traded.")
    exports = pd.DataFrame(
        {
            code: pd.Series(each.to_matrix(weighted=True).sum(axis=1), each.index)
            for code, each in networks.items()
        }
    ).fillna(0)
    shares = exports / exports.sum()

    table = key_figures(networks, "Products").rename_axis("product")
    table.insert(0, "share", exports.sum() / exports.to_numpy().sum())
    table = table.assign(leader=shares.idxmax(), leader_share=shares.max())
    distances = nt.distance_matrix(networks, defaults.FLOW_DISTANCE).rename_axis("product")
    return Products(table, distances, shares.reindex(data.focus, fill_value=0).T)


def describe(result: Products, wording: Wording) -> list[Part]:
    table = result.table.head(_SHOWN)
    named = table.set_axis(
        pd.Index([capital(wording.products(c)) for c in table.index], name="Product")
    )
    notes = [
        f"{wording.names(leader)} {percent(share)}"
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
    blocks: list[Block] = [
        Figure(f"{caption}.", panels, size),
        Table("products", f"Each product's own network. {RANK_NOTE}", result.table, shown),
        download("product_distances", "The share of value on other routes.", result.distances),
    ]
    lead = wording.dated(_routes(result.distances, wording))
    methods = (
        f"The networks of {len(result.table)} products were compared by the share of value that "
        "takes other routes."
    )
    if wording.products.classification:
        methods += f" Their codes were read as {wording.products.classification}."
    return [Part(TITLE, lead, blocks, lead, methods)]


def _routes(distances: pd.DataFrame, wording: Wording) -> str:
    """Names can hold "and", so the two of a pair stand apart."""
    values, codes = distances.to_numpy(), distances.index
    first, second = np.triu_indices(len(codes), 1)
    nearest = values[first, second].argmin()
    one, other = (wording.products(codes[each[nearest]]) for each in (first, second))
    shared = percent(1 - values[first, second][nearest])
    if len(codes) == 2:
        return f"trade in {one} overlaps that in {other} by {shared}, route by route."
    remotest = values.sum(axis=1).argmax()
    mean = percent(1 - values[remotest].sum() / (len(codes) - 1))
    return (
        f"of {len(codes)} products, the routes of {one} and of {other} are most alike, with "
        f"{shared} of value in common. Those of {wording.products(codes[remotest])} lie furthest "
        f"from the rest, with {mean} on average."
    )
