"""The section on families of model networks."""

from functools import partial

import pandas as pd

from nxtrade.report.names import method_name
from nxtrade.report.overview.subject import Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import capital, fixed, number
from nxtrade.studies.overview.resemblance import COPIES

TITLE = "How far from model networks"
_HEADINGS = {
    "distance": "Mean distance",
    "min": "Least",
    "max": "Most",
    "spread": "Among themselves",
}


def parts(found: pd.DataFrame, voice: Voice) -> list[Part]:
    what = "backbone" if voice.subject.trade else "network"
    rows = pd.Index([capital(method_name(name)) for name in found.index], name="Family")
    named = found.set_axis(rows)
    draw = partial(charts.bars, named["distance"], "Mean distance in local wiring", text=fixed)
    caption = f"The {what} against {COPIES} networks of its size and density from each family."
    blocks: list[Block] = [
        Figure(caption, [draw], (6.2, 0.7 + 0.26 * len(found))),
        Table("generators", "The distances.", found, headed(named, _HEADINGS)),
    ]
    nearest, families = found.iloc[0], f"{len(found)} families of model networks"
    if (found["min"].iloc[1:] > nearest["max"]).all():
        lead = f"the {what} lies nearest to the {method_name(found.index[0])} one of {families}."
    else:
        lead = f"none of {families} is clearly nearest to the {what}."
    if nearest["spread"] > 0:
        lead += (
            f" It lies {number(nearest['ratio'], 1)} times as far from the nearest family's "
            "networks as they do from each other."
        )
    methods = (
        f"The {what} was compared with {COPIES} networks from each of {families}, by a distance "
        "between graphlet counts."
    )
    lead = voice.dated(lead)
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]
