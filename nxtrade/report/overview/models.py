"""The section on the order of null models."""

from functools import partial

import numpy as np
import pandas as pd

from nxtrade.report.names import method_name
from nxtrade.report.overview.subject import Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import number
from nxtrade.studies.overview.models import Models

TITLE = "Which null model fits best"
_HEADINGS = {
    "n_parameters": "Parameters",
    "log_likelihood": "Log-likelihood",
    "delta_aic": "Behind the best",
}


def parts(found: Models, voice: Voice) -> list[Part]:
    ranking = found.ranking
    names = [" plus ".join(map(method_name, label.split(" + "))) for label in ranking.index]
    named = ranking.set_axis(pd.Index(names, name="The model keeps"))
    named = named[np.isfinite(named["aic"])]
    label = "Points of Akaike's criterion behind the best"
    draw = partial(charts.bars, named["delta_aic"], label, text=partial(number, decimals=0))
    caption = "Each model by what it keeps. Akaike's criterion weighs fit against parameters."
    if found.n_nodes < voice.subject.network.n_nodes:
        caption += f" It covers the {found.n_nodes:,} {voice.nodes} that have a fitness."
    blocks: list[Block] = [
        Figure(caption, [draw], (6.8, 0.7 + 0.26 * len(named))),
        Table(
            "models", "The models that can give this network.", ranking, headed(named, _HEADINGS)
        ),
    ]
    lead = voice.dated(
        f"the model of {names[0]} describes the links best for its size. That is an order, and no "
        "test: the best model may still miss much."
    )
    return [Part(Section(TITLE, blocks, [lead]), methods="Null models were ordered by AIC.")]
