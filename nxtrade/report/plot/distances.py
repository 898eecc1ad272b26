"""Figures of distances between networks and years, and of their evaluation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from nxtrade.errors import UnknownNameError
from nxtrade.report import style
from nxtrade.report.plot import charts

if TYPE_CHECKING:
    from nxtrade.distances.matrices import Labels
    from nxtrade.studies.evaluation import Evaluation


from nxtrade._utils.checks import check_choice
from nxtrade.registry import defaults
from nxtrade.studies.yearly_change import COMMON, distances_in

_MOST_TICKS, _MOST_NAMES = 64, 200


_MANY_REPORTERS = 10
_PEAKS_NAMED = 3


def distance_heatmap(matrix: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The result of `distance_matrix`, in the order of its average-linkage tree, drawn above it.

    Args:
        matrix: The result of `distance_matrix`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `distance_matrix`, `distance_embedding`.
    """
    from scipy.cluster import hierarchy

    from nxtrade.studies.distance_maps import tree

    branches, n = hierarchy.dendrogram(tree(matrix), no_plot=True), len(matrix)
    order = branches["leaves"]
    side = float(np.clip(2.5 + 0.1 * n, 5, 8.5))
    ax = style.axes(ax, (side + 0.6, side + 0.3))
    ordered = matrix.to_numpy()[np.ix_(order, order)]
    image = ax.imshow(ordered, style.SEQUENTIAL, vmin=0, aspect="auto", interpolation="nearest")
    ticks = range(0, n, -(-n // _MOST_TICKS))
    names = [style.literal(matrix.index[order[at]]) for at in ticks]
    ax.set_xticks(ticks, names, rotation=90)
    ax.set_yticks(ticks, names)
    ax.tick_params(length=0, labelsize="small" if n <= 30 else "x-small")
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(image, ax=ax, fraction=0.04, pad=0.02, aspect=30, label=_name(matrix))
    bar.ax.tick_params(labelsize="small")

    above = ax.inset_axes((0, 1.01, 1, 0.15))
    above.plot(np.transpose(branches["icoord"]), np.transpose(branches["dcoord"]), style.GREY, lw=1)
    above.set(xlim=(0, 10 * n), ylim=(0, None))  # scipy puts leaves 10 apart
    above.set_axis_off()
    return ax


def distance_embedding(
    matrix: pd.DataFrame, labels: Labels | None = None, *, ax: Axes | None = None
) -> Axes:
    """The networks as points whose distances approach the matrix, by classical scaling.

    Args:
        matrix: The result of `distance_matrix`.
        labels: Each network's class, as a list or a mapping. Without them, points are named as
            far as there is room.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `distance_matrix`, `distance_heatmap`.
    """
    from nxtrade.distances.matrices import labels_of
    from nxtrade.studies.distance_maps import embedding

    points = embedding(matrix)
    ax = style.axes(ax, (6.0, 4.4))
    if labels is None:
        ax.plot(points["x"], points["y"], "o", color=style.BLUE, markersize=4)
    else:
        classes = labels_of(list(matrix.index), labels)
        # Nine markers against eight colours, so that no pair comes twice in 72 classes.
        looks = zip(cycle(style.COLOURS), cycle((*style.MARKERS, "<")))
        handles, known = [], list(dict.fromkeys(classes))
        for label, (colour, marker) in zip(known, looks, strict=False):
            own = points[[each == label for each in classes]]
            handles += ax.plot(own["x"], own["y"], marker, color=colour, markersize=5, alpha=0.8)
        style.legend(
            ax, handles, map(style.literal, known), ncols=-(-len(known) // 20), beside=True
        )
    first, second = points.attrs["explained"]
    ax.set(xlabel=f"{_name(matrix)}, axis 1 ({first:.0%})", ylabel=f"axis 2 ({second:.0%})")
    ax.set_aspect("equal", "datalim")
    ax.margins(0.08)
    if labels is None and len(points) <= _MOST_NAMES:
        style.name_points(ax, zip(points.index, points.to_numpy(), strict=True))
    return ax


def model_resemblance(ranking: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The result of `resemblance`: the distances to each model, beside the model's own spread.

    Args:
        ranking: The result of `resemblance`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `resemblance`.
    """
    ax = style.axes(ax, (5.5, 1.2 + 0.35 * len(ranking)))
    names, mean = [style.literal(model) for model in ranking.index], ranking["distance"]
    ax.barh(names, ranking["spread"], 0.6, color=style.GREY, alpha=0.5, label="among its networks")
    ax.hlines(names, ranking["min"], ranking["max"], color=style.BLUE)
    ax.plot(mean, names, "o", color=style.BLUE, label="from yours: mean and range")
    ax.set(xlabel=_name(ranking), ylim=(len(names) - 0.5, -0.5))
    style.legend(ax)
    return ax


def precision_recall(
    evaluation: Evaluation, distances: Iterable[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """The curves of `studies.evaluation.run`, best first, with each AUPR in the legend.

    Args:
        evaluation: The result of `studies.evaluation.run`.
        distances: The names of the distances to draw; by default all.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.evaluation.run`, `robustness_bands`.
    """
    aupr = evaluation.scores["aupr"].sort_values(ascending=False)
    ax = style.axes(ax, (6.6, 3.8))
    for name, look in _lines(list(aupr.index), distances):
        curve = evaluation.curves[evaluation.curves["distance"] == name]
        label = f"{style.literal(name)} {aupr[name]:.3f}"
        ax.plot(curve["recall"], curve["precision"], label=label, **look)
    chance = evaluation.chance
    ax.axhline(chance, color=style.GREY, linewidth=0.8, linestyle=":", label=f"chance {chance:.3f}")
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    style.legend(ax, beside=True)
    return ax


def robustness_bands(
    bands: pd.DataFrame,
    kind: str = "noise",
    distances: Iterable[str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The mean AUPR of `studies.evaluation.robustness`, in a band from its least to its most.

    Args:
        bands: The result of `studies.evaluation.robustness`.
        kind: The perturbation to draw: "noise" or "deletion".
        distances: The names of the distances to draw; by default all.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.evaluation.robustness`, `precision_recall`.
    """
    if kind not in (kinds := bands.index.unique("kind")):
        raise UnknownNameError.among(kinds, kind, "computed perturbation")
    ax, bands = style.axes(ax, (6.2, 3.6)), bands.xs(kind)
    for name, look in _lines(list(bands.index.unique("distance")), distances):
        band = bands.xs(name)
        ax.fill_between(band.index, band["min"], band["max"], color=look["color"], alpha=0.25, lw=0)
        ax.plot(band["mean"], label=style.literal(name), **look)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel=f"links {'moved' if kind == 'noise' else 'removed'}", ylabel="AUPR")
    ax.set(ylim=(0, 1.02), xmargin=0)
    style.legend(ax, beside=True)
    return ax


def _lines(known: Sequence[str], chosen: Iterable[str] | None) -> Iterator[tuple[str, Any]]:
    """Each distance to draw, with a colour and a dash pattern of its own."""
    names = known if chosen is None else [chosen] if isinstance(chosen, str) else chosen
    for name, (dashes, colour) in zip(names, cycle(product(("-", "--", "-."), style.COLOURS))):
        if name not in known:
            raise UnknownNameError.among(known, name, "computed distance")
        yield name, {"color": colour, "linestyle": dashes}


def _name(table: pd.DataFrame) -> str:
    return style.literal(table.attrs.get("distance", "distance"))


def yearly_changes(
    changes: pd.DataFrame, distance: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each year's distance from the year before, with the largest named.

    Years in which ten or more countries began or stopped reporting are shaded.

    Args:
        changes: The result of `changes`.
        distance: One of the distances in it; by default the share of value that moved.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `changes`.
    """
    distance = defaults.FLOW_DISTANCE if distance is None else distance
    check_choice(distance, "computed distance", distances_in(changes))
    ax = style.axes(ax, (6.4, 3.6))
    whole = changes[distance]
    lines = pd.DataFrame({"all countries": whole, "common countries": changes[distance + COMMON]})
    charts.lines(lines, f"{distance} from the year before", "year", ax=ax, shares=False)
    turnover = changes.index[changes["n_began"] + changes["n_stopped"] >= _MANY_REPORTERS]
    for number, year in enumerate(turnover):
        label = None if number else f"{_MANY_REPORTERS}+ reporters change"
        ax.axvspan(year - 0.5, year + 0.5, color=style.GREY, alpha=0.25, linewidth=0, label=label)

    peaks = whole[(whole > whole.shift(fill_value=0)) & (whole >= whole.shift(-1, fill_value=0))]
    for year, value in peaks.nlargest(_PEAKS_NAMED).items():  # neighbours' names would collide
        ax.annotate(str(year), (year, value), (0, 4), textcoords="offset points", ha="center")
    ax.set_ylim(0, 1.15 * ax.get_ylim()[1])
    style.legend(ax)
    return ax
