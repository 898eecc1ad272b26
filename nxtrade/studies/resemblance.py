"""Which model does a network resemble?"""

import logging
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade import registry
from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, spawn
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.distances.generators import Recipe
from nxtrade.distances.matrices import DistanceLike, ResolvedDistances
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.kit import Array, ratio
from nxtrade.network import GraphLike, Network


@with_cautions
def resemblance(
    G: GraphLike,
    distance: DistanceLike | None = None,
    models: str | Iterable[str] | None = None,
    *,
    copies: int = 20,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Rank models by the distance from `G` to their networks of its own size and density.

    Some model always comes first, so `passes` tells whether `G` could pass for one of its
    networks. A model that cannot make so many links is left out, with a warning.

    Args:
        G: The graph.
        distance: As in `distance`.
        models: Names in `registry.generators`; by default all.
        copies: The number of networks drawn from each model.
        weight: The edge attribute that holds weights, or None to ignore them.
        seed: An int or a numpy Generator.
        n_jobs: The number of cores; by default all.
        **options: The distance's own options.

    Returns:
        By model, nearest first: the mean `distance` to its networks with the `min` and `max`, the
        mean distance between those networks (`spread`), and distance over spread (`ratio`).
        `p` is the share of those networks and `G` that lie at least as far from the others as `G`
        does. `passes` is False if p is below 0.05, or as low as so few copies allow, and the
        ratio is above 1.1.

    See Also:
        `generate`, `distance` and `plot.model_resemblance`.

    Examples:
        >>> from nxtrade import generate
        >>> resemblance(generate("geo", 300, 1500, seed=1), copies=3).index[0]
        'geo'
    """
    network = Network.from_graph(G, weight)
    table = rank_generators(network, distance, models, copies, seed, n_jobs, **options)
    logging.getLogger("nxtrade").info(
        f"{table.attrs['distance']} to {copies} networks of each model, with {network.n_nodes:,} "
        f"nodes and {network.n_links:,} links. {_verdict(table)}"
    )
    return table


def rank_generators(
    network: Network,
    distance: DistanceLike | None,
    models: str | Iterable[str] | None,
    copies: int,
    seed: Seed,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The table of `resemblance`, without its verdict in words."""
    check_count(copies, "copies", 2)
    if not network.n_links:
        raise InputError("The graph has no links, so all models make the same network.")
    collection: dict[Hashable, Network | Recipe] = {"G": network}
    found = ResolvedDistances.one(distance, collection, **options)
    ((name, method),) = found.methods.items()
    if method.entry.matches_nodes:
        raise InputError(
            f"{name} matches nodes by name, and generated nodes have none. Use a distance "
            "between structures, such as the default."
        )

    recipes = _recipes(network, models)
    seeds = spawn(seed, copies)  # the same for each model, so that it stays put when others join
    for model, recipe in recipes.items():
        collection |= {(model, copy): replace(recipe, seed=own) for copy, own in enumerate(seeds)}
    own, *drawn = found.signatures(collection, n_jobs)
    rows = [
        _row(found.between([own, *drawn[first : first + copies]])[name], copies)
        for first in range(0, len(drawn), copies)
    ]
    table = pd.DataFrame(rows, pd.Index(recipes, name="model"))
    table["ratio"] = ratio(table["distance"].to_numpy(), table["spread"].to_numpy())
    table["p"] = table.pop("p")
    far = is_substantial(table["distance"], table["spread"])
    table["passes"] = (table["p"] > max(LEVEL, 1 / (copies + 1))) | ~far
    table = table.sort_values("distance", kind="stable")
    table.attrs["distance"] = name
    return table


def _row(pairs: Array, copies: int) -> dict[str, float]:
    """The first pairs are those of the user's network."""
    own, among = pairs[:copies], pairs[copies:]
    remoteness = squareform(pairs).sum(axis=1)
    return {
        "distance": own.mean(),
        "min": own.min(),
        "max": own.max(),
        "spread": among.mean(),
        "p": np.mean(remoteness >= remoteness[0] * (1 - 1e-12)),
    }


def _verdict(table: pd.DataFrame) -> str:
    if table["passes"].any():
        return f"It could pass for a network of {', '.join(table.index[table['passes']])}."
    if (p := table["p"].max()) <= LEVEL:
        verdict = f"It resembles none of the models (p = {p:.3f} or less for each)."
    else:
        verdict = "It lies among the networks of none, but so few copies make no test."
    return (
        f"{verdict} Even the nearest, {table.index[0]}, is {table['ratio'].iloc[0]:.1f} times as "
        "far from it as its own networks are from each other."
    )


def _recipes(network: Network, models: str | Iterable[str] | None) -> dict[str, Recipe]:
    """A recipe of the network's size for each model that can make one."""
    if models is None:
        models = [entry.name for entry in registry.generators.entries() if not entry.needs]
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
        caution(message)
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
