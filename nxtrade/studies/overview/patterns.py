"""Triads, graphlets and brokers against the models that keep degrees and reciprocity."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade import catalogue, registry
from nxtrade.errors import LimitError
from nxtrade.graphlets import positions
from nxtrade.kit import (
    Array,
    Entry,
    Expectation,
    Network,
    Statistic,
    count_orbits,
    expect_orbits,
    ratio,
)
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.studies.null_study.question import registered
from nxtrade.studies.overview import sampling
from nxtrade.studies.overview.subject import Subject

_MOST_CLASSES_FOR_EXACT_TRIADS = 1000  # their time grows with the cube


def whole_network_statistics(network: Network) -> list[FoundStatistic]:
    """The registered binary statistics of the whole network, but for the graphlets."""
    entries = registry.statistics.entries(network.directed)
    names = [entry.name for entry in entries if not entry.weighted and entry.name != "graphlets"]
    return [each for each in registered(network, names) if each.entry.labels is not None]


def whole_network(subject: Subject) -> pd.DataFrame:
    """Those statistics, by model and label."""
    found = whole_network_statistics(subject.network)
    if len(subject.ensemble.expectation().sizes) > _MOST_CLASSES_FOR_EXACT_TRIADS:
        found = [
            replace(each, method=_BySamples(each.method)) if each.entry.name == "triads" else each
            for each in found
        ]
    return _under_models(subject, subject.network, found, sampling.of_triads)


def graphlets_and_brokers(subject: Subject) -> pd.DataFrame:
    """The backbone's graphlet counts, and the count at broker orbits of each node that has three
    partners, which a broker needs. The two share their samples."""
    network = subject.backbone
    able = np.flatnonzero(network.to_undirected().out_degrees >= 3)
    found = registered(network, ["graphlets"])
    if len(able):
        orbits = catalogue.BROKER if network.directed else positions.UNDIRECTED["broker"]
        method = _Brokerage(able, np.array(orbits))
        entry = Entry("brokerage", method, labels=[network.nodes[node] for node in able.tolist()])
        found.append(FoundStatistic(entry, method))
    return _under_models(subject, network, found, sampling.of_graphlets)


def rho(observed: float, expected: float) -> float:
    """Reciprocity beyond a model's: 0 if it is as expected, and 1 if every arc is returned."""
    return (observed - expected) / (1 - expected) if expected < 1 - 1e-7 else math.nan


@dataclass(frozen=True)
class _BySamples:
    """A statistic whose expected value is left to the mean of the samples."""

    method: Statistic

    def observed(self, network: Network, /) -> Array:
        return self.method.observed(network)

    def expected(self, pairs: Expectation, /) -> Array:
        raise LimitError("The exact value would take long.")


@dataclass(frozen=True)
class _Brokerage:
    nodes: Array
    orbits: Array

    def observed(self, network: Network, /) -> Array:
        return count_orbits(network)[np.ix_(self.nodes, self.orbits)].sum(axis=1)

    def expected(self, pairs: Expectation, /) -> Array:
        return expect_orbits(pairs)[np.ix_(self.nodes, self.orbits)].sum(axis=1)


def _under_models(
    subject: Subject, network: Network, found: list[FoundStatistic], work: sampling.Work
) -> pd.DataFrame:
    models = ("dbcm", "rcm") if network.directed else ("ubcm",)
    tables = {
        name: sampling.significance(subject, network.remember(nt.fit, name), found, work)
        for name in models
    }
    table = pd.concat(tables, names=["model"]).rename_axis(index={"node": "label"})
    table.insert(2, "ratio", ratio(table["observed"], table["expected"].round(6)))
    return table
