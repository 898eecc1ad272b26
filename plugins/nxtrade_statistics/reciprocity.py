"""Reciprocity: the share of arcs that are returned."""

import numpy as np

from nxtrade.kit import Array, Formula, Sums, ratio
from nxtrade_statistics.known_pairs import KnownPairs


def _share_returned(sums: Sums) -> Array:
    """Only an arc whose reverse is known can be seen to be returned."""
    if (pairs := KnownPairs.of(sums.groups)) is None:
        arcs = sums.out_sum()
    else:
        arcs = np.vecdot(sums.out_sum(values=pairs.members), pairs.members @ pairs.known.T)
    return ratio([sums.out_sum("mutual").sum()], [arcs.sum()])


reciprocity = Formula(_share_returned)
