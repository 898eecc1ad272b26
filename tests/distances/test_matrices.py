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


@pytest.mark.slow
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
    assert nt.distance_matrix([arcs]).attrs["distance"] == "blend"
    assert nt.distance_matrix([edges]).attrs["distance"] == "gcd11"
    with pytest.raises(GraphKindError, match="name a distance"):
        nt.distance_matrix([arcs, arcs.reverse(), edges])
    assert nt.distance(arcs, arcs.to_undirected(), "gcd11") == 0


def test_a_plain_function_is_a_distance():
    matrix = nt.distance_matrix(GRAPHS, lambda G, H: abs(len(G) - len(H)))
    assert matrix.loc["random", "complete"] == 20


class Size:
    def signature(self, network, power=1):
        return network.n_nodes**power

    def compare(self, first, second):
        return abs(first - second)


@pytest.mark.parametrize(
    "method", [Size, lambda G, H, power=1: abs(len(G) ** power - len(H) ** power)]
)
def test_options_reach_a_distance(method):
    graphs = nx.path_graph(2), nx.path_graph(3)
    registry.distances.register("mine", options={"power": int})(method)
    try:
        assert nt.distance(*graphs, "mine") == 1
        assert nt.distance_matrix(graphs, "mine", power=2).loc[0, 1] == 5
        with pytest.raises(InputError, match=r"'pwoer' is of no use.*power"):
            nt.distance(*graphs, "mine", pwoer=2)
    finally:
        registry.distances.unregister("mine")


def test_a_new_built_in_name_gives_way_to_the_users_own():
    graphs = nx.path_graph(2), nx.path_graph(9)
    registry.distances.register("portrait")(Size)
    try:
        assert nt.distance(*graphs, "portrait") == 7
    finally:
        registry.distances.unregister("portrait")
    assert nt.distance(*graphs, "portrait") < 1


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
        ([nx.path_graph(3), GRAPHS[4]], "dgcd13", GraphKindError, "These take it: .*gcd4"),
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


def test_complete_weighted_graphs_are_refused_with_cures_that_work():
    rng = np.random.default_rng(0)
    A, B = (np.abs(np.corrcoef(rng.normal(size=(30, 50)))) for _ in range(2))
    A, B = (A + A.T) / 2, (B + B.T) / 2
    for call in (
        lambda: nt.distance(A, B),
        lambda: nt.distance_matrix([A, B, A]),
        lambda: nt.compare_groups([A, B, A, B], [*"aabb"]),
        lambda: nt.evaluate([A, B, A, B], [*"aabb"]),
        lambda: nt.GraphFeatures().fit([A, B]),
        lambda: nt.resemblance(A),
    ):
        with pytest.raises(InputError, match=r"flow_share.*strongest links"):
            call()
    assert nt.distance(A, B, "flow_share") > 0.1
    assert nt.distance(*(each * (each > np.quantile(each, 0.8)) for each in (A, B))) > 0.1
    assert nt.distance(A, B, weight=None) == 0
