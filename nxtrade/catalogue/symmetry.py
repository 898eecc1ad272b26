"""The symmetries of a graphlet."""

from functools import cache
from itertools import permutations

from nxtrade.catalogue.published import Graphlet


@cache
def automorphisms(graphlet: Graphlet, directed: bool = True) -> tuple[tuple[int, ...], ...]:
    """The renumberings of the nodes that leave the graphlet as it is."""
    arcs = set(graphlet.arcs)
    if not directed:
        arcs |= {(head, tail) for tail, head in arcs}
    return tuple(
        order
        for order in permutations(range(graphlet.size))
        if all((order[tail], order[head]) in arcs for tail, head in arcs)
    )


def symmetries(graphlet: Graphlet, directed: bool = True) -> int:
    """The number of automorphisms that leave node 0 in place."""
    return sum(order[0] == 0 for order in automorphisms(graphlet, directed))
