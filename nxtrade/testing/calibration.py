"""Whether a model's tests reject as often as they say, on data from that very model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import GraphKindError, InputError
from nxtrade.kit import Array, Groups, Network, Rng
from nxtrade.network import GraphLike
from nxtrade.nulls.comparison import Comparison, named_statistics
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ResolvedModel
from nxtrade.nulls.monte_carlo import excess_over
from nxtrade.nulls.sampling import as_modelled, backbone
from nxtrade.nulls.statistics import ResolvedStatistic, StatisticLike
from nxtrade.parallel.batch import run_batch
from nxtrade.testing.null_models import chain_moves
from nxtrade.testing.rules import ContractError, numbers_for, resolve

T = TypeVar("T")

_LEAST, _MOST = 0.025, 0.075
_STANDARD_ERRORS = 3.2
# The mean squared difference between two ranks of one value. Unrelated ranks have 1/6, and those of
# a sound test have at most 1/60 with 19 samples.
_MOST_DISAGREEMENT = 0.07
_SHAPES = {"sparse": (90, 0.04), "dense": (36, 0.5)}  # nodes, and the share of pairs linked


def check_calibration(
    model: Any,
    statistics: StatisticLike | Iterable[StatisticLike] | None = None,
    *,
    exact: bool = True,
    share: float | None = None,
    given: Callable[[Network], dict[str, Any]] | None = None,
    graphs: Mapping[str, GraphLike] | Iterable[GraphLike] | None = None,
    runs: int = 150,
    samples: int = 39,
    seed: Seed = 0,
    **facts: Any,
) -> pd.DataFrame:
    """Check that `compare` rejects a true model in 5% of its tests: draw, fit again, test.

    Args:
        model: A null model, as in `check_null_model`.
        statistics: As in `compare`. By default, all that fit the model and need no option.
        exact: As in `compare`.
        share: As in `compare`.
        given: Makes the options of the model and the statistics, for a network.
        graphs: The true model is fitted to each of these. By default they are a sparse and a dense
            simulated graph with unequal degrees, of the first kind that the model and the
            statistics take: directed, undirected or two-mode.
        runs: How many networks are drawn from each true model, and tested.
        samples: The samples of each test.
        seed: An int or a numpy Generator.
        **facts: The fields of the model's entry.

    Returns:
        A table by (graph, statistic), with the `size` and its standard `error`, and the `lean`.
        The size is the share of tests that reject at 5%, with ties split. The lean is the observed
        value's mean rank among the samples, from −0.5 to 0.5, for the label where it is largest.
        Values that the model fixes are left out.

    Raises:
        ContractError: If a size lies outside 2.5% to 7.5%, or a lean away from 0, by more than
            chance explains, or if the model's chain never moves. A test that ignores the data can
            have the right size. So with at least 30 runs and 19 samples, a third of the networks
            (40 at most) are tested twice, and the two tests must give similar ranks.

    See Also:
        check_null_model: The rules that hold on each single network.

    Examples:
        >>> check_calibration("rewiring", "reciprocity", runs=5).columns.tolist()
        ['size', 'error', 'lean']
    """
    check_count(runs, "runs", 2)
    check_count(samples, "samples", 1)
    found, rng = ResolvedModel(*resolve(registry.null_models, model, facts)), as_rng(seed)
    if isinstance(statistics, Iterator):
        statistics = list(statistics)  # each graph reads them
    prepare = partial(_prepare, found, statistics, given or partial(numbers_for, found.entry))
    cases: dict[Any, Case]
    if graphs is None:
        cases = {name: _first_that_fits(prepare, *shape) for name, shape in _SHAPES.items()}
    else:
        several = [graphs] if isinstance(graphs, nx.Graph | Network) else graphs
        named = several.items() if isinstance(several, Mapping) else enumerate(several)
        cases = {name: prepare(Network.from_graph(G)) for name, G in named}

    if exact and not any(chain_moves(truth) for truth, *_ in cases.values()):
        raise ContractError(
            f"{found.entry.name!r} breaks a rule: its step must change the network."
        )
    retests = min(runs // 3, 40) if runs >= 30 and samples >= 19 else 0
    rows, faults = {}, []
    for graph, (truth, keywords, chosen) in cases.items():
        test = partial(_test, found, keywords, chosen, samples, exact, share)
        repeats = {run: 2 if run < retests else 1 for run in range(runs)}
        done = run_batch(partial(_run, truth, test), repeats, "Testing", seed=rng, keep_going=False)
        for each in chosen:
            name = each.entry.name
            ranks = [[ranks[name] for ranks in run] for run in done.values()]
            if row := _summary([run[0] for run in ranks], each.entry.labels is None):
                rows[graph, name] = row
                if fault := _fault(*row, runs) or _disagreement(ranks[:retests]):
                    faults.append(f"{name} on the graph {graph!r} {fault}")
    if faults:
        raise ContractError(
            f"{found.entry.name!r} breaks a rule: its tests must be calibrated. Tests need samples "
            "that keep its constraints exactly (kit.Reversible).\n  " + "\n  ".join(faults)
        )
    index = pd.MultiIndex.from_tuples(rows, names=["graph", "statistic"])
    return pd.DataFrame(list(rows.values()), index, ["size", "error", "lean"])


def simulated_network(n: int, density: float, kind: str, rng: Rng) -> Network:
    """A "directed", "undirected" or "two-mode" network with unequal degrees and whole weights."""
    out, into = rng.normal(size=(2, n))
    into = (out + into) / np.sqrt(2) if kind == "directed" else out
    shared, own = rng.logistic(size=(2, n, n))
    shared = np.triu(shared) + np.triu(shared).T
    noise = np.where(rng.random((n, n)) < 0.5, own, shared) if kind == "directed" else shared
    groups = Groups.of_sides(np.arange(n) % 2) if kind == "two-mode" else Groups.all_open(n)
    is_open = groups.open[np.ix_(groups.of, groups.of)] & ~np.eye(n, dtype=bool)
    pull = 1.2 * np.add.outer(out, into) + noise
    linked = is_open & (pull > np.quantile(pull[is_open], 1 - density))
    weights = np.ceil(np.exp(5 + np.add.outer(out, into) / 2 + rng.normal(size=(n, n))))
    sources, targets = np.nonzero(linked if kind == "directed" else np.triu(linked))
    network = Network.from_arcs(sources, targets, n, weights[sources, targets], kind == "directed")
    return replace(network, groups=groups) if kind == "two-mode" else network


Case = tuple[Ensemble, dict[str, Any], Sequence[ResolvedStatistic]]


def _first_that_fits(prepare: Callable[[Network], Case], n: int, density: float) -> Case:
    refusals = []
    for kind in "directed", "undirected", "two-mode":
        try:
            return prepare(simulated_network(n, density, kind, np.random.default_rng(1)))
        except GraphKindError as error:
            refusals.append(error)
    raise InputError(f"No simulated graph suits, so pass graphs=. {refusals[0]}")


def _prepare(
    found: ResolvedModel, statistics: Any, given: Callable[[Network], dict], network: Network
) -> Case:
    """The true model, its keywords, and the statistics."""
    options = given(network)
    keywords = {name: value for name, value in options.items() if name in found.keywords}
    truth = found.fit(network, **keywords)
    if statistics is None:
        entries = registry.statistics.entries(network)
        fitting = [each for each in entries if each.weighted <= found.entry.weighted]
        statistics = [each.name for each in fitting if set(each.needs) <= set(options)]
    network = as_modelled(truth.network, truth)
    chosen = named_statistics(statistics, network, "weight", network, options)
    return truth, keywords, [each.labelled(network) for each in chosen]


def _run(truth: Ensemble, test: Callable[[Network, Rng], T], repeats: int, rng: Rng) -> list[T]:
    """Independent tests of one draw from the true model."""
    drawn = truth.draw(rng)
    return [test(drawn, rng) for _ in range(repeats)]


def _test(
    found: ResolvedModel,
    keywords: dict[str, Any],
    statistics: Sequence[ResolvedStatistic],
    samples: int,
    exact: bool,
    share: float | None,
    drawn: Network,
    rng: Rng,
) -> dict[str, dict[Any, Array]]:
    """The ranks of the observed values among the samples, by statistic and label."""
    ensemble = found.fit(drawn, **keywords)
    network = as_modelled(ensemble.network, ensemble)
    sampled = Comparison(network, ensemble, statistics, share).null_distribution(
        samples, rng, exact
    )
    tested, ranks = backbone(network, share), {}
    for each in (each.labelled(tested) for each in statistics):
        observed = dict(zip(each.labels_on(tested), each.observed(tested), strict=True))
        table = sampled[each.name]
        values = np.array([observed.get(label, 0) for label in table], float)
        ranks[each.name] = dict(zip(table, _ranks(table.to_numpy(), values), strict=True))
    return ranks


def _ranks(sampled: Array, observed: Array) -> Array:
    """For each value, the range of its rank among the samples, from 0 to 1. NaN if all tie."""
    excess = excess_over(observed, sampled)
    count, below, above = (each.sum(axis=0) for each in (~np.isnan(excess), excess < 0, excess > 0))
    varies = np.isfinite(observed) & (below + above > 0)
    return np.where(varies, np.array([below, count - above + 1]) / (count + 1), np.nan).T


def _summary(runs: list[dict[Any, Array]], by_node: bool) -> tuple[float, float, float] | None:
    """The size, its error and the lean, or None if no value varies."""
    labels = list(dict.fromkeys(label for run in runs for label in run))
    ranks = np.array([[run.get(label, [np.nan] * 2) for label in labels] for run in runs])
    low, high = ranks.reshape(len(runs), len(labels), 2).transpose(2, 0, 1)
    tests = np.isfinite(low).sum(axis=1)
    if not tests.any():
        return None
    accepted = np.minimum(high, 1 - LEVEL / 2) - np.maximum(low, LEVEL / 2)
    rejected = np.nansum(1 - accepted.clip(0) / (high - low), axis=1)
    size = rejected.sum() / tests.sum()
    # The tests on one network are not independent, so the error is taken over runs.
    error = np.linalg.norm(rejected - size * tests) / tests.sum()
    leans = np.nan_to_num((low + high - 1) / 2).mean(axis=0)
    return size, error, leans.mean() if by_node else leans[np.abs(leans).argmax()]


def _disagreement(runs: list[list[dict[Any, Array]]]) -> str | None:
    """A fault if two tests of one network rank its values as if by tossing a coin."""
    differences = np.array(
        [
            np.mean(one[label] - other[label])
            for one, other in runs
            for label in one
            if label in other
        ]
    )
    squares = differences[np.isfinite(differences)] ** 2
    if len(squares) >= 10 and squares.mean() > _MOST_DISAGREEMENT:
        return "gets unrelated ranks from two tests of one network, so its p ignores the data."
    return None


def _fault(size: float, error: float, lean: float, runs: int) -> str | None:
    widest = np.sqrt(LEVEL * (1 - LEVEL) / runs)  # if all the tests of a run agree
    if size < LEVEL:  # few rejections also make their error look small
        error = min(error * np.sqrt(LEVEL / size), widest) if size else widest
    if not _LEAST <= size <= _MOST and abs(size - LEVEL) > _STANDARD_ERRORS * error:
        return f"is rejected in {size:.1%} of tests at {LEVEL:.0%}."
    if abs(lean) > max(0.1, 4.5 / np.sqrt(12 * runs)):
        return f"lies above {0.5 + lean:.0%} of its samples on average, and not half."
    return None
