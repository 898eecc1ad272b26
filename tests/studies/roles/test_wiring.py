import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.studies.roles import prediction


def both_ways(G):
    return [list(nx.closeness_centrality(each).values()) for each in (G, G.reverse())]


@pytest.mark.parametrize("arcs", [0, 15, 40, 200])
def test_closeness_is_that_of_networkx(arcs, monkeypatch):
    monkeypatch.setattr(prediction, "_DISTANCES_AT_ONCE", 100)
    G = nx.gnm_random_graph(25, arcs, seed=arcs, directed=True)
    found = prediction.closeness(nt.Network.from_graph(G), np.random.default_rng(0))
    np.testing.assert_allclose(found, both_ways(G))


def test_the_estimate_for_large_graphs_is_close(monkeypatch):
    monkeypatch.setattr(prediction, "EXACT_CLOSENESS", 100)
    G = nx.gnm_random_graph(700, 2800, seed=0, directed=True)
    found = prediction.closeness(nt.Network.from_graph(G), np.random.default_rng(0))
    assert 0 < np.abs(found - both_ways(G)).max() < 0.02
