"""The pairs to which strengths alone leave no weight, such as those of a star's leaves."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nxtrade.kit import Array, Network
from nxtrade_nulls.pairs import by_class, group
from nxtrade_nulls.weights.strength_equations import PairStates


def states_by_strengths(network: Network, node_class: Array) -> PairStates:
    """A pair can gain weight if it lies on a cycle of open pairs and links in turn.

    Classes must not straddle groups.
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
