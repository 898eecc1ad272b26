"""Observed statistics beside what a null model expects."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import (
    InputError,
    LimitError,
    UnsupportedError,
    caution,
    each_that_works,
    with_cautions,
)
from nxtrade.kit import Array, HasLinkStep, implements
from nxtrade.network import GraphLike, Network, NodeAttr, label_index
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble, find_model
from nxtrade.nulls.monte_carlo import monte_carlo_test, rank_test, slices_of
from nxtrade.nulls.sampling import NullSamples, Workers, as_modelled, backbone
from nxtrade.nulls.statistics import ResolvedStatistic, StatisticLike, for_graph, look_up
from nxtrade.registry.defaults import Purpose
from nxtrade.registry.options import has_needs

Statistics: TypeAlias = StatisticLike | Iterable[StatisticLike] | Mapping[str, StatisticLike] | None
Fit: TypeAlias = Callable[[Network], Ensemble]
Labels: TypeAlias = dict[str, Sequence[Hashable]]

MOST_NULL_VALUES = 250_000_000  # 2 GB


@with_cautions
def compare(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    statistics: Statistics = None,
    samples: int = 0,
    seed: Seed = None,
    exact: bool = True,
    share: float | None = None,
    *,
    weight: str | None = "weight",
    node_attr: NodeAttr = None,
    edge_attr: str | None = None,
    connected: bool = False,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compare statistics of a graph with a null model, and test them on random samples.

    With N samples, the two-sided p-value is 2 (1 + b) / (1 + N), where b samples reach the observed
    value on its rarer side. Small p-values of a continuous statistic come from a fitted tail.

    Args:
        G: The graph.
        model: A null model's name, a function `f(G, rng)` that randomises a graph, or an
            `Ensemble` on the same nodes. The default keeps the degrees. If a statistic reads
            weights, or with `share`, it is the default model of weights.
        statistics: Names or functions, in a list or in a dict that names them. A function takes a
            networkx graph and returns a number, a dict, a Series or a DataFrame. By default, all
            statistics of single nodes that suit `G` and the model.
        samples: How many random graphs to draw. About 500 are enough for a test.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        exact: Keep the model's constraints exactly in every sample, if it was fitted to `G` and has
            a Markov chain. False takes its own draws, which keep them on average, as the papers do.
        share: Test the backbone of the heaviest links that hold this share of the weight. Each
            sample gets new weights, and is cut in the same way.
        weight: The edge attribute that holds weights, or None to ignore them.
        node_attr: The types of the nodes: an attribute's name, or a mapping by node. A model that
            keeps the degrees then also keeps the number of links between each two types.
        edge_attr: The edge attribute with the types of the links, such as "sign". Samples carry
            it, and each node keeps its number of links of each type. The model "shuffle" permutes
            the types instead. `Network.from_graph` tells how types are read.
        connected: Keep every sample connected, weakly if `G` is directed. `G` must be connected.
        n_jobs: The number of cores; by default all.
        **options: The options of the model, as in `fit`, and of the statistics.

    Returns:
        A table indexed by (statistic, node), with `observed` and `expected`. `expected` is the
        statistic's formula with probabilities in place of links, or else the sample mean.

        Samples add their `mean` and `std`; the effect sizes `ratio` = observed / mean and
        `z` = (observed − mean) / std; `p`; `q`, the false discovery rate (FDR) within a statistic;
        `fitted`, which is True where `p` comes from a fitted tail; and `ess`, the effective sample
        size. Where the test would not hold its level, `p` and `q` are NaN.

        `attrs["cautions"]` repeats any warnings, `attrs["exact"]` says which samples were used, and
        `attrs["samples_needed"]` how many a lone departure needs to reach q < 0.05.

    See Also:
        `null_distribution` gives the sampled values, and `statistic` the observed ones alone.

    Examples:
        >>> import networkx as nx
        >>> compare(nx.cycle_graph(5)).loc["clustering"].head(2).round(6)
              observed  expected
        node
        0          0.0       0.5
        1          0.0       0.5

    References:
        Squartini and Garlaschelli, New J. Phys. 13, 083001 (2011).
        Besag and Clifford, Biometrika 76, 633 (1989).
    """
    check_count(samples, "samples")
    if share is not None and not samples:
        raise InputError("A backbone has no formula for its expected values. Pass samples=500.")
    if connected:
        options["connected"] = True
    comparison = Comparison.of(G, model, statistics, weight, options, share, node_attr, edge_attr)
    return comparison.table(samples, seed, exact, n_jobs)


@with_cautions
def null_distribution(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    statistics: Statistics = None,
    samples: int = 500,
    seed: Seed = None,
    exact: bool = True,
    share: float | None = None,
    *,
    weight: str | None = "weight",
    node_attr: NodeAttr = None,
    edge_attr: str | None = None,
    connected: bool = False,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compute statistics on random samples of a null model.

    The arguments are those of `compare`. With the same ones, these are the values from which it
    computes its mean and its p-values. Neighbouring rows come from consecutive steps of a Markov
    chain, and can be correlated.

    Returns:
        A table with a row for each sample, and a column for each (statistic, node).

    Raises:
        LimitError: If the table would hold over 250 million values.

    See Also:
        `compare` tests the observed values, and `Ensemble.sample` gives one random graph.

    Examples:
        >>> import networkx as nx
        >>> null_distribution(nx.karate_club_graph(), None, "clustering", 100, seed=1).shape
        (100, 34)
    """
    check_count(samples, "samples", least=1)
    if connected:
        options["connected"] = True
    comparison = Comparison.of(G, model, statistics, weight, options, share, node_attr, edge_attr)
    return comparison.null_distribution(samples, seed, exact, n_jobs)


@dataclass(frozen=True)
class Comparison:
    """A network, a fitted model and statistics. A worker can run it without any registry.

    Attributes:
        network: The network as the model sees it.
        nodes: The user's order of the nodes, if it is not the model's.
        fit: Fits the same model, with the same options, to another network of this kind.
    """

    network: Network
    ensemble: Ensemble
    statistics: Sequence[ResolvedStatistic]
    share: float | None = None
    nodes: Sequence[Hashable] | None = None
    fit: Fit | None = None

    @classmethod
    def of(
        cls,
        G: GraphLike,
        model: ModelLike | Ensemble | None,
        statistics: Statistics,
        weight: str | None,
        options: Mapping[str, Any],
        share: float | None = None,
        node_attr: Any = None,
        edge_attr: str | None = None,
    ) -> Comparison:
        """Look up the statistics and fit the model, from the arguments of `compare`."""
        if isinstance(model, Ensemble):  # its types need not be given again
            if node_attr is None and (types := model.network.node_types):
                node_attr = pd.Series(types.tolist(), model.network.index, name=types.name)
            if edge_attr is None and (types := model.network.link_types):
                edge_attr = types.name
        original, named = Network.from_graph(G, weight, node_attr, edge_attr), None
        if statistics is not None:
            named = named_statistics(statistics, G, weight, original, options)
        fit = _fitter(original, model, named, options, needs_weights=share is not None)
        ensemble = fit(original)
        network = as_modelled(original, ensemble)
        if share is not None:
            _check_share(share, network)
        if named is None:
            chosen = _defaults(G, weight, network, ensemble, options)
        else:
            _check_weights(named, network, ensemble)
            observed = backbone(network, share)
            chosen = [each.labelled(observed) for each in named]
        reordered = tuple(original.nodes) != tuple(network.nodes)
        return cls(network, ensemble, chosen, share, original.nodes if reordered else None, fit)

    def table(
        self, samples: int = 0, seed: Seed = None, exact: bool = True, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """The table of `compare`."""
        formulas = self._formulas(samples)
        if samples:
            tests = [group.test(n_jobs) for group in self._groups(samples, seed, exact)]
            labels = {name: own for part, _ in tests for name, own in part.items()}
            table = pd.concat([each for _, each in tests], ignore_index=True)
            table.attrs = max((each.attrs for _, each in tests), key=itemgetter("samples_needed"))
            table.insert(1, "expected", table["mean"])
        else:
            statistics = [each.labelled(self.network) for each in self.statistics]
            observed = np.concatenate([each.observed(self.network) for each in statistics])
            labels = {each.name: each.labels_on(self.network) for each in statistics}
            table = pd.DataFrame({"observed": observed, "expected": np.nan}, dtype=float)
            table.attrs = {"model": self.ensemble.model, "samples": 0}
        has_value, expected = table["observed"].notna().to_numpy(), np.array(table["expected"])
        for name, rows in slices_of(labels).items():
            if formulas[name] is not None:
                expected[rows] = formulas[name]
            if not samples and has_value[rows].any() and np.isnan(expected[rows]).all():
                caution(
                    f"The statistic {name!r} has no formula for its expected value. "
                    "Pass samples=500."
                )
        return self._in_order(table.assign(expected=expected), labels, axis=0)

    def null_distribution(
        self, samples: int, seed: Seed = None, exact: bool = True, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """The table of `null_distribution`."""
        width = sum(len(each.labels_on(self.network)) for each in self.statistics)
        if samples * width > MOST_NULL_VALUES:
            raise LimitError(
                f"{samples:,} samples of {width:,} values exceed the limit of {MOST_NULL_VALUES:,} "
                "values. Choose fewer statistics, or use compare, which keeps no sample."
            )
        labels: Labels = {}
        parts = []
        for group in self._groups(samples, seed, exact):
            own, runs = group.sampled_values(n_jobs)
            labels |= own
            parts.append(np.concatenate(runs))
        table = pd.DataFrame(np.hstack(parts), copy=False).rename_axis("sample")
        table = self._in_order(table, labels, axis=1)
        table.attrs = {"model": self.ensemble.model, "exact": group.samples.exact}
        return table

    def _formulas(self, samples: int) -> dict[str, Array | None]:
        """Each statistic's expected values, or None where the sample mean must stand in."""
        formulas: dict[str, Array | None] = dict.fromkeys(each.name for each in self.statistics)
        if self.share is not None or (samples and self.ensemble.sample_only):
            return formulas
        pairs = self.ensemble.expectation()
        for each in self.statistics:
            try:
                formulas[each.name] = each.expected(pairs)
            except LimitError:
                if not samples:
                    raise
        return formulas

    def _groups(self, count: int, seed: Seed, exact: bool) -> Iterator[_Group]:
        """The statistics, split by the samples that they need."""
        two_chains = self.share is None and implements(self.ensemble.sampler, HasLinkStep)
        groups: dict[tuple[bool, bool], list[ResolvedStatistic]] = {}
        for each in self.statistics:
            links_only = two_chains and not each.entry.weighted
            groups.setdefault((links_only, each.open_ended), []).append(each)
        # Each group starts alike, so that a statistic's samples do not depend on its company.
        first = as_rng(seed)
        rngs = [first, *(deepcopy(first) for _ in range(len(groups) - 1))]
        lay_out = partial(NullSamples.of, network=self.network, exact=exact, share=self.share)
        for ((links_only, _), group), rng in zip(groups.items(), rngs, strict=True):
            samples = lay_out(self.ensemble, count, rng, links_only=links_only)
            yield _Group([each.with_fixed_labels(samples.observed) for each in group], samples)

    def _in_order(self, table: pd.DataFrame, labels: Labels, axis: Literal[0, 1]) -> pd.DataFrame:
        """The table under its labels, with the statistics and the nodes in the user's order."""
        ordered = {each.name: list(labels[each.name]) for each in self.statistics}
        for each in self.statistics:
            if each.by_node and self.nodes is not None:
                ordered[each.name][: len(self.nodes)] = self.nodes
        table = table.set_axis(_index(labels), axis=axis)
        in_order = self.nodes is None and list(ordered) == list(labels)
        return table if in_order else table.reindex(_index(ordered), axis=axis)


class _Group(NamedTuple):
    """Statistics that share their samples. Either all of them are open-ended, or none is."""

    statistics: list[ResolvedStatistic]
    samples: NullSamples

    def test(self, n_jobs: int | None) -> tuple[Labels, pd.DataFrame]:
        """Each statistic's labels, and the columns of the test."""
        network = self.samples.observed
        if not self.statistics[0].open_ended:
            measures = {each.name: each.on_sample for each in self.statistics}
            table = monte_carlo_test(self.samples, measures, n_jobs, _workers_for(self.statistics))
            labels = {each.name: each.labels_on(network) for each in self.statistics}
        else:
            labels, runs = self.sampled_values(n_jobs)
            observed = {
                each.name: np.array([values.get(label, 0) for label in labels[each.name]], float)
                for each in self.statistics
                for values in [each.by_label(network)]
            }
            table = rank_test(self.samples, observed, lambda apply: [apply(iter(r)) for r in runs])
        return labels, table

    def sampled_values(self, n_jobs: int | None) -> tuple[Labels, list[Array]]:
        """Each statistic's labels, and for each run of samples a table with all the values."""
        network, workers = self.samples.observed, _workers_for(self.statistics)
        runs = self.samples.map_runs(partial(_values, self.statistics), list, n_jobs, workers)
        labels: Labels = {each.name: each.labels_on(network) for each in self.statistics}
        if not self.statistics[0].open_ended:
            return labels, [np.array(list(map(np.concatenate, run)), float) for run in runs]
        for column, name in enumerate(labels):  # a sample may have labels that the network lacks
            sampled = (row[column] or () for row in chain.from_iterable(runs))
            labels[name] = list(dict.fromkeys(chain(labels[name], *sampled)))
        return labels, [np.array([_filled(row, labels) for row in run], float) for run in runs]


def _workers_for(statistics: Iterable[ResolvedStatistic]) -> Workers:
    """Plain functions hold Python's global lock, so they need processes."""
    return "processes" if any(each.is_plain for each in statistics) else "threads"


def _values(statistics: Sequence[ResolvedStatistic], sample: Network) -> list[Any]:
    return [each.on_sample(sample, by_label=each.open_ended) for each in statistics]


def _filled(row: Sequence[Mapping[Hashable, Any] | None], labels: Labels) -> list[Any]:
    """One sample's values in a flat list. A missing label counts as 0."""
    return [
        np.nan if values is None else values.get(label, 0)
        for values, own in zip(row, labels.values(), strict=True)
        for label in own
    ]


def with_names(statistics: Statistics) -> list[tuple[str | None, StatisticLike]]:
    """One or several statistics, each with the name that the user gave it, if any."""
    if isinstance(statistics, Mapping):
        return [(str(name), each) for name, each in statistics.items()]
    if isinstance(statistics, str) or not isinstance(statistics, Iterable):
        statistics = [statistics] if statistics else []
    return [(None, each) for each in dict.fromkeys(statistics)]


def named_statistics(
    statistics: Statistics,
    G: GraphLike,
    weight: str | None,
    network: Network,
    options: Mapping[str, Any],
) -> list[ResolvedStatistic]:
    """Look the statistics up, each under a name of its own. `network` is `G`, converted."""
    chosen: dict[str, ResolvedStatistic] = {}
    for name, each in with_names(statistics):
        resolved = look_up(each, network, options)
        name = name or resolved.name
        if name in chosen:  # two lambdas
            name = f"{name} {len(chosen) + 1}"
        chosen[name] = for_graph(resolved.renamed(name), G, weight, network)
    if not chosen:
        raise InputError("Name at least one statistic, or pass statistics=None for all.")
    return list(chosen.values())


def _defaults(
    G: GraphLike,
    weight: str | None,
    network: Network,
    ensemble: Ensemble,
    options: Mapping[str, Any],
) -> list[ResolvedStatistic]:
    """All statistics of single nodes that suit. A broken one is left out, with a caution."""

    def find(name: str) -> ResolvedStatistic:
        resolved = look_up(name, network, options)
        return for_graph(resolved, G, weight if network.weighted else None, network).labelled(
            network
        )

    names = [
        entry.name
        for entry in registry.statistics.entries(network)
        if entry.labels is None
        and not entry.on_request
        and entry.weighted <= ensemble.entry.weighted
        and has_needs(entry, options)
    ]
    resolved = each_that_works("statistic", names, find).values()
    return [each for each in resolved if each.entry.labels is None]


def _fitter(
    example: Network,
    model: ModelLike | Ensemble | None,
    named: Sequence[ResolvedStatistic] | None,
    options: Mapping[str, Any],
    needs_weights: bool,
) -> Fit:
    """The fit for networks of the example's kind, which a worker can run without a registry.

    The model gets the options that it names, and those that no statistic takes. If none is
    `named`, any statistic of single nodes may take them.
    """
    if named is None:
        entries = registry.statistics.entries(example)
        entries = [each for each in entries if each.labels is None and not each.on_request]
    else:
        entries = [resolved.entry for resolved in named]
        needs_weights = needs_weights or any(entry.weighted for entry in entries)
    taken = {name for entry in entries for name in entry.option_names}
    left = {name: value for name, value in options.items() if name not in taken}
    if isinstance(model, Ensemble):
        return lambda network: as_ensemble(network, model, **left)
    purpose: Purpose = "weights" if needs_weights and example.weighted else "degrees"
    resolved = find_model(model, example, purpose)
    shared = {name: options[name] for name in resolved.keywords if name in options}
    return partial(resolved.fit, **left | shared)


def _check_share(share: float, network: Network) -> None:
    check_number(share, "share", above=0, most=1)
    if not network.weighted:
        raise InputError(
            "share= cuts by weight, so it needs a graph with weights and a model of weights. "
            f"These are such models: {_weighted_models(network)}."
        )


def _check_weights(
    chosen: Iterable[ResolvedStatistic], network: Network, ensemble: Ensemble
) -> None:
    for resolved in chosen:
        if resolved.entry.weighted and not ensemble.entry.weighted:
            problem = (
                f"The statistic {resolved.name!r} reads weights, and the model {ensemble.model!r} "
                f"has none. These do: {_weighted_models(network)}."
            )
            if resolved.is_plain:
                raise InputError(f"{problem} Name one, or pass weight=None to ignore the weights.")
            raise UnsupportedError(problem)


def _weighted_models(network: Network) -> str:
    return ", ".join(each.name for each in registry.null_models.entries(network) if each.weighted)


def _index(labels: Mapping[str, Sequence[Hashable]]) -> pd.MultiIndex:
    """(statistic, node), built from codes so that tuples and mixed types stay as they are."""
    flat = np.fromiter(chain.from_iterable(labels.values()), object)
    node_codes, nodes = pd.factorize(flat)
    name_codes = np.repeat(np.arange(len(labels)), [len(each) for each in labels.values()])
    levels = [list(labels), label_index(nodes)]
    return pd.MultiIndex(levels, [name_codes, node_codes], names=["statistic", "node"])
