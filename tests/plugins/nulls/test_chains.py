"""The chains against the enumeration of all small graphs."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import nxtrade as nt
from nxtrade.kit import Groups, Network
from nxtrade.testing import networks
from nxtrade_nulls import mcmc
from nxtrade_nulls.mcmc.constraints import Constraints
from nxtrade_nulls.mcmc.curveball import curveball
from nxtrade_nulls.mcmc.edge_swap import edge_swap
from nxtrade_nulls.mcmc.rng import new_rng_state


@cache
def all_graphs(n, directed):
    pairs = np.array(list((permutations if directed else combinations)(range(n), 2)))
    codes = np.arange(2 ** len(pairs))
    tables = np.zeros((len(codes), n, n), np.int8)
    for bit, (i, j) in enumerate(pairs):
        tables[:, i, j] = codes >> bit & 1
    return tables if directed else tables + tables.transpose(0, 2, 1)


def degrees(a):
    return np.hstack([np.einsum("gij->gi", a), np.einsum("gij->gj", a)])


def reciprocal_degrees(a):
    return np.hstack([degrees(a), np.einsum("gij,gji->gi", a, a)])


def degrees_and_mutual_pairs(a):
    return np.column_stack([degrees(a), np.einsum("gij,gji->g", a, a)])


def network_of(text, directed=True, groups=None):
    links = np.array([[int(end) for end in link] for link in text.split()])
    network = Network.from_arcs(*links.T, links.max() + 1, None, directed)
    return replace(network, groups=groups)


def table(network):
    return network.to_matrix().toarray().astype(np.int8)


def require_law(network, step, kept=degrees, log_odds=None, least=2):
    """The chain visits all graphs that keep what `network` has, each as often as it should."""
    graphs = all_graphs(network.n_nodes, network.directed)
    graphs = graphs[np.einsum("gij->g", graphs) == len(network.indices)]
    groups = network.pair_groups
    graphs = graphs[~graphs[:, ~groups.open[np.ix_(groups.of, groups.of)]].any(axis=1)]
    alike = graphs[(kept(graphs) == kept(table(network)[None])).all(axis=1)]
    assert len(alike) >= least
    odds = np.ones(len(alike))
    if log_odds is not None:
        odds = np.exp((alike * log_odds).sum(axis=(1, 2)) / (1 if network.directed else 2))
    rng, seen = np.random.default_rng(1), Counter()
    for _ in range(60 * len(alike)):
        network = step(network, rng)
        seen[table(network).tobytes()] += 1
    assert set(seen) == {each.tobytes() for each in alike}
    counts = np.array([seen[each.tobytes()] for each in alike])
    assert stats.chisquare(counts, odds / odds.sum() * counts.sum()).pvalue > 1e-3


def step_of(kernel, mutual=None, rounds=30, **given):
    def step(network, rng):
        constraints = Constraints.of(network, mutual, **given)
        return next(kernel(network, mutual, constraints, rounds, new_rng_state(rng)))

    return step


RCM, P1 = mcmc.DegreeChain(mutual="by node"), mcmc.DegreeChain(mutual="in all")
KERNELS = [curveball, edge_swap]
KEPT = {None: degrees, "by node": reciprocal_degrees, "in all": degrees_and_mutual_pairs}
CLOSED = Groups(np.array([0, 0, 0, 0, 1, 1]), np.array([[True, True], [True, False]]))
ONE_WAY_CLOSED = Groups(np.array([0, 0, 1, 1, 2]), ~np.eye(3, k=2, dtype=bool))


@pytest.mark.slow
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "network",
    [
        network_of("01 02 12 23 34 40"),
        network_of("01 02 12 23 34 40", groups=ONE_WAY_CLOSED),
        network_of("01 02 03 12 45", False),
        network_of("01 04 05 12 24 35", False, CLOSED),
        network_of("03 04 14 15 23 25", False, Groups.of_sides([0, 0, 0, 1, 1, 1])),
    ],
)
def test_each_kernel_is_uniform_given_the_degrees(network, kernel):
    require_law(network, step_of(kernel), least=6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "network",
    [
        network_of("01 12 20"),
        network_of("01 10 12 23 34 43 40"),
        network_of("01 12 23"),  # the arc between the trading pair must turn
        network_of("01 12 23 34 40 02 20 13 31 24 42 30 03 41 14"),  # needs three kinds at once
    ],
)
def test_uniform_given_reciprocal_degrees(network):
    require_law(network, RCM, reciprocal_degrees)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernel", "links"), [(curveball, "01 12 23 30 34 41"), (edge_swap, "01 23 41")]
)
def test_pairs_known_one_way_stay_as_they_are_where_mutual_pairs_are_kept(kernel, links):
    def kept(a):
        return np.hstack([reciprocal_degrees(a), a[:, 4, :2]])

    network = network_of(links, groups=ONE_WAY_CLOSED)
    require_law(network, step_of(kernel, "by node"), kept)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "kept"),
    [
        (RCM, reciprocal_degrees),
        (P1, degrees_and_mutual_pairs),
    ],
)
def test_a_chain_with_mutual_pairs_nearly_always_reaches_every_graph(step, kept):
    """A tenth of the constraints that more than one graph of five nodes meets."""
    n = 5
    graphs, rng = all_graphs(n, True), np.random.default_rng(0)
    constraints = kept(graphs).astype(np.int64)
    by_node = constraints[:, : constraints.shape[1] // n * n].reshape(len(graphs), -1, n)
    rising = (np.diff(n ** np.arange(by_node.shape[1]) @ by_node) >= 0).all(axis=1)
    keys = constraints[rising] @ 11 ** np.arange(constraints.shape[1])
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)

    def reaches_all(network, count):
        seen = {network.indices.tobytes()}
        for _ in range(40 * count):
            network = step(network, rng)
            seen.add(network.indices.tobytes())
            if len(seen) == count:
                return True
        return False

    starts = map(Network.from_matrix, graphs[rising][first[counts > 1][::10]])
    assert np.mean(list(map(reaches_all, starts, counts[counts > 1][::10]))) >= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("links", ["01 10 12 23 34 40", "01 10 02 20 03 13 34 41 24"])
def test_uniform_given_degrees_and_mutual_pairs(links):
    step = P1
    require_law(network_of(links), step, degrees_and_mutual_pairs, least=10)


@pytest.mark.slow
@pytest.mark.parametrize(
    "network", [network_of("01 02 13 23 34 40 21"), network_of("02 13 04 15 24 35 01", False)]
)
def test_uniform_given_degrees_and_blocks(network):
    def kept(a):
        member = np.eye(3, dtype=np.int8)[blocks]
        return np.hstack([degrees(a), (member.T @ a @ member).reshape(len(a), -1)])

    blocks = np.arange(network.n_nodes) // 2
    require_law(network, mcmc.DegreeChain(blocks=blocks), kept, least=4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "network",
    [network_of("01 12 20"), network_of("01 12 23 30"), network_of("01 02 03 12 45", False)],
)
def test_graphs_weigh_the_product_of_their_odds(network):
    z = np.random.default_rng(0).normal(0, 0.4, (network.n_nodes,) * 2)
    z = z if network.directed else np.triu(z) + np.triu(z).T
    require_law(network, mcmc.DegreeChain(log_odds=z), log_odds=z)


@pytest.mark.slow
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("mutual", KEPT)
@pytest.mark.parametrize("blocks", [None, np.array([0, 0, 0, 0, 1])])
@pytest.mark.parametrize("spread", [0, 0.3])
def test_constraints_combine(kernel, mutual, blocks, spread):
    def kept(a):
        member = np.eye(2, dtype=np.int8)[np.zeros(5, int) if blocks is None else blocks]
        tables = [a, a * a.transpose(0, 2, 1)] if mutual else [a]
        between = [(member.T @ each @ member).reshape(len(a), -1) for each in tables]
        return np.hstack([KEPT[mutual](a), *between])

    z = np.random.default_rng(0).normal(0, spread, (5, 5)) if spread else None
    step = step_of(kernel, mutual, 60, blocks=blocks, log_odds=z)
    network = network_of("01 10 23 34 42" if mutual != "by node" else "01 10 23 32 40 24")
    require_law(network, step, kept, z)


@pytest.mark.slow
def test_graphs_with_as_many_links_weigh_the_product_of_their_odds():
    network, fitness = network_of("01 23", False), np.array([1, 1.5, 2, 3])
    law = nt.fit(network, "fitness", fitness=fitness.tolist()).sampler
    step = partial(mcmc.keep_link_count, draw=law.draw)
    require_law(network, step, lambda a: a[:, 0, :1], np.log(np.outer(fitness, fitness)))


@pytest.mark.slow
@pytest.mark.parametrize("density", [0.01, 0.4])
@pytest.mark.parametrize(
    "step",
    [mcmc.DegreeChain(), RCM, P1],
)
def test_one_step_forgets_the_links_of_a_lone_hub_and_of_the_rest(step, density):
    rng, n = np.random.default_rng(1), 300
    linked = rng.random((n, n)) < density
    linked[:, :6], linked[0] = rng.random((n, 6)) < 0.8, rng.random(n) < 0.5
    network = Network.from_matrix(linked)

    def kept(steps):
        far = network
        for _ in range(steps):
            far = step(far, rng)
        both = table(far) & linked
        return both[0].sum() / linked[0].sum(), both.sum() / linked.sum()

    one, many = (np.mean([kept(steps) for _ in range(6)], axis=0) for steps in (1, 4))
    assert np.all(np.abs(one - many) < [0.05, 0.015])


@pytest.mark.parametrize("kernel", KERNELS)
@given(networks(True, max_nodes=12))
def test_each_chain_keeps_what_it_says(kernel, network):
    for mutual, kept in KEPT.items():
        # The chain hands no network without links to a kernel.
        step = step_of(kernel, mutual) if network.n_links else mcmc.DegreeChain(mutual=mutual)
        drawn = step(network, np.random.default_rng(0))
        assert np.array_equal(Network.from_matrix(table(drawn)).indices, drawn.indices)
        assert np.array_equal(kept(table(drawn)[None]), kept(table(network)[None]))


def test_swaps_tell_apart_pairs_whose_numbers_need_more_than_32_bits():
    rng, n = np.random.default_rng(0), 2**17
    network = Network.from_arcs(*rng.integers(8, size=(2, 30)) * 2**14, n)
    drawn = mcmc.DegreeChain()(network, rng)
    assert Network.from_arcs(*drawn.arcs(), n).n_links == network.n_links
    assert np.array_equal(drawn.in_degrees, network.in_degrees)
    assert not np.array_equal(drawn.indices, network.indices)
