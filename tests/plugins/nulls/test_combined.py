"""Degrees, reciprocity, blocks, covariates and structural zeros, in every mix."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax, xlogy

import nxtrade as nt
from nxtrade.errors import NxtradeWarning
from nxtrade.testing import graphs

N = 24
RNG = np.random.default_rng(0)
BLOCKS, Z = RNG.integers(3, size=N), RNG.normal(size=(2, N, N))
SHARED = RNG.random((N, N))
LINKED = (np.minimum(SHARED, SHARED.T) + RNG.random((N, N)) + 0.2 * Z[0] < 0.7) & ~np.eye(
    N, dtype=bool
)
HIDDEN = [(0, 1), (1, 0), (2, 5), (7, 3), (7, 4)]
MIXES = list(product(["dbcm", "p1", "rcm"], *[[False, True]] * 3))


def states(arc, mutual):
    """Of each pair: empty, forward, backward and mutual."""
    return np.array([1 - arc - arc.T + mutual, arc - mutual, arc.T - mutual, mutual]).clip(0)


def fitted_states(ensemble):
    pairs = ensemble.expectation()
    return states(pairs.by_node("arc"), pairs.by_node("mutual"))


def constraints(a, model, blocks, covariates):
    """What the model keeps, written out for an adjacency matrix."""
    members, mutual = np.eye(max(blocks, default=0) + 1)[blocks], a * a.T
    kept = [[np.sum(a * z) for z in covariates], a.sum(0), a.sum(1), members.T @ a @ members]
    if model != "dbcm":
        kept.append(members.T @ mutual @ members)
    if model == "rcm":
        kept.append(mutual.sum(0))
    return np.concatenate([np.ravel(each) for each in kept])


def design(n, model, blocks, covariates):
    """The constraints of each state of each pair i < j."""
    table = []
    for i, j in zip(*np.triu_indices(n, 1), strict=True):
        alone = np.zeros((4, n, n))
        alone[[1, 3], i, j] = alone[[2, 3], j, i] = 1
        table.append([constraints(a, model, blocks, covariates) for a in alone])
    return np.array(table)


def multinomial_regression(X, seen, possible):
    """Plain Newton steps: the coefficients, the probabilities and the centred design."""
    beta = np.zeros(X.shape[2])
    for _ in range(30):
        p = softmax(np.where(possible, X @ beta, -np.inf), axis=1)
        centred = (X - np.einsum("ps,psc->pc", p, X)[:, None]).reshape(-1, len(beta))
        information = centred.T @ (p.reshape(-1, 1) * centred)
        beta += np.linalg.pinv(information, 1e-13, hermitian=True) @ centred.T @ (seen - p).ravel()
    return beta, p, centred


def fit_mix(model, with_blocks, with_covariates, with_zeros):
    options = {
        "blocks": BLOCKS if with_blocks else None,
        "covariates": dict(enumerate(Z)) if with_covariates else None,
        "unobserved": HIDDEN if with_zeros else None,
    }
    is_open = np.ones((N, N))
    is_open[tuple(np.transpose(HIDDEN))] = not with_zeros
    terms = model, BLOCKS * with_blocks, Z[: 2 * with_covariates]
    return nt.fit(nx.DiGraph(LINKED), model, **options), LINKED * is_open, is_open, terms


@pytest.mark.parametrize("mix", MIXES)
def test_every_mix_equals_a_multinomial_regression(mix):
    ensemble, a, is_open, terms = fit_mix(*mix)
    i, j = np.triu_indices(N, 1)
    seen, X = states(a, a * a.T)[:, i, j].T, design(N, *terms)
    possible = np.array([np.ones((N, N)), is_open, is_open.T, is_open * is_open.T])[:, i, j].T
    beta, p, _ = multinomial_regression(X, seen, possible)
    assert np.allclose(fitted_states(ensemble)[:, i, j].T, p, atol=1e-7)
    assert ensemble.log_likelihood == pytest.approx(xlogy(seen, p).sum())
    # One parameter for each node's constraint counts a sum of all out- and in-degrees twice.
    assert ensemble.n_parameters == np.linalg.matrix_rank(X.reshape(4 * len(i), -1)) + 1
    if mix[2]:
        assert np.allclose(ensemble.coefficients.plain, beta[:2])
        assert ensemble.aic_gain == pytest.approx(
            fit_mix(*mix[:2], False, mix[3])[0].aic - ensemble.aic
        )


@pytest.mark.parametrize("model", ["p1", "rcm"])
def test_bias_and_errors_are_near_those_from_the_whole_information_matrix(model):
    ensemble, a, _, terms = fit_mix(model, False, True, False)
    i, j = np.triu_indices(N, 1)
    seen = states(a, a * a.T)[:, i, j].T
    _, p, X = multinomial_regression(design(N, *terms), seen, True)
    w, effects = p.ravel(), X[:, 2:]
    influence = X @ np.linalg.pinv(X.T @ (w[:, None] * X), 1e-9)[:, :2]
    variance = np.sum(
        effects @ np.linalg.pinv(effects.T @ (w[:, None] * effects), 1e-9) * effects, 1
    )
    table = ensemble.coefficients
    bias = -(w * variance) @ influence / 2
    assert np.allclose(table.plain - table.coefficient, bias, rtol=0.1, atol=0.002)

    residuals = (seen - p).ravel() / np.sqrt(1 - w * variance / (1 - w))
    by_pair = (residuals[:, None] * influence).reshape(-1, 4, 2).sum(axis=1)
    of_pairs = np.sum(by_pair**2, axis=0)
    of_nodes = np.sum(((np.eye(N)[i] + np.eye(N)[j]).T @ by_pair) ** 2, axis=0)
    assert np.allclose(table.std_error**2, np.maximum(of_pairs, of_nodes - of_pairs), rtol=0.02)


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
@settings(max_examples=60)
@given(graphs(directed=True), st.sampled_from(MIXES), st.integers(0, 99))
def test_every_mix_meets_its_constraints_on_the_boundary_too(G, mix, seed):
    (model, with_blocks, with_covariates, with_zeros), n = mix, len(G)
    rng, nodes = np.random.default_rng(seed), list(G)
    blocks, z = rng.integers(1 + 2 * with_blocks, size=n), rng.integers(3, size=(n, n))
    hidden = with_zeros * rng.random((n, n)) > 0.85
    ensemble = nt.fit(
        G,
        model,
        blocks=blocks if with_blocks else None,
        covariates=z if with_covariates else None,
        unobserved=[(nodes[i], nodes[j]) for i, j in np.argwhere(hidden)],
    )
    a, chances = nx.to_numpy_array(G, weight=None) * ~hidden, fitted_states(ensemble)
    seen, members = states(a, a * a.T), np.eye(3)[blocks]
    arcs, mutual = (chances - seen)[[1, 3]].sum(axis=0), (chances - seen)[3]
    misses = [
        arcs.sum(0),
        arcs.sum(1),
        members.T @ arcs @ members,
        with_covariates * np.sum(arcs * z),
    ]
    misses += [(model != "dbcm") * members.T @ mutual @ members, (model == "rcm") * mutual.sum(0)]
    assert all(np.allclose(miss, 0, atol=1e-6) for miss in misses)
    assert not chances[[1, 3]][:, hidden].any()
    assert ensemble.log_likelihood == pytest.approx(xlogy(seen, chances).sum() / 2, abs=1e-5)


@pytest.mark.parametrize(
    "mix", [each for each in MIXES if each[0] != "dbcm" and each[1] and each[3]]
)
def test_the_chain_keeps_what_the_fit_keeps_and_draws_follow_the_probabilities(mix, monkeypatch):
    ensemble, a, is_open, (model, blocks, _) = fit_mix(*mix)
    rng = np.random.default_rng(1)
    moved = ensemble.chain()(ensemble.network, rng).to_matrix().toarray()
    assert np.any(moved != a)
    assert np.all(moved <= is_open)
    assert np.array_equal(constraints(moved, model, blocks, []), constraints(a, model, blocks, []))

    # The chain weighs the two graphs as the fit does, but for the bias that it takes out.
    p, chain = fitted_states(ensemble), ensemble.chain()
    gain = xlogy(states(moved, moved * moved.T), p).sum() - xlogy(states(a, a * a.T), p).sum()
    if mix[2]:
        table = ensemble.coefficients
        log_odds = chain.log_odds[np.ix_(chain.classes, chain.classes)]
        gain -= 2 * np.sum(
            (log_odds + np.tensordot(table.plain - table.coefficient, Z, 1)) * (moved - a)
        )
    assert gain == pytest.approx(0, abs=1e-6)

    monkeypatch.setattr("nxtrade_nulls.reciprocal.is_dense", lambda *_: False)
    drawn = [ensemble.draw(rng).to_matrix().toarray() for _ in range(200)]
    shares = np.mean([states(each, each * each.T) for each in drawn], axis=0)
    assert np.all(np.abs(shares - p) <= 5 * np.sqrt(p * (1 - p) / 200) + 0.02 * (p > 0))


@pytest.mark.parametrize("model", ["p1", "rcm"])
def test_a_coefficient_that_the_data_cannot_give_is_not_finite(model):
    G, size = nx.DiGraph(LINKED), np.arange(N)
    covariates = {"z": Z[0], "size": size[:, None] + size, "embargo": ~LINKED & (Z[1] > 1.5)}
    with pytest.warns(NxtradeWarning, match="'size'|'embargo'"):
        found = nt.fit(G, model, covariates=covariates, blocks=BLOCKS).coefficients.coefficient
    assert found["z"] < 0
    assert np.isnan(found["size"])
    assert found["embargo"] == -np.inf


def weighted_example(directed):
    w = LINKED * np.exp(Z[1] + np.array([[2, 0, 1], [0, 3, -1], [-2, 0, 0]])[BLOCKS][:, BLOCKS])
    w[np.ix_(BLOCKS == 2, BLOCKS == 1)] = w[np.ix_(BLOCKS == 1, BLOCKS == 2)] = 0
    w[tuple(np.transpose(HIDDEN))] = w.T[tuple(np.transpose(HIDDEN))] = 0
    return (w, Z[0]) if directed else (np.triu(w) + np.triu(w).T, Z[0] + Z[0].T)


def dummies(i, j, directed):
    """Of each source, each target and each two blocks."""
    node, cell = np.eye(N), np.eye(9).reshape(3, 3, 9)[BLOCKS][:, BLOCKS]
    if directed:
        return np.hstack([node[i], node[j], cell[i, j]])
    return np.hstack([node[i] + node[j], cell[i, j] + cell[j, i]])


@pytest.mark.parametrize(
    ("directed", "k", "with_zeros"), list(product([True, False], [0, 1], [0, 1]))
)
def test_gravity_with_blocks_equals_a_poisson_regression(directed, k, with_zeros):
    w, z = weighted_example(directed)
    options = {"covariates": z if k else None, "unobserved": HIDDEN if with_zeros else None}
    ensemble = nt.fit(w, "gravity", blocks=BLOCKS, **options)
    p = ensemble.probabilities().to_numpy()
    assert np.allclose(p, nt.fit(w, blocks=BLOCKS, **options).probabilities())
    i, j = pairs = np.nonzero(p if directed else np.triu(p))
    X, means = np.hstack([z[pairs][:, None][:, :k], dummies(i, j, directed)]), w[pairs] + 1
    for _ in range(20):  # iteratively reweighted least squares
        root, response = np.sqrt(means), np.log(means) + w[pairs] / means - 1
        beta = np.linalg.lstsq(root[:, None] * X, root * response)[0]
        means = np.exp(X @ beta)
    assert np.allclose(ensemble.expected_weights().to_numpy()[pairs], means)
    assert np.allclose(ensemble.coefficients.coefficient if k else [], beta[:k])
    added = ensemble.n_parameters - nt.fit(w, blocks=BLOCKS, **options).n_parameters
    assert added == np.linalg.matrix_rank(X) + directed + 1  # the shape is one


@pytest.mark.parametrize("directed", [True, False])
def test_lognormal_with_blocks_equals_least_squares_and_keeps_the_totals(directed, monkeypatch):
    w, z = weighted_example(directed)
    ensemble = nt.fit(w, "lognormal", blocks=BLOCKS, covariates=z, unobserved=HIDDEN)
    fit, (i, j) = ensemble.sampler.regression, np.nonzero(w if directed else np.triu(w))
    root = np.sqrt(fit.design.precision)
    X = root[:, None] * np.hstack([z[i, j, None], dummies(i, j, directed)])
    beta = np.linalg.lstsq(X, root * np.log(w[i, j]))[0]
    assert ensemble.coefficients.coefficient.item() == pytest.approx(beta[0])
    assert np.allclose(ensemble.sampler.log_weight(i, j)[0], X @ beta / root)
    assert np.allclose(fit.freedom, 1 - np.diag(X @ np.linalg.pinv(X, 1e-10)), atol=1e-5)

    exact, members = fit.design.leverage(), np.eye(3)[BLOCKS]
    monkeypatch.setattr("nxtrade_nulls.weights.fixed_effects.MOST_EFFECTS_FOR_EXACT_LEVERAGE", 1)
    assert np.abs(fit.design.leverage() - exact).mean() < 0.03
    for limit, covariates in (N, z), (1, None):
        monkeypatch.setattr("nxtrade_nulls.weights.lognormal.MOST_NODES_FOR_ALL_PAIRS", limit)
        ensemble = nt.fit(w, "lognormal", blocks=BLOCKS, covariates=covariates)
        miss = ensemble.expected_weights().to_numpy() - w
        assert np.allclose(
            [*miss.sum(0), *miss.sum(1), *np.ravel(members.T @ miss @ members)], 0, atol=1e-6
        )


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
@settings(max_examples=40)
@given(graphs(weighted=True), st.sampled_from(["gravity", "lognormal"]), st.integers(0, 99))
def test_weights_between_blocks_are_kept_on_the_boundary_too(G, model, seed):
    rng, w = np.random.default_rng(seed), nx.to_numpy_array(G)
    blocks, z = rng.integers(3, size=len(G)), rng.integers(3, size=w.shape)
    ensemble = nt.fit(G, model, blocks=blocks, covariates=z if seed % 2 else None)
    means, members = ensemble.expected_weights().to_numpy(), np.eye(3)[blocks]
    assert np.allclose([means.sum(0), means.sum(1)], [w.sum(0), w.sum(1)])
    assert np.allclose(members.T @ means @ members, members.T @ w @ members)
    assert np.allclose(ensemble.expectation().in_sum("weight"), means.sum(0))


@pytest.mark.parametrize("blocks", [None, np.arange(40) % 2])
@pytest.mark.parametrize("model", ["ubcm", "dbcm", "p1", "rcm"])
def test_a_distance_that_decides_every_link_has_an_infinite_coefficient(model, blocks):
    G = nx.random_geometric_graph(40, 0.3, seed=1)
    G = G if model == "ubcm" else nx.DiGraph(G)
    with pytest.warns(NxtradeWarning, match="separation"):
        row = nt.fit(G, model, covariates="distance", blocks=blocks).coefficients.iloc[0]
    assert row.coefficient == -np.inf
    assert np.isnan(row.p)


@pytest.mark.parametrize("model", ["dbcm", "rcm"])
def test_close_to_separation_no_bias_is_taken_out_and_there_is_no_p(model):
    G = nx.random_geometric_graph(40, 0.3, seed=1)
    G.remove_edges_from(list(G.edges)[::40])
    with pytest.warns(NxtradeWarning, match="too few pairs"):
        row = nt.fit(nx.DiGraph(G), model, covariates="distance").coefficients.iloc[0]
    assert -np.inf < row.coefficient == row.plain < 0
    assert np.isnan(row.p)
