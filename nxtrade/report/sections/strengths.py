"""What the sizes of nodes explain of weighted statistics."""

import math

from nxtrade.errors import LimitError
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name
from nxtrade.report.page import Block, download
from nxtrade.report.sections.degrees import Trends, figures, summary_table, trends_of
from nxtrade.report.wording import Part, Wording
from nxtrade.report.words import fixed

TITLE = "What sizes explain of the weights"
MOST_NODES = 2000  # expected weights need a table of all pairs


def applies(data: ReportData) -> bool:
    return data.network.weighted and data.testable


def compute(data: ReportData) -> Trends:
    if data.network.n_nodes > MOST_NODES:
        raise LimitError(
            f"The report does this for at most {MOST_NODES:,} nodes. For more, use nxtrade compare."
        )
    return trends_of(data, data.weighted_ensemble)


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
    lead = ""
    for name in result.main:  # the last that has a correlation is quoted
        ours, theirs = result.summary.loc[(name, "rank_observed_expected"), ["value", "median"]]
        if not math.isnan(ours + theirs):
            lead = wording.dated(
                f"degrees and sizes predict each {wording.node}'s {method_name(name)} with a rank "
                f"correlation of {fixed(ours)}. It would be {fixed(theirs)} with the same links, "
                "and weights that follow size alone."
            )
    methods = (
        f"Summaries of weighted statistics are set beside {result.samples} networks that keep the "
        "links and draw their weights anew from that model."
    )
    return [Part(TITLE, lead, blocks, methods=methods)]
