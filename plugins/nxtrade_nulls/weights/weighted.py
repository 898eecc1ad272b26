"""The weighted configuration models: uwcm and dwcm keep strengths, uecm and decm degrees too.

A pair is linked or not, and the probability of a link's weight falls off at the rate β_ij.
Squartini and Garlaschelli, New J. Phys. 13, 083001 (2011); Gabrielli, Mastrandrea, Caldarelli and
Cimini, Phys. Rev. E 99, 030301 (2019).
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import bdtrc, expit, factorial, zeta

from nxtrade.errors import InputError, caution
from nxtrade.kit import Array, Expectation, Moment, Network, Rng, Score
from nxtrade_nulls.boundary import PairStates, states_by_strengths
from nxtrade_nulls.degrees import fit_network
from nxtrade_nulls.mcmc import DegreeChain, keep_links_and_strengths, keep_strengths
from nxtrade_nulls.pairs import by_class, group, refuse_over, sum_over_pairs, table_of
from nxtrade_nulls.weights.strength_equations import Rates, StrengthEquations
from nxtrade_nulls.weights.two_part import strengths_of

_MOST_NODES_FOR_A_TABLE = 2000
_TAIL = 0.01
_WIDEST_SPREAD = 1.25  # times that of the model, and beyond what chance gives
MOST_CLASSES = 10_000


@dataclass(frozen=True, eq=False)
class _WeightedFit(ABC):
    """`logs` holds ln x and ln y by side and class, as in `StrengthEquations`."""

    network: Network
    node_class: Array
    states: PairStates
    logs: Array
    rates: Rates
    max_error: float
    continuous: ClassVar[bool]

    @abstractmethod
    def _log_odds(self, logs: Array, rate: Array, certain: Array) -> Array:
        """Of a link, for a pair that can have one."""

    @abstractmethod
    def _link_mean(self, rate: Array, of: Moment) -> Array:
        """The mean of a link's weight or of its cube root."""

    def classes(self) -> Array:
        return self.node_class

    def mean(self, of: Moment, rows: slice, /) -> Array:
        first, second = self._block(rows)
        log_odds, rate = self._pairs(first, second)
        p = expit(log_odds)
        if of == "mutual" and self.network.directed:
            return p * expit(self._pairs(second, first)[0])
        return p if of in ("arc", "mutual") else p * self._link_mean(rate, of)

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        log_odds, rate = self._pairs(self.node_class[sources], self.node_class[targets])
        p, least = expit(log_odds), 0 if self.continuous else 1
        at_most = expit(-log_odds) - p * np.expm1(-rate * weights)
        given_link = np.exp(-rate * np.maximum(weights - least, 0))
        _check_spread(rate * weights, given_link)
        return at_most, p * given_link

    def score(self) -> Score:
        def empty(rows: slice) -> Array:
            log_odds = self._pairs(*self._block(rows))[0]
            return np.where(log_odds < np.inf, -np.logaddexp(0, log_odds), 0)

        log_odds, rate = self._pairs(*(self.node_class[end] for end in self.network.arcs()))
        weights = self.network.to_matrix(weighted=True).data
        of_links = sum_over_pairs(self.node_class, empty) + log_odds[log_odds < np.inf].sum()
        n_sums = len(self.node_class) * len(self.logs)

        def total(of_weights: Array) -> float:
            return (of_links + of_weights.sum()) / (1 if self.network.directed else 2)

        def between(low: Array, width: Array | float) -> Array:
            return np.log(-np.expm1(-rate * width)) - rate * low

        if not self.continuous:
            return Score(total(between(weights - 1, 1)), n_sums, self.max_error)
        first = weights < 1.5
        rounded = between(np.where(first, 0, np.round(weights) - 0.5), np.where(first, 1.5, 1))
        density = np.log(rate) - rate * weights
        return Score(total(density), 2 * n_sums, self.max_error, {}, True, total(rounded))

    def draw(self, rng: Rng, /) -> Network:
        n = len(self.node_class)
        if n <= _MOST_NODES_FOR_A_TABLE:
            sources, targets = np.nonzero(rng.random((n, n)) < self._pair_probabilities)
        else:
            sources, targets = self._draw_by_classes(rng)
        rate = self.rates.between(self.node_class[sources], self.node_class[targets])
        weights = rng.standard_exponential(len(rate)) / rate
        weights = weights if self.continuous else 1 + np.floor(weights)
        return Network.from_arcs(sources, targets, n, weights, self.network.directed)

    @cached_property
    def _pair_probabilities(self) -> Array:
        """The probabilities of the links; those of undirected ones count once."""
        p = expit(self._pairs(self.node_class[:, None], self.node_class)[0])
        return np.triu(p, 1) + self.network.directed * np.tril(p, -1)

    def _draw_by_classes(self, rng: Rng) -> tuple[Array, Array]:
        """Pick a Poisson number of random pairs between each two classes, and link them."""
        pairs, n = Expectation(self, self.network), len(self.node_class)
        sizes, members = pairs.sizes, np.argsort(self.node_class, kind="stable")
        starts, hits = np.cumsum(sizes) - sizes, []
        for rows, p in pairs.blocks():
            hit_rates = -np.log1p(-np.minimum(p, 1 - 1e-16)) * np.outer(sizes[rows], sizes)
            cells = np.repeat(np.arange(p.size), rng.poisson(hit_rates).ravel())
            classes = np.divmod(cells + rows.start * len(sizes), len(sizes))
            i, j = (members[starts[end] + rng.integers(sizes[end])] for end in classes)
            hits.append(np.unique((i * n + j)[i != j if pairs.directed else i < j]))
        return np.divmod(np.concatenate(hits), n)

    def _block(self, rows: slice) -> tuple[Array, Array]:
        classes = np.arange(self.logs.shape[1])
        return classes[rows, None], classes

    def _pairs(self, first: Array, second: Array) -> tuple[Array, Array]:
        """The log-odds of a link and the rate of its weight, between these classes."""
        state = self.states.between(first, second)
        rate = self.rates.between(first, second)
        possible = (state >= 0) & (rate > 0)  # a node with itself may have any rate
        rate = np.where(possible, rate, 1)
        log_odds = self._log_odds(self.logs[0, first] + self.logs[-1, second], rate, state > 0)
        return np.where(possible, log_odds, -np.inf), rate


class ExponentialFit(_WeightedFit):
    """A link has odds x_i y_j / β, and an exponential weight."""

    continuous = True

    def step(self, network: Network, rng: Rng, /) -> Network:
        """Given the links and the strengths, all weights are equally likely."""
        return keep_links_and_strengths(network, rng)

    @cached_property
    def step_links(self) -> DegreeChain:
        """Given the degrees, a graph weighs the product of its links' mean weights."""
        log_means = table_of(self.node_class, lambda *block: -np.log(self._pairs(*block)[1]))
        return DegreeChain(log_odds=log_means, classes=self.node_class)

    def _log_odds(self, logs: Array, rate: Array, certain: Array) -> Array:
        return np.where(certain, np.inf, logs - np.log(rate))

    def _link_mean(self, rate: Array, of: Moment) -> Array:
        return 1 / rate if of == "weight" else math.gamma(4 / 3) / np.cbrt(rate)


class GeometricFit(_WeightedFit):
    """P(w) = q^w (1 − q), with q = exp(−β). On dollars q rounds to 1, so it is never formed."""

    continuous = False

    def step(self, network: Network, rng: Rng, /) -> Network:
        """Given the strengths, all networks are equally likely."""
        return keep_strengths(network, rng)

    def _log_odds(self, logs: Array, rate: Array, certain: Array) -> Array:
        return -rate - np.log(-np.expm1(-rate))

    def _link_mean(self, rate: Array, of: Moment) -> Array:
        if of == "weight":
            return -1 / np.expm1(-rate)
        # Σ w^(1/3) q^(w − 1) is Li_(−1/3)(q) / q: its own series, or that around q = 1.
        k, small = np.arange(40), np.minimum(rate, 1)
        series = np.polynomial.polynomial.polyval
        far = series(np.exp(-rate), np.cbrt(k + 1))
        near = math.gamma(4 / 3) * small ** (-4 / 3) + series(
            -small, zeta(-1 / 3 - k) / factorial(k)
        )
        return -np.expm1(-rate) * np.where(rate > 1, far, near * np.exp(small))


def _check_spread(scaled: Array, upper_tails: Array) -> None:
    """Withhold the tests of links if the weights vary more than the model allows.

    `scaled` is weight times rate, whose logarithm has a variance of at most π² / 6 under the model.
    `upper_tails` are the chances of at least each weight, given the link.
    """
    if (n := len(scaled)) < 2:
        return
    spread = np.log(scaled).std() / math.sqrt(math.pi**2 / 6)
    heavy = np.sum(upper_tails < _TAIL)
    too_many = bdtrc(heavy - 1, n, _TAIL) < 0.01
    if too_many or spread > _WIDEST_SPREAD + 3 / math.sqrt(n):
        caution(
            "These weights vary more than this model allows, so many links would depart for that "
            "alone; the model 'lognormal' can test them."
        )


class WeightedModel:
    """The maximum-entropy ensemble of whole-number weights that keeps strengths on average."""

    def fit(self, network: Network, /) -> GeometricFit:
        if network.weights is not None and (broken := network.weights % 1 > 0).any():
            edge = tuple(network.nodes[end[broken][0]] for end in network.arcs())
            raise InputError(
                f"This model needs whole-number weights, and the edge {edge!r} has "
                f"{network.weights[broken][0]}. Use {'decm' if network.directed else 'uecm'}, "
                "which takes any weights and is the same in any unit, or round the weights up."
            )
        node_class, sizes, strengths = _classes(network, _strengths(network))
        states = states_by_strengths(network, node_class)

        # The first suits heavy weights, and the second a sparse network of light ones.
        scale = min(network.n_nodes / 2, np.sqrt(sizes @ strengths[0]))
        rates = np.log1p(max(scale, 1) / np.maximum(strengths, 1))
        solution = StrengthEquations(sizes, states, strengths).solve(0 * rates, rates)
        return GeometricFit(network, node_class, states, *solution)


class EnhancedModel:
    """The maximum-entropy ensemble with each node's degrees and strengths on average."""

    def fit(self, network: Network, /) -> ExponentialFit:
        # In a unit of the network's own, the fit is the same for dollars as for millions.
        # A power of 2 changes no digit.
        unit = 2.0 ** np.frexp(network.to_matrix(weighted=True).data.max(initial=0))[1]
        by_node = np.array([network.out_degrees, network.in_degrees][: 1 + network.directed])
        constraints = np.vstack([by_node, _strengths(network) / unit])
        node_class, sizes, constraints = _classes(network, constraints)
        degrees, strengths = np.split(constraints, 2)

        # Degrees force the same pairs as they do without weights.
        binary = fit_network(network)
        same = by_class(node_class, binary.node_class)
        kind = group(binary.source_level[same], binary.group[same])[0]
        forced = binary.log_odds(by_class(kind, same)[:, None], same)
        states = PairStates(kind, np.isposinf(forced).astype(np.int8) - np.isneginf(forced))

        rates = np.maximum(degrees, 1) / (2 * np.where(strengths > 0, strengths, 1))
        log_odds = np.array([binary.a[same], binary.b[same]][: len(rates)])
        equations = StrengthEquations(sizes, states, strengths, degrees)
        logs, found, error = equations.solve(log_odds + np.log(2 * rates) / 2, rates)
        in_own_unit = Rates(found.coarse / unit, found.fine / unit)
        return ExponentialFit(
            network, node_class, states, logs - np.log(unit) / 2, in_own_unit, error
        )


def _strengths(network: Network) -> Array:
    return strengths_of(network)[: 1 + network.directed]


def _classes(network: Network, constraints: Array) -> tuple[Array, Array, Array]:
    node_class, sizes, values = group(*constraints, network.pair_groups.of)
    refuse_over(MOST_CLASSES, len(sizes), "nodes of different strength")
    return node_class, sizes, values[:-1]
