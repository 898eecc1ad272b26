"""The trade study's ranges, and tests on a network with unknown pairs."""

import numpy as np
import pandas as pd
from harness import LEVEL, Row

import nxtrade as nt
from nxtrade.studies import null_study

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


def summary_departs(rng, planted):
    p = chances(rng)
    if planted:
        region = np.arange(N) % 4
        odds = p / (1 - p) * np.where(region[:, None] == region, 10, 0.5)
        p = odds / (1 + odds)
    flows = flows_of(rng.random((N, N)) < p, np.arange(N) >= 8)
    statistics = ["annd_tot_tot", "clustering_tot"]
    study = null_study.run(flows, statistics=statistics, samples=39, seed=rng)
    summary = study.by_year.summary
    return summary["departs"][summary["low"] < summary["high"]].to_numpy(bool)


def weighted_summary_departs(rng, planted):
    flows = flows_of(rng.random((N, N)) < chances(rng), np.arange(N) >= 8)
    sources, targets = (np.searchsorted(NAMES, flows[end]) for end in ("exporter", "importer"))
    size = rng.normal(0, 1.5, N)
    logs = size[sources] + size[targets] + rng.normal(0, 1, len(flows))
    if planted:
        logs += size[sources] * size[targets] / 2
    flows["value"] = np.exp(logs)
    statistics = ["anns_tot_tot", "weighted_clustering_tot"]
    summary = null_study.run(flows, statistics=statistics, samples=39, seed=rng).by_year.summary
    return summary["departs"][summary["low"] < summary["high"]].to_numpy(bool)


def reciprocity_departs(rng, planted):
    chance = rng.random((N, N))
    if planted:
        alike = np.triu(rng.random((N, N)) < 0.3)
        chance = np.where(alike, chance.T, chance)
    flows = flows_of(chance < chances(rng), np.arange(N) >= 12)
    G = nt.trade_network(flows)
    return nt.compare(G, None, "reciprocity", 199, rng, n_jobs=1)["p"].to_numpy() <= LEVEL


ROWS = [
    Row(
        "A summary of the trade study leaves its range",
        "40 countries that trade by size, of which 8 do not report",
        "Four regions, with 20 times the odds within",
        summary_departs,
        runs=200,
    ),
    Row(
        "A summary of weights leaves its range",
        "The same, with log-normal flows",
        "Large countries trade more than their share with each other",
        weighted_summary_departs,
        runs=150,
    ),
    Row(
        "Reciprocity of trade with unknown pairs",
        "40 countries that trade by size, of which 12 do not report",
        "The two directions of 30% of pairs share their luck",
        reciprocity_departs,
        runs=400,
    ),
]
