"""Is a two-mode network more nested than its degrees make it?"""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.network import Network
from nxtrade.nulls.comparison import compare_found
from nxtrade.nulls.sampling import measure_samples
from nxtrade.nulls.statistics import find_statistic
from nxtrade.registry import defaults
from nxtrade.studies.overview.subject import Subject


class Nestedness(NamedTuple):
    """The one row of `compare`, its p, and one of the random networks."""

    test: pd.DataFrame
    evidence: float
    example: Network


def applies(subject: Subject) -> bool:
    return subject.network.two_mode and subject.testable


def study(subject: Subject) -> Nestedness:
    ensemble = nt.fit(subject.network.to_undirected(), weight=None)
    found = find_statistic(nt.registry.statistics.built_in(defaults.NESTEDNESS), ensemble.network)
    test, _ = compare_found(
        ensemble.network, ensemble, [found], subject.n_samples, subject.seed, formulas=False
    )
    [example] = measure_samples(ensemble, lambda sample: sample, 1, subject.seed)
    return Nestedness(test.droplevel("node"), test["p"].iloc[0], example)
