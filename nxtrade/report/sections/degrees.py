"""What degrees explain, of single nodes and of the whole network."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade._utils.significance import is_substantial
from nxtrade.errors import LimitError, all_that_work, collect_cautions, each_that_works
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.statistics import find_statistic
from nxtrade.registry import defaults
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.wording import ROWS_SHOWN, TEST_HEADINGS, Part, Verdict, Wording, with_headings
from nxtrade.report.words import apart, fixed
from nxtrade.studies import null_study
from nxtrade.studies.null_study.one_network import SAMPLES_FOR_A_RANGE
from nxtrade.studies.null_study.summary import FEWEST_SAMPLES

TITLE = "What degrees explain"
MOST_FOR_PLAIN_FUNCTIONS = 20_000  # nodes and links; each sample must become a networkx graph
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
    "departs": "Clearly differs",
}


class Trends(NamedTuple):
    """Statistics of single nodes against a model.

    Attributes:
        nodes: By statistic and node: `degree`, `observed` and `expected`.
        summary: By statistic and measure, beside its range over `samples` random networks.
        main: The built-in statistics that are not all zero: neighbours' size, then clustering.
        others: The plugins' statistics that describe the whole network.
    """

    nodes: pd.DataFrame
    summary: pd.DataFrame
    main: list[str]
    others: list[str]
    samples: int


class Degrees(NamedTuple):
    """The network against random ones with its degrees.

    Attributes:
        of_nodes, whole: The tables of `compare`, for single nodes and for the whole network.
        verdict: On the first row of `whole`: reciprocity or, without direction, assortativity.
    """

    trends: Trends
    of_nodes: pd.DataFrame
    whole: pd.DataFrame
    verdict: Verdict
    cautions: list[str]


def applies(data: ReportData) -> bool:
    """In a two-mode network, the built-in statistics would mostly tell the two sides apart."""
    return data.testable and (any(data.plugins(registry.statistics)) or not data.network.two_mode)


def compute(data: ReportData) -> Degrees:
    network, trends = data.network, trends_of(data, data.ensemble)
    by_node = list(trends.nodes.index.unique("statistic"))
    whole = [] if network.two_mode else [defaults.ASSORTATIVITY, defaults.TRANSITIVITY]
    if whole and network.directed:
        whole.insert(0, defaults.RECIPROCITY)
    cautions: list[str] = []

    def test(names: list[str]) -> pd.DataFrame:
        options = data.options_for(registry.statistics, names)
        with collect_cautions() as collected:  # they are shown beside the tables
            table = nt.compare(
                network, data.ensemble, names, data.n_samples, data.seed, weight=None, **options
            )
        cautions[:] = collected
        return table

    tests = all_that_work("statistic", [*whole, *by_node, *trends.others], test)
    of_nodes, verdict = tests.index.isin(by_node, "statistic"), Verdict()
    if whole:
        observed, mean, p = tests.iloc[0][["observed", "mean", "p"]]
        large = is_substantial(observed, mean, "share" if network.directed else "correlation")
        verdict = Verdict(p, bool(large), data.enough_samples)
    of_whole = tests[~of_nodes].rename_axis(["statistic", "label"])
    ranked = tests[of_nodes].sort_values("p", kind="stable")
    return Degrees(trends, ranked, of_whole, verdict, cautions)


def main_statistics(network: Network, weighted: bool = False) -> list[str]:
    """Neighbours' size and, where there can be triangles, clustering."""
    names = defaults.NODE_STATISTICS[bool(network.directed), weighted]
    return list(names[:1] if network.two_mode else names)


def trends_of(data: ReportData, ensemble: Ensemble) -> Trends:
    """The main statistics and those of plugins: binary or weighted, as the model is."""
    weighted = ensemble.entry.weighted
    main = main_statistics(data.network, weighted)
    added = [each.name for each in data.plugins(registry.statistics) if each.weighted == weighted]
    by_node = each_that_works("statistic", added, partial(_is_by_node, data, ensemble.network))
    names = [*main, *filter(by_node.get, by_node)]
    samples = int(np.clip(data.n_samples // 4, FEWEST_SAMPLES, SAMPLES_FOR_A_RANGE))
    options = data.options_for(registry.statistics, names)
    nodes, summary, _ = null_study.of_graph(
        ensemble.network, ensemble, names, samples, data.seed, **options
    )
    assert nodes is not None
    assert summary is not None
    main = [name for name in main if name in nodes.index and nodes.loc[name, "observed"].any()]
    others = [name for name in by_node if not by_node[name]]
    return Trends(nodes, summary, main, others, samples)


def _is_by_node(data: ReportData, network: Network, name: str) -> bool:
    """Whether a plugin's statistic has a value for each node. It raises if that is too slow."""
    plain = isinstance(registry.statistics[name], PlainStatistic)
    if plain and data.size > MOST_FOR_PLAIN_FUNCTIONS and data.samples is None:
        raise LimitError("It is a plain function, and the network is large. Pass --samples N.")
    return find_statistic(name, network, data.options).by_node


def describe(result: Degrees, wording: Wording) -> list[Part]:
    trends, data, verdict = result.trends, wording.data, result.verdict
    caption = (
        f"Each {wording.node} as observed, and as expected from all degrees. A degree is a number "
        "of links. Clustering is the share of possible links that exist among a "
        f"{wording.node}'s {wording.partner}s."
    )
    blocks: list[Block] = [
        *figures(trends, caption, wording),
        summary_table("statistics_summary", trends),
        *_whole_table(result.whole),
        _node_table(result.of_nodes, wording),
        download("statistics", "Every value, observed and expected.", trends.nodes),
    ]
    methods = (
        "Expected values come from the maximum-entropy model that keeps each node's degrees on "
        f"average (Squartini et al. 2011). Tests use {data.n_samples:,} random networks with "
        "exactly the observed degrees (Besag and Clifford 1989), with fitted tails for small "
        "p-values and the false discovery rate held at 5% within a statistic (Benjamini and "
        f"Hochberg 1995). The 95% ranges of summaries come from {trends.samples} such networks."
    )
    finding = ""
    lead = "The statistics of single nodes are shown beside what degrees predict."
    if not data.network.two_mode:
        claim = _claim(result, wording)
        lead = f"{claim} {_clustering(trends, wording)}".strip()
        holds = "degrees" in wording.confirmed and keeps_its_sign(wording.results.get("choices"))
        finding = claim if holds or verdict.consistent or verdict.negligible else ""
    cites = "squartini", "besag", "benjamini"
    return [Part(TITLE, lead, blocks, finding, methods, cites, result.cautions)]


def _claim(result: Degrees, wording: Wording) -> str:
    """Reciprocity or assortativity beside its null mean, with the verdict if there is one."""
    (observed, mean), verdict = result.whole.iloc[0][["observed", "mean"]], result.verdict
    if math.isnan(observed + mean) or not (observed or verdict.departs):
        return ""
    if wording.data.network.directed:
        ours, theirs = apart(observed, mean)
        said = f"the share of links that run both ways is {ours}"
    else:
        ours, theirs = fixed(observed), fixed(mean)
        said = f"the degrees of linked {wording.nodes} have a correlation of {ours}"
    said += f", against {theirs} in random networks with the same degrees."
    said += verdict.on_degrees(f"That is clearly {'more' if observed > mean else 'less'}")
    return wording.dated(said)


def keeps_its_sign(choices: Any) -> bool:
    """Whether the excess of reciprocity has the same sign under all choices about the data."""
    if choices is None or "reciprocity" not in choices.table:
        return True
    excess = choices.table["reciprocity"] - choices.table["expected_reciprocity"]
    return not excess.min() < 0 < excess.max()


def _clustering(trends: Trends, wording: Wording) -> str:
    name = main_statistics(wording.data.network)[-1]
    if name not in trends.main:
        return ""
    ours, theirs = apart(*trends.summary.loc[(name, "mean_observed"), ["value", "median"]])
    return (
        f"On average, {ours} of the possible links among a {wording.node}'s {wording.partner}s "
        f"exist, and {theirs} in such random networks."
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
    """Means and rank correlations. Pearson's depend on tiny nodes, so only the file has them."""
    summary = trends.summary
    shown = summary[summary.index.isin(_MEASURES, "measure") & summary["value"].notna()]
    rows = [f"{method_title(each)}: {_MEASURES[measure]}" for each, measure in shown.index]
    caption = f"Summaries beside their range in {trends.samples} random networks."
    shown = with_headings(shown, _RANGE).set_axis(pd.Index(rows, name="Summary"))
    return Table(name, caption, summary, shown)


def _whole_table(whole: pd.DataFrame) -> list[Table]:
    if whole.empty:
        return []
    n_rows = whole.groupby("statistic").size()
    rows = [
        method_title(name) + ("" if n_rows[name] == 1 else f": {label}")
        for name, label in whole.index
    ]
    is_correlation = whole.index.isin([defaults.ASSORTATIVITY], "statistic")  # it has no ratio
    shown = with_headings(whole.assign(ratio=whole["ratio"].mask(is_correlation)), TEST_HEADINGS)
    shown = shown.set_axis(pd.Index(rows, name="Statistic")).head(2 * ROWS_SHOWN)
    caption = "The network as a whole, against random networks with the same degrees."
    return [Table("whole_network", caption, whole, shown)]


def _node_table(tests: pd.DataFrame, wording: Wording) -> Table:
    caption = f"The {wording.nodes} furthest from the random networks."
    shown = wording.top(tests.dropna(subset="z").reset_index("statistic"))
    shown = shown.assign(statistic=[method_name(name) for name in shown["statistic"]])
    shown = with_headings(wording.by_name(shown), {"statistic": "Statistic", **TEST_HEADINGS})
    return Table("significance", caption, tests, shown)
