"""The study of one network: its nodes, their summaries, and statistics of the whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import UnsupportedError, caution
from nxtrade.kit import Array, Rng
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import no_verdict
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.studies.null_study.left_out import warn_of
from nxtrade.studies.null_study.question import Question, Statistics
from nxtrade.studies.null_study.summary import FEWEST_SAMPLES, Intervals, stacked, summary_of
from nxtrade.studies.null_study.trends import Trends, compare_surviving, is_of_nodes

SAMPLES_FOR_A_RANGE = 119  # the third from each end then bounds exactly 95%
SAMPLES_FOR_A_TEST = 500


class Tables(NamedTuple):
    """What a model explains of one network. A table is None if no statistic belongs in it.

    Attributes:
        nodes: By statistic and node: `degree`, `observed` and `expected`.
        summary: By statistic and measure: its `value` and the number of `nodes` used; its `median`
            and 95% range from `low` to `high` over samples; and whether it `departs` from that,
            which only exact samples can tell.
        whole: The table of `compare` for statistics of the whole network.
    """

    nodes: pd.DataFrame | None
    summary: pd.DataFrame | None
    whole: pd.DataFrame | None


@dataclass
class Troubles:
    """What a worker has to tell the user: why statistics failed, and cautions on the tests."""

    failures: dict[str, str] = field(default_factory=dict)
    cautions: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: Troubles) -> Troubles:
        """The first caution on each subject stands for the others."""
        return Troubles(self.failures | other.failures, other.cautions | self.cautions)

    def warn(self) -> None:
        """Tell the user."""
        warn_of("statistic", self.failures)
        for text in self.cautions.values():
            caution(text)


@dataclass(frozen=True)
class Sampling:
    """The keywords of `run` that say how to sample."""

    samples: int | None = None
    exact: bool = True
    intervals: Intervals = "range"

    def __post_init__(self) -> None:
        if self.samples not in (None, 0):
            check_count(self.samples, "samples, unless 0,", FEWEST_SAMPLES)
        check_choice(self.intervals, "kind of intervals", ("range", "paper"))

    @property
    def for_ranges(self) -> int:
        """The number of samples for summaries."""
        if self.intervals == "paper":
            return 0
        return SAMPLES_FOR_A_RANGE if self.samples is None else self.samples

    @property
    def for_tests(self) -> int:
        """The number of samples for statistics of the whole network."""
        return SAMPLES_FOR_A_TEST if self.samples is None else self.samples


def of_graph(
    G: GraphLike,
    model: str | Ensemble | None = None,
    statistics: Statistics = None,
    samples: int | None = None,
    seed: Seed = None,
    *,
    exact: bool = True,
    intervals: Intervals = "range",
    weight: str | None = "weight",
    **given: Any,
) -> Tables:
    """The study of `run`, which explains the arguments, for one graph of any kind.

    Examples:
        >>> import networkx as nx
        >>> summary = of_graph(nx.karate_club_graph(), seed=0).summary
        >>> bool(summary.loc[("clustering", "mean_observed"), "departs"])
        True
    """
    sampling = Sampling(samples, exact, intervals)
    network, ensemble, found = Question.of(model, statistics, given).on_graph(G, weight)
    tables, troubles = Plan.of(found, network, sampling).apply(network, ensemble, as_rng(seed))
    troubles.warn()
    return tables


@dataclass(frozen=True)
class Plan:
    """The statistics, looked up so that a worker can use them."""

    trends: Trends
    whole: list[FoundStatistic]
    sampling: Sampling

    @classmethod
    def of(cls, statistics: list[FoundStatistic], example: Network, sampling: Sampling) -> Plan:
        """The plan for networks of the example's kind."""
        whole = [found for found in statistics if not is_of_nodes(found)]
        return cls(Trends.of(statistics, example), whole, sampling)

    def apply(self, network: Network, ensemble: Ensemble, rng: Rng) -> tuple[Tables, Troubles]:
        """The tables of one network."""
        network, failures, sampling = network.remembering(), dict[str, str](), self.sampling
        nodes = summary = doubt = None
        if self.trends.statistics:
            nodes = self.trends.compare(network, ensemble, rng, failures)
            drawn, exact = dict[str, Array](), sampling.exact and ensemble.can_test_exactly(network)
            if samples := sampling.for_ranges:
                drawn, doubt = self.trends.on_samples(ensemble, samples, exact, rng, failures)
            nodes = nodes.drop(list(failures), level="statistic", errors="ignore")
            parts = {
                name: summary_of(rows, drawn.get(name), sampling.intervals, exact and not doubt)
                for name, rows in nodes.groupby("statistic", sort=False)
            }
            summary = stacked(parts, ["statistic"])
        tests = compare_surviving(
            network, ensemble, self.whole, sampling.for_tests, rng, failures, sampling.exact
        )
        if nodes is None and not tests:
            raise UnsupportedError(f"No statistic is left. {' '.join(failures.values())}")
        tables = [each.table for each in tests]
        whole = pd.concat(tables).rename_axis(["statistic", "label"]) if tests else None
        cautions = no_verdict(doubt)
        for each in tests:
            cautions |= each.cautions
        return Tables(nodes, summary, whole), Troubles(failures, cautions)
