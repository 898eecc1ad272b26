"""The communities that degrees and sizes leave unexplained, and who moved between them."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import InputError
from nxtrade.network import Network, label_index
from nxtrade.nulls.community_detection import Communities
from nxtrade.report.data import ReportData, node_sizes
from nxtrade.report.page import Block, Table, download
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import capital, fixed, listing, number
from nxtrade.studies.community_tracking import LEAST_STABILITY
from nxtrade.trade.yearly import trade_years

TITLE = "Communities"
SAMPLES = 39  # the fewest that give p = 0.025; mostly the size of the excess decides
_COLOURED, _NAMED, _MEMBERS_LISTED = 7, 4, 6
_HEADINGS = {"nodes": "Members", "share": "Share of all weight", "main": "The largest"}
_MOVES = {"before": "From", "after": "To", "kind": "It has", "z": "z-score", "firm": "Firmly"}


class Found(NamedTuple):
    """The communities of the last year.

    Attributes:
        test: The same search with a single start, on the network and on samples.
        groups: By community, the heaviest first: its number of `nodes` and its `share` of all
            weight. Nodes that stand alone are left out.
        departs: Whether the communities are clearly and substantially stronger than by chance.
        first: If they are, and there are several years, the communities of the first year.
        movers: Then also the movers of `community_changes` between the two, the largest first.
            A `firm` one moved clearly or with a group, and does so in either side's reports too.
    """

    last: Communities
    test: Communities
    groups: pd.DataFrame
    departs: bool
    first: Communities | None
    movers: pd.DataFrame | None


def applies(data: ReportData) -> bool:
    return data.testable or data.network.weighted


def compute(data: ReportData) -> Found:
    samples = data.samples or min(data.n_samples, SAMPLES)
    test = nt.communities(data.network, samples=samples, seed=data.seed, restarts=1)
    last = _search(data, data.network)
    strength = node_sizes(last.network)["strength"]
    groups = (strength / strength.sum()).groupby(last.labels).agg(nodes="size", share="sum")
    groups = groups[groups["nodes"] > 1].sort_values("share", ascending=False, kind="stable")
    departs = test.departs and test.p <= LEVEL / 2 and len(groups) > 1
    first = movers = None
    if departs and len(data.years) > 1:
        with suppress(InputError):  # the first year has no link, or no country of the last
            first = _search(data, data.yearly[data.years[0]].network)
            movers = _movers(data, first, last)
            movers = movers.loc[strength.loc[movers.index].sort_values(ascending=False).index]
    return Found(last, test, groups.rename_axis("community"), departs, first, movers)


def _search(data: ReportData, network: Network) -> Communities:
    weight = "weight" if data.network.weighted else None
    return nt.communities(network, samples=0, seed=data.seed, weight=weight)


def _movers(data: ReportData, first: Communities, last: Communities) -> pd.DataFrame:
    movers = nt.community_changes({0: first, 1: last}).movers.droplevel("year")
    together = movers.groupby(["before", "after"])["kind"].transform("size") > 2
    movers["firm"] = movers["clear"] | (together & (movers["kind"] != "moved"))
    for choices in data.mirrors if movers["firm"].any() else ():
        with suppress(InputError):  # one side gave no reports in the first year
            years = trade_years(data.end_flows, choices).values()
            before, after = (_search(data, each.network) for each in years)
            for node in movers.index[movers["firm"]]:
                left, joined = _left_and_joined(node, first, last)
                also_left, also_joined = _left_and_joined(node, before, after)
                same = left[0] in also_left if left else joined[0] in also_joined
                movers.loc[node, "firm"] = same
    return movers


def _left_and_joined(node: Hashable, first: Communities, last: Communities) -> tuple[list, list]:
    """Of the nodes in both years, those that were with it only in the first, and in the last."""
    both = set(first.network.nodes) & set(last.network.nodes)
    old, new = ([n for n in _members(each, node) if n in both] for each in (first, last))
    kept = set(old) & set(new)
    return [each for each in old if each not in kept], [each for each in new if each not in kept]


def describe(result: Found, wording: Wording) -> list[Part]:
    last, test, groups, data = result.last, result.test, result.groups, wording.data
    methods = (
        "Communities maximise modularity against that null model, by the Leiden algorithm (Traag "
        f"et al. 2019). One run of it was compared with runs on {len(test.null_values):,} random "
        "networks."
    )
    kept = "degrees and sizes" if data.network.weighted else "degrees"
    scores = f"modularity {fixed(test.modularity)}, against {fixed(test.chance)} by chance"
    plural = _noun(wording)[1]
    if result.departs:
        members = [last.members[each] for each in groups.index[:_COLOURED]]
        blocks = _blocks(result, members, wording)
        said = (
            f"{'trade' if data.trade else 'the network'} falls into {len(groups):,} {plural} that "
            f"{kept} do not explain ({scores}). {_largest(members, len(groups), wording)}"
        )
    else:
        said = f"there are {'at most faint' if test.p <= LEVEL / 2 else 'no clear'} {plural}"
        said, blocks = f"{said} beyond {kept} ({scores}).", []
    lead = wording.dated(said)
    tested = len(test.null_values) >= SAMPLES and not np.isnan(test.p)
    parts = [Part(TITLE, lead, blocks, lead if tested else "", methods, ["traag"])]
    return parts if result.movers is None else [*parts, _moves(result, result.movers, wording)]


def _blocks(result: Found, members: list[list[Hashable]], wording: Wording) -> list[Block]:
    names = pd.Index([_label(each, wording) for each in members], name="Community")
    main = [wording.names.listing(each[:_MEMBERS_LISTED]) for each in members]
    top = result.groups.head(_COLOURED).assign(main=main).set_axis(names)
    sizes = top["nodes"].nlargest(_COLOURED)
    focus = names[[not set(wording.data.focus).isdisjoint(each) for each in members]]
    caption = "The main communities, each named by its largest members."
    return [
        wording.bars(caption, sizes, capital(wording.nodes), number, focus=focus),
        Table("communities", caption, result.groups, with_headings(top, _HEADINGS, ["share"])),
        download("community_members", "Each one's community and stability.", result.last.table),
    ]


def _largest(members: list[list[Hashable]], n_groups: int, wording: Wording) -> str:
    """By their main members or, where those are mere numbers, by their sizes."""
    if wording.names(members[0][0]).isdigit():
        sizes = sorted(map(len, members), reverse=True)[:_NAMED]
        return f"The main ones have {listing(map(number, sizes))} {wording.nodes}."
    *around, last = (_name(each, wording) for each in members[:_NAMED])
    which = "They" if n_groups <= _NAMED else "The largest"
    return f"{which} form around {'; '.join(around)}; and {last}."


def _moves(result: Found, movers: pd.DataFrame, wording: Wording) -> Part:
    assert result.first is not None
    years, ends = wording.data.years, {"before": result.first, "after": result.last}
    shown = wording.top(movers)
    for column, found in ends.items():
        shown = shown.assign(**{column: [_label(_members(found, n), wording) for n in shown.index]})
    caption = (
        "Those that changed bloc, the largest first. A firm move is that of a group, or has a "
        "z-score of 2 or more. Where both sides report, it also shows in each side's reports."
    )
    table = Table("movers", caption, movers, with_headings(wording.by_name(shown), _MOVES))
    firm, lead = movers[movers["firm"]], f"Between {years[0]} and {years[-1]}, "
    if firm.empty:
        return Part("Who changed bloc", f"{lead}no country clearly changed bloc.", [table])
    group = max(firm.groupby(list(ends), sort=False).groups.values(), key=len)
    left, joined = _left_and_joined(group[0], *ends.values())
    steps = {"left the bloc of": left, "joined " + ("that of" if left else "the bloc of"): joined}
    moves = " and ".join(f"{verb} {_name(who, wording)}" for verb, who in steps.items() if who)
    lead += f"{wording.names.listing(group, 2)} {moves}."
    if len(others := firm.index.difference(group, sort=False)):
        lead += f" {capital(wording.names.listing(others, 2))} changed bloc too."
    return Part("Who changed bloc", lead, [table], lead)


def named(wording: Wording) -> pd.Series:
    """By node, the name of its community as a category, if that is a finding and a main one."""
    result, names = wording.results.get("communities"), dict[Hashable, str]()
    if result and result.departs:
        for each in result.groups.index[:_COLOURED]:
            members = result.last.members[each]
            names |= dict.fromkeys(members, _label(members, wording))
    in_order = pd.CategoricalDtype(list(dict.fromkeys(names.values())))
    return pd.Series(list(names.values()), label_index(names), in_order)


def of_node(node: Hashable, wording: Wording) -> str:
    """A sentence on a node's community, after a space. Empty unless the communities are clear."""
    result = wording.results.get("communities")
    members = _members(result.last, node) if result and result.departs else []
    if not (result and (fellows := [each for each in members if each != node])):
        return ""
    if result.last.stability.loc[[node]].item() < LEAST_STABILITY:
        return f" It lies between {_noun(wording)[1]}."
    return f" It is in a {_noun(wording)[0]} with {_name(fellows, wording)}."


def _members(found: Communities, node: Hashable) -> list[Hashable]:
    return next((each for each in found.members if node in each), [])


def _name(members: Sequence[Hashable], wording: Wording) -> str:
    """The two main members. Of countries and products, two exporters and their main goods."""
    if (values := wording.data.values) is None:
        return wording.names.listing(members[:2])
    inside = values[values.index.isin(members, 0) & values.index.isin(members, 1)]
    countries = values[values.index.isin(members, 0)].groupby(level=0).sum().nlargest(2).index
    goods = inside.groupby(inside.index.get_level_values(1).map(wording.products.group)).sum()
    mostly = f" ({goods.idxmax()})" if len(goods) else ""
    return wording.names.listing(countries if len(countries) else members[:2]) + mostly


def _label(members: Sequence[Hashable], wording: Wording) -> str:
    """The name for a table or a figure."""
    if wording.data.exports:
        return _name(members, wording).removeprefix("the ")
    return ", ".join(map(wording.names, members[:2]))


def _noun(wording: Wording) -> tuple[str, str]:
    return ("bloc", "blocs") if wording.data.trade else ("community", "communities")
