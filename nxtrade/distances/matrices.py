"""How far apart are two networks?"""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade.distances.collection import Graphs, as_networks
from nxtrade.distances.found import DistanceLike, FoundDistances
from nxtrade.distances.found import default_distance as default_distance
from nxtrade.errors import BatchError, with_cautions
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, label_index


def distance(
    G: GraphLike,
    H: GraphLike,
    name: DistanceLike | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> float:
    """The distance between two graphs, which may differ in size.

    Args:
        G: One graph.
        H: The other.
        name: One of `registry.distances`, or a function of two networkx graphs. By default
            "blend" for directed graphs and "gcd11" for undirected ones; a mixed pair has none.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **options: The distance's own options.

    Examples:
        >>> import networkx as nx
        >>> out_star, in_star = nx.DiGraph(["ab", "ac", "ad"]), nx.DiGraph(["ba", "ca", "da"])
        >>> round(distance(out_star, in_star, "directed_spectral"), 6)
        1.632993
    """
    networks = as_networks([G, H], weight)
    found = FoundDistances.one(name, networks, **options)
    with thread_limit(n_jobs):
        signatures = [found.signatures_of(network) for network in networks.values()]
    (pairs,) = found.between(signatures).values()
    return float(pairs[0])


@with_cautions
def distance_matrix(
    graphs: Graphs,
    name: DistanceLike | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The distances between all pairs of a list or a mapping of graphs.

    Each graph's signature is computed once, in parallel. The arguments are those of `distance`.

    Raises:
        BatchError: If some graphs fail. It names them, and its `results` is the matrix of the
            others.

    Examples:
        >>> import networkx as nx
        >>> graphs = {"path": nx.path_graph(3), "triangle": nx.cycle_graph(3)}
        >>> distance_matrix(graphs, "jaccard").round(2)
                  path  triangle
        graph
        path      0.00      0.33
        triangle  0.33      0.00
    """
    networks = as_networks(graphs, weight)
    found = FoundDistances.one(name, networks, **options)
    try:
        signatures = found.signatures(networks, n_jobs)
    except BatchError as error:
        others = {key: error.results[key] for key in networks if key in error.results}
        error.results = _matrix(found, others)
        raise
    return _matrix(found, dict(zip(networks, signatures, strict=True)))


def _matrix(found: FoundDistances, signatures: Mapping[Hashable, Any]) -> pd.DataFrame:
    ((name, pairs),) = found.between(list(signatures.values())).items()
    labels = label_index(signatures)
    matrix = pd.DataFrame(squareform(pairs), labels.rename("graph"), labels)
    matrix.attrs["distance"] = name
    return matrix
