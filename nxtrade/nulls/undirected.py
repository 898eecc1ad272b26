"""The undirected form of a directed graph."""

from copy import deepcopy

import networkx as nx

from nxtrade.network import GraphLike, Network


def symmetrize(G: GraphLike, *, weight: str | None = "weight") -> nx.Graph:
    """Make an undirected graph with a link wherever `G` has one either way.

    A link weighs (w_ij + w_ji) / 2, where `G.to_undirected()` would keep one of the two weights.

    Args:
        G: The graph.
        weight: The edge attribute that holds weights, or None to ignore them.

    Returns:
        A new `Graph` with the attributes of the nodes and of the graph. It has weights if `G` does.

    See Also:
        `Network.to_undirected`: the same for a `Network`.

    Examples:
        >>> G = nx.DiGraph([("a", "b", {"weight": 4}), ("b", "a", {"weight": 2})])
        >>> symmetrize(G).edges["a", "b"]
        {'weight': 3.0}
    """
    H = Network.from_graph(G, weight).to_undirected().to_graph()
    if isinstance(G, nx.Graph):
        H.graph = deepcopy(G.graph) | H.graph  # H has numbered the groups of its pairs anew
    return H
