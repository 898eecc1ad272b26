"""The communities that degrees and sizes leave unexplained, and who moved between them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.nulls.community_detection import Communities
from nxtrade.report.data import ReportData, node_sizes
from nxtrade.report.page import Block, Table, download
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import capital, fixed, number
from nxtrade.studies.community_tracking import LEAST_STABILITY

TITLE = "Communities"
SAMPLES = 39  # the fewest that give p = 0.025; mostly the size of the excess decides
_RESTARTS = 3
_COLOURED, _NAMED, _MEMBERS_LISTED = 7, 4, 6
_HEADINGS = {"nodes": "Members", "share": "Share of all weight", "main": "The largest"}
_MOVES = {"before": "From", "after": "To", "kind": "It has", "z": "z-score", "clear": "Clearly"}


class Found(NamedTuple):
    """The communities of the last year.

    Attributes:
        groups: By community, the heaviest first: its number of `nodes` and its `share` of all
            weight. Nodes that stand alone are left out.
        departs: Whether the communities are clearly and substantially stronger than by chance.
        first: If they are, and there are several years, the communities of the first year.
        movers: Then also the movers of `community_changes` between the two, the largest first.
    """

    last: Communities
    groups: pd.DataFrame
    departs: bool
    first: Communities | None
    movers: pd.DataFrame | None


def applies(data: ReportData) -> bool:
    return data.testable or data.network.weighted


def compute(data: ReportData) -> Found:
    samples = data.samples or min(data.n_samples, SAMPLES)
    restarts = _RESTARTS if data.trade else None
    last = nt.communities(data.network, samples=samples, seed=data.seed, restarts=restarts)
    strength = node_sizes(last.network)["strength"]
    groups = (strength / strength.sum()).groupby(last.labels).agg(nodes="size", share="sum")
    groups = groups[groups["nodes"] > 1].sort_values("share", ascending=False, kind="stable")
    departs = last.departs and last.p <= LEVEL / 2 and len(groups) > 1
    first = movers = None
    if departs and len(data.years) > 1:
        earliest = data.yearly[data.years[0]].network
        if earliest.n_links and earliest.index.isin(strength.index).any():
            weight = "weight" if data.network.weighted else None
            first = nt.communities(
                earliest, samples=0, seed=data.seed, restarts=restarts, weight=weight
            )
            movers = nt.community_changes({0: first, 1: last}).movers.droplevel("year")
            movers = movers.iloc[np.argsort(-strength.loc[movers.index].to_numpy(), kind="stable")]
    return Found(last, groups.rename_axis("community"), departs, first, movers)


def describe(result: Found, wording: Wording) -> list[Part]:
    last, groups, data = result.last, result.groups, wording.data
    top = groups.head(_COLOURED)
    members = [last.members[each] for each in top.index]
    names = pd.Index([_label(each, wording) for each in members], name="Community")
    main = [wording.names.listing(each[:_MEMBERS_LISTED]) for each in members]
    top = top.assign(main=main).set_axis(names)
    focus = names[[not set(data.focus).isdisjoint(each) for each in members]]
    caption = f"The main communities, each named by its largest {wording.nodes}."
    blocks: list[Block] = [
        wording.bars(caption, top["nodes"], capital(wording.nodes), number, focus=focus),
        Table("communities", caption, groups, with_headings(top, _HEADINGS, ["share"])),
        download("community_members", "Each one's community, and its stability.", last.table),
    ]
    methods = (
        "Communities maximise modularity against that null model, by the Leiden algorithm (Traag "
        f"et al. 2019). The same search was run on {len(last.null_values):,} random networks."
    )
    kept = "degrees and sizes" if data.network.weighted else "degrees"
    scores = f"modularity {fixed(last.modularity)}, against {fixed(last.chance)} by chance"
    if result.departs:
        around = [_name(each, wording) for each in members[:_NAMED]]
        said = (
            f"{len(groups):,} {_noun(wording)[1]} stand out beyond {kept} ({scores}). "
            f"{'They' if len(groups) <= _NAMED else 'The largest'} form around "
            f"{'; '.join(around[:-1])}; and {around[-1]}."
        )
    else:
        said = f"these samples show no clear {_noun(wording)[1]} beyond {kept} ({scores})."
        blocks = blocks[-1:]
    lead = wording.dated(said)
    tested = len(last.null_values) >= SAMPLES and not np.isnan(last.p)
    parts = [Part(TITLE, lead, blocks, lead if tested else "", methods, ["traag"])]
    return parts if result.movers is None else [*parts, _moves(result, result.movers, wording)]


def _moves(result: Found, movers: pd.DataFrame, wording: Wording) -> Part:
    assert result.first is not None
    years, ends = wording.data.years, {"before": result.first, "after": result.last}
    shown = wording.top(movers)
    for column, found in ends.items():
        shown = shown.assign(**{column: [_label(_members(found, n), wording) for n in shown.index]})
    caption = (
        "Those that changed community, the largest first. A move is clear if in each year the "
        "country is closer to its own community than to the other, by two standard errors."
    )
    table = Table("movers", caption, movers, with_headings(wording.by_name(shown), _MOVES))
    clear, when = movers.index[movers["clear"]], f"Between {years[0]} and {years[-1]}"
    if clear.empty:
        kinds = Counter(movers["kind"])
        lead = f"{when}, no single country clearly changed bloc."
        lead += f" {kinds['split']:,} split off together." if kinds["split"] > 1 else ""
        lead += f" {kinds['merged']:,} merged with another bloc." if kinds["merged"] > 1 else ""
        return Part("Who changed bloc", lead, [table])
    before, after = (_name(_fellows(each, clear[0]), wording) for each in ends.values())
    lead = (
        f"{when}, {wording.names.the(clear[0])} moved from the bloc of {before} to that of {after}."
    )
    if len(clear) > 1:
        lead += f" {capital(wording.names.listing(clear[1:], _NAMED - 1))} changed bloc too."
    return Part("Who changed bloc", lead, [table], lead)


def named(wording: Wording) -> pd.Series:
    """By node, the name of its community as a category, if that is a finding and a main one."""
    result, names = wording.results.get("communities"), {}
    for each in result.groups.index[:_COLOURED] if result and result.departs else ():
        members = result.last.members[each]
        names |= dict.fromkeys(members, _label(members, wording))
    return pd.Series(pd.Categorical([*names.values()], [*dict.fromkeys(names.values())]), [*names])


def of_node(node: Hashable, wording: Wording) -> str:
    """A sentence on a node's community, after a space. Empty unless the communities are clear."""
    result = wording.results.get("communities")
    if not (result and result.departs and (fellows := _fellows(result.last, node))):
        return ""
    if result.last.stability.loc[[node]].item() < LEAST_STABILITY:
        return f" It lies between {_noun(wording)[1]}."
    return f" It is in a {_noun(wording)[0]} with {_name(fellows, wording)}."


def _members(found: Communities, node: Hashable) -> list[Hashable]:
    return found.members[found.labels[found.network.nodes.index(node)]]


def _fellows(found: Communities, node: Hashable) -> list[Hashable]:
    return [each for each in _members(found, node) if each != node]


def _name(members: Sequence[Hashable], wording: Wording) -> str:
    """The two main members. Of countries and products, two countries and their main goods."""
    if not wording.data.exports:
        return wording.names.listing(members[:2])
    countries = [each for each in members if each not in wording.products.digits]
    goods = Counter(filter(None, map(wording.products.group, set(members) - set(countries))))
    mostly = f" ({max(sorted(goods), key=goods.__getitem__)})" if goods else ""
    return wording.names.listing((countries or members)[:2]) + mostly


def _label(members: Sequence[Hashable], wording: Wording) -> str:
    """The name for a table or a figure."""
    if wording.data.exports:
        return capital(_name(members, wording))
    return ", ".join(map(wording.names, members[:2]))


def _noun(wording: Wording) -> tuple[str, str]:
    return ("bloc", "blocs") if wording.data.trade else ("community", "communities")
