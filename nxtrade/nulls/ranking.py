"""Which null model describes a network best, for its number of parameters?"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade.errors import InputError
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.nulls.ensemble import Ensemble, FoundModel, as_ensemble, find_model
from nxtrade.registry.adapters import PlainModel

Model: TypeAlias = str | Ensemble


def rank_models(
    G: GraphLike,
    models: Model | Iterable[Model] | Mapping[Hashable, Model] | None = None,
    *,
    weight: str | None = "weight",
    **given: Any,
) -> pd.DataFrame:
    """Null models by their AIC, the best first.

    A binary model gives the probability of the links, and a weighted one that of the weights too,
    so the two kinds are never ranked together.

    Args:
        G: The graph.
        models: Names, or ensembles fitted to `G`; in a mapping, to label them. By default every
            binary model that has a likelihood and the keywords that it needs.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: Keywords, as in `fit`. Each goes to the models that take it. A model that takes
            `covariates` is ranked both with and without them.

    Returns:
        A table by model: `log_likelihood`, `n_parameters`, `aic` and `bic`; `delta_aic` and
        `delta_bic`, the excess over the lowest; and `aic_weight`, exp(−delta_aic / 2) scaled to
        sum to 1.

    Examples:
        >>> import networkx as nx
        >>> rank_models(nx.karate_club_graph())[["n_parameters", "aic", "bic"]].round(1)
                      n_parameters    aic    bic
        model
        ubcm                    34  405.4  552.6
        random_graph             1  454.4  458.7
        chung_lu                34    inf    inf
    """
    network = Network.from_graph(G, weight)
    if "degrees" in given:
        raise InputError("A ranking scores the graph's own links, so leave out degrees=.")
    chosen = _choose(models, network.directed, given)
    _refuse_mixture(chosen)
    ensembles = _fit_all(chosen, network, given)
    _refuse_other_data(ensembles, network)

    # Beside a probability of whole numbers, a density must become one too.
    rounded = len({each.score.continuous for each in ensembles.values()}) > 1
    rows = []
    for each in ensembles.values():
        gain = _rounding_gain(each) if rounded and each.score.continuous else 0
        criteria = each.aic - 2 * gain, each.bic - 2 * gain
        rows.append((each.log_likelihood + gain, each.n_parameters, *criteria))
    columns = ["log_likelihood", "n_parameters", "aic", "bic"]
    table = pd.DataFrame(rows, label_index(ensembles).rename("model"), columns)
    for name in "aic", "bic":
        table[f"delta_{name}"] = table[name] - table[name].min()
    support = np.exp(-table["delta_aic"] / 2)
    return table.assign(aic_weight=support / support.sum()).sort_values("aic", kind="stable")


def _choose(
    models: Any, directed: bool, given: Mapping[str, Any]
) -> dict[Hashable, FoundModel | Ensemble]:
    if models is None:
        models = [
            entry.name
            for entry in registry.null_models.entries(directed)
            if not (entry.weighted or entry.sample_only or set(entry.needs) - set(given))
        ]
        found = {name: find_model(name, directed) for name in models}
        return {
            name: model
            for name, model in found.items()
            if not isinstance(model.method, PlainModel)
            and (not _marks_pairs(given) or "unobserved" in model.keywords)
        }
    if isinstance(models, str) or not isinstance(models, Iterable):
        models = [models]
    if not isinstance(models, Mapping):
        listed, models = list(dict.fromkeys(models)), {}
        for number, model in enumerate(listed, 1):
            label = _label(model) if isinstance(model, Ensemble) else model
            models[f"{label} {number}" if label in models else label] = model
    if not models:
        raise InputError("Name at least one model, or pass models=None for the binary ones.")
    return {
        label: model if isinstance(model, Ensemble) else find_model(model, directed)
        for label, model in models.items()
    }


def _marks_pairs(given: Mapping[str, Any]) -> bool:
    return given.get("unobserved") is not None and given["unobserved"] is not False


def _label(ensemble: Ensemble, name: Hashable = None) -> str:
    """Such as "dbcm + log_distance"."""
    covariates = ensemble.details.get("coefficients", ())
    return " + ".join(map(str, [ensemble.model if name is None else name, *covariates]))


def _refuse_mixture(chosen: Mapping[Hashable, FoundModel | Ensemble]) -> None:
    kinds = {model.entry.weighted: model.entry.name for model in chosen.values()}
    if len(kinds) > 1:
        raise InputError(
            f"The binary model {kinds[False]!r} cannot be ranked against the weighted "
            f"{kinds[True]!r}, whose likelihood covers the weights too. Rank each kind apart."
        )


def _fit_all(
    chosen: Mapping[Hashable, FoundModel | Ensemble], network: Network, given: Mapping[str, Any]
) -> dict[Hashable, Ensemble]:
    named = [model for model in chosen.values() if isinstance(model, FoundModel)]
    if unused := [name for name in given if not any(name in each.keywords for each in named)]:
        raise InputError(f"None of the models to be fitted takes {unused[0]}=.")
    ensembles: dict[Hashable, Ensemble] = {}
    for label, model in chosen.items():
        if isinstance(model, Ensemble):
            ensembles[label] = as_ensemble(network, model)
            continue
        own = {name: value for name, value in given.items() if name in model.keywords}
        ensembles[label] = full = model.fit(network, **own)
        if own.pop("covariates", None) is not None:
            if "unobserved" in own:
                own["unobserved"] = full.unobserved_pairs() or None
            ensembles[label] = model.fit(network, **own)
            ensembles[_label(full, label)] = full
    return ensembles


def _refuse_other_data(ensembles: Mapping[Hashable, Ensemble], network: Network) -> None:
    """Likelihoods compare only if they are of the same links, on the same pairs."""
    left_out = {}
    for label, each in ensembles.items():
        observed = each.observed_part(network.reordered(each.nodes))
        ours, theirs = (one.to_matrix(each.entry.weighted) for one in (observed, each.network))
        if (ours != theirs).nnz:
            raise InputError(f"The ensemble {label!r} was fitted to another graph. Fit it anew.")
        left_out[frozenset(each.unobserved_pairs())] = label
    if len(left_out) > 1:
        first, second, *_ = left_out.values()
        raise InputError(
            f"The models {first!r} and {second!r} do not cover the same pairs. Give each the "
            "same unobserved=, which ubcm and dbcm take."
        )


def _rounding_gain(ensemble: Ensemble) -> float:
    if ensemble.score.rounded_log_likelihood is None:
        raise InputError(
            f"The likelihood of {ensemble.model!r} is a density, so it cannot be ranked against "
            "a model of whole-number weights."
        )
    return ensemble.score.rounded_log_likelihood - ensemble.log_likelihood
