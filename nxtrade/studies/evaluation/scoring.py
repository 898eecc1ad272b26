"""Ranks all pairs of networks by distance. A pair is positive when it has one label."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL
from nxtrade.distances.collection import Graphs, Labels
from nxtrade.distances.found import DistanceLike
from nxtrade.errors import with_cautions
from nxtrade.kit import Array, Rng, jit
from nxtrade.studies.evaluation.benchmark import Benchmark, prepare

_RECALLS = np.linspace(0, 1, 201)[1:]
_SHUFFLES = 199


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `run` found.

    Attributes:
        scores: By distance: the columns of `evaluate`.
        curves: Rows of distance, recall and precision, at recalls 0.005 apart.
        chance: The share of positive pairs, which is the AUPR of a blind guess.
        description: The networks in words, with the settings of any generators.
    """

    scores: pd.DataFrame
    curves: pd.DataFrame
    chance: float
    description: str

    def __repr__(self) -> str:
        return f"{self.description}\n\n{self.scores.round(3)}"


@with_cautions
def evaluate(
    graphs: Graphs | Benchmark | None = None,
    labels: Labels | None = None,
    distances: DistanceLike | Iterable[DistanceLike] | None = None,
    *,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Score distances by how well they put networks with the same label close together.

    Args:
        graphs: A list or a mapping of graphs, or a `Benchmark`; by default that of 360 networks.
        labels: Each graph's class, as a list or as a mapping with the graphs' keys.
        distances: Names or functions; by default all that compare structure alone.
        weight: The edge attribute that holds weights, or None to ignore them.
        seed: For the benchmark's networks, and the shuffles.
        n_jobs: The number of cores; by default all.
        **options: The distances' own options.

    Returns:
        By distance, the areas under the precision-recall curve (aupr, as average precision) and
        under the ROC curve (auc). `chance` is the AUPR of a blind guess, whose AUC is 0.5. With
        few networks luck goes far beyond that: `aupr_shuffled` and `auc_shuffled` are the scores
        that arbitrary labels exceed once in 20 times. `studies.evaluation.run` adds the curves.

    Examples:
        >>> import networkx as nx
        >>> graphs = [make(n) for make in (nx.cycle_graph, nx.star_graph) for n in (8, 9)]
        >>> evaluate(graphs, ["ring", "ring", "star", "star"], ["degree"])
                  aupr  auc    chance  aupr_shuffled  auc_shuffled
        distance
        degree     1.0  1.0  0.333333            1.0           1.0
    """
    return run(graphs, labels, distances, weight=weight, seed=seed, n_jobs=n_jobs, **options).scores


def run(
    graphs: Graphs | Benchmark | None = None,
    labels: Labels | None = None,
    distances: DistanceLike | Iterable[DistanceLike] | None = None,
    *,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Evaluation:
    """`evaluate`, with the precision-recall curves and the settings."""
    graphs = Benchmark() if graphs is None else graphs
    rng = as_rng(seed)
    trial = prepare(graphs, labels, distances, weight, rng, options)
    pairs = trial.distances.between(trial.distances.signatures(trial.collection, n_jobs))
    positives = same_class(trial.classes)
    curves = [_curve(name, positives, values) for name, values in pairs.items()]
    return Evaluation(
        score_beside_chance(trial.classes, pairs, rng),
        pd.concat(curves, ignore_index=True),
        trial.chance,
        trial.describe(graphs),
    )


def same_class(classes: Array) -> Array:
    """Whether each pair is positive, in the order of `FoundDistances.between`."""
    return squareform(np.equal.outer(classes, classes), checks=False)


def score(classes: Array, pairs: Mapping[str, Array]) -> pd.DataFrame:
    """AUPR and AUC of each distance, from its values on all pairs."""
    positives = same_class(classes)
    rows = [_areas(*_Ranking.of(values), positives) for values in pairs.values()]
    return pd.DataFrame(rows, pd.Index(pairs, name="distance"), ["aupr", "auc"])


def score_beside_chance(classes: Array, pairs: Mapping[str, Array], rng: Rng) -> pd.DataFrame:
    """`score`, with what a blind guess gets and what shuffled labels seldom exceed."""
    rankings = [_Ranking.of(values) for values in pairs.values()]
    shuffled = []
    for _ in range(_SHUFFLES):
        positives = same_class(rng.permutation(classes))
        shuffled.append([_areas(*ranking, positives) for ranking in rankings])
    aupr, auc = np.sort(shuffled, axis=0)[-round(LEVEL * (_SHUFFLES + 1))].T
    chance = positives.mean()
    return score(classes, pairs).assign(chance=chance, aupr_shuffled=aupr, auc_shuffled=auc)


class _Ranking(NamedTuple):
    """The pairs by distance, sorted once for any number of labellings. Ties share a threshold."""

    order: Array
    ends: Array  # the number of pairs within each threshold

    @classmethod
    def of(cls, values: Array) -> Self:
        order = np.argsort(values)
        return cls(order, np.searchsorted(values[order], np.unique(values), side="right"))


@jit
def _areas(order: Array, ends: Array, positives: Array) -> tuple[float, float]:
    """Average precision, and the chance that a positive pair is nearer than a negative one."""
    start = found = 0
    precisions = ranks = 0.0
    for end in ends:
        hits = 0
        for place in range(start, end):
            hits += positives[order[place]]
        found += hits
        precisions += hits * found / end
        ranks += hits * (start + end) / 2
        start = end
    return precisions / found, 1 - (ranks - found**2 / 2) / (found * (len(order) - found))


def _curve(name: str, positives: Array, values: Array) -> pd.DataFrame:
    """The precision at the smallest threshold that reaches each recall."""
    order, ends = _Ranking.of(values)
    found = np.cumsum(positives[order])[ends - 1]
    reached = np.searchsorted(found, _RECALLS * found[-1] - 1e-9)
    precision = found[reached] / ends[reached]
    return pd.DataFrame({"distance": name, "recall": _RECALLS, "precision": precision})
