"""On each side of a two-mode network, the pairs that share more than their degrees explain."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.studies.overview.subject import Subject


class Side(NamedTuple):
    """A validated projection, its links by rising p, and the number of pairs tested."""

    graph: nx.Graph
    links: pd.DataFrame
    pairs: int


class Projections(NamedTuple):
    """Both sides, and the least q of either, doubled because there are two."""

    sides: list[Side]
    evidence: float


def applies(subject: Subject) -> bool:
    return subject.network.two_mode and subject.testable


def study(subject: Subject) -> Projections:
    sides = []
    for side in 0, 1:
        graph = nt.validated_projection(subject.network, side)
        rows = [{"source": u, "target": v, **facts} for u, v, facts in graph.edges(data=True)]
        links = pd.DataFrame(rows, columns=["source", "target", "shared", "expected", "p", "q"])
        pairs = len(graph) * (len(graph) - 1) // 2
        sides.append(Side(graph, links.sort_values("p", kind="stable", ignore_index=True), pairs))
    least = np.min([q for each in sides for q in each.links["q"]], initial=0.5)
    return Projections(sides, 2 * least)
