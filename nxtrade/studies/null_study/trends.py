"""Each statistic of single nodes, observed and expected, beside the degree that it follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed
from nxtrade.errors import UnsupportedError, reason
from nxtrade.kit import Entry
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import choose_statistics, compare_found
from nxtrade.nulls.ensemble import Ensemble, as_ensemble
from nxtrade.nulls.statistics import FoundStatistic, StatisticLike, find_statistic
from nxtrade.studies.null_study.left_out import each_that_works, warn_of

SAMPLES_FOR_A_MEAN = 20  # for a statistic that has no formula for its expected value


def against_degree(
    G: GraphLike,
    model: str | Ensemble | None = None,
    statistics: Iterable[StatisticLike] | None = None,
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
    network = Network.from_graph(G, weight)
    ensemble = as_ensemble(network, model, **given)
    network = network.reordered(ensemble.nodes).remembering()
    if statistics is None:
        found = registered(network, node_statistics(ensemble.entry, network.directed))
    else:
        found = choose_statistics(statistics, network, ensemble)
    table = Trends.of(found, network).compare(network, ensemble, seed)
    warn_of("statistic", table.attrs.pop("failures"))
    return table


def node_statistics(model: Entry, directed: bool) -> list[str]:
    """The names of the registered statistics that the model could explain and does not keep."""
    entries = registry.statistics.entries(directed)
    sizes = {name for entry in entries for name in entry.against} | {"total_strength", *model.keeps}
    return [
        entry.name
        for entry in entries
        if entry.labels is None and entry.weighted == model.weighted and entry.name not in sizes
    ]


def registered(network: Network, names: Iterable[str]) -> list[FoundStatistic]:
    """Look up statistics that nobody asked for by name, so that a broken one costs a warning."""
    return [*each_that_works("statistic", names, partial(find_statistic, network=network)).values()]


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
) -> list[pd.DataFrame]:
    """Tables of `compare` for the statistics that work. The others' reasons go into `failures`."""
    if not statistics:
        return []
    try:
        # Together, they share their samples and their triangles.
        return [compare_found(network, ensemble, statistics, samples, seed)]
    except Exception as error:
        if len(statistics) == 1:
            failures[statistics[0].entry.name] = reason(error)
            return []
    return [
        table
        for found in statistics
        for table in compare_surviving(network, ensemble, [found], samples, seed, failures)
    ]


@dataclass(frozen=True)
class Trends:
    """Statistics with the degrees that they follow, looked up, so that a worker can use them."""

    statistics: Sequence[FoundStatistic]
    degrees: dict[str, list[FoundStatistic]]

    @classmethod
    def of(cls, statistics: Sequence[FoundStatistic], network: Network) -> "Trends":
        """Those of the statistics that have one value a node."""
        default = ("total_degree" if network.directed else "degree",)
        by_node = [found for found in statistics if found.entry.labels is None]
        names = {found.entry.name: found.entry.against or default for found in by_node}
        degrees = {name: registered(network, against) for name, against in names.items()}
        return cls(by_node, degrees)

    def compare(self, network: Network, ensemble: Ensemble, seed: Seed) -> pd.DataFrame:
        """The table of `against_degree`, with `attrs["failures"]`."""
        network, failures = network.remembering(), dict[str, str]()
        exact = [each for each in self.statistics if has_formula(each) and not ensemble.sample_only]
        sampled = [each for each in self.statistics if each not in exact]
        tables = [
            *compare_surviving(network, ensemble, exact, 0, seed, failures),
            *compare_surviving(network, ensemble, sampled, SAMPLES_FOR_A_MEAN, seed, failures),
        ]
        if not tables:
            reasons = " ".join(dict.fromkeys(failures.values()))
            raise UnsupportedError(f"No statistic of single nodes is left to compare. {reasons}")
        table = pd.concat(tables)[["observed", "expected"]]
        names = table.index.unique("statistic")
        ones = np.ones(network.n_nodes)
        factors = ([ones, *(each.observed(network) for each in self.degrees[n])] for n in names)
        table.insert(0, "degree", np.concatenate([np.prod(each, axis=0) for each in factors]))
        against = {n: " × ".join(each.entry.name for each in self.degrees[n]) for n in names}
        table.attrs = {"model": ensemble.model, "against": against, "failures": failures}
        return table


def join_kinds(first: pd.DataFrame, directed: pd.DataFrame | None = None) -> pd.DataFrame:
    """One table from those of the undirected and the directed network."""
    if directed is None:
        return first
    names = {name: f"{name} (undirected)" for name in directed.attrs["against"]}
    table = pd.concat([first.rename(names, level="statistic"), directed])
    against = {names.get(name, name): x for name, x in first.attrs["against"].items()}
    table.attrs = {
        "against": against | directed.attrs["against"],
        "failures": first.attrs.get("failures", {}) | directed.attrs.get("failures", {}),
    }
    return table
