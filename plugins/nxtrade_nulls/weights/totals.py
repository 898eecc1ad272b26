"""Links from each node's totals alone: p_ij = z s_i^out s_j^in / (1 + z s_i^out s_j^in).

Cimini, Squartini, Garlaschelli and Gabrielli, Sci. Rep. 5, 15758 (2015).
"""

from typing import Any

import numpy as np

from nxtrade.errors import InputError
from nxtrade.kit import Array, Groups, Network, PairLaw, check_number, per_node
from nxtrade_nulls.fitness import FitnessModel

_ROUNDING = 1e-6  # totals from a table have only so many digits


def links_from_totals(network: Network, totals: Any, links: Any) -> tuple[PairLaw, Array]:
    """The law of the links, and the totals as two rows, if some network has them."""
    if not (network.directed and isinstance(totals, tuple | list) and len(totals) == 2):
        raise InputError("Give a directed graph, totals=(out_totals, in_totals) and links=.")
    check_number(links, "links", least=0)
    out, into = (per_node(network, side, "total") for side in totals)
    strengths = _balanced(network, out, into)

    # A node that is at one end of all the weight leaves none for the other pairs.
    room = out.sum() - strengths.sum(axis=0)
    hub = int(room.argmin())
    if room[hub] < -1e-12 * out.sum():
        raise InputError(
            f"No network has these totals: {network.nodes[hub]!r} sends {out[hub]:.7g}, but the "
            f"other nodes receive only {out.sum() - strengths[1, hub]:.7g} together. Do the totals "
            "include what a node sends to itself?"
        )
    if room[hub] <= 1e-12 * out.sum():
        is_hub = np.arange(network.n_nodes) == hub
        network = network.closing(Groups(is_hub.astype(np.intp), ~np.eye(2, dtype=bool)))

    least = np.count_nonzero(strengths, axis=1).max()
    if links < least:
        raise InputError(
            f"No network has these totals with {links:,g} links: each of the {least:,} nodes with "
            "a positive total needs one of its own."
        )
    return FitnessModel().fit(network, tuple(strengths), links), strengths


def _balanced(network: Network, out: Array, into: Array) -> Array:
    for side in out, into:
        if np.any(side < 0):
            node = network.nodes[int(side.argmin())]
            raise InputError(f"A total cannot be negative, as that of {node!r} is.")
    if not out.any() and not into.any():
        raise InputError("All totals are 0, so there is nothing to reconstruct.")
    if abs(out.sum() - into.sum()) > _ROUNDING * out.sum():
        raise InputError(
            f"No network has out-totals that sum to {out.sum():.7g} and in-totals that sum to "
            f"{into.sum():.7g}: all that one node sends, another receives. Add a node for the "
            "rest of the world, or scale one side to the other."
        )
    return np.array([out, into * (out.sum() / into.sum())])
