from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade_nulls.weights import fixed_effects, lognormal
from nxtrade_nulls.weights.fixed_effects import Ends, FixedEffects


def example(directed=True, n=14, density=0.6, seed=1):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=n)
    w = np.exp(size[:, None] + size + rng.normal(size=(n, n))) * (rng.random((n, n)) < density)
    np.fill_diagonal(w, 0)
    return nt.Network.from_matrix(w if directed else np.triu(w) + np.triu(w).T, directed)


def design_of(ends):
    return np.eye(ends.n_effects)[ends.effects].sum(axis=0)


def as_written(network, z=None):
    """The three rounds, with dense matrices: fitted values, θ, variances and studentised tests."""
    ends, weights = Ends.of(network)
    incidence = X = design_of(ends)
    if z is not None:
        X = np.column_stack([X, z[ends.sources, ends.targets]])
    (i, j), y, c = ends.effects, np.log(weights), np.ones(ends.n_effects)
    for _ in range(3):
        root = (c[i] * c[j]) ** -0.5
        inverse = np.linalg.pinv(X * root[:, None])
        beta, h = inverse @ (y * root), np.diag(X * root[:, None] @ inverse)
        r2, k = (y - X @ beta) ** 2 / (1 - h), incidence.sum(axis=0)
        s2 = np.mean(r2 * root**2)
        own = np.array([r2 / (s2 * c[j]), r2 / (s2 * c[i])])
        sums = np.bincount(i, own[0], len(c)) + np.bincount(j, own[1], len(c)) + 10
        c = sums / (k + 10)
    left_out = (sums[i] - own[0]) / (k[i] + 9) * (sums[j] - own[1]) / (k[j] + 9)
    t = (y - X @ beta) / np.sqrt(s2 * left_out * (1 - h))
    dof = 1 / (1 / (k[i] + 10) + 1 / (k[j] + 10) + 1 / np.sum(1 - h))
    return X @ beta, beta[-1], s2 * c[i] * c[j], stats.t(dof), t


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("with_covariate", [False, True])
def test_the_fit_equals_dense_least_squares(directed, with_covariate):
    network, z = example(directed), np.random.default_rng(2).normal(size=(14, 14))
    z = z + z.T if with_covariate else None
    ensemble, (ends, weights) = nt.fit(network, "lognormal", covariates=z), Ends.of(network)
    centre, theta, variance, law, t = as_written(network, z)

    density = stats.lognorm(np.sqrt(variance), scale=np.exp(centre)).logpdf(weights).sum()
    binary = nt.fit(network, covariates=z)
    assert ensemble.log_likelihood == pytest.approx(binary.log_likelihood + density)
    assert np.allclose(ensemble.probabilities(), binary.probabilities())
    if with_covariate:
        assert ensemble.coefficients.coefficient.item() == pytest.approx(theta)
        assert ensemble.aic_gain == pytest.approx(nt.fit(network, "lognormal").aic - ensemble.aic)
    # The tail towards which the residuals lean may be wider than Student's.
    tails, students = ensemble.law.tails(ends.sources, ends.targets, weights), (law.cdf, law.sf)
    excess = [ours / theirs(t) - 1 for ours, theirs in zip(tails, students, strict=True)]
    assert np.min(excess) > -1e-5
    assert np.abs(excess).max(axis=1).min() < 1e-5


@pytest.mark.parametrize("directed", [True, False])
def test_leverage_equals_the_hat_matrix_and_belief_propagation_is_close(directed, monkeypatch):
    ends, weights = Ends.of(example(directed, n=200, density=0.02))
    X = design_of(ends) * weights[:, None] ** 0.1
    wanted, design = np.diag(X @ np.linalg.pinv(X, rtol=1e-10)), FixedEffects(ends, weights**0.2)
    assert np.allclose(design.leverage(), wanted, atol=1e-6)
    monkeypatch.setattr(fixed_effects, "MOST_EFFECTS_FOR_EXACT_LEVERAGE", 20)
    assert np.abs(design.leverage() - wanted).mean() < 0.02


@pytest.mark.parametrize("model", ["lognormal", "gravity"])
@pytest.mark.parametrize("directed", [True, False])
def test_means_equal_sample_means(model, directed):
    ensemble, rng = nt.fit(example(directed, n=8), model), np.random.default_rng(3)
    w = np.array([ensemble.draw(rng).to_matrix(weighted=True).toarray() for _ in range(800)])
    for of, seen in {"arc": w > 0, "weight": w, "weight_cbrt": np.cbrt(w)}.items():
        by_node, mean = seen.sum(axis=2), ensemble.expectation().by_node(of).sum(axis=1)
        assert np.all(np.abs(by_node.mean(axis=0) - mean) <= 5 * stats.sem(by_node) + 1e-6), of


@pytest.mark.parametrize("directed", [True, False])
def test_expected_weights_keep_the_strengths(directed, monkeypatch):
    network = example(directed, n=60)
    observed = network.to_matrix(weighted=True).toarray()
    for covariates in None, np.add.outer(np.arange(60), np.arange(60)) % 3:
        means = nt.fit(network, "lognormal", covariates=covariates).expected_weights()
        for axis in 0, 1:
            assert np.allclose(means.sum(axis=axis), observed.sum(axis=axis))
    monkeypatch.setattr(lognormal, "MOST_NODES_FOR_ALL_PAIRS", 10)
    ensemble, rng = nt.fit(network, "lognormal"), np.random.default_rng(0)
    for axis in 0, 1:
        assert np.allclose(ensemble.expected_weights().sum(axis=axis), observed.sum(axis=axis))
    drawn = np.array([ensemble.draw(rng).to_matrix(weighted=True).sum(axis=1) for _ in range(200)])
    assert np.all(
        np.abs(drawn.mean(axis=0) - observed.sum(axis=1)) < 5 * drawn.std(axis=0) / 200**0.5
    )


@pytest.mark.parametrize("model", ["lognormal", "gravity"])
def test_tests_are_the_same_in_any_unit(model):
    network = example()
    counts = replace(network, weights=np.ceil(network.weights))
    dollars, millions = (
        nt.compare_links(replace(counts, weights=counts.weights * unit), model).sort_index()
        for unit in (1, 1e-6)
    )
    assert np.allclose(dollars.p, millions.p, atol=1e-6)
    assert np.allclose(dollars.expected, millions.expected * 1e6)


def test_a_step_keeps_the_effects_and_the_correlation_of_the_two_directions():
    rng, n = np.random.default_rng(4), 40
    noise = rng.normal(size=(n, n))
    network = nt.Network.from_matrix(np.exp(noise + 0.5 * noise.T))
    law = nt.fit(network, "lognormal").law
    logs = np.log(law.step(network, rng).to_matrix(weighted=True).toarray() + np.eye(n))
    before = np.log(network.to_matrix(weighted=True).toarray() + np.eye(n))

    def correlation(first, second):
        return np.corrcoef(first.ravel(), second.ravel())[0, 1]

    assert correlation(logs, logs.T) == pytest.approx(correlation(before, before.T), abs=0.03)
    assert correlation(logs, before) < 0.2
    effects = law.regression.design.solve(logs[network.arcs()])
    # Dealing the weights without regard to the effects would leave no correlation.
    assert correlation(effects, law.regression.effects) > 0.99
    assert np.array_equal(np.sort(logs, axis=None), np.sort(before, axis=None))


def test_a_link_that_nothing_else_bears_on_has_no_test():
    G = nx.Graph(example(directed=False).to_graph())
    G.add_edge(0, "leaf", weight=1e9)
    row = nt.compare_links(G).loc[0, "leaf"]
    assert np.isnan(row.p)
    assert row.direction == "present"
    assert not nt.significant_backbone(G).has_edge(0, "leaf")
    assert nt.significant_backbone(G, level=1).size() == G.size()


def test_equal_weights_give_no_test_and_their_own_mean():
    G = nx.karate_club_graph()
    nx.set_edge_attributes(G, 7.0, "weight")
    links = nt.compare_links(G).query("observed > 0")
    assert links.p.isna().all()
    assert np.allclose(links.expected, 7 * links.probability)


def test_the_least_count_is_never_heavy(shared):
    worm = nt.read_graph(shared / "data/networks/celegansneural.gml")
    links = nt.compare_links(worm).query("observed > 0").dropna()
    assert (links.observed == 1).mean() > 0.3
    assert not ((links.observed == 1) & (links.direction == "heavier") & (links.p < 1)).any()
    assert 0.005 < (links.p < 0.05).mean() < 0.075


@pytest.mark.slow
def test_world_trade(dots_2002):
    ensemble = nt.fit(dots_2002, "lognormal")
    heaviest = nt.compare_links(dots_2002, ensemble).query("direction == 'heavier'").head(3)
    assert list(heaviest.index) == [("DNK", "FRO"), ("DNK", "GRL"), ("ISR", "PSE")]
    assert nt.fit(dots_2002, "decm").aic - ensemble.aic == pytest.approx(91_425, rel=0.005)
    assert ensemble.expected_weights().sum().sum() == pytest.approx(dots_2002.size("weight"))


@pytest.mark.slow
def test_a_large_sparse_graph_is_calibrated():
    n, rng = 30_000, np.random.default_rng(0)
    sources, targets = (n * rng.random((2, 120_000)) ** 2).astype(int)
    network, size = nt.Network.from_arcs(sources, targets, n), rng.normal(size=n)
    logs = size[np.array(network.arcs())].sum(axis=0) + rng.normal(size=network.n_links)
    links = nt.compare_links(replace(network, weights=np.exp(logs))).query("observed > 0").dropna()
    assert 0.025 < (links.p < 0.05).mean() < 0.055
    assert links.q.min() > 0.05


def test_weights_that_are_far_from_lognormal_get_a_description_and_no_verdict():
    weights = np.random.default_rng(1).gamma(0.2, size=(80, 80))
    weights *= np.random.default_rng(2).random((80, 80)) < 0.7
    with pytest.warns(nt.errors.NxtradeWarning, match="far from lognormal"):
        table = nt.compare(weights, "lognormal", ["anns_out_in", "reciprocity"], 40, 1)
    assert table.loc["anns_out_in", ["p", "q"]].isna().all(axis=None)
    assert table.loc["anns_out_in", "z"].notna().all()
    assert table.loc["reciprocity", "p"].notna().all()  # it reads no weights

    with pytest.warns(nt.errors.NxtradeWarning, match="far from lognormal"):
        summary = nt.studies.null_study.of_graph(weights, None, "anns_out_in", 40, 1).summary
    assert summary["departs"].isna().all()
    assert summary["median"].notna().any()


def test_a_study_says_why_a_later_year_has_no_verdict():
    rng = np.random.default_rng(1)
    pairs = [(f"n{i}", f"n{j}") for i, j in np.argwhere(rng.random((40, 40)) < 0.7) if i != j]
    table = pd.DataFrame(pairs, columns=["exporter", "importer"])
    values = {2001: rng.lognormal(size=len(pairs)), 2002: rng.gamma(0.2, size=len(pairs))}
    flows = pd.concat(table.assign(year=year, value=each) for year, each in values.items())
    statistics = ["anns_out_in", "triads"]  # for the first year, 40 samples are too few for these
    with pytest.warns(nt.errors.NxtradeWarning) as caught:
        nt.studies.null_study.run(
            nt.read_flows(flows), model="lognormal", statistics=statistics, samples=40, seed=1
        )
    said = " ".join(str(each.message) for each in caught)
    assert "samples are too few" in said
    assert "far from lognormal" in said
