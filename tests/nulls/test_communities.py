from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, LimitError, NxtradeWarning
from nxtrade.kit import Modularity
from nxtrade.nulls import modularity

pytestmark = pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")


def planted(directed=True, size=12, inside=0.7, between=0.08):
    G = nx.planted_partition_graph(3, size, inside, between, seed=1, directed=directed)
    return G, G.graph.pop("partition")


def with_weights(G, factor=1.0):
    """Lognormal weights, which are `factor` times as heavy between nodes of equal parity."""
    rng, H = np.random.default_rng(0), G.copy()
    for source, target, data in H.edges(data=True):
        data["weight"] = rng.lognormal(0, 0.5) * (factor if (source - target) % 2 == 0 else 1)
    return H


def same(first, second):
    return set(map(frozenset, first)) == set(map(frozenset, second))


def by_definition(A, P, labels, resolution=1):
    return ((A - resolution * P) * (labels[:, None] == labels)).sum() / A.sum()


def partitions(n):
    if n == 0:
        yield ()
        return
    for rest in partitions(n - 1):
        yield from ((*rest, label) for label in range(max(rest, default=-1) + 2))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 90), st.booleans(), st.sampled_from([0.5, 1, 2]))
def test_the_search_gives_connected_communities_and_their_modularity(n, m, directed, resolution):
    rng, G = np.random.default_rng(m), nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    G.add_weighted_edges_from((*rng.integers(n, size=2).tolist(), rng.random()) for _ in range(m))
    A = nx.to_scipy_sparse_array(G)
    if not directed:
        A.setdiag(2 * A.diagonal())
    labels, value = Modularity.ordinary(A, resolution).search(rng)
    found = [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]
    assert value == pytest.approx(nx.community.modularity(G, found, resolution=resolution))
    assert all(nx.is_connected(G.to_undirected().subgraph(each)) for each in found)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_graph_gets_the_best_of_all_partitions(seed):
    G = nx.gnm_random_graph(7, 16, seed, directed=True)
    A, P = nx.to_numpy_array(G), nt.fit(G).probabilities().to_numpy()
    best = max(by_definition(A, P, np.array(labels)) for labels in partitions(7))
    assert nt.communities(G, samples=0, seed=0).modularity == pytest.approx(best)


@pytest.mark.parametrize("directed", [True, False])
def test_every_model_finds_planted_groups_and_scores_them_by_its_own_means(directed):
    G, groups = planted(directed)
    for source, target, data in G.edges(data=True):
        data["weight"] = 1 + (source * target) % 3
    for entry in nt.registry.null_models.entries(nt.Network.from_graph(G)):
        if entry.needs or entry.name == "shuffle":  # its samples keep every link
            continue
        found = nt.communities(G, entry.name, samples=4, seed=0, restarts=3)
        assert same(found.partition, groups), entry.name
        assert found.modularity > 0.3, entry.name
        if entry.sample_only or entry.name == "lognormal":
            continue
        fit = nt.fit(G, entry.name)
        A = nx.to_numpy_array(G, weight="weight" if entry.weighted else None)
        P = (fit.expected_weights() if entry.weighted else fit.probabilities()).to_numpy()
        assert found.modularity == pytest.approx(by_definition(A, P, found.labels)), entry.name


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("case", ["degrees", "chung_lu", "blocks", "unobserved"])
def test_a_larger_graph_gets_its_exact_modularity_from_factors(case, directed):
    G, _ = planted(directed, 110, 0.08, 0.004)
    for hub in 0, 1, 120:  # Chung and Lu's formula exceeds 1 between them
        G.add_edges_from(edge for node in range(2, 330, 3) for edge in [(hub, node), (node, hub)])
    options = {
        "chung_lu": {"model": "chung_lu"},
        "blocks": {"blocks": {node: node % 2 for node in G}},
        "unobserved": {"unobserved": [(i, j) for i in range(3, 20) for j in range(20, 40)]},
    }.get(case, {})
    found, fit = (
        nt.communities(G, resolution=0.9, samples=0, seed=0, **options),
        nt.fit(G, **options),
    )
    assert found._null.factors is not None
    A, P = fit.network.to_matrix().toarray(), fit.probabilities().to_numpy()
    assert found.modularity == pytest.approx(by_definition(A, P, found.labels, 0.9))
    assert found.modularity >= by_definition(A, P, np.arange(330) // 110, 0.9) - 1e-3


def test_one_huge_hub_needs_no_table_of_pairs():
    G = nx.wheel_graph(20_000)
    nx.add_cycle(G, range(1, 20_000, 2))
    nx.add_cycle(G, range(1, 20_000, 3))
    found = nt.communities(G, "chung_lu", samples=0, seed=0)
    assert nx.community.modularity(G, found.partition) > 0.5
    assert 0 < found._null.by_pair.nnz < 2 * G.size()


def test_weights_add_their_log_residuals():
    G = with_weights(nx.gnp_random_graph(30, 0.8, seed=1, directed=True), 4)
    found = nt.communities(G, samples=19, seed=0)
    assert same(found.partition, [range(0, 30, 2), range(1, 30, 2)])
    assert found.departs
    sources, targets, weights = nt.Network.from_graph(G).links()
    design = np.hstack([np.eye(30)[sources], np.eye(30)[targets]])
    residuals = np.log(weights) - design @ np.linalg.lstsq(design, np.log(weights))[0]
    A = np.zeros((30, 30))
    A[sources, targets] = 1 + residuals / (1.8138 * residuals.std())
    P = nt.fit(G).probabilities().to_numpy()
    assert found.modularity == pytest.approx(by_definition(A, P, found.labels), abs=1e-4)


def test_the_weights_of_a_complete_graph_are_tested_and_their_unit_does_not_matter():
    G = with_weights(nx.complete_graph(16), 4)
    found = nt.communities(G, samples=19, seed=0)
    assert found.p == 0.05
    assert len(set(found.null_values)) == 19
    in_cents = nt.communities(100 * nx.to_numpy_array(G), samples=0, seed=0)
    assert in_cents.modularity == pytest.approx(found.modularity)


def test_equal_weights_are_no_weights():
    G, _ = planted()
    plain = nt.communities(G, samples=0, seed=0)
    nx.set_edge_attributes(G, 7.5, "weight")
    assert nt.communities(G, samples=3, seed=0).modularity == pytest.approx(plain.modularity)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("option", ["blocks", "covariates"])
def test_what_the_model_explains_makes_no_community(option, weighted):
    G, _ = planted()
    G, group = with_weights(G) if weighted else G, np.arange(36) // 12
    value = group if option == "blocks" else 1.0 * (group[:, None] == group)
    assert nt.communities(G, samples=19, seed=0, restarts=2).departs
    assert not nt.communities(G, samples=19, seed=0, restarts=2, **{option: value}).departs


def test_mutual_links_alone_make_no_communities():
    G = nx.gnm_random_graph(80, 240, seed=1).to_directed()
    assert nt.communities(G, "dbcm", samples=19, seed=0, restarts=2).departs
    assert not nt.communities(G, samples=19, seed=0, restarts=2).departs


def test_two_mode_communities_hold_both_sides():
    G = nx.davis_southern_women_graph()
    found = nt.communities(G, samples=39, seed=0)
    assert (found.model, found.p) == ("bicm", 0.025)
    assert all({G.nodes[node]["bipartite"] for node in each} == {0, 1} for each in found.partition)


def test_a_function_that_only_samples_is_a_model():
    G, groups = planted(False)

    def rewired(G, rng):
        return nx.gnm_random_graph(len(G), G.size(), int(rng.integers(2**31)))

    found = nt.communities(G, rewired, samples=19, seed=0)
    assert same(found.partition, groups)
    P = nx.density(G) * (1 - np.eye(36))
    assert found.modularity == pytest.approx(
        by_definition(nx.to_numpy_array(G), P, found.labels), abs=0.01
    )
    assert found.p == 0.05


def test_a_chain_in_doubt_gives_no_p():
    @dataclass
    class Doubtful:
        draw: object
        step: object
        doubt: str = "It is made up."

    fit = nt.fit(planted()[0])
    doubtful = nt.Ensemble(fit.entry, fit.network, Doubtful(fit.sampler.draw, fit.sampler.step))
    found = nt.communities(fit.network, doubtful, samples=5, seed=0)
    assert np.isnan(found.p)
    assert not found.departs
    assert "made up" in found.cautions[0]


def test_names_stability_and_isolated_nodes():
    G = nx.barbell_graph(5, 1)  # node 5 lies exactly between the two cliques
    G.update(nx.complete_graph("abcd").edges, ["alone"])
    found = nt.communities(G, samples=0, seed=0)
    assert np.isnan([found.p, found.chance, found.excess]).all()
    assert sorted(found.names) == ["4, 0, 1", "6, 7, 8", "a, b, c", "alone"]
    assert found.n_communities == 3
    assert 0.1 < found.stability[5] < 0.9
    assert (found.stability.drop(5) == 1).all()
    assert found.table.index.tolist() == [node for each in found.members for node in each]


@pytest.mark.parametrize(
    "G", [nx.path_graph(2), nx.star_graph(3), nx.complete_graph(4, nx.DiGraph)]
)
def test_a_graph_that_its_degrees_fix_has_none(G):
    found = nt.communities(G, samples=5, seed=0)
    assert (found.n_communities, found.p) == (0, 1)


@pytest.mark.parametrize(
    "options", [{"resolution": 0}, {"samples": -1}, {"restarts": 0}, {"colour": 1}]
)
def test_bad_arguments(options):
    with pytest.raises(InputError, match=next(iter(options))):
        nt.communities(nx.path_graph(4), **options)


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="no links"):
        nt.communities(nx.empty_graph(3))
    monkeypatch.setattr(modularity, "MOST_ENTRIES", 100)
    for model in None, "rewiring":
        with pytest.raises(LimitError, match="limit is 100"):
            nt.communities(planted()[0], model)


@pytest.mark.parametrize("name", ["modularity", "weighted_modularity"])
@pytest.mark.parametrize("directed", [True, False])
def test_the_statistic_is_that_of_networkx(name, directed):
    G, groups = planted(directed)
    G, weight = with_weights(G), None if name == "modularity" else "weight"
    wanted = pytest.approx({name: nx.community.modularity(G, groups, weight=weight)})
    by_node = {node: node // 12 for node in [*G, 99]}
    for partition in groups, by_node, pd.Series(by_node), "block", *[None] * (not weight):
        assert nt.statistic(G, name, partition=partition) == wanted
    model = "gravity" if weight else None
    fit = nt.fit(G, model)
    means = fit.expected_weights() if weight else fit.probabilities()
    expected = nx.community.modularity(nx.from_pandas_adjacency(means, type(G)), groups)
    assert nt.compare(G, model, name, partition=groups)["expected"].item() == pytest.approx(
        expected
    )


def test_a_search_among_raw_weights_gives_no_p():
    G = with_weights(planted()[0])
    with pytest.warns(NxtradeWarning, match="largest weights decide"):
        found = nt.communities(G, "gravity", samples=19, seed=0)
    assert np.isnan(found.p)
    assert not found.departs
    assert len(found.null_values) == 19
    for options in {}, {"partition": None}:
        with pytest.raises(InputError, match="partition"):
            nt.compare(G, None, "weighted_modularity", 19, **options)


def test_a_partition_must_place_each_node_once():
    for partition, message in ([{0, 1}, {2}], "No community"), ([{0, 1}, {1, 2, 3}], "two"):
        with pytest.raises(InputError, match=message):
            nt.statistic(nx.path_graph(4), "modularity", partition=partition)


def test_the_blocs_of_world_trade(shared):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=[2002, 2019])
    found = nt.community_changes(flows, seed=0, as_reported=True)
    assert found.summary.loc[2002, "modularity"] == pytest.approx(0.150, abs=0.002)
    early, late = (found.members.loc[year, "community"] for year in (2002, 2019))
    assert found.summary["communities"].tolist() == [4, 4]
    assert early[["DEU", "FRA", "JPN", "USA"]].nunique() == 4
    assert early[["FRA", "SEN", "CIV", "NGA", "KEN"]].nunique() == 1
    assert late[["CHN", "IND", "ARE", "SAU", "NGA", "KEN"]].nunique() == 1
    assert late["FRA"] == late["DEU"] == early["DEU"]


def test_expected_links_come_from_samples_that_keep_types_and_connectedness():
    G, groups = planted()
    nx.set_node_attributes(G, {node: i for i, nodes in enumerate(groups) for node in nodes}, "kind")
    nx.set_edge_attributes(G, {(u, v): (u + v) % 2 for u, v in G.edges}, "sign")
    plain = nt.communities(G, samples=0, seed=0).modularity
    assert nt.communities(G, nt.fit(G, node_attr="kind"), samples=0, seed=0).modularity < plain / 3
    assert nt.communities(G, nt.fit(G, edge_attr="sign"), samples=0, seed=0).partition == groups
    tree = nx.random_labeled_tree(60, seed=1)  # no independent draw is connected
    assert nt.communities(tree, samples=3, seed=0, connected=True).chance > 0.5


def test_a_partition_may_come_as_networkx_gives_it():
    G = nx.karate_club_graph()
    partition = nx.community.label_propagation_communities(G)
    wanted = nx.community.modularity(G, partition, weight=None)
    for form in partition, [np.array(list(nodes)) for nodes in partition]:
        [value] = nt.statistic(G, "modularity", partition=form).values()
        assert value == pytest.approx(wanted)
    with pytest.raises(InputError, match="as a list"):
        nt.statistic(G, "modularity", partition=iter(partition))
