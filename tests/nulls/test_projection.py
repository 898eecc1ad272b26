from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import GraphKindError, InputError, LimitError
from nxtrade.kit import Groups, Network
from nxtrade.nulls.saddlepoint import odds_ratios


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


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("level", [0.05, 0.4, 0.7])
def test_the_links_are_those_of_benjamini_and_hochberg_over_every_pair(side, level):
    B = planted(side)
    if side == 1:
        nx.set_node_attributes(B, {node: int(node < 14) for node in B}, "bipartite")
    own = [node for node, at in B.nodes(data="bipartite") if at == side]
    p = nx.get_edge_attributes(nt.validated_projection(B, side, 1), "p")
    rows = {
        (u, v): (len(B[u].keys() & B[v].keys()), p.get((u, v), 1)) for u, v in combinations(own, 2)
    }
    table = pd.DataFrame(rows, ["shared", "p"]).T
    table["q"] = stats.false_discovery_control(table.p)
    table = table[table.q <= level]

    projection = nt.validated_projection(B, side, level)
    assert list(projection) == own
    assert list(projection.edges) == list(table.index)
    assert len(table) > 3
    found = nx.to_pandas_edgelist(projection)
    assert np.allclose(found[table.columns], table, rtol=1e-9, atol=0)
    assert np.allclose(found.ratio, found.shared / found.expected)


def test_odds_ratios_equal_those_of_a_literal_convolution():
    p, sizes = np.array([[0.5, 0.01, 1], [0.25, 0.02, 0.9], [1, 0, 0.1]]), np.array([60, 20, 10])
    wanted = []
    for column in p.T:
        chances, f = np.repeat(column, sizes), np.ones(1)
        for chance in chances[chances % 1 > 0]:
            f = np.convolve(f, [1 - chance, chance])
        d = round(np.sum(chances % 1))
        wanted.append(f[d - 2] * f[d] / f[d - 1] ** 2 if d > 1 else 0)
    assert np.allclose(odds_ratios(p, sizes), wanted, rtol=1e-10)


@pytest.mark.parametrize("side", [0, 1])
def test_p_is_close_to_that_of_exact_samples(side):
    network, rng = Network.from_graph(nx.davis_southern_women_graph()), np.random.default_rng(0)
    step, samples = nt.fit(network).chain(), [network]
    for _ in range(3000):
        samples.append(step(samples[-1], rng))
    links = np.array([each.to_matrix().toarray() for each in samples])
    shared = links @ links
    sampled = pd.DataFrame((shared >= shared[0]).mean(axis=0), network.nodes, network.nodes)
    found = nt.validated_projection(network, side, 1).edges(data="p")
    ours, theirs = np.array([(p, sampled.loc[u, v]) for u, v, p in found]).T
    tail = (theirs > 0.01) & (theirs < 0.3)
    assert tail.sum() > 10
    assert np.all(ours > theirs - 4 * np.sqrt(theirs / len(samples)))
    assert np.median((ours / theirs)[tail]) < 1.25
    assert np.abs(ours - theirs).max() < 0.1


def test_a_pair_that_cannot_share_fewer_is_never_surprising():
    """On all 3 × 4 matrices, which are full of forced blocks."""
    least, examples = {}, {}
    for bits in product([0, 1], repeat=12):
        links = np.reshape(bits, (3, 4))
        degrees = *links.sum(axis=1), *links.sum(axis=0)
        if (shared := links[0] @ links[1]) < least.get(degrees, 9):
            least[degrees], examples[degrees] = shared, links
    for degrees, links in examples.items():
        if least[degrees] and sorted(degrees[3:]) == list(degrees[3:]):
            assert nt.validated_projection(two_mode(links), level=1).edges[0, 1]["p"] >= 0.5


def test_a_hub_too_large_is_refused_by_name():
    with pytest.raises(LimitError, match="such as 40000 with 40,000 links"):
        nt.validated_projection(two_mode(np.ones((40_000, 1))))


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
    assert (countries.size(), products.size()) == (1667, 6088)
    link = countries.edges["GBR", "USA"]
    assert link["shared"] == 228
    assert link["expected"] == pytest.approx(147.05, abs=0.01)
    assert link["p"] == pytest.approx(5.776e-34, rel=1e-3, abs=0)
    row = nt.compare(B, None, "nestedness", 60, seed=1, exact=False).iloc[0]
    assert row["observed"] == pytest.approx(0.2983, abs=5e-5)
    assert row["mean"] == pytest.approx(0.303, abs=0.001)
