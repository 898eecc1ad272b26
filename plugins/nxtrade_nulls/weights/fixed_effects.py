"""Regression of the links' log weights on node fixed effects, by weighted least squares.

The model is ln w_ij = a_i + b_j + ω + θ · z_ij + ε, with Var ε = s² c_i d_j. Any ω depends on the
two blocks.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from nxtrade.errors import ConvergenceError
from nxtrade.kit import Array, Network
from nxtrade_nulls.coefficients import partial_out
from nxtrade_nulls.pairs import block_pair

MOST_EFFECTS_FOR_EXACT_LEVERAGE = 2000
_ROUNDS = 3
PRIOR_LINKS = 10  # a node's spread is drawn towards the common one, as by this many links
_LEAST_FREEDOM = 1e-5  # 1 − leverage, below which a link has no test
_LEAST_VARIANCE = 1e-16  # below it, the residuals are rounding errors


@dataclass(frozen=True, eq=False)
class Ends:
    """Each link once. A node of a directed network has two effects: i as a source, n + i else.

    Attributes:
        sources, targets: The links' nodes, in the order of the network's rows.
        n_nodes: The number of nodes.
        directed: Whether links have a direction.
    """

    sources: Array
    targets: Array
    n_nodes: int
    directed: bool

    @classmethod
    def of(cls, network: Network) -> tuple["Ends", Array]:
        """The links of a network, and their weights."""
        sources, targets = (end.astype(np.intp) for end in network.arcs())
        once = network.directed | (sources < targets)
        weights = network.to_matrix(weighted=True).data[once]
        return cls(sources[once], targets[once], network.n_nodes, network.directed), weights

    @property
    def n_effects(self) -> int:
        return 2 * self.n_nodes if self.directed else self.n_nodes

    @cached_property
    def effects(self) -> Array:
        """The two effects of each link, as two rows."""
        return np.array([self.sources, self.targets + self.n_effects - self.n_nodes])

    def sums(self, values: Array) -> Array:
        """For each effect, the sum over its links: of one value each, or of one for each end."""
        first, second = np.broadcast_to(values, self.effects.shape)
        at_sources = np.bincount(self.effects[0], first, self.n_effects)
        at_targets = np.bincount(self.effects[1], second, self.n_effects)
        return np.add(at_sources, at_targets, dtype=float)  # without links, bincount gives integers

    def find(self, sources: Array, targets: Array) -> Array:
        """Each pair's position among the links, or −1."""
        if not self.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        keys = np.append(self.sources * self.n_nodes + self.targets, self.n_nodes**2)
        wanted = sources.astype(np.intp) * self.n_nodes + targets
        at = np.searchsorted(keys, wanted)
        return np.where(keys[at] == wanted, at, -1)

    def by_side(self, values: Array) -> tuple[Array, Array]:
        """Values by effect, as those of the sources and those of the targets."""
        return values[: self.n_nodes], values[self.n_effects - self.n_nodes :]

    def with_weights(self, network: Network, weights: Array) -> Network:
        """`network`, which has these links, with other weights."""
        if not self.directed:
            weights = weights[self._link_of_arc]
        return replace(network, weights=weights)

    @cached_property
    def _link_of_arc(self) -> Array:
        sources, targets = np.hstack([self.effects, self.effects[::-1]])
        return np.lexsort((targets, sources)) % max(len(self.sources), 1)


class FixedEffects:
    """The regression on the effects alone, with a `precision` for each link.

    The effects of the nodes come first. With `blocks`, one follows for each two blocks.
    """

    def __init__(self, ends: Ends, precision: Array, blocks: Array | None = None) -> None:
        self.ends, self.precision, self.blocks = ends, precision, blocks
        self._columns = np.array(self.columns(ends.sources, ends.targets))
        self._size = ends.n_effects + (0 if blocks is None else (blocks.max() + 1) ** 2)
        totals = self._sums(precision)
        self._scale = np.where(totals > 0, totals, 1) ** -0.5
        places = np.hstack(list(combinations(self._columns, 2)))
        entries = np.resize(precision, places.shape[1]) * self._scale[places].prod(axis=0)
        half = sparse.csr_array((entries, tuple(places)), (self._size,) * 2)
        self._gram = half + half.T + sparse.eye_array(self._size, format="csr")

    def columns(self, sources: Array, targets: Array) -> list[Array]:
        """The positions of the effects that add up between these nodes."""
        ends = self.ends
        found = [sources, targets + ends.n_effects - ends.n_nodes]
        if self.blocks is not None:
            found.append(ends.n_effects + block_pair(self.blocks, sources, targets, ends.directed))
        return found

    def solve(self, values: Array) -> Array:
        """The effects. Where only their sums are determined, both sides get the same mean."""
        right = self._scale * self._sums(self.precision * values)
        if not right.any():
            return right
        noise = 1e-14 * np.sqrt(self.precision @ values**2)
        solution, unfinished = cg(self._gram, right, rtol=1e-12, atol=noise)
        if unfinished:
            raise ConvergenceError("The regression of the log weights did not converge.")
        return self._scale * solution

    def fitted(self, effects: Array) -> Array:
        """The sum of each link's effects."""
        return effects[self._columns].sum(axis=0)

    def residuals(self, values: Array) -> Array:
        """The part of `values` that the effects do not explain."""
        return values - self.fitted(self.solve(values))

    def leverage(self) -> Array:
        """How far each link's fitted value follows its own: 1 if nothing else bears on it."""
        part = connected_components(self._gram, directed=False)[1]
        of_link, sizes = part[self.ends.effects[0]], np.bincount(part)
        n_links = np.bincount(of_link, minlength=len(sizes))
        leverage, by_part = np.ones(len(of_link)), np.argsort(of_link, kind="stable")
        stops = np.cumsum(n_links)
        not_trees = n_links >= sizes if self.blocks is None else n_links > 0
        for each in np.flatnonzero(not_trees):
            links = by_part[stops[each] - n_links[each] : stops[each]]
            effects, columns = np.unique(self._columns[:, links], return_inverse=True)
            columns, precision = columns.reshape(-1, len(links)), self.precision[links]
            if len(effects) <= MOST_EFFECTS_FOR_EXACT_LEVERAGE:
                leverage[links] = partial_out(columns, np.empty((len(links), 0)), precision)[1]
                continue
            left = 1 - _local_leverage(columns[:2], precision)
            for cell in columns[2:]:  # the links between two blocks share one more effect
                left *= 1 - left * precision / (np.bincount(cell, left * precision)[cell] + 1e-300)
            leverage[links] = 1 - left
        return leverage

    def _sums(self, values: Array) -> Array:
        return sum((np.bincount(each, values, self._size) for each in self._columns), np.zeros(1))


def _local_leverage(ends: Array, precision: Array) -> Array:
    """By belief propagation, which ignores short cycles and takes time in proportion to links.

    `others` is the precision with which an end's other links fix its effect.
    """
    through = np.array([precision, precision])
    for _ in range(30):
        others = np.maximum(np.bincount(ends.ravel(), through.ravel())[ends] - through, 0)
        through, before = (others * precision / (others + precision))[::-1], through
        if np.abs(through - before).max() < 1e-4 * precision.min():
            break
    both = others.prod(axis=0)
    return 1 - both / np.maximum(both + precision * others.sum(axis=0), 1e-300)


@dataclass(frozen=True, eq=False)
class LogRegression:
    """The fitted regression.

    Attributes:
        design: The links and their precision.
        effects: a, b and ω.
        theta: The coefficients; NaN for a covariate that adds nothing to the other terms.
        net: Each covariate without the part that the effects explain, a row for each.
        residuals: Each link's value less the fitted one.
        freedom: 1 − leverage for each link; 0 if it has no test.
        variance: s².
        spreads: c and d.
        shares: What each link adds to the spread of its two ends, as two rows.
    """

    design: FixedEffects
    effects: Array
    theta: Array
    net: Array
    residuals: Array
    freedom: Array
    variance: float
    spreads: Array
    shares: Array

    @property
    def ends(self) -> Ends:
        return self.design.ends

    @cached_property
    def tested(self) -> Array:
        """Whether the other links say anything about each one."""
        return (self.freedom > 0) & (self.variance > _LEAST_VARIANCE)

    def normal(self, sources: Array, targets: Array) -> tuple[Array, Array]:
        """a_i + b_j + ω and the variance of ε, between these nodes."""
        terms = [self.effects[each] for each in self.design.columns(sources, targets)]
        c, d = self.ends.by_side(self.spreads)
        return sum(terms[1:], terms[0]), self.variance * c[sources] * d[targets]

    def unexplained(self, values: Array) -> Array:
        """The residuals of other values on the same links."""
        rest = self.design.residuals(values)
        return rest - _coefficients(self.net, self.design.precision, rest) @ self.net


def regress_logs(
    ends: Ends, logs: Array, covariates: Array, blocks: Array | None = None
) -> LogRegression:
    """Fit the means and the spreads in turn. `covariates` has a row for each, a column a link."""
    spreads = np.ones(ends.n_effects)
    for _ in range(_ROUNDS):
        own = spreads[ends.effects]
        design = FixedEffects(ends, 1 / own.prod(axis=0), blocks)
        net, known = _net_of_effects(design, covariates)
        theta = _coefficients(net, design.precision, logs)
        rest = logs - theta @ covariates
        effects = design.solve(rest)
        residuals = rest - design.fitted(effects)

        basis = np.linalg.qr((net[known] * np.sqrt(design.precision)).T)[0]
        freedom = 1 - design.leverage() - np.square(basis).sum(axis=1)
        freedom[freedom < _LEAST_FREEDOM] = 0
        squares = residuals**2 / np.where(freedom > 0, freedom, np.inf)
        variance = max(squares @ design.precision / max(np.sum(freedom > 0), 1), _LEAST_VARIANCE)
        shares = squares / (variance * own[::-1])
        spreads = (ends.sums(shares) + PRIOR_LINKS) / (ends.sums(freedom > 0) + PRIOR_LINKS)
    theta = np.where(known, theta, np.nan)
    return LogRegression(design, effects, theta, net, residuals, freedom, variance, spreads, shares)


def _net_of_effects(design: FixedEffects, covariates: Array) -> tuple[Array, Array]:
    """The covariates' residuals, with zeros for one that adds nothing; and which ones do add."""
    net, known = np.zeros(covariates.shape), np.zeros(len(covariates), bool)
    for index, z in enumerate(covariates):
        rest = design.residuals(z)
        new = rest - _coefficients(net, design.precision, rest) @ net
        if new @ new > 1e-14 * (z @ z):
            net[index], known[index] = rest, True
    return net, known


def _coefficients(net: Array, precision: Array, values: Array) -> Array:
    information = (net * precision) @ net.T
    information += np.diag(information.diagonal() == 0)
    return np.linalg.solve(information, net @ (precision * values))
