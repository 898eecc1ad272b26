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
    """Add to the flat `sums`, which hold a row for each of these nodes, or one for their total."""
    start, _, neighbour, kind, degrees, _, _ = skeleton
    walks, triangles, n_triangles, on_side, closed, _, _ = wedges
    k, kk, both, last_side = len(kinds.of_link), len(kinds.of_wedge), kinds.of_wedge, len(kind) - 1
    for v in range(first, stop):
        row = (v - first) * by_node
        origin = row * sums.shape[1]
        add_scaled(sums, origin + at.wedge_end, walks, kk * v, 1, both)
        for t01 in range(k):
            degree = degrees[v, t01]
            sums[row, at.edge + t01] += degree
            add_scaled(
                sums, origin + at.wedge_middle + k * t01, degrees, 3 * v, degree, kinds.of_link
            )
            if n_triangles[v]:
                own = kk * (k * v + t01)
                add_scaled(sums, origin + at.triangle + kk * t01, triangles, own, 1, both)
        if size < 4:
            continue

        for t03 in range(k):
            degree = np.int64(degrees[v, t03])
            add_scaled(sums, origin + at.path_middle + kk * t03, walks, kk * v, degree, both)
            for t01 in range(k):
                pair = k * t03 + t01
                stars, paws = origin + at.star_centre + k * pair, origin + at.paw_centre + kk * pair
                add_scaled(sums, stars, degrees, 3 * v, degree * degrees[v, t01], kinds.of_link)
                if n_triangles[v]:
                    add_scaled(sums, paws, triangles, kk * (k * v + t01), degree, both)

        for vu in range(start[v], start[v + 1]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            if closed[vu]:
                for pair in range(kk):
                    chords = origin + at.diamond_chord + kk * (kk * t01 + pair)
                    add_scaled(sums, chords, on_side, kk * vu, on_side[vu, pair], both)
            if not by_node:
                continue
            ahead = neighbour[min(vu + 8, last_side)]
            prefetch(degrees, 3 * ahead)
            prefetch(walks, kk * ahead)
            prefetch(walks, kk * ahead + kk - 1)
            prefetch(n_triangles, neighbour[min(vu + 16, last_side)])
            if n_triangles[ahead]:
                for part in range(0, k * kk + 7, 8):
                    prefetch(triangles, k * kk * ahead + part)
            add_scaled(sums, origin + at.path_end + kk * t01, walks, kk * u, 1, both)
            for t13 in range(k):
                pair, degree = k * t01 + t13, degrees[u, t13]
                add_scaled(
                    sums, origin + at.star_leaf + k * pair, degrees, 3 * u, degree, kinds.of_link
                )
                if n_triangles[u]:
                    add_scaled(
                        sums,
                        origin + at.paw_tail + kk * pair,
                        triangles,
                        kk * (k * u + t13),
                        1,
                        both,
                    )
                if closed[vu]:
                    add_scaled(
                        sums, origin + at.paw_side + kk * pair, on_side, kk * vu, degree, both
                    )
