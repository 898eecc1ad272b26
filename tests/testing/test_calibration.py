from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade import testing
from nxtrade.errors import GraphKindError
from nxtrade.kit import Network

pytestmark = pytest.mark.slow


def statistics_for(entry):
    """One of each family that it takes."""
    if entry.name == "bicm":
        return ["annd"]
    if entry.directed is False:
        binary, weighted = ["annd", "clustering"], ["strength", "anns", "weighted_clustering"]
    else:
        binary = ["annd_tot_tot", "clustering_tot", "triads"]
        weighted = ["total_strength", "anns_tot_tot", "weighted_clustering_tot"]
    return binary + weighted if entry.weighted else binary


# A shuffle leaves the links, and so all these statistics, as they are.
MODELS = [entry for entry in nt.registry.null_models.entries() if entry.name != "shuffle"]


@pytest.mark.parametrize("entry", MODELS, ids=lambda entry: entry.name)
def test_each_model_is_calibrated(entry):
    sizes = testing.check_calibration(entry.name, statistics_for(entry), runs=30, samples=19)
    assert set(sizes.index.unique("graph")) == {"sparse", "dense"}
    assert 0.025 < sizes["size"].mean() < 0.075


@pytest.mark.parametrize(("model", "statistic"), [("chung_lu", "triads"), ("dwcm", "anns_tot_tot")])
def test_own_draws_are_not_calibrated(model, statistic):
    with pytest.raises(testing.ContractError, match="must be calibrated"):
        testing.check_calibration(model, statistic, runs=30, samples=19, exact=False)


def test_blocks_are_calibrated():
    def given(network):
        return {"blocks": {node: node % 3 for node in network.nodes}}

    sizes = testing.check_calibration("dbcm", "clustering_tot", given=given, runs=30, samples=19)
    assert sizes["size"].between(0.025, 0.075).all()


def test_triads_need_exact_samples():
    testing.check_calibration("dbcm", "triads", runs=50, samples=19)
    with pytest.raises(testing.ContractError, match="triads on the graph"):
        testing.check_calibration("dbcm", "triads", runs=50, samples=19, exact=False)


def test_a_chain_that_is_not_reversible_is_caught():
    class Greedy:
        """Takes the least reciprocal of three steps."""

        def fit(self, network):
            inner = nt.fit(network, "rewiring").sampler
            return Fitted(inner)

    class Fitted:
        def __init__(self, inner):
            self.inner, self.draw = inner, inner.draw

        def step(self, network, rng):
            steps = [self.inner.step(network, rng) for _ in range(3)]
            return min(steps, key=lambda each: nt.statistic(each, "reciprocity")["reciprocity"])

    with pytest.raises(testing.ContractError, match="reciprocity"):
        testing.check_calibration(Greedy, "reciprocity", runs=60, samples=5)


class Sideways:
    """A two-mode model that refuses other graphs in its fit."""

    def fit(self, network):
        sides = network.sides
        return Shuffle(network, np.flatnonzero(sides))


class Shuffle:
    def __init__(self, network, side):
        self.network, self.side = network, side

    def draw(self, rng):
        new = np.arange(self.network.n_nodes)
        new[self.side] = rng.permutation(self.side)
        ends = np.array(self.network.arcs())
        ends = new[ends[:, ends[0] < ends[1]]]
        return Network.from_arcs(*ends, len(new), None, False)


def test_the_checks_pass_a_two_mode_model_that_refuses_other_graphs():
    with pytest.raises(GraphKindError):
        nt.fit(nx.path_graph(3), Sideways)
    facts = {"directed": False, "sample_only": True}
    testing.check_null_model(Sideways, examples=5, **facts)
    testing.check_null_model(Sideways, examples=5, graphs=testing.graphs(two_mode=True), **facts)
    testing.check_null_model(Sideways, examples=5, accepts=lambda each: each.two_mode, **facts)
    assert len(testing.check_calibration(Sideways, "annd", runs=10, samples=9, **facts)) == 2


def test_a_coin_that_ignores_the_data_fails():
    """Its p is uniform, so its size is right."""
    rng = np.random.default_rng(0)
    coin = {"coin": lambda G: rng.random()}
    with pytest.raises(testing.ContractError, match="ignores the data"):
        testing.check_calibration(
            "random_graph", coin, graphs=nx.path_graph(9), runs=60, samples=19
        )


def test_a_chain_that_never_moves_fails():
    def fit(network):
        return SimpleNamespace(draw=nt.fit(network).draw, step=lambda network, rng: network)

    with pytest.raises(testing.ContractError, match="step must change"):
        testing.check_calibration(SimpleNamespace(fit=fit), "triads", sample_only=True)
