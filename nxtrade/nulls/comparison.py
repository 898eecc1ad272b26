"""Observed statistics beside what a null model expects."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.phrases import some
from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import InputError, LimitError, PluginError, UnsupportedError, caution
from nxtrade.kit import Array, Expectation
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike
from nxtrade.nulls.options import fitter
from nxtrade.nulls.sampling import backbone
from nxtrade.nulls.statistics import FoundStatistic, StatisticLike, find_statistic, look_up
from nxtrade.nulls.users_graph import like_for_like
from nxtrade.nulls.verdicts import Verdicts, judge, observe
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.registry.options import has_needs


class Compared(NamedTuple):
    """The table of `compare`, and what its reader must know, by subject."""

    table: pd.DataFrame
    cautions: dict[str, str]


def compare(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    statistics: StatisticLike | Iterable[StatisticLike] | None = None,
    samples: int = 0,
    seed: Seed = None,
    exact: bool = True,
    share: float | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **given: Any,
) -> pd.DataFrame:
    """What does a null model explain? Each statistic as observed and as expected.

    Args:
        G: The graph.
        model: A null model's name, a function `f(G, rng)` that randomises a graph, or an
            `Ensemble` on the same nodes. The default keeps degrees; for a weighted statistic or a
            `share`, it is the default model of weights.
        statistics: Names, or plain functions from a networkx graph to a dict or a number. By
            default, every statistic of single nodes that fits `G` and the model.
        samples: How many random graphs to draw, for the columns from `mean` on. About 500 do.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        exact: Whether samples keep the model's constraints exactly, where it was fitted to `G` and
            has a chain. False takes its own draws, which keep them on average, as the papers do.
        share: Test the backbone of the heaviest links that hold this share of the weight. Each
            sample gets new weights, and is cut in the same way.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **given: The options of the model, as in `fit`, and of the statistics.

    Returns:
        A table indexed by (statistic, node), with `observed` and `expected`. `expected` is the
        statistic's formula with probabilities in place of links or, where there is none, the
        sample mean. Samples add `mean`, `std`, `z`, the two-sided `p`, `q`, which is
        Benjamini–Hochberg's within a statistic, and `fitted`, which is True where `p` comes from a
        fitted tail. Where the test would not hold its level, `p` and `q` are NaN, and a warning
        says why. Another says when the samples are too few for `q` to be trusted, and
        `attrs["samples_needed"]` how many would do. `attrs["exact"]` says which samples were used.

    Examples:
        >>> import networkx as nx
        >>> compare(nx.cycle_graph(5)).loc["clustering"].head(2).round(6)
              observed  expected
        node
        0          0.0       0.5
        1          0.0       0.5
    """
    check_count(samples, "samples")
    network = Network.from_graph(G, weight)
    named = None if statistics is None else _named(statistics, network, given)
    ensemble = fitter(network, model, named, given, needs_weights=share is not None)(network)
    aligned = _as_modelled(ensemble.observed_part(network.reordered(ensemble.nodes)), ensemble)
    if share is not None:
        _check_share(share, samples, aligned, ensemble)
    chosen = list(_defaults(aligned, ensemble, given)) if named is None else named
    _refuse_weights(chosen, aligned, ensemble)
    for place, found in enumerate(chosen):
        if isinstance(found.method, PlainStatistic):
            method = like_for_like(found.method, G, weight, backbone(aligned, share))
            chosen[place] = replace(found, method=method)

    table, cautions = compare_found(
        aligned, ensemble, chosen, samples, seed, n_jobs, exact=exact, share=share
    )
    if tuple(network.nodes) != tuple(ensemble.nodes):
        table = _in_order(table, network.nodes)
    for text in cautions.values():
        caution(text)
    return table


def choose_statistics(
    statistics: StatisticLike | Iterable[StatisticLike] | None,
    network: Network,
    ensemble: Ensemble,
    options: Mapping[str, Any] | None = None,
) -> list[FoundStatistic]:
    """Look the statistics up, and give each a name of its own."""
    network = _as_modelled(network, ensemble)
    if statistics is None:
        return list(_defaults(network, ensemble, options or {}))
    chosen = _named(statistics, network, options or {})
    _refuse_weights(chosen, network, ensemble)
    return [found.labelled(network) for found in chosen]


def compare_found(
    network: Network,
    ensemble: Ensemble,
    statistics: Sequence[FoundStatistic],
    samples: int = 0,
    seed: Seed = None,
    n_jobs: int | None = None,
    *,
    exact: bool = True,
    share: float | None = None,
    formulas: bool = True,
) -> Compared:
    """`compare` for workers: it looks nothing up, and warns of nothing.

    Without `formulas`, `expected` is the sample mean throughout.
    """
    network = _as_modelled(network, ensemble)
    use_formulas = formulas and share is None and not (samples and ensemble.sample_only)
    pairs = ensemble.expectation() if use_formulas else None
    expected = {found.entry.name: _by_formula(found, pairs, samples) for found in statistics}
    attrs: dict[str, Any] = {"model": ensemble.model, "samples": samples}

    if samples:
        results = judge(network, ensemble, statistics, samples, seed, exact, share, n_jobs)
        attrs["exact"] = exact and ensemble.can_test_exactly(network)
        attrs["samples_needed"] = max(each.samples_needed for each in results.values()) or samples
        cautions = _on_samples(results, samples, attrs["samples_needed"])
        cautions |= _on_chain(network, ensemble) if exact else {}
    else:
        results = {found.entry.name: observe(network, found) for found in statistics}
        cautions = _on_formulas(results, expected)

    parts = [results[name].beside(values) for name, values in expected.items()]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    table = pd.DataFrame(columns, _index({name: results[name].labels for name in expected}))
    table.attrs = attrs
    return Compared(table, cautions)


def no_verdict(doubt: str | None) -> dict[str, str]:
    """The caution for samples that describe, but make no test."""
    return {"doubt": f"The samples give no verdict here. {doubt}"} if doubt else {}


def _on_samples(results: Mapping[str, Verdicts], samples: int, needed: int) -> dict[str, str]:
    cautions = no_verdict(next((each.doubt for each in results.values() if each.doubt), None))
    if short := [name for name, each in results.items() if each.samples_needed > samples]:
        cautions["samples"] = (
            f"{samples:,} samples are too few for a lone departure to reach q < {LEVEL} in "
            f"{some(short, 3)}, where no tail can be fitted. A large q there may not mean that "
            f"nothing departs. Draw {needed:,}."
        )
    return cautions


def _on_formulas(results: Mapping[str, Verdicts], expected: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: f"The statistic {name!r} has no formula for its expected value. Pass samples=500."
        for name, each in results.items()
        if not np.isnan(each.observed).all()
        and (expected[name] is None or np.isnan(expected[name]).all())
    }


def _on_chain(network: Network, ensemble: Ensemble) -> dict[str, str]:
    """The caution for a plugin's law that was fitted to the network under test, without a chain."""
    chainless = not ensemble.sample_only and not hasattr(ensemble.sampler, "step")
    if not (chainless and ensemble.was_fitted_to(network)):
        return {}
    caution = (
        f"The model {ensemble.model!r} has no chain (kit.Reversible), so its own draws stand in "
        "for exact samples. It was fitted to this very network, so p and q are not calibrated: "
        "read them as scores. Pass exact=False to ask for these draws."
    )
    return {"chain": caution}


def _named(
    statistics: StatisticLike | Iterable[StatisticLike], network: Network, given: Mapping[str, Any]
) -> list[FoundStatistic]:
    if isinstance(statistics, str) or not isinstance(statistics, Iterable):
        statistics = [statistics]
    chosen: dict[str, FoundStatistic] = {}
    for each in dict.fromkeys(statistics):
        found = look_up(each, network, given)
        name = found.entry.name
        if name in chosen:  # two lambdas
            name = f"{name} {len(chosen) + 1}"
        chosen[name] = replace(found, entry=replace(found.entry, name=name))
    if not chosen:
        raise InputError("Name at least one statistic, or pass statistics=None for all.")
    return list(chosen.values())


def _defaults(
    network: Network, ensemble: Ensemble, given: Mapping[str, Any]
) -> Iterator[FoundStatistic]:
    """Those of single nodes that fit. Nobody asked for a broken one, so it costs only a warning."""
    for entry in registry.statistics.entries(network):
        fits = entry.weighted <= ensemble.entry.weighted and has_needs(entry, given)
        if entry.labels is None and fits:
            try:
                found = find_statistic(entry.name, network, given)
            except PluginError as error:
                caution(str(error))
                continue
            if found.entry.labels is None:
                yield found


def _as_modelled(network: Network, ensemble: Ensemble) -> Network:
    """Samples of a binary model have no weights, so the network shows none either."""
    return Network.from_graph(network, "weight" if ensemble.entry.weighted else None).remembering()


def _check_share(share: float, samples: int, network: Network, ensemble: Ensemble) -> None:
    check_number(share, "share", above=0, most=1)
    if not network.weighted:
        raise InputError(
            "share= cuts by weight, so it needs a graph with weights and a model of weights. "
            f"These are such models: {_weighted_models(network)}."
        )
    if not samples:
        raise InputError("A backbone has no formula for its expected values. Pass samples=500.")


def _refuse_weights(chosen: Iterable[FoundStatistic], network: Network, ensemble: Ensemble) -> None:
    for found in chosen:
        if found.entry.weighted and not ensemble.entry.weighted:
            raise UnsupportedError(
                f"The statistic {found.entry.name!r} reads weights, and the model "
                f"{ensemble.model!r} has none. These do: {_weighted_models(network)}."
            )


def _weighted_models(network: Network) -> str:
    return ", ".join(each.name for each in registry.null_models.entries(network) if each.weighted)


def _by_formula(found: FoundStatistic, pairs: Expectation | None, samples: int) -> Array | None:
    """The expected values, or None if the sample mean must stand in for them."""
    try:
        return found.expected(pairs) if pairs else None
    except LimitError:
        if samples:
            return None
        raise


def _in_order(table: pd.DataFrame, nodes: Sequence[Hashable]) -> pd.DataFrame:
    """The table with the statistics of single nodes in the order of `nodes`."""
    labels: dict[str, list[Hashable]] = {}
    for name, label in table.index:
        labels.setdefault(name, []).append(label)
    for own in labels.values():
        if set(own[: len(nodes)]) == set(nodes):
            own[: len(nodes)] = nodes
    return table.reindex(_index(labels))


def _index(labels: Mapping[str, Sequence[Hashable]]) -> pd.MultiIndex:
    """(statistic, node), built from codes so that tuples and mixed types stay as they are."""
    flat = np.fromiter(chain.from_iterable(labels.values()), object)
    node_codes, nodes = pd.factorize(flat)
    name_codes = np.repeat(np.arange(len(labels)), [len(each) for each in labels.values()])
    levels = [list(labels), label_index(nodes)]
    return pd.MultiIndex(levels, [name_codes, node_codes], names=["statistic", "node"])
