import pickle
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nxtrade import Network, symmetrize
from nxtrade.errors import GraphKindError
from nxtrade.kit import Groups


def open_pairs(network):
    groups, nodes = network.pair_groups, network.nodes
    pairs = permutations(range(len(nodes)), 2)
    return {(nodes[i], nodes[j]) for i, j in pairs if groups.are_open(i, j)}


@st.composite
def groups(draw, n=6):
    of = draw(st.lists(st.integers(0, 2), min_size=n, max_size=n))
    table = draw(st.lists(st.booleans(), min_size=9, max_size=9))
    return Groups(np.array(of), np.reshape(table, (3, 3)))


@given(groups(), groups(), st.permutations(range(6)))
def test_closed_pairs_survive_every_conversion(first, second, order):
    network = Network.from_graph(nx.gnp_random_graph(6, 0.5, seed=1, directed=True))
    closed = network.closing(first).closing(second)
    pairs = permutations(range(6), 2)
    expected = {pair for pair in pairs if first.are_open(*pair) and second.are_open(*pair)}
    assert set(closed.to_graph().edges) == set(network.to_graph().edges) & expected
    for same in (
        closed,
        closed.reordered(order),
        Network.from_graph(closed.to_graph()),
        pickle.loads(pickle.dumps(closed)),
    ):
        assert open_pairs(same) == expected
        assert same.n_pairs == len(expected)
    part = Network.from_graph(closed.to_graph().subgraph([0, 1, 2]))
    assert open_pairs(part) == {pair for pair in expected if max(pair) < 3}
    assert closed.to_undirected().n_pairs == len(set(map(frozenset, expected)))


def test_a_graph_is_two_mode_only_if_every_link_joins_the_sides():
    B = nx.complete_bipartite_graph(2, 3)
    network = Network.from_graph(B)
    assert network.sides.tolist() == [0, 0, 1, 1, 1]
    assert network.n_pairs == 6
    B.add_edge(0, 1)
    assert Network.from_graph(B).n_pairs == 10
    with pytest.raises(GraphKindError, match="bipartite"):
        _ = Network.from_graph(B).sides


def test_a_link_opens_its_pair_of_groups():
    G = nx.DiGraph([("a", "b")], unknown_pairs=[("silent", "silent")])
    G.add_nodes_from("bc", pair_group="silent")
    assert Network.from_graph(G).n_pairs == 4
    G.add_edge("b", "c")
    assert Network.from_graph(G).n_pairs == 6


def test_unknown_pairs_turn_with_a_reversed_graph():
    G = nx.DiGraph(["ba", "ca"], unknown_pairs=[("silent", "silent"), ("reports", "silent")])
    nx.set_node_attributes(G, {"a": "reports", "b": "silent", "c": "silent"}, "pair_group")
    before, after = (Network.from_graph(each).groups for each in (G, G.reverse()))
    assert after.n_arcs == 2
    assert (after.open == before.open.T).all()


def test_symmetrize_keeps_unknown_pairs_whatever_their_groups_are_called():
    G = nx.DiGraph(["ab", "ac", "ad"], unknown_pairs=[("silent", "silent")])
    nx.set_node_attributes(G, {"a": "reports"} | dict.fromkeys("bcd", "silent"), "pair_group")
    assert Network.from_graph(symmetrize(G)).n_pairs == 3
