"""Do nodes with like roles have like functions? Terms that are common in a cluster."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import InputError
from nxtrade.network import label_index
from nxtrade.studies.metabolism.terms import memberships, term_names


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment:
    """The terms of each cluster.

    Attributes:
        tests: A row for each cluster and each term found in it, by rising p. Of the cluster's
            `annotated` nodes, `observed` have the term, where chance gives `expected`.
        clusters: Each cluster's `size`, and the names of its enriched `terms`.
    """

    tests: pd.DataFrame
    clusters: pd.DataFrame

    def __repr__(self) -> str:
        some = self.clusters["terms"].map(bool)
        return f"<Enrichment: {len(self.enriched)} found, in {some.sum()} of {len(some)} clusters>"

    @property
    def enriched(self) -> pd.DataFrame:
        """The tests that passed."""
        return self.tests[self.tests["enriched"]].drop(columns="enriched")


def enrichment(
    clusters: pd.Series | Mapping[Hashable, Hashable],
    annotations: pd.DataFrame,
    *,
    corrected: bool = True,
) -> Enrichment:
    """Test every cluster for every term, by the hypergeometric tail.

    Each branch of the ontology is a study of its own, over the nodes that have a term in it.

    Args:
        clusters: Each node's cluster, as `NodeTree.clusters` gives them.
        annotations: A table with the columns node and term, and optionally name and branch.
        corrected: Whether a term needs Benjamini–Hochberg's q ≤ 0.05, or only p ≤ 0.05 as in
            the paper. Shuffled annotations pass the second test often.

    Examples:
        >>> clusters = {node: node // 5 for node in range(10)}
        >>> annotations = pd.DataFrame({"node": range(10), "term": list("aaaaabbbbc")})
        >>> enrichment(clusters, annotations).clusters["terms"].to_dict()
        {0: ['a'], 1: []}
    """
    if isinstance(clusters, Mapping):
        clusters = pd.Series(list(clusters.values()), label_index(clusters))
    if not isinstance(clusters, pd.Series):
        raise InputError("Give each node's cluster as a Series or a dict, such as tree.clusters().")
    assigned = clusters.dropna()
    branches = memberships(annotations, assigned.index)
    tests = pd.concat(
        _tests(assigned.iloc[members.index], members).assign(branch=branch)
        for branch, members in branches.items()
    ).sort_values("p", kind="stable", ignore_index=True)
    tests.insert(2, "name", tests["term"].map(term_names(annotations)))
    tests.insert(3, "branch", tests.pop("branch"))
    tests["enriched"] = tests["q" if corrected else "p"] <= LEVEL

    summary = assigned.groupby(assigned.to_numpy()).size().rename_axis("cluster").to_frame("size")
    names = tests[tests["enriched"]].groupby("cluster")["name"].agg(list)
    summary["terms"] = [names.get(cluster, []) for cluster in summary.index]
    return Enrichment(tests, summary)


def _tests(clusters: pd.Series, members: pd.DataFrame) -> pd.DataFrame:
    groups = members.groupby(clusters.to_numpy())
    overlap = groups.sum()
    cluster, term = np.nonzero(overlap.to_numpy())
    observed = overlap.to_numpy()[cluster, term]
    drawn, marked = groups.size().to_numpy()[cluster], members.sum().to_numpy()[term]
    p = hypergeom.sf(observed - 1, len(members), marked, drawn)
    return pd.DataFrame(
        {
            "cluster": overlap.index[cluster],
            "term": overlap.columns[term],
            "annotated": drawn,
            "observed": observed,
            "expected": drawn * marked / len(members),
            "p": p,
            "q": q_values(p, overlap.size),  # a term absent from a cluster is a test with p = 1
        }
    )
