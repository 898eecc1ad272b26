"""What role does each node play? Graphlet and orbit counts."""

from typing import Any

import pandas as pd

from nxtrade.catalogue import Family
from nxtrade.kit import count_orbits, count_totals, orbit_correlations
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network


def graphlet_degrees(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How often each node is at each orbit: 129 for a directed graph, 15 for an undirected one.

    Graphlets are induced, and by default a mutual pair counts once in each direction.

    Args:
        G: The graph.
        size: The number of nodes in the largest graphlets: 2, 3 or 4. Size 5 gives the 73 orbits
            of an undirected graph.
        counter: A name in `registry.graphlet_counters`; by default one that has these orbits.
        mutual: Keep mutual pairs apart, as motifs do: 730 directed orbits, or 33 at size 3.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The counter's own.

    Examples:
        >>> import networkx as nx
        >>> graphlet_degrees(nx.DiGraph(["ab", "bc"]), size=3).iloc[:, :5]
        orbit  0  1  2  3  4
        node
        a      1  0  1  0  0
        b      1  1  0  1  0
        c      0  1  0  0  1

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_orbits(network, size, counter, mutual=mutual, **options)
    columns = orbit_index(Family(network.directed, size, mutual))
    return pd.DataFrame(counts, network.index, columns, copy=False)


def graphlet_counts(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """How often each graphlet occurs. The arguments are those of `graphlet_degrees`.

    Examples:
        >>> import networkx as nx
        >>> graphlet_counts(nx.complete_graph(4), size=3).tolist()
        [6, 0, 4]
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_totals(network, size, counter, mutual=mutual, **options)
    return pd.Series(counts, name="count").rename_axis("graphlet")


def graphlet_correlations(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The graphlet correlation matrix: Spearman correlations between orbits, over the nodes.

    A row of ones is added to the counts, so that an unused orbit has a correlation. The arguments
    are those of `graphlet_degrees`.
    """
    counts = graphlet_degrees(
        G, size, counter, mutual=mutual, weight=weight, n_jobs=n_jobs, **options
    )
    return pd.DataFrame(orbit_correlations(counts.to_numpy()), counts.columns, counts.columns)


def orbit_index(family: Family) -> pd.Index:
    """The columns of a table of counts. Their name tells the numberings apart."""
    name = "edge_orbit" if family.edges else "mutual_orbit" if family.mutual else "orbit"
    return pd.RangeIndex(family.n_orbits, name=name)
