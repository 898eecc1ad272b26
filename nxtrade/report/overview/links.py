"""The section on surprising links."""

from functools import partial

import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.report.overview.subject import ROWS_SHOWN, Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import percent
from nxtrade.studies.overview.links import Links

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


def parts(found: Links, voice: Voice) -> list[Part]:
    binary, weighted = found
    caption = "The least likely links and the likeliest missing ones, given the degrees."
    shown = headed(voice.by_link(_of_each_kind(binary)), BINARY, ["probability"])
    blocks: list[Block] = [Table("links", caption, binary, shown)]
    methods = "Each pair was tested under the maximum-entropy model that keeps the degrees."
    if weighted is None or not (weighted["direction"] == "heavier").any():
        tests, present = binary, binary[binary["direction"] == "present"]
        blocks.insert(0, _least_likely(present, voice))
        lead = f"the least likely link is that {voice.link_in_prose(*present.index[0])}."
        things = "pairs"
    else:
        tests, heavier = weighted, weighted[weighted["direction"] == "heavier"]
        caption = "The links that are heaviest and lightest for their two ends."
        shown = headed(voice.by_link(_of_each_kind(weighted)), WEIGHTED)
        blocks[:0] = [
            _weights(weighted, heavier, voice),
            Table("weighted_links", caption, weighted, shown),
        ]
        lead = (
            "the link that most exceeds what the sizes of its ends predict is that "
            f"{voice.link_in_prose(*heavier.index[0])}."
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
    return [Part(Section(TITLE, blocks, [voice.dated(lead)]), methods=methods)]


def _of_each_kind(tests: pd.DataFrame) -> pd.DataFrame:
    first = tests.dropna(subset="p").groupby("direction", observed=True).head(ROWS_SHOWN // 2)
    return first.sort_values(
        "direction", key=lambda kinds: kinds.isin(["missing", "lighter"]), kind="stable"
    )


def _touching(links: pd.DataFrame, node: object) -> pd.DataFrame:
    return links[links.index.isin([node], "source") | links.index.isin([node], "target")]


def _least_likely(present: pd.DataFrame, voice: Voice) -> Figure:
    own = [_touching(present, node).head(_NAMED) for node in voice.subject.focus]
    shown = pd.concat([present.head(ROWS_SHOWN), *own])
    chances = voice.by_link(shown[~shown.index.duplicated()])["probability"]
    focus = [voice.link(*pair) for each in own for pair in each.index]
    label = "Chance of the link"
    draw = partial(charts.bars, chances, label, text=percent, focus=focus)
    return Figure(
        "The least likely links, given the degrees.", [draw], (6.4, 0.7 + 0.22 * len(chances))
    )


def _weights(weighted: pd.DataFrame, heavier: pd.DataFrame, voice: Voice) -> Figure:
    weighted = weighted.assign(expected=weighted["expected_if_linked"])
    top = voice.by_link(heavier.head(_NAMED))
    named = list(zip(top.index, top[["expected_if_linked", "observed"]].to_numpy(), strict=True))
    focus = {voice.names(node): _touching(weighted, node) for node in voice.subject.focus}
    noun = "flow" if voice.subject.trade else "weight"
    draw = partial(charts.against_expected, weighted, noun, named, focus=focus)
    caption = (
        f"Each {noun} against the mean that the sizes of its two ends predict. The line is where "
        "the two are equal."
    )
    return Figure(caption, [draw], (6.2, 4))
