import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning, UnsupportedError
from nxtrade.testing import graphs


def trade(n=40, directed=True):
    rng = np.random.default_rng(1)
    size = rng.lognormal(0, 1, n)
    sizes = np.outer(size, size) * (1 - np.eye(n))
    weights = np.ceil(sizes * rng.exponential(5, (n, n))) * (rng.random((n, n)) < sizes / 2)
    return nx.DiGraph(weights) if directed else nx.Graph(np.triu(weights))


@given(graphs(weighted=True))
def test_every_pair_has_one_row_with_its_exact_binomial_p(G):
    table, p = nt.compare_links(G, nt.fit(G)), nt.fit(G).probabilities().to_numpy()
    position = {node: i for i, node in enumerate(G)}
    assert len(set(table.index)) == len(table) == len(G) * (len(G) - 1) / (2 - G.is_directed())
    for (u, v), row in zip(table.index, table.itertuples(), strict=True):
        assert row.observed == G.get_edge_data(u, v, {"weight": 0})["weight"]
        assert row.probability == p[position[u], position[v]]
        assert row.direction == ("present" if G.has_edge(u, v) else "missing")
        exact = stats.binomtest(int(G.has_edge(u, v)), 1, row.probability).pvalue
        assert row.p == pytest.approx(exact)
    assert table.p.is_monotonic_increasing
    assert len(G) < 2 or np.allclose(table.q, stats.false_discovery_control(table.p))


@given(graphs(), st.integers(0, 12))
def test_a_short_list_holds_the_likeliest_missing_links(G, missing):
    whole, part = (nt.compare_links(G, missing=count) for count in (None, missing))
    expected = whole.probability[whole.observed == 0].nlargest(missing)
    assert np.array_equal(part.probability[part.observed == 0].nlargest(missing), expected)
    assert len(set(part.index)) == G.size() + len(expected)
    q = dict(zip(whole.index, whole.q, strict=True))
    assert all(each >= q[pair] - 1e-12 for pair, each in zip(part.index, part.q, strict=True))


def test_weights_are_tested_against_their_exponential_tails():
    table = nt.compare_links(trade(), "decm")
    links, gaps = table[table.observed > 0], table[table.observed == 0]
    at_least = links.probability * np.exp(-links.observed * links.probability / links.expected)
    assert np.allclose(links.p, 2 * np.minimum(at_least, 1 - at_least))
    assert np.array_equal(links.direction == "lighter", at_least > 0.5)
    assert np.array_equal(links.direction == "heavier", links.observed > links.expected)
    assert np.allclose(table.ratio, table.observed / table.expected)
    assert np.allclose(gaps.p, np.minimum(2 * (1 - gaps.probability), 1))


@pytest.mark.parametrize("model", ["ubcm", "dbcm", "rcm", "uwcm", "dwcm", "uecm", "decm"])
def test_p_values_are_calibrated_on_graphs_drawn_from_the_model(model):
    ensemble, rng = nt.fit(trade(directed=model[0] != "u"), model), np.random.default_rng(2)
    tables = [nt.compare_links(ensemble.draw(rng), ensemble) for _ in range(40)]
    p = pd.concat(tables).p
    for level in 0.01, 0.05, 0.2:
        assert level / 50 < (p <= level).mean() <= level + 3 * (level / len(p)) ** 0.5
    assert sum(table.q.min() < 0.05 for table in tables) <= 5


def test_a_planted_flow_comes_first():
    G = trade()
    ensemble = nt.fit(G, "decm")
    u, v = min(G.edges, key=lambda link: G.edges[link]["weight"])
    G[u][v]["weight"] *= 1000
    first = nt.compare_links(G, ensemble).head(1)
    assert (first.index[0], first.direction.item()) == ((u, v), "heavier")
    assert first.q.item() < 1e-6


def test_a_large_sparse_graph_needs_no_table_of_all_pairs():
    n, rng = 50_000, np.random.default_rng(0)
    network = nt.Network.from_arcs(*(n * rng.random((2, 100_000)) ** 3).astype(int), n)
    ensemble = nt.fit(network)
    tracemalloc.start()
    table = nt.compare_links(network, ensemble)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n / 20
    assert table.direction.value_counts().to_dict() == {
        "present": network.n_links,
        "missing": 10**4,
    }
    assert table.index.is_unique


@pytest.mark.parametrize("directed", [True, False])
def test_the_backbone_holds_the_heavy_links_with_their_weights(directed):
    G = trade(directed=directed)
    backbone = nt.significant_backbone(G, "decm" if directed else "uecm", level=0.1)
    table = nt.compare_links(G, "decm" if directed else "uecm")
    heavy = table[(table.direction == "heavier") & (table.p <= 0.2)]  # which is two-sided
    assert list(backbone) == list(G)
    assert backbone.is_directed() == directed
    assert len(heavy) > 10
    assert nx.get_edge_attributes(backbone, "weight") == heavy.observed.to_dict()
    assert nt.significant_backbone(G, level=0.1, corrected=True).size() < backbone.size()


def test_the_backbone_of_a_graph_without_weights_holds_its_improbable_links():
    G = nx.Graph(nx.karate_club_graph().edges)
    p = nt.fit(G).probabilities()
    expected = {(u, v) for u, v in G.edges if p.loc[u, v] <= 0.1}
    assert set(nt.significant_backbone(G, level=0.1).edges) == expected != set()


def test_the_backbone_keeps_small_traders(dots_2002):
    backbone = nt.significant_backbone(dots_2002, "decm")
    assert backbone.size() < dots_2002.size() / 5
    assert nx.number_of_isolates(backbone) == 0
    backbone = nt.significant_backbone(dots_2002)
    assert backbone.size() <= backbone.graph["by_chance"]
    assert nx.number_of_isolates(backbone) <= 5


def test_the_default_follows_the_weights_the_sides_and_the_keywords():
    G, B = trade(), nx.davis_southern_women_graph()
    degrees = dict(G.out_degree), dict(G.in_degree)
    assert nt.compare_links(G).attrs["model"] == "lognormal"
    assert nt.significant_backbone(G).graph["model"] == "lognormal"
    assert nt.compare_links(G, weight=None).attrs["model"] == "dbcm"
    assert nt.compare_links(G, degrees=degrees).attrs["model"] == "dbcm"
    assert nt.compare_links(B).attrs == {"model": "bicm", "pairs": 18 * 14, "cautions": ()}


@pytest.mark.parametrize("model", ["bicm", "random_graph", "lognormal", "gravity", "uecm"])
def test_pairs_within_a_side_are_neither_listed_nor_counted(model):
    B, rng = nx.davis_southern_women_graph(), np.random.default_rng(0)
    nx.set_edge_attributes(B, {link: rng.lognormal() for link in B.edges}, "weight")
    table = nt.compare_links(B, model)
    assert len(set(table.index)) == len(table) == 18 * 14
    assert all(B.nodes[u]["bipartite"] != B.nodes[v]["bipartite"] for u, v in table.index)
    tested = table[table.observed > 0] if model in ("lognormal", "gravity") else table
    assert np.allclose(tested.q, stats.false_discovery_control(tested.p))


@pytest.mark.parametrize("model", ["dbcm", "lognormal", "decm"])
def test_unknown_pairs_are_not_missing_links(model):
    G = trade()
    unknown = [*list(nx.non_edges(G))[:30], next(iter(G.edges))]
    table = nt.compare_links(G, model, unobserved=unknown)
    assert len(table) == table.attrs["pairs"] == 40 * 39 - 31
    assert not table.index.isin(unknown).any()


@pytest.mark.parametrize("model", ["dbcm", "decm", "lognormal"])
def test_the_backbone_says_how_many_links_chance_gives(model):
    ensemble, rng = nt.fit(trade(), model), np.random.default_rng(3)
    found = [nt.significant_backbone(ensemble.draw(rng), ensemble, 0.1) for _ in range(30)]
    by_chance = np.mean([backbone.graph["by_chance"] for backbone in found])
    assert 0.4 < np.mean([backbone.size() for backbone in found]) / by_chance < 1.15


@pytest.mark.parametrize("model", ["lognormal", "gravity"])
def test_the_direction_agrees_with_the_figures_beside_it(model):
    table = nt.compare_links(trade(), model)
    heavier, lighter = (table[table.direction == kind] for kind in ("heavier", "lighter"))
    assert min(len(heavier), len(lighter)) > 50
    assert (heavier.observed > heavier[["expected", "typical"]].max(axis=1)).all()
    assert (lighter.observed < lighter.typical).all()
    assert np.allclose(heavier.ratio, heavier.observed / heavier.typical)
    assert 0.4 < (table.ratio[table.observed > 0].dropna() > 1).mean() < 0.6


@pytest.mark.parametrize("model", ["lognormal", "gravity"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: 1 + rng.poisson(0.02),
        lambda rng: min(rng.lognormal(), 2.5),
        lambda rng: min(round(rng.lognormal(10)), 50_000),
    ],
)
def test_weights_that_tie_are_ranked_without_a_p(model, draw):
    G, rng = nx.gnp_random_graph(40, 0.5, 1, directed=True), np.random.default_rng(0)
    nx.set_edge_attributes(G, {link: draw(rng) for link in G.edges}, "weight")
    heavy = next(iter(G.edges))
    G.edges[heavy]["weight"] *= 1e6
    with pytest.warns(NxtradeWarning, match="same weight"):
        table = nt.compare_links(G, model, missing=0)
    assert table[["p", "q"]].isna().all(axis=None)
    assert table.index[0] == heavy
    assert "no p" in table.attrs["cautions"][0]
    with pytest.warns(NxtradeWarning, match="same weight"):
        ranked, tested = (nt.significant_backbone(G, model, corrected=x) for x in (False, True))
    assert np.isnan(ranked.edges[heavy]["p"])
    assert tested.size() == ranked.graph["discoveries"] == 0


@pytest.mark.parametrize("directed", [True, False])
def test_a_disputed_weight_is_no_surprise(directed):
    G = trade(directed=directed)
    u, v = max(G.edges, key=lambda link: min(G.degree[end] for end in link))
    G[u][v]["weight"] *= 1e9
    assert nt.compare_links(G).index[0] == (u, v)
    G[u][v]["disputed"], G.graph["disputed"] = 5.0, 1
    with pytest.warns(NxtradeWarning, match="hundredfold"):
        table, backbone = nt.compare_links(G), nt.significant_backbone(G)
    row = table.loc[u, v]
    assert (row.direction, row.disputed, np.isnan(row.p)) == ("present", 5, True)
    assert table.disputed.count() == 1
    assert not backbone.has_edge(u, v)


def test_mistakes_are_named():
    G = nx.path_graph(5)
    with pytest.raises(UnsupportedError, match="These do: ubcm"):
        nt.compare_links(G, "rewiring")
    with pytest.raises(InputError, match="missing is a whole number"):
        nt.compare_links(G, missing=-1)
    with pytest.raises(InputError, match="same nodes"):
        nt.compare_links(G, nt.fit(nx.path_graph(4)))
    with pytest.raises(InputError, match="level"):
        nt.significant_backbone(G, level=5)
