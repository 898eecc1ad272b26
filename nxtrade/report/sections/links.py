"""Single links that the degrees, or the sizes of their ends, do not explain."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL, SMALLEST_RATIO, is_substantial
from nxtrade.errors import UnsupportedError, collect_cautions
from nxtrade.network import Network
from nxtrade.nulls.links import touching
from nxtrade.report.data import ReportData, leads
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import ROWS_SHOWN, Part, Verdict, Wording, with_headings
from nxtrade.report.words import count, number, percent

TITLE = "Surprising links"
BINARY = {"direction": "The link is", "probability": "Chance of a link", "q": "q-value"}
WEIGHTED = {
    "direction": "The link is",
    "observed": "Observed",
    "typical": "Typical",
    "ratio": "Ratio",
    "q": "q-value",
}
_DISPUTED = {"observed": "The report used", "disputed": "The other report"}
_MISSING_LISTED = 1000
_NAMED = 3


class Links(NamedTuple):
    """The tables of `compare_links` for the links and, if there are any, for their weights.

    The verdict is on the weights if there are any, and `n_departing` counts its findings.
    `firm` says whether the most surprising weight leads under either side's reports too.
    """

    binary: pd.DataFrame
    weighted: pd.DataFrame | None
    verdict: Verdict
    n_departing: int
    cautions: list[str]
    firm: bool


def applies(data: ReportData) -> bool:
    return data.testable or data.network.weighted


def compute(data: ReportData) -> Links:
    network, weighted, cautions = data.network, None, list[str]()
    if network.weighted:
        with collect_cautions() as cautions:  # they are shown beside the tables
            weighted = nt.compare_links(network, data.weighted_ensemble, missing=0)
        if not (weighted["direction"] == "heavier").any():  # nothing to compare a weight with
            weighted = None
    if weighted is None and not data.testable:
        raise UnsupportedError("No link can be compared with other links of its two ends.")
    binary = nt.compare_links(network, data.ensemble, missing=_MISSING_LISTED, weight=None)
    tests = undisputed(binary, network) if weighted is None else weighted
    n_departing = int(((tests["q"] < LEVEL) & is_substantial(tests["ratio"], 1)).sum())
    verdict = Verdict(tests["q"].min(), n_departing > 0)
    firm = False
    if weighted is not None and len(heavier := _heavier(weighted, network)):
        with collect_cautions():  # they would repeat those above
            others = [_heavier(nt.compare_links(each, missing=0), each) for each in data.mirrored]
        places = (pd.Series(-np.arange(len(each)), each.index) for each in others)
        firm = leads(heavier.index[0], places)
    return Links(binary, weighted, verdict, n_departing, cautions, firm)


def _heavier(tests: pd.DataFrame, network: Network) -> pd.DataFrame:
    return undisputed(tests[tests["direction"] == "heavier"], network)


def undisputed(tests: pd.DataFrame, network: Network) -> pd.DataFrame:
    """The rows of `compare_links` without the links whose two reports differ a hundredfold."""
    pairs = list(network.disputed or ())
    if not network.directed:
        pairs += [pair[::-1] for pair in pairs]
    return tests[~tests.index.isin(pairs)] if pairs else tests


def describe(result: Links, wording: Wording) -> list[Part]:
    if result.weighted is None and not result.verdict.departs:
        return []  # a ranking alone says little, and `nxtrade links` gives it
    binary = undisputed(result.binary, wording.data.network)
    caption = "The least likely links and the likeliest missing ones, given the degrees."
    shown = with_headings(wording.by_link(_of_each_kind(binary)), BINARY, ["probability"])
    blocks: list[Block] = [Table("links", caption, result.binary, shown)]
    methods = "Each pair was tested under the maximum-entropy model that keeps the degrees."
    if result.weighted is None:
        present = binary[binary["direction"] == "present"]
        blocks.insert(0, _least_likely(present, wording))
        lead = f"the least likely link is that {wording.link_in_prose(*present.index[0])}."
    else:
        weighted = undisputed(result.weighted, wording.data.network)
        heavier = _heavier(result.weighted, wording.data.network)
        caption = "The links that are heaviest and lightest for their two ends."
        shown = with_headings(wording.by_link(_of_each_kind(weighted)), WEIGHTED)
        table = Table("weighted_links", caption, result.weighted, shown)
        blocks = [_weights(weighted, heavier, wording), table, *blocks]
        lead = "the two sides' reports disagree on which flow is the most surprising."
        if result.firm:
            lead = (
                "the link that most exceeds what the sizes of its ends predict is that "
                f"{wording.link_in_prose(*heavier.index[0])}, with "
                f"{number(heavier['ratio'].iloc[0])} times the typical weight."
            )
        methods += (
            " Each weight was compared with a log-normal model that has a fixed effect for either "
            "end. Tests hold the false discovery rate at 5% over the links."
        )
    lead += f" {_verdict_in_words(result)}"
    if result.weighted is not None and "disputed" in result.weighted:
        disputed = result.weighted.dropna(subset="disputed")[list(_DISPUTED)]
        disputed = disputed.iloc[np.argsort(-disputed.max(axis=1).to_numpy(), kind="stable")]
        caption = "The largest disputed flows, whose two reports differ a hundredfold or more."
        shown = with_headings(wording.by_link(disputed.head(ROWS_SHOWN)), _DISPUTED)
        blocks.append(Table("disputed_links", caption, disputed, shown))
        lead += (
            f" This leaves out {count(len(disputed), 'disputed flow')}, whose two reports differ a "
            "hundredfold or more."
        )
    return [Part(TITLE, wording.dated(lead), blocks, methods=methods, cautions=result.cautions)]


def _verdict_in_words(result: Links) -> str:
    things = "pair" if result.weighted is None else "link"
    if result.verdict.departs:
        verb = "departs" if result.n_departing == 1 else "depart"
        return f"In all, {count(result.n_departing, things)} clearly {verb} from the model."
    if result.verdict.consistent:
        return "Among so many links, chance could give as much, so read this as a ranking."
    if result.verdict.negligible:
        return f"No link departs clearly by over {percent(SMALLEST_RATIO - 1)}."
    return "These weights allow no test, so this is a ranking without a verdict."


def _of_each_kind(tests: pd.DataFrame) -> pd.DataFrame:
    """The first rows in each direction, with the present or heavy links on top."""
    if "typical" in tests:
        tests = tests[tests["direction"] != "present"]
    first = tests.groupby("direction", observed=True).head(ROWS_SHOWN // 2)
    return first.iloc[np.argsort(first["direction"].isin(["missing", "lighter"]), kind="stable")]


def _least_likely(present: pd.DataFrame, wording: Wording) -> Figure:
    own = [touching(present, [node]).head(_NAMED) for node in wording.data.focus]
    shown = pd.concat([present.head(ROWS_SHOWN), *own])
    chances = wording.by_link(shown[~shown.index.duplicated()])["probability"]
    focus = [wording.link(*pair) for each in own for pair in each.index]
    caption = "The least likely links, given the degrees."
    return wording.bars(caption, chances, "Chance of the link", focus=focus)


def _weights(weighted: pd.DataFrame, heavier: pd.DataFrame, wording: Wording) -> Figure:
    points = weighted.assign(expected=weighted["typical"])
    named = wording.by_link(points.loc[heavier.index[:_NAMED]])
    focus = {wording.names(node): touching(points, [node]) for node in wording.data.focus}
    noun = "flow" if wording.data.trade else "weight"
    labels = f"Typical {noun}", f"Observed {noun}"
    draw = partial(charts.against_expected, points, *labels, named, focus=focus)
    caption = (
        f"Each {noun} against the typical (median) one for the sizes of its two ends. On the line, "
        "the two are equal."
    )
    return Figure(caption, [draw], (6.2, 4))
