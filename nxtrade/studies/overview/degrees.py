"""What degrees explain, of single nodes and of the whole network."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade._utils.seeds import as_rng
from nxtrade.errors import LimitError
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.statistics import FoundStatistic, find_statistic
from nxtrade.registry import defaults
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.studies.null_study import against_degree, summarise
from nxtrade.studies.null_study.left_out import each_that_works, warn_of
from nxtrade.studies.null_study.one_network import SAMPLES_FOR_A_RANGE, Plan, Sampling
from nxtrade.studies.null_study.summary import FEWEST_SAMPLES
from nxtrade.studies.null_study.trends import compare_surviving
from nxtrade.studies.overview.subject import Subject

MOST_FOR_PLAIN_FUNCTIONS = 20_000  # nodes and links; each sample must become a networkx graph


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
        evidence: Its p.
    """

    trends: Trends
    of_nodes: pd.DataFrame
    whole: pd.DataFrame
    headline: pd.Series | None
    evidence: float
    cautions: list[str]


def applies(subject: Subject) -> bool:
    """In a two-mode network, the main statistics would mostly tell the two sides apart."""
    added = any(subject.added(registry.statistics))
    return subject.testable and (added or not subject.network.two_mode)


def study(subject: Subject) -> Degrees:
    network, ensemble = subject.network, subject.ensemble
    headline = defaults.RECIPROCITY if network.directed else defaults.ASSORTATIVITY
    names = [] if network.two_mode else [headline, defaults.ASSORTATIVITY, defaults.TRANSITIVITY]
    whole = [registry.statistics.built_in(name) for name in names]
    found = statistics_for(subject, weighted=False, more=whole)
    trends = trends_of(subject, ensemble, found)

    failures: dict[str, str] = {}
    by_node = list(trends.nodes.index.unique("statistic"))
    working = [
        each for each in found if each.entry.name in by_node or each.entry.labels is not None
    ]
    compared = compare_surviving(
        network, ensemble, working, subject.n_samples, subject.seed, failures
    )
    warn_of("statistic", failures)
    tests = pd.concat(each.table for each in compared)
    of_nodes = tests.index.get_level_values("statistic").isin(by_node)
    row = tests[tests.index.isin(whole[:1], "statistic")].dropna(subset="p")
    first = row.iloc[0] if len(row) else None
    return Degrees(
        trends,
        tests[of_nodes].sort_values("p", kind="stable"),
        tests[~of_nodes].rename_axis(["statistic", "label"]),
        first,
        math.nan if first is None else first["p"],
        [caution for each in compared for caution in each.cautions.values()],
    )


def main_statistics(network: Network, weighted: bool = False) -> list[str]:
    """Neighbours' size and, where there can be triangles, clustering."""
    names = defaults.NODE_STATISTICS[bool(network.directed), weighted]
    return list(names[:1] if network.two_mode else names)


def statistics_for(
    subject: Subject, weighted: bool, more: Iterable[str] = ()
) -> list[FoundStatistic]:
    """The main statistics, `more`, and those that plugins add."""
    added = [each.name for each in subject.added(registry.statistics) if each.weighted == weighted]
    names = dict.fromkeys([*main_statistics(subject.network, weighted), *more, *added])
    return list(each_that_works("statistic", names, partial(_find, subject)).values())


def trends_of(subject: Subject, ensemble: Ensemble, found: list[FoundStatistic]) -> Trends:
    """Those of the statistics that have one value a node, with ranges for their summaries."""
    network = ensemble.network
    samples = int(np.clip(subject.n_samples // 4, FEWEST_SAMPLES, SAMPLES_FOR_A_RANGE))
    plan = Plan.of(found, network, Sampling(samples))
    (nodes, summary, _), troubles = Plan(plan.trends, [], plan.sampling).apply(
        network, ensemble, as_rng(subject.seed)
    )
    troubles.warn()
    assert nodes is not None
    assert summary is not None
    main = main_statistics(network, ensemble.entry.weighted)
    varied = [name for name in main if name in nodes.index and nodes.loc[name, "observed"].any()]
    return Trends(nodes, summary, varied, samples)


def in_brief(network: Network) -> dict[str, float]:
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


def _find(subject: Subject, name: str) -> FoundStatistic:
    plain = isinstance(registry.statistics[name], PlainStatistic)
    if plain and subject.size > MOST_FOR_PLAIN_FUNCTIONS and subject.samples is None:
        raise LimitError("It is a plain function, and the network is large. Pass --samples N.")
    return find_statistic(name, subject.network, subject.given)
