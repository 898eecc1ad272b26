"""Verdicts on motifs."""

from functools import partial

import numpy as np
from harness import LEVEL, Row
from rows_significance import ODDS, PULL, with_real_degrees
from rows_trade import REGIONS, THRESHOLD, above_a_threshold

import nxtrade as nt
from nxtrade._utils.significance import is_substantial
from nxtrade.errors import collect_cautions

N = 50


def network(rng, planted, directed):
    """Independent pairs, with hubs and a taste for mutual links."""
    out, into, both = rng.lognormal([[-1.7], [-1.3], [-1.8]], [[1.1], [0.4], [0.7]], (3, N))
    if directed:
        odds = [np.ones((N, N)), np.outer(out, into), np.outer(into, out), np.outer(both, both)]
    else:
        odds = [np.ones((N, N)), np.zeros((N, N)), np.zeros((N, N)), 2 * np.outer(out, out)]
    state = (rng.random((N, N)) * np.sum(odds, axis=0) > np.cumsum(odds, axis=0)).sum(axis=0)
    A = np.triu(state & 1, 1) + np.triu(state >> 1, 1).T
    if planted:
        for loop in (rng.choice(N, 3, replace=False) for _ in range(30 * planted)):
            A[np.ix_(loop, loop)] = np.triu(np.ones((3, 3)), 1)
    return nt.Network.from_matrix(A if directed else A | A.T, directed)


def table(size, directed, samples, rng, planted):
    with collect_cautions():
        return nt.motifs(network(rng, planted, directed), size, None, samples, rng, n_jobs=1)


def common_motifs(size, directed, rng, planted):
    """Rare ones tie too often for their p to reach the level."""
    return table(size, directed, 199, rng, planted).query("mean >= 20")["p"].to_numpy() <= LEVEL


def any_discovery(size, rng, planted):
    return (table(size, True, 1000, rng, planted)["q"] < LEVEL).any()


def any_on_real_degrees(rng, planted):
    with collect_cautions():
        found = nt.motifs(with_real_degrees("ecoli", rng, PULL * planted), 3, None, 300, rng)
    return (found["q"] < LEVEL).any()


def any_finding(rng, planted):
    with collect_cautions():
        found = nt.motifs(above_a_threshold(rng, planted), 3, None, 150, rng)
    return ((found["q"] < LEVEL) & is_substantial(found["observed"], found["mean"])).any()


DIRECTED, UNDIRECTED = f"rcm, {N} nodes with hubs", f"ubcm, {N} nodes with hubs"
PLANTED = "30 feed-forward loops, beside about 60 by chance"
ROWS = [
    Row(
        "A common motif of three nodes",
        DIRECTED,
        PLANTED,
        partial(common_motifs, 3, True),
        120,
        no_power=True,
    ),
    Row(
        "A common motif of four nodes",
        DIRECTED,
        PLANTED,
        partial(common_motifs, 4, True),
        60,
        no_power=True,
    ),
    Row(
        "A common motif of four nodes",
        UNDIRECTED,
        PLANTED,
        partial(common_motifs, 4, False),
        120,
    ),
    Row(
        "A common motif of five nodes",
        UNDIRECTED,
        PLANTED,
        partial(common_motifs, 5, False),
        80,
    ),
    Row(
        "Any of 13 motifs at q < 0.05",
        DIRECTED,
        PLANTED,
        partial(any_discovery, 3),
        80,
        may_be_low=True,
        no_power=True,
        size_only=True,
    ),
    Row(
        "Any of 199 motifs at q < 0.05",
        DIRECTED,
        PLANTED,
        partial(any_discovery, 4),
        60,
        may_be_low=True,
        no_power=True,
        size_only=True,
    ),
    Row(
        "Any of 13 motifs at q < 0.05",
        "the degrees of E. coli, with independent arcs",
        ODDS,
        any_on_real_degrees,
        200,
        placebo=True,
        no_power=True,
    ),
    Row(
        "Any motif at q < 0.05 and a ratio beyond 1.1",
        THRESHOLD,
        REGIONS,
        any_finding,
        100,
        placebo=True,
        no_power=True,
    ),
]
