"""Means, standard deviations and correlations over nodes, each beside its range under the model."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from nxtrade._utils.checks import check_choice
from nxtrade._utils.significance import LEVEL, Scale, is_substantial
from nxtrade.kit import ratio
from nxtrade.network import Array

Intervals = Literal["range", "paper"]
FEWEST_SAMPLES = round(2 / LEVEL) - 1  # fewer have no 95% range
# The model is fitted to the network and not to its samples, so the network may agree with it more
# closely than they do. These measures depart only below their range.
AGREEMENT = "r_observed_expected", "rank_observed_expected", "explained"

# A fit leaves noise of 1e-8 in values that are equal, and noise has a correlation too.
_NOISE = 1e-7
_COLUMNS = ["degree", "observed", "expected"]
_OF_THE_MODEL = "mean_expected", "std_expected", "r_expected_degree", "rank_expected_degree"


def summarise(nodes: pd.DataFrame, intervals: Intervals = "range") -> pd.DataFrame:
    """Summarise the result of `against_degree` over its last index level, the nodes.

    A range under the model needs samples, so here it is left empty: `of_graph` and `run` give it.
    With `intervals="paper"`, `low` and `high` are Student's interval for a mean, χ² for a standard
    deviation and Fisher's for Pearson's correlation, which treat the nodes as independent.

    Returns:
        For each measure, its `value` and the number of `nodes` used: those with both an observed
        and an expected value. `r_` is Pearson's correlation and `rank_` is Spearman's. `explained`
        is 1 − Σ(observed − expected)² / Σ(observed − mean)².

    See Also:
        `against_degree` makes the table of nodes.
    """
    check_choice(intervals, "kind of intervals", ("range", "paper"))
    levels = list(nodes.index.names[:-1])
    groups = nodes.groupby(levels, sort=False, dropna=False)
    parts = {key: summary_of(rows, None, intervals) for key, rows in groups}
    return stacked(parts, levels)


def summary_of(
    rows: pd.DataFrame, samples: Array | None, intervals: Intervals, exact: bool = True
) -> pd.DataFrame:
    """One statistic's measures. `samples` holds degrees and values, by sample and node.

    A value departs if it is outside its range and differs substantially from the median. Only
    `exact` samples make a test, and can say so.
    """
    degree, observed, expected = rows[_COLUMNS].to_numpy(float).T
    measures = _measures(degree[None], observed[None], expected)
    values = np.concatenate(list(measures.values()))
    n_nodes = int(np.isfinite([degree, observed, expected]).all(axis=0).sum())
    median, low, high = np.full((3, len(measures)), np.nan)
    if samples is not None:
        sampled = _measures(samples[0], samples[1], expected)
        # What the model expects is the same for every sample.
        sampled |= {name: np.resize(measures[name], len(samples[0])) for name in _OF_THE_MODEL}
        median, low, high = np.array([_range(each) for each in sampled.values()]).T
    margin = _NOISE * np.abs(values)
    above = (values > high + margin) & ~np.isin(list(measures), AGREEMENT)
    substantial = list(map(is_substantial, values, median, (_scale(m, observed) for m in measures)))
    departs = pd.array(((values < low - margin) | above) & substantial, "boolean")
    departs[np.isnan(low + values) | (not exact)] = pd.NA
    if intervals == "paper":
        low, high = np.array([_paper_interval(name, measures, n_nodes) for name in measures]).T
    columns = {"value": values, "low": low, "high": high, "nodes": n_nodes, "median": median}
    return pd.DataFrame(columns | {"departs": departs}, pd.Index(list(measures), name="measure"))


def _scale(measure: str, observed: Array) -> Scale:
    """The scale on which a difference in this measure is substantial or not."""
    kind = measure.partition("_")[0]
    if kind == "mean" and not (np.abs(observed) > 1).any():
        return "correlation" if (observed < 0).any() else "share"
    return "count" if kind in ("mean", "std") else "correlation"


def stacked(parts: Mapping, levels: list) -> pd.DataFrame:
    """The tables under their keys.

    With each level's labels in the order of the rows, pandas looks rows up without a warning.
    """
    table = pd.concat(parts, names=levels)
    index = map(table.index.get_level_values, range(table.index.nlevels))
    codes, labels = zip(*(level.factorize() for level in index), strict=True)
    return table.set_axis(pd.MultiIndex(labels, codes, names=table.index.names))


def _measures(degree: Array, observed: Array, expected: Array) -> dict[str, Array]:
    """Each measure for each row of `degree` and `observed`, over the nodes that have all three."""
    used = np.isfinite(degree) & np.isfinite(observed) & np.isfinite(expected)
    n_nodes = used.sum(axis=1)
    columns = {"degree": degree, "observed": observed, "expected": expected}
    values = {name: np.where(used, each, 0) for name, each in columns.items()}
    means = {name: ratio(each.sum(axis=1), n_nodes) for name, each in values.items()}
    spread = {name: _centred(each, used) for name, each in values.items()}
    ranks = {name: _centred(_ranks(each, used), used) for name, each in values.items()}
    squares = {name: np.square(each).sum(axis=1) for name, each in spread.items()}

    measures = {f"mean_{name}": means[name] for name in ("observed", "expected")}
    for name in ("observed", "expected"):
        measures[f"std_{name}"] = np.sqrt(ratio(squares[name], np.maximum(n_nodes - 1, 0)))
    for kind, of in ("r", spread), ("rank", ranks):
        for x, y in ("observed", "degree"), ("expected", "degree"), ("observed", "expected"):
            size = np.linalg.norm(of[x], axis=1) * np.linalg.norm(of[y], axis=1)
            defined = (n_nodes >= 3) & (squares[x] > 0) & (squares[y] > 0)
            r = ratio((of[x] * of[y]).sum(axis=1), size).clip(-1, 1)
            measures[f"{kind}_{x}_{y}"] = np.where(defined, r, np.nan)
    missed = np.square(values["observed"] - values["expected"]).sum(axis=1)
    measures["explained"] = np.where(
        squares["observed"] > 0, 1 - ratio(missed, squares["observed"]), np.nan
    )
    return measures


def _centred(values: Array, used: Array) -> Array:
    """Each row minus its mean, or 0 if it holds only noise."""
    mean = values.sum(axis=1, keepdims=True) / np.maximum(used.sum(axis=1, keepdims=True), 1)
    centred = np.where(used, values - mean, 0)
    varies = np.abs(centred).max(axis=1, initial=0) > _NOISE * np.abs(mean[:, 0])
    return centred * varies[:, None]


def _ranks(values: Array, used: Array) -> Array:
    """Ranks within each row. Values that differ only by rounding tie."""
    rounded = np.where(used, values, np.nan).astype(np.float32)
    alike = np.array_equal(rounded[1:], rounded[:-1], equal_nan=True)  # as exact degrees are
    ranks = pd.DataFrame(rounded[:1] if alike else rounded).rank(axis=1).to_numpy(na_value=0)
    return np.broadcast_to(ranks, values.shape)


def _range(sampled: Array) -> tuple[float, float, float]:
    """The median, and the range that one more sample leaves with probability `LEVEL` or less."""
    ordered = np.sort(sampled[np.isfinite(sampled)])
    if len(ordered) < FEWEST_SAMPLES:
        return np.nan, np.nan, np.nan
    rank = (len(ordered) + 1) // (FEWEST_SAMPLES + 1)
    return np.median(ordered), ordered[rank - 1], ordered[-rank]


def _paper_interval(
    measure: str, measures: Mapping[str, Array], n_nodes: int
) -> tuple[float, float]:
    kind, _, of = measure.partition("_")
    value, freedom, tail = measures[measure][0], n_nodes - 1, LEVEL / 2
    if np.isnan(value) or not freedom or kind not in ("mean", "std", "r"):
        return np.nan, np.nan
    if kind == "mean":
        margin = special.stdtrit(freedom, 1 - tail) * measures[f"std_{of}"][0] / np.sqrt(n_nodes)
        return value - margin, value + margin
    if kind == "std":
        return tuple(value * np.sqrt(freedom / special.chdtri(freedom, [tail, 1 - tail])))
    if n_nodes == 3:
        return -1, 1
    margin = np.tanh(special.ndtri(1 - tail) / np.sqrt(n_nodes - 3))
    return (value - margin) / (1 - value * margin), (value + margin) / (1 + value * margin)
