"""The section on the validated projections of a two-mode network."""

from collections import Counter
from functools import partial

from nxtrade.report.overview.subject import ROWS_SHOWN, Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot.two_mode import projection
from nxtrade.report.words import capital, number, percent
from nxtrade.studies.overview.projections import Projections, Side

TITLE = "Pairs that share more than chance"
_HEADINGS = {"shared": "Shared", "expected": "Expected", "q": "q-value"}
_LINKS_DRAWN = 600
_MOST_COLOURS = 9


def parts(found: Projections, voice: Voice) -> list[Part]:
    methods = (
        "Two nodes of one side are linked in its projection if they share more neighbours than "
        "their degrees explain, by the exact Poisson-binomial tail at a false discovery rate of 5% "
        "(Saracco et al. 2017)."
    )
    sections = []
    for at, side in enumerate(found.sides):
        lead = voice.dated(_in_words(side, at, voice))
        blocks = [] if side.links.empty else _blocks(side, at, voice)
        holds = "projections" in voice.headlines.firm or side.links.empty
        section = Section(f"{capital(voice.sides[at])} that are alike", blocks, [lead])
        sections.append(Part(section, [lead] if holds else [], "" if at else methods, ["saracco"]))
    return sections


def _in_words(side: Side, at: int, voice: Voice) -> str:
    shared = ("products", "exporters")[at] if voice.subject.exports else "neighbours"
    if side.links.empty:
        return f"no two {voice.sides[at]} share clearly more {shared} than their degrees explain."
    said = (
        f"{len(side.links):,} of {side.pairs:,} pairs of {voice.sides[at]} share more {shared} "
        "than their degrees explain."
    )
    groups = [tuple(map(voice.products.group, pair)) for pair in side.graph.edges] if at else []
    if within := Counter(first for first, second in groups if first and first == second):
        [(group, _)] = within.most_common(1)
        return (
            f"{said} Of these, {percent(within.total() / len(groups))} lie within one group of "
            f"goods, most often {group}."
        )
    top = side.links.iloc[0]
    return (
        f"{said} The clearest is that of {voice.names.listing([top['source'], top['target']])}, "
        f"with {top['shared']:,} against {number(top['expected'])} expected."
    )


def _blocks(side: Side, at: int, voice: Voice) -> list[Block]:
    links, focus = side.links, voice.subject.focus
    in_focus = links["source"].isin(focus) | links["target"].isin(focus)
    drawn = links[(links.index < _LINKS_DRAWN) | in_focus]
    graph = side.graph.edge_subgraph(zip(drawn["source"], drawn["target"], strict=True))
    caption = (
        f"{capital(voice.sides[at])} are linked if they share more than their degrees explain."
    )
    if len(drawn) < len(links):
        caption += f" The {len(drawn):,} clearest links are drawn."
    if unlinked := [node for node in focus if node in side.graph and node not in graph]:
        caption += f" There is no such link for {voice.names.listing(unlinked)}."
    groups, labels = None, {node: voice.names(node) for node in graph}
    if at and voice.products.classification:
        groups = {code: voice.products.group(code) for code in graph}
        main = dict(Counter(groups.values()).most_common(_MOST_COLOURS))
        groups = {code: group for code, group in groups.items() if group in main}
        labels = {code: str(code) for code in graph}
    draw = partial(projection, graph, groups, labels=labels, focus=focus)

    top = links[(links.index < ROWS_SHOWN) | (in_focus & (in_focus.cumsum() <= ROWS_SHOWN))]
    shown = voice.by_link(top.set_index(["source", "target"])).rename_axis("Pair")
    name = f"projection_{voice.sides[at] if voice.subject.exports else at}"
    table = Table(
        name, "The clearest pairs.", links.set_index(["source", "target"]), headed(shown, _HEADINGS)
    )
    return [Figure(caption, [draw], (8, 5.8)), table]
