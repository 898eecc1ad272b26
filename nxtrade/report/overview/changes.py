"""The section on change between years."""

from functools import partial

from nxtrade.registry.defaults import FLOW_DISTANCE, LINK_DISTANCE
from nxtrade.report.names import method_name, method_title
from nxtrade.report.overview.subject import Part, Voice, download, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import listing, percent
from nxtrade.studies.overview.changes import Changes
from nxtrade.studies.yearly_change import COMMON, distances_in

TITLE = "What changed"
_MANY_REPORTERS = 10
_DRIVERS = {"share_before": "Share at first", "share": "Share at last"}
_SUPPORT = {
    "backing": "Measures that rank it in the top tenth",
    "n_began": "Began to report",
    "n_stopped": "Stopped",
}


def parts(found: Changes, voice: Voice) -> list[Part]:
    table, years = found.yearly.years, voice.subject.years
    measures = distances_in(table)
    panels = []
    for name in FLOW_DISTANCE, LINK_DISTANCE:
        lines = headed(table, {name: "all countries", name + COMMON: "the same reporters"})
        lines = lines.join(voice.by_name(found.focus[name].T).T)
        panels.append(partial(charts.lines, lines, method_title(name), focus=voice.focus))
    caption = (
        "Each year against the one before. New reporters change the network though no trade has "
        "changed, so the second line leaves them out."
    )
    drivers = found.overall.drivers.set_index(["exporter", "importer"])
    moved = headed(voice.by_link(drivers), _DRIVERS, _DRIVERS)
    ranked = table.join(found.support).loc[found.support.index]
    headings = {name: method_title(name) for name in measures} | _SUPPORT
    shown = headed(ranked.head(5), headings, [FLOW_DISTANCE, LINK_DISTANCE]).rename_axis("Year")
    blocks: list[Block] = [
        Figure(caption, panels),
        Table("changes", "The years of most change.", ranked, shown),
        Table(
            "overall_drivers",
            f"The flows whose share of trade moved most between {years[0]} and {years[-1]}.",
            drivers,
            moved,
        ),
        download("drivers", "The same for each year.", found.yearly.drivers),
    ]
    lead = " ".join(filter(None, [_overall(found, voice), _single_years(found, len(measures))]))
    listed = listing(map(method_name, measures))
    methods = (
        f"Years were compared by {len(measures)} distances ({listed}). "
        "A year is named if most of them rank it in their top tenth, both with and without the "
        "countries that began or stopped reporting. That is a description, and no test."
    )
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]


def _overall(found: Changes, voice: Voice) -> str:
    years, drivers = voice.subject.years, found.overall.drivers
    moved = percent(found.overall.years[FLOW_DISTANCE].iloc[0])
    said = f"Between {years[0]} and {years[-1]}, {moved} of trade's value moved to other routes"
    if drivers.empty or drivers["change"].max() <= 0:
        return f"{said}."
    gain = drivers.iloc[drivers["change"].argmax()]
    return f"{said}. Trade {voice.link_in_prose(gain['exporter'], gain['importer'])} gained most."


def _single_years(found: Changes, n_measures: int) -> str:
    table, years = found.yearly.years, found.standing_out
    if len(table) < 3:
        return ""
    if not years:
        return f"The {n_measures} measures agree on no year of most change."
    said = f"Most measures of change single out {listing(years, 4)}"
    turnover = (table["n_began"] + table["n_stopped"]).loc[years]
    if many := list(turnover.index[turnover >= _MANY_REPORTERS]):
        said += f", though many reporters came or went in {listing(many, 4)}"
    return f"{said}."
