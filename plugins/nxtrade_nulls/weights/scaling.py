"""Solves for mean weights μ_ij = x_i y_j t_ij ω exp(θ · z_ij), where ω depends on the two blocks.

They keep the strengths, each sum Σ μ z, and the total weight from each block to each.
"""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.kit import Array, Network, PairLaw
from nxtrade_nulls.newton import Derivatives, minimize
from nxtrade_nulls.odds import Odds
from nxtrade_nulls.pairs import block_pair, by_class, group

_SWEEPS = 20
_ROUNDING = 1e-14  # a relative miss below this is noise, which would drown the small nodes


class Scales(NamedTuple):
    """The solution. `omega` is None without blocks, and `strengths` are the sums of the means."""

    x: Array
    y: Array
    theta: Array
    omega: Array | None
    strengths: Array
    error: float

    def factor(self, sources: Array, targets: Array, blocks: Array | None) -> Array:
        """x_i y_j ω between these nodes."""
        product = self.x[sources] * self.y[targets]
        if self.omega is None or blocks is None:
            return product
        return product * self.omega[blocks[sources], blocks[targets]]


@dataclass(frozen=True, eq=False)
class Scaling:
    """The table t between groups of nodes. A node has no pair with itself.

    Attributes:
        table: Groups by groups.
        group: Each node's group.
        blocks: Each node's block, or None. Each group lies within one block.
        covariates: Tables like `table`. With them, each node is its own group.
    """

    table: Array
    group: Array
    blocks: Array | None = None
    covariates: tuple[Array, ...] = ()

    def solve(self, network: Network, strengths: Array) -> Scales:
        """Keep the `strengths`, out and in, and take the other totals from the network."""
        n, k, able = len(self.group), len(self.covariates), strengths > 0
        if not able.any():
            return Scales(strengths[0], strengths[1], np.zeros(k), None, strengths, 0.0)
        sums, between = self._observed(network)
        wanted = np.concatenate([*strengths, sums, between])
        sizes = np.concatenate([*strengths, [strengths[0].sum()] * k, between])
        unit = sizes[sizes > 0].min()  # the solver's damping is then negligible for every node
        wanted, sizes = wanted / unit, np.where(sizes > 0, sizes / unit, 1)

        def derivatives_at(point: Array) -> Derivatives:
            x, y = able * np.exp(np.minimum(point[: 2 * n].reshape(2, n), 300))
            table = self._table_at(point[2 * n :])
            own = self._margins(table, x, y)
            tilted = [table * z for z in self.covariates]
            cross = np.reshape([self._margins(each, x, y) for each in tilted], (k, 2 * n))
            products = [[x @ (each * z) @ y for z in self.covariates] for each in tilted]
            squares = np.reshape(products, (k, k))
            if len(between):  # each two blocks act as one more covariate, which is 0 or 1
                cells = [self._margins_by_blocks(each, x, y) for each in (table, *tilted)]
                totals = np.array([each[:, :n].sum(axis=1) for each in cells])
                cross = sparse.vstack([cross, cells[0]], "csr")
                parts = [[squares, totals[1:]], [totals[1:].T, sparse.diags_array(totals[0])]]
                squares = sparse.block_array(parts, format="csr")

            def curvature(step: Array) -> Array:
                ends, theta = step[: 2 * n], step[2 * n :]
                others = (
                    x * self._times(table, y * ends[n:]),
                    y * self._times(table.T, x * ends[:n]),
                )
                by_node = own * ends + np.concatenate(others) + theta @ cross
                return np.concatenate([by_node, cross @ ends + squares @ theta])

            miss = np.concatenate([own, cross[:, :n].sum(axis=1)]) - wanted
            diagonal = np.concatenate([own, squares.diagonal()])
            gradient = np.where(np.abs(miss) < _ROUNDING * sizes, 0, miss)
            error = np.abs(miss / sizes).max()
            return Derivatives(gradient, error, np.where(diagonal > 0, diagonal, 1), curvature)

        point, error = minimize(derivatives_at, self._start(strengths / unit, between / unit))
        x, y = able * np.exp(point[: 2 * n].reshape(2, n)) * np.sqrt(unit)
        means = self._margins(self._table_at(point[2 * n :]), x, y).reshape(2, n)
        omega = np.exp(point[2 * n + k :]).reshape([math.isqrt(len(between))] * 2)
        if (
            not network.directed
        ):  # it was solved as a directed one, which may split a factor unevenly
            x = y = np.sqrt(x) * np.sqrt(y)
            omega = np.sqrt(omega * omega.T)
        theta = point[2 * n : 2 * n + k]
        return Scales(x, y, theta, omega if len(between) else None, means, error)

    def _observed(self, network: Network) -> tuple[Array, Array]:
        """Σ w z for each covariate, and the weight between each two blocks."""
        arcs, weights = network.arcs(), network.to_matrix(weighted=True).data
        sums = np.array([weights @ z[arcs] for z in self.covariates])
        if self.blocks is None:
            return sums, np.zeros(0)
        cells = block_pair(self.blocks, *arcs, directed=True)
        return sums, np.bincount(cells, weights, (self.blocks.max() + 1) ** 2)

    def _start(self, strengths: Array, between: Array) -> Array:
        """A few rounds of proportional fitting."""
        x, y = np.sqrt(strengths)
        for _ in range(_SWEEPS):
            x = strengths[0] / np.maximum(self._times(self.table, y), 1e-300)
            y = strengths[1] / np.maximum(self._times(self.table.T, x), 1e-300)
        if len(between):
            totals = self._margins_by_blocks(self.table, x, y)[:, : len(x)].sum(axis=1)
            between = between / np.maximum(totals, 1e-300)
        factors = np.concatenate([x, y, np.ones(len(self.covariates)), between])
        return np.log(np.where(factors > 0, factors, 1))

    def _table_at(self, terms: Array) -> Array:
        """`terms` are θ, and then ln ω."""
        if not len(terms):
            return self.table
        logs = sum(each * z for each, z in zip(terms, self.covariates, strict=False))
        if self.blocks is not None:
            block = by_class(self.group, self.blocks)
            logs += terms[len(self.covariates) :].reshape(block.max() + 1, -1)[block][:, block]
        return self.table * np.exp(np.minimum(logs, 300))

    def _margins_by_blocks(self, table: Array, x: Array, y: Array) -> sparse.csr_array:
        """`_margins`, with a row for the pairs between each two blocks."""
        assert self.blocks is not None
        n, n_blocks, blocks = len(x), self.blocks.max() + 1, self.blocks
        members, sides = np.eye(n_blocks)[by_class(self.group, blocks)], []
        for each, own, other in (table, x, y), (table.T, y, x):
            sums = (each @ (np.bincount(self.group, other)[:, None] * members))[self.group]
            sums[np.arange(n), blocks] -= each.diagonal()[self.group] * other
            sides.append(own[:, None] * sums)
        cells = np.arange(n_blocks**2).reshape(n_blocks, n_blocks)
        places = np.ravel([cells[blocks], cells.T[blocks]]), np.arange(2 * n).repeat(n_blocks)
        return sparse.csr_array((np.ravel(sides), places), (n_blocks**2, 2 * n))

    def _margins(self, table: Array, x: Array, y: Array) -> Array:
        return np.concatenate([x * self._times(table, y), y * self._times(table.T, x)])

    def _times(self, table: Array, values: Array) -> Array:
        """Σ_j t_ij values_j over the other nodes j."""
        totals = table @ np.bincount(self.group, values)
        if len(totals) == len(values):
            return totals[self.group]  # the diagonal between single nodes is 0
        return totals[self.group] - table.diagonal()[self.group] * values


def solve_means(
    network: Network,
    links: PairLaw,
    covariates: Mapping[Hashable, Array],
    blocks: Array | None,
    strengths: Array,
) -> Scales:
    """Keep the `strengths` and the network's other totals, on the pairs that can have a link."""
    if isinstance(links, Odds):
        return _scaling(links, blocks, strengths).solve(network, strengths)
    possible = (links.mean("arc", slice(None)) > 0) & ~np.eye(network.n_nodes, dtype=bool)
    units = [np.ptp(z[possible]) if possible.any() else 0 for z in covariates.values()]
    units = [unit or np.inf for unit in units]
    scaled = tuple(possible * z / unit for z, unit in zip(covariates.values(), units, strict=True))
    scaling = Scaling(possible * 1.0, np.arange(network.n_nodes), blocks, scaled)
    scales = scaling.solve(network, strengths)
    return scales._replace(theta=scales.theta / units)


def _scaling(links: Odds, blocks: Array | None, strengths: Array) -> Scaling:
    """A pair that cannot have a link has no weight. Nodes alike in that respect form a group."""
    classes, totals = links.classes(), strengths.sum(axis=0)
    # Alone in its group, a node with nearly all the weight is never taken out of a rounded sum.
    within = np.zeros(len(classes), np.intp) if blocks is None else blocks
    heaviest = totals > np.bincount(within, totals)[within] / 4
    alike = (each[classes] for each in (links.source_level, links.target_level, links.group))
    of_node, sizes, _ = group(heaviest * np.arange(1, len(classes) + 1), *alike)
    members = by_class(of_node, classes)
    possible = links.log_odds(members[:, None], members) > -np.inf
    return Scaling(1.0 * (possible & ~np.diag(sizes == 1)), of_node, blocks)
