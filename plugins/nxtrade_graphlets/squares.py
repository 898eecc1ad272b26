"""Second pass: each node's cycles of four, by the kinds 01 13 02 23.

A cycle is two wedges between opposite nodes. Only wedges whose middle is below one of their ends
are walked, which spares the hubs. A cycle's highest node and the one opposite thus find it
themselves, and the highest one hands it to the two middles.
"""

from functools import cache
from threading import get_ident

import numpy as np

from nxtrade.kit import Array, add_atomically, in_chunks, jit
from nxtrade_graphlets.skeleton import Kinds, Skeleton
from nxtrade_graphlets.vectors import add_scaled, prefetch


def sum_squares(skeleton: Skeleton, kinds: Kinds, by_node: bool) -> Array:
    """A row for each node. For totals, a cycle is taken at its highest node only, in one row."""
    n, n_wedges = len(skeleton.above), len(kinds.of_wedge)
    squares = np.zeros((n if by_node else 1, n_wedges**2), np.int64)

    @cache
    def rows(thread: int) -> Array:
        return np.empty((n + 1) * n_wedges, np.uint32)  # fresh memory for each chunk would be slow

    def task(first: int, stop: int) -> None:
        wedges, sums = rows(get_ident()), np.zeros(n_wedges**2, np.int64)
        scratch = np.zeros(n, np.uint32), wedges, sums
        _sum_squares(first, stop, skeleton, kinds, by_node, squares, *scratch)

    degrees = np.diff(skeleton.start).astype(np.int64)
    work = 2 * skeleton.upward_walks + degrees * np.minimum(degrees, 100)
    in_chunks(task, work, "Counting squares")
    return squares


@jit
def _sum_squares(
    first: int,
    stop: int,
    skeleton: Skeleton,
    kinds: Kinds,
    by_node: bool,
    squares: Array,
    ticket: Array,
    wedges: Array,
    sums: Array,
) -> None:
    """Each far end gets a ticket, which gives its row in the flat `wedges`. Older ones are void.

    A row counts the wedges by their kinds, and a new wedge makes a cycle with each of them.
    """
    start, above, neighbour, kind, _, _, _ = skeleton
    k, kk, last_side = len(kinds.of_link), len(kinds.of_wedge), len(kind) - 1
    issued, n_clean = 1, 0
    for v in range(first, stop):
        if start[v + 1] - start[v] < 2:
            continue
        oldest = ticket[v] = issued  # the walks back to v get row 0, which stays empty
        issued, n_wedges = issued + 1, 0
        for vu in range(start[v], start[v + 1] if by_node else above[v]):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            far, near = neighbour[min(vu + 12, last_side)], neighbour[min(vu + 5, last_side)]
            prefetch(start, far)
            prefetch(above, far)
            coming = start[near] if near < v else above[near]
            prefetch(neighbour, coming)
            prefetch(neighbour, coming + 16)
            prefetch(kind, coming)

            first_side = start[u] if u < v else above[u]
            most_rows = issued - oldest + np.int64(start[u + 1] - first_side)
            while n_clean < kk * most_rows and n_clean < len(wedges):
                wedges[np.uint64(n_clean)] = 0
                n_clean += 1
            for uw in range(first_side, start[u + 1]):
                w, wedge = neighbour[uw], k * t01 + kind[uw] if k > 1 else 0
                if not by_node and w >= v:
                    break
                held = np.int64(ticket[w])
                new = held < oldest  # nothing here branches, as that would be mispredicted
                held = ticket[w] = issued if new else held
                issued, n_wedges = issued + new, n_wedges + (w != v)
                row = kk * np.uint32(held - oldest)
                add_scaled(sums, kk * wedge, wedges, row, 1, kinds.of_wedge)
                wedges[row + wedge] += w != v

        closed = issued - oldest <= n_wedges  # some far end has had a second wedge
        if closed:
            for column in range(kk * kk):
                if sums[column]:
                    add_atomically(squares, (kk * kk * v if by_node else 0) + column, sums[column])
                    sums[column] = 0

        last_middle = above[v] if closed and by_node else start[v]
        for vu in range(start[v], last_middle):
            u, t01 = neighbour[vu], kind[vu] if k > 1 else 0
            t10 = t01 ^ (t01 < 2) if k > 1 else 0
            for part in range(0, k * kk, 8):
                prefetch(squares, kk * (kk * u + k * t10) + part)
            uw, n_in, n_mutual = start[u], 0, 0
            while neighbour[uw] != v:
                row, t13 = kk * np.uint32(ticket[neighbour[uw]] - oldest), kind[uw] if k > 1 else 0
                add_scaled(sums, kk * t13, wedges, row, 1, kinds.of_wedge)
                uw, n_in, n_mutual = np.uint32(uw + 1), n_in + (t13 & 1), n_mutual + (t13 >> 1)
            walked = np.int64(uw - start[u]) - n_in - n_mutual, n_in, n_mutual
            for t13 in range(k):
                sums[kk * t13 + k * t01 + t13] -= walked[t13]  # no cycle of a wedge with itself
            for column in range(k * kk):
                if sums[column]:
                    # Seen from u, the cycle is u v x w, and the sides vu and xw turn round.
                    t13, t02, t23 = column // kk, column // k % k, column % k
                    t32 = t23 ^ (t23 < 2) if k > 1 else 0
                    at_u = kk * (k * t10 + t02) + k * t13 + t32
                    add_atomically(squares, kk * kk * u + at_u, sums[column])
                    sums[column] = 0
        for cell in range(np.uint64(min(kk * (issued - oldest), n_clean))):
            wedges[cell] = 0
