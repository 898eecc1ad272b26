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
    return (table.p[(table["std"] > 0) | (table.p < 1)].dropna() < LEVEL).to_numpy()


def degrees_alone(model, statistic, shape, rng, planted):
    G = by_degrees(rng, shape, communities(shape[0], 5 * planted), model != "ubcm")
    return departs(G, model, statistic, rng)


def mutual_pairs(model, shape, rng, planted, pull=5):
    G = with_mutual_pairs(rng, shape, communities(shape[0], pull * planted), model == "rcm")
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


def known_one_way(rng, planted):
    G = with_mutual_pairs(rng, DENSE, communities(DENSE[0], 5 * planted), by_node=False)
    unknown = [(i, j) for i in range(10) for j in range(18) if i != j]
    G.remove_edges_from(unknown)
    return departs(G, "p1", "triads", rng, unobserved=unknown)


def own_function(rng, planted):
    G = by_degrees(rng, (24, -1.0), communities(24, 5 * planted), directed=False)
    for *_, data in G.edges(data=True):
        data["weight"] = rng.lognormal(0, 2)
    return departs(G, None, lambda H: nx.average_clustering(H, weight="weight"), rng)


def chung_lu(shape, rng, planted):
    n, typical = shape
    logs = 0.8 * typical - 1 + np.add.outer(*rng.normal(size=(2, n))) + communities(n, 3 * planted)
    return departs(graph_of(rng.random((n, n)) < np.exp(logs)), "chung_lu", "triads", rng)


def by_rates(model, statistic, shape, rng, planted):
    """Weights fall off at the rate b_i + c_j. Within communities they are heavier and likelier."""
    (n, typical), directed = shape, model.startswith("d")
    rates, logs = rng.lognormal(size=(2, n)), rng.normal(size=(2, n))
    rate, log_odds = (np.add.outer(each[0], each[int(directed)]) for each in (rates, logs))
    rate = rate * np.exp(-communities(n, 2.5 * planted))
    if model.endswith("wcm"):
        weights = np.floor(rng.exponential(1 / rate) * (0.3 if typical else 3))
    else:
        log_odds += typical + communities(n, 4 * planted) - np.log(rate)
        linked = log_odds + rng.logistic(size=(n, n)) > -1
        weights = linked * rng.exponential(1 / rate)
    weights = weights if directed else np.triu(weights) + np.triu(weights).T
    return departs(nt.Network.from_matrix(weights, directed), model, statistic, rng)


def backbone(law, rng, planted):
    n = DENSE[0]
    G, size = by_degrees(rng, (n, 1.5)), rng.normal(size=n)
    weights = law(rng, np.exp(np.add.outer(size, size) + communities(n, 4 * planted)))
    nx.set_edge_attributes(G, {arc: weights[arc] for arc in G.edges}, "weight")
    return departs(G, None, "triads", rng, share=0.7)


BACKBONES = {
    "lognormal weights": lambda rng, means: rng.lognormal(np.log(means)),
    "exponential weights": lambda rng, means: rng.exponential(means),
    "counts, half of them 1": lambda rng, means: rng.geometric(1 / (1 + np.sqrt(means))),
}
RATES = [
    ("weighted clustering", "uwcm", "weighted_clustering"),
    ("weighted clustering", "dwcm", "weighted_clustering_tot"),
    ("weighted clustering", "uecm", "weighted_clustering"),
    ("weighted clustering", "decm", "weighted_clustering_tot"),
    ("clustering", "uecm", "clustering"),
    ("clustering", "decm", "clustering_tot"),
]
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
        may_be_low=True,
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
        "A triad under rcm",
        SPARSE_DATA,
        FOUR,
        partial(mutual_pairs, "rcm", SPARSE),
        80,
        may_be_low=True,
    ),
    Row(
        "A triad under rcm",
        DENSE_DATA,
        f"{FOUR}, twice as strong",  # three pairs in four are linked anyway
        partial(mutual_pairs, "rcm", DENSE, pull=10),
        100,
    ),
    Row("A triad under p1", DENSE_DATA, FOUR, partial(mutual_pairs, "p1", DENSE), 80),
    Row("A triad under dbcm", "36 nodes, a tenth of the pairs unknown", FOUR, unknown_pairs, 120),
    Row("A triad given a covariate", "36 nodes, linked by distance", FOUR, covariates, 80),
    Row(
        "Any q < 0.05 from 500 samples and fitted tails",
        "the clustering of 60 nodes",
        FOUR,
        fitted_tails,
        200,
        may_be_low=True,
    ),
    Row("A triad under p1", "36 nodes, some pairs known one way", FOUR, known_one_way, 120),
    Row("Your own function", "clustering of 24 nodes with random weights", FOUR, own_function, 400),
    Row(
        "A triad under chung_lu", SPARSE_DATA, FOUR, partial(chung_lu, SPARSE), 100, may_be_low=True
    ),
    Row("A triad under chung_lu", DENSE_DATA, FOUR, partial(chung_lu, DENSE), 100),
    *(
        Row(
            f"A node's {words} under {model}",
            data,
            FOUR,
            partial(by_rates, model, statistic, shape),
            30,
            may_be_low=shape == SPARSE
            and (words == "clustering" or model.endswith("wcm")),  # mostly 0
        )
        for words, model, statistic in RATES
        for shape, data in [(SPARSE, "its own law, 80 nodes, sparse"), (DENSE, "36 nodes, dense")]
    ),
    *(
        Row("A triad of a backbone", f"36 nodes with {name}", FOUR, partial(backbone, law), 100)
        for name, law in BACKBONES.items()
    ),
]
