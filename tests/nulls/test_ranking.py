import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.special import xlogy

import nxtrade as nt
from nxtrade.errors import InputError, UnsupportedError

RNG = np.random.default_rng(1)
FITNESS, Z = RNG.lognormal(0, 1.5, 60), RNG.normal(size=(60, 60))
G = nx.gnp_random_graph(60, 0.2, 1, directed=True)


def test_the_table_holds_each_models_own_figures_by_rising_aic():
    table = nt.rank_models(G)
    assert set(table.index) == {"dbcm", "p1", "rcm", "chung_lu", "random_graph"}
    for name, row in table.iterrows():
        ensemble = nt.fit(G, name)
        assert (row.aic, row.bic) == (ensemble.aic, ensemble.bic)
    assert table.aic.is_monotonic_increasing
    assert np.allclose(table.delta_bic, table.bic - table.bic.min())
    assert table.aic_weight.sum() == pytest.approx(1)


def test_the_model_that_drew_a_graph_wins():
    by_fitness = nt.fit(G, "fitness", fitness=FITNESS).sample(1)
    by_degrees = nt.fit(by_fitness.reverse()).sample(1)
    mutual = nx.DiGraph(by_fitness.to_undirected())
    assert nt.rank_models(G, fitness=FITNESS).index[0] == "random_graph"
    assert nt.rank_models(by_fitness, fitness=FITNESS).index[0] == "fitness"
    assert nt.rank_models(by_degrees, fitness=FITNESS[::-1]).index[0] == "dbcm"
    assert nt.rank_models(mutual).index[0] == "p1"


def test_a_default_model_past_its_limit_is_left_out_with_a_caution(monkeypatch):
    monkeypatch.setattr("nxtrade_nulls.reciprocal.MOST_NODES_WITH_COVARIATES", 5)
    graph, z = nx.gnp_random_graph(12, 0.4, 1, True), np.random.default_rng(0).random((12, 12))
    with pytest.warns(nt.errors.NxtradeWarning, match="with covariates is left out"):
        table = nt.rank_models(graph, covariates={"z": z})
    assert [name for name in table.index if "+" in name] == ["dbcm + z"]
    with pytest.raises(nt.errors.LimitError):
        nt.rank_models(graph, "p1", covariates=z)


def test_covariates_are_ranked_beside_degrees_on_the_same_pairs():
    z = np.where(np.eye(60, k=1), np.nan, Z)
    given = {"covariates": {"z": z}, "unobserved": "missing"}
    aic = nt.rank_models(G, **given).aic
    assert set(aic.index) == {
        "dbcm",
        "dbcm + z",
        "p1",
        "p1 + z",
        "rcm",
        "rcm + z",
        "chung_lu",
        "random_graph",
    }
    assert aic["dbcm"] - aic["dbcm + z"] == pytest.approx(nt.fit(G, **given).aic_gain)
    with pytest.raises(InputError, match="same pairs"):
        nt.rank_models(G, ["dbcm", nt.fit(G, "rcm")], **given)


def test_blocks_and_covariates_are_ranked_apart_and_together():
    given = {"blocks": np.arange(60) % 2, "covariates": {"z": Z}}
    table = nt.rank_models(G, "dbcm", **given)
    assert set(table.index) == {"dbcm", "dbcm + blocks", "dbcm + z", "dbcm + blocks + z"}
    assert table.aic["dbcm + blocks + z"] == nt.fit(G, **given).aic


def test_a_two_mode_graph_has_its_own_models_and_pairs():
    table = nt.rank_models(nx.davis_southern_women_graph())
    assert set(table.index) == {"bicm", "chung_lu", "random_graph"}
    assert np.allclose((table.bic - table.aic)["bicm"], 32 * (np.log(18 * 14) - 2))


def test_the_model_that_drew_the_weights_wins():
    W = G.copy()
    nx.set_edge_attributes(
        W, dict(zip(W.edges, RNG.lognormal(0, 3, W.size()), strict=True)), "weight"
    )
    assert nt.rank_models(W, ["decm", "gravity", "lognormal"]).index[0] == "lognormal"


def test_a_default_that_refuses_the_graph_is_passed_over():
    class Picky:
        def fit(self, network):
            raise InputError("Trees only.")

    nt.registry.null_models.register("picky")(Picky)
    try:
        assert "picky" not in nt.rank_models(G).index
        with pytest.raises(InputError, match="Trees only"):
            nt.rank_models(G, ["dbcm", "picky"])
    finally:
        nt.registry.null_models.unregister("picky")


def test_ensembles_take_labels():
    plain, full = nt.fit(G), nt.fit(G, covariates={"z": Z})
    assert set(nt.rank_models(G, [plain, full, "rcm"]).index) == {"dbcm", "dbcm + z", "rcm"}
    assert set(nt.rank_models(G, {"a": plain, "b": "rcm"}).index) == {"a", "b"}
    assert len(nt.rank_models(G, [plain, "dbcm"])) == 2


def test_a_density_is_rounded_before_it_meets_whole_numbers():
    K = nx.karate_club_graph()
    pairs, w = nt.fit(K, "uecm").expectation(), nx.to_numpy_array(K)
    p, links = pairs.by_node(), np.nonzero(w)
    law = stats.expon(scale=pairs.by_node("weight")[links] / p[links])
    mass = law.cdf(w[links] + 0.5) - law.cdf(np.where(w[links] > 1, w[links] - 0.5, 0))
    literal = (np.sum(xlogy(w > 0, p) + xlogy(w == 0, 1 - p)) + np.log(mass).sum()) / 2
    assert nt.rank_models(K, ["uwcm", "uecm"]).log_likelihood["uecm"] == pytest.approx(literal)
    assert nt.rank_models(K, "uecm").aic.item() == nt.fit(K, "uecm").aic


def test_a_registered_function_is_passed_over():
    nt.registry.null_models.register("copy")(lambda graph, rng: graph)
    try:
        assert "copy" not in nt.rank_models(G).index
    finally:
        nt.registry.null_models.unregister("copy")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"models": ["dbcm", "decm"]}, InputError, "Rank each kind apart"),
        ({"models": ["dbcm", "rewiring"]}, UnsupportedError, "only draws samples"),
        ({"models": []}, InputError, "at least one"),
        ({"fitness": "gdp"}, InputError, "No finite attribute 'gdp'"),
        ({"blocks": "region"}, InputError, "No attribute 'region'"),
        ({"fitnes": FITNESS}, InputError, "fitnes="),
        ({"degrees": (G.out_degree, G.in_degree)}, InputError, "leave out degrees"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        nt.rank_models(G, **options)


def test_an_ensemble_of_other_data_is_refused():
    with pytest.raises(InputError, match="another graph"):
        nt.rank_models(G, ["dbcm", nt.fit(G.reverse())])
