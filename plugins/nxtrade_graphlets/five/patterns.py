"""How often each orbit's graphlet can be laid on the network as a mere pattern.

A pattern asks only for its links. Other pairs may be linked too, and nodes that it does not link
may fall on one another. So its count is the product of those of its pieces, wherever it is cut.
"""

import numpy as np

from nxtrade.kit import Array
from nxtrade_graphlets.five.cliques import sum_cliques
from nxtrade_graphlets.five.inversion import FAMILY
from nxtrade_graphlets.five.limits import check_work
from nxtrade_graphlets.five.pentagons import count_pentagons, pentagon_steps
from nxtrade_graphlets.five.triangles import list_triangles, sum_opposite
from nxtrade_graphlets.five.wedges import sum_wedges, wedge_steps
from nxtrade_graphlets.sides import Sides


def count_patterns(sides: Sides) -> Array:
    """A row for each orbit and a column for each node, modulo 2⁶⁴."""
    out, into, around = sides.sum_from, sides.sum_into, sides.sum_around

    def opposite(by_side: Array) -> Array:
        return sum_opposite(sides, triangles, by_side)

    on_wedges, on_pentagons = wedge_steps(sides), pentagon_steps(sides)
    check_work(np.sum(on_wedges + on_pentagons, dtype=float))
    triangles = list_triangles(sides)

    # Pieces on each side vu
    degree = sides.degrees
    tail = degree[sides.neighbour]  # a link at u
    ear = triangles.number  # a triangle v u w
    two_ears = ear * ear
    tailed_ear = opposite(tail)  # with a link at w
    eared_ear = opposite(ear)  # with a triangle on uw
    wedges = sum_wedges(sides, triangles, on_wedges + out(eared_ear))
    cliques = sum_cliques(sides, triangles)

    p = np.empty((FAMILY.n_orbits, len(degree)), np.int64)
    # Paths and stars of up to four nodes
    p[0] = degree
    p[1], p[2] = around(degree), degree * degree
    p[4], p[5] = around(p[1]), degree * p[1]
    p[6], p[7] = around(p[2]), degree * p[2]
    # Triangle, square, paw, diamond and clique
    p[3] = out(ear)
    p[8] = out(wedges.square)
    p[9], p[10], p[11] = around(p[3]), out(ear * tail), degree * p[3]
    p[12], p[13] = out(eared_ear), out(two_ears)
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
    p[25] = out(tailed_ear * tail)
    p[29], p[30] = out(ear * p[1][sides.neighbour]), p[3] * p[1]
    p[32] = out(ear * tail * tail)
    p[36], p[37] = wedges.far_tail, out(wedges.square * tail)
    p[40], p[41] = out(eared_ear * tail), out(two_ears * tail)
    p[43], p[44] = out(ear * p[3][sides.neighbour]), p[3] * p[3]
    p[46], p[48] = out(opposite(tailed_ear)), out(ear * tailed_ear)
    p[57] = out(cliques.clique * tail)

    # Cut at a link: the house, three triangles on one link, the fan, and the clique with an ear
    p[51], p[52], p[53] = out(wedges.house), out(opposite(wedges.square)), out(ear * wedges.square)
    p[54], p[55] = out(opposite(two_ears)), out(ear * two_ears)
    p[59], p[60], p[61] = out(opposite(eared_ear)), out(ear * eared_ear), into(ear * eared_ear)
    p[65], p[66], p[67] = out(opposite(cliques.clique)), cliques.far_ear, out(ear * cliques.clique)

    # Cut at a wedge: the pentagon, three wedges, the diamond with bridged tips, and the wheel
    p[34] = count_pentagons(sides, on_pentagons)
    p[49], p[50] = into(wedges.theta), out(wedges.theta)
    p[62], p[63], p[64] = into(wedges.bridge), out(wedges.bridged_chord), into(wedges.bridged_chord)
    p[68], p[69] = out(wedges.wheel), into(wedges.wheel)

    # Cut at a triangle, and the clique
    p[70], p[71] = cliques.apex, cliques.base
    p[72] = cliques.five
    return p
