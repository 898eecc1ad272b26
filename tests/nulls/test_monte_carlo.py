"""The engine, on chains whose answers are known: the state is the weight of one arc."""

from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import LimitError, NxtradeWarning
from nxtrade.kit import Entry
from nxtrade.nulls import monte_carlo
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.monte_carlo import monte_carlo_test, rank_test
from nxtrade.nulls.sampling import NullSamples

pytestmark = pytest.mark.filterwarnings("ignore:.*samples are too few")

G = nx.gnp_random_graph(25, 0.25, seed=1, directed=True)


def state(network):
    return np.log(network.weights)


def chain_of(move, start, samples, seed):
    def step(network, rng):
        return replace(network, weights=np.exp(move(state(network), rng)))

    network = nt.Network.from_arcs([0], [1], 2, [np.exp(start)])
    ensemble = Ensemble(Entry("toy", None, weighted=True), network, SimpleNamespace(step=step))
    return NullSamples.of(ensemble, samples, seed)


def autoregression(rho):
    return lambda x, rng: rho * x + np.sqrt(1 - rho**2) * rng.normal()


def tested(table, observed):
    """The test of independent samples that are given as a table."""
    samples = NullSamples.of(nt.fit(G), len(table), exact=False)
    runs = np.array_split(table, [7, 30])
    return rank_test(samples, {"x": observed}, lambda apply: [apply(iter(run)) for run in runs])


tested.__test__ = False


def test_the_observed_graph_takes_every_position_alike():
    """The sum of the distances to all samples tells the position on the tree."""
    tree = nx.Graph()
    for arm in range(8):
        nx.add_path(tree, ["centre", (arm, 1), (arm, 2)])
    expected = pd.Series(
        [sum(nx.shortest_path_length(tree, node).values()) for node in tree]
    ).value_counts(normalize=True)
    sums = [
        round(np.sum(chain_of(lambda x, rng: x + 1, 0, 16, seed).map(state, n_jobs=1)))
        for seed in range(250)
    ]
    found = pd.Series(sums).value_counts()
    assert set(found.index) == set(expected.index)
    assert stats.chisquare(found[expected.index], 250 * expected).pvalue > 0.001


def test_the_rank_is_uniform_however_slow_the_chain():
    rng = np.random.default_rng(1)
    ranks = [
        np.sum(np.array(chain_of(autoregression(0.97), x, 23, rng).map(state, n_jobs=1)) < x)
        for x in rng.normal(size=300)
    ]
    assert stats.chisquare(np.bincount(np.array(ranks) // 3, minlength=8)).pvalue > 0.001


@pytest.mark.parametrize("rho", [0, 0.5, 0.8])
def test_the_effective_sample_size_follows_the_autocorrelation(rho):
    table = monte_carlo_test(chain_of(autoregression(rho), 0, 2000, 1), {"x": state}, n_jobs=1)
    assert table["ess"].item() == pytest.approx(2000 * (1 - rho) / (1 + rho), rel=0.2)


def test_a_slow_chain_gets_a_caution_and_no_fitted_tail():
    with pytest.warns(NxtradeWarning, match="mixes slowly"):
        slow = monte_carlo_test(chain_of(autoregression(0.95), 9, 400, 1), {"x": state})
    quick = monte_carlo_test(chain_of(autoregression(0.1), 9, 400, 1), {"x": state})
    assert (slow["fitted"].item(), quick["fitted"].item()) == (False, True)
    assert slow["p"].item() >= 2 / 401 > quick["p"].item()
    assert slow.attrs["samples_needed"] > 400


def test_running_moments_equal_the_plain_formulas():
    rng = np.random.default_rng(1)
    samples = rng.integers(5, size=(60, 4)) + np.array([0, 0, 1e11, 0])
    samples[rng.random(samples.shape) < 0.2] = np.nan
    observed = np.array([0, 4, 1e11 + 1, np.nan])
    table, n = tested(samples, observed), np.isfinite(samples).sum(axis=0)
    tail = np.minimum((samples >= observed).sum(axis=0), (samples <= observed).sum(axis=0))
    assert np.allclose(table["mean"], np.nanmean(samples, axis=0), rtol=1e-14)
    assert np.allclose(table["std"], np.nanstd(samples, axis=0, ddof=1))
    assert np.allclose(table["ratio"], observed / table["mean"], equal_nan=True)
    assert np.allclose(table["p"][:3], np.minimum(1, 2 * (1 + tail) / (1 + n))[:3])
    assert table["ess"].tolist() == n.tolist()
    assert table[["p", "z"]].iloc[3].isna().all()


def test_infinite_values_count_in_the_ranks():
    samples = np.tile(np.arange(39.0), (3, 1)).T
    samples[:9, 1:] = np.inf
    with pytest.warns(NxtradeWarning, match="infinite"):
        table = tested(samples, np.array([np.inf, 100, np.inf]))
    assert table["p"].tolist() == [2 / 40, 20 / 40, 20 / 40]
    assert table["mean"].tolist() == [19, np.inf, np.inf]
    assert table["z"].isna().all()


@pytest.mark.parametrize("distribution", [stats.norm(), stats.gamma(3)])
def test_a_fitted_tail_is_near_the_true_one_and_marked(distribution):
    samples = distribution.rvs((500, 3), random_state=1)
    samples[:, 1] = samples[:, 1].round()  # too few distinct values
    observed = distribution.isf([1e-4, 1e-4, 0.3])
    table = tested(samples, observed)
    p, first = table["p"].to_numpy(), samples[:, 0]
    assert table["fitted"].tolist() == [True, False, False]
    assert 2e-5 < p[0] < 2e-3
    assert p[1] == pytest.approx(2 * (1 + np.sum(samples[:, 1] >= observed[1])) / 501)
    z = (observed[0] - first.mean()) / first.std(ddof=1) / np.sqrt(1 + 1 / 500)
    tails = stats.t.sf(z, 499), stats.pearson3.sf(z, stats.skew(first))
    assert p[0] == pytest.approx(2 * max(tails))


def test_tails_heavier_than_the_fitted_ones_make_few_false_discoveries():
    tables = np.random.default_rng(1).standard_t(4, (80, 201, 60))
    assert np.mean([(tested(each[1:], each[0])["q"] < 0.05).any() for each in tables]) <= 0.1


def test_a_second_pass_gives_what_stored_samples_give(monkeypatch):
    H = nx.DiGraph(nx.powerlaw_cluster_graph(40, 6, 0.6, seed=1))
    stored = nt.compare(H, None, ["annd_tot_tot", "clustering_tot"], 200, 1)
    monkeypatch.setattr(monte_carlo, "_MOST_STORED_VALUES", 0)
    again = nt.compare(H, None, ["annd_tot_tot", "clustering_tot"], 200, 1)
    assert stored["fitted"].any()
    pd.testing.assert_frame_equal(stored, again)


@pytest.mark.parametrize("exact", [True, False])
def test_the_null_distribution_is_what_compare_summarises(exact):
    statistics = {"mine": nx.transitivity, "c": "clustering_tot", "triads": "triads"}
    options = {"samples": 30, "seed": 1, "exact": exact, "n_jobs": 1}
    table = nt.compare(G, None, statistics, **options)
    sampled = nt.null_distribution(G, None, statistics, **options)
    assert list(table.index.unique("statistic")) == list(statistics)
    assert table["observed"]["mine", "mine"] == nx.transitivity(G)
    assert sampled.columns.equals(table.index)
    assert len(sampled) == 30
    assert np.allclose(sampled.mean(), table["mean"], equal_nan=True)
    assert np.allclose(sampled.std(), table["std"], equal_nan=True)


def test_a_null_distribution_that_is_too_large_is_refused():
    with pytest.raises(LimitError, match="use compare"):
        nt.null_distribution(G, samples=10**7)


def test_a_result_carries_its_cautions():
    with pytest.warns(NxtradeWarning) as warned:
        table = nt.motifs(G, samples=20, seed=1)
    assert table.attrs["cautions"] == (str(warned.pop(NxtradeWarning).message),)
