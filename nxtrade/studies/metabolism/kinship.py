"""Why enzymes are no independent samples: some are twins, and neighbours share a pathway."""

import numpy as np
import pandas as pd

from nxtrade.canonical.patterns import MOST_LINKS, MOST_NODES, too_large
from nxtrade.errors import LimitError
from nxtrade.network import Network


def without_twins(network: Network, members: pd.DataFrame) -> pd.DataFrame:
    """These rows, by position in the network, with only the first by name of any twins.

    Twins have the same links to all other nodes, as isozymes and the subunits of a complex do.
    One stands for them with its own terms: their union would grow with their number.
    """
    if too_large(network):
        raise LimitError(
            f"Terms are tested on up to {MOST_NODES:,} nodes and {MOST_LINKS:,} links. Leave out "
            "currency metabolites, or take a subgraph."
        )
    arcs = network.to_matrix()
    targets, sources = arcs.tolil().rows, arcs.T.tolil().rows
    seen, kept = set(), []
    for node in sorted(members.index, key=lambda node: str(network.nodes[node])):
        after, before = frozenset(targets[node]), frozenset(sources[node])
        apart, linked = (after, before), (after | {node}, before | {node})
        if apart not in seen and linked not in seen:
            kept.append(node)
        seen |= {apart, linked}
    return members.loc[np.sort(kept)]
