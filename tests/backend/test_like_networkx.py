"""Each function of the backend gives networkx's answer, in its types, or raises its error."""

import random
import warnings
from fractions import Fraction
from functools import partial
from itertools import combinations, islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nxtrade.testing import graphs

SIMPLE, MULTI = [nx.Graph, nx.DiGraph], [nx.MultiGraph, nx.MultiDiGraph]
weight_names = st.sampled_from([None, "weight", "absent"])
seeds = st.integers(0, 2**32)


@st.composite
def untidy(draw, kinds=SIMPLE * 3 + MULTI, loops=True, weights=(None, 0, 1, 2, 7, 0.25, -3)):
    """Graphs and views with edges in any order, loops, and zero, negative or missing weights."""
    rng, n = random.Random(draw(seeds)), draw(st.sampled_from([*range(7), *range(8, 40, 3)]))
    nodes = draw(st.sampled_from([range(n), range(3 * n, 0, -3), [(i, "x") for i in range(n)]]))
    G = draw(st.sampled_from(kinds))(name="untidy")
    G.add_nodes_from(rng.sample(nodes, n), colour="red")
    for _ in range(round(n * draw(st.sampled_from([2, 1, 4, 0.5, 8, 0])))):
        u, v, weight = *rng.choices(nodes, k=2), rng.choice(weights)
        if loops or u != v:
            G.add_edge(u, v, **{} if weight is None else {"weight": weight})
    return G.subgraph(list(G)[1:]) if rng.random() < 0.2 else G


def some_nodes(G):
    """None, one node, a node that is not there, or a list with repeats and strangers."""
    node = st.sampled_from([*G, -1])
    return st.one_of(st.none(), st.none(), node, st.lists(node), st.lists(node, unique=True))


def outcome(function, *args, **kwargs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # networkx divides 0 by 0
        try:
            return function(*args, **kwargs)
        except Exception as error:
            return error


def assert_same(ours, theirs):
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, nx.Graph):
        assert nx.utils.graphs_equal(ours, theirs)
        assert [list(ours[u]) for u in ours] == [list(theirs[u]) for u in theirs]
        assert all(ours[u][v] is ours[v][u] for u, v in ours.edges)
    elif isinstance(theirs, Exception):
        assert str(ours) == str(theirs)
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=1e-9, abs=1e-12, nan_ok=True)
    else:
        assert ours == theirs


def check(function, G, *args, may_decline=False, **kwargs):
    before = repr(G.edges(data=True))
    ours = outcome(function, G, *args, **kwargs, backend="nxtrade")
    assert repr(G.edges(data=True)) == before
    if not (may_decline and type(ours) is NotImplementedError):
        assert_same(ours, outcome(function, G, *args, **kwargs, backend="networkx"))


@given(untidy([nx.DiGraph, nx.MultiDiGraph]) | graphs(directed=True), st.data())
def test_triadic_census(G, data):
    check(nx.triadic_census, G)
    nodelist = data.draw(some_nodes(G))
    check(nx.triadic_census, G, nodelist, may_decline=nx.number_of_selfloops(G))


@settings(max_examples=100)
@given(untidy(), st.data())
def test_triangles_and_squares(G, data):
    nodes = data.draw(some_nodes(G))
    check(nx.triangles, G, nodes)
    check(nx.transitivity, G)
    old_loops = nx.__version__.startswith("3.4") and nx.number_of_selfloops(G)
    check(nx.square_clustering, G, nodes, may_decline=G.is_directed() or old_loops)


@settings(max_examples=100)
@given(untidy(), weight_names, st.booleans(), st.data())
def test_clustering(G, weight, count_zeros, data):
    nodes = data.draw(some_nodes(G))
    check(nx.clustering, G, nodes, weight)
    check(nx.average_clustering, G, nodes, weight, count_zeros)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_clustering_of_a_graph_too_sparse_for_matrices(directed, weight):
    G = nx.gnm_random_graph(300, 1500, seed=1, directed=directed)
    nx.set_edge_attributes(G, {edge: i % 7 - 1 for i, edge in enumerate(G.edges)}, "weight")
    check(nx.clustering, G, weight=weight)
    check(nx.transitivity, G)


@settings(max_examples=100)
@given(untidy(), weight_names, st.data())
def test_degree_correlations(G, weight, data):
    ends = st.sampled_from(["out"] * (2 if G.is_directed() else 12) + ["in", "in", "in+out", "up"])
    x, y, nodes = data.draw(ends), data.draw(ends), data.draw(some_nodes(G))
    check(nx.average_neighbor_degree, G, x, y, nodes, weight, may_decline=G.is_multigraph())
    check(nx.degree_assortativity_coefficient, G, x, y, weight, nodes)


@settings(max_examples=60)
@given(untidy([nx.Graph], loops=False) | untidy(), st.booleans(), st.integers(-1, 3), seeds)
def test_rich_club(G, normalized, Q, seed):
    check(nx.rich_club_coefficient, G, normalized, Q, seed)


def has_two_edges_apart(G):
    """Without them, networkx's `random_reference` never ends."""
    return len(G) < 4 or any(len({*e, *f}) == 4 for e in G.edges for f in G.edges)


@given(untidy([nx.Graph]), st.integers(0, 2), st.booleans(), seeds)
def test_random_reference(G, niter, connectivity, seed):
    assume(has_two_edges_apart(G) and (len(G.edges) < 50 or not connectivity))
    check(nx.random_reference, G, niter, connectivity, seed)


@settings(max_examples=15)
@given(graphs(directed=False, min_nodes=3), st.integers(0, 2), st.integers(0, 2), seeds)
def test_sigma(G, niter, nrand, seed):
    assume(has_two_edges_apart(G))
    check(nx.sigma, G, niter, nrand, seed)


def test_swaps_that_would_split_the_graph_are_undone():
    check(nx.random_reference, nx.lollipop_graph(4, 12), 3, seed=1)
    check(nx.sigma, nx.lollipop_graph(5, 6), 1, 2, seed=1)


def test_a_star_is_its_own_reference():
    star = nx.star_graph(5)
    assert nx.utils.graphs_equal(nx.random_reference(star, backend="nxtrade"), star)


@settings(max_examples=100)
@given(
    untidy(weights=(None, 0, 1, 2, 7, 0.25)),
    weight_names,
    st.sampled_from([1, 0.5, 2, 0]),
    st.sampled_from([1e-7, 0.1003]),
    st.sampled_from([None, None, 1, 2, 0]),
    seeds,
)
def test_louvain(G, weight, resolution, threshold, max_level, seed):
    check(nx.community.louvain_communities, G, weight, resolution, threshold, max_level, seed)


@pytest.mark.skipif(not nx.__version__.startswith(("3.5", "3.6")), reason="only for 3.5 and 3.6")
@settings(max_examples=60)
@given(
    untidy([nx.Graph, nx.MultiGraph], weights=(None, 0, 1, 2, 7, 0.25)),
    weight_names,
    st.sampled_from([1, 0.5, 2]),
    seeds,
)
def test_leiden_finds_connected_communities_that_no_merger_improves(G, weight, resolution, seed):
    leiden = partial(nx.community.leiden_communities, G, weight, resolution, backend="nxtrade")
    found = leiden(seed=seed)
    assert found == leiden(seed=seed)
    assert nx.community.is_partition(G, found)
    assert nx.community.is_partition(G, leiden(max_level=1, seed=np.random.default_rng(seed)))
    assert all(nx.is_connected(G.subgraph(each)) for each in found)
    if G.size(weight):
        quality = partial(nx.community.modularity, G.copy(), weight=weight, resolution=resolution)
        for a, b in islice(combinations(found, 2), 6):
            merged = [a | b, *(each for each in found if each not in (a, b))]
            assert quality(merged) <= quality(found) + 1e-8
    with pytest.raises(ValueError, match="max_level"):
        leiden(max_level=0)


RANDOM = [
    lambda G, **keywords: set(nx.random_reference(G, connectivity=False, **keywords).edges),
    lambda G, **keywords: nx.rich_club_coefficient(G, Q=1, **keywords),
    nx.community.louvain_communities,
]


@pytest.mark.parametrize("function", RANDOM)
def test_a_generator_moves_on_as_in_networkx(function):
    G, ours, theirs = nx.circular_ladder_graph(20), random.Random(1), random.Random(1)
    function(G, seed=ours, backend="nxtrade")
    function(G, seed=theirs, backend="networkx")
    assert ours.getstate() == theirs.getstate() != random.Random(1).getstate()


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState])
def test_a_generator_of_numpy_is_a_seed_too(kind):
    G, rng = nx.les_miserables_graph(), kind(1)
    first, second, again = (
        nx.random_reference(G, seed=each, backend="nxtrade") for each in (rng, rng, kind(1))
    )
    assert first.edges == again.edges != second.edges
    assert dict(first.degree) == dict(G.degree)
    assert nx.is_connected(first)


@pytest.mark.parametrize("odd", [Fraction(1, 3), np.float32(0.1), np.nan, np.inf, None, "3"])
def test_weights_that_cannot_be_matched_are_declined(odd):
    G = nx.complete_graph(4)
    G[0][1]["weight"] = odd
    with pytest.raises(NotImplementedError):
        nx.clustering(G, weight="weight", backend="nxtrade")
    check(nx.clustering, G)
