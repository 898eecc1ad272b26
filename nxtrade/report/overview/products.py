"""The section on products."""

from functools import partial

import numpy as np
import pandas as pd

from nxtrade.report.overview.subject import Part, Voice, download, headed
from nxtrade.report.overview.years import IN_BRIEF, RANK_NOTE, SHARES
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import capital, percent
from nxtrade.studies.overview.products import Products

TITLE = "Product by product"
_SHOWN = 20


def parts(found: Products, voice: Voice) -> list[Part]:
    table = found.table.head(_SHOWN)
    named = table.set_axis(
        pd.Index([capital(voice.products(c)) for c in table.index], name="Product")
    )
    notes = [
        f"{voice.names(leader)} {percent(share)}"
        for leader, share in zip(table["leader"], table["leader_share"], strict=True)
    ]
    size = 6.6, 0.7 + 0.23 * len(table)
    label = "Share of all trade, and the main exporter with its share"
    panels = [
        partial(charts.bars, named["share"], label, text=lambda s: f"{percent(s)}  ·", notes=notes)
    ]
    for node, shares in found.focus.head(_SHOWN).set_axis(named.index).items():
        label = f"Share exported by {voice.names.the(node)}"
        panels.append(partial(charts.bars, shares, label, text=percent, focus=named.index))
    shown = headed(named, {"share": "Share of trade", **IN_BRIEF}, ["share", *SHARES])
    caption = "The products" if len(table) == len(found.table) else f"The {_SHOWN} largest products"
    blocks: list[Block] = [
        Figure(f"{caption}.", panels, size),
        Table("products", f"Each product's own network. {RANK_NOTE}", found.table, shown),
        download("product_distances", "The share of value on other routes.", found.distances),
    ]
    lead = voice.dated(_routes(found.distances, voice))
    methods = (
        f"The networks of {len(found.table)} products were compared by the share of value that "
        "takes other routes."
    )
    if voice.products.classification:
        methods += f" Their codes were read as {voice.products.classification}."
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]


def _routes(distances: pd.DataFrame, voice: Voice) -> str:
    """Names can hold "and", so the two of a pair stand apart."""
    values, codes = distances.to_numpy(), distances.index
    first, second = np.triu_indices(len(codes), 1)
    nearest = values[first, second].argmin()
    one, other = (voice.products(codes[each[nearest]]) for each in (first, second))
    shared = percent(1 - values[first, second][nearest])
    if len(codes) == 2:
        return f"trade in {one} overlaps that in {other} by {shared}, route by route."
    remotest = values.sum(axis=1).argmax()
    mean = percent(1 - values[remotest].sum() / (len(codes) - 1))
    return (
        f"of {len(codes)} products, the routes of {one} and of {other} are most alike, with "
        f"{shared} of value in common. Those of {voice.products(codes[remotest])} lie furthest "
        f"from the rest, with {mean} on average."
    )
