import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from sklearn.metrics import roc_auc_score

import nxtrade as nt
from nxtrade.errors import InputError, UnsupportedError
from nxtrade.testing import graphs

OUT, IN = {"A": 6, "B": 3, "C": 1}, {"A": 2, "B": 4, "C": 4}


def totals_of(G):
    return [pd.Series(dict(side(weight="weight"))) for side in (G.out_degree, G.in_degree)]


@pytest.mark.slow
@given(graphs(directed=True, weighted=True))
def test_any_real_totals_are_met(G):
    network = nt.Network.from_graph(G)
    assume(network.n_links)
    w = network.to_matrix(weighted=True)
    out, into = (dict(zip(G, w.sum(axis=axis), strict=True)) for axis in (1, 0))
    ensemble = nt.reconstruct(out, into, network.n_links)
    means = ensemble.expected_weights().to_numpy()
    assert np.allclose([means.sum(axis=1), means.sum(axis=0)], [w.sum(axis=1), w.sum(axis=0)])
    assert ensemble.probabilities().sum().sum() == pytest.approx(network.n_links)


def test_the_odds_follow_the_totals():
    p = nt.reconstruct(OUT, IN, 4).probabilities().to_numpy()
    z = (p / (1 - p) / np.outer([*OUT.values()], [*IN.values()]))[~np.eye(3, dtype=bool)]
    assert np.allclose(z, z[0])


def test_nodes_are_matched_by_label_and_may_be_on_one_side():
    ensemble = nt.reconstruct(pd.Series({"b": 1, "a": 3}), pd.Series({"c": 2, "b": 2}), 2.5)
    assert ensemble.expected_weights().stack().loc[lambda w: w > 0].round(6).to_dict() == {
        ("b", "c"): 1,
        ("a", "b"): 2,
        ("a", "c"): 1,
    }


def test_a_known_network_is_set_beside_the_draws():
    ensemble = nt.reconstruct(OUT, IN, 4)
    G = ensemble.sample(seed=1)
    assert list(G) == ["A", "B", "C"]
    table = nt.compare(G, ensemble, "out_strength", samples=400, seed=1)
    assert np.allclose(table.expected, [6, 3, 1])
    assert np.allclose(table["mean"], table.expected, rtol=0.3)
    assert len(nt.compare_links(G, ensemble)) == 6
    with pytest.raises(UnsupportedError, match="no chain"):
        ensemble.sample(exact=True)


@pytest.mark.parametrize(
    ("out", "into", "links", "why"),
    [
        (OUT, {**IN, "C": 5}, 4, "sum to 10 and in-totals that sum to 11"),
        (OUT, {"A": 5, "B": 4, "C": 1}, 4, "'A' sends 6, but the other nodes receive only 5"),
        ({**OUT, "C": -1}, IN, 4, "negative, as that of 'C'"),
        ({**OUT, "C": np.nan}, IN, 4, "No finite total for 1 of the nodes: 'C'"),
        (OUT, IN, 2, "each of the 3 nodes"),
        (OUT, IN, 7, "between 0 and 6"),
        (OUT, {"A": 4, "B": 4, "C": 2}, 5, "between 0 and 4"),
        (OUT, IN, "4", "links is a number"),
        ({}, {}, 0, "All totals are 0"),
        ([6, 3, 1], IN, 4, "Series or a dict"),
        (pd.Series([1, 2], ["A", "A"]), IN, 4, "'A' more than once"),
    ],
)
def test_totals_that_no_network_has_are_refused_with_the_reason(out, into, links, why):
    with pytest.raises(InputError, match=why):
        nt.reconstruct(out, into, links)


def test_world_trade(dots_2002):
    ensemble = nt.reconstruct(*totals_of(dots_2002), dots_2002.size())
    pairs = ~np.eye(len(dots_2002), dtype=bool)
    p = ensemble.probabilities().to_numpy()[pairs]
    real = nx.to_numpy_array(dots_2002, weight=None)[pairs]
    assert p @ real / p.sum() == pytest.approx(0.788, abs=5e-4)
    assert roc_auc_score(real, p) == pytest.approx(0.870, abs=5e-4)
    assert ensemble.expected_weights().loc["CHN", "USA"] == pytest.approx(1.0162e11, rel=1e-4)
