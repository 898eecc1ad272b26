import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nxtrade import Network
from nxtrade.errors import InputError


def typed_graph(directed):
    G = nx.gnm_random_graph(9, 25, seed=1, directed=directed)
    G = nx.relabel_nodes(G, dict(zip(G, "qwertyuio", strict=True)))
    rng = np.random.default_rng(0)
    nx.set_node_attributes(G, {node: "xy"[rng.integers(2)] for node in G}, "cell")
    nx.set_edge_attributes(G, {edge: "abc"[rng.integers(3)] for edge in G.edges}, "kind")
    return G


@pytest.mark.parametrize("directed", [False, True])
def test_types_survive_every_operation(directed):
    G = typed_graph(directed)
    network = Network.from_graph(G, node_attr="cell", edge_attr="kind")
    assert nx.utils.graphs_equal(pickle.loads(pickle.dumps(network)).to_graph(), G)
    part = network.among([7, 0, 3, 2, 5])
    assert nx.utils.graphs_equal(part.to_graph(), G.subgraph(part.nodes).copy())
    only_a = network.keeping(network.link_types.codes == 0).to_graph()
    assert nx.utils.edges_equal(only_a.edges, [e for e in G.edges if G.edges[e]["kind"] == "a"])
    for u, v, kind in network.to_undirected().to_graph().edges(data="kind"):
        kinds = {G.edges[edge]["kind"] for edge in [(u, v), (v, u)] if edge in G.edges}
        assert kind == "|".join(sorted(kinds))


def test_parallel_edges_make_a_set_and_loops_need_no_type():
    edges = [(0, 1, "b"), (0, 1, "a|c"), (1, 0, "a"), (1, 0, "a"), (2, 2, None)]
    G = nx.MultiDiGraph((u, v, {"kind": kind}) for u, v, kind in edges)
    assert Network.from_graph(G, edge_attr="kind").link_types.tolist() == ["a|b|c", "a"]


@pytest.mark.parametrize("name", ["weight", "sign"])
def test_negative_weights_are_signs(name):
    G = nx.DiGraph()
    G.add_weighted_edges_from([(0, 1, -3), (1, 2, 2), (1, 0, 0)])
    network = Network.from_graph(G, edge_attr=name)
    assert (network.link_types.labels, network.weights.tolist()) == ((-1, 1), [3, 2])
    assert list(network.to_graph().edges(data="weight")) == [(0, 1, -3), (1, 2, 2)]
    assert Network.from_graph(network, edge_attr=name) is network


def test_igraph_and_series():
    igraph = pytest.importorskip("igraph")
    G = igraph.Graph([(1, 0), (1, 2)], edge_attrs={"sign": [1, -1]})
    cells = pd.Series({2: "x", 1: "y", 0: "y"}, name="cell")
    H = Network.from_graph(G, node_attr=cells, edge_attr="sign").to_graph()
    assert list(H.edges(data="sign")) == [(0, 1, 1), (1, 2, -1)]
    assert dict(H.nodes(data="cell")) == cells.to_dict()


def test_missing_types_are_named():
    G = typed_graph(False)
    G.add_edge("q", "new", kind=float("nan"))
    with pytest.raises(InputError, match=r"No 'kind' for 1 of the links, such as \('q', 'new'\)"):
        Network.from_graph(G, edge_attr="kind")
    with pytest.raises(InputError, match="No 'cell' for 1 of the nodes, such as 'new'"):
        Network.from_graph(G, node_attr="cell")


def test_a_node_that_is_listed_twice_has_one_type():
    G = nx.path_graph(2)
    twice = pd.Series(list("abb"), [0, 1, 1])
    assert Network.from_graph(G, node_attr=twice).node_types.tolist() == ["a", "b"]
    with pytest.raises(InputError, match="two types"):
        Network.from_graph(G, node_attr=twice.set_axis([0, 1, 0]))
