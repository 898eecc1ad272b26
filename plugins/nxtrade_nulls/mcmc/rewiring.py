"""The chain that keeps degrees: which kernel makes a step, how long it runs, and `rewiring`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, Rng, check_count
from nxtrade_nulls.mcmc import DegreeChain
from nxtrade_nulls.mcmc.constraints import Constraints, Mutual
from nxtrade_nulls.mcmc.curveball import curveball
from nxtrade_nulls.mcmc.edge_swap import edge_swap
from nxtrade_nulls.mcmc.rng import new_rng_state

# The lengths of a step. tests/benchmarks/study_mixing.py measures how well they mix.
_CURVEBALL_ROUNDS = 16
_USUAL_SWAP_ROUNDS, _MOST_SWAP_ROUNDS = 4, 80  # without odds
_SLOWEST_LINK_DECAY = 2.5  # it is still in place after a step with probability exp(−this)
_MOST_SLOWNESS = 30

_SMALL = 50  # nodes; Curveball has moves that swaps lack, and they matter in small networks
_SWAPS_A_LINK = 4  # the successful swaps that one step is worth
_SKETCH = 128  # nodes
_MOST_CONNECTED_LINKS = 200_000


def walk(network: Network, rng: Rng, chain: DegreeChain, connected: bool) -> Iterator[Network]:
    """The networks after each step, by the kernel that suits."""
    network, mutual, length = replace(network, weights=None), chain.mutual, chain.length
    if not len(network.indices) or length == 0:
        return repeat(network)
    if connected and network.n_links > _MOST_CONNECTED_LINKS:
        raise LimitError(
            f"Connected samples take up to {_MOST_CONNECTED_LINKS:,} links, as each swap needs a "
            f"search. This graph has {network.n_links:,}. Measure the largest component instead."
        )
    constraints = Constraints.of(network, mutual, chain.blocks, chain.log_odds, chain.classes)
    n, rng_state = network.n_nodes, new_rng_state(rng)
    slowness = _slowness(network, mutual, constraints) * (2 if connected else 1)
    rounds = _swap_rounds(network, mutual, constraints)
    # A round takes about n² operations in Curveball, which knows no link types and no paths.
    is_dense = max(rounds, _USUAL_SWAP_ROUNDS) * network.n_links >= 2 * n**2
    if (n <= _SMALL or is_dense) and not (network.link_types or connected):
        rounds = slowness * (length or 1) * _CURVEBALL_ROUNDS * (1.5 if mutual else 1)
        return curveball(network, mutual, constraints, math.ceil(rounds), rng_state)
    if slowness > 1 or length:  # only in the plainest case can so few rounds be trusted
        rounds = max(rounds, _USUAL_SWAP_ROUNDS)
    # With blocks, a round tries both ends of a link.
    scale = slowness * (length or 1) / (2 if constraints.node_type.max() > network.two_mode else 1)
    least = scale * _USUAL_SWAP_ROUNDS
    return edge_swap(network, mutual, constraints, scale * rounds, rng_state, connected, least)


def _swap_rounds(network: Network, mutual: Mutual, constraints: Constraints) -> float:
    """Enough rounds to move a link between the largest hubs, whose swaps fail most often."""
    out, into = network.out_degrees, network.in_degrees
    if network.two_mode and not network.directed:
        out, into = out * (network.sides == 0), into * (network.sides == 1)
    most_out, most_in, n_arcs = out.max(), into.max(), out.sum()
    blocking_out, blocking_in = out, into
    if mutual:  # a link in either direction blocks a swap
        blocking_out = blocking_in = out + into
        hub = int(blocking_out.argmax())
        most_out = most_in = (
            _n_neighbours(network, hub) if mutual == "by node" else blocking_out[hub]
        )

    def free_share(hub_degree: int, ends: Array, degrees: Array) -> float:
        """The share of these ends at nodes not linked to the hub, by Chung and Lu's rule."""
        # The rule alone gives too few links to a hub that reaches most nodes.
        linked = hub_degree * np.maximum(degrees / degrees.sum(), 1 / len(degrees))
        return float(ends @ np.maximum(1 - linked, 0)) / n_arcs

    accepted = free_share(most_out, into, blocking_in) * free_share(most_in, out, blocking_out)
    if len(is_open := constraints.is_open):
        sent, received = (np.bincount(constraints.group, k, len(is_open)) for k in (out, into))
        accepted *= (sent @ is_open @ received / n_arcs**2) ** 2
    decay_a_round = -math.log1p(-np.clip(accepted, 0.01, 0.99))
    return min(math.ceil(_SLOWEST_LINK_DECAY / decay_a_round), _MOST_SWAP_ROUNDS)


def _n_neighbours(network: Network, node: int) -> int:
    sources = np.searchsorted(network.indptr, np.flatnonzero(network.indices == node), "right") - 1
    return len(
        np.union1d(sources, network.indices[network.indptr[node] : network.indptr[node + 1]])
    )


def _slowness(network: Network, mutual: Mutual, constraints: Constraints) -> float:
    """How many times as long a step must be as with the degrees alone."""
    has_blocks = constraints.node_type.max() > network.two_mode
    slowness: float = 3 if has_blocks else 2 if network.link_types else 1
    slowness *= 3 if mutual == "in all" else 1
    if len(constraints.log_odds):
        slowness *= min(1 + _concentration(network, constraints), _MOST_SLOWNESS)
    return slowness


def _concentration(network: Network, constraints: Constraints) -> float:
    """Roughly how many proposals it takes for the odds to accept one.

    It takes a few sources and targets by their degrees, and scales the table of their odds until
    all rows and columns have the mean 1. The result is the mean square of that table.
    """
    quantiles = (np.arange(_SKETCH) + 0.5) / _SKETCH * len(network.indices)
    sources = np.searchsorted(network.out_degrees.cumsum(), quantiles)[:, None]
    targets = np.searchsorted(network.in_degrees.cumsum(), quantiles)
    log_odds = constraints.log_odds[
        constraints.odds_class[sources], constraints.odds_class[targets]
    ]
    log_odds = np.where((sources != targets) & np.isfinite(log_odds), log_odds, -1e300)
    table = np.exp(np.maximum(log_odds - log_odds.max(axis=1, keepdims=True), -100))
    for axis in [0, 1] * 4:
        table /= table.mean(axis=axis, keepdims=True)
    return float(np.mean(table**2))


class Rewiring:
    """Every graph with the network's degrees is equally likely.

    Maslov and Sneppen, Science 296, 910 (2002).
    """

    def fit(self, network: Network, /, swaps: int | None = None) -> "Rewirer":
        """A draw mixes about as well as so many `swaps`. By default it forgets the network."""
        if swaps is None:
            return Rewirer(network, DegreeChain(length=2), DegreeChain())
        length = check_count(swaps, "swaps") / (_SWAPS_A_LINK * (network.n_links + 20))
        return Rewirer(network, DegreeChain(length=length), DegreeChain(length=length))


@dataclass(frozen=True, eq=False)
class Rewirer:
    """The fitted model. A draw is a long step from the network."""

    network: Network
    long_step: DegreeChain
    step: DegreeChain

    def draw(self, rng: Rng, /) -> Network:
        return self.long_step(self.network, rng)
