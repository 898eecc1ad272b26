"""The tests of `compare`. Networks are simulated here, without the models' own code."""

import warnings
from functools import partial

import networkx as nx
import numpy as np
from harness import LEVEL, Row

import nxtrade as nt

SPARSE, DENSE = (80, -4.0), (36, 0.0)  # nodes, and the log-odds of a typical pair


def communities(n, strength):
    same = np.equal.outer(*[np.arange(n) % 4] * 2)
    return strength * (same - 0.25)


def graph_of(linked, directed=True):
    linked = linked & ~np.eye(len(linked), dtype=bool)
    return nx.from_numpy_array(
        linked if directed else np.triu(linked),
        create_using=nx.DiGraph if directed else nx.Graph,
        edge_attr=None,
    )


def by_degrees(rng, shape, pull=0.0, directed=True):
    n, typical = shape
    out, into = rng.normal(size=(2, n))
    log_odds = typical + np.add.outer(out, into if directed else out) + pull
    return graph_of(log_odds + rng.logistic(size=(n, n)) > 0, directed)


def with_mutual_pairs(rng, shape, pull, by_node):
    """Each pair is empty, one-way or mutual, as in p1 or, `by_node`, as in rcm."""
    n, typical = shape
    out, into, both = rng.normal(size=(3, n))
    arc = typical + np.add.outer(out, into) + pull
    mutual = typical + np.add.outer(both, both) + pull if by_node else arc + arc.T + 2
    state = np.argmax(np.array([0 * arc, arc, arc.T, mutual]) + rng.gumbel(size=(4, n, n)), axis=0)
    return graph_of((np.triu(state & 1) + np.triu(state & 2).T) > 0)


def compared(G, model, statistic, rng, samples=40, **options):
    with warnings.catch_warnings(action="ignore"):  # that so few samples cannot give a small q
        return nt.compare(G, model, statistic, samples, rng, **options)


def departs(*args, **options):
    """A verdict for each value that varies."""
    table = compared(*args, **options)
    return (table.p[(table["std"] > 0) | (table.p < 1)] < LEVEL).to_numpy()


def degrees_alone(model, statistic, shape, rng, planted):
    G = by_degrees(rng, shape, communities(shape[0], 5 * planted), model != "ubcm")
    return departs(G, model, statistic, rng)


def mutual_pairs(model, shape, rng, planted):
    G = with_mutual_pairs(rng, shape, communities(shape[0], 5 * planted), model == "rcm")
    return departs(G, model, "triads", rng)


def unknown_pairs(rng, planted):
    G = by_degrees(rng, DENSE, communities(DENSE[0], 5 * planted))
    unknown = [(i, j) for i in range(12) for j in range(12) if i != j]
    G.remove_edges_from(unknown)
    return departs(G, None, "triads", rng, unobserved=unknown)


def covariates(rng, planted):
    places = rng.random((DENSE[0], 2))
    distance = np.log(np.linalg.norm(places[:, None] - places, axis=2) + 0.01)
    G = by_degrees(rng, DENSE, communities(DENSE[0], 5 * planted) - 1.5 * (distance + 0.8))
    return departs(G, None, "triads", rng, covariates=distance)


def fitted_tails(rng, planted):
    G = by_degrees(rng, (60, -0.5), communities(60, 2.5 * planted))
    return (compared(G, None, "clustering_tot", rng, 500).q < LEVEL).any()


def own_function(rng, planted):
    def modularity(H):
        return nx.community.modularity(H, [set(range(k, 30, 4)) for k in range(4)])

    G = by_degrees(rng, (30, -1.5), communities(30, 1.5 * planted), directed=False)
    for *_, data in G.edges(data=True):
        data["weight"] = rng.lognormal(0, 2)
    return departs(G, None, modularity, rng)


def backbone(rng, planted):
    n = DENSE[0]
    G, size = by_degrees(rng, (n, 1.5)), rng.normal(size=n)
    logs = np.add.outer(size, size) + rng.normal(size=(n, n)) + communities(n, 4 * planted)
    nx.set_edge_attributes(G, {arc: np.exp(logs[arc]) for arc in G.edges}, "weight")
    return departs(G, None, "triads", rng, share=0.9)


SPARSE_DATA, DENSE_DATA = "80 nodes, sparse, unequal degrees", "36 nodes, dense, unequal degrees"
FOUR = "four communities"

ROWS = [
    Row(
        "A node's clustering under ubcm",
        DENSE_DATA,
        FOUR,
        partial(degrees_alone, "ubcm", "clustering", DENSE),
        60,
    ),
    Row(
        "A triad under dbcm",
        SPARSE_DATA,
        FOUR,
        partial(degrees_alone, "dbcm", "triads", SPARSE),
        100,
        ties=True,
    ),
    Row(
        "A triad under dbcm", DENSE_DATA, FOUR, partial(degrees_alone, "dbcm", "triads", DENSE), 150
    ),
    Row(
        "A node's clustering under rewiring",
        DENSE_DATA,
        FOUR,
        partial(degrees_alone, "rewiring", "clustering_tot", DENSE),
        60,
    ),
    Row(
        "A triad under rcm", SPARSE_DATA, FOUR, partial(mutual_pairs, "rcm", SPARSE), 80, ties=True
    ),
    Row("A triad under rcm", DENSE_DATA, FOUR, partial(mutual_pairs, "rcm", DENSE), 100),
    Row("A triad under p1", DENSE_DATA, FOUR, partial(mutual_pairs, "p1", DENSE), 80),
    Row("A triad under dbcm", "36 nodes, a tenth of the pairs unknown", FOUR, unknown_pairs, 120),
    Row("A triad given a covariate", "36 nodes, linked by distance", FOUR, covariates, 80),
    Row(
        "Any q < 0.05 from 500 samples and fitted tails",
        "the clustering of 60 nodes",
        FOUR,
        fitted_tails,
        60,
        ties=True,
    ),
    Row(
        "Your own function",
        "modularity of 30 nodes with random weights",
        FOUR,
        own_function,
        200,
        ties=True,
    ),
    Row("A triad of a backbone", "36 nodes with lognormal weights", FOUR, backbone, 80),
]
