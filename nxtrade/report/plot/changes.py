"""The figure of change from year to year."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from nxtrade._utils.checks import check_choice
from nxtrade.registry.defaults import FLOW_DISTANCE
from nxtrade.report import style
from nxtrade.studies.yearly_change import COMMON, distances_in

__all__ = ["yearly_changes"]

_MANY_REPORTERS = 10
_PEAKS_NAMED = 3


def yearly_changes(
    changes: pd.DataFrame, distance: str = FLOW_DISTANCE, ax: Axes | None = None
) -> Axes:
    """Each year's distance from the year before, with the largest named.

    Years in which ten or more countries began or stopped reporting are shaded.

    Args:
        changes: The result of `changes`.
        distance: One of the distances in it.
        ax: The axes to draw on; by default new ones.
    """
    check_choice(distance, "computed distance", distances_in(changes))
    ax = style.axes(ax, (6.4, 3.6))
    whole, common = changes[distance], changes[distance + COMMON]
    ax.plot(whole, "o-", color=style.BLUE, markersize=3, label="all countries")
    ax.plot(common, "s--", color=style.ORANGE, markersize=2, lw=1, label="common countries")
    turnover = changes.index[changes["n_began"] + changes["n_stopped"] >= _MANY_REPORTERS]
    for number, year in enumerate(turnover):
        label = None if number else f"{_MANY_REPORTERS}+ reporters change"
        ax.axvspan(year - 0.5, year + 0.5, color=style.GREY, alpha=0.25, linewidth=0, label=label)

    peaks = whole[(whole > whole.shift(fill_value=0)) & (whole >= whole.shift(-1, fill_value=0))]
    for year, value in peaks.nlargest(_PEAKS_NAMED).items():  # neighbours' names would collide
        ax.annotate(str(year), (year, value), (0, 4), textcoords="offset points", ha="center")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.set_ylim(0, 1.15 * ax.get_ylim()[1])
    ax.set(xlabel="year", ylabel=f"{style.literal(distance)} from the year before")
    style.legend(ax)
    return ax
