"""The study of one network: its nodes, their summaries, and statistics of the whole."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import (
    LimitError,
    UnsupportedError,
    all_that_work,
    caution,
    collect_cautions,
    with_cautions,
)
from nxtrade.kit import Array, HasExpected, implements
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import Comparison, Statistics
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike
from nxtrade.nulls.monte_carlo import no_verdict
from nxtrade.nulls.sampling import NullSamples
from nxtrade.nulls.statistics import ResolvedStatistic, find_statistic
from nxtrade.studies.null_study.summary import FEWEST_SAMPLES, Intervals, stacked, summary_of

SAMPLES_FOR_A_RANGE = 119  # the third from each end then bounds exactly 95%
SAMPLES_FOR_A_TEST = 500
SAMPLES_FOR_A_MEAN = 20  # for a statistic that has no formula for its expected value


class Tables(NamedTuple):
    """What a model explains of one network. A table is None if no statistic belongs in it.

    Each table has the study's warnings in `attrs["cautions"]`.

    Attributes:
        nodes: By statistic and node: `degree`, `observed` and `expected`.
        summary: By statistic and measure: its `value` and the number of `nodes` used; its `median`
            and 95% range from `low` to `high` over samples; and whether it `departs`, which means
            that it lies outside that range, and far enough from the median to matter.
        whole: The table of `compare` for statistics of the whole network.
    """

    nodes: pd.DataFrame | None
    summary: pd.DataFrame | None
    whole: pd.DataFrame | None


@dataclass(frozen=True)
class StudyConfig:
    """The keywords of `run` that say what to study and how."""

    model: ModelLike | Ensemble | None = None
    statistics: Statistics = None
    options: Mapping[str, Any] = field(default_factory=dict)
    samples: int | None = None
    exact: bool = True
    intervals: Intervals = "range"

    def __post_init__(self) -> None:
        if self.samples not in (None, 0):
            check_count(self.samples, "samples, unless 0,", FEWEST_SAMPLES)
        check_choice(self.intervals, "kind of intervals", ("range", "paper"))

    def prepare(self, G: GraphLike, weight: str | None) -> tuple[Study, Comparison]:
        """The study of graphs like `G`, and the model fitted to `G`."""
        comparison = Comparison.of(G, self.model, self.statistics, weight, self.options)
        network, ensemble, chosen = comparison.network, comparison.ensemble, comparison.statistics
        if self.statistics is None:
            sizes = {name for each in chosen for name in each.entry.against}
            sizes |= {registry.defaults.TOTAL_STRENGTH, *ensemble.entry.keeps}
            alike = (each for each in chosen if each.entry.weighted == ensemble.entry.weighted)
            chosen = [each for each in alike if each.name not in sizes]
        default = (registry.defaults.DEGREE[network.directed],)
        degrees = {
            each.name: [find_statistic(name, network) for name in each.entry.against or default]
            for each in chosen
            if each.by_node
        }
        return Study(chosen, degrees, self.samples, self.exact, self.intervals), comparison


@with_cautions
def against_degree(
    G: GraphLike,
    model: str | Ensemble | None = None,
    statistics: Statistics = None,
    seed: Seed = None,
    *,
    weight: str | None = "weight",
    **options: Any,
) -> pd.DataFrame:
    """Give each node's observed and expected statistics beside its degree.

    The arguments are those of `compare`. By default the statistics are all that the model does not
    keep, and they read weights if the model does. One that fails is left out, with a warning.

    Returns:
        A table by (statistic, node), with `degree`, `observed` and `expected`. `degree` is the x
        axis of the statistic's figure: the degree in its denominator, or for cyclic and middleman
        clustering the product of in- and out-degree. `attrs["against"]` names it.

    See Also:
        `summarise` reduces the table to means and correlations. `of_graph` also gives their ranges.

    Examples:
        >>> import networkx as nx
        >>> against_degree(nx.path_graph(4)).loc["annd"].round(6)
              degree  observed  expected
        node
        0        1.0       2.0       2.0
        1        2.0       1.5       1.5
        2        2.0       1.5       1.5
        3        1.0       2.0       2.0
    """
    study, fitted = StudyConfig(model, statistics, options, 0).prepare(G, weight)
    if not study.degrees:
        raise UnsupportedError("No statistic of single nodes is left to compare.")
    by_node = [each for each in study.statistics if each.by_node]
    nodes = replace(study, statistics=by_node).tables(fitted.network, fitted.ensemble, seed).nodes
    assert nodes is not None
    return nodes


@with_cautions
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
    **options: Any,
) -> Tables:
    """Study how much of one graph, of any kind, a null model explains.

    The arguments are those of `run`, and `weight` is the edge attribute that holds weights.

    Returns:
        The tables `nodes`, `summary` and `whole`. See `Tables`.

    See Also:
        `run` repeats this study for every year and product of a flow table.

    Examples:
        >>> import networkx as nx
        >>> summary = of_graph(nx.karate_club_graph(), seed=0).summary
        >>> bool(summary.loc[("clustering", "mean_observed"), "departs"])
        True
    """
    config = StudyConfig(model, statistics, options, samples, exact, intervals)
    study, fitted = config.prepare(G, weight)
    return study.tables(fitted.network, fitted.ensemble, seed)


@dataclass(frozen=True)
class Study:
    """Statistics that are looked up, so that a worker can compute them without any registry.

    Attributes:
        degrees: For each statistic of single nodes, the degrees whose product is its x axis.
    """

    statistics: Sequence[ResolvedStatistic]
    degrees: Mapping[str, Sequence[ResolvedStatistic]]
    samples: int | None
    exact: bool
    intervals: Intervals

    def tables(self, network: Network, ensemble: Ensemble, seed: Seed) -> Tables:
        """The tables of one network. A statistic that fails is left out, with a caution."""
        fixed_seed = int(as_rng(seed).integers(2**63))  # the same for every attempt

        def attempt(names: list[str]) -> Tables:
            chosen = [each for each in self.statistics if each.name in names]
            return self._tables(Comparison(network.remembering(), ensemble, chosen), fixed_seed)

        return all_that_work("statistic", [each.name for each in self.statistics], attempt)

    def _tables(self, comparison: Comparison, seed: int) -> Tables:
        rng, nodes, summary, whole = as_rng(seed), None, None, None
        if by_node := [each for each in comparison.statistics if each.by_node]:
            of_nodes = replace(comparison, statistics=by_node)
            nodes = self._nodes(of_nodes, rng)
            summary = self._summary(of_nodes, nodes, rng)
        if others := [each for each in comparison.statistics if not each.by_node]:
            samples = SAMPLES_FOR_A_TEST if self.samples is None else self.samples
            whole = replace(comparison, statistics=others).table(samples, rng, self.exact)
            whole = whole.rename_axis(["statistic", "label"])
        return Tables(nodes, summary, whole)

    def _nodes(self, comparison: Comparison, seed: Seed) -> pd.DataFrame:
        network, ensemble, parts = comparison.network, comparison.ensemble, []
        statistics = [] if ensemble.sample_only else comparison.statistics
        by_formula = [each for each in statistics if implements(each.method, HasExpected)]
        sampled = [each for each in comparison.statistics if each not in by_formula]
        try:
            if by_formula:
                parts.append(replace(comparison, statistics=by_formula).table())
        except LimitError:  # too large for a formula, so the sample mean stands in
            sampled = list(comparison.statistics)
        if sampled:
            with collect_cautions():  # they are about tests, and only the mean is used
                parts.append(
                    replace(comparison, statistics=sampled).table(SAMPLES_FOR_A_MEAN, seed)
                )
        table = pd.concat(parts)[["observed", "expected"]]
        names = table.index.unique("statistic")
        table.insert(0, "degree", np.concatenate([self._degree(name, network) for name in names]))
        against = {name: " × ".join(each.name for each in self.degrees[name]) for name in names}
        table.attrs = {"model": ensemble.model, "against": against}
        return table

    def _summary(self, comparison: Comparison, nodes: pd.DataFrame, seed: Seed) -> pd.DataFrame:
        statistics, sampled, is_test = comparison.statistics, dict[str, Array](), False
        count = SAMPLES_FOR_A_RANGE if self.samples is None else self.samples
        if count and self.intervals == "range":
            samples = NullSamples.of(
                comparison.ensemble,
                count,
                seed,
                network=comparison.network,
                exact=self.exact and comparison.ensemble.can_test_exactly(comparison.network),
                links_only=not any(each.entry.weighted for each in statistics),
            )
            values = np.stack(samples.map(partial(self._measure, statistics)), axis=2)
            sampled = dict(zip((each.name for each in statistics), values, strict=True))
            is_test = samples.exact and not samples.caveat
            if samples.caveat:
                caution(no_verdict(samples.caveat))
        parts = {
            name: summary_of(rows, sampled.get(name), self.intervals, is_test)
            for name, rows in nodes.groupby("statistic", sort=False)
        }
        return stacked(parts, ["statistic"])

    def _measure(self, statistics: Sequence[ResolvedStatistic], sample: Network) -> Array:
        """For each statistic, the nodes' degrees and values."""
        rows = [[self._degree(each.name, sample), each.on_sample(sample)] for each in statistics]
        return np.array(rows, float)

    def _degree(self, name: str, network: Network) -> Array:
        factors = (each.observed(network) for each in self.degrees[name])
        return math.prod(factors, start=np.ones(network.n_nodes))
