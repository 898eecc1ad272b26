"""`cca` and its result, with held-out correlations and permutation tests."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.phrases import some
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.canonical_correlation.fitting import (
    CanonicalFit,
    as_table,
    cross_correlations,
    logarithms,
    match,
    on_log_scale,
    paired_correlations,
    solve,
    with_covariances_of,
)
from nxtrade.canonical_correlation.moran_surrogates import (
    MOST_LINKS,
    MOST_NODES,
    MoranBasis,
    check_autocorrelation,
    flipped,
    moran_bases,
    signs,
    too_large,
)
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.kit import Array, Rng
from nxtrade.network import GraphLike, Network
from nxtrade.parallel.batch import run_batch

_PERMUTATIONS_PER_ITEM = 100

Redraw = Callable[[Array, Rng], Array]


@dataclass(frozen=True)
class Units:
    """The independent units: single rows or, in a panel, whole countries.

    Attributes:
        codes: The number of each row's unit.
        blocks: For each set of years, the rows of the units that have it: units by years.
    """

    codes: Array
    blocks: list[Array]

    @classmethod
    def of(cls, index: pd.Index, groups: Hashable = None) -> Self:
        """`groups` names the level that holds the units. Beside a level "year" it is the other."""
        if groups is None and index.nlevels == 2 and "year" in index.names:
            groups = 1 - index.names.index("year")
        elif groups is None:
            return cls(rows := np.arange(len(index)), [rows[:, None]])
        else:
            check_choice(groups, "index level", index.names)
        codes = pd.factorize(index.get_level_values(groups), use_na_sentinel=False)[0]
        times = pd.factorize(index.droplevel(groups))[0] if index.nlevels > 1 else 0 * codes
        order = np.lexsort((times, codes))
        blocks = defaultdict(list)
        for rows in np.split(order, np.cumsum(np.bincount(codes))[:-1]):
            blocks[tuple(times[rows])].append(rows)
        return cls(codes, [np.array(block) for block in blocks.values()])

    def folds(self, count: int, rng: Rng) -> list[Array]:
        """The rows of at most `count` random folds, none of which splits a unit."""
        fold = (rng.permutation(self.codes.max() + 1) % count)[self.codes]
        return [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]

    def shuffle(self, rng: Rng) -> Array:
        """An order of the rows that swaps whole units, year for year."""
        order = np.empty(len(self.codes), int)
        for block in self.blocks:
            order[block] = rng.permutation(block)
        return order

    def shuffled(self, table: Array, rng: Rng) -> Array:
        return table[self.shuffle(rng)]

    def flipped(self, table: Array, rng: Rng) -> Array:
        """The table with a random sign for each unit, which leaves large noise where it is.

        Values flip about the median, because a few large units would decide the mean. Afterwards
        the table gets back its mean of 0 and its covariances.
        """
        sign = signs(rng, self.codes.max() + 1, 1)[self.codes]
        return with_covariances_of(table, sign * (table - np.median(table, axis=0)))


@dataclass(frozen=True, eq=False, repr=False)
class CanonicalAnalysis:
    """What `cca` found. Variates are numbered from 0, by falling correlation.

    Attributes:
        x: The rows of X that were used, after any logarithm.
        y: The same rows of Y.
        left_out: The number of rows that are "only_in_x", "only_in_y" or have a value "missing".
        patterns: The bases of the Moran surrogates on a graph. None where they are not valid.
        untested: Why the correlations have no p, or None if they have one.
        cautions: What was left out or withheld.
    """

    x: pd.DataFrame
    y: pd.DataFrame
    left_out: pd.Series
    ridge: float
    log_x: bool
    log_y: bool
    folds: int
    permutations: int
    patterns: list[MoranBasis] | None
    untested: str | None
    _fit: CanonicalFit
    _units: Units
    _redraws: list[Redraw]
    _seed: int
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        columns = f"{self.x.shape[1]} and {self.y.shape[1]} columns"
        return f"<CanonicalAnalysis: {len(self.x):,} rows, {columns}; see summary()>"

    @property
    def correlations(self) -> Array:
        """The canonical correlations. Noise alone makes them high: read them with `summary`."""
        return self._fit.correlations.copy()

    @cached_property
    def held_out(self) -> Array:
        """Each correlation on rows that the fit has not seen, pooled over the folds."""
        folds = self._units.folds(self.folds, as_rng(self._seed))
        x, y = self.x.to_numpy(), self.y.to_numpy()
        return _held_out(x, y, self.ridge, len(self.correlations), folds)

    @cached_property
    def p_values(self) -> Array:
        """Each correlation's p-value. They never fall, and are NaN if `untested`."""
        if self.untested:
            return np.full(len(self.correlations), np.nan)
        null = self._redraws, self.patterns or [], self.permutations, self._seed
        p = _p_values(self._fit, *null)
        if len(p) == 1:
            return p
        # Noise that grows with a row's size looks like further variates, except on logarithms.
        x, y = self.x.to_numpy(), self.y.to_numpy()
        x, y = x if self.log_x else on_log_scale(x), y if self.log_y else on_log_scale(y)
        in_logs = _p_values(solve(x, y, self.ridge), *null)
        in_logs = np.append(in_logs, np.ones(len(p)))  # logarithms can leave fewer variates
        p[1:] = np.maximum(p[1:], in_logs[1 : len(p)])
        return p

    def summary(self) -> pd.DataFrame:
        """Each variate's correlation, held_out value and p."""
        columns = {"correlation": self.correlations, "held_out": self.held_out, "p": self.p_values}
        return pd.DataFrame(columns).rename_axis("variate")

    @property
    def x_weights(self) -> pd.DataFrame:
        """The weights that turn the standardised columns of X into variates of unit variance."""
        return _by_variate(self._fit.x_weights, self.x.columns)

    @property
    def y_weights(self) -> pd.DataFrame:
        """The same for Y."""
        return _by_variate(self._fit.y_weights, self.y.columns)

    @property
    def x_variates(self) -> pd.DataFrame:
        """Each row's value of each variate of X."""
        return _by_variate(self._fit.x_variates(self.x.to_numpy()), self.x.index)

    @property
    def y_variates(self) -> pd.DataFrame:
        """The same for Y."""
        return _by_variate(self._fit.y_variates(self.y.to_numpy()), self.y.index)

    @property
    def x_loadings(self) -> pd.DataFrame:
        """The correlation of each column of X with each variate of X; NaN if it is constant."""
        return _loadings(self.x, self.x_variates)

    @property
    def y_loadings(self) -> pd.DataFrame:
        """The same for Y. Each variate is signed so that its largest loading here is positive."""
        return _loadings(self.y, self.y_variates)

    @property
    def association(self) -> pd.DataFrame:
        """The matrix that predicts standardised Y from standardised X."""
        return pd.DataFrame(self._fit.association, self.x.columns, self.y.columns, copy=True)

    def standardise(self, X: Any) -> pd.DataFrame:
        """Any rows of X, on the scale that the weights and the association matrix apply to."""
        x = self._prepare(X)
        return pd.DataFrame(self._fit.x.standardise(x.to_numpy()), x.index, x.columns)

    def predict(self, X: Any) -> pd.DataFrame:
        """Y, in its own units, for any rows of X. A row with a missing value gives NaN."""
        x = self._prepare(X)
        y = self._fit.predict(x.to_numpy())
        return pd.DataFrame(np.exp(y) if self.log_y else y, x.index, self.y.columns)

    def _prepare(self, X: Any) -> pd.DataFrame:
        columns = self.x.columns
        if isinstance(X, pd.DataFrame) and not X.columns.equals(columns):
            if absent := [name for name in columns if name not in X]:
                raise InputError(f"X lacks the column {absent[0]!r}, which the fit used.")
            X = X[columns.unique()]
        x = as_table(X, "X")
        if x.shape[1] != len(columns):
            raise InputError(f"X has {x.shape[1]} columns, but the fit used {len(columns)}.")
        x = x.set_axis(columns, axis=1)
        return logarithms(x, "X", plus_one=True) if self.log_x else x


@with_cautions
def cca(
    X: Any,
    Y: Any,
    *,
    ridge: float = 0.0,
    log_x: bool = False,
    log_y: bool = False,
    groups: Hashable = None,
    folds: int = 10,
    permutations: int = 999,
    graph: GraphLike | None = None,
    seed: Seed = 0,
) -> CanonicalAnalysis:
    """Canonical correlation analysis: find the weighted sums of columns that correlate most.

    The first pair of variates, X a and Y b, has the largest possible correlation. Each later pair
    has the largest among those that are uncorrelated with the earlier pairs.

    Rows are matched by label. Those that one table lacks, or that have a missing value, are left
    out with a warning. Held-out values and p-values are computed when first asked for.

    Args:
        X: A table such as orbit counts, with one row a node.
        Y: A table of attributes. Two arrays of equal length will do too.
        ridge: Added to the diagonal of both correlation matrices. It steadies many columns.
        log_x: Use ln(1 + x), which suits counts.
        log_y: Use ln y, which suits amounts.
        groups: The index level whose rows are held out and shuffled together. In an index of
            two levels, one named "year", it is the other one by default.
        folds: The number of folds for the held-out values.
        permutations: The number of shuffles for the p-values.
        graph: The graph whose nodes the rows are. The test then also uses Moran surrogates. There
            is no p with `log_x`, if nodes with common neighbours have like values of Y, or above
            200,000 nodes or 2 million links.
        seed: Fixes the folds and the shuffles.

    Returns:
        A `CanonicalAnalysis`. Its `summary()` gives each correlation, its value on held-out rows,
        and its p. That p is the largest from shuffles of the rows, random signs, and any
        surrogates.

    See Also:
        `CCA`, the same fit as a scikit-learn estimator; `trade_roles` and `graph_roles`.

    Examples:
        >>> rng = np.random.default_rng(1)
        >>> X, Y = rng.normal(size=(100, 20)), rng.normal(size=(100, 2))
        >>> Y[:, 0] += 2 * X[:, 0]
        >>> cca(X, Y).summary().round(3)
                 correlation  held_out      p
        variate
        0              0.9...    0.8...  0.001
        1              0.4...   -0.00...  0...

    References:
        Hotelling, Biometrika 28, 321 (1936).
        Wagner and Dray, Methods Ecol. Evol. 6, 1169 (2015).
    """
    check_count(folds, "folds", least=2)
    check_count(permutations, "permutations", least=1)
    x, y, left_out = match(X, Y)
    if len(x) < 3:
        raise InputError(f"CCA needs at least 3 complete rows, and there are {len(x)}.")
    x = logarithms(x, "X", plus_one=True) if log_x else x
    y = logarithms(y, "Y", plus_one=False) if log_y else y
    fit = solve(x.to_numpy(), y.to_numpy(), ridge)
    if not len(fit.correlations):
        raise InputError(f"Every column of {'Y' if fit.x.rank else 'X'} is constant. Add another.")
    if fit.forced and not ridge:
        raise InputError(
            f"{len(x)} rows are too few for {fit.x.rank} and {fit.y.rank} independent columns: any "
            "data would give a correlation of 1. Use fewer columns, or a ridge such as 0.1."
        )
    if left_out.any():
        caution(
            f"CCA uses {len(x):,} rows. It leaves out {left_out['missing']:,} with a missing "
            f"value, {left_out['only_in_x']:,} that only X has and {left_out['only_in_y']:,} that "
            "only Y has."
        )
    rng = as_rng(seed)
    units, fixed_seed = Units.of(x.index, groups), int(rng.integers(2**63))
    bases, on_graph, untested = ([], [], None) if graph is None else _surrogates(graph, x, y, rng)
    if bases and log_x:
        untested = (
            "On a graph, correlations with logarithms of counts get no p, because that test passes "
            "too often. Use plain counts to get one."
        )
    if untested:
        caution(untested)
    options = ridge, log_x, log_y, folds, permutations
    null = units, [units.shuffled, units.flipped, *on_graph], fixed_seed
    return CanonicalAnalysis(x, y, left_out, *options, bases, untested, fit, *null)


def _surrogates(
    graph: GraphLike, x: pd.DataFrame, y: pd.DataFrame, rng: np.random.Generator
) -> tuple[list[MoranBasis] | None, list[Redraw], str | None]:
    """The bases of Moran surrogates, and other surrogates; or else why no test is valid there."""
    network, rows = Network.from_graph(graph, None), x.index
    nodes = network.index.get_indexer(rows.to_flat_index())
    if (nodes < 0).any():
        label = rows[nodes < 0].tolist()[0]
        raise InputError(f"The row {label!r} is no node of the graph. Index the tables by node.")
    if too_large(network):
        limits = f"{MOST_NODES:,} nodes or {MOST_LINKS:,} links"
        return None, [], f"Nothing is tested on a graph of over {limits}."
    alike, neighbour_noise = check_autocorrelation(network, nodes, x.to_numpy(), y.to_numpy(), rng)
    if alike.any():
        why = (
            "There is no p, because nodes with common neighbours are alike in "
            f"{some(y.columns[alike], 3)}. Wiring fits such values even when they have nothing to "
            "do with roles."
        )
        return None, [], why
    return moran_bases(network, nodes), [neighbour_noise], None


def _by_variate(values: Array, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(values, index, copy=True).rename_axis(columns="variate")


def _loadings(table: pd.DataFrame, variates: pd.DataFrame) -> pd.DataFrame:
    return _by_variate(cross_correlations(table.to_numpy(), variates.to_numpy()), table.columns)


def _held_out(x: Array, y: Array, ridge: float, count: int, folds: list[Array]) -> Array:
    """The first `count` correlations between variates of rows that the fit has not seen, pooled."""
    variates = np.zeros((2, len(x), count))  # a variate that a fold lacks stays at its mean
    usable = {number: rows for number, rows in enumerate(folds) if len(x) - len(rows) > 1}
    work = partial(_unseen_variates, x, y, ridge)
    for number, pair in run_batch(work, usable, "Holding out", keep_going=False).items():
        variates[:, folds[number], : pair.shape[2]] = pair[..., :count]
    return paired_correlations(*variates)


def _unseen_variates(x: Array, y: Array, ridge: float, rows: Array) -> Array:
    fit = solve(np.delete(x, rows, axis=0), np.delete(y, rows, axis=0), ridge)
    return np.array([fit.x_variates(x[rows]), fit.y_variates(y[rows])])


def _p_values(
    fit: CanonicalFit,
    redraws: Sequence[Redraw],
    bases: Sequence[MoranBasis],
    permutations: int,
    seed: Seed,
) -> Array:
    """Test each correlation, with the earlier variates removed, against the largest by chance.

    There are several null distributions: one from each of the `redraws`, and Moran surrogates from
    each basis. The largest p is returned, so it is valid if any of them is.
    """
    u, v, rng = fit.x.basis @ fit.x_rotation, fit.y.basis @ fit.y_rotation, as_rng(seed)
    tests = [(u, v, redraw) for redraw in redraws]
    tests += [(each.coefficients(u), each.coefficients(v), flipped) for each in bases]
    starts = range(0, permutations, _PERMUTATIONS_PER_ITEM)
    sizes = {start: min(_PERMUTATIONS_PER_ITEM, permutations - start) for start in starts}
    reached = []
    for test in tests:
        work = partial(_count_exceedances, np.diagonal(u.T @ v), *test)
        found = run_batch(work, sizes, "Permuting", seed=rng, keep_going=False)
        reached.append(np.sum(list(found.values()), axis=0))
    return np.maximum.accumulate((1 + np.max(reached, axis=0)) / (1 + permutations))


def _count_exceedances(
    observed: Array, u: Array, v: Array, redraw: Redraw, size: int, rng: Rng
) -> Array:
    products = np.array([u.T @ redraw(v, rng) for _ in range(size)])
    reached = []
    for k, strength in enumerate(observed):
        rest = products[:, k:, k:]
        squares = rest.mT @ rest if v.shape[1] < u.shape[1] else rest @ rest.mT
        reached.append(np.sum(np.linalg.eigvalsh(squares)[:, -1] >= strength**2 - 1e-7))
    return np.array(reached)
