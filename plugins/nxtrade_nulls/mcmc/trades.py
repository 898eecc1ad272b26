"""The kernel of Curveball on lists. lists.py describes its arrays."""

import numpy as np

from nxtrade.kit import Array, count_bits
from nxtrade_nulls.mcmc.dice import below, inlined, kernel, pair_up, prefetch, uniform

_FITS_THE_CACHE = 500_000  # entries

# The columns of the table of third nodes, and of that of their kinds.
_AT_U, _AT_V, _THIRD, _KIND, _U_HIGHER = range(5)
_SIZE, _SHARE = range(2)


@kernel
def trade(
    start: Array,
    stop: Array,
    entries: Array,
    ends: Array,
    group: Array,
    may_have: Array,
    block: Array,
    log_odds: Array,
    classes: Array,
    moves: Array,
    shifts_a_third: float,
    order: Array,
    bounds: Array,
    rounds: int,
    dice: Array,
    pairs: Array,
    held: Array,
    thirds: Array,
    kinds: Array,
) -> None:
    """Rows from n on are the second rows of the n nodes. The last four arrays are room to work."""
    n = len(block)
    for _ in range(rounds):
        n_pairs = pair_up(order, bounds, dice, pairs)
        for pair in range(n_pairs):
            if len(entries) > _FITS_THE_CACHE and pair + 12 < n_pairs:
                _look_ahead(start, stop, entries, ends, held, pairs, 2 * pair)
            u, v = pairs[2 * pair], pairs[2 * pair + 1]
            node_u, node_v = (u - n, v - n) if u >= n else (u, v)
            # Looks at the groups and blocks would miss the cache, so they are made only if needed.
            # There are moves if mutual pairs are kept, and then even one group has fixed links.
            may_be_closed = len(may_have) > 1 and (len(moves) > 0 or group[node_u] != group[node_v])
            two_blocks = len(kinds) > 7 and block[node_u] != block[node_v]
            found = _gather(start, stop, entries, ends, u, v, held, thirds)

            # Third nodes that cannot change sides go straight back.
            next_u, next_v, free, present = start[u], start[v], 0, 0
            for i in range(found):
                at_u, at_v, w = thirds[i, _AT_U], thirds[i, _AT_V], np.uint64(thirds[i, _THIRD])
                low, high = min(at_u & 3, at_v & 3), max(at_u & 3, at_v & 3)
                own_link = np.int64(w) == u
                third = np.int64(w) - n if np.int64(w) >= n else np.int64(w)
                loop = (third == node_u) | (third == node_v)
                stays = (low == high) | (loop and not own_link)
                if may_be_closed:
                    both_may = 3 if own_link else may_have[group[node_u], group[third]]
                    both_may &= may_have[group[node_v], group[third]]
                    stays |= (low | high) & ~both_may != 0
                if stays:
                    next_u, next_v = _put(entries, next_u, at_u), _put(entries, next_v, at_v)
                    continue
                kind = (high * (high - 1) >> 1) + low
                present |= 1 << kind
                if two_blocks:
                    kind = 6 + block[third]
                row = thirds[np.uint64(free)]
                row[_AT_U], row[_AT_V], row[_THIRD], row[_KIND] = at_u, at_v, third, kind
                row[_U_HIGHER] = at_u & 3 == high
                kinds[np.uint64(kind), _SIZE] += 1
                kinds[np.uint64(kind), _SHARE] += at_u & 3 == high
                free += 1

            if len(log_odds):
                _swap_by_odds(
                    thirds, free, log_odds, classes, classes[node_u], classes[node_v], dice
                )
            elif count_bits(present) >= (2 if shifts_a_third else 3):
                _shift_shares(kinds, present, moves, 1 + int(free * shifts_a_third), dice)
            for i in range(free):
                at_u, at_v, kind = thirds[i, _AT_U], thirds[i, _AT_V], np.uint64(thirds[i, _KIND])
                if len(log_odds):
                    higher = thirds[i, _U_HIGHER] != 0
                else:
                    higher = below(dice, kinds[kind, _SIZE]) < kinds[kind, _SHARE]
                kinds[kind, _SIZE] -= 1
                kinds[kind, _SHARE] -= higher
                turns = -np.int64(higher != (at_u & 3 > at_v & 3))  # all bits or none
                ends[np.uint64(at_u >> 2)] ^= (u ^ v) & turns
                ends[np.uint64(at_v >> 2)] ^= (u ^ v) & turns
                next_u = _put(entries, next_u, at_u ^ ((at_u ^ at_v) & turns))
                next_v = _put(entries, next_v, at_v ^ ((at_u ^ at_v) & turns))
            stop[u], stop[v] = next_u, next_v


@inlined
def _look_ahead(
    start: Array, stop: Array, entries: Array, ends: Array, held: Array, pairs: Array, now: int
) -> None:
    """Fetch what the coming trades will read, each a step further along the way to a neighbour."""
    for place in range(now, now + 2):
        prefetch(start, pairs[place + 24])
        prefetch(stop, pairs[place + 24])
        prefetch(entries, start[pairs[place + 16]])
        for at in range(start[pairs[place + 8]], stop[pairs[place + 8]]):
            prefetch(ends, entries[at] >> 2)
        row = pairs[place + 4]
        for at in range(start[row], stop[row]):
            prefetch(held, ends[entries[at] >> 2] ^ row)


@inlined
def _put(entries: Array, place: int, entry: int) -> int:
    entries[np.uint64(place)] = entry
    return place + (entry != 0)


@inlined
def _gather(
    start: Array,
    stop: Array,
    entries: Array,
    ends: Array,
    u: int,
    v: int,
    held: Array,
    thirds: Array,
) -> int:
    """List each neighbour of u or v with its two entries. `held` is all 0 before and after.

    The link between the two is listed once, under u.
    """
    for place in range(start[u], stop[u]):
        entry = entries[np.uint64(place)]
        held[np.uint64(ends[np.uint64(entry >> 2)] ^ u)] = entry
    held[u], held[v] = held[v], 0
    found = 0
    for place in range(start[v], stop[v]):
        entry, row = entries[np.uint64(place)], thirds[np.uint64(found)]
        w = np.uint64(ends[np.uint64(entry >> 2)] ^ v)
        row[_AT_U], row[_AT_V], row[_THIRD] = held[w], entry, w
        held[w] = 0
        found += 1
    for place in range(start[u], stop[u]):
        entry, row = entries[np.uint64(place)], thirds[np.uint64(found)]
        w = np.uint64(ends[np.uint64(entry >> 2)] ^ u)
        row[_AT_U], row[_AT_V], row[_THIRD] = entry, 0, w
        found += held[w] != 0
        held[w] = 0
    return found


@kernel
def _shift_shares(kinds: Array, present: int, moves: Array, tries: int, dice: Array) -> None:
    """Metropolis on the shares, each set of which weighs its number of deals."""
    usable = 0  # a bit for each move whose kinds are all there
    for move in range(len(moves)):
        usable |= (moves[move, 6] & ~present == 0) << move
    for _ in range(tries if usable else 0):
        move = below(dice, len(moves))
        while not usable >> move & 1:
            move = below(dice, len(moves))
        after = before = 1.0
        for kind in range(6):
            own, others = kinds[kind, _SHARE], kinds[kind, _SIZE] - kinds[kind, _SHARE]
            if moves[move, kind] > 0:
                after, before = after * others, before * (own + 1)
            elif moves[move, kind] < 0:
                after, before = after * own, before * (others + 1)
        if uniform(dice) * (before + after) < after:  # Barker's rule, which has no period
            for kind in range(6):
                kinds[kind, _SHARE] += moves[move, kind]


@kernel
def _swap_by_odds(
    thirds: Array, free: int, log_odds: Array, classes: Array, u: int, v: int, dice: Array
) -> None:
    """Metropolis on single swaps of two third nodes, for a pair of the classes u and v."""
    for _ in range(2 * free):
        one, other = thirds[below(dice, free)], thirds[below(dice, free)]
        if one[_U_HIGHER] != other[_U_HIGHER] and one[_KIND] == other[_KIND]:
            x, y = classes[one[_THIRD]], classes[other[_THIRD]]
            if (one[_AT_U] | one[_AT_V]) & 1:
                gain = log_odds[u, y] - log_odds[v, y] + log_odds[v, x] - log_odds[u, x]
            else:
                gain = log_odds[y, u] - log_odds[y, v] + log_odds[x, v] - log_odds[x, u]
            if uniform(dice) < np.exp(gain if one[_U_HIGHER] else -gain):
                one[_U_HIGHER], other[_U_HIGHER] = other[_U_HIGHER], one[_U_HIGHER]
