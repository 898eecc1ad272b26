"""Whether a network is still connected after a move, by a search from two nodes at once."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array
from nxtrade_nulls.mcmc.rng import inlined, kernel


class Adjacency(NamedTuple):
    """The ends at each node, as circular lists. All are empty if connectedness is not kept.

    Attributes:
        after: The next end at the same node. The list of node v starts at the number of ends + v.
        before: The previous one.
        reached: For each node, the last search that reached it. The last cell counts the searches.
        queues: Room for the nodes of two searches.
    """

    after: Array
    before: Array
    reached: Array
    queues: Array

    @classmethod
    def of(cls, node: Array, n_nodes: int) -> "Adjacency":
        after = np.arange(len(node) + n_nodes)
        queues = np.empty((2, n_nodes), np.int64)
        adjacency = cls(after, after.copy(), np.zeros(n_nodes + 1, np.int64), queues)
        _attach_all(adjacency, node)
        return adjacency


@kernel
def _attach_all(adjacency: Adjacency, node: Array) -> None:
    for end in range(len(node)):
        attach(adjacency, node, end)


@inlined
def attach(adjacency: Adjacency, node: Array, end: int) -> None:
    """Move an end from its list to that of `node[end]`."""
    after, before, head = adjacency.after, adjacency.before, len(node) + node[end]
    after[before[end]], before[after[end]] = after[end], before[end]
    after[end], before[end] = after[head], head
    before[after[head]] = end
    after[head] = end


@kernel
def are_joined(adjacency: Adjacency, node: Array, first: int, second: int) -> bool:
    """Whether a path joins two nodes, in either direction.

    Two breadth-first searches follow one link each in turn, so the smaller side ends the search.
    """
    after, reached, queues = adjacency.after, adjacency.reached, adjacency.queues
    reached[-1] += 2
    mark, n_ends = reached[-1], len(node)
    reached[first], reached[second] = mark, mark + 1
    # A search is its side, its next end, and the numbers of nodes taken from and put in its queue.
    waiting = 1, after[n_ends + second], 0, 0
    side, end, taken, put = 0, after[n_ends + first], 0, 0
    while True:
        if end >= n_ends:
            if taken == put:
                return False
            end, taken = after[n_ends + queues[side, taken]], taken + 1
        neighbour = node[end ^ 1]
        if reached[neighbour] == mark + 1 - side:
            return True
        if reached[neighbour] < mark:
            reached[neighbour], queues[side, put], put = mark + side, neighbour, put + 1
        (side, end, taken, put), waiting = waiting, (side, after[end], taken, put)
