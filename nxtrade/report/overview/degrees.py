"""The sections on single nodes: what degrees explain, whom they do not, and the weights."""

from functools import partial

import pandas as pd

from nxtrade import registry
from nxtrade.kit import ratio
from nxtrade.report import plot
from nxtrade.report.overview.part import PANEL, Part, download, named, nouns, renamed, too_few
from nxtrade.report.page import Block, Bullets, Figure, Table
from nxtrade.report.words import count, fixed, number, percent
from nxtrade.studies.overview import nodes
from nxtrade.studies.overview.nodes import headline_statistics
from nxtrade.studies.overview.subject import Subject

_HEADINGS = {
    "mean_observed": "mean observed",
    "mean_expected": "mean expected",
    "r_observed_degree": "r: observed, degree",
    "r_expected_degree": "r: expected, degree",
    "r_observed_expected": "r: observed, expected",
    "explained": "explained",
}
_HOW_TO_READ = (
    "r is Pearson's correlation. “Explained” is the share of the variance that the expected values "
    "account for as they stand: 1 is a perfect match, and below 0 the mean is the better guess."
)


def what_degrees_explain(subject: Subject) -> Part:
    found, words, model = nodes.by_degrees(subject), nouns(subject), subject.ensemble.model
    names = list(found.summary.index)
    blocks: list[Block] = [
        f"A {words.node}'s degree is its number of {words.partners}. Two statistics look one step "
        f"further: ANND, the mean degree of its {words.partners}, and clustering, the share of "
        f"the possible links among its {words.partners} that exist. Both may follow from the "
        f"degrees alone. To see how far, each is set beside its expected value under {model}: "
        f"random networks in which every {words.node} keeps its "
        f"{'out- and in-degree' if subject.network.directed else 'degree'} on average."
    ]
    undirected = [name for name in names if not _takes(name, subject)]
    groups = {
        "Without direction, under ubcm. ": undirected,
        f"With direction, under {model}. " * bool(undirected): names[len(undirected) :],
    }
    for opening, group in groups.items():
        caption = f"{opening}Observed and expected values against degree, one point a {words.node}."
        blocks += [_figure(caption, found.nodes, group)] * bool(group)
    blocks += _tables("statistics", found, words.nodes)
    annd, clustering = found.summary.reindex(headline_statistics(subject.network.directed)).iloc
    methods = (
        "Average nearest-neighbour degree (ANND) and clustering were compared with their expected "
        "values under the binary configuration model, a maximum-entropy ensemble that keeps each "
        f"{words.node}'s degrees on average, fitted by maximum likelihood (Squartini et al. 2011)."
    )
    if subject.forced:
        return Part(blocks, ["Everything: no other network has these degrees."], methods)
    findings = [*_mixing(annd, subject), *_verdict(annd, clustering, subject)]
    return Part(blocks, findings + _without_outliers(annd, clustering, subject), methods)


def furthest_nodes(subject: Subject) -> Part:
    tests, words = nodes.significance(subject), nouns(subject)
    counts, furthest = nodes.departures(tests), nodes.furthest(tests, 15)
    _, main = headline_statistics(subject.network.directed)
    samples = tests.loc[main, "samples"].min()
    headings = {"tested": "tested", "beyond": "share with |z| > 1.96"}
    headings |= {"unlikely": "share with p < 0.05", "above": "depart up", "below": "depart down"}
    blocks: list[Block] = [
        f"A high correlation is not agreement. So each {words.node}'s values are also tested "
        f"against {samples:,} random networks drawn from {subject.ensemble.model}. z counts "
        f"standard deviations from their mean, p is two-sided, and q allows for testing every "
        f"{words.node}. A value departs if q < 0.05. The tests err on the safe side, since the "
        f"model is fitted to the same data.",
        Table(
            "departures",
            f"How many {words.nodes} depart from the model.",
            counts,
            renamed(counts, headings),
        ),
        Table(
            "significance",
            f"The {words.nodes} furthest from the model, each at its largest |z|.",
            tests,
            furthest[["observed", "mean", "std", "z", "p", "q"]].rename_axis(
                [words.node, "statistic"]
            ),
        ),
    ]
    methods = (
        f"For each {words.node}, z-scores and two-sided p-values came from {samples:,} networks "
        "drawn from that ensemble, with the false discovery rate controlled within each statistic "
        "(Benjamini and Hochberg 1995)."
    )
    return Part(blocks, _departures(tests.loc[[main]], counts.loc[main], subject), methods)


def by_strengths(subject: Subject) -> Part:
    found, words = nodes.by_strengths(subject), nouns(subject)
    model, amount = found.nodes.attrs["model"], "trade" if subject.trade else "weight"
    main = ["anns_tot_tot", "weighted_clustering_tot"]
    main = main if subject.network.directed else ["anns", "weighted_clustering"]
    blocks = [
        f"A {words.node}'s strength is its total {amount}. ANNS is the mean strength of its "
        f"{words.partners}, and weighted clustering counts each triangle by its weights. The "
        f"model, {model}, keeps both degrees and strengths on average.",
        _figure(f"Observed and expected values under {model}.", found.nodes, main),
        *_tables("weighted_statistics", found, words.nodes),
    ]
    anns, clustering = found.summary.reindex(main).iloc
    finding = (
        f"Degrees and total {amount} together explain {_how_much(anns)} of the variation in "
        f"{words.partners}' mean {amount} and {_how_much(clustering)} of that in weighted "
        f"clustering, whose mean is {_times(clustering)}."
    )
    methods = (
        "Weighted statistics were compared with a model that also keeps strengths, with "
        "exponentially distributed weights."
    )
    known = pd.notna([anns["explained"], clustering["explained"]]).all()
    findings = [finding, *_without_outliers(anns, clustering, subject)]
    return Part(blocks, findings if known else [], methods)


def _departures(tests: pd.DataFrame, counts: pd.Series, subject: Subject) -> list[str]:
    words, tested, departing = nouns(subject), int(counts["tested"]), tests[tests["departs"]]
    if not tested:
        return []
    share = f"{percent(counts['unlikely'])} of the {words.nodes} have p < 0.05, "
    share += "where chance gives up to 5%."
    if departing.empty and too_few(tests):
        return [f"In clustering, {share}", *too_few(tests)]
    if departing.empty:
        verdict = f"No {words.node}'s clustering clearly departs from what degrees predict."
        return [verdict, *[share] * bool(counts["unlikely"])]
    leaders = departing.sort_values("z", key=abs, ascending=False).index.unique("node")[:3]
    verdict = (
        f"In clustering, {len(departing):,} of {count(tested, words.node, words.nodes)} clearly "
        f"depart{'s' * (len(departing) == 1)} from what degrees predict"
        f"{', most of all' if len(departing) > 3 else ':'} {named(leaders, subject)}."
    )
    return [verdict, share, *too_few(tests)]


def _takes(name: str, subject: Subject) -> bool:
    directed = subject.network.directed
    return name in registry.statistics and registry.statistics.entry(name).takes(directed)


def _figure(caption: str, table: pd.DataFrame, names: list[str]) -> Figure:
    known = [name for name in names if name in table.attrs["against"]]
    return Figure(caption, [partial(plot.against_degree, table, name) for name in known], PANEL)


def _tables(name: str, found: nodes.Explained, of_nodes: str) -> list[Block]:
    shown = renamed(found.summary, {"nodes": of_nodes, **_HEADINGS})
    names = {each.removesuffix(" (undirected)") for each in shown.index}
    meanings = [f"{e.name}: {e.summary}." for e in registry.statistics.entries() if e.name in names]
    caption = f"Observed against expected, over the {of_nodes} at which both are defined."
    return [
        Table(f"{name}_summary", f"{caption} {_HOW_TO_READ}", found.summary, shown),
        Bullets(meanings, folded="What each statistic is"),
        download(name, "Every observed and expected value:", found.nodes),
    ]


def _mixing(annd: pd.Series, subject: Subject) -> list[str]:
    observed, expected, words = annd["r_observed_degree"], annd["r_expected_degree"], nouns(subject)
    if pd.isna(observed) or pd.isna(expected):
        return []
    if abs(observed) < 0.2:
        pattern = f"A {words.node}'s number of {words.partners} says little about theirs"
    else:
        whom = "fewer" if observed < 0 else "more"
        pattern = f"The more {words.partners} a {words.node} has, the {whom} they have on average"
    return [
        f"{pattern} (r\u00a0=\u00a0{fixed(observed)}, "
        f"where degrees alone would give {fixed(expected)})."
    ]


def _verdict(annd: pd.Series, clustering: pd.Series, subject: Subject) -> list[str]:
    if pd.isna(annd["explained"]) or pd.isna(clustering["explained"]):
        return []
    return [
        f"Degrees explain {_how_much(annd)} of the variation in {nouns(subject).partners}' mean "
        f"degree and {_how_much(clustering)} of that in clustering, whose mean is "
        f"{number(clustering['mean_observed'])} against "
        f"{number(clustering['mean_expected'])} expected."
    ]


def _without_outliers(first: pd.Series, second: pd.Series, subject: Subject) -> list[str]:
    """Said only where a few nodes change the verdict."""
    rows, words = (first, second), nouns(subject)
    shares = [row["explained_trimmed"] for row in rows]
    gains = [row["explained_trimmed"] - max(row["explained"], 0) for row in rows]
    if pd.isna(gains).any() or max(gains) < 0.15:
        return []
    return [
        f"Without the 2.5% of {words.nodes} that fit worst, the two shares are "
        f"{' and '.join(map(_share, shares))}."
    ]


def _how_much(row: pd.Series) -> str:
    return _share(row["explained"])


def _share(explained: float) -> str:
    return percent(round(explained, 4)) if explained >= 0.01 else "none"


def _times(row: pd.Series) -> str:
    return (
        f"{number(ratio(row['mean_observed'], row['mean_expected']).item())} times the expected one"
    )
