"""Verdicts on motifs."""

import warnings
from functools import partial

import numpy as np
from harness import LEVEL, Row

import nxtrade as nt

N = 40


def network(rng, planted, directed=True):
    """Independent pairs with unequal degrees and a taste for mutual links.

    With `planted`, one in twenty open chains is then closed into a feed-forward loop.
    """
    out, into, both = rng.lognormal(-1.25, 0.6, (3, N))
    one_way = np.outer(out, into) if directed else np.zeros((N, N))
    odds = np.stack(
        [np.ones((N, N)), one_way, one_way.T, np.outer(both, both) * (0.6 if directed else 2)]
    )
    state = (rng.random((N, N)) * odds.sum(axis=0) > odds.cumsum(axis=0)).sum(axis=0)
    A = np.triu(state & 1, 1) + np.triu(state >> 1, 1).T
    if planted:
        closed = (A @ A > 0) & (A + A.T == 0) & (rng.random((N, N)) < 0.05)
        A = A | closed if directed else A | np.triu(closed) | np.triu(closed).T
    return nt.Network.from_matrix(A, directed)


def table(rng, planted, size, directed=True):
    with warnings.catch_warnings(action="ignore"):
        return nt.motifs(network(rng, planted, directed), size, samples=199, seed=rng, n_jobs=1)


def one_motif(size, motif, directed, rng, planted):
    return table(rng, planted, size, directed).at[motif, "p"] <= LEVEL


def any_discovery(size, rng, planted):
    with warnings.catch_warnings(action="ignore"):
        found = nt.motifs(network(rng, planted), size, seed=rng, n_jobs=1)
    return (found["q"] < LEVEL).any()


NULL = f"rcm, {N} nodes of unequal degree"
PLANTED = "5% of open chains closed"
ROWS = [
    Row(
        "`motifs`: p of the feed-forward loop",
        NULL,
        PLANTED,
        partial(one_motif, 3, 38, True),
        200,
        ties=True,
    ),
    Row(
        "`motifs`: any q < 0.05, three nodes",
        NULL,
        PLANTED,
        partial(any_discovery, 3),
        60,
        ties=True,
    ),
    Row(
        "`motifs`: any q < 0.05, four nodes",
        NULL,
        PLANTED,
        partial(any_discovery, 4),
        40,
        ties=True,
    ),
]
