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

FAR_Z = 5
MOST_FOR_FOUR_NODES = 30_000  # nodes and links
_SMALL = 5000  # counts are then too coarse for a fitted tail, and samples are cheap
_FOR_FITTED_TAILS = 250  # samples, which do for so few tests
_SMALLEST_GAP = 5  # instances, so that no headline hangs on one small node


class Motifs(NamedTuple):
    """The tests of motifs.

    Attributes:
        three, four: The results of `motifs`. Trade and large networks have none for four nodes.
        triangles: The rows of `three` for triangles. The other counts follow from theirs.
        leading: Those that are clearly too common, or else too rare; the clearest first.
        far_out: The one that lies furthest above the samples, whatever its q, if that is far.
        conclusive: Whether the samples were enough for a lone motif of three nodes to depart.
        evidence: The q of the first or, if no motif departs, the least q.
    """

    three: pd.DataFrame
    four: pd.DataFrame | None
    triangles: pd.DataFrame
    leading: pd.DataFrame
    far_out: pd.DataFrame
    conclusive: bool
    samples: int
    evidence: float
    cautions: list[str]


def applies(subject: Subject) -> bool:
    return subject.testable and not subject.network.two_mode


def study(subject: Subject) -> Motifs:
    network, samples = subject.network, subject.n_samples
    if subject.samples is None:
        samples = 2 * samples if subject.size < _SMALL else min(samples, _FOR_FITTED_TAILS)
    ensemble = nt.fit(network, defaults.method("motifs", network), weight=None)
    with warnings.catch_warnings(record=True) as caught:  # they belong beside the tables
        warnings.simplefilter("always", NxtradeWarning)
        three, four = nt.motifs(network, 3, ensemble, samples, subject.seed), None
        conclusive = not any(each.category is NxtradeWarning for each in caught)
        if three["z"].isna().all():
            raise UnsupportedError("Every network with these degrees has the same triangles.")
        if not subject.trade and subject.size <= MOST_FOR_FOUR_NODES:
            four = nt.motifs(network, 4, ensemble, samples, subject.seed)
    shapes = Family(network.directed, 3, mutual=True).motifs
    triangles = three[[len(set(map(frozenset, shapes[each].arcs))) == 3 for each in three.index]]
    leading = _leading(triangles)
    evidence = leading["q"].iloc[0] if len(leading) else three["q"].min()
    if leading.empty and evidence < LEVEL:
        evidence = math.nan
    cautions = [str(each.message) for each in caught if each.category is NxtradeWarning]
    excess = triangles["observed"] - triangles["mean"]
    far_out = triangles[(triangles["z"] > FAR_Z) & (excess >= _SMALLEST_GAP)].nlargest(1, "z")
    return Motifs(three, four, triangles, leading, far_out, conclusive, samples, evidence, cautions)


def _leading(triangles: pd.DataFrame) -> pd.DataFrame:
    gap = (triangles["observed"] - triangles["mean"]).abs()
    clear = triangles[(triangles["q"] < LEVEL) & (gap >= _SMALLEST_GAP)].dropna(subset="z")
    if (clear["z"] > 0).any():
        return clear[clear["z"] > 0].sort_values("z", ascending=False)
    return clear.sort_values("z")
