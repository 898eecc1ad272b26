"""The moves of the rewiring chain, on a list of links and a hash table of them."""

import numpy as np

from nxtrade.kit import Array, Rng, jit

_STEPS_AT_ONCE = 1 << 15  # their random numbers stay in the cache, and Ctrl-C gets through

# Counting references to the arrays would take longer than the swaps. These kernels make none.
_kernel = jit(_nrt=False)


def attempt_swaps(links: Array, n_free: int, directed: bool, attempts: int, rng: Rng) -> int:
    """Rewire the first `n_free` rows of `links` in place. Returns how many attempts succeeded.

    Those rows are sorted by source. Arcs keep their sources, so they stay sorted.
    """
    if not n_free:
        return 0
    keys = np.full(1 << (4 * len(links)).bit_length(), -1)
    for first in range(0, len(links), _STEPS_AT_ONCE):
        _fill(links[first : first + _STEPS_AT_ONCE], directed, keys)
    succeeded = 0
    for done in range(0, attempts, _STEPS_AT_ONCE):
        picks = rng.integers(2 * n_free, size=(min(_STEPS_AT_ONCE, attempts - done), 2))
        succeeded += _attempt(links[:n_free], directed, keys, picks)
    return succeeded


@_kernel
def _fill(links: Array, directed: bool, keys: Array) -> None:
    for row in range(len(links)):
        key = _key(links[row, 0], links[row, 1], directed)
        keys[_find(keys, key)] = key


@_kernel
def _attempt(links: Array, directed: bool, keys: Array, picks: Array) -> int:
    """A pick is twice a row, plus a bit that chooses between the two undirected pairings."""
    succeeded = 0
    for step in range(len(picks)):
        first, second = picks[step, 0] >> 1, picks[step, 1] >> 1
        a, b, c, d = links[first, 0], links[first, 1], links[second, 0], links[second, 1]
        if not directed and picks[step, 1] & 1:
            c, d = d, c
        if a == d or _has(keys, a, d, directed):
            continue
        if b != c:
            if not _has(keys, c, b, directed):
                _move(links, directed, keys, first, a, d)
                _move(links, directed, keys, second, c, b)
                succeeded += 1
        elif directed and _has(keys, d, a, directed):
            if _has(keys, b, a, directed) or _has(keys, d, b, directed):
                continue
            _move(links, directed, keys, _row_of(links, d, a), d, b)
            _move(links, directed, keys, first, a, d)
            _move(links, directed, keys, second, b, a)
            succeeded += 1
    return succeeded


@_kernel
def _row_of(links: Array, source: int, target: int) -> int:
    row, stop = 0, len(links)
    while row < stop:
        middle = (row + stop) // 2
        row, stop = (middle + 1, stop) if links[middle, 0] < source else (row, middle)
    while links[row, 1] != target:
        row += 1
    return row


@_kernel
def _move(links: Array, directed: bool, keys: Array, row: int, source: int, target: int) -> None:
    # Linear probing: later keys close the hole, unless that would put them before their home.
    mask = len(keys) - 1
    hole = _find(keys, _key(links[row, 0], links[row, 1], directed))
    slot = (hole + 1) & mask
    while keys[slot] >= 0:
        if (slot - _home(keys[slot])) & mask >= (slot - hole) & mask:
            keys[hole], hole = keys[slot], slot
        slot = (slot + 1) & mask
    keys[hole] = -1
    key = _key(source, target, directed)
    keys[_find(keys, key)], links[row, 0], links[row, 1] = key, source, target


@_kernel
def _has(keys: Array, source: int, target: int, directed: bool) -> bool:
    return keys[_find(keys, _key(source, target, directed))] >= 0


@_kernel
def _find(keys: Array, key: int) -> int:
    """The key's slot, or the empty one where it would go."""
    slot = _home(key) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] >= 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@_kernel
def _home(key: int) -> int:
    mixed = (key ^ (key >> 29)) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 32)


@_kernel
def _key(source: int, target: int, directed: bool) -> int:
    if not directed:
        source, target = min(source, target), max(source, target)
    return int(np.int64(source) << 32 | target)
