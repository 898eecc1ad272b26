import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.errors import InputError


def cliques(*groups):
    return nx.compose_all(nx.complete_graph(list(each)) for each in groups)


A, B, C = "abcdefghij", "klmnopqrs", "tuvwxyz"


def test_communities_keep_their_numbers_whatever_their_sizes_and_the_order_of_nodes():
    years = {1: cliques(A, B, C), 2: cliques(C + "123456", B + "a", A[1:])}
    found = nt.community_changes(years, seed=0)
    number = found.members["community"]
    assert all(number[1, node] == number[2, node] for node in A[1:] + B + C)
    assert found.movers.index.tolist() == [(2, "a")]
    assert found.movers.iloc[0][["before", "kind", "clear"]].tolist() == ["a, b, c", "moved", True]
    assert found.summary["communities"].tolist() == [3, 3]


def test_splits_and_mergers_are_no_moves():
    years = {1: cliques(A, B, C), 2: cliques(A + C, B), 3: cliques(A, B, C)}
    found = nt.community_changes(years, seed=0)
    for year, kind in (2, "merged"), (3, "split"):
        assert found.movers.loc[year, "kind"].to_dict() == dict.fromkeys(C, kind)
    assert not found.movers["clear"].any()
    assert found.members.loc[(3, "z"), "community"] == 3  # a new number


def test_a_node_between_two_communities_or_without_links_is_no_mover():
    years = {year: nx.compose(nx.barbell_graph(5, 1), cliques(C)) for year in range(8)}
    years[7].remove_edges_from(list(years[7].edges(0)))
    found = nt.community_changes(dict(list(years.items())[:7]), seed=0)
    assert found.members.xs(5, level="node")["community"].nunique() == 2
    assert found.movers.empty
    assert 0 not in nt.community_changes(years, seed=0).movers.index.unique("node")


@pytest.mark.parametrize("size", [15, 120])  # without factors, and with them
def test_preference_is_a_difference_of_modularity(size):
    G = nx.planted_partition_graph(2, size, 6 / size, 1 / size, seed=1)
    found = nt.communities(G, samples=0, seed=0)
    A, P = nx.to_numpy_array(G), nt.fit(G).probabilities().to_numpy()
    node, other = found.members[0][0], 1
    signs = 1.0 * (found.labels == 0) - (found.labels == other)
    spread = np.linalg.norm(signs * (A if size > 100 else A - P)[node])
    z = found.preference(np.array([node]), np.array([other]))
    assert z == pytest.approx([signs @ (A - P)[node] / spread], abs=0.01)


def test_what_cannot_be_followed():
    G = cliques(A, B)
    with pytest.raises(InputError, match="two years"):
        nt.community_changes({1: G})
    with pytest.raises(InputError, match="no node in common"):
        nt.community_changes({1: G, 2: nx.path_graph(4)})
    with pytest.raises(InputError, match="already found"):
        nt.community_changes(dict.fromkeys([1, 2], nt.communities(G, samples=0)), resolution=2)


def test_years_are_sorted_and_other_keys_keep_their_order():
    before, after = cliques(A, B), cliques(A[1:], B + "a")
    movers = nt.community_changes({2010: after, 2000: before}, seed=0).movers
    assert movers["before"].to_dict() == {(2010, "a"): "a, b, c"}
    movers = nt.community_changes({(1, "spring"): before, (1, "autumn"): after}, seed=0).movers
    assert movers["before"].to_dict() == {((1, "autumn"), "a"): "a, b, c"}
