from collections import Counter
from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.studies import evaluation
from nxtrade.studies.evaluation import Benchmark, score

LABELS = ["er", "sf_gd", "geo"] * 4
GRAPHS = {f"g{at}": nt.generate(model, 20, 40, seed=at) for at, model in enumerate(LABELS)}


def test_scores_and_curves_follow_their_definitions():
    within, between = [], []
    for (G, ours), (H, theirs) in combinations(zip(GRAPHS.values(), LABELS, strict=True), 2):
        (within if ours == theirs else between).append(nt.distance(G, H, "dgcd13"))
    precisions = [
        found / (found + sum(other <= threshold for other in between))
        for found, threshold in enumerate(sorted(within), 1)
    ]
    auc = np.mean([near < far for near, far in product(within, between)])

    found = evaluation.run(GRAPHS, LABELS, "dgcd13")
    assert 0.5 < auc < 1
    assert found.scores.loc["dgcd13", ["aupr", "auc"]].tolist() == pytest.approx(
        [np.mean(precisions), auc]
    )
    assert found.chance == 18 / 66
    curve = found.curves.set_index(found.curves["recall"].round(3))["precision"]
    assert curve[[0.005, 0.5, 1]].tolist() == pytest.approx([precisions[at] for at in (0, 8, 17)])


@given(st.lists(st.integers(0, 4), min_size=15, max_size=15), st.permutations([0, 0, 0, 1, 1, 2]))
def test_scores_equal_scikit_learns_under_ties(values, classes):
    positives = [first == second for first, second in combinations(classes, 2)]
    expected = [
        area(positives, -np.array(values)) for area in (average_precision_score, roc_auc_score)
    ]
    found = score(np.array(classes), {"any": np.array(values)})
    assert found.loc["any"].tolist() == pytest.approx(expected)


def test_labels_go_by_name_where_both_have_names():
    expected = nt.evaluate(list(GRAPHS.values()), LABELS, "gcd4")
    series = pd.Series(LABELS, list(GRAPHS))
    for graphs, labels in [
        (GRAPHS, series.sort_values()),
        (GRAPHS, series.sort_values().to_dict()),
        (GRAPHS, pd.Series(LABELS)),
        (GRAPHS.values(), series),
        (dict(enumerate(GRAPHS.values())), pd.Series(LABELS).sort_values()),
    ]:
        assert nt.evaluate(graphs, labels, "gcd4").equals(expected)


def test_by_default_all_structural_distances_that_take_the_graphs():
    names = {*nt.evaluate([G.to_undirected() for G in GRAPHS.values()], LABELS).index}
    assert names >= {"gcd11", "spectral"}
    assert not names & {"dgcd13", "jaccard"}


def test_the_benchmark_is_the_papers():
    recipes = Benchmark().recipes(seed=0).values()
    sizes = Counter((each.n_nodes, each.n_links) for each in recipes)
    arcs = {500: (1247, 2495), 1000: (4995, 9990), 2000: (19990, 39980)}
    assert sizes == {(n, m): 60 for n in arcs for m in arcs[n]}
    assert len({tuple(each.seed.generate_state(2)) for each in recipes}) == 360


def test_a_benchmark_is_seeded_and_states_its_settings():
    small = Benchmark(sizes=[40], densities=[0.1], copies=2)
    found = evaluation.run(small, distances="dgcd13", n_jobs=1)
    assert found.scores.equals(nt.evaluate(small, distances="dgcd13", n_jobs=2))
    assert not found.scores.equals(nt.evaluate(small, distances="dgcd13", seed=1))
    assert "(40) nodes × (10%) density" in repr(found)
    assert "probability 0.5" in repr(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((GRAPHS,), "Give the graphs' labels"),
        ((GRAPHS, LABELS[1:]), "12 graphs but 11 labels"),
        ((GRAPHS, {"g0": "a"}), "'g1' needs a label"),
        ((GRAPHS, [np.nan] * 12), "'g0' needs a label"),
        ((GRAPHS, ["a"] * 12), "at least two labels"),
        ((GRAPHS, range(12)), "share one"),
        ((GRAPHS, LABELS, []), "Name a distance"),
        ((None, LABELS), "labelled by model"),
        ((Benchmark(densities=[5]),), "between 0 and 1"),
        (([nx.path_graph(3)] * 3, [0, 0, 1], "drgf"), "for directed graphs"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message):
        nt.evaluate(*arguments)
