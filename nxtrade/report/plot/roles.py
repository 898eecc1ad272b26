"""Figures of a study of roles. Each takes the result of `trade_roles` or `graph_roles`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.checks import check_choice
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets.positions import DIRECTED, ORBITS
from nxtrade.report import style
from nxtrade.report.names import Names
from nxtrade.report.plot import charts
from nxtrade.report.plot.graphlets import orbit_correlations

if TYPE_CHECKING:
    from nxtrade.studies.roles import RoleStudy


_POSITION_COLOURS = style.SKY, style.YELLOW, style.PURPLE, "#c4c4c4"  # the last is for all others
_MOST_ROWS = 12
_WORLD_BANK = {
    "NY.GDP.MKTP.CD": "GDP",
    "NY.GDP.MKTP.KD": "real GDP",
    "NY.GDP.MKTP.KD.ZG": "GDP growth",
    "NY.GDP.PCAP.CD": "GDP per capita",
    "NY.GDP.PCAP.KD": "real GDP per capita",
    "NE.EXP.GNFS.CD": "exports",
    "NE.IMP.GNFS.CD": "imports",
    "SP.POP.TOTL": "population",
    "SL.TLF.TOTL.IN": "labour force",
}


def in_words(attribute: object) -> str:
    """The name of a column as a sentence or an axis has it.

    Examples:
        >>> in_words("gdp_per_capita"), in_words("team=red"), in_words("SP.POP.TOTL")
        ('GDP per capita', 'team = red', 'population')
    """
    attribute = _WORLD_BANK.get(str(attribute), attribute)
    words = re.sub(r"(?<=\w)_(?=\w)", " ", str(attribute)).replace("=", " = ")
    return re.sub(r"\bgdp\b", "GDP", words)[:40]


def names_in(study: RoleStudy) -> Names:
    return Names.of(study.scores.index.unique(0).tolist(), numbers_too=study.trade)


def canonical_correlations(variates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each canonical correlation beside its held-out value, from the `summary` of a `cca`.

    Args:
        variates: The `summary` of a `cca`, or the `variates` of a study of roles.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `cca`, `attribute_loadings`.
    """
    ax = style.axes(ax)
    shown = variates.head(_MOST_ROWS)
    numbers = shown.index + 1
    ax.bar(numbers - 0.2, shown["correlation"], 0.4, color=style.GREY, label="in sample")
    ax.bar(numbers + 0.2, shown["held_out"], 0.4, color=style.BLUE, label="held out")
    ax.set_xticks(numbers, [f"{n}*" if p < LEVEL else f"{n}" for n, p in enumerate(shown["p"], 1)])
    ax.set(xlabel="variate (* p < 0.05)", ylabel="correlation", ylim=(None, 1))
    return _legend_above(ax)


def orbit_loadings(study: RoleStudy, variate: int = 0, ax: Axes | None = None) -> Axes:
    """Each orbit's loading on the first variate, 0, or on the second, 1.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        variate: 0 or 1.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `attribute_loadings`, `single_orbits`.
    """
    loadings = study.orbit_loadings[_among(study.orbit_loadings, variate, "variate")]
    return _bars_by_orbit(loadings, f"loading on variate {variate + 1}", ax)


def attribute_loadings(study: RoleStudy, ax: Axes | None = None) -> Axes:
    """The attributes' loadings on the first two variates; of many, the twelve largest.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `orbit_loadings`, `canonical_correlations`.
    """
    loadings = study.attribute_loadings.rename(columns=lambda variate: f"variate {variate + 1}")
    return _dots_by_attribute(loadings, loadings.abs().max(axis=1), "loading", ax)


def single_orbits(study: RoleStudy, attribute: Hashable = None, ax: Axes | None = None) -> Axes:
    """Each orbit's own correlation with an attribute, by default the study's target.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        attribute: One of the study's attributes; by default its target.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `orbit_scatter`, `orbit_loadings`.
    """
    attribute = _attribute(study, attribute)
    return _bars_by_orbit(
        study.single_orbits[attribute], f"correlation with {_label(attribute)}", ax
    )


def orbit_scatter(
    study: RoleStudy, attribute: Hashable = None, orbit: int | None = None, ax: Axes | None = None
) -> Axes:
    """An attribute against the count at one orbit, by default the one that follows it best.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        attribute: One of the study's attributes; by default its target.
        orbit: The number of the orbit.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `single_orbits`.
    """
    attribute, analysis = _attribute(study, attribute), study.analysis
    r = study.single_orbits[attribute]
    orbit = r.abs().fillna(0).idxmax() if orbit is None else _among(r.index, orbit, "orbit")
    ax = style.axes(ax)
    ax.scatter(analysis.x[orbit], analysis.y[attribute], 8, style.BLUE, alpha=0.4, linewidths=0)
    counts = "ln(1 + count)" if analysis.log_x else "count"
    ax.set_xlabel(f"{counts} at orbit {orbit} (r = {r[orbit]:.2f})")
    ax.set_ylabel(f"ln {_label(attribute)}" if attribute in study.logged else _label(attribute))
    ax.locator_params(nbins=5)
    return ax


def prediction_baselines(study: RoleStudy, ax: Axes | None = None) -> Axes:
    """How well each predictor does on each attribute; of many, the twelve best predicted.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `prediction_ahead`.
    """
    table = _predictors(study).loc[0]
    return _dots_by_attribute(table, table.max(axis=1), _held_out(study), ax)


def prediction_ahead(study: RoleStudy, attribute: Hashable = None, ax: Axes | None = None) -> Axes:
    """How well directed orbits and each baseline predict an attribute, years ahead.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        attribute: One of the study's attributes; by default its target.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `prediction_baselines`.
    """
    attribute = _attribute(study, attribute)
    table = _predictors(study).xs(attribute, level="attribute")
    ax = charts.lines(
        table, _held_out(study), f"{in_words(attribute)}, years ahead", ax=ax, shares=False
    )
    ax.set_ylim(min(0, ax.get_ylim()[0]), 1.02)
    return _legend_above(ax, 2)


def position_matrix(
    study: RoleStudy, year: int | None = None, network: str = "observed", ax: Axes | None = None
) -> Axes:
    """The correlations among the 32 core, broker and peripheral orbits.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        year: By default the last.
        network: "observed", or "random" for a random graph with as many nodes and arcs.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `position_trends`, `orbit_correlations`.
    """
    years = study.correlations
    year = list(years)[-1] if year is None else _among(years, year, "year")
    matrix = years[year][_among(years[year], network, "network")]
    ax = orbit_correlations(matrix.loc[ORBITS, ORBITS], ax, trade=study.trade, directed=True)
    ax.set_title(f"{network}, {year}" if study.trade else network, size="medium")
    return ax


def position_trends(study: RoleStudy, ax: Axes | None = None) -> Axes:
    """The mean correlation between positions by year, with a random graph's dotted.

    Args:
        study: The result of `trade_roles`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `position_matrix`.
    """
    _need_years(study)
    observed, random = (study.positions.xs(each, level=1) for each in ("observed", "random"))
    ax = charts.lines(observed, "mean correlation (dotted: random)", "year", ax=ax, shares=False)
    for name, colour in zip(random, style.COLOURS, strict=False):
        ax.plot(random[name], ":", color=colour, linewidth=1)
    return _legend_above(ax, 2)


def score_curves(
    study: RoleStudy,
    score: str = "brokerage",
    countries: Iterable[Hashable] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A score over the years. A gap is a year in which the country is not in the backbone.

    Args:
        study: The result of `trade_roles`.
        score: "brokerage" or "peripheral", alone or after "import_" or "export_"; or
            "broker_count".
        countries: Codes or names; by default the five greatest brokers of any year.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `trade_roles`, `position_trends`.
    """
    _need_years(study)
    curves = study.scores[_among(study.scores, score, "score")].unstack("country")
    chosen = curves[study.countries(countries)].rename(columns=names_in(study))
    return _legend_above(charts.lines(chosen, in_words(score), "year", ax=ax, shares=False))


def _bars_by_orbit(values: pd.Series, label: str, ax: Axes | None) -> Axes:
    ax = style.axes(ax, (6.4, 3.2))
    groups = {**DIRECTED, "other": values.index.difference(ORBITS)}
    for (name, orbits), colour in zip(groups.items(), _POSITION_COLOURS, strict=True):
        ax.bar(orbits, values[list(orbits)], 0.85, color=colour, label=name, snap=False)
    ax.set(xlabel="orbit", ylabel=label, xlim=(-1, len(values)))
    return _legend_above(ax)


def _dots_by_attribute(table: pd.DataFrame, rank: pd.Series, label: str, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    shown = table.loc[rank.fillna(-1).sort_values().index[-_MOST_ROWS:]]
    rows = np.arange(len(shown))
    for number, (name, marker) in enumerate(zip(shown, style.MARKERS, strict=False)):
        fill = "none" if number else None  # hollow, so that none hides another
        ax.plot(shown[name], rows, marker, color=style.COLOURS[number], label=name, mfc=fill)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.grid(axis="y", color=style.GREY, alpha=0.25)
    ax.set_yticks(rows, [_label(name) for name in shown.index])
    ax.set(xlabel=label, ylim=(-0.6, len(rows) - 0.4))
    return _legend_above(ax, 2)


def _legend_above(ax: Axes, columns: int = 5) -> Axes:
    long = sum(map(len, ax.get_legend_handles_labels()[1][:columns])) > 30
    style.legend(ax, ncols=min(columns, 3) if long else columns)
    return ax


def _label(attribute: Hashable) -> str:
    return style.literal(in_words(attribute))


def _held_out(study: RoleStudy) -> str:
    return "correlation in random folds" if study.random_folds else "correlation, held out"


def _predictors(study: RoleStudy) -> pd.DataFrame:
    return study.prediction.drop(columns=["best_baseline", "lead", "q", "beats_it"])


def _attribute(study: RoleStudy, name: Hashable) -> Hashable:
    return study.target if name is None else _among(study.single_orbits, name, "attribute")


def _among(known: Any, name: Any, what: str) -> Any:
    check_choice(name, what, list(known))
    return name


def _need_years(study: RoleStudy) -> None:
    if not study.trade:
        raise UnsupportedError("This figure runs over years, so it needs a study by trade_roles.")
