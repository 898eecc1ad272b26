"""The section on what was read, and what a reader must know before any finding."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nxtrade._utils.phrases import span
from nxtrade.io.flows.products import as_list
from nxtrade.report.overview.subject import Part, Voice, download
from nxtrade.report.page import Block, Bullets, Figure, Section
from nxtrade.report.plot import charts
from nxtrade.report.words import count, listing, number, percent
from nxtrade.studies.overview.data import Data
from nxtrade.studies.overview.subject import Subject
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


def title(subject: Subject, source: str) -> str:
    """The page's."""
    if subject.trade:
        what = "Trade in a simulated world" if subject.simulated else "The trade network"
    elif subject.exports:
        what = "Countries and their exports"
    else:
        name = subject.name or (source and stem(Path(source)))
        what = f"The network {name}" if name else "A network"
    return what if subject.year is None else f"{what}, {span(subject.years)}"


def subtitle(found: Data, voice: Voice, source: str) -> str:
    """The size, and how much of trade it covers."""
    when = f" in {voice.subject.year}" if len(voice.subject.years) > 1 else ""
    products = count(found.n_products, "product") if found.n_products else ""
    return " · ".join(filter(None, [_nodes_and_links(voice) + when, products, source]))


def _nodes_and_links(voice: Voice) -> str:
    network = voice.subject.network
    if voice.subject.exports:
        products = int(network.sides.sum())
        nodes = f"{network.n_nodes - products:,} countries, {products:,} products"
    else:
        nodes = count(network.n_nodes, voice.node, voice.nodes)
    return f"{nodes} and {count(network.n_links, 'directed link' if network.directed else 'link')}"


def notices(found: Data, voice: Voice) -> list[str]:
    """What a reader must know before any finding."""
    subject, said = voice.subject, []
    if subject.simulated:
        said.append("These data are simulated, and all countries invented.")
    if subject.trade and subject.choices.reporters_only:
        said.append("Only the countries that report trade are here. The whole may look different.")
    elif found.hubs:
        said.append(
            f"Every flow here is to or from {voice.names.listing(found.hubs, 4)}. If the data are "
            "an extract, the results describe that extract."
        )
    elif subject.trade and subject.choices.as_reported and found.unknown > MOST_UNKNOWN:
        said.append(
            f"For {percent(found.unknown)} of the pairs neither country reports. They count as not "
            "trading, so the results may reflect who reports."
        )
    if subject.too_small:
        said.append("The network is too small to analyse. That takes three nodes and a link.")
    elif not subject.testable:
        said.append("No other network has these degrees, so they leave nothing to test.")
    return said


def parts(found: Data, voice: Voice) -> list[Part]:
    subject, built = voice.subject, _how_built(voice)
    has = _nodes_and_links(voice)
    pairs = "known pairs" if subject.trade else "pairs"
    lead = voice.dated(f"the network has {has}, on {percent(found.density)} of the {pairs}.")
    if subject.trade:
        lead += f" Its flows add up to {number(found.total)}, in the unit of the data."
    blocks: list[Block] = [] if subject.too_small else [_largest(found, voice)]
    blocks += [built] if built else []
    blocks += [Bullets(subject.notes)] if subject.notes else []
    blocks.append(download("nodes", f"Each {voice.node}'s degree and strength.", found.nodes))
    when = "" if subject.year is None else f" in {subject.year}"
    methods = f"We analysed a network of {has}{when}."
    section = Section(TITLE, blocks, [lead], "Notes on the data")
    return [Part(section, _findings(found, voice), f"{methods} {built}".strip())]


def _findings(found: Data, voice: Voice) -> list[str]:
    subject = voice.subject
    if subject.too_small:
        return []
    if subject.exports:
        degrees = found.nodes["degree"][found.nodes["side"] == 0]
        most = degrees.index[degrees >= degrees.iloc[:3].min()]
        said = (
            f"the typical country has a comparative advantage in {number(degrees.median())} "
            f"products. The most diversified, {voice.names.listing(most, 4)}, have one in at least "
            f"{degrees[most].min():,}."
        )
        return [voice.dated(said)]
    if not subject.trade or found.heaviest is None:
        return []
    said = (
        f"the largest {percent(subject.backbone.n_links / subject.network.n_links)} of flows carry "
        f"{percent(subject.share)} of all value. The largest is that "
        f"{voice.link_in_prose(*found.heaviest)}, with {percent(found.heaviest_share)}."
    )
    return [voice.dated(said)]


def _largest(found: Data, voice: Voice) -> Figure:
    subject, strength = voice.subject, found.nodes["strength"]
    text: Callable[[float], str]
    if subject.network.weighted:
        label = "Share of all exports and imports" if subject.trade else "Share of all strength"
        values, text = voice.top(strength) / strength.sum(), percent
    else:
        label, values, text = "Links", voice.top(strength), number
    draw = partial(charts.bars, voice.by_name(values), label, text=text, focus=voice.focus)
    return Figure(f"The largest {voice.nodes}.", [draw], (5.4, 0.7 + 0.22 * len(values)))


def _how_built(voice: Voice) -> str:
    subject = voice.subject
    if not subject.trade:
        return ""
    choices, flows = subject.choices, subject.last_flows
    if subject.network.directed:
        said = ["A link runs from an exporter to an importer wherever their flow is positive."]
    else:
        said = ["Two countries are linked if they trade either way, by the mean of the two flows."]
    if choices.product is not None:
        said.append(f"Only flows of product {listing(as_list(choices.product), 100)} are counted.")
    elif len(voice.products.digits) > 1:
        said.append(f"Flows are summed over {len(voice.products.digits):,} products.")
    if flows.filter(like="_reported").notna().to_numpy().any():
        said.append(f"A flow's value is {_MIRRORS[choices.mirror]}.")
    if choices.min_value:
        said.append(f"Flows below {choices.min_value:,.12g} are left out.")
    if choices.countries is not None:
        said.append("Only a chosen set of countries is kept.")
    if choices.reporters_only:
        said.append("Countries that report no trade themselves are left out.")
    if any(each.folded for each in subject.yearly.values()):
        said.append("A dissolved state that is listed beside its heir is one country with it.")
    if subject.network.groups is not None:
        said.append("Pairs that no report covers are left out of the models and tests.")
    merge = choices.merge or {}
    for new in dict.fromkeys(merge.values()):
        olds = [old for old, into in merge.items() if into == new]
        said.append(f"{listing(olds, 100)} {'counts' if len(olds) == 1 else 'count'} as {new}.")
    return " ".join(said)
