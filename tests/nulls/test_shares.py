"""`explain`, against its definitions, a literal cross-validation, and made-up causes."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, xlogy

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning
from nxtrade.nulls import shares

KINDS = "directed", "undirected", "two-mode", "unknown pairs"


def simulated(kind, n=90, density=-0.5, pull=1.5, seed=0):
    """Links and weights that follow sizes, a distance and four groups. Returns them too."""
    rng = np.random.default_rng(seed)
    size, place, group = rng.normal(0, 0.8, n), rng.random(n), rng.integers(4, size=n)
    distance = np.abs(place[:, None] - place)
    logs = size[:, None] + size + pull * ((group[:, None] == group) - 2 * distance)
    A = (rng.random((n, n)) < expit(logs + density)) * np.exp(logs + rng.normal(0, 1, (n, n)))
    np.fill_diagonal(A, 0)
    side = np.arange(n) % 2
    if kind == "two-mode":
        A *= side[:, None] != side
    directed = kind in ("directed", "unknown pairs")
    G = nx.DiGraph(A) if directed else nx.Graph(np.triu(A) + np.triu(A).T)
    if kind == "two-mode":
        nx.set_node_attributes(G, dict(enumerate(side.tolist())), "bipartite")
    if kind == "unknown pairs":
        distance[:20, :30] = np.nan
    return G, distance, group


def indicators(labels):
    return pd.get_dummies(pd.Series(list(labels))).to_numpy(float)


def weight_design(network):
    sources, targets, weights = network.links()
    ends = [np.eye(network.n_nodes)[end] for end in (sources, targets)]
    return sources, targets, np.log(weights), np.hstack(ends) if network.directed else sum(ends)


def adjusted_r2(design, values):
    solution, _, rank, _ = np.linalg.lstsq(design, values)
    squares = np.square(values - design @ solution).sum()
    return 1 - squares / (len(values) - rank) / values.var(ddof=1)


@pytest.mark.parametrize("kind", KINDS)
def test_shares_follow_their_definitions(kind):
    G, distance, group = simulated(kind)
    table = nt.explain(G, {"far": distance}, group, seed=0, unobserved="missing")
    directed = ["reciprocity"] * G.is_directed()
    assert list(table.loc["links"].index) == ["degrees", "far", "blocks", *directed, "communities"]
    assert list(table.loc["weights"].index) == ["sizes", "far", "blocks", "communities"]
    assert np.allclose(table["gain"].groupby("part").cumsum(), table["explained"])

    network = nt.fit(G, covariates=distance, unobserved="missing").network
    fits = [{}, {"covariates": distance}, {"covariates": distance, "blocks": group}]
    total = nt.fit(network, "random_graph").aic
    wanted = [1 - nt.fit(network, **options).aic / total for options in fits]
    assert table.loc["links", "explained"][:3].tolist() == pytest.approx(wanted)

    sources, targets, logs, design = weight_design(network)
    cells = zip(group[sources], group[targets], strict=True)
    cells = indicators(cells if network.directed else (tuple(sorted(each)) for each in cells))
    columns = [design, distance[sources, targets, None], cells]
    wanted = [adjusted_r2(np.hstack(columns[:stop]), logs) for stop in (1, 2, 3)]
    assert table.loc["weights", "explained"][:3].tolist() == pytest.approx(wanted, abs=1e-6)
    assert table.xs("communities", level="step")["gain"].max() < 0.02


def test_reciprocity_is_the_gain_of_p1():
    G = nx.DiGraph(nx.gnm_random_graph(40, 100, seed=1))
    G.add_edges_from(nx.gnm_random_graph(40, 100, seed=2, directed=True).edges)
    aic = nt.rank_models(G)["aic"]
    gain = nt.explain(G, samples=0).loc[("links", "reciprocity"), "gain"]
    assert gain == pytest.approx((aic["dbcm"] - aic["p1"]) / aic["random_graph"])
    assert "reciprocity" not in nt.explain(G, samples=0, reciprocity=False).loc["links"].index


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sampled", [False, True])
def test_the_gain_of_a_partition_is_that_of_a_full_fit(kind, sampled, monkeypatch):
    G, distance, group = simulated(kind, 160, density=-2)
    network = nt.fit(G, covariates=distance, unobserved="missing", weight=None).network
    terms = shares._Terms({"far": distance}, reciprocity=network.directed)
    same = shares._Terms({"same": 1.0 * (group[:, None] == group)})
    fitted = terms.fit(network)
    wanted = (terms + same).fit(network).log_likelihood - fitted.log_likelihood
    monkeypatch.setattr(shares, "_PAIRS", 12_000 if sampled else 10**6)
    pairs = shares._Pairs.of(fitted, [network], np.random.default_rng(0))
    assert pairs.complete != sampled
    assert pairs.gain(network, terms, group) == pytest.approx(wanted, rel=0.2 if sampled else 0.01)


def held_out_shares(A, known, covariate=None):
    """Ten-fold cross-validation of degrees, and of one more step: the covariate, or communities.

    Both directions of a pair are held out together. Each degree gets half a link more.
    """
    folds = np.triu(np.random.default_rng(0).integers(10, size=A.shape))
    folds, scores = folds + folds.T, np.zeros(3)

    def probabilities(train, z):
        seen, logs, n = A * train, np.zeros(A.shape), len(A)
        for _ in range(25):
            for axis in 0, 1:
                p = expit(logs) * train
                miss = (seen - p).sum(axis, keepdims=True) + 0.5 - p.sum(axis, keepdims=True) / n
                logs += np.clip(miss / ((p * (1 - p)).sum(axis, keepdims=True) + 0.5), -1, 1)
            p = expit(logs) * train
            variance = p * (1 - p)
            centred = z - (variance * z).sum() / variance.sum()
            logs += centred * ((seen - p) * centred).sum() / ((variance * centred**2).sum() + 1)
        return expit(logs)

    for fold in range(10):
        train, test, z = known & (folds != fold), known & (folds == fold), covariate
        if covariate is None:
            parts = nx.community.louvain_communities(nx.DiGraph(A * train), seed=0)
            z = sum(np.outer(*[np.isin(range(len(A)), list(part))] * 2) for part in parts)
        models = A[train].mean(), probabilities(train, 0 * z), probabilities(train, z)
        scores += [(xlogy(A, p) + xlogy(1 - A, 1 - p))[test].sum() for p in models]
    return np.diff(1 - scores / scores[0])


def links_of(G):
    return nx.to_numpy_array(G, weight=None) * ~np.eye(len(G), dtype=bool) > 0


def test_shares_of_sparse_links_agree_with_cross_validation():
    G, distance, _ = simulated("directed", 160, density=-3, pull=2)
    A, known = links_of(G) * 1.0, ~np.eye(len(G), dtype=bool)
    gain = nt.explain(G, seed=0, reciprocity=False).loc["links", "gain"]
    assert gain["communities"] > 0.05
    assert gain.tolist() == pytest.approx(held_out_shares(A, known), abs=0.02)
    gain = nt.explain(G, distance, samples=0, reciprocity=False).loc["links", "gain"]
    assert gain.tolist() == pytest.approx(held_out_shares(A, known, distance), abs=0.01)


def test_shares_of_a_real_sparse_graph_agree_with_cross_validation(shared):
    G = nt.read_graph(shared / "data/networks/celegansneural.gml")
    held_out = held_out_shares(links_of(G) * 1.0, ~np.eye(len(G), dtype=bool))
    gain = nt.explain(G, seed=0, reciprocity=False).loc["links", "gain"]
    assert gain.tolist() == pytest.approx(held_out, abs=0.015)


@cache
def gravity(shared):
    path = shared / "data/trade/gravity_2006.csv.gz"
    G = nt.trade_network(nt.read_flows(path))
    return G, nt.io.read_covariates(path, G)


def test_shares_of_trade_agree_with_cross_validation(shared):
    G, covariates = gravity(shared)
    table = nt.explain(G, covariates, samples=0, reciprocity=False)
    network, fitted = nt.Network.from_graph(G), nt.fit(G)
    [distance] = nt.kit.per_pair(network, covariates).values()
    known = ~fitted.unobserved & ~np.eye(len(G), dtype=bool)
    held_out = held_out_shares(links_of(G) * 1.0, known, np.nan_to_num(distance))
    assert table.loc["links", "gain"].tolist() == pytest.approx(held_out, abs=0.01)

    sources, targets, logs, design = weight_design(network)
    design, errors = np.column_stack([design, distance[sources, targets]]), []
    folds = (np.minimum(sources, targets) + 3 * np.maximum(sources, targets)) % 10
    gram, right = design.T @ design, design.T @ logs
    for test in (folds == fold for fold in range(10)):
        rows = design[test]
        solution = np.linalg.lstsq(gram - rows.T @ rows, right - rows.T @ logs[test])[0]
        errors += list(logs[test] - rows @ solution)
    held_out = 1 - np.mean(np.square(errors)) / logs.var()
    assert table.loc["weights", "explained"].iloc[-1] == pytest.approx(held_out, abs=0.01)


def test_reference_for_trade(shared):
    G, covariates = gravity(shared)
    gain = nt.explain(G, seed=0, reciprocity=False)["gain"]
    assert gain.tolist() == pytest.approx([0.397, 0.040, 0.622, 0.065], abs=0.007)
    table = nt.explain(G, covariates, seed=0, reciprocity=False)
    assert table["explained"].iloc[[0, 1, 3, 4]].round(3).tolist() == [0.397, 0.466, 0.622, 0.734]
    assert table["gain"].iloc[[2, 5]].tolist() == pytest.approx([0.010, 0.011], abs=0.005)


@pytest.mark.parametrize(
    ("name", "degrees", "communities"),
    [
        ("celegansneural.gml", 0.135, 0.070),
        ("ecoli_regDB5.txt.gz", 0.372, 0.086),
        ("email-Eu-core.txt.gz", 0.257, 0.126),
    ],
)
def test_reference_for_sparse_graphs_and_their_structureless_copies(
    shared, name, degrees, communities
):
    G = nt.read_graph(shared / "data/networks" / name)
    gain = nt.explain(G, seed=0, reciprocity=False, weight=None).loc["links", "gain"]
    assert gain["degrees"] == pytest.approx(degrees, abs=0.001)
    assert gain["communities"] == pytest.approx(communities, abs=0.012)
    structureless = nt.fit(G).sample(seed=0, exact=True)
    assert nt.explain(structureless, seed=0)["gain"].iloc[1:].sum() < 0.01


def test_made_up_causes_gain_nothing_on_real_trade(shared):
    G, rng = gravity(shared)[0], np.random.default_rng(0)
    for n_blocks in 3, 20:
        places = rng.random(len(G))
        made_up = {"noise": rng.random((len(G),) * 2), "far": np.abs(places[:, None] - places)}
        gain = nt.explain(G, made_up, rng.integers(n_blocks, size=len(G)), samples=0)["gain"]
        assert gain[:, "noise"].sum() + gain[:, "far"].sum() + gain[:, "blocks"].sum() < 0.003


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("density", [-3, 0])
def test_a_structureless_graph_gains_nothing_beyond_its_sizes(kind, density):
    """The sparsest graphs have about 300 links, so a single one's gains are noisy."""
    gains = [nt.explain(*simulated(kind, 150, density, 0, seed), seed)["gain"] for seed in range(3)]
    assert (sum(gains) / 3).drop(["degrees", "sizes"], level="step").max() < 0.015


def test_weights_whose_noise_varies_by_node_and_pair_hold_no_communities():
    rng = np.random.default_rng(0)
    spread, noise = rng.lognormal(0, 0.6, 100), rng.normal(size=(100, 100))
    A = np.exp((noise + 0.7 * noise.T) * np.outer(spread, spread) / 3)
    table = nt.explain(A, seed=0)
    assert list(table.index.unique("part")) == ["weights"]  # the graph is complete
    assert table.loc[("weights", "communities"), "gain"] < 0.01


def test_graphs_with_little_to_explain():
    assert nt.explain(nx.star_graph(30), seed=0).loc[("links", "communities"), "gain"] < 1e-6
    for G in nx.empty_graph(4), nx.complete_graph(4), nx.Graph():
        with pytest.raises(InputError, match="nothing to explain"):
            nt.explain(G)
    tree = nx.Graph((i, i // 2, {"weight": i}) for i in range(1, 20))
    with pytest.warns(NxtradeWarning, match="weights get no shares"):
        assert "weights" not in nt.explain(tree, seed=0).index


def test_bad_input_and_limits(monkeypatch):
    G, distance, _ = simulated("unknown pairs", 40)
    with pytest.raises(InputError, match="unobserved"):
        nt.explain(G, distance)
    with pytest.raises(InputError, match="Rename"):
        nt.explain(G, {"blocks": distance})
    with pytest.raises(InputError, match="samples"):
        nt.explain(G, samples=-1)
    monkeypatch.setattr(shares, "MOST_LINKS_FOR_COMMUNITIES", 10)
    with pytest.warns(NxtradeWarning, match="left out"):
        assert "communities" not in nt.explain(G).index.unique("step")


def test_a_network_with_types_is_explained_as_one_without():
    G = nx.karate_club_graph()
    typed = nt.Network.from_graph(G, node_attr="club", edge_attr="weight")
    assert nt.explain(typed, samples=0).equals(nt.explain(G, samples=0))
