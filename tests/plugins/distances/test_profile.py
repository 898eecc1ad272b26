import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade_distances.profile import expected_orbits


def profile(G):
    return nt.GraphFeatures("profile").set_output(transform="pandas").fit_transform([G]).iloc[0]


def test_the_closed_form_predicts_the_orbits_of_random_stub_matchings():
    rng = np.random.default_rng(0)
    kinds, copies = np.array([[2, 5], [6, 3], [4, 4]]), np.array([200, 200, 200])
    outs, ins = np.repeat(kinds, copies, axis=0).T
    nodes, draws = np.arange(600), 200
    matchings = (
        nt.Network.from_arcs(nodes.repeat(outs), rng.permutation(nodes.repeat(ins)), 600)
        for _ in range(draws)
    )
    mean = sum(nt.graphlet_degrees(each).to_numpy() for each in matchings) / draws
    observed = mean.reshape(3, 200, 129).mean(axis=1)
    expected = expected_orbits(*kinds.T, copies)
    common = expected > 0.1  # seen often enough for a mean
    assert common.any(axis=0).sum() > 60
    assert observed[common] == pytest.approx(expected[common], rel=0.1)
    assert not observed[expected == 0].any()


def test_it_sees_reciprocity():
    ring = nx.DiGraph((at, (at + step) % 60) for at in range(60) for step in (1, 2))
    both_ways = nx.cycle_graph(60).to_directed()  # the same degrees
    assert profile(ring)["profile_reciprocity"] < 0
    assert profile(both_ways).abs().idxmax() == "profile_reciprocity"


def test_hubs_show_in_the_first_step_and_triangles_in_the_second():
    def share_of_degrees(model):
        squares = profile(nt.generate(model, 500, 2500, seed=1)) ** 2
        return squares.filter(like="degrees").sum() / squares.sum()

    assert share_of_degrees("sfba_sink") > 0.8
    assert share_of_degrees("geo") < 0.2


def test_a_random_graph_has_a_short_profile_and_none_is_longer_than_1():
    assert np.linalg.norm(profile(nt.generate("er", 500, 2500, seed=1))) < 0.6
    assert 0.95 < np.linalg.norm(profile(nt.generate("geo", 500, 2500, seed=1))) <= 1


def test_a_family_stays_together_across_size_and_density():
    graphs = {
        (model, n): nt.generate(model, n, m, seed=1, as_network=True)
        for model in ("geo", "sfba_sink", "sfba_source", "er")
        for n, m in ((200, 800), (1000, 10_000))
    }
    matrix = nt.distance_matrix(graphs, "profile").to_numpy()
    assert matrix.argsort()[:, 1].tolist() == [1, 0, 3, 2, 5, 4, 7, 6]


def test_isolated_nodes_change_nothing():
    G = nt.generate("sf_gd", 100, 400, seed=1)
    padded = nx.disjoint_union(G, nx.empty_graph(500, nx.DiGraph))
    assert nt.distance(G, padded, "profile") == pytest.approx(0, abs=1e-12)
