"""The section on what degrees explain."""

import math
from functools import partial

import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.registry import defaults
from nxtrade.report.names import method_name, method_title
from nxtrade.report.overview.subject import (
    ROWS_SHOWN,
    TEST_HEADINGS,
    Part,
    Voice,
    download,
    headed,
)
from nxtrade.report.page import Block, Bullets, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import apart, count, fixed
from nxtrade.studies.overview.degrees import Degrees, Trends

TITLE = "What degrees explain"
_TELLING = 0.7  # a rank correlation
_MEASURES = {
    "mean_observed": "mean",
    "rank_observed_degree": "rank correlation with degree",
    "rank_observed_expected": "rank correlation with its expected value",
}
_RANGE = {
    "value": "Observed",
    "median": "Random median",
    "low": "95% from",
    "high": "to",
    "departs": "Outside the range",
}


def parts(found: Degrees, voice: Voice) -> list[Part]:
    trends, subject = found.trends, voice.subject
    caption = (
        f"Each {voice.node} as observed, and as expected from all degrees. A degree is a number of "
        f"links. Clustering is the share of possible links among a {voice.node}'s {voice.partner}s."
    )
    departing = found.of_nodes[found.of_nodes["q"] < LEVEL].index.unique("node")
    blocks: list[Block] = [
        *figures(trends, caption, voice),
        summary_table("statistics_summary", trends),
        *_whole_table(found.whole),
        Table(
            "significance",
            f"The {voice.nodes} furthest from the random networks. "
            f"{count(len(departing), voice.node, voice.nodes)} had a q-value below {LEVEL}.",
            found.of_nodes,
            _furthest(found.of_nodes, voice),
        ),
        *([Bullets(found.cautions)] if found.cautions else []),
        download("statistics", "Every value, observed and expected.", trends.nodes),
    ]
    said = _mean_clustering(trends, voice) or agreement(
        trends, voice, "degrees (numbers of links) predict"
    )
    if subject.network.two_mode:  # a correlation over both sides would mostly tell them apart
        said = "the statistics of single nodes stand here beside what degrees predict."
    lead = " ".join(filter(None, [said, _headline(found, voice, found.evidence < LEVEL)]))
    claim = _headline(found, voice, True) if "degrees" in voice.headlines.firm else ""
    if found.evidence >= LEVEL:
        claim = _headline(found, voice, False)
    finding = " ".join(filter(None, [said, claim]))
    methods = (
        "Expected values come from the maximum-entropy model that keeps each node's degrees on "
        f"average (Squartini et al. 2011). Tests use {subject.n_samples:,} random networks with "
        "exactly the observed degrees (Besag and Clifford 1989), with fitted tails for small "
        "p-values and the false discovery rate held at 5% within a statistic (Benjamini and "
        f"Hochberg 1995). The 95% ranges of summaries come from {trends.samples} such networks."
    )
    section = Section(TITLE, blocks, [voice.dated(lead)] if lead else [])
    findings = [voice.dated(finding)] if finding and not subject.network.two_mode else []
    return [Part(section, findings, methods, ["squartini", "besag", "benjamini"])]


def agreement(
    trends: Trends, voice: Voice, predict: str, null: str = "if nothing else mattered"
) -> str:
    """The rank correlation of observed with expected values, beside its own under the model."""
    for name in reversed(trends.main):
        row = trends.summary.loc[(name, "rank_observed_expected")]
        if not math.isnan(row["value"] + row["median"]):
            what = f"each {voice.node}'s {method_name(name)}"
            if name == defaults.NODE_STATISTICS[bool(voice.subject.network.directed), False][1]:
                what = f"how interlinked each {voice.node}'s {voice.partner}s are"
            return (
                f"{predict} {what}, with a rank correlation of {fixed(row['value'])} "
                f"({fixed(row['median'])} {null})."
            )
    return ""


def _mean_clustering(trends: Trends, voice: Voice) -> str:
    """For sparse networks, where degrees say little of a single node even in random networks."""
    name = defaults.NODE_STATISTICS[bool(voice.subject.network.directed), False][1]
    if (
        name not in trends.main
        or trends.summary.loc[(name, "rank_observed_expected"), "median"] > _TELLING
    ):
        return ""
    ours, theirs = apart(*trends.summary.loc[(name, "mean_observed"), ["value", "median"]])
    return (
        f"on average, {ours} of the possible links among a {voice.node}'s {voice.partner}s exist, "
        f"and {theirs} in random networks with the same degrees (numbers of links)."
    )


def figures(trends: Trends, caption: str, voice: Voice) -> list[Figure]:
    """The main statistics against degree, and then those of plugins."""
    built_in = {name for names in defaults.NODE_STATISTICS.values() for name in names}
    added = [name for name in trends.nodes.index.unique("statistic") if name not in built_in]

    def panel(name: str) -> partial:
        nodes = voice.by_name(trends.nodes.xs(name))
        label = method_title(name)
        return partial(charts.against_size, nodes, "Degree", label, focus=voice.focus)

    groups = (caption, trends.main), ("The same for the statistics of plugins.", added)
    return [Figure(words, list(map(panel, names))) for words, names in groups if names]


def summary_table(name: str, trends: Trends) -> Table:
    """The summaries that no tiny node decides. The file has Pearson's correlations too."""
    summary = trends.summary
    shown = summary[summary.index.isin(_MEASURES, "measure") & summary["value"].notna()]
    rows = [f"{method_title(each)}: {_MEASURES[measure]}" for each, measure in shown.index]
    caption = f"Summaries beside their range in {trends.samples} random networks."
    return Table(
        name, caption, summary, headed(shown, _RANGE).set_axis(pd.Index(rows, name="Summary"))
    )


def _headline(found: Degrees, voice: Voice, departs: bool) -> str:
    if found.headline is None:
        return ""
    observed, mean = found.headline[["observed", "mean"]]
    if not departs and not (observed and voice.subject.enough_samples):
        return ""
    if voice.subject.network.directed:
        ours, theirs = apart(observed, mean)
        if not departs:
            return f"The share of links that run both ways, {ours}, is within what degrees allow."
        more = "More" if observed > mean else "Fewer"
        return f"{more} links run both ways than degrees explain: {ours} against {theirs}."
    if not departs:
        return "Linked nodes are about as alike in degree as in such networks."
    return (
        f"Linked nodes are {'more' if observed > mean else 'less'} alike in degree than chance "
        f"gives: a correlation of {fixed(observed)} against {fixed(mean)}."
    )


def _whole_table(whole: pd.DataFrame) -> list[Table]:
    if whole.empty:
        return []
    n_rows = whole.groupby("statistic").size()
    rows = [
        method_title(name) + ("" if n_rows[name] == 1 else f": {label}")
        for name, label in whole.index
    ]
    shown = headed(whole, TEST_HEADINGS).set_axis(pd.Index(rows, name="Statistic"))
    caption = "The network as a whole, against random networks with the same degrees."
    return [Table("whole_network", caption, whole, shown.head(2 * ROWS_SHOWN))]


def _furthest(tests: pd.DataFrame, voice: Voice) -> pd.DataFrame:
    tests = tests.dropna(subset="z").reset_index("statistic")
    tests = voice.top(tests).copy()
    tests["statistic"] = [method_name(name) for name in tests["statistic"]]
    return headed(voice.by_name(tests), {"statistic": "Statistic", **TEST_HEADINGS})
