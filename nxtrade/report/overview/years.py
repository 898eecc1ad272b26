"""The section on the years."""

from functools import partial

from nxtrade._utils.phrases import span
from nxtrade.report.overview.subject import Part, Voice, download, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import apart, percent
from nxtrade.studies.overview.years import Years

TITLE = "Year by year"
IN_BRIEF = {
    "links": "Links",
    "density": "Pairs linked",
    "rank_correlation": "Clustering, observed with expected",
    "reciprocity": "Links both ways",
    "expected_reciprocity": "Expected from degrees",
}
SHARES = "density", "reciprocity", "expected_reciprocity"
RANK_NOTE = "The figure for clustering is a rank correlation."


def parts(found: Years, voice: Voice) -> list[Part]:
    panel, table = found.panel, found.table
    density = (
        table[["density"]].set_axis(["all countries"], axis=1).join(voice.by_name(found.focus.T).T)
    )
    panels = [partial(charts.lines, density, "Possible links that exist", focus=voice.focus)]
    if "reciprocity" in table:
        both = headed(
            table, {"reciprocity": "observed", "expected_reciprocity": "expected from degrees"}
        ).join(voice.by_name(found.focus_returned.T).T)
        panels.append(partial(charts.lines, both, "Links that run both ways", focus=voice.focus))
    countries = f"the {len(panel.countries):,} countries that are present in every year"
    caption = f"Among {countries}, which have {percent(1 - panel.share_dropped)} of all trade."
    shown = headed(table, IN_BRIEF, SHARES).rename_axis("Year")
    blocks: list[Block] = [
        Figure(caption, panels),
        Table("years", f"Those countries by year. {RANK_NOTE}", table, shown),
    ]
    if len(panel.dropped):
        largest = voice.names.listing(panel.dropped.index, 5)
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
        f"The comparison of {span(voice.subject.years)} uses a balanced panel of "
        f"{len(panel.countries):,} countries, with {percent(1 - panel.share_dropped)} of trade."
    )
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]
