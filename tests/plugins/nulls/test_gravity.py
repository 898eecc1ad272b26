import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import PoissonRegressor

import nxtrade as nt
from nxtrade.errors import NxtradeWarning


def world(directed, n=16):
    rng = np.random.default_rng(1)
    size, z = rng.normal(size=n), rng.normal(size=(2, n, n))
    z = z if directed else z + z.transpose(0, 2, 1)
    w = np.exp(size[:, None] + size - z[0] / 2) * rng.gamma(0.7, size=(n, n))
    w *= (rng.random((n, n)) < 0.7) & ~np.eye(n, dtype=bool)
    return w if directed else np.triu(w) + np.triu(w).T, z


@pytest.mark.parametrize("directed", [True, False])
def test_means_and_coefficients_equal_those_of_a_poisson_regression(directed):
    w, z = world(directed)
    ensemble = nt.fit(w, "gravity", covariates={"first": z[0], "second": z[1] * 1e6 + 1e7})
    i, j = pairs = np.nonzero(~np.eye(len(w), dtype=bool))
    X = np.column_stack([np.eye(len(w))[i], np.eye(len(w))[j, 1:], z[0][pairs], z[1][pairs]])
    peer = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    peer.fit(X, w[pairs])
    assert np.allclose(ensemble.expected_weights().to_numpy()[pairs], peer.predict(X))
    assert np.allclose(ensemble.coefficients.coefficient * [1, 1e6], peer.coef_[-2:])
    assert ensemble.aic_gain == pytest.approx(nt.fit(w, "gravity").aic - ensemble.aic)


def test_the_shape_and_the_likelihood_equal_scipys():
    w = world(directed=True)[0]
    ensemble = nt.fit(w, "gravity")
    means = (ensemble.expected_weights() / ensemble.probabilities()).to_numpy()[w > 0]

    def likelihood(shape):
        return stats.gamma(shape, scale=means / shape).logpdf(w[w > 0]).sum()

    shape = ensemble.details["shape"]
    assert likelihood(shape) > max(likelihood(shape * 0.999), likelihood(shape * 1.001))
    assert ensemble.log_likelihood == pytest.approx(nt.fit(w).log_likelihood + likelihood(shape))
    exponential = nt.fit(w, "gravity", shape=1)
    assert exponential.log_likelihood == pytest.approx(nt.fit(w).log_likelihood + likelihood(1))


def test_the_likelihood_of_counts_is_that_of_their_intervals():
    w = np.ceil(5 * world(directed=True)[0])
    ensemble, counts = nt.fit(w, "gravity", shape=0.5), w[w > 0]
    law = stats.gamma(0.5, scale=2 * (ensemble.expected_weights() / ensemble.probabilities()))
    chances = (law.cdf(w + 0.5) - law.cdf(np.where(w > 1, w - 0.5, 0)))[w > 0]
    assert (counts == 1).any()
    wanted = nt.fit(w).log_likelihood + np.log(chances).sum()
    assert ensemble.score.rounded_log_likelihood == pytest.approx(wanted)
    assert len(nt.rank_models(w, ["gravity", "lognormal", "decm", "dwcm"])) == 4


@pytest.mark.parametrize("model", ["gravity", "lognormal"])
def test_a_covariate_that_the_nodes_already_explain_has_no_coefficient(model):
    (w, z), size = world(directed=True), np.arange(16.0)
    with pytest.warns(NxtradeWarning, match="'sizes' has no coefficient"):
        both = nt.fit(w, model, covariates={"z": z[0], "sizes": size[:, None] + size}).coefficients
    assert np.isnan(both.coefficient["sizes"])
    assert np.allclose(both.loc["z"], nt.fit(w, model, covariates=z[0]).coefficients.iloc[0])


@pytest.mark.parametrize("model", ["gravity", "lognormal", "dbcm"])
@pytest.mark.parametrize("sign", [1, -1])
def test_an_embargo_has_an_infinite_coefficient(model, sign):
    table = pd.read_csv(Path(__file__).with_name("embargo.csv"))
    G = nx.from_pandas_edgelist(table, edge_attr="weight", create_using=nx.DiGraph)
    covariates = table.drop(columns="weight").assign(shut=sign * table.shut)
    with pytest.warns(NxtradeWarning, match="'shut' is .∞"):
        found = nt.fit(G, model, covariates=covariates).coefficients
    assert found.coefficient["shut"] == -sign * np.inf
    assert np.isnan(found.p["shut"])
    assert "separation" in found.attrs["cautions"][0]
    shut = table.loc[table.shut == 1, ["source", "target"]].to_numpy().tolist()
    without = nt.fit(G, model, covariates=covariates.drop(columns="shut"), unobserved=shut)
    assert np.allclose(found.loc["log_km"], without.coefficients.iloc[0])


@pytest.mark.parametrize("directed", [True, False])
def test_a_step_keeps_links_and_strengths_but_not_weights(directed):
    w = world(directed)[0]
    drawn = nx.to_numpy_array(nt.fit(w, "gravity").sample(1, exact=True))
    assert np.array_equal(drawn > 0, w > 0)
    assert np.allclose([drawn.sum(axis=0), drawn.sum(axis=1)], [w.sum(axis=0), w.sum(axis=1)])
    assert np.median(np.abs(np.log(drawn[w > 0] / w[w > 0]))) > 0.3


def test_what_the_strengths_fix_is_never_significant():
    table = nt.compare(world(True)[0], "gravity", ["in_strength", "anns_out_in"], 40, seed=1)
    assert (table.p == 1).all()
    assert (table["std"] == 0).all()


@pytest.fixture
def trade_2006(shared):
    table = pd.read_csv(shared / "data/trade/gravity_2006.csv.gz", keep_default_na=False)
    table = table.assign(weight=table.value, log_distance=np.log(table.distance_km))
    G = nx.from_pandas_edgelist(table, "exporter", "importer", "weight", nx.DiGraph)
    covariates = table[["exporter", "importer", "log_distance"]]
    return table, nt.fit(G, "gravity", covariates=covariates, unobserved="missing")


def test_the_distance_elasticity_of_2006(trade_2006):
    assert trade_2006[1].coefficients.coefficient.item() == pytest.approx(-1.088283, abs=1e-6)


@pytest.mark.slow
def test_pyfixest_agrees(trade_2006):
    table, ensemble = trade_2006
    with warnings.catch_warnings(action="ignore"):
        pyfixest = pytest.importorskip("pyfixest")
        formula, errors = "value ~ log_distance | exporter + importer", "exporter+importer"
        peer = pyfixest.fepois(formula, table, vcov={"CRV1": errors})
    ours = ensemble.coefficients.iloc[0]
    assert ours.coefficient == pytest.approx(peer.coef().item(), abs=1e-6)
    assert ours.two_way_error == pytest.approx(peer.se().item(), rel=0.01)
    # Ours also allow for leverage, and for dependence between a country's exports and imports.
    assert 1 < ours.std_error / peer.se().item() < 2
