"""The headline figures year by year, among the countries that are present in all."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from nxtrade._utils.phrases import span
from nxtrade.report.data import ReportData, incident_links
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.sections.choices import KEY_FIGURES, SHARES, key_figures
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import apart, percent
from nxtrade.trade.panels import Panel, panel_of

TITLE = "Year by year"


class Years(NamedTuple):
    """The balanced panel and its figures.

    Attributes:
        table: By year: `links`, `value` and the figures of `key_figures`.
        focus: By year, the share of its possible links that each focus in the panel has.
        focus_returned: By year, the share of its links that run both ways.
    """

    panel: Panel
    table: pd.DataFrame
    focus: pd.DataFrame
    focus_returned: pd.DataFrame


def applies(data: ReportData) -> bool:
    return len(data.years) > 1 and data.testable


def compute(data: ReportData) -> Years:
    panel = panel_of(data.yearly)
    networks = {year: each for year, each in panel.networks.items() if each.n_links}
    table = key_figures(networks, "Years").rename_axis("year")
    table.insert(1, "value", [each.total_weight for each in networks.values()])

    possible = (len(panel.countries) - 1) * (2 if data.network.directed else 1)
    focus = [node for node in data.focus if node in panel.countries]
    degrees, partners = {}, {}
    for node in focus:
        own = [incident_links(node, each) for each in networks.values()]
        degrees[node] = [each.n_links for each in own]
        partners[node] = [each.to_undirected().n_links for each in own]
    links, linked = (pd.DataFrame(each, list(networks)) for each in (degrees, partners))
    return Years(panel, table, links / possible, 2 * (1 - linked / links))


def describe(result: Years, wording: Wording) -> list[Part]:
    panel, table = result.panel, result.table
    density = (
        table[["density"]]
        .set_axis(["all countries"], axis=1)
        .join(wording.by_name(result.focus.T).T)
    )
    panels = [partial(charts.lines, density, "Possible links that exist", focus=wording.focus)]
    if "reciprocity" in table:
        both = with_headings(
            table, {"reciprocity": "observed", "expected_reciprocity": "expected from degrees"}
        ).join(wording.by_name(result.focus_returned.T).T)
        panels.append(partial(charts.lines, both, "Links that run both ways", focus=wording.focus))
    countries = f"the {len(panel.countries):,} countries that are present in every year"
    caption = f"Among {countries}, which have {percent(1 - panel.share_dropped)} of all trade."
    shown = with_headings(table, KEY_FIGURES, SHARES).rename_axis("Year")
    blocks: list[Block] = [
        Figure(caption, panels),
        Table("years", "Those countries by year.", table, shown),
    ]
    if len(panel.dropped):
        largest = wording.names.listing(panel.dropped.index, 5)
        blocks.append(
            download("dropped_countries", f"Not in every year: {largest}.", panel.dropped)
        )

    (first, last), ends = table.index[[0, -1]], table["density"].iloc[[0, -1]]
    before, after = apart(*ends)
    lead = (
        f"Among {countries}, trade was recorded on {before} of the possible routes in "
        f"{first}, and on {after} in {last}."
    )
    methods = (
        f"The comparison of {span(wording.data.years)} uses a balanced panel of "
        f"{len(panel.countries):,} countries, with {percent(1 - panel.share_dropped)} of trade."
    )
    return [Part(TITLE, lead, blocks, lead, methods)]
