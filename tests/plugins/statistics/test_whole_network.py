from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nxtrade as nt
from nxtrade.kit import Groups, Network
from nxtrade.testing import graphs


def one(G, name):
    return nt.statistic(G, name)[name]


@given(graphs(min_nodes=3))
def test_they_equal_networkx_where_they_are_defined(G):
    G = nx.convert_node_labels_to_integers(G)
    if not np.isnan(ours := one(G, "transitivity")):
        assert ours == pytest.approx(nx.transitivity(G))
    if G.size():
        with np.errstate(all="ignore"):
            theirs = nx.degree_assortativity_coefficient(G)
        if not np.isnan(ours := one(G, "assortativity")):
            assert ours == pytest.approx(theirs, abs=1e-9)
    if G.size() and not G.is_directed():
        theirs = nx.rich_club_coefficient(G, normalized=False)
        assert nt.statistic(G, "rich_club") == pytest.approx(theirs)


def test_equal_degrees_have_no_assortativity():
    assert nt.compare(nx.cycle_graph(7), None, "assortativity").isna().all(axis=None)
    assert one(nx.star_graph(4), "assortativity") == pytest.approx(-1)


def test_the_expected_rich_club_is_the_mean_probability_within_it():
    G = nx.gnp_random_graph(25, 0.2, 1, directed=True)
    p, table = nt.fit(G).probabilities(), nt.compare(G, None, "rich_club").loc["rich_club"]
    for k, row in table.iterrows():
        club = [node for node, degree in G.degree if degree > k]
        assert row.observed == pytest.approx(nx.density(G.subgraph(club)))
        assert row.expected == pytest.approx(
            p.loc[club, club].sum().sum() / len(club) / (len(club) - 1)
        )


@pytest.mark.filterwarnings("ignore:100 samples")
@pytest.mark.parametrize("exact", [True, False])
def test_the_rich_club_is_tested_on_the_graphs_own_degrees(exact):
    G = nx.karate_club_graph()
    table = nt.compare(G, "ubcm", "rich_club", 100, 1, exact).loc["rich_club"]
    assert list(table.index) == list(range(16))
    assert table["mean"].notna().all()


def nodf(a):
    total = pairs = 0
    for side in a, a.T:
        degrees = side.sum(axis=1).round(6)
        for i, j in combinations(range(len(side)), 2):
            pairs += 1
            if degrees[i] != degrees[j] and min(degrees[i], degrees[j]):
                total += side[i] @ side[j] / min(degrees[i], degrees[j])
    return total / pairs


def test_nestedness_is_nodf():
    B = nx.davis_southern_women_graph()
    B.add_node("absent", bipartite=0)
    cells = [*B.graph["top"], "absent"], B.graph["bottom"]
    tables = nx.to_pandas_adjacency(B), nt.fit(B).probabilities()
    row = nt.compare(B, None, "nestedness").iloc[0]
    assert np.allclose(row, [nodf(table.loc[cells].to_numpy()) for table in tables])


@pytest.mark.parametrize("seed", range(4))
def test_unknown_pairs_count_in_no_denominator(seed):
    rng = np.random.default_rng(seed)
    groups = Groups(
        rng.integers(3, size=12), (rng.random((3, 3)) < 0.7) ^ np.eye(3, k=1, dtype=bool)
    )
    network = Network.from_matrix(rng.random((12, 12)) < 0.6).closing(groups)
    known = groups.open[np.ix_(groups.of, groups.of)] & ~np.eye(12, dtype=bool)
    names = [
        "reciprocity",
        "transitivity",
        *(f"clustering_{kind}" for kind in ("cyc", "mid", "tot")),
    ]
    table = nt.compare(network, None, names)
    tables = network.to_matrix().toarray(), nt.fit(network).probabilities().to_numpy()
    for column, a in zip(["observed", "expected"], tables, strict=True):
        values = table[column]
        assert values["reciprocity"].item() == pytest.approx((a * a.T).sum() / (a * known.T).sum())
        closed, possible = (np.einsum("ij,ik,jk", a, a, each) for each in (a, known))
        assert values["transitivity"].item() == pytest.approx(closed / possible)
        for kind, first, second in ("cyc", a, a.T), ("mid", a.T, a), ("tot", a + a.T, a + a.T):
            closed, possible = (
                np.einsum("ij,ik,jk->i", first, second, each) for each in (a, known)
            )
            assert np.allclose(
                values[f"clustering_{kind}"], nt.kit.ratio(closed, possible), equal_nan=True
            )
    everyone = [
        pair
        for pair in permutations(np.flatnonzero(tables[0].sum(0) + tables[0].sum(1)), 2)
        if known[pair]
    ]
    assert nt.statistic(network, "rich_club")[0] == pytest.approx(network.n_links / len(everyone))
