"""Verdicts on each node's participation in a motif."""

import numpy as np
from harness import LEVEL, Row
from rows_significance import by_degrees, compared, departs, with_real_degrees

import nxtrade as nt


def chosen(network):
    return np.argsort(abs(network.out_degrees - 15))[:5]


def with_closed_loops(network, rng):
    """Five nodes with about 15 targets link a third of the pairs among them."""
    A = network.to_matrix().toarray()
    for node in chosen(network):
        among = np.ix_(*[np.flatnonzero(A[node])] * 2)
        A[among] += np.triu(rng.random(A[among].shape) < 1 / 3, 1) * (1 - A[among].T)
    return nt.Network.from_matrix(A, weight=None)


def each_node(rng, planted):
    network = nt.Network.from_graph(by_degrees(rng, (60, -2.2)))
    if not planted:
        return departs(network, "rcm", "participation", rng, samples=79)
    table = compared(with_closed_loops(network, rng), "rcm", "participation", rng, 79)
    return table["p"].to_numpy()[chosen(network)] < LEVEL


def any_neuron(rng, planted):
    network = with_real_degrees("celegans", rng)
    network = with_closed_loops(network, rng) if planted else network
    return (compared(network, "rcm", "participation", rng, 300).q < LEVEL).any()


PLANTED = "5 nodes with about 15 targets, a third of whose pairs get an arc"
ROWS = [
    Row(
        "A node's feed-forward loops",
        "dbcm, 60 nodes",
        f"{PLANTED}; the power is that at these nodes",
        each_node,
        100,
        may_be_low=True,
    ),
    Row(
        "Any node's feed-forward loops at q < 0.05",
        "the degrees of C. elegans, with independent arcs",
        PLANTED,
        any_neuron,
        40,
        placebo=True,
    ),
]
