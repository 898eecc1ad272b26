"""Models that keep only the number of links: p_ij = z g_i g_j / (1 + z g_i g_j).

g is a node's fitness (Garlaschelli and Loffredo, Phys. Rev. Lett. 93, 188701, 2004). Equal g give
the random graph. With strengths as g, the model reconstructs links from each node's totals (Cimini,
Squartini, Garlaschelli and Gabrielli, Sci. Rep. 5, 15758, 2015).
"""

import math
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from nxtrade.errors import InputError
from nxtrade.kit import Array, Groups, Network, PairLaw, Score, check_number, per_node
from nxtrade_nulls.degree_equations import Pairs
from nxtrade_nulls.mcmc import keep_link_count
from nxtrade_nulls.newton import Derivatives, minimize
from nxtrade_nulls.odds import Odds, Step, structural_zero_shift
from nxtrade_nulls.pairs import group, refuse_over

MOST_CLASSES = 50_000
_ROUNDING = 1e-6  # totals from a table have only so many digits


@dataclass(frozen=True, eq=False)
class FitnessFit(Odds):
    """The fitted model. Its likelihood is that of the network's own links."""

    network: Network
    max_error: float

    @property
    def step(self) -> Step | None:
        if self.n_links != self.network.n_links:
            return None
        return partial(keep_link_count, draw=self.draw)

    def score(self) -> Score:
        log_odds = self.log_odds(*(self.node_class[end] for end in self.network.arcs()))
        all_certain = self.source_level.max(initial=0) > 0
        if -np.inf in log_odds or (all_certain and self.network.n_links < self.n_links):
            return Score(-math.inf, 1, self.max_error)
        total = 0 if all_certain else log_odds.sum() / (1 if self.directed else 2)
        return Score(total - self.log_partition(), 1, self.max_error)


class FitnessModel:
    """Links are likelier between nodes of higher fitness, such as GDP."""

    def fit(self, network: Network, /, fitness: Any, links: float | None = None) -> FitnessFit:
        """`fitness` is a node attribute's name or values by node; `links` replaces their count.

        In a directed graph, a tuple (out, in) gives a node one fitness as a source and another as
        a target.
        """
        groups, ends = network.pair_groups, 1 if network.directed else 2
        node_class, sizes, (out, into, of) = group(*_out_and_in(network, fitness), groups.of)
        refuse_over(MOST_CLASSES, len(sizes), "nodes of different fitness")
        of = of.astype(np.intp)
        able = groups.open[:, of] & (into > 0)
        # The last kind of source has no fitness.
        kind, able = np.where(out > 0, of, len(able)), np.vstack([able, np.zeros(len(of), bool)])
        pairs = Pairs(sizes, kind, able, np.zeros_like(of))

        n_pairs = sizes @ pairs.partners()[0] / ends
        links = network.n_links if links is None else links
        if not (isinstance(links, Real) and 0 <= links <= n_pairs):
            raise InputError(
                f"The number of links must lie between 0 and {n_pairs:,.0f}, the possible pairs of "
                f"nodes with a positive fitness; it cannot be {links!r}."
            )
        logs, error = np.zeros((2, len(sizes))), 0.0
        if 0 < links < n_pairs:
            logs, error = _solve(pairs, np.array([out, into]), links * ends, n_pairs * ends)
        # Only nodes of positive fitness link: never, by their odds, or always.
        level = -1 if links == 0 else 1 if links == n_pairs else 0
        source_level = np.where(out > 0, level, -2)
        target_level = np.where(into > 0, 0, 2)
        odds = node_class, *logs, source_level, target_level, of, structural_zero_shift(groups.open)
        return FitnessFit(*odds, network.directed, links, network, error)


class RandomGraph:
    """One probability for all pairs that can be linked."""

    def fit(self, network: Network, /, links: float | None = None) -> FitnessFit:
        return FitnessModel().fit(network, np.ones(network.n_nodes), links)


def _out_and_in(network: Network, fitness: Any) -> Array:
    two = isinstance(fitness, tuple) and len(fitness) == 2 and not isinstance(fitness[0], Real)
    if two and not network.directed:
        raise InputError("An undirected graph takes one fitness for each node, not (out, in).")
    sides = fitness if two else [fitness]
    values = np.array([per_node(network, side, "fitness") for side in sides])
    if np.any(values < 0):
        node = network.nodes[int(values.min(axis=0).argmin())]
        raise InputError(f"A fitness cannot be negative, as that of {node!r} is.")
    return values[[0, -1]]


def _solve(pairs: Pairs, fitness: Array, n_arcs: float, n_pairs: float) -> tuple[Array, float]:
    """ln g + ln z / 2 by class, for sources and for targets, and the miss in the mean degree."""
    sizes, n, ones = pairs.sizes, pairs.sizes.sum(), np.ones((1, len(pairs.sizes)))
    logs, counted = np.log(np.where(fitness > 0, fitness, 1)), sizes * (fitness > 0)
    logs -= (np.vecdot(logs, counted) / counted.sum(axis=1))[:, None]

    def derivatives_at(point: Array) -> Derivatives:
        margins = pairs.odds(*(logs + point)).sums(ones[0], ones)
        expected, variance = (sizes @ each.out for each in margins)
        miss, bend = np.array([expected - n_arcs]), np.array([max(2 * variance, 1e-12)])
        return Derivatives(miss, abs(miss[0]) / n, bend, lambda step: bend * step)

    start = np.log([n_arcs / (n_pairs - n_arcs)]) / 2
    point, error = minimize(derivatives_at, start, aim=1e-13 * max(1, n_arcs / n / 10))
    return logs + point, error


def links_from_totals(network: Network, totals: Any, links: Any) -> tuple[PairLaw, Array]:
    """The fit of the links, and the totals as two rows, if some network has them."""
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
