"""What a chain keeps besides the degrees, in the form that both of its kernels read."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nxtrade.kit import Array, Network
from nxtrade_nulls.mcmc.rng import inlined

Mutual: TypeAlias = Literal["by node", "in all"] | None

# The state of a pair, as one of its nodes sees it. An undirected link is OUT for both nodes.
OUT, IN, MUTUAL = 1, 2, 3


class Constraints(NamedTuple):
    """Which moves are allowed, and how likely they are.

    Attributes:
        node_type: Only nodes of one type exchange links, which keeps the number of links between
            each two types. It joins blocks, `Network.node_types` and the sides of a two-mode graph.
        group: Each node's row in `is_open`.
        is_open: False for the structural zeros between two groups, and for pairs that cannot
            change. Empty if the types already rule those out.
        odds_class: Each node's row in `log_odds`.
        log_odds: A network weighs the product of its links' odds. Empty if all weigh the same.
    """

    node_type: Array
    group: Array
    is_open: Array
    odds_class: Array
    log_odds: Array

    @classmethod
    def of(
        cls,
        network: Network,
        mutual: Mutual = None,
        blocks: Array | None = None,
        log_odds: Array | None = None,
        classes: Array | None = None,
    ) -> "Constraints":
        """The arguments are those of `DegreeChain`."""
        n, groups = network.n_nodes, network.pair_groups
        node_type = np.zeros(n, np.intp) if blocks is None else blocks.astype(np.intp)
        if types := network.node_types:
            block_and_type = node_type * len(types.labels) + types.codes
            _, node_type = np.unique(block_and_type, return_inverse=True)
        if network.two_mode:
            node_type = 2 * node_type + network.sides
        # A pair that is observed in one direction only may be mutual unseen, so it cannot change.
        is_open = groups.open & groups.open.T if mutual else groups.open
        return cls(
            node_type,
            groups.of.astype(np.intp),
            np.array(is_open if groups.unknown.any() else np.zeros((0, 0)), bool, order="C"),
            np.arange(n) if classes is None else classes.astype(np.intp),
            np.zeros((0, 0)) if log_odds is None else np.require(log_odds, float, ["C", "W"]),
        )


@inlined
def pair_log_odds(constraints: Constraints, state: int, node: int, other: int) -> float:
    """The sum of the log-odds of the arcs in a pair that `node` sees in this state."""
    own, others = constraints.odds_class[node], constraints.odds_class[other]
    outward = constraints.log_odds[own, others] if state & OUT else 0.0
    return outward + (constraints.log_odds[others, own] if state & IN else 0.0)
