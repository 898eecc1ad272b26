import math
from itertools import permutations

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

import nxtrade as nt
from nxtrade import catalogue
from nxtrade.errors import InputError, LimitError
from nxtrade.testing import graphs


def by_definition(G):
    """The sum over placements, with nothing shared with either counter."""
    a, counts = nx.to_numpy_array(G), np.zeros((len(G), catalogue.n_orbits(G.is_directed())))
    for graphlet in catalogue.graphlets(G.is_directed()):
        shape = type(G)(graphlet.arcs)
        empty = list(nx.non_edges(nx.Graph(shape)))
        n_automorphisms = len(list(nx.vf2pp_all_isomorphisms(shape, shape)))
        for place in permutations(range(len(G)), graphlet.size):
            if all(a[place[u], place[v]] for u, v in graphlet.arcs) and not any(
                a[place[u], place[v]] + a[place[v], place[u]] for u, v in empty
            ):
                counts[place, graphlet.orbits] += 1 / n_automorphisms
    return counts.round()


@pytest.mark.slow
@given(graphs(max_nodes=6))
def test_every_counter_follows_the_definition(G):
    expected = by_definition(G)
    for counter in "equations", "enumeration":
        counts = nt.graphlet_degrees(G, counter=counter)
        assert list(counts.index) == list(G)
        assert np.array_equal(counts, expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dots-2002", "dots-2002-top90", "dots-1962-top90"])
def test_trade_equals_the_reference(shared, name):
    year, share = int(name.split("-")[1]), 0.9 if "top90" in name else None
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=[year])
    assert_equals_reference(
        nt.trade_network(flows, year, share=share, as_reported=True), shared, name
    )


@pytest.mark.parametrize("name", ["email-Eu-core", "ecoli_regDB5"])
def test_networks_equal_the_reference(shared, name):
    path = shared / f"data/networks/{name}.txt.gz"
    assert_equals_reference(
        nx.read_edgelist(path, create_using=nx.DiGraph, data=False), shared, name
    )


def assert_equals_reference(G, shared, name):
    path = shared / f"reference/orbits/{name}.csv.gz"
    reference = pd.read_csv(path, dtype={"node": str}, keep_default_na=False, index_col="node")
    counts = nt.graphlet_degrees(G)
    assert set(counts.index) == set(reference.index)
    assert np.array_equal(counts, reference.loc[counts.index])
    assert np.array_equal(nt.graphlet_degrees(G, 3), counts.iloc[:, :13])


@pytest.mark.slow
def test_a_hub_with_links_of_every_kind():
    G = nx.gnp_random_graph(220, 0.03, seed=1, directed=True)
    G.add_edges_from((0, node) for node in range(1, 150))
    G.add_edges_from((node, 0) for node in range(75, 220))
    G = nx.DiGraph(G.subgraph([*range(0, 30), *range(80, 110), *range(205, 220)]))
    assert nt.graphlet_degrees(G).equals(nt.graphlet_degrees(G, counter="enumeration"))


@pytest.mark.slow
def test_undirected_counts_equal_igraphs_on_a_graph_that_takes_several_threads():
    G = nx.powerlaw_cluster_graph(1500, 8, 0.6, seed=1)
    motifs = igraph.Graph(list(G.edges)).motifs_randesu(4)
    expected = [motifs[igraph.Graph(each.arcs).isoclass()] for each in catalogue.UNDIRECTED[3:]]
    assert nt.graphlet_counts(G, n_jobs=4)[3:].tolist() == expected


@given(graphs(directed=True))
def test_reversing_the_arcs_swaps_each_orbit_with_its_mirror(G):
    def rooted(graphlet):
        shape = nx.DiGraph(graphlet.arcs)
        return min(
            sorted((order[u], order[v]) for u, v in shape.edges)
            for order in ((0, *rest) for rest in permutations(range(1, len(shape))))
        )

    forms = [rooted(each) for each in catalogue.rooted()]
    turned = (each._replace(arcs=[(v, u) for u, v in each.arcs]) for each in catalogue.rooted())
    mirror = [forms.index(rooted(each)) for each in turned]
    assert np.array_equal(nt.graphlet_degrees(G.reverse()), nt.graphlet_degrees(G)[mirror])


@given(graphs(directed=True), graphs(directed=True))
def test_a_disjoint_union_stacks_the_counts(G, H):
    parts = np.vstack([nt.graphlet_degrees(G), nt.graphlet_degrees(H)])
    union = nx.disjoint_union(G, H)
    assert np.array_equal(nt.graphlet_degrees(union), parts)
    assert nt.graphlet_counts(union).equals(nt.graphlet_counts(G) + nt.graphlet_counts(H))


def test_three_nodes_with_all_six_arcs():
    counts = nt.graphlet_degrees(nx.complete_graph(3, nx.DiGraph))
    assert (counts[[0, 1, 9, 10, 11, 12]] == 2).all(axis=None)
    assert counts.sum(axis=1).tolist() == [12] * 3


def star(n_leaves):
    return nt.Network.from_arcs(np.zeros(n_leaves, int), np.arange(n_leaves) + 1, n_leaves + 1)


def test_a_large_star_is_exact():
    assert nt.graphlet_degrees(star(100_000)).loc[0, 32] == 166_661_666_700_000
    assert nt.graphlet_counts(star(100_000))[11] == math.comb(100_000, 3)


def test_counts_that_could_wrap_are_refused():
    with pytest.raises(LimitError, match="size=3"):
        nt.graphlet_degrees(star(2**21))
    with pytest.raises(LimitError, match="64 bits"):
        nt.kit.count_graphlets(np.full((2, 129), 2**62))
    with pytest.raises(LimitError, match="default counter"):
        nt.graphlet_degrees(star(10_000), counter="enumeration")


def test_a_size_that_does_not_exist():
    with pytest.raises(InputError, match="2, 3 or 4"):
        nt.graphlet_degrees(nx.path_graph(3, nx.DiGraph), size=5)
    with pytest.raises(InputError, match="2, 3, 4 or 5"):
        nt.graphlet_degrees(nx.path_graph(3), size=6)


def test_correlations_are_spearmans_with_a_row_of_ones():
    G = nx.gnm_random_graph(40, 90, seed=1, directed=True)
    expected = stats.spearmanr(np.vstack([nt.graphlet_degrees(G), np.ones(129)])).statistic
    assert np.allclose(nt.graphlet_correlations(G), expected)


def test_a_constant_column_has_no_correlation():
    assert nt.graphlet_correlations(nx.cycle_graph(5, nx.DiGraph), 3).loc[0, 1:].eq(0).all()


@pytest.mark.slow
def test_counting_from_threads_and_after_a_fork(run_python):
    run_python("""
        import multiprocessing
        from concurrent.futures import ThreadPoolExecutor
        import networkx as nx, nxtrade as nt

        graphs = [nx.gnp_random_graph(150, 0.3, seed=1, directed=True)] * 6
        first = nt.graphlet_degrees(graphs[0], n_jobs=1)
        with ThreadPoolExecutor(3) as threads:
            assert all(map(first.equals, threads.map(nt.graphlet_degrees, graphs)))
        with multiprocessing.get_context("fork").Pool(2) as forks:
            assert all(map(first.equals, forks.map(nt.graphlet_degrees, graphs)))
    """)
