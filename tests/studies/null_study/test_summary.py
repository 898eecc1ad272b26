import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.studies.null_study import of_graph, summarise
from nxtrade.studies.null_study.summary import summary_of as with_samples


def summary_of(degree, observed, expected):
    index = pd.MultiIndex.from_product([["x"], range(len(degree))], names=["statistic", "node"])
    columns = {"degree": degree, "observed": observed, "expected": expected}
    return summarise(pd.DataFrame(columns, index), "paper").loc["x"]


def interval(summary, measure):
    return summary.loc[measure, ["value", "low", "high"]].tolist()


def test_intervals_equal_scipys():
    degree, observed, expected = np.random.default_rng(0).normal(size=(3, 25)).cumsum(axis=0)
    summary = summary_of(degree, observed, expected)
    ends = stats.ttest_1samp(observed, 0).confidence_interval()
    assert interval(summary, "mean_observed") == pytest.approx([observed.mean(), *ends])
    std = expected.std(ddof=1)
    ends = std * np.sqrt(24 / stats.chi2.ppf([0.975, 0.025], 24))
    assert interval(summary, "std_expected") == pytest.approx([std, *ends])
    pairs = {
        "r_observed_degree": (observed, degree),
        "r_expected_degree": (expected, degree),
        "r_observed_expected": (observed, expected),
    }
    for measure, pair in pairs.items():
        r = stats.pearsonr(*pair)
        assert interval(summary, measure) == pytest.approx([r.statistic, *r.confidence_interval()])


def test_undefined_nodes_are_left_out_and_counted():
    summary = summary_of([1, 2, 3, 4, 5], [1, np.nan, 2, 6, 100], [1, 2, 3, 4, np.nan])
    assert summary.loc["mean_observed", ["value", "nodes"]].tolist() == [3, 3]


def test_the_noise_of_a_fit_has_no_correlation():
    summary = summary_of([1, 2, 3, 4], [1, 2, 3, 5], 2 + 1e-9 * np.arange(4))
    assert np.isnan(summary.loc["r_observed_expected", "value"])


def test_rank_correlations_equal_scipys_despite_ties_and_gaps():
    degree, observed, expected = np.random.default_rng(0).integers(8, size=(3, 30)).astype(float)
    observed[3] = np.nan
    found = summary_of(degree, observed, expected).loc["rank_observed_degree", "value"]
    assert found == pytest.approx(stats.spearmanr(observed, degree, nan_policy="omit").statistic)


@pytest.mark.parametrize(("mean", "departs"), [(2.5, True), (3, False), (117, False), (118, True)])
def test_the_range_is_of_order_statistics(mean, departs):
    rows = pd.DataFrame({"degree": [1, 2, 3], "observed": mean, "expected": 1.0})
    values = np.tile(np.arange(1.0, 120), (3, 1)).T
    row = with_samples(rows, np.array([values, values]), "range").loc["mean_observed"]
    assert row[["low", "median", "high", "departs"]].tolist() == [3, 60, 117, departs]


@pytest.mark.parametrize("keywords", [{"exact": False}, {"samples": 0}, {"intervals": "paper"}])
def test_only_exact_samples_give_a_verdict(keywords):
    summary = of_graph(nx.karate_club_graph(), statistics="annd", seed=0, **keywords).summary
    assert summary["departs"].isna().all()


def test_the_median_is_that_of_networkxs_own_swaps():
    G = nx.karate_club_graph()
    row = of_graph(G, statistics="annd", samples=399, seed=0).summary.loc["annd"]
    degrees, drawn = [G.degree[node] for node in G], []
    for seed in range(100):
        H = nx.double_edge_swap(nx.Graph(G.edges), 300, 10**5, seed)
        annd = nx.average_neighbor_degree(H)
        drawn.append(np.corrcoef(degrees, [annd[node] for node in G])[0, 1])
    assert row["median"]["r_observed_degree"] == pytest.approx(np.median(drawn), abs=0.03)


def test_c_elegans_is_more_disassortative_than_its_degrees_give(shared):
    G = nt.read_graph(shared / "data/networks/celegansneural.gml")
    summary = of_graph(G, statistics="annd_tot_tot", samples=399, seed=0).summary
    row = summary.loc[("annd_tot_tot", "r_observed_degree")]
    found = row[["value", "median", "low", "high"]].tolist()
    assert found == pytest.approx([-0.30, -0.17, -0.25, -0.12], abs=0.025)
    assert row["departs"]
