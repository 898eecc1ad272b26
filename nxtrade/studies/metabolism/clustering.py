"""Nodes with like roles, as a tree and its best cuts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from nxtrade._utils.checks import check_choice, check_count, check_number
from nxtrade.errors import InputError, LimitError
from nxtrade.graphlets.similarity import MAX_PAIRS, count_similarity, directed_network
from nxtrade.kit import count_orbits
from nxtrade.kit.threads import thread_limit
from nxtrade.network import Array, GraphLike, Network
from nxtrade.studies.metabolism.linkage import level_statistics, likelihood_linkage

LINKAGES = "likelihood", "single", "complete", "average", "weighted", "centroid", "median", "ward"


class Clusters(pd.Series):
    """Each node's cluster. It knows its `network`, which `enrichment` needs."""

    _metadata = ["_name", "network"]  # noqa: RUF012
    network: Network


@dataclass(frozen=True, eq=False, repr=False)
class NodeTree:
    """A hierarchy of a graph's nodes.

    Attributes:
        nodes: The labels, in the graph's order.
        linkage: The merges, as `scipy.cluster.hierarchy` takes them.
        levels: By number of clusters, Lerman's global `statistic`, and its `gain` over the level
            with one cluster more. Levels that would part nodes with equal counts are left out.
        network: The graph.
    """

    nodes: pd.Index
    linkage: Array
    levels: pd.DataFrame
    network: Network

    def __repr__(self) -> str:
        return f"<NodeTree: {len(self.nodes):,} nodes, cuts at {self.cuts.index.tolist()}>"

    @property
    def cuts(self) -> pd.DataFrame:
        """Up to five proposed levels, best first.

        The first has the highest statistic. The others are the best of Lerman's significant
        levels, at which the gain peaks because a cluster has just been completed.
        """
        levels = self.levels.dropna()
        statistic, gain = levels["statistic"], levels["gain"]
        peaks = (gain > gain.shift(1)) & (gain >= gain.shift(-1))
        return levels[peaks | (statistic == statistic.max())].nlargest(5, "statistic")

    def clusters(self, n_clusters: int | None = None) -> Clusters:
        """Each node's cluster, numbered from 1 by falling size; by default at the best cut."""
        most = self.levels.index.max()
        if n_clusters is None:
            n_clusters = next(iter(self.cuts.index), most)
        check_count(n_clusters, "n_clusters", 1, most)
        # scipy cuts by height, which ties and inversions make ambiguous, so follow the merges.
        n = len(self.nodes)
        top = np.arange(2 * n - 1)
        for step in reversed(range(n - n_clusters)):
            top[self.linkage[step, :2].astype(int)] = top[n + step]
        found = pd.Series(top[:n], self.nodes, name="cluster")
        by_size = found.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        ranks = {cluster: rank for rank, cluster in enumerate(by_size.index, 1)}
        clusters = Clusters(found.map(ranks))
        clusters.network = self.network
        return clusters


def cluster_nodes(
    G: GraphLike,
    linkage: str = "likelihood",
    *,
    epsilon: float = 1.0,
    size: int = 4,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> NodeTree:
    """Cluster the nodes of a directed graph hierarchically, on 1 − DGDVS.

    Args:
        G: The graph, of 2 to 10,000 nodes.
        linkage: "likelihood" for Lerman's, or one of scipy's, such as "average" or "ward".
        epsilon: How much likelihood linkage holds back large clusters, from 0 (single linkage)
            to 1.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Examples:
        >>> import networkx as nx
        >>> two_stars = nx.DiGraph(["Aa", "Ab", "Ac", "Bd", "Be"])
        >>> cluster_nodes(two_stars).clusters(2).to_dict()
        {'A': 2, 'a': 1, 'b': 1, 'c': 1, 'B': 2, 'd': 1, 'e': 1}
    """
    check_choice(linkage, "linkage", LINKAGES)
    check_number(epsilon, "epsilon", least=0, most=1)
    network = directed_network(G, weight)
    n = network.n_nodes
    if n < 2:
        raise InputError("Clustering needs a graph of two nodes or more.")
    if n * n > MAX_PAIRS:
        raise LimitError(
            f"Clustering takes up to {MAX_PAIRS**0.5:,.0f} nodes, not {n:,}. Take a subgraph."
        )
    with thread_limit(n_jobs):
        counts = count_orbits(network, size)
        # Sorted by their counts, ties break alike whatever the order of the graph's nodes.
        order = np.lexsort(counts.T)
        counts = counts[order]
        distances = 1 - squareform(count_similarity(counts, counts, size), checks=False)
    if linkage == "likelihood":
        tree = likelihood_linkage(distances, epsilon)
    else:
        tree = hierarchy.linkage(distances, linkage)

    statistic = np.append(np.nan, level_statistics(tree, distances))
    levels = pd.DataFrame(
        {"statistic": statistic, "gain": statistic - np.nan_to_num(np.roll(statistic, 1))},
        pd.RangeIndex(n, 0, -1, name="clusters"),
    )
    renumbered = np.append(order, np.arange(n, 2 * n - 1))
    tree[:, :2] = renumbered[tree[:, :2].astype(int)]
    return NodeTree(network.index, tree, levels.iloc[np.count_nonzero(tree[:, 2] == 0) :], network)
