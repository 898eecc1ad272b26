import networkx as nx
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning


@pytest.mark.parametrize("model", ["er", "sfba_sink", "sfba_source", "sf_gd", "geo", "geo_gd"])
def test_a_generated_network_finds_its_model(model):
    ranking = nt.resemblance(nt.generate(model, 400, 2000, seed=7), copies=4)
    assert ranking.index[0] == model
    assert 0.5 < ranking["ratio"].iloc[0] < 2
    assert ranking["distance"].is_monotonic_increasing


def test_a_stranger_is_far_from_every_model(caplog):
    lattice = nx.grid_2d_graph(15, 15).to_directed()
    with caplog.at_level("INFO", "nxtrade"):
        ranking = nt.resemblance(lattice)
    assert ranking["ratio"].min() > 3
    assert not ranking["passes"].any()
    assert "resembles none" in caplog.text


@pytest.fixture
def seen():
    """Registers the distance "hub", and collects the networks that it is given."""
    networks = []

    @nt.registry.distances.register("hub")
    class Hub:
        def signature(self, network):
            networks.append(network.to_undirected())
            return network.in_degrees.max()

        def compare(self, first, second):
            return abs(first - second)

    yield networks
    nt.registry.distances.unregister("hub")


def test_the_columns(seen):
    G = nx.star_graph(30).to_directed()
    row = nt.resemblance(G, "hub", "sfba_sink", copies=2, n_jobs=1).iloc[0]
    assert row["distance"] == (row["min"] + row["max"]) / 2
    assert row["spread"] == row["max"] - row["min"] > 0  # both hubs are below the star's
    assert row["ratio"] == row["distance"] / row["spread"]


def test_an_undirected_graph_meets_networks_of_its_own_density(seen):
    nt.resemblance(nx.gnm_random_graph(60, 1200, 1), "hub", ["er", "geo"], copies=3)
    assert [each.n_links for each in seen] == pytest.approx([1200] * 7, rel=0.03)


def test_a_model_keeps_its_row_among_others_and_on_any_cores():
    G = nt.generate("geo", 60, 200, seed=1)
    alone = nt.resemblance(G, models="sf_gd", copies=3, n_jobs=1)
    assert alone.equals(nt.resemblance(G, copies=3, n_jobs=2).loc[["sf_gd"]])


def test_models_that_cannot_be_so_dense_are_left_out():
    G = nt.generate("er", 20, 300, seed=1)
    with pytest.warns(NxtradeWarning, match="Left out sfba_sink.*0 to 190 arcs"):
        assert list(nt.resemblance(G, copies=2).index) == ["er"]
    with pytest.raises(InputError, match="0 to 190 arcs"):
        nt.resemblance(G, models="geo")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"copies": 1}, "copies is a whole number from 2 up"),
        ({"distance": "jaccard"}, "matches nodes by name"),
        ({"models": []}, "Name a model"),
        ({"G": nx.empty_graph(4)}, "no links"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        nt.resemblance(**{"G": nx.path_graph(5), **options})
