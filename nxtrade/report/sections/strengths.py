"""What the sizes of nodes explain of weighted statistics."""

from nxtrade.errors import LimitError
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Section
from nxtrade.report.sections.degrees import (
    Trends,
    agreement,
    figures,
    statistics_for,
    summary_table,
    trends_of,
)
from nxtrade.report.wording import Part, Wording, download

MOST_NODES = 2000  # expected weights need a table of all pairs

TITLE = "What sizes explain of the weights"


def applies(data: ReportData) -> bool:
    return data.network.weighted and data.testable


def compute(data: ReportData) -> Trends:
    if data.network.n_nodes > MOST_NODES:
        raise LimitError(
            f"The report does this for at most {MOST_NODES:,} nodes. For more, use nxtrade compare."
        )
    return trends_of(data, data.weighted_ensemble, statistics_for(data, weighted=True))


def describe(result: Trends, wording: Wording) -> list[Part]:
    caption = (
        f"Each {wording.node} as observed, and as expected if weights followed only the sizes of "
        "their two ends. Weighted clustering counts each triangle by its weights."
    )
    blocks: list[Block] = [
        *figures(result._replace(main=result.main[-1:]), caption, wording),
        summary_table("weighted_statistics_summary", result),
        download("weighted_statistics", "Every value, observed and expected.", result.nodes),
    ]
    null = "with the same links, and weights that follow size alone"
    lead = agreement(result, wording, "degrees and sizes predict", null)
    methods = (
        f"Summaries of weighted statistics are set beside {result.samples} networks that keep the "
        "links and draw their weights anew from that model."
    )
    return [Part(Section(TITLE, blocks, [wording.dated(lead)] if lead else []), methods=methods)]
