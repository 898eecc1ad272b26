import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.canonical_correlation import moran_surrogates
from nxtrade.errors import NxtradeWarning


def bases(G, nodes):
    found = moran_surrogates.moran_bases(nt.Network.from_graph(G), nodes)
    return [each.coefficients(np.eye(len(nodes))) for each in found]


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(0, 80), st.booleans())
def test_patterns_keep_every_covariance(seed, n, arcs, tight):
    G = nx.gnm_random_graph(30, arcs, seed, directed=True)
    with pytest.MonkeyPatch.context() as patch:
        if tight:
            patch.setattr(moran_surrogates, "_LARGEST_PART", 3)
            patch.setattr(moran_surrogates, "_MOST_PARTS", 4)
        for basis in bases(G, np.random.default_rng(seed).permutation(30)[:n]):
            np.testing.assert_allclose(basis.T @ basis, np.eye(n) - 1 / n, atol=1e-5)


def test_a_surrogate_of_what_communities_share_is_shared_too():
    G, rng = nx.ring_of_cliques(8, 6), np.random.default_rng(0)
    values = np.repeat(rng.normal(size=8), 6)[:, None]
    for basis in bases(G, np.arange(48)):
        surrogate = (basis.T @ moran_surrogates.flipped(basis @ values, rng)).reshape(8, 6)
        assert np.ptp(surrogate, axis=1).max() < 1e-5
        assert surrogate.std() == pytest.approx(values.std())


def test_no_p_for_what_neighbours_share_or_on_logarithms():
    G, rng = nx.barabasi_albert_graph(400, 4, seed=1), np.random.default_rng(0)
    counts, noise = nt.graphlet_degrees(G), rng.normal(size=400)
    own = noise + np.log(counts[0])
    assert nt.cca(counts, own, graph=G, permutations=99).p_values[0] == 0.01
    shared = pd.Series(nx.to_numpy_array(G) @ noise, name="summed")
    for y, log, reason in (shared, False, "alike in summed"), (own, True, "logarithms"):
        with pytest.warns(NxtradeWarning, match=reason):
            found = nt.cca(counts, y, graph=G, log_x=log)
        assert np.isnan(found.p_values).all()
        assert found.cautions == (found.untested,)
