"""Reversible chains that keep a model's constraints exactly.

Each function makes one step: from a network to one that has all but forgotten it. The length of a
step, and the moves that it tries, depend only on what the chain keeps. So going there is as likely
as coming back, and a test on such steps is valid however well they mix.

Structural zeros stay empty. The kernels are imported on first use, so a fit does not load numba.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nxtrade.kit import Array, Network, Rng

_HALVINGS = 7  # each forgets half of the links


@dataclass(frozen=True, eq=False)
class DegreeChain:
    """The step that keeps the degrees. The other constraints combine freely.

    It also keeps the network's own types: each node's number of links of each link type, and the
    number of such links between each two node types.

    Attributes:
        blocks: A number for each node. The number of links between each two blocks is kept.
        log_odds: A table of nodes by nodes. A network is as likely as the product of its links'
            odds, and a pair with NaN stays as it is. By default all networks are equally likely.
        classes: Each node's row and column in `log_odds`, if nodes share them.
        mutual: Whether the number of mutual pairs is kept for each node, or in all.
        length: The length of a step, where 1 is worth four swaps a link. By default it is just
            long enough to forget the network.
    """

    blocks: Array | None = None
    log_odds: Array | None = None
    classes: Array | None = None
    mutual: Literal["by node", "in all"] | None = None
    length: float | None = None

    def __call__(self, network: Network, rng: Rng, /) -> Network:
        return next(self.walk(network, rng, False))

    def walk(self, network: Network, rng: Rng, connected: bool, /) -> Iterator[Network]:
        from nxtrade_nulls.mcmc.rewiring import walk

        return walk(network, rng, self, connected)


def keep_strengths(network: Network, rng: Rng) -> Network:
    """A network of whole-number weights with the same strengths, all being equally likely."""
    from nxtrade_nulls.mcmc.strengths import redraw_tables

    return redraw_tables(network, rng)


def keep_links_and_strengths(network: Network, rng: Rng) -> Network:
    """A network with the same links and strengths, all real weights being equally likely."""
    from nxtrade_nulls.mcmc.strengths import shift_along_cycles

    return shift_along_cycles(network, rng)


def keep_link_count(network: Network, rng: Rng, draw: Callable[[Rng], Network]) -> Network:
    """A network with as many links, under a model whose `draw` links each pair independently.

    Of two draws from such a model, either is as likely to hold a link that only one of them has.
    So the network pools those links with a fresh draw, and takes back as many as it gave.
    """
    links = _numbered_links(network)
    for _ in range(_HALVINGS):
        pooled = np.sort(np.concatenate([links, _numbered_links(draw(rng))]))
        shared = pooled[1:] == pooled[:-1]
        alone = np.ones(len(pooled), bool)
        alone[1:] &= ~shared
        alone[:-1] &= ~shared
        taken = rng.choice(pooled[alone], len(links) - shared.sum(), replace=False, shuffle=False)
        links = np.concatenate([pooled[1:][shared], taken])
    n = network.n_nodes
    drawn = Network.from_arcs(links // n, links % n, n, None, network.directed)
    return replace(network, indptr=drawn.indptr, indices=drawn.indices, weights=None)


def _numbered_links(network: Network) -> Array:
    sources, targets = network.arcs()
    numbers = sources.astype(np.int64) * network.n_nodes + targets
    return numbers if network.directed else numbers[sources < targets]
