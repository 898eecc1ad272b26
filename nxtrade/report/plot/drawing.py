"""One graphlet as a picture."""

import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrow

from nxtrade.catalogue import Graphlet
from nxtrade.report import style

_CORNERS: dict[int, list[tuple[float, float]]] = {
    2: [(0, 0.5), (1, 0.5)],
    3: [(0.5, 0.95), (0, 0.05), (1, 0.05)],
    4: [(0, 1), (1, 1), (1, 0), (0, 0)],
    5: [(0.5, 1.1), (1.1, 0.66), (0.87, -0.04), (0.13, -0.04), (-0.1, 0.66)],
}


def draw_graphlet(
    ax: Axes,
    graphlet: Graphlet,
    directed: bool,
    corner: tuple[float, float] = (0, 0),
    *,
    on_nodes: Sequence[object] = (),
    on_arcs: Sequence[object] = (),
    fills: Sequence[str] = ("white",) * 5,
) -> None:
    """Draw it in the unit square at `corner`, with labels on its nodes or on its arcs."""
    places = corner + _layout(graphlet)
    radius = (0.2 if graphlet.size < 5 else 0.17) if on_nodes else 0.1
    for tail, head in graphlet.arcs:
        ax.add_patch(_arc(places[tail], places[head], radius, directed))
    for (x, y), fill in zip(places, fills, strict=False):
        ax.add_patch(Circle((x, y), radius, facecolor=fill, edgecolor=style.BLACK, lw=0.8))
    for (x, y), label in zip(places, on_nodes, strict=False):
        ax.text(x, y - 0.01, str(label), ha="center", va="center", size=7.5)
    for (tail, head), label in zip(graphlet.arcs, on_arcs, strict=False):
        diagonal = math.dist(places[tail], places[head]) > 1.2  # two may cross in the middle
        x, y = places[tail] + (0.32 if diagonal else 0.45) * (places[head] - places[tail])
        blank = {"facecolor": "white", "linewidth": 0, "pad": 0.6}
        ax.text(x, y, str(label), ha="center", va="center", size=6.5, color=style.BLUE, bbox=blank)


def _layout(graphlet: Graphlet) -> np.ndarray:
    """The nodes on the corners of a shape, so that arcs are shortest and cross least."""
    layouts = (np.array(order) for order in permutations(_CORNERS[graphlet.size]))
    links = {(min(arc), max(arc)) for arc in graphlet.arcs}
    return min(layouts, key=lambda at: round(sum(math.dist(at[a], at[b]) for a, b in links), 1))


def _arc(tail: np.ndarray, head: np.ndarray, radius: float, directed: bool) -> FancyArrow:
    margin = radius * (head - tail) / math.dist(tail, head)
    (x, y), (dx, dy) = tail + margin, head - tail - 2 * margin
    return FancyArrow(
        x,
        y,
        dx,
        dy,
        width=0.022,
        head_width=0.15 if directed else 0,
        head_length=0.18 if directed else 0,
        length_includes_head=True,
        color=style.BLACK,
        linewidth=0,
        snap=False,
    )
