"""One small method of each kind."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
from scipy import special, stats

from nxtrade import catalogue
from nxtrade.errors import InputError
from nxtrade.kit import (
    Array,
    Entry,
    Formula,
    Groups,
    Moment,
    Network,
    Rng,
    Score,
    Sums,
    count_orbits,
    hookimpl,
    ratio,
)


def export_share(sums: Sums) -> Array:
    """A statistic. As a `Formula`, it gives observed and expected values alike."""
    return ratio(sums.out_sum(), sums.out_sum() + sums.in_sum())


@dataclass(frozen=True)
class RandomTargets:
    """A `PairLaw`: each node links to each possible target with a probability of its own."""

    groups: Groups  # split, so that a group's nodes also have one degree
    degrees: Array  # of each group

    @property
    def n_targets(self) -> Array:
        return self.groups.open @ self.groups.sizes - self.groups.open.diagonal()

    @property
    def p(self) -> Array:
        return self.degrees / np.maximum(self.n_targets, 1)

    def classes(self) -> Array:
        return self.groups.of

    def mean(self, of: Moment, rows: slice, /) -> Array:
        arc = self.p[:, None] * self.groups.open
        return (arc * arc.T if of == "mutual" else arc)[rows]

    def score(self) -> Score:
        entropy = (special.entr(self.p) + special.entr(1 - self.p)) * self.n_targets
        return Score(-entropy @ self.groups.sizes, n_parameters=len(self.groups.of), max_error=0)

    def draw(self, rng: Rng, /) -> Network:
        of = self.groups.of
        return self._with_degrees(rng.binomial(self.n_targets[of], self.p[of]), rng)

    def step(self, network: Network, rng: Rng, /) -> Network:
        """This makes it `Reversible`, so that tests keep the out-degrees exactly."""
        return self._with_degrees(network.out_degrees, rng)

    def _with_degrees(self, degrees: Array, rng: Rng) -> Network:
        nodes = np.arange(len(degrees))
        targets = [
            rng.choice(nodes[self.groups.are_open(node, nodes) & (nodes != node)], k, replace=False)
            for node, k in enumerate(degrees)
        ]
        return Network.from_arcs(np.repeat(nodes, degrees), np.concatenate(targets), len(nodes))


class OutDegreeModel:
    """A null model that keeps out-degrees alone."""

    def fit(self, network: Network, /) -> RandomTargets:
        groups = network.pair_groups.split(network.out_degrees)
        return RandomTargets(groups, np.bincount(groups.of, network.out_degrees) / groups.sizes)


class ByComponent:
    """A counter that takes one connected component at a time, to save working memory."""

    def count(self, network: Network, size: int, /) -> Array:
        counts = np.zeros((network.n_nodes, catalogue.n_orbits(network.directed, size)), np.int64)
        matrix = network.to_matrix()
        for nodes in map(sorted, nx.connected_components(nx.Graph(matrix))):
            part = Network.from_matrix(matrix[nodes][:, nodes], network.directed)
            counts[nodes] = count_orbits(part, size)
        return counts


class DegreeMover:
    """A distance: the earth mover's, between out-degrees as shares of all nodes."""

    def signature(self, network: Network, /) -> Array:
        return network.out_degrees / network.n_nodes

    def compare(self, first: Array, second: Array, /) -> float:
        return stats.wasserstein_distance(first, second)


class RingLattice:
    """A generator: nodes on a ring send arcs to the next ones, nearest first."""

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        if not 0 <= m <= n * (n - 1):
            raise InputError(f"A ring of {n} nodes has from 0 to {n * (n - 1)} arcs, not {m}.")
        laps, turns = np.divmod(np.arange(m), n)
        sources = rng.permutation(n)[turns]
        return Network.from_arcs(sources, (sources + 1 + laps) % n, n)


@hookimpl
def nxtrade_statistics() -> list[Entry]:
    summary, against = "Share of a node's arcs that go out", ("total_degree",)
    return [Entry("export_share", Formula(export_share), True, summary=summary, against=against)]


@hookimpl
def nxtrade_null_models() -> list[Entry]:
    summary, keeps = "Keeps each node's out-degree on average", ("out_degree",)
    return [Entry("random_targets", OutDegreeModel, True, summary=summary, keeps=keeps)]


@hookimpl
def nxtrade_graphlet_counters() -> list[Entry]:
    return [Entry("by_component", ByComponent, summary="Counts one component at a time")]


@hookimpl
def nxtrade_distances() -> list[Entry]:
    return [Entry("degree_mover", DegreeMover, True, summary="Earth mover's between out-degrees")]


@hookimpl
def nxtrade_generators() -> list[Entry]:
    return [Entry("ring", RingLattice, True, summary="Each node links to the next ones on a ring")]
