from itertools import combinations

import networkx as nx
import pytest

from nxtrade.errors import UnsupportedError
from nxtrade.studies.roles import compare_brokers


def test_shares_are_those_of_a_count_by_hand():
    G = nx.karate_club_graph()
    counts = {
        node: sum(G.subgraph(three).size() == 1 for three in combinations(G[node], 3)) for node in G
    }
    table = compare_brokers(G, samples=19)
    shares = {node: count / sum(counts.values()) for node, count in counts.items()}
    assert table["observed"].to_dict() == pytest.approx(shares)
    assert table["mean"].sum() == pytest.approx(1)


def test_a_graph_without_brokers_is_refused():
    with pytest.raises(UnsupportedError, match="broker"):
        compare_brokers(nx.path_graph(5))


def test_italy_brokers_more_than_its_size_gives_it(dots_2002):
    table = compare_brokers(dots_2002, 0.9)
    assert table.index[0] == "USA"
    assert table.index[table["stands_out"]].tolist() == ["ITA"]
