"""Ranks all pairs of networks by distance. A pair is positive when it has one label."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from nxtrade._utils.seeds import Seed
from nxtrade.distances.matrices import Graphs
from nxtrade.kit import Array
from nxtrade.studies.evaluation.benchmark import Benchmark, Labels, prepare

_RECALLS = np.linspace(0, 1, 201)[1:]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `run` found.

    Attributes:
        scores: By distance: aupr and auc.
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


def evaluate(
    graphs: Graphs | Benchmark | None = None,
    labels: Labels | None = None,
    distances: str | Iterable[str] | None = None,
    *,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score distances by how well they put networks with the same label close together.

    Args:
        graphs: A list or a mapping of graphs, or a `Benchmark`; by default that of 360 networks.
        labels: Each graph's class, as a list or as a mapping with the graphs' keys.
        distances: Names in `registry.distances`; by default all that compare structure alone.
        weight: The edge attribute that holds weights, or None to ignore them.
        seed: For the benchmark's networks.
        n_jobs: The number of cores; by default all.

    Returns:
        By distance, the areas under the precision-recall curve (aupr, as average precision) and
        under the ROC curve (auc). `studies.evaluation.run` gives the curves too.

    Examples:
        >>> import networkx as nx
        >>> graphs = [make(n) for make in (nx.cycle_graph, nx.star_graph) for n in (8, 9)]
        >>> evaluate(graphs, ["ring", "ring", "star", "star"], ["degree"])
                  aupr  auc
        distance
        degree     1.0  1.0
    """
    return run(graphs, labels, distances, weight=weight, seed=seed, n_jobs=n_jobs).scores


def run(
    graphs: Graphs | Benchmark | None = None,
    labels: Labels | None = None,
    distances: str | Iterable[str] | None = None,
    *,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """`evaluate`, with the precision-recall curves and the settings."""
    graphs = Benchmark() if graphs is None else graphs
    trial = prepare(graphs, labels, distances, weight, seed)
    pairs = trial.measures.between(trial.measures.signatures(trial.collection, n_jobs))
    positives = trial.positives()
    curves = [_curve(name, positives, values) for name, values in pairs.items()]
    return Evaluation(
        score(positives, pairs),
        pd.concat(curves, ignore_index=True),
        float(positives.mean()),
        trial.describe(graphs),
    )


def score(positives: Array, pairs: Mapping[str, Array]) -> pd.DataFrame:
    """AUPR and AUC of each distance, from its values on all pairs."""
    rows = [
        (average_precision_score(positives, -values), roc_auc_score(positives, -values))
        for values in pairs.values()
    ]
    return pd.DataFrame(rows, pd.Index(pairs, name="distance"), ["aupr", "auc"])


def _curve(name: str, positives: Array, values: Array) -> pd.DataFrame:
    """The precision at the smallest threshold that reaches each recall."""
    precision, recall, _ = precision_recall_curve(positives, -values)
    reached = np.searchsorted(recall[::-1], _RECALLS - 1e-12)
    return pd.DataFrame(
        {"distance": name, "recall": _RECALLS, "precision": precision[::-1][reached]}
    )
