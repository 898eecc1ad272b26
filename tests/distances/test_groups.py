from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning

pytestmark = pytest.mark.filterwarnings("ignore:The groups differ in size")


def by_size(G, H):
    return abs(len(G) - len(H))


def sized(*sizes):
    return [nx.empty_graph(n) for n in sizes]


def welch(*groups):
    if len(groups) == 2:
        return stats.ttest_ind(*groups, equal_var=False).statistic ** 2
    pytest.importorskip("scipy", minversion="1.16")  # for Welch's test of more groups
    return stats.f_oneway(*groups, equal_var=False).statistic


def test_on_a_line_it_is_welchs_analysis_of_variance():
    a, b = [3, 5, 8, 9], [7, 12, 13, 15, 20]
    found = nt.compare_groups(sized(*a, *b), [*"aaaabbbbb"], by_size, 10_000, seed=1)
    assert found["F"] == pytest.approx(welch(a, b))
    assert found["r2"] == pytest.approx(np.corrcoef(a + b, [0] * 4 + [1] * 5)[0, 1] ** 2)
    assert found["spread a"] == pytest.approx(np.std(a))
    splits = [(each, list({*a, *b} - {*each})) for each in combinations(a + b, 4)]
    exact = np.mean([welch(*split) >= found["F"] - 1e-9 for split in splits])
    assert found["p"] == pytest.approx(exact, abs=0.005)


def test_three_groups_get_welchs_correction():
    groups = [3, 5, 8, 9], [7, 12, 13, 15, 20], [1, 30, 14]
    labels = [number for number, group in enumerate(groups) for _ in group]
    found = nt.compare_groups(sized(*np.concatenate(groups)), labels, by_size, 9)
    assert found["F"] == pytest.approx(welch(*groups))


def test_a_difference_in_size_is_said_or_removed():
    sizes = [10, 11, 12, 13, 14, 20, 22, 24, 26, 28]
    noise = np.random.default_rng(0).normal(0, 0.05, 10)
    value = dict(zip(sizes, np.log(sizes) + noise, strict=True))
    arguments = sized(*sizes), [*"aaaaabbbbb"], lambda G, H: abs(value[len(G)] - value[len(H)])
    plain = nt.compare_groups(*arguments, seed=1)
    assert plain["p"] < 0.05
    assert "12 to 24 nodes" in plain.attrs["cautions"][0]
    adjusted = nt.compare_groups(*arguments, seed=1, adjust_for_size=True)
    residuals = noise - np.polyval(np.polyfit(np.log(sizes), noise, 1), np.log(sizes))
    assert adjusted["F"] == pytest.approx(welch(residuals[:5], residuals[5:]))
    assert adjusted["p"] > 0.05
    assert not adjusted.attrs["cautions"]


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
