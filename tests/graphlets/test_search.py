from itertools import permutations

import igraph
import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning, collect_cautions
from nxtrade.graphlets import matching
from nxtrade.testing import graphs


def by_brute_force(G, pattern, induced):
    """Each match as the set of its images, which symmetric matches share."""

    def fits(wanted, data):
        return wanted.items() <= data.items()

    found = set()
    for nodes in permutations(G, len(pattern)):
        at = dict(zip(pattern, nodes, strict=True))
        if (
            all(G.has_edge(at[u], at[v]) for u, v in pattern.edges)
            and all(fits(data, G[at[u]][at[v]]) for u, v, data in pattern.edges(data=True))
            and all(fits(data, G.nodes[at[u]]) for u, data in pattern.nodes(data=True))
            and (not induced or G.subgraph(nodes).size() == pattern.size())
        ):
            found.add(image(pattern, nodes))
    return found


def image(pattern, nodes):
    at, ends = dict(zip(pattern, nodes, strict=True)), tuple if pattern.is_directed() else frozenset
    links = {(ends([at[u], at[v]]), *data.items()) for u, v, data in pattern.edges(data=True)}
    return frozenset(links | {(at[u], *data.items()) for u, data in pattern.nodes(data=True)})


@settings(max_examples=150)
@given(st.randoms(use_true_random=True), st.booleans(), st.booleans(), st.integers(2, 6))
def test_matches_equal_a_brute_force(random, directed, induced, size):
    """The pattern is cut from the graph, and then loses some attributes and links."""
    G = nx.gnp_random_graph(7, random.uniform(0.1, 0.6), random, directed)
    G.add_edges_from((3, other) for other in G if other != 3)  # a hub
    for data in *G.nodes.values(), *G.edges.values():
        data.update(colour=random.choice("aab"), level=random.choice([1, 1, 2]))
    pattern = G.subgraph([3, *random.sample([0, 1, 2, 4, 5, 6], size - 1)]).copy()
    kept = random.choice([0, 0.2, 0.9])
    for data in *pattern.nodes.values(), *pattern.edges.values():
        for name in [name for name in data if random.random() >= kept]:
            del data[name]
    for link in random.sample(list(pattern.edges), random.randint(0, min(3, pattern.size()))):
        if nx.is_connected(nx.Graph(nx.restricted_view(pattern, [], [link]))):
            pattern.remove_edge(*link)

    rows = nt.find_motif(G, pattern, induced=induced).itertuples(index=False)
    found = [image(pattern, row) for row in rows]
    assert len(found) == len(set(found))
    assert set(found) == by_brute_force(G, pattern, induced)


def beside_hubs(n):
    """Graphs in which most walks through a hub lead nowhere."""
    yield nx.star_graph(n)
    yield nx.windmill_graph(n // 2, 3)
    for hubs in 2, 3:
        G = nx.complete_bipartite_graph(hubs, n)
        yield G
        yield nx.compose(G, nx.Graph([(0, "leaf")]))
        yield nx.compose(G, nx.Graph([(0, 1)]))


SHAPES = [G for G in nx.graph_atlas_g()[3:53] if nx.is_connected(G)]  # of two to five nodes


def test_skipped_neighbours_of_hubs_hold_no_match():
    for G in beside_hubs(14):
        G = nt.Network.from_arcs(*nt.Network.from_graph(G).links()[:2], len(G), directed=False)
        for size in 4, 5:
            totals = nt.motif_counts(G, size)
            assert [len(nt.find_motif(G, id, size=size)) for id in totals.index] == list(totals)


@pytest.mark.parametrize("induced", [True, False])
def test_steps_grow_with_the_links_beside_hubs(monkeypatch, induced):
    """One call of the kernel makes 2 million steps, and all pairs of leaves would be 25 million."""
    search, calls = matching._search, []
    monkeypatch.setattr(matching, "_search", lambda *args: calls.append(1) or search(*args))
    for G in map(nt.Network.from_graph, beside_hubs(5000)):
        for pattern in SHAPES:
            calls.clear()
            nt.find_motif(G, pattern, limit=1, induced=induced)
            assert len(calls) == 1, (G, pattern.edges)


def test_triads_by_their_names():
    G = nx.gnp_random_graph(20, 0.3, seed=1, directed=True)
    for name, count in list(nx.triadic_census(G).items())[3:]:
        assert len(nt.find_motif(G, name)) == count


def test_signs_as_weights_and_parallel_edges():
    G = nx.DiGraph([("a", "b", {"weight": -2.5}), ("b", "c", {"weight": 4})])
    for wanted in {"weight": -1}, {"sign": -1}:
        assert nt.find_motif(G, nx.DiGraph([(0, 1, wanted)])).to_numpy().tolist() == [["a", "b"]]
    assert nt.find_motif(G, nx.DiGraph([(0, 1, {"weight": 9})])).to_numpy().tolist() == [["b", "c"]]
    both = [("a", "b", {"kind": "gap"}), ("a", "b", {"kind": "chemical"})]
    G = nx.MultiDiGraph([*both, ("b", "c", {"kind": "gap"}), ("c", "d")])
    for edges in both, [("a", "b", {"kind": "chemical|gap"})]:
        assert nt.find_motif(G, nx.MultiDiGraph(edges)).to_numpy().tolist() == [["a", "b"]]
    assert nt.find_motif(G, nx.DiGraph(both[:1])).to_numpy().tolist() == [["b", "c"]]


def test_every_form_of_a_pattern():
    G = nx.DiGraph([(0, 1, {"kind": "x"}), (1, 2, {"kind": "y"}), (2, 3, {"kind": "x"})])
    matrix = nx.to_numpy_array(nx.path_graph(3, nx.DiGraph))
    for pattern in matrix, nx.from_numpy_array(matrix, create_using=nx.DiGraph):
        assert len(nt.find_motif(G, pattern)) == 2
    typed = igraph.Graph([(0, 1), (1, 2)], directed=True, edge_attrs={"kind": ["y", None]})
    assert nt.find_motif(G, typed).to_numpy().tolist() == [[1, 2, 3]]


def test_misspelt_attributes_are_named():
    G = nx.DiGraph([(0, 1, {"sign": "+"})])
    with pytest.raises(InputError, match="'sing', but no link"):
        nt.find_motif(G, nx.DiGraph([(0, 1, {"sing": "+"})]))
    with pytest.warns(NxtradeWarning, match=r"No link has sign=1.*'\+'"):
        assert nt.find_motif(G, nx.DiGraph([(0, 1, {"sign": 1})])).empty


def test_chains_of_cell_types_in_the_larva(shared):
    folder = shared / "data" / "networks"
    G = nx.read_edgelist(folder / "larva_edges.txt.gz", data=False, create_using=nx.DiGraph)
    cells = pd.read_csv(folder / "larva_nodes.csv", dtype=str, index_col="node")
    nx.set_node_attributes(G, cells.to_dict("index"))
    chain = nx.path_graph(["PNs", "KCs", "MBONs"], nx.DiGraph)
    nx.set_node_attributes(chain, {role: role for role in chain}, "cell_type")
    assert len(nt.find_motif(G, chain, induced=False)) == 15_625
    assert len(nt.find_motif(G, chain)) == 13_195


@settings(max_examples=20)
@given(graphs(min_nodes=4, max_nodes=7), st.sampled_from([3, 4]))
def test_participation_counts_the_instances_at_each_node(G, size):
    table = nt.motif_participation(G, size)
    assert list(table) == list(nt.catalogue.Family(G.is_directed(), size, mutual=True).motifs)
    for id in table.sum().nlargest(4).index:
        members = nt.find_motif(G, id, size=size).to_numpy().ravel().tolist()
        expected = {node: members.count(node) for node in G}
        assert table[id].to_dict() == expected
        assert nt.statistic(G, "participation", motif=id, size=size) == expected


def test_participation_is_tested_on_request():
    G = nx.gnp_random_graph(20, 0.3, seed=1, directed=True)
    assert "participation" not in nt.compare(G).index.unique("statistic")
    with collect_cautions():
        table = nt.compare(G, "rcm", "participation", 200, 1, exact=False, motif="030C")
    assert table["observed"].tolist() == nt.motif_participation(G)[98].tolist()
    assert table["expected"].sum() == pytest.approx(table["mean"].sum(), rel=0.1)
