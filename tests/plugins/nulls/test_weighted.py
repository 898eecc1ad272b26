import warnings
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats
from scipy.special import xlogy

import nxtrade as nt
from nxtrade.errors import InputError, LimitError
from nxtrade.kit import Groups
from nxtrade.testing import networks
from nxtrade_nulls.weights import weighted

MODELS = "uwcm", "dwcm", "uecm", "decm"


def network_for(model, weights):
    weights = weights * (1 - np.eye(len(weights)))
    if model[0] == "u":
        weights = np.triu(weights) + np.triu(weights).T
    return nt.Network.from_matrix(weights, directed=model[0] != "u")


def example(model, scale=1, n=12):
    rng = np.random.default_rng(1)
    weights = np.ceil(scale * rng.lognormal(0, 1.5, (n, n))) * (rng.random((n, n)) < 0.5)
    return network_for(model, weights)


def assert_constraints_met(network, model):
    pairs, w = nt.fit(network, model).expectation(), network.to_matrix(weighted=True).toarray()
    for axis in 0, 1:
        assert np.allclose(pairs.by_node("weight").sum(axis), w.sum(axis), rtol=1e-8, atol=0)
        if "e" in model:
            assert np.allclose(pairs.by_node().sum(axis), (w > 0).sum(axis), rtol=0, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("scale", [1, 1e11])
@pytest.mark.parametrize("most_for_a_table", [2000, 0])
def test_means_equal_sample_means(model, scale, most_for_a_table, monkeypatch):
    monkeypatch.setattr(weighted, "_MOST_NODES_FOR_A_TABLE", most_for_a_table)
    network = example(model, scale, n=6)
    twins = np.kron(np.eye(2), network.to_matrix(weighted=True).toarray())  # classes of two
    ensemble, rng = nt.fit(network_for(model, twins), model), np.random.default_rng(2)
    w = np.array([ensemble.draw(rng).to_matrix(weighted=True).toarray() for _ in range(600)])
    mutual = (w > 0) & (w > 0).transpose(0, 2, 1)
    for of, seen in {
        "arc": w > 0,
        "mutual": mutual,
        "weight": w,
        "weight_cbrt": np.cbrt(w),
    }.items():
        by_node, mean = seen.sum(axis=2), ensemble.expectation().by_node(of).sum(axis=1)
        assert np.all(np.abs(by_node.mean(axis=0) - mean) <= 5 * stats.sem(by_node) + 1e-6), of


@pytest.mark.parametrize("model", MODELS)
def test_the_likelihood_and_the_tails_equal_scipys(model):
    network = example(model)
    ensemble, w = nt.fit(network, model), network.to_matrix(weighted=True).toarray()
    p, mean = (ensemble.expectation().by_node(of) for of in ("arc", "weight"))
    links = np.nonzero(w)
    if "e" in model:
        law = stats.expon(scale=mean[links] / p[links])
        density, at_least = law.logpdf(w[links]), law.sf(w[links])
    else:
        assert np.allclose(p, mean / (1 + mean))
        law = stats.geom(1 - p[links])
        density, at_least = law.logpmf(w[links]), law.sf(w[links] - 1)
    total = np.sum(xlogy(w > 0, p) + xlogy(w == 0, 1 - p)) + density.sum()
    assert ensemble.log_likelihood == pytest.approx(total / (2 - network.directed))
    tails = 1 - p[links] * law.sf(w[links]), p[links] * at_least
    assert np.allclose(ensemble.law.tails(*links, w[links]), tails)


def test_the_rates_and_the_odds_have_the_stated_form():
    pairs = nt.fit(example("decm"), "decm").expectation()
    p, mean = pairs.by_node()[:6, 6:], pairs.by_node("weight")[:6, 6:]
    rate = p / mean
    for additive in rate, np.log(p / (1 - p) * rate):
        assert np.allclose(np.diff(np.diff(additive, axis=0), axis=1), 0, atol=1e-9)


@pytest.mark.parametrize("scale", [0.3, 3, 300])
def test_the_mean_cube_root_of_a_geometric_weight_equals_its_series(scale):
    pairs = nt.fit(example("dwcm", scale), "dwcm").expectation()
    q, w = pairs.by_node()[0, 1:, None], np.arange(1, 200_000)
    series = np.sum(np.cbrt(w) * q**w * (1 - q), axis=1)
    assert np.allclose(pairs.by_node("weight_cbrt")[0, 1:], series, rtol=1e-9)


@given(networks(weighted=True))
def test_the_enhanced_models_are_the_same_in_any_unit(network):
    model, weights = "decm" if network.directed else "uecm", network.to_matrix(weighted=True).data
    dollars, millions = (nt.fit(replace(network, weights=weights * x), model) for x in (1e3, 1e-3))
    assert np.allclose(dollars.probabilities(), millions.probabilities(), atol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("model", [*MODELS, "gravity"])
def test_small_graphs_converge_on_twelve_orders_of_magnitude(model):
    rng = np.random.default_rng(0)
    for trial in range(30):
        n = rng.choice([3, 4, 6, 10, 25])
        weights = np.ceil(10 ** rng.uniform(0, 12 if trial % 2 else 2, (n, n)))
        if not trial % 2:  # one hub has nearly all the weight
            weights[0] *= 1e10
            weights[:, 0] *= 1e10
        weights *= rng.random((n, n)) < rng.uniform(0.2, 1)
        assert_constraints_met(network_for(model, weights), model)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_nearly_bipartite_graphs_converge(model):
    rng = np.random.default_rng(0)
    for _ in range(100):
        n = rng.choice([4, 5, 6, 10])
        side = rng.random(n) < 0.5
        weights = np.ceil(10 ** rng.uniform(0, 2, (n, n))) * (rng.random((n, n)) < rng.random())
        weights *= np.where(side[:, None] != side, 10.0 ** rng.integers(6, 11), 1)
        assert_constraints_met(network_for(model, weights), model)


@pytest.mark.parametrize("model", [*MODELS, "gravity"])
def test_closed_pairs_get_no_weight(model):
    rng = np.random.default_rng(0)
    for _ in range(25):
        n = rng.choice([3, 5, 12])
        weights = rng.integers(1, 30, (n, n)) * (rng.random((n, n)) < rng.random())
        is_open = rng.random((3, 3)) < 0.7
        groups = Groups(
            rng.integers(3, size=n), is_open if model[0] != "u" else is_open | is_open.T
        )
        network = network_for(model, weights).closing(groups)
        assert_constraints_met(network, model)
        ensemble, closed = nt.fit(network, model), ~groups.are_open(*np.ogrid[:n, :n])
        assert not ensemble.expected_weights().to_numpy()[closed].any()
        assert not ensemble.draw(rng).to_matrix().toarray()[closed].any()


def test_strengths_force_a_pair_that_only_closed_pairs_would_free():
    # The leaves' pairs are closed, so the two hubs have no weight to spare for each other.
    network = nt.Network.from_arcs([0, 0, 1, 1], [2, 3, 2, 3], 4, [1, 2, 3, 9], directed=False)
    groups = Groups(np.array([0, 0, 1, 1]), np.array([[True, True], [True, False]]))
    assert nt.fit(network.closing(groups), "uwcm").probabilities().loc[0, 1] == 0


@pytest.mark.parametrize("model", MODELS)
def test_a_star_allows_no_other_link(model):
    weights = np.zeros((5, 5))
    weights[0], weights[:3, 0] = [0, 1, 10**6, 10**12, 7], [0, 5, 10**9]
    assert not nt.fit(network_for(model, weights), model).probabilities().iloc[1:, 1:].any().any()
    assert_constraints_met(network_for(model, weights), model)


@pytest.mark.slow
def test_world_trade_converges_in_dollars(shared):
    flows = pd.read_csv(shared / "data/trade/dots_1960_2020.csv.gz", keep_default_na=False)
    for year in 1960, 1981, 2002, 2020:
        rows = flows[flows.year == year]
        G = nx.from_pandas_edgelist(rows, "exporter", "importer", "value", nx.DiGraph)
        w = nx.to_numpy_array(G, weight="value")
        for model in MODELS:
            assert_constraints_met(network_for(model, w if model[0] == "d" else w + w.T), model)


def test_fractions_are_refused_with_the_cure():
    with pytest.raises(InputError, match=r"\('a', 'b'\) has 0.5. Use decm"):
        nt.fit(nx.DiGraph([("a", "b", {"weight": 0.5})]), "dwcm")


def test_too_many_classes_are_refused():
    n = 10_001
    ring = nt.Network.from_arcs(np.arange(n), (np.arange(n) + 1) % n, n, np.arange(n) + 1.0)
    with pytest.raises(LimitError, match="10,000"):
        nt.fit(ring, "decm")


def test_weights_too_wide_for_the_model_get_no_p():
    rng = np.random.default_rng(1)
    linked = rng.random((40, 40)) < 0.6
    for weights in rng.lognormal(0, 3, (40, 40)), 1 + rng.pareto(1.2, (40, 40)):
        with pytest.warns(nt.errors.NxtradeWarning, match="vary more than this model allows"):
            table = nt.compare_links(linked * weights, "decm")
        assert table[["p", "q"]].isna().all(axis=None)
    with warnings.catch_warnings(action="error"):
        assert nt.compare_links(linked * rng.exponential(size=(40, 40)), "decm").p.notna().all()
