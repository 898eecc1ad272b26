"""How far the network lies from each family of model networks."""

import pandas as pd

from nxtrade import registry
from nxtrade.errors import LimitError, all_that_work
from nxtrade.registry.options import has_needs
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Table
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import fixed
from nxtrade.studies.resemblance import rank_generators

COPIES = 5
MOST_TO_GENERATE = 50_000  # nodes and links

TITLE = "How far from model networks"
_HEADINGS = {
    "distance": "Mean distance",
    "min": "Least",
    "max": "Most",
    "spread": "Among themselves",
}


def applies(data: ReportData) -> bool:
    """Only when a plugin adds a generator. Otherwise this is the job of `nxtrade resemble`."""
    return data.testable and not data.network.two_mode and any(data.plugins(registry.generators))


def compute(data: ReportData) -> pd.DataFrame:
    """The result of `resemblance` for the backbone, without its test: the copies are too few."""
    network = data.backbone
    if network.n_links + network.n_nodes > MOST_TO_GENERATE:
        raise LimitError("Model networks of this size take long to make. Use nxtrade resemble.")
    table = all_that_work(
        "generator",
        [entry.name for entry in registry.generators.entries() if has_needs(entry, {})],
        lambda names: rank_generators(network, None, names, COPIES, data.seed),
    )
    return table[["distance", "min", "max", "spread", "ratio"]]


def describe(result: pd.DataFrame, wording: Wording) -> list[Part]:
    what = "backbone" if wording.data.trade else "network"
    named = result.set_axis(pd.Index([method_title(name) for name in result.index], name="Family"))
    methods = (
        f"The {what} was compared with {COPIES} networks of its size and density from each of "
        f"{len(result)} families of model networks, by a distance between graphlet counts."
    )
    blocks: list[Block] = [
        wording.bars(methods, named["distance"], "Mean distance in local wiring", fixed),
        Table("generators", "The distances.", result, with_headings(named, _HEADINGS)),
    ]
    lead = (
        f"the nearest family of model networks ({method_name(result.index[0])}) lies at a distance "
        f"of {fixed(result['distance'].iloc[0])} from the {what}. That is an order, and no test."
    )
    return [Part(TITLE, wording.dated(lead), blocks, methods=methods)]
