"""Pairs of distinct nodes, counted by their classes."""

from collections.abc import Callable

import numpy as np

from nxtrade.errors import LimitError
from nxtrade.kit import Array, Groups, in_chunks


def group(*constraints: Array) -> tuple[Array, Array, Array]:
    """Nodes with equal constraints: each node's class, the classes' sizes and their constraints."""
    keys = [_shortened(np.asarray(each)) for each in constraints]
    order = np.lexsort(keys)
    opens = np.arange(len(order)) == 0
    for ranked in (each[order] for each in keys):
        opens[1:] |= ranked[1:] != ranked[:-1]
    node_class = np.empty(len(order), np.intp)
    node_class[order] = np.cumsum(opens) - 1
    values = np.array([each[order[opens]] for each in keys], float)
    return node_class, np.bincount(node_class).astype(float), values


def _shortened(values: Array) -> Array:
    """As short integers if they fit, which numpy sorts in linear time."""
    fit = values.dtype.kind == "i" and 0 <= values.min(initial=0) <= values.max(initial=0) < 2**16
    return values.astype(np.uint16) if fit else values


def by_class(node_class: Array, values: Array) -> Array:
    """Each class's value, from values by node that are equal within a class."""
    found = np.empty(node_class.max(initial=-1) + 1, values.dtype)
    found[node_class] = values
    return found


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """How often each row occurs with each column."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def block_pair(blocks: Array, sources: Array, targets: Array, directed: bool) -> Array:
    """A number for the two blocks of each of these pairs of nodes."""
    first, second = blocks[sources], blocks[targets]
    if not directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return first * (blocks.max() + 1) + second


def pairs_between(groups: Groups, blocks: Array) -> Array:
    """The number of arcs that can lead from each block to each."""
    members = count_pairs(groups.of, blocks, (len(groups.open), blocks.max(initial=0) + 1)) * 1.0
    return members.T @ groups.open @ members - np.diag(groups.open.diagonal() @ members)


def refuse_over(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise LimitError(
            f"This model visits every pair, so it takes at most {limit:,} {what}, and here are "
            f"{count:,}. Use a part of the network, or ubcm, dbcm or rcm alone."
        )


def sum_over_pairs(node_class: Array, term: Callable[[slice], Array]) -> float:
    """The sum over ordered pairs of distinct nodes; `term(rows)` gives a block of class pairs."""
    sizes = np.bincount(node_class)

    def task(first: int, stop: int) -> float:
        pairs = sizes[first:stop, None] * (sizes - np.eye(stop - first, len(sizes), first))
        return np.sum(pairs * np.where(pairs > 0, term(slice(first, stop)), 0))

    return float(sum(in_chunks(task, np.full(len(sizes), 20 * len(sizes)))))


def table_of(node_class: Array, term: Callable[[Array, Array], Array]) -> Array:
    """A table of classes by classes; `term(sources, targets)` gives a block of it."""
    classes = np.arange(node_class.max(initial=-1) + 1)
    table = np.empty((len(classes),) * 2)

    def task(first: int, stop: int) -> None:
        table[first:stop] = term(classes[first:stop, None], classes)

    in_chunks(task, np.full(len(classes), 20 * len(classes)))
    return table
