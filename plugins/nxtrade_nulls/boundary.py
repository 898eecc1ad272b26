"""Finds the pairs that the degrees or the strengths force to be linked or empty.

Such pairs have infinite parameters, so they are set aside before solving.

Any k nodes can send at most min(in_j, k) arcs to each node j, one fewer if j is among them
(Fulkerson, Pacific J. Math. 10, 831, 1960). If they send exactly that many, they link to every node
with a larger in-degree, and the other nodes link to none with a smaller one. With structural zeros
this bound misses some forced pairs, which are then found from the network's own links.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nxtrade.errors import InputError
from nxtrade.kit import Array, Network
from nxtrade_nulls.pairs import by_class, count_pairs, group

_TIGHT = 1e-9
_FEW_CLASSES = 400


def find_levels(out: Array, into: Array, sizes: Array, directed: bool) -> tuple[Array, Array]:
    """Each class's level as a source and as a target, from its degrees and its number of nodes.

    An arc is certain if its source's level is above its target's, impossible if below, and free
    if they are equal.
    """
    push, pull = np.zeros((2, len(sizes)))
    tolerance = _TIGHT + 1e-15 * (sizes @ out)
    same_until = 0
    for k in _candidates(out, into, sizes):
        if k < same_until:
            continue
        # The k nodes that press hardest on the bound. Those tied for last share the last places.
        pressure = out + np.clip(into - k + 1, 0, 1)
        order = np.argsort(-pressure)
        last = pressure[order[np.searchsorted(np.cumsum(sizes[order]), k)]]
        inside, tied = pressure > last + _TIGHT, np.abs(pressure - last) <= _TIGHT
        # Up to there the bound is linear in k, so its two ends say all. A star meets it at every k.
        same_until = int(into.min(initial=sizes @ (inside | tied), where=into > k - 2)) - 1
        chosen = inside + tied * (k - sizes @ inside) / (sizes @ tied)
        slack = sizes @ (np.minimum(into, k) - chosen * pressure)
        if slack < -tolerance:
            raise InputError(
                f"No graph and no ensemble has these degrees: the {k} largest need "
                f"{-slack:g} more link ends than the other nodes can offer."
            )
        if slack <= tolerance:
            push += chosen
            pull += chosen * _step(into - k + 1) + (1 - chosen) * _step(into - k) - 1
    if not directed:
        push = pull = push + pull
    heights = np.concatenate([push, -pull])
    order = np.argsort(heights)
    levels = np.empty(len(heights), np.int64)
    levels[order] = np.cumsum(np.diff(heights[order], prepend=-np.inf) > _TIGHT)
    return levels[: len(sizes)], levels[len(sizes) :]


def find_levels_by_cycles(network: Network, node_class: Array) -> tuple[Array, Array]:
    """The same levels for a network with structural zeros, whose classes each lie in one group.

    A pair is free if it lies on a cycle of gaps and links in turn, around which they can be
    exchanged. So the levels are the strong components of the graph in which a gap leads from its
    source to its target, and a link leads back.
    """
    groups, (sources, targets) = network.pair_groups, network.arcs()
    as_source, as_target = _cells(network, node_class)
    shape = as_source.max() + 1, as_target.max() + 1
    links = count_pairs(as_source[sources], as_target[targets], shape)
    pairs = np.outer(np.bincount(as_source), np.bincount(as_target))
    pairs -= count_pairs(as_source, as_target, shape)  # a node with itself
    ends = (by_class(cell, groups.of) for cell in (as_source, as_target))
    gaps = groups.open[np.ix_(*ends)] & (links < pairs)
    source_level, target_level = _components(gaps, links > 0)
    return (
        source_level[by_class(node_class, as_source)],
        target_level[by_class(node_class, as_target)],
    )


def _cells(network: Network, node_class: Array) -> list[Array]:
    """Sets of sources and of targets that surely share a level: few enough for a table."""
    sizes = np.bincount(node_class)
    if len(sizes) <= _FEW_CLASSES:
        return [node_class, node_class]
    ends = tuple(node_class[end] for end in network.arcs())
    links = sparse.csr_array((np.ones(len(ends[0])), ends), (len(sizes),) * 2).tocoo()
    gaps = links.copy()  # the gaps between classes that have links too
    gaps.data = links.data < sizes[links.row] * (sizes[links.col] - (links.row == links.col))
    gaps.eliminate_zeros()
    of = network.pair_groups.of
    return [group(level[node_class], of)[0] for level in _components(gaps, links)]


def _components(gaps: Any, links: Any) -> list[Array]:
    forward, back = sparse.csr_array(gaps), sparse.csr_array(links.T)
    n_sources, n_targets = forward.shape
    indices = np.concatenate([forward.indices + n_sources, back.indices])
    indptr = np.concatenate([forward.indptr, forward.nnz + back.indptr[1:]])
    moves = sparse.csr_array((np.ones(len(indices)), indices, indptr), (n_sources + n_targets,) * 2)
    # Components are numbered as a depth-first search finishes them, so moves lead to lower numbers.
    _, labels = connected_components(moves, connection="strong")
    return np.split(-labels.astype(np.int64), [n_sources])


def _step(excess: Array) -> Array:
    return np.where(np.abs(excess) <= _TIGHT, 0.5, excess > 0)


def _candidates(out: Array, into: Array, sizes: Array) -> list[int]:
    """The k whose bound could be met, by a quick test that is generous about who is inside."""
    if not len(sizes):
        return []
    n_senders = int(sizes[out > 0].sum())
    k = np.arange(min(n_senders, int(into.max()) + 2) + 1)
    order = np.argsort(-out)
    sent = np.interp(k, _running(sizes[order]), _running((sizes * out)[order]))
    order = np.argsort(into)
    n_small = np.searchsorted(into[order], k)
    nodes, arcs = _running(sizes[order]), _running((sizes * into)[order])
    room = arcs[n_small] + k * (nodes[-1] - nodes[n_small])
    inside = np.minimum(k, np.diff(room, prepend=0))
    return sorted({*k[sent + inside >= room - 1e-6].tolist(), n_senders})


def _running(values: Array) -> Array:
    return np.concatenate([[0], np.cumsum(values)])


class PairStates(NamedTuple):
    """Whether a link between two classes is impossible (−1), free (0) or certain (1).

    Classes of one `kind` share a row of the `table`, which has a column for each class.
    """

    kind: Array
    table: Array

    def between(self, first: Array, second: Array) -> Array:
        return self.table[self.kind[first], second]


def states_by_strengths(network: Network, node_class: Array) -> PairStates:
    """Find the pairs to which the strengths leave no weight, such as those of a star's leaves.

    A pair can gain weight if it lies on a cycle that alternates between possible pairs and links.
    Each class must lie within one group.
    """
    sizes, groups = np.bincount(node_class), network.pair_groups
    n, of = len(sizes), by_class(node_class, groups.of)
    source, target, before, after = np.arange(4 * n).reshape(4, n)
    gate = 4 * n + np.arange(len(groups.open))

    # A source leads to every target of an open group, but a lone node not to itself. Two chains
    # through each group, to the earlier and to the later classes, do so with few moves.
    order = np.argsort(of, kind="stable")
    same = of[order[:-1]] == of[order[1:]]
    earlier, later = order[:-1][same], order[1:][same]
    within = groups.open.diagonal()[of]
    inner, several = within[earlier], within & (sizes > 1)
    rows, columns = np.nonzero(groups.open & ~np.eye(len(gate), dtype=bool))
    senders, receivers = (node_class[end] for end in network.arcs())
    moves = np.hstack(
        [
            (target[receivers], source[senders]),
            (before, target),
            (after, target),
            (before[later], before[earlier]),
            (after[earlier], after[later]),
            (source[later[inner]], before[earlier[inner]]),
            (source[earlier[inner]], after[later[inner]]),
            (source[several], target[several]),
            (source, gate[of]),
            (gate[rows], gate[columns] + len(gate)),
            (gate[of] + len(gate), target),
        ]
    )
    graph = sparse.csr_array((np.ones(moves.shape[1]), moves), (4 * n + 2 * len(gate),) * 2)
    part = connected_components(graph, connection="strong")[1]

    kind, _, (source_part, source_group) = group(part[source], of)
    free = (source_part[:, None] == part[target]) & groups.open[source_group.astype(int)][:, of]
    return PairStates(kind, free.astype(np.int8) - 1)
