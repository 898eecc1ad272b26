"""What the five checks share: stating a rule, and finding the smallest case that breaks it."""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

import cloudpickle
import hypothesis
import numpy as np
from hypothesis import strategies as st

from nxtrade.errors import NxtradeError
from nxtrade.kit import Entry, Network, Rng
from nxtrade.registry import Registry

T = TypeVar("T")
Case = tuple[Any, ...]

_SETTINGS = hypothesis.settings(
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    suppress_health_check=list(hypothesis.HealthCheck),
)


class ContractError(NxtradeError, AssertionError):
    """A plugin broke a rule of its contract."""


def resolve(registry: Registry[T], method: Any, facts: dict[str, Any]) -> tuple[Entry, T]:
    """The entry and the object for a name, an entry or an unregistered method."""
    return registry.find(replace(registry.find(method)[0], **facts))


def numbers_for(entry: Entry, network: Network) -> dict[str, Any]:
    """A positive number by node for each option that the method needs."""
    numbers = {node: 1.0 + i % 3 for i, node in enumerate(network.nodes)}
    return dict.fromkeys(entry.needs, numbers)


def hold(
    entry: Entry, rules: Callable[..., None], examples: int, *cases: st.SearchStrategy
) -> None:
    """Try `rules` on drawn cases, the same ones each time, and shrink the first that fails."""
    try:
        failures = _failures(rules, st.tuples(*cases), examples)
    except hypothesis.errors.Unsatisfiable:
        raise ContractError(f"{entry.name!r} breaks a rule: it must take some input.") from None
    if not failures:  # hypothesis may have drawn only tiny, empty and complete graphs
        with suppress(hypothesis.errors.Unsatisfiable):
            failures = _failures(rules, st.tuples(*cases).filter(_is_typical), 1 + examples // 5)
    if not failures:
        return
    while failures:  # hypothesis can stop a node short of the smallest graph
        (case, error), failures = failures[-1], []
        if smaller := list(_less_a_node(case)):
            with suppress(hypothesis.errors.Unsatisfiable):
                failures = _failures(rules, st.sampled_from(smaller), len(smaller))
    crash = f"it must not fail, but raised {type(error).__name__}: {error}"
    rule = error if isinstance(error, ContractError) else crash
    shown = "\n  ".join(map(_describe, case))
    message = f"{entry.name!r} breaks a rule: {rule}.\nSmallest case:\n  {shown}"
    raise ContractError(message) from error


def require_some(
    entry: Entry, holds: Callable[[Network], bool], cases: st.SearchStrategy[Network], rule: str
) -> None:
    """For a rule that a method need not show on every network, but must show on one."""
    settings = hypothesis.settings(_SETTINGS, max_examples=200, phases=[hypothesis.Phase.generate])
    try:
        hypothesis.find(cases, holds, settings=settings)
    except (hypothesis.errors.NoSuchExample, hypothesis.errors.Unsatisfiable):
        raise ContractError(f"{entry.name!r} breaks a rule: {rule}.") from None


def _failures(
    rules: Callable[..., None], cases: st.SearchStrategy[Case], examples: int
) -> list[tuple[Case, Exception]]:
    """The cases that broke a rule, the smallest last."""
    failures = []

    @hypothesis.settings(_SETTINGS, max_examples=examples)
    @hypothesis.given(cases)
    def search(case: Case) -> None:
        try:
            with _global_state_kept():
                rules(*case)
        except hypothesis.errors.HypothesisException:
            raise
        except Exception as error:
            failures.append((case, error))
            raise ContractError from error

    try:
        search()
    except (ContractError, hypothesis.errors.Flaky):  # an unseeded method fails only at times
        if not failures:
            raise
    return failures


def _is_typical(case: Case) -> bool:
    first = case[0]
    if not isinstance(first, Network):
        return True
    return first.n_nodes >= 5 and 0.2 < first.n_links / max(first.n_pairs, 1) < 0.8


def _less_a_node(case: Case) -> Iterator[Case]:
    """The case without each node in turn. The other nodes move up to take the first labels."""
    for place, network in enumerate(case):
        if isinstance(network, Network) and network.n_nodes > 1:
            for node in network.nodes:
                G = network.to_graph()
                G.remove_node(node)
                smaller = replace(Network.from_graph(G), nodes=network.nodes[:-1])
                yield *case[:place], smaller, *case[place + 1 :]


def require(holds: Any, rule: str) -> None:
    if not np.all(holds):
        raise ContractError(rule)


def close(first: Any, second: Any) -> bool:
    """Equal but for rounding, with NaN in the same places."""
    same_shape = np.shape(first) == np.shape(second)
    return same_shape and np.allclose(first, second, rtol=1e-6, atol=1e-6, equal_nan=True)


def shuffled(network: Network) -> tuple[Network, list[int]]:
    """The network in another node order, and each of its nodes' old positions."""
    n = network.n_nodes
    order = np.roll(np.random.default_rng(network.n_links).permutation(n), 1).tolist()
    order = order[::-1] if order == sorted(order) else order
    return network.reordered([network.nodes[old] for old in order]), order


def renamed(network: Network) -> Network:
    return replace(network, nodes=[f"node {i}" for i in range(network.n_nodes)])


def sent_to_worker(thing: T) -> T:
    try:
        return pickle.loads(cloudpickle.dumps(thing))
    except Exception as error:
        raise ContractError(f"it must survive pickling, to reach a worker ({error})") from error


def require_seeded_draw(draw: Callable[[Rng], Network], n: int, directed: bool) -> Network:
    """The rules for anything that makes a random network. Returns one."""
    network, again = draw(np.random.default_rng(1)), draw(np.random.default_rng(1))
    require(isinstance(network, Network), "it must make a Network")
    require(network.n_nodes == n, "a network that it makes must have all the nodes")
    require(network.directed == directed, "a network that it makes must be of the right kind")
    clean = Network.from_matrix(network.to_matrix(weighted=True), directed)
    require(
        np.array_equal(clean.indices, network.indices),
        "its rows must be sorted, without loops, repeats or zero weights (use Network.from_arcs)",
    )
    differences = network.to_matrix(weighted=True) != again.to_matrix(weighted=True)
    require(differences.nnz == 0, "equal seeds must give equal networks")
    return network


@contextmanager
def _global_state_kept() -> Iterator[None]:
    def state() -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = state()
    yield
    require(state() == before, "it must leave the global random state alone")


def _describe(case: object) -> str:
    if not isinstance(case, Network):
        return repr(case)
    G = case.to_graph()
    edges = list(G.edges(data="weight") if case.weighted else G.edges)
    return f"{type(G).__name__} with nodes {list(G)} and edges {edges}"
