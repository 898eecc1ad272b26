from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import GraphKindError, InputError
from nxtrade.kit import Groups, Network
from nxtrade.nulls.shared_tails import upper_tails


def two_mode(links):
    rows, columns = np.nonzero(links)
    network = Network.from_arcs(rows, len(links) + columns, sum(links.shape), directed=False)
    return network.closing(Groups.of_sides(np.repeat([0, 1], links.shape))).to_graph()


def planted(seed, shape=(14, 150)):
    rng = np.random.default_rng(seed)
    alike = np.arange(shape[0])[:, None] % 3 == np.arange(shape[1]) % 3
    links = rng.logistic(size=shape) < rng.normal(-2, 1, (shape[0], 1)) + 4 * alike
    links[:, 0], links[:, 1] = True, False
    return two_mode(links)


def literal_tail(chances, shared):
    mass = np.ones(1)
    for chance in chances:
        mass = np.convolve(mass, [1 - chance, chance])
    return mass[shared:].sum()


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("level", [0.05, 0.4, 0.7, 1])
def test_it_equals_a_test_of_every_pair(side, level):
    B = planted(side)
    if side == 1:
        nx.set_node_attributes(B, {node: int(node < 14) for node in B}, "bipartite")
    p = nt.fit(B).probabilities().to_numpy()
    own, rows = [node for node, at in B.nodes(data="bipartite") if at == side], {}
    for u, v in combinations(own, 2):
        shared = len(B[u].keys() & B[v].keys())
        rows[u, v] = shared, p[u] @ p[v], min(literal_tail(p[u] * p[v], shared), 1)
    table = pd.DataFrame(rows, ["shared", "expected", "p"]).T
    table["q"] = stats.false_discovery_control(table.p)
    table = table[(table.q <= level) & (table.shared > 0)]

    projection = nt.validated_projection(B, side, level)
    assert list(projection) == own
    assert list(projection.edges) == list(table.index)
    assert len(table) > 3
    assert np.allclose(nx.to_pandas_edgelist(projection)[table.columns], table, rtol=1e-9, atol=0)


@pytest.mark.parametrize(("n", "chance"), [(10**6, 1e-6), (5000, 0.5), (400, 0.1), (30, 1), (9, 0)])
def test_far_tails_keep_their_precision(n, chance):
    shared = np.unique(
        (n * chance * np.array([0.5, 1, 1.1, 1.5]) + [1, 0, 9, 70]).astype(int).clip(1)
    )
    sizes, zeros = np.array([1, n // 3, n - 1 - n // 3]), np.zeros_like(shared)
    tails = upper_tails(np.full((1, 3), chance**0.5), sizes, zeros, zeros, shared)
    assert np.allclose(tails, stats.binom.sf(shared - 1, n, chance), rtol=1e-9, atol=1e-300)


def test_labels_and_attributes_carry_over_and_direction_does_not_count():
    B = nx.relabel_nodes(planted(0), lambda node: ("n", node) if node % 2 else str(node))
    B.nodes["0"]["colour"] = "red"
    projection = nt.validated_projection(B)
    assert projection.nodes["0"] == {"bipartite": 0, "colour": "red"}
    directed = nx.DiGraph(B.edges)
    directed.add_nodes_from(B.nodes(data=True))
    assert nx.utils.edges_equal(nt.validated_projection(directed).edges, projection.edges)


@pytest.mark.parametrize("links", [np.zeros((3, 2)), np.ones((3, 2)), np.ones((1, 1))])
def test_a_graph_that_its_degrees_determine_has_no_link(links):
    projection = nt.validated_projection(two_mode(links))
    assert (len(projection), projection.size()) == (len(links), 0)


@pytest.mark.slow
def test_a_large_sparse_graph_needs_no_table_of_pairs():
    n, rng = 100_000, np.random.default_rng(0)
    rows = np.append(rng.integers(n, size=3 * n), np.repeat([0, 1], 8))
    columns = np.append(rng.integers(n, size=3 * n), np.tile(np.arange(8), 2))
    network = Network.from_arcs(rows, n + columns, 2 * n, directed=False)
    projection = nt.validated_projection(network.closing(Groups.of_sides(np.repeat([0, 1], n))))
    assert list(projection.edges) == [(0, 1)]


def test_mistakes_are_named():
    with pytest.raises(GraphKindError, match="bipartite"):
        nt.validated_projection(nx.path_graph(4))
    for given in {"side": 2}, {"side": "products"}, {"level": 5}:
        with pytest.raises(InputError, match=next(iter(given))):
            nt.validated_projection(planted(0), **given)


@pytest.mark.slow
def test_the_exports_of_1998_to_2000(shared):
    path = shared / "data/trade/exports_sitc4_1998_2000.csv.gz"
    B = nt.export_network(pd.read_csv(path, dtype={"product": str}, keep_default_na=False))
    assert nt.fit(B).log_likelihood == pytest.approx(-73_186.08, abs=0.01)
    countries, products = nt.validated_projection(B), nt.validated_projection(B, 1)
    assert (len(countries), len(products), B.size()) == (226, 785, 31_951)
    assert (countries.size(), products.size()) == (571, 190)
    link = countries.edges["GBR", "USA"]
    assert link["shared"] == 228
    assert link["expected"] == pytest.approx(148.512, abs=0.001)
    assert link["p"] == pytest.approx(8.562e-13, rel=1e-3, abs=0)
    row = nt.compare(B, None, "nestedness", 60, seed=1, exact=False).iloc[0]
    assert row["observed"] == pytest.approx(0.2983, abs=5e-5)
    assert row["mean"] == pytest.approx(0.303, abs=0.001)
