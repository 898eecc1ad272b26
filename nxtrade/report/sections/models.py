"""Every registered binary null model, in the order of their AIC."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import GraphKindError, each_that_works
from nxtrade.nulls.fitting import find_model
from nxtrade.report.data import ReportData
from nxtrade.report.names import method_name
from nxtrade.report.page import Block, Table
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import number
from nxtrade.trade.panels import among

TITLE = "Which null model fits best"
_HEADINGS = {
    "n_parameters": "Parameters",
    "log_likelihood": "Log-likelihood",
    "delta_aic": "Behind the best",
}


class Models(NamedTuple):
    """The ranking, and the number of nodes that it covers."""

    ranking: pd.DataFrame
    n_nodes: int


def applies(data: ReportData) -> bool:
    return data.testable


def compute(data: ReportData) -> Models:
    network, options = data.network, dict(data.options)
    if "fitness" in options:
        network = among(network, options["fitness"])
    if "covariates" in options:  # every model must leave out the same pairs
        network = data.covariate_ensemble.network.among(
            data.network.index.get_indexer(network.index)
        )
        options.pop("unobserved", None)

    def ranking(name: str) -> pd.DataFrame | None:
        keywords = find_model(name, network).keywords
        own = {key: value for key, value in options.items() if key in keywords}
        try:
            return nt.rank_models(network, name, weight=None, **own)
        except GraphKindError:  # a model for another kind of network is skipped without a caution
            return None

    tables = each_that_works("null model", [each.name for each in data.ranked_models], ranking)
    table = pd.concat(tables.values())[["log_likelihood", "n_parameters", "aic"]]
    table["delta_aic"] = table["aic"] - table["aic"].min()
    return Models(table.sort_values("aic", kind="stable"), network.n_nodes)


def describe(result: Models, wording: Wording) -> list[Part]:
    ranking = result.ranking
    names = [" plus ".join(map(method_name, label.split(" + "))) for label in ranking.index]
    named = ranking.set_axis(pd.Index(names, name="The model keeps"))
    named = named[np.isfinite(named["aic"])]
    label = "Points of Akaike's criterion behind the best"
    caption = "Each model by what it keeps. Akaike's criterion weighs fit against parameters."
    if result.n_nodes < wording.data.network.n_nodes:
        caption += f" It covers the {result.n_nodes:,} {wording.nodes} that have a fitness."
    blocks: list[Block] = [
        wording.bars(caption, named["delta_aic"], label, partial(number, decimals=0)),
        Table(
            "models",
            "The models that can give this network.",
            ranking,
            with_headings(named, _HEADINGS),
        ),
    ]
    lead = wording.dated(
        f"the model of {names[0]} describes the links best for its size. That is an order, and no "
        "test: the best model may still miss much."
    )
    return [Part(TITLE, lead, blocks, methods="Null models were ordered by AIC.")]
