"""ubcm and dbcm with pair covariates z: the log-odds of an arc are a_i + b_j + θ · z_ij.

This is a logistic regression with an effect for each source and each target.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nxtrade import kit
from nxtrade.errors import InputError
from nxtrade.kit import Array, Moment, Network, Rng, Score
from nxtrade_nulls.coefficients import Partialled
from nxtrade_nulls.degree_law import DegreeLaw, fit_network
from nxtrade_nulls.mcmc import keep_degrees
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


def with_coefficients(law: CovariateLaw, network: Network) -> CovariateLaw:
    """The fit with its coefficients, less their bias, in its score and in its chain."""
    terms = _partialled(law, law.p * (1 - law.p))
    pairs = terms.sources, terms.targets
    bias = terms.logit_bias(law.p[pairs])
    theta = np.where(terms.unidentified, limits(law), law.theta)
    residuals = (network.to_matrix().toarray() - law.p)[pairs]
    found = terms.coefficients(law.values, theta, residuals, bias)
    quality = replace(law.quality, coefficients=found)
    return replace(law, theta=law.theta - np.nan_to_num(bias), quality=quality)


def limits(law: CovariateLaw) -> Array:
    """For each covariate, ±∞ if it separates links from pairs without one, and else NaN."""
    if not np.any(law.plain.free_pairs() & (law.p % 1 == 0)):
        return np.full(len(law.theta), np.nan)
    # Separation makes some pairs certain. The covariate varies with them, and not without.
    without, with_them = (
        _partialled(law, weights).unidentified
        for weights in (law.p * (1 - law.p), law.plain.free_pairs() * 1.0)
    )
    return np.where(without & ~with_them, np.copysign(np.inf, law.theta), np.nan)


def _partialled(law: CovariateLaw, weights: Array) -> Partialled:
    directed = law.plain.directed
    pairs = np.nonzero(weights if directed else np.triu(weights))
    return Partialled.of(pairs, law.values.values(), weights[pairs], directed, law.plain.blocks)
