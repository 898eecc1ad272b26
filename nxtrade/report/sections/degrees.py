"""What degrees explain, of single nodes and of the whole network."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import LimitError, all_that_work, collect_cautions, each_that_works
from nxtrade.network import Network
from nxtrade.nulls.comparison import Comparison
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.sampling import as_modelled
from nxtrade.nulls.statistics import FoundStatistic, find_statistic
from nxtrade.registry import defaults
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Bullets, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import (
    ROWS_SHOWN,
    TEST_HEADINGS,
    Part,
    Wording,
    download,
    with_headings,
)
from nxtrade.report.words import apart, count, fixed
from nxtrade.studies.null_study import against_degree, summarise
from nxtrade.studies.null_study.one_network import SAMPLES_FOR_A_RANGE, Study
from nxtrade.studies.null_study.summary import FEWEST_SAMPLES

MOST_FOR_PLAIN_FUNCTIONS = 20_000  # nodes and links; each sample must become a networkx graph

TITLE = "What degrees explain"
KEY_FIGURES = {
    "links": "Links",
    "density": "Pairs linked",
    "rank_correlation": "Clustering, observed with expected",
    "reciprocity": "Links both ways",
    "expected_reciprocity": "Expected from degrees",
}
SHARES = "density", "reciprocity", "expected_reciprocity"
RANK_NOTE = "The figure for clustering is a rank correlation."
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


class Trends(NamedTuple):
    """Statistics of single nodes against a model.

    Attributes:
        nodes: By statistic and node: `degree`, `observed` and `expected`.
        summary: By statistic and measure, beside its range over `samples` random networks.
        main: The built-in statistics that have any value: neighbours' size, then clustering.
    """

    nodes: pd.DataFrame
    summary: pd.DataFrame
    main: list[str]
    samples: int


class Degrees(NamedTuple):
    """The network against random ones with its degrees.

    Attributes:
        of_nodes, whole: The tests of `compare`, for single nodes and for the whole network.
        headline: The test of reciprocity or, without direction, of assortativity; if it has one.
        p: Its p.
    """

    trends: Trends
    of_nodes: pd.DataFrame
    whole: pd.DataFrame
    headline: pd.Series | None
    p: float
    cautions: list[str]


def applies(data: ReportData) -> bool:
    """In a two-mode network, the main statistics would mostly tell the two sides apart."""
    added = any(data.plugins(registry.statistics))
    return data.testable and (added or not data.network.two_mode)


def compute(data: ReportData) -> Degrees:
    network, ensemble = data.network, data.ensemble
    headline = defaults.RECIPROCITY if network.directed else defaults.ASSORTATIVITY
    names = [] if network.two_mode else [headline, defaults.ASSORTATIVITY, defaults.TRANSITIVITY]
    whole = [registry.statistics.built_in(name) for name in names]
    statistics = statistics_for(data, weighted=False, more=whole)
    trends = trends_of(data, ensemble, statistics)

    by_node = list(trends.nodes.index.unique("statistic"))
    working = [
        each for each in statistics if each.entry.name in by_node or each.entry.labels is not None
    ]

    def test(names: list[str]) -> pd.DataFrame:
        chosen = [each for each in working if each.name in names]
        comparison = Comparison(as_modelled(network, ensemble), ensemble, chosen)
        with collect_cautions() as cautions:
            table = comparison.table(data.n_samples, data.seed)
        table.attrs["cautions"] = cautions
        return table

    tests = all_that_work("statistic", [each.name for each in working], test)
    of_nodes = tests.index.get_level_values("statistic").isin(by_node)
    row = tests[tests.index.isin(whole[:1], "statistic")].dropna(subset="p")
    first = row.iloc[0] if len(row) else None
    return Degrees(
        trends,
        tests[of_nodes].sort_values("p", kind="stable"),
        tests[~of_nodes].rename_axis(["statistic", "label"]),
        first,
        math.nan if first is None else first["p"],
        tests.attrs["cautions"],
    )


def main_statistics(network: Network, weighted: bool = False) -> list[str]:
    """Neighbours' size and, where there can be triangles, clustering."""
    names = defaults.NODE_STATISTICS[bool(network.directed), weighted]
    return list(names[:1] if network.two_mode else names)


def statistics_for(
    data: ReportData, weighted: bool, more: Iterable[str] = ()
) -> list[FoundStatistic]:
    """The main statistics, `more`, and those that plugins add."""
    added = [each.name for each in data.plugins(registry.statistics) if each.weighted == weighted]
    names = dict.fromkeys([*main_statistics(data.network, weighted), *more, *added])
    return list(each_that_works("statistic", names, partial(_find, data)).values())


def trends_of(data: ReportData, ensemble: Ensemble, statistics: list[FoundStatistic]) -> Trends:
    """Those of the statistics that have one value a node, with ranges for their summaries."""
    network = ensemble.network
    samples = int(np.clip(data.n_samples // 4, FEWEST_SAMPLES, SAMPLES_FOR_A_RANGE))
    study = Study.of([each for each in statistics if each.by_node], network, samples)
    nodes, summary, _ = study.tables(as_modelled(network, ensemble), ensemble, data.seed)
    assert nodes is not None
    assert summary is not None
    main = main_statistics(network, ensemble.entry.weighted)
    varied = [name for name in main if name in nodes.index and nodes.loc[name, "observed"].any()]
    return Trends(nodes, summary, varied, samples)


def key_figures(network: Network) -> dict[str, float]:
    """The headline figures without samples, to compare years, products or choices of data.

    They are `density`; `rank_correlation`, of observed with expected clustering; and for a directed
    network `reciprocity` and `expected_reciprocity`.
    """
    ensemble = nt.fit(network, weight=None)
    nodes = against_degree(network, ensemble, main_statistics(network)[-1:], weight=None)
    summary = summarise(nodes)["value"].droplevel("statistic")
    row = {
        "density": network.n_links / network.n_pairs,
        "rank_correlation": summary["rank_observed_expected"],
    }
    if network.directed:
        observed, expected = nt.compare(network, ensemble, defaults.RECIPROCITY).iloc[0]
        row |= {"reciprocity": observed, "expected_reciprocity": expected}
    return row


def _find(data: ReportData, name: str) -> FoundStatistic:
    plain = isinstance(registry.statistics[name], PlainStatistic)
    if plain and data.size > MOST_FOR_PLAIN_FUNCTIONS and data.samples is None:
        raise LimitError("It is a plain function, and the network is large. Pass --samples N.")
    return find_statistic(name, data.network, data.options)


def describe(result: Degrees, wording: Wording) -> list[Part]:
    trends, data = result.trends, wording.data
    caption = (
        f"Each {wording.node} as observed, and as expected from all degrees. A degree is a number "
        "of links. Clustering is the share of possible links that exist among a "
        f"{wording.node}'s {wording.partner}s."
    )
    departing = result.of_nodes[result.of_nodes["q"] < LEVEL].index.unique("node")
    blocks: list[Block] = [
        *figures(trends, caption, wording),
        summary_table("statistics_summary", trends),
        *_whole_table(result.whole),
        Table(
            "significance",
            f"The {wording.nodes} furthest from the random networks. "
            f"{count(len(departing), wording.node, wording.nodes)} had a q-value below {LEVEL}.",
            result.of_nodes,
            _furthest(result.of_nodes, wording),
        ),
        *([Bullets(result.cautions)] if result.cautions else []),
        download("statistics", "Every value, observed and expected.", trends.nodes),
    ]
    said = _mean_clustering(trends, wording) or agreement(
        trends, wording, "degrees (numbers of links) predict"
    )
    if data.network.two_mode:  # a correlation over both sides would mostly tell them apart
        said = "the statistics of single nodes stand here beside what degrees predict."
    lead = " ".join(filter(None, [said, _headline(result, wording, result.p < LEVEL)]))
    claim = _headline(result, wording, True) if "degrees" in wording.confirmed else ""
    if not keeps_its_sign(wording.results.get("choices")):
        claim = ""
    if result.p >= LEVEL:
        claim = _headline(result, wording, False)
    finding = " ".join(filter(None, [said, claim]))
    methods = (
        "Expected values come from the maximum-entropy model that keeps each node's degrees on "
        f"average (Squartini et al. 2011). Tests use {data.n_samples:,} random networks with "
        "exactly the observed degrees (Besag and Clifford 1989), with fitted tails for small "
        "p-values and the false discovery rate held at 5% within a statistic (Benjamini and "
        f"Hochberg 1995). The 95% ranges of summaries come from {trends.samples} such networks."
    )
    section = Section(TITLE, blocks, [wording.dated(lead)] if lead else [])
    findings = [wording.dated(finding)] if finding and not data.network.two_mode else []
    return [Part(section, findings, methods, ["squartini", "besag", "benjamini"])]


def agreement(
    trends: Trends, wording: Wording, predict: str, null: str = "if nothing else mattered"
) -> str:
    """The rank correlation of observed with expected values, beside its own under the model."""
    for name in reversed(trends.main):
        row = trends.summary.loc[(name, "rank_observed_expected")]
        if not math.isnan(row["value"] + row["median"]):
            what = f"each {wording.node}'s {method_name(name)}"
            if name == defaults.NODE_STATISTICS[bool(wording.data.network.directed), False][1]:
                what = f"how interlinked each {wording.node}'s {wording.partner}s are"
            return (
                f"{predict} {what}, with a rank correlation of {fixed(row['value'])} "
                f"({fixed(row['median'])} {null})."
            )
    return ""


def _mean_clustering(trends: Trends, wording: Wording) -> str:
    """For sparse networks, where degrees say little of a single node even in random networks."""
    name = defaults.NODE_STATISTICS[bool(wording.data.network.directed), False][1]
    if (
        name not in trends.main
        or trends.summary.loc[(name, "rank_observed_expected"), "median"] > _TELLING
    ):
        return ""
    ours, theirs = apart(*trends.summary.loc[(name, "mean_observed"), ["value", "median"]])
    return (
        f"on average, {ours} of the possible links among a {wording.node}'s {wording.partner}s "
        f"exist, and {theirs} in random networks with the same degrees (numbers of links)."
    )


def figures(trends: Trends, caption: str, wording: Wording) -> list[Figure]:
    """The main statistics against degree, and then those of plugins."""
    built_in = {name for names in defaults.NODE_STATISTICS.values() for name in names}
    added = [name for name in trends.nodes.index.unique("statistic") if name not in built_in]

    def panel(name: str) -> partial:
        nodes = wording.by_name(trends.nodes.xs(name))
        label = method_title(name)
        return partial(charts.against_size, nodes, "Degree", label, focus=wording.focus)

    groups = (caption, trends.main), ("The same for the statistics of plugins.", added)
    return [Figure(words, list(map(panel, names))) for words, names in groups if names]


def summary_table(name: str, trends: Trends) -> Table:
    """The summaries that no tiny node decides. The file has Pearson's correlations too."""
    summary = trends.summary
    shown = summary[summary.index.isin(_MEASURES, "measure") & summary["value"].notna()]
    rows = [f"{method_title(each)}: {_MEASURES[measure]}" for each, measure in shown.index]
    caption = f"Summaries beside their range in {trends.samples} random networks."
    return Table(
        name,
        caption,
        summary,
        with_headings(shown, _RANGE).set_axis(pd.Index(rows, name="Summary")),
    )


def _headline(result: Degrees, wording: Wording, departs: bool) -> str:
    if result.headline is None:
        return ""
    observed, mean = result.headline[["observed", "mean"]]
    if not departs and not (observed and wording.data.enough_samples):
        return ""
    if wording.data.network.directed:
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
    shown = with_headings(whole, TEST_HEADINGS).set_axis(pd.Index(rows, name="Statistic"))
    caption = "The network as a whole, against random networks with the same degrees."
    return [Table("whole_network", caption, whole, shown.head(2 * ROWS_SHOWN))]


def _furthest(tests: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    tests = tests.dropna(subset="z").reset_index("statistic")
    tests = wording.top(tests).copy()
    tests["statistic"] = [method_name(name) for name in tests["statistic"]]
    return with_headings(wording.by_name(tests), {"statistic": "Statistic", **TEST_HEADINGS})


def keeps_its_sign(choices: Any) -> bool:
    """Whether the excess of reciprocity has the same sign under all choices about the data."""
    if choices is None or "reciprocity" not in choices.table:
        return True
    excess = choices.table["reciprocity"] - choices.table["expected_reciprocity"]
    return not excess.min() < 0 < excess.max()
