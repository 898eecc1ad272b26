"""One step of a chain: which kernel makes it, and how long it runs."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nxtrade.kit import Array, Network, Rng
from nxtrade_nulls.mcmc.bitsets import BitTable
from nxtrade_nulls.mcmc.dice import new_dice
from nxtrade_nulls.mcmc.lists import LinkLists, Mutual
from nxtrade_nulls.mcmc.triangles import reverse_triangles

# The lengths of a step. docs/significance.md says how well they mix.
SWAPS_A_LINK = 4
_ROUNDS_OF_BITS = 32
_ROUNDS_OF_LISTS = 16
_TRIANGLES = 32

_MOST_NODES_FOR_SWAPS = 12_000  # beyond, the table leaves the cache
_MOST_BITS_AN_ARC_FOR_SWAPS = 4000
_MOST_BITS_AN_ARC_FOR_TRADES = 100
_MOST_BLOCKED = 0.3
_NO_ODDS = np.zeros((0, 0))


def step(
    network: Network,
    rng: Rng,
    *,
    mutual: Mutual = None,
    blocks: Array | None = None,
    log_odds: Array | None = None,
    classes: Array | None = None,
    effort: float = 1,
) -> Network:
    """A network with the same degrees. `effort` scales the length of the step."""
    if not len(network.indices) or not effort:
        return replace(network, weights=None)
    dice = new_dice(rng)
    block = np.zeros(network.n_nodes, np.intp) if blocks is None else blocks.astype(np.intp)
    table = _NO_ODDS if log_odds is None else np.require(log_odds, float, ["C", "W"])
    odds = table, np.arange(network.n_nodes) if classes is None else classes.astype(np.intp)

    def with_triangles_reversed(indices: Array) -> Array:
        groups, indices = network.pair_groups, indices.copy()
        rules = groups.of.astype(np.intp), groups.open.copy(), block, *odds
        reverse_triangles(network.indptr, indices, *rules, _TRIANGLES, dice)
        return indices

    triangles = network.directed and mutual is None  # the other trades reverse them
    first = rng.random() < 0.5  # so that the step is as likely backwards
    if triangles and first:
        indices = with_triangles_reversed(network.indices)
        if not np.array_equal(indices, network.indices):
            network = replace(network, indices=indices)
    plain = mutual is None and blocks is None and log_odds is None
    if plain and (on_bits := network.remember(_on_bits, effort)):
        indices = on_bits(dice)
    else:
        slowness = 1 + (mutual == "in all") + (blocks is not None) + (log_odds is not None)
        rounds = math.ceil(effort * slowness * _ROUNDS_OF_LISTS)
        indices = network.remember(LinkLists.of, mutual).traded(rounds, rng, dice, block, *odds)
    if triangles and not first:
        indices = with_triangles_reversed(indices)
    return replace(network, indices=indices, weights=None)


def _on_bits(network: Network, effort: float) -> Callable[[Array], Array] | None:
    """The quicker move on a table of bits, or None if lists do better."""
    bits_an_arc = network.n_nodes**2 / len(network.indices)
    blocked = _blocked_share(network)
    if blocked <= _MOST_BLOCKED and bits_an_arc <= _MOST_BITS_AN_ARC_FOR_SWAPS:
        if network.n_nodes > _MOST_NODES_FOR_SWAPS:
            return None
        swaps = effort * SWAPS_A_LINK * (network.n_links + 20) / (1 - blocked) ** 2
        return partial(BitTable.of(network).swapped, math.ceil(swaps))
    # On bits only sources trade, so a lone hub would find nobody to trade its targets with.
    largest = np.sort(network.out_degrees)[-4:]
    if bits_an_arc <= _MOST_BITS_AN_ARC_FOR_TRADES and largest[-1] <= 4 * largest[0]:
        return partial(BitTable.of(network).traded, math.ceil(effort * _ROUNDS_OF_BITS))
    return None


def _blocked_share(network: Network) -> float:
    """Roughly how often one link's source cannot take another's target, from the degrees alone."""
    out, into, groups = network.out_degrees, network.in_degrees, network.pair_groups
    if network.two_mode and not network.directed:
        out, into = out * (network.sides == 0), into * (network.sides == 1)
    n_arcs = out.sum()
    out, into = out / n_arcs, into / n_arcs
    sent, received = (np.bincount(groups.of, ends, len(groups.open)) for ends in (out, into))
    return n_arcs * (out @ out) * (into @ into) + out @ into + sent @ ~groups.open @ received
