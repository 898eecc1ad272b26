"""Distances as they are looked up, and their two steps over a collection."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Self, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.distances.collection import Collection, kinds_in
from nxtrade.distances.generators import Recipe
from nxtrade.errors import GraphKindError, InputError, NxtradeError, PluginError
from nxtrade.kit import Array, Distance, Entry
from nxtrade.network import Network
from nxtrade.parallel.batch import run_batch
from nxtrade.registry.adapters import PlainDistance
from nxtrade.registry.options import has_needs, named_by, options_for, refuse_unused

DistanceLike: TypeAlias = str | Callable[[nx.Graph, nx.Graph], float]

_NEARLY_COMPLETE = 0.95  # a density


def refuse_complete(collection: Collection) -> None:
    """The default distances see only links, so to them all complete graphs look the same."""
    complete = [
        each
        for each in collection.values()
        if isinstance(each, Network)
        and each.n_links >= max(_NEARLY_COMPLETE * each.n_pairs, 2)
        and each.weights is not None
        and np.ptp(each.weights) > 0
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
    """All that take these networks, need no further option, and do not match nodes by name."""
    refuse_complete(collection)
    kinds = kinds_in(collection)
    return [
        entry.name
        for entry in registry.distances.entries()
        if not entry.matches_nodes and has_needs(entry, options) and all(map(entry.takes, kinds))
    ]


@dataclass(frozen=True)
class FoundDistance:
    """One distance with its options, which needs no registry in a worker."""

    entry: Entry
    method: Distance
    options: Mapping[str, Any]

    @classmethod
    def of(cls, entry: Entry, method: Distance, given: Mapping[str, Any]) -> Self:
        options = options_for(entry, given)
        if options and isinstance(method, PlainDistance):
            return cls(entry, replace(method, function=partial(method.function, **options)), {})
        return cls(entry, method, options)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the signature's entries; none unless it is a vector of fixed length."""
        return tuple(getattr(self.method, "features", None) or ())

    def signature(self, network: Network) -> Any:
        return self._bound(self.method.signature)(network)

    def between(self, signatures: Sequence[Any]) -> Array:
        """Its value on every pair, in the order of `itertools.combinations`."""
        if hasattr(self.method, "compare_all"):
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
class FoundDistances:
    """Several distances by name, which share their work on each network."""

    methods: Mapping[str, FoundDistance]

    @classmethod
    def find(
        cls, names: DistanceLike | Iterable[DistanceLike], collection: Collection, **options: Any
    ) -> Self:
        """The named distances, or an error if one does not take a network of the collection."""
        several = isinstance(names, Iterable) and not isinstance(names, str)
        methods: dict[str, FoundDistance] = {}
        for name in dict.fromkeys(names) if several else [names]:  # type: ignore[arg-type]
            entry, method = registry.distances.find(name)
            for kind in kinds_in(collection):
                registry.distances.check_takes(entry, kind)
            taken = entry.name in methods  # two lambdas
            key = f"{entry.name} {len(methods) + 1}" if taken else entry.name
            methods[key] = FoundDistance.of(entry, method, options)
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


def _named_signatures(distances: FoundDistances, item: tuple[Hashable, Any]) -> dict[str, Any]:
    name, source = item
    try:
        return distances.signatures_of(source)
    except Exception as error:
        if isinstance(error, NxtradeError):
            error.args = (f"Graph {name!r}: {error}",)
        else:
            error.add_note(f"This happened on graph {name!r}.")
        raise
