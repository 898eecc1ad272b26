"""The sections on the data: what was read, and how much the choices matter."""

from nxtrade._utils.phrases import span
from nxtrade.errors import UnsupportedError
from nxtrade.io.flows.products import as_list
from nxtrade.report.overview.part import Part, nouns, renamed
from nxtrade.report.page import Block, Bullets, Table
from nxtrade.report.words import count, listing, number, percent, spread
from nxtrade.studies.overview import sensitivity
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.choices import MOST_UNKNOWN

_MIRRORS = {
    None: "the importer's report, or the exporter's where the importer gave none",
    "importer": "the importer's report alone",
    "exporter": "the exporter's report alone",
    "mean": "the mean of the importer's and the exporter's report",
    "max": "the larger of the importer's and the exporter's report",
}
_HEADINGS = {
    "countries": "countries",
    "links": "links",
    "density": "density",
    "reciprocity": "reciprocity",
    "rho": "ρ",
    "r_annd_degree": "r: ANND, degree",
    "r_annd_expected": "r: ANND, expected",
    "r_clustering_expected": "r: clustering, expected",
}


def size(subject: Subject) -> str:
    """The network's nodes and links, in words."""
    network, words = subject.network, nouns(subject)
    kind = "directed" if network.directed else "undirected"
    nodes = count(network.n_nodes, words.node, words.nodes)
    return f"{nodes} and {count(network.n_links, f'{kind} link')}"


def first_of_all(subject: Subject) -> list[str]:
    """What a reader must know before any finding."""
    said = []
    if subject.facts.get("simulated"):
        said.append("These data are simulated. Nothing here is a finding about the real world.")
    if subject.choices.get("reporters_only"):
        said.append(
            "This is the network of the reporting countries alone, because trade between two "
            "countries that do not report is unknown. It need not be like the whole."
        )
    elif subject.unknown > MOST_UNKNOWN:
        said.append(
            f"For {percent(subject.unknown)} of the pairs, neither country reports. They count as "
            "not trading, so the results may reflect who reports as much as who trades."
        )
    elif subject.trade and 4 * len(subject.hubs) < subject.network.n_nodes:
        said.append(
            f"Every flow here is to or from {listing(subject.hubs, 6)}. If the data are an "
            "extract, the results describe the extract, and not trade."
        )
    if subject.too_small:
        said.append(
            f"With {size(subject)}, the network is too small to analyse. That takes at least "
            "three nodes and a link."
        )
    return said


def what_was_read(subject: Subject) -> Part:
    network, n = subject.network, subject.network.n_nodes
    density = percent(len(network.indices) / max(n * n - n, 1))
    of_year = "" if subject.year is None else f" of {subject.year}"
    fact = f"The network{of_year} has {size(subject)}, {density} of those possible."
    if subject.trade:
        fact += f" Its flows add up to {number(subject.facts['value'])}, in the unit of the data."
    elif network.weighted:
        fact += " Its links have weights, which only the sections that say so use."
    if len(subject.years) > 1:
        fact += f" Sections that name no other year are about {subject.year}, the last one."
    notes = list(subject.facts.get("notes", []))
    built = _how_built(subject) if subject.trade else ""
    blocks: list[Block] = [fact, *[built] * bool(built), *[Bullets(notes)] * bool(notes)]
    analysed = f"We analysed a {'trade ' * subject.trade}network{of_year} with {size(subject)}."
    if len(subject.years) > 1:
        analysed += f" The data cover {span(subject.years)}."
    return Part(blocks, methods=f"{analysed} {built}".strip())


def data_choices(subject: Subject) -> Part:
    choices = {**subject.choices, "directed": subject.network.directed}
    table = sensitivity.sensitivity(subject.last_flows, **choices)
    if len(table) == 1:
        raise UnsupportedError("No other mirror report or minimum value changes the links.")
    ranges = {
        "a density": table["density"],
        "a correlation of degree with partners' mean degree": table["r_annd_degree"],
        **({"an excess reciprocity ρ": table["rho"]} if "rho" in table else {}),
    }
    moves = listing(
        f"{name} {spread(values)}" for name, values in ranges.items() if values.notna().any()
    )
    text = (
        "Whether a link exists depends on whose report is used, and on how small a flow still "
        "counts. Each row changes one such choice and fits the model again. A result that moves "
        "much from row to row says as much about reporting as about trade."
    )
    caption = "Headline results under other choices. r is the correlation of the two things named."
    return Part(
        [text, Table("data_choices", caption, table, renamed(table, _HEADINGS))],
        [f"The {len(table)} ways of building the network that were tried give {moves}."],
    )


def _how_built(subject: Subject) -> str:
    choices, flows = subject.choices, subject.last_flows
    if subject.network.directed:
        said = ["A link runs from an exporter to an importer wherever their flow is positive."]
    else:
        said = ["Two countries are linked if they trade either way, by the mean of the two flows."]
    if (product := choices.get("product")) is not None:
        said.append(f"Only flows of product {listing(as_list(product), 100)} are counted.")
    elif "product" in flows and (n := flows["product"].nunique()) > 1:
        said.append(f"Flows are summed over {n:,} products.")
    if flows.filter(like="_reported").notna().to_numpy().any():
        said.append(f"A flow's value is {_MIRRORS[choices.get('mirror')]}.")
    if choices.get("min_value"):
        said.append(f"Flows below {choices['min_value']:,.12g} are left out.")
    if choices.get("share"):
        said.append(f"Only the largest flows, {percent(subject.share)} of the value, are kept.")
    if choices.get("countries") is not None:
        said.append("Only a chosen set of countries is kept.")
    if choices.get("reporters_only"):
        said.append("Countries that report no trade themselves are left out.")
    for new in dict.fromkeys(subject.merge.values()):
        parts = [old for old, into in subject.merge.items() if into == new]
        said.append(f"{listing(parts, 100)} count{'s' * (len(parts) == 1)} as {new}.")
    return " ".join(said)
