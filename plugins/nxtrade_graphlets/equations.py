"""The default counter: counts as a linear function of sums that are quick to take."""

from functools import cache
from threading import get_ident

import numpy as np

from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, count_graphlets, in_chunks
from nxtrade_graphlets.cliques import add_tips_and_cliques, room_for_cliques
from nxtrade_graphlets.derivation import derive
from nxtrade_graphlets.folding import fold
from nxtrade_graphlets.products import add_products
from nxtrade_graphlets.shapes import offsets
from nxtrade_graphlets.skeleton import Kinds, Skeleton, build_skeleton
from nxtrade_graphlets.squares import sum_squares
from nxtrade_graphlets.wedges import sum_wedges

# A node has at most (largest degree)³ placements of a graphlet, and they must fit in 63 bits.
MOST_NEIGHBOURS = 2**21 - 1

_SUMS_IN_CACHE = 2**16  # of 8 bytes each


class Equations:
    """Three passes over the nodes, each on all cores. No graphlet is listed."""

    families = tuple(each for each in FAMILIES if each.size <= 4 and not each.edges)

    def count(self, network: Network, size: int, /, mutual: bool = False) -> Array:
        skeleton = build_skeleton(network)
        most = np.diff(skeleton.start).max(initial=0)
        if size == 4 and most > MOST_NEIGHBOURS:
            raise LimitError(
                f"A node has {most:,} neighbours. Beyond {MOST_NEIGHBOURS:,}, counts of "
                "four-node graphlets may not fit in 64 bits. Use size=3."
            )
        return _solve(skeleton, Family(network.directed, size, mutual), by_node=True)

    def totals(self, network: Network, size: int, /, mutual: bool = False) -> Array:
        skeleton, family = build_skeleton(network), Family(network.directed, size, mutual)
        # No connected graphlet has more placements than the star.
        if (np.diff(skeleton.start).astype(float) ** (size - 1)).sum() > 0.99 * 2**63:
            return count_graphlets(self.count(network, size, mutual), family=family)
        return _solve(skeleton, family, by_node=False)[0]


def _solve(skeleton: Skeleton, family: Family, by_node: bool) -> Array:
    """The table of nodes by orbits, or else one row with each graphlet's total."""
    size, kinds = family.size, Kinds.of(skeleton, family.directed)
    equations, at = derive(family, len(kinds.of_link), by_node), offsets(len(kinds.of_link))
    n_sums, of_squares = len(equations.twin), slice(at.square, at.paw_tail)
    wedges = sum_wedges(skeleton, kinds, size, by_node)
    squares = sum_squares(skeleton, kinds, by_node) if size == 4 else np.zeros((0, 0), np.int64)
    counts = np.zeros((len(skeleton.above) if by_node else 1, len(equations.inverse)), np.int64)

    def add_sums(first: int, stop: int, sums: Array, room: tuple[Array, ...]) -> None:
        add_products(first, stop, skeleton, kinds, size, by_node, wedges, at, sums)
        if size == 4:
            add_tips_and_cliques(first, stop, skeleton, kinds, by_node, wedges, at, sums, *room)

    step = max(_SUMS_IN_CACHE // n_sums // 32, 1) * 32

    @cache
    def scratch(thread: int) -> tuple[Array, tuple[Array, ...]]:
        return np.zeros((step, n_sums), np.int64), room_for_cliques(skeleton, kinds)

    def count_nodes(first: int, stop: int) -> None:
        sums, room = scratch(get_ident())
        for begin in range(first, stop, step):
            end = min(begin + step, stop)
            add_sums(begin, end, sums, room)
            if size == 4:
                sums[: end - begin, of_squares] = squares[begin:end]
            fold(sums, equations, counts, skeleton.original[begin:end])

    def total_sums(first: int, stop: int) -> Array:
        sums = np.zeros((1, n_sums), np.int64)
        add_sums(first, stop, sums, room_for_cliques(skeleton, kinds))
        return sums

    work = np.full(len(skeleton.above), n_sums // 16 if by_node else 10)
    if size == 4:
        work += skeleton.upward_walks // 4 + 2 * wedges.n_triangles + 2 * np.diff(skeleton.start)
    if by_node:
        in_chunks(count_nodes, work, "Counting orbits")
    else:
        sums = np.sum(in_chunks(total_sums, work, "Counting graphlets"), axis=0)
        if size == 4:
            sums[:, of_squares] = squares
        fold(sums, equations, counts, np.zeros(1, np.intp))
    return counts
