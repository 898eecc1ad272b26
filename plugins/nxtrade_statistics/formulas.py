"""Statistics that are formulas in sums over pairs and triangles.

They are degrees and strengths, the average degree (ANND) and strength (ANNS) of a node's
neighbours, assortativity, clustering and reciprocity. The directed clustering coefficients are
those of Fagiolo, Phys. Rev. E 76, 026107 (2007).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Formula, Groups, Moment, Sums, ratio


class KnownPairs(NamedTuple):
    """An unobserved pair could not have shown a link, so it counts in no denominator."""

    members: Array  # nodes by groups: 1 for the node's group
    known: Array  # groups by groups: 1 where the pairs were observed

    @classmethod
    def of(cls, groups: Groups | None) -> "KnownPairs | None":
        """None if every pair is known. Those within a side are known to have no link."""
        if groups is None or not groups.unknown.any():
            return None
        return cls(np.eye(len(groups.open))[groups.of], 1.0 - groups.unknown)

    @property
    def within(self) -> Array:
        """For each node, 1 if the pairs within its group are known."""
        return self.members @ self.known.diagonal()


def total_of(sums: Sums, direction: str, of: Moment = "arc", values: Array | None = None) -> Array:
    """A node's sum over its links in one `direction`: "in", "out" or "tot" for both."""
    if direction == "tot":
        return sums.in_sum(of, values) + sums.out_sum(of, values)
    return sums.in_sum(of, values) if direction == "in" else sums.out_sum(of, values)


degree = out_degree = Formula(partial(total_of, direction="out"))
in_degree = Formula(partial(total_of, direction="in"))
total_degree = Formula(partial(total_of, direction="tot"))
reciprocated_degree = Formula(partial(total_of, direction="out", of="mutual"))

strength = out_strength = Formula(partial(total_of, direction="out", of="weight"))
in_strength = Formula(partial(total_of, direction="in", of="weight"))
total_strength = Formula(partial(total_of, direction="tot", of="weight"))


def neighbour_average(own: str, theirs: str, of: Moment, sums: Sums) -> Array:
    """Σ_j a_ij k_j / k_i, over links in the direction `own`; k_j is taken in direction `theirs`."""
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


def coefficient(kind: str, of: Moment, sums: Sums) -> Array:
    """A node's triangles of one kind, over the number that its links allow.

    In the weighted forms, a triangle counts as the geometric mean of its shares of all weight.
    """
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


def _share_returned(sums: Sums) -> Array:
    """Only an arc whose reverse is known can be seen to be returned."""
    if (pairs := KnownPairs.of(sums.groups)) is None:
        arcs = sums.out_sum()
    else:
        arcs = np.vecdot(sums.out_sum(values=pairs.members), pairs.members @ pairs.known.T)
    return ratio([sums.out_sum("mutual").sum()], [arcs.sum()])


reciprocity = Formula(_share_returned)
