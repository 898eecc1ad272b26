import json

import networkx as nx
import pytest

from nxtrade import catalogue


def test_equals_the_published_numbering(shared):
    published = json.loads((shared / "reference/graphlets.json").read_text())
    assert [
        (g["graphlet"], tuple(map(tuple, g["arcs"])), tuple(g["orbits"])) for g in published
    ] == [*catalogue.DIRECTED]


@pytest.mark.parametrize("directed", [True, False])
def test_orbits_are_those_of_the_automorphisms(directed):
    for graphlet in catalogue.graphlets(directed):
        G = (nx.DiGraph if directed else nx.Graph)(graphlet.arcs)
        maps = list(nx.vf2pp_all_isomorphisms(G, G))
        for node in G:
            same_orbit = {other for other in G if graphlet.orbits[other] == graphlet.orbits[node]}
            assert {each[node] for each in maps} == same_orbit


def test_positions_follow_the_shape_of_the_paw():
    roots = catalogue.rooted()
    for orbits, degree in (catalogue.PERIPHERY, 1), (catalogue.CORE, 2), (catalogue.BROKER, 3):
        assert {nx.DiGraph(roots[orbit].arcs).degree(0) for orbit in orbits} == {degree}
    assert {nx.DiGraph(roots[o].arcs).in_degree(0) for o in catalogue.IMPORT_PERIPHERY} == {1}


def test_undirected_families_have_orcas_numbering(shared):
    published = json.loads((shared / "reference/undirected_graphlets.json").read_text())
    for ours, theirs in zip(catalogue.graphlets(False, 5), published, strict=True):
        G, H = nx.Graph(ours.arcs), nx.Graph(theirs["edges"])
        to = nx.vf2pp_isomorphism(G, H)
        assert list(ours.orbits) == [theirs["orbits"][to[node]] for node in range(ours.size)]
        if "edge_orbits" in theirs:
            places = [theirs["edges"].index(sorted([to[u], to[v]])) for u, v in ours.arcs]
            orbits = catalogue.Family(False, edges=True).orbits_of(ours)
            assert list(orbits) == [theirs["edge_orbits"][place] for place in places]


def test_the_numbers_of_motifs_and_their_orbits():
    directed = [catalogue.Family(True, size, mutual=True) for size in (2, 3, 4)]
    assert [len(family.motifs) for family in directed] == [2, 13, 199]
    assert [family.n_orbits for family in directed] == [3, 33, 730]
    assert [len(catalogue.Family(False, size).motifs) for size in (3, 4, 5)] == [2, 6, 21]
    assert list(directed[2].motifs.values()) == list(directed[2].graphlets[15:])


@pytest.mark.parametrize(
    ("name", "G"),
    [
        ("fan-out", nx.DiGraph(["ab", "ac"])),
        ("fan-in", nx.DiGraph(["ba", "ca"])),
        ("chain", nx.DiGraph(["ab", "bc"])),
        ("mutual pair with an output", nx.DiGraph(["ab", "ba", "ac"])),
        ("mutual pair with an input", nx.DiGraph(["ab", "ba", "ca"])),
        ("regulating mutual pair", nx.DiGraph(["ab", "ba", "ac", "bc"])),
        ("regulated mutual pair", nx.DiGraph(["ab", "ba", "ca", "cb"])),
        ("cycle with a mutual pair", nx.DiGraph(["ab", "ba", "bc", "ca"])),
        ("mutual chain", nx.path_graph(3).to_directed()),
        ("semi-clique", nx.DiGraph(["ab", "ba", "bc", "cb", "ac"])),
        ("feed-forward loop", nx.DiGraph(["ab", "bc", "ac"])),
        ("cycle", nx.cycle_graph(3, nx.DiGraph)),
        ("bi-fan", nx.DiGraph(["ac", "ad", "bc", "bd"])),
        ("bi-parallel", nx.DiGraph(["ab", "ac", "bd", "cd"])),
        ("four-node fan-out", nx.DiGraph(["ab", "ac", "ad"])),
        ("four-node fan-in", nx.DiGraph(["ba", "ca", "da"])),
        ("four-node chain", nx.path_graph(4, nx.DiGraph)),
        ("four-node cycle", nx.cycle_graph(4, nx.DiGraph)),
        ("four-node mutual clique", nx.complete_graph(4, nx.DiGraph)),
        ("star", nx.star_graph(3)),
        ("four-node path", nx.path_graph(4)),
        ("paw", nx.lollipop_graph(3, 1)),
        ("square", nx.cycle_graph(4)),
        ("diamond", nx.diamond_graph()),
    ],
)
def test_names_belong_to_their_shapes(name, G):
    assert nx.is_isomorphic(G, type(G)(catalogue.named_motifs(G.is_directed())[name].arcs))


def test_each_motif_has_a_name_of_its_own():
    assert len(catalogue.named_motifs(True) | catalogue.named_motifs(False)) == 214 + 30
