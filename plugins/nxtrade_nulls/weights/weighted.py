"""The weighted configuration models: uwcm and dwcm keep strengths, uecm and decm degrees too.

Squartini and Garlaschelli, New J. Phys. 13, 083001 (2011); Gabrielli, Mastrandrea, Caldarelli and
Cimini, Phys. Rev. E 99, 030301 (2019).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nxtrade.errors import ConvergenceError, InputError
from nxtrade.kit import Array, Network
from nxtrade_nulls.configuration import fit_degrees
from nxtrade_nulls.pairs import group, refuse_over
from nxtrade_nulls.weights.strength_equations import Rates, StrengthEquations
from nxtrade_nulls.weights.weight_laws import ExponentialLaw, GeometricLaw

MOST_CLASSES = 10_000
# A fit that stalls above this error is at the mercy of rounding, and can miss the tolerance.
_CLEAR_OF_ROUNDING = 1e-9


class WeightedModel:
    """The least biased ensemble of whole-number weights with each node's strengths on average."""

    def fit(self, network: Network, /) -> GeometricLaw:
        if network.weights is not None and (broken := network.weights % 1 > 0).any():
            edge = tuple(network.nodes[end[broken][0]] for end in network.arcs())
            raise InputError(
                f"This model needs whole-number weights, and the edge {edge!r} has "
                f"{network.weights[broken][0]}. Use {'decm' if network.directed else 'uecm'}, "
                "which takes any weights and is the same in any unit, or round the weights up."
            )
        node_class, sizes, strengths = _group(_strengths(network))

        # If every link touches one hub, its strength leaves nothing for the other pairs.
        levels = np.zeros((2, len(sizes)), np.int64)
        hubs = np.flatnonzero(network.out_degrees + network.in_degrees == len(network.indices))
        if len(hubs):
            levels[0, node_class[hubs[0]]] = 1
            levels[1] = 1 - levels[0]
        levels[0, strengths[0] == 0], levels[1, strengths[-1] == 0] = -1, 2

        # The first suits heavy weights, and the second a sparse network of light ones.
        scale = min(network.n_nodes / 2, np.sqrt(sizes @ strengths[0]))
        rates = np.log1p(max(scale, 1) / np.maximum(strengths, 1))
        equations = StrengthEquations(sizes, levels, strengths)
        solution = _solve(equations, 0 * rates, rates, network, node_class)
        return GeometricLaw(network, node_class, levels, *solution)


class EnhancedModel:
    """The least biased ensemble with each node's degrees and strengths on average."""

    def fit(self, network: Network, /) -> ExponentialLaw:
        # In a unit of the network's own, the fit is the same for dollars as for millions.
        unit = network.to_matrix(weighted=True).data.max(initial=0) or 1
        by_node = np.array([network.out_degrees, network.in_degrees][: 1 + network.directed])
        node_class, sizes, constraints = _group([*by_node, *(_strengths(network) / unit)])
        degrees, strengths = np.split(constraints, 2)

        # Degrees force the same pairs as they do without weights.
        binary = fit_degrees(by_node[0], by_node[-1], network.directed)
        same = binary.node_class[np.unique(node_class, return_index=True)[1]]
        levels = np.array([binary.source_level[same], binary.target_level[same]])
        rates = np.maximum(degrees, 1) / (2 * np.where(strengths > 0, strengths, 1))
        log_odds = np.array([binary.a[same], binary.b[same]][: len(rates)])

        equations = StrengthEquations(sizes, levels, strengths, degrees)
        logs, found, error = _solve(equations, log_odds, rates, network, node_class, unit)
        in_own_unit = Rates(found.ends / unit, found.hub, found.shift / unit)
        return ExponentialLaw(
            network, node_class, levels, logs - np.log(unit) / 2, in_own_unit, error
        )


def _solve(
    equations: StrengthEquations,
    log_odds: Array,
    rates: Array,
    network: Network,
    node_class: Array,
    unit: float = 1.0,
) -> tuple[Array, Rates, float]:
    """Solve from a rough start. If rounding gets in the way, measure from the heaviest node."""
    solutions, failure = [], None
    for attempt, start, scale in _starts(equations, rates, network, node_class, unit):
        try:
            solutions.append(attempt.solve(log_odds + np.log(scale) / 2, start))
        except ConvergenceError as error:
            failure = error
        if solutions and solutions[-1][-1] <= _CLEAR_OF_ROUNDING:
            break
    if failure and not solutions:
        raise failure
    return min(solutions, key=lambda solution: solution[-1])


def _starts(
    equations: StrengthEquations, rates: Array, network: Network, node_class: Array, unit: float
) -> Iterator[tuple[StrengthEquations, Rates, Array | float]]:
    """Each form of the equations, with its starting rates and a pair's typical rate."""
    yield equations, Rates(rates), 2 * rates
    node, (sources, targets) = _strengths(network).sum(axis=0).argmax(), network.arcs()
    apart = network.to_matrix(weighted=True).data[(sources != node) & (targets != node)] / unit
    if len(apart) and equations.sizes[hub := int(node_class[node])] == 1:
        start = Rates(2 * rates * (np.arange(rates.shape[1]) != hub), hub, 1 / apart.mean())
        yield replace(equations, apart=apart.sum() / (2 - network.directed)), start, start.shift


def _strengths(network: Network) -> Array:
    weights = network.to_matrix(weighted=True)
    return np.array([weights.sum(axis=1), weights.sum(axis=0)][: 1 + network.directed])


def _group(constraints: Array | list[Array]) -> tuple[Array, Array, Array]:
    node_class, sizes, by_class = group(*constraints)
    refuse_over(MOST_CLASSES, len(sizes), "nodes of different strength")
    return node_class, sizes, by_class
