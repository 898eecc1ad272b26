import igraph
import networkx as nx
import pytest

import nxtrade as nt

FORMS = {
    "igraph": igraph.Graph.from_networkx,
    "numpy": nx.to_numpy_array,
    "scipy": nx.to_scipy_sparse_array,
    "pandas": nx.to_pandas_adjacency,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "G", [nx.karate_club_graph(), nx.gnp_random_graph(12, 0.3, seed=1, directed=True)]
)
def test_every_form_gives_the_same_network(G, form):
    network = nt.Network.from_graph(FORMS[form](G))
    assert network.directed == G.is_directed()
    assert list(network.nodes) == list(G)
    assert (network.to_matrix(weighted=True) != nx.to_scipy_sparse_array(G)).nnz == 0
    assert nt.graphlet_degrees(FORMS[form](G), 3).equals(nt.graphlet_degrees(G, 3))


def test_igraph_keeps_names_attributes_and_sides():
    B = igraph.Graph.Bipartite([0, 1, 1], [(0, 1), (0, 2), (0, 2)])
    B.vs["name"], B.vs["gdp"] = list("abc"), [1, 2, 3]
    network = nt.Network.from_graph(B)
    assert network.sides.tolist() == [0, 1, 1]
    assert network.to_graph().nodes["c"]["gdp"] == 3
    assert network.to_graph().edges["a", "c"]["weight"] == 2


def test_an_oblong_table_is_a_two_mode_graph():
    B = nx.davis_southern_women_graph()
    table = nx.to_pandas_adjacency(B).loc[B.graph["top"], B.graph["bottom"]]
    network = nt.Network.from_graph(table)
    assert dict(zip(network.nodes, network.sides, strict=True)) == dict(B.nodes(data="bipartite"))
    assert nx.utils.edges_equal(network.to_graph().edges, B.edges)


def test_a_list_of_links_is_not_taken_for_a_matrix():
    links = nx.to_pandas_edgelist(nx.karate_club_graph())
    for table in links, links[links["weight"] > 2]:
        with pytest.raises(nt.errors.InputError, match="from_pandas_edgelist"):
            nt.fit(table)


def test_the_empty_cells_of_a_pivot_table_are_named_with_their_cure():
    table = nx.to_pandas_adjacency(nx.path_graph("abc"), nonedge=float("nan"))
    with pytest.raises(nt.errors.InputError, match=r"\('a', 'c'\).*fill them with 0"):
        nt.fit(table)
