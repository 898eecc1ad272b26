"""The links that two layers, such as products or years, have in common beyond their degrees."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count, check_labelled
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, fitted_p, q_values, samples_needed
from nxtrade.distances.matrices import Graphs, as_networks
from nxtrade.errors import (
    GraphKindError,
    InputError,
    LimitError,
    caution,
    collect_cautions,
    with_cautions,
)
from nxtrade.kit import Array, Network, Rng, ratio
from nxtrade.kit.pair_values import without_unobserved
from nxtrade.network import label_index
from nxtrade.nulls.fitting import ModelLike, ResolvedModel, find_model
from nxtrade.nulls.monte_carlo import no_verdict, rank_test
from nxtrade.nulls.sampling import NullSamples
from nxtrade.parallel.batch import run_batch

MOST_LAYERS = 1500
MOST_CELLS = 4 * 10**9  # layers times distinct links; each takes one bit

_MANY_LAYERS = 20
_SMALLEST_STD, _SMALLEST_ESS = 2, 50  # for a fitted tail
_MOST_STORED_LINKS = 30_000_000
_FEWEST_RUNS = 8


@with_cautions
def layer_overlap(
    graphs: Graphs,
    samples: int | None = None,
    seed: Seed = None,
    *,
    model: ModelLike | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Test each pair of layers for more, or fewer, common links than their degrees explain.

    Each layer gets exact samples once, and they serve all its pairs. The excess is
    (observed − mean) / (links of the smaller layer − mean). It is 0 by chance, and 1 if one layer
    lies within the other.

    A real layer has structure of its own, which changes its overlap even with a random layer. So
    there are two tests: samples of the first layer against the real second one, and the reverse.
    p is the larger of the two, and 1 if they point different ways. It holds if either layer is
    random given its degrees, however slowly the chains mix. Beyond all samples, a fitted tail gives
    a smaller p, if they are worth 50 independent ones and their standard deviation is at least 2.

    Args:
        graphs: A list or a mapping of up to 1,500 graphs, all directed or all undirected. Nodes are
            matched by label, and may differ. Each layer's samples avoid its unknown pairs.
        samples: The number for each layer. By default 199, and 99 above 20 layers.
        seed: An int or a numpy Generator.
        model: A binary null model, as in `fit`. The default keeps the degrees.
        weight: The edge attribute that holds weights. An edge of weight 0 is no link.
        n_jobs: The number of cores; by default all.
        **options: The model's keywords, as in `fit`. With `covariates=`, the overlap is beyond
            those too.

    Returns:
        A table indexed by (first, second). `observed` counts the common links. `mean` and `std`
        are those of two samples, one of each layer, and give `ratio`, `excess` and `z`. `p` is
        two-sided, and `q` is its false discovery rate over all pairs.

    See Also:
        `distance_matrix`: how far apart the layers are, with no test.

    Examples:
        >>> import networkx as nx
        >>> layers = {"all": nx.cycle_graph(30), "most": nx.path_graph(30)}
        >>> layer_overlap(layers, seed=0)[["observed", "excess", "p"]]
                      observed  excess     p
        first second
        all   most          29     1.0  0.01
    """
    networks = as_networks(graphs, weight)
    check_labelled(options, [each.nodes for each in networks.values()])
    unobserved, covariates = options.pop("unobserved", None), options.get("covariates")
    layers = [
        without_unobserved(Network.from_graph(each, None), unobserved, covariates)
        for each in networks.values()
    ]
    nodes = label_index(dict.fromkeys(node for layer in layers for node in layer.nodes))
    sizes = np.array([layer.n_links for layer in layers])
    _check(layers, len(nodes))
    first, second = np.triu_indices(len(layers), 1)
    if samples is None:
        samples = 199 if len(layers) <= _MANY_LAYERS else 99
    check_count(samples, "samples", least=2)
    models = [find_model(model, layer) for layer in layers]
    if models[0].entry.weighted:
        raise InputError(f"The overlap counts links, so it takes a binary model, not {model!r}.")

    places = [nodes.get_indexer(layer.index) for layer in layers]
    numberings = [partial(_numbered_links, place, len(nodes)) for place in places]
    real = _LinkSets([number(layer) for number, layer in zip(numberings, layers, strict=True)])
    stored = max(_MOST_STORED_LINKS // (_FEWEST_RUNS * max(int(sizes.sum()), 1)), 1)
    task = partial(_test_layer, real, samples, stored, options)
    items = dict(enumerate(zip(range(len(layers)), layers, models, numberings, strict=True)))
    done = run_batch(task, items, "Layers", seed=as_rng(seed), n_jobs=n_jobs, keep_going=False)
    tests, drawn = zip(*done.values(), strict=True)

    total = squares = np.zeros(len(first))
    for sets in (rounds := list(zip(*drawn, strict=False))):
        common = _LinkSets(sets).overlaps()[first, second].astype(float)
        total, squares = total + common, squares + common**2
    observed, mean = real.overlaps()[first, second], total / len(rounds)
    std = np.sqrt(np.maximum(squares - total * mean, 0) / (len(rounds) - 1))

    one_way_p, side = np.array(tests).transpose(1, 0, 2)
    direction = np.sign(observed - mean)
    agree = (side[first, second] * direction > 0) & (side[second, first] * direction > 0)
    p = np.where(agree, np.maximum(one_way_p, one_way_p.T)[first, second], 1)
    q = q_values(p)
    if np.any((p == 2 / (samples + 1)) & (q >= LEVEL)):
        needed = samples_needed(math.ceil(len(p) / np.sum(p <= 2 / (samples + 1))))
        caution(
            f"Some pairs lie beyond all {samples:,} samples, which are too few to give them "
            f"q < {LEVEL}. Draw {needed:,}."
        )
    room = np.minimum(sizes[first], sizes[second]) - mean
    columns = {"observed": observed, "mean": mean, "std": std, "ratio": ratio(observed, mean)}
    columns |= {"excess": ratio(observed - mean, room), "z": ratio(observed - mean, std)}
    names = label_index(networks)
    index = pd.MultiIndex.from_arrays([names[first], names[second]], names=["first", "second"])
    table = pd.DataFrame(columns | {"p": p, "q": q}, index)
    table.attrs = {"model": models[0].entry.name, "samples": samples}
    return table


def _check(layers: list[Network], n_nodes: int) -> None:
    if len(layers) < 2:
        raise InputError("An overlap needs at least two graphs.")
    if len({layer.directed for layer in layers}) > 1:
        raise GraphKindError("Only some of these graphs are directed. Use symmetrize on those.")
    n_links = sum(layer.n_links for layer in layers)
    if len(layers) > MOST_LAYERS or len(layers) * min(n_links, n_nodes**2) > MOST_CELLS:
        raise LimitError(
            f"The overlap takes up to {MOST_LAYERS:,} layers, and {MOST_CELLS:,} for layers times "
            f"links. Here {len(layers):,} layers have {n_links:,} links. Choose fewer layers."
        )
    if n_nodes == sum(layer.n_nodes for layer in layers):
        raise InputError("No two of these graphs share a node. Give a node one label in all.")


def _numbered_links(places: Array, n_nodes: int, network: Network) -> Array:
    """A number for each link, from the `places` of its ends among the nodes of all layers."""
    sources, targets = (places[end] for end in network.arcs())
    numbers = (sources * n_nodes + targets).astype(np.min_scalar_type(n_nodes**2))
    return numbers if network.directed else numbers[sources < targets]


class _LinkSets:
    """Sets of numbered links, as rows of bits with a column for each link that occurs."""

    def __init__(self, sets: Sequence[Array]) -> None:
        self._columns = pd.Index(np.concatenate(sets).astype(np.int64)).unique()
        self._rows = np.array([self._row(links) for links in sets])

    def common(self, links: Array) -> Array:
        """How many of these links each set has."""
        return self._count(self._row(links))

    def overlaps(self) -> Array:
        """The table of the links that each two sets have in common."""
        return np.array([self._count(row) for row in self._rows])

    def _row(self, links: Array) -> Array:
        columns = self._columns.get_indexer(links.astype(np.int64))
        bits = np.zeros(-(-len(self._columns) // 64) * 64, bool)
        bits[columns[columns >= 0]] = True
        return np.packbits(bits).view(np.uint64)

    def _count(self, row: Array) -> Array:
        return np.bitwise_count(self._rows & row).sum(axis=1, dtype=np.int64)


def _test_layer(
    real: _LinkSets,
    count: int,
    stored: int,
    options: dict[str, Any],
    item: tuple[int, Network, ResolvedModel, Any],
    rng: Rng,
) -> tuple[Array, list[Array]]:
    """The p and the side of a layer's overlap with each real layer, and some samples' links."""
    own, layer, model, number = item
    samples = NullSamples.of(model.fit(layer, **options), count, rng)

    def summarise(run: Iterator[Array]) -> tuple[list[Array], deque[Array]]:
        overlaps, last = [], deque[Array](maxlen=stored)
        for links in run:
            overlaps.append(np.delete(real.common(links), own))
            last.append(links)
        return overlaps, last

    runs = samples.map_runs(number, summarise)
    observed = np.delete(real.common(number(layer)), own).astype(float)
    with collect_cautions():  # they would advise on this layer's tests alone
        table = rank_test(samples, {"": observed}, lambda f: [f(iter(run)) for run, _ in runs])
    if samples.caveat:
        caution(no_verdict(samples.caveat))
    p, z, std, ess = (table[name].to_numpy(copy=True) for name in ("p", "z", "std", "ess"))
    # `rank_test` estimates a tail's skewness, and so needs more distinct values than these counts
    # have. But a sum of independent links is at most as skewed as a Poisson count of its spread.
    tail = (p <= 2 / (count + 1)) & (std >= _SMALLEST_STD) & (ess >= _SMALLEST_ESS)
    fitted = fitted_p(np.abs(z[tail]) - 0.5 / std[tail], 1 / std[tail], ess[tail])
    p[tail] = np.minimum(p[tail], fitted)
    test = np.insert([p, np.sign(observed - table["mean"])], own, 0, axis=1)
    return test, [links for _, last in runs for links in last]
