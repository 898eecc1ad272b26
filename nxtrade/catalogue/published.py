"""The graphlets and orbits whose numbering is published, and their symmetries.

Directed: Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
Undirected: Pržulj, Bioinformatics 23, e177 (2007).
Edges: ORCA, by Hočevar and Demšar.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

LETTERS = "abcde"  # for the nodes 0, 1, ...


class Graphlet(NamedTuple):
    """A small connected graph on the nodes 0, 1, ..., with the orbit of each node."""

    number: int
    arcs: tuple[tuple[int, int], ...]
    orbits: tuple[int, ...]

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.orbits)

    def kinds(self, directed: bool = True) -> dict[tuple[int, int], int]:
        """Each linked pair from both ends: 1 out, 2 in, 3 mutual. Always 1 without direction."""
        pairs = [*self.arcs, *((head, tail) for tail, head in self.arcs)]
        if not directed:
            return dict.fromkeys(pairs, 1)
        return {(a, b): ((a, b) in self.arcs) + 2 * ((b, a) in self.arcs) for a, b in pairs}


def _graphlet(number: int, arcs: str, *orbits: int) -> Graphlet:
    pairs = tuple((LETTERS.index(arc[0]), LETTERS.index(arc[1])) for arc in arcs.split())
    return Graphlet(number, pairs, orbits)


# Number, arcs ("ab" runs from a to b), and the orbits of a, b, c and d.
DIRECTED = (
    _graphlet(0, "ab", 0, 1),
    _graphlet(1, "ab bc", 2, 3, 4),
    _graphlet(2, "ca cb", 5, 5, 6),
    _graphlet(3, "ac bc", 7, 7, 8),
    _graphlet(4, "ab bc ca", 9, 9, 9),
    _graphlet(5, "ba bc ca", 10, 11, 12),
    _graphlet(6, "ab bc cd", 13, 14, 15, 16),
    _graphlet(7, "ab bc dc", 17, 18, 19, 20),
    _graphlet(8, "ab cb cd", 21, 22, 23, 24),
    _graphlet(9, "ba cb cd", 25, 26, 27, 28),
    _graphlet(10, "ad bd cd", 29, 29, 29, 30),
    _graphlet(11, "da db dc", 31, 31, 31, 32),
    _graphlet(12, "ab bc bd", 33, 34, 35, 35),
    _graphlet(13, "ba cb db", 36, 37, 38, 38),
    _graphlet(14, "ac bd cb da", 39, 39, 39, 39),
    _graphlet(15, "ab bd ca cd", 40, 41, 42, 43),
    _graphlet(16, "ca cb da db", 44, 44, 45, 45),
    _graphlet(17, "ac bc da db", 46, 46, 47, 48),
    _graphlet(18, "ab bc ca cd", 49, 50, 51, 52),
    _graphlet(19, "ab bc ca dc", 53, 54, 55, 56),
    _graphlet(20, "ab ac bc cd", 57, 58, 59, 60),
    _graphlet(21, "ab ac bc dc", 61, 62, 63, 64),
    _graphlet(22, "ab ca cb cd", 65, 66, 67, 68),
    _graphlet(23, "ab ca cb dc", 69, 70, 71, 72),
    _graphlet(24, "ab ac cb cd", 73, 74, 75, 76),
    _graphlet(25, "ab ac cb dc", 77, 78, 79, 80),
    _graphlet(26, "ac ba cd da db", 81, 82, 83, 84),
    _graphlet(27, "ba ca da db dc", 85, 86, 86, 87),
    _graphlet(28, "ad ba ca db dc", 88, 89, 89, 90),
    _graphlet(29, "ba bd ca cd da", 91, 92, 92, 93),
    _graphlet(30, "ab ac da db dc", 94, 95, 95, 96),
    _graphlet(31, "ac ba da db dc", 97, 98, 99, 100),
    _graphlet(32, "ac ad ba db dc", 101, 102, 103, 104),
    _graphlet(33, "ba ca cd da db", 105, 106, 107, 108),
    _graphlet(34, "ad ba ca cd db", 109, 110, 111, 112),
    _graphlet(35, "ab ad bc bd dc", 113, 114, 115, 116),
    _graphlet(36, "ab ad bc bd ca cd", 117, 117, 117, 118),
    _graphlet(37, "ab bc ca da db dc", 119, 119, 119, 120),
    _graphlet(38, "ac ad ba cb db dc", 121, 122, 123, 124),
    _graphlet(39, "ba bc ca da db dc", 125, 126, 127, 128),
)

UNDIRECTED = (
    _graphlet(0, "ab", 0, 0),
    _graphlet(1, "ab bc", 1, 2, 1),
    _graphlet(2, "ab bc ca", 3, 3, 3),
    _graphlet(3, "ab bc cd", 4, 5, 5, 4),
    _graphlet(4, "ad bd cd", 6, 6, 6, 7),
    _graphlet(5, "ab bc cd da", 8, 8, 8, 8),
    _graphlet(6, "ab bc ca cd", 10, 10, 11, 9),
    _graphlet(7, "ab ac bc bd cd", 12, 13, 13, 12),
    _graphlet(8, "ab ac ad bc bd cd", 14, 14, 14, 14),
)

FIVE_NODES = (
    _graphlet(9, "ab ae bc cd", 16, 17, 16, 15, 15),
    _graphlet(10, "ae bd cd de", 18, 19, 19, 21, 20),
    _graphlet(11, "ae be ce de", 22, 22, 22, 22, 23),
    _graphlet(12, "ab ac ae bc cd", 26, 25, 26, 24, 24),
    _graphlet(13, "ae bc bd cd de", 27, 29, 29, 30, 28),
    _graphlet(14, "ae be cd ce de", 31, 31, 32, 32, 33),
    _graphlet(15, "ab ae bc cd de", 34, 34, 34, 34, 34),
    _graphlet(16, "ab bd be cd ce", 35, 38, 36, 37, 37),
    _graphlet(17, "ab bc bd be cd ce", 39, 42, 41, 40, 40),
    _graphlet(18, "ab ae be cd ce de", 43, 43, 43, 43, 44),
    _graphlet(19, "ab bd be cd ce de", 45, 47, 46, 48, 48),
    _graphlet(20, "ac ad ae bc bd be", 50, 50, 49, 49, 49),
    _graphlet(21, "ab ad ae bc cd de", 53, 51, 51, 53, 52),
    _graphlet(22, "ad ae bd be cd ce de", 54, 54, 54, 55, 55),
    _graphlet(23, "ae bc bd be cd ce de", 56, 57, 57, 57, 58),
    _graphlet(24, "ab ae bc bd be cd de", 59, 61, 59, 60, 60),
    _graphlet(25, "ac ad ae bc bd be ce", 63, 63, 64, 62, 64),
    _graphlet(26, "ab ad ae bd be cd ce de", 66, 66, 65, 67, 67),
    _graphlet(27, "ab ad ae bc be cd ce de", 68, 68, 68, 68, 69),
    _graphlet(28, "ab ad ae bc bd be cd ce de", 70, 71, 70, 71, 71),
    _graphlet(29, "ab ac ad ae bc bd be cd ce de", 72, 72, 72, 72, 72),
)

# For each undirected graphlet, the orbit of each of its edges. A lone edge has none.
EDGE_ORBITS = (
    (),
    (0, 0),
    (1, 1, 1),
    (2, 3, 2),
    (4, 4, 4),
    (5, 5, 5, 5),
    (7, 8, 8, 6),
    (9, 9, 10, 9, 9),
    (11, 11, 11, 11, 11, 11),
)

# Directed graphlets 18 to 25 are a triangle with a tail. The tail is the periphery, the node that
# holds it is the broker, and the two other nodes are the core.
EXPORT_BROKER = (51, 59, 67, 75)
IMPORT_BROKER = (55, 63, 71, 79)
IMPORT_PERIPHERY = (52, 60, 68, 76)
EXPORT_PERIPHERY = (56, 64, 72, 80)
BROKER = EXPORT_BROKER + IMPORT_BROKER
PERIPHERY = IMPORT_PERIPHERY + EXPORT_PERIPHERY
CORE = tuple(orbit for orbit in range(49, 81) if orbit not in BROKER + PERIPHERY)


@cache
def automorphisms(graphlet: Graphlet, directed: bool = True) -> tuple[tuple[int, ...], ...]:
    """The renumberings of the nodes that leave the graphlet as it is.

    Returns:
        For each renumbering, the new number of each node.

    See Also:
        `symmetries`: the number of those that fix node 0.
    """
    arcs = set(graphlet.arcs)
    if not directed:
        arcs |= {(head, tail) for tail, head in arcs}
    return tuple(
        order
        for order in permutations(range(graphlet.size))
        if all((order[tail], order[head]) in arcs for tail, head in arcs)
    )


def symmetries(graphlet: Graphlet, directed: bool = True) -> int:
    """The number of automorphisms that leave node 0 in place.

    Returns:
        The number of placements that make one copy of the graphlet with node 0 at a given node.

    See Also:
        `automorphisms`: all of them.
    """
    return sum(order[0] == 0 for order in automorphisms(graphlet, directed))
