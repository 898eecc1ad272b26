import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nxtrade as nt
from nxtrade.errors import GraphKindError, LimitError, UnknownNameError
from nxtrade.graphlets.similarity import orbit_weights
from nxtrade.testing import networks


def literal(u, v):
    weights = orbit_weights()
    gaps = [
        w * abs(math.log(a + 1) - math.log(b + 1)) / math.log(max(a, b) + 2)
        for w, a, b in zip(weights, u, v, strict=True)
    ]
    return 1 - sum(gaps) / sum(weights)


def test_weights_have_the_known_sums():
    weights = np.array(orbit_weights())
    assert (129 ** (1 - weights)).sum() == pytest.approx(559)
    assert weights.sum() == pytest.approx(91.512871, abs=1e-6)
    assert weights[3] == pytest.approx(1 - math.log(3) / math.log(129))  # a path's middle


@given(networks(directed=True, max_nodes=7), networks(directed=True, max_nodes=7))
def test_two_graphs_follow_the_formula(G, H):
    found = nt.dgdvs(G, H)
    first, second = nt.graphlet_degrees(G), nt.graphlet_degrees(H)
    expected = [[literal(u, v) for v in second.to_numpy()] for u in first.to_numpy()]
    np.testing.assert_allclose(found, np.reshape(expected, found.shape), atol=1e-12)
    assert found.index.equals(first.index)
    assert found.columns.equals(second.index)


def test_one_graph_is_symmetric_and_the_same_on_any_number_of_cores():
    G = nx.gnm_random_graph(150, 900, seed=0, directed=True)
    found = nt.dgdvs(G, n_jobs=2).to_numpy()
    assert (found == found.T).all()
    assert (found.diagonal() == 1).all()
    assert found.min() > 0
    assert (found == nt.dgdvs(G, G, n_jobs=1).to_numpy()).all()


def test_chosen_rows_keep_labels_of_any_kind():
    G = nx.DiGraph([((0, 1), "a"), ("a", 2), (2, (0, 1)), (2, 3.5)])
    rows = nt.dgdvs(G, nodes=[2, (0, 1)])
    assert rows.index.tolist() == [2, (0, 1)]
    np.testing.assert_array_equal(rows, nt.dgdvs(G).iloc[[2, 0]])
    with pytest.raises(UnknownNameError, match="no node 'b'"):
        nt.dgdvs(G, nodes=["b"])


def test_too_many_pairs_are_refused_but_a_few_rows_are_not():
    G = nx.path_graph(10_001, nx.DiGraph)
    with pytest.raises(LimitError, match="nodes="):
        nt.dgdvs(G)
    assert nt.dgdvs(G, nodes=[50]).loc[50, 9000] == 1


def test_an_undirected_graph_is_refused():
    with pytest.raises(GraphKindError, match="to_directed"):
        nt.dgdvs(nx.DiGraph(["ab"]), nx.path_graph(3))
