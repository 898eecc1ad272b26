"""How far the means of the chains' samples lie from those of a far longer independent chain.

    python study_mixing.py [--samples N] [--graphs NAME ...] [--chains NAME ...]

The long chain is a textbook one from plain_chains.py, where that has one, and else the model's own.
It first runs for 100 samples' time, and then gives three times as many samples as are checked. An
error is in its standard deviations, for the worst of the triads and four-node motifs or, where only
weights change, of the nodes' weighted clustering. With finite samples it is never 0, so the table
also has the error of the long chain's first third against the rest, which is due to chance alone.
Spread is the largest ratio of a test's standard deviation to the long chain's, among common motifs.

Blocks are the graph's own largest communities, and the covariate is a distance that is made up from
its links. So both bind strongly. Types are made up too, and so are the weights for decm and uecm
where a graph has none. dwcm and uwcm take trade in millions of dollars, and else a weight of 1.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import networkx as nx
import numpy as np
import plain_chains
from harness import header, real_file, real_graph, row
from scipy.spatial.distance import cdist
from scipy.special import logit
from scipy.stats import rankdata

import nxtrade as nt
from nxtrade.errors import LimitError, collect_cautions
from nxtrade.kit import count_motifs
from nxtrade.nulls.ensemble import chain_states, mixing_steps
from nxtrade.nulls.sampling import NullSamples

GRAPHS = ["E. coli", "dots-2002", "OpenFlights", "wiki-Vote"]
DIRECTED = ["dbcm", "rcm", "p1", "dbcm+blocks", "dbcm+covariates", "dbcm+types", "chung_lu"]
DIRECTED += ["random_graph", "decm", "decm+weights", "dwcm"]
UNDIRECTED = ["ubcm", "ubcm+blocks", "ubcm+covariates", "ubcm+connected", "bicm", "uecm"]
UNDIRECTED += ["uecm+weights", "uwcm"]
BURN_IN = 100


def load(name):
    if name != "OpenFlights":
        return nt.Network.from_graph(real_graph(name))
    path = real_file("networks/openflights-routes.dat.gz")
    return nt.Network.from_graph(nt.read_graph(path, columns={"source": 3, "target": 5}))


def with_simulated_weights(network):
    sources, targets = network.arcs()
    sizes = np.sqrt(network.out_degrees[sources] * network.in_degrees[targets])
    noise = np.random.default_rng(0).lognormal(0, 1.5, len(sizes))
    return replace(network, weights=np.ceil(sizes * noise))


def with_link_types(network):
    """Each source has its own share of two types, as a regulator has of its signs."""
    G, rng = replace(network, weights=None).to_graph(), np.random.default_rng(0)
    shares = dict(zip(G, rng.random(len(G)), strict=True))
    nx.set_edge_attributes(G, {arc: int(rng.random() < shares[arc[0]]) for arc in G.edges}, "type")
    return G


def communities(network, most=8):
    graph = nx.from_scipy_sparse_array(network.to_undirected().to_matrix(weighted=True))
    blocks = np.zeros(network.n_nodes, int)
    for rank, members in enumerate(
        sorted(nx.community.louvain_communities(graph, seed=0), key=len)
    ):
        blocks[list(members)] = rank
    return np.maximum(blocks, blocks.max() + 1 - most).tolist()


def log_distances(network):
    """Between random places, each of which has been drawn towards those of its neighbours."""
    undirected = network.to_undirected()
    places = np.random.default_rng(0).normal(size=(network.n_nodes, 3))
    for _ in range(6):
        places = (undirected.to_matrix() @ places + places) / (1 + undirected.out_degrees[:, None])
    places = rankdata(places, axis=0) / len(places)
    return np.log(cdist(places, places) + 0.02)


def sources_by_targets(network):
    """A two-mode network, with each node once as a source and once as a target."""
    n, (sources, targets) = network.n_nodes, network.arcs()
    both = nt.Network.from_arcs(sources, targets + n, 2 * n, directed=False)
    return both.with_attributes([{"bipartite": side} for side in (0, 1) for _ in range(n)])


def fit(network, chain):
    model, _, extra = chain.partition("+")
    if model.endswith("ecm") and not network.weighted:
        network = with_simulated_weights(network)
    if chain in UNDIRECTED:
        network = sources_by_targets(network) if model == "bicm" else network.to_undirected()
    if model.endswith("wcm"):
        weights = network.to_matrix(weighted=True).data
        network = replace(network, weights=np.ceil(weights / 1e6))
    if extra == "blocks":
        return nt.fit(network, model, blocks=communities(network))
    if extra == "covariates":
        return nt.fit(network, model, covariates={"distance": log_distances(network)})
    if extra == "types":
        return nt.fit(with_link_types(network), model, edge_attr="type")
    if extra == "connected":
        G = network.to_graph()
        return nt.fit(G.subgraph(max(nx.connected_components(G), key=len)), model, connected=True)
    return nt.fit(network, model)


def long_chain(ensemble, chain):
    """The states of the reference chain."""
    network, (model, _, extra) = ensemble.network, chain.partition("+")
    n, directed = network.n_nodes, network.directed
    if extra in ("weights", "connected") or model == "chung_lu":
        step, rng = ensemble.chain(links_only=extra != "weights"), np.random.default_rng(0)
        return chain_states(network, step, rng, ensemble.connected)
    if model == "random_graph":
        return uniform_graphs(n, network.n_links)
    if model.endswith("wcm"):
        W = network.to_matrix(weighted=True).toarray()
        matrices = plain_chains.weight_swaps(W, directed, 60 if W.max() > 1 else 6)
        return (network_of(each, directed) for each in matrices)

    A = network.to_matrix().toarray() > 0
    kinds = (A & A.T if model in ("rcm", "p1") or not directed else 0 * A).astype(np.int8)
    options = {"both_ways": model in ("rcm", "p1"), "p1": model == "p1"}
    is_dense = network.n_links > n**2 / 10
    tries = 20 if is_dense else 6
    if options["both_ways"] and is_dense:  # few pairs are empty both ways
        tries *= 20
    if model == "bicm":  # as arcs from one side to the other
        A[n // 2 :], kinds = False, 0 * kinds
    if extra == "types":
        kinds[network.arcs()] = 2 * network.link_types.codes
    if extra == "blocks":
        options["blocks"], tries = communities(network), 4 * tries
    if extra == "covariates":
        log_odds = ensemble.coefficients.coefficient.item() * log_distances(network)
        options["log_odds"] = log_odds.astype(np.float32)
        tries = 40 if is_dense else 80
    if model.endswith("ecm"):
        p = ensemble.probabilities().to_numpy()
        log_odds = np.nan_to_num(logit(p), posinf=0, neginf=0)  # forced pairs stay anyway
        options["log_odds"] = log_odds.astype(np.float32)
        tries *= 2
    matrices = plain_chains.edge_swaps(A, kinds, tries, **options)
    return (network_of(each, directed) for each in matrices)


def uniform_graphs(n, n_arcs):
    rng = np.random.default_rng(0)
    while True:
        sources, others = np.divmod(rng.choice(n * (n - 1), n_arcs, replace=False), n - 1)
        yield nt.Network.from_arcs(sources, others + (others >= sources), n)


def network_of(matrix, directed):
    sources, targets = np.divmod(np.flatnonzero(matrix.ravel() > 0), len(matrix))
    once = directed | (sources < targets)
    return nt.Network.from_arcs(sources[once], targets[once], len(matrix), directed=directed)


def motif_counts(network):
    network = network.remembering()
    return np.concatenate([count_motifs(network, size) for size in (4, 3)])


def weighted_clustering(network):
    name = "weighted_clustering_tot" if network.directed else "weighted_clustering"
    return np.nan_to_num(nt.registry.statistics[name].observed(network))


def measure_of(chain):
    return weighted_clustering if chain.endswith("weights") else motif_counts


def reference(ensemble, chain, samples, file=None):
    if file and file.exists() and len(stored := np.load(file)) >= samples:
        return stored
    states = islice(long_chain(ensemble, chain), BURN_IN, BURN_IN + samples)
    values = np.array(list(map(measure_of(chain), states)), float)
    if file:
        np.save(file, values)
    return values


def in_a_test(ensemble, chain, samples):
    links_only = not chain.endswith("weights")
    found = NullSamples.of(ensemble, samples, 2, links_only=links_only)
    return np.array(found.map(measure_of(chain), n_jobs=1), float)


def single_samples(ensemble, chain, samples, most_steps):
    """The steps that each takes, and their values.

    Earlier states lie nearer the graph, so they can stand in to save time. A run stops at
    `most_steps`, and one of over 50 steps gives ten of its last states.
    """
    start, step = ensemble.network, ensemble.chain(links_only=not chain.endswith("weights"))
    steps, rng = mixing_steps(start, step, ensemble.connected), np.random.default_rng(1)
    last = min(steps, most_steps)
    a_run = 10 if last > 50 else 1
    runs = (chain_states(start, step, rng, ensemble.connected) for _ in range(samples // a_run))
    ends = (state for run in runs for state in islice(run, last - 3 * a_run + 2, last, 3))
    return steps, np.array(list(map(measure_of(chain), ends)), float)


def worst_error(values, others, long):
    """Where the long chain has seen a motif too rarely to know its spread, all samples tell it."""
    is_known = (long > 0).sum(axis=0) >= 30
    unit = np.where(is_known, long.std(axis=0), np.vstack([long, values]).std(axis=0))
    varies = unit > 1e-9 * long.mean(axis=0)
    gaps = np.abs(values.mean(axis=0) - others.mean(axis=0))
    return np.max(gaps[varies] / unit[varies], initial=0)


def largest_spread(values, long):
    common = (long > 0).all(axis=0) & (long.std(axis=0) > 1e-9 * long.mean(axis=0))
    return np.max(values.std(axis=0)[common] / long.std(axis=0)[common], initial=1)


def errors(ensemble, chain, samples, most_steps, file):
    long = reference(ensemble, chain, 3 * samples, file)
    test = in_a_test(ensemble, chain, samples)
    steps, single = single_samples(ensemble, chain, samples, most_steps)
    found = [worst_error(test, long, long), worst_error(single, long, long)]
    found += [worst_error(long[:samples], long[samples:], long), largest_spread(test, long)]
    return steps, *(f"{each:.2f}" for each in found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--most-steps", type=int, default=100, help="of a single sample")
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--chains", nargs="+", default=DIRECTED + UNDIRECTED)
    parser.add_argument("--store", type=Path, help="keeps the long chains' values for a later run")
    options = parser.parse_args()
    columns = "Samples", "Steps of a single sample", "Test", "Single samples", "Chance", "Spread"
    header("Graph", "Chain", *columns)
    for name in options.graphs:
        network = load(name)
        for chain in options.chains:
            file = options.store and options.store / f"{name} {chain}.npy"
            with collect_cautions():
                try:
                    ensemble = fit(network, chain)
                except LimitError:
                    row(name, chain, "past the model's limit", *[""] * (len(columns) - 1))
                    continue
                found = errors(ensemble, chain, options.samples, options.most_steps, file)
            row(name, chain, options.samples, *found)
