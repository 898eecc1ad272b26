"""A network with its nodes' roles, on a map or laid out by its links."""

import json
from collections.abc import Collection, Hashable, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from nxtrade.io.text.countries import iso3
from nxtrade.network import Array
from nxtrade.report import style
from nxtrade.report.plot.marks import name_points

_LOOKS = {
    "broker": (style.ORANGE, "D"),
    "core": (style.BLUE, "o"),
    "periphery": (style.GREEN, "s"),
    "no role": (style.GREY, "o"),
}
_MOST_NAMED = 14
_ARC = np.linspace(0, 1, 9)[:, None, None]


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
    """Nodes by `role`, sized by `strength` and named by `name`, the first ones first.

    With the columns `lon` and `lat` it is a map. `links` has `source`, `target` and `weight`.
    """
    ax = style.axes(ax)
    ax.set_axis_off()
    ax.set_title("The network", visible=False)
    ends = [nodes.index.get_indexer(links[end]) for end in ("source", "target")]
    on_map = "lon" in nodes
    places = nodes[["lon", "lat"]].to_numpy(float) if on_map else _layout(len(nodes), *ends)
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

    areas = 9 + 150 * (nodes["strength"] / nodes["strength"].max()).to_numpy() ** 0.8
    roles, handles = nodes["role"].fillna("no role").to_numpy(), []
    for depth, (role, (colour, marker)) in enumerate(_LOOKS.items()):
        if (own := roles == role).any():
            look: dict[str, Any] = {"marker": marker, "edgecolors": "white", "linewidths": 0.5}
            size = areas[own] * (1 if marker == "o" else 0.7)
            ax.scatter(places[own, 0], places[own, 1], size, colour, zorder=4 - depth / 10, **look)
            handles.append(Line2D([], [], color=colour, marker=marker, ls="", label=role))
    style.legend(
        ax, handles, [each.get_label() for each in handles], ncols=4, bbox_to_anchor=(0.5, 1)
    )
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


def _layout(n_nodes: int, sources: Array, targets: Array) -> Array:
    """Linked nodes lie close, and the longest side of the cloud lies flat."""
    G = nx.empty_graph(n_nodes)
    G.add_edges_from(zip(sources.tolist(), targets.tolist(), strict=True))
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
