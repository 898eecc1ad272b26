from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from scipy.stats import norm, zscore

import nxtrade as nt
from nxtrade.errors import GraphKindError, InputError, LimitError, UnknownNameError
from nxtrade.studies.metabolism import cluster_nodes
from nxtrade.studies.metabolism.clustering import LINKAGES, level_statistics, likelihood_linkage
from nxtrade.testing import networks


def points(n, seed):
    return pdist(np.random.default_rng(seed).random((n, 2)))


def groups(clusters):
    return {frozenset(members.index) for _, members in clusters.groupby(clusters)}


@given(st.integers(3, 12), st.integers(0, 1000), st.sampled_from([0, 0.5, 1]))
def test_likelihood_linkage_is_the_literal_greedy_merging(n, seed, epsilon):
    distances = points(n, seed)
    likelihood = squareform(norm.cdf(zscore(-distances)))
    clusters = {item: [item] for item in range(n)}

    def link(pair):
        block = likelihood[np.ix_(*map(clusters.get, pair))]
        return block.max() ** (block.size**epsilon)

    for number, row in enumerate(likelihood_linkage(distances, epsilon), n):
        best = max(combinations(clusters, 2), key=link)
        height = -np.log(link(best))
        clusters[number] = clusters.pop(best[0]) + clusters.pop(best[1])
        assert row.tolist() == pytest.approx([*best, height, len(clusters[number])])


@pytest.mark.parametrize("n", [3, 4, 6])
def test_the_level_statistic_is_a_z_score_over_all_relabellings(n):
    distances = points(n, seed=n)
    tree, similarity = hierarchy.linkage(distances, "average"), 1 - squareform(distances)
    found = level_statistics(tree, distances)
    for step, labels in enumerate(hierarchy.cut_tree(tree).T[1:-1]):
        within = [similarity[np.equal.outer(each, each)].sum() for each in permutations(labels)]
        assert found[step] == pytest.approx(zscore(within)[0])
    assert np.isnan(found[-1])


@pytest.mark.parametrize("linkage", ["average", "complete", "ward"])
def test_scipys_linkages_cut_as_scipy_does(linkage):
    G = nx.gnm_random_graph(40, 150, seed=1, directed=True)
    tree = hierarchy.linkage(squareform(1 - nt.dgdvs(G)), linkage)
    found = cluster_nodes(G, linkage).clusters(5)
    assert groups(found) == groups(found * 0 + hierarchy.fcluster(tree, 5, "maxclust"))
    assert found.value_counts().sort_index().is_monotonic_decreasing


@pytest.mark.parametrize("linkage", ["likelihood", "average"])
def test_the_best_cut_finds_planted_roles(linkage):
    chances = [[0, 0.6, 0], [0, 0, 0.6], [0, 0, 0]]
    G = nx.stochastic_block_model([20, 20, 20], chances, seed=0, directed=True)
    assert groups(cluster_nodes(G, linkage).clusters()) == set(map(frozenset, G.graph["partition"]))


@pytest.mark.slow
@given(networks(directed=True, max_nodes=9), st.sampled_from(LINKAGES))
def test_cuts_ignore_node_order_and_never_part_equal_nodes(G, linkage):
    network = nt.Network.from_graph(G)
    if network.n_nodes < 2:
        return
    tree = cluster_nodes(network, linkage)
    other = cluster_nodes(network.reordered(network.nodes[::-1]), linkage)
    assert hierarchy.is_valid_linkage(tree.linkage)
    counts = nt.graphlet_degrees(network)
    assert tree.levels.index.max() == len(counts.drop_duplicates())
    for n_clusters in None, *tree.levels.index:
        clusters = tree.clusters(n_clusters)
        assert clusters.index.equals(network.index)
        assert groups(clusters) == groups(other.clusters(n_clusters))
        assert n_clusters in (None, clusters.nunique())
        with_clusters = counts.assign(cluster=clusters.to_numpy())
        assert with_clusters.duplicated().equals(counts.duplicated())


def test_mistakes_are_explained():
    G = nx.path_graph(5, nx.DiGraph)
    with pytest.raises(UnknownNameError, match="Did you mean average"):
        cluster_nodes(G, "avg erage")
    with pytest.raises(InputError, match="at most 1"):
        cluster_nodes(G, epsilon=2)
    with pytest.raises(InputError, match="n_clusters is a whole number from 1 to 5"):
        cluster_nodes(G).clusters(6)
    with pytest.raises(InputError, match="two nodes"):
        cluster_nodes(nx.DiGraph())
    with pytest.raises(GraphKindError):
        cluster_nodes(G.to_undirected())
    with pytest.raises(LimitError, match="10,000 nodes"):
        cluster_nodes(nx.empty_graph(10_001, nx.DiGraph))
