"""Real weights on the same links, with the same strengths.

A move finds a closed walk of even length, raises every other weight on it and lowers the rest, by
an amount drawn evenly from all that keep them positive. The walk depends only on the links and the
strengths. A node of a directed network counts as two: a source and a target.
"""

from dataclasses import dataclass, replace

import numpy as np

from nxtrade.kit import Array, Network, Rng, jit
from nxtrade_nulls.mcmc.rng import new_rng_state, randint, uniform

_STARTS_A_NODE = 6
_LINKS_A_MOVE = 2  # a start makes a move for every so many of its links
_PRUNINGS = 32
_LIGHTEST = 1e-300  # a weight of 0 would be no link


@dataclass(frozen=True, eq=False)
class Cycles:
    """Each node's links that can lie on a cycle, those to the strongest neighbours first."""

    weights: Array  # by link
    link_of_arc: Array
    indptr: Array
    neighbours: Array
    links: Array

    @classmethod
    def of(cls, network: Network) -> "Cycles":
        n, weights = network.n_nodes, network.to_matrix(weighted=True).data
        sources, targets = (end.astype(np.intp) for end in network.arcs())
        if network.directed:
            link_of_arc = np.arange(len(sources))
            nodes, neighbours = np.r_[sources, targets + n], np.r_[targets + n, sources]
            links = np.tile(link_of_arc, 2)
        else:
            keys = np.minimum(sources, targets) * n + np.maximum(sources, targets)
            _, first, link_of_arc = np.unique(keys, return_index=True, return_inverse=True)
            nodes, neighbours, links, weights = sources, targets, link_of_arc, weights[first]
        # In single precision, rounding errors in the strengths do not reorder equal ones.
        strengths = np.bincount(nodes, weights[links] / weights.max(initial=1)).astype(np.float32)
        kept = np.lexsort([neighbours, -strengths[neighbours], nodes])
        for _ in range(_PRUNINGS):
            leaf = np.bincount(nodes[kept]) == 1
            kept = kept[~leaf[nodes[kept]] & ~leaf[neighbours[kept]]]
        indptr = np.searchsorted(nodes[kept], np.arange(2 * n + 1 if network.directed else n + 1))
        return cls(weights, link_of_arc, indptr, neighbours[kept], links[kept])

    def shifted(self, network: Network, rng: Rng) -> Network:
        """`network`, of which these are the cycles, after one step."""
        weights, able = self.weights.copy(), np.flatnonzero(np.diff(self.indptr))
        starts = rng.choice(able, _STARTS_A_NODE * len(able))
        _shift(self.indptr, self.neighbours, self.links, weights, starts, new_rng_state(rng))
        return replace(network, weights=weights[self.link_of_arc])


@jit
def _shift(
    indptr: Array, neighbours: Array, links: Array, weights: Array, starts: Array, rng_state: Array
) -> None:
    n = len(indptr) - 1
    to_start = np.full(n, -1)
    reached = np.full((n, 2), -1)  # after how many steps, an even or an odd number
    nodes, walk = np.empty(2 * n + 2, np.intp), np.empty(2 * n + 2, np.intp)
    signs = np.zeros(len(weights), np.int8)
    for start in starts:
        for at in range(indptr[start], indptr[start + 1]):
            to_start[neighbours[at]] = links[at]
        for _ in range(1 + (indptr[start + 1] - indptr[start]) // _LINKS_A_MOVE):
            node, length = start, 0
            while reached[node, length & 1] < 0:
                reached[node, length & 1], nodes[length] = length, node
                degree, last = indptr[node + 1] - indptr[node], walk[length - 1] if length else -1
                if length & 1 and to_start[node] not in (-1, last):
                    walk[length], node = to_start[node], start
                else:
                    at = indptr[node] + _pick(degree, length, rng_state)
                    if links[at] == last:
                        at = indptr[node] + (at + 1 - indptr[node]) % degree
                    walk[length], node = links[at], neighbours[at]
                length += 1
            _move(walk, reached[node, length & 1], length, weights, signs, rng_state)
            for step in range(length):
                reached[nodes[step], step & 1] = -1
        for at in range(indptr[start], indptr[start + 1]):
            to_start[neighbours[at]] = -1


@jit(inline="always")
def _pick(degree: int, length: int, rng_state: Array) -> int:
    """The lightest link limits a move, so after its first link a walk prefers strong nodes."""
    if length == 0:
        return randint(rng_state, degree)
    return int(degree * uniform(rng_state) ** 3)


@jit(inline="always")
def _move(
    walk: Array, first: int, stop: int, weights: Array, signs: Array, rng_state: Array
) -> None:
    """A link that the walk takes twice moves twice as far, or not at all."""
    for step in range(first, stop):
        signs[walk[step]] += 1 - 2 * (step & 1)
    down = up = np.inf
    for step in range(first, stop):
        link = walk[step]
        if signs[link] > 0:
            down = min(down, weights[link] / signs[link])
        elif signs[link] < 0:
            up = min(up, weights[link] / -signs[link])
    shift = uniform(rng_state) * (down + up) - down if down < np.inf else 0.0
    for step in range(first, stop):
        link = walk[step]
        weights[link], signs[link] = max(weights[link] + signs[link] * shift, _LIGHTEST), 0
