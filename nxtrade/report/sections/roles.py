"""Core, brokers and periphery: the position that each node takes in triangles with a tail."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets.positions import position_counts
from nxtrade.network import Network
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, download, with_headings
from nxtrade.report.words import capital, ordinal, percent

# With direction, a position has several columns, such as "peripheral importer".
_PARTS = {"core": "core", "broker": "broker", "periphery": "peripher"}

TITLE = "Core, brokers and periphery"
_HEADINGS = {
    "role": "Role",
    "broker": "As broker",
    "core": "In the core",
    "periphery": "In the periphery",
}
_LINES = 5
_BROKERS_NAMED = 3
_LEAD = 1.05  # over the fourth broker, so that one tiny node cannot change the order
_FAR_BEHIND = 8  # a rank in the first year from which a main broker has risen


class Roles(NamedTuple):
    """Each node's positions.

    Attributes:
        positions: The result of `positions_in` for the backbone.
        orbits: All the orbit counts, in the same order.
        by_year: For several years, each country's `broker_share`, by year and country.
    """

    positions: pd.DataFrame
    orbits: pd.DataFrame
    by_year: pd.DataFrame | None


def applies(data: ReportData) -> bool:
    return not data.network.two_mode


def compute(data: ReportData) -> Roles:
    positions = positions_in(data.backbone)
    if positions["role"].isna().all():
        raise UnsupportedError("No triangle has a tail, so no node is a broker.")
    by_year = None
    if len(data.years) > 1:
        shares = {
            year: positions_in(data.backbone_of(each.network))["broker_share"]
            for year, each in data.yearly.items()
        }
        by_year = pd.DataFrame(shares).fillna(0).T.rename_axis("year")
    return Roles(positions, nt.graphlet_degrees(data.backbone).loc[positions.index], by_year)


def positions_in(network: Network) -> pd.DataFrame:
    """By node, the main brokers first: its count at each position, its `broker_share` and `role`.

    The role is the position of which the node has the largest share, or none if it has no count.
    """
    counts = position_counts(nt.graphlet_degrees(network), directed=bool(network.directed))
    table = pd.DataFrame(
        {role: counts.filter(like=part).sum(axis=1) for role, part in _PARTS.items()}
    )
    shares = (table / table.sum()).fillna(0)
    table["broker_share"] = shares["broker"]
    table["role"] = shares.idxmax(axis=1).where(shares.any(axis=1))
    return table.sort_values("broker", ascending=False, kind="stable")


def describe(result: Roles, wording: Wording) -> list[Part]:
    data, positions = wording.data, result.positions
    shares = wording.top(positions["broker_share"])
    outside = [node for node in data.focus if node not in positions.index]
    shares = shares.reindex([*shares.index, *outside], fill_value=0)
    label = "Share of all broker positions"
    bars = partial(charts.bars, wording.by_name(shares), label, text=percent, focus=wording.focus)
    where = "backbone" if data.trade else "network"
    caption = (
        f"The main brokers of the {where}. In a triangle with a tail, the broker is the corner "
        "with the tail, the other two corners are the core, and the tail's end is the periphery."
    )
    blocks: list[Block] = [Figure(caption, [bars], (5.4, 0.7 + 0.22 * len(shares)))]
    if result.by_year is not None:
        drawn = wording.top(shares, _LINES).index
        by_year = wording.by_name(result.by_year.T.reindex(drawn, fill_value=0)).T
        lines = partial(charts.lines, by_year, label, focus=wording.focus)
        blocks += [
            Figure("The same through the years.", [lines], (6.4, 3.6)),
            download("brokers_by_year", "Each country's share.", result.by_year),
        ]
    caption = (
        f"How often each {wording.node} takes each position. Its role is the position of which it "
        "has the largest share. These are counts, and large nodes have more of all."
    )
    blocks += [
        Table(
            "positions",
            caption,
            positions,
            with_headings(wording.by_name(wording.top(positions)), _HEADINGS),
        ),
        download("orbit_counts", "The counts at all orbits of up to four nodes.", result.orbits),
    ]
    methods = (
        "Core, broker and periphery are the orbits of a triangle with a tail (Sarajlić et al. 2016)"
    )
    if data.trade:
        methods += f", counted among the largest flows, with {percent(data.share)} of the value"
    finding = _finding(result, wording)
    lead = finding or wording.dated("no broker clearly leads the others.")
    section = Section(TITLE, blocks, [lead])
    return [Part(section, [finding] if finding else [], f"{methods}.", ["sarajlic"])]


def leading_brokers(positions: pd.DataFrame, choices: Any = None) -> list[Hashable]:
    """The main brokers that stay among the first five under all `choices` about the data."""
    next_best = positions["broker"].to_numpy()[_BROKERS_NAMED:].max(initial=0)
    leading = (positions["broker"] > _LEAD * next_best) & (positions["role"] == "broker")
    others = [] if choices is None else choices.brokers
    return [node for node in positions.index[leading] if all(node in each for each in others)]


def _finding(result: Roles, wording: Wording) -> str:
    if not (brokers := leading_brokers(result.positions, wording.results.get("choices"))):
        return ""
    share = percent(result.positions["broker_share"].loc[brokers].sum())
    verb, hold = (
        ("is the main broker", "It holds")
        if len(brokers) == 1
        else ("are the main brokers", "They hold")
    )
    said = wording.dated(
        f"{wording.names.listing(brokers)} {verb}, tying a closely linked core to the periphery. "
        f"{hold} {share} of all such positions."
    )
    if result.by_year is not None:
        first = result.by_year.iloc[0]
        ranks = first.rank(ascending=False, method="min").loc[brokers]
        if ranks.max() >= _FAR_BEHIND:
            riser = ranks.idxmax()
            was = f"ranked {ordinal(int(ranks.max()))}" if first[riser] else "held none"
            said += f" {capital(wording.names.the(riser))} {was} in {first.name}."
    return said
