"""On each side of a two-mode network, the pairs that share more than their degrees explain."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import is_substantial
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot.networks import projection
from nxtrade.report.wording import ROWS_SHOWN, Part, Verdict, Wording, with_headings
from nxtrade.report.words import capital, number, percent

TITLE = "Pairs that share more than chance"
_HEADINGS = {"shared": "Shared", "expected": "Expected", "ratio": "Ratio", "q": "q-value"}
_COLUMNS = "shared", "expected", "ratio", "p", "q"
_MOST_COLOURS = 9


class Projection(NamedTuple):
    """A validated projection, its links by rising p, and the number of pairs tested.

    `strong` has the links whose effect is substantial, and only those are put into words.
    """

    graph: nx.Graph
    links: pd.DataFrame
    strong: pd.DataFrame
    pairs: int


class Projections(NamedTuple):
    """Both sides. The verdict has the smallest q of either, doubled because there are two."""

    sides: list[Projection]
    verdict: Verdict


def applies(data: ReportData) -> bool:
    return data.network.two_mode and data.testable


def compute(data: ReportData) -> Projections:
    sides = []
    for side in 0, 1:
        graph = nt.validated_projection(data.network, side)
        links = nx.to_pandas_edgelist(graph).reindex(columns=["source", "target", *_COLUMNS])
        pairs = len(graph) * (len(graph) - 1) // 2
        links = links.sort_values("p", kind="stable", ignore_index=True)
        sides.append(Projection(graph, links, links[is_substantial(links["ratio"], 1)], pairs))
    least = np.min([q for each in sides for q in each.strong["q"]], initial=0.5)
    return Projections(sides, Verdict(2 * least, substantial=True))


def describe(result: Projections, wording: Wording) -> list[Part]:
    methods = (
        "Two nodes of one side are linked in its projection if they share more neighbours than "
        "their degrees explain, at a false discovery rate of 5% (Saracco et al. 2017). The test "
        "keeps all degrees fixed, and uses a double saddlepoint approximation (Skovgaard 1987)."
    )
    sections = []
    for at, side in enumerate(result.sides):
        lead = wording.dated(_in_words(side, at, wording))
        blocks = [] if side.links.empty else _blocks(side, at, wording)
        finding = lead if "projections" in wording.confirmed or side.strong.empty else ""
        title = f"{capital(wording.sides[at])} that are alike"
        sections.append(Part(title, lead, blocks, finding, methods, ["saracco", "skovgaard"]))
    return sections


def _in_words(side: Projection, at: int, wording: Wording) -> str:
    shared = ("products", "exporters")[at] if wording.data.exports else "neighbours"
    if side.strong.empty:
        return f"no two {wording.sides[at]} share clearly more {shared} than their degrees explain."
    said = (
        f"{len(side.strong):,} of {side.pairs:,} pairs of {wording.sides[at]} share more {shared} "
        "than their degrees explain."
    )
    pairs = zip(side.strong["source"], side.strong["target"], strict=True)
    groups = [tuple(map(wording.products.group, pair)) for pair in pairs] if at else []
    if within := Counter(first for first, second in groups if first and first == second):
        [(group, _)] = within.most_common(1)
        return (
            f"{said} Of these, {percent(within.total() / len(groups))} lie within one group of "
            f"goods, most often {group}."
        )
    top = side.strong.iloc[0]
    return (
        f"{said} The clearest is that of {wording.names.listing([top['source'], top['target']])}, "
        f"with {top['shared']:,} against {number(top['expected'])} expected."
    )


def _blocks(side: Projection, at: int, wording: Wording) -> list[Block]:
    links, focus = side.links, wording.data.focus
    in_focus = links["source"].isin(focus) | links["target"].isin(focus)
    graph = side.graph
    caption = (
        f"{capital(wording.sides[at])} are linked if they share more than their degrees explain."
    )
    if unlinked := [node for node in focus if node in graph and not graph[node]]:
        caption += f" There is no such link for {wording.names.listing(unlinked)}."
    groups, labels = None, {node: wording.names(node) for node in graph}
    if at and wording.products.classification:
        groups = {code: wording.products.group(code) for code in graph if graph[code]}
        main = dict(Counter(groups.values()).most_common(_MOST_COLOURS))
        groups = {code: group for code, group in groups.items() if group in main}
        labels = {code: str(code) for code in graph}
    draw = partial(projection, graph, groups, labels=labels, focus=focus)

    top = links[(links.index < ROWS_SHOWN) | (in_focus & (in_focus.cumsum() <= ROWS_SHOWN))]
    shown = wording.by_link(top.set_index(["source", "target"])).rename_axis("Pair")
    name = f"projection_{wording.sides[at] if wording.data.exports else at}"
    table = Table(
        name,
        "The clearest pairs.",
        links.set_index(["source", "target"]),
        with_headings(shown, _HEADINGS),
    )
    return [Figure(caption, [draw], (8, 5.8)), table]
