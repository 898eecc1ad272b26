"""Many networks under their names, and their labels."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import networkx as nx
import pandas as pd

from nxtrade.distances.generators import Recipe
from nxtrade.errors import InputError
from nxtrade.network import GraphLike, Network

Graphs: TypeAlias = Iterable[GraphLike] | Mapping[Any, GraphLike]
Labels: TypeAlias = Iterable[Hashable] | Mapping[Any, Hashable]
Collection: TypeAlias = Mapping[Hashable, Network | Recipe]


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


def labels_of(names: Sequence[Hashable], labels: Labels | None, what: str = "label") -> list[Any]:
    """The labels of the named graphs, from a list in their order or from a mapping."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"Give the graphs' {what}s, as a list or as a mapping with their keys.")
    if isinstance(labels, pd.Series):
        # An index that only numbers the rows, or graphs that only have positions, match by order.
        by_order = isinstance(labels.index, pd.RangeIndex) or list(names) == list(range(len(names)))
        if set(names) <= set(labels.index) or not by_order:
            labels = labels.to_dict()
    found = [labels.get(name) for name in names] if isinstance(labels, Mapping) else [*labels]
    if len(found) != len(names):
        raise InputError(f"There are {len(names)} graphs but {len(found)} {what}s.")
    for name, label in zip(names, found, strict=True):
        if not isinstance(label, Hashable) or pd.isna(label) is True:
            raise InputError(f"Graph {name!r} needs a {what}, such as a string; it has {label!r}.")
    return found


def labelled(
    graphs: Graphs, weight: str | None, *columns: Labels | None
) -> tuple[dict[Hashable, Network], list[list[Any]]]:
    """The networks, and each of the `columns` of labels in their order."""
    networks = as_networks(graphs, weight)
    if not isinstance(graphs, Mapping | pd.Series):  # a list's graphs have no names to match
        columns = tuple(list(each) if isinstance(each, pd.Series) else each for each in columns)
    return networks, [labels_of(list(networks), each) for each in columns]
