"""The collections of labelled networks on which distances are scored."""

import os
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist

import nxtrade as nt


def drawn(propensity, k, rng):
    """Independent arcs in proportion to a matrix, k a node on average."""
    return rng.random(propensity.shape) < propensity * (k * len(propensity) / propensity.sum())


def traders(n, k, rng):
    size = rng.lognormal(0, 1, n)
    return drawn(np.outer(size, size), k, rng)


def specialists(n, k, rng):
    return drawn(np.outer(*rng.lognormal(0, 1, (2, n))), k, rng)


def faint(n, k, rng):
    """Hardly any structure, so that a profile is mostly sampling noise."""
    return drawn(np.outer(*rng.lognormal(0, 0.15, (2, n))), k, rng)


def reciprocal(n, k, rng):
    mutual = drawn(np.ones((n, n)), k / 4, rng)
    return mutual | mutual.T | drawn(np.ones((n, n)), k / 2, rng)


def cascade(n, k, rng):
    return drawn(np.tri(n), k, rng)


def niche(n, k, rng):
    """The food-web model of Williams and Martinez."""
    value = rng.random(n)
    width = value * rng.beta(1, n / (2 * k) - 1, n)
    return abs(value - rng.uniform(width / 2, value)[:, None]) < width[:, None] / 2


def layers(n, k, rng):
    layer = rng.integers(4, size=n)
    return drawn(layer[:, None] + 1 == layer, k, rng)


def core_periphery(n, k, rng):
    core = rng.random(n) < 0.1
    return drawn(np.add.outer(core, 1.0 * core) ** 2, k, rng)


def nearest(n, k, rng):
    points = rng.standard_normal((n, 6))
    return cdist(points, points).argsort().argsort() <= k


def teams(n, k, rng):
    """Each node is in two teams, whose members are linked in the order of rank."""
    team = rng.integers(2 * n // k, size=(2, n))
    return np.tril(sum(a[:, None] == b for a, b in product(team, team))) > 0


def closure(n, k, rng):
    base = drawn(np.ones((n, n)), k / 2, rng).astype(np.float32)
    return (base > 0) | drawn(base @ base, k / 2, rng)


def feedback(n, k, rng):
    base = drawn(np.ones((n, n)), k / 2, rng).astype(np.float32)
    return (base > 0) | drawn((base @ base).T, k / 2, rng)


def gravity(n, k, rng):
    size, places = rng.lognormal(0, 1, n), rng.random((n, 2))
    return drawn(np.outer(size, size) * np.exp(-10 * cdist(places, places)), k, rng)


FAMILIES = (traders, specialists, reciprocal, cascade, niche, layers, core_periphery, nearest)
FAMILIES += (teams, closure, feedback, gravity, faint)
REAL = ["email-Eu-core.txt.gz", "wiki-Vote.txt.gz", "ecoli_regDB5.txt.gz", "JCTData.graphml"]
REAL += ["Roget.net", "baywet.paj", "polblogs.gml.gz", "celegansneural.gml"]


def simulated(rng):
    for family, n, k in product(FAMILIES, (250, 500, 1000), (3, 6, 12)):
        yield nt.Network.from_matrix(family(n, k, rng)), family.__name__


def part(network, share, rng):
    """The subgraph on a random share of the nodes."""
    kept = np.flatnonzero(rng.random(network.n_nodes) < share)
    return nt.Network.from_matrix(network.to_matrix()[kept][:, kept])


def real_parts(data, rng):
    for name in REAL:
        network = nt.Network.from_graph(nt.read_graph(data / "networks" / name))
        yield from ((part(network, share, rng), name) for share in (0.3, 0.45, 0.6, 0.8) * 2)


def chapters(data, share, rng):
    flows = nt.read_flows(data / "trade/comtrade_2003_hs2.csv.gz")
    for code in sorted(flows["product"].unique()):
        network = nt.Network.from_graph(nt.trade_network(flows, product=code, share=share))
        yield from ((part(network, kept, rng), code) for kept in (0.8, 0.85, 0.9, 0.95))


def decades(flows, share):
    for year in range(1960, 2020, 2):
        yield nt.Network.from_graph(nt.trade_network(flows, year, share=share)), year // 10


def small_world(n, k, rng):
    ring = nx.watts_strogatz_graph(n, 2 * k, 0.1, seed=rng)
    return nx.DiGraph(edge[:: rng.choice([1, -1])] for edge in ring.edges)


def blocks(n, k, rng):
    """Ten groups, with four fifths of the arcs inside them."""
    return nx.planted_partition_graph(10, n // 10, 8 * k / n, 2 * k / (9 * n), rng, directed=True)


# Each takes a number of nodes and k = 4 or 8, which sets its density or its main parameter.
OF_NETWORKX = {
    "copying": lambda n, k, rng: nx.gnc_graph(n, seed=rng),
    "redirection": lambda n, k, rng: nx.gnr_graph(n, k / 16, seed=rng),
    "bollobas": lambda n, k, rng: nx.scale_free_graph(n, 1.6 / k, 0.95 - 1.6 / k, 0.05, seed=rng),
    "k_out": lambda n, k, rng: nx.random_k_out_graph(n, k, 1, self_loops=False, seed=rng),
    "kleinberg": lambda n, k, rng: nx.navigable_small_world_graph(int(n**0.5), q=k // 4, seed=rng),
    "regular": lambda n, k, rng: nx.directed_configuration_model([k] * n, [k] * n, seed=rng),
    "small_world": small_world,
    "blocks": blocks,
}


def other_families():
    rng = np.random.default_rng(0)
    cases = list(product(OF_NETWORKX, (300, 600, 1200), (4, 8), range(3)))
    return [OF_NETWORKX[name](n, k, rng) for name, n, k, _ in cases], [case[0] for case in cases]


def products(flows, share):
    cases = list(product(sorted(flows["product"].unique()), sorted(flows["year"].unique())))
    graphs = [nt.trade_network(flows, year, code, share=share) for code, year in cases]
    return graphs, [code for code, _ in cases]


def collections():
    """Graphs and their labels, under the name of their collection."""
    data, rng = Path(os.environ["NXTRADE_SHARED"], "data"), np.random.default_rng(0)
    sections = nt.read_flows(data / "trade/unctad_sitc1_1995_2005_2015.csv.gz")
    flows = nt.read_flows(data / "trade/dots_1960_2020.csv.gz")
    designed_on = {
        "13 families": simulated(rng),
        "chapters": chapters(data, None, rng),
        "chapter backbones": chapters(data, 0.9, rng),
        "decades": decades(flows, None),
        "decade backbones": decades(flows, 0.9),
        "real networks": real_parts(data, rng),
    }
    return {
        "benchmark": (None, None),
        "8 families": other_families(),
        "sections": products(sections, None),
        "section backbones": products(sections, 0.9),
        **{name: tuple(zip(*pairs, strict=True)) for name, pairs in designed_on.items()},
    }
