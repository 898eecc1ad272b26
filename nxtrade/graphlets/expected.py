"""The orbit counts that a null model expects."""

import pandas as pd

from nxtrade.catalogue import Family
from nxtrade.errors import InputError
from nxtrade.graphlets.counts import orbit_index
from nxtrade.kit import expect_orbits
from nxtrade.kit.threads import thread_limit
from nxtrade.nulls.ensemble import Ensemble


def expected_graphlet_degrees(
    ensemble: Ensemble, size: int = 4, *, mutual: bool = False, n_jobs: int | None = None
) -> pd.DataFrame:
    """Each node's exact expected count at each orbit, in the layout of `graphlet_degrees`.

    It takes any model whose pairs are independent, on up to 500 nodes, or 5,000 with `size=3`.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> ensemble = nt.fit(nx.cycle_graph(4, nx.DiGraph))
        >>> expected_graphlet_degrees(ensemble)[9].round(4).tolist()  # in a cyclic triangle
        [0.2222, 0.2222, 0.2222, 0.2222]
    """
    if not isinstance(ensemble, Ensemble):
        raise InputError("Expected counts come from a fitted model: pass fit(G), not G.")
    with thread_limit(n_jobs):
        counts = expect_orbits(ensemble.expectation(), size, mutual=mutual)
    columns = orbit_index(Family(ensemble.network.directed, size, mutual))
    return pd.DataFrame(counts, ensemble.network.index, columns)
