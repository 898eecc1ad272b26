"""What makes each family what it is. Counts and seeds are in test_contracts.py."""

import tracemalloc
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade_generators import models

MODELS = "er", "sfba_sink", "sfba_source", "sf_gd", "geo", "geo_gd"
N, M = 1000, 5000


@pytest.fixture(scope="module")
def drawn():
    return {model: nt.generate(model, N, M, seed=1) for model in MODELS}


def degrees(view):
    return np.array([degree for _, degree in view])


def dispersion(view):
    """Variance over mean, which is 1 for a Poisson law."""
    return degrees(view).var() / degrees(view).mean()


def tally(model, n, m, draws):
    generator, rng = nt.registry.generators[model], np.random.default_rng(0)
    networks = (generator.generate(n, m, rng) for _ in range(draws))
    return Counter(frozenset(zip(*map(list, each.arcs()), strict=True)) for each in networks)


@pytest.mark.parametrize("model", MODELS)
def test_every_possible_size_works_and_the_others_name_the_range(model):
    for n in range(7):
        most = n * (n - 1) // (1 if model == "er" else 2)
        for m in range(most + 1):
            G = nt.generate(model, n, m, seed=m)
            assert (list(G), G.number_of_edges()) == (list(range(n)), m)
        for m in -1, most + 1:
            with pytest.raises(InputError, match=f"from 0 to {most} arcs on {n} nodes"):
                nt.generate(model, n, m)


@pytest.mark.parametrize("model", MODELS)
def test_memory_follows_the_arcs(model):
    nt.generate(model, 10, 20)  # compiles
    tracemalloc.start()
    nt.generate(model, 20_000, 60_000, seed=1, as_network=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # a byte for each pair would be 400e6


def test_only_er_makes_mutual_pairs(drawn):
    assert [model for model, G in drawn.items() if nx.reciprocity(G)] == ["er"]


@pytest.mark.parametrize("m", [2, 4])
def test_er_makes_every_graph_equally_often(m):
    counts = tally("er", 3, m, 750)
    assert len(counts) == 15
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


def test_attachment_goes_by_in_degree_plus_one():
    # 1 → 0 is forced. Node 2 then finds node 0 twice as attractive as node 1, and so on.
    counts = tally("sfba_sink", 4, 3, 1500)
    chances = {(0, 0): 6, (0, 1): 2, (0, 2): 2, (1, 0): 2, (1, 1): 2, (1, 2): 1}
    observed = [counts[frozenset({(1, 0), (2, second), (3, third)})] for second, third in chances]
    assert stats.chisquare(observed, [100 * each for each in chances.values()]).pvalue > 0.01


def test_sinks_have_a_heavy_tail_and_send_evenly(drawn):
    G = drawn["sfba_sink"]
    assert all(source > target for source, target in G.edges)
    assert set(degrees(G.out_degree)[6:]) == {5, 6}
    assert dispersion(G.in_degree) > 20
    assert dispersion(drawn["er"].in_degree) == pytest.approx(1, abs=0.15)


def test_sources_mirror_sinks(drawn):
    assert set(drawn["sfba_source"].edges) == set(drawn["sfba_sink"].reverse().edges)


@pytest.mark.parametrize("model", ["er", "sf_gd", "geo", "geo_gd"])
def test_the_others_favour_no_direction(model):
    def imbalance(seed):
        network = nt.generate(model, 200, 800, seed, as_network=True)
        return network.in_degrees.var() - network.out_degrees.var()

    assert stats.wilcoxon([imbalance(seed) for seed in range(40)]).pvalue > 0.01


def test_duplication_makes_hubs_and_shared_neighbours(drawn):
    G, er = drawn["sf_gd"], drawn["er"]
    assert min(dispersion(G.in_degree), dispersion(G.out_degree)) > 3
    squares = [nt.graphlet_counts(each.to_undirected())[5] for each in (G, er)]
    assert squares[0] > 10 * squares[1]


def grown(n, keep, rng):
    ends = np.empty(n * n, np.int32)
    count = models._grow(n, keep, models.JOIN, ends, rng)
    return nx.DiGraph(ends[: 2 * count].reshape(-1, 2).tolist())


def test_a_full_copy_has_its_parents_arcs_in_their_directions():
    rng = np.random.default_rng(0)
    for _ in range(20):
        G = grown(12, 1.0, rng)
        assert any(
            all(set(view[11]) - {parent} == set(view[parent]) - {11} for view in (G.succ, G.pred))
            for parent in range(11)
        )


def test_the_expected_number_of_arcs_is_the_mean():
    rng = np.random.default_rng(0)
    sizes = [grown(30, 0.6, rng).number_of_edges() for _ in range(500)]
    assert stats.ttest_1samp(sizes, models._expected_arcs(30, 0.6)).pvalue > 0.01


@pytest.mark.parametrize("model", ["geo", "geo_gd"])
@pytest.mark.parametrize("m", [1, 300, 4000])
def test_geometric_models_link_the_closest_pairs(model, m):
    generator = nt.registry.generators[model]
    points = generator.points(100, m, np.random.default_rng(1))
    closest = np.array(list(combinations(range(100), 2)))[np.argsort(pdist(points))[:m]]
    G = generator.generate(100, m, np.random.default_rng(1)).to_graph()
    assert sorted(map(sorted, G.edges)) == sorted(closest.tolist())


def test_each_duplicated_point_is_within_reach_of_an_earlier_one():
    points = models.GeometricDuplication().points(200, 600, np.random.default_rng(1))
    threshold = np.sort(pdist(np.random.default_rng(1).random((200, 3))))[599]
    gaps = [np.linalg.norm(points[:new] - points[new], axis=1).min() for new in range(5, 200)]
    assert threshold < max(gaps) <= 2 * threshold


def test_geometry_makes_triangles_and_duplication_makes_crowds(drawn):
    clustering = {model: nx.transitivity(G.to_undirected()) for model, G in drawn.items()}
    assert clustering["geo"] == pytest.approx(15 / 32, abs=0.06)  # of balls in three dimensions
    assert clustering["geo_gd"] > 0.45
    assert clustering["er"] == pytest.approx(2 * M / N**2, abs=0.003)
    assert dispersion(drawn["geo_gd"].degree) > 3 * dispersion(drawn["geo"].degree)
