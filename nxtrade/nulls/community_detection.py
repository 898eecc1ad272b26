"""The communities that a null model leaves unexplained, and their test."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.kit import Array, HasLogWeights, PairLaw, implements, ratio
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble
from nxtrade.nulls.modularity import LogResiduals, NullModularity, contingency_table
from nxtrade.nulls.sampling import NullSamples, as_modelled
from nxtrade.registry.defaults import Purpose

if TYPE_CHECKING:
    import pandas as pd

RUNS_FOR_STABILITY = 20
_MEMBERS_IN_A_NAME = 3
_TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Communities:
    """What `communities` found. Communities are numbered from 0, the one with most nodes first.

    Attributes:
        network: The network as the model sees it.
        model: The null model's name.
        labels: Each node's community, in the network's order.
        modularity: That of the partition, against the null model.
        null_values: The modularity that the same search reaches on each sample.
        p: The share of samples that reach `modularity`, with the network counted as one. It is
            NaN without samples, and where the test would not hold its level.
        cautions: What needs care in this result, as sentences.
    """

    network: Network
    model: str
    labels: Array
    modularity: float
    _null: NullModularity
    _restarts: int
    _seed: int
    null_values: Array = field(default_factory=lambda: np.empty(0))
    p: float = math.nan
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        test = f", by chance {self.chance:.3f}, p = {self.p:.3g}" if len(self.null_values) else ""
        found = f"{self.n_communities:,} beyond {self.model}"
        return f"<Communities: {found}, modularity {self.modularity:.3f}{test}>"

    @property
    def n_communities(self) -> int:
        """The number of communities that have two or more nodes."""
        return int(np.sum(np.bincount(self.labels) > 1))

    @property
    def chance(self) -> float:
        """The mean modularity that the same search reaches on the samples."""
        return float(self.null_values.mean()) if len(self.null_values) else math.nan

    @property
    def excess(self) -> float:
        """The size of the effect: `modularity` minus `chance`."""
        return self.modularity - self.chance

    @property
    def departs(self) -> bool:
        """Whether the communities are a finding: p is at most 0.05, and `excess` is over 0.05."""
        return self.p <= LEVEL and bool(is_substantial(self.excess, 0, "correlation"))

    @cached_property
    def members(self) -> list[list[Hashable]]:
        """Each community's nodes, from the highest strength or degree down."""
        nodes, ends = self.network.nodes, np.cumsum(np.bincount(self.labels)).tolist()
        ordered = [nodes[each] for each in self._order.tolist()]
        return [ordered[first:stop] for first, stop in zip([0, *ends], ends, strict=False)]

    @cached_property
    def partition(self) -> list[set[Hashable]]:
        """Each community as a set of nodes, as in networkx."""
        return list(map(set, self.members))

    @cached_property
    def names(self) -> list[str]:
        """Each community's three main members, such as "DEU, GBR, ITA"."""
        return [", ".join(map(str, each[:_MEMBERS_IN_A_NAME])) for each in self.members]

    @cached_property
    def stability(self) -> pd.Series:
        """For each node, the share of 20 further searches that put it in its community.

        A community of another search stands for the one here with which it shares most nodes.
        """
        import pandas as pd

        agree = np.zeros(len(self.labels))
        for run in range(1, RUNS_FOR_STABILITY + 1):
            other = self._null.search(self.network, self._seed + run, self._restarts)[0]
            agree += contingency_table(other, self.labels).argmax(axis=1)[other] == self.labels
        return pd.Series(agree / RUNS_FOR_STABILITY, self.network.index, name="stability")

    @property
    def table(self) -> pd.DataFrame:
        """By node, in the order of `members`: its `community`, that one's `name`, `stability`."""
        table = self.stability.to_frame()
        table.insert(0, "community", self.labels)
        table.insert(1, "name", np.array(self.names, object)[self.labels])
        table.attrs = {"model": self.model, "cautions": self.cautions}
        return table.iloc[self._order]

    def preference(self, positions: Array, others: Array) -> Array:
        """How far the nodes at these positions prefer their communities to `others`, as z-scores.

        It is the difference between what a node's pairs with the two add to the modularity, over
        the root of the sum of their squares.
        """
        objective, own = self._null.objective(self.network), self.labels[positions]
        members = contingency_table(np.arange(len(self.labels)), self.labels)
        rows, each = objective.matrix[positions], np.arange(len(positions))
        sums, squares = rows @ members, rows.power(2) @ members
        gap = sums[each, own] - sums[each, others]
        if (factors := objective.factors) is not None:
            totals, mine = members.T @ factors, factors[positions]
            gap -= (mine * (totals[own] - mine - totals[others])) @ objective.scales
        return ratio(gap, np.sqrt(squares[each, own] + squares[each, others]))

    @cached_property
    def _order(self) -> Array:
        network = self.network
        out, into = (np.bincount(end, network.weights, network.n_nodes) for end in network.arcs())
        return np.lexsort((-out - into, self.labels))


@with_cautions
def communities(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    resolution: float = 1,
    samples: int | None = None,
    seed: Seed = None,
    *,
    restarts: int | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> Communities:
    """Find the communities that a null model does not explain, and test them.

    The Leiden algorithm maximises the modularity Q = Σ (a_ij − γ p_ij) / m. The sum runs over the
    pairs within a community, p_ij is the model's probability of a link, and m is the number of
    links. Under lognormal, each link also adds r_ij / (1.81 σ), where r is the residual of its log
    weight and σ the standard deviation of the residuals. Other models of weights take the weight
    minus its mean, over the total weight, and give no p. If a model only draws samples, the mean of
    100 stands in.

    A search finds some partition in any graph, so the test runs the same search on samples.

    Args:
        G: The graph.
        model: As in `compare`. The default keeps the degrees, and is lognormal for a graph with
            weights. Its samples of a directed graph also keep each node's mutual links, which
            raise modularity by themselves. With `covariates=` or `blocks=`, the communities are
            those that these do not explain.
        resolution: γ. A value above 1 gives more and smaller communities.
        samples: The number of samples; 0 skips the test. The default is 199, and 39 above 50,000
            links.
        seed: An int or a numpy Generator. Equal seeds give equal results at any `n_jobs`.
        restarts: A search starts this many times, and goes on from its best start. The default is
            10, and 2 above 500 nodes.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **options: The options of the model, as in `fit`.

    Returns:
        A `Communities`, with the `partition` as a list of sets, its `modularity`, the mean
        modularity by `chance`, their difference `excess`, and `p`. Its `table` gives each node's
        community and stability.

    Raises:
        LimitError: If the model has over 12,000 classes of alike nodes, or the search would need
            over 25 million expected values.

    See Also:
        `community_changes` follows communities over years.
        `compare` with the statistic "modularity" tests a partition that you give.

    References:
        Newman and Girvan, Phys. Rev. E 69, 026113 (2004).
        Traag, Waltman and van Eck, Sci. Rep. 9, 5233 (2019).

    Examples:
        >>> import networkx as nx
        >>> found = communities(nx.barbell_graph(5, 0), seed=1)
        >>> found.partition, found.p
        ([{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}], 0.005)
    """
    resolution, rng = check_number(resolution, "resolution", above=0), as_rng(seed)
    original = Network.from_graph(G, weight)
    if not original.n_links:
        raise InputError("The graph has no links, so it has no communities.")
    if samples is None:
        samples = 199 if original.n_links <= 50_000 else 39
    if restarts is None:
        restarts = 10 if original.n_nodes <= 500 else 2
    check_count(samples, "samples")
    check_count(restarts, "restarts", least=1)

    with thread_limit(n_jobs):
        purpose: Purpose = "weights" if original.weighted else "degrees"
        ensemble = as_ensemble(original, model, purpose, **options)
        network = as_modelled(original, ensemble)
        sampled = ensemble
        # Mutual links raise modularity by themselves, so the default samples keep them.
        if samples and model is None and network.directed and "degrees" not in options:
            unweighted = replace(network, weights=None)
            sampled = as_ensemble(unweighted, None, "motifs", **options)
        residuals = None
        if implements(ensemble.sampler, HasLogWeights):
            residuals = LogResiduals(ensemble.sampler, network, sampled)
            sampled = replace(ensemble, sampler=residuals)
        null = NullModularity.of(ensemble, rng, resolution, residuals)
        own_seed = int(rng.integers(2**62))
        labels, value = null.search(network, own_seed, restarts)
        labels = _by_size(labels)
        found = Communities(network, ensemble.model, labels, value, null, restarts, own_seed)
        if not samples:
            return found
        drawn = NullSamples.of(sampled, samples, rng, network=network)
        values = np.array(drawn.map(partial(_modularity, null, own_seed, restarts)))
    p = (1 + np.sum(values >= value - _TIE)) / (1 + samples)
    caveat = drawn.caveat
    if null.weighted and implements(ensemble.sampler, PairLaw):
        caveat = (
            "The largest weights decide this modularity, and noise in a few of them looks like "
            "communities. The default model can test a graph with weights."
        )
    if caveat:
        from nxtrade.nulls.monte_carlo import no_verdict  # loads pandas

        caution(no_verdict(caveat))
    return replace(found, null_values=values, p=math.nan if caveat else float(p))


def _modularity(null: NullModularity, seed: int, restarts: int, sample: Network) -> float:
    return null.search(sample, seed, restarts)[1]


def _by_size(labels: Array) -> Array:
    """The communities numbered from the largest down; among equals, by their first node."""
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[labels]
