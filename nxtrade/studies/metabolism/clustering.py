"""Clustering nodes by their orbit counts, and testing the clusters for enriched terms."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import log_ndtr
from scipy.stats import hypergeom, norm

from nxtrade._utils.checks import check_choice, check_count, check_number
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial, q_values
from nxtrade.canonical_correlation.moran_surrogates import MoranBasis, moran_bases
from nxtrade.errors import InputError, LimitError, caution, with_cautions
from nxtrade.graphlets.similarity import MAX_PAIRS, count_similarity, directed_network
from nxtrade.kit import count_orbits
from nxtrade.kit.threads import thread_limit
from nxtrade.network import Array, GraphLike, Network, label_index
from nxtrade.studies.metabolism.isozymes import without_isozymes
from nxtrade.studies.metabolism.terms import memberships, term_names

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

    In likelihood linkage, a pair's likelihood P is the normal probability of its standardised
    similarity. Clusters C and D are linked by the largest P between them, to the power
    (|C| |D|)^epsilon. The paper does not give epsilon, so we chose its default.

    A cut's score is the sum of the similarities within clusters, as a z-score among all partitions
    with the same sizes. The best cut has the highest score. The others are the best levels at which
    the score's gain over the level before has a peak. No cut separates nodes with equal counts, and
    the order of the nodes does not matter.

    Args:
        G: The graph, of 2 to 10,000 nodes.
        linkage: "likelihood" for Lerman's, or one of scipy's, such as "average" or "ward".
        epsilon: How much likelihood linkage holds back large clusters, from 0 (single linkage)
            to 1.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Returns:
        A `NodeTree`. Its `cuts` are the proposed numbers of clusters, and `clusters()` gives each
        node's cluster.

    See Also:
        `dgdvs`, the similarity of orbit counts, and `enrichment`.

    Examples:
        >>> import networkx as nx
        >>> two_stars = nx.DiGraph(["Aa", "Ab", "Ac", "Bd", "Be"])
        >>> cluster_nodes(two_stars).clusters(2).to_dict()
        {'A': 2, 'a': 1, 'b': 1, 'c': 1, 'B': 2, 'd': 1, 'e': 1}

    References:
        Lerman, Applied Stochastic Models and Data Analysis 7, 63 (1991).
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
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


def likelihood_linkage(distances: Array, epsilon: float = 1.0) -> Array:
    """A tree in scipy's linkage format, from condensed distances.

    A pair's likelihood P is the normal probability of its standardised similarity. Clusters C and
    D are linked by their best pair, discounted for the number of pairs that it was chosen from:
    (max P) ** (|C| |D|) ** epsilon. The height of a merge is −ln of that link. Items at distance 0
    get P = 1, so that no cut parts them.

    References:
        Lerman, Applied Stochastic Models and Data Analysis 7, 63 (1991).
    """
    costs = squareform(np.where(distances > 0, -log_ndtr(_standard_similarity(distances)), 0))
    np.fill_diagonal(costs, np.inf)
    sizes = np.ones(len(costs))
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    # A merge never brings a third cluster nearer, so mutual nearest neighbours can merge at once.
    while len(merges) < len(costs) - 1:
        chain = chain or [0]
        last = chain[-1]
        heights = costs[last] * (sizes * sizes[last]) ** epsilon
        nearest = int(heights.argmin())
        if len(chain) == 1 or heights[nearest] < heights[chain[-2]]:
            chain.append(nearest)
            continue
        merges.append((heights[chain[-2]], chain[-2], last))
        kept, gone = sorted((chain.pop(), chain.pop()))
        costs[kept] = costs[:, kept] = np.minimum(costs[kept], costs[gone])
        costs[:, gone] = costs[kept, kept] = np.inf
        sizes[kept] += sizes[gone]
    return _numbered(sorted(merges, key=lambda merge: merge[0]))


def level_statistics(tree: Array, distances: Array) -> Array:
    """Lerman's global statistic after each merge of a tree.

    It is the sum of the similarities within clusters, as a z-score among all partitions with the
    same cluster sizes. Mean and variance are Mantel's, and exact. NaN where all such are equal.
    """
    sums = squareform(_standard_similarity(distances))
    n = len(sums)
    squares, row_squares = np.vdot(sums, sums), np.square(sums.sum(axis=1)).sum()

    rows, sizes = list(range(n)), np.append(np.ones(n), tree[:, 3])
    children = tree[:, :2].astype(int)
    gains = []
    for left, right in children:
        kept, gone = rows[left], rows[right]
        gains.append(2 * sums[kept, gone])
        sums[kept] += sums[gone]
        sums[:, kept] = sums[kept]
        rows.append(kept)

    # Ordered pairs and triples within clusters. The similarities sum to 0, so the mean is 0.
    pairs, triples = (
        np.cumsum(count[n:] - count[children].sum(axis=1))
        for count in (sizes * (sizes - 1), sizes * (sizes - 1) * (sizes - 2))
    )
    # Two pairs are the same, share one item, or share none.
    same = 2 * squares * pairs
    touching = 4 * (row_squares - squares) * triples / max(n - 2, 1)
    apart = (2 * squares - 4 * row_squares) * (pairs**2 - 4 * triples - 2 * pairs)
    variance = (same + touching + apart / max((n - 2) * (n - 3), 1)) / (n * (n - 1))
    variance[variance < 1e-9 * pairs] = np.nan
    return np.cumsum(gains) / np.sqrt(variance)


def _standard_similarity(distances: Array) -> Array:
    if distances.min() == distances.max():
        return np.zeros_like(distances)
    return (distances.mean() - distances) / distances.std()


def _numbered(merges: list[tuple[float, int, int]]) -> Array:
    """scipy's format, from merges in rising order that name each cluster by its first item."""
    n = len(merges) + 1
    numbers, sizes = list(range(n)), [1] * n
    tree = []
    for step, (height, *pair) in enumerate(merges):
        kept, gone = sorted(pair)
        sizes[kept] += sizes[gone]
        tree.append([*sorted((numbers[kept], numbers[gone])), height, sizes[kept]])
        numbers[kept] = n + step
    return np.array(tree, float)


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment:
    """The terms of each cluster.

    Attributes:
        tests: A row for each cluster and each term found in it, by rising p. Of the cluster's
            `annotated` nodes, `observed` have the term, where chance gives `expected`.
            `ratio` is the first over the second. Isozymes count once.
        clusters: Each cluster's `size`, and the names of its enriched `terms`.
    """

    tests: pd.DataFrame
    clusters: pd.DataFrame
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        some = self.clusters["terms"].map(bool)
        return f"<Enrichment: {len(self.enriched)} found, in {some.sum()} of {len(some)} clusters>"

    @property
    def enriched(self) -> pd.DataFrame:
        """The tests that passed."""
        return self.tests[self.tests["enriched"]].drop(columns="enriched")


@with_cautions
def enrichment(
    clusters: pd.Series | Mapping[Hashable, Hashable],
    annotations: pd.DataFrame,
    *,
    corrected: bool = True,
    graph: GraphLike | None = None,
    robust: bool = True,
    seed: Seed = 0,
) -> Enrichment:
    """Test every cluster for every term.

    Each branch of the ontology is a study of its own, over the nodes that have a term in it.
    Nodes with the same links count once. The p-value is the largest of the hypergeometric tail and
    the tails among Moran surrogates, which keep how much linked nodes share the term. An enriched
    term must also be over 1.1 times as common as expected.

    Args:
        clusters: Each node's cluster, as `NodeTree.clusters` gives them.
        annotations: A table with the columns node and term, and optionally name and branch.
        corrected: Whether a term needs Benjamini–Hochberg's q ≤ 0.05, or only p ≤ 0.05 as in
            the paper. Shuffled annotations pass the second test often.
        graph: The nodes' graph. The result of `NodeTree.clusters` brings its own. Without a
            graph there is no p, unless `robust` is False.
        robust: With False, every node counts as independent evidence and the hypergeometric
            tail decides, as in the paper. Isozymes and pathways are then mistaken for roles.
        seed: Fixes the communities that the surrogates keep.

    Returns:
        An `Enrichment`, with all the `tests` and those that are `enriched`.

    See Also:
        `cluster_nodes` and `plot.enriched_terms`.

    Examples:
        >>> clusters = {node: node // 5 for node in range(10)}
        >>> annotations = pd.DataFrame({"node": range(10), "term": list("aaaaabbbbc")})
        >>> enrichment(clusters, annotations, robust=False).clusters["terms"].to_dict()
        {0: ['a'], 1: []}

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    if isinstance(clusters, Mapping):
        clusters = pd.Series(list(clusters.values()), label_index(clusters))
    if not isinstance(clusters, pd.Series):
        raise InputError("Give each node's cluster as a Series or a dict, such as tree.clusters().")
    network = _network(clusters, graph) if robust else None
    assigned, rng = clusters.set_axis(clusters.index.to_flat_index()).dropna(), as_rng(seed)
    branches = []
    for branch, members in memberships(annotations, assigned.index).items():
        own, bases = assigned.iloc[members.index], []
        if network is not None:
            members = without_isozymes(
                network, members.set_axis(network.index.get_indexer(own.index))
            )
            own = own.reindex(network.index[members.index])
            bases = moran_bases(network, members.index.to_numpy(), int(rng.integers(2**32)))
        branches.append(_tests(own, members, bases).assign(branch=branch))
    tests = pd.concat(branches).sort_values("p", kind="stable", ignore_index=True)
    tests.insert(2, "name", tests["term"].map(term_names(annotations)))
    tests.insert(3, "branch", tests.pop("branch"))
    if robust and network is None:
        tests[["p", "q"]] = np.nan
    tests["enriched"] = tests["q" if corrected else "p"] <= LEVEL
    if robust:
        tests["enriched"] &= is_substantial(tests["observed"], tests["expected"])

    summary = assigned.groupby(assigned.to_numpy()).size().rename_axis("cluster").to_frame("size")
    names = tests[tests["enriched"]].groupby("cluster")["name"].agg(list)
    summary["terms"] = [names.get(cluster, []) for cluster in summary.index]
    return Enrichment(tests, summary)


def _network(clusters: pd.Series, graph: GraphLike | None) -> Network | None:
    if graph is not None:
        network = Network.from_graph(graph)
        if strangers := [node for node in clusters.index if node not in network.index]:
            raise InputError(f"{strangers[0]!r} is no node of the graph. Give the clusters' graph.")
        return network
    if isinstance(clusters, Clusters):
        return clusters.network
    caution(
        "These clusters come without a graph, so they get no p. Give graph= if they are a graph's "
        "nodes, or robust=False if the nodes are independent."
    )
    return None


def _tests(clusters: pd.Series, members: pd.DataFrame, bases: list[MoranBasis]) -> pd.DataFrame:
    groups = members.groupby(clusters.to_numpy())
    overlap = groups.sum()
    cluster, term = np.nonzero(overlap.to_numpy())
    observed = overlap.to_numpy()[cluster, term]
    drawn, marked = groups.size().to_numpy()[cluster], members.sum().to_numpy()[term]
    p = hypergeom.sf(observed - 1, len(members), marked, drawn)
    inside = groups.ngroup().to_numpy()[:, None] == np.arange(len(overlap))
    for each in bases:
        p = np.maximum(p, _surrogate_p(each, inside, members.to_numpy())[cluster, term])
    return pd.DataFrame(
        {
            "cluster": overlap.index[cluster],
            "term": overlap.columns[term],
            "annotated": drawn,
            "observed": observed,
            "expected": drawn * marked / len(members),
            "ratio": observed * len(members) / (drawn * marked),
            "p": p,
            "q": q_values(p, overlap.size),  # a term absent from a cluster is a test with p = 1
        }
    )


def _surrogate_p(basis: MoranBasis, clusters: Array, terms: Array) -> Array:
    """Clusters by terms. Under random signs an overlap is a sum whose variance is known."""
    a, b = basis.coefficients(clusters), basis.coefficients(terms)
    return norm.sf(a.T @ b / np.sqrt(a.T**2 @ b**2 + 1e-12))
