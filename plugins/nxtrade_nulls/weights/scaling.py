"""Solves for mean weights μ_ij = x_i y_j t_ij exp(θ · z_ij) with given strengths and sums Σ μ z."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.kit import Array, Network, PairLaw
from nxtrade_nulls.newton import Derivatives, minimize
from nxtrade_nulls.odds import Odds
from nxtrade_nulls.pairs import by_class, group

_SWEEPS = 20
_ROUNDING = 1e-14  # a relative miss below this is noise, which would drown the small nodes


class Scales(NamedTuple):
    x: Array
    y: Array
    theta: Array
    error: float


@dataclass(frozen=True, eq=False)
class Scaling:
    """The table t between groups of nodes. A node has no pair with itself.

    Attributes:
        table: Groups by groups, dense or sparse.
        group: Each node's group.
        covariates: Tables like `table`. With them, it is dense and each node is its own group.
    """

    table: Array | sparse.csr_array
    group: Array
    covariates: tuple[Array, ...] = ()

    def solve(self, strengths: Array, sums: Array | tuple[()] = ()) -> Scales:
        """Newton's method, from a few rounds of proportional fitting. `strengths` is (out, in)."""
        n, able = len(self.group), strengths > 0
        if not able.any():
            return Scales(strengths[0], strengths[1], np.zeros(len(sums)), 0.0)
        unit = strengths[able].min()  # the solver's damping is then negligible for every node
        strengths = strengths / unit
        wanted = np.concatenate([*strengths, np.divide(sums, unit)])
        sizes = np.concatenate([*np.where(able, strengths, 1), [strengths[0].sum()] * len(sums)])

        def derivatives_at(point: Array) -> Derivatives:
            x, y = able * np.exp(np.minimum(point[: 2 * n].reshape(2, n), 300))
            table = self._table_at(point[2 * n :])
            own = self._margins(table, x, y)
            tilted = [table * z for z in self.covariates]
            cross = np.reshape([self._margins(each, x, y) for each in tilted], (len(sums), 2 * n))
            products = [[x @ (each * z) @ y for z in self.covariates] for each in tilted]
            squares = np.reshape(products, (len(sums),) * 2)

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

        start = np.log(np.where(able, self.proportional(strengths), 1))
        point, error = minimize(derivatives_at, np.append(start, np.zeros(len(sums))))
        x, y = able * np.exp(point[: 2 * n].reshape(2, n)) * np.sqrt(unit)
        return Scales(x, y, point[2 * n :], error)

    def proportional(self, strengths: Array) -> Array:
        x, y = np.sqrt(strengths)
        table, flipped = self.table, self.table.T
        for _ in range(_SWEEPS):
            x = strengths[0] / np.maximum(self._times(table, y), 1e-300)
            y = strengths[1] / np.maximum(self._times(flipped, x), 1e-300)
        return np.array([x, y])

    def _table_at(self, theta: Array) -> Array | sparse.csr_array:
        if not self.covariates:
            return self.table
        logs = sum(each * z for each, z in zip(theta, self.covariates, strict=True))
        return self.table * np.exp(np.minimum(logs, 300))

    def _margins(self, table: Array, x: Array, y: Array) -> Array:
        return np.concatenate([x * self._times(table, y), y * self._times(table.T, x)])

    def _times(self, table: Array, values: Array) -> Array:
        """Σ_j t_ij values_j over the other nodes j."""
        totals = table @ np.bincount(self.group, values)
        if len(totals) == len(values):
            return totals[self.group]  # the diagonal between single nodes is 0
        return totals[self.group] - table.diagonal()[self.group] * values


def solve_means(
    network: Network, links: PairLaw, covariates: Mapping[Hashable, Array], strengths: Array
) -> Scales:
    """Keep the `strengths` and the network's Σ w z, on the pairs that can have a link."""
    if not strengths.any():
        return Scales(strengths[0], strengths[1], np.zeros(len(covariates)), 0.0)
    if isinstance(links, Odds):
        x, y, _, error = _scaling(links, strengths).solve(strengths)
        return Scales(*symmetric(x, y, network.directed), np.zeros(0), error)

    possible = (links.mean("arc", slice(None)) > 0) & ~np.eye(network.n_nodes, dtype=bool)
    units = np.array([np.ptp(z[possible]) or np.inf for z in covariates.values()])
    scaled = tuple(possible * z / unit for z, unit in zip(covariates.values(), units, strict=True))
    weights = network.to_matrix(weighted=True).data
    sums = np.array([weights @ z[network.arcs()] for z in scaled])
    scaling = Scaling(possible * 1.0, np.arange(network.n_nodes), scaled)
    x, y, theta, error = scaling.solve(strengths, sums)
    return Scales(*symmetric(x, y, network.directed), theta / units, error)


def _scaling(links: Odds, strengths: Array) -> Scaling:
    """A pair that cannot have a link has no weight. Nodes alike in that respect form a group."""
    classes = links.classes()
    # Alone in its group, a node with nearly all the weight is never taken out of a rounded sum.
    heaviest = np.arange(len(classes)) == strengths.sum(axis=0).argmax()
    alike = (each[classes] for each in (links.source_level, links.target_level, links.group))
    of_node, sizes, _ = group(heaviest, *alike)
    members = by_class(of_node, classes)
    possible = links.log_odds(members[:, None], members) > -np.inf
    return Scaling(1.0 * (possible & ~np.diag(sizes == 1)), of_node)


def symmetric(x: Array, y: Array, directed: bool) -> tuple[Array, Array]:
    """An undirected network is solved as a directed one, which may split a factor unevenly."""
    return (x, y) if directed else (np.sqrt(x) * np.sqrt(y),) * 2
