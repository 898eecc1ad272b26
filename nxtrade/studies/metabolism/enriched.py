"""Do nodes with like roles have like functions? Terms that are common in a cluster."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, norm

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial, q_values
from nxtrade.canonical_correlation.moran_surrogates import MoranBasis, moran_bases
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.network import Array, GraphLike, Network, label_index
from nxtrade.studies.metabolism.clustering import Clusters
from nxtrade.studies.metabolism.isozymes import without_isozymes
from nxtrade.studies.metabolism.terms import memberships, term_names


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
    message = (
        "These clusters come without a graph, so they get no p. Give graph= if they are a graph's "
        "nodes, or robust=False if the nodes are independent."
    )
    caution(message)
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
