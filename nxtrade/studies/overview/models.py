"""Every registered binary null model, in the order of their AIC."""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import GraphKindError
from nxtrade.nulls.fitting import find_model
from nxtrade.studies.null_study.left_out import each_that_works
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.panels import among


class Models(NamedTuple):
    """The ranking, and the number of nodes that it covers."""

    ranking: pd.DataFrame
    n_nodes: int


def applies(subject: Subject) -> bool:
    return subject.testable


def study(subject: Subject) -> Models:
    network, given = subject.network, dict(subject.given)
    if "fitness" in given:
        network = among(network, given["fitness"])
    if "covariates" in given:  # every model must leave out the same pairs
        network = subject.covariate_ensemble.network.among(
            subject.network.index.get_indexer(network.index)
        )
        given.pop("unobserved", None)

    def forms(name: str) -> pd.DataFrame | None:
        keywords = find_model(name, network).keywords
        own = {key: value for key, value in given.items() if key in keywords}
        try:
            return nt.rank_models(network, name, weight=None, **own)
        except GraphKindError:  # it is not for this network, which is no fault
            return None

    tables = each_that_works("null model", [each.name for each in subject.ranked_models], forms)
    table = pd.concat(tables.values())[["log_likelihood", "n_parameters", "aic"]]
    table["delta_aic"] = table["aic"] - table["aic"].min()
    return Models(table.sort_values("aic", kind="stable"), network.n_nodes)
