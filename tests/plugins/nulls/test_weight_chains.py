"""The chains of weights against enumeration, and against rejection sampling."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy import linalg, sparse, stats
from scipy.sparse.linalg import lsqr

from nxtrade.kit import Groups, Network
from nxtrade_nulls import mcmc
from nxtrade_nulls.mcmc.strengths import scale_to_strengths

pytestmark = pytest.mark.slow

ONE_WAY_CLOSED = Groups(np.array([0, 0, 1, 2]), ~np.eye(3, k=2, dtype=bool))


def table(network):
    return network.to_matrix(weighted=True).toarray()


def tables_like(network):
    """All whole-number tables with its strengths, row by row."""
    own, groups, n = table(network).astype(int), network.pair_groups, network.n_nodes
    is_open = groups.open[np.ix_(groups.of, groups.of)] & ~np.eye(n, dtype=bool)
    rows = [
        [row for row in product(*(range(total * each + 1) for each in may)) if sum(row) == total]
        for total, may in zip(own.sum(axis=1), is_open, strict=True)
    ]
    tables = np.array(list(product(*rows)), float)
    tables = tables[(tables.sum(axis=1) == own.sum(axis=0)).all(axis=1)]
    return tables if network.directed else [each for each in tables if (each == each.T).all()]


@pytest.mark.parametrize(
    ("sources", "targets", "weights", "directed", "groups"),
    [
        ([0, 1, 2, 3], [1, 2, 3, 0], [3, 2, 2, 1], True, None),
        ([0, 1, 2, 3], [1, 2, 3, 0], [3, 2, 2, 2], True, ONE_WAY_CLOSED),
        ([0, 2, 3], [1, 3, 4], [2, 2, 1], False, None),
        ([0, 1, 1], [2, 3, 4], [3, 2, 2], False, Groups.of_sides([0, 0, 1, 1, 1])),
    ],
)
def test_whole_weights_are_uniform_given_the_strengths(sources, targets, weights, directed, groups):
    network = Network.from_arcs(sources, targets, max(targets) + 1, weights, directed)
    network, rng, seen = replace(network, groups=groups), np.random.default_rng(1), Counter()
    alike = {each.tobytes() for each in tables_like(network)}
    assert len(alike) >= 6
    for _ in range(40 * len(alike)):
        network = replace(mcmc.keep_strengths(network, rng), groups=groups)
        seen[table(network).tobytes()] += 1
    assert set(seen) == alike
    assert stats.chisquare(list(seen.values())).pvalue > 1e-3


@pytest.mark.parametrize(
    ("links", "directed"),
    [
        ([*combinations(range(4), 2), (3, 4)], False),
        ([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 3)], False),  # crosses 2–3 twice
        ([(0, 3), (0, 4), (1, 4), (1, 5), (2, 5), (2, 3), (0, 5), (3, 0)], True),
    ],
)
def test_real_weights_are_uniform_given_links_and_strengths(links, directed):
    rng, (sources, targets) = np.random.default_rng(1), np.array(links).T
    n, weights = np.max(links) + 1, rng.uniform(0.5, 1.5, len(links))
    ends = np.eye(2 * n)[sources] + np.eye(2 * n)[targets + n * directed]
    free = linalg.null_space(ends.T)
    tried = weights + rng.uniform(-6, 6, (50_000, free.shape[1])) @ free.T
    uniform = tried[(tried > 0).all(axis=1)]

    network, walked = Network.from_arcs(sources, targets, n, weights, directed), []
    for _ in range(600):
        network = mcmc.keep_links_and_strengths(network, rng)
        walked.append(table(network)[sources, targets])
    walked = np.array(walked)
    assert np.allclose(walked @ ends, weights @ ends)
    for link in np.flatnonzero(uniform.std(axis=0) > 1e-9):
        assert stats.ks_2samp(walked[:, link], uniform[:, link]).pvalue > 1e-3


@pytest.mark.parametrize("directed", [True, False])
def test_scaling_meets_the_strengths_of_a_sparse_network_with_unequal_weights(directed):
    rng, n = np.random.default_rng(1), 3000
    ends = rng.integers(n, size=(2, 2 * n))
    ends = ends + np.array([[0], [n]]) if directed else ends[:, ends[0] != ends[1]]
    observed, start = rng.lognormal(0, 2, (2, ends.shape[1]))
    strengths = np.bincount(ends.ravel(), np.tile(observed, 2))
    scaled = scale_to_strengths(ends, start, strengths)
    assert np.bincount(ends.ravel(), np.tile(scaled, 2)) == pytest.approx(strengths, rel=1e-11)

    # The logarithm of each link's factor is a sum over its two ends.
    links = np.tile(np.arange(len(start)), 2)
    incidence = sparse.csr_array((np.ones(len(links)), (links, ends.ravel())))
    assert lsqr(incidence, np.log(scaled / start), atol=1e-12, btol=1e-12)[3] < 1e-6


@pytest.mark.parametrize("directed", [True, False])
def test_one_step_forgets_very_unequal_weights(directed):
    rng, n = np.random.default_rng(1), 60
    sizes = rng.lognormal(0, 2, n)
    weights = np.outer(sizes, sizes) * rng.lognormal(0, 2, (n, n))
    network = Network.from_matrix(weights if directed else weights + weights.T, directed)
    logs = []
    for _ in range(30):
        logs.append(np.log(network.weights).mean())
        network = mcmc.keep_links_and_strengths(network, rng)
    observed, after_one = np.abs(logs[:2] - np.mean(logs[10:])) / np.std(logs[10:])
    assert observed > 20
    assert after_one < 3
