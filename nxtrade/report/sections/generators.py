"""How far the network lies from each family of model networks."""

from functools import partial

import pandas as pd

from nxtrade import registry
from nxtrade.errors import LimitError, all_that_work
from nxtrade.registry.options import has_needs
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import fixed, number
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
    rows = pd.Index([method_title(name) for name in result.index], name="Family")
    named = result.set_axis(rows)
    draw = partial(charts.bars, named["distance"], "Mean distance in local wiring", text=fixed)
    caption = f"The {what} against {COPIES} networks of its size and density from each family."
    blocks: list[Block] = [
        Figure(caption, [draw], (6.2, 0.7 + 0.26 * len(result))),
        Table("generators", "The distances.", result, with_headings(named, _HEADINGS)),
    ]
    nearest, families = result.iloc[0], f"{len(result)} families of model networks"
    clear = (result["min"].iloc[1:] > nearest["max"]).all()
    name = f" ({method_name(result.index[0])})" if clear else ""
    lead = f"the {what} lies "
    if nearest["spread"] > 0:
        lead += (
            f"{number(nearest['ratio'], 1)} times as far from the nearest of {families}{name} as "
            "that family's networks lie from each other."
        )
    else:
        lead += (
            f"at a distance of {fixed(nearest['distance'])} from the nearest of {families}{name}."
        )
    methods = (
        f"The {what} was compared with {COPIES} networks from each of {families}, by a distance "
        "between graphlet counts."
    )
    lead = wording.dated(lead)
    return [Part(Section(TITLE, blocks, [lead]), methods=methods)]
