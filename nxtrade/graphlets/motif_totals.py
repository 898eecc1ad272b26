"""How often does each motif occur?"""

from typing import Any

import pandas as pd

from nxtrade.catalogue import Family
from nxtrade.kit import count_motifs
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network


def motif_counts(
    G: GraphLike,
    size: int = 3,
    counter: str | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """How many sets of `size` nodes induce each connected graph, by mfinder's id.

    A mutual pair is a kind of link of its own, so a directed graph has 13 classes of three nodes
    and 199 of four. An undirected one has 2, 6 and, of five nodes, 21.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        counter: A name in `registry.graphlet_counters`; by default one that has these motifs.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The counter's own.

    Examples:
        >>> import networkx as nx
        >>> counts = motif_counts(nx.DiGraph(["ab", "bc", "ac", "cd"]))
        >>> counts[counts > 0].to_dict()  # two chains and a feed-forward loop
        {12: 2, 38: 1}

    References:
        Milo, Shen-Orr, Itzkovitz, Kashtan, Chklovskii and Alon, Science 298, 824 (2002).
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_motifs(network, size, counter, **options)
    ids = list(Family(network.directed, size, mutual=True).motifs)
    return pd.Series(counts, pd.Index(ids, name="motif"), name="count")
