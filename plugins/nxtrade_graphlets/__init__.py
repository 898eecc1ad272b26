"""The built-in graphlet counters, and the statistic of motifs."""

from __future__ import annotations

from nxtrade import kit
from nxtrade.catalogue import Family
from nxtrade.kit import Entry, hookimpl


@hookimpl
def nxtrade_graphlet_counters() -> list[Entry]:
    """The first counter that declares a family is its default, so the oracle stays last."""
    return [
        Entry(
            "equations",
            "nxtrade_graphlets.equations:Equations",
            summary="Solves for the counts from sums over links and triangles; compiled, parallel",
        ),
        Entry(
            "five",
            "nxtrade_graphlets.five_nodes:Five",
            summary="The 73 orbits of up to five nodes, from the pieces of each pattern",
            directed=False,
        ),
        Entry(
            "edges",
            "nxtrade_graphlets.edge_orbits:Edges",
            summary="The orbits of links, from sums over triangles and squares",
        ),
        Entry(
            "enumeration",
            "nxtrade_graphlets.enumeration:Enumeration",
            summary="Follows the definition literally; slow, for checking other counters",
        ),
    ]


@hookimpl
def nxtrade_statistics() -> list[Entry]:
    motifs = Entry(
        "motifs",
        "nxtrade_graphlets:Motifs",
        summary="Number of each motif of `size` nodes, by mfinder's id",
        options={"size": int},
        labels=_motif_ids,
    )
    return [motifs]


def _motif_ids(directed: bool, size: int = 3) -> list[int]:
    return list(Family(directed, size, mutual=True).motifs)


class Motifs:
    """The motif counts as a statistic of the whole network."""

    def observed(self, network: kit.Network, /, size: int = 3) -> kit.Array:
        return kit.count_motifs(network, size)

    def expected(self, pairs: kit.Expectation, /, size: int = 3) -> kit.Array:
        return kit.expect_motifs(pairs, size)
