"""Which motifs occur more often than the degrees explain?"""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed
from nxtrade.catalogue import Family, motif_name
from nxtrade.errors import caution
from nxtrade.kit import Entry, count_motifs, ratio
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import compare_found
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble
from nxtrade.nulls.statistics import FoundStatistic


def motifs(
    G: GraphLike,
    size: int = 3,
    model: ModelLike | Ensemble | None = None,
    samples: int = 1000,
    seed: Seed = None,
    *,
    exact: bool = True,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **given: Any,
) -> pd.DataFrame:
    """Each motif's count, beside its counts in random graphs with the same degrees.

    By default every sample keeps each node's numbers of one-way outgoing, one-way incoming and
    mutual links exactly, and links no pair that is closed.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        model: Another null model, as in `compare`. "dbcm" does not keep the mutual pairs.
        samples: How many random graphs to draw.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        exact: False takes the model's own draws, which keep the degrees on average only.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **given: The options of the model, as in `fit`.

    Returns:
        A table by mfinder's id, with `name`, `observed`, the samples' `mean` and `std`, `z`, the
        two-sided `p`, Benjamini–Hochberg's `q`, `profile`, which is `z` scaled to length 1, and
        `fitted`, which is True where `p` comes from a fitted tail. `z` and `profile` are NaN where
        all samples have the same count.

    Examples:
        >>> import networkx as nx
        >>> G = nx.DiGraph(list(nx.powerlaw_cluster_graph(40, 2, 0.9, seed=1).edges))
        >>> table = motifs(G, seed=1)
        >>> table.loc[table["z"].idxmax(), "name"]
        'feed-forward loop'

    References:
        Milo and others, Science 298, 824 (2002) and 303, 1538 (2004).
    """
    check_count(samples, "samples", least=2)
    network = Network.from_graph(G, weight)
    shapes = Family(network.directed, size, mutual=True).motifs
    ensemble = as_ensemble(network, model, "motifs", **given)
    network = ensemble.observed_part(network.reordered(ensemble.nodes))
    method: Any = SimpleNamespace(observed=partial(count_motifs, size=size))
    counts = FoundStatistic(Entry("motif", method, labels=list(shapes)), method)
    tested, cautions = compare_found(
        network, ensemble, [counts], samples, seed, n_jobs, exact=exact, formulas=False
    )
    for text in cautions.values():
        caution(text)

    table = tested[["mean", "std", "z", "p", "q"]].set_axis(pd.Index(list(shapes), name="motif"))
    table.insert(0, "name", [motif_name(each, network.directed) for each in shapes.values()])
    table.insert(1, "observed", count_motifs(network, size))  # as whole numbers
    z = table["z"].to_numpy()
    return table.assign(profile=ratio(z, np.sqrt(np.nansum(z**2))), fitted=tested["fitted"].array)
