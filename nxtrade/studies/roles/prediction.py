"""Do directed orbits predict nodes' attributes better than simpler measures of the network do?"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL, is_substantial, q_values
from nxtrade.canonical_correlation.analysis import Units
from nxtrade.canonical_correlation.fitting import WhitenedTable, paired_correlations, solve
from nxtrade.canonical_correlation.moran_surrogates import MoranBasis, signs
from nxtrade.errors import GraphKindError, InputError
from nxtrade.graphlets.counts import graphlet_degrees
from nxtrade.kit import Array, GraphGenerator, Network, Rng, count_orbits, orbit_correlations, ratio
from nxtrade.parallel.batch import run_batch

PREDICTORS = "directed orbits", "undirected orbits", "degrees", "closeness"
DIRECTED, UNDIRECTED, DEGREES, CLOSENESS = PREDICTORS
EXACT_CLOSENESS, PIVOTS = 3000, 300  # exact closeness takes a search from every node
_DISTANCES_AT_ONCE = 2**22

RESAMPLES = 1999
_FOLDS = 10
FEWEST_NODES = 10
_WEIGHTS_AT_ONCE = 2**22


class NodeFeatures(NamedTuple):
    """One network's tables of predictors, and its orbit correlations beside a random graph's."""

    predictors: dict[str, pd.DataFrame]
    correlations: dict[str, pd.DataFrame]


def check(network: Network, name: str) -> None:
    if not network.directed:
        raise GraphKindError(
            "The study of roles needs a directed graph. For an undirected one, give its "
            "graphlet_degrees to cca, with graph=."
        )
    if not network.n_links:
        raise InputError(f"{name} has no links, so its nodes have no roles.")


def describe(random_graphs: GraphGenerator, network: Network, rng: Rng) -> NodeFeatures:
    counts = graphlet_degrees(network)
    predictors = {
        DIRECTED: counts,
        UNDIRECTED: graphlet_degrees(network.to_undirected()),
        DEGREES: pd.DataFrame({"in": network.in_degrees, "out": network.out_degrees}, counts.index),
        CLOSENESS: pd.DataFrame(closeness(network, rng).T, counts.index, ["in", "out"]),
    }
    random = count_orbits(random_graphs.generate(network.n_nodes, network.n_links, rng))
    correlations = {
        name: pd.DataFrame(orbit_correlations(table), counts.columns, counts.columns)
        for name, table in {"observed": counts.to_numpy(), "random": random}.items()
    }
    return NodeFeatures(predictors, correlations)


def stacked(features: Mapping[Any, NodeFeatures]) -> dict[str, pd.DataFrame]:
    """Each predictor's table by (country, year), or by node for one graph under the year None."""
    if None in features:
        return features[None].predictors
    return {
        name: pd.concat({year: each.predictors[name] for year, each in features.items()})
        .rename_axis(["year", "country"])
        .swaplevel()
        for name in PREDICTORS
    }


def closeness(network: Network, rng: Rng) -> Array:
    """In- and out-closeness, each scaled by the share of nodes in reach, as in networkx.

    In a large graph, the other nodes are a random sample.
    """
    n, matrix = network.n_nodes, network.to_matrix()
    pivots = np.arange(n) if n <= EXACT_CLOSENESS else rng.choice(n, PIVOTS, replace=False)
    reached, total = np.zeros((2, 2, n))
    for side, arcs in enumerate([matrix, matrix.T.tocsr()]):
        for sources in np.array_split(
            pivots, min(len(pivots), 1 + len(pivots) * n // _DISTANCES_AT_ONCE)
        ):
            steps = shortest_path(arcs, "D", unweighted=True, indices=sources)
            steps[np.isinf(steps)] = 0
            reached[side] += np.count_nonzero(steps, axis=0)
            total[side] += steps.sum(axis=0)
    others = len(pivots) - np.isin(np.arange(n), pivots)
    return reached**2 / np.maximum(total * others, 1)


def predict_ahead(
    predictors: Mapping[str, pd.DataFrame],
    attributes: pd.DataFrame,
    years_ahead: int,
    random_folds: bool,
    ridge: float,
    seed: Seed,
    bases: Sequence[MoranBasis] | None = (),
) -> pd.DataFrame:
    """Pearson's r of held-out predictions by (years_ahead, attribute), with a verdict.

    Horizons that leave too few countries are left out. `bases` are the Moran bases of the rows'
    graph, and None withholds the verdict.
    """
    rows = predictors[DIRECTED].index
    targets = {ahead: _later(attributes, rows, ahead) for ahead in range(years_ahead + 1)}
    usable = {
        ahead: y for ahead, y in targets.items() if len(y.dropna().index.unique(0)) >= FEWEST_NODES
    }
    work = partial(_scores, predictors, random_folds, ridge, bases)
    scores = run_batch(work, usable, "Predicting", seed=seed, keep_going=False)
    return pd.concat(scores, names=["years_ahead", "attribute"])


def cross_predict(x: Array, y: Array, blocks: list[Array], ridge: float) -> Array:
    """Each fold's y from a regression on the other rows, at the cost of about one fit.

    Each of `blocks` holds folds of one size, a fold a row. A fold's held-out residuals are
    (I − H)⁻¹ times those of the full fit, where H is its part of the hat matrix. A ridge is
    thereby scaled by all rows of x, though never by held-out y.
    """
    basis = np.column_stack([WhitenedTable.of(x, ridge).basis, np.full(len(x), len(x) ** -0.5)])
    residuals = y - basis @ (basis.T @ y)
    predicted = y - residuals
    for folds in blocks:
        left, lengths, _ = np.linalg.svd(basis[folds], full_matrices=False)
        leverage = np.minimum(lengths**2, 1 - 1e-9)[:, None, :]
        predicted[folds] -= left * (leverage / (1 - leverage)) @ (left.mT @ residuals[folds])
        # Such a fold alone fixes some coefficient, so I − H has no inverse.
        for rows in folds[lengths[:, 0] > 1 - 1e-6]:
            fit = solve(np.delete(x, rows, axis=0), np.delete(y, rows, axis=0), ridge)
            predicted[rows] = fit.predict(x[rows])
    return predicted


def lead_p_values(predicted: Array, y: Array, units: Array, rng: Rng) -> Array:
    """For each column of y, how often the first predictor fails to lead all others and r = 0.

    `predicted` is predictors by rows by columns. Whole units are drawn with replacement, and the
    predictions stay as they are, so each r needs only five sums for each unit.
    """
    centre, spread, n = y.mean(axis=0), y.std(axis=0), units.max() + 1
    a, b = (np.nan_to_num(ratio(each - centre, spread)) for each in (predicted, y))
    sums = np.zeros((n, 5, len(predicted), y.shape[1]))
    for at, term in enumerate([a, a * a, a * b, b[None], b[None] ** 2]):
        np.add.at(sums[:, at], units, term.swapaxes(0, 1))

    leads, sizes = np.zeros(y.shape[1]), np.bincount(units)
    for size in _portions(n):
        draws = rng.integers(n, size=(size, n))
        weights = np.array([np.bincount(each, minlength=n) for each in draws], float)
        weights /= (weights @ sizes)[:, None]
        ma, maa, mab, mb, mbb = np.tensordot(weights, sums, 1).swapaxes(0, 1)
        variances = [np.where(each > 1e-12, each, 0) for each in (maa - ma**2, mbb - mb**2)]
        r = np.nan_to_num(ratio(mab - ma * mb, np.sqrt(np.prod(variances, axis=0))))
        leads += np.sum(r[:, 0] > r[:, 1:].max(axis=1, initial=0) + 1e-9, axis=0)
    return (1 + RESAMPLES - leads) / (1 + RESAMPLES)


def surrogate_p_values(
    x: Array, baselines: Array, y: Array, ridge: float, basis: MoranBasis, rng: Rng
) -> Array:
    """For each column of y, how often x adds as much to the baselines in fitting a surrogate.

    Orbits can tell communities apart, and so predict whatever their members share. The
    surrogates are as alike within communities. They are made of y, and also of what the
    baselines leave of y, which holds where the baselines truly matter. The larger p counts.
    """
    known = WhitenedTable.of(baselines).basis
    added, rest = (
        each - known @ (known.T @ each) for each in (WhitenedTable.of(x, ridge).basis, y)
    )
    both, rest = (basis.coefficients(np.hstack(each)) for each in ([known, added], [y, rest]))
    total = np.sum(rest**2, axis=0)

    def gains(flips: Array) -> Array:
        sums = np.tensordot(both, flips[:, :, None] * rest[:, None], (0, 0))
        of_known, of_added = np.split(sums**2, [known.shape[1]])
        return ratio(of_added.sum(axis=0), total - of_known.sum(axis=0))

    observed = gains(np.ones((len(rest), 1)))
    below = sum(
        np.sum(gains(signs(rng, len(rest), size)) < observed - 1e-7, axis=0)
        for size in _portions(rest.size)
    )
    return (1 + RESAMPLES - np.reshape(below, (2, -1)).min(axis=0)) / (1 + RESAMPLES)


def _portions(cells: int) -> list[int]:
    """The resamples, in portions that fit in memory if each has so many cells."""
    at_once = max(_WEIGHTS_AT_ONCE // cells, 1)
    return [min(at_once, RESAMPLES - start) for start in range(0, RESAMPLES, at_once)]


def _later(attributes: pd.DataFrame, rows: pd.Index, ahead: int) -> pd.DataFrame:
    """Each row's attributes so many years later."""
    if not ahead:
        return attributes.reindex(rows)
    later = [rows.get_level_values("country"), rows.get_level_values("year") + ahead]
    return attributes.reindex(pd.MultiIndex.from_arrays(later)).set_axis(rows)


def _scores(
    predictors: Mapping[str, pd.DataFrame],
    random_folds: bool,
    ridge: float,
    bases: Sequence[MoranBasis] | None,
    targets: pd.DataFrame,
    rng: Rng,
) -> pd.DataFrame:
    known = targets.notna().all(axis=1).to_numpy()
    y, n, units = targets.to_numpy()[known], known.sum(), Units.of(targets.index[known])
    if random_folds:  # the paper's way: rows at random, and the mean of the folds' r
        scored = np.array_split(rng.permutation(n), min(_FOLDS, n // 3))
        blocks = [rows[None] for rows in scored]
    else:
        scored, blocks = [np.arange(n)], units.blocks
    x = {name: table.to_numpy(float)[known] for name, table in predictors.items()}
    predicted = {name: cross_predict(each, y, blocks, ridge) for name, each in x.items()}
    table = pd.DataFrame(
        {
            name: pd.DataFrame([paired_correlations(each[rows], y[rows]) for rows in scored]).mean()
            for name, each in predicted.items()
        }
    ).set_axis(targets.columns)

    baselines = table.drop(columns=DIRECTED).fillna(-1)
    ordered = np.array([predicted[name] for name in (DIRECTED, *baselines)])
    p = lead_p_values(ordered, y, units.codes, rng)
    simpler = np.hstack([x[name] for name in baselines])
    for each in bases or ():
        p = np.maximum(p, surrogate_p_values(x[DIRECTED], simpler, y, ridge, each, rng))
    q = np.full(len(p), np.nan) if bases is None else q_values(p)
    lead = table[DIRECTED] - baselines.max(axis=1).clip(lower=0)
    beats = (q < LEVEL) & (lead > 0) & is_substantial(lead, 0, "correlation")
    return table.assign(best_baseline=baselines.idxmax(axis=1), lead=lead, q=q, beats_it=beats)
