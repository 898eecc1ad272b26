"""Figures of what null models explain: by node, by year, by product and by pattern."""

from collections.abc import Hashable, Sequence
from itertools import cycle
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator

from nxtrade._utils.checks import check_choice
from nxtrade.errors import InputError
from nxtrade.report import style
from nxtrade.report.plot import charts

_MEASURES = {
    "mean": {"mean_observed": "observed", "mean_expected": "expected"},
    "std": {"std_observed": "observed", "std_expected": "expected"},
    "correlation": {"r_observed_degree": "with degree", "r_observed_expected": "with expected"},
    "rank": {"rank_observed_degree": "with degree", "rank_observed_expected": "with expected"},
    "explained": {"explained": "observed"},
}
_AXES = {"rank": "rank correlation", "std": "standard deviation", "explained": "share explained"}


def against_degree(
    nodes: pd.DataFrame, statistic: str, of: Hashable = None, *, ax: Axes | None = None
) -> Axes:
    """A statistic's observed and expected values against degree, one point a node.

    Args:
        nodes: The result of `null_study.against_degree`, or a study's `nodes`.
        statistic: The statistic's name.
        of: For a study's `nodes`, the year or the product.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.against_degree`, `study_summary`.
    """
    against, title = nodes.attrs.get("against", {}).get(statistic, "degree"), ""
    if nodes.index.nlevels > 2:
        level = nodes.index.names[0]
        nodes, title = _part(nodes, of, level), f"{level} {of}"
    ax = charts.against_size(_part(nodes, statistic, "statistic"), against, statistic, ax=ax)
    ax.set_title(style.literal(title), size="medium", pad=20 if title else 0)
    return ax


def observed_against_expected(
    table: pd.DataFrame, named: int = 5, *, ax: Axes | None = None
) -> Axes:
    """Counts against what a model expects, one point a row. A wide range gets logarithmic axes.

    Args:
        table: One statistic's rows from `compare`.
        named: If there is a column `z`, how many rows to name: those with the largest.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `compare`, `against_degree`.
    """
    top = table[table["z"] > 0].nlargest(named, "z") if "z" in table else table.head(0)
    model = table.attrs.get("model")
    x_label = f"expected under {model}" if model else "expected"
    return charts.against_expected(table, x_label, "observed", top, ax=ax)


def study_summary(
    summary: pd.DataFrame,
    statistic: str,
    measure: Literal["mean", "std", "correlation", "rank", "explained"] = "correlation",
    *,
    ax: Axes | None = None,
) -> Axes:
    """A statistic's summary by year or by product, and shaded its 95% range under the model.

    A study that has the paper's intervals shows those, and the summary of expected values.

    Args:
        summary: A study's `by_year.summary` or `by_product.summary`.
        statistic: The statistic's name.
        measure: Its mean or standard deviation; Pearson's or the rank correlation with degree and
            with the expected values; or the share of its variance that those explain.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.run`, `study_z_scores`.
    """
    check_choice(measure, "measure", _MEASURES)
    rows = _part(summary, statistic, "statistic")
    sampled, lines = rows["median"].notna().any(), dict(_MEASURES[measure])
    if sampled:
        lines.pop(f"{measure}_expected", None)
    elif measure == "correlation":
        lines["r_expected_degree"] = "expected with degree"
    ax = style.axes(ax)
    for number, (name, label) in enumerate(lines.items()):
        values, colour = rows.xs(name, level="measure"), style.COLOURS[number]
        look: dict[str, Any] = {"color": colour, "marker": style.MARKERS[number], "ms": 3}
        shade: dict[str, Any] = {"color": colour, "alpha": 0.3, "linewidth": 1}
        if values.index.name == "year" and len(values) > 1:
            ax.plot(values["value"], linewidth=1.2, label=label, **look)
            ax.fill_between(values.index, values["low"], values["high"], **shade)
        else:
            x = np.arange(len(values))
            ax.plot(x, values["value"], linestyle="none", label=label, **look)
            bars = ax.bar(x, values["high"] - values["low"], 0.8, values["low"], **shade)
            for bar in bars:
                bar.sticky_edges.y.clear()
    if rows["low"].notna().any():
        band = "95% by chance" if sampled else "95% interval"
        ax.fill_between([], [], color=style.GREY, alpha=0.35, linewidth=0, label=band)
    _label_x(ax, values.index if len(values) > 1 else values.index.rename(None))
    ax.set_ylabel(f"{style.literal(statistic)}: {_AXES.get(measure, measure)}")
    style.legend(ax)
    return ax


def study_z_scores(
    whole: pd.DataFrame,
    statistic: str,
    labels: Sequence[Hashable] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The z-scores of a statistic of the whole network, by year or by product.

    Args:
        whole: A study's `by_year.whole` or `by_product.whole`.
        statistic: The statistic's name.
        labels: Which of its values, such as motif ids; by default the four of largest mean |z|.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.run`, `study_summary`.
    """
    if "z" not in whole:
        raise InputError("This figure needs z-scores. Run the study with samples.")
    scores = _part(whole, statistic, "statistic")["z"]
    keys = scores.index.unique(0)
    if labels is None:
        labels = list(scores.abs().groupby("label", sort=False).mean().nlargest(4).index)
    ax = style.axes(ax)
    by_year = keys.name == "year"
    for label, marker in zip(labels, cycle(style.MARKERS), strict=False):
        z = _part(scores, label, "label").reindex(keys)
        look: dict[str, Any] = {"marker": marker, "ms": 3, "linewidth": 1.2 if by_year else 0}
        ax.plot(keys if by_year else range(len(keys)), z, label=style.literal(label), **look)
    ax.axhspan(-1.96, 1.96, color=style.GREY, alpha=0.2, linewidth=0, zorder=0)
    _label_x(ax, keys)
    ax.set_ylabel(f"{style.literal(statistic)}: z-score")
    style.legend(ax, ncols=4)
    return ax


def density_by_year(sizes: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The share of pairs that are linked, from a study's `by_year.sizes`.

    Args:
        sizes: A study's `by_year.sizes`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.run`, `growth_by_year`.
    """
    lines = sizes[["undirected_density", "density"]].set_axis(["undirected", "directed"], axis=1)
    return charts.lines(lines, "density", "year", ax=ax)


def growth_by_year(sizes: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The yearly growth of mean ANND beside that of density, from a study's `by_year.sizes`.

    Args:
        sizes: A study's `by_year.sizes`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.run`, `density_by_year`.
    """
    names = {"undirected_density_growth": "density", "mean_annd_growth": "mean annd"}
    lines = sizes[list(names)].rename(columns=names)
    ax = charts.lines(lines, "growth a year", "year", ax=ax, shares=False)
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.yaxis.set_major_formatter(charts.PERCENT)
    return ax


def product_values(sizes: pd.DataFrame, column: str = "share", *, ax: Axes | None = None) -> Axes:
    """One column of a study's `by_product.sizes`, such as "density" or "value_per_link".

    Args:
        sizes: A study's `by_product.sizes`.
        column: The column to draw, with a bar for each product.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.null_study.run`.
    """
    check_choice(column, "column", sizes.columns)
    ax = style.axes(ax)
    ax.bar(range(len(sizes)), sizes[column])
    _label_x(ax, sizes.index)
    ax.set_ylabel(column.replace("_", " "))
    return ax


def z_scores(scores: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Bars of z-scores: a row of `scores` is a pattern, such as a triad, and a column a model.

    The axis is logarithmic beyond ±2, and a band marks what chance gives 95% of the time.

    Args:
        scores: The z-scores, by pattern and model.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `compare`, `leading_motifs`.
    """
    ax = style.axes(ax, (8, 3.2))
    width = 0.8 / len(scores.columns)
    for number, model in enumerate(scores):
        x = np.arange(len(scores)) - 0.4 + width * (number + 0.5)
        look: dict[str, Any] = {"color": (style.BLUE, style.YELLOW, *style.COLOURS[2:])[number]}
        ax.bar(x, scores[model], width, label=style.literal(model), **look)
    ax.axhspan(-1.96, 1.96, color=style.GREY, alpha=0.2, linewidth=0, zorder=0)
    ax.set_yscale("symlog", linthresh=2, linscale=0.4)
    reach = np.nanmax(scores.abs().to_numpy(float), initial=0)
    steps = [2, 5, 10, 20, 50] if reach < 50 else [2, *10 ** np.arange(1, 10)]
    ax.yaxis.set_major_locator(FixedLocator([0, *steps, *np.negative(steps)]))
    ax.yaxis.set_major_formatter(lambda value, _: f"{value:,g}".replace("-", "−"))
    ax.set(ylabel="z-score", xlim=(-0.7, len(scores) - 0.3))
    _label_x(ax, scores.index)
    style.legend(ax)
    return ax


def _part(table: pd.DataFrame, key: Hashable, level: str) -> pd.DataFrame:
    if table is None or level not in table.index.names:
        raise InputError(f"This figure needs a table that is indexed by {level}.")
    check_choice(key, level, table.index.unique(level))
    return table[table.index.get_level_values(level) == key].droplevel(level)


def _label_x(ax: Axes, index: pd.Index) -> None:
    """Whole years, or one tick for each label."""
    if index.name == "year":
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    else:
        labels = [style.literal(label)[:20] for label in index]
        crowded = sum(map(len, labels)) + len(labels) > 10 * ax.figure.bbox.width / ax.figure.dpi
        ax.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0)
    ax.set_xlabel(style.literal(index.name or ""))
