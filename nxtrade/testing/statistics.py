"""The contract of a statistic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
    same in any node order and on a worker. It ignores weights unless it declares them. Under a
    model that allows only the network itself, `expected` equals `observed`.

    `given` makes its options for a network. For a statistic that takes only some graphs, `graphs`
    is a strategy that draws them.

    Examples:
        >>> check_statistic(lambda G: dict(G.degree), examples=10)
    """
    entry, _ = resolve(registry.statistics, statistic, facts)

    def rules(network: Network) -> None:
        found = find_statistic(
            entry, network, given(network) if given else numbers_for(entry, network)
        )

        def observed(network: Network, found: ResolvedStatistic = found) -> Array:
            if found.open_ended:
                return found.observed(network)
            return np.atleast_1d(found.method.observed(network, **found.options))

        values, count = observed(network), len(found.labels_on(network))
        require(values.shape == (count,), "it must give one value for each node or label")
        require(~np.isinf(values), "an undefined value must be NaN, not infinite")
        on_worker = observed(network.remembering(), sent_to_worker(found))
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

    hold(entry, rules, examples, networks_for(entry, graphs))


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
