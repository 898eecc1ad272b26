"""A set of positive whole numbers for compiled code, in which a look-up rarely takes a branch.

It is a flat array of buckets, each the size of a cache line or two. A bucket has 15 cells, which
hold a key or 0, and a count of the keys that found it full and went on to a later bucket. One
vector instruction compares a key with a whole bucket. Indices are unsigned, which saves numba's
test for negative ones.

If the keys come from a small range, the cells hold a bit for each possible key instead.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nxtrade.kit import Array, count_bits, prefetch
from nxtrade_nulls.mcmc.rng import inlined

_WIDTH = 16
_OVERFLOW = np.uint64(_WIDTH - 1)  # where a bucket has its count
_KEYS_A_BUCKET = 7
_CACHE_LINE = 64
_MOST_BITS, _MOST_BITS_A_KEY = 2**26, 1000


class KeySet(NamedTuple):
    """The cells, and whether they are a table of bits."""

    cells: Array
    as_bits: bool


def new_set(n_keys: int, largest_key: int) -> KeySet:
    """An empty set with room for so many keys."""
    if largest_key < min(_MOST_BITS, _MOST_BITS_A_KEY * n_keys):
        return KeySet(np.zeros(largest_key // 32 + 1, np.uint32), True)
    size = _WIDTH * (1 + n_keys // _KEYS_A_BUCKET)
    cells = np.zeros(size + _WIDTH, np.uint32 if largest_key < 2**32 else np.uint64)
    start = -cells.ctypes.data % _CACHE_LINE // cells.itemsize
    return KeySet(cells[start : start + size], False)


@inlined
def contains(keys: KeySet, key: np.uint64) -> bool:
    cells = keys.cells
    if keys.as_bits:
        return cells[_word(key)] & _bit(key) != 0
    bucket = _first_bucket(cells, key)
    found, first = _matches(cells, bucket, key), bucket
    while cells[bucket + _OVERFLOW] != 0 and not found:
        bucket = _next_bucket(cells, bucket)
        if bucket == first:
            break
        found = _matches(cells, bucket, key)
    return found != 0


@inlined
def add(keys: KeySet, key: np.uint64) -> None:
    """Add a key that the set does not have."""
    if keys.as_bits:
        keys.cells[_word(key)] ^= _bit(key)
    else:
        _replace(keys.cells, _first_bucket(keys.cells, key), np.uint64(0), key, 1)


@inlined
def remove(keys: KeySet, key: np.uint64) -> None:
    """Remove a key that the set has."""
    if keys.as_bits:
        keys.cells[_word(key)] ^= _bit(key)
    else:
        _replace(keys.cells, _first_bucket(keys.cells, key), key, np.uint64(0), -1)


@inlined
def prefetch_key(keys: KeySet, key: np.uint64) -> None:
    cell = _word(key) if keys.as_bits else _first_bucket(keys.cells, key)
    prefetch(keys.cells, cell)
    if keys.cells.itemsize * _WIDTH > _CACHE_LINE:
        prefetch(keys.cells, cell + _OVERFLOW)


@inlined
def _word(key: np.uint64) -> np.uint64:
    return key >> np.uint64(5)


@inlined
def _bit(key: np.uint64) -> np.uint64:
    return np.uint64(1) << (key & np.uint64(31))


@inlined
def _replace(cells: Array, bucket: np.uint64, old: np.uint64, new: np.uint64, count: int) -> None:
    found = _matches(cells, bucket, old)
    while found == 0:
        cells[bucket + _OVERFLOW] += count
        bucket = _next_bucket(cells, bucket)
        found = _matches(cells, bucket, old)
    cells[bucket + np.uint64(count_bits(~found & (found - 1)))] = new


@inlined
def _first_bucket(cells: Array, key: np.uint64) -> np.uint64:
    hashed = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return (hashed * np.uint64(len(cells))) >> np.uint64(32) & ~_OVERFLOW


@inlined
def _next_bucket(cells: Array, bucket: np.uint64) -> np.uint64:
    return (bucket + np.uint64(_WIDTH)) % np.uint64(len(cells))


def _compare(typing_context: Any, cells: Any, bucket: Any, key: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(cells)(context, builder, args[0]).data
        vector = ir.VectorType(context.get_value_type(cells.dtype), _WIDTH)
        address = builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())
        wanted, keys = context.cast(builder, args[2], key, cells.dtype), vector(ir.Undefined)
        for cell in range(_WIDTH):
            keys = builder.insert_element(keys, wanted, ir.IntType(32)(cell))
        equal = builder.icmp_unsigned("==", builder.load(address, align=4), keys)
        bits = builder.zext(builder.bitcast(equal, ir.IntType(_WIDTH)), ir.IntType(64))
        return builder.and_(bits, bits.type(2 ** (_WIDTH - 1) - 1))

    return types.int64(cells, bucket, key), emit


_matches: Any = intrinsic(_compare)  # (cells, bucket, key): a bit for each cell that holds the key
