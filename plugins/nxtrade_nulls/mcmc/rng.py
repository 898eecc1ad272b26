"""Random numbers inside compiled code, where a call to numpy's generator takes longer than a move.

The generator is SplitMix64 (Steele, Lea and Flood, OOPSLA 2014). Its state is an array of one word.
"""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Rng, jit

# These functions create no arrays, so they can do without numba's slow reference counts.
kernel = jit(_nrt=False)
inlined = jit(_nrt=False, forceinline=True)


def new_rng_state(rng: Rng) -> Array:
    return rng.bit_generator.random_raw(1) * np.uint64(0x2545F4914F6CDD1D)


@inlined
def next_uint64(rng_state: Array) -> int:
    rng_state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = rng_state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def randint(rng_state: Array, stop: int) -> np.int64:
    """A whole number from 0 to `stop` − 1."""
    return np.int64(((next_uint64(rng_state) >> np.uint64(32)) * np.uint64(stop)) >> np.uint64(32))


@inlined
def uniform(rng_state: Array) -> float:
    return np.int64(next_uint64(rng_state) >> np.uint64(11)) / 2.0**53


class Ranking(NamedTuple):
    """The nodes that have links, sorted by type and then by falling degree.

    Attributes:
        order: The nodes.
        bounds: Where each type starts in `order`, and where the last one ends.
    """

    order: Array
    bounds: Array

    @classmethod
    def of(cls, degrees: Array, node_type: Array) -> "Ranking":
        order = np.lexsort([-degrees, node_type])
        order = order[degrees[order] > 0]
        starts = np.flatnonzero(np.diff(node_type[order], prepend=-1))
        return cls(order, np.append(starts, len(order)))


@kernel
def pair_up(order: Array, bounds: Array, rng_state: Array, pairs: Array) -> int:
    """Write random pairs of nodes of one type into the flat array `pairs`, and return their number.

    A hub can exchange little with a small node, so two calls in three pair nodes of similar rank.
    """
    reach = randint(rng_state, 3)
    filled = 0
    for node_type in range(len(bounds) - 1):
        size = bounds[node_type + 1] - bounds[node_type]
        for rank in range(size):
            pairs[filled + rank] = order[bounds[node_type] + rank]
        for rank in range(size - 1):
            window = size if reach == 0 else 4 + (rank >> 1 if reach == 1 else 2 * rank)
            here = filled + rank
            there = here + randint(rng_state, min(window, size - rank))
            pairs[here], pairs[there] = pairs[there], pairs[here]
        filled += size - size % 2
    if randint(rng_state, 2):  # for reversibility, the opposite order must be as likely
        for here in range(filled // 2):
            there = filled - 1 - here
            pairs[here], pairs[there] = pairs[there], pairs[here]
    return filled // 2
