"""The trade study's ranges, and tests on a network with unknown pairs."""

import networkx as nx
import numpy as np
import pandas as pd
import real
from harness import LEVEL, Row
from rows_significance import HEAVIER, ODDS, PULL, WEIGHTS, communities, trade_with_lognormal_flows

import nxtrade as nt
from nxtrade.studies import null_study
from nxtrade.studies.null_study.summary import AGREEMENT

N = 40
NAMES = np.array([f"C{number:02}" for number in range(N)])


def chances(rng):
    """Link probabilities that follow the countries' sizes alone."""
    size = rng.normal(0, 1.2, N)
    odds = np.exp(size[:, None] + size + rng.normal(0, 0.5, N))
    return odds / (1 + odds) * (1 - np.eye(N))


def flows_of(links, reports):
    sources, targets = np.nonzero(links & (reports[:, None] | reports))
    return pd.DataFrame(
        {
            "year": 2000,
            "exporter": NAMES[sources],
            "importer": NAMES[targets],
            "value": 1.0,
            "importer_reported": np.where(reports[targets], 1.0, np.nan),
            "exporter_reported": np.where(reports[sources], 1.0, np.nan),
        }
    )


def leaves_range(summary):
    """A value departs only if it leaves its range, so this is the stricter check."""
    varies = summary.query("low < high")
    above = (varies["value"] > varies["high"]) & ~varies.index.isin(AGREEMENT, "measure")
    return (above | (varies["value"] < varies["low"])).to_numpy()


def summary_departs(rng, planted):
    p = chances(rng)
    if planted:
        odds = p / (1 - p) * np.exp(communities(N, PULL * planted))
        p = odds / (1 + odds)
    flows = flows_of(rng.random((N, N)) < p, np.arange(N) >= 8)
    statistics = ["annd_tot_tot", "clustering_tot"]
    summary = null_study.run(flows, statistics=statistics, samples=39, seed=rng).by_year.summary
    return leaves_range(summary)


def weighted_summary_departs(rng, planted):
    flows = flows_of(rng.random((N, N)) < chances(rng), np.arange(N) >= 8)
    sources, targets = (np.searchsorted(NAMES, flows[end]) for end in ("exporter", "importer"))
    size = rng.normal(0, 1.5, N)
    logs = size[sources] + size[targets] + rng.normal(0, 1, len(flows))
    if planted:
        logs += communities(N, HEAVIER * planted)[sources, targets]
    flows["value"] = np.exp(logs)
    statistics = ["anns_tot_tot", "weighted_clustering_tot"]
    summary = null_study.run(flows, statistics=statistics, samples=39, seed=rng).by_year.summary
    return leaves_range(summary)


def reciprocity_departs(rng, planted):
    chance = rng.random((N, N))
    if planted:
        alike = np.triu(rng.random((N, N)) < 0.3)
        chance = np.where(alike, chance.T, chance)
    flows = flows_of(chance < chances(rng), np.arange(N) >= 12)
    G = nt.trade_network(flows)
    return nt.compare(G, None, "reciprocity", 199, rng, n_jobs=1)["p"].to_numpy() <= LEVEL


def above_a_threshold(rng, planted):
    """The sizes of 2002 and independent noise. As many flows are reported as really were."""
    flows = nx.to_numpy_array(real.trade(2002))
    noise = rng.lognormal(communities(len(flows), np.log(10) * planted), 2)
    values = np.outer(flows.sum(axis=1), flows.sum(axis=0)) * noise * (1 - np.eye(len(flows)))
    return nt.Network.from_matrix(values >= np.sort(values, axis=None)[-np.count_nonzero(flows)])


def clustering_departs(rng, planted):
    G = above_a_threshold(rng, planted)
    return null_study.of_graph(G, None, "clustering_tot", 39, rng).summary["departs"].any()


def weights_of_trade_depart(rng, planted):
    G = trade_with_lognormal_flows(rng, planted)
    statistics = ["anns_tot_tot", "weighted_clustering_tot"]
    summary = null_study.of_graph(G, None, statistics, 39, rng).summary
    return summary.query("low < high")["departs"].to_numpy(bool)


THRESHOLD = "the sizes of countries in 2002, independent noise and a reporting threshold"
REGIONS = "four regions, with ten times the flows within"
ROWS = [
    Row(
        "A summary of the trade study leaves its range",
        "40 countries that trade by size, of which 8 do not report",
        ODDS,
        summary_departs,
        runs=150,
        no_power=True,
    ),
    Row(
        "A summary of weights leaves its range",
        "the same, with log-normal flows",
        WEIGHTS,
        weighted_summary_departs,
        runs=80,
        may_be_low=True,
        no_power=True,
        size_only=True,
    ),
    Row(
        "Reciprocity of trade with unknown pairs",
        "40 countries that trade by size, of which 12 do not report",
        "the two directions of 30% of pairs share their luck",
        reciprocity_departs,
        runs=200,
        may_be_low=True,  # the number of mutual pairs often ties
    ),
    Row(
        "Any summary of clustering departs",
        THRESHOLD,
        REGIONS,
        clustering_departs,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "A summary of weights departs",
        "the links of trade in 2002, with lognormal flows",
        WEIGHTS,
        weights_of_trade_depart,
        100,
        placebo=True,
        no_power=True,
        size_only=True,
    ),
]
