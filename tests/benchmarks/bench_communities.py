"""Communities on one core against networkx's Louvain: speed, modularity and planted groups."""

import networkx as nx
import numpy as np
from harness import best, duration, header, real_file, real_graph, row, timed
from scipy.special import expit, logit
from sklearn.metrics import adjusted_mutual_info_score

import nxtrade as nt

SEEDS = range(3)


def ours(G, seed=0, model="chung_lu"):
    return nt.communities(G, model, samples=0, seed=seed).partition


def louvain(G, seed=0):
    return nx.community.louvain_communities(G, seed=seed)


def speed():
    columns = "From networkx", "Ratio", "From a Network", "Ratio", "Modularity: networkx, nxtrade"
    header("Network", "networkx", *columns)
    for name in "email-Eu-core", "wiki-Vote":
        network = nt.Network.from_graph(real_graph(name), None)
        G = network.to_graph()
        seconds, theirs = zip(*(timed(lambda: louvain(G, seed)) for seed in SEEDS), strict=True)  # noqa: B023
        cells = []
        for graph in G, network:
            own = np.mean([best(lambda: ours(graph, seed))[0] for seed in SEEDS])  # noqa: B023
            cells += [duration(own), f"{np.mean(seconds) / own:.0f}×"]
        found = theirs, [ours(G, seed) for seed in SEEDS]
        means = (np.mean([nx.community.modularity(G, each) for each in runs]) for runs in found)
        row(name, duration(np.mean(seconds)), *cells, "{:.4f}, {:.4f}".format(*means))


def planted(p, groups, rng, odds=3.5):
    """A graph with the expected degrees of `p`, and higher odds of a link within the groups."""
    logits = logit(np.clip(p, 1e-12, 1 - 1e-12)) + np.log(odds) * (groups[:, None] == groups)
    for axis in [0, 1] * 50:
        chances = expit(logits)
        miss, slope = (x.sum(axis, keepdims=True) for x in (p - chances, chances * (1 - chances)))
        logits += np.clip(miss / (slope + 1e-9), -1, 1)
    return nt.Network.from_matrix(rng.random(p.shape) < expit(logits), weight=None).to_graph()


def recovery():
    header("Five planted groups, real degrees of 1996", "Adjusted mutual information")
    flows = nt.read_flows(real_file("trade/dots_1960_2020.csv.gz"), years=[1996])
    p = nt.fit(nt.trade_network(flows, as_reported=True)).probabilities().to_numpy()
    methods = {"networkx": louvain, "nxtrade": lambda G: ours(G, model=None)}
    scores = {name: [] for name in methods}
    for rng in map(np.random.default_rng, range(10)):
        groups = rng.integers(5, size=len(p))
        G = planted(p, groups, rng)
        for name, method in methods.items():
            found = {node: label for label, nodes in enumerate(method(G)) for node in nodes}
            scores[name].append(adjusted_mutual_info_score(groups, [found[node] for node in G]))
    for name, values in scores.items():
        row(name, f"{np.mean(values):.2f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.2f}")


def scale(n=100_000, m=1_000_000):
    header("Simulated, 100 planted groups", "Time", "Adjusted mutual information")
    rng = np.random.default_rng(0)
    sizes = rng.pareto(2, n) + 1
    sources, targets = rng.choice(n, (2, m), p=sizes / sizes.sum())
    inside = rng.random(m) < 0.7
    targets[inside] += sources[inside] % 100 - targets[inside] % 100
    network = nt.Network.from_arcs(sources, targets, n)
    seconds, found = timed(lambda: nt.communities(network, samples=0, seed=0, weight=None))
    score = adjusted_mutual_info_score(np.arange(n) % 100, found.labels)
    row(f"{n:,} nodes, {network.n_links:,} arcs", duration(seconds), f"{score:.2f}")


if __name__ == "__main__":
    with nt.batches(n_jobs=1):
        ours(nx.barbell_graph(3, 0))
        speed()
        recovery()
        scale()
