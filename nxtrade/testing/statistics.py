"""The contract of a statistic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from nxtrade import registry
from nxtrade.kit import Array, Expectation, Moment, Network, Rng, Score
from nxtrade.nulls.statistics import ResolvedStatistic, find_statistic
from nxtrade.testing.rules import (
    close,
    hold,
    numbers_for,
    require,
    require_some,
    resolve,
    sent_to_worker,
    shuffled,
)
from nxtrade.testing.strategies import networks_for


def check_statistic(
    statistic: Any,
    *,
    given: Callable[[Network], dict[str, Any]] | None = None,
    graphs: st.SearchStrategy | None = None,
    examples: int = 50,
    **facts: Any,
) -> None:
    """Check that a statistic keeps its contract.

    It gives one value for each node or label, NaN and not infinity where it is undefined, and the
    same in any node order and on a worker. It reads weights if, and only if, it declares them.
    Under a model that allows only the network itself, `expected` equals `observed`.

    `given` makes its options for a network. For a statistic that takes only some graphs, `graphs`
    is a strategy that draws them.

    Returns:
        None. A broken rule raises a `ContractError`, which shows the smallest case.

    See Also:
        `kit.Statistic`: the contract.

    Examples:
        >>> check_statistic(lambda G: dict(G.degree), examples=10)
    """
    entry, _ = resolve(registry.statistics, statistic, facts)

    options_for = given or partial(numbers_for, entry)

    def rules(network: Network) -> None:
        found = find_statistic(entry, network, options_for(network))
        observed = partial(_observed, found)
        values, count = observed(network), len(found.labels_on(network))
        require(values.shape == (count,), "it must give one value for each node or label")
        require(~np.isinf(values), "an undefined value must be NaN, not infinite")
        on_worker = _observed(sent_to_worker(found), network.remembering())
        require(close(on_worker, values), "it must give the same values each time")
        other, order = shuffled(network)
        moved = values[order] if found.entry.labels is None else values
        require(close(observed(other), moved), "the order of the nodes must not matter")
        if not entry.weighted:
            binary = observed(replace(network, weights=None))
            require(close(binary, values), "it must ignore weights, or declare weighted=True")
        expected = found.expected(Expectation(_Certain(network), network))
        require(
            expected is None or close(np.atleast_1d(expected), values),
            "where every pair is certain, expected must equal observed",
        )

    def reads_weights(network: Network) -> bool:
        observed = partial(_observed, find_statistic(entry, network, options_for(network)))
        sources, targets = network.arcs()
        unequal = 1.0 + (sources + targets + sources * targets) % 7
        equal, *others = (
            observed(replace(network, weights=weights))
            for weights in (np.ones(len(unequal)), unequal, network.weights)
        )
        return not all(close(equal, each) for each in others)

    cases = networks_for(entry, graphs)
    hold(entry, rules, examples, cases)
    if entry.weighted:
        require_some(entry, reads_weights, cases, "it must read weights, as it has weighted=True")


def _observed(statistic: ResolvedStatistic, network: Network) -> Array:
    """The method's own values, without the repairs that `compare` makes."""
    if statistic.open_ended:
        return statistic.observed(network)
    return np.atleast_1d(statistic.method.observed(network, **statistic.options))


@dataclass(frozen=True)
class _Certain:
    """The `PairLaw` that allows one network only."""

    network: Network

    def classes(self) -> Array:
        return np.arange(self.network.n_nodes)

    def mean(self, of: Moment, rows: slice, /) -> Array:
        w = self.network.to_matrix(weighted=True).toarray()
        means = {"arc": w > 0, "mutual": w * w.T > 0, "weight": w, "weight_cbrt": np.cbrt(w)}
        return means[of][rows].astype(float)

    def draw(self, rng: Rng, /) -> Network:
        return self.network

    def score(self) -> Score:
        return Score(0, 0, 0)
