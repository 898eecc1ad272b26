"""ubcm and dbcm with pair covariates z: the log-odds of an arc are a_i + b_j + θ · z_ij.

This is a logistic regression with an effect for each source and each target.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nxtrade import kit
from nxtrade.errors import InputError, caution
from nxtrade.kit import Array, Coefficient, Moment, Network, Rng, Score
from nxtrade_nulls.chains import keep_degrees
from nxtrade_nulls.coefficients import NetOfNodes
from nxtrade_nulls.degree_law import DegreeLaw, fit_network
from nxtrade_nulls.odds import draw_by_coins, refuse_weights
from nxtrade_nulls.regression import regress


@dataclass(frozen=True, eq=False)
class CovariateLaw:
    """The fitted model, in which every node is its own class.

    Attributes:
        p: The table of probabilities.
        values: Each covariate's table.
        theta: Their coefficients, all finite. `with_coefficients` takes out their bias.
        plain: The model without them.
    """

    p: Array
    values: Mapping[Hashable, Array]
    theta: Array
    plain: DegreeLaw
    quality: Score

    def classes(self) -> Array:
        return np.arange(len(self.p))

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        return self.p[rows] * (self.p.T[rows] if of == "mutual" and self.plain.directed else 1)

    def score(self) -> Score:
        return self.quality

    def draw(self, rng: Rng, /) -> Network:
        return draw_by_coins(self._coins, self.plain.directed, rng)

    def step(self, network: Network, rng: Rng, /) -> Network:
        return keep_degrees(network, rng, self.plain.blocks, self._log_odds)

    @cached_property
    def _log_odds(self) -> Array:
        """θ · z, which is all that tells apart two networks with the same degrees."""
        table = sum(each * z for each, z in zip(self.theta, self.values.values(), strict=True))
        return np.where(np.isfinite(table), table, 0)

    @cached_property
    def _coins(self) -> Array:
        return self.p if self.plain.directed else np.triu(self.p)


def covariate_values(network: Network, covariates: Any) -> dict[Hashable, Array]:
    """Each covariate's n × n table, by name, if every open pair has a value."""
    if covariates is None:
        return {}
    values, nodes = kit.per_pair(network, covariates), np.arange(network.n_nodes)
    needed = network.pair_groups.are_open(nodes[:, None], nodes) & (nodes[:, None] != nodes)
    for name, z in values.items():
        if len(bad := np.argwhere(needed & ~np.isfinite(z))):
            pair = tuple(network.nodes[end] for end in bad[0])
            others = len(bad) // (1 if network.directed else 2) - 1
            raise InputError(
                f"The pair {pair!r} has no finite value of {name!r}"
                + (f", nor have {others:,} more" if others else "")
                + '. Give the values, or leave out pairs that have none with unobserved="missing" '
                "(--unobserved)."
            )
    return values


def fit_covariates(
    network: Network, values: Mapping[Hashable, Array], blocks: Array | None = None
) -> CovariateLaw:
    """Keep the degrees and each Σ a_ij z_ij, over the open pairs."""
    plain = fit_network(network, blocks)
    linked, before = network.to_matrix().toarray() > 0, plain.score()
    full = regress(linked, list(values.values()), plain)
    gain = 2 * (full.log_likelihood - before.log_likelihood - len(values))
    fit = full.log_likelihood, before.n_parameters + len(values), full.error
    quality = Score(*fit, aic_gain=gain, n_blocks=before.n_blocks)
    return CovariateLaw(full.p, values, full.theta, plain, quality)


def with_coefficients(law: CovariateLaw, network: Network, corrected: bool) -> CovariateLaw:
    """The law with the coefficients and their errors among the details of its score."""
    variance = law.p * (1 - law.p)
    net = _net_of_nodes(law, variance)
    theta, errors = law.theta, net.information**-0.5
    if corrected:
        pairs = net.sources, net.targets
        theta = theta - net.logit_bias(law.p[pairs])
        errors = net.std_errors((network.to_matrix().toarray() - law.p)[pairs])

    if (unknown := np.isnan(net.information)).any():
        free = law.plain.free_pairs()
        absorbed = np.isnan(_net_of_nodes(law, free * 1.0).information)
        theta = np.where(unknown, np.where(absorbed, np.nan, np.copysign(np.inf, law.theta)), theta)
        if free.any():
            names = (repr(name) for name, lost in zip(law.values, unknown, strict=True) if lost)
            caution(
                f"No finite coefficient for {', '.join(names)}. NaN: the nodes' own "
                "effects or other covariates already say the same. Infinite: it predicts links "
                "without fail. The probabilities hold either way."
            )
    found = dict(zip(law.values, map(Coefficient, theta.tolist(), errors.tolist()), strict=True))
    quality = replace(law.quality, coefficients=found)
    return replace(law, theta=np.where(unknown, law.theta, theta), quality=quality)


def _net_of_nodes(law: CovariateLaw, weights: Array) -> NetOfNodes:
    directed, blocks = law.plain.directed, law.plain.blocks
    sources, targets = pairs = np.nonzero(weights if directed else np.triu(weights))
    cells = None
    if blocks is not None:
        ends = np.array([blocks[sources], blocks[targets]])
        ends = ends if directed else np.sort(ends, axis=0)
        cells = np.unique(ends[0] * len(blocks) + ends[1], return_inverse=True)[1]
    z = np.column_stack([table[pairs] for table in law.values.values()])
    return NetOfNodes.of(sources, targets, z, weights[pairs], directed, cells)
