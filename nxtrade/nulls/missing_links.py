"""Finds the most probable pairs without a link, by classes of nodes and with no n × n table."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from nxtrade.kit import Array, Expectation, Network


def likeliest_missing(network: Network, pairs: Expectation, count: int) -> Array:
    """The sources and targets of up to `count` open pairs without a link, as two rows."""
    if not count:
        return np.empty((2, 0), np.intp)
    taken = network.to_matrix()
    # A model's classes need not respect the groups, so each is split by them.
    keys = pairs.classes * len(network.pair_groups.open) + network.pair_groups.of
    _, member, classes, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    closed = ~network.pair_groups.open, network.pair_groups.of[member]
    blocks = _open_blocks(pairs, pairs.classes[member], *closed)
    first, second, n_taken, n_wanted = _likeliest_classes(
        blocks, classes, taken, count, network.directed
    )

    # Going through this many pairs of two classes is sure to meet the wanted ones.
    n_first, n_second = sizes[first], sizes[second]
    enough = (n_taken + n_wanted) * np.where(first == second, 2, 1) + (first == second) * n_first
    lengths = np.minimum(enough, n_first * n_second)
    owner = np.repeat(np.arange(len(first)), lengths)
    offset = np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]
    row, column = np.divmod(offset, n_second[owner])
    members, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    i, j = members[starts[first[owner]] + row], members[starts[second[owner]] + column]

    valid = (i != j) if network.directed else (first != second)[owner] | (i < j)
    ends = np.array([i, j])[:, valid & (taken[i, j] == 0)][:, :count]
    return ends if network.directed else np.sort(ends, axis=0)


def _open_blocks(
    pairs: Expectation, coarse: Array, closed: Array, group: Array
) -> Iterator[tuple[slice, Array]]:
    """The probabilities between the split classes, a few rows at a time; −1 for closed pairs."""
    for rows, block in pairs.blocks():
        finer = slice(*np.searchsorted(coarse, [rows.start, rows.stop]))
        block = block[coarse[finer] - rows.start][:, coarse]
        yield finer, np.where(closed[group[finer]][:, group], -1, block)


def _likeliest_classes(
    blocks: Iterator[tuple[slice, Array]],
    classes: Array,
    taken: sparse.csr_array,
    count: int,
    directed: bool,
) -> Array:
    """Pairs of classes by falling probability, with their numbers of taken and wanted pairs."""
    sizes = np.bincount(classes)
    ends = tuple(classes[end] for end in taken.nonzero())
    taken = sparse.csr_array((np.ones(len(ends[0]), np.int64), ends), (len(sizes),) * 2)
    best, p, bar = np.empty((4, 0), np.int64), np.empty(0), -1.0
    for rows, block in blocks:
        within, second = np.nonzero(block > bar)
        first, n_taken = within + rows.start, taken[rows].toarray()[within, second]
        n_open = sizes[first] * (sizes[second] - (first == second)) - n_taken
        if not directed:
            n_open = np.where(first == second, n_open // 2, n_open * (first < second))
        best = np.hstack([best, np.array([first, second, n_taken, n_open])[:, n_open > 0]])
        p = np.concatenate([p, block[within, second][n_open > 0]])
        order = np.argsort(-p, kind="stable")
        order = order[: np.searchsorted(np.cumsum(best[3, order]), count) + 1]
        best, p = best[:, order], p[order]
        if best[3].sum() >= count:
            bar = p[-1]
    best[3] = np.minimum(best[3], count)
    return best
