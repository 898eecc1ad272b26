"""Which model does a network resemble?"""

import logging
import warnings
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.distances.generators import Recipe
from nxtrade.distances.matrices import FoundDistances
from nxtrade.errors import InputError, NxtradeWarning
from nxtrade.kit import Array, ratio
from nxtrade.network import GraphLike, Network


def resemblance(
    G: GraphLike,
    distance: str | None = None,
    models: str | Iterable[str] | None = None,
    *,
    copies: int = 10,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Rank models by the distance from `G` to their networks of its own size and density.

    Some model always comes first. Whether `G` could pass for one of its networks shows in `ratio`,
    which is then near 1. A model that cannot make so many links is left out, with a warning.

    Args:
        G: The graph.
        distance: One of `registry.distances`; by default "dgcd13", or "gcd11" if `G` is undirected.
        models: Names in `registry.generators`; by default all.
        copies: The number of networks drawn from each model.
        weight: The edge attribute that holds weights, or None to ignore them.
        seed: An int or a numpy Generator.
        n_jobs: The number of cores; by default all.

    Returns:
        By model, nearest first: the mean `distance` to its networks with the `min` and `max`, the
        mean distance between those networks (`spread`), and distance over spread (`ratio`).

    Examples:
        >>> from nxtrade import generate
        >>> resemblance(generate("geo", 300, 1500, seed=1), copies=3).index[0]
        'geo'
    """
    network = Network.from_graph(G, weight)
    if not isinstance(copies, Integral) or copies < 2:
        raise InputError(f"A model's spread needs 2 or more copies, not {copies!r}.")
    if not network.n_links:
        raise InputError("The graph has no links, so all models make the same network.")
    collection: dict[Hashable, Network | Recipe] = {"G": network}
    measures = FoundDistances.one(distance, collection)
    (name,) = measures.methods
    if registry.distances.entry(name).matches_nodes:
        raise InputError(
            f"{name} matches nodes by name, and generated nodes have none. Use a distance "
            "between structures, such as dgcd13."
        )

    recipes = _recipes(network, models)
    seeds = spawn(seed, copies)  # the same for each model, so that it stays put when others join
    for model, recipe in recipes.items():
        collection |= {(model, copy): replace(recipe, seed=own) for copy, own in enumerate(seeds)}
    own, *drawn = measures.signatures(collection, n_jobs)
    rows = [
        _row(measures.between([own, *drawn[first : first + copies]])[name], copies)
        for first in range(0, len(drawn), copies)
    ]
    table = pd.DataFrame(rows, pd.Index(recipes, name="model"))
    table["ratio"] = ratio(table["distance"].to_numpy(), table["spread"].to_numpy())
    table = table.sort_values("distance", kind="stable")
    table.attrs["distance"] = name
    logging.getLogger("nxtrade").info(
        f"{name} to {copies} networks of each model, with {network.n_nodes:,} nodes and "
        f"{network.n_links:,} links. The nearest is {table.index[0]}, at "
        f"{table['ratio'].iloc[0]:.1f} times the distance between its own networks."
    )
    return table


def _row(pairs: Array, copies: int) -> dict[str, float]:
    """The first pairs are those of the user's network."""
    own, among = pairs[:copies], pairs[copies:]
    return {"distance": own.mean(), "min": own.min(), "max": own.max(), "spread": among.mean()}


def _recipes(network: Network, models: str | Iterable[str] | None) -> dict[str, Recipe]:
    """A recipe of the network's size for each model that can make one."""
    if models is None:
        models = [entry.name for entry in registry.generators.entries()]
    size = network.n_nodes, network.n_links
    wanted = [
        Recipe(model, registry.generators[model], *size, np.random.SeedSequence(0))
        for model in ([models] if isinstance(models, str) else models)
    ]
    recipes, refusals = {}, {}
    for recipe in wanted:
        try:
            recipes[recipe.name] = _matched(recipe, network.directed)
        except InputError as error:
            refusals[recipe.name] = error
    if refusals:
        message = f"Left out {', '.join(refusals)}. {next(iter(refusals.values()))}"
        if not recipes:
            raise InputError(message)
        warnings.warn(message, NxtradeWarning, stacklevel=3)
    if not recipes:
        raise InputError(f"Name a model. Choose from: {', '.join(registry.generators)}.")
    return recipes


def _matched(recipe: Recipe, directed: bool) -> Recipe:
    """Without direction a mutual pair is one link, so a model that makes them needs more arcs."""

    def links(arcs: int) -> int:
        drawn = replace(recipe, n_links=arcs).draw()
        return (drawn if directed else drawn.to_undirected()).n_links

    if links(m := recipe.n_links) == m:
        return recipe
    return replace(recipe, n_links=m + bisect_left(range(m, 2 * m), m, key=links))
