"""Which null model describes a network best, for its number of parameters?"""

import inspect
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade.errors import (
    GraphKindError,
    InputError,
    LimitError,
    PluginError,
    caution,
    with_cautions,
)
from nxtrade.kit import Entry
from nxtrade.kit.pair_values import without_unobserved
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ResolvedModel, as_ensemble, find_model
from nxtrade.registry.options import has_needs

Model: TypeAlias = str | Ensemble
Chosen: TypeAlias = Mapping[Hashable, ResolvedModel | Ensemble]

_ADDITIONS = "blocks", "covariates"  # a model is ranked with and without each


@with_cautions
def rank_models(
    G: GraphLike,
    models: Model | Iterable[Model] | Mapping[Hashable, Model] | None = None,
    *,
    weight: str | None = "weight",
    **options: Any,
) -> pd.DataFrame:
    """Rank null models by Akaike's information criterion (AIC), the lowest first.

    With k parameters, the likelihood L and N pairs, AIC = 2k − 2 ln L and BIC = k ln N − 2 ln L.

    The order is a description and no test: by chance alone, one needless parameter lowers the AIC
    in a sixth of graphs or more. To ask whether a model misses something, use `compare`. BIC
    punishes a parameter for each node so hard that on sparse graphs it prefers the random graph to
    the true model, so draw no conclusion from it.

    A binary model gives the probability of the links, and a weighted one that of the weights too,
    so the two kinds are never ranked together.

    Args:
        G: The graph.
        models: Names, or ensembles fitted to `G`; in a mapping, to label them. By default every
            binary model that has a likelihood, takes `G` and has the keywords that it needs.
        weight: The edge attribute that holds weights, or None to ignore them.
        **options: Keywords, as in `fit`. Each goes to the models that take it. A model that takes
            `blocks` or `covariates` is ranked both with and without them.

    Returns:
        A table by model: `log_likelihood`, `n_parameters`, `aic` and `bic`; `delta_aic` and
        `delta_bic`, the excess over the lowest; and `aic_weight`, exp(−delta_aic / 2) scaled to
        sum to 1.

    See Also:
        `fit`: one model.
        `compare`: a test of what a model misses.

    References:
        Burnham and Anderson, Model Selection and Multimodel Inference, 2nd ed., Springer (2002).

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
    if "degrees" in options:
        raise InputError("A ranking scores the graph's own links, so leave out degrees=.")
    network = without_unobserved(
        network, options.pop("unobserved", None), options.get("covariates")
    )
    chosen = _defaults(network, options) if models is None else _named(models, network)
    _refuse_mixture(chosen)
    _refuse_unused(chosen, options)
    ensembles: dict[Hashable, Ensemble] = {}
    for label, model in chosen.items():
        if isinstance(model, Ensemble):
            ensembles[label] = as_ensemble(network, model)
        else:
            ensembles |= _fit_forms(label, model, network, options, by_default=models is None)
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


def default_models(network: Network, options: Mapping[str, Any]) -> list[Entry]:
    """The binary models that have a likelihood and their required options, each once."""
    usual = find_model(None, network).entry
    return [
        entry
        for entry in registry.null_models.entries(network)
        if has_needs(entry, options)
        and not (entry.weighted or entry.sample_only)
        and (entry.target != usual.target or entry.name == usual.name)
    ]


def _defaults(network: Network, options: Mapping[str, Any]) -> Chosen:
    """Nobody asked for a broken model, so it costs only a warning."""
    chosen: dict[Hashable, ResolvedModel] = {}
    for entry in default_models(network, options):
        try:
            chosen[entry.name] = find_model(entry.name, network)
        except PluginError as error:
            caution(str(error))
    return chosen


def _named(models: Any, network: Network) -> Chosen:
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
        label: model if isinstance(model, Ensemble) else find_model(model, network)
        for label, model in models.items()
    }


def _label(ensemble: Ensemble, name: Hashable = None) -> str:
    """Such as "dbcm + blocks + log_distance"."""
    blocks = ["blocks"] if ensemble.score.n_blocks else []
    covariates = ensemble.score.coefficients
    return " + ".join(map(str, [ensemble.model if name is None else name, *blocks, *covariates]))


def _refuse_mixture(chosen: Chosen) -> None:
    kinds = {model.entry.weighted: model.entry.name for model in chosen.values()}
    if len(kinds) > 1:
        raise InputError(
            f"The binary model {kinds[False]!r} cannot be ranked against the weighted "
            f"{kinds[True]!r}, whose likelihood covers the weights too. Rank each kind apart."
        )


def _refuse_unused(chosen: Chosen, options: Mapping[str, Any]) -> None:
    named = [model for model in chosen.values() if isinstance(model, ResolvedModel)]
    if unused := [name for name in options if not any(name in each.keywords for each in named)]:
        raise InputError(f"None of the models to be fitted takes {unused[0]}=.")


def _fit_forms(
    label: Hashable,
    model: ResolvedModel,
    network: Network,
    options: Mapping[str, Any],
    by_default: bool,
) -> dict[Hashable, Ensemble]:
    """The model by itself, and with each choice of the additions that it takes but can lack."""
    own = {name: value for name, value in options.items() if name in model.keywords}
    optional = [name for name in _ADDITIONS if name not in _needs(model)]
    additions = {name: own.pop(name) for name in optional if own.get(name) is not None}
    try:
        plain = model.fit(network, **own)
    except InputError as error:
        refuses_graph = isinstance(error, GraphKindError) or not own
        if by_default and refuses_graph:
            return {}
        raise
    if by_default and plain.sample_only:
        return {}
    forms = {label: plain}
    for size in range(1, len(additions) + 1):
        for names in combinations(additions, size):
            try:
                form = model.fit(network, **own, **{name: additions[name] for name in names})
            except LimitError as error:
                # The usual model must honour every option. Nobody asked for the others.
                if not by_default or label == find_model(None, network).entry.name:
                    raise
                caution(f"{label} with {' and '.join(names)} is left out. {error}")
                continue
            named = _label(form, label)
            forms[" + ".join([str(label), *names]) if named in forms else named] = form
    return forms


def _needs(model: ResolvedModel) -> list[str]:
    parameters = inspect.signature(model.method.fit).parameters.values()
    return [*model.entry.needs, *(each.name for each in parameters if each.default is each.empty)]


def _refuse_other_data(ensembles: Mapping[Hashable, Ensemble], network: Network) -> None:
    """Likelihoods compare only if they are of the same links, on the same pairs."""
    (first, pairs), *others = (
        (label, each.network.reordered(network.nodes).pair_groups)
        for label, each in ensembles.items()
    )
    for label, other in others:
        if not pairs.n_arcs == other.n_arcs == (pairs & other).n_arcs:
            raise InputError(
                f"The models {first!r} and {label!r} do not cover the same pairs. Give each the "
                "same unobserved=."
            )
    for label, each in ensembles.items():
        observed = each.observed_part(network.reordered(each.nodes))
        ours, theirs = (one.to_matrix(each.entry.weighted) for one in (observed, each.network))
        if (ours != theirs).nnz:
            raise InputError(f"The ensemble {label!r} was fitted to another graph. Fit it anew.")


def _rounding_gain(ensemble: Ensemble) -> float:
    if ensemble.score.rounded_log_likelihood is None:
        raise InputError(
            f"The likelihood of {ensemble.model!r} is a density, so it cannot be ranked against "
            "a model of whole-number weights."
        )
    return ensemble.score.rounded_log_likelihood - ensemble.log_likelihood
