"""The fit that keeps degrees, p_ij = x_i y_j / (1 + x_i y_j), and also the links between blocks.

An undirected graph is solved as the directed one with equal in- and out-degrees, whose solution
is symmetric.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nxtrade.kit import Array, Groups, Network, Score, per_node
from nxtrade_nulls.boundary import find_levels, find_levels_by_cycles
from nxtrade_nulls.degree_equations import DegreeEquations, Pairs
from nxtrade_nulls.mcmc import DegreeChain
from nxtrade_nulls.newton import NEGLIGIBLE, USUAL_AIM, close_aim
from nxtrade_nulls.odds import Odds, Step, structural_zero_shift
from nxtrade_nulls.pairs import by_class, count_pairs, group, pairs_between, refuse_over

MOST_BLOCKS, MOST_CLASSES_IN_BLOCKS = 300, 30_000


@dataclass(frozen=True, eq=False)
class DegreeFit(Odds):
    """The fitted model.

    Attributes:
        total_log_odds: Summed over the network's links that are not forced.
        blocks: Each node's block, if the links between blocks are kept.
        certain_from: The size from which log-odds count as infinite.
        own_degrees: Whether the degrees are those of the network, which a chain can then keep.
    """

    total_log_odds: float
    n_parameters: int
    max_error: float
    blocks: Array | None = None
    certain_from: float = math.inf
    own_degrees: bool = True

    @property
    def step(self) -> Step | None:
        return DegreeChain(self.blocks) if self.own_degrees else None

    def log_odds(self, sources: Array, targets: Array) -> Array:
        values = super().log_odds(sources, targets)
        if self.certain_from < math.inf:
            values[np.abs(values) > self.certain_from] *= np.inf
        return values

    def free_pairs(self) -> Array:
        """An n × n table that is True for the pairs that are left to chance."""
        free = np.isfinite(self.log_odds(self.node_class[:, None], self.node_class))
        np.fill_diagonal(free, False)
        return free

    def score(self) -> Score:
        # The total of the log-odds includes the pairs that only come close to certain.
        partition = replace(self, certain_from=math.inf).log_partition()
        log_likelihood = min(self.total_log_odds - partition, 0)
        n_blocks = None if self.blocks is None else int(self.blocks.max()) + 1
        return Score(log_likelihood, self.n_parameters, self.max_error, n_blocks=n_blocks)


def block_numbers(network: Network, blocks: Any) -> Array | None:
    """Each node's block, from a node attribute's name or from labels by node."""
    if blocks is None or not network.n_nodes:
        return None
    numbers = per_node(network, blocks, "block", labels=True)
    refuse_over(MOST_BLOCKS, numbers.max() + 1, "blocks")
    return numbers


def fit_network(network: Network, blocks: Array | None = None) -> DegreeFit:
    """Keep the network's own degrees, and the links between its `blocks`, numbered by node."""
    if blocks is not None and network.n_links:
        return _fit_blocks(network, blocks)
    if network.groups is None or not network.n_links:
        return fit_degrees(network.out_degrees, network.in_degrees, network.directed)
    classes = _Classes.of(network.out_degrees, network.in_degrees, network.groups)
    levels = find_levels_by_cycles(network, classes.of_node)
    return classes.solve(levels, network.directed, USUAL_AIM)


def fit_degrees(
    out_degrees: Array, in_degrees: Array, directed: bool, groups: Groups | None = None
) -> DegreeFit:
    """Keep the given degrees, which may be fractions."""
    n = len(out_degrees)
    classes = _Classes.of(out_degrees, in_degrees, groups or Groups.all_open(n))
    levels = find_levels(classes.out, classes.into, classes.sizes, directed)
    if groups is None:
        return classes.solve(levels, directed, USUAL_AIM)
    # Structural zeros can force more pairs than these levels show.
    fitted = classes.solve(levels, directed, close_aim(n))
    return replace(fitted, certain_from=math.log(n / NEGLIGIBLE))


def _fit_blocks(network: Network, blocks: Array) -> DegreeFit:
    n, shape = network.n_nodes, (blocks.max() + 1,) * 2
    groups = network.pair_groups.split(blocks)
    block_of_group = by_class(groups.of, blocks)
    spread, pairs = np.ix_(block_of_group, block_of_group), pairs_between(groups, blocks)
    sources, targets = network.arcs()
    links = count_pairs(blocks[sources], blocks[targets], shape)

    # Two blocks with no links, or with all, leave nothing to chance.
    undecided = replace(groups, open=groups.open & ((links > 0) & (links < pairs))[spread])
    rest = replace(network.keeping(undecided.are_open(sources, targets)), groups=undecided)
    classes = _Classes.of(rest.out_degrees, rest.in_degrees, undecided)
    refuse_over(MOST_CLASSES_IN_BLOCKS, len(classes.sizes), "nodes of different degree or block")
    source_level, target_level = levels = find_levels_by_cycles(rest, classes.of_node)
    sources, targets = (classes.of_node[end] for end in rest.arcs())
    free, block = source_level[sources] == target_level[targets], block_of_group[classes.group]
    between = count_pairs(block[sources[free]], block[targets[free]], shape)

    fitted = classes.solve(levels, network.directed, close_aim(n), block_of_group, between)
    return replace(
        fitted,
        shift=np.where(
            groups.open & ((links > 0) & (links == pairs))[spread], np.inf, fitted.shift
        ),
        n_links=network.n_links,
        n_parameters=fitted.n_parameters + n_new_constraints(pairs > 0, network.directed),
        blocks=blocks,
        certain_from=math.log(n / NEGLIGIBLE),
    )


def n_new_constraints(can_link: Array, directed: bool) -> int:
    """The pairs of blocks, less the totals by block that the degrees already fix."""
    if directed:
        none = np.zeros_like(can_link)
        can_link = np.block([[none, can_link], [can_link.T, none]])
    shared_ends = can_link + np.diag(can_link.sum(axis=1))
    return int(np.triu(can_link).sum() - np.linalg.matrix_rank(shared_ends, hermitian=True))


@dataclass(frozen=True)
class _Classes:
    """Nodes of equal degrees in one group. `sizes`, `out`, `into` and `group` are by class."""

    of_node: Array
    sizes: Array
    out: Array
    into: Array
    group: Array
    groups: Groups

    @classmethod
    def of(cls, out_degrees: Array, in_degrees: Array, groups: Groups) -> "_Classes":
        of_node, sizes, (out, into, of) = group(out_degrees, in_degrees, groups.of)
        return cls(of_node, sizes, out, into, of.astype(np.intp), groups)

    def solve(
        self,
        levels: tuple[Array, Array],
        directed: bool,
        aim: float,
        block_of_group: Array | None = None,
        between: Array | None = None,
    ) -> DegreeFit:
        """`between` counts the arcs between blocks that are not forced."""
        source_level, target_level = levels
        if block_of_group is None:
            block_of_group = np.zeros(len(self.groups.open), np.intp)
        block = block_of_group[self.group]
        kind, _, (level, of) = group(source_level, self.group)
        is_open = self.groups.open[np.ix_(of.astype(np.intp), self.group)]
        free = Pairs(self.sizes, kind, is_open & (level[:, None] == target_level), block)
        sent, received = free._replace(holds=is_open & (level[:, None] > target_level)).partners()
        out, into = self.out - sent, self.into - received

        a, b, log_factors, error = DegreeEquations(free, out, into, between).solve(aim)
        shift, total = structural_zero_shift(self.groups.open), self.sizes @ (a * out + b * into)
        if log_factors is not None:
            shift += log_factors[np.ix_(block_of_group, block_of_group)]
            total += np.sum(log_factors * between)
        if not directed:
            a = b = (a + b) / 2
            shift = (shift + shift.T) / 2
        ends = 1 if directed else 2
        odds = (
            self.of_node,
            a,
            b,
            *levels,
            self.group,
            shift,
            directed,
            self.sizes @ self.out / ends,
        )
        return DegreeFit(*odds, total / ends, 2 * len(self.of_node) // ends, error)
