"""How far each year lies from the one before, and the last from the first."""

import math
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade.errors import InputError, all_that_work
from nxtrade.network import Network
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData, incident_links, leads
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import listing, number, percent
from nxtrade.studies import yearly_change
from nxtrade.studies.yearly_change import COMMON, distances_in

TITLE = "What changed"
_DRIVERS = {"share_before": "Share at first", "share": "Share at last"}
_HEADINGS = {
    "ratio": "Times the usual change",
    "stands_out": "Stands out",
    "n_began": "Began to report",
    "n_stopped": "Stopped",
}


class Changes(NamedTuple):
    """The distances between years.

    Attributes:
        yearly: Each year against the one before.
        overall: The last year against the first, by the distance of flows.
        focus: For the distances of flows and of links, each focus's own by year.
        gained: The route that gained most, unless that depends on which side's reports are used.
    """

    yearly: yearly_change.Changes
    overall: yearly_change.Changes
    focus: dict[str, pd.DataFrame]
    gained: tuple[Hashable, Hashable] | None


def applies(data: ReportData) -> bool:
    return len(data.years) > 1


def compute(data: ReportData) -> Changes:
    assert data.flows is not None
    flows, keywords = data.flows, data.choices.keywords
    structural = defaults.method("distance", data.network)
    added = [each.name for each in data.plugins(registry.distances)]

    def by(names: list[str]) -> yearly_change.Changes:
        options = data.options_for(registry.distances, names)
        return yearly_change.study(flows, names, **keywords, **options)

    names = [defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE, structural, *added]
    yearly = all_that_work("distance", list(dict.fromkeys(names)), by)
    overall = yearly_change.study(data.end_flows, [defaults.FLOW_DISTANCE], **keywords)
    gains, mirrored = _gains(overall), []
    for choices in data.mirrors:
        with suppress(InputError):  # one side gave no reports in the first year
            other = yearly_change.study(
                data.end_flows, [defaults.FLOW_DISTANCE], **choices.keywords
            )
            mirrored.append(_gains(other))
    gained: Any = gains.idxmax() if gains.max() > 0 and leads(gains.idxmax(), mirrored) else None

    networks = [each.network for each in data.yearly.values()]
    own = {node: [incident_links(node, each) for each in networks] for node in data.focus}
    moved = {
        name: pd.DataFrame({node: _steps(own[node], name) for node in own}, data.years[1:])
        for name in (defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE)
    }
    return Changes(yearly, overall, moved, gained)


def _gains(changes: yearly_change.Changes) -> pd.Series:
    return changes.drivers.set_index(["exporter", "importer"])["change"]


def _steps(networks: list[Network], distance: str) -> list[float]:
    """From each network to the next; NaN if either has no link."""
    return [
        nt.distance(before, after, distance) if before.n_links and after.n_links else math.nan
        for before, after in pairwise(networks)
    ]


def describe(result: Changes, wording: Wording) -> list[Part]:
    table, years = result.yearly.years, wording.data.years
    measures = distances_in(table)
    panels = []
    shares = list(result.focus)
    for name in shares:
        lines = with_headings(table, {name: "all countries", name + COMMON: "the same reporters"})
        lines = lines.join(wording.by_name(result.focus[name].T).T)
        panels.append(partial(charts.lines, lines, method_title(name), focus=wording.focus))
    caption = (
        "Each year against the one before. New reporters change the network though no trade has "
        "changed, so the second line leaves them out."
    )
    drivers = result.overall.drivers.set_index(["exporter", "importer"])
    moved = with_headings(wording.by_link(drivers), _DRIVERS, _DRIVERS)
    ranked = table.sort_values(["z", defaults.FLOW_DISTANCE], ascending=False)
    headings = {name: method_title(name) for name in measures} | _HEADINGS
    shown = with_headings(ranked.head(5), headings, shares).rename_axis("Year")
    blocks: list[Block] = [
        Figure(caption, panels),
        Table("changes", "The years of most change.", ranked, shown),
        Table(
            "overall_drivers",
            f"The flows whose share of trade moved most between {years[0]} and {years[-1]}.",
            drivers,
            moved,
        ),
        download("drivers", "The same for each year.", result.yearly.drivers),
    ]
    lead = " ".join(filter(None, [_overall(result, wording), _single_years(table)]))
    listed = listing(map(method_name, measures))
    methods = (
        f"Years were compared by {len(measures)} distances ({listed}). "
        "A year is named only if one of its distances, among the same reporters and without flows "
        "below a millionth of all trade, is at least four robust standard deviations above the "
        "median on a logarithmic scale, and over 1.1 times that median."
    )
    return [Part(TITLE, lead, blocks, lead, methods)]


def _overall(result: Changes, wording: Wording) -> str:
    years = wording.data.years
    moved = percent(result.overall.years[defaults.FLOW_DISTANCE].iloc[0])
    said = f"Between {years[0]} and {years[-1]}, {moved} of trade's value moved to other routes"
    if result.gained is None:
        return f"{said}."
    return f"{said}. Trade {wording.link_in_prose(*result.gained)} gained most."


def _single_years(table: pd.DataFrame) -> str:
    if table["z"].isna().all():  # too few years to know the usual change
        return ""
    named = table[table["stands_out"]]
    if named.empty:
        return "No single year stands out."
    return (
        f"The change in {listing(named.index, 4)} stands out, at "
        f"{'up to ' if len(named) > 1 else ''}{number(named['ratio'].max(), 1)} times the usual."
    )
