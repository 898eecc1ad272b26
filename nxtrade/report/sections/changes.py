"""How far each year lies from the one before, and the last from the first."""

import math
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade.errors import all_that_work
from nxtrade.network import Network
from nxtrade.registry import defaults
from nxtrade.registry.defaults import FLOW_DISTANCE, LINK_DISTANCE
from nxtrade.registry.options import declared
from nxtrade.report.data import ReportData, incident_links
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, download, with_headings
from nxtrade.report.words import listing, percent
from nxtrade.studies import yearly_change
from nxtrade.studies.yearly_change import COMMON, distances_in

TITLE = "What changed"
_MANY_REPORTERS = 10
_DRIVERS = {"share_before": "Share at first", "share": "Share at last"}
_SUPPORT = {
    "backing": "Measures that rank it in the top tenth",
    "n_began": "Began to report",
    "n_stopped": "Stopped",
}


class Changes(NamedTuple):
    """The distances between years.

    Attributes:
        yearly: Each year against the one before.
        overall: The last year against the first, by the distance of flows.
        support: How many distances back each year.
        standing_out: The years that survive a change of distance, in order.
        focus: For the distances of flows and of links, each focus's own by year.
    """

    yearly: yearly_change.Changes
    overall: yearly_change.Changes
    support: pd.DataFrame
    standing_out: list[Any]
    focus: dict[str, pd.DataFrame]


def applies(data: ReportData) -> bool:
    return len(data.years) > 1


def compute(data: ReportData) -> Changes:
    assert data.flows is not None
    flows, keywords = data.flows, data.choices.keywords
    structural = defaults.method("distance", data.network)
    added = [each.name for each in data.plugins(registry.distances)]

    def by(names: list[str]) -> yearly_change.Changes:
        taken = {key for name in names for key in declared(registry.distances.entry(name))}
        options = {key: value for key, value in data.options.items() if key in taken}
        return yearly_change.study(flows, names, **keywords, **options)

    names = [defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE, structural, *added]
    yearly = all_that_work("distance", list(dict.fromkeys(names)), by)
    ends = flows[flows["year"].isin([data.years[0], data.year])]
    overall = yearly_change.study(ends, [defaults.FLOW_DISTANCE], **keywords)
    support = yearly_change.support(yearly.years)

    networks = [each.network for each in data.yearly.values()]
    own = {node: [incident_links(node, each) for each in networks] for node in data.focus}
    moved = {
        name: pd.DataFrame({node: _steps(own[node], name) for node in own}, data.years[1:])
        for name in (defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE)
    }
    standing_out = sorted(support.index[support["survives"]])
    return Changes(yearly, overall, support, standing_out, moved)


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
    for name in FLOW_DISTANCE, LINK_DISTANCE:
        lines = with_headings(table, {name: "all countries", name + COMMON: "the same reporters"})
        lines = lines.join(wording.by_name(result.focus[name].T).T)
        panels.append(partial(charts.lines, lines, method_title(name), focus=wording.focus))
    caption = (
        "Each year against the one before. New reporters change the network though no trade has "
        "changed, so the second line leaves them out."
    )
    drivers = result.overall.drivers.set_index(["exporter", "importer"])
    moved = with_headings(wording.by_link(drivers), _DRIVERS, _DRIVERS)
    ranked = table.join(result.support).loc[result.support.index]
    headings = {name: method_title(name) for name in measures} | _SUPPORT
    shown = with_headings(ranked.head(5), headings, [FLOW_DISTANCE, LINK_DISTANCE]).rename_axis(
        "Year"
    )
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
    lead = " ".join(filter(None, [_overall(result, wording), _single_years(result, len(measures))]))
    listed = listing(map(method_name, measures))
    methods = (
        f"Years were compared by {len(measures)} distances ({listed}). "
        "A year is named if most of them rank it in their top tenth, both with and without the "
        "countries that began or stopped reporting. That is a description, and no test."
    )
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]


def _overall(result: Changes, wording: Wording) -> str:
    years, drivers = wording.data.years, result.overall.drivers
    moved = percent(result.overall.years[FLOW_DISTANCE].iloc[0])
    said = f"Between {years[0]} and {years[-1]}, {moved} of trade's value moved to other routes"
    if drivers.empty or drivers["change"].max() <= 0:
        return f"{said}."
    gain = drivers.iloc[drivers["change"].argmax()]
    return f"{said}. Trade {wording.link_in_prose(gain['exporter'], gain['importer'])} gained most."


def _single_years(result: Changes, n_measures: int) -> str:
    table, years = result.yearly.years, result.standing_out
    if len(table) < 3:
        return ""
    if not years:
        return f"The {n_measures} measures agree on no year of most change."
    said = f"Most measures of change single out {listing(years, 4)}"
    turnover = (table["n_began"] + table["n_stopped"]).loc[years]
    if many := list(turnover.index[turnover >= _MANY_REPORTERS]):
        said += f", though many reporters came or went in {listing(many, 4)}"
    return f"{said}."
