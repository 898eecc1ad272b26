import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.testing import graphs


def edges(network):
    return set(network.to_graph().edges(data="weight"))


@given(graphs(weighted=True))
def test_round_trip_keeps_labels_order_and_weights(G):
    H = nt.Network.from_graph(G).to_graph()
    assert list(H) == list(G)
    assert nx.utils.graphs_equal(G, H)


class Numbered:
    """Like a tensor, it converts to a number, but equals only itself."""

    def __index__(self):
        return 1


@pytest.mark.parametrize(
    "nodes",
    [[2, 0, 1], [5, -1, 3], [2**31, 1, 0], [np.int64(2), True, 0.0], [0, Numbered(), Numbered()]],
)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_labels_that_are_numbers_or_nearly_so_stay_apart(kind, nodes):
    G = nx.path_graph(nodes, kind)
    network = nt.Network.from_graph(G)
    assert np.array_equal(network.to_matrix().toarray(), nx.to_numpy_array(G))
    H = network.to_graph()
    H.add_edge(*list(nodes)[:2], colour="red")
    H.remove_node(nodes[2])
    assert [list(H.edges(data="colour")), H.size()] == [[(*nodes[:2], "red")], 1]
    assert not H.is_directed() or H.pred[nodes[1]][nodes[0]] is H[nodes[0]][nodes[1]]


@given(graphs(weighted=True))
def test_matrices_and_arrays_give_the_same_network(G):
    network, directed = nt.Network.from_graph(G), G.is_directed()
    A = nx.to_numpy_array(G)
    sources, targets = np.nonzero(A if directed else np.triu(A))
    for other in (
        nt.Network.from_matrix(A, directed),
        nt.Network.from_matrix(sparse.csr_array(A), directed),
        nt.Network.from_arcs(sources, targets, len(G), A[sources, targets], directed),
    ):
        assert np.array_equal(other.to_matrix(weighted=True).toarray(), A)
        assert (other.n_links, other.total_weight) == (network.n_links, G.size("weight"))


@given(graphs(weighted=True))
def test_loops_and_zero_weights_change_nothing(G):
    H = G.copy()
    H.add_edges_from(nx.complement(G).edges, weight=0)
    H.add_edges_from(((node, node) for node in G), weight=-1)
    before = H.copy()
    assert edges(nt.Network.from_graph(H)) == edges(nt.Network.from_graph(G))
    assert nx.utils.graphs_equal(H, before)


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_parallel_edges_add(kind):
    G = kind([("a", "b", {"weight": 2}), ("a", "b", {"weight": 3}), ("b", "c", {"weight": 1})])
    assert edges(nt.Network.from_graph(G)) == {("a", "b", 5), ("b", "c", 1)}
    assert edges(nt.Network.from_graph(kind(list(G.edges())))) == {("a", "b", 2), ("b", "c", 1)}
    assert edges(nt.Network.from_graph(G, None)) == {("a", "b", None), ("b", "c", None)}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_views_equal_their_copies(kind):
    G = kind(nx.gnm_random_graph(12, 40, seed=1, directed=True))
    views = [G.subgraph([9, 3, 1, 7, 5]), G.edge_subgraph(list(G.edges)[::3])]
    views += [G.to_undirected(as_view=True), G.to_directed(as_view=True)]
    for view in views + ([G.reverse(copy=False)] if G.is_directed() else []):
        assert edges(nt.Network.from_graph(view)) == edges(nt.Network.from_graph(view.copy()))


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, None, "heavy"])
def test_a_bad_weight_names_the_edge_and_the_way_out(bad):
    G = nx.DiGraph([("a", "b", {"weight": 1}), ("b", "c", {"weight": bad})])
    with pytest.raises(InputError, match=r"\('b', 'c'\).*weight=None"):
        nt.fit(G)
    assert nt.statistic(G, "out_degree", weight=None) == {"a": 1, "b": 1, "c": 0}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("form", [lambda G: G, igraph.Graph.from_networkx], ids=["nx", "igraph"])
def test_a_missing_weight_stops_only_what_reads_weights(kind, form):
    G = kind([(0, 1, {"weight": 5e6}), (1, 2, {}), (2, 3, {"weight": 2e6})])
    assert edges(nt.Network.from_graph(form(G))) == {(0, 1, 5e6), (1, 2, None), (2, 3, 2e6)}
    assert nt.fit(form(G)).log_likelihood == nt.fit(G, weight=None).log_likelihood
    for analysis in (
        lambda G: nt.fit(G, "lognormal"),
        lambda G: nt.statistic(G, "total_strength" if G.is_directed() else "strength"),
        lambda G: nt.distance(G, G, "flow_share"),
    ):
        with pytest.raises(InputError, match=r"1 of 3 links.*\(1, 2\).*weight=None"):
            analysis(form(G))


def test_a_misspelt_weight_is_an_error():
    with pytest.raises(InputError, match="valeu"):
        nt.Network.from_graph(nx.DiGraph([(0, 1, {"value": 2})]), "valeu")


def test_a_frame_is_matched_by_label():
    frame = pd.DataFrame([[2, 0], [0, 3]], index=["a", "b"], columns=["b", "a"])
    assert edges(nt.Network.from_matrix(frame)) == {("a", "b", 2), ("b", "a", 3)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: nt.Network.from_matrix(np.ones((2, 3))), "square"),
        (lambda: nt.Network.from_matrix([[0, 1], [0, 0]], directed=False), "symmetric"),
        (lambda: nt.Network.from_matrix(pd.DataFrame([[0]], ["a"], ["b"])), "same labels"),
        (lambda: nt.Network.from_matrix([["x"]]), "numbers"),
        (lambda: nt.Network.from_arcs([0], [2], 2), "from 0 to 1"),
        (lambda: nt.Network.from_arcs([0], [1, 1], 2), "equally long"),
        (lambda: nt.Network.from_arcs([0], [1], ["a", "a"]), "same label"),
        (lambda: nt.Network.from_graph("edges.txt"), "read_graph"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_arrays_are_fixed_after_unpickling_and_the_callers_stay_writable():
    indices = np.array([1], np.int32)
    network = pickle.loads(pickle.dumps(nt.Network("ab", np.array([0, 1, 1], np.int16), indices)))
    assert (network.indptr.dtype, network.indices.dtype) == (np.int64, np.int32)
    assert not network.indices.flags.writeable
    assert indices.flags.writeable


def test_only_a_remembering_copy_remembers():
    network, calls = nt.Network.from_arcs([0], [1], 2), []
    copy = network.remembering()
    for each in copy, copy, network, network:
        each.remember(calls.append)
    assert len(calls) == 3


@given(graphs(directed=True, weighted=True))
def test_symmetrize_averages_the_two_directions(G):
    A = nx.to_numpy_array(G)
    assert np.array_equal(nx.to_numpy_array(nt.symmetrize(G)), (A + A.T) / 2)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_graph_without_nodes(kind):
    assert nt.compare(kind()).empty
    assert nt.graphlet_degrees(kind()).empty
    assert not nt.graphlet_counts(kind()).any()
    assert len(nt.fit(kind()).sample(0)) == 0
