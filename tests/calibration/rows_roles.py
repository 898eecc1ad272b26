"""Canonical correlations, and the lead of directed orbits over simpler measures."""

from functools import partial

import numpy as np
import pandas as pd
from harness import LEVEL, Row

import nxtrade as nt
from nxtrade.studies.roles.prediction import predict_ahead

N, COMMUNITIES = 200, 10
COMMUNITY = np.arange(N) % COMMUNITIES
PANEL = pd.MultiIndex.from_product([range(60), range(4)], names=["country", "year"])


def network(rng):
    """Communities of unequal density, and nodes of unequal weight."""
    weight = rng.lognormal(-0.2, 0.6, N)
    inside = rng.uniform(0.1, 0.4, COMMUNITIES)[COMMUNITY]
    chance = np.where(COMMUNITY[:, None] == COMMUNITY, inside, 1 / N) * np.outer(weight, weight)
    return nt.Network.from_graph((rng.random((N, N)) < chance) & ~np.eye(N, dtype=bool))


def standard(values):
    return (values - values.mean()) / values.std()


def first_correlation(rng, planted):
    counts = nt.graphlet_degrees(network(rng), size=3)
    y = rng.lognormal(size=(N, 3))
    if planted:
        y[:, 0] *= 1 + counts[0]
    return nt.cca(counts, pd.DataFrame(y), permutations=99, seed=rng).p_values[0] <= LEVEL


def second_correlation(rng, planted):
    counts = nt.graphlet_degrees(network(rng))
    y = np.log(1 + counts[[0, 0, 0]] + counts[[1]].to_numpy()) + rng.normal(0, 0.5, (N, 3))
    if planted:
        y.iloc[:, 0] += np.log((1 + counts[0]) / (1 + counts[1]))
    found = nt.cca(counts, np.exp(y), ridge=0.1, permutations=99, seed=rng)
    return found.p_values[1] <= LEVEL


def lasting(rng, columns):
    """Each country keeps its own level for years."""
    levels = np.repeat(rng.normal(size=(60, columns)), 4, axis=0)
    return pd.DataFrame(levels + 0.3 * rng.normal(size=levels.shape), PANEL)


def in_a_panel(variate, rng, planted):
    x, y = lasting(rng, 8), lasting(rng, 3)
    for true in range(variate + planted):
        y[true] += x[true] * (3 if true < variate else 1)
    found = nt.cca(np.exp(x), np.exp(y), permutations=39, seed=rng)
    return found.p_values[variate] <= LEVEL


def shared(rng):
    return pd.Series(rng.normal(size=COMMUNITIES)[COMMUNITY] + rng.normal(0, 0.7, N))


def on_a_graph(rng, planted):
    G, y = network(rng), shared(rng)
    counts = nt.graphlet_degrees(G)
    if planted:
        y += standard(counts[0])
    return nt.cca(counts, y, ridge=0.1, permutations=99, graph=G, seed=rng).p_values[0] <= LEVEL


def lead_on_a_graph(rng, planted):
    G, y = network(rng), shared(rng)
    counts = np.log1p(nt.graphlet_degrees(G))
    if planted:
        y += 2 * standard(counts[9] - counts[10])
    return nt.graph_roles(G, y, log=True, seed=rng).prediction["beats_it"].item()


def lead_in_a_panel(rng, planted):
    y = lasting(rng, 1)
    orbits, degrees = y + lasting(rng, 1) * (0.5 if planted else 1), y + lasting(rng, 1)
    predictors = {"directed orbits": orbits, "degrees": degrees}
    return predict_ahead(predictors, y, 0, False, 0, rng)["beats_it"].item()


ROWS = [
    Row(
        "First canonical correlation",
        "Orbit counts of 200 nodes, and log-normal attributes",
        "One attribute grows with the out-degree",
        first_correlation,
        runs=400,
    ),
    Row(
        "Second canonical correlation",
        "Orbit counts, one true factor and multiplicative noise",
        "A second factor: out- over in-degree",
        second_correlation,
        runs=150,
        may_be_low=True,
    ),
    Row(
        "First canonical correlation in a panel",
        "60 countries that keep their log-normal levels for 4 years",
        "One factor",
        partial(in_a_panel, 0),
        runs=600,
    ),
    Row(
        "Second canonical correlation in a panel",
        "The same, with one true factor",
        "A second factor",
        partial(in_a_panel, 1),
        runs=200,
        may_be_low=True,
    ),
    Row(
        "Wiring goes with an attribute on a graph",
        "200 nodes, and an attribute shared within 10 communities",
        "It also grows with the out-degree",
        on_a_graph,
        runs=200,
        may_be_low=True,
    ),
    Row(
        "Directed orbits beat the baselines on a graph",
        "The same",
        "It also grows with cycles over other triangles",
        lead_on_a_graph,
        runs=100,
        may_be_low=True,
    ),
    Row(
        "Directed orbits beat the baselines in a panel",
        "60 countries, and two equally good predictors",
        "One has half the noise",
        lead_in_a_panel,
        runs=300,
    ),
]
