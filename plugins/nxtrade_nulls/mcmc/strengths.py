"""New weights with the same strengths.

Whole-number weights move between any pairs. Real weights stay on the network's links, and change
either by a chain or by scaling. Those two take the links as `ends`, an array with a row of sources
and a row of targets.
"""

from dataclasses import replace

import numpy as np

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array, Network, Rng, jit
from nxtrade_nulls.mcmc.rng import Ranking, new_rng_state, pair_up, randint, uniform

_ROUNDS_A_DOUBLING = 12  # of the number of nodes
_PAIRINGS_OF_TARGETS = 4  # in a round; they cost little beside its sorting
_FORESTS, _MOVES_AN_ARC = 4, 5  # with each forest
_LIGHTEST = 1e-300  # a weight of 0 would be no link

_AIM = 1e-13  # strengths that are met this closely tie with the observed ones in a test
_TOLERANCE = 1e-8
_MOST_NEWTON_STEPS, _MOST_ITERATIONS = 100, 200


def redraw_tables(network: Network, rng: Rng) -> Network:
    """One step of a chain in which all whole weights with these strengths are equally likely.

    In a round the sources pair up, and so do the targets of each pair. The four weights between two
    sources and two targets are then drawn anew, among all that have their sums (Diaconis and
    Sturmfels, Ann. Stat. 26, 363, 1998). Links come and go on the way. Sources and targets change
    roles by chance; in an undirected network they are two random halves of the nodes.
    """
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
        for _ in range(_PAIRINGS_OF_TARGETS):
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


def shift_along_cycles(network: Network, rng: Rng) -> Network:
    """One step of a Gibbs sampler, in which all weights with these strengths are equally likely.

    A node counts as two, a source and a target, so every cycle has an even length. Each link
    outside a spanning forest closes one cycle. A move raises and lowers its weights in turn, by an
    amount drawn from all that keep them positive. The lightest link limits that amount, so the
    forest takes the links that the strengths predict to be heavy.
    """
    if not network.n_links:
        return network
    n, weights = network.n_nodes, network.to_matrix(weighted=True).data
    sources, targets = network.arcs()
    ends = np.array([sources, targets + n], np.intp)
    # In single precision, rounding errors in the strengths do not change the forest.
    shares = np.tile(weights / weights.max(), 2)
    strengths = np.bincount(ends.ravel(), shares).astype(np.float32)
    rates = (np.bincount(ends.ravel())[ends] / np.maximum(strengths[ends], 1e-30)).sum(axis=0)
    link_of_arc = np.arange(len(weights))
    if not network.directed:  # both arcs of a link use the weight of the first
        link_of_arc = np.minimum(link_of_arc, np.argsort(targets, kind="stable"))
    # Half of the moves go to the links that should be heavy, as they may have far to fall.
    moves = _MOVES_AN_ARC / 2 * (1 + 1 / rates / np.mean(1 / rates))
    for _ in range(_FORESTS):
        forest = _spanning_forest(ends, np.argsort(rates * rng.uniform(1, 2, len(rates))), 2 * n)
        arcs = np.repeat(np.arange(len(moves)), (moves + rng.random(len(moves))).astype(int))
        rng.shuffle(arcs)
        _shift(ends, link_of_arc, weights, forest, 2 * n, arcs, new_rng_state(rng))
    return replace(network, weights=weights[link_of_arc])


@jit
def _shift(
    ends: Array,
    link_of_arc: Array,
    weights: Array,
    forest: Array,
    n: int,
    arcs: Array,
    rng_state: Array,
) -> None:
    """Make a move on the cycle of each of the `arcs`."""
    row_of = np.full(n, n)  # of two nodes, the one in the earlier row is no ancestor of the other
    row_of[forest[:, 0]] = np.arange(len(forest))
    cycle, signs = np.empty(n + 1, np.intp), np.zeros(len(weights), np.int8)
    for arc in arcs:
        first, second, length = ends[0, arc], ends[1, arc], 1
        cycle[0], first_sign, second_sign = link_of_arc[arc], -1, -1
        signs[cycle[0]] = 1
        while first != second:
            if row_of[first] > row_of[second]:
                first, second, first_sign, second_sign = second, first, second_sign, first_sign
            cycle[length] = link_of_arc[forest[row_of[first], 2]]
            signs[cycle[length]] += first_sign  # an undirected link may come twice
            first, first_sign, length = forest[row_of[first], 1], -first_sign, length + 1

        down = up = np.inf
        for i in range(length):
            link = cycle[i]
            if signs[link] > 0:
                down = min(down, weights[link] / signs[link])
            elif signs[link] < 0:
                up = min(up, weights[link] / -signs[link])
        shift = uniform(rng_state) * (down + up) - down if down < np.inf else 0.0
        for i in range(length):
            link = cycle[i]
            weights[link], signs[link] = max(weights[link] + signs[link] * shift, _LIGHTEST), 0


def scale_to_strengths(ends: Array, weights: Array, strengths: Array) -> Array:
    """The weights times a factor for each of their ends, such that they add up to the strengths.

    This is Newton's method for matrix scaling. In a sparse network with unequal weights, plain
    conjugate gradients would need nearly one iteration for each node to solve its equations. With
    the spanning forest as their preconditioner (Vaidya, 1991) they need about ten.
    """
    if not len(weights):
        return weights
    nodes, ends = np.unique(ends, return_inverse=True)
    ends, unit = ends.reshape(2, -1), strengths.max()
    weights, strengths = weights / unit, strengths[nodes] / unit

    def sums(weights: Array) -> Array:
        return np.bincount(ends[0], weights, len(nodes)) + np.bincount(ends[1], weights, len(nodes))

    for _ in range(10):  # proportional fitting gives a good start
        factors = np.sqrt(strengths / sums(weights))
        weights = weights * factors[ends[0]] * factors[ends[1]]
    previous = np.inf
    for _ in range(_MOST_NEWTON_STEPS):
        own = sums(weights)
        miss = strengths - own
        error = np.abs(miss / strengths).max()
        if error <= _AIM or previous <= error <= _TOLERANCE:  # rounding allows no better
            return np.maximum(weights * unit, _LIGHTEST)
        # Without damping, rounding noise would send the flat directions far away.
        diagonal = own * (1 + np.clip(error / 100, 1e-14, 1e-3))
        forest = _spanning_forest(ends, np.argsort(-weights), len(nodes))
        step = _conjugate_gradients(ends, weights, diagonal, miss, forest)
        change = step[ends[0]] + step[ends[1]]
        size = 5 / max(5, np.abs(change).max())
        # Halve the step until the convex function that is minimized falls.
        while error > 1e-6 and size > 1e-9:
            if weights @ (np.expm1(size * change) - size * change) < 0.9 * size * (miss @ step):
                break
            size /= 2
        weights, previous = weights * np.exp(size * change), error
    raise ConvergenceError(f"The weights still miss a strength by {error:.3g}.")


@jit
def _conjugate_gradients(
    ends: Array, weights: Array, diagonal: Array, right: Array, forest: Array
) -> Array:
    """Roughly solve the symmetric system with this diagonal, and with the weights beside it."""
    # Without the links outside the forest, elimination from the leaves makes no new entries.
    pivots, multipliers = diagonal.copy(), np.empty(len(forest))
    for row in range(len(forest)):
        multipliers[row] = weights[forest[row, 2]] / pivots[forest[row, 0]]
        pivots[forest[row, 1]] -= multipliers[row] * weights[forest[row, 2]]

    solution, residual, direction = np.zeros_like(right), right.copy(), np.zeros_like(right)
    goal, size = 0.03 * np.abs(right / diagonal).max(), 1.0
    for _ in range(_MOST_ITERATIONS):
        preconditioned = residual.copy()
        for row in range(len(forest)):
            preconditioned[forest[row, 1]] -= multipliers[row] * preconditioned[forest[row, 0]]
        preconditioned /= pivots
        for row in range(len(forest) - 1, -1, -1):
            preconditioned[forest[row, 0]] -= multipliers[row] * preconditioned[forest[row, 1]]
        previous, size = size, np.sum(residual * preconditioned)
        direction = preconditioned + size / previous * direction
        product = diagonal * direction
        for link in range(len(weights)):
            product[ends[0, link]] += weights[link] * direction[ends[1, link]]
            product[ends[1, link]] += weights[link] * direction[ends[0, link]]
        length = size / np.sum(direction * product)
        solution += length * direction
        residual -= length * product
        if not np.abs(residual / diagonal).max() > goal:
            break
    return solution


@jit
def _spanning_forest(ends: Array, preferred: Array, n: int) -> Array:
    """Kruskal's forest for links in this order, as rows (node, parent, link), children first."""
    leader, degree = np.arange(n), np.zeros(n, np.intp)
    links = np.zeros(n, np.intp)  # the exclusive or of a node's links, so a leaf's one link
    for link in preferred:
        first, second = _find(leader, ends[0, link]), _find(leader, ends[1, link])
        if first != second:
            leader[first] = second
            for node in ends[:, link]:
                degree[node] += 1
                links[node] ^= link

    forest, filled = np.empty((n, 3), np.intp), 0
    for node in range(n):
        while degree[node] == 1:
            link = links[node]
            parent = ends[0, link] + ends[1, link] - node
            forest[filled] = node, parent, link
            degree[node], degree[parent] = 0, degree[parent] - 1
            links[parent] ^= link
            node, filled = parent, filled + 1
    return forest[:filled]


@jit(inline="always")
def _find(leader: Array, node: int) -> int:
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node
