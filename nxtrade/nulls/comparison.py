"""Observed statistics beside what a null model expects."""

import math
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL, q_values, samples_needed
from nxtrade.errors import InputError, LimitError, NxtradeWarning, PluginError, UnsupportedError
from nxtrade.kit import Array, Expectation
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.nulls.ensemble import Ensemble, as_ensemble
from nxtrade.nulls.sampling import Tally, tally_samples
from nxtrade.nulls.statistics import FoundStatistic, StatisticLike, find_statistic
from nxtrade.registry.adapters import PlainStatistic


def compare(
    G: GraphLike,
    model: str | Ensemble | None = None,
    statistics: StatisticLike | Iterable[StatisticLike] | None = None,
    samples: int = 0,
    seed: Seed = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **given: Any,
) -> pd.DataFrame:
    """What does a null model explain? Each statistic as observed and as expected.

    Args:
        G: The graph.
        model: A null model's name, or an `Ensemble` on the same nodes. The default keeps degrees.
        statistics: Names, or plain functions from a networkx graph to a dict or a number. By
            default, every statistic of single nodes that fits `G` and the model.
        samples: How many random graphs to draw, for the columns from `mean` on.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **given: The model's own keywords, as in `fit`.

    Returns:
        A table indexed by (statistic, node), with `observed` and `expected`. `expected` is the
        statistic's formula with probabilities in place of links or, where there is none, the
        sample mean. Samples add `mean`, `std`, `z`, the two-sided `p`, and `q`, which is
        Benjamini–Hochberg's within a statistic. A warning says when the samples are too few for
        `q` to be trusted, and `attrs["samples_needed"]` how many would do.

    Examples:
        >>> import networkx as nx
        >>> compare(nx.cycle_graph(5)).loc["clustering"].head(2).round(6)
              observed  expected
        node
        0          0.0       0.5
        1          0.0       0.5
    """
    if not isinstance(samples, Integral) or samples < 0:
        raise InputError(f"samples is a whole number from 0 up, not {samples!r}.")
    network = Network.from_graph(G, weight)
    ensemble = as_ensemble(network, model, **given)
    aligned = ensemble.observed_part(network.reordered(ensemble.nodes)).remembering()
    chosen = choose_statistics(statistics, aligned, ensemble)
    table = compare_found(aligned, ensemble, chosen, samples, seed, n_jobs)
    if tuple(network.nodes) != tuple(ensemble.nodes):
        table = table.reindex(_index({each.entry.name: each.labels_on(network) for each in chosen}))
    for caution in table.attrs["cautions"]:
        warnings.warn(caution, NxtradeWarning, stacklevel=2)
    return table


def choose_statistics(
    statistics: StatisticLike | Iterable[StatisticLike] | None, network: Network, ensemble: Ensemble
) -> list[FoundStatistic]:
    """Look the statistics up, and give each a name of its own."""
    if statistics is None:
        return list(_default_statistics(network, ensemble))
    if isinstance(statistics, str) or callable(statistics):
        statistics = [statistics]
    chosen: dict[str, FoundStatistic] = {}
    for each in dict.fromkeys(statistics):
        found = find_statistic(each, network)
        name = found.entry.name
        if found.entry.weighted > ensemble.entry.weighted:
            weighted = [
                e.name for e in registry.null_models.entries(network.directed) if e.weighted
            ]
            raise UnsupportedError(
                f"The statistic {name!r} reads weights, and the model {ensemble.model!r} has none. "
                f"These do: {', '.join(weighted)}."
            )
        if name in chosen:  # two lambdas
            name = f"{name} {len(chosen) + 1}"
        chosen[name] = replace(found, entry=replace(found.entry, name=name))
    if not chosen:
        raise InputError("Name at least one statistic, or pass statistics=None for all.")
    return list(chosen.values())


def _default_statistics(network: Network, ensemble: Ensemble) -> Iterator[FoundStatistic]:
    """Those of single nodes that fit. Nobody asked for a broken one, so it costs only a warning."""
    for entry in registry.statistics.entries(network.directed):
        if entry.labels is None and entry.weighted <= ensemble.entry.weighted:
            try:
                found = find_statistic(entry.name, network)
            except PluginError as error:
                warnings.warn(str(error), NxtradeWarning, stacklevel=4)
                continue
            if found.entry.labels is None:
                yield found


def compare_found(
    network: Network,
    ensemble: Ensemble,
    statistics: Sequence[FoundStatistic],
    samples: int = 0,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """`compare` for workers: it looks nothing up, and puts warnings in `attrs["cautions"]`."""
    labels = {found.entry.name: found.labels_on(network) for found in statistics}
    cuts = np.cumsum([len(each) for each in labels.values()])[:-1]
    pairs = None if samples and ensemble.sample_only else ensemble.expectation()
    exact = [_exact(found, pairs, samples) for found in statistics]
    measure = partial(_measure_all, statistics)
    observed = measure(network.remembering())

    columns = {"observed": observed, "expected": np.full(len(observed), np.nan)}
    attrs: dict[str, Any] = {"model": ensemble.model, "samples": samples, "cautions": []}
    if samples:
        plain = any(isinstance(found.method, PlainStatistic) for found in statistics)
        tally = tally_samples(
            ensemble, measure, observed, samples, seed, n_jobs, "processes" if plain else "threads"
        )
        columns |= tally.summary(observed)
        columns["q"] = np.concatenate([q_values(p) for p in np.split(columns["p"], cuts)])
        columns["expected"] = columns["mean"].copy()
        attrs["samples_needed"] = _samples_needed(tally, columns["p"], columns["q"], cuts, samples)
        if samples < attrs["samples_needed"]:
            attrs["cautions"].append(
                f"{samples:,} samples are too few for a lone departure to reach q < {LEVEL}, so a "
                f"large q may not mean that nothing is there. Draw {attrs['samples_needed']:,}."
            )
    for name, part, values in zip(labels, np.split(columns["expected"], cuts), exact, strict=True):
        if values is not None:
            part[:] = values
        elif not samples:
            attrs["cautions"].append(
                f"The statistic {name!r} has no formula for its expected value. Pass samples=1000."
            )
    table = pd.DataFrame(columns, _index(labels))
    table.attrs = attrs
    return table


def _exact(found: FoundStatistic, pairs: Expectation | None, samples: int) -> Array | None:
    """The expected values by formula, or None if the sample mean must stand in for them."""
    try:
        return found.expected(pairs) if pairs else None
    except LimitError:
        if samples:
            return None
        raise


def _measure_all(statistics: Sequence[FoundStatistic], network: Network) -> Array:
    return np.concatenate([found.observed(network) for found in statistics], dtype=float)


def _samples_needed(tally: Tally, p: Array, q: Array, cuts: Array, samples: int) -> int:
    """Enough for the statistic with most tests, and for any value that few samples define."""
    n_tests = max(int(np.isfinite(part).sum()) for part in np.split(p, cuts))
    held_back = (np.minimum(tally.at_least, tally.at_most) == 0) & (q >= LEVEL)
    return math.ceil(
        samples_needed(n_tests) * samples / tally.count[held_back].min(initial=samples)
    )


def _index(labels: Mapping[str, Sequence[Hashable]]) -> pd.MultiIndex:
    """(statistic, node), built from codes so that tuples and mixed types stay as they are."""
    flat = np.fromiter(chain.from_iterable(labels.values()), object)
    node_codes, nodes = pd.factorize(flat)
    name_codes = np.repeat(np.arange(len(labels)), [len(each) for each in labels.values()])
    levels = [list(labels), label_index(nodes)]
    return pd.MultiIndex(levels, [name_codes, node_codes], names=["statistic", "node"])
