"""Motifs under the ids of mfinder: Milo and others, Science 298, 824 (2002)."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

Arcs = tuple[tuple[int, int], ...]

# By whether the graph is directed, then by size and id. Ids of different sizes can be equal.
MOTIF_NAMES: dict[bool, dict[tuple[int, int], str]] = {
    True: {
        (3, 6): "fan-out",
        (3, 12): "chain",
        (3, 14): "mutual pair with an output",
        (3, 36): "fan-in",
        (3, 38): "feed-forward loop",
        (3, 46): "regulating mutual pair",
        (3, 74): "mutual pair with an input",
        (3, 78): "mutual chain",
        (3, 98): "cycle",
        (3, 102): "cycle with a mutual pair",
        (3, 108): "regulated mutual pair",
        (3, 110): "semi-clique",
        (3, 238): "clique",
        (4, 14): "four-node fan-out",
        (4, 204): "bi-fan",
        (4, 328): "four-node chain",
        (4, 904): "bi-parallel",
        (4, 2184): "four-node fan-in",
        (4, 4740): "four-node cycle",
        (4, 31710): "four-node clique",
    },
    False: {
        (3, 78): "path",
        (3, 238): "triangle",
        (4, 4382): "star",
        (4, 4698): "four-node path",
        (4, 4958): "paw",
        (4, 13260): "square",
        (4, 13278): "diamond",
        (4, 31710): "four-node clique",
    },
}


def motif_id(arcs: Iterable[tuple[int, int]], directed: bool = True) -> int:
    """The id of a connected graph on the nodes 0, 1, ...

    It is the least, over all orders of the nodes, of Σ 2^(i · size + j) over the arcs i → j. An
    undirected edge is two arcs.

    Examples:
        >>> motif_id([(0, 1), (1, 2), (0, 2)])  # the feed-forward loop
        38
    """
    pairs = set(arcs)
    if not directed:
        pairs |= {(head, tail) for tail, head in pairs}
    return min(_codes(tuple(pairs), max(map(max, pairs)) + 1))


def connected_digraphs(size: int) -> Iterator[Arcs]:
    """One of each class by rising id, with its nodes in the order that gives the id."""
    pairs = list(permutations(range(size), 2))[::-1]  # the highest bit first
    bits = [(0, 1 << tail * size + head) for tail, head in pairs]
    seen: set[int] = set()
    for chosen in product(*bits):
        if sum(chosen) not in seen:
            arcs = tuple(sorted(pair for pair, bit in zip(pairs, chosen, strict=True) if bit))
            seen.update(_codes(arcs, size))
            if _is_connected(arcs, size):
                yield arcs


def _codes(arcs: Arcs, size: int) -> Iterator[int]:
    for order in permutations(range(size)):
        yield sum(1 << order[tail] * size + order[head] for tail, head in arcs)


def _is_connected(arcs: Arcs, size: int) -> bool:
    reached = {0}
    for _ in range(size):
        reached |= {node for arc in arcs if reached.intersection(arc) for node in arc}
    return len(reached) == size
