import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.canonical import patterns


def bases(G, nodes):
    found = patterns.patterns_of(nt.Network.from_graph(G), nodes, np.random.default_rng(0))
    return [each.coefficients(np.eye(len(nodes))) for each in found]


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(0, 80), st.booleans())
def test_patterns_keep_every_covariance(seed, n, arcs, tight):
    G = nx.gnm_random_graph(30, arcs, seed, directed=True)
    with pytest.MonkeyPatch.context() as patch:
        if tight:
            patch.setattr(patterns, "_LARGEST_PART", 3)
            patch.setattr(patterns, "_MOST_PARTS", 4)
        for basis in bases(G, np.random.default_rng(seed).permutation(30)[:n]):
            np.testing.assert_allclose(basis.T @ basis, np.eye(n) - 1 / n, atol=1e-5)


def test_a_surrogate_of_what_communities_share_is_shared_too():
    G, rng = nx.ring_of_cliques(8, 6), np.random.default_rng(0)
    values = np.repeat(rng.normal(size=8), 6)[:, None]
    for basis in bases(G, np.arange(48)):
        surrogate = (basis.T @ patterns.flipped(basis @ values, rng)).reshape(8, 6)
        assert np.ptp(surrogate, axis=1).max() < 1e-5
        assert surrogate.std() == pytest.approx(values.std())
