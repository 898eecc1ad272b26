"""Degrees alone, on a table with a bit for each pair: trades if it is dense, and else swaps."""

from dataclasses import dataclass, replace

import numpy as np

from nxtrade.kit import Array, Network, count_bits
from nxtrade_nulls.mcmc.dice import Ranking, below, inlined, kernel, pair_up, roll, scaled


@dataclass(frozen=True, eq=False)
class BitTable:
    """A network as rows of bits, and for each group of nodes the row of its open targets."""

    network: Network  # without its memory, which holds this table
    rows: Array
    sources: Array
    group: Array
    open: Array
    ranking: Ranking

    @classmethod
    def of(cls, network: Network) -> "BitTable":
        n, groups = network.n_nodes, network.pair_groups
        sources, targets = network.arcs()
        rows = _bits(sources, targets, n, n)
        group, target = np.nonzero(groups.open[:, groups.of])
        open_rows = _bits(group, target, len(groups.open), n)
        runs = network.sides if network.two_mode else np.zeros(n, np.intp)
        ranking = Ranking.of(network.out_degrees, runs)
        return cls(replace(network), rows, sources, groups.of.astype(np.intp), open_rows, ranking)

    def traded(self, rounds: int, dice: Array) -> Array:
        """The `indices` after so many rounds of Curveball."""
        rows, n = self.rows.copy(), self.network.n_nodes
        room = np.empty(n, np.intp), np.empty(n, np.intp), np.empty(rows.shape[1], np.int64)
        directed = bool(self.network.directed)
        _trade(rows, self.group, self.open, directed, *self.ranking, rounds, dice, *room)
        return self._indices(rows)

    def swapped(self, attempts: int, dice: Array) -> Array:
        """The `indices` after so many attempts to swap the ends of two links."""
        rows, directed = self.rows.copy(), bool(self.network.directed)
        links = np.column_stack([self.sources, self.network.indices]).astype(np.uint32)
        if not directed:
            rank = self.network.sides if self.network.two_mode else np.arange(len(rows))
            links = links[rank[links[:, 0]] < rank[links[:, 1]]]
        # With closed pairs and loops marked as taken, one look tells whether a link can move.
        nodes = np.arange(len(rows))
        if self.network.groups is not None:
            rows |= ~self.open[self.group]
        rows[nodes, nodes >> 6] |= 1 << (nodes & 63)
        _swap(rows, links, directed, directed or self.network.two_mode, attempts, dice)
        if self.network.groups is not None:
            rows &= self.open[self.group]
        rows[nodes, nodes >> 6] &= ~(1 << (nodes & 63))
        return self._indices(rows)

    def _indices(self, rows: Array) -> Array:
        indices = np.empty(len(self.sources), np.int32)
        _list_bits(rows, indices)
        return indices


def _bits(rows: Array, columns: Array, n_rows: int, n_columns: int) -> Array:
    table = np.zeros((n_rows, -(-n_columns // 64)), np.int64)
    np.add.at(table.ravel(), rows * table.shape[1] + (columns >> 6), np.int64(1) << (columns & 63))
    return table


@inlined
def _lowest(word: int) -> int:
    return count_bits((word & -word) - 1)


@inlined
def _flip(rows: Array, row: int, column: int, flips: int) -> None:
    rows[np.uint64(row), np.uint64(column >> 6)] ^= flips << (column & 63)


@kernel
def _list_bits(rows: Array, indices: Array) -> None:
    filled = 0
    for row in range(len(rows)):
        for word in range(rows.shape[1]):
            bits = rows[row, word]
            while bits:
                indices[np.uint64(filled)] = 64 * word + _lowest(bits)
                filled += 1
                bits &= bits - 1


@kernel
def _trade(
    rows: Array,
    group: Array,
    open_rows: Array,
    directed: bool,
    order: Array,
    bounds: Array,
    rounds: int,
    dice: Array,
    pairs: Array,
    pool: Array,
    free: Array,
) -> None:
    """Each pair deals out anew the targets that only one of the two has, and that both may have."""
    for _ in range(rounds):
        for pair in range(pair_up(order, bounds, dice, pairs)):
            u, v = pairs[2 * pair], pairs[2 * pair + 1]
            for word in range(len(free)):
                both_may = open_rows[group[u], word] & open_rows[group[v], word]
                free[word] = (rows[u, word] ^ rows[v, word]) & both_may
            free[u >> 6] &= ~(1 << (u & 63))
            free[v >> 6] &= ~(1 << (v & 63))
            size = share = 0
            for word in range(len(free)):
                size += count_bits(free[word])
                share += count_bits(free[word] & rows[u, word])
            if 2 * share > size:
                u, v, share = v, u, size - share
            if share == 0:
                continue

            # `free` ends as the targets that change hands: those that u had or gets, but not both.
            filled = 0
            for word in range(len(free)):
                bits = free[word]
                free[word] &= rows[u, word]
                while bits:
                    pool[np.uint64(filled)] = 64 * word + _lowest(bits)
                    filled += 1
                    bits &= bits - 1
            for left in range(size, size - share, -1):
                pick = np.uint64(below(dice, left))
                free[np.uint64(pool[pick] >> 6)] ^= 1 << (pool[pick] & 63)
                pool[pick] = pool[np.uint64(left - 1)]
            for word in range(len(free)):
                bits = free[word]
                rows[u, word] ^= bits
                rows[v, word] ^= bits
                while bits and not directed:
                    _flip(rows, 64 * word + _lowest(bits), u, 1)
                    _flip(rows, 64 * word + _lowest(bits), v, 1)
                    bits &= bits - 1


@kernel
def _swap(
    taken: Array, links: Array, directed: bool, one_way: bool, attempts: int, dice: Array
) -> None:
    """A blocked swap counts as an attempt: skipping it would favour graphs that allow many.

    It flips no bit and moves no link, so the loop has no branch to guess. With `one_way`, only the
    second ends of links are swapped.
    """
    for _ in range(attempts):
        bits = roll(dice)
        first = np.uint64(scaled(bits, len(links)))
        second = np.uint64(scaled(bits << np.uint64(32), len(links)))
        end = np.uint64(1) if one_way else bits & np.uint64(1)
        a, b = np.int64(links[first, 0]), np.int64(links[first, 1])
        c, d = np.int64(links[second, end ^ np.uint64(1)]), np.int64(links[second, end])
        to_d = taken[np.uint64(a), np.uint64(d >> 6)] >> (d & 63)
        to_b = taken[np.uint64(c), np.uint64(b >> 6)] >> (b & 63)
        moves = ~(to_d | to_b) & 1
        links[first, 1] = b ^ ((b ^ d) & -moves)
        links[second, end] = d ^ ((b ^ d) & -moves)
        _flip(taken, a, b, moves)
        _flip(taken, a, d, moves)
        _flip(taken, c, d, moves)
        _flip(taken, c, b, moves)
        if not directed:
            _flip(taken, b, a, moves)
            _flip(taken, d, a, moves)
            _flip(taken, d, c, moves)
            _flip(taken, b, c, moves)
