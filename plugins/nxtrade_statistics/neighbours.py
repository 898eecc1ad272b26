"""The average degree (ANND) or strength (ANNS) of a node's neighbours, and assortativity."""

from functools import partial

import numpy as np

from nxtrade.kit import Array, Formula, Moment, Sums, ratio
from nxtrade_statistics.degrees import total_of


def neighbour_average(own: str, theirs: str, of: Moment, sums: Sums) -> Array:
    """Σ_j a_ij k_j / k_i, over the node's `own` side, of the neighbours' totals on `theirs`."""
    return ratio(total_of(sums, own, values=total_of(sums, theirs, of)), total_of(sums, own))


def _assortativity(sums: Sums) -> Array:
    """Pearson's r over the arcs, of the source's out-degree with the target's in-degree."""
    out, into = sums.out_sum(), sums.in_sum()
    # A node is the source of as many arcs as its out-degree.
    x, y = (degrees - ratio(degrees @ degrees, degrees.sum()) for degrees in (out, into))
    spreads = np.array([out @ x**2, into @ y**2])
    # A fit leaves equal degrees a little apart.
    spreads[spreads <= 1e-14 * out.sum()] = 0
    return ratio([x @ sums.out_sum(values=y)], np.sqrt(spreads.prod()))


def _average(own: str, theirs: str, of: Moment) -> Formula:
    return Formula(partial(neighbour_average, own, theirs, of))


assortativity = Formula(_assortativity)

annd_in_in = _average("in", "in", "arc")
annd_in_out = _average("in", "out", "arc")
annd_out_in = _average("out", "in", "arc")
annd_out_out = annd = _average("out", "out", "arc")
annd_tot_tot = _average("tot", "tot", "arc")

anns_in_in = _average("in", "in", "weight")
anns_in_out = _average("in", "out", "weight")
anns_out_in = _average("out", "in", "weight")
anns_out_out = anns = _average("out", "out", "weight")
anns_tot_tot = _average("tot", "tot", "weight")
