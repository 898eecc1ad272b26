from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import nxtrade as nt
from nxtrade.errors import NxtradeError
from nxtrade.studies.evaluation import Benchmark, perturb, robustness
from nxtrade.testing.strategies import networks

any_network = st.booleans().flatmap(lambda directed: networks(directed, weighted=True))
SMALL = Benchmark(("er", "geo", "sfba_sink"), [60], [0.08], 3)


def weights(G):
    return sorted(weight for *_, weight in G.edges(data="weight", default=1))


@given(any_network, st.floats(0, 1))
def test_deletion_removes_its_share(network, level):
    G, H = network.to_graph(), perturb(network, "deletion", level, 1).to_graph()
    assert list(H) == list(G)
    assert all(G.edges[edge] == H.edges[edge] for edge in H.edges)
    assert H.size() == G.size() - round(level * G.size())


@given(any_network, st.floats(0, 1))
def test_noise_moves_its_share_to_absent_places(network, level):
    G, H = network.to_graph(), perturb(network, "noise", level, 1).to_graph()
    assert list(H) == list(G)
    assert weights(H) == weights(G)
    moved = min(round(level * G.size()), nx.complement(G).size())
    assert nx.difference(H, G).size() == nx.difference(G, H).size() == moved


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_every_absent_place_is_as_likely(kind):
    G, rng = nx.path_graph(4, kind), np.random.default_rng(0)
    draws = (perturb(G, "noise", 1 / 3, rng).to_graph() for _ in range(300))
    places = Counter(edge for H in draws for edge in H.edges if edge not in G.edges)
    assert len(places) == nx.complement(G).size()
    assert chisquare(list(places.values())).pvalue > 0.01


def test_bands_run_from_the_clean_score_down_to_chance():
    bands = robustness(SMALL, distances=["dgcd13", "in_degree"], levels=[0.5, 1], n_jobs=1)
    assert bands.index.names == ["kind", "distance", "level"]
    assert len(bands) == 2 * 2 * 3
    clean = nt.evaluate(SMALL, distances="dgcd13")["aupr"].item()
    for kind in "noise", "deletion":
        assert bands.loc[kind, "dgcd13", 0].tolist() == [clean] * 3
    least, mean, most = bands.loc["noise", "dgcd13", 0.5]
    assert least < mean < most
    assert bands.loc["deletion", "dgcd13", 1].tolist() == [9 / 36] * 3
    again = robustness(SMALL, distances=["dgcd13", "in_degree"], levels=[0.5, 1], n_jobs=2)
    assert bands.equals(again)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repeats": 0}, "repeats is a whole number from 1"),
        ({"levels": [10]}, "at least 0 and at most 1"),
        ({"kinds": ["nois"]}, "Did you mean noise"),
        ({"kinds": "nois"}, "Did you mean noise"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(NxtradeError, match=message):
        robustness(SMALL, **options)


def test_a_missing_weight_stays_missing():
    G = nx.path_graph(5)
    nx.set_edge_attributes(G, {(0, 1): 2.0, (1, 2): 3.0}, "weight")
    weights = perturb(G, "noise", 0.5, seed=0).weights
    np.testing.assert_array_equal(np.sort(weights), [2, 2, 3, 3, *[np.nan] * 4])
