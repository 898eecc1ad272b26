"""Figures of graphlets: the atlas, and the correlations between orbits."""

import math
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrow, Patch

from nxtrade import catalogue
from nxtrade.graphlets import positions
from nxtrade.report import style

__all__ = ["graphlet_atlas", "orbit_correlations"]

_POSITION_COLOURS = {"core": style.SKY, "broker": style.YELLOW, "peripher": style.GREY}
_RADIUS = 0.2  # of a node; a graphlet spans 1
_CELL = 1.85, 2.15
_SHAPES: dict[int, list[tuple[float, float]]] = {
    2: [(0, 0.5), (1, 0.5)],
    3: [(0, 0.05), (1, 0.05), (0.5, 0.95)],
    4: [(0, 0), (0, 1), (1, 1), (1, 0)],
}


def orbit_correlations(
    correlations: pd.DataFrame, ax: Axes | None = None, *, trade: bool = True
) -> Axes:
    """The graphlet correlation matrix, with the core, broker and periphery orbits marked.

    Those orbits come first, by position, and the others follow in their own order.

    Args:
        correlations: The result of `graphlet_correlations`, or a mean of several.
        ax: The axes to draw on; by default new ones.
        trade: Whether the names of the positions speak of exports and imports.
    """
    ax = style.axes(ax, (7.2, 6.0))
    groups = positions.positions_among(correlations.columns, trade)
    marked = [orbit for orbits in groups.values() for orbit in orbits]
    order = [*marked, *correlations.columns.drop(marked)]
    image = ax.imshow(correlations.loc[order, order], cmap=style.DIVERGING, vmin=-1, vmax=1)
    ax.figure.colorbar(image, ax=ax, shrink=0.7, label="Spearman correlation")

    # Among many orbits, only the unmarked ones have room for their numbers.
    ticks = range(len(order)) if len(order) < 20 else range(len(marked) + 10, len(order), 10)
    ax.set_xticks(ticks, [str(order[tick]) for tick in ticks])
    start, middles = -0.5, []
    for name, orbits in groups.items():
        end = start + len(orbits)
        ax.axhline(end, color=style.BLACK, linewidth=0.5)
        ax.axvline(end, color=style.BLACK, linewidth=0.5)
        band = {"color": _colour(name), "linewidth": 0, "clip_on": False}
        ax.axhspan(start, end, -0.025, -0.005, **band)
        ax.axvspan(start, end, 1.005, 1.025, **band)
        middles.append((start + end) / 2)
        start = end
    rest = [tick for tick in ticks if tick >= len(marked)]
    ax.set_yticks([*middles, *rest], [*groups, *(str(order[tick]) for tick in rest)])
    ax.tick_params(axis="y", length=0, pad=12)
    ax.spines[:].set_visible(False)
    ax.set_xlabel("orbit")
    return ax


def graphlet_atlas(directed: bool = True, ax: Axes | None = None) -> Axes:
    """Every graphlet of up to four nodes, with the number of its orbit on each node.

    Args:
        directed: The 40 directed graphlets and their 129 orbits, or else the 9 undirected ones
            and their 15.
        ax: The axes to draw on; by default new ones.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> graphlet_atlas(directed=False, ax=Figure().add_subplot()).get_title()
        'The 9 undirected graphlets and their 15 orbits'
    """
    graphlets = catalogue.graphlets(directed)
    across = 8 if directed else 9
    width, height = across * _CELL[0], math.ceil(len(graphlets) / across) * _CELL[1]
    ax = style.axes(ax, (0.66 * width, 0.66 * height + 0.7))
    groups = positions.DIRECTED if directed else positions.UNDIRECTED
    colours = {orbit: _colour(name) for name, orbits in groups.items() for orbit in orbits}
    for graphlet in graphlets:
        row, column = divmod(graphlet.number, across)
        corner = np.array([column * _CELL[0], -row * _CELL[1]])
        places = corner + _layout(graphlet)
        below = corner[0] + 0.5, corner[1] - 0.5
        ax.text(*below, f"G{graphlet.number}", ha="center", va="center", weight="bold")
        for tail, head in graphlet.arcs:
            ax.add_patch(_arc(places[tail], places[head], directed))
        for (x, y), orbit in zip(places, graphlet.orbits, strict=True):
            fill = colours.get(orbit, "white")
            ax.add_patch(Circle((x, y), _RADIUS, facecolor=fill, edgecolor=style.BLACK, lw=0.8))
            ax.text(x, y - 0.01, str(orbit), ha="center", va="center", size=7.5)

    key = [Patch(color=_colour(name), label=name) for name in positions.UNDIRECTED]
    ax.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False)
    kind = "directed" if directed else "undirected"
    title = f"The {len(graphlets)} {kind} graphlets and their {catalogue.n_orbits(directed)} orbits"
    ax.set(xlim=(-0.4, width - 0.45), ylim=(1.4 - height, 1.4), aspect="equal", title=title)
    ax.set_axis_off()
    return ax


def _colour(position: str) -> str:
    return next(colour for word, colour in _POSITION_COLOURS.items() if word in position)


def _layout(graphlet: catalogue.Graphlet) -> np.ndarray:
    """The nodes on the corners of a shape, so that arcs are shortest and cross least."""
    layouts = (np.array(order) for order in permutations(_SHAPES[graphlet.size]))
    return min(
        layouts, key=lambda at: round(sum(math.dist(at[a], at[b]) for a, b in graphlet.arcs), 6)
    )


def _arc(tail: np.ndarray, head: np.ndarray, directed: bool) -> FancyArrow:
    margin = _RADIUS * (head - tail) / math.dist(tail, head)
    (x, y), (dx, dy) = tail + margin, head - tail - 2 * margin
    tip: dict[str, Any] = {"head_width": 0.13 * directed, "head_length": 0.17 * directed}
    return FancyArrow(
        x,
        y,
        dx,
        dy,
        width=0.022,
        length_includes_head=True,
        color=style.BLACK,
        linewidth=0,
        snap=False,
        **tip,
    )
