"""Figures of graphlets: the atlas, and the correlations between orbits."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from nxtrade.catalogue import Family, motif_id
from nxtrade.graphlets import positions
from nxtrade.graphlets.counts import orbit_index
from nxtrade.report import style
from nxtrade.report.plot.drawing import draw_graphlet

__all__ = ["graphlet_atlas", "orbit_correlations"]

_POSITION_COLOURS = {"core": style.SKY, "broker": style.YELLOW, "peripher": style.GREY}
_CELL = 1.85, 2.15


def orbit_correlations(
    correlations: pd.DataFrame,
    ax: Axes | None = None,
    *,
    trade: bool = True,
    directed: bool | None = None,
) -> Axes:
    """The graphlet correlation matrix, with the core, broker and periphery orbits marked.

    Those orbits come first, by position, and the others follow in their own order.

    Args:
        correlations: The result of `graphlet_correlations`, or a mean of several.
        ax: The axes to draw on; by default new ones.
        trade: Whether the names of the positions speak of exports and imports.
        directed: Whether the orbits are those of a directed graph. By default they are, unless
            they are exactly those of an undirected one.
    """
    if directed is None:
        undirected = (orbit_index(Family(False, size)) for size in (4, 5))
        directed = not any(map(correlations.columns.equals, undirected))
    ax = style.axes(ax, (7.2, 6.0))
    groups = positions.positions_among(correlations.columns, trade, directed)
    marked = [orbit for orbits in groups.values() for orbit in orbits]
    order = [*marked, *correlations.columns.drop(marked)]
    image = ax.imshow(correlations.loc[order, order], cmap=style.DIVERGING, vmin=-1, vmax=1)
    ax.figure.colorbar(image, ax=ax, shrink=0.7, label="Spearman correlation")

    # Among many orbits, only the unmarked ones have room for their numbers.
    step = 10 if len(order) < 200 else 50
    ticks = range(len(order)) if len(order) < 20 else range(len(marked) + step, len(order), step)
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


def graphlet_atlas(
    directed: bool = True,
    ax: Axes | None = None,
    *,
    size: int = 4,
    mutual: bool = False,
    edges: bool = False,
) -> Axes:
    """Every graphlet of a `Family`, with the number of its orbit on each node or link.

    Args:
        directed: The 40 directed graphlets and their 129 orbits, or else the 9 undirected ones
            and their 15.
        ax: The axes to draw on; by default new ones.
        size: The number of nodes in the largest graphlets.
        mutual: Keep mutual pairs apart. Each graphlet then has its motif id after its number.
        edges: Show the orbits of links.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> graphlet_atlas(directed=False, ax=Figure().add_subplot()).get_title()
        'The 9 undirected graphlets and their 15 orbits'
    """
    family = Family(directed, size, mutual, edges)
    graphlets = [each for each in family.graphlets if family.orbits_of(each)]
    across = max(4, len(graphlets)) if len(graphlets) < 10 else 8 if len(graphlets) < 50 else 14
    width, height = across * _CELL[0], math.ceil(len(graphlets) / across) * _CELL[1]
    ax = style.axes(ax, (0.66 * width, 0.66 * height + 0.7))
    groups = positions.positions_among(orbit_index(family), directed=directed)
    colours = {orbit: _colour(name) for name, orbits in groups.items() for orbit in orbits}
    for place, graphlet in enumerate(graphlets):
        row, column = divmod(place, across)
        x, y = column * _CELL[0], -row * _CELL[1]
        name = f"G{graphlet.number}"
        if family.mutual:
            name += f": {motif_id(graphlet.arcs)}"
        ax.text(x + 0.5, y - 0.5, name, ha="center", va="center", weight="bold")
        if family.edges:
            draw_graphlet(ax, graphlet, directed, (x, y), on_arcs=family.orbits_of(graphlet))
        else:
            fills = [colours.get(orbit, "white") for orbit in graphlet.orbits]
            draw_graphlet(ax, graphlet, directed, (x, y), on_nodes=graphlet.orbits, fills=fills)

    if groups:
        key = [Patch(color=_colour(name), label=name) for name in positions.UNDIRECTED]
        style.legend(ax, handles=key, loc="upper center", bbox_to_anchor=(0.5, 0))
    kind = "directed" if directed else "undirected"
    orbits = "edge orbits" if edges else "orbits"
    title = f"The {len(graphlets)} {kind} graphlets and their {family.n_orbits} {orbits}"
    ax.set(xlim=(-0.4, width - 0.45), ylim=(1.4 - height, 1.4), aspect="equal", title=title)
    ax.set_axis_off()
    return ax


def _colour(position: str) -> str:
    return next(colour for word, colour in _POSITION_COLOURS.items() if word in position)
