"""A family says which graphlets and orbits a table of counts is about."""

from dataclasses import dataclass
from functools import cache
from itertools import product

from nxtrade.catalogue.motif_ids import connected_digraphs, motif_id
from nxtrade.catalogue.published import DIRECTED, EDGE_ORBITS, FIVE_NODES, UNDIRECTED, Graphlet
from nxtrade.catalogue.symmetry import automorphisms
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

    Examples:
        >>> len(graphlets()), len(graphlets(size=3)), len(graphlets(directed=False))
        (40, 6, 9)
    """
    return Family(directed, size).graphlets


def n_orbits(directed: bool = True, size: int = 4) -> int:
    """The number of orbits in graphlets of up to `size` nodes.

    Examples:
        >>> n_orbits(), n_orbits(size=3), n_orbits(directed=False)
        (129, 13, 15)
    """
    return Family(directed, size).n_orbits


def rooted(directed: bool = True, size: int = 4) -> list[Graphlet]:
    """For each orbit in turn, its graphlet with the nodes renumbered so that 0 is at the orbit."""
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
        leaders = [min(order[node] for order in orders) for node in range(size)]
        first = max(found[-1].orbits) + 1 if found else 0
        found.append(Graphlet(len(found), arcs, _numbered(leaders, first)))
    return tuple(found)


@cache
def _arc_orbits() -> list[tuple[int, ...]]:
    """Directed edge orbits are numbered by their graphlet, then by their first arc."""
    found: list[tuple[int, ...]] = []
    for graphlet in DIRECTED:
        orders = automorphisms(graphlet)
        leaders = [
            min(graphlet.arcs.index((order[tail], order[head])) for order in orders)
            for tail, head in graphlet.arcs
        ]
        found.append(_numbered(leaders, max(found[-1]) + 1 if found else 0))
    return found


def _numbered(leaders: list[int], first: int) -> tuple[int, ...]:
    """Consecutive numbers from `first`, one for each distinct leader."""
    distinct = sorted(set(leaders))
    return tuple(first + distinct.index(leader) for leader in leaders)
