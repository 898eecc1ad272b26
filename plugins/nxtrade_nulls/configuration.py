"""The binary configuration models ubcm, dbcm and bicm, and their approximation by Chung and Lu.

The first three keep each node's degrees on average. The approximation is
p_ij = min(1, k_i^out k_j^in / L). It needs no solving, but misses the degrees wherever the cap
applies (Chung and Lu, Ann. Comb. 6, 125, 2002).
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlog1py, xlogy

from nxtrade.errors import ConvergenceError, InputError
from nxtrade.kit import Array, Expectation, Network, PairLaw, Score, per_node
from nxtrade_nulls.covariates import covariate_values, fit_covariates, with_coefficients
from nxtrade_nulls.degrees import DegreeFit, block_numbers, fit_degrees, fit_network
from nxtrade_nulls.mcmc import DegreeChain
from nxtrade_nulls.odds import Odds, Step, structural_zero_shift
from nxtrade_nulls.pairs import group, refuse_over, table_of

MOST_CLASSES_IN_TESTS = 10_000
_LIKELIEST_MOVED = 0.5


class ConfigurationModel:
    """The maximum-entropy ensemble in which each node has its degrees on average."""

    def fit(
        self,
        network: Network,
        /,
        degrees: Any = None,
        covariates: Any = None,
        blocks: Any = None,
    ) -> PairLaw:
        """Fit to the pairs that can be linked.

        Args:
            network: The graph.
            degrees: They stand in for the network's own; for a directed one they are (out, in).
                The likelihood is then that of any graph that has them.
            covariates: What `per_pair` takes. Each one's sum over the links is kept too.
            blocks: A node attribute's name, or labels by node. The number of links between each
                two blocks is kept too.
        """
        if degrees is not None:
            if covariates is not None or blocks is not None:
                raise InputError(
                    "Covariates and blocks need the graph's own links, so leave out degrees=."
                )
            return replace(_fit_given(network, degrees), own_degrees=False)
        blocks = block_numbers(network, blocks)
        if not (values := covariate_values(network, covariates)):
            return fit_network(network, blocks)
        return with_coefficients(fit_covariates(network, values, blocks), network)


def fit_links(
    network: Network, values: Mapping[Hashable, Array] | None = None, blocks: Array | None = None
) -> PairLaw:
    """The fit of a weighted model's links, with any `covariate_values` but no coefficients."""
    return fit_covariates(network, values, blocks) if values else fit_network(network, blocks)


def _fit_given(network: Network, degrees: Any) -> DegreeFit:
    try:
        return fit_degrees(*given_degrees(network, degrees), network.directed, network.groups)
    except ConvergenceError as error:
        if network.groups is None:
            raise
        raise InputError(
            "No ensemble has these degrees on the pairs that can be linked: those between the "
            "sides of a two-mode graph, and those that are not unknown."
        ) from error


def given_degrees(network: Network, degrees: Any) -> tuple[Array, Array]:
    """The out- and in-degrees that a user gave, checked."""
    if not network.directed:
        out = into = per_node(network, degrees, "degree")
    else:
        if isinstance(degrees, Mapping) and all(np.size(pair) == 2 for pair in degrees.values()):
            degrees = [{node: pair[side] for node, pair in degrees.items()} for side in (0, 1)]
        if not isinstance(degrees, tuple | list | np.ndarray) or len(degrees) != 2:
            raise InputError("For a directed graph, give degrees=(out_degrees, in_degrees).")
        out, into = (per_node(network, side, "degree") for side in degrees)
    if min(out.min(initial=0), into.min(initial=0)) < 0:
        raise InputError("A degree cannot be negative.")
    if (largest := max(out.max(initial=0), into.max(initial=0))) > max(network.n_nodes - 1, 0):
        raise InputError(f"Among {network.n_nodes} nodes, none can have degree {largest:g}.")
    if abs(out.sum() - into.sum()) > 1e-9 * out.sum():
        raise InputError(
            f"No graph has out-degrees that sum to {out.sum():g} and in-degrees that sum to "
            f"{into.sum():g}."
        )
    return out, into * (out.sum() / into.sum()) if into.any() else into


@dataclass(frozen=True, eq=False)
class ChungLuFit(Odds):
    """The model for `degrees`, out and in by node. A chain keeps them if they are `own_degrees`."""

    network: Network
    degrees: Array
    own_degrees: bool
    capped = True

    @property
    def product(self) -> tuple[Array, Array] | None:
        if self.network.groups is not None:
            return None
        return np.exp(self.a)[self.node_class], np.exp(self.b)[self.node_class]

    @property
    def step(self) -> Step | None:
        if not self.own_degrees:
            return None
        return DegreeChain(log_odds=self._chain_log_odds, classes=self.node_class)

    @cached_property
    def _chain_log_odds(self) -> Array:
        """Given the degrees, a graph weighs the product of 1 / (1 − p) over its links.

        Near the cap that hangs on errors in p, so the likelier pairs stay as they are.
        """

        def log_odds(sources: Array, targets: Array) -> Array:
            p = self._probability(self.log_odds(sources, targets))
            return -np.log1p(-np.where(p > _LIKELIEST_MOVED, np.nan, p))

        refuse_over(MOST_CLASSES_IN_TESTS, len(self.a), "nodes of different degree in a test")
        return table_of(self.node_class, log_odds)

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

    def fit(self, network: Network, /, degrees: Any = None) -> ChungLuFit:
        """`degrees` stand in for the network's own; for a directed one they are (out, in)."""
        own = network.out_degrees, network.in_degrees
        by_node = np.array(own if degrees is None else given_degrees(network, degrees), float)
        groups = network.pair_groups
        node_class, _, (out, into, of) = group(*by_node, groups.of)
        n_arcs = by_node[0].sum()
        # With structural zeros, the products on the open ones must still add up to L.
        sent, received = (np.bincount(groups.of, side, len(groups.open)) for side in by_node)
        products = sent @ groups.open @ received
        with np.errstate(divide="ignore"):
            # Split this way, a product of exactly L gives exactly 1.
            a, b = np.log(out), -np.log((products / n_arcs if products else 1) / into)
        level = np.zeros(len(a), np.int64)
        odds = (
            node_class,
            a,
            b,
            level,
            level,
            of.astype(np.intp),
            structural_zero_shift(groups.open),
        )
        n_links = n_arcs / (1 if network.directed else 2)
        return ChungLuFit(*odds, network.directed, n_links, network, by_node, degrees is None)
