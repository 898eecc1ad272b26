"""Curveball on lists of links: any size, with mutual pairs, blocks or odds.

A third node stands to each node of a trading pair in a state: 0 for no link, 1 for an arc to it, 2
for one from it, 3 for both. A trade lets some third nodes exchange their two states. A one-way arc
between the pair takes part like a third node in states 1 and 2, and so may turn round. An
undirected link has state 3. Where mutual pairs are not kept, a directed node trades as two: a row
for its targets and a row for its sources.

An entry of a row is 4 × the link's number + its state, and 0 for no link. A link holds the
exclusive or of its two rows, so it can leave one of them without a word to the other.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, product
from typing import Literal, TypeAlias

import numpy as np

from nxtrade.kit import Array, Network, Rng
from nxtrade_nulls.mcmc.dice import Ranking, kernel
from nxtrade_nulls.mcmc.trades import trade

Mutual: TypeAlias = Literal["by node", "in all"] | None

# What a node keeps, as each state's part in it.
_KEPT = {
    "by node": [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "in all": [(0, 0), (1, 0), (0, 1), (1, 1)],
}
_ENTRIES_AT_ONCE = 20_000_000  # so that Ctrl-C gets through


@dataclass(frozen=True, eq=False)
class LinkLists:
    """A network as rows of entries, each with room for all that it can come to hold."""

    network: Network
    mutual: Mutual
    start: Array
    stop: Array
    entries: Array
    ends: Array
    node: Array  # of each row
    side: Array  # rows trade within a side
    ranking: Ranking

    @classmethod
    def of(cls, network: Network, mutual: Mutual) -> "LinkLists":
        n = network.n_nodes
        if network.directed and not mutual:
            first, second = network.arcs()
            second, state, node = second + n, np.ones(len(first), int), np.tile(np.arange(n), 2)
            degrees = np.concatenate([network.out_degrees, network.in_degrees])
        else:
            matrix = network.to_matrix()
            pairs = (matrix + 2 * matrix.T).tocoo()
            once = pairs.row < pairs.col
            first, second, state = pairs.row[once], pairs.col[once], pairs.data[once].astype(int)
            node, degrees = np.arange(n), network.out_degrees + network.in_degrees
        link = 4 * np.arange(1, len(first) + 1)
        rows = np.concatenate([first, second])
        values = np.concatenate([link + state, link + np.take([0, 2, 1, 3], state)])

        lengths = np.bincount(rows, minlength=len(node))
        room = 1 + (degrees if mutual == "in all" else lengths)
        start = np.cumsum(room) - room
        entries = np.zeros(room.sum(), np.uint32)
        shift = np.repeat(start - (np.cumsum(lengths) - lengths), lengths)
        entries[np.arange(len(rows)) + shift] = values[np.argsort(rows, kind="stable")]
        ends = np.append(0, first ^ second).astype(np.uint32)
        side = np.arange(len(node)) // n
        if network.two_mode:
            side = 2 * side + network.sides[node]
        ranking = Ranking.of(degrees, side)
        network = replace(network)  # without its memory, which holds these lists
        return cls(network, mutual, start, start + lengths, entries, ends, node, side, ranking)

    @cached_property
    def _open_states(self) -> tuple[Array, Array]:
        """Each node's group, and for each two groups the bits that a state may have."""
        groups = self.network.pair_groups
        # A pair that is known one way only may be mutual unseen. If that counts, it stays as it is.
        is_open = groups.open & groups.open.T if self.mutual else groups.open
        may_have = (is_open + 2 * is_open.T).astype(np.uint8, order="C")
        return groups.of.astype(np.intp), may_have

    @cached_property
    def _longest(self) -> int:
        return np.diff(self.start, append=len(self.entries)).max()

    def traded(
        self, rounds: int, rng: Rng, dice: Array, blocks: Array, log_odds: Array, classes: Array
    ) -> Array:
        """The `indices` after so many rounds."""
        lists = self.start, self.stop.copy(), self.entries.copy(), self.ends.copy()
        rules = *self._open_states, blocks
        room = (
            np.empty(len(self.node), np.intp),
            np.zeros(len(self.node), np.uint32),
            np.empty((2 * self._longest, 5), np.int64),
            np.zeros((7 + blocks.max(), 2), np.int64),
        )
        # Only shifts can change a node's number of mutual pairs, so that chain needs many.
        shifts = _moves(self.mutual), 0.25 if self.mutual == "in all" else 0.0
        plan = [(self.ranking, rounds)]
        if blocks.any():
            # Only two nodes of one block can change how many links each has to another block.
            rank = np.zeros(len(self.node), np.intp)
            rank[self.ranking.order] = np.arange(len(self.ranking.order), 0, -1)
            within = Ranking.of(rank, 4 * blocks[self.node] + self.side)
            plan = [(within if coin else self.ranking, 1) for coin in rng.integers(2, size=rounds)]
        at_once = max(1, _ENTRIES_AT_ONCE // len(self.entries))
        for ranking, count in plan:
            for done in range(0, count, at_once):
                now = min(at_once, count - done)
                trade(*lists, *rules, log_odds, classes, *shifts, *ranking, now, dice, *room)
        indices = np.empty(len(self.network.indices), np.int32)
        _list_arcs(*lists, self.node, self.network.indptr.copy(), indices)
        return indices


@cache
def _moves(mutual: Mutual) -> Array:
    """The smallest changes in the shares of the six kinds of third node that keep the degrees.

    A kind is two different states, and a node's share counts those where it has the higher one.
    Dealing within kinds is not enough: in a cycle of five arcs whose other pairs are mutual, three
    third nodes of three kinds must change sides at once.
    """
    if mutual is None:
        return np.zeros((0, 7), np.int64)
    parts = np.array(_KEPT[mutual])
    kinds = sorted(combinations(range(4), 2), key=lambda states: states[::-1])
    gains = np.array([parts[high] - parts[low] for low, high in kinds])
    changes = np.array(list(product([-1, 0, 1], repeat=6)))
    changes = changes[changes.any(axis=1) & ~(changes @ gains).any(axis=1)]
    kinds_used = (changes != 0) @ (1 << np.arange(6))
    smallest = [all(other == own or other & ~own for other in kinds_used) for own in kinds_used]
    return np.column_stack([changes, kinds_used])[smallest]


@kernel
def _list_arcs(
    start: Array,
    stop: Array,
    entries: Array,
    ends: Array,
    node: Array,
    next_place: Array,
    indices: Array,
) -> None:
    """Targets come in rising order, so each source's row is sorted."""
    for row in range(len(start)):
        for place in range(start[row], stop[row]):
            if entries[place] & 2:
                source = ends[entries[place] >> 2] ^ row
                indices[next_place[source]] = node[row]
                next_place[source] += 1
