"""Standard errors and bias of coefficients in a regression with node fixed effects.

Textbook errors treat pairs as independent, and are far too small where a node's pairs depart from
the model together. Dyadic cluster-robust errors allow for any dependence between pairs that share
a node (Aronow, Samii and Assenova, Polit. Anal. 23, 564, 2015).
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import linalg

from nxtrade.errors import caution
from nxtrade.kit import Array, Coefficient
from nxtrade_nulls.pairs import block_pair

_RIDGE = 1e-9  # the effects are defined only up to constants
_ABSORBED = 1e-12  # of a covariate's weighted sum of squares


@dataclass(frozen=True, eq=False)
class Partialled:
    """Covariates net of the fixed effects and of each other, by weighted least squares.

    Attributes:
        sources, targets: The pairs of nodes, an undirected one only once.
        weights: The weight of each pair in the regression.
        directed: Whether the pairs are ordered.
        net: What is left of the covariates, as a table of pairs by covariates.
        leverage: Of each pair, in the regression on the fixed effects.
        information: Each covariate's weighted sum of squares in `net`. NaN if nothing is left.
    """

    sources: Array
    targets: Array
    weights: Array
    directed: bool
    net: Array
    leverage: Array
    information: Array

    @classmethod
    def of(
        cls,
        pairs: tuple[Array, ...],
        covariates: Iterable[Array],
        weights: Array,
        directed: bool,
        blocks: Array | None = None,
    ) -> "Partialled":
        """Each covariate is an n × n table. With `blocks`, each two blocks have an effect too."""
        sources, targets = pairs
        n = 1 + max(sources.max(initial=0), targets.max(initial=0))
        effects = [sources, targets + n if directed else targets]
        if blocks is not None:
            cells = block_pair(blocks, sources, targets, directed)
            effects.append(2 * n + np.unique(cells, return_inverse=True)[1])
        z = np.column_stack([table[pairs] for table in covariates])
        z = z - weights @ z / (weights.sum() or 1)
        net, leverage = partial_out(effects, z, weights)
        return cls.of_net(pairs, weights, directed, net, leverage, weights @ z**2)

    @classmethod
    def of_net(
        cls,
        pairs: tuple[Array, ...],
        weights: Array,
        directed: bool,
        net: Array,
        leverage: Array,
        squares: Array,
    ) -> "Partialled":
        """From covariates net of the fixed effects, and their weighted sums of `squares` before."""
        least = _ABSORBED * squares
        net[:, weights @ net**2 <= least] = 0
        net = _net_of_each_other(net, weights)
        information = weights @ net**2
        information[information <= least] = np.nan
        return cls(pairs[0], pairs[1], weights, directed, net, leverage, information)

    @property
    def unidentified(self) -> Array:
        """For each covariate, whether the other terms already say the same."""
        return np.isnan(self.information)

    def unless_separated(self, theta: Array, ranges: Array) -> "Partialled":
        """Under separation a logistic fit stops at a huge θ, whose error is far larger still."""
        separated = (np.abs(theta) * ranges > 15) & (theta**2 * self.information < 1e-4)
        return replace(self, information=np.where(separated, np.nan, self.information))

    def logit_bias(self, p: Array) -> Array:
        """The incidental parameter bias of each coefficient of a logistic regression."""
        return -(self.leverage * (1 - 2 * p)) @ self.net / (2 * self.information)

    def coefficients(
        self,
        names: Iterable[Hashable],
        theta: Array,
        residuals: Array,
        bias: Array | float = 0.0,
        jackknife: bool = False,
    ) -> dict[Hashable, Coefficient]:
        """The estimates `theta`, which solve Σ z · residual = 0, with their errors.

        A fit shrinks each residual by its leverage, which is undone here. With `jackknife`, a
        residual becomes that of a fit without its pair; that is needed where a few pairs decide
        the fit. For an unidentified covariate, `theta` holds NaN or, under separation, ±∞.

        A `bias` above the estimate is not taken out. If it exceeds both half the estimate and the
        standard error, the approximation behind it has failed, and there is no p.
        """
        left = np.where(self.leverage < 1 - 1e-6, 1 - self.leverage, np.inf)
        unshrunk = residuals / (left if jackknife else np.sqrt(left))
        failed = np.abs(bias) > np.maximum(np.abs(theta) / 2, self.information**-0.5)
        estimates = np.where(~failed & (np.abs(bias) < np.abs(theta)), theta - bias, theta)
        found = {}
        for at, name in enumerate(names):
            z, information = self.net[:, at], self.information[at]
            if np.isnan(information) or failed[at]:
                caution(_why_no_p(name, theta[at]))
                error = df = two_way = np.nan
            else:
                error = np.sqrt(self._dyadic_variance(z * unshrunk)) / information
                two_way = np.sqrt(self._two_way_variance(z * residuals)) / information
                df = max(self._effective_nodes(z) - 1, 0.5)
            columns = {"plain": theta[at], "two_way_error": two_way}
            found[name] = Coefficient(estimates[at], error, df, columns)
        return found

    def _by_node(self, values: Array) -> Array:
        """Their sums by source and by target, as two rows."""
        n = 1 + max(self.sources.max(initial=0), self.targets.max(initial=0))
        return np.array([np.bincount(end, values, n) for end in (self.sources, self.targets)])

    def _dyadic_variance(self, scores: Array) -> float:
        by_node = self._by_node(scores).sum(axis=0)
        low, high = np.minimum(self.sources, self.targets), np.maximum(self.sources, self.targets)
        by_pair = np.bincount(low * len(by_node) + high, scores)
        of_pairs, of_nodes = float(by_pair @ by_pair), float(by_node @ by_node)
        return max(of_pairs, of_nodes - of_pairs)

    def _two_way_variance(self, scores: Array) -> float:
        """Clustered by source and by target (Cameron, Gelbach and Miller 2011)."""
        if not self.directed:  # the two ends of a pair cannot be told apart
            return self._dyadic_variance(scores)
        total = np.sum(self._by_node(scores) ** 2) - scores @ scores
        clusters = np.count_nonzero(self._by_node(self.weights), axis=1).min()
        return total * clusters / (clusters - 1) if total >= 0 and clusters > 1 else np.nan

    def _effective_nodes(self, z: Array) -> float:
        """How many nodes carry the information on a covariate. A small treaty has few."""
        by_node = self._by_node(self.weights * z**2).sum(axis=0)
        return float(1 / np.sum((by_node / by_node.sum()) ** 2))


def _why_no_p(name: Hashable, limit: float) -> str:
    if np.isfinite(limit):
        return (
            f"The coefficient of {name!r} has no p, and may be far too large: it rests on too few "
            "pairs, as when links are nearly separated from the other pairs."
        )
    if np.isnan(limit):
        return (
            f"The covariate {name!r} has no coefficient: the nodes' fixed effects or other "
            "covariates already say the same. The rest of the fit holds."
        )
    return (
        f"The coefficient of {name!r} is {'+' if limit > 0 else '−'}∞ and has no p: the covariate "
        "tells without fail whether some pairs are linked (separation). The rest of the fit holds."
    )


def bias_taken_out(found: Mapping[Hashable, Coefficient]) -> Array:
    """What was subtracted from each estimate."""
    plain, estimates = np.array([(c.columns["plain"], c.estimate) for c in found.values()]).T
    return np.subtract(plain, estimates, out=np.zeros(len(plain)), where=np.isfinite(plain))


def partial_out(effects: Iterable[Array], z: Array, weights: Array) -> tuple[Array, Array]:
    """The residuals of `z` on the effects, which number each pair's columns, and the leverage."""
    effects = [each.astype(np.intp) for each in effects]
    n = 1 + max(each.max(initial=0) for each in effects)
    totals = sum(np.bincount(each, weights, n) for each in effects)
    scale = np.where(totals > 0, totals, 1) ** -0.5
    # LAPACK reads and writes one triangle of the normal equations.
    meetings = [np.minimum(*two) * n + np.maximum(*two) for two in combinations(effects, 2)]
    crossed = np.bincount(np.concatenate(meetings), np.tile(weights, len(meetings)), n * n)
    normal = crossed.reshape(n, n) * scale
    normal *= scale[:, None]
    np.fill_diagonal(normal, 1 + _RIDGE)
    factor = linalg.cho_factor(normal.T, lower=True, overwrite_a=True, check_finite=False)
    net = z.T.copy()
    for column in [*net] * 3:  # each round takes out what the ridge and rounding left
        sums = sum(np.bincount(each, weights * column, n) for each in effects)
        fitted = scale * linalg.cho_solve(factor, scale * sums, check_finite=False)
        column -= sum(fitted[each] for each in effects)
    inverse = linalg.lapack.dpotri(factor[0], lower=True, overwrite_c=True)[0].T
    inverse *= np.outer(scale, scale)
    own = sum(inverse.diagonal()[each] for each in effects)
    return net.T, weights * (own + 2 * sum(inverse.take(each) for each in meetings))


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
