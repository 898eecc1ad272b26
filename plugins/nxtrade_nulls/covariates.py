"""ubcm and dbcm with pair covariates z: the log-odds of an arc are a_i + b_j + θ · z_ij.

This is a logistic regression with a fixed effect for each source and each target.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from nxtrade import kit
from nxtrade.errors import InputError
from nxtrade.kit import Array, Moment, Network, Rng, Score
from nxtrade_nulls.coefficients import Partialled, bias_taken_out
from nxtrade_nulls.degrees import DegreeFit, fit_network
from nxtrade_nulls.dyad_equations import DyadEquations
from nxtrade_nulls.mcmc import DegreeChain
from nxtrade_nulls.newton import NEGLIGIBLE
from nxtrade_nulls.odds import draw_bernoulli, refuse_weights


@dataclass(frozen=True, eq=False)
class CovariateFit:
    """The fitted model, in which every node is its own class.

    Attributes:
        p: The table of probabilities.
        values: Each covariate's table.
        theta: Their coefficients, all finite. `with_coefficients` takes out their bias.
        ranges: Each covariate's range, on the pairs that are left to chance.
        plain: The model without them.
    """

    p: Array
    values: Mapping[Hashable, Array]
    theta: Array
    ranges: Array
    plain: DegreeFit
    quality: Score

    def classes(self) -> Array:
        return np.arange(len(self.p))

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        return self.p[rows] * (self.p.T[rows] if of == "mutual" and self.plain.directed else 1)

    def score(self) -> Score:
        return self.quality

    def draw(self, rng: Rng, /) -> Network:
        return draw_bernoulli(self._pair_probabilities, self.plain.directed, rng)

    @cached_property
    def step(self) -> DegreeChain:
        """θ · z is all that tells apart two networks with the same degrees."""
        table = sum(each * z for each, z in zip(self.theta, self.values.values(), strict=True))
        return DegreeChain(self.plain.blocks, np.where(np.isfinite(table), table, 0))

    @cached_property
    def _pair_probabilities(self) -> Array:
        return self.p if self.plain.directed else np.triu(self.p)


def covariate_values(network: Network, covariates: Any) -> dict[Hashable, Array]:
    """Each covariate's n × n table, by name, if each pair that can be linked has one."""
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
) -> CovariateFit:
    """Keep the degrees and each Σ a_ij z_ij. Pairs that the degrees force stay as they are."""
    plain = fit_network(network, blocks)
    linked, free, before = network.to_matrix().toarray() > 0, plain.free_pairs(), plain.score()
    n, k = network.n_nodes, len(values)
    p, (theta, ranges), log_likelihood, error = linked * 1.0, np.zeros((2, k)), 0.0, 0.0
    if free.any():
        log_odds, theta, ranges, error = _regress(network, free, values.values(), plain)
        surprise = np.logaddexp(0, np.where(linked, -log_odds, log_odds))
        p = np.where(free & (surprise * n >= NEGLIGIBLE), expit(log_odds), linked)
        log_likelihood = -surprise[free].sum() / (1 if plain.directed else 2)
    gain = 2 * (log_likelihood - before.log_likelihood - k)
    quality = Score(
        log_likelihood, before.n_parameters + k, error, aic_gain=gain, n_blocks=before.n_blocks
    )
    return CovariateFit(p, values, theta, ranges, plain, quality)


def _regress(
    network: Network, free: Array, covariates: Iterable[Array], plain: DegreeFit
) -> tuple[Array, Array, Array, float]:
    """The logistic regression on the `free` pairs: log-odds, θ, ranges and largest error."""
    equations = DyadEquations.of(network, None, plain.blocks, covariates, free)
    guess = np.array([plain.a, plain.b])[:, plain.node_class] * (plain.blocks is None)
    point, error = replace(equations, guess=guess).solution
    ((a, b, _), between, theta), block = equations.effects(point), equations.block
    log_odds = a[:, None] + b + between[0, block][:, block] + equations.arc_term(theta)
    log_odds = log_odds[equations.node_class][:, equations.node_class]
    if not plain.directed:
        log_odds = (log_odds + log_odds.T) / 2
    return log_odds, theta / equations.units, equations.units, error


def with_coefficients(fitted: CovariateFit, network: Network) -> CovariateFit:
    """The fit with its coefficients, less their bias, in its score and in its chain."""
    terms = _logistic_terms(fitted)
    pairs = terms.sources, terms.targets
    bias = terms.logit_bias(fitted.p[pairs])
    theta = np.where(terms.unidentified, limits(fitted), fitted.theta)
    residuals = (network.to_matrix().toarray() - fitted.p)[pairs]
    found = terms.coefficients(fitted.values, theta, residuals, bias)
    quality = replace(fitted.quality, coefficients=found)
    return replace(fitted, theta=fitted.theta - bias_taken_out(found), quality=quality)


def limits(fitted: CovariateFit) -> Array:
    """For each covariate, ±∞ if it separates links from pairs without one, and else NaN."""
    if not np.any(fitted.plain.free_pairs() & (fitted.p % 1 == 0)):
        return np.full(len(fitted.theta), np.nan)
    # Separation makes some pairs certain. The covariate varies with them, and not without.
    without = _logistic_terms(fitted).unidentified
    with_them = _partialled(fitted, fitted.plain.free_pairs() * 1.0).unidentified
    return np.where(without & ~with_them, np.copysign(np.inf, fitted.theta), np.nan)


def _logistic_terms(fitted: CovariateFit) -> Partialled:
    terms = _partialled(fitted, fitted.p * (1 - fitted.p))
    return terms.unless_separated(fitted.theta, fitted.ranges)


def _partialled(fitted: CovariateFit, weights: Array) -> Partialled:
    directed = fitted.plain.directed
    pairs = np.nonzero(weights if directed else np.triu(weights))
    return Partialled.of(
        pairs, fitted.values.values(), weights[pairs], directed, fitted.plain.blocks
    )
