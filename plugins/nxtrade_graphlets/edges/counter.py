"""The counter of edge orbits."""

import numpy as np

from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, in_chunks, jit
from nxtrade_graphlets.edges.derivation import derive
from nxtrade_graphlets.edges.links import count_links
from nxtrade_graphlets.edges.shapes import offsets, reversed_kinds
from nxtrade_graphlets.edges.squares import count_squares
from nxtrade_graphlets.edges.surroundings import survey, words_by_node
from nxtrade_graphlets.sides import Sides

# A count is below (nodes)², so under this limit none can wrap.
MOST_BYTES = 16 * 10**9
MOST_STEPS = 10**12


class Edges:
    """Three passes over the nodes, each on all cores. Only triangles are walked."""

    families = tuple(each for each in FAMILIES if each.edges)

    def count(self, network: Network, size: int, /, edges: bool = True) -> Array:
        family, sides = Family(network.directed, size, edges=True), Sides.of(network)
        n, reverse = network.n_nodes, reversed_kinds(family.directed)
        n_rows = len(network.indices) if family.directed else len(network.indices) // 2
        _check_size(sides, family, n_rows)

        found = survey(sides, reverse, size)
        squares = count_squares(sides, reverse) if size == 4 else np.zeros((0, 0), np.int64)
        at, equations, rows = offsets(len(reverse)), derive(family), _rows(network, sides)
        counts = np.zeros((n_rows, family.n_orbits), np.int64)
        n_sums = equations.start.shape[-1] - 1

        def task(first: int, stop: int) -> None:
            scratch = np.zeros(n_sums, np.int64), np.zeros(n, np.uint32), np.empty(n, np.uint32)
            count_links(
                first, stop, sides, reverse, found, squares, at, equations, rows, counts, *scratch
            )

        work = n_sums * (sides.degrees - sides.n_above) + len(reverse) ** 3 * sides.downward_walks
        in_chunks(task, work, "Counting edge orbits")
        return counts


def _check_size(sides: Sides, family: Family, n_rows: int) -> None:
    k, n_sides = len(reversed_kinds(family.directed)), len(sides.neighbour)
    words = sides.degrees * words_by_node(sides, family.size).astype(float)
    n_bytes = 8 * (n_rows * family.n_orbits + k * k * words.sum() + n_sides * (k**3 + k * k + 4))
    n_steps = (sides.degrees + k**3 * words) @ sides.n_above
    if n_bytes > MOST_BYTES:
        excess = f"{n_bytes / 1e9:,.0f} GB, and the limit is {MOST_BYTES / 1e9:g}"
    elif n_steps > MOST_STEPS:
        excess = f"up to {n_steps:.1e} steps, and the limit is {MOST_STEPS:.0e}"
    else:
        return
    smaller = "size=3, or " if family.size == 4 else ""
    raise LimitError(f"The {family} would take {excess}. Use {smaller}a part of the network.")


def _rows(network: Network, sides: Sides) -> Array:
    """Each side's row of the result, or -1 if it is no arc or its link is listed the other way."""
    rank, side_to = np.empty((2, network.n_nodes), np.uint32)
    rank[sides.original] = np.arange(network.n_nodes)
    rows = np.full(len(sides.neighbour), -1, np.int32)
    _number_rows(network.indptr, network.indices, network.directed, rank, sides, side_to, rows)
    return rows


@jit
def _number_rows(
    indptr: Array,
    indices: Array,
    directed: bool,
    rank: Array,
    sides: Sides,
    side_to: Array,
    rows: Array,
) -> None:
    start, _, neighbour, _, _, _ = sides
    n_rows = 0
    for tail in range(len(rank)):
        for side in range(start[rank[tail]], start[rank[tail] + 1]):
            side_to[neighbour[side]] = side
        for arc in range(indptr[tail], indptr[tail + 1]):
            if directed or tail < indices[arc]:
                rows[side_to[rank[indices[arc]]]] = n_rows
                n_rows += 1
