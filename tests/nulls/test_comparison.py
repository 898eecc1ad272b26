import warnings
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

import nxtrade as nt
from nxtrade._utils.significance import q_values
from nxtrade.errors import (
    GraphKindError,
    InputError,
    NxtradeWarning,
    UnknownNameError,
    UnsupportedError,
)
from nxtrade.testing import graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*samples are too few")

G = nx.gnp_random_graph(25, 0.25, seed=1, directed=True)


@given(graphs())
def test_rows_keep_the_labels_and_their_order(graph):
    table = nt.compare(graph)
    assert table.index.names == ["statistic", "node"]
    assert list(table.columns) == ["observed", "expected"]
    for name in table.index.unique("statistic"):
        assert list(table.loc[name].index) == list(graph)


def test_an_ensemble_is_matched_by_label():
    H = nx.empty_graph(list(G)[::-1], nx.DiGraph)
    H.add_edges_from(G.edges)
    pd.testing.assert_frame_equal(nt.compare(H, nt.fit(G)), nt.compare(H), atol=1e-7)
    with pytest.raises(InputError, match="same nodes"):
        nt.compare(nx.path_graph(3, nx.DiGraph), nt.fit(G))


def test_q_values_equal_scipys():
    p = np.random.default_rng(1).random(50) ** 3
    assert np.allclose(q_values(p), stats.false_discovery_control(p))
    assert np.allclose(q_values(p, 80), stats.false_discovery_control([*p, *[1] * 30])[:50])


def test_triads_of_the_directed_four_cycle():
    table = nt.compare(nx.cycle_graph(4, nx.DiGraph), None, "triads", 4000, 1, exact=False)
    assert table["mean"]["triads", "030C"] == pytest.approx(0.087791, abs=0.015)
    assert table["std"]["triads", "030C"] == pytest.approx(0.305107, abs=0.03)


def test_expected_annd_is_not_the_sample_mean():
    table = nt.compare(nx.cycle_graph(5), None, "annd", 2000, 1, exact=False)
    assert np.allclose(table.expected, 2)
    assert np.allclose(table["mean"], 2.5, atol=0.06)


def test_a_value_that_never_varies_has_no_z():
    table = nt.compare(G, "rewiring", ["out_degree", "clustering_tot"], samples=20, seed=1)
    assert table.z["out_degree"].isna().all()
    assert (table.p["out_degree"] == 1).all()
    assert table.expected.equals(table["mean"])
    with pytest.raises(UnsupportedError, match="samples"):
        nt.compare(G, "rewiring")


def test_equal_seeds_give_equal_results_on_any_number_of_cores():
    one, three = (nt.compare(G, samples=70, seed=5, n_jobs=n_jobs) for n_jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)
    assert not one.equals(nt.compare(G, samples=70, seed=6))


@pytest.mark.slow
def test_plain_functions_stand_for_statistics():
    def out(graph):
        return dict(graph.out_degree)

    functions = [out, "out_degree", nx.overall_reciprocity, "reciprocity", nx.triadic_census]
    table = (
        nt.compare(G, None, functions, samples=40, seed=1).drop(columns="expected").astype(float)
    )
    assert np.allclose(table.loc["out"], table.loc["out_degree"], equal_nan=True)
    assert np.allclose(table.loc["overall_reciprocity"], table.loc["reciprocity"])
    assert table.observed["triadic_census"].to_dict() == nx.triadic_census(G)


def test_two_lambdas_stay_apart_and_see_node_attributes():
    H = G.copy()
    nx.set_node_attributes(H, 2, "size")
    functions = [lambda g: len(g), lambda g: g.nodes[0]["size"]]
    assert nt.compare(H, None, functions, samples=2, n_jobs=1)["mean"].tolist() == [25, 2]


def test_a_planted_departure_is_found():
    H = nx.DiGraph(G.to_undirected())
    assert nt.compare(H, None, "reciprocity", samples=200, seed=1).q.item() < 0.05


def test_too_few_samples_are_said_to_be_so():
    with pytest.warns(NxtradeWarning, match="Draw 1,000"):
        table = nt.compare(G, None, "out_degree", samples=100, seed=1, exact=False)
    assert table.attrs["samples_needed"] == 1000
    with warnings.catch_warnings(action="error"):
        nt.compare(G, None, "out_degree", samples=1000, seed=1, exact=False)


def test_a_statistic_without_a_formula_asks_for_samples():
    with pytest.warns(NxtradeWarning, match="samples="):
        assert nt.compare(G, None, nx.transitivity).expected.isna().all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": "dbmc"}, UnknownNameError, "dbcm"),
        ({"statistics": ["anndin_out"]}, UnknownNameError, "annd_in_out"),
        ({"statistics": "annd"}, GraphKindError, "annd_in_in"),
        ({"model": "ubcm"}, GraphKindError, "dbcm"),
        ({"statistics": "in_strength"}, UnsupportedError, "decm"),
        ({"statistics": []}, InputError, "at least one"),
        ({"samples": -1}, InputError, "samples"),
        ({"samples": 5, "seed": "x"}, InputError, "seed"),
        ({"samples": 5, "n_jobs": 0}, InputError, "n_jobs"),
        ({"sample": 5}, InputError, "sample"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        nt.compare(G, **options)


def test_samples_are_exact_only_for_the_network_that_was_fitted():
    def varies(graph, model, **options):
        table = nt.compare(graph, model, "out_degree", 20, 1, **options)
        assert table.attrs["exact"] != table["std"].any()
        return table["std"].any()

    assert not varies(G, None)
    assert not varies(G, nt.fit(G))
    assert varies(G, None, exact=False)
    assert varies(G.reverse(), nt.fit(G))
    assert varies(G, None, degrees=(dict(G.out_degree), dict(G.in_degree)))
    with pytest.raises(UnsupportedError, match="no chain"):
        nt.fit(G, "random_graph", links=3).sample(exact=True)


def test_a_law_without_a_chain_warns_unless_its_draws_are_asked_for(recwarn):
    class Chainless:
        def fit(self, network):
            law = nt.fit(network).law
            parts = {name: getattr(law, name) for name in ("draw", "classes", "mean", "score")}
            return SimpleNamespace(**parts)

    nt.compare(G, Chainless, "reciprocity", 50, 1, exact=False)
    nt.compare(G.reverse(), nt.fit(G, Chainless), "reciprocity", 50, 1)
    assert not [each for each in recwarn if "calibrated" in str(each.message)]
    with pytest.warns(nt.errors.NxtradeWarning, match="not calibrated"):
        nt.compare(G, Chainless, "reciprocity", 50, 1)


@pytest.mark.parametrize("model", ["lognormal", "gravity"])
def test_a_backbone_of_counts_is_as_large_as_those_of_its_samples(model):
    counts = np.random.default_rng(1).geometric(0.5, (30, 30))
    with warnings.catch_warnings(action="ignore"):
        table = nt.compare(counts, model, "out_degree", 20, 1, share=0.75)
    assert table["mean"].sum() == pytest.approx(table["observed"].sum(), rel=0.05)


@pytest.mark.parametrize("model", ["decm", "gravity"])
def test_a_backbone_of_tied_counts_gets_no_verdict_from_continuous_weights(model):
    counts = np.random.default_rng(1).geometric(0.5, (30, 30))
    with pytest.warns(NxtradeWarning, match="no verdict.*tie at the cut"):
        table = nt.compare(counts, model, "triads", 20, 1, share=0.6)
    assert table[["p", "q"]].isna().all(axis=None)
    assert table["z"].notna().any()
    assert nt.compare(counts, "lognormal", "triads", 20, 1, share=0.6)["p"].notna().all()


def test_a_chain_that_hardly_moves_still_gives_valid_tests():
    rng = np.random.default_rng(1)
    graphs = (nx.gnp_random_graph(14, 0.4, seed, directed=True) for seed in range(20))
    p = [nt.compare(H, "rewiring", "clustering_tot", 19, rng, swaps=12).p for H in graphs]
    assert 0.04 < np.mean(np.concatenate(p) <= 0.1) < 0.13


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "count", "model", "z"),
    [
        ("ecoli_regDB5.txt.gz", 811, "dbcm", 5.5),
        ("ecoli_regDB5.txt.gz", 811, "rcm", 9.6),
        ("celegansneural.gml", 1972, "dbcm", 1.7),
        ("celegansneural.gml", 1972, "rcm", 12.2),
    ],
)
def test_feed_forward_loops_match_the_reference(shared, file, count, model, z):
    graph = nt.read_graph(shared / "data/networks" / file)
    loops = nt.compare(graph, model, "triads", 500, 1).loc["triads", "030T"]
    assert loops["observed"] == count
    assert loops["z"] == pytest.approx(z, rel=0.1)


def weighted(graph):
    H, rng = graph.copy(), np.random.default_rng(1)
    nx.set_edge_attributes(H, {arc: rng.lognormal() for arc in H.edges}, "weight")
    return H


def test_weighted_statistics_default_to_the_model_of_weights():
    table = nt.compare(weighted(G), None, ["anns_tot_tot", "clustering_tot"], 30, 1)
    assert table.attrs["model"] == "lognormal"
    assert (table["std"].groupby("statistic").max() > 0).all()


def test_a_share_cuts_the_network_and_each_sample():
    H = weighted(G)
    weights = np.sort([w for *_, w in H.edges(data="weight")])[::-1]
    kept = np.searchsorted(weights.cumsum(), 0.7 * weights.sum()) + 1
    row = nt.compare(H, None, nx.number_of_edges, 30, 1, share=0.7, n_jobs=1).iloc[0]
    assert row["observed"] == kept
    assert row["mean"] == row["expected"] == kept  # samples have the same weights, on other links
    assert nt.compare(H, None, nx.transitivity, 30, 1, share=0.7, n_jobs=1)["std"].item() > 0
    for graph, options, message in [
        (G, {"samples": 5, "share": 0.7}, "weights"),
        (H, {"samples": 5, "share": 0.7, "model": "dbcm"}, "lognormal"),
        (H, {"samples": 5, "share": 70}, "at most 1"),
        (H, {"share": 0.7}, "samples="),
    ]:
        with pytest.raises(InputError, match=message):
            nt.compare(graph, **options)


def test_options_reach_the_statistic_that_declares_them():
    class Scaled:
        def observed(self, network, factor):
            return factor * network.out_degrees

    nt.registry.statistics.register("scaled", options={"factor": float}, needs=("factor",))(Scaled)
    try:
        assert nt.statistic(G, "scaled", factor=2)[0] == 2 * G.out_degree[0]
        table = nt.compare(G, "rewiring", "scaled", 3, factor=2, swaps=5)
        assert table["mean"]["scaled", 0] == 2 * G.out_degree[0]
        assert "scaled" not in nt.compare(G).index
        with pytest.raises(InputError, match="needs factor="):
            nt.compare(G, None, "scaled")
        with pytest.raises(InputError, match="no use"):
            nt.statistic(G, "out_degree", factor=2)
    finally:
        nt.registry.statistics.unregister("scaled")


def test_labels_that_depend_on_the_network_are_matched_on_samples():
    class NodesByDegree:
        def labels(self, network):
            return np.unique(network.out_degrees).tolist()

        def observed(self, network):
            return np.unique(network.out_degrees).astype(float)

    table = nt.compare(G, None, NodesByDegree(), 30, 1, exact=False).loc["NodesByDegree"]
    assert table.index.tolist() == table["observed"].tolist() == table["mean"].tolist()


def test_past_the_limit_of_the_formulas_for_weights_the_sample_mean_stands_in(monkeypatch):
    monkeypatch.setattr("nxtrade.kit.expectation.MOST_CLASSES_FOR_WEIGHTS", 10)
    strengths = nt.compare(weighted(G), None, "out_strength")  # the model knows these
    assert np.allclose(strengths["expected"], strengths["observed"])
    to_hubs = nt.kit.Formula(lambda sums: sums.out_sum("weight", sums.out_sum()))
    with pytest.raises(nt.errors.LimitError, match="samples="):
        nt.compare(weighted(G), "lognormal", {"to_hubs": to_hubs})
    table = nt.compare(weighted(G), "lognormal", {"to_hubs": to_hubs}, 5, 1)
    assert table["expected"].equals(table["mean"])
    nodes = nt.studies.null_study.against_degree(weighted(G), None, "anns_tot_tot", 1)
    assert nodes["expected"].notna().all()
