"""Does a distance still work on noisy or incomplete networks?"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_choice, check_count, check_number
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.distances.collection import Graphs, Labels
from nxtrade.distances.found import DistanceLike
from nxtrade.distances.generators import Recipe
from nxtrade.errors import InputError
from nxtrade.kit import Array, Rng
from nxtrade.network import GraphLike, Network
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.evaluation.benchmark import Benchmark, Trial, prepare
from nxtrade.studies.evaluation.scoring import score

KINDS = ("noise", "deletion")
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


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

    Examples:
        >>> small = Benchmark(["geo", "sfba_sink"], sizes=[100], densities=[0.05], copies=3)
        >>> robustness(small, distances="dgcd13", kinds="noise", levels=[0.1])["mean"].tolist()
        [1.0, 1.0]
    """
    kinds = [kinds] if isinstance(kinds, str) else kinds
    check_count(repeats, "repeats", 1)
    if not len(kinds):
        raise InputError(f"Robustness needs a kind: {' or '.join(KINDS)}.")
    for kind, level in product(kinds, levels):
        _check(kind, level)
    rng = as_rng(seed)
    trial = prepare(graphs, labels, distances, weight, rng, options)
    # Repeats come last, so that more of them extend a cached study.
    cases = [(0, kinds[0], 0), *product(range(repeats), kinds, levels)]
    items = {case: case[1:] for case in cases}
    task = partial(_aupr, trial)
    found = run_batch(task, items, "Robustness", seed=rng, n_jobs=n_jobs, keep_going=False)
    found |= {(0, kind, 0): found[cases[0]] for kind in kinds}
    aupr = pd.concat(found, names=["repeat", "kind", "level"])
    bands = aupr.groupby(["kind", "distance", "level"]).agg(["min", "mean", "max"])
    return bands.loc[list(kinds), list(trial.distances.methods), :]


def _aupr(trial: Trial, case: tuple[str, float], rng: Rng) -> pd.Series:
    networks = (
        each.draw() if isinstance(each, Recipe) else each for each in trial.collection.values()
    )
    signatures = [trial.distances.signatures_of(perturb(each, *case, rng)) for each in networks]
    return score(trial.classes, trial.distances.between(signatures))["aupr"]


def perturb(
    G: GraphLike, kind: str, level: float, seed: Seed = None, *, weight: str | None = "weight"
) -> Network:
    """Move a share of the links to random absent places ("noise"), or remove it ("deletion").

    A moved link keeps its weight. If a dense network has too few absent places, all are filled.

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
    weights = None if network.weights is None else network.weights[links]
    result = Network.from_arcs(
        sources[links], targets[links], network.nodes, weights, network.directed
    )
    return replace(result, node_data=network.node_data)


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
