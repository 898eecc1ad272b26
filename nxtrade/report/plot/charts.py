"""The plain charts of which pages are made. Their data come with labels in words."""

from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from nxtrade.report import style
from nxtrade.report.plot.marks import FOCUS_COLOUR, Points, name_points
from nxtrade.report.words import number

_MANY_POINTS = 1500  # more would make a vector file slow to open
_WIDE_RANGE = 30
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:.4g}%")
_SCALES = (1e12, " tn"), (1e9, " bn"), (1e6, " m"), (1, "")


def bars(
    values: pd.Series,
    label: str,
    *,
    ax: Axes,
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


def lines(
    shares: pd.DataFrame, label: str, x_label: str = "Year", *, ax: Axes, focus: Collection = ()
) -> Axes:
    """A line for each column of shares, against the index."""
    ax = style.axes(ax)
    colours = cycle([each for each in style.COLOURS if each != style.PURPLE])
    for (name, column), marker in zip(shares.items(), cycle(style.MARKERS)):
        look: dict[str, Any] = {"color": FOCUS_COLOUR, "lw": 2.4, "gid": "focus"}
        if name not in focus:
            look = {"color": next(colours), "lw": 1.4}
        ax.plot(column, marker=marker, ms=3, label=style.literal(name), **look)
    if shares.index.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    ax.yaxis.set_major_formatter(_PERCENT)
    ax.set(xlabel=style.literal(x_label), ylabel=style.literal(label))
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    style.legend(ax, ncols=3 if sum(len(str(name)) for name in shares.columns[:3]) < 44 else 2)
    return ax


def against_size(
    nodes: pd.DataFrame, x_label: str, label: str, *, ax: Axes, focus: Collection[Hashable] = ()
) -> Axes:
    """The columns `observed` and `expected` against `degree`, with the nodes in `focus` marked."""
    ax = style.axes(ax)
    nodes = nodes.dropna()
    many = len(nodes) > _MANY_POINTS
    look: dict[str, Any] = {"rasterized": many, "ls": "", "mew": 0, "marker": "o"}
    ax.plot("degree", "observed", data=nodes, ms=2 if many else 4.5, alpha=0.7, **look)
    ax.plot("degree", "expected", data=nodes, ms=1.5 if many else 2.4, **look)
    for values, set_scale, axis in (
        (nodes["degree"], ax.set_xscale, ax.xaxis),
        (nodes[["observed", "expected"]].stack(), ax.set_yscale, ax.yaxis),
    ):
        if values.min() > 0 and values.max() > _WIDE_RANGE * values.quantile(0.25):
            set_scale("log")
            axis.set_minor_formatter(NullFormatter())
        axis.set_major_formatter(_short)
    ax.set(xlabel=x_label, ylabel=label)
    style.legend(ax, ax.lines, ["observed", "expected"], markerscale=3 if many else 1.3)
    marked = nodes[nodes.index.isin(focus)]
    name_points(ax, (), zip(marked.index, marked[["degree", "observed"]].to_numpy(), strict=True))
    return ax


def against_expected(
    links: pd.DataFrame, noun: str, named: Points, *, ax: Axes, focus: dict[str, pd.DataFrame]
) -> Axes:
    """Each link's `observed` weight against its `expected` one. `focus` holds links by name."""
    ax = style.axes(ax)
    many = len(links) > _MANY_POINTS
    dots: dict[str, Any] = {"ls": "", "marker": "o", "mew": 0}
    size, alpha = (1.5, 0.35) if many else (3.5, 0.7)
    ax.loglog(links["expected"], links["observed"], ms=size, alpha=alpha, rasterized=many, **dots)
    for (name, own), marker in zip(focus.items(), cycle(style.MARKERS)):
        look: dict[str, Any] = {**dots, "marker": marker, "label": style.literal(name)}
        ax.plot(own["expected"], own["observed"], color=FOCUS_COLOUR, gid="focus", ms=3, **look)
    ends = [links["expected"].min(), links["expected"].max()]
    ax.plot(ends, ends, color=style.BLACK, lw=0.7)
    named = list(named)
    ax.plot(*np.transpose([place for _, place in named]), color=style.ORANGE, ms=4.5, **dots)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(_short)
    ax.minorticks_off()
    ax.set(xlabel=f"Expected {noun}", ylabel=f"Observed {noun}")
    if focus:
        style.legend(ax)
    name_points(ax, named)
    return ax


def _short(value: float, _position: object = None) -> str:
    """A tick such as 2,000 or 30 bn."""
    scale, name = next((each for each in _SCALES if abs(value) >= each[0]), (1, ""))
    return f"{value / scale:,.6g}{name}".replace("-", "−")
