"""The contract of a generator."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import hypothesis
import numpy as np
from hypothesis import strategies as st

from nxtrade import registry
from nxtrade.errors import InputError
from nxtrade.testing.rules import hold, require, require_seeded_draw, resolve, sent_to_worker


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
