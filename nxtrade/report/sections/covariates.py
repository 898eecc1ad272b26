"""What distance, or any other covariate of pairs, adds to degrees."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.significance import SMALLEST_RATIO, q_values
from nxtrade.kit.pair_values import per_pair
from nxtrade.report.data import ReportData
from nxtrade.report.names import covariate_name, is_log_distance
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Verdict, Wording, with_headings
from nxtrade.report.words import capital, number, percent

TITLE = "What distance and other covariates add"
_BINS = 10
_HEADINGS = {
    "coefficient": "Effect on the log-odds",
    "low": "95% from",
    "high": "to",
    "q": "q-value",
}


class CovariateFit(NamedTuple):
    """The fit with covariates.

    Attributes:
        coefficients: Those of the fit, with their `q`, by rising p.
        verdict: On the first covariate.
        profile: For pairs in bins of that covariate, the share that is linked: as observed, and as
            expected without and with the covariates. The index is each bin's mean.
    """

    coefficients: pd.DataFrame
    verdict: Verdict
    profile: pd.DataFrame


def applies(data: ReportData) -> bool:
    return "covariates" in data.options and data.testable


def compute(data: ReportData) -> CovariateFit:
    ensemble = data.covariate_ensemble
    network, table = ensemble.network, ensemble.coefficients
    table = table.assign(q=q_values(table["p"].to_numpy())).sort_values("p", kind="stable")

    values = per_pair(network, data.options["covariates"])[table.index[0]]
    groups = network.pair_groups
    known = groups.open[np.ix_(groups.of, groups.of)] & np.isfinite(values)
    np.fill_diagonal(known, False)
    columns = {
        "value": values,
        "observed": network.to_matrix().toarray(),
        "from degrees": data.ensemble.probabilities().to_numpy(),
        "with covariates": ensemble.probabilities().to_numpy(),
    }
    pairs = pd.DataFrame({name: each[known] for name, each in columns.items()}, dtype=float)
    value = pairs["value"]
    bins = np.floor(value.rank(method="min", pct=True) * _BINS).clip(upper=_BINS - 1)
    binary = value.nunique() == 2
    profile = pairs.groupby(value.to_numpy() if binary else bins).mean().set_index("value")

    # Two standard deviations of a continuous covariate are comparable to the step of a binary one.
    step = np.ptp(value) if binary else 2 * value.std()
    large = abs(table["coefficient"].iloc[0]) * step > math.log(SMALLEST_RATIO)
    return CovariateFit(table, Verdict(table["q"].iloc[0], large), profile)


def describe(result: CovariateFit, wording: Wording) -> list[Part]:
    table, profile, verdict = result.coefficients, result.profile, result.verdict
    name, is_distance = covariate_name(table.index[0]), is_log_distance(table.index[0])
    rows = pd.Index([capital(covariate_name(each)) for each in table.index], name="Covariate")
    if is_distance:
        profile = profile.set_axis(np.exp(profile.index))
    draw = partial(charts.lines, profile, "Pairs linked", "Distance" if is_distance else rows[0])
    shown = with_headings(table, _HEADINGS).set_axis(rows)
    blocks: list[Block] = [
        Figure(f"The share of pairs that are linked, by {name}.", [draw], (5.6, 3.4)),
        Table("covariates", "The covariates.", table, shown),
    ]
    binary = list(result.profile.index) == [0, 1]
    lead = wording.dated(_in_words(table.iloc[0], verdict, name, is_distance, binary))
    holds = "covariates" in wording.confirmed or verdict.consistent or verdict.negligible
    methods = (
        "Covariates enter the log-odds of a link beside a fixed effect for each node. Their "
        "coefficients are corrected for the bias that those effects cause, and their errors allow "
        "for pairs that share a node."
    )
    title = "What distance adds" if is_distance and len(table) == 1 else TITLE
    return [Part(title, lead, blocks, lead if holds else "", methods)]


def _in_words(row: pd.Series, verdict: Verdict, name: str, is_distance: bool, binary: bool) -> str:
    if not np.isfinite(row[["coefficient", "low", "high", "p"]].to_numpy(float)).all():
        return f"the effect of {name} cannot be tested on these data. The cautions say why."
    if not verdict.departs:
        size = "only a slight" if verdict.negligible else "no clear"
        return f"{name} has {size} effect on who is linked, once degrees are allowed for."
    logs = row[["coefficient", "low", "high"]].to_numpy(float) * (np.log(2) if is_distance else 1)
    odds, low, high = np.exp(logs.clip(max=700))
    cause = name if binary else f"one unit more of {name}"
    cause = "twice the distance" if is_distance else cause
    if odds < 1:
        return (
            f"{cause} cuts the odds of a link by {percent(1 - odds)} (95% interval "
            f"{percent(1 - high)} to {percent(1 - low)}), degrees being equal."
        )
    return (
        f"{cause} multiplies the odds of a link by {number(odds)} (95% interval {number(low)} "
        f"to {number(high)}), degrees being equal."
    )
