"""Each statistic of single nodes, observed and expected, beside the degree that it follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import UnsupportedError, reason
from nxtrade.kit import Array
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import Compared, compare_found
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.sampling import measure_samples
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.registry import defaults
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.studies.null_study.left_out import warn_of
from nxtrade.studies.null_study.question import Question, Statistics, registered

SAMPLES_FOR_A_MEAN = 20  # for a statistic that has no formula for its expected value


def against_degree(
    G: GraphLike,
    model: str | Ensemble | None = None,
    statistics: Statistics = None,
    seed: Seed = None,
    *,
    weight: str | None = "weight",
    **given: Any,
) -> pd.DataFrame:
    """The table of `compare`, with a column `degree`: the x axis of each statistic's figure.

    That is the degree in the statistic's denominator, or for cyclic and middleman clustering the
    product of in- and out-degree. By default the statistics are all that the model does not keep,
    and that read weights if and only if the model does. One that fails is named in a warning.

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
    network, ensemble, found = Question.of(model, statistics, given).on_graph(G, weight)
    failures: dict[str, str] = {}
    table = Trends.of(found, network).compare(network, ensemble, as_rng(seed), failures)
    warn_of("statistic", failures)
    return table


def is_of_nodes(found: FoundStatistic) -> bool:
    """Whether the statistic has one value a node."""
    return found.entry.labels is None and not hasattr(found.method, "labels")


def has_formula(found: FoundStatistic) -> bool:
    """Whether the statistic's expected value needs no samples."""
    return hasattr(found.method, "expected")


def compare_surviving(
    network: Network,
    ensemble: Ensemble,
    statistics: Sequence[FoundStatistic],
    samples: int,
    seed: Seed,
    failures: dict[str, str],
    exact: bool = True,
) -> list[Compared]:
    """Results of `compare` for the statistics that work. The others' reasons go into `failures`."""
    if not statistics:
        return []
    try:
        # Together, they share their samples and their triangles.
        return [compare_found(network, ensemble, statistics, samples, seed, exact=exact)]
    except Exception as error:
        if len(statistics) == 1:
            failures[statistics[0].entry.name] = reason(error)
            return []
    return [
        each
        for found in statistics
        for each in compare_surviving(network, ensemble, [found], samples, seed, failures, exact)
    ]


@dataclass(frozen=True)
class Trends:
    """Statistics with the degrees that they follow, looked up, so that a worker can use them."""

    statistics: Sequence[FoundStatistic]
    degrees: dict[str, list[FoundStatistic]]

    @classmethod
    def of(cls, statistics: Sequence[FoundStatistic], network: Network) -> "Trends":
        """Those of the statistics that have one value a node."""
        default = (defaults.DEGREE[network.directed],)
        by_node = [found for found in statistics if is_of_nodes(found)]
        names = {found.entry.name: found.entry.against or default for found in by_node}
        degrees = {name: registered(network, against) for name, against in names.items()}
        return cls(by_node, degrees)

    def compare(
        self, network: Network, ensemble: Ensemble, seed: Seed, failures: dict[str, str]
    ) -> pd.DataFrame:
        """The table of `against_degree`. The reason for leaving one out goes into `failures`."""
        network = network.remembering()
        exact = [each for each in self.statistics if has_formula(each) and not ensemble.sample_only]
        sampled = [each for each in self.statistics if each not in exact]
        compared = [
            *compare_surviving(network, ensemble, exact, 0, seed, failures),
            *compare_surviving(network, ensemble, sampled, SAMPLES_FOR_A_MEAN, seed, failures),
        ]
        if not compared:
            reasons = " ".join(dict.fromkeys(failures.values()))
            raise UnsupportedError(f"No statistic of single nodes is left to compare. {reasons}")
        table = pd.concat(each.table for each in compared)[["observed", "expected"]]
        names = table.index.unique("statistic")
        table.insert(0, "degree", np.concatenate([self._degree(name, network) for name in names]))
        table.attrs = {"model": ensemble.model, "against": self.against}
        return table

    @property
    def against(self) -> dict[str, str]:
        """Each statistic's degree, in words."""
        return {
            name: " × ".join(each.entry.name for each in factors)
            for name, factors in self.degrees.items()
        }

    def on_samples(
        self, ensemble: Ensemble, samples: int, exact: bool, seed: Seed, failures: dict[str, str]
    ) -> tuple[dict[str, Array], str | None]:
        """Each working statistic's degrees and values by sample and node; and the model's doubt."""
        working = [found for found in self.statistics if found.entry.name not in failures]
        links_only = not any(map(_may_read_weights, working))
        drawn = measure_samples(
            ensemble,
            partial(self._measure, working),
            samples,
            seed,
            exact=exact,
            links_only=links_only,
        )
        for _, reasons in drawn:
            failures |= reasons
        names = [found.entry.name for found in working if found.entry.name not in failures]
        stacks = {name: np.stack([values[name] for values, _ in drawn], axis=1) for name in names}
        return stacks, ensemble.doubt(links_only) if exact else None

    def _measure(
        self, statistics: Sequence[FoundStatistic], sample: Network
    ) -> tuple[dict[str, Array], dict[str, str]]:
        degrees, values, failures = {}, {}, {}
        for found in statistics:
            name = found.entry.name
            try:
                if (against := found.entry.against) not in degrees:
                    degrees[against] = self._degree(name, sample)
                values[name] = np.array([degrees[against], found.observed(sample)], float)
            except Exception as error:
                failures[name] = f"It fails on random graphs. {reason(error)}"
        return values, failures

    def _degree(self, name: str, network: Network) -> Array:
        factors = (each.observed(network) for each in self.degrees[name])
        return math.prod(factors, start=np.ones(network.n_nodes))


def _may_read_weights(found: FoundStatistic) -> bool:
    return found.entry.weighted or isinstance(found.method, PlainStatistic)


def join_kinds(first: pd.DataFrame, directed: pd.DataFrame | None = None) -> pd.DataFrame:
    """One table, indexed first by statistic, from those of the undirected and directed network."""
    if directed is None:
        return first
    names = {name: f"{name} (undirected)" for name in directed.index.unique("statistic")}
    table = pd.concat([first.rename(names, level="statistic"), directed])
    if "against" in first.attrs:
        against = {names.get(name, name): x for name, x in first.attrs["against"].items()}
        table.attrs = {"against": against | directed.attrs["against"]}
    return table
