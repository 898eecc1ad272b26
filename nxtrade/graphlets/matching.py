"""Lists a graphlet's induced copies, by extending many partial matches at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nxtrade.catalogue import Graphlet, automorphisms
from nxtrade.network import Array, Network

_CANDIDATES_AT_ONCE = 200_000


def matches(network: Network, graphlet: Graphlet) -> Iterator[Array]:
    """Each copy once, in blocks with a row of node positions for each."""
    n, arcs = network.n_nodes, network.to_matrix().astype(np.int8)
    # The kinds of `Graphlet.kinds`, and a row of neighbours for each kind and node.
    pairs = (arcs + 2 * arcs.T if network.directed else arcs).sorted_indices()
    listed = pairs.tocoo()
    rows = listed.data.astype(np.int64) * n + listed.row
    neighbours = listed.col[np.argsort(rows, kind="stable")]
    start = np.append(0, np.cumsum(np.bincount(rows, minlength=4 * n)))

    kinds, order = graphlet.kinds(network.directed), _search_order(graphlet)
    rising = _rising_pairs(graphlet, order, network.directed)

    def extend(partial: Array) -> Iterator[Array]:
        placed = order[: partial.shape[1]]
        if len(placed) == graphlet.size:
            yield partial[:, np.argsort(order)]
            return
        role = order[len(placed)]
        needed = np.array([kinds.get((other, role), 0) for other in placed])
        # Candidates come from the shortest list that they must be in.
        lists = (needed * n + partial)[:, needed > 0]
        shortest = lists[np.arange(len(lists)), (start[lists + 1] - start[lists]).argmin(axis=1)]
        for owner, entry in _entries(start[shortest], start[shortest + 1]):
            new = neighbours[entry]
            for column, other in enumerate(placed):
                old = partial[owner, column]
                keep = old < new if (other, role) in rising else old != new
                if keep.any():
                    keep[keep] = pairs[old[keep], new[keep]] == needed[column]
                owner, new = owner[keep], new[keep]
            yield from extend(np.column_stack([partial[owner], new]))

    return extend(np.arange(n)[:, None])


def _entries(first: Array, stop: Array) -> Iterator[tuple[Array, Array]]:
    """The entries of the ranges first[i]:stop[i], each with its i, a few ranges at a time."""
    lengths = stop - first
    before = np.cumsum(lengths) - lengths
    cuts = np.flatnonzero(np.diff(before // _CANDIDATES_AT_ONCE, prepend=-1))
    for low, high in pairwise([*cuts, len(first)]):
        owner = np.repeat(np.arange(low, high), lengths[low:high])
        yield owner, np.arange(len(owner)) + before[low] - before[owner] + first[owner]


def _search_order(graphlet: Graphlet) -> list[int]:
    """Next comes the node with most arcs to those already placed, and then with most in all."""
    order: list[int] = []

    def ties(node: int) -> tuple[int, int]:
        others = [tail + head - node for tail, head in graphlet.arcs if node in (tail, head)]
        return sum(other in order for other in others), len(others)

    while len(order) < graphlet.size:
        order.append(max((node for node in range(graphlet.size) if node not in order), key=ties))
    return order


def _rising_pairs(graphlet: Graphlet, order: list[int], directed: bool) -> set[tuple[int, int]]:
    """Pairs of roles whose nodes must rise, which leaves one of each copy's symmetric orders."""
    pairs, left = set(), list(automorphisms(graphlet, directed))
    for role in order:
        pairs |= {(role, each[role]) for each in left if each[role] != role}
        left = [each for each in left if each[role] == role]
    return pairs
