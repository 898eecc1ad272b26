import math
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import (
    GraphKindError,
    InputError,
    LimitError,
    UnknownNameError,
    UnsupportedError,
)

ONE_MODE = [entry.name for entry in nt.registry.null_models.entries() if entry.accepts is None]


def graph_for(model):
    kind = nx.Graph if nt.registry.null_models.entry(model).directed is False else nx.DiGraph
    G = nx.empty_graph(["alone", 3, ("a", 1), "b", 2.5, "c"], kind)
    nx.add_cycle(G, list(G)[1:], weight=4)
    G.add_edge(3, "b", weight=9)
    nx.set_node_attributes(G, {node: i + 1 for i, node in enumerate(G)}, "gdp")
    return G


def fit(G, model):
    return nt.fit(G, model, **({"fitness": "gdp"} if model == "fitness" else {}))


@pytest.mark.slow
@pytest.mark.parametrize("model", ONE_MODE)
def test_samples_have_all_the_nodes_with_their_labels_and_attributes(model):
    G = graph_for(model)
    ensemble = fit(G, model)
    for seed in range(5):
        assert list(ensemble.sample(seed).nodes(data=True)) == list(G.nodes(data=True))
    assert type(ensemble.sample(1)) is type(G)
    assert nx.utils.graphs_equal(ensemble.sample(1), ensemble.sample(np.random.default_rng(1)))


@pytest.mark.parametrize("model", ONE_MODE)
def test_loops_and_edges_of_weight_zero_change_nothing(model):
    G, H = graph_for(model), graph_for(model)
    H.add_weighted_edges_from([(3, 3, 5), ("alone", "b", 0)])
    assert nx.utils.graphs_equal(fit(G, model).sample(1), fit(H, model).sample(1))
    if not fit(G, model).sample_only:
        pd.testing.assert_frame_equal(fit(G, model).probabilities(), fit(H, model).probabilities())


@pytest.mark.parametrize("n", [0, 1, 2])
@pytest.mark.parametrize("model", ONE_MODE)
def test_graphs_without_links(model, n):
    G = nx.create_empty_copy(graph_for(model).subgraph(list(graph_for(model))[:n]))
    ensemble = fit(G, model)
    assert nx.utils.graphs_equal(ensemble.sample(1), G)
    assert ensemble.sample_only or ensemble.log_likelihood == 0


def test_the_criteria_count_constraints_and_pairs():
    undirected, directed = nt.fit(nx.cycle_graph(5)), nt.fit(nx.cycle_graph(4, nx.DiGraph))
    assert (undirected.model, directed.model) == ("ubcm", "dbcm")
    assert undirected.aic == pytest.approx(2 * 5 + 20 * math.log(2))
    assert undirected.bic == pytest.approx(5 * math.log(10) + 20 * math.log(2))
    log_likelihood = 4 * math.log(1 / 3) + 8 * math.log(2 / 3)
    assert directed.bic == pytest.approx(8 * math.log(12) - 2 * log_likelihood)


@pytest.mark.parametrize("name", ["log_likelihood", "aic", "bic", "max_error", "probabilities"])
def test_a_model_that_only_samples_says_so(name):
    with pytest.raises(UnsupportedError, match="only draws samples"):
        getattr(nt.fit(nx.path_graph(5), "rewiring"), name)()


def test_mistakes_are_named():
    G = nx.path_graph(3)
    with pytest.raises(UnknownNameError, match="ubcm"):
        nt.fit(G, "ubmc")
    with pytest.raises(GraphKindError, match="take it: ubcm"):
        nt.fit(G, "dbcm")
    with pytest.raises(InputError, match="It takes: degrees, covariates"):
        nt.fit(G, degree=[1, 1, 0])
    with pytest.raises(LimitError, match="20,000"):
        nt.fit(nt.Network.from_arcs([0], [1], 10**5)).probabilities()


class Coins:
    """A model that has never heard of structural zeros."""

    def fit(self, network):
        self.n = network.n_nodes
        return self

    def classes(self):
        return np.zeros(self.n, int)

    def mean(self, of, rows):
        return np.full((1, 1), 0.5)

    def score(self):
        return nt.kit.Score(0, 1, 0)

    def draw(self, rng):
        return nt.Network.from_graph(nx.gnp_random_graph(self.n, 0.5, int(rng.integers(100))))


@pytest.mark.parametrize("model", [Coins(), lambda G, rng: nx.complete_graph(G)])
def test_a_model_that_links_structural_zeros_is_refused(model):
    with pytest.raises(UnsupportedError, match="within a side"):
        nt.fit(nx.complete_bipartite_graph(3, 4), model)


def test_a_model_that_leaves_pairs_out_by_itself_is_refused():
    class Partly(Coins):
        def unobserved(self):
            return np.zeros((3, 3), bool)

    with pytest.raises(nt.errors.PluginError, match="unobserved="):
        nt.fit(nx.path_graph(3), Partly())


def test_expected_weights_sum_to_the_strengths():
    G = nx.karate_club_graph()
    strengths = nt.fit(G, "uecm").expected_weights().sum(axis=1)
    assert strengths.to_dict() == pytest.approx(dict(G.degree(weight="weight")))
    with pytest.raises(UnsupportedError, match="no weights"):
        nt.fit(G).expected_weights()


def test_an_exact_sample_waits_for_degrees_that_the_chain_does_not_keep():
    class Growing:
        """Each step forgets the links at once, but only half of the gap to 400 of them."""

        def fit(self, network):
            return SimpleNamespace(draw=lambda rng: self.step(network, rng), step=self.step)

        def step(self, network, rng):
            links, seed = (network.n_links + 401) // 2, int(rng.integers(2**32))
            return nt.Network.from_graph(nx.gnm_random_graph(100, links, seed))

    ensemble = nt.fit(nx.cycle_graph(100), Growing)
    assert ensemble.sample(0, exact=True).size() >= 398


def test_an_exact_sample_runs_a_slow_chain_until_it_has_mixed():
    class FewSwaps:
        def fit(self, network):
            rewiring = nt.fit(network, "rewiring", swaps=100).sampler
            return SimpleNamespace(draw=rewiring.draw, step=rewiring.step)

    def triangles(ensemble):
        samples = (ensemble.sample(seed, exact=True) for seed in range(20))
        return [sum(nx.triangles(each).values()) / 3 for each in samples]

    G = nx.powerlaw_cluster_graph(300, 3, 0.9, seed=1)
    slow, quick = triangles(nt.fit(G, FewSwaps)), triangles(nt.fit(G))
    assert sum(nx.triangles(G).values()) / 3 > np.mean(quick) + 10 * np.std(quick)
    assert np.mean(slow) == pytest.approx(np.mean(quick), abs=np.std(quick))
