"""Drawings of networks: on a map, by a force-directed layout, or as a sorted matrix."""

import json
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from nxtrade._utils.checks import check_count
from nxtrade._utils.phrases import count
from nxtrade.errors import LimitError
from nxtrade.io.text.countries import iso3
from nxtrade.network import Array, GraphLike, Network
from nxtrade.report import style
from nxtrade.report.style import FOCUS_COLOUR, name_points

MOST_DRAWN_NODES = 3000
_FOCUS_LINKS, _MOST_LABELS = 10, 70
_MOST_CELLS, _MOST_TICKS = 1000, 30  # along one side

_MOST_NAMED = 14
_ARC = np.linspace(0, 1, 9)[:, None, None]


def sorted_matrix(
    B: GraphLike,
    *,
    names: Sequence[str] = ("Side 0", "Side 1"),
    labels: Mapping[Hashable, str] | None = None,
    focus: Collection[Hashable] = (),
    ax: Axes | None = None,
) -> Axes:
    """A two-mode graph's links, with both sides by falling degree. Nested links make a triangle.

    In a large graph several nodes share a row or a column, which is shaded by its density.

    Args:
        B: A two-mode graph.
        names: What the rows and the columns are.
        labels: A name for each node that should have one. By default all have their own.
        focus: The nodes whose row or column is marked.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `export_network`, `projection`.
    """
    network = Network.from_graph(B).to_undirected()
    order = np.argsort(-network.out_degrees, kind="stable")
    rows, columns = (order[network.sides[order] == side] for side in (0, 1))
    links = network.to_matrix()[rows][:, columns].tocoo()
    cuts = [np.linspace(0, n, min(n, _MOST_CELLS) + 1).round() for n in links.shape]
    density = np.histogram2d(links.row, links.col, cuts)[0] / np.outer(*map(np.diff, cuts))

    ax = style.axes(ax, (7.5, 5.2))
    colours = LinearSegmentedColormap.from_list("links", ["white", style.BLUE])
    extent = -0.5, len(columns) - 0.5, len(rows) - 0.5, -0.5
    ax.imshow(density, colours, vmin=0, aspect="auto", extent=extent, interpolation_stage="data")
    labels = {node: str(node) for node in network.nodes} if labels is None else labels
    for axis, positions, name, turn, mark in (
        (ax.yaxis, rows, names[0], 0, ax.axhspan),
        (ax.xaxis, columns, names[1], 90, ax.axvspan),
    ):
        nodes = [network.nodes[at] for at in positions]
        marked, step = (
            [at for at, node in enumerate(nodes) if node in focus],
            -(-len(nodes) // _MOST_TICKS),
        )
        ticks = marked + [
            at
            for at in range(0, len(nodes), step)
            if nodes[at] in labels and all(abs(at - other) >= step for other in marked)
        ]
        texts = [style.literal(labels.get(nodes[at], nodes[at])) for at in ticks]
        axis.set_ticks(ticks, texts, rotation=turn, fontsize="x-small")
        for at, text in zip(marked, axis.get_ticklabels(), strict=False):
            text.set(color=FOCUS_COLOUR, weight="bold")
            mark(at - 0.5, at + 0.5, color=FOCUS_COLOUR, alpha=0.35, gid=f"focus-{turn}-{at}")
        axis.set_label_text(f"{style.literal(name)} ({len(nodes):,}), by falling degree")
    return ax


def projection(
    P: GraphLike,
    groups: Mapping[Hashable, Hashable] | None = None,
    *,
    labels: Mapping[Hashable, str] | None = None,
    focus: Collection[Hashable] = (),
    top: int | None = 300,
    ax: Axes | None = None,
) -> Axes:
    """The result of `validated_projection`, without the nodes that have no link.

    Nodes are named where there is room, the best linked first.

    Args:
        P: The projection.
        groups: A class for each node, by which it is coloured.
        labels: Names for the nodes, in place of their own.
        focus: The nodes to ring. Their ten clearest links are always drawn.
        top: How many links to draw, those with the smallest p first. None draws all.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `validated_projection`, `sorted_matrix`.
    """
    p = nx.get_edge_attributes(P, "p") if isinstance(P, nx.Graph) else {}
    P = Network.from_graph(P, None).to_undirected().to_graph()
    title = count(P.size(), "validated link")
    if n_alone := nx.number_of_isolates(P):
        title += f"; {count(n_alone, 'node')} without any"
    if top is not None and len(p) > check_count(top, "top", least=1):
        ranked = sorted(p, key=p.__getitem__)
        own = [link for node in focus for link in [e for e in ranked if node in e][:_FOCUS_LINKS]]
        P.remove_edges_from(set(ranked[top:]) - set(own))
        title += f". The {P.size():,} clearest are drawn"
    parts = sorted(nx.connected_components(P), key=len, reverse=True)
    position = dict(zip(P, range(len(P)), strict=True))
    parts = [sorted(part, key=position.__getitem__) for part in parts if len(part) > 1]
    if (n_linked := sum(map(len, parts))) > MOST_DRAWN_NODES:
        raise LimitError(
            f"A drawing takes at most {MOST_DRAWN_NODES:,} linked nodes, and here are "
            f"{n_linked:,}. Lower the level, or draw a part."
        )
    places = _side_by_side(P, parts)

    ax = style.axes(ax, (8.5, 7))
    ax.set_axis_off()
    ax.set_aspect("equal", "datalim")
    lines = [(places[u], places[v]) for u, v in P.edges]
    ax.add_collection(LineCollection(lines, colors=style.GREY, linewidths=0.6, alpha=0.6, zorder=1))
    members: dict[Hashable, list[Array]] = {}
    for node, place in places.items():
        members.setdefault(None if groups is None else groups.get(node), []).append(place)
    for index, name in enumerate(sorted(members, key=str)):
        turn, colour = divmod(index, len(style.COLOURS))
        marker = style.MARKERS[turn % len(style.MARKERS)]
        label = style.literal("other" if name is None else name)
        x, y = np.transpose(members[name])
        ax.plot(x, y, marker, color=style.COLOURS[colour], ms=5, mec="white", mew=0.4, label=label)
    if groups is not None and members:
        style.legend(ax, beside=True)
    ax.set_title(title, fontsize="medium")
    points = {
        node: ((labels or {}).get(node, node), places[node])
        for node in sorted(places, key=P.degree, reverse=True)
    }
    name_points(
        ax, points.values(), [points[node] for node in focus if node in points], _MOST_LABELS
    )
    return ax


def _side_by_side(P: nx.Graph, parts: list[list[Hashable]]) -> dict[Hashable, Array]:
    """Each component by itself in a square of an area to suit it, in columns from the largest."""
    sides = [np.sqrt(len(part)) - 0.5 for part in parts]
    height = max([1.15 * float(np.linalg.norm(sides)), *sides])
    places: dict[Hashable, Array] = {}
    left = depth = width = 0.0
    for part, side in zip(parts, sides, strict=True):
        if depth + side > height:
            left, depth, width = left + width, 0, 0
        width = max(width, side)
        centre = np.array([left + width / 2, -depth - side / 2])
        places |= dict(zip(part, centre + _component_layout(P, part) * (side - 0.5), strict=True))
        depth += side
    return places


def _component_layout(P: nx.Graph, part: list[Hashable]) -> Array:
    """A component's places, stretched over a unit square around 0. A lone link is upright."""
    component = nx.empty_graph(part)
    component.add_edges_from(P.edges(part))
    if len(part) <= 300:
        layout = nx.kamada_kawai_layout(component)
    else:
        layout = nx.spring_layout(component, seed=0)
    places = np.array([layout[node] for node in part])[:, ::-1]
    low, high = places.min(axis=0), places.max(axis=0)
    return (places - (low + high) / 2) / np.maximum(high - low, 1)


def places_of_countries(countries: Iterable[Hashable]) -> pd.DataFrame:
    """`lon` and `lat` of each label in order, or NaN where it is no known country."""
    places = _atlas()["places"]
    rows = [places.get(iso3(label) or label, [np.nan, np.nan]) for label in countries]
    return pd.DataFrame(rows, columns=["lon", "lat"])


def network(
    nodes: pd.DataFrame,
    links: pd.DataFrame,
    *,
    ax: Axes,
    land: bool = True,
    focus: Collection[Hashable] = (),
) -> Axes:
    """Nodes sized by `strength` and named by `name`, the first ones first.

    They are coloured by `community`, a categorical column, and are grey where it is missing. With
    the columns `lon` and `lat` it is a map. `links` has `source`, `target` and `weight`.
    """
    ax = style.axes(ax)
    ax.set_axis_off()
    ax.set_title("The network", visible=False)
    ends = [nodes.index.get_indexer(links[end]) for end in ("source", "target")]
    on_map = "lon" in nodes
    groups = nodes["community"].cat
    places = nodes[["lon", "lat"]].to_numpy(float) if on_map else _layout(groups.codes, *ends)
    if on_map:
        _frame(ax, places, land)

    heavy = (links["weight"] / links["weight"].max()).to_numpy()
    if heavy.min(initial=1) == 1:
        heavy = np.full(len(heavy), 0.06)
    colours = np.tile([0.2, 0.33, 0.45, 0], (len(links), 1))
    colours[:, 3] = 0.1 + 0.55 * heavy**0.5 if on_map else 0.25 + 0.4 * heavy**0.5
    curves = _curves(places[ends[0]], places[ends[1]], 0.16 if on_map else 0)
    widths = 0.25 + (3 if on_map else 1.6) * heavy**0.7
    ax.add_collection(
        LineCollection(list(curves), colors=colours, linewidths=widths), autolim=not on_map
    )

    areas = 14 + 150 * (nodes["strength"] / nodes["strength"].max()).to_numpy() ** 0.8
    handles = []
    for code in np.unique(groups.codes):  # a missing one is -1, which takes the last colour
        own, colour = (groups.codes == code).to_numpy(), style.COLOURS[code]
        marker = style.MARKERS[max(code, 0)]
        look: dict[str, Any] = {"marker": marker, "edgecolors": "white", "linewidths": 0.5}
        ax.scatter(places[own, 0], places[own, 1], areas[own], colour, zorder=4, **look)
        if code >= 0:
            label = style.literal(groups.categories[code])
            handles.append(Line2D([], [], color=colour, marker=marker, ls="", label=label))
    labels, columns = [each.get_label() for each in handles], 2 if len(handles) == 4 else 3
    style.legend(ax, handles, labels, ncols=columns, bbox_to_anchor=(0.5, 1))
    points = list(zip(nodes["name"], places, strict=True))
    marked = [point for node, point in zip(nodes.index, points, strict=True) if node in focus]
    name_points(ax, points[: 3 * _MOST_NAMED], marked, _MOST_NAMED)
    return ax


@cache
def _atlas() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("atlas.json").read_text("utf-8"))


def _frame(ax: Axes, places: Array, land: bool) -> None:
    low, high = places.min(axis=0), places.max(axis=0)
    margin = 0.06 * (high - low).max() or 1
    ax.set(xlim=(low[0] - 1.5 * margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    # A degree of longitude is shorter away from the equator, and maps of the world are kept to 40°.
    ax.set_aspect(1 / np.cos(np.radians(np.clip(abs(low[1] + high[1]) / 2, 40, 70))))
    if land and margin > 0.5:  # the coasts are too coarse for a smaller region
        ax.add_collection(PolyCollection(_atlas()["land"], color="#e9edf0", lw=0), autolim=False)


def _layout(groups: pd.Series, sources: Array, targets: Array) -> Array:
    """Linked nodes lie close, more so within a group, and the cloud's longest side lies flat."""
    G, codes = nx.empty_graph(len(groups)), groups.to_numpy()
    pulls = np.where(codes[sources] == codes[targets], 1, 0.05)
    G.add_weighted_edges_from(zip(sources.tolist(), targets.tolist(), pulls, strict=True))
    # An unseen link from the main node to each other component keeps that from drifting off.
    G.add_edges_from((0, min(part)) for part in list(nx.connected_components(G)) if 0 not in part)
    places = np.array(list(nx.spring_layout(G, iterations=120, seed=0).values()))
    places -= places.mean(axis=0)
    return places @ np.linalg.svd(places, full_matrices=False)[2].T


def _curves(starts: Array, ends: Array, bend: float) -> Array:
    """A line for each link, bowed to the north so that links along one route stay apart."""
    across = (ends - starts)[:, ::-1] * [-1, 1]
    middles = (starts + ends) / 2 + bend * across * np.where(across[:, 1:] < 0, -1, 1)
    along = _ARC if bend else _ARC[[0, -1]]
    points = (1 - along) ** 2 * starts + 2 * along * (1 - along) * middles + along**2 * ends
    return points.swapaxes(0, 1)
