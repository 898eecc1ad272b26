"""Which motifs occur more often than the degrees explain?"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed
from nxtrade.catalogue import Family, motif_name
from nxtrade.errors import with_cautions
from nxtrade.kit import count_motifs, ratio
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble
from nxtrade.nulls.monte_carlo import monte_carlo_test
from nxtrade.nulls.sampling import NullSamples


@with_cautions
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
    **options: Any,
) -> pd.DataFrame:
    """Test each motif's count against random graphs with the same degrees.

    By default every sample keeps each node's numbers of one-way outgoing, one-way incoming and
    mutual links exactly, and leaves structural zeros empty.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        model: Another null model, as in `compare`. "dbcm" does not keep the mutual pairs.
        samples: How many random graphs to draw.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        exact: False takes the model's own draws, which keep the degrees on average only.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The options of the model, as in `fit`.

    Returns:
        A table by mfinder's id. It has each motif's `name`, its `observed` count, and the columns
        of `compare`: `mean`, `std`, `ratio`, `z`, `p`, `q`, `fitted` and `ess`. `profile` is the
        significance profile, z / √Σ z². It and `z` are NaN if all samples have the same count.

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
    """
    check_count(samples, "samples", least=2)
    network = Network.from_graph(G, weight)
    shapes = Family(network.directed, size, mutual=True).motifs
    ensemble = as_ensemble(network, model, "motifs", **options)
    null = NullSamples.of(ensemble, samples, seed, network=network, exact=exact, links_only=True)
    table = monte_carlo_test(null, {"motif": partial(count_motifs, size=size)}, n_jobs)

    table = table.set_axis(pd.Index(list(shapes), name="motif"))
    table["observed"] = count_motifs(null.observed, size)  # as whole numbers
    table.insert(0, "name", [motif_name(each, network.directed) for each in shapes.values()])
    z = table["z"].to_numpy()
    table.insert(list(table).index("fitted"), "profile", ratio(z, np.sqrt(np.nansum(z**2))))
    return table
