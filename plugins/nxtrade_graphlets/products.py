"""Last pass, for all shapes that are products of degrees and of the earlier passes' sums."""

import numpy as np

from nxtrade.kit import Array, jit
from nxtrade_graphlets.shapes import Shapes
from nxtrade_graphlets.skeleton import Kinds, Skeleton
from nxtrade_graphlets.vectors import add_scaled, prefetch
from nxtrade_graphlets.wedges import Wedges


@jit
def add_products(
    first: int,
    stop: int,
    skeleton: Skeleton,
    kinds: Kinds,
    size: int,
    by_node: bool,
    wedges: Wedges,
    at: Shapes,
    sums: Array,
) -> None:
    """Add to `sums`, which has a row for each of these nodes, or else one for their total."""
    start, _, neighbour, kind, degrees, _, _ = skeleton
    walks, triangles, n_triangles, on_side, closed, _, _ = wedges
    of_link, of_wedge = kinds
    k, kk, last_side = len(of_link), len(of_wedge), len(kind) - 1
    for v in range(first, stop):
        own = sums[v - first if by_node else 0]
        add_scaled(own, at.edge, degrees, 3 * v, 1, of_link)
        add_scaled(own, at.wedge_end, walks, kk * v, 1, of_wedge)
        for t01 in range(k):
            add_scaled(own, at.wedge_middle + k * t01, degrees, 3 * v, degrees[v, t01], of_link)
            if n_triangles[v]:
                add_scaled(own, at.triangle + kk * t01, triangles, kk * (k * v + t01), 1, of_wedge)
        if size < 4:
            continue

        for t03 in range(k):
            degree = np.int64(degrees[v, t03])
            add_scaled(own, at.path_middle + kk * t03, walks, kk * v, degree, of_wedge)
            for t01 in range(k):
                pair, two_links = k * t03 + t01, degree * degrees[v, t01]
                add_scaled(own, at.star_centre + k * pair, degrees, 3 * v, two_links, of_link)
                if n_triangles[v]:
                    on_v = kk * (k * v + t01)
                    add_scaled(own, at.paw_centre + kk * pair, triangles, on_v, degree, of_wedge)

        for vu in range(start[v], start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            if closed[vu]:
                for pair in range(kk):
                    chords = at.diamond_chord + kk * (kk * t01 + pair)
                    add_scaled(own, chords, on_side, kk * vu, on_side[vu, pair], of_wedge)
            if not by_node:
                continue

            far, near = neighbour[min(vu + 16, last_side)], neighbour[min(vu + 8, last_side)]
            prefetch(n_triangles, far)
            prefetch(degrees, 3 * near)
            prefetch(walks, kk * near)
            prefetch(walks, kk * near + kk - 1)
            if k > 2 and n_triangles[near]:
                for part in range(0, k * kk + 7, 8):
                    prefetch(triangles, k * kk * near + part)

            add_scaled(own, at.path_end + kk * t01, walks, kk * u, 1, of_wedge)
            for t13 in range(k):
                pair, degree, on_u = k * t01 + t13, degrees[u, t13], kk * (k * u + t13)
                add_scaled(own, at.star_leaf + k * pair, degrees, 3 * u, degree, of_link)
                if n_triangles[u]:
                    add_scaled(own, at.paw_tail + kk * pair, triangles, on_u, 1, of_wedge)
                if closed[vu]:
                    add_scaled(own, at.paw_side + kk * pair, on_side, kk * vu, degree, of_wedge)
