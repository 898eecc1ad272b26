import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade import registry
from nxtrade.errors import BatchError, GraphKindError, InputError, PluginError, UnknownNameError

GRAPHS = {
    "edgeless": nx.empty_graph(3, nx.DiGraph),
    "no nodes": nx.DiGraph(),
    ("one", "arc"): nx.DiGraph([(0, 1)]),
    4: nx.cycle_graph(4, nx.DiGraph),
    "complete": nx.complete_graph(5, nx.DiGraph),
    "random": nx.gnm_random_graph(25, 90, 1, directed=True),
}


@pytest.mark.parametrize("name", registry.distances)
def test_a_matrix_holds_the_distances_of_its_pairs(name):
    matrix = nt.distance_matrix(GRAPHS, name, n_jobs=2)
    assert list(matrix.index) == list(matrix.columns) == list(GRAPHS)
    alone = np.array([[nt.distance(G, H, name) for H in GRAPHS.values()] for G in GRAPHS.values()])
    assert matrix.to_numpy() == pytest.approx(alone, abs=1e-9)
    assert not alone.diagonal().any()
    assert matrix.equals(nt.distance_matrix(GRAPHS, name, n_jobs=1))


def test_the_default_follows_the_kind_of_graph():
    arcs, edges = GRAPHS["random"], nx.path_graph(5)
    assert nt.distance_matrix([arcs]).attrs["distance"] == "dgcd13"
    assert nt.distance(arcs, edges) == nt.distance(arcs, edges, "gcd11")


@pytest.fixture
def register():
    yield registry.distances.register("mine")
    registry.distances.unregister("mine")


def test_one_signature_for_each_network(register):
    sizes = []

    @register
    class Size:
        def signature(self, network):
            sizes.append(network.n_nodes)
            return network.n_nodes

        def compare(self, first, second):
            return abs(first - second)

    matrix = nt.distance_matrix((nx.path_graph(n) for n in (2, 3, 7)), "mine")
    assert matrix.loc[0].tolist() == [0, 1, 5]
    assert sorted(sizes) == [2, 3, 7]


def test_a_plugin_that_gives_nan_is_named(register):
    register(lambda G, H: float("nan"))
    with pytest.raises(PluginError, match="'mine' gave nan"):
        nt.distance_matrix(GRAPHS, "mine")


@pytest.mark.parametrize(
    ("graphs", "name", "error", "message"),
    [
        (GRAPHS, "dgcd31", UnknownNameError, "Did you mean dgcd13"),
        ([nx.path_graph(3), GRAPHS[4]], "dgcd13", GraphKindError, "These take it: gcd4"),
        (GRAPHS, ["dgcd13", "drgf"], InputError, "one distance"),
        (GRAPHS[4], None, InputError, "list or a mapping"),
        ([], None, InputError, "no graphs"),
        (["edges.txt"], None, InputError, "read_graph"),
    ],
)
def test_mistakes(graphs, name, error, message):
    with pytest.raises(error, match=message):
        nt.distance_matrix(graphs, name)


def test_a_graph_that_fails_is_named_and_the_others_keep_their_matrix(register):
    @register
    class Inverse:
        def signature(self, network):
            return 1 / network.n_nodes

        def compare(self, first, second):
            return abs(first - second)

    with pytest.raises(BatchError, match=r"1 of 6.*'no nodes'") as raised:
        nt.distance_matrix(GRAPHS, "mine")
    others = {name: G for name, G in GRAPHS.items() if len(G)}
    assert raised.value.results.equals(nt.distance_matrix(others, "mine"))
