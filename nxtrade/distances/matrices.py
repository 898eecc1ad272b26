"""Distances between networks: choosing a distance, and applying it to a pair or a collection."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Self, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade import registry
from nxtrade.distances.generators import Recipe
from nxtrade.errors import (
    BatchError,
    GraphKindError,
    InputError,
    NxtradeError,
    PluginError,
    with_cautions,
)
from nxtrade.kit import Array, Distance, Entry, HasCompareAll, HasFeatures, implements
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.registry.adapters import PlainDistance
from nxtrade.registry.options import has_needs, named_by, options_for, refuse_unused

DistanceLike: TypeAlias = str | Callable[[nx.Graph, nx.Graph], float]

_NEARLY_COMPLETE = 0.95  # a density

Graphs: TypeAlias = Iterable[GraphLike] | Mapping[Any, GraphLike]
Labels: TypeAlias = Iterable[Hashable] | Mapping[Any, Hashable]
Collection: TypeAlias = Mapping[Hashable, Network | Recipe]


def distance(
    G: GraphLike,
    H: GraphLike,
    name: DistanceLike | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> float:
    """The distance between two graphs, which may differ in size.

    Each graph is summarised by a signature, such as the correlations between its orbit counts, and
    the two signatures are compared. Complete weighted graphs have no default distance, because the
    defaults do not read weights.

    Args:
        G: One graph.
        H: The other.
        name: One of `registry.distances`, or a function of two networkx graphs. By default
            "blend" for directed graphs and "gcd11" for undirected ones; a mixed pair has none.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **options: The distance's own options.

    Returns:
        The distance, which is 0 for equal graphs.

    See Also:
        `distance_matrix` for many graphs, and `evaluate` to choose a distance.

    Examples:
        >>> import networkx as nx
        >>> out_star, in_star = nx.DiGraph(["ab", "ac", "ad"]), nx.DiGraph(["ba", "ca", "da"])
        >>> round(distance(out_star, in_star, "directed_spectral"), 6)
        1.632993

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    networks = as_networks([G, H], weight)
    resolved = ResolvedDistances.one(name, networks, **options)
    with thread_limit(n_jobs):
        signatures = [resolved.signatures_of(network) for network in networks.values()]
    (pairs,) = resolved.between(signatures).values()
    return float(pairs[0])


@with_cautions
def distance_matrix(
    graphs: Graphs,
    name: DistanceLike | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The distances between all pairs of a list or a mapping of graphs.

    Each graph's signature is computed once, in parallel. The arguments are those of `distance`.

    Returns:
        A symmetric table with a row and a column for each graph. `attrs["distance"]` names the
        distance.

    Raises:
        BatchError: If some graphs fail. It names them, and its `results` is the matrix of the
            others.

    See Also:
        `distance`, `compare_groups` and `plot.distance_heatmap`.

    Examples:
        >>> import networkx as nx
        >>> graphs = {"path": nx.path_graph(3), "triangle": nx.cycle_graph(3)}
        >>> distance_matrix(graphs, "jaccard").round(2)
                  path  triangle
        graph
        path      0.00      0.33
        triangle  0.33      0.00
    """
    networks = as_networks(graphs, weight)
    resolved = ResolvedDistances.one(name, networks, **options)
    try:
        signatures = resolved.signatures(networks, n_jobs)
    except BatchError as error:
        others = {key: error.results[key] for key in networks if key in error.results}
        error.results = _matrix(resolved, others)
        raise
    return _matrix(resolved, dict(zip(networks, signatures, strict=True)))


def refuse_complete(collection: Collection) -> None:
    """Refuse complete weighted graphs, which all look the same to the default distances."""
    complete = [
        each
        for each in collection.values()
        if isinstance(each, Network)
        and each.n_links >= max(_NEARLY_COMPLETE * each.n_pairs, 2)
        and each.weights is not None
        and len(np.unique(each.weights)) > 1
    ]
    if len(complete) >= min(2, len(collection)):
        raise InputError(
            "Nearly all pairs of nodes are linked here, so the weights hold the structure, and the "
            "default distance does not read weights. To compare the weights of graphs with the "
            f"same nodes, name the distance {registry.defaults.FLOW_DISTANCE}. To compare wiring, "
            "keep only the strongest links, as A * (A > np.quantile(A, 0.8)) does for a matrix."
        )


def default_distance(collection: Collection) -> str:
    """The default for these networks, which must all be of one kind."""
    refuse_complete(collection)
    names = {registry.defaults.method("distance", kind) for kind in kinds_in(collection)}
    if len(names) > 1:
        raise GraphKindError(
            "Some of these graphs are directed and some are not, so name a distance. "
            f"{registry.defaults.method('distance', False)} drops direction, and then takes a "
            "network and its reverse for the same."
        )
    return names.pop()


def structural_distances(collection: Collection, options: Mapping[str, Any]) -> list[str]:
    """The distances that take these networks and options, and do not match nodes by name."""
    refuse_complete(collection)
    kinds = kinds_in(collection)
    return [
        entry.name
        for entry in registry.distances.entries()
        if not entry.matches_nodes and has_needs(entry, options) and all(map(entry.takes, kinds))
    ]


@dataclass(frozen=True)
class ResolvedDistance:
    """One distance with its options, ready for a worker that has no registry."""

    entry: Entry
    method: Distance
    options: Mapping[str, Any]

    @classmethod
    def of(cls, entry: Entry, method: Distance, options: Mapping[str, Any]) -> Self:
        options = options_for(entry, options)
        if options and isinstance(method, PlainDistance):
            return cls(entry, replace(method, function=partial(method.function, **options)), {})
        return cls(entry, method, options)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the signature's entries; none unless it is a vector of fixed length."""
        return tuple(self.method.features) if implements(self.method, HasFeatures) else ()

    def signature(self, network: Network) -> Any:
        return self._bound(self.method.signature)(network)

    def between(self, signatures: Sequence[Any]) -> Array:
        """Its value on every pair, in the order of `itertools.combinations`."""
        if implements(self.method, HasCompareAll):
            pairs = np.asarray(self._bound(self.method.compare_all)(signatures), float)
        else:
            compare = self._bound(self.method.compare)
            pairs = np.array([compare(*pair) for pair in combinations(signatures, 2)], float)
        if (bad := pairs[~np.isfinite(pairs)]).size:
            raise PluginError(f"The distance {self.entry.name!r} gave {bad[0]}.")
        return pairs

    def _bound(self, step: Callable[..., Any]) -> Callable[..., Any]:
        return partial(step, **named_by(step, self.options)) if self.options else step


@dataclass(frozen=True)
class ResolvedDistances:
    """Several distances by name, which share their work on each network."""

    methods: Mapping[str, ResolvedDistance]

    @classmethod
    def find(
        cls, names: DistanceLike | Iterable[DistanceLike], collection: Collection, **options: Any
    ) -> Self:
        """The named distances, or an error if one does not take a network of the collection."""
        several = isinstance(names, Iterable) and not isinstance(names, str)
        methods: dict[str, ResolvedDistance] = {}
        for name in dict.fromkeys(names) if several else [names]:  # type: ignore[arg-type]
            entry, method = registry.distances.find(name)
            for kind in kinds_in(collection):
                registry.distances.check_takes(entry, kind)
            taken = entry.name in methods  # two lambdas
            key = f"{entry.name} {len(methods) + 1}" if taken else entry.name
            methods[key] = ResolvedDistance.of(entry, method, options)
        if not methods:
            raise InputError(f"Name a distance. Choose from: {', '.join(registry.distances)}.")
        refuse_unused(options, [each.entry for each in methods.values()])
        return cls(methods)

    @classmethod
    def one(cls, name: DistanceLike | None, collection: Collection, **options: Any) -> Self:
        """The named distance, or the default for these networks."""
        if isinstance(name, Iterable) and not isinstance(name, str):
            raise InputError(f"Give the name of one distance, not {name!r}.")
        chosen = default_distance(collection) if name is None else name
        return cls.find(chosen, collection, **options)

    def signatures_of(self, source: Network | Recipe) -> dict[str, Any]:
        """One network's signature for each distance."""
        network = (source.draw() if isinstance(source, Recipe) else source).remembering()
        return {name: method.signature(network) for name, method in self.methods.items()}

    def signatures(self, collection: Collection, n_jobs: int | None = None) -> list[dict[str, Any]]:
        """`signatures_of` each network, as a batch."""
        # Largest first, so that one past a limit is refused at once.
        names = sorted(collection, key=lambda name: -collection[name].n_nodes)
        items = {name: (name, collection[name]) for name in names}
        found = run_batch(partial(_named_signatures, self), items, "Signatures", n_jobs=n_jobs)
        return [found[name] for name in collection]

    def between(self, signatures: Sequence[Mapping[str, Any]]) -> dict[str, Array]:
        """For each distance, its value on every pair, in the order of `itertools.combinations`."""
        return {
            name: method.between([each[name] for each in signatures])
            for name, method in self.methods.items()
        }


def _matrix(resolved: ResolvedDistances, signatures: Mapping[Hashable, Any]) -> pd.DataFrame:
    ((name, pairs),) = resolved.between(list(signatures.values())).items()
    labels = label_index(signatures)
    matrix = pd.DataFrame(squareform(pairs), labels.rename("graph"), labels)
    matrix.attrs["distance"] = name
    return matrix


def _named_signatures(distances: ResolvedDistances, item: tuple[Hashable, Any]) -> dict[str, Any]:
    name, source = item
    try:
        return distances.signatures_of(source)
    except Exception as error:
        if isinstance(error, NxtradeError):
            error.args = (f"Graph {name!r}: {error}",)
        else:
            error.add_note(f"This happened on graph {name!r}.")
        raise


def as_networks(graphs: Graphs, weight: str | None) -> dict[Hashable, Network]:
    """The graphs under their keys, or under their positions in a list."""
    one_matrix = len(getattr(graphs, "shape", ())) == 2
    if isinstance(graphs, nx.Graph | str) or one_matrix or not isinstance(graphs, Iterable):
        raise InputError(f"Expected a list or a mapping of graphs, not a {type(graphs).__name__}.")
    named = graphs.items() if isinstance(graphs, Mapping | pd.Series) else enumerate(graphs)
    found = [(name, Network.from_graph(G, weight)) for name, G in named]
    if not found:
        raise InputError("There are no graphs. Give at least one.")
    if len(networks := dict(found)) < len(found):
        raise InputError("Two graphs have the same name. Give them as a list.")
    return networks


def kinds_in(collection: Collection) -> list[Network | bool]:
    """What an entry's `takes` needs to know of each member. Generators make directed networks."""
    return [True if isinstance(each, Recipe) else each for each in collection.values()]


def labels_of(names: Sequence[Hashable], labels: Labels | None) -> list[Any]:
    """The labels of the named graphs, from a list in their order or from a mapping."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError("Give the graphs' labels, as a list or as a mapping with their keys.")
    if isinstance(labels, pd.Series):
        # An index that only numbers the rows, or graphs that only have positions, match by order.
        by_order = isinstance(labels.index, pd.RangeIndex) or list(names) == list(range(len(names)))
        if set(names) <= set(labels.index) or not by_order:
            labels = labels.to_dict()
    found = [labels.get(name) for name in names] if isinstance(labels, Mapping) else [*labels]
    if len(found) != len(names):
        raise InputError(f"There are {len(names)} graphs but {len(found)} labels.")
    for name, label in zip(names, found, strict=True):
        if not isinstance(label, Hashable) or pd.isna(label) is True:
            raise InputError(f"Graph {name!r} needs a label, such as a string; it has {label!r}.")
    return found


def labelled(
    graphs: Graphs, weight: str | None, *columns: Labels | None
) -> tuple[dict[Hashable, Network], list[list[Any]]]:
    """The networks, and each of the `columns` of labels in their order."""
    networks = as_networks(graphs, weight)
    if not isinstance(graphs, Mapping | pd.Series):  # a list's graphs have no names to match
        columns = tuple(list(each) if isinstance(each, pd.Series) else each for each in columns)
    return networks, [labels_of(list(networks), each) for each in columns]
