"""Random choices inside the kernels, where a call to numpy's generator would outlast a move."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nxtrade.kit import Array, Rng, jit

# Counting references to the arrays would take longer than the moves. These kernels make none.
kernel = jit(_nrt=False)
inlined = jit(_nrt=False, forceinline=True)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        arguments = [address, *(ir.IntType(32)(flag) for flag in (0, 3, 1))]  # read, keep, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), arguments
        )
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


prefetch: Any = intrinsic(_prefetch)  # (array, index): ask for it without waiting


def new_dice(rng: Rng) -> Array:
    """The state of a SplitMix64 generator."""
    return rng.bit_generator.random_raw(1) * np.uint64(0x2545F4914F6CDD1D)


@inlined
def roll(dice: Array) -> int:
    """64 random bits."""
    dice[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = dice[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def scaled(bits: int, count: int) -> np.int64:
    """A number below `count`, from the upper half of the bits."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))


@inlined
def below(dice: Array, count: int) -> int:
    return scaled(roll(dice), count)


@inlined
def uniform(dice: Array) -> float:
    return np.int64(roll(dice) >> np.uint64(11)) / 2.0**53


class Ranking(NamedTuple):
    """Those who trade, in runs within which they pair up, each run by falling degree."""

    order: Array
    bounds: Array

    @classmethod
    def of(cls, degrees: Array, runs: Array) -> "Ranking":
        order = np.lexsort([-degrees, runs])
        order = order[degrees[order] > 0]
        starts = np.flatnonzero(np.diff(runs[order], prepend=-1))
        return cls(order, np.append(starts, len(order)))


@kernel
def pair_up(order: Array, bounds: Array, dice: Array, pairs: Array) -> int:
    """Write the pairs of one round into `pairs`, one after the other, and return their number.

    A hub has little to trade with a small node, so two rounds in three pair nodes of like rank.
    """
    reach = below(dice, 3)
    filled = 0
    for run in range(len(bounds) - 1):
        size = bounds[run + 1] - bounds[run]
        for rank in range(size):
            pairs[filled + rank] = order[bounds[run] + rank]
        for rank in range(size - 1):
            window = size if reach == 0 else 4 + (rank >> 1 if reach == 1 else 2 * rank)
            here = filled + rank
            there = here + below(dice, min(window, size - rank))
            pairs[here], pairs[there] = pairs[there], pairs[here]
        filled += size - size % 2
    if below(dice, 2):  # a round must be as likely backwards
        for here in range(filled // 2):
            there = filled - 1 - here
            pairs[here], pairs[there] = pairs[there], pairs[here]
    return filled // 2
