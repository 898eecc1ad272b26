"""p_ij = min(1, k_i^out k_j^in / L) (Chung and Lu, Ann. Comb. 6, 125, 2002).

It needs no solving, and misses the degrees wherever the cap bites, as it does on trade.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlog1py, xlogy

from nxtrade.kit import Array, Expectation, Network, Rng, Score
from nxtrade_nulls.configuration import given_degrees
from nxtrade_nulls.mcmc import keep_degrees
from nxtrade_nulls.odds import Odds, Step, closing_shift
from nxtrade_nulls.pairs import group, refuse_over, table_of

MOST_CLASSES_IN_TESTS = 10_000
_SUREST = 0.5


@dataclass(frozen=True, eq=False)
class ChungLuLaw(Odds):
    """The model for `degrees`, out and in by node. A chain keeps them if they are `own_degrees`."""

    network: Network
    degrees: Array
    own_degrees: bool
    capped = True

    @property
    def step(self) -> Step | None:
        return self._step if self.own_degrees else None

    def _step(self, network: Network, rng: Rng) -> Network:
        return keep_degrees(network, rng, log_odds=self._tilts, classes=self.node_class)

    @cached_property
    def _tilts(self) -> Array:
        """Given the degrees, a graph weighs the product of 1 / (1 − p) over its links.

        Near the cap that hangs on errors in p, so the likelier pairs stay as they are.
        """

        def tilts(sources: Array, targets: Array) -> Array:
            p = self._probability(self.log_odds(sources, targets))
            return -np.log1p(-np.where(p > _SUREST, np.nan, p))

        refuse_over(MOST_CLASSES_IN_TESTS, len(self.a), "nodes of different degree in a test")
        return table_of(self.node_class, tilts)

    def score(self) -> Score:
        pairs = Expectation(self, self.network)
        sizes, n = pairs.sizes, self.network.n_nodes
        ends = tuple(self.node_class[end] for end in self.network.arcs())
        linked = sparse.csr_array((np.ones(len(ends[0])), ends), (len(sizes),) * 2)
        log_likelihood = n_capped = 0.0
        for rows, p in pairs.blocks():
            counts = sizes[rows, None] * pairs.partners(rows)
            links = linked[rows].toarray()
            log_likelihood += np.sum(xlogy(links, p) + xlog1py(counts - links, -p))
            n_capped += counts[(self.a[rows, None] + self.b > 1e-12) & (p > 0)].sum()
        error = np.abs([pairs.out_sum(), pairs.in_sum()] - self.degrees).max(initial=0)
        details = {"capped_share": float(n_capped / max(self.network.pair_groups.n_arcs, 1))}
        if self.directed:
            return Score(log_likelihood, 2 * n, error, details)
        return Score(log_likelihood / 2, n, error, details)


class ChungLuModel:
    """Links in proportion to the product of the degrees."""

    def fit(self, network: Network, /, degrees: Any = None) -> ChungLuLaw:
        """`degrees` stand in for the network's own; for a directed one they are (out, in)."""
        own = network.out_degrees, network.in_degrees
        by_node = np.array(own if degrees is None else given_degrees(network, degrees), float)
        groups = network.pair_groups
        node_class, _, (out, into, of) = group(*by_node, groups.of)
        n_arcs = by_node[0].sum()
        # With closed pairs, the products on the open ones must still add up to L.
        sent, received = (np.bincount(groups.of, side, len(groups.open)) for side in by_node)
        products = sent @ groups.open @ received
        with np.errstate(divide="ignore"):
            # Split this way, a product of exactly L gives exactly 1.
            a, b = np.log(out), -np.log((products / n_arcs if products else 1) / into)
        level = np.zeros(len(a), np.int64)
        odds = node_class, a, b, level, level, of.astype(np.intp), closing_shift(groups.open)
        n_links = n_arcs / (1 if network.directed else 2)
        return ChungLuLaw(*odds, network.directed, n_links, network, by_node, degrees is None)
