"""Clustering coefficients: a node's triangles of one kind over those that its links allow.

The directed kinds are those of Fagiolo, Phys. Rev. E 76, 026107 (2007).
"""

from functools import partial

import numpy as np

from nxtrade.kit import Array, Formula, Moment, Sums, ratio
from nxtrade_statistics.known_pairs import KnownPairs


def coefficient(kind: str, of: Moment, sums: Sums) -> Array:
    """Weighted forms put cube roots of the weights' shares in the numerator alone."""
    triangles = sums.triangles(of)
    closed = np.sum(triangles, axis=0) if kind == "total" else getattr(triangles, kind)
    scale = 1 if of == "arc" else sums.total_weight
    return ratio(closed, _wedges(kind, sums) * scale)


def _wedges(kind: str, sums: Sums) -> Array:
    """Pairs of a node's links that lead to two different neighbours, whose own pair is known."""
    if (pairs := KnownPairs.of(sums.groups)) is None:
        out, into, known = sums.out_sum()[:, None], sums.in_sum()[:, None], np.ones((1, 1))
        same = sums.products()
    else:
        out, into = sums.out_sum(values=pairs.members), sums.in_sum(values=pairs.members)
        known, same = pairs.known, sums.products(pairs.within)
    # The neighbours that would send the closing arc, those that would receive it, and the repeats.
    senders, receivers, repeats = {
        "inward": (into, into, same.in_in),
        "outward": (out, out, same.out_out),
        "cyclic": (out, into, same.out_in),
        "middle": (into, out, same.out_in),
        "total": (out + into, out + into, same.out_out + same.in_in + 2 * same.out_in),
    }[kind]
    every = np.vecdot(senders @ known, receivers)
    # With one possible neighbour the two are equal, but for rounding.
    return np.where(every - repeats > 1e-14 * every, every - repeats, 0)


def _transitivity(sums: Sums) -> Array:
    """As in networkx, a directed graph counts the arcs between two targets of one node."""
    return ratio([sums.triangles().outward.sum()], [_wedges("outward", sums).sum()])


def _clustering(kind: str, of: Moment) -> Formula:
    return Formula(partial(coefficient, kind, of))


transitivity = Formula(_transitivity)

clustering_in = _clustering("inward", "arc")
clustering_out = clustering = _clustering("outward", "arc")
clustering_cyc = _clustering("cyclic", "arc")
clustering_mid = _clustering("middle", "arc")
clustering_tot = _clustering("total", "arc")

weighted_clustering_in = _clustering("inward", "weight_cbrt")
weighted_clustering_out = weighted_clustering = _clustering("outward", "weight_cbrt")
weighted_clustering_cyc = _clustering("cyclic", "weight_cbrt")
weighted_clustering_mid = _clustering("middle", "weight_cbrt")
weighted_clustering_tot = _clustering("total", "weight_cbrt")
