"""Random networks of a given size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, overload

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.errors import LimitError, PluginError
from nxtrade.kit import GraphGenerator
from nxtrade.network import GraphLike, Network
from nxtrade.registry.options import options_for, refuse_unused

MOST_NODES_OR_ARCS = 100_000_000


@overload
def generate(
    name: str,
    n: int,
    m: int,
    seed: Seed = None,
    *,
    as_network: Literal[False] = False,
    **options: Any,
) -> nx.DiGraph: ...
@overload
def generate(
    name: str, n: int, m: int, seed: Seed = None, *, as_network: Literal[True], **options: Any
) -> Network: ...
def generate(
    name: str, n: int, m: int, seed: Seed = None, *, as_network: bool = False, **options: Any
) -> GraphLike:
    """A random `DiGraph` on the nodes 0 to `n` − 1, with exactly `m` arcs.

    Args:
        name: One of `registry.generators`.
        n: The number of nodes.
        m: The number of arcs. An impossible one is an error that gives the range.
        seed: An int or a numpy Generator.
        as_network: Return a `Network`, which takes far less time and memory than a `DiGraph`.
        **options: The generator's own options.

    Returns:
        A `DiGraph` or, with `as_network`, a `Network`.

    See Also:
        `resemblance`, which ranks the generators for your graph; `fit`, for random graphs that keep
        its degrees.

    Examples:
        >>> print(generate("geo", 100, 400, seed=1))
        DiGraph with 100 nodes and 400 edges
        >>> generate("er", 100, 400, as_network=True)
        <Network: directed, 100 nodes, 400 links>

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    entry, generator = registry.generators.find(name)
    refuse_unused(options, [entry])
    own = options_for(entry, options)
    network = Recipe(entry.name, generator, n, m, spawn(seed, 1)[0], own).draw()
    return network if as_network else network.to_graph()


@dataclass(frozen=True)
class Recipe:
    """A generated network that is not drawn yet, so that a worker can draw it for itself."""

    name: str
    generator: GraphGenerator
    n_nodes: int
    n_links: int
    seed: np.random.SeedSequence
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        n, m = check_count(self.n_nodes, "n"), self.n_links
        if not isinstance(m, Integral):
            check_count(m, "m")
        # An impossible m is left to the generator, which names its range.
        if n > MOST_NODES_OR_ARCS or MOST_NODES_OR_ARCS < m <= n * (n - 1):
            raise LimitError(f"Generators make up to {MOST_NODES_OR_ARCS:,} nodes and arcs.")

    def draw(self) -> Network:
        """The network, which is the same each time."""
        size = int(self.n_nodes), int(self.n_links)
        network = self.generator.generate(*size, np.random.default_rng(self.seed), **self.options)
        if (network.n_nodes, network.n_links) != size or not network.directed:
            raise PluginError(
                f"The generator {self.name!r} gave {network!r} "
                f"when asked for {size[0]} nodes and {size[1]} arcs."
            )
        return network
