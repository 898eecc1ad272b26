"""Errors and bias of a covariate's coefficient in a regression with an effect for each node.

Textbook errors treat pairs as independent, and so are far too small where a node's pairs depart
from the model together. These allow for any dependence between pairs that share a node.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from nxtrade.kit import Array

_RIDGE = 1e-9  # the effects are defined only up to constants
_ABSORBED = 1e-12  # of a covariate's weighted sum of squares


@dataclass(frozen=True, eq=False)
class NetOfNodes:
    """Covariates net of the nodes' effects and of each other, by weighted least squares.

    Attributes:
        sources, targets: The pairs of nodes, an undirected one only once.
        rest: A table of pairs by covariates.
        leverage: Of each pair, in the regression on the effects.
        information: Each covariate's weighted sum of squares in `rest`. NaN if nothing is left.
    """

    sources: Array
    targets: Array
    rest: Array
    leverage: Array
    information: Array

    @classmethod
    def of(
        cls,
        sources: Array,
        targets: Array,
        z: Array,
        weights: Array,
        directed: bool,
        cells: Array | None = None,
    ) -> "NetOfNodes":
        """`z` is a table of pairs by covariates. `cells` numbers sets of pairs with an effect."""
        n = 1 + max(sources.max(initial=0), targets.max(initial=0))
        effects = [sources, targets + n if directed else targets]
        if cells is not None:
            effects.append(2 * n + cells)
        z = z - weights @ z / (weights.sum() or 1)
        rest, leverage = _take_out(effects, z, weights)
        least = _ABSORBED * (weights @ z**2)
        rest[:, weights @ rest**2 <= least] = 0
        rest = _net_of_each_other(rest, weights)
        information = weights @ rest**2
        information[information <= least] = np.nan
        return cls(sources, targets, rest, leverage, information)

    def logit_bias(self, p: Array) -> Array:
        """What so many effects add to each coefficient of a logistic regression."""
        return -(self.leverage * (1 - 2 * p)) @ self.rest / (2 * self.information)

    def std_errors(self, residuals: Array) -> Array:
        """Of each coefficient, which solves Σ z · residual = 0 over the pairs."""
        # A fit hides the share of a pair's residual that its leverage gives.
        left = np.where(self.leverage < 1 - 1e-6, 1 - self.leverage, np.inf)
        scores = self.rest * (residuals / np.sqrt(left))[:, None]
        return np.sqrt([self._variance(each) for each in scores.T]) / self.information

    def _variance(self, scores: Array) -> float:
        n = 1 + max(self.sources.max(initial=0), self.targets.max(initial=0))
        one_way = sparse.csr_array((scores, (self.sources, self.targets)), (n, n))
        both = one_way + one_way.T
        of_pairs, of_nodes = np.sum(both.data**2) / 2, np.sum(both.sum(axis=1) ** 2)
        return max(of_pairs, of_nodes - of_pairs)


def _take_out(effects: list[Array], z: Array, weights: Array) -> tuple[Array, Array]:
    """The residuals of `z` on the effects, which number each pair's columns, and the leverage."""
    columns = np.column_stack(effects)
    starts = np.arange(len(z) + 1) * len(effects)
    shape = len(z), columns.max(initial=0) + 1
    design = sparse.csr_array((np.ones(columns.size), columns.ravel(), starts), shape)
    normal = (design.T @ (design * weights[:, None])).toarray()
    scale = np.where(normal.diagonal() > 0, normal.diagonal(), 1) ** -0.5
    normal *= np.outer(scale, scale)
    normal[np.diag_indices_from(normal)] += _RIDGE
    factor = linalg.cholesky(normal, lower=True, overwrite_a=True)
    root = linalg.solve_triangular(factor, np.diag(scale), lower=True, overwrite_b=True)
    inverse = root.T @ root
    for _ in range(3):  # each round takes out what the ridge and rounding left
        z = z - design @ (root.T @ (root @ (design.T @ (weights[:, None] * z))))
    return z, weights * sum(inverse[first, second] for first in effects for second in effects)


def _net_of_each_other(z: Array, weights: Array) -> Array:
    """With a covariate net of the others, the formulas for a single one hold for several."""
    products = z.T @ (weights[:, None] * z)
    sizes = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), 1))
    correlations, mixing = products / np.outer(sizes, sizes), np.eye(len(sizes))
    for index in range(len(sizes)):
        others = np.arange(len(sizes)) != index
        among = correlations[np.ix_(others, others)]
        mixing[others, index] = -np.linalg.lstsq(among, correlations[others, index], _ABSORBED)[0]
    return z @ (mixing * sizes / sizes[:, None])
