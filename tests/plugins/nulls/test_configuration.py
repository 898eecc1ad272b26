import contextlib
import io
import warnings
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from networkx.algorithms.threshold import threshold_graph
from scipy.optimize import linprog
from scipy.special import xlogy

import nxtrade as nt
from nxtrade.errors import ConvergenceError, InputError
from nxtrade.testing import graphs
from nxtrade_nulls import newton, odds

pytestmark = pytest.mark.filterwarnings("error::nxtrade.errors.NxtradeWarning")


def probabilities(G, model=None, **given):
    return nt.fit(G, model, **given).probabilities().to_numpy()


@pytest.mark.parametrize("G", [nx.star_graph(6), nx.complete_graph(5), nx.empty_graph(4)])
def test_a_graph_that_its_degrees_determine_is_certain(G):
    assert np.array_equal(probabilities(G), nx.to_numpy_array(G))
    assert nt.fit(G).log_likelihood == 0
    assert nx.utils.graphs_equal(nt.fit(G).sample(1), G)


def test_the_path_of_four():
    expected = np.array([[0, 1, 1, 0], [1, 0, 2, 1], [1, 2, 0, 1], [0, 1, 1, 0]]) / 2
    assert np.allclose(probabilities(nx.path_graph(4)), expected, rtol=1e-9, atol=0)


def test_cycles():
    assert np.allclose(probabilities(nx.cycle_graph(5)), (1 - np.eye(5)) / 2)
    assert np.allclose(probabilities(nx.cycle_graph(4, nx.DiGraph)), (1 - np.eye(4)) / 3)
    expected = nt.compare(nx.cycle_graph(5)).expected
    assert np.allclose(expected["annd"], 2)
    assert np.allclose(expected["clustering"], 1 / 2)


@pytest.mark.parametrize(
    ("kind", "degrees", "message"),
    [
        (nx.Graph, [3, 3, 1, 1], "No graph and no ensemble"),
        (nx.Graph, [4, 1, 1, 1], "degree 4"),
        (nx.Graph, [-1, 1, 1, 1], "negative"),
        (nx.Graph, [1, 1], "each of 4 nodes"),
        (nx.DiGraph, [1, 1, 1, 1], "out_degrees, in_degrees"),
        (nx.DiGraph, ([1, 1, 1, 1], [1, 1, 1, 0]), "sum to"),
        (nx.DiGraph, ([1, 0, 0, 0], [1, 0, 0, 0]), "No graph and no ensemble"),
    ],
)
def test_impossible_degrees_are_refused(kind, degrees, message):
    with pytest.raises(InputError, match=message):
        nt.fit(nx.empty_graph(4, kind), degrees=degrees)


def test_given_degrees_stand_in_for_the_graphs_own():
    G = nx.gnp_random_graph(12, 0.3, 1, directed=True)
    p = probabilities(nx.create_empty_copy(G), degrees=(G.out_degree, G.in_degree))
    assert np.allclose(p, probabilities(G))
    fractions = [0.5, 1.25, 1.5, 2, 0.1]
    assert np.allclose(probabilities(nx.empty_graph(5), degrees=fractions).sum(axis=1), fractions)


@given(graphs())
def test_the_likelihood_is_that_of_independent_coins(G):
    a, p = nx.to_numpy_array(G), probabilities(G)
    literal = np.sum(xlogy(a, p) + xlogy(1 - a, 1 - p)) / (1 if G.is_directed() else 2)
    assert nt.fit(G).log_likelihood == pytest.approx(literal, abs=1e-7)


@settings(max_examples=20)
@given(graphs(min_nodes=3, max_nodes=5))
def test_just_the_pairs_that_a_linear_program_pins_are_forced(G):
    a, p = nx.to_numpy_array(G), probabilities(G)
    i, j = np.array(list(permutations(range(len(G)), 2))).T
    sums = np.hstack([np.eye(len(G))[i], np.eye(len(G))[j]]).T
    for at, pair in enumerate(zip(i, j, strict=True)):
        away = np.eye(len(i))[at] * (2 * a[pair] - 1)
        furthest = linprog(away, A_eq=sums, b_eq=sums @ a[i, j], bounds=(0, 1)).x[at]
        assert (abs(furthest - a[pair]) < 1e-9) == (p[pair] == a[pair])


@pytest.mark.parametrize("model", ["ubcm", "dbcm", "rcm"])
@pytest.mark.slow
def test_nearly_nested_graphs_converge(model):
    rng = np.random.default_rng(0)
    for _ in range(15 if model == "rcm" else 60):
        n = rng.choice([6, 15, 60])
        out, into = rng.normal(size=(2, n)) * rng.choice([3, 10, 30])
        a = (rng.logistic(size=(n, n)) < out[:, None] + into) & ~np.eye(n, dtype=bool)
        a = a | a.T if model == "ubcm" else a
        p = probabilities(nt.Network.from_matrix(a, model != "ubcm"), model)
        assert np.abs([(p - a).sum(axis=0), (p - a).sum(axis=1)]).max() <= 1e-8


def test_a_fit_that_stops_short_raises(monkeypatch):
    monkeypatch.setattr(newton, "_MOST_STEPS", 1)
    with pytest.raises(ConvergenceError, match="still missed"):
        nt.fit(nx.karate_club_graph())


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.slow
def test_fits_equal_nemtropys(directed):
    NEMtropy = pytest.importorskip("NEMtropy")
    G = nx.DiGraph(nx.scale_free_graph(60, seed=1))
    G.add_edges_from(nx.gnm_random_graph(60, 300, 1, directed=True).edges)
    network = nt.Network.from_graph(G if directed else G.to_undirected())
    a = network.to_matrix().toarray()
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        peer = (NEMtropy.DirectedGraph if directed else NEMtropy.UndirectedGraph)(a)
        peer.solve_tool("dcm_exp" if directed else "cm_exp", "newton", "degrees_minor", tol=1e-10)
    xy = np.outer(peer.x, peer.y if directed else peer.x) * (1 - np.eye(60))
    assert np.allclose(probabilities(network), xy / (1 + xy), rtol=0, atol=1e-6)


@pytest.mark.parametrize("model", ["ubcm", "dbcm", "rcm", "chung_lu"])
def test_sparse_draws_link_each_pair_at_its_probability(model):
    G = nx.DiGraph(nx.scale_free_graph(150, seed=2))
    G.add_edges_from([(v, u) for u, v in list(G.edges)[::3]])
    ensemble = nt.fit(G.to_undirected() if model == "ubcm" else G, model)
    rng, draws = np.random.default_rng(1), 400
    arcs = np.array([ensemble.draw(rng).to_matrix().toarray() > 0 for _ in range(draws)])
    for of, seen in ("arc", arcs), ("mutual", arcs & arcs.transpose(0, 2, 1)):
        p, share = ensemble.expectation().by_node(of), seen.mean(axis=0)
        assert np.array_equal(share[p % 1 == 0], p[p % 1 == 0])
        for axis in 0, 1:
            spread = np.sqrt((p * (1 - p)).sum(axis) / draws)
            assert np.all(np.abs((share - p).sum(axis)) <= 5 * spread + 2 / draws)


def test_a_draw_in_several_parts_equals_one_in_a_single_part(monkeypatch):
    ensemble = nt.fit(nx.gnm_random_graph(300, 2000, 1, directed=True))
    whole = ensemble.sample(1)
    monkeypatch.setattr(odds, "_ARCS_AT_ONCE", 50)
    assert nx.utils.graphs_equal(ensemble.sample(1), whole)


def test_a_large_sparse_graph_is_fitted_and_drawn_by_classes():
    n, rng = 100_000, np.random.default_rng(0)
    network = nt.Network.from_arcs(*(n * rng.random((2, 700_000)) ** 2).astype(int), n)
    ensemble = nt.fit(network)
    drawn = ensemble.draw(rng)
    assert ensemble.max_error <= 1e-8
    assert abs(drawn.n_links - network.n_links) < 5 * network.n_links**0.5
    assert np.corrcoef(drawn.out_degrees, network.out_degrees)[0, 1] > 0.95


def test_only_a_model_of_the_graphs_own_links_has_a_chain():
    G = nx.gnp_random_graph(12, 0.3, 1, directed=True)
    for model in "dbcm", "p1", "rcm", "random_graph":
        assert nt.fit(G, model).chain()
    assert not nt.fit(G, degrees=(G.in_degree, G.out_degree)).chain()
    assert not nt.fit(G, "random_graph", links=3).chain()
    assert not nt.fit(G, "chung_lu", degrees=(G.in_degree, G.out_degree)).chain()


def test_fitting_in_turns_equals_newtons_method_on_a_graph_with_hubs(monkeypatch):
    rng = np.random.default_rng(0)
    odds = np.outer(*rng.lognormal(-2.2, 1.1, (2, 600)))
    G = nt.Network.from_matrix(rng.random(odds.shape) < odds / (1 + odds))
    with monkeypatch.context() as patch:
        patch.setattr("nxtrade_nulls.degree_equations.minimize", None)
        in_turns = nt.fit(G).probabilities()
    monkeypatch.setattr("nxtrade_nulls.degree_equations._MOST_TURNS", 0)
    assert np.allclose(in_turns, nt.fit(G).probabilities(), rtol=1e-8, atol=0)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_long_runs_of_equal_nodes_leave_a_threshold_graph_certain(kind):
    G = kind(threshold_graph(list("d" + "i" * 20 + "d" * 12 + "i" * 30 + "d" * 2)))
    assert np.array_equal(nt.fit(G).probabilities(), nx.to_numpy_array(G))
