"""Textbook Markov chains on a full matrix. They share no code with nxtrade's, which they check.

Each try picks its links at random, and a try that is rejected still counts. Each function gives
matrices without end, so many tries a link apart.
"""

import numpy as np
from numba import njit


def edge_swaps(A, kinds, tries, both_ways=False, blocks=None, log_odds=None, p1=False):
    """Links of one kind exchange their ends.

    Args:
        A: The adjacency matrix.
        kinds: A number for each pair. Links of an odd kind are undirected or mutual.
        tries: For each link, between two samples.
        both_ways: Whether a link in the other direction blocks a new link too.
        blocks: A number for each node.
        log_odds: A graph is as likely as the product of its links' odds.
        p1: Whether mutual links (kind 1) may move to the middle of two arcs (kind 0).
    """
    A, links = A.astype(np.uint8), np.argwhere(A)
    kind = kinds[tuple(links.T)]
    once = (kind % 2 == 0) | (links[:, 0] < links[:, 1])
    order = np.argsort(kind[once], kind="stable")
    links, kind = links[once][order].astype(np.int32), kind[once][order]
    bounds = np.searchsorted(kind, np.arange(kind.max() + 2))
    blocks = np.zeros(len(A), int) if blocks is None else np.asarray(blocks)
    log_odds = np.zeros((0, 0), np.float32) if log_odds is None else log_odds
    rng, present, most_arcs = np.random.default_rng(0), np.unique(kind), A.sum(axis=1).max()
    while True:
        for _ in range(tries):
            for each in present:
                own = links[bounds[each] : bounds[each + 1]]
                _swap(A, own, each % 2 == 1, both_ways, blocks, log_odds, rng)
            if p1:
                _move_mutual(A, links[: bounds[1]], links[bounds[1] :], most_arcs, rng)
        yield A


@njit(inline="always")
def _below(rng, stop):
    return int(rng.random() * stop)


@njit(cache=True)
def _swap(A, links, symmetric, both_ways, blocks, log_odds, rng):
    for _ in range(max(len(links), 1000)):
        i, j = _below(rng, len(links)), _below(rng, len(links))
        a, b, c, d = links[i, 0], links[i, 1], links[j, 0], links[j, 1]
        if symmetric and rng.random() < 0.5:
            c, d = d, c
        if a == d or c == b or (blocks[a] != blocks[c] and blocks[b] != blocks[d]):
            continue
        if A[a, d] or A[c, b] or (both_ways and (A[d, a] or A[b, c])):
            continue
        if len(log_odds):
            gain = log_odds[a, d] + log_odds[c, b] - log_odds[a, b] - log_odds[c, d]
            if not rng.random() < np.exp(gain):
                continue
        A[a, b], A[c, d], A[a, d], A[c, b] = 0, 0, 1, 1
        if symmetric:
            A[b, a], A[d, c], A[d, a], A[b, c] = 0, 0, 1, 1
        links[i, 1], links[j, 0], links[j, 1] = d, c, b


@njit(cache=True)
def _move_mutual(A, arcs, mutual, most_arcs, rng):
    """Turn x ↔ w and p → y → q into y ↔ w and p → x → q."""
    leaving, count = np.empty((len(A), most_arcs), np.int32), np.zeros(len(A), np.int64)
    for arc in range(len(arcs)):
        leaving[arcs[arc, 0], count[arcs[arc, 0]]] = arc
        count[arcs[arc, 0]] += 1
    for _ in range(len(arcs) + len(mutual)):
        i, end, j = _below(rng, len(mutual)), _below(rng, 2), _below(rng, len(arcs))
        x, w, p, y = mutual[i, end], mutual[i, 1 - end], arcs[j, 0], arcs[j, 1]
        if not rng.random() < count[y] / (count[x] + 1):
            continue
        place = _below(rng, count[y])
        k = leaving[y, place]
        q = arcs[k, 1]
        if y == w or p == x or q == x or A[y, w] or A[w, y]:
            continue
        if A[p, x] or A[x, p] or A[x, q] or A[q, x]:
            continue
        A[x, w], A[w, x], A[p, y], A[y, q] = 0, 0, 0, 0
        A[y, w], A[w, y], A[p, x], A[x, q] = 1, 1, 1, 1
        mutual[i, end], arcs[j, 1], arcs[k, 0] = y, x, x
        leaving[y, place], leaving[x, count[x]] = leaving[y, count[y] - 1], k
        count[y] -= 1
        count[x] += 1


def weight_swaps(W, directed, tries):
    """All whole weights with the same strengths are equally likely."""
    W, rng = W.astype(np.int32), np.random.default_rng(0)
    links = np.argwhere(W if directed else np.triu(W))
    units = np.repeat(links, W[tuple(links.T)], axis=0).astype(np.int32)
    is_light = len(units) < 5 * len(links)
    while True:
        if is_light:
            _swap_units(W, units, directed, tries * len(units), rng)
        else:
            _redraw_four(W, units, directed, tries * len(links), rng)
        yield W


@njit(cache=True)
def _swap_units(W, units, directed, tries, rng):
    """Units of weight exchange their ends. The factorials undo their many possible orders."""
    for _ in range(tries):
        i, j = _below(rng, len(units)), _below(rng, len(units))
        a, b, c, d = units[i, 0], units[i, 1], units[j, 0], units[j, 1]
        if not directed and rng.random() < 0.5:
            c, d = d, c
        if a in (c, d) or b in (c, d):
            continue
        if rng.random() < (W[a, d] + 1) * (W[c, b] + 1) / (W[a, b] * W[c, d]):
            _shift(W, a, b, c, d, 1, directed)
            units[i, 1], units[j, 0], units[j, 1] = d, c, b


@njit(cache=True)
def _redraw_four(W, units, directed, tries, rng):
    """Draw four weights anew. The nodes are picked uniformly or, by chance, by their strengths."""
    for _ in range(tries):
        a, b = _node(W, units, rng), _node(W, units, rng)
        c, d = _node(W, units, rng), _node(W, units, rng)
        if a not in (b, c, d) and b not in (c, d) and c != d:
            up, down = min(W[a, b], W[c, d]), min(W[a, d], W[c, b])
            _shift(W, a, b, c, d, _below(rng, up + down + 1) - down, directed)


@njit(inline="always")
def _node(W, units, rng):
    if rng.random() < 0.8:
        return _below(rng, len(W))
    return int(units[_below(rng, len(units)), _below(rng, 2)])


@njit(inline="always")
def _shift(W, a, b, c, d, amount, directed):
    for u, v, sign in (a, b, -1), (c, d, -1), (a, d, 1), (c, b, 1):
        W[u, v] += sign * amount
        if not directed:
            W[v, u] += sign * amount
