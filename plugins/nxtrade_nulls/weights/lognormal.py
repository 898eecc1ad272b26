"""Links follow the degrees, and the logarithm of a link's weight is a sum of node effects."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr

from nxtrade.kit import Array, Network, Rng, Score
from nxtrade_nulls.configuration import fit_links
from nxtrade_nulls.covariates import covariate_values
from nxtrade_nulls.odds import Step
from nxtrade_nulls.weights.log_regression import LogRegression, regress_logs
from nxtrade_nulls.weights.node_effects import Ends
from nxtrade_nulls.weights.on_links import WeightsOnLinks, centred, on_links

_WIDEST = 300.0  # sums of exp() of this stay finite


@dataclass(frozen=True, eq=False)
class LognormalLaw(WeightsOnLinks):
    """The fitted model."""

    regression: LogRegression

    def link_mean(self, sources: Array, targets: Array, power: float = 1) -> Array:
        centre, variance = self._normal(sources, targets)
        ceiling, deviation = self._ceiling(sources, targets, centre), np.sqrt(variance)
        room = (ceiling - centre) / deviation
        below = power * centre + power**2 / 2 * variance + log_ndtr(room - power * deviation)
        return _exp(below) + _exp(power * ceiling) * ndtr(-room)

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        """Given that there is a link. One of the fitted network is judged by the other links."""
        fit, ends = self.regression, self.regression.ends
        effects = np.array([sources, targets + ends.n_effects - ends.n_nodes])
        centre, variance = self._normal(sources, targets)
        variance *= 1 + (1 / np.maximum(ends.sums(np.ones(1)), 1))[effects].sum(axis=0)
        at = ends.find(sources, targets)
        variances, errors = fit.left_out()
        centre[at >= 0], variance[at >= 0] = (
            (fit.logs - errors)[at[at >= 0]],
            variances[at[at >= 0]],
        )

        def tails_at(bound: Array) -> tuple[Array, Array]:
            return fit.tails((np.log(bound) - centre) / np.sqrt(variance), effects)

        if not (step := _step(self._observed[2])):
            return tails_at(weights)
        # A count stands for all the values that round to it, and the least for all below too.
        at_most, at_least = tails_at(weights + step / 2)[0], tails_at(_below(weights, step))[1]
        return at_most, at_least

    def step(self, network: Network, rng: Rng, /) -> Network:
        """The same links and the same fitted effects, with other weights."""
        ends, weights = Ends.of(network)
        fit = self.regression
        if not np.array_equal(ends.effects, fit.ends.effects):
            fit = _regress(network, self.covariates)
        return fit.ends.weighing(network, weights * _exp(fit.noise(np.log(weights), rng)))

    @property
    def step_links(self) -> Step:
        return self.links.step

    def score(self) -> Score:
        fit = self.regression
        score = self._score(2 * fit.ends.n_effects, 0.0, {"sigma": float(np.sqrt(fit.variance))})
        if not self.covariates:
            return score
        plain, precision = LognormalModel().fit(self.network).score(), fit.design.precision
        pairs, residuals = (fit.ends.sources, fit.ends.targets), fit.residuals * precision
        return self._with_coefficients(score, plain, fit.theta, pairs, precision, residuals)

    def _normal(self, sources: Array, targets: Array) -> tuple[Array, Array]:
        """The mean and the variance of ln w."""
        fit = self.regression
        (a, b), (c, d) = fit.ends.by_side(fit.effects), fit.ends.by_side(fit.spreads)
        centre = a[sources] + b[targets] + self._tilt(fit.theta, sources, targets)
        return centre, fit.variance * c[sources] * d[targets]

    def _draw_weights(self, sources: Array, targets: Array, rng: Rng) -> Array:
        centre, variance = self._normal(sources, targets)
        logs = rng.normal(centre, np.sqrt(variance))
        return _exp(np.minimum(logs, self._ceiling(sources, targets, centre)))

    def _ceiling(self, sources: Array, targets: Array, centre: Array) -> Array:
        """Of ln w in draws and means: the smaller strength of the two ends, or 20 medians if more.

        Without it, the far tail gives two small countries a mean flow above that of the world.
        """
        out, into = self._log_strengths
        return np.maximum(np.minimum(out[sources], into[targets]), centre + np.log(20))

    @cached_property
    def _log_strengths(self) -> tuple[Array, Array]:
        ends = self.regression.ends
        return ends.by_side(np.log(np.maximum(ends.sums(self._observed[2]), 1e-300)))

    def _log_density(self, sources: Array, targets: Array, weights: Array) -> Array:
        (centre, variance), logs = self._normal(sources, targets), np.log(weights)
        return -logs - (np.log(2 * np.pi * variance) + (logs - centre) ** 2 / variance) / 2

    def _tails(self, sources: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        centre, variance = self._normal(sources, targets)
        scores = (np.log(weights) - centre) / np.sqrt(variance)
        return ndtr(scores), ndtr(-scores)


class LognormalModel:
    """Multiplicative weights, whose spread differs from node to node."""

    def fit(self, network: Network, /, covariates: Any = None) -> LognormalLaw:
        """`covariates` are what `per_pair` takes. They bear on the links and on the weights."""
        values = covariate_values(network, covariates)
        tables = centred(values, network)
        return LognormalLaw(network, fit_links(network, values), tables, _regress(network, tables))


def _regress(network: Network, covariates: Mapping[Hashable, Array]) -> LogRegression:
    ends, weights = Ends.of(network)
    return regress_logs(ends, np.log(weights), on_links(covariates, ends))


def _step(weights: Array) -> float:
    """The grain in which weights come, such as 1 for counts. 0 if no two are equal."""
    values = np.unique(weights)
    return float(np.diff(values, prepend=0).min()) if len(values) < len(weights) else 0.0


def _below(weights: Array, step: float) -> Array:
    return np.where(weights > step, weights - step / 2, 1e-300)


def _exp(logs: Array) -> Array:
    return np.exp(np.clip(logs, -_WIDEST, _WIDEST))
