"""Hypothesis strategies for small graphs of the kinds on which methods go wrong."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import networkx as nx
from hypothesis import strategies as st

from nxtrade.kit import Entry
from nxtrade.network import Network, Types

_ODD_LABELS = "NA", "09", "", "=1+1", "<script>", "é", ("a", 1), (), -1, 2.5, frozenset([1]), 10**20


def labels(n: int) -> st.SearchStrategy[list[Hashable]]:
    """`n` node labels: 0 to n − 1, those shuffled, or awkward ones of mixed types.

    Returns:
        A hypothesis strategy that draws lists of labels.

    See Also:
        `graphs`: graphs with such labels.
    """
    plain: list[Hashable] = list(range(n))
    odd = st.permutations([*_ODD_LABELS, *plain]).map(lambda shuffled: shuffled[:n])
    return st.one_of(st.just(plain), st.permutations(plain), odd)


@st.composite
def graphs(
    draw: st.DrawFn,
    directed: bool | None = None,
    weighted: bool = False,
    min_nodes: int = 1,
    max_nodes: int = 8,
    two_mode: bool = False,
) -> nx.Graph:
    """Graphs with isolates, mutual pairs, hubs and odd labels, the complete and empty ones too.

    `directed=None` gives both kinds. Weights are whole numbers, which every model takes. A
    `two_mode` graph is undirected, and has a node on each side.

    Returns:
        A hypothesis strategy that draws networkx graphs.

    See Also:
        `networks`: the same as `Network` objects.
    """
    if directed is None:
        directed = not two_mode and draw(st.booleans())
    n = draw(st.sampled_from(range(max(min_nodes, 2) if two_mode else min_nodes, max_nodes + 1)))
    nodes = draw(labels(n))
    pairs = list((permutations if directed else combinations)(range(n), 2))

    # A pair is linked if its lot reaches the bar, so lots shrink towards fewer links.
    bar = draw(st.sampled_from([4, 6, 2, 5, 3, 7, 1, 0, 8]))
    lots = draw(st.lists(st.sampled_from(range(8)), min_size=len(pairs), max_size=len(pairs)))
    links = {pair for pair, lot in zip(pairs, lots, strict=True) if lot >= bar}
    twist = draw(st.sampled_from(["none", "none", "isolate", "hub", "mutual"]))
    if twist == "isolate":
        links = {pair for pair in links if n - 1 not in pair}
    elif twist == "hub":
        links |= {pair for pair in pairs if pair[0] == 0}
    elif twist == "mutual":
        links |= {(j, i) for i, j in links if directed and i < j}

    G = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
    if two_mode:
        sides = [0, 1, *draw(st.lists(st.integers(0, 1), min_size=n - 2, max_size=n - 2))]
        nx.set_node_attributes(G, dict(zip(nodes, sides, strict=True)), "bipartite")
        links = {(i, j) for i, j in links if sides[i] != sides[j]}
    for i, j in sorted(links):
        weight = {"weight": draw(st.integers(1, 50))} if weighted else {}
        G.add_edge(nodes[i], nodes[j], **weight)
    return G


def networks(
    directed: bool | None = None,
    weighted: bool = False,
    min_nodes: int = 1,
    max_nodes: int = 8,
    two_mode: bool = False,
) -> st.SearchStrategy[Network]:
    """`graphs`, each as a `Network`.

    Returns:
        A hypothesis strategy that draws networks.

    See Also:
        `graphs`: the same as networkx graphs.
    """
    return graphs(directed, weighted, min_nodes, max_nodes, two_mode).map(Network.from_graph)


def networks_for(
    entry: Entry, given: st.SearchStrategy | None, max_nodes: int = 8
) -> st.SearchStrategy[Network]:
    """Those that a method takes: of the `given` graphs, or of weighted ones of every kind."""
    if given is None:
        given = graphs(entry.directed, True, max_nodes=max_nodes)
        if entry.accepts is not None:
            given |= graphs(entry.directed, True, max_nodes=max_nodes, two_mode=True)

    def convert(G: Any) -> Network:
        """A method that needs types gets the rounded weights as such."""
        network = Network.from_graph(G)
        if entry.takes(network) or network.weights is None:
            return network
        return replace(network, link_types=Types.of(network.weights.round() % 3, "type"))

    return given.map(convert).filter(entry.takes)
