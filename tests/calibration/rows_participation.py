"""Verdicts on each node's participation in a motif."""

from functools import partial

import numpy as np
from harness import LEVEL, Row
from rows_significance import by_degrees, compared, departs, with_real_degrees

import nxtrade as nt


def simulated(rng):
    return nt.Network.from_graph(by_degrees(rng, (60, -2.2)))


def chosen(network):
    return np.argsort(abs(network.out_degrees - 15))[:5]


def with_closed_loops(network, rng, planted):
    """The chosen nodes' targets get an arc in a third of their pairs."""
    A = network.to_matrix().toarray()
    for node in chosen(network):
        among = np.ix_(*[np.flatnonzero(A[node])] * 2)
        A[among] += np.triu(rng.random(A[among].shape) < planted / 3, 1) * (1 - A[among].T)
    return nt.Network.from_matrix(A, weight=None)


def each_node(draw, rng, planted):
    network = draw(rng)
    if not planted:
        return departs(network, "rcm", "participation", rng, samples=79)
    table = compared(with_closed_loops(network, rng, planted), "rcm", "participation", rng, 79)
    return table["p"].to_numpy()[chosen(network)] < LEVEL


def any_node(rng, planted):
    network = with_closed_loops(simulated(rng), rng, planted) if planted else simulated(rng)
    return (compared(network, "rcm", "participation", rng, 1000).q < LEVEL).any()


EACH, SIMULATED = "A node's feed-forward loops", "dbcm, 60 nodes"
CLOSED_LOOPS = "5 nodes with about 15 targets, a third of whose pairs get an arc"
AT_THESE = f"{CLOSED_LOOPS}; the power is that at these nodes"
ROWS = [
    Row(EACH, SIMULATED, AT_THESE, partial(each_node, simulated), 100, may_be_low=True),
    Row(
        EACH,
        "the degrees of C. elegans, with independent arcs",
        AT_THESE,
        partial(each_node, partial(with_real_degrees, "celegans")),
        100,
        placebo=True,
    ),
    Row(
        "Any node's loops at q < 0.05",
        SIMULATED,
        CLOSED_LOOPS,
        any_node,
        25,
        may_be_low=True,
        no_power=True,
    ),
]
