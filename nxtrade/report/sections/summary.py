"""What was read: the network's size, how its weight is spread, and whether it is an extract."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import span
from nxtrade.io.flows.products import as_list
from nxtrade.kit import ratio
from nxtrade.network import Network
from nxtrade.report.data import ReportData, edge_table, leads, node_sizes
from nxtrade.report.page import Block, Bullets, Figure, download
from nxtrade.report.wording import Part, Wording
from nxtrade.report.words import count, listing, number, percent
from nxtrade.studies.null_study.study import products_of
from nxtrade.trade.choices import MOST_UNKNOWN
from nxtrade.trade.collection import stem

TITLE = "The data"
_MIRRORS = {
    None: "the importer's report, or the exporter's where the importer gave none",
    "importer": "the importer's report alone",
    "exporter": "the exporter's report alone",
    "mean": "the mean of the importer's and the exporter's report",
    "max": "the larger of the importer's and the exporter's report",
}


class Summary(NamedTuple):
    """The network at a glance.

    Attributes:
        density: The share of the known pairs that are linked.
        unknown: The share of pairs in which neither country reports.
        total: The sum of the weights, over both directions.
        nodes: By node, the largest first: `degree`, `strength` and, if there are two, its `side`.
        heaviest: The ends of the heaviest link, or None if there is no single one, or if that
            depends on which side's reports are used.
        centres: If every flow is to or from a few countries, as in an extract, those countries.
    """

    density: float
    unknown: float
    total: float
    nodes: pd.DataFrame
    heaviest: tuple[Hashable, Hashable] | None
    heaviest_share: float
    centres: list[Hashable]
    n_products: int


def applies(data: ReportData) -> bool:
    return True


def compute(data: ReportData) -> Summary:
    network, silent, pairs, centres = data.network, 0, 1, []
    if data.trade:
        silent, pairs = data.yearly[data.year].coverage.silent_pairs(data.choices.countries)
        centres = _vertex_cover(network)
    nodes, links = node_sizes(network), edge_table(network)
    if network.two_mode:
        nodes["side"] = network.sides
    top = links[links["weight"] == links["weight"].max()]
    heaviest = (top["source"].iloc[0], top["target"].iloc[0]) if len(top) == 1 else None
    mirrored = (edge_table(each).set_index(["source", "target"]) for each in data.mirrored)
    return Summary(
        network.n_links / max(network.n_pairs, 1),
        silent / max(pairs, 1),
        network.total_weight * (1 if network.directed else 2),
        nodes.sort_values("strength", ascending=False, kind="stable"),
        heaviest if leads(heaviest, (each["weight"] for each in mirrored)) else None,
        float(ratio(top["weight"].sum(), network.total_weight)),
        centres if 4 * len(centres) < network.n_nodes else [],
        len(products_of(data.last_flows, data.choices.product)) if data.trade else 0,
    )


def _vertex_cover(network: Network) -> list[Hashable]:
    """The best-connected nodes, as many as it takes to touch every link."""
    order = np.argsort(-(network.out_degrees + network.in_degrees), kind="stable")
    ranks = np.argsort(order)[np.array(network.arcs())]
    return [network.nodes[node] for node in order[: ranks.min(axis=0).max() + 1]]


def title(data: ReportData, source: str) -> str:
    """The title of the page."""
    if data.trade:
        what = "Trade in a simulated world" if data.simulated else "The trade network"
    elif data.exports:
        what = "Countries and their exports"
    else:
        name = data.name or (source and stem(Path(source)))
        what = f"The network {name}" if name else "A network"
    return what if data.year is None else f"{what}, {span(data.years)}"


def subtitle(result: Summary, wording: Wording, source: str) -> str:
    """The size of the network, the number of products and the source."""
    when = f" in {wording.data.year}" if len(wording.data.years) > 1 else ""
    products = count(result.n_products, "product") if result.n_products > 1 else ""
    return " · ".join(filter(None, [_nodes_and_links(wording) + when, products, source]))


def _nodes_and_links(wording: Wording) -> str:
    network = wording.data.network
    if wording.data.exports:
        products = int(network.sides.sum())
        nodes = f"{network.n_nodes - products:,} countries, {products:,} products"
    else:
        nodes = count(network.n_nodes, wording.node, wording.nodes)
    return f"{nodes} and {count(network.n_links, 'directed link' if network.directed else 'link')}"


def notices(result: Summary, wording: Wording) -> list[str]:
    """What a reader must know before any finding."""
    data, said = wording.data, []
    if data.simulated:
        said.append("These data are simulated, and all countries invented.")
    if data.reading:
        said.append(data.reading)
    if data.trade and data.choices.reporters_only:
        said.append("Only the countries that report trade are here. The whole may look different.")
    elif result.centres:
        said.append(
            f"Every flow here is to or from {wording.names.listing(result.centres, 4)}. If the "
            "data are an extract, the results describe that extract."
        )
    elif data.trade and data.choices.as_reported and result.unknown > MOST_UNKNOWN:
        said.append(
            f"For {percent(result.unknown)} of the pairs neither country reports. They count as "
            "not trading, so the results may reflect who reports."
        )
    if data.too_small:
        said.append("The network is too small to analyse. That takes three nodes and a link.")
    elif not data.testable:
        left = "only the weights" if data.network.weighted else "nothing"
        said.append(f"No other network has these degrees, so they leave {left} to test.")
    return said


def describe(result: Summary, wording: Wording) -> list[Part]:
    data, built = wording.data, _how_built(wording)
    has = _nodes_and_links(wording)
    pairs = "known pairs" if data.trade else "pairs"
    lead = wording.dated(f"the network has {has}, on {percent(result.density)} of the {pairs}.")
    if data.trade:
        lead += f" Its flows add up to {number(result.total)}, in the unit of the data."
    blocks: list[Block] = [] if data.too_small else [_largest(result, wording)]
    blocks += [built] if built else []
    blocks += [Bullets(data.notes)] if data.notes else []
    blocks.append(download("nodes", f"Each {wording.node}'s degree and strength.", result.nodes))
    when = "" if data.year is None else f" in {data.year}"
    methods = f"We analysed a network of {has}{when}."
    return [Part(TITLE, lead, blocks, _finding(result, wording), f"{methods} {built}".strip())]


def _finding(result: Summary, wording: Wording) -> str:
    data = wording.data
    if data.too_small:
        return ""
    if data.exports:
        degrees = result.nodes["degree"][result.nodes["side"] == 0]
        most = degrees.index[degrees >= degrees.iloc[:3].min()]
        said = (
            f"the typical country has a comparative advantage in {number(degrees.median())} "
            f"products. The most diversified, {wording.names.listing(most, 4)}, have one in at "
            f"least {degrees[most].min():,}."
        )
        return wording.dated(said)
    if not data.trade:
        return ""
    said = (
        f"the largest {percent(data.backbone.n_links / data.network.n_links)} of flows carry "
        f"{percent(data.share)} of all value."
    )
    if result.heaviest is not None:
        link = wording.link_in_prose(*result.heaviest)
        said += f" The largest is that {link}, with {percent(result.heaviest_share)}."
    return wording.dated(said)


def _largest(result: Summary, wording: Wording) -> Figure:
    strength, caption = result.nodes["strength"], f"The largest {wording.nodes}."
    top = wording.by_name(wording.top(strength))
    if not wording.data.network.weighted:
        return wording.bars(caption, top, "Links", number)
    label = "Share of all exports and imports" if wording.data.trade else "Share of all strength"
    return wording.bars(caption, top / strength.sum(), label)


def _how_built(wording: Wording) -> str:
    data = wording.data
    if not data.trade:
        return ""
    choices, flows = data.choices, data.last_flows
    if data.network.directed:
        said = ["A link runs from an exporter to an importer wherever their flow is positive."]
    else:
        said = ["Two countries are linked if they trade either way, by the mean of the two flows."]
    if choices.product is not None:
        said.append(f"Only flows of product {listing(as_list(choices.product), 100)} are counted.")
    elif len(wording.products.digits) > 1:
        said.append(f"Flows are summed over {len(wording.products.digits):,} products.")
    if flows.filter(like="_reported").notna().to_numpy().any():
        said.append(f"A flow's value is {_MIRRORS[choices.mirror]}.")
    if choices.min_value:
        said.append(f"Flows below {choices.min_value:,.12g} are left out.")
    if choices.countries is not None:
        said.append("Only a chosen set of countries is kept.")
    if choices.reporters_only:
        said.append("Countries that report no trade themselves are left out.")
    if any(each.folded for each in data.yearly.values()):
        said.append("A dissolved state that is listed beside its heir is one country with it.")
    if data.network.groups is not None:
        said.append("Pairs whose trade is unknown are left out of the models and tests.")
    merge = choices.merge or {}
    for new in dict.fromkeys(merge.values()):
        olds = [old for old, into in merge.items() if into == new]
        said.append(f"{listing(olds, 100)} {'counts' if len(olds) == 1 else 'count'} as {new}.")
    return " ".join(said)
