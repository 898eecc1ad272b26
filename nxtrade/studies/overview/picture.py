"""The part of the network that the first screen draws."""

import heapq
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade.kit.pair_values import COORDINATES, find_columns
from nxtrade.network import Array, Network
from nxtrade.studies.overview.data import links_of, sizes_of
from nxtrade.studies.overview.subject import Subject

MOST_NODES, MOST_LINKS = 300, 2000
STRONGEST = 2  # of each node's links, which a drawing without places keeps


class Picture(NamedTuple):
    """The nodes and links to draw.

    Attributes:
        nodes: By node, the largest first: `degree` and `strength` in the whole network and, if all
            have a place, `lat` and `lon`.
        links: The heaviest links among them: `source`, `target` and `weight`.
        strongest: Of the same columns, each node's two strongest links.
    """

    nodes: pd.DataFrame
    links: pd.DataFrame
    strongest: pd.DataFrame


def applies(subject: Subject) -> bool:
    return not subject.network.two_mode


def study(subject: Subject) -> Picture:
    network, sizes = subject.network.to_undirected(), sizes_of(subject.network)
    inside = network.index.get_indexer(subject.backbone.index)
    inside = inside[network.out_degrees[inside] > 0]
    if len(inside) > MOST_NODES:
        strength = sizes["strength"].to_numpy()[inside]
        inside = inside[_grown_from_the_largest(network.among(inside), strength)]
    for node in subject.focus:
        position = network.nodes.index(node)
        row = slice(*network.indptr[position : position + 2])
        weights = _ties(network, sizes["degree"].to_numpy())[row]
        partners = network.indices[row][np.argsort(-weights, kind="stable")[:STRONGEST]]
        inside = np.append(inside, [position, *partners])
    inside = np.unique(inside)

    part = network.among(inside)
    ties = pd.Series(_ties(part, sizes["degree"].to_numpy()[inside]))
    sources, targets = part.arcs()
    kept = (ties.groupby(sources).rank(method="first", ascending=False) <= STRONGEST).to_numpy()
    pairs = np.minimum(sources, targets) * part.n_nodes + np.maximum(sources, targets)
    strongest = links_of(part.keeping(np.isin(pairs, pairs[kept])))

    links = links_of(subject.backbone.to_undirected())
    links = links[links["source"].isin(part.index) & links["target"].isin(part.index)]
    nodes = sizes.iloc[inside].sort_values("strength", ascending=False, kind="stable")
    places = _places(subject).reindex(nodes.index)
    if places.notna().all(axis=None):
        nodes = nodes.join(places)
    return Picture(nodes, links.nlargest(MOST_LINKS, "weight"), strongest)


def _ties(network: Network, degrees: Array) -> Array:
    """How strong each arc is: its weight or, without weights, the degree of its target."""
    return degrees[network.indices] if network.weights is None else network.weights


def _grown_from_the_largest(network: Network, strength: Array) -> list[int]:
    """Nodes that hang together: each is the largest that touches those before it."""
    taken: dict[int, None] = {}
    for start in np.argsort(-strength, kind="stable").tolist():
        waiting = [(0.0, start)]
        while waiting and len(taken) < MOST_NODES:
            if (node := heapq.heappop(waiting)[1]) not in taken:
                taken[node] = None
                for other in network.indices[network.indptr[node] : network.indptr[node + 1]]:
                    heapq.heappush(waiting, (-strength[other], int(other)))
        if len(taken) == MOST_NODES:
            break
    return list(taken)


def _places(subject: Subject) -> pd.DataFrame:
    """From the covariates or the nodes' attributes; empty if neither has any."""
    network = subject.network
    attributes = pd.DataFrame(list(network.node_data), network.index) if network.node_data else None
    for table in subject.given.get("covariates"), attributes:
        if isinstance(table, pd.DataFrame) and (names := find_columns(table.columns, COORDINATES)):
            places = table[list(names)].apply(pd.to_numeric, errors="coerce")
            return places.set_axis(["lat", "lon"], axis=1)
    return pd.DataFrame(columns=["lat", "lon"])
