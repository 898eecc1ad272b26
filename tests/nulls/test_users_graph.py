"""A user's function, as a statistic or as a model."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*samples are too few")

KARATE = nx.karate_club_graph()
SIGNED = KARATE.copy()
nx.set_edge_attributes(SIGNED, -1, "sign")


def compare(G, function, model=None, **options):
    return nt.compare(G, model, function, 20, 1, n_jobs=1, **options).droplevel("statistic")


def weighted_clustering(G):
    return nx.average_clustering(G, weight="weight")


def test_a_function_that_reads_weights_sees_them_and_gets_a_model_of_weights():
    G = nx.les_miserables_graph()
    table = nt.compare(G, None, [weighted_clustering, nx.transitivity], 20, 1, n_jobs=1)
    assert table["observed"].tolist() == pytest.approx([weighted_clustering(G), nx.transitivity(G)])
    assert table.attrs["model"] == "lognormal"
    assert (table["std"] > 0).all()  # the other function gets samples whose links move


@pytest.mark.parametrize(
    "function",
    [
        weighted_clustering,
        nx.pagerank,
        lambda G: G[0][1]["weight"],
        lambda G: sum(w for *_, w in G.edges(data="weight") if isinstance(w, int | float)),
    ],
)
def test_with_a_binary_model_named_a_function_that_reads_weights_is_a_question(function):
    with pytest.raises(InputError, match=r"reads weights.*lognormal.*weight=None"):
        compare(KARATE, function, "ubcm")


def test_a_function_whose_value_ignores_the_weights_that_it_reads_gets_the_binary_model():
    assert compare(KARATE, lambda G: nt.statistic(G, "clustering")).attrs["model"] == "ubcm"


def test_weights_can_be_ignored_and_weights_of_one_are_none():
    assert compare(KARATE, lambda G: G.size("weight"), weight=None)["mean"].item() == 78
    ones = nx.Graph((u, v, {"weight": 1}) for u, v in KARATE.edges)
    table = compare(ones, lambda G: sum(G[u][v]["weight"] for u, v in G.edges))
    assert (table.attrs["model"], table["mean"].item()) == ("ubcm", 78)


def test_observed_is_the_value_on_the_users_graph_or_an_error():
    looped = nx.Graph([*KARATE.edges, (0, 0)])
    assert compare(looped, nx.number_of_edges).loc[:, ["observed", "mean"]].eq(79).all(axis=None)
    parallel = nx.MultiGraph([*KARATE.edges, (0, 1)])
    with pytest.raises(InputError, match="parallel edges"):
        compare(parallel, nx.number_of_edges)
    assert compare(parallel, nx.diameter, "rewiring", swaps=1)["observed"].item() == 5
    valued = KARATE.copy()
    nx.set_edge_attributes(valued, 2, "value")
    with pytest.raises(InputError, match="edge attribute 'weight'"):
        compare(valued, lambda G: G.size("weight"), weight="value")


@pytest.mark.slow
def test_under_a_model_of_weights_both_have_them_under_the_users_name():
    G = nx.Graph((u, v, {"value": w}) for u, v, w in KARATE.edges(data="weight"))
    row = compare(G, lambda H: H.size("value"), "uecm", weight="value").iloc[0]
    assert row["observed"] == 231
    assert row["mean"] == pytest.approx(231, rel=0.15)


def test_statistic_hands_over_a_copy_with_all_attributes():
    def spoil(G):
        total = G.size("sign") + G.size("weight") + len(G.graph["name"])
        G.clear()
        return total

    assert nt.statistic(SIGNED, spoil) == {"spoil": -78 + 231 + len(KARATE.name)}
    assert SIGNED.size() == 78


@pytest.mark.parametrize(
    "function",
    [
        lambda G: G.size("sign"),
        lambda G: G.copy().size("sign"),
        lambda G: G.to_directed().size("sign"),
        lambda G: len(nx.get_edge_attributes(G, "sign")),
        lambda G: sum(data.get("sign") is None for *_, data in G.edges(data=True)),
        lambda G: sum(G[u][v]["sign"] == -1 for u, v in G.edges),
        lambda G: nx.to_numpy_array(G, weight="sign").sum(),
    ],
)
def test_reading_another_edge_attribute_is_an_error(function):
    with pytest.raises(InputError, match="edge attribute 'sign'"):
        compare(SIGNED, function)


def test_an_edge_attribute_that_is_not_read_does_no_harm():
    def function(G):
        return nx.transitivity(nx.Graph(G.to_directed().copy())) + len(G.graph["name"])

    assert compare(SIGNED, function).equals(compare(KARATE, function))


def test_a_missing_key_counts_as_zero_on_either_side():
    table = compare(KARATE, lambda G: Counter(k for _, k in G.degree), exact=False)
    assert len(table) < 30  # the keys are degrees, although they equal nodes
    assert table["observed"].sum() == 34
    assert table["mean"].sum() == pytest.approx(34)
    assert table["observed"][7] == 0 < table["mean"][7]


def test_nan_means_undefined():
    def diameter(G):
        return nx.diameter(G) if nx.is_connected(G) else np.nan

    assert compare(nx.cycle_graph(9), diameter)["mean"].item() == 4


def test_a_function_that_fails_on_samples_gets_the_cause_and_the_cure():
    with pytest.raises(InputError, match=r"not connected.*return NaN"):
        compare(nx.cycle_graph(30), nx.average_shortest_path_length)


def test_a_models_shuffle_of_node_attributes_stands():
    def shuffle_clubs(G, rng):
        clubs = rng.permutation([club for _, club in G.nodes(data="club")])
        nx.set_node_attributes(G, dict(zip(G, clubs, strict=True)), "club")
        return G

    def mixing(G):
        return nx.attribute_assortativity_coefficient(G, "club")

    row = compare(KARATE, mixing, shuffle_clubs).iloc[0]
    assert row["observed"] > 0.7
    assert abs(row["mean"]) < 0.15


def test_a_function_as_the_model_is_weighted_if_its_graphs_are():
    def swap(G, rng, swaps=10):
        return nx.double_edge_swap(G, swaps, seed=int(rng.integers(100)))

    assert not nt.fit(KARATE, swap, swaps=3).entry.weighted
    assert nt.fit(KARATE, lambda G, rng: G).entry.weighted
    with pytest.raises(InputError, match="It takes: swaps"):
        nt.fit(KARATE, swap, swap=3)
    with pytest.raises(InputError, match="return its graph"):
        nt.fit(KARATE, lambda G, rng: None)


def test_a_data_frame_gives_a_value_for_each_row_and_column():
    def function(G):
        return pd.DataFrame({"degree": dict(G.degree), "triangles": nx.triangles(G)})

    table = compare(KARATE, function)
    assert table["observed"].to_dict() == function(KARATE).stack().to_dict()
    assert table["std"].to_dict()[0, "degree"] == 0 < table["std"].to_dict()[0, "triangles"]


@pytest.mark.parametrize("result", [np.ones(3), "text", {0: "text"}, {0: [1, 2]}, None])
def test_a_result_that_is_not_numbers_is_an_error(result):
    with pytest.raises(InputError, match="must give"):
        compare(KARATE, lambda G: result)
