"""Figures of a two-mode network and of its validated projection."""

from collections.abc import Collection, Hashable, Mapping, Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap

from nxtrade._utils.phrases import count
from nxtrade.errors import LimitError
from nxtrade.network import Array, GraphLike, Network
from nxtrade.report import style
from nxtrade.report.plot.marks import FOCUS_COLOUR, name_points

__all__ = ["projection", "sorted_matrix"]

MOST_DRAWN_NODES = 3000
_MOST_CELLS, _MOST_TICKS = 1000, 30  # along one side


def sorted_matrix(
    B: GraphLike,
    *,
    names: Sequence[str] = ("Side 0", "Side 1"),
    labels: Mapping[Hashable, str] | None = None,
    focus: Collection[Hashable] = (),
    ax: Axes | None = None,
) -> Axes:
    """A two-mode graph's links, with both sides by falling degree. Nested links make a triangle.

    `names` say what the rows and the columns are. A large side shares each line among several
    nodes, and is shaded by its density. With `labels`, only the nodes in it are named.
    The lines of the nodes in `focus` are marked.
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
    ax: Axes | None = None,
) -> Axes:
    """The result of `validated_projection`, without the nodes that have no link.

    `groups` gives each node a class to colour it by. Nodes are named where there is room, the best
    linked first, and by their `labels` if they have any. Those in `focus` are ringed.
    """
    P = Network.from_graph(P, None).to_undirected().to_graph()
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
    title = count(P.size(), "validated link")
    if len(P) > n_linked:
        title += f"; {count(len(P) - n_linked, 'node')} without any"
    ax.set_title(title, fontsize="medium")
    points = {
        node: ((labels or {}).get(node, node), places[node])
        for node in sorted(places, key=P.degree, reverse=True)
    }
    name_points(ax, points.values(), [points[node] for node in focus if node in points])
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
        places |= dict(zip(part, centre + _layout(P, part) * (side - 0.5), strict=True))
        depth += side
    return places


def _layout(P: nx.Graph, part: list[Hashable]) -> Array:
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
