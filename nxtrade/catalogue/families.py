"""The families of graphlets that a table of counts can be about, and the ids and names of motifs.

The ids are those of mfinder: Milo and others, Science 298, 824 (2002).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

from nxtrade.catalogue.published import (
    DIRECTED,
    EDGE_ORBITS,
    FIVE_NODES,
    LETTERS,
    UNDIRECTED,
    Graphlet,
    automorphisms,
)
from nxtrade.errors import GraphKindError, InputError

# By (directed, mutual, edges)
_SIZES = {
    (True, False, False): (2, 3, 4),
    (True, True, False): (2, 3, 4),
    (True, False, True): (2, 3, 4),
    (False, False, False): (2, 3, 4, 5),
    (False, False, True): (3, 4),
}


@dataclass(frozen=True)
class Family:
    """The graphlets of up to `size` nodes, and their orbits. A smaller size gives the first ones.

    Attributes:
        directed: Whether links have a direction.
        size: The number of nodes in the largest graphlets.
        mutual: Whether a mutual pair is a kind of link of its own, as in motifs. Otherwise it
            counts once in each direction. Always False without direction.
        edges: Whether the orbits are those of links, not of nodes.

    Examples:
        >>> Family().n_orbits, Family(mutual=True).n_orbits, Family(False, 5).n_orbits
        (129, 730, 73)
        >>> print(Family(directed=False, edges=True))
        12 undirected edge orbits of up to 4 nodes
    """

    directed: bool = True
    size: int = 4
    mutual: bool = False
    edges: bool = False

    def __post_init__(self) -> None:
        kind = bool(self.directed), bool(self.mutual and self.directed), bool(self.edges)
        if kind not in _SIZES:
            raise InputError("Edge orbits do not keep mutual pairs apart. Choose one of the two.")
        if self.size == 5 and self.directed and not self.edges:
            raise GraphKindError(
                "Directed graphlets have 2, 3 or 4 nodes. For size 5, drop the direction: "
                "G.to_undirected(), or --undirected on the command line."
            )
        *smaller, largest = sizes = _SIZES[kind]
        if self.size not in sizes:
            raise InputError(
                f"These graphlets have {', '.join(map(str, smaller))} or {largest} nodes, so size "
                f"cannot be {self.size!r}."
            )
        for name, value in zip(("directed", "mutual", "edges"), kind, strict=True):
            object.__setattr__(self, name, value)
        object.__setattr__(self, "size", int(self.size))

    def __str__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        orbits = "edge orbits" if self.edges else "orbits"
        apart = ", with mutual pairs apart" if self.mutual else ""
        return f"{self.n_orbits} {kind} {orbits} of up to {self.size} nodes{apart}"

    @property
    def graphlets(self) -> tuple[Graphlet, ...]:
        """The graphlets, by their number. With `mutual`, they are in order of size and id."""
        if self.mutual:
            return _with_mutual_pairs(self.size)
        published = DIRECTED if self.directed else UNDIRECTED + FIVE_NODES
        return tuple(each for each in published if each.size <= self.size)

    def orbits_of(self, graphlet: Graphlet) -> tuple[int, ...]:
        """The orbit of each of a graphlet's nodes or, with `edges`, of each of its `arcs`."""
        if not self.edges:
            return graphlet.orbits
        return (_arc_orbits() if self.directed else EDGE_ORBITS)[graphlet.number]

    @property
    def n_orbits(self) -> int:
        """The number of orbits, which is the width of a table of counts."""
        return max(self.orbits_of(self.graphlets[-1])) + 1

    @property
    def rooted(self) -> tuple[Graphlet, ...]:
        """For each orbit, its graphlet renumbered so that node 0, or the arc 0 → 1, is at it."""
        return _rooted(self)

    @property
    def motifs(self) -> dict[int, Graphlet]:
        """The graphlets of exactly `size` nodes, by rising `motif_id`."""
        return dict(_motifs(self))

    @property
    def keywords(self) -> dict[str, bool]:
        """What a counter's `count` is told of this family, besides the network and the size."""
        return {name: True for name in ("mutual", "edges") if getattr(self, name)}


FAMILIES = tuple(
    Family(directed, size, mutual, edges)
    for (directed, mutual, edges), sizes in _SIZES.items()
    for size in sizes
)


def graphlets(directed: bool = True, size: int = 4) -> tuple[Graphlet, ...]:
    """The graphlets of up to `size` nodes.

    Returns:
        The graphlets, in the order of their numbers.

    See Also:
        `Family`: the same for edge orbits and for mutual pairs.

    Examples:
        >>> len(graphlets()), len(graphlets(size=3)), len(graphlets(directed=False))
        (40, 6, 9)
    """
    return Family(directed, size).graphlets


def n_orbits(directed: bool = True, size: int = 4) -> int:
    """The number of orbits in graphlets of up to `size` nodes.

    Returns:
        The width of a table from `graphlet_degrees`.

    See Also:
        `Family`: the same for edge orbits and for mutual pairs.

    Examples:
        >>> n_orbits(), n_orbits(size=3), n_orbits(directed=False)
        (129, 13, 15)
    """
    return Family(directed, size).n_orbits


def rooted(directed: bool = True, size: int = 4) -> list[Graphlet]:
    """For each orbit in turn, its graphlet with the nodes renumbered so that 0 is at the orbit.

    Returns:
        A graphlet for each orbit.

    See Also:
        `graphlets`: each graphlet once.
    """
    return list(Family(directed, size).rooted)


@cache
def _rooted(family: Family) -> tuple[Graphlet, ...]:
    found = {}
    for graphlet in family.graphlets:
        nodes = range(graphlet.size)
        roots = graphlet.arcs if family.edges else product(nodes)
        for root, orbit in zip(roots, family.orbits_of(graphlet), strict=False):
            order = [*root, *(node for node in nodes if node not in root)]
            arcs = tuple((order.index(tail), order.index(head)) for tail, head in graphlet.arcs)
            orbits = tuple(graphlet.orbits[node] for node in order)
            found[orbit] = Graphlet(graphlet.number, arcs, orbits)
    return tuple(found[orbit] for orbit in sorted(found))


@cache
def _motifs(family: Family) -> list[tuple[int, Graphlet]]:
    largest = (each for each in family.graphlets if each.size == family.size)
    return sorted((motif_id(each.arcs, family.directed), each) for each in largest)


@cache
def _with_mutual_pairs(size: int) -> tuple[Graphlet, ...]:
    """Orbits are numbered by the size and id of their graphlet, then by their first node."""
    found = list(_with_mutual_pairs(size - 1)) if size > 2 else []
    for arcs in connected_digraphs(size):
        orders = automorphisms(Graphlet(0, arcs, (0,) * size))
        representatives = [min(order[node] for order in orders) for node in range(size)]
        first = max(found[-1].orbits) + 1 if found else 0
        found.append(Graphlet(len(found), arcs, _numbered(representatives, first)))
    return tuple(found)


@cache
def _arc_orbits() -> list[tuple[int, ...]]:
    """Directed edge orbits are numbered by their graphlet, then by their first arc."""
    found: list[tuple[int, ...]] = []
    for graphlet in DIRECTED:
        orders = automorphisms(graphlet)
        representatives = [
            min(graphlet.arcs.index((order[tail], order[head])) for order in orders)
            for tail, head in graphlet.arcs
        ]
        found.append(_numbered(representatives, max(found[-1]) + 1 if found else 0))
    return found


def _numbered(representatives: list[int], first: int) -> tuple[int, ...]:
    """Consecutive numbers from `first`, one for each distinct representative."""
    distinct = sorted(set(representatives))
    return tuple(first + distinct.index(representative) for representative in representatives)


Arcs = tuple[tuple[int, int], ...]


def motif_id(arcs: Iterable[tuple[int, int]], directed: bool = True) -> int:
    """The id of a connected graph on the nodes 0, 1, ...

    It is the least, over all orders of the nodes, of Σ 2^(i · size + j) over the arcs i → j. An
    undirected edge is two arcs.

    Returns:
        mfinder's id. Motifs of different sizes can have the same id.

    See Also:
        `motif_name`: its usual name.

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


# By size and id: ids of different sizes can be equal.
_DIRECTED_NAMES = {
    (2, 2): "one-way link",
    (2, 6): "mutual pair",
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
    (4, 31710): "four-node mutual clique",
}
_UNDIRECTED_NAMES = {
    (2, 6): "link",
    (3, 78): "path",
    (3, 238): "triangle",
    (4, 4382): "star",
    (4, 4698): "four-node path",
    (4, 4958): "paw",
    (4, 13260): "square",
    (4, 13278): "diamond",
    (4, 31710): "four-node clique",
}


@cache
def motif_name(graphlet: Graphlet, directed: bool = True) -> str:
    """The usual name or, where there is none, the links among the nodes a, b, c, ...

    Returns:
        The name, which `find_motif` accepts.

    See Also:
        `named_motifs`: all motifs by name.

    Examples:
        >>> from nxtrade.catalogue import Family
        >>> motifs = Family(mutual=True).motifs
        >>> motif_name(motifs[204]), motif_name(motifs[30])
        ('bi-fan', 'a<->b a->c a->d')
    """
    key = graphlet.size, motif_id(graphlet.arcs, directed)
    if name := (_DIRECTED_NAMES if directed else _UNDIRECTED_NAMES).get(key):
        return name
    links = []
    for tail, head in graphlet.arcs:
        if (head, tail) not in graphlet.arcs:
            links.append(f"{LETTERS[tail]}{'->' if directed else '-'}{LETTERS[head]}")
        elif tail < head:
            links.append(f"{LETTERS[tail]}<->{LETTERS[head]}")
    return " ".join(links)


@cache
def named_motifs(directed: bool = True) -> dict[str, Graphlet]:
    """Every motif by its `motif_name`, in order of size and id.

    Returns:
        A dict from name to `Graphlet`.

    See Also:
        `motif_id`: the id of a motif.
    """
    return {
        motif_name(graphlet, directed): graphlet
        for family in FAMILIES
        if family.directed == directed and family.mutual == directed and not family.edges
        for graphlet in family.motifs.values()
    }
