"""The chain that keeps degrees: which kernel makes a step, how long it runs, and `rewiring`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nxtrade.kit import Array, Network, Rng, check_count
from nxtrade_nulls.mcmc.constraints import Constraints, Mutual
from nxtrade_nulls.mcmc.curveball import curveball
from nxtrade_nulls.mcmc.edge_swap import edge_swap
from nxtrade_nulls.mcmc.rng import new_rng_state

# The lengths of a step. tests/benchmarks/study_mixing.py measures how well they mix.
_CURVEBALL_ROUNDS = 16
_SWAP_ROUNDS = 2, 40  # the least and the most, without odds
_SLOWEST_LINK_DECAY = 2.5  # it is still in place after a step with probability exp(−this)
_MOST_SLOWNESS = 30

_SMALL = 50  # nodes; Curveball has moves that swaps lack, and they matter in small networks
_SWAPS_A_LINK = 4  # the successful swaps that one step is worth
_SKETCH = 128  # nodes


def step(
    network: Network, rng: Rng, mutual: Mutual, constraints: Constraints, length: float = 1
) -> Network:
    """A network with the same degrees, after a step of `length` times the usual length."""
    if not len(network.indices) or not length:
        return replace(network, weights=None)
    n, rng_state = network.n_nodes, new_rng_state(rng)
    slowness = length * _slowness(network, mutual, constraints)
    # A round takes about n² operations in Curveball, and one attempt a link with swaps.
    if (
        n > _SMALL
        and (rounds := _swap_rounds(network, mutual, constraints)) * network.n_links < n**2
    ):
        indices = edge_swap(network, mutual, constraints, slowness * rounds, rng_state)
    else:
        rounds = math.ceil(slowness * _CURVEBALL_ROUNDS * (1.5 if mutual else 1))
        indices = curveball(network, mutual, constraints, rounds, rng_state)
    return replace(network, indices=indices, weights=None)


def _swap_rounds(network: Network, mutual: Mutual, constraints: Constraints) -> float:
    """Enough rounds to move a link between the largest hubs, whose swaps fail most often."""
    out, into = network.out_degrees, network.in_degrees
    if network.two_mode and not network.directed:
        out, into = out * (network.sides == 0), into * (network.sides == 1)
    most_out, most_in = out.max(), into.max()
    if mutual:  # a link in either direction blocks a swap
        out = into = out + into
        hub = int(out.argmax())
        most_out = most_in = _n_neighbours(network, hub) if mutual == "by node" else out[hub]
    n_arcs = out.sum()

    def free_share(hub_degree: int, degrees: Array) -> float:
        """The share of link ends at nodes that the hub has no link with, by Chung and Lu's rule."""
        return float(degrees @ np.maximum(1 - hub_degree / n_arcs * degrees, 0)) / n_arcs

    accepted = free_share(most_out, into) * free_share(most_in, out)
    if len(is_open := constraints.is_open):
        sent, received = (np.bincount(constraints.group, k, len(is_open)) for k in (out, into))
        accepted *= (sent @ is_open @ received / n_arcs**2) ** 2
    decay_a_round = -2 * math.log1p(-np.clip(accepted, 0.01, 0.99))  # a link has two ends
    return float(np.clip(_SLOWEST_LINK_DECAY / decay_a_round, *_SWAP_ROUNDS))


def _n_neighbours(network: Network, node: int) -> int:
    sources = np.searchsorted(network.indptr, np.flatnonzero(network.indices == node), "right") - 1
    return len(
        np.union1d(sources, network.indices[network.indptr[node] : network.indptr[node + 1]])
    )


def _slowness(network: Network, mutual: Mutual, constraints: Constraints) -> float:
    """How many times as long a step must be as with the degrees alone."""
    has_blocks = constraints.node_type.max() > network.two_mode
    slowness: float = (3 if has_blocks else 1) * (3 if mutual == "in all" else 1)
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
            return Rewirer(network, draw_length=2, step_length=1)
        length = check_count(swaps, "swaps") / (_SWAPS_A_LINK * (network.n_links + 20))
        return Rewirer(network, length, length)


@dataclass(frozen=True, eq=False)
class Rewirer:
    """The fitted model. A draw is a long step from the network."""

    network: Network
    draw_length: float
    step_length: float

    def draw(self, rng: Rng, /) -> Network:
        return step(self.network, rng, None, Constraints.of(self.network), self.draw_length)

    def step(self, network: Network, rng: Rng, /) -> Network:
        return step(network, rng, None, Constraints.of(network), self.step_length)
