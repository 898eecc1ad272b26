"""The benchmark of generated networks, and labelled collections in general."""

import logging
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.distances.generators import Recipe
from nxtrade.distances.matrices import Collection, FoundDistances, Graphs, all_directed, as_networks
from nxtrade.errors import InputError
from nxtrade.kit import Array
from nxtrade.network import label_index

Labels: TypeAlias = Iterable[Hashable] | Mapping[Any, Hashable]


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


class Trial(NamedTuple):
    """A checked evaluation: networks, their labels, and the distances to score."""

    collection: Collection
    labels: list[Hashable]
    measures: FoundDistances

    def positives(self) -> Array:
        """For each pair, in the order of `FoundDistances.between`, whether it has one label."""
        classes, _ = pd.factorize(label_index(self.labels))
        return np.equal.outer(classes, classes)[np.triu_indices(len(classes), 1)]

    def describe(self, source: object) -> str:
        """What is scored, with the generators' settings if the `source` is a benchmark."""
        lines = [
            f"{len(self.labels)} networks in {len(set(self.labels))} classes; "
            f"a blind guess has AUPR {self.positives().mean():.3f}."
        ]
        if isinstance(source, Benchmark):
            lines.append(f"Generated: {source}.")
            lines += [f"  {model}: {text}" for model, text in source.settings().itertuples()]
        return "\n".join(lines)


def prepare(
    graphs: Graphs | Benchmark | None,
    labels: Labels | None,
    distances: str | Iterable[str] | None,
    weight: str | None,
    seed: Seed,
) -> Trial:
    """Check the arguments of `evaluate`, and fill in its defaults."""
    collection: Collection
    if graphs is None or isinstance(graphs, Benchmark):
        if labels is not None:
            raise InputError("The benchmark is labelled by model. Give labels only with graphs.")
        graphs = graphs or Benchmark()
        collection = recipes = graphs.recipes(seed)
        labels = [recipe.name for recipe in recipes.values()]
    else:
        collection = as_networks(graphs, weight)
        named = isinstance(graphs, Mapping | pd.Series) and isinstance(labels, pd.Series)
        if named and set(collection) <= set(by_name := labels.to_dict()):  # type: ignore[union-attr]
            labels = by_name
    labels = labels_of(list(collection), labels)
    if not 1 < len(set(labels)) < len(labels):
        raise InputError("Scoring needs at least two labels, and two graphs that share one.")
    if distances is None:
        entries = registry.distances.entries(all_directed(collection))
        distances = [entry.name for entry in entries if not entry.matches_nodes]
    trial = Trial(collection, labels, FoundDistances.find(distances, collection))
    logging.getLogger("nxtrade").info(trial.describe(graphs))
    return trial


def labels_of(names: Sequence[Hashable], labels: Labels | None) -> list[Hashable]:
    """The labels of the named graphs, from a list in their order or from a mapping."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError("Give the graphs' labels, as a list or as a mapping with their keys.")
    if isinstance(labels, pd.Series) and not isinstance(labels.index, pd.RangeIndex):
        # A list's graphs have no names for the index to match.
        labels = labels if list(names) == list(range(len(names))) else labels.to_dict()
    found = [labels.get(name) for name in names] if isinstance(labels, Mapping) else [*labels]
    if len(found) != len(names):
        raise InputError(f"There are {len(names)} graphs but {len(found)} labels.")
    for name, label in zip(names, found, strict=True):
        if not isinstance(label, Hashable) or pd.isna(label) is True:
            raise InputError(f"Graph {name!r} needs a label, such as a string; it has {label!r}.")
    return found
