"""The reciprocal configuration model rcm, and the model p1, with any blocks and covariates.

A pair is empty, i → j, j → i or mutual in the ratio 1 : x_i y_j : x_j y_i : z_i z_j (Garlaschelli
and Loffredo, Phys. Rev. E 73, 015101, 2006). p1 is the case z_i = x_i y_i √ρ (Holland and
Leinhardt, J. Am. Stat. Assoc. 76, 33, 1981).
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from nxtrade.kit import Array, Coefficient, Expectation, Moment, Network, Rng, Score
from nxtrade_nulls.coefficients import Partialled, bias_taken_out
from nxtrade_nulls.covariates import covariate_values
from nxtrade_nulls.degrees import block_numbers, n_new_constraints
from nxtrade_nulls.dyad_equations import SEEN_FROM_TARGET, DyadEquations, Effects
from nxtrade_nulls.mcmc import DegreeChain
from nxtrade_nulls.newton import NEGLIGIBLE, newton_step
from nxtrade_nulls.odds import Odds, from_table, is_dense, refuse_weights
from nxtrade_nulls.pairs import by_class, pairs_between, refuse_over, sum_over_pairs

MOST_NODES_WITH_COVARIATES = 3000


class ReciprocalModel:
    """The maximum-entropy ensemble with each node's one-way and mutual degrees on average."""

    mutual: ClassVar[Literal["by node", "in all"]] = "by node"

    def fit(
        self, network: Network, /, covariates: Any = None, blocks: Any = None
    ) -> "ReciprocalFit":
        """Fit to the pairs that can be linked.

        Args:
            network: The graph.
            covariates: What `per_pair` takes. Each one's sum over the arcs is kept too.
            blocks: A node attribute's name, or labels by node. The numbers of one-way and of
                mutual links between each two blocks are kept too.
        """
        if covariates is not None:
            refuse_over(MOST_NODES_WITH_COVARIATES, network.n_nodes, "nodes")
        blocks, values = block_numbers(network, blocks), covariate_values(network, covariates)
        plain = ReciprocalFit(
            network, self.mutual, blocks, DyadEquations.of(network, self.mutual, blocks)
        )
        if not values:
            return plain
        nodes = np.arange(network.n_nodes)
        free = network.pair_groups.are_open(nodes[:, None], nodes) & (nodes[:, None] != nodes)
        equations = DyadEquations.of(network, self.mutual, blocks, values.values(), free)
        return _with_coefficients(replace(plain, equations=equations, plain=plain), values)


class P1Model(ReciprocalModel):
    """The maximum-entropy ensemble with the degrees and the number of mutual pairs on average."""

    mutual = "in all"


@dataclass(frozen=True, eq=False)
class ReciprocalFit:
    """The fitted model. It is solved on first use, since a test by its chain needs no solution.

    Attributes:
        plain: With covariates, the model without them.
        bias: That of the coefficients, which the chain takes out.
    """

    network: Network
    mutual: Literal["by node", "in all"]
    blocks: Array | None
    equations: DyadEquations
    plain: "ReciprocalFit | None" = None
    bias: Array | float = 0.0
    coefficients: dict[Hashable, Coefficient] = field(default_factory=dict)

    def classes(self) -> Array:
        return self.equations.node_class

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        _, forward, _, mutual = self.state_probabilities(rows)
        return mutual if of == "mutual" else np.minimum(forward + mutual, 1)

    def score(self) -> Score:
        total = sum_over_pairs(self.classes(), lambda rows: np.logaddexp.reduce(self._block(rows)))
        point, error = self.equations.solution
        log_likelihood = min(self.equations.observed_log_weight(point) - total / 2, 0)
        k, gain = len(self.equations.z), 0.0
        if self.plain:
            gain = 2 * (log_likelihood - self.plain.score().log_likelihood - k)
        return Score(
            log_likelihood,
            self._n_effects + k,
            error,
            coefficients=self.coefficients,
            aic_gain=gain,
            n_blocks=None if self.blocks is None else int(self.blocks.max()) + 1,
        )

    @cached_property
    def step(self) -> DegreeChain:
        if not self.plain:
            return DegreeChain(self.blocks, mutual=self.mutual)
        log_odds = self.equations.arc_term(self._effects.theta - self.bias)
        return DegreeChain(self.blocks, log_odds, self.classes(), self.mutual)

    def draw(self, rng: Rng, /) -> Network:
        n = len(self.classes())
        if not (self.plain or is_dense(n, self.network.n_links)):
            return self._draw_sparse(rng)
        uniform = np.triu(rng.random((n, n)))
        uniform += uniform.T
        low, high = self._intervals
        return from_table((low <= uniform) & (uniform < high), directed=True)

    def state_probabilities(self, rows: slice = slice(None)) -> Array:
        """Of the states empty, forward, backward and mutual, from these classes to all."""
        return self._normalized(self._block(rows))

    @property
    def _n_effects(self) -> int:
        n, groups = self.network.n_nodes, self.network.pair_groups
        blocks = np.zeros(n, np.intp) if self.blocks is None else self.blocks
        one_way, mutual = (
            pairs_between(replace(groups, open=is_open), blocks) > 0
            for is_open in (groups.open, groups.open & groups.open.T)
        )
        if self.mutual == "in all":
            return 2 * n + n_new_constraints(one_way, True) + int(np.triu(mutual).sum())
        return 3 * n + n_new_constraints(one_way, True) + n_new_constraints(mutual, False)

    @cached_property
    def _effects(self) -> Effects:
        return self.equations.effects(self.equations.solution[0])

    @cached_property
    def _shift(self) -> Array:
        """The blocks' effects and the structural zeros, by state, group and group."""
        block = by_class(self.equations.group, self.equations.block)
        return self.equations.closed + self._effects.between[:, block[:, None], block]

    @cached_property
    def _arc_log_odds(self) -> Array:
        return self.equations.arc_term(self._effects.theta) + self.equations.offset

    def _block(self, rows: slice) -> Array:
        every = np.arange(len(self.equations.sizes))
        return self._log_weights(every[rows, None], every[None])

    def _log_weights(self, first: Array, second: Array) -> Array:
        """Of the four states, between these classes."""
        node, group = self._effects.node, self.equations.group
        linked = node[:, first] + node[SEEN_FROM_TARGET][:, second]
        linked += self._shift[:, group[first], group[second]]
        if self.plain:
            linked += _by_state(
                self._arc_log_odds[first, second], self._arc_log_odds[second, first]
            )
        return np.concatenate([np.zeros_like(linked[:1]), linked])

    def _normalized(self, log_weights: Array) -> Array:
        weights = np.exp(log_weights - log_weights.max(axis=0))
        weights[weights * len(self.classes()) < NEGLIGIBLE] = 0
        return weights / weights.sum(axis=0)

    @cached_property
    def _intervals(self) -> tuple[Array, Array]:
        """Where a pair's uniform number gives an arc. The states are forward, mutual, backward."""
        classes = np.ix_(self.classes(), self.classes())
        _, forward, backward, mutual = (each[classes] for each in self.state_probabilities())
        low = np.tril(backward, -1)
        return low, (low + forward + mutual) * (1 - np.eye(len(low)))

    @cached_property
    def _independent_parts(self) -> tuple[Odds, Odds]:
        (x, y, z), (one_way, _, mutual) = self._effects.node, self._shift
        level, n_links = np.zeros(len(x), np.int64), self.network.n_links
        shared = level, level, self.equations.group
        return (
            Odds(self.classes(), x, y, *shared, one_way, True, n_links),
            Odds(self.classes(), z, z, *shared, mutual, False, n_links),
        )

    def _draw_sparse(self, rng: Rng) -> Network:
        """Draw the three kinds of link independently, and redraw the pairs that get several.

        Given at most one, the kinds are in the model's ratio, so the result is exact.
        """
        one_way, mutual = (
            odds.draw(rng).to_matrix().astype(np.int8) for odds in self._independent_parts
        )
        disputed = one_way + one_way.T + mutual > 1
        arcs = one_way + mutual
        sources, targets = (arcs - arcs * disputed).nonzero()
        i, j = disputed.nonzero()
        i, j = i[i < j], j[i < j]
        chances = self._normalized(self._log_weights(self.classes()[i], self.classes()[j]))
        state = (rng.random(len(i)) >= np.cumsum(chances[:3], axis=0)).sum(axis=0)
        forward, backward = state % 2 == 1, state >= 2
        return Network.from_arcs(
            np.concatenate([sources, i[forward], j[backward]]),
            np.concatenate([targets, j[forward], i[backward]]),
            len(self.classes()),
        )


def _by_state(of_arc: Array, of_return: Array) -> Array:
    return np.array([of_arc, of_return, of_arc + of_return])


def _with_coefficients(fitted: ReciprocalFit, values: dict[Hashable, Array]) -> ReciprocalFit:
    """The errors and the bias are those of a logistic regression, with four outcomes for two."""
    equations = fitted.equations
    terms, state = _partialled(fitted)
    theta = equations.effects(equations.solution[0]).theta / equations.units
    terms = terms.unless_separated(theta, equations.units)
    if terms.unidentified.any():  # under separation, it is identified while no pair is certain
        assert fitted.plain
        p = Expectation(fitted.plain, fitted.network).by_node()
        arcs = np.nonzero(p % 1)
        always = Partialled.of(arcs, values.values(), p[arcs], True, fitted.blocks).unidentified
        limits = np.where(always, np.nan, np.copysign(np.inf, theta))
        theta = np.where(terms.unidentified, limits, theta)
    order = np.argsort(equations.node_class)
    linked = fitted.network.to_matrix().toarray()[np.ix_(order, order)]
    seen = (linked + 2 * linked.T)[terms.sources, terms.targets] == state
    bias = -(terms.leverage * (1 - terms.weights)) @ terms.net / (2 * terms.information)
    found = terms.coefficients(values, theta, seen - terms.weights, bias)
    return replace(fitted, bias=bias_taken_out(found) * equations.units, coefficients=found)


def _partialled(fitted: ReciprocalFit) -> tuple[Partialled, Array]:
    """A row for each possible state of each pair, and which state that is."""
    equations, p = fitted.equations, fitted.state_probabilities()
    state, i, j = rows = np.nonzero(np.triu((p > 0) & (p < 1), 1))
    here = equations.derivatives_at(equations.solution[0])
    is_effect = np.ones(len(here.gradient))
    is_effect[equations.covariate_positions] = 0
    net = np.empty((len(state), len(equations.z)))
    for index, position in enumerate(equations.covariate_positions):
        # Raise one coefficient, and let the fixed effects make up for it as far as they can.
        step = 1.0 * (np.arange(len(is_effect)) == position)
        of_effects = here._replace(
            gradient=is_effect * here.curvature(step),
            curvature=lambda change: is_effect * here.curvature(change),
        )
        node, between, _ = equations.effects(step + newton_step(of_effects, 1e-10), is_step=True)
        change = _by_state(*equations.z[index]) + node[:, :, None] + node[SEEN_FROM_TARGET, None]
        change += between[:, equations.block[:, None], equations.block]
        mean = np.einsum("sij,sij->ij", p[1:], change)[i, j]
        net[:, index] = np.where(state > 0, change[state - 1, i, j], 0) - mean
    weights = p[rows]
    leverage = weights / (1 - weights) * _error_variance(p[1:], fitted.mutual)[rows]
    sizes = np.einsum("kij,kij,ij->k", *[equations.z[:, 0]] * 2, p[1] + p[3]) * equations.units**2
    return Partialled.of_net((i, j), weights, False, net * equations.units, leverage, sizes), state


def _error_variance(p: Array, mutual: str) -> Array:
    """The variance that errors in its two nodes' effects give to the log of each state's chance.

    It treats the nodes as independent, and the far fewer effects of blocks as known.
    """
    design = np.eye(3) if mutual == "by node" else np.array([[1.0, 0], [0, 1], [1, 1]])
    information = p.sum(axis=2).T[:, None] * np.eye(3) - np.einsum("sij,tij->ist", p, p)
    errors = design @ np.linalg.pinv(design.T @ information @ design, 1e-9) @ design.T
    shared = np.einsum("ist,tij->sij", errors, p)
    if_empty = np.einsum("sij,sij->ij", p, shared)
    own = np.array([if_empty, *(if_empty - 2 * shared + np.einsum("iss->si", errors)[..., None])])
    return own + own[[0, 2, 1, 3]].mT
