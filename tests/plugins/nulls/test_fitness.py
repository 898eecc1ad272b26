import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.optimize import brentq
from scipy.special import expit, xlogy

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.testing import graphs


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_network_is_predicted_from_an_attribute_and_a_link_count(kind):
    gdp = pd.Series(np.geomspace(1e6, 1e13, 20), [f"c{i}" for i in range(20)])
    ensemble = nt.fit(nx.empty_graph(gdp.index, kind), "fitness", fitness=gdp[::-1], links=70)

    def p(log_z):
        return expit(log_z + np.log(np.outer(gdp, gdp))) * (1 - np.eye(20))

    n_arcs = 70 if kind is nx.DiGraph else 140
    assert np.allclose(ensemble.probabilities(), p(brentq(lambda x: p(x).sum() - n_arcs, -99, 0)))
    assert np.mean([ensemble.sample(seed).size() for seed in range(50)]) == pytest.approx(70, abs=3)


@given(graphs())
@pytest.mark.parametrize("model", ["fitness", "random_graph", "chung_lu"])
def test_the_likelihood_is_that_of_independent_coins(model, G):
    keywords = {"fitness": np.arange(len(G)) % 3 + 1} if model == "fitness" else {}
    ensemble = nt.fit(G, model, **keywords)
    a, p = nx.to_numpy_array(G), ensemble.probabilities().to_numpy()
    literal = np.sum(xlogy(a, p) + xlogy(1 - a, 1 - p)) / (1 if G.is_directed() else 2)
    assert ensemble.log_likelihood == pytest.approx(literal, abs=1e-7)


@given(graphs(min_nodes=2))
def test_the_random_graph_has_the_density_everywhere(G):
    expected = nx.density(G) * (1 - np.eye(len(G)))
    assert np.allclose(nt.fit(G, "random_graph").probabilities(), expected)


@given(graphs())
def test_chung_lu_is_the_capped_product_of_the_degrees(G):
    a, ensemble = nx.to_numpy_array(G), nt.fit(G, "chung_lu")
    product = np.outer(a.sum(axis=1), a.sum(axis=0)) / max(a.sum(), 1) * (1 - np.eye(len(G)))
    assert np.allclose(ensemble.probabilities(), np.minimum(product, 1))
    share = np.sum(product > 1) / max(len(G) * (len(G) - 1), 1)
    assert ensemble.details["capped_share"] == pytest.approx(share)


def test_chung_lu_caps_a_seventh_of_the_pairs_of_world_trade(dots_2002):
    assert round(nt.fit(dots_2002, "chung_lu").details["capped_share"], 2) == 0.14


def test_a_node_may_have_one_fitness_as_a_source_and_another_as_a_target():
    out, into = np.array([[0, 1, 2, 9], [5, 0, 1, 3]])
    ensemble = nt.fit(nx.empty_graph(4, nx.DiGraph), "fitness", fitness=(out, into), links=4)
    p, products = ensemble.probabilities().to_numpy(), np.outer(out, into) * (1 - np.eye(4))
    assert p.sum() == pytest.approx(4)
    assert np.allclose(p / (1 - p), products * p[1, 2] / (1 - p[1, 2]))


def test_a_node_without_fitness_never_links():
    ensemble = nt.fit(nx.path_graph(5), "fitness", fitness=[0, 1, 2, 3, 4])
    assert not ensemble.probabilities()[0].any()
    assert ensemble.log_likelihood == -math.inf


def test_gdp_predicts_who_trades(shared):
    table = pd.read_csv(shared / "data/trade/gravity_2006.csv.gz", keep_default_na=False)
    G = nx.from_pandas_edgelist(table[table.value > 0], "exporter", "importer", None, nx.DiGraph)
    countries = nx.create_empty_copy(G)
    nx.set_node_attributes(countries, table.groupby("exporter").gdp_exporter.first(), "gdp")
    p = nt.fit(countries, "fitness", fitness="gdp", links=G.size()).probabilities()
    assert p.sum(axis=1).corr(pd.Series(dict(G.out_degree))) > 0.8


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs fitness="),
        ({"fitness": "gdp"}, "No finite attribute 'gdp'"),
        ({"fitness": {0: 1, 1: 1}}, "1 of the nodes: 2"),
        ({"fitness": [1, -1, 1]}, "negative"),
        ({"fitness": [1, 1, 1], "links": 4}, "between 0 and 3"),
        ({"fitness": [1, 1, 1], "links": "many"}, "between 0 and 3"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(InputError, match=message):
        nt.fit(nx.path_graph(3), "fitness", **given)
