import math
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.catalogue import Family, motif_id
from nxtrade.errors import GraphKindError, InputError, LimitError, UnknownNameError
from nxtrade.testing import graphs

few_samples = pytest.mark.filterwarnings("ignore:.*too few")


def by_igraph(G, size):
    graph = igraph.Graph(len(G), list(G.edges), directed=G.is_directed())
    shapes = Family(G.is_directed(), size, mutual=True).motifs.values()
    found = graph.motifs_randesu(size)
    return [found[igraph.Graph(each.arcs, directed=G.is_directed()).isoclass()] for each in shapes]


def without_mutual_pairs(G):
    return nx.DiGraph((u, v) if (u + v) % 3 else (v, u) for u, v in nx.Graph(G).edges)


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 4])
@pytest.mark.parametrize("kind", [nx.DiGraph, without_mutual_pairs, nx.Graph])
def test_totals_equal_igraphs(kind, size):
    """So dense that a node's higher neighbours fill more than one word."""
    G = kind(nx.gnp_random_graph(90, 0.62, seed=1, directed=True))
    assert nt.motif_counts(G, size).tolist() == by_igraph(G, size)
    by_node = nt.graphlet_degrees(G, size, mutual=True).to_numpy()
    totals = nt.kit.count_graphlets(by_node, family=Family(G.is_directed(), size, mutual=True))
    assert totals.tolist() == nt.graphlet_counts(G, size, mutual=True).tolist()


def test_totals_of_five_nodes_equal_igraphs():
    G = nx.gnp_random_graph(14, 0.5, seed=1)
    assert nt.motif_counts(G, 5).tolist() == by_igraph(G, 5)


@given(graphs(directed=True))
def test_totals_equal_the_triad_census(G):
    census, shapes = nx.triadic_census(G), Family(size=3, mutual=True).motifs
    expected = {id: census[nx.triad_type(nx.DiGraph(each.arcs))] for id, each in shapes.items()}
    assert nt.motif_counts(G).to_dict() == expected
    assert nt.statistic(G, "motifs") == expected


def star(n_leaves):
    return nt.Network.from_arcs(np.zeros(n_leaves, int), np.arange(n_leaves) + 1, n_leaves + 1)


@pytest.mark.slow
def test_totals_are_exact_up_to_the_limit_and_refused_past_it():
    assert nt.motif_counts(star(2_000_000), 4)[14] == math.comb(2_000_000, 3)
    with pytest.raises(LimitError, match="64 bits"):
        nt.motif_counts(star(2_200_000), 4)


@pytest.fixture(scope="module")
def real(shared):
    files = {"E. coli": "ecoli_regDB5.txt.gz", "C. elegans": "celegansneural.gml"}
    return {name: nt.read_graph(shared / "data/networks" / file) for name, file in files.items()}


@pytest.mark.slow
@few_samples
@pytest.mark.parametrize(
    ("name", "loops", "z_degrees", "z_mutual", "bi_fans", "z_range"),
    [
        ("E. coli", 811, 5.5, 9.6, 27_340, (10, math.inf)),
        ("C. elegans", 1972, 1.7, 12.2, 3184, (-2.6, -1.4)),
    ],
)
def test_real_networks(real, name, loops, z_degrees, z_mutual, bi_fans, z_range):
    G = real[name]
    loop = nt.motifs(G, samples=500, seed=1).loc[38]
    assert (loop["name"], loop["observed"]) == ("feed-forward loop", loops)
    assert loop["z"] == pytest.approx(z_mutual, rel=0.12)
    assert nt.motifs(G, 3, "dbcm", 500, seed=1).at[38, "z"] == pytest.approx(z_degrees, rel=0.15)
    bi_fan = nt.motifs(G, 4, samples=300, seed=1).loc[204]
    assert (bi_fan["name"], bi_fan["observed"]) == ("bi-fan", bi_fans)
    assert z_range[0] < bi_fan["z"] < z_range[1]
    assert len(nt.find_motif(G, "bi-fan").drop_duplicates()) == bi_fans


def test_graphlets_are_not_motifs(real):
    assert nt.graphlet_counts(real["C. elegans"])[5] == 4399
    assert (nt.motif_counts(real["C. elegans"], 4) > 0).sum() == 197


@few_samples
def test_the_table():
    G = nx.gnp_random_graph(25, 0.2, seed=1, directed=True)
    table = nt.motifs(G, samples=50, seed=1, n_jobs=1)
    assert list(table)[:8] == ["name", "observed", "mean", "std", "z", "p", "q", "profile"]
    assert table["observed"].equals(nt.motif_counts(G))
    assert (table["profile"] ** 2).sum() == pytest.approx(1)
    assert (table["profile"] / table["z"]).std() == pytest.approx(0)
    assert table.equals(nt.motifs(G, samples=50, seed=1, n_jobs=2))
    # The mutual degrees fix the pairs of mutual links that meet at a node.
    kept = table.loc[[78, 110, 238], ["observed", "mean"]].mul([1, 1, 3], axis=0).sum()
    assert kept["mean"] == pytest.approx(kept["observed"])


@few_samples
def test_samples_link_no_closed_pair():
    table = nt.motifs(nx.davis_southern_women_graph(), 4, samples=30, seed=1).set_index("name")
    assert set(table.index) == {"star", "four-node path", "square"}  # in the graph or any sample
    assert table.at["square", "std"] > 0

    G = nx.gnp_random_graph(20, 0.3, seed=1, directed=True)
    G.remove_edges_from([(u, v) for u, v in G.edges if (u + v) % 2 == 0])
    nx.set_node_attributes(G, {node: node % 2 for node in G}, "pair_group")
    with pytest.warns(nt.errors.NxtradeWarning, match="bipartite"):
        assert nt.motifs(G, samples=30, seed=1).at[38, "mean"] > 0
    G.graph["unknown_pairs"] = [(0, 0), (1, 1)]
    assert nt.motifs(G, samples=30, seed=1).at[38, "mean"] == 0


@pytest.mark.slow
@given(graphs(min_nodes=4, max_nodes=7), st.sampled_from([3, 4, 5]))
def test_instances_are_the_induced_copies_in_their_roles(G, size):
    size = min(size, 4) if G.is_directed() else size
    sets = {}
    for nodes in combinations(G, size):
        part = nx.convert_node_labels_to_integers(G.subgraph(nodes))
        if nx.is_connected(nx.Graph(part)):
            sets.setdefault(motif_id(part.edges, G.is_directed()), set()).add(frozenset(nodes))
    shapes = Family(G.is_directed(), size, mutual=True).motifs
    for id, expected in list(sets.items())[:6]:
        rows = list(nt.find_motif(G, id, size=size).itertuples(index=False))
        assert len(rows) == len(expected)
        assert set(map(frozenset, rows)) == expected
        assert all(G.has_edge(row[u], row[v]) for row in rows for u, v in shapes[id].arcs)


def test_a_motif_by_id_name_or_graph():
    G = nx.gnp_random_graph(30, 0.2, seed=1, directed=True)
    by_id = nt.find_motif(G, 38)
    assert by_id.equals(nt.find_motif(G, "Feedforward loop"))
    drawn = nt.find_motif(G, nx.DiGraph([("Y", "Z"), ("X", "Y"), ("X", "Z")]))
    assert sorted(drawn[["X", "Y", "Z"]].to_numpy().tolist()) == sorted(by_id.to_numpy().tolist())
    assert nt.find_motif(G, 38, limit=5).equals(by_id.head(5))
    assert nt.find_motif(G, "a<->b a->c a->d").equals(nt.find_motif(G, 30))
    assert list(nt.find_motif(G, 14)) == ["a", "b", "c"]
    assert nt.find_motif(G, "four-node mutual clique").shape == (0, 4)


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
def test_links_join_a_table_of_edges(kind):
    G = kind(nx.gnp_random_graph(20, 0.2, seed=1, directed=True))
    edges = nx.to_pandas_edgelist(G).assign(sign=lambda table: table.index % 2)
    links = nt.find_motif(G, 38 if G.is_directed() else "triangle", links=True)
    assert links.merge(edges).groupby("instance").size().eq(3).all()
    assert len(links.merge(edges)) == len(links) > 0


def test_many_instances_need_a_limit():
    with pytest.raises(LimitError, match="limit="):
        nt.find_motif(star(10_000), "fan-out")
    assert nt.find_motif(star(10_000), "four-node fan-out", limit=7).shape == (7, 4)


@pytest.mark.parametrize(
    ("motif", "error", "words"),
    [
        ("feed-forward", UnknownNameError, "feed-forward loop"),
        (39, InputError, "has the id 39"),
        (nx.path_graph(3), GraphKindError, "only one is directed"),
        (nx.DiGraph(["ab", "cd"]), InputError, "connected"),
        (nx.path_graph(7, nx.DiGraph), LimitError, "2 to 6 nodes"),
        (nx.DiGraph(["ab", "bb"]), InputError, "Self-loops"),
    ],
)
def test_what_is_no_motif(motif, error, words):
    with pytest.raises(error, match=words):
        nt.find_motif(nx.path_graph(4, nx.DiGraph), motif)


def test_labels_stay_as_they_are():
    G = nx.DiGraph([(("a", 1), 2.5), (2.5, "x")])
    expected = pd.Series({"a": 2.5, "b": ("a", 1), "c": "x"})
    assert nt.find_motif(G, "chain").iloc[0].equals(expected)
