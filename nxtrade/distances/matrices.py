"""How far apart are two networks?"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, Self, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade import registry
from nxtrade.distances.generators import Recipe
from nxtrade.errors import BatchError, InputError, NxtradeError, PluginError
from nxtrade.kit import Array, Distance
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.parallel.batch import run_batch

Graphs: TypeAlias = Iterable[GraphLike] | Mapping[Any, GraphLike]
Collection: TypeAlias = Mapping[Hashable, Network | Recipe]


def distance(
    G: GraphLike,
    H: GraphLike,
    name: str | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> float:
    """The distance between two graphs, which may differ in size.

    Args:
        G: One graph.
        H: The other.
        name: One of `registry.distances`; by default "dgcd13", or "gcd11" if a graph is undirected.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.

    Examples:
        >>> out_star, in_star = nx.DiGraph(["ab", "ac", "ad"]), nx.DiGraph(["ba", "ca", "da"])
        >>> round(distance(out_star, in_star, "directed_spectral"), 6)
        1.632993
    """
    networks = as_networks([G, H], weight)
    measures = FoundDistances.one(name, networks)
    with thread_limit(n_jobs):
        signatures = [measures.signatures_of(network) for network in networks.values()]
    (pairs,) = measures.between(signatures).values()
    return float(pairs[0])


def distance_matrix(
    graphs: Graphs,
    name: str | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The distances between all pairs of a list or a mapping of graphs.

    Each graph's signature is computed once, in parallel. The arguments are those of `distance`.

    Raises:
        BatchError: If some graphs fail. It names them, and its `results` is the matrix of the
            others.

    Examples:
        >>> graphs = {"path": nx.path_graph(3), "triangle": nx.cycle_graph(3)}
        >>> distance_matrix(graphs, "jaccard").round(2)
                  path  triangle
        graph
        path      0.00      0.33
        triangle  0.33      0.00
    """
    networks = as_networks(graphs, weight)
    measures = FoundDistances.one(name, networks)
    try:
        signatures = measures.signatures(networks, n_jobs)
    except BatchError as error:
        others = {key: error.results[key] for key in networks if key in error.results}
        error.results = _matrix(measures, others)
        raise
    return _matrix(measures, dict(zip(networks, signatures, strict=True)))


def _matrix(measures: "FoundDistances", signatures: Mapping[Hashable, Any]) -> pd.DataFrame:
    ((name, pairs),) = measures.between(list(signatures.values())).items()
    labels = label_index(signatures)
    matrix = pd.DataFrame(squareform(pairs), labels.rename("graph"), labels)
    matrix.attrs["distance"] = name
    return matrix


def as_networks(graphs: Graphs, weight: str | None) -> dict[Hashable, Network]:
    """The graphs under their keys, or under their positions in a list."""
    if isinstance(graphs, nx.Graph | str) or not isinstance(graphs, Iterable):
        raise InputError(f"Expected a list or a mapping of graphs, not a {type(graphs).__name__}.")
    named = graphs.items() if isinstance(graphs, Mapping | pd.Series) else enumerate(graphs)
    found = [(name, Network.from_graph(G, weight)) for name, G in named]
    if not found:
        raise InputError("There are no graphs. Give at least one.")
    if len(networks := dict(found)) < len(found):
        raise InputError("Two graphs have the same name. Give them as a list.")
    return networks


def all_directed(collection: Collection) -> bool:
    """Whether the directed distances apply."""
    return all(isinstance(each, Recipe) or each.directed for each in collection.values())


def default_distance(collection: Collection) -> str:
    """The published choice for this kind of network."""
    return "dgcd13" if all_directed(collection) else "gcd11"


@dataclass(frozen=True)
class FoundDistances:
    """Distances looked up by name, which share their work and need no registry in a worker."""

    methods: Mapping[str, Distance]

    @classmethod
    def find(cls, names: str | Iterable[str], collection: Collection) -> Self:
        """The named distances, or an error if one does not take a network of the collection."""
        names = (
            list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        )
        if not names:
            raise InputError(f"Name a distance. Choose from: {', '.join(registry.distances)}.")
        for directed in {isinstance(each, Recipe) or each.directed for each in collection.values()}:
            methods = {name: registry.distances.for_graph(name, directed) for name in names}
        return cls(methods)

    @classmethod
    def one(cls, name: str | None, collection: Collection) -> Self:
        """The named distance, or the default for these networks."""
        if not isinstance(name, str | None):
            raise InputError(f"Give the name of one distance, not {name!r}.")
        return cls.find(default_distance(collection) if name is None else name, collection)

    def signatures_of(self, source: Network | Recipe) -> dict[str, Any]:
        """One network's signature for each distance."""
        network = (source.draw() if isinstance(source, Recipe) else source).remembering()
        return {name: method.signature(network) for name, method in self.methods.items()}

    def signatures(self, collection: Collection, n_jobs: int | None = None) -> list[dict[str, Any]]:
        """`signatures_of` each network, as a batch."""
        # Largest first, so that one past a limit is refused at once.
        names = sorted(collection, key=lambda name: -collection[name].n_nodes)
        items = {name: (name, collection[name]) for name in names}
        task = partial(_named_signatures, self)
        found = run_batch(task, items, "Signatures", n_jobs=n_jobs)
        return [found[name] for name in collection]

    def between(self, signatures: Sequence[Mapping[str, Any]]) -> dict[str, Array]:
        """For each distance, its value on every pair, in the order of `itertools.combinations`."""
        return {
            name: _checked(name, _all_pairs(method, [each[name] for each in signatures]))
            for name, method in self.methods.items()
        }


def _named_signatures(measures: FoundDistances, item: tuple[Hashable, Any]) -> dict[str, Any]:
    name, source = item
    try:
        return measures.signatures_of(source)
    except Exception as error:
        if isinstance(error, NxtradeError):
            error.args = (f"Graph {name!r}: {error}",)
        else:
            error.add_note(f"This happened on graph {name!r}.")
        raise


def _all_pairs(method: Distance, signatures: list[Any]) -> Array:
    if hasattr(method, "compare_all"):
        return np.asarray(method.compare_all(signatures), float)
    return np.array([method.compare(*pair) for pair in combinations(signatures, 2)], float)


def _checked(name: str, pairs: Array) -> Array:
    if not np.isfinite(pairs).all():
        raise PluginError(f"The distance {name!r} gave {pairs[~np.isfinite(pairs)][0]}.")
    return pairs
