"""The section on weighted statistics."""

from nxtrade.report.overview.degrees import agreement, figures, summary_table
from nxtrade.report.overview.subject import Part, Voice, download
from nxtrade.report.page import Block, Section
from nxtrade.studies.overview.degrees import Trends

TITLE = "What sizes explain of the weights"


def parts(found: Trends, voice: Voice) -> list[Part]:
    caption = (
        f"Each {voice.node} as observed, and as expected if weights followed only the sizes of "
        "their two ends. Weighted clustering counts each triangle by its weights."
    )
    blocks: list[Block] = [
        *figures(found._replace(main=found.main[-1:]), caption, voice),
        summary_table("weighted_statistics_summary", found),
        download("weighted_statistics", "Every value, observed and expected.", found.nodes),
    ]
    null = "with the same links, and weights that follow size alone"
    lead = agreement(found, voice, "degrees and sizes predict", null)
    methods = (
        f"Summaries of weighted statistics are set beside {found.samples} networks that keep the "
        "links and draw their weights anew from that model."
    )
    return [Part(Section(TITLE, blocks, [voice.dated(lead)] if lead else []), methods=methods)]
