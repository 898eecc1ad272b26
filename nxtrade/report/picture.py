"""The picture of the network on the first screen."""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade.kit.pair_values import COORDINATES, find_columns
from nxtrade.network import Array, Network
from nxtrade.report.data import ReportData, edge_table, node_sizes
from nxtrade.report.page import Figure
from nxtrade.report.plot import networks
from nxtrade.report.sections import communities, nestedness
from nxtrade.report.wording import Wording
from nxtrade.report.words import percent

MOST_NODES, MOST_LINKS = 300, 2000
STRONGEST = 2  # of each node's links, which a drawing without places keeps

_SHARE_ON_MAP = 0.9  # of the countries, which must have a known place
_ANTARCTIC = -60  # a latitude; places beyond it would shrink the map
_SIZE = 7.6, 4.1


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


def select(data: ReportData) -> Picture:
    network, sizes = data.network.to_undirected(), node_sizes(data.network)
    inside = np.flatnonzero(network.out_degrees)
    if len(inside) > MOST_NODES:
        strength = sizes["strength"].to_numpy()[inside]
        inside = inside[_largest_connected(network.among(inside), strength)]
    for node in data.focus:
        position = network.nodes.index(node)
        row = slice(*network.indptr[position : position + 2])
        weights = _arc_strengths(network, sizes["degree"].to_numpy())[row]
        partners = network.indices[row][np.argsort(-weights, kind="stable")[:STRONGEST]]
        inside = np.append(inside, [position, *partners])
    inside = np.unique(inside)

    part = network.among(inside)
    ties = pd.Series(_arc_strengths(part, sizes["degree"].to_numpy()[inside]))
    sources, targets = part.arcs()
    kept = (ties.groupby(sources).rank(method="first", ascending=False) <= STRONGEST).to_numpy()
    pairs = np.minimum(sources, targets) * part.n_nodes + np.maximum(sources, targets)
    strongest = edge_table(part.keeping(np.isin(pairs, pairs[kept])))

    links = edge_table(data.backbone.to_undirected())
    links = links[links["source"].isin(part.index) & links["target"].isin(part.index)]
    nodes = sizes.iloc[inside].sort_values("strength", ascending=False, kind="stable")
    places = _places(data).reindex(nodes.index)
    if places.notna().all(axis=None):
        nodes = nodes.join(places)
    return Picture(nodes, links.nlargest(MOST_LINKS, "weight"), strongest)


def _arc_strengths(network: Network, degrees: Array) -> Array:
    """How strong each arc is: its weight or, without weights, the degree of its target."""
    return degrees[network.indices] if network.weights is None else network.weights


def _largest_connected(network: Network, strength: Array) -> list[int]:
    """A connected set of nodes, grown by adding the largest neighbour of those chosen so far."""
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


def _places(data: ReportData) -> pd.DataFrame:
    """From the covariates or the nodes' attributes; empty if neither has any."""
    network = data.network
    attributes = pd.DataFrame(list(network.node_data), network.index) if network.node_data else None
    for table in data.options.get("covariates"), attributes:
        if isinstance(table, pd.DataFrame) and (names := find_columns(table.columns, COORDINATES)):
            places = table[list(names)].apply(pd.to_numeric, errors="coerce")
            return places.set_axis(["lat", "lon"], axis=1)
    return pd.DataFrame(columns=["lat", "lon"])


def figure(wording: Wording) -> Figure | None:
    """The network with its communities or, for two modes without a map, the sorted matrix."""
    data = wording.data
    if data.too_small:
        return None
    community = communities.named(wording)
    if data.values is not None and wording.names.countries and len(community):
        nodes = data.values.groupby(level=0).sum().sort_values(ascending=False).to_frame("strength")
        if "lon" in (nodes := _labelled(nodes, community, wording)):
            caption = "The countries by community. Each is named by its main exporters and goods."
            draw = partial(networks.network, nodes, edge_table(data.network)[:0], focus=data.focus)
            return Figure(caption, [draw], _SIZE)
    if data.network.two_mode:
        caption = "The links, with both sides sorted by their number of links."
        return Figure(caption, [nestedness.matrix(data.network, wording)], (7.6, 4.8))
    nodes, links, strongest = select(data)
    nodes = _labelled(nodes, community, wording)
    when = "" if data.year is None else f" of {data.year}"
    if data.trade and "lon" in nodes:
        what = f"The largest flows{when}, with {percent(data.share)} of all value."
    elif len(nodes) < data.network.n_nodes:
        what = f"The centre of the network{when}: {len(nodes):,} of its best-linked nodes."
    else:
        what = f"The network{when}."
    if "lon" not in nodes:
        links = strongest
        what += f" Only each {wording.node}'s two main links are drawn."
    links = links[links["source"].isin(nodes.index) & links["target"].isin(nodes.index)]
    if nodes["community"].notna().any():
        what += " Colours show the main communities, each named by its largest members."
    draw = partial(networks.network, nodes, links, land=not data.simulated, focus=data.focus)
    return Figure(what, [draw], _SIZE)


def _labelled(nodes: pd.DataFrame, community: pd.Series, wording: Wording) -> pd.DataFrame:
    """With their `name`, their `community` and, if nearly all are known countries, their place."""
    names = [wording.names(node) for node in nodes.index]
    nodes = nodes.assign(name=names, community=community.reindex(nodes.index))
    if "lon" not in nodes and wording.names.countries:
        places = networks.places_of_countries(nodes.index).set_axis(nodes.index)
        places = places[places["lat"] > _ANTARCTIC]
        if len(places) >= _SHARE_ON_MAP * len(nodes):
            return nodes.join(places, how="inner")
    return nodes
