"""How well does a distance tell classes of networks apart?

All pairs of networks are ranked by distance. A pair is positive if both have the same label.
"""

import logging
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade import registry
from nxtrade._utils.checks import check_choice, check_count, check_number
from nxtrade._utils.seeds import Seed, as_rng, spawn
from nxtrade._utils.significance import LEVEL
from nxtrade.distances.generators import Recipe
from nxtrade.distances.matrices import (
    Collection,
    DistanceLike,
    Graphs,
    Labels,
    ResolvedDistances,
    labelled,
    structural_distances,
)
from nxtrade.errors import InputError, with_cautions
from nxtrade.io.attributes.nodes import read_labels
from nxtrade.kit import Array, Rng, jit
from nxtrade.network import GraphLike, Network
from nxtrade.network.arrays import codes_of
from nxtrade.parallel.batch import run_batch

_RECALLS = np.linspace(0, 1, 201)[1:]
_SHUFFLES = 199

KINDS = ("noise", "deletion")
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

__all__ = ["Benchmark", "Evaluation", "evaluate", "perturb", "read_labels", "robustness", "run"]


@dataclass(frozen=True)
class Benchmark:
    """Generated networks, labelled by model. By default, the 360 of Sarajlić and others (2016).

    Examples:
        >>> len(Benchmark().recipes(seed=0)), len(Benchmark(sizes=[500]).recipes(seed=0))
        (360, 120)
    """

    models: Sequence[str] = ("er", "sfba_sink", "sfba_source", "sf_gd", "geo", "geo_gd")
    sizes: Sequence[int] = (500, 1000, 2000)
    densities: Sequence[float] = (0.005, 0.01)
    copies: int = 10

    def recipes(self, seed: Seed) -> dict[Hashable, Recipe]:
        """Every network, not drawn yet, under the key (model, nodes, density, copy)."""
        if not all(0 <= density <= 1 for density in self.densities):
            raise InputError(f"Densities lie between 0 and 1, unlike {self.densities}.")
        generators = {model: registry.generators[model] for model in self.models}
        keys = list(product(self.sizes, self.densities, self.models, range(self.copies)))
        return {
            (model, n, density, copy): Recipe(
                model, generators[model], n, int(Fraction(str(density)) * n * (n - 1)), own_seed
            )
            for (n, density, model, copy), own_seed in zip(
                keys, spawn(seed, len(keys)), strict=True
            )
        }

    def __str__(self) -> str:
        sizes = ", ".join(f"{n:,}" for n in self.sizes)
        densities = ", ".join(f"{100 * density:g}%" for density in self.densities)
        networks = f"{self.copies} copies × {len(self.models)} models"
        return f"{networks} × ({sizes}) nodes × ({densities}) density"

    def settings(self) -> pd.DataFrame:
        """What each model does, with its constants."""
        summaries = [registry.generators.entry(model).summary for model in self.models]
        return pd.DataFrame({"settings": summaries}, pd.Index(self.models, name="model"))


class LabelledCollection(NamedTuple):
    """A checked evaluation: networks, their labels, and the distances to score."""

    collection: Collection
    classes: Array  # a number for each network's label
    distances: ResolvedDistances
    chance: float  # the share of pairs with one label, which is the AUPR of a blind guess
    description: str


def _prepare(
    graphs: Graphs | Benchmark | None,
    labels: Labels | None,
    distances: DistanceLike | Iterable[DistanceLike] | None,
    weight: str | None,
    seed: Seed,
    options: Mapping[str, Any],
) -> LabelledCollection:
    """Check the arguments of `evaluate`, and fill in its defaults."""
    collection: Collection
    if graphs is None or isinstance(graphs, Benchmark):
        if labels is not None:
            raise InputError("The benchmark is labelled by model. Give labels only with graphs.")
        graphs = graphs or Benchmark()
        collection = recipes = graphs.recipes(seed)
        labels = [recipe.name for recipe in recipes.values()]
    else:
        collection, (labels,) = labelled(graphs, weight, labels)
    if not 1 < len(set(labels)) < len(labels):
        raise InputError("Scoring needs at least two labels, and two graphs that share one.")
    if distances is None:
        distances = structural_distances(collection, options)
    resolved, classes = (
        ResolvedDistances.find(distances, collection, **options),
        codes_of(labels)[0],
    )
    sizes, n = np.bincount(classes), len(classes)
    chance = float(sizes @ (sizes - 1) / (n * (n - 1)))
    text = f"{n} networks in {len(sizes)} classes; a blind guess has AUPR {chance:.3f}."
    if isinstance(graphs, Benchmark):
        text += f"\nGenerated: {graphs}."
        text += "".join(f"\n  {model}: {how}" for model, how in graphs.settings().itertuples())
    logging.getLogger("nxtrade").info(text)
    return LabelledCollection(collection, classes, resolved, chance, text)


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

    See Also:
        `compare_groups` for a test, and `studies.evaluation.robustness`.

    Examples:
        >>> import networkx as nx
        >>> graphs = [make(n) for make in (nx.cycle_graph, nx.star_graph) for n in (8, 9)]
        >>> evaluate(graphs, ["ring", "ring", "star", "star"], ["degree"])
                  aupr  auc    chance  aupr_shuffled  auc_shuffled
        distance
        degree     1.0  1.0  0.333333            1.0           1.0

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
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
    """`evaluate`, with the precision-recall curves and the settings.

    Returns:
        An `Evaluation`.

    See Also:
        `evaluate`, which has the same arguments, and `plot.precision_recall`.
    """
    rng = as_rng(seed)
    task = _prepare(graphs, labels, distances, weight, rng, options)
    pairs = task.distances.between(task.distances.signatures(task.collection, n_jobs))
    positives = _same_class(task.classes)
    curves = [_curve(name, positives, values) for name, values in pairs.items()]
    return Evaluation(
        score_beside_chance(task.classes, pairs, rng),
        pd.concat(curves, ignore_index=True),
        task.chance,
        task.description,
    )


def _same_class(classes: Array) -> Array:
    """Whether each pair is positive, in the order of `ResolvedDistances.between`."""
    return squareform(np.equal.outer(classes, classes), checks=False)


def score(classes: Array, pairs: Mapping[str, Array]) -> pd.DataFrame:
    """AUPR and AUC of each distance, from its values on all pairs."""
    positives = _same_class(classes)
    rows = [_areas(*_Ranking.of(values), positives) for values in pairs.values()]
    return pd.DataFrame(rows, pd.Index(pairs, name="distance"), ["aupr", "auc"])


def score_beside_chance(classes: Array, pairs: Mapping[str, Array], rng: Rng) -> pd.DataFrame:
    """`score`, with the AUPR of a blind guess and the 95th percentiles under shuffled labels."""
    rankings = [_Ranking.of(values) for values in pairs.values()]
    shuffled = []
    for _ in range(_SHUFFLES):
        positives = _same_class(rng.permutation(classes))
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


def robustness(
    graphs: Graphs | Benchmark | None = None,
    labels: Labels | None = None,
    distances: DistanceLike | Iterable[DistanceLike] | None = None,
    *,
    repeats: int = 3,
    levels: Sequence[float] = LEVELS,
    kinds: str | Sequence[str] = KINDS,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """AUPR after a share of every network's links is moved ("noise") or removed ("deletion").

    One item of the batch is one repeat at one level. It generates and perturbs its own networks
    one at a time, and returns only scores, so memory does not grow with `repeats`. The paper's
    study has `repeats=30`. The other arguments are those of `evaluate`.

    Returns:
        By (kind, distance, level): the min, mean and max of AUPR over the repeats. Level 0 is the
        unperturbed collection.

    See Also:
        `evaluate`, `perturb` and `plot.robustness_bands`.

    Examples:
        >>> small = Benchmark(["geo", "sfba_sink"], sizes=[100], densities=[0.05], copies=3)
        >>> robustness(small, distances="dgcd13", kinds="noise", levels=[0.1])["mean"].tolist()
        [1.0, 1.0]

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    kinds = [kinds] if isinstance(kinds, str) else kinds
    check_count(repeats, "repeats", 1)
    if not len(kinds):
        raise InputError(f"Robustness needs a kind: {' or '.join(KINDS)}.")
    for kind, level in product(kinds, levels):
        _check(kind, level)
    rng = as_rng(seed)
    task = _prepare(graphs, labels, distances, weight, rng, options)
    # Repeats come last, so that more of them extend a cached study.
    cases = [(0, kinds[0], 0), *product(range(repeats), kinds, levels)]
    items = {case: case[1:] for case in cases}
    work = partial(_aupr, task)
    found = run_batch(work, items, "Robustness", seed=rng, n_jobs=n_jobs, keep_going=False)
    found |= {(0, kind, 0): found[cases[0]] for kind in kinds}
    aupr = pd.concat(found, names=["repeat", "kind", "level"])
    bands = aupr.groupby(["kind", "distance", "level"]).agg(["min", "mean", "max"])
    return bands.loc[list(kinds), list(task.distances.methods), :]


def _aupr(task: LabelledCollection, case: tuple[str, float], rng: Rng) -> pd.Series:
    networks = (
        each.draw() if isinstance(each, Recipe) else each for each in task.collection.values()
    )
    signatures = [task.distances.signatures_of(perturb(each, *case, rng)) for each in networks]
    return score(task.classes, task.distances.between(signatures))["aupr"]


def perturb(
    G: GraphLike, kind: str, level: float, seed: Seed = None, *, weight: str | None = "weight"
) -> Network:
    """Move a share of the links to random absent places ("noise"), or remove it ("deletion").

    A moved link keeps its weight. If a dense network has too few absent places, all are filled.

    Args:
        G: The graph.
        kind: "noise" or "deletion".
        level: The share of the links, from 0 to 1.
        seed: An int or a numpy Generator.
        weight: The edge attribute that holds weights, or None to ignore them.

    Returns:
        A `Network` on the same nodes.

    See Also:
        `robustness`.

    Examples:
        >>> import networkx as nx
        >>> perturb(nx.cycle_graph(10), "deletion", 0.3, seed=1)
        <Network: undirected, 10 nodes, 7 links>
    """
    _check(kind, level)
    network, rng = Network.from_graph(G, weight), as_rng(seed)
    sources, targets = network.arcs()
    links = np.flatnonzero(network.directed | (sources > targets))
    count = round(level * len(links))
    if kind == "deletion":
        links = rng.permutation(links)[count:]
    else:
        absent = _absent(network, sources[links], targets[links], count, rng)
        moved, targets = rng.choice(links, len(absent[0]), replace=False), targets.copy()
        sources[moved], targets[moved] = absent
    # The links carry their numbers through the sorting, because a weight may be missing.
    result = Network.from_arcs(
        sources[links], targets[links], network.nodes, links + 1, network.directed
    )
    weights = network.weights
    if weights is not None and result.weights is not None:
        weights = weights[result.weights.astype(int) - 1]
    return replace(result, weights=weights, node_data=network.node_data)


def _absent(
    network: Network, sources: Array, targets: Array, count: int, rng: Rng
) -> tuple[Array, Array]:
    """Up to `count` uniform pairs without a link, found by numbering all pairs row by row."""
    n = network.n_nodes
    widths = np.full(n, n - 1) if network.directed else np.arange(n)
    starts = np.cumsum(widths) - widths
    taken = starts[sources] + targets - (targets > sources)
    free = int(widths.sum()) - len(taken)
    ranks = np.sort(rng.choice(free, min(count, free), replace=False, shuffle=False))
    numbers = ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right")
    rows = np.searchsorted(starts, numbers, side="right") - 1
    others = numbers - starts[rows]
    return rows, others + (others >= rows)


def _check(kind: str, level: float) -> None:
    check_choice(kind, "perturbation", KINDS)
    check_number(level, "A level, the share of the links,", least=0, most=1)
