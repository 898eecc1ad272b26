"""Every binary model on networks with two modes, unknown pairs or blocks."""

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import xlogy

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.kit import Groups, Network
from nxtrade_nulls import boundary, odds

pytestmark = pytest.mark.filterwarnings("error")


def random_network(rng, n, directed, spread=None):
    """Degrees from even to nearly nested, with closed pairs of groups, one way only too."""
    out, into = rng.normal(size=(2, n)) * (spread or rng.choice([0.3, 1, 3, 10]))
    a = rng.logistic(size=(n, n)) < out[:, None] + into
    groups = Groups(rng.integers(3, size=n), rng.random((3, 3)) < 0.75)
    if not directed:
        a, groups = np.triu(a) | np.triu(a).T, groups.undirected()
    return Network.from_matrix(a, directed).closing(groups)


def networks(count, sizes, directed=None):
    rng = np.random.default_rng(0)
    for index in range(count):
        yield random_network(
            rng, rng.choice(sizes), index % 2 == 0 if directed is None else directed
        )


def tables(network):
    nodes = np.arange(network.n_nodes)
    is_open = network.pair_groups.are_open(nodes[:, None], nodes) & (nodes[:, None] != nodes)
    return network.to_matrix().toarray(), is_open


def coins(a, p, directed):
    return np.sum(xlogy(a, p) + xlogy(1 - a, 1 - p)) / (1 if directed else 2)


def forced(network, blocks):
    """The pairs that a linear program cannot move, given the degrees and the blocks' links."""
    a, is_open = tables(network)
    (i, j), n = np.nonzero(is_open), network.n_nodes
    sums = np.hstack([np.eye(n)[i], np.eye(n)[j], np.eye(n * n)[blocks[i] * n + blocks[j]]]).T
    pinned = np.ones((n, n), bool)
    for at, pair in enumerate(zip(i, j, strict=True)):
        away = np.eye(len(i))[at] * (2 * a[pair] - 1)
        furthest = linprog(away, A_eq=sums, b_eq=sums @ a[i, j], bounds=(0, 1)).x[at]
        pinned[pair] = abs(furthest - a[pair]) < 1e-9
    return pinned


@pytest.mark.parametrize("few_classes", [0, 400])
def test_degrees_are_kept_on_the_open_pairs(monkeypatch, few_classes):
    monkeypatch.setattr(boundary, "_FEW_CLASSES", few_classes)
    for network in networks(60, [1, 2, 5, 12, 40]):
        (a, is_open), ensemble = tables(network), nt.fit(network)
        p = ensemble.probabilities().to_numpy()
        assert not p[~is_open].any()
        assert np.abs([(p - a).sum(axis=0), (p - a).sum(axis=1)]).max() <= 1e-8
        assert ensemble.log_likelihood == pytest.approx(coins(a, p, network.directed), abs=1e-6)


def test_blocks_keep_their_links_too():
    for network in networks(60, [1, 2, 5, 12, 40]):
        blocks = np.arange(network.n_nodes) % 3
        (a, is_open), ensemble = tables(network), nt.fit(network, blocks=blocks)
        p, members = ensemble.probabilities().to_numpy(), np.eye(3)[blocks]
        assert not p[~is_open].any()
        assert np.abs([(p - a).sum(axis=0), (p - a).sum(axis=1)]).max() <= 1e-8
        assert np.abs(members.T @ (p - a) @ members).max() <= 1e-7
        assert ensemble.log_likelihood == pytest.approx(coins(a, p, network.directed), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("n_blocks", [1, 2])
def test_just_the_pairs_that_a_linear_program_pins_are_forced(n_blocks):
    for network in networks(30, [5, 6, 7]):
        blocks = np.arange(network.n_nodes) % n_blocks
        p = nt.fit(network, blocks=blocks if n_blocks > 1 else None).probabilities().to_numpy()
        assert np.array_equal(p == tables(network)[0], forced(network, blocks))


@pytest.mark.parametrize("directed", [True, False])
def test_blocks_equal_covariates_that_mark_them(directed):
    network, blocks = random_network(np.random.default_rng(1), 40, directed, 0.5), np.arange(40) % 2
    ours = nt.fit(network, blocks=blocks)
    theirs = nt.fit(network, covariates=np.outer(blocks, blocks))
    assert np.allclose(ours.probabilities(), theirs.probabilities())
    assert ours.aic == pytest.approx(theirs.aic)
    assert nt.fit(network, blocks=["one"] * 40).aic == pytest.approx(nt.fit(network).aic)


def test_blocks_and_covariates_are_kept_together():
    rng = np.random.default_rng(2)
    network, blocks = random_network(rng, 40, True, 1), np.arange(40) % 3
    z, (a, is_open) = rng.normal(size=(40, 40)), tables(network)
    given = {"blocks": blocks, "covariates": np.where(is_open, z, np.nan)}
    miss, members = nt.fit(network, **given).probabilities().to_numpy() - a, np.eye(3)[blocks]
    sums = (
        *miss.sum(axis=0),
        *miss.sum(axis=1),
        np.sum(miss * z),
        *(members.T @ miss @ members).flat,
    )
    assert np.allclose(sums, 0, atol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["rcm", "p1"])
def test_mutual_pairs_are_kept_on_the_open_pairs(model):
    for network in networks(50, [1, 2, 5, 12, 40], directed=True):
        (a, is_open), ensemble = tables(network), nt.fit(network, model)
        p, mutual = map(ensemble.expectation().by_node, ["arc", "mutual"])
        assert not p[~is_open].any()
        assert np.abs([(p - a).sum(axis=0), (p - a).sum(axis=1)]).max() <= 1e-8
        assert np.abs((mutual - a * a.T).sum(axis=1 if model == "rcm" else None)).max() <= 1e-7
        states = [1 - p - p.T + mutual, p - mutual, p.T - mutual, mutual]
        chances = np.choose((a + 2 * a.T).astype(int), states)
        assert ensemble.log_likelihood == pytest.approx(np.log(chances).sum() / 2, abs=1e-5)


@pytest.mark.parametrize("model", ["fitness", "random_graph", "chung_lu"])
def test_the_other_models_spread_links_over_the_open_pairs(model):
    for network in networks(30, [2, 5, 12]):
        given = {"fitness": 1 + np.arange(network.n_nodes) % 4} if model == "fitness" else {}
        (a, is_open), ensemble = tables(network), nt.fit(network, model, **given)
        p = ensemble.probabilities().to_numpy()
        assert not p[~is_open].any()
        assert model == "chung_lu" or p.sum() == pytest.approx(a.sum())
        assert ensemble.log_likelihood == pytest.approx(coins(a, p, network.directed), abs=1e-6)


@pytest.mark.parametrize(
    ("model", "directed"), [("ubcm", False), ("dbcm", True), ("rcm", True), ("p1", True)]
)
def test_sparse_draws_follow_the_probabilities(monkeypatch, model, directed):
    for module in "odds", "reciprocal":
        monkeypatch.setattr(f"nxtrade_nulls.{module}.is_dense", lambda *_: False)
    assert not odds.is_dense(1, 1)
    rng, draws = np.random.default_rng(3), 300
    given = {"blocks": np.arange(14) % 5} if model.endswith("bcm") else {}
    ensemble = nt.fit(random_network(rng, 14, directed, 1), model, **given)
    p = ensemble.probabilities().to_numpy()
    share = np.mean([ensemble.draw(rng).to_matrix().toarray() for _ in range(draws)], axis=0)
    assert np.all(np.abs(share - p) <= 5 * np.sqrt(p * (1 - p) / draws) + (p % 1 > 0) / draws)


def test_a_two_mode_graph_links_only_its_sides():
    B = nx.davis_southern_women_graph()
    B.add_node("everyone came", bipartite=1)
    B.add_edges_from((woman, "everyone came") for woman in B.graph["top"])
    p = nt.fit(B, "bicm").probabilities()
    assert not p.loc[B.graph["top"], B.graph["top"]].any(axis=None)
    assert (p.loc[B.graph["top"], "everyone came"] == 1).all()
    assert np.allclose(p.sum(), [degree for _, degree in B.degree])
    assert np.allclose(nt.fit(nx.create_empty_copy(B), degrees=B.degree).probabilities(), p)
    with pytest.raises(InputError, match="between the sides"):
        nt.fit(B, degrees=dict.fromkeys(B, 3))


def test_chung_lu_divides_by_the_links_of_a_two_mode_graph():
    B = nx.davis_southern_women_graph()
    p = nt.fit(B, "chung_lu").probabilities().loc["Flora Price", "E1"]
    assert p == pytest.approx(B.degree["Flora Price"] * B.degree["E1"] / B.size())


@pytest.mark.parametrize("directed", [True, False])
def test_any_list_of_pairs_can_be_closed(directed):
    rng = np.random.default_rng(4)
    for _ in range(100):
        kinds = rng.integers(4, size=8)
        hidden = (rng.random((4, 4)) < 0.3)[np.ix_(kinds, kinds)] | (rng.random((8, 8)) < 0.02)
        hidden = (hidden if directed else hidden | hidden.T) & ~np.eye(8, dtype=bool)
        G = nx.complete_graph(8, nx.DiGraph if directed else nx.Graph)
        network = nt.fit(G, "random_graph", unobserved=np.argwhere(hidden).tolist()).network
        assert np.array_equal(tables(network)[1], ~hidden & ~np.eye(8, dtype=bool))


@pytest.mark.slow
def test_every_year_of_world_trade_fits_with_its_unknown_pairs(shared):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz")
    for _, rows in flows.groupby("year"):
        network = Network.from_graph(nt.trade_network(rows))
        a, is_open = tables(network)
        for model in "dbcm", "p1", "rcm":
            p = nt.fit(network, model).probabilities().to_numpy()
            assert not p[~is_open].any()
            assert np.abs([(p - a).sum(axis=0), (p - a).sum(axis=1)]).max() <= 1e-8
