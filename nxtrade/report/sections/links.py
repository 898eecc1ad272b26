"""Single links that the degrees, or the sizes of their ends, do not explain."""

from functools import partial
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import UnsupportedError
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import ROWS_SHOWN, Part, Wording, with_headings
from nxtrade.report.words import percent

MISSING_LISTED = 1000

TITLE = "Surprising links"
BINARY = {"direction": "The link is", "probability": "Chance of a link", "q": "q-value"}
WEIGHTED = {
    "direction": "The link is",
    "observed": "Observed",
    "expected_if_linked": "Expected",
    "p": "p-value",
    "q": "q-value",
}
_NAMED = 3


class Links(NamedTuple):
    """`compare_links` under the model of degrees and, if there are weights, under that of those."""

    binary: pd.DataFrame
    weighted: pd.DataFrame | None


def applies(data: ReportData) -> bool:
    return data.testable or data.network.weighted


def compute(data: ReportData) -> Links:
    network, weighted = data.network, None
    if network.weighted:
        weighted = given_the_link(nt.compare_links(network, data.weighted_ensemble, missing=0))
    if not data.testable and (weighted is None or weighted["p"].isna().all()):
        raise UnsupportedError("No link can be set beside others of its two ends.")
    return Links(nt.compare_links(network, data.ensemble, missing=MISSING_LISTED), weighted)


def given_the_link(tests: pd.DataFrame) -> pd.DataFrame:
    """Adds `expected_if_linked`, the mean weight with which an existing link compares."""
    return tests.assign(expected_if_linked=tests["expected"] / tests["probability"])


def describe(result: Links, wording: Wording) -> list[Part]:
    binary, weighted = result
    if weighted is None and not (binary["q"] < LEVEL).any():
        return []  # a ranking alone says little; `nxtrade links` gives it
    caption = "The least likely links and the likeliest missing ones, given the degrees."
    shown = with_headings(wording.by_link(_of_each_kind(binary)), BINARY, ["probability"])
    blocks: list[Block] = [Table("links", caption, binary, shown)]
    methods = "Each pair was tested under the maximum-entropy model that keeps the degrees."
    if weighted is None or not (weighted["direction"] == "heavier").any():
        tests, present = binary, binary[binary["direction"] == "present"]
        blocks.insert(0, _least_likely(present, wording))
        lead = f"the least likely link is that {wording.link_in_prose(*present.index[0])}."
        things = "pairs"
    else:
        tests, heavier = weighted, weighted[weighted["direction"] == "heavier"]
        caption = "The links that are heaviest and lightest for their two ends."
        shown = with_headings(wording.by_link(_of_each_kind(weighted)), WEIGHTED)
        blocks[:0] = [
            _weights(weighted, heavier, wording),
            Table("weighted_links", caption, weighted, shown),
        ]
        lead = (
            "the link that most exceeds what the sizes of its ends predict is that "
            f"{wording.link_in_prose(*heavier.index[0])}."
        )
        things = "links"
        methods += (
            " Each weight was tested under a log-normal model with an effect for either end, with "
            "the false discovery rate held at 5% over the links."
        )
    if clear := int((tests["q"] < LEVEL).sum()):
        verb = "departs" if clear == 1 else "depart"
        lead += f" Of all {things}, {clear:,} clearly {verb} from the model, one way or the other."
    else:
        lead += f" Among so many {things}, chance could give as much, so read this as a ranking."
    return [Part(Section(TITLE, blocks, [wording.dated(lead)]), methods=methods)]


def _of_each_kind(tests: pd.DataFrame) -> pd.DataFrame:
    first = tests.dropna(subset="p").groupby("direction", observed=True).head(ROWS_SHOWN // 2)
    return first.sort_values(
        "direction", key=lambda kinds: kinds.isin(["missing", "lighter"]), kind="stable"
    )


def _touching(links: pd.DataFrame, node: object) -> pd.DataFrame:
    return links[links.index.isin([node], "source") | links.index.isin([node], "target")]


def _least_likely(present: pd.DataFrame, wording: Wording) -> Figure:
    own = [_touching(present, node).head(_NAMED) for node in wording.data.focus]
    shown = pd.concat([present.head(ROWS_SHOWN), *own])
    chances = wording.by_link(shown[~shown.index.duplicated()])["probability"]
    focus = [wording.link(*pair) for each in own for pair in each.index]
    label = "Chance of the link"
    draw = partial(charts.bars, chances, label, text=percent, focus=focus)
    return Figure(
        "The least likely links, given the degrees.", [draw], (6.4, 0.7 + 0.22 * len(chances))
    )


def _weights(weighted: pd.DataFrame, heavier: pd.DataFrame, wording: Wording) -> Figure:
    weighted = weighted.assign(expected=weighted["expected_if_linked"])
    named = wording.by_link(weighted.loc[heavier.index[:_NAMED]])
    focus = {wording.names(node): _touching(weighted, node) for node in wording.data.focus}
    noun = "flow" if wording.data.trade else "weight"
    labels = f"Expected {noun}", f"Observed {noun}"
    draw = partial(charts.against_expected, weighted, *labels, named, focus=focus)
    caption = (
        f"Each {noun} against the mean that the sizes of its two ends predict. The line is where "
        "the two are equal."
    )
    return Figure(caption, [draw], (6.2, 4))
