"""Uniform graphs with exactly the observed degrees (Maslov and Sneppen, Science 296, 910, 2002).

Each step draws two links and swaps their ends. A swap that would make a loop or a repeated link
still counts as a step: skipping it would favour graphs that allow many swaps. Swaps cannot reverse
a cyclic triangle, so that is a move of its own (Rao, Jana and Bandyopadhyay, Sankhyā A 58, 225).
"""

import math
import warnings
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from nxtrade.errors import InputError, NxtradeWarning
from nxtrade.kit import Array, Network, Rng
from nxtrade_nulls.boundary import find_levels
from nxtrade_nulls.chains.swaps import attempt_swaps
from nxtrade_nulls.odds import from_table
from nxtrade_nulls.pairs import group

_SWAPS_A_LINK = 5  # that succeed; each moves two links
_MOST_ATTEMPTS_A_LINK = 5000


class Rewiring:
    """Every graph with the network's degrees is equally likely."""

    def fit(self, network: Network, /, swaps: int | None = None) -> "Rewirer":
        """`swaps` is the number attempted for each draw; by default, enough to move all links."""
        if swaps is not None and not (isinstance(swaps, Integral) and swaps >= 0):
            raise InputError(f"swaps is a whole number from 0 up, not {swaps!r}.")
        # In a dense network nearly every swap is blocked, so its gaps are rewired instead.
        inverted = 2 * len(network.indices) > network.n_nodes * (network.n_nodes - 1)
        links, n_free = _free_links_first(_complement(network) if inverted else network)
        rewirer = Rewirer(links, n_free, network.n_nodes, network.directed, inverted, swaps or 0)
        return replace(rewirer, swaps=_enough_swaps(rewirer)) if swaps is None else rewirer


@dataclass(frozen=True, eq=False)
class Rewirer:
    """Draws start from `links`, a row for each, of which only the first `n_free` can move."""

    links: Array
    n_free: int
    n_nodes: int
    directed: bool
    inverted: bool
    swaps: int

    def draw(self, rng: Rng, /) -> Network:
        links = self.links.copy()
        attempt_swaps(links, self.n_free, self.directed, self.swaps, rng)
        network = Network.from_arcs(links[:, 0], links[:, 1], self.n_nodes, None, self.directed)
        return _complement(network) if self.inverted else network


def _complement(network: Network) -> Network:
    gaps = ~np.eye(network.n_nodes, dtype=bool)
    gaps[network.arcs()] = False
    return from_table(gaps, network.directed)


def _free_links_first(network: Network) -> tuple[Array, int]:
    node_class, sizes, (out, into) = group(network.out_degrees, network.in_degrees)
    source_level, target_level = find_levels(out, into, sizes, network.directed)
    links = np.column_stack(network.arcs())
    links = links[network.directed | (links[:, 0] < links[:, 1])]
    free = source_level[node_class[links[:, 0]]] == target_level[node_class[links[:, 1]]]
    return np.concatenate([links[free], links[~free]]), int(free.sum())


def _enough_swaps(rewirer: Rewirer) -> int:
    """A trial run finds the share of attempts that succeed. Every draw then makes equally many."""
    n_free = rewirer.n_free
    trial, rng = min(1000 * n_free, 100_000), np.random.default_rng(0)
    succeeded = attempt_swaps(rewirer.links.copy(), n_free, rewirer.directed, trial, rng)
    wanted = math.ceil(_SWAPS_A_LINK * (n_free + 20) * trial / max(succeeded, 1))
    if wanted > (most := _MOST_ATTEMPTS_A_LINK * n_free):
        warnings.warn(
            f"So few swaps succeed that samples may stay close to the network. Pass "
            f"swaps={wanted}, or use ubcm or dbcm.",
            NxtradeWarning,
            stacklevel=5,
        )
    return min(wanted, most)
