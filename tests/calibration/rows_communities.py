"""Verdicts on communities: their test, a given partition, and moves between years."""

from functools import cache, partial

import networkx as nx
import numpy as np
import real
from harness import Row, departs
from rows_report import some_neurons
from rows_trade import REGIONS, THRESHOLD, above_a_threshold

import nxtrade as nt
from nxtrade.errors import collect_cautions

N = 60
ODDS, HEAVIER = 6, 2


def within(groups):
    return groups[:, None] == groups


def links(rng, groups, odds, mutual=0.0):
    """Independent pairs with hubs. In a share `mutual` of them, both directions go together."""
    size = np.random.default_rng(0).normal(-1, 0.8, len(groups))
    chances = 1 / (1 + np.exp(-size[:, None] - size) / np.where(within(groups), odds, 1))
    noise, together = rng.random(chances.shape), np.triu(rng.random(chances.shape) < mutual)
    return np.where(together, noise.T, noise) < chances


def weights(rng, groups, factor):
    """Lognormal, with a spread for each node and a correlation of 0.5 within a pair."""
    size, spread = rng.normal(0, [[1.5], [0.3]], (2, len(groups)))
    noise = rng.normal(size=(len(groups),) * 2)
    noise = (noise + 0.27 * noise.T) * np.exp(spread[:, None] + spread) * 0.7
    return np.exp(size[:, None] + size + noise) * np.where(within(groups), factor, 1)


def searched(G, rng, model=None):
    with collect_cautions():
        return nt.communities(G, model, samples=19, seed=rng, restarts=1)


def by_links(mutual, rng, planted):
    A = links(rng, np.arange(N) % 4, ODDS if planted else 1, mutual)
    return departs(searched(nt.Network.from_matrix(A, mutual < 1, None), rng).p)


def by_weights(rng, planted):
    groups = np.arange(N) % 4
    A = links(rng, np.zeros(N), 4, 0.5) * weights(rng, groups, HEAVIER if planted else 1)
    return departs(searched(nt.Network.from_matrix(A), rng).p)


@cache
def fitted_neurons():
    return nt.fit(real.network("celegans"), "rcm", weight=None)


def rewired_neurons(rng, planted):
    G = fitted_neurons().sample(rng, exact=True)
    if planted:
        group = dict(zip(G, rng.integers(4, size=len(G)), strict=True))
        G.remove_edges_from(
            [e for e in G.edges if group[e[0]] != group[e[1]] and rng.random() < 0.75]
        )
    return departs(searched(G, rng).p)


def swapped_neurons(rng, planted):
    """The model only draws samples, so their mean stands in for its probabilities."""
    return departs(searched(some_neurons(rng, planted), rng, "rewiring").p)


@cache
def largest(year, count):
    G = real.trade(year).copy()  # a subgraph's order of nodes would change from run to run
    G.remove_nodes_from(sorted(G, key=G.degree(weight="weight"))[:-count])
    return G


@cache
def sizes_and_residuals():
    """The log flows among the 40 largest traders of 2002, nearly all of whose pairs are linked."""
    G = largest(2002, 40)
    logs = np.log(nx.to_numpy_array(G, nonedge=np.nan))
    fitted = np.nanmean(logs, axis=0) + np.nanmean(logs, axis=1)[:, None] - np.nanmean(logs)
    return fitted, np.nan_to_num(logs - fitted)


def shuffled_flows(model, rng, planted):
    fitted, residuals = sizes_and_residuals()
    upper = np.triu_indices_from(fitted, 1)
    order, shuffled = rng.permutation(len(upper[0])), np.zeros_like(fitted)
    shuffled[upper], shuffled.T[upper] = residuals[upper][order], residuals.T[upper][order]
    factors = np.where(within(np.arange(len(fitted)) % 4), HEAVIER, 1)
    return departs(searched(np.exp(fitted + shuffled) * factors**planted, rng, model).p)


@cache
def fitted_pollinators():
    return nt.fit(nt.read_graph(real.path("networks/memmott1999.csv")))


def rewired_pollinators(rng, planted):
    """Few links a node, and whole-number weights, most of which tie."""
    G = fitted_pollinators().sample(rng, exact=True)
    for node in G:
        G.nodes[node].update(size=rng.normal(0, 0.5), group=rng.integers(3))
    for *ends, data in G.edges(data=True):
        first, second = (G.nodes[end] for end in ends)
        mean = first["size"] + second["size"] + 2 * planted * (first["group"] == second["group"])
        data["weight"] = np.ceil(rng.lognormal(mean, 0.8))
    return departs(searched(G, rng).p)


def finding_from_a_threshold(rng, planted):
    return searched(above_a_threshold(rng, planted), rng).departs


def given_partition(rng, planted):
    groups = np.arange(N) % 2
    G = nt.Network.from_matrix(links(rng, groups, 2 if planted else 1, 1), False, None)
    with collect_cautions():
        return departs(nt.compare(G, None, "modularity", 39, rng, partition=groups)["p"])


def best_partition(rng, planted):
    with collect_cautions():
        return departs(nt.compare(some_neurons(rng, planted), None, "modularity", 39, rng)["p"])


@cache
def gravity_2006():
    pairs = real.table("trade/gravity_2006.csv.gz")
    sizes = pairs.groupby("exporter")["value"].sum().nlargest(60).index
    pairs = pairs[pairs["exporter"].isin(sizes) & pairs["importer"].isin(sizes)]
    G = nx.from_pandas_edgelist(pairs, "exporter", "importer", "value", nx.DiGraph)
    network = nt.Network.from_graph(G, "value").to_undirected()
    distances = pairs.set_index(["exporter", "importer"])["distance_km"]
    return network, nt.kit.per_pair(network, np.log(distances))


def made_up_blocs(rng, planted):
    network, distance = gravity_2006()
    blocs = rng.integers(2, size=network.n_nodes)
    A = network.to_matrix(weighted=True).toarray() * np.where(within(blocs), 1.5**planted, 1)
    options = {"partition": blocs, "covariates": distance, "unobserved": "missing"}
    with collect_cautions():
        return departs(nt.compare(A, "gravity", "weighted_modularity", 39, rng, **options)["p"])


def any_clear_move(rng, planted):
    before = np.arange(N) % 3
    after = np.where(np.arange(N) < 6 * planted, (before + 1) % 3, before)
    years = [links(rng, each, ODDS, 0.5) * weights(rng, each, HEAVIER) for each in (before, after)]
    return nt.community_changes(dict(enumerate(years)), seed=rng, restarts=2).movers["clear"].any()


def any_clear_move_in_trade(rng, planted):
    A = nx.to_numpy_array(largest(2002, 100))
    years = [A * rng.lognormal(0, 1, A.shape) * (rng.random(A.shape) < 0.95) for _ in range(2)]
    if planted:
        order = np.arange(len(A))
        chosen = rng.choice(len(A), 4, replace=False)
        order[chosen] = np.roll(chosen, 1)
        years[1] = years[1][np.ix_(order, order)]
    return nt.community_changes(dict(enumerate(years)), seed=rng, restarts=2).movers["clear"].any()


P, MOVE = "p of `communities`", "Any clear move in `community_changes`"
LINKS = f"{ODDS} times the odds within four groups"
WEIGHTS = "twice the weights within four groups"
SHUFFLED = "40 traders of 2002, residuals shuffled"
NEURONS = "90 neurons of C. elegans, rewired by networkx"
ROWS = [
    Row(P, f"undirected, {N} nodes with hubs", LINKS, partial(by_links, 1), 600),
    Row(P, f"directed, {N} nodes with hubs and mutual links", LINKS, partial(by_links, 0.5), 200),
    Row(P, f"lognormal weights, correlated in pairs, {N} nodes", WEIGHTS, by_weights, 100),
    Row(
        P,
        "C. elegans rewired, with its mutual degrees",
        "three quarters of the links between four groups removed",
        rewired_neurons,
        100,
        placebo=True,
    ),
    Row(P, SHUFFLED, WEIGHTS, partial(shuffled_flows, None), 1000, placebo=True),
    Row(
        f"{P} under gravity",
        SHUFFLED,
        None,
        partial(shuffled_flows, "gravity"),
        10,
        placebo=True,
        withheld=True,
    ),
    Row(
        f"{P} under rewiring",
        NEURONS,
        "the real wiring",
        swapped_neurons,
        600,
        placebo=True,
    ),
    Row(
        P,
        "Memmott's plants and pollinators rewired, with simulated counts",
        "seven times the counts within three groups",
        rewired_pollinators,
        100,
        placebo=True,
    ),
    Row(
        "`departs` of `communities`",
        THRESHOLD,
        REGIONS,
        finding_from_a_threshold,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "`modularity` of a given partition",
        f"undirected, {N} nodes with hubs",
        "twice the odds within its two groups",
        given_partition,
        300,
    ),
    Row("The highest `modularity`", NEURONS, "the real wiring", best_partition, 300, placebo=True),
    Row(
        "`weighted_modularity` of a given partition, under gravity",
        "60 traders of 2006 in two random blocs",
        "1.5 times the flows within them",
        made_up_blocs,
        150,
        placebo=True,
    ),
    Row(
        MOVE,
        f"three fixed groups of {N // 3}, two independent years",
        "six nodes change group",
        any_clear_move,
        60,
        may_be_low=True,
    ),
    Row(
        MOVE,
        "100 traders of 2002, twice, with independent noise",
        "four countries exchange places",
        any_clear_move_in_trade,
        100,
        placebo=True,
    ),
]
