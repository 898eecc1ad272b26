"""Figures of motifs and graphlets."""

import math
import textwrap
from collections.abc import Hashable, Mapping, Sequence
from itertools import cycle, permutations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrow, Patch

from nxtrade._utils.checks import check_count
from nxtrade._utils.significance import LEVEL
from nxtrade.catalogue import LETTERS, Family, Graphlet, motif_id, named_motifs
from nxtrade.errors import InputError
from nxtrade.graphlets import positions
from nxtrade.graphlets.counts import orbit_index
from nxtrade.graphlets.motif_tests import by_importance
from nxtrade.graphlets.typed_motifs import SIGNS, parse
from nxtrade.report import style
from nxtrade.report.words import number

_MOST_DRAWN, _MOST_TYPED = 21, 8

_POSITION_COLOURS = {"core": style.SKY, "broker": style.YELLOW, "peripher": style.GREY}
_CELL = 1.85, 2.15

_CORNERS: dict[int, list[tuple[float, float]]] = {
    2: [(0, 0.5), (1, 0.5)],
    3: [(0.5, 0.95), (0, 0.05), (1, 0.05)],
    4: [(0, 1), (1, 1), (1, 0), (0, 0)],
    5: [(0.5, 1.1), (1.1, 0.66), (0.87, -0.04), (0.13, -0.04), (-0.1, 0.66)],
}


def leading_motifs(
    motifs: pd.DataFrame, ax: Axes | None = None, *, top: int = 8, ids: bool = True
) -> Axes:
    """The motifs that depart most from the null model, each drawn under a bar of its z.

    Those with q below 0.05 are chosen first. Under each stand its count and that count's ratio to
    the null mean. The letters are the columns of `find_motif`.

    Typed motifs are chosen in the order of `motifs`. Their bars show the ratio, and a black line
    marks that of the whole motif.

    Args:
        motifs: The result of `motifs`, or some of its rows.
        ax: The axes to draw on; by default new ones.
        top: How many to show.
        ids: Whether to give each motif's id above its count and name.

    Returns:
        The axes.

    See Also:
        `motifs`, `motif_profiles`.
    """
    check_count(top, "top", least=1)
    if typed := "links" in motifs.index.names:
        shown = by_importance(motifs).head(top)
        shown = shown.assign(height=_log_ratios(shown))
    else:
        tested = motifs[motifs["z"].notna()]
        shown = tested.iloc[np.lexsort([-tested["z"].abs(), ~(tested["q"] < LEVEL)])[:top]]
        shown = shown.assign(height=shown["z"])
    if shown.empty:
        raise InputError("No motif has a z to draw: every sample has the same counts.")
    shown = shown.sort_values("height", ascending=False).reset_index()
    clear, heights = shown["q"] < LEVEL, shown["height"]

    width, height = (1.1, 5.4) if typed else (0.95, 4.4)
    ax = style.axes(ax, (max(4.0, 0.9 + width * len(shown)), height))
    for rows, colour, label in (
        (clear & (heights > 0), style.ORANGE, f"more than chance, q < {LEVEL}"),
        (clear & (heights < 0), style.BLUE, f"fewer than chance, q < {LEVEL}"),
        (~clear, style.GREY, "no clear departure"),
    ):
        if rows.any():
            bars = ax.bar(shown.index[rows], heights[rows], 0.6, color=colour, label=label)
            texts = [f"{z:.1f}".replace("-", "−") for z in heights[rows]]
            if typed:
                texts = [_times(row.observed, row.mean) for row in shown[rows].itertuples()]
            blank = {"facecolor": "white", "linewidth": 0, "pad": 0}
            ax.bar_label(bars, texts, padding=2, size="small", bbox=blank)
    ax.axhline(0, color=style.BLACK, linewidth=0.8)
    ax.use_sticky_edges = False
    ax.update_datalim([(0, 0.5)])  # so that a tiny departure looks tiny
    ax.margins(y=0.1)
    ax.set_ylabel("log₂ (found / chance)" if typed else "Standard deviations from chance (z)")
    if typed and not np.allclose(whole := shown["motif_ratio"].where(lambda x: x > 0), 1):
        ends = shown.index - 0.4, shown.index + 0.4
        ax.hlines(np.log2(whole), *ends, color=style.BLACK, label="the motif with any types")
    style.legend(ax, ncols=3 if len(shown) > 5 else 2)
    captions = []
    for row in shown.itertuples():
        chance = f"{number(row.mean)} by" if typed else _times(row.observed, row.mean)
        id_ = f"id {row.motif}\n" if ids and "motif" in shown else ""
        name = textwrap.fill(
            row.name.replace("type ", "type\N{NO-BREAK SPACE}"), 17 if typed else 14
        )
        captions.append(f"{id_}{row.observed:,} found\n{chance} chance\n{name}")
    _draw_below(ax, shown, captions)
    return ax


def _times(observed: float, mean: float) -> str:
    return f"{number(observed / mean, 2)} ×" if mean else "∞"


def _log_ratios(table: pd.DataFrame) -> pd.Series:
    """A class that only the graph has, or only the samples, gets the longest bar."""
    logs = np.log2(table["ratio"].where(table["ratio"] > 0))
    longest = 1.2 * np.fmax(logs.abs().max(), 1)
    return logs.fillna(longest * np.sign(table["observed"] - table["mean"]))


def motif_profiles(tables: Mapping[Hashable, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """The significance profiles of several networks, a line for each.

    Motifs are in order of their linked pairs and arcs, and are drawn if there are up to 21. A line
    has a gap where all of a network's samples have the same count. Of typed motifs, the eight with
    the largest values are shown.

    Args:
        tables: The results of `motifs` at one size, by the names of the networks.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `motifs`, `leading_motifs`.
    """
    typed = bool(tables) and all("links" in table.index.names for table in tables.values())
    if not typed and len({frozenset(table["name"]) for table in tables.values()}) != 1:
        raise InputError(
            "Give the tables of one or more networks, all with the same motifs: one size, and "
            "all directed or none."
        )
    if typed:
        rows = pd.concat(tables.values()).sort_values("profile", key=abs, ascending=False)
        names = rows["name"][~rows.index.duplicated()].head(_MOST_TYPED).sort_index()
    else:
        names = next(iter(tables.values()))["name"]
        names = names.sort_values(key=lambda column: column.map(_density), kind="stable")
    few = len(names) <= _MOST_DRAWN
    ax = style.axes(ax, (max(6.0, 2.4 + 0.52 * len(names)) if few else 10.0, 4.0))
    weight = 1.3 if few else 0.6
    for (label, table), marker in zip(tables.items(), cycle(style.MARKERS)):
        profile = table["profile"].reindex(names.index).to_numpy()
        ax.plot(profile, label=style.literal(label), marker=marker, ms=4 * weight, lw=weight)
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set_ylabel("z, scaled to length 1")
    style.legend(ax)
    if few:
        ids = names.index.get_level_values(0).astype(str)
        _draw_below(ax, names.reset_index(), list(ids), letters=typed)
    else:
        ticks = range(0, len(names), 10)
        ax.set_xticks(ticks, [str(names.index[tick]) for tick in ticks], rotation=90)
        ax.set_xlabel("motif, from the sparsest to the densest")
    return ax


def _shape(name: str) -> tuple[Graphlet, bool]:
    """The motif of this name, and whether it is directed."""
    directed = name in named_motifs(True)
    return named_motifs(directed)[name], directed


def _density(name: str) -> tuple[int, int]:
    arcs = _shape(name)[0].arcs
    return len(set(map(frozenset, arcs))), len(arcs)


def _draw_below(
    ax: Axes, motifs: pd.DataFrame, captions: Sequence[str], letters: bool = True
) -> None:
    """The motifs in place of the ticks at 0, 1, ..."""
    ax.set(xticks=[], xlim=(-0.5, len(motifs) - 0.5))
    ax.spines["bottom"].set_visible(False)
    for place, (row, caption) in enumerate(zip(motifs.itertuples(), captions, strict=True)):
        signs: list[str] = []
        if "links" in motifs:
            graphlet, signs, lines = _typed_shape(getattr(row, "nodes", "a"), row.links)
            directed, caption = row.links[2] == ">", "\n".join([*lines, caption])
        else:
            graphlet, directed = _shape(row.name)
        below = ax.inset_axes(((place + 0.08) / len(motifs), -0.3, 0.84 / len(motifs), 0.28))
        draw_graphlet(below, graphlet, directed, on_nodes=LETTERS if letters else (), on_arcs=signs)
        below.set(xlim=(-0.25, 1.25), ylim=(-0.25, 1.25), aspect="equal", anchor="N")
        below.set(xticks=[], yticks=[], frame_on=False)
        below.set_xlabel(style.literal(caption), size="x-small")


def _typed_shape(nodes: str, links: str) -> tuple[Graphlet, list[str], list[str]]:
    """A class's shape, the signs to write on its arcs, and a line for each other type."""
    arcs = parse(links)
    signs = {arc: SIGNS.get(label.lower()) for arc, label in arcs.items()}
    lines = [f"{LETTERS[node]}: {label}" for (node,), label in parse(nodes).items() if label]
    on_arcs = ["⊕" if sign == 1 else "⊖" for sign in signs.values()]
    if not all(sign and signs.get(arc[::-1], sign) == sign for arc, sign in signs.items()):
        on_arcs, joint = [], "→" if links[2] == ">" else "–"
        lines += [f"{LETTERS[i]}{joint}{LETTERS[j]}: {x}" for (i, j), x in arcs.items() if x]
    graphlet = Graphlet(0, tuple((i, j) for i, j in arcs), (0,) * (max(map(max, arcs)) + 1))
    return graphlet, on_arcs, [textwrap.fill(line, 16, max_lines=2) for line in lines]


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

    Returns:
        The axes.

    See Also:
        `graphlet_correlations`, `graphlet_atlas`.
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

    Returns:
        The axes.

    See Also:
        `graphlet_degrees`, `edge_graphlet_degrees`.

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
        along = 0.5 if (head, tail) in graphlet.arcs else 0.45
        x, y = places[tail] + (0.32 if diagonal else along) * (places[head] - places[tail])
        size, pad = (9, -1) if isinstance(label, str) else (6.5, 0.6)  # a sign, or an orbit
        blank = {"facecolor": "white", "linewidth": 0, "pad": pad}
        ax.text(x, y, str(label), ha="center", va="center", size=size, color=style.BLUE, bbox=blank)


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
