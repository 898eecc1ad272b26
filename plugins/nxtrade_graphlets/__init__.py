"""The built-in graphlet counters, and the statistics of motifs."""

from __future__ import annotations

from typing import Any

from nxtrade import kit
from nxtrade.catalogue import Family, Graphlet, look_up_motif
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
    participation = Entry(
        "participation",
        "nxtrade_graphlets:Participation",
        summary="Number of instances of one `motif` that a node belongs to",
        options={"motif": str, "size": int},
        on_request=True,
    )
    return [motifs, participation]


def _motif_ids(directed: bool, size: int = 3) -> list[int]:
    return list(Family(directed, size, mutual=True).motifs)


class Motifs:
    """The motif counts as a statistic of the whole network."""

    def observed(self, network: kit.Network, /, size: int = 3) -> kit.Array:
        return kit.count_motifs(network, size)

    def expected(self, pairs: kit.Expectation, /, size: int = 3) -> kit.Array:
        return kit.expect_motifs(pairs, size)


class Participation:
    """The instances of one motif that each node belongs to: the sum of the motif's orbits."""

    def observed(self, network: kit.Network, /, **options: Any) -> kit.Array:
        motif = _chosen_motif(network.directed, **options)
        orbits = kit.count_orbits(network, motif.size, mutual=True)
        return orbits[:, sorted(set(motif.orbits))].sum(axis=1)

    def expected(self, pairs: kit.Expectation, /, **options: Any) -> kit.Array:
        motif = _chosen_motif(pairs.directed, **options)
        orbits = kit.expect_orbits(pairs, motif.size, mutual=True)
        return orbits[:, sorted(set(motif.orbits))].sum(axis=1)


def _chosen_motif(directed: bool, motif: Any = None, size: int | None = None) -> Graphlet:
    if motif is None:
        motif = "feed-forward loop" if directed else "triangle"
    return look_up_motif(motif, directed, size)
