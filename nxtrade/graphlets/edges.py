"""What role does each link play? Counts at edge orbits."""

from typing import Any

import pandas as pd

from nxtrade.catalogue import Family
from nxtrade.graphlets.counts import orbit_index
from nxtrade.kit import count_orbits
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network


def edge_graphlet_degrees(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How often each link is at each edge orbit, indexed by (source, target).

    An undirected graph has ORCA's 12 orbits, and each link is listed once, from its earlier node.
    A directed edge orbit is a class of arcs of one of the 40 graphlets, and orbit 0 is the arc
    itself. A mutual pair counts once in each direction, and has a row for each.

    Args:
        G: The graph.
        size: The number of nodes in the largest graphlets: 3 or 4.
        counter: A name in `registry.graphlet_counters`; by default one that has these orbits.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The counter's own.

    Examples:
        >>> import networkx as nx
        >>> edge_graphlet_degrees(nx.Graph(["ab", "bc", "ca", "cd"]), size=3).loc["c", "d"].tolist()
        [2, 0]
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_orbits(network, size, counter, edges=True, **options)
    sources, targets = network.arcs()
    once = slice(None) if network.directed else sources < targets
    links = pd.MultiIndex(
        levels=[network.index] * 2, codes=[sources[once], targets[once]], names=["source", "target"]
    )
    columns = orbit_index(Family(network.directed, size, edges=True))
    return pd.DataFrame(counts, links, columns, copy=False)
