"""The section on distance and other covariates."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.significance import LEVEL
from nxtrade.report.names import method_name, method_title
from nxtrade.report.overview.subject import Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import number, percent
from nxtrade.studies.overview.geography import Geography

TITLE = "What distance and other covariates add"
_DISTANCES = "log_distance", "log_dist", "log_distw", "log_distcap", "log_distwces"
_HEADINGS = {
    "coefficient": "Effect on the log-odds",
    "low": "95% from",
    "high": "to",
    "q": "q-value",
}
_LINES = {"linked": "observed", "degrees": "from degrees", "covariates": "with covariates"}


def parts(found: Geography, voice: Voice) -> list[Part]:
    table, is_distance = found.coefficients, found.headline in _DISTANCES
    name = "distance" if is_distance else f"“{method_name(found.headline)}”"
    step = np.log(2) if is_distance else 1
    odds, low, high = np.exp(step * table.iloc[0][["coefficient", "low", "high"]].to_numpy(float))
    cause = "twice the distance" if is_distance else f"one unit more of {name}"
    if not found.evidence < LEVEL:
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
    lead = voice.dated(lead)

    rows = pd.Index([method_title(each) for each in table.index], name="Covariate")
    draw = partial(_draw, found.profile.rename(columns=_LINES), found.headline, is_distance)
    blocks: list[Block] = [
        Figure(f"The share of pairs that are linked, by {name}.", [draw], (5.6, 3.4)),
        Table("covariates", "The covariates.", table, headed(table, _HEADINGS).set_axis(rows)),
    ]
    holds = "geography" in voice.headlines.firm or not found.evidence < LEVEL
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
