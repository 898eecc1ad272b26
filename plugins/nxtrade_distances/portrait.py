"""Portrait divergence: how many nodes lie how many steps away.

Bagrow and Bollt, Appl. Netw. Sci. 4, 45 (2019).
"""

from math import log2
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, count_bits, in_chunks, jit

MOST_NODES = 100_000
_AT_ONCE = 64  # searches, one for each bit of a word


class Portrait(NamedTuple):
    """P(l) P(k | l): that a path has length l, and a node has k others at that distance."""

    cells: Array  # l · 2³² + k, rising
    chances: Array


class PortraitDivergence:
    """The Jensen–Shannon divergence of two portraits, in bits. Paths follow the arcs."""

    def signature(self, network: Network, /) -> Portrait:
        if (n := network.n_nodes) > MOST_NODES:
            raise LimitError(
                f"portrait searches from every node, so its limit is {MOST_NODES:,} nodes, and "
                f"this network has {n:,}. Use a graphlet distance."
            )
        if not n:
            return Portrait(np.zeros(1, np.int64), np.ones(1))
        shells = _count_shells(network).tocoo()
        lengths, sizes, nodes = shells.row.astype(np.int64), shells.col, shells.data
        paths = np.bincount(lengths, sizes * nodes)
        exhausted = n - np.bincount(lengths, nodes)  # nodes with none that far away
        cells = np.concatenate([(lengths << 32) + sizes, np.arange(len(paths)) << 32])
        chances = np.concatenate([nodes, exhausted]) / n * paths[cells >> 32] / paths.sum()
        order = np.argsort(cells)
        order = order[chances[order] > 0]
        return Portrait(cells[order], chances[order])

    def compare(self, first: Portrait, second: Portrait, /) -> float:
        return min(max(_divergence(*first, *second), 0.0), 1.0)


def _count_shells(network: Network) -> sparse.csr_array:
    """Entry (l, k) is the number of nodes with k ≥ 1 nodes at distance l."""
    n = network.n_nodes

    def count(start: int, stop: int) -> sparse.csr_array:
        total, cells = sparse.csr_array((n, n + 1)), np.empty((2, _AT_ONCE * n), np.int32)
        for batch in range(start, stop):
            found = _search(network.indptr, network.indices, batch * _AT_ONCE, cells)
            total += sparse.csr_array((np.ones(found), cells[:, :found]), total.shape)
        return total

    work = np.full(-(-n // _AT_ONCE), _AT_ONCE * n + 4 * len(network.indices))
    return sum(in_chunks(count, work, "Searching paths"))


@jit
def _search(indptr: Array, indices: Array, first: int, cells: Array) -> int:
    """Breadth first from 64 nodes at once. Fills `cells` with each shell's distance and size."""
    n, one = len(indptr) - 1, np.uint64(1)
    seen, arrived, arriving = np.zeros((3, n), np.uint64)
    front, next_front = np.empty((2, n), np.int32)
    sizes = np.zeros(_AT_ONCE, np.int32)
    width = min(_AT_ONCE, n - first)
    for search in range(width):
        front[search] = first + search
        seen[first + search] = arrived[first + search] = one << np.uint64(search)
    found = distance = 0
    while width:
        next_width = 0
        for node in front[:width]:
            searches = rest = arrived[node]
            arrived[node] = 0
            while rest:
                sizes[count_bits(~rest & (rest - one))] += 1
                rest &= rest - one
            for target in indices[indptr[node] : indptr[node + 1]]:
                new = searches & ~seen[target]
                if new:
                    if not arriving[target]:
                        next_front[next_width] = target
                        next_width += 1
                    arriving[target] |= new
                    seen[target] |= new
        for search in range(_AT_ONCE):
            if sizes[search]:
                cells[0, found], cells[1, found] = distance, sizes[search]
                sizes[search], found = 0, found + 1
        arrived, arriving, front, next_front = arriving, arrived, next_front, front
        width, distance = next_width, distance + 1
    return found


@jit
def _divergence(cells: Array, chances: Array, other_cells: Array, other_chances: Array) -> float:
    total, i, j = 0.0, 0, 0
    while i < len(cells) or j < len(other_cells):
        if j == len(other_cells) or (i < len(cells) and cells[i] < other_cells[j]):
            total, i = total + chances[i], i + 1
        elif i == len(cells) or other_cells[j] < cells[i]:
            total, j = total + other_chances[j], j + 1
        else:
            p, q = chances[i], other_chances[j]
            total += p * log2(2 * p / (p + q)) + q * log2(2 * q / (p + q))
            i, j = i + 1, j + 1
    return total / 2
