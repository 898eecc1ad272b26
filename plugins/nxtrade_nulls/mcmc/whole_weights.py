"""Whole-number weights with the same strengths (Diaconis and Sturmfels, Ann. Stat. 26, 363, 1998).

In a round the nodes pair up, and so do the targets of each pair. The four weights between two nodes
and two targets are then drawn anew, among all that have their sums. Links come and go on the way.
"""

import numpy as np

from nxtrade.kit import Array, Network, Rng, jit
from nxtrade_nulls.mcmc.rng import Ranking, new_rng_state, pair_up, randint, uniform

_ROUNDS_A_DOUBLING = 16  # of the number of nodes


def redraw_tables(network: Network, rng: Rng) -> Network:
    """One step. Sources and targets take turns by chance, or two random halves if undirected."""
    n, groups, matrix = network.n_nodes, network.pair_groups, network.to_matrix(weighted=True)
    once = network.directed | np.less(*network.arcs())
    links = np.column_stack(network.arcs())[once].astype(np.intp), matrix.data[once]
    strengths = matrix.sum(axis=0) + matrix.sum(axis=1)
    sides = network.sides if network.two_mode else np.zeros(n, np.intp)
    ranking, rng_state = Ranking.of(strengths, sides), new_rng_state(rng)
    group, is_open = groups.of.astype(np.intp), np.array([groups.open, groups.open.T])
    directed = bool(network.directed)
    halves = not directed and not network.two_mode
    for _ in range(_ROUNDS_A_DOUBLING * (n.bit_length() - 1) * (2 if halves else 1)):
        end = randint(rng_state, 2)
        if directed:
            active = np.ones(n, bool)
        elif halves:
            active = rng.random(n) < 0.5
        else:
            active = sides == end
        links = _round(*links, directed, end, active, group, is_open[end], *ranking, rng_state)
    ends, weights = links
    return Network.from_arcs(ends[:, 0], ends[:, 1], n, weights, directed)


@jit
def _round(
    ends: Array,
    weights: Array,
    directed: bool,
    end: int,
    active: Array,
    group: Array,
    is_open: Array,
    order: Array,
    bounds: Array,
    rng_state: Array,
) -> tuple[Array, Array]:
    """The `active` nodes redraw their links, if `directed` those at this `end`."""
    n = len(group)
    pairs, place, rank = np.empty(n, np.intp), np.full(n, -1), np.zeros(n, np.intp)
    active_order, filled = np.empty(n, np.intp), 0
    runs = np.zeros_like(bounds)
    for run in range(len(bounds) - 1):
        for at in range(bounds[run], bounds[run + 1]):
            rank[order[at]], active_order[filled] = at, order[at]
            filled += active[order[at]]
        runs[run + 1] = filled
    n_pairs = pair_up(active_order, runs, rng_state, pairs)
    for at in range(2 * n_pairs):
        place[pairs[at]] = at

    new_ends, new_weights = np.empty((2 * len(ends), 2), np.intp), np.empty(2 * len(ends))
    held, kept, n_held = np.empty((len(ends), 4), np.intp), 0, 0
    for link in range(len(ends)):
        u, w = ends[link, end], ends[link, 1 - end]
        if not active[u]:
            u, w = w, u
        v = pairs[place[u] ^ 1] if place[u] >= 0 else w
        if v != w and (directed or not active[w]) and is_open[group[v], group[w]]:
            held[n_held, 0], held[n_held, 1] = place[u] >> 1, rank[w]
            held[n_held, 2], held[n_held, 3] = place[u] & 1, link
            n_held += 1
        else:
            kept = _put(new_ends, new_weights, kept, end, u, w, weights[link])

    # Each pair's targets come by falling strength, so that heavy links meet heavy ones.
    held = _sorted_by(_sorted_by(held[:n_held], 1, n), 0, n_pairs)
    table, targets, twos = np.empty((n, 2)), np.empty(n, np.intp), np.empty(n, np.intp)
    columns, run_of_all, at = np.arange(n), np.zeros(2, np.intp), 0
    for pair in range(n_pairs):
        size = 0
        while at < n_held and held[at, 0] == pair:
            if size == 0 or targets[size - 1] != order[held[at, 1]]:
                targets[size], table[size, 0], table[size, 1] = order[held[at, 1]], 0, 0
                size += 1
            table[size - 1, held[at, 2]] = weights[held[at, 3]]
            at += 1
        run_of_all[1] = size
        for two in range(pair_up(columns, run_of_all, rng_state, twos)):
            j, k = twos[2 * two], twos[2 * two + 1]
            down, up = min(table[j, 0], table[k, 1]), min(table[j, 1], table[k, 0])
            shift = np.floor(uniform(rng_state) * (down + up + 1)) - down
            table[j, 0], table[k, 1] = table[j, 0] + shift, table[k, 1] + shift
            table[j, 1], table[k, 0] = table[j, 1] - shift, table[k, 0] - shift
        for j in range(size):
            for row in range(2):
                u = pairs[2 * pair + row]
                kept = _put(new_ends, new_weights, kept, end, u, targets[j], table[j, row])
    return new_ends[:kept], new_weights[:kept]


@jit(inline="always")
def _put(ends: Array, weights: Array, kept: int, end: int, u: int, w: int, weight: float) -> int:
    if weight <= 0:
        return kept
    ends[kept, end], ends[kept, 1 - end], weights[kept] = u, w, weight
    return kept + 1


@jit
def _sorted_by(rows: Array, column: int, n_values: int) -> Array:
    """A stable counting sort."""
    starts = np.zeros(n_values + 1, np.intp)
    for row in range(len(rows)):
        starts[rows[row, column] + 1] += 1
    for value in range(n_values):
        starts[value + 1] += starts[value]
    result = np.empty_like(rows)
    for row in range(len(rows)):
        value = rows[row, column]
        for each in range(4):
            result[starts[value], each] = rows[row, each]
        starts[value] += 1
    return result
