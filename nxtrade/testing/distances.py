"""The contract of a distance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from nxtrade import registry
from nxtrade.distances.matrices import ResolvedDistance
from nxtrade.kit import Network
from nxtrade.registry.options import named_by
from nxtrade.testing.rules import close, hold, renamed, require, resolve, sent_to_worker, shuffled
from nxtrade.testing.strategies import networks


def check_distance(
    distance: Any,
    *,
    given: Callable[[Network], dict[str, Any]] | None = None,
    graphs: st.SearchStrategy | None = None,
    examples: int = 50,
    **facts: Any,
) -> None:
    """Check that a distance keeps its contract.

    It is finite, not negative, zero from a graph to itself, and symmetric. It is the same in any
    node order, under any labels unless it matches nodes by name, and alone or in a matrix. It
    ignores weights unless it declares them.

    `given` makes its options for the first network. For a distance that takes only some graphs,
    `graphs` is a strategy that draws them.

    Returns:
        None. A broken rule raises a `ContractError`, which shows the smallest case.

    See Also:
        `kit.Distance`: the contract.

    Examples:
        >>> check_distance(lambda G, H: abs(len(G) - len(H)), examples=10)
    """
    entry, method = resolve(registry.distances, distance, facts)

    def rules(first: Network, second: Network) -> None:
        found = ResolvedDistance.of(entry, method, given(first) if given else {})
        compare = partial(found.method.compare, **named_by(found.method.compare, found.options))

        def between(first: Network, second: Network) -> float:
            return compare(found.signature(first), found.signature(second))

        value = between(first, second)
        require(np.isfinite(value) and value >= 0, "it must be finite and not negative")
        require(close(between(first, first), 0), "it must be zero from a graph to itself")
        require(close(between(second, first), value), "it must be symmetric")
        other, _ = shuffled(first)
        require(close(between(other, second), value), "the order of the nodes must not matter")
        if not entry.matches_nodes:
            rule = "it must ignore labels, or declare matches_nodes=True"
            require(close(between(renamed(first), second), value), rule)
        if not entry.weighted:
            rule = "it must ignore weights, or declare weighted=True"
            require(close(between(replace(first, weights=None), second), value), rule)

        worker = sent_to_worker(found)
        signatures = [sent_to_worker(worker.signature(each)) for each in (first, second)]
        reused = [compare(*signatures) for _ in range(2)]
        rule = "signatures must give the same when they are reused, alone or in a matrix"
        require(close(reused, [value] * 2), rule)
        matrix = worker.between([worker.signature(each) for each in (first, second, first)])
        require(close(matrix, [value, 0, value]), rule)

    kinds = st.booleans() if entry.directed is None else st.just(entry.directed)
    network = st.shared(kinds).flatmap(lambda directed: networks(directed, weighted=True))
    if graphs is not None:
        network = graphs.map(Network.from_graph)
    network = network.filter(entry.takes)
    hold(entry, rules, examples, network, network)
