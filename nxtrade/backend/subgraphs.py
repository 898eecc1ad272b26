"""networkx's counts of triads, triangles and squares, and its clustering coefficients."""

from collections.abc import Hashable
from dataclasses import replace
from math import comb
from typing import Any

import networkx as nx
import numpy as np
from networkx.algorithms.triads import TRIAD_NAMES

from nxtrade.backend import Degenerate
from nxtrade.backend.edges import Edges, by_node
from nxtrade.catalogue import Family
from nxtrade.kit import count_motifs, count_orbits
from nxtrade.kit.sums import NetworkSums
from nxtrade.network import Array, Network

_CONNECTED_TRIADS = [
    nx.triad_type(nx.DiGraph(each.arcs)) for each in Family(size=3, mutual=True).motifs.values()
]


def triadic_census(G: nx.Graph, nodelist: Any) -> dict[str, int]:
    edges = Edges.of(G)
    network = edges.network()
    census = _census(network)
    if nodelist is None:
        return census
    chosen = set(G.nbunch_iter(nodelist))
    if len(nodelist) != len(chosen):
        raise Degenerate
    others = np.array([node not in chosen for node in G], bool)
    if others[edges.sources[edges.loops]].any():
        raise NotImplementedError("networkx takes loops outside nodelist for mutual pairs.")
    without = _census(network.among(np.flatnonzero(others)))
    return {name: census[name] - without[name] for name in census}


def _census(network: Network) -> dict[str, int]:
    census = dict.fromkeys(TRIAD_NAMES, 0)
    census.update(zip(_CONNECTED_TRIADS, count_motifs(network).tolist(), strict=True))
    # A triad's name starts with its numbers of mutual and of one-way pairs. Each pair lies in
    # n - 2 triads, and it is alone in those that are not connected.
    n, mutual = network.n_nodes, int(NetworkSums(network).out_sum("mutual").sum()) // 2
    for name, digit, pairs in ("102", 0, mutual), ("012", 1, network.n_links - 2 * mutual):
        in_connected = sum(int(each[digit]) * census[each] for each in _CONNECTED_TRIADS)
        census[name] = pairs * (n - 2) - in_connected
    census["003"] = comb(n, 3) - sum(census.values())
    return census


def triangles(G: nx.Graph, nodes: Any) -> Any:
    if G.is_multigraph() and nodes is not None:
        raise Degenerate
    return by_node(G, count_orbits(Edges.of(G).network(), 3)[:, 3].tolist(), nodes)


def clustering(G: nx.Graph, nodes: Any, weight: Hashable) -> Any:
    if G.is_multigraph():
        raise Degenerate
    edges = Edges.of(G, weight)
    network = edges.network()
    if weighted := weight is not None and bool((edges.weights != 1).any()):
        if not (largest := edges.weights.max()):
            raise Degenerate
        edges = edges.where(~edges.loops)
        order = np.argsort(edges.sources.astype(np.int64) * len(G) + edges.targets)
        network = replace(network, weights=edges.weights[order] / largest)
    sums, degrees = NetworkSums(network), network.out_degrees
    if G.is_directed():
        closed = sum(sums.triangles("weight_cbrt" if weighted else "arc"))
        degrees = degrees + network.in_degrees
        possible = degrees * (degrees - 1) - 2 * sums.out_sum("mutual")
    else:
        closed = sums.triangles("weight_cbrt").cyclic if weighted else _closed_paths(network)
        possible = degrees * (degrees - 1)
    return by_node(G, _shares(closed, possible), nodes)


def average_clustering(G: nx.Graph, nodes: Any, weight: Hashable, count_zeros: bool) -> float:
    values = [value for value in clustering(G, nodes, weight).values() if value or count_zeros]
    return sum(values) / len(values)


def transitivity(G: nx.Graph) -> float:
    if G.is_multigraph():
        raise Degenerate
    return transitivity_of(Edges.of(G).network())


def transitivity_of(network: Network) -> float:
    closed, degrees = int(_closed_paths(network).sum()), network.out_degrees
    return closed and closed / int(degrees @ (degrees - 1))


def _closed_paths(network: Network) -> Array:
    """For each node, the arcs among its successors."""
    if network.directed:
        return NetworkSums(network).triangles().outward
    return 2 * count_orbits(network, 3)[:, 3]


def square_clustering(G: nx.Graph, nodes: Any) -> Any:
    edges = Edges.of(G)
    if G.is_directed() or (nx.__version__.startswith("3.4") and edges.loops.any()):
        raise NotImplementedError("Squares are counted without direction and without loops.")
    network = edges.network()
    orbits, degrees = count_orbits(network), network.out_degrees
    squares = orbits[:, [8, 12, 13, 14]] @ [1, 1, 1, 3]  # the cycle, the diamond and the clique
    walks_out = orbits[:, 1] + 2 * orbits[:, 3]  # two steps, without coming back
    possible = (degrees - 1) * walks_out - 2 * orbits[:, 3] - squares
    shares = zip(squares.tolist(), possible.tolist(), strict=True)
    return by_node(G, [found / most if most > 0 else 0 for found, most in shares], nodes)


def _shares(found: Any, possible: Array) -> list[float]:
    """Where nothing is found, networkx gives the whole number 0."""
    return [x / most if x else 0 for x, most in zip(found.tolist(), possible.tolist(), strict=True)]
