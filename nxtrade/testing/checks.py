"""The contracts of statistics, graphlet counters, distances and generators."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import hypothesis
import numpy as np
from hypothesis import strategies as st

from nxtrade import registry
from nxtrade.catalogue import Family
from nxtrade.distances.matrices import ResolvedDistance
from nxtrade.errors import InputError
from nxtrade.kit import (
    Array,
    Expectation,
    HasTotals,
    Moment,
    Network,
    Rng,
    Score,
    count_graphlets,
    count_orbits,
    implements,
)
from nxtrade.kit.orbits import families_of
from nxtrade.nulls.statistics import ResolvedStatistic, find_statistic
from nxtrade.registry.options import named_by
from nxtrade.testing.rules import (
    close,
    hold,
    numbers_for,
    renamed,
    require,
    require_seeded_draw,
    require_some,
    resolve,
    sent_to_worker,
    shuffled,
)
from nxtrade.testing.strategies import networks, networks_for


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


def check_graphlet_counter(
    counter: Any, *, examples: int = 50, graphs: st.SearchStrategy | None = None, **facts: Any
) -> None:
    """Check that a counter gives the enumerated counts in each of its families, in any node order.

    `graphs` is a hypothesis strategy, for a counter that takes only some graphs.

    Returns:
        None. A broken rule raises a `ContractError`, which shows the smallest case.

    See Also:
        `kit.GraphletCounter`: the contract.

    Examples:
        >>> check_graphlet_counter("enumeration", examples=3)
    """
    entry, method = resolve(registry.graphlet_counters, counter, facts)
    families = [each for each in families_of(method) if entry.takes(each.directed)]
    require(families, f"{entry.name!r} breaks a rule: it must declare a family.")
    kinds = {family.directed for family in families}

    def rules(network: Network) -> None:
        for family in families:
            if family.directed == network.directed and entry.takes(network):
                _check_family(sent_to_worker(method), network, family)

    cases = networks(kinds.pop() if len(kinds) == 1 else None) if graphs is None else graphs
    hold(entry, rules, examples, cases.map(Network.from_graph))


def _check_family(method: Any, network: Network, family: Family) -> None:
    def enumerated(graph: Network) -> Array:
        return count_orbits(graph, family.size, "enumeration", **family.keywords)

    counts, truth = method.count(network, family.size, **family.keywords), enumerated(network)
    rows = "links" if family.edges else "nodes"
    require(counts.shape == truth.shape, f"it must give a table of {rows} by orbits ({family})")
    require(counts.dtype == np.int64, "its counts must be int64")
    wrong = np.flatnonzero((counts != truth).any(axis=0))
    require(not wrong.size, f"its counts must equal enumeration's, at {wrong} of the {family} too")
    other, _ = shuffled(network)
    again = method.count(other, family.size, **family.keywords)
    require(again == enumerated(other), "the order of nodes must not matter")
    if implements(method, HasTotals) and not family.edges:
        totals = method.totals(network, family.size, **family.keywords)
        same = np.array_equal(totals, count_graphlets(truth, family=family))
        require(same, f"its totals must be those of its counts ({family})")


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


class Size(NamedTuple):
    n: int
    m: int


def check_generator(
    generator: Any,
    *,
    given: Callable[[int, int], dict[str, Any]] | None = None,
    examples: int = 50,
    **facts: Any,
) -> None:
    """Check that a generator keeps its contract.

    It makes a simple directed network of exactly n nodes and m arcs, the same for equal seeds, or
    refuses that size with an `InputError`. `given` makes its options for n and m.

    Returns:
        None. A broken rule raises a `ContractError`, which shows the smallest case.

    See Also:
        `kit.GraphGenerator`: the contract.

    Examples:
        >>> import networkx as nx
        >>> check_generator(lambda n, m, rng: nx.gnm_random_graph(n, m, rng, True), examples=10)
    """
    entry, method = resolve(registry.generators, generator, facts)

    def rules(size: Size) -> None:
        draw = partial(sent_to_worker(method).generate, *size, **given(*size) if given else {})
        try:
            draw(np.random.default_rng(1))
        except InputError:
            hypothesis.reject()
        network = require_seeded_draw(draw, size.n, True)
        require(network.n_links == size.m, "it must make exactly m arcs, or raise InputError")

    def sizes(n: int) -> st.SearchStrategy[Size]:
        return st.integers(0, n * (n - 1)).map(partial(Size, n))

    hold(entry, rules, examples, st.integers(1, 30).flatmap(sizes))
