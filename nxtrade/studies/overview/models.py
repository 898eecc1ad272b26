"""Every registered model against the network: null models by AIC, and generators by distance."""

import math

import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.studies.null_study.left_out import all_that_work, each_that_works
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.panels import among

COPIES = 5
MOST_LINKS_TO_GENERATE = 50_000


def ranking(subject: Subject) -> pd.DataFrame:
    """The binary null models that have a likelihood, on the nodes that have what they need.

    `attrs["nodes"]` is the number of those nodes.
    """
    network, given = subject.network, dict(subject.given)
    if "fitness" in given:
        network = among(network, given["fitness"]).remembering()

    def fit(name: str) -> Ensemble | None:
        needs = {each: given[each] for each in registry.null_models.entry(name).needs}
        ensemble = nt.fit(network, name, **needs) if needs else network.remember(nt.fit, name)
        return None if ensemble.sample_only or math.isnan(ensemble.aic) else ensemble

    names = [
        entry.name
        for entry in registry.null_models.entries(network.directed)
        if not (entry.weighted or entry.sample_only or set(entry.needs) - set(given))
    ]
    fitted = each_that_works("null model", names, fit)
    table = nt.rank_models(network, {name: each for name, each in fitted.items() if each})
    table.attrs["nodes"] = network.n_nodes
    return table


def resemblance(subject: Subject) -> pd.DataFrame | None:
    """`resemblance` of the backbone, or None if networks of its size take long to generate."""
    network = subject.backbone
    if network.n_links + network.n_nodes > MOST_LINKS_TO_GENERATE:
        return None
    return all_that_work(
        "generator",
        [entry.name for entry in registry.generators.entries()],
        lambda names: nt.resemblance(network, models=names, copies=COPIES, seed=subject.seed),
    )
