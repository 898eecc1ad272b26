"""The section on families of model networks."""

from functools import partial

import pandas as pd

from nxtrade.report.names import method_name, method_title
from nxtrade.report.overview.subject import Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import fixed, number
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
    rows = pd.Index([method_title(name) for name in found.index], name="Family")
    named = found.set_axis(rows)
    draw = partial(charts.bars, named["distance"], "Mean distance in local wiring", text=fixed)
    caption = f"The {what} against {COPIES} networks of its size and density from each family."
    blocks: list[Block] = [
        Figure(caption, [draw], (6.2, 0.7 + 0.26 * len(found))),
        Table("generators", "The distances.", found, headed(named, _HEADINGS)),
    ]
    nearest, families = found.iloc[0], f"{len(found)} families of model networks"
    clear = (found["min"].iloc[1:] > nearest["max"]).all()
    name = f" ({method_name(found.index[0])})" if clear else ""
    lead = f"the {what} lies "
    if nearest["spread"] > 0:
        lead += (
            f"{number(nearest['ratio'], 1)} times as far from the nearest of {families}{name} as "
            "that family's networks lie from each other."
        )
    else:
        lead += (
            f"at a distance of {fixed(nearest['distance'])} from the nearest of {families}{name}."
        )
    methods = (
        f"The {what} was compared with {COPIES} networks from each of {families}, by a distance "
        "between graphlet counts."
    )
    lead = voice.dated(lead)
    return [Part(Section(TITLE, blocks, [lead]), [lead], methods)]
