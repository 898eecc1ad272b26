"""Motifs against random networks with the same degrees and mutual links."""

import math
import warnings
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.catalogue import Family
from nxtrade.errors import NxtradeWarning, UnsupportedError
from nxtrade.registry import defaults
from nxtrade.studies.overview.subject import Subject

MOST_FOR_FOUR_NODES = 30_000  # nodes and links
_SMALL = 5000  # counts are then too coarse for a fitted tail, and samples are cheap
_SMALLEST_GAP = 5  # instances, so that no headline hangs on one small node


class Motifs(NamedTuple):
    """The tests of motifs.

    Attributes:
        three, four: The results of `motifs`. Trade and large networks have none for four nodes.
        headline: The id of the clearest motif among the triangles, or None if none departs.
        evidence: Its q.
    """

    three: pd.DataFrame
    four: pd.DataFrame | None
    samples: int
    headline: int | None
    evidence: float
    cautions: list[str]


def applies(subject: Subject) -> bool:
    return subject.testable and not subject.network.two_mode


def study(subject: Subject) -> Motifs:
    network, samples = subject.network, subject.n_samples
    if subject.samples is None and subject.size < _SMALL:
        samples *= 2
    ensemble = nt.fit(network, defaults.method("motifs", network), weight=None)
    with warnings.catch_warnings(record=True) as caught:  # they belong beside the tables
        warnings.simplefilter("always", NxtradeWarning)
        three, four = nt.motifs(network, 3, ensemble, samples, subject.seed), None
        if three["z"].isna().all():
            raise UnsupportedError("Every network with these degrees has the same triangles.")
        if not subject.trade and subject.size <= MOST_FOR_FOUR_NODES:
            four = nt.motifs(network, 4, ensemble, samples, subject.seed)
    headline = _headline(three, bool(network.directed))
    evidence = three["q"].min() if headline is None else three.at[headline, "q"]
    if headline is None and evidence < LEVEL:
        evidence = math.nan
    cautions = [str(each.message) for each in caught if each.category is NxtradeWarning]
    return Motifs(three, four, samples, headline, evidence, cautions)


def _headline(table: pd.DataFrame, directed: bool) -> int | None:
    """Given the degrees, the counts of open triads follow from those of the triangles."""
    shapes = Family(directed, 3, mutual=True).motifs
    closed = table[[len(set(map(frozenset, shapes[each].arcs))) == 3 for each in table.index]]
    gap = (closed["observed"] - closed["mean"]).abs()
    z = closed["z"][(closed["q"] < LEVEL) & (gap >= _SMALLEST_GAP)].dropna()
    if z.empty:
        return None
    return int(z.idxmax() if z.max() > 0 else z.idxmin())
