"""What distance, or any other covariate of pairs, adds to degrees."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.kit.pair_values import per_pair
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name, method_title
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import number, percent

_BINS = 10

TITLE = "What distance and other covariates add"
_DISTANCES = "log_distance", "log_dist", "log_distw", "log_distcap", "log_distwces"
_HEADINGS = {
    "coefficient": "Effect on the log-odds",
    "low": "95% from",
    "high": "to",
    "q": "q-value",
}
_LINES = {"linked": "observed", "degrees": "from degrees", "covariates": "with covariates"}


class CovariateFit(NamedTuple):
    """The fit with covariates.

    Attributes:
        coefficients: Those of the fit, with `q` and their 95% interval from `low` to `high`.
        headline: The covariate with the smallest p.
        p: Its q.
        profile: Pairs in bins of that covariate, by its mean: the share that is `linked`, and the
            shares expected from `degrees` alone and with the `covariates`.
    """

    coefficients: pd.DataFrame
    headline: Hashable
    p: float
    profile: pd.DataFrame


def applies(data: ReportData) -> bool:
    return "covariates" in data.options and data.testable


def compute(data: ReportData) -> CovariateFit:
    ensemble = data.covariate_ensemble
    table = ensemble.coefficients
    margin = 1.96 * table["std_error"]
    table = table.assign(
        q=q_values(table["p"].to_numpy()),
        low=table["coefficient"] - margin,
        high=table["coefficient"] + margin,
    ).sort_values("p", kind="stable")

    network, headline = ensemble.network, table.index[0]
    values = per_pair(network, data.options["covariates"])[headline]
    groups = network.pair_groups
    known = groups.open[np.ix_(groups.of, groups.of)] & np.isfinite(values)
    np.fill_diagonal(known, False)
    columns = {
        "value": values,
        "linked": network.to_matrix().toarray(),
        "degrees": data.ensemble.probabilities().to_numpy(),
        "covariates": ensemble.probabilities().to_numpy(),
    }
    pairs = pd.DataFrame({name: each[known] for name, each in columns.items()}, dtype=float)
    bins = np.floor(pairs["value"].rank(method="min", pct=True) * _BINS).clip(upper=_BINS - 1)
    return CovariateFit(
        table, headline, table["q"].iloc[0], pairs.groupby(bins).mean().set_index("value")
    )


def describe(result: CovariateFit, wording: Wording) -> list[Part]:
    table, is_distance = result.coefficients, result.headline in _DISTANCES
    name = "distance" if is_distance else f"“{method_name(result.headline)}”"
    step = np.log(2) if is_distance else 1
    odds, low, high = np.exp(step * table.iloc[0][["coefficient", "low", "high"]].to_numpy(float))
    cause = "twice the distance" if is_distance else f"one unit more of {name}"
    if not result.p < LEVEL:
        lead = f"{name} has no clear effect on who is linked, once degrees are allowed for."
    elif odds < 1:
        lead = (
            f"{cause} cuts the odds of a link by {percent(1 - odds)} (95% interval "
            f"{percent(1 - high)} to {percent(1 - low)}), degrees being equal."
        )
    else:
        lead = (
            f"{cause} multiplies the odds of a link by {number(odds)} (95% interval {number(low)} "
            f"to {number(high)}), degrees being equal."
        )
    lead = wording.dated(lead)

    rows = pd.Index([method_title(each) for each in table.index], name="Covariate")
    draw = partial(_draw, result.profile.rename(columns=_LINES), result.headline, is_distance)
    blocks: list[Block] = [
        Figure(f"The share of pairs that are linked, by {name}.", [draw], (5.6, 3.4)),
        Table(
            "covariates", "The covariates.", table, with_headings(table, _HEADINGS).set_axis(rows)
        ),
    ]
    holds = "covariates" in wording.confirmed or not result.p < LEVEL
    methods = (
        "Covariates enter the log-odds of a link beside an effect for each node. Their "
        "coefficients are corrected for the bias that those effects cause, and their errors allow "
        "for pairs that share a node."
    )
    title = "What distance adds" if is_distance and len(table) == 1 else TITLE
    return [Part(Section(title, blocks, [lead]), [lead] if holds else [], methods)]


def _draw(profile: pd.DataFrame, covariate: object, is_distance: bool, ax: Axes) -> Axes:
    if is_distance:
        profile = profile.set_axis(np.exp(profile.index))
    x_label = "Distance" if is_distance else method_title(covariate)
    return charts.lines(profile, "Pairs linked", x_label, ax=ax)
