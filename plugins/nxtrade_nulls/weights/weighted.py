"""The weighted configuration models: uwcm and dwcm keep strengths, uecm and decm degrees too.

Squartini and Garlaschelli, New J. Phys. 13, 083001 (2011); Gabrielli, Mastrandrea, Caldarelli and
Cimini, Phys. Rev. E 99, 030301 (2019).
"""

import numpy as np

from nxtrade.errors import InputError
from nxtrade.kit import Array, Network
from nxtrade_nulls.degree_law import fit_network
from nxtrade_nulls.pairs import by_class, group, refuse_over
from nxtrade_nulls.weights.forced_pairs import states_by_strengths
from nxtrade_nulls.weights.on_links import strengths_of
from nxtrade_nulls.weights.strength_equations import PairStates, Rates, StrengthEquations
from nxtrade_nulls.weights.weight_laws import ExponentialLaw, GeometricLaw

MOST_CLASSES = 10_000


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
        node_class, sizes, strengths = _classes(network, _strengths(network))
        states = states_by_strengths(network, node_class)

        # The first suits heavy weights, and the second a sparse network of light ones.
        scale = min(network.n_nodes / 2, np.sqrt(sizes @ strengths[0]))
        rates = np.log1p(max(scale, 1) / np.maximum(strengths, 1))
        solution = StrengthEquations(sizes, states, strengths).solve(0 * rates, rates)
        return GeometricLaw(network, node_class, states, *solution)


class EnhancedModel:
    """The least biased ensemble with each node's degrees and strengths on average."""

    def fit(self, network: Network, /) -> ExponentialLaw:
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
        return ExponentialLaw(
            network, node_class, states, logs - np.log(unit) / 2, in_own_unit, error
        )


def _strengths(network: Network) -> Array:
    return strengths_of(network)[: 1 + network.directed]


def _classes(network: Network, constraints: Array) -> tuple[Array, Array, Array]:
    node_class, sizes, values = group(*constraints, network.pair_groups.of)
    refuse_over(MOST_CLASSES, len(sizes), "nodes of different strength")
    return node_class, sizes, values[:-1]
