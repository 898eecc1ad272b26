from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning


def by_size(G, H):
    return abs(len(G) - len(H))


def sized(*sizes):
    return [nx.empty_graph(n) for n in sizes]


def test_on_a_line_it_is_the_analysis_of_variance():
    a, b = [3, 5, 8, 9], [7, 12, 13, 15, 20]
    found = nt.compare_groups(sized(*a, *b), [*"aaaabbbbb"], by_size, 20_000, seed=1)
    assert found["F"] == pytest.approx(stats.f_oneway(a, b).statistic)
    assert found["r2"] == pytest.approx(np.corrcoef(a + b, [0] * 4 + [1] * 5)[0, 1] ** 2)
    assert found["spread a"] == pytest.approx(np.std(a))
    splits = [(each, list({*a, *b} - {*each})) for each in combinations(a + b, 4)]
    exact = np.mean([stats.f_oneway(*split).statistic >= found["F"] - 1e-9 for split in splits])
    assert found["p"] == pytest.approx(exact, abs=0.005)


def test_strata_find_a_small_change_within_each_subject():
    before = [10, 30, 50, 70, 90, 110, 130]
    graphs, labels = sized(*before, *np.add(before, 2)), ["before"] * 7 + ["after"] * 7
    assert nt.compare_groups(graphs, labels, by_size, seed=1)["p"] > 0.5
    paired = nt.compare_groups(graphs, labels, by_size, 9999, 1, strata=before * 2)
    assert paired["p"] == pytest.approx(2 / 2**7, abs=0.005)


def test_it_names_the_entry_that_differs():
    class Counts:
        features = "nodes", "links"

        def signature(self, network):
            return np.array([network.n_nodes, network.n_links])

        def compare(self, first, second):
            return np.linalg.norm(first - second)

    graphs = [nx.gnm_random_graph(n, m, 1) for m in (10, 20) for n in (8, 30, 50, 70, 90)]
    found = nt.compare_groups(graphs, [0] * 5 + [1] * 5, Counts(), seed=1)
    assert found["differ_most"][0] == "links"


def test_too_few_networks_for_a_small_p_are_said_to_be():
    with pytest.warns(NxtradeWarning, match="too few networks"):
        nt.compare_groups(sized(1, 2, 50, 51), [*"aabb"], by_size, seed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": [*"aaaa"]}, "two groups"),
        ({"labels": [*"abcd"]}, "two graphs in one"),
        ({"strata": [1, 1, 2, 2]}, "No stratum"),
        ({"permutations": 0}, "permutations"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        nt.compare_groups(sized(1, 2, 3, 4), **{"labels": [*"aabb"], **options})
