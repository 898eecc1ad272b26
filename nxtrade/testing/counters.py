"""The contract of a graphlet counter."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from nxtrade import registry
from nxtrade.catalogue import Family
from nxtrade.kit import Array, HasTotals, Network, count_graphlets, count_orbits, implements
from nxtrade.kit.orbits import families_of
from nxtrade.testing.rules import hold, require, resolve, sent_to_worker, shuffled
from nxtrade.testing.strategies import networks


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
