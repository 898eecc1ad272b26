"""Basic charts, which the report and the public plot functions share."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from nxtrade.report import style
from nxtrade.report.style import FOCUS_COLOUR, name_points
from nxtrade.report.words import number, percent

_MANY_POINTS = 1500  # more would make a vector file slow to open
_WIDE_RANGE = 30
_ROOM_FOR_A_LABEL = 0.04
PERCENT = FuncFormatter(lambda share, _: f"{100 * share:.4g}%")
_SCALES = (1e12, " tn"), (1e9, " bn"), (1e6, " m"), (1, "")


def bars(
    values: pd.Series,
    label: str,
    *,
    ax: Axes | None,
    text: Callable[[float], str] = number,
    notes: Sequence[str] | None = None,
    focus: Collection[Hashable] = (),
) -> Axes:
    """A bar for each value from the top down, with its figure and perhaps a note at its end."""
    ax = style.axes(ax)
    in_focus = values.index.isin(focus)
    colours = np.where(in_focus, FOCUS_COLOUR, style.BLUE)
    drawn = ax.barh(range(len(values)), values, 0.68, color=colours)
    ends = [text(value) for value in values]
    if notes is not None:
        ends = [f"{end}  {style.literal(note)}" for end, note in zip(ends, notes, strict=True)]
    ax.bar_label(drawn, ends, padding=3, size="small")
    for bar in np.flatnonzero(in_focus):
        drawn[bar].set_gid(f"focus-{bar}")
    ax.set_yticks(range(len(values)), list(map(style.literal, values.index)))
    ax.set(xticks=[], ylim=(len(values) - 0.4, -0.6), xlabel=style.literal(label))
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    ax.margins(x=0.15)
    return ax


def stacked(shares: Mapping[str, pd.Series], *, ax: Axes | None) -> Axes:
    """For each name a bar from 0 to 100%, with a segment for each of its shares."""
    ax = style.axes(ax)
    steps = list(dict.fromkeys(step for own in shares.values() for step in own.index))
    colours = dict(zip(steps, colormaps["viridis"](np.linspace(0.1, 0.9, len(steps))), strict=True))
    entries = {"unexplained": ax.barh(range(len(shares)), 1, 0.8, color="#e3e7ea")[0]}
    for row, own in enumerate(shares.values()):
        fills = [colours[step] for step in own.index]
        drawn = ax.barh(row, own, 0.8, own.cumsum() - own, color=fills, ec="white", lw=0.6)
        texts = [percent(share) if share >= _ROOM_FOR_A_LABEL else "" for share in own]
        labels = ax.bar_label(drawn, texts, label_type="center", size="x-small")
        for label, (_, green, *_) in zip(labels, fills, strict=True):
            label.set_color("white" if green < 0.65 else style.BLACK)
        entries |= dict(zip(own.index, drawn, strict=True))
    ax.set_yticks(range(len(shares)), list(map(style.literal, shares)))
    ax.set(xticks=[], xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0)
    ax.set_title("The shares that are explained", visible=False)
    names = [*steps, "unexplained"]
    columns = 6 if sum(map(len, names)) < 75 else 3
    style.legend(ax, [*map(entries.get, names)], [*map(style.literal, names)], ncols=columns)
    return ax


def lines(
    table: pd.DataFrame,
    label: str,
    x_label: str = "Year",
    *,
    ax: Axes | None,
    focus: Collection[Hashable] = (),
    shares: bool = True,
) -> Axes:
    """A line for each column, against the index. `shares` are shown in percent, from 0."""
    ax = style.axes(ax)
    unlike_focus = [each for each in style.COLOURS if each != style.PURPLE]
    colours = cycle(unlike_focus if focus else style.COLOURS)
    for (name, column), marker in zip(table.items(), cycle(style.MARKERS[:7])):
        look: dict[str, Any] = {"color": FOCUS_COLOUR, "lw": 2.4, "gid": "focus"}
        if name not in focus:
            look = {"color": next(colours), "lw": 1.4}
        ax.plot(column, marker=marker, ms=3, label=style.literal(name), **look)
    if table.index.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    if shares:
        ax.yaxis.set_major_formatter(PERCENT)
        ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    ax.set(xlabel=style.literal(x_label), ylabel=style.literal(label))
    style.legend(ax, ncols=3 if sum(len(str(name)) for name in table.columns[:3]) < 44 else 2)
    return ax


def against_size(
    nodes: pd.DataFrame, x_label: str, label: str, *, ax: Axes | None, focus: Collection = ()
) -> Axes:
    """The columns `observed` and `expected` against `degree`, with the nodes in `focus` marked."""
    ax = style.axes(ax)
    nodes = nodes.dropna(subset=["observed", "expected"])
    many = len(nodes) > _MANY_POINTS
    x, size = nodes["degree"], 4 if many else 20
    ax.scatter(x, nodes["observed"], size, style.BLUE, alpha=0.7, lw=0, rasterized=many)
    ax.scatter(x, nodes["expected"], size / 3, style.ORANGE, lw=0, rasterized=many)
    for values, set_scale, axis in (
        (x, ax.set_xscale, ax.xaxis),
        (nodes[["observed", "expected"]].stack(), ax.set_yscale, ax.yaxis),
    ):
        if values.min() > 0 and values.max() > _WIDE_RANGE * values.quantile(0.25):
            set_scale("log")
        axis.set_major_formatter(_short)
    ax.minorticks_off()  # they are slow to draw, and their labels collide
    ax.set(xlabel=style.literal(x_label), ylabel=style.literal(label))
    style.legend(ax, ["observed", "expected"], markerscale=3 if many else 1.3)
    marked = nodes[nodes.index.isin(focus)]
    name_points(ax, (), zip(marked.index, marked[["degree", "observed"]].to_numpy(), strict=True))
    return ax


def against_expected(
    table: pd.DataFrame,
    x_label: str,
    label: str,
    named: pd.DataFrame,
    *,
    ax: Axes | None,
    focus: Mapping[str, pd.DataFrame] | None = None,
) -> Axes:
    """The column `observed` against `expected`, on logarithmic axes if they range widely.

    The rows `named` are labelled with their index. `focus` maps a name to the rows to mark with it.
    """
    ax, columns = style.axes(ax), ["expected", "observed"]
    values, points = table[columns].to_numpy(float), named[columns].to_numpy(float)
    many = len(table) > _MANY_POINTS
    dots: dict[str, Any] = {"ls": "", "marker": "o", "mew": 0}
    ax.plot(*values.T, ms=1.5 if many else 3.5, alpha=0.5, rasterized=many, **dots)
    for (name, own), marker in zip((focus or {}).items(), cycle(style.MARKERS)):
        look: dict[str, Any] = {**dots, "marker": marker, "label": style.literal(name)}
        ax.plot(own["expected"], own["observed"], color=FOCUS_COLOUR, gid="focus", ms=3, **look)
    ends = [table["expected"].min(), table["expected"].max()]
    ax.plot(ends, ends, color=style.BLACK, lw=0.7)
    ax.plot(*points.T, color=style.ORANGE, ms=4.5, **dots)
    scale = "linear"
    if np.nanmax(values) > _WIDE_RANGE * np.nanmin(values, where=values > 0, initial=np.inf):
        scale = "symlog" if (values <= 0).any() else "log"
    ax.set(xscale=scale, yscale=scale, xlabel=style.literal(x_label), ylabel=label)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(_short)
    ax.minorticks_off()
    if focus:
        style.legend(ax)
    name_points(ax, zip(named.index, points, strict=True))
    return ax


def _short(value: float, _position: object = None) -> str:
    """A tick such as 2,000 or 30 bn."""
    scale, name = next((each for each in _SCALES if abs(value) >= each[0]), (1, ""))
    return f"{value / scale:,.6g}{name}".replace("-", "−")
