"""The contract of a null model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import hypothesis
import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy import stats

from nxtrade import registry
from nxtrade.errors import GraphKindError, InputError, UnsupportedError
from nxtrade.kit import Array, Network, Rng
from nxtrade.nulls.ensemble import Ensemble, chain_states, labelled_like
from nxtrade.nulls.fitting import ResolvedModel
from nxtrade.registry.adapters import PlainModel
from nxtrade.testing import strategies
from nxtrade.testing.rules import (
    close,
    hold,
    numbers_for,
    require,
    require_seeded_draw,
    require_some,
    resolve,
    sent_to_worker,
    shuffled,
)
from nxtrade.testing.strategies import networks_for

_DRAWS = 100
_STEPS = 10
_BY_CHANCE = 1e-9


def check_null_model(
    model: Any,
    *,
    given: Callable[[Network], dict[str, Any]] | None = None,
    graphs: st.SearchStrategy | None = None,
    examples: int = 30,
    **facts: Any,
) -> None:
    """Check that a null model keeps its contract.

    Its draws are seeded, simple, and on all the nodes. It keeps what its entry says. Unless it is
    `sample_only`, its probabilities are valid, agree with its draws, and are the same in any node
    order. Its chain, if it has one, is seeded, keeps exactly what it declares, and changes at
    least one network. It may refuse a network with an `InputError`.

    `given` makes the model's keywords for a network. By default, each one that it `needs` is a
    positive number by node. For a model that takes only some graphs, `graphs` is a strategy that
    draws them; two-mode ones are tried without it.

    Returns:
        None. A broken rule raises a `ContractError`, which shows the smallest case.

    See Also:
        `check_calibration`: whether its tests hold their level.

    Examples:
        >>> check_null_model("dbcm", examples=5)
    """
    found = ResolvedModel(*resolve(registry.null_models, model, facts))
    entry = found.entry

    options_for = given or partial(numbers_for, entry)

    def rules(network: Network) -> None:
        keywords = options_for(network)
        try:
            ensemble = sent_to_worker(found.fit(network, **keywords))
        except InputError:
            hypothesis.reject()
        except UnsupportedError as error:
            require(False, f"it must not link structural zeros (Network.groups). {error}")
        require(
            entry.sample_only == ensemble.sample_only or isinstance(found.method, PlainModel),
            "it must give a PairLaw, or declare sample_only=True",
        )
        drawn = require_seeded_draw(ensemble.sampler.draw, network.n_nodes, network.directed)
        require(drawn.weighted == entry.weighted, "it must draw weights just if weighted=True")
        rng = np.random.default_rng(2)
        draws = [ensemble.draw(rng) for _ in range(_DRAWS)]
        for name in entry.keeps:
            require(_keeps(name, ensemble, draws), f"it must keep {name}, as it declares")
        if step := ensemble.chain():
            _require_exact_step(ensemble, step)
        if not ensemble.sample_only:
            p = _require_valid_distribution(ensemble, draws)
            other, order = shuffled(network if entry.weighted else replace(network, weights=None))
            require(
                close(found.fit(other, **keywords).probabilities(), p[np.ix_(order, order)]),
                "the order of the nodes, and weights that it does not declare, must not matter",
            )

    cases = networks_for(entry, graphs, max_nodes=7)
    if graphs is None and entry.accepts is None and not _takes_one_mode(found):
        cases = networks_for(entry, strategies.graphs(entry.directed, True, 2, 7, two_mode=True))
    hold(entry, rules, examples, cases)

    def moves(links_only: bool, network: Network) -> bool:
        try:
            return chain_moves(found.fit(network, **options_for(network)), links_only)
        except InputError:
            return False

    require_some(entry, partial(moves, False), cases, "its step must change some network")
    require_some(entry, partial(moves, True), cases, "its step_links must change some network")


def chain_moves(ensemble: Ensemble, links_only: bool = False) -> bool:
    """False if the model has a chain, and a few of its steps all leave the network as it is."""
    if (step := ensemble.chain(links_only)) is None:
        return True
    start = ensemble.network
    states = islice(chain_states(start, step, np.random.default_rng(0)), _STEPS)
    weighted = ensemble.entry.weighted and step == ensemble.chain()
    return any(
        (each.to_matrix(weighted) != start.to_matrix(weighted)).nnz
        or (start.link_types and not nx.utils.graphs_equal(each.to_graph(), start.to_graph()))
        for each in states
    )


def _takes_one_mode(found: ResolvedModel) -> bool:
    """False if the model refuses a triangle as the wrong kind of graph."""
    triangle = Network.from_arcs([0, 1, 2], [1, 2, 0], 3, [1, 2, 3], bool(found.entry.directed))
    try:
        found.fit(triangle, **numbers_for(found.entry, triangle))
    except Exception as error:
        return not isinstance(error, GraphKindError)
    return True


def _require_exact_step(ensemble: Ensemble, step: Callable[[Network, Rng], Network]) -> None:
    network = ensemble.network
    drawn = require_seeded_draw(partial(step, network), network.n_nodes, network.directed)
    require(network.pair_groups.are_open(*drawn.arcs()), "its step must not link structural zeros")
    drawn = labelled_like(network, drawn)
    for name in ensemble.entry.keeps:
        kept = close(_observed(name, drawn), _observed(name, network))
        require(kept, f"its step must keep {name} exactly")


def _observed(name: str, network: Network) -> Array:
    if name == "links":
        return np.array([network.n_links])
    return registry.statistics[name].observed(network)


def _keeps(name: str, ensemble: Ensemble, draws: list[Network]) -> bool:
    target = _observed(name, ensemble.network)
    if ensemble.sample_only:
        values = np.array([_observed(name, each) for each in draws])
        return bool(np.all(np.abs(values.mean(axis=0) - target) <= 0.7 * values.std(axis=0) + 1e-9))
    pairs = ensemble.expectation()
    if name == "links":
        return close([pairs.out_sum().sum() / (1 if pairs.directed else 2)], target)
    return close(registry.statistics[name].expected(pairs), target)  # type: ignore[attr-defined]


def _require_valid_distribution(ensemble: Ensemble, draws: list[Network]) -> Array:
    """Returns the probabilities."""
    pairs = ensemble.expectation()
    require(pairs.sizes > 0, "its classes must be numbered from 0 without gaps")
    p, mutual = pairs.by_node("arc"), pairs.by_node("mutual")
    require((p >= 0) & (p <= 1 + 1e-12), "its probabilities must lie between 0 and 1")
    require(pairs.directed or close(p, p.T), "an undirected model must be symmetric")
    last = slice(len(pairs.sizes) - 1, len(pairs.sizes))
    block, table = (ensemble.law.mean("arc", rows) for rows in (last, slice(0, last.stop)))
    require(close(block, table[last]), "mean must give just the rows that are asked for")
    require(not np.isnan(ensemble.log_likelihood), "its log-likelihood must not be NaN")

    weights = np.array([each.to_matrix(weighted=True).toarray() for each in draws])
    arcs = weights > 0
    for chance, seen, what in (p, arcs, "arc"), (mutual, arcs & arcs.transpose(0, 2, 1), "mutual"):
        count = stats.binom(len(draws), chance.clip(0, 1))
        tail = np.minimum(count.cdf(seen.sum(axis=0)), count.sf(seen.sum(axis=0) - 1))
        require(tail > _BY_CHANCE, f"its draws must agree with its mean of {what!r}")
    if ensemble.entry.weighted:
        for of, values in ("weight", weights), ("weight_cbrt", np.cbrt(weights)):
            totals, mean = values.sum(axis=(1, 2)), pairs.by_node(of).sum()  # type: ignore[arg-type]
            miss = abs(totals.mean() - mean)
            require(miss <= 0.7 * totals.std() + 1e-6, f"its draws must agree with its {of!r}")
    return p
