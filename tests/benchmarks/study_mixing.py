"""How far the means of the chains' samples lie from those of a far longer independent chain.

    python study_mixing.py [--samples N] [--graphs NAME ...] [--chains NAME ...]

The long chain starts 100 steps from the graph, and gives a sample every second step. An error is in
its standard deviations, for the worst of the triads and four-node motifs or, where only weights
change, of the nodes' weighted clustering. With finite samples it is never 0, so the table also has
the error of the long chain's first third against the rest, which is due to chance alone.

Blocks are the graph's own largest communities, and the covariate is a distance that is made up from
its links. So both bind strongly. Graphs without weights get simulated ones for the weighted models.
"""

import argparse
from dataclasses import replace
from itertools import islice

import networkx as nx
import numpy as np
from harness import header, real_file, real_graph, row
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import nxtrade as nt
from nxtrade.errors import collect_cautions
from nxtrade.kit import count_motifs
from nxtrade.nulls.ensemble import chain_states, mixing_steps
from nxtrade.nulls.sampling import NullSamples

GRAPHS = ["E. coli", "dots-2002", "OpenFlights", "wiki-Vote"]
DIRECTED = ["dbcm", "rcm", "p1", "dbcm+blocks", "dbcm+covariates", "rewiring"]
DIRECTED += ["decm", "decm+weights", "dwcm"]
UNDIRECTED = ["ubcm", "ubcm+blocks", "ubcm+covariates", "bicm", "uecm", "uecm+weights", "uwcm"]


def load(name):
    if name != "OpenFlights":
        return nt.Network.from_graph(real_graph(name))
    path = real_file("networks/openflights-routes.dat.gz")
    return nt.Network.from_graph(nt.read_graph(path, columns={"source": 3, "target": 5}))


def with_whole_weights(network):
    if network.weighted:
        return replace(network, weights=np.ceil(network.weights / 1e6))
    sources, targets = network.arcs()
    sizes = np.sqrt(network.out_degrees[sources] * network.in_degrees[targets])
    noise = np.random.default_rng(0).lognormal(0, 1.5, len(sizes))
    return replace(network, weights=np.ceil(sizes * noise))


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
    if model.endswith(("ecm", "wcm")) and not (model.endswith("ecm") and network.weighted):
        network = with_whole_weights(network)
    if chain in UNDIRECTED:
        network = sources_by_targets(network) if model == "bicm" else network.to_undirected()
    if model == "uwcm":
        network = replace(network, weights=np.ceil(network.weights))
    if extra == "blocks":
        return nt.fit(network, model, blocks=communities(network))
    if extra == "covariates":
        return nt.fit(network, model, covariates={"distance": log_distances(network)})
    return nt.fit(network, model)


def motif_counts(network):
    return np.concatenate([count_motifs(network, size) for size in (3, 4)])


def weighted_clustering(network):
    name = "weighted_clustering_tot" if network.directed else "weighted_clustering"
    return np.nan_to_num(nt.registry.statistics[name].observed(network))


def errors(ensemble, weights, samples):
    """The steps of a single sample; and the errors of a test, of single samples, and by chance."""
    network, step = ensemble.network, ensemble.chain(links_only=not weights)
    measure, rng = weighted_clustering if weights else motif_counts, np.random.default_rng(1)
    long = islice(chain_states(network, step, rng), 100, 100 + 6 * samples, 2)
    long = np.array([measure(each) for each in long], float)
    in_test = NullSamples.of(ensemble, samples, 2, links_only=not weights).map(measure)
    steps = mixing_steps(network, step)
    single = [
        measure(next(islice(chain_states(network, step, rng), steps - 1, None)))
        for _ in range(samples)
    ]
    varies = long.std(axis=0) > 1e-9 * long.mean(axis=0)

    def worst(values, reference):
        gaps = np.mean(values, axis=0) - reference.mean(axis=0)
        return f"{np.max(np.abs(gaps[varies]) / long.std(axis=0)[varies], initial=0):.2f}"

    return steps, worst(in_test, long), worst(single, long), worst(long[:samples], long[samples:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--chains", nargs="+", default=DIRECTED + UNDIRECTED)
    options = parser.parse_args()
    header("Graph", "Chain", "Steps of a single sample", "Test", "Single samples", "Chance")
    for name in options.graphs:
        network = load(name)
        for chain in options.chains:
            with collect_cautions():
                found = errors(fit(network, chain), chain.endswith("weights"), options.samples)
            row(name, chain, *found)
