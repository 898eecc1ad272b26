"""The tests of `compare`. Networks are simulated here, without the models' own code."""

from functools import cache, partial

import networkx as nx
import numpy as np
import real
from harness import CONTROL, LEVEL, Row
from scipy import sparse
from scipy.sparse.linalg import lsqr

import nxtrade as nt
from nxtrade.errors import collect_cautions

SPARSE, DENSE = (80, -4.0), (36, 0.0)  # nodes, and the log-odds of a typical pair
PULL, HEAVIER = np.log(4), np.log(2)  # within a planted community: the odds, and the weights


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
    with collect_cautions():  # that so few samples cannot give a small q
        return nt.compare(G, model, statistic, samples, rng, **options)


def departs(*args, **options):
    """A verdict for each value that varies."""
    table = compared(*args, **options)
    return (table.p[(table["std"] > 0) | (table.p < 1)].dropna() < LEVEL).to_numpy()


def degrees_alone(model, statistic, shape, rng, planted):
    G = by_degrees(rng, shape, communities(shape[0], PULL * planted), model != "ubcm")
    return departs(G, model, statistic, rng)


def mutual_pairs(model, shape, rng, planted):
    G = with_mutual_pairs(rng, shape, communities(shape[0], PULL * planted), model == "rcm")
    return departs(G, model, "triads", rng)


def unknown_pairs(rng, planted):
    G = by_degrees(rng, DENSE, communities(DENSE[0], PULL * planted))
    unknown = [(i, j) for i in range(12) for j in range(12) if i != j]
    G.remove_edges_from(unknown)
    return departs(G, None, "triads", rng, unobserved=unknown)


def covariates(rng, planted):
    places = rng.random((DENSE[0], 2))
    distance = np.log(np.linalg.norm(places[:, None] - places, axis=2) + 0.01)
    G = by_degrees(rng, DENSE, communities(DENSE[0], PULL * planted) - 1.5 * (distance + 0.8))
    return departs(G, None, "triads", rng, covariates=distance)


def fitted_tails(rng, planted):
    G = by_degrees(rng, (60, -0.5), communities(60, PULL * planted))
    return (compared(G, None, "clustering_tot", rng, 200).q < LEVEL).any()


def known_one_way(rng, planted):
    G = with_mutual_pairs(rng, DENSE, communities(DENSE[0], PULL * planted), by_node=False)
    unknown = [(i, j) for i in range(10) for j in range(18) if i != j]
    G.remove_edges_from(unknown)
    return departs(G, "p1", "triads", rng, unobserved=unknown)


def own_function(rng, planted):
    G = by_degrees(rng, (24, -1.0), communities(24, PULL * planted), directed=False)
    return departs(G, None, nx.average_clustering, rng)


def chung_lu(shape, rng, planted):
    n, typical = shape
    logs = (
        0.8 * typical - 1 + np.add.outer(*rng.normal(size=(2, n))) + communities(n, PULL * planted)
    )
    return departs(graph_of(rng.random((n, n)) < np.exp(logs)), "chung_lu", "triads", rng)


def by_rates(model, statistic, shape, rng, planted):
    """Weights fall off at the rate b_i + c_j. Within communities they are heavier and likelier."""
    (n, typical), directed = shape, model.startswith("d")
    rates, logs = rng.lognormal(size=(2, n)), rng.normal(size=(2, n))
    rate, log_odds = (np.add.outer(each[0], each[int(directed)]) for each in (rates, logs))
    rate = rate * np.exp(-communities(n, HEAVIER * planted))
    if model.endswith("wcm"):
        weights = np.floor(rng.exponential(1 / rate) * (0.3 if typical else 3))
    else:
        log_odds += typical + communities(n, (PULL - HEAVIER) * planted) - np.log(rate)
        linked = log_odds + rng.logistic(size=(n, n)) > -1
        weights = linked * rng.exponential(1 / rate)
    weights = weights if directed else np.triu(weights) + np.triu(weights).T
    return departs(nt.Network.from_matrix(weights, directed), model, statistic, rng)


def backbone(draw, rng, planted):
    n = DENSE[0]
    G, size = by_degrees(rng, (n, 1.5)), rng.normal(size=n)
    weights = draw(rng, np.exp(np.add.outer(size, size) + communities(n, HEAVIER * planted)))
    nx.set_edge_attributes(G, {arc: weights[arc] for arc in G.edges}, "weight")
    return departs(G, None, "triads", rng, share=0.7)


@cache
def trade_2002():
    """The real links, and the fitted means and spread of the logarithms of their flows."""
    network = nt.Network.from_graph(real.trade(2002))
    (sources, targets), logs, n = network.arcs(), np.log(network.weights), network.n_nodes
    ends = sparse.hstack([sparse.eye_array(n).tocsr()[each] for each in (sources, targets)])
    means = ends @ lsqr(ends, logs)[0]
    return sources, targets, n, means, np.std(logs - means)


def trade_with_lognormal_flows(rng, planted):
    if planted == CONTROL:  # the real flows are far from lognormal
        return nt.Network.from_graph(real.trade(2002))
    sources, targets, n, means, spread = trade_2002()
    pull = communities(n, HEAVIER * planted)[sources, targets]
    return nt.Network.from_arcs(sources, targets, n, rng.lognormal(means + pull, spread))


def any_weighted_clustering(rng, planted):
    G = trade_with_lognormal_flows(rng, planted)
    return (compared(G, None, "weighted_clustering_tot", rng, 200).q < LEVEL).any()


def backbone_of_trade(rng, planted):
    return departs(trade_with_lognormal_flows(rng, planted), None, "triads", rng, share=0.9)


def with_real_degrees(name, rng, pull=0.0):
    """Independent arcs, with odds that follow the degrees of a real network."""
    G = real.network(name)
    out, into = (np.array([k for _, k in degrees]) for degrees in (G.out_degree, G.in_degree))
    odds = np.outer(out, into) / out.sum() * np.exp(communities(len(G), pull))
    return nt.Network.from_matrix(rng.random(odds.shape) < odds / (1 + odds))


def any_clustering(rng, planted):
    G = with_real_degrees("celegans", rng, PULL * planted)
    return (compared(G, None, "clustering_tot", rng, 300).q < LEVEL).any()


def made_up_attribute(rng, planted):
    """Do linked neurons share a label that was given at random?"""
    G = real.network("celegans")
    labels = {node: rng.integers(4) for node in G}
    if planted:
        for node in rng.choice(list(G), len(G) // 2, replace=False).tolist():
            labels[node] = labels[rng.choice(list(nx.all_neighbors(G, node))).item()]
    return departs(G, None, lambda H: sum(labels[u] == labels[v] for u, v in H.edges), rng)


def own_weighted_function(rng, planted):
    G = nx.les_miserables_graph()
    weights = rng.permutation([weight for *_, weight in G.edges(data="weight")])
    groups = dict(zip(G, rng.integers(4, size=len(G)), strict=True))

    def weight_within(H):
        return sum(w for u, v, w in H.edges(data="weight") if groups[u] == groups[v])

    for (u, v, data), weight in zip(G.edges(data=True), weights, strict=True):
        data["weight"] = weight * (2 if planted and groups[u] == groups[v] else 1)
    return departs(G, None, weight_within, rng)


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
ODDS, WEIGHTS = f"{FOUR}, with 4 times the odds within", f"{FOUR}, with twice the weights within"

ROWS = [
    Row(
        "A node's clustering under ubcm",
        DENSE_DATA,
        ODDS,
        partial(degrees_alone, "ubcm", "clustering", DENSE),
        60,
        no_power=True,
    ),
    Row(
        "A triad under dbcm",
        SPARSE_DATA,
        ODDS,
        partial(degrees_alone, "dbcm", "triads", SPARSE),
        100,
        may_be_low=True,
        no_power=True,
    ),
    Row(
        "A triad under dbcm", DENSE_DATA, ODDS, partial(degrees_alone, "dbcm", "triads", DENSE), 150
    ),
    Row(
        "A node's clustering under rewiring",
        DENSE_DATA,
        ODDS,
        partial(degrees_alone, "rewiring", "clustering_tot", DENSE),
        60,
        no_power=True,
    ),
    Row(
        "A triad under rcm",
        SPARSE_DATA,
        ODDS,
        partial(mutual_pairs, "rcm", SPARSE),
        80,
        may_be_low=True,
        no_power=True,
    ),
    Row(
        "A triad under rcm",
        DENSE_DATA,
        ODDS,
        partial(mutual_pairs, "rcm", DENSE),
        100,
        no_power=True,
        size_only=True,
    ),
    Row(
        "A triad under p1", DENSE_DATA, ODDS, partial(mutual_pairs, "p1", DENSE), 80, no_power=True
    ),
    Row(
        "A triad under dbcm",
        "36 nodes, a tenth of the pairs unknown",
        ODDS,
        unknown_pairs,
        120,
        no_power=True,
    ),
    Row(
        "A triad given a covariate",
        "36 nodes, linked by distance",
        ODDS,
        covariates,
        80,
        no_power=True,
    ),
    Row(
        "Any q < 0.05 from 200 samples and fitted tails",
        "the clustering of 60 nodes",
        ODDS,
        fitted_tails,
        100,
        may_be_low=True,
        no_power=True,
    ),
    Row(
        "A triad under p1",
        "36 nodes, some pairs known one way",
        ODDS,
        known_one_way,
        120,
        no_power=True,
    ),
    Row(
        "Your own function",
        "the mean clustering of 24 nodes",
        ODDS,
        own_function,
        150,
        no_power=True,
    ),
    Row(
        "A triad under chung_lu", SPARSE_DATA, ODDS, partial(chung_lu, SPARSE), 100, may_be_low=True
    ),
    Row("A triad under chung_lu", DENSE_DATA, ODDS, partial(chung_lu, DENSE), 100),
    *(
        Row(
            f"A node's {words} under {model}",
            data,
            WEIGHTS if model.endswith("wcm") else f"{ODDS} and twice the weights",
            partial(by_rates, model, statistic, shape),
            30,
            may_be_low=shape == SPARSE and (words == "clustering" or model.endswith("wcm")),
            no_power=True,  # mostly 0
        )
        for words, model, statistic in RATES
        for shape, data in [(SPARSE, "80 nodes, sparse"), (DENSE, "36 nodes, dense")]
    ),
    *(
        Row(
            "A triad of a backbone",
            f"36 nodes with {name}",
            WEIGHTS,
            partial(backbone, draw),
            100,
            no_power=True,
            size_only=name != "exponential weights",
        )
        for name, draw in BACKBONES.items()
    ),
    Row(
        "Your own function of weights",
        "the weight within made-up groups of Les Misérables, with its weights shuffled",
        WEIGHTS,
        own_weighted_function,
        150,
        may_be_low=True,  # sums of whole numbers tie
    ),
    Row(
        "Your own function",
        "C. elegans; the links within made-up groups",
        "half of the nodes join a neighbour's group",
        made_up_attribute,
        500,
        placebo=True,
    ),
    Row(
        "Any node's clustering at q < 0.05",
        "the degrees of C. elegans, with independent arcs",
        ODDS,
        any_clustering,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "Any node's weighted clustering at q < 0.05",
        "the links of trade in 2002, with lognormal flows",
        WEIGHTS,
        any_weighted_clustering,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "A triad of a backbone",
        "the links of trade in 2002, with lognormal flows",
        WEIGHTS,
        backbone_of_trade,
        100,
        placebo=True,
        no_power=True,
    ),
]
