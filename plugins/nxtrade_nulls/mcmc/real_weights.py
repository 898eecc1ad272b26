"""New real weights on the same links, with the same strengths: by a chain, or by scaling.

Both rest on the spanning forest of the heaviest links. Both take the links as `ends`, an array with
a row of sources and a row of targets.
"""

from dataclasses import replace

import numpy as np

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array, Network, Rng, jit
from nxtrade_nulls.mcmc.rng import new_rng_state, uniform

_FORESTS, _MOVES_A_LINK = 4, 5  # with each forest
_LIGHTEST = 1e-300  # a weight of 0 would be no link

_AIM = 1e-13  # strengths that are met this closely tie with the observed ones in a test
_TOLERANCE = 1e-8
_MOST_NEWTON_STEPS, _MOST_ITERATIONS = 100, 200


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
    moves = _MOVES_A_LINK / 2 * (1 + 1 / rates / np.mean(1 / rates))
    moves *= network.n_links / len(weights)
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
