"""Curveball, for small and for dense networks, in which most edge swaps would be rejected.

In a round the nodes pair up. Two nodes u and v pool the third nodes with which their states differ,
and share them out anew (Strona et al., Nat. Commun. 5, 4114, 2014; Carstens, Berger and Strona,
MethodsX 5, 773, 2018). To exchange a third node is to give u the state that v had with it, and v
the state that u had. A one-way arc between u and v joins the pool too, and is exchanged by turning
round. That reverses cyclic triangles, which no swap can do (Rao, Jana and Bandyopadhyay, 1996).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nxtrade.kit import Array, Network, jit
from nxtrade_nulls.mcmc.constraints import IN, MUTUAL, OUT, Constraints, Mutual, pair_log_odds
from nxtrade_nulls.mcmc.rng import Ranking, inlined, kernel, pair_up, randint, uniform

# The table holds a pair's state. Multiplied by this, OUT and IN mark arcs that cannot change.
_FIXED = 4

# What each state adds to the degrees that a node keeps, with one hexadecimal digit for each degree.
# A set of exchanges keeps the degrees if its changes add up to 0.
_DEGREES = {"by node": [0, 0x1, 0x10, 0x100], "in all": [0, 0x1, 0x10, 0x11]}


def curveball(
    network: Network, mutual: Mutual, constraints: Constraints, rounds: int, rng_state: Array
) -> Iterator[Network]:
    """The network after each step of so many rounds."""
    directed = bool(network.directed)
    table = _table(network.indptr, network.indices, directed, constraints)
    degrees = np.array(_DEGREES[mutual or "in all"])
    # Each round looks at the arcs in one of these directions.
    directions = [MUTUAL] if mutual else [OUT, IN] * 4 + [MUTUAL] if directed else [OUT]
    ranking = Ranking.of(network.out_degrees + network.in_degrees, constraints.node_type)
    given = table, directed, np.array(directions), degrees, constraints, *ranking, rounds, rng_state
    while True:
        _rounds(*given)
        yield replace(network, indices=_list_targets(table, len(network.indices)))


@jit
def _rounds(
    table: Array,
    directed: bool,
    directions: Array,
    degrees: Array,
    constraints: Constraints,
    order: Array,
    bounds: Array,
    rounds: int,
    rng_state: Array,
) -> None:
    n = len(table)
    pairs, pool, exchanged = np.empty(n, np.intp), np.empty(n + 1, np.uint32), np.empty(n, np.uint8)
    changes, gains = np.empty(n, np.int64), np.zeros(n)
    counts = np.zeros((degrees.max() + 1, 2), np.int64)
    for _ in range(rounds):
        direction = directions[randint(rng_state, len(directions))]
        mirrored = MUTUAL - direction if directed and direction != MUTUAL else direction
        # With mutual pairs, some networks differ only by three or four exchanges at once.
        at_once = max(2, 1 + randint(rng_state, 4)) if direction == MUTUAL else 2
        for pair in range(pair_up(order, bounds, rng_state, pairs)):
            u, v = pairs[2 * pair], pairs[2 * pair + 1]
            size = _fill_pool(table, u, v, direction, degrees, pool, changes)
            if len(constraints.log_odds):
                _fill_gains(table, u, v, direction, constraints, pool, size, gains)
            if len(constraints.log_odds) or at_once > 2:
                _metropolis(changes, gains, size, at_once, exchanged, rng_state)
            else:
                _share_out(changes, size, counts, exchanged, rng_state)
            _exchange(table, u, v, direction, mirrored, pool, size, exchanged)


@inlined
def _states(table: Array, u: int, v: int, third: int, direction: int) -> tuple[int, int]:
    """Those of u and of v with a third node. The third node v stands for the pair's own arc."""
    return table[u, third] & direction, table[v, u if third == v else third] & direction


@kernel
def _fill_pool(
    table: Array, u: int, v: int, direction: int, degrees: Array, pool: Array, changes: Array
) -> int:
    """List the third nodes with how each exchange would change u's degrees. Return their number."""
    size, fixed = 0, _FIXED * direction
    for third in range(len(table)):
        at_u, at_v = table[np.uint64(u), third], table[np.uint64(v), third]
        pool[np.uint64(size)] = third
        size += ((at_u ^ at_v) & direction != 0) & ((at_u | at_v) & fixed == 0)
    if direction == MUTUAL and table[u, v] in (OUT, IN):
        pool[size] = v
        size += 1
    for i in range(size):
        at_u, at_v = _states(table, np.uint64(u), np.uint64(v), np.uint64(pool[i]), direction)
        changes[i] = degrees[np.uint64(at_v)] - degrees[np.uint64(at_u)]
    return size


@kernel
def _fill_gains(
    table: Array,
    u: int,
    v: int,
    direction: int,
    constraints: Constraints,
    pool: Array,
    size: int,
    gains: Array,
) -> None:
    """How each exchange would change the logarithm of the network's weight."""
    for i in range(size):
        third = np.int64(pool[i])
        at_u, at_v = _states(table, u, v, third, direction)
        gains[i] = pair_log_odds(constraints, at_v, u, third)
        gains[i] -= pair_log_odds(constraints, at_u, u, third)
        if third != v:
            gains[i] += pair_log_odds(constraints, at_u, v, third)
            gains[i] -= pair_log_odds(constraints, at_v, v, third)


@kernel
def _share_out(
    changes: Array, size: int, counts: Array, exchanged: Array, rng_state: Array
) -> None:
    """Among changes of one size, give the positive signs to a uniformly random subset.

    `counts` has the number of changes left of each size, and of positive ones. It ends all 0.
    """
    for i in range(size):
        counts[np.uint64(abs(changes[i])), 0] += 1
        counts[np.uint64(abs(changes[i])), 1] += changes[i] > 0
    for i in range(size):
        left = counts[np.uint64(abs(changes[i]))]
        positive = randint(rng_state, left[0]) < left[1]
        left[0] -= 1
        left[1] -= positive
        exchanged[i] = positive != (changes[i] > 0)


@kernel
def _metropolis(
    changes: Array, gains: Array, size: int, at_once: int, exchanged: Array, rng_state: Array
) -> None:
    """Propose random sets of `at_once` exchanges. Accept those that keep the degrees by their odds.

    A third node that is picked twice is exchanged and put back.
    """
    for i in range(size):
        exchanged[i] = False
    for _ in range(2 * size):
        picks = (
            randint(rng_state, size),
            randint(rng_state, size),
            randint(rng_state, size) if at_once > 2 else 0,
            randint(rng_state, size) if at_once > 3 else 0,
        )
        change, gain = 0, 0.0
        for pick in range(at_once):
            third = np.uint64(picks[pick])
            sign = 1 - 2 * np.int64(exchanged[third])
            change, gain = change + sign * changes[third], gain + sign * gains[third]
            exchanged[third] ^= 1
        if change != 0 or not (gain >= 0 or uniform(rng_state) < np.exp(gain)):
            for pick in range(at_once):
                exchanged[np.uint64(picks[pick])] ^= 1


@kernel
def _exchange(
    table: Array,
    u: int,
    v: int,
    direction: int,
    mirrored: int,
    pool: Array,
    size: int,
    exchanged: Array,
) -> None:
    """Write the exchanges into the table. `mirrored` is the direction as the third nodes see it."""
    if size and pool[size - 1] == v:
        size -= 1
        if exchanged[size]:
            table[u, v], table[v, u] = table[v, u], table[u, v]
    first, second = np.uint64(u), np.uint64(v)
    for i in range(size):
        third = pool[i]
        bits = (table[first, third] ^ table[second, third]) & direction * exchanged[i]
        table[first, third] ^= bits
        table[second, third] ^= bits
        bits = (table[third, first] ^ table[third, second]) & mirrored * exchanged[i]
        table[third, first] ^= bits
        table[third, second] ^= bits


@jit
def _table(indptr: Array, indices: Array, directed: bool, constraints: Constraints) -> Array:
    n, group, is_open = len(indptr) - 1, constraints.group, constraints.is_open
    table = np.zeros((n, n), np.uint8)
    for source in range(n):
        table[source, source] = _FIXED * MUTUAL
        for target in indices[indptr[source] : indptr[source + 1]]:
            table[source, target] |= OUT
            table[target, source] |= IN * directed
        for target in range(n if len(is_open) else 0):
            if not is_open[group[source], group[target]]:
                table[source, target] |= _FIXED * OUT
                table[target, source] |= _FIXED * IN
    return table


@jit
def _list_targets(table: Array, n_arcs: int) -> Array:
    indices, filled = np.empty(n_arcs + 1, np.int32), 0
    for source in range(len(table)):
        for target in range(len(table)):
            indices[np.uint64(filled)] = target
            filled += table[source, target] & OUT
    return indices[:-1]
