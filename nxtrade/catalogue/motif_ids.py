"""Motifs under the ids of mfinder: Milo and others, Science 298, 824 (2002)."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product

Arcs = tuple[tuple[int, int], ...]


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
