"""The counter of edge orbits in graphlets of up to four nodes, with direction or without.

Three passes sum shapes around each link: triangles, four-cycles, and then all the others.
"""

from typing import NamedTuple

import numpy as np

from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, add_atomically, count_bits, in_chunks, prefetch
from nxtrade_graphlets.adjacency import HalfEdges
from nxtrade_graphlets.edge_derivation import LinearMap, Shapes, derive, offsets, reversed_kinds
from nxtrade_graphlets.vectors import add_scaled, kernel

_ORBITS = (0,) * 12  # of an undirected link


class NodeSums(NamedTuple):
    """What the first pass finds. A triangle v u w on the half-edge vu has the kinds vw and uw."""

    hanging: Array  # by node: its tails, forks, paths and triangles
    edge_triangles: Array  # by half-edge and kinds
    bitsets: Array  # by half-edge and kinds: the nodes above u that are such a w
    first_word: Array  # of each half-edge's bitsets


def words_by_node(half_edges: HalfEdges, size: int) -> Array:
    """The length of the bitsets on a half-edge that reaches each node. Only cliques need them."""
    return (
        (half_edges.n_above + 63) // 64 if size == 4 else np.zeros(len(half_edges.above), np.int64)
    )


def sum_at_nodes(half_edges: HalfEdges, reverse: tuple[int, ...], size: int) -> NodeSums:
    """Count the shapes that hang from each node, and the triangles on each half-edge."""
    n, n_half_edges, k, at = (
        len(half_edges.above),
        len(half_edges.neighbour),
        len(reverse),
        offsets(len(reverse)),
    )
    first_word = np.zeros(n_half_edges + 1, np.uint64)
    np.cumsum(
        words_by_node(half_edges, size).view(np.uint64)[half_edges.neighbour], out=first_word[1:]
    )
    node_sums = NodeSums(
        hanging=np.zeros((n, at.tail_1 - at.tail_0), np.int64),
        edge_triangles=np.zeros((n_half_edges, k * k), np.uint32),
        bitsets=np.zeros((first_word[-1], k * k), np.int64),
        first_word=first_word,
    )
    for kind in range(k):
        node_sums.hanging[:, kind] = half_edges.sum_from((half_edges.kind == kind).astype(np.int64))

    def task(first: int, stop: int) -> None:
        scratch = np.zeros(n, np.uint32), np.empty(n, np.uint32)
        _find_triangles(first, stop, half_edges, reverse, node_sums, *scratch)
        _sum_hanging(first, stop, half_edges, reverse, node_sums)

    in_chunks(task, half_edges.sum_around(half_edges.n_above + k * k), "Counting triangles")
    return node_sums


@kernel
def _find_triangles(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    reverse: tuple[int, ...],
    node_sums: NodeSums,
    half_edge_to: Array,
    closing: Array,
) -> None:
    """Walk each triangle v u w with u below w. `half_edge_to[w]` is 1 + the half-edge vw."""
    start, above, neighbour, kind, _, _ = half_edges
    _, edge_triangles, bitsets, first_word = node_sums
    k = len(reverse)
    for v in range(first, stop):
        own = start[v]
        if start[v + 1] - own < 2:
            continue
        for vu in range(own, start[v + 1]):
            half_edge_to[neighbour[vu]] = vu + 1  # marks left by earlier nodes are at most `own`
        for vu in range(own, start[v + 1]):
            prefetch(neighbour, above[neighbour[min(vu + 6, len(kind) - 1)]])
            u, n_closing = neighbour[vu], np.uint32(0)
            for uw in range(above[u], start[u + 1]):
                closing[n_closing] = uw  # a branch would be mispredicted
                n_closing = np.uint32(n_closing + (half_edge_to[neighbour[uw]] > own))
            for index in range(n_closing):
                uw = closing[index]
                vw, place = np.uint32(half_edge_to[neighbour[uw]] - 1), np.uint32(uw - above[u])
                t_vu, t_vw, t_uw = (kind[vu], kind[vw], kind[uw]) if k > 1 else (0, 0, 0)
                edge_triangles[vu, k * t_vw + t_uw] += 1
                edge_triangles[vw, k * t_vu + reverse[t_uw]] += 1
                if len(bitsets):
                    word = first_word[vu] + np.uint64(place >> 6)
                    bitsets[word, k * t_vw + t_uw] |= 1 << (place & 63)


@kernel
def _sum_hanging(
    first: int, stop: int, half_edges: HalfEdges, reverse: tuple[int, ...], node_sums: NodeSums
) -> None:
    """The tails, which are the degrees, are there already."""
    start, _, neighbour, kind, _, _ = half_edges
    hanging, edge_triangles, _, _ = node_sums
    k = len(reverse)
    forks, paths, triangles = k, k + k * k, k + 2 * k * k
    for v in range(first, stop):
        for pair in range(k * k):
            hanging[v, forks + pair] = hanging[v, pair // k] * hanging[v, pair % k]
        for vu in range(start[v], start[v + 1]):
            t_vu = kind[vu] if k > 1 else 0
            for t_uw in range(k):
                hanging[v, paths + k * t_vu + t_uw] += hanging[neighbour[vu], t_uw]
            for pair in range(k * k):
                hanging[v, triangles + k * k * t_vu + pair] += edge_triangles[vu, pair]


def count_squares(half_edges: HalfEdges, reverse: tuple[int, ...]) -> Array:
    """Count the four-cycles on each half-edge 01, by the kinds 02, 13 and 23.

    A cycle is two wedges from its highest node to the opposite one, so no wedge through a hub is
    walked. It is credited to one of the two half-edges of each of its links.
    """
    n, k = len(half_edges.above), len(reverse)
    squares = np.zeros((len(half_edges.neighbour), k**3), np.int64)

    def task(first: int, stop: int) -> None:
        scratch = np.zeros((n, k * k), np.uint32), np.zeros(k**3, np.int64)
        _count_squares(first, stop, half_edges, reverse, squares, *scratch)

    in_chunks(task, k * k * half_edges.downward_walks, "Counting squares")
    return squares


@kernel
def _count_squares(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    reverse: tuple[int, ...],
    squares: Array,
    wedges: Array,
    on_vu: Array,
) -> None:
    """The squares are v u w x. `wedges` counts those from v to each w, by their two kinds."""
    start, above, neighbour, kind, back, _ = half_edges
    k = len(reverse)
    for v in range(first, stop):
        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                wedges[neighbour[uw], k * kind[vu] + kind[uw] if k > 1 else 0] += 1

        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                t_vu, t_uw = (kind[vu], kind[uw]) if k > 1 else (0, 0)
                for t_vx in range(k):
                    for t_xw in range(k):
                        others = np.int64(wedges[neighbour[uw], k * t_vx + t_xw])
                        others -= (t_vx == t_vu) & (t_xw == t_uw)
                        if others:
                            on_vu[k * (k * t_vx + t_uw) + t_xw] += others
                            from_u = k * (k * reverse[t_vu] + reverse[t_xw]) + t_vx
                            add_atomically(squares, k**3 * np.int64(uw) + from_u, others)
            for column in range(k**3):
                if on_vu[column]:
                    add_atomically(squares, k**3 * np.int64(vu) + column, on_vu[column])
                    on_vu[column] = 0

        for vu in range(start[v], above[v]):
            for uw in range(start[neighbour[vu]], back[vu]):
                for pair in range(k * k):
                    wedges[neighbour[uw], pair] = 0


@kernel
def count_links(
    first: int,
    stop: int,
    half_edges: HalfEdges,
    reverse: tuple[int, ...],
    node_sums: NodeSums,
    squares: Array,
    at: Shapes[int],
    equations: LinearMap,
    rows: Array,
    counts: Array,
    sums: Array,
    totals: Array,
    half_edge_to: Array,
    closing: Array,
) -> None:
    """Node 0 is v, the higher end, and node 1 is u. Without `squares`, three nodes are the most.

    `rows` has each half-edge's row of `counts`, or -1. `half_edge_to[w]` is 1 + the half-edge vw.
    """
    start, above, neighbour, kind, back, _ = half_edges
    hanging, edge_triangles, _, _ = node_sums
    first_term, orbit, coefficient, halvings, dense = equations
    k, n_orbits = len(reverse), len(halvings)
    sums[at.link] = 1
    for v in range(first, stop):
        coming, marked = min(v + 4, len(above) - 1), False
        for vu in range(start[coming], above[coming]):
            prefetch(squares, k**3 * back[vu])
            prefetch(hanging, hanging.shape[1] * neighbour[vu])
            cell = n_orbits * max(rows[vu], rows[back[vu]])
            prefetch(counts, cell)
            prefetch(counts, cell + 11)
        for vu in range(start[v], above[v]):
            u, uv, has_triangles = neighbour[vu], back[vu], False
            for column in range(k + 2 * k**2 + k**3):
                sums[at.tail_0 + column] = hanging[v, column]
                sums[at.tail_1 + column] = hanging[u, column]
            for pair in range(k * k):
                t02, t13 = pair // k, pair % k
                sums[at.two_tails + pair] = hanging[v, t02] * hanging[u, t13]
                for t23 in range(k if len(squares) else 0):
                    from_u = squares[uv, k * (k * t13 + t02) + reverse[t23]]
                    sums[at.square + k * pair + t23] = squares[vu, k * pair + t23] + from_u
                sums[at.triangle + pair] = edge_triangles[vu, pair]
                has_triangles |= edge_triangles[vu, pair] > 0
            if has_triangles and len(squares):
                for vw in range(start[v], start[v] if marked else start[v + 1]):
                    half_edge_to[neighbour[vw]] = vw + 1
                marked = True
                _sum_over_triangles(
                    v, vu, half_edges, reverse, node_sums, at, sums, half_edge_to, closing
                )

            n_sums = len(sums) if has_triangles else at.triangle
            if k == 1 and n_orbits == len(_ORBITS):  # so few that one SIMD instruction serves all
                row = np.uint32(max(rows[vu], rows[uv]))
                for index in range(n_sums):
                    add_scaled(totals, 0, dense, n_orbits * index, sums[index], _ORBITS)
                for each in range(len(_ORBITS)):
                    counts[row, each], totals[each] = totals[each] >> halvings[each], 0
                continue

            t01 = kind[vu] if k > 1 else 0
            for backward in range(2):
                half_edge = np.uint32(uv if backward else vu)
                if rows[half_edge] < 0:
                    continue
                row = np.uint32(rows[half_edge])
                for index in range(n_sums):
                    value = sums[index]
                    if value:
                        begin = first_term[t01, backward, index]
                        for term in range(begin, first_term[t01, backward, index + 1]):
                            counts[row, orbit[term]] += coefficient[term] * value
                for each in range(len(halvings)):
                    counts[row, each] >>= halvings[each]


@kernel
def _sum_over_triangles(
    v: int,
    vu: int,
    half_edges: HalfEdges,
    reverse: tuple[int, ...],
    node_sums: NodeSums,
    at: Shapes[int],
    sums: Array,
    half_edge_to: Array,
    closing: Array,
) -> None:
    """The shapes of four nodes with a triangle v u w, where w is node 2."""
    start, _, neighbour, kind, _, _ = half_edges
    hanging, edge_triangles, bitsets, first_word = node_sums
    k, kk, u = len(reverse), len(reverse) ** 2, neighbour[vu]
    for pair in range(kk):
        for t in range(k):
            sums[at.paw_0 + k * pair + t] = edge_triangles[vu, pair] * hanging[v, t]
            sums[at.paw_1 + k * pair + t] = edge_triangles[vu, pair] * hanging[u, t]
        for other in range(kk):
            sums[at.two_triangles + kk * pair + other] = (
                np.int64(edge_triangles[vu, pair]) * edge_triangles[vu, other]
            )
    for index in range(at.paw_2, len(sums)):
        sums[index] = 0

    n_closing = np.uint32(0)
    for uw in range(start[u], start[u + 1]):
        closing[n_closing] = uw  # a branch would be mispredicted
        n_closing = np.uint32(n_closing + (half_edge_to[neighbour[uw]] > start[v]))
    for index in range(n_closing):
        uw = closing[index]
        w = neighbour[uw]
        vw = np.uint32(half_edge_to[w] - 1)
        pair = k * kind[vw] + kind[uw] if k > 1 else 0
        for t23 in range(k):
            sums[np.uint32(at.paw_2 + k * pair + t23)] += hanging[w, t23]
        for other in range(kk):
            sums[np.uint32(at.diamond_0 + kk * pair + other)] += edge_triangles[vw, other]
            sums[np.uint32(at.diamond_1 + kk * pair + other)] += edge_triangles[uw, other]
        for word in range(first_word[vw + 1] - first_word[vw]):
            of_v, of_u = first_word[vw] + np.uint64(word), first_word[uw] + np.uint64(word)
            for t03 in range(k):
                for t13 in range(k):
                    for t23 in range(k):
                        common = bitsets[of_v, k * t03 + t23] & bitsets[of_u, k * t13 + t23]
                        clique = at.clique + k * (kk * pair + k * t03 + t13) + t23
                        sums[np.uint32(clique)] += count_bits(common)


# A count is below (nodes)², so under this limit none can wrap.
MOST_BYTES = 16 * 10**9
MOST_STEPS = 10**12


class Edges:
    """Three passes over the nodes, each on all cores. Only triangles are walked."""

    families = tuple(each for each in FAMILIES if each.edges)

    def count(self, network: Network, size: int, /, edges: bool = True) -> Array:
        family, half_edges = Family(network.directed, size, edges=True), HalfEdges.of(network)
        n, reverse = network.n_nodes, reversed_kinds(family.directed)
        n_rows = len(network.indices) if family.directed else len(network.indices) // 2
        _check_size(half_edges, family, n_rows)

        node_sums = sum_at_nodes(half_edges, reverse, size)
        squares = count_squares(half_edges, reverse) if size == 4 else np.zeros((0, 0), np.int64)
        at, equations, rows = (
            offsets(len(reverse)),
            derive(family),
            _result_rows(network, half_edges),
        )
        counts = np.zeros((n_rows, family.n_orbits), np.int64)
        n_sums = equations.start.shape[-1] - 1

        def task(first: int, stop: int) -> None:
            sums, totals = np.zeros(n_sums, np.int64), np.zeros(len(_ORBITS), np.int64)
            scratch = sums, totals, np.zeros(n, np.uint32), np.empty(n, np.uint32)
            shared = half_edges, reverse, node_sums, squares, at, equations, rows, counts
            count_links(first, stop, *shared, *scratch)

        work = (
            n_sums * (half_edges.degrees - half_edges.n_above)
            + len(reverse) ** 3 * half_edges.downward_walks
        )
        in_chunks(task, work, "Counting edge orbits")
        return counts


def _check_size(half_edges: HalfEdges, family: Family, n_rows: int) -> None:
    k, n_half_edges = len(reversed_kinds(family.directed)), len(half_edges.neighbour)
    words = half_edges.degrees * words_by_node(half_edges, family.size).astype(float)
    n_bytes = 8 * (
        n_rows * family.n_orbits + k * k * words.sum() + n_half_edges * (k**3 + k * k + 4)
    )
    n_steps = (half_edges.degrees + k**3 * words) @ half_edges.n_above
    if n_bytes > MOST_BYTES:
        excess = f"{n_bytes / 1e9:,.0f} GB, and the limit is {MOST_BYTES / 1e9:g}"
    elif n_steps > MOST_STEPS:
        excess = f"up to {n_steps:.1e} steps, and the limit is {MOST_STEPS:.0e}"
    else:
        return
    smaller = "size=3, or " if family.size == 4 else ""
    raise LimitError(f"The {family} would take {excess}. Use {smaller}a part of the network.")


def _result_rows(network: Network, half_edges: HalfEdges) -> Array:
    """Each half-edge's row of the result, or -1 if it has none in this direction."""
    rank, half_edge_to = np.empty((2, network.n_nodes), np.uint32)
    rank[half_edges.original] = np.arange(network.n_nodes)
    rows = np.full(len(half_edges.neighbour), -1, np.int32)
    _number_rows(
        network.indptr, network.indices, network.directed, rank, half_edges, half_edge_to, rows
    )
    return rows


@kernel
def _number_rows(
    indptr: Array,
    indices: Array,
    directed: bool,
    rank: Array,
    half_edges: HalfEdges,
    half_edge_to: Array,
    rows: Array,
) -> None:
    start, _, neighbour, _, _, _ = half_edges
    n_rows = 0
    for tail in range(len(rank)):
        for half_edge in range(start[rank[tail]], start[rank[tail] + 1]):
            half_edge_to[neighbour[half_edge]] = half_edge
        for arc in range(indptr[tail], indptr[tail + 1]):
            if directed or tail < indices[arc]:
                rows[half_edge_to[rank[indices[arc]]]] = n_rows
                n_rows += 1
