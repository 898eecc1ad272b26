import itertools

import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.distances import layers
from nxtrade.errors import GraphKindError, InputError, LimitError, NxtradeWarning


def random_layers(directed):
    """Three layers on different nodes, which they list in different orders."""
    rng, found = np.random.default_rng(0), {}
    for name, n in {"a": 20, "b": 24, "c": 17}.items():
        G = nx.gnp_random_graph(n, 0.3, n, directed)
        found[name] = nx.relabel_nodes(G, dict(enumerate(rng.permutation(26)[:n].tolist())))
    return found


@pytest.mark.parametrize("directed", [True, False])
def test_columns_agree_with_networkx_and_with_independent_samples(directed):
    graphs = random_layers(directed)
    table = nt.layer_overlap(graphs, 399, seed=0)
    assert list(table.index) == list(itertools.combinations("abc", 2))
    fits = {name: nt.fit(G) for name, G in graphs.items()}
    drawn = {
        name: [fits[name].sample(s + 100 * ord(name), True) for s in range(80)] for name in fits
    }
    for (a, b), row in table.iterrows():
        assert row["observed"] == nx.intersection(graphs[a], graphs[b]).size()
        chance = [sum(H.has_edge(*e) for e in G.edges) for G in drawn[a] for H in drawn[b][:20]]
        assert row["mean"] == pytest.approx(np.mean(chance), abs=0.3 * np.std(chance))
        assert row["std"] == pytest.approx(np.std(chance), rel=0.15)
        smaller = min(graphs[a].size(), graphs[b].size())
        assert row["excess"] * (smaller - row["mean"]) == pytest.approx(row["z"] * row["std"])


def test_shared_and_avoided_links_are_found_and_independent_ones_are_not():
    G, other = (nx.gnp_random_graph(25, 0.4, seed, True) for seed in (1, 2))
    graphs = {"G": G, "copy": G.copy(), "complement": nx.complement(G), "other": other}
    table = nt.layer_overlap(graphs, seed=0)
    assert table.loc[("G", "copy"), "excess"] == 1
    assert table.loc[("G", "complement"), "excess"] < 0
    assert list(table["q"] < 0.05) == ["other" not in pair for pair in table.index]


def test_links_where_the_other_layer_is_unknown_are_no_departure():
    G, H = (nx.gnp_random_graph(24, 0.5, seed, True) for seed in (1, 2))
    # Degrees would absorb most of one block of unknown pairs, but they cannot absorb two.
    blocks = [(i, j) for i, j in itertools.permutations(range(24), 2) if i // 12 == j // 12]
    G.remove_edges_from(blocks)
    H.add_edges_from(blocks)
    assert nt.layer_overlap([G, H], seed=0)["p"].item() <= 0.01
    masked = nt.fit(G, unobserved=blocks).network
    assert nt.layer_overlap([masked, H], seed=0)["p"].item() > 0.05


def test_two_mode_and_empty_layers():
    B = nx.davis_southern_women_graph()
    table = nt.layer_overlap([B, B, nx.create_empty_copy(B)], seed=0)
    assert table["observed"].tolist() == [89, 0, 0]
    assert table["p"].iloc[0] <= 0.01
    assert table["p"].tolist()[1:] == [1, 1]


def test_a_lone_pair_is_found_by_a_fitted_tail_or_gets_a_caution():
    graphs = [nx.gnp_random_graph(30, 0.3, seed) for seed in (0, 0, 1, 2)]
    assert list(nt.layer_overlap(graphs, 99, seed=0)["q"] < 0.05) == [True] + [False] * 5
    with pytest.warns(NxtradeWarning, match="Draw 240"):
        assert nt.layer_overlap(graphs, 49, seed=0).attrs["cautions"]


def test_bad_input_is_refused(monkeypatch):
    G = nx.path_graph(5)
    with pytest.raises(InputError, match="at least two"):
        nt.layer_overlap([G])
    with pytest.raises(GraphKindError):
        nt.layer_overlap([G, G.to_directed()])
    with pytest.raises(InputError, match="share a node"):
        nt.layer_overlap([G, nx.relabel_nodes(G, str)])
    with pytest.raises(InputError, match="binary"):
        nt.layer_overlap([G, G], model="lognormal")
    monkeypatch.setattr(layers, "MOST_LAYERS", 2)
    with pytest.raises(LimitError):
        nt.layer_overlap([G, G, G])


def test_reference_for_machinery_and_electronics(shared):
    flows = nt.read_flows(shared / "data/trade/comtrade_2003_hs2.csv.gz")
    graphs = [nt.trade_network(flows, product=code, as_reported=True) for code in ("84", "85")]
    row = nt.layer_overlap(graphs, seed=0).iloc[0]
    assert row["observed"] == 14_455
    assert row["mean"] == pytest.approx(12_217, abs=8)
    assert row["std"] == pytest.approx(29, rel=0.15)


@pytest.mark.parametrize(
    "options",
    [{"blocks": list("aabb")}, {"covariates": np.eye(4)}, {"covariates": {"z": np.eye(4)}}],
)
def test_values_by_position_need_one_order_of_the_nodes(options):
    graphs = {1: nx.path_graph(4), 2: nx.path_graph([2, 0, 3, 1])}
    for function in nt.layer_overlap, nt.community_changes:
        with pytest.raises(InputError, match="labels"):
            function(graphs, **options)


def test_a_model_that_doubts_its_test_says_why_there_is_no_p(monkeypatch):
    monkeypatch.setattr(nt.Ensemble, "doubt", lambda self, links_only: "The chain is stuck.")
    with pytest.warns(NxtradeWarning, match="no verdict here. The chain is stuck"):
        table = nt.layer_overlap([nx.karate_club_graph()] * 2, 9, seed=0, n_jobs=2)
    assert table["p"].isna().all()
    assert len(table.attrs["cautions"]) == 1
