"""Which motifs occur more often than the degrees explain?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.catalogue import Family, motif_name
from nxtrade.errors import InputError, LimitError, caution, with_cautions
from nxtrade.graphlets.typed_motifs import TypedMotifs, has_triangle, has_types
from nxtrade.kit import count_motifs, ratio
from nxtrade.kit.threads import thread_limit
from nxtrade.network import Array, GraphLike, Network, NodeAttr
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble
from nxtrade.nulls.monte_carlo import monte_carlo_test, rank_test
from nxtrade.nulls.sampling import NullSamples

MOST_TESTED = 200_000  # classes in the observed network
MOST_COUNTS = 200_000_000  # those classes times the samples
SMALLEST_GAP = 5  # instances, so that no finding depends on one small node
_FEWEST_EVEN_CYCLES = 10  # independent cycles; by chance, each is even half of the time


@with_cautions
def motifs(
    G: GraphLike,
    size: int = 3,
    model: ModelLike | Ensemble | None = None,
    samples: int = 1000,
    seed: Seed = None,
    *,
    node_attr: NodeAttr = None,
    edge_attr: str | None = None,
    exact: bool = True,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Test each motif's count against random graphs with the same degrees.

    By default every sample keeps each node's numbers of one-way outgoing, one-way incoming and
    mutual links exactly, and leaves structural zeros empty. With types, it keeps these numbers for
    each type of link, and the number of such links between each two types of node.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        model: Another null model, as in `compare`. "dbcm" does not keep the mutual pairs.
            "shuffle" keeps all links and permutes the types, to ask if they are specially placed.
        samples: How many random graphs to draw.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        node_attr: The types of the nodes, as in `motif_counts`. So are a two-mode graph's sides.
        edge_attr: The types of the links, as in `motif_counts`.
        exact: False takes the model's own draws, which keep the degrees on average only.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The options of the model, as in `fit`, such as `blocks=`, `covariates=` and
            `connected=`.

    Returns:
        A table by mfinder's id. It has each motif's `name`, its `observed` count, and the columns
        of `compare`: `mean`, `std`, `ratio`, `z`, `p`, `q`, `fitted` and `ess`. `profile` is the
        significance profile, z / √Σ z². It and `z` are NaN if all samples have the same count.

        With types, the index is (motif, nodes, links), as in `motif_counts`. There is a row for
        each class that occurs in the graph or in any sample, and `q` corrects for all of them.
        `motif_ratio` is the `ratio` of all the motif's classes together. Signed triangles have
        their usual names, such as "coherent type 1 feed-forward loop" or "balanced triangle".

        Typed rows that matter come first: those with q < 0.05 that differ from the mean by a factor
        of over 1.1 and by at least 5 instances. Among them, and among the rest, rows are ordered by
        |observed − mean| / √(std² + 1). That is like |z|, but does not favour very rare classes.

    Raises:
        LimitError: If the graph has over 200,000 classes, or classes × samples exceeds 200 million.

    See Also:
        `motif_counts` gives the counts alone, and `find_motif` lists the instances.

    Examples:
        >>> import networkx as nx
        >>> G = nx.DiGraph(list(nx.powerlaw_cluster_graph(40, 2, 0.9, seed=1).edges))
        >>> table = motifs(G, seed=1)
        >>> table.loc[table["z"].idxmax(), "name"]
        'feed-forward loop'

    References:
        Milo and others, Science 298, 824 (2002) and 303, 1538 (2004).
        Mangan and Alon, PNAS 100, 11980 (2003).
    """
    check_count(samples, "samples", least=2)
    network = Network.from_graph(G, weight, node_attr, edge_attr)
    if isinstance(model, Ensemble) and (node_attr is not None or edge_attr is not None):
        raise InputError("The ensemble is already fitted. Give node_attr= and edge_attr= to fit.")
    shapes = Family(network.directed, size, mutual=True).motifs
    ensemble = as_ensemble(network, model, "motifs", **options)
    null = NullSamples.of(ensemble, samples, seed, network=network, exact=exact, links_only=True)
    if has_types(null.observed, size):
        table = _test_classes(TypedMotifs.of(null.observed, size), null, n_jobs)
    else:
        table = monte_carlo_test(null, {"motif": partial(count_motifs, size=size)}, n_jobs)
        table = table.set_axis(pd.Index(list(shapes), name="motif"))
        table["observed"] = count_motifs(null.observed, size)  # as whole numbers
        table.insert(0, "name", [motif_name(each, network.directed) for each in shapes.values()])
    z = table["z"].to_numpy()
    table.insert(list(table).index("fitted"), "profile", ratio(z, np.sqrt(np.nansum(z**2))))

    closed = [motif for motif, shape in shapes.items() if has_triangle(shape)]
    triangles = table[table.index.isin(closed, level="motif")]
    if triangles["mean"].any() and not triangles["observed"].any() and _is_bipartite(network):
        caution(
            "This graph is bipartite: its nodes fall into two sides, and every link joins the "
            "sides. The samples are not, so triangles look rare and squares look common for that "
            "alone. Give each node its side as the attribute 'bipartite', or read the file with "
            "two_mode=True (--two-mode)."
        )
    return table


def findings(table: pd.DataFrame) -> pd.Series:
    """Which rows of a table of `motifs` depart clearly, and by enough to be put into words."""
    observed, mean = table["observed"], table["mean"]
    large = is_substantial(observed, mean) & ((observed - mean).abs() >= SMALLEST_GAP)
    return large & (table["q"] < LEVEL)


def by_importance(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table of typed `motifs`, in the order that `motifs` describes."""
    distance = (table["observed"] - table["mean"]).abs() / np.hypot(table["std"], 1)
    return table.iloc[np.lexsort([-distance, ~findings(table)])]


def _test_classes(classes: TypedMotifs, null: NullSamples, n_jobs: int | None) -> pd.DataFrame:
    with thread_limit(n_jobs):
        own, counts = classes.count(null.observed)
    if len(own) > MOST_TESTED or len(own) * null.count > MOST_COUNTS:
        raise LimitError(
            f"These types make {len(own):,} classes. A test takes up to {MOST_TESTED:,}, and up to "
            f"{MOST_COUNTS:,} classes × samples. Merge rare types, draw fewer samples, or get the "
            "counts alone from motif_counts (--samples 0)."
        )
    runs = null.map_runs(classes.count, _as_table, n_jobs)
    # The graph and its samples have an equal say in the list of classes, so the ranks stay exact.
    keys = np.unique(np.concatenate([own, *(found for found, _ in runs)]))
    [observed] = _widened(keys, own, counts[None])
    table = rank_test(
        null, {"motifs": observed}, lambda apply: [apply(_widened(keys, *run)) for run in runs]
    )
    table = table.set_axis(classes.index(keys)).astype({"observed": np.int64})
    table.insert(0, "name", classes.names(table.index))
    totals = table[["observed", "mean"]].groupby("motif").transform("sum").to_numpy()
    table.insert(list(table).index("ratio") + 1, "motif_ratio", ratio(*totals.T))
    return by_importance(table)


def _as_table(samples: Iterator[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The keys that occur in any of the samples, and a row of their counts for each sample."""
    found = list(samples)
    keys = np.unique(np.concatenate([own for own, _ in found]))
    largest = max(counts.max(initial=0) for _, counts in found)
    table = np.zeros((len(found), len(keys)), np.min_scalar_type(largest))
    for row, (own, counts) in zip(table, found, strict=True):
        row[np.searchsorted(keys, own)] = counts
    return keys, table


def _widened(keys: Array, own: Array, table: Array) -> Iterator[Array]:
    """Each row of a table whose columns are `own`, with a place for each of the `keys`."""
    places = np.searchsorted(keys, own)
    return (np.bincount(places, row, len(keys)) for row in table)


def _is_bipartite(network: Network) -> bool:
    """Whether it has many cycles, all of even length. Each part of its double cover then splits."""
    undirected = network.to_undirected()
    A = undirected.to_matrix()
    n_parts = connected_components(A, directed=False)[0]
    if undirected.n_links - undirected.n_nodes + n_parts < _FEWEST_EVEN_CYCLES:
        return False
    cover = sparse.block_array([[None, A], [A, None]])
    return connected_components(cover, directed=False)[0] == 2 * n_parts
