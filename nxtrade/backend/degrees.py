"""networkx's degree correlations and its rich club."""

from collections.abc import Collection, Hashable
from typing import Any

import networkx as nx
import numpy as np

from nxtrade.backend import Degenerate
from nxtrade.backend.edges import Edges, by_node


def _sides(edges: Edges, direction: str) -> list[Edges]:
    """The edges as seen from their sources ("out"), their targets ("in") or both ("in+out")."""
    if direction not in (("out", "in", "in+out") if edges.directed else ("out",)):
        raise Degenerate
    return [edges if each == "out" else edges.reversed() for each in direction.split("+")]


def average_neighbor_degree(
    G: nx.Graph, source: str, target: str, nodes: Any, weight: Hashable
) -> dict[Hashable, float]:
    if G.is_multigraph():
        raise NotImplementedError("networkx counts parallel edges in degrees, but not in the sum.")
    if nodes in G:
        raise Degenerate
    edges, weighted = Edges.of(G, weight), weight is not None
    theirs: Any = sum(side.degrees() for side in _sides(edges, target))
    sides = _sides(edges, source)
    own = sum(side.degrees(weighted) for side in sides)
    total = sum(side.sum_from(side.weights * theirs.take(side.targets)) for side in sides)
    return by_node(G, np.divide(total, own, out=np.zeros(len(G)), where=own != 0).tolist(), nodes)


def degree_assortativity_coefficient(
    G: nx.Graph, x: str, y: str, weight: Hashable, nodes: Any
) -> float:
    if not G.is_directed():
        x = y = "out"
    if "in+out" in (x, y) or nodes in G or not isinstance(nodes, Collection | None):
        raise Degenerate
    edges = Edges.of(G, weight)
    of_source, of_target = (_sides(edges, end)[0].degrees(weight is not None) for end in (x, y))
    if nodes is not None:
        chosen = set(nodes)
        inside = np.array([node in chosen for node in G], bool)
        edges = edges.where(inside[edges.sources] & inside[edges.targets])
    ends = np.array([of_source.take(edges.sources), of_target.take(edges.targets)], float)
    # Without variance, networkx's answer is NaN or its own rounding error.
    if not ends.size or np.any(np.ptp(ends, axis=1) <= 1e-7 * abs(ends[:, 0])):
        raise Degenerate
    return float(np.corrcoef(ends)[0, 1])


def rich_club_coefficient(
    G: nx.Graph, normalized: bool, Q: int, seed: Any, n_samples: int | None = None
) -> dict[int, float]:
    """`n_samples` is None before networkx 3.7, which divides by 0 where later versions explain."""
    edges = Edges.of(G)
    if edges.loops.any() or (n_samples is not None and n_samples < 1):
        raise Degenerate
    observed = _club_densities(edges)
    if not normalized:
        return dict(enumerate(observed))
    from nxtrade.backend.swaps import double_edge_swap

    rng = nx.utils.create_py_random_state(seed)
    samples = [_club_densities(double_edge_swap(edges, Q, rng)) for _ in range(n_samples or 1)]
    swapped = np.mean(samples, axis=0).tolist()
    if n_samples is not None and 0 in swapped:
        raise nx.NetworkXError(
            f"Rich-club coefficient normalization failed at degree {swapped.index(0)}, "
            "where no random graph has a link. Raise n_samples."
        )
    return {k: density / swapped[k] for k, density in enumerate(observed)}


def _club_densities(edges: Edges) -> list[float]:
    """The density among the nodes of a degree above k, for each k that leaves two nodes."""
    degrees = edges.degrees()
    lower = np.minimum(degrees.take(edges.sources), degrees.take(edges.targets))
    size = degrees.max(initial=0) + 1
    members, arcs = (len(x) - np.bincount(x, minlength=size).cumsum() for x in (degrees, lower))
    return (arcs[members > 1] / (members * (members - 1))[members > 1]).tolist()
