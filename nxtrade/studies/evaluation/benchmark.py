"""The benchmark of generated networks, and labelled collections in general."""

import logging
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.distances.collection import Collection, Graphs, Labels, labelled
from nxtrade.distances.found import DistanceLike, FoundDistances, structural_distances
from nxtrade.distances.generators import Recipe
from nxtrade.errors import InputError
from nxtrade.kit import Array
from nxtrade.network.arrays import codes_of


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
    labels: Sequence[Hashable]
    distances: FoundDistances

    @property
    def classes(self) -> Array:
        """A number for each network's label."""
        return codes_of(self.labels)[0]

    @property
    def chance(self) -> float:
        """The share of pairs with one label, which is the AUPR of a blind guess."""
        sizes = np.bincount(self.classes)
        return float(sizes @ (sizes - 1) / (sizes.sum() * (sizes.sum() - 1)))

    def describe(self, source: object) -> str:
        """What is scored, with the generators' settings if the `source` is a benchmark."""
        lines = [
            f"{len(self.labels)} networks in {len(set(self.labels))} classes; "
            f"a blind guess has AUPR {self.chance:.3f}."
        ]
        if isinstance(source, Benchmark):
            lines.append(f"Generated: {source}.")
            lines += [f"  {model}: {text}" for model, text in source.settings().itertuples()]
        return "\n".join(lines)


def prepare(
    graphs: Graphs | Benchmark | None,
    labels: Labels | None,
    distances: DistanceLike | Iterable[DistanceLike] | None,
    weight: str | None,
    seed: Seed,
    options: Mapping[str, Any],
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
        collection, (labels,) = labelled(graphs, weight, labels)
    if not 1 < len(set(labels)) < len(labels):
        raise InputError("Scoring needs at least two labels, and two graphs that share one.")
    if distances is None:
        distances = structural_distances(collection, options)
    trial = Trial(collection, labels, FoundDistances.find(distances, collection, **options))
    logging.getLogger("nxtrade").info(trial.describe(graphs))
    return trial
