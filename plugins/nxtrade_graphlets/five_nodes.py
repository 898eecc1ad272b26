"""The 73 orbits of up to five nodes, in the manner of EVOKE (Pashanasangi and Seshadhri, 2020).

It counts patterns, which need not be induced, and then solves for the induced graphlets. The nodes
under a pattern form one graphlet, so a pattern's count is a linear function of the orbit counts.
That graphlet is the pattern itself, or has fewer nodes or more links. So the matrix is triangular,
with ones on its diagonal, and has an inverse in whole numbers.
"""

from functools import cache
from itertools import product

import numpy as np

from nxtrade.catalogue import Family, Graphlet, automorphisms, symmetries
from nxtrade.kit import Array, Network, count_graphlets, in_chunks
from nxtrade_graphlets.adjacency import HalfEdges
from nxtrade_graphlets.derivation import LinearMap, apply_map
from nxtrade_graphlets.five_cliques import (
    check_degrees,
    check_work,
    list_triangles,
    sum_cliques,
    sum_opposite,
)
from nxtrade_graphlets.five_cycles import count_pentagons, pentagon_steps, sum_wedges, wedge_steps

FAMILY = Family(directed=False, size=5)

_NODES_IN_CACHE = 512


def solve_orbits(patterns: Array, original: Array) -> Array:
    """The table of nodes by orbits. Column i of `patterns` gives the row `original[i]`."""
    counts, equations = np.zeros(patterns.shape[::-1], np.int64), _equations()

    def task(first: int, stop: int) -> None:
        for begin in range(first, stop, _NODES_IN_CACHE):
            nodes = slice(begin, min(begin + _NODES_IN_CACHE, stop))
            apply_map(patterns[:, nodes].T.copy(), equations, counts, original[nodes])

    in_chunks(task, np.full(len(original), len(equations.column) // 8))
    return counts


def solve_totals(patterns: Array) -> Array:
    """Each graphlet's total, from each pattern's."""
    orbits = [each.orbits[0] for each in FAMILY.graphlets]
    divisors = [len(automorphisms(each, directed=False)) for each in FAMILY.graphlets]
    return _inverse()[orbits] @ patterns // divisors


@cache
def _equations() -> LinearMap:
    return LinearMap.of(_inverse(), _symmetries().tolist())


@cache
def _symmetries() -> Array:
    return np.array([symmetries(each, directed=False) for each in FAMILY.rooted])


@cache
def _inverse() -> Array:
    """Row o gives the placements at orbit o from the counts of the patterns."""
    rooted = FAMILY.rooted
    nodes, links = np.hstack([_images(each, np.arange(each.size)[None]) for each in rooted])
    ways = np.empty((len(rooted), len(rooted)), np.int64)
    for orbit, pattern in enumerate(rooted):
        covered, needed = _images(pattern, _maps(pattern.size))[:, :, None]
        ways[orbit] = np.sum((covered == nodes) & (needed & ~links == 0), axis=0) // _symmetries()

    inverse = np.zeros_like(ways)
    for orbit in sorted(range(len(rooted)), key=lambda o: (rooted[o].size, -len(rooted[o].arcs))):
        inverse[orbit] = -ways[orbit] @ inverse
        inverse[orbit, orbit] = 1
    return inverse


@cache
def _maps(size: int) -> Array:
    """Every map of the nodes to themselves that keeps node 0 in place."""
    return np.array(list(product([0], *[range(size)] * (size - 1))))


def _images(graphlet: Graphlet, maps: Array) -> Array:
    """Two rows of bitsets: the nodes and the pairs on which each map lays the graphlet."""
    tails, heads = maps.T[np.transpose(graphlet.arcs)]
    pairs = 1 << FAMILY.size * np.minimum(tails, heads) + np.maximum(tails, heads)
    return np.array([np.bitwise_or.reduce(1 << maps.T), np.bitwise_or.reduce(pairs)])


def count_patterns(half_edges: HalfEdges) -> Array:
    """Count the homomorphisms of each orbit's graphlet: a row an orbit, a column a node, mod 2⁶⁴.

    A homomorphism asks only for the graphlet's links. Other pairs may be linked too, and unlinked
    nodes may coincide. So its count is the product of the counts of its pieces.
    """
    out, into, around = half_edges.sum_from, half_edges.sum_into, half_edges.sum_around

    def opposite(by_half_edge: Array) -> Array:
        return sum_opposite(half_edges, triangles, by_half_edge)

    on_wedges, on_pentagons = wedge_steps(half_edges), pentagon_steps(half_edges)
    check_work(np.sum(on_wedges + on_pentagons, dtype=float))
    triangles = list_triangles(half_edges)

    # Pieces on each half-edge vu
    degree = half_edges.degrees
    tail = degree[half_edges.neighbour]  # a link at u
    triangle = triangles.number  # a triangle v u w
    two_triangles = triangle * triangle
    paw_2 = opposite(tail)  # with a link at w
    diamond = opposite(triangle)  # with a triangle on uw
    wedges = sum_wedges(half_edges, triangles, on_wedges + out(diamond))
    cliques = sum_cliques(half_edges, triangles)

    p = np.empty((FAMILY.n_orbits, len(degree)), np.int64)
    # Paths and stars of up to four nodes
    p[0] = degree
    p[1], p[2] = around(degree), degree * degree
    p[4], p[5] = around(p[1]), degree * p[1]
    p[6], p[7] = around(p[2]), degree * p[2]
    # Triangle, square, paw, diamond and clique
    p[3] = out(triangle)
    p[8] = out(wedges.square)
    p[9], p[10], p[11] = around(p[3]), out(triangle * tail), degree * p[3]
    p[12], p[13] = out(diamond), out(two_triangles)
    p[14] = out(cliques.clique)

    # Five nodes with a leaf: a link at some orbit of four nodes, from the leaf and from its stem
    leaves = {15: 4, 18: 6, 19: 5, 22: 7, 24: 10, 27: 9, 31: 11, 35: 8, 39: 13, 45: 12, 56: 14}
    stems = {16: 4, 20: 6, 21: 5, 23: 7, 26: 10, 28: 9, 33: 11, 38: 8, 42: 13, 47: 12, 58: 14}
    for orbit, rest in leaves.items():
        p[orbit] = around(p[rest])
    for orbit, rest in stems.items():
        p[orbit] = degree * p[rest]

    # The others that are cut at a node
    p[17] = p[1] * p[1]
    p[25] = out(paw_2 * tail)
    p[29], p[30] = out(triangle * p[1][half_edges.neighbour]), p[3] * p[1]
    p[32] = out(triangle * tail * tail)
    p[36], p[37] = wedges.far_tail, out(wedges.square * tail)
    p[40], p[41] = out(diamond * tail), out(two_triangles * tail)
    p[43], p[44] = out(triangle * p[3][half_edges.neighbour]), p[3] * p[3]
    p[46], p[48] = out(opposite(paw_2)), out(triangle * paw_2)
    p[57] = out(cliques.clique * tail)

    # Cut at a link: the house, three triangles on one link, the fan, and the clique with a triangle
    p[51], p[52], p[53] = (
        out(wedges.house),
        out(opposite(wedges.square)),
        out(triangle * wedges.square),
    )
    p[54], p[55] = out(opposite(two_triangles)), out(triangle * two_triangles)
    p[59], p[60], p[61] = out(opposite(diamond)), out(triangle * diamond), into(triangle * diamond)
    p[65], p[66], p[67] = (
        out(opposite(cliques.clique)),
        cliques.far_triangle,
        out(triangle * cliques.clique),
    )

    # Cut at a wedge: the pentagon, three wedges, the diamond with bridged tips, and the wheel
    p[34] = count_pentagons(half_edges, on_pentagons)
    p[49], p[50] = into(wedges.theta), out(wedges.theta)
    p[62], p[63], p[64] = into(wedges.bridge), out(wedges.bridged_chord), into(wedges.bridged_chord)
    p[68], p[69] = out(wedges.wheel), into(wedges.wheel)

    # Cut at a triangle, and the clique
    p[70], p[71] = cliques.apex, cliques.base
    p[72] = cliques.five
    return p


class Five:
    """Counts each pattern from its pieces, induced or not, and solves for the graphlets."""

    families: tuple[Family, ...] = (FAMILY,)

    def count(self, network: Network, size: int, /) -> Array:
        check_degrees(network)
        half_edges = HalfEdges.of(network)
        return solve_orbits(count_patterns(half_edges), half_edges.original)

    def totals(self, network: Network, size: int, /) -> Array:
        check_degrees(network)
        # No connected graphlet has more placements than the star.
        if np.sum(network.out_degrees.astype(float) ** 4) > 0.99 * 2**63:
            return count_graphlets(self.count(network, size), family=FAMILY)
        return solve_totals(count_patterns(HalfEdges.of(network)).sum(axis=1))
