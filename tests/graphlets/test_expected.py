from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, LimitError
from nxtrade.kit import Entry

PAIRS = list(combinations(range(4), 2))


class AnyLaw:
    """Four nodes, with arbitrary chances for each pair's states: none, out, in, mutual."""

    def __init__(self, directed):
        self.chances = np.random.default_rng(1).dirichlet(np.ones(4), len(PAIRS))
        if not directed:
            self.chances[:, 0] += self.chances[:, 1:3].sum(axis=1)
            self.chances[:, 1:3] = 0

    def classes(self):
        return np.arange(4)

    def mean(self, of, rows):
        table = np.zeros((4, 4))
        for (i, j), (_, out, into, mutual) in zip(PAIRS, self.chances, strict=True):
            table[i, j], table[j, i] = mutual + np.array([out, into]) * (of == "arc")
        return table[rows]

    def draw(self, *_):
        raise NotImplementedError

    score = draw


@pytest.mark.slow
@pytest.mark.parametrize("directed", [True, False])
def test_equals_the_sum_over_all_graphs_on_four_nodes(directed):
    law = AnyLaw(directed)
    orbits = apart = triads = motifs = 0
    for states in product(range(4) if directed else (0, 3), repeat=len(PAIRS)):
        A = np.zeros((4, 4))
        for (i, j), state in zip(PAIRS, states, strict=True):
            A[i, j], A[j, i] = state & 1, state >> 1
        chance = law.chances[range(len(PAIRS)), states].prod()
        network = nt.Network.from_matrix(A, directed)
        orbits += chance * nt.kit.count_orbits(network, counter="enumeration")
        apart += chance * nt.kit.count_orbits(network, counter="enumeration", mutual=True)
        motifs += chance * nt.kit.count_motifs(network, 4, "enumeration")
        triads += chance * np.array(list(nx.triadic_census(nx.DiGraph(A)).values())[3:])
    ensemble = nt.Ensemble(Entry("any", None), network, law)
    assert np.allclose(nt.expected_graphlet_degrees(ensemble), orbits, rtol=1e-10)
    small = nt.expected_graphlet_degrees(ensemble, size=3)
    assert np.allclose(small, orbits[:, : 13 if directed else 4])
    assert np.allclose(nt.expected_graphlet_degrees(ensemble, mutual=True), apart, rtol=1e-10)
    assert np.allclose(nt.compare(network, ensemble, "motifs", size=4).expected, motifs)
    connected = triads[triads > 0]
    assert np.allclose(
        np.sort(nt.compare(network, ensemble, "motifs").expected), np.sort(connected)
    )
    if directed:
        assert np.allclose(nt.compare(network, ensemble, "triads").expected, triads)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["dbcm", "rcm"])
def test_agrees_with_sample_means(model):
    ensemble = nt.fit(nx.gnp_random_graph(12, 0.35, seed=2, directed=True), model)
    rng = np.random.default_rng(1)
    draws = np.array([nt.kit.count_orbits(ensemble.draw(rng)) for _ in range(1500)])
    expected = nt.expected_graphlet_degrees(ensemble).to_numpy()
    assert np.all(np.abs(draws.mean(axis=0) - expected) <= 5 * draws.std(axis=0) / 1500**0.5 + 0.01)


def test_the_directed_four_cycle():
    table = nt.compare(nx.cycle_graph(4, nx.DiGraph), statistics=["graphlets", "triads"])
    assert table.expected["graphlets", 4] == pytest.approx(8 / 27)
    assert table.expected["triads", "030C"] == pytest.approx(0.087791, abs=1e-6)


def test_a_large_network_is_refused_and_sampled_instead():
    G = nx.cycle_graph(501, nx.DiGraph)
    with pytest.raises(LimitError, match=r"500 nodes.*[Ss]ample"):
        nt.expected_graphlet_degrees(nt.fit(G))
    with pytest.warns(nt.errors.NxtradeWarning, match="too few"):
        table = nt.compare(G, statistics="graphlets", samples=5, seed=1)
    assert table.expected.equals(table["mean"])


def test_a_graph_is_no_ensemble():
    with pytest.raises(InputError, match=r"fit\(G\)"):
        nt.expected_graphlet_degrees(nx.path_graph(3))
