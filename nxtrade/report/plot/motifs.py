"""Figures of motifs: the leading ones of a network, and the profiles of several."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import cycle
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.checks import check_count
from nxtrade._utils.significance import LEVEL
from nxtrade.catalogue import LETTERS, Graphlet, named_motifs
from nxtrade.errors import InputError
from nxtrade.report import style
from nxtrade.report.plot.drawing import draw_graphlet

__all__ = ["leading_motifs", "motif_profiles"]

_MOST_DRAWN = 21


def leading_motifs(
    motifs: pd.DataFrame, ax: Axes | None = None, *, top: int = 8, ids: bool = True
) -> Axes:
    """The motifs that depart most from the null model, each drawn under a bar of its z.

    Those with q below 0.05 are chosen first. The letters are the columns of `find_motif`.

    Args:
        motifs: The result of `motifs`, or some of its rows.
        ax: The axes to draw on; by default new ones.
        top: How many to show.
        ids: Whether to give each motif's id above its count and name.
    """
    check_count(top, "top", least=1)
    tested = motifs[motifs["z"].notna()]
    if tested.empty:
        raise InputError("No motif has a z to draw: every sample has the same counts.")
    ranked = tested.assign(clear=tested["q"] < LEVEL, far=tested["z"].abs())
    shown = ranked.sort_values(["clear", "far"], ascending=False).head(top)
    shown = shown.sort_values("z", ascending=False).reset_index()

    ax = style.axes(ax, (max(4.0, 0.9 + 0.95 * len(shown)), 4.4))
    for rows, colour, label in (
        (shown["clear"] & (shown["z"] > 0), style.ORANGE, f"more than chance, q < {LEVEL}"),
        (shown["clear"] & (shown["z"] < 0), style.BLUE, f"fewer than chance, q < {LEVEL}"),
        (~shown["clear"], style.GREY, "no clear departure"),
    ):
        if rows.any():
            bars = ax.bar(shown.index[rows], shown["z"][rows], 0.6, color=colour, label=label)
            ax.bar_label(bars, fmt=lambda z: f"{z:.1f}".replace("-", "−"), padding=2, size="small")
    ax.axhline(0, color=style.BLACK, linewidth=0.8)
    ax.use_sticky_edges = False
    ax.margins(y=0.1)
    ax.set_ylabel("z")
    style.legend(ax)
    captions = [f"{row.observed:,} found\n{fill(row.name, 14)}" for row in shown.itertuples()]
    if ids:
        captions = [f"id {id_}\n{each}" for id_, each in zip(shown["motif"], captions, strict=True)]
    _draw_below(ax, list(shown["name"]), captions)
    return ax


def motif_profiles(tables: Mapping[Hashable, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """The significance profiles of several networks, a line for each.

    Motifs are in order of their linked pairs and arcs, and are drawn if there are up to 21. A line
    has a gap where all of a network's samples have the same count.

    Args:
        tables: The results of `motifs` at one size, by the names of the networks.
        ax: The axes to draw on; by default new ones.
    """
    if len({frozenset(table["name"]) for table in tables.values()}) != 1:
        raise InputError(
            "Give the tables of one or more networks, all with the same motifs: one size, and "
            "all directed or none."
        )
    names = next(iter(tables.values()))["name"]
    names = names.sort_values(key=lambda column: column.map(_density), kind="stable")
    few = len(names) <= _MOST_DRAWN
    ax = style.axes(ax, (max(6.0, 2.4 + 0.52 * len(names)) if few else 10.0, 4.0))
    weight = 1.3 if few else 0.6
    for (label, table), marker in zip(tables.items(), cycle(style.MARKERS)):
        profile = table["profile"][names.index].to_numpy()
        ax.plot(profile, label=style.literal(label), marker=marker, ms=4 * weight, lw=weight)
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set_ylabel("z, scaled to length 1")
    style.legend(ax)
    if few:
        _draw_below(ax, list(names), [str(each) for each in names.index], letters=False)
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
    ax: Axes, names: Sequence[str], captions: Sequence[str], letters: bool = True
) -> None:
    """The motifs in place of the ticks at 0, 1, ..."""
    ax.set(xticks=[], xlim=(-0.5, len(names) - 0.5))
    ax.spines["bottom"].set_visible(False)
    for place, (name, caption) in enumerate(zip(names, captions, strict=True)):
        graphlet, directed = _shape(name)
        below = ax.inset_axes(((place + 0.08) / len(names), -0.3, 0.84 / len(names), 0.28))
        draw_graphlet(below, graphlet, directed, on_nodes=LETTERS if letters else ())
        below.set(xlim=(-0.25, 1.25), ylim=(-0.25, 1.25), aspect="equal", anchor="N")
        below.set(xticks=[], yticks=[], frame_on=False)
        below.set_xlabel(caption, size="x-small")
