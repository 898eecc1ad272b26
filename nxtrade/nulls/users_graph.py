"""What a user's function sees: all of the graph alone, and like for like beside samples."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import networkx as nx

from nxtrade.errors import InputError
from nxtrade.network import GraphLike, Network
from nxtrade.network.foreign import is_igraph
from nxtrade.registry.adapters import PlainStatistic


def whole_graph(G: GraphLike, weight: str | None, network: Network) -> nx.Graph:
    """A copy of the user's graph, in which "weight" holds the weights that they chose."""
    if not isinstance(G, nx.Graph):
        return network.to_graph()
    H = G.copy()
    if weight != "weight":
        for *_, data in H.edges(data=True):
            data.pop("weight", None)
            if weight in data:
                data["weight"] = data[weight]
    return H


def like_for_like(
    statistic: PlainStatistic, G: GraphLike, weight: str | None, network: Network
) -> PlainStatistic:
    """The statistic, shown the network and its samples alike, unless it needs what they lack."""
    graph_data = G.graph if isinstance(G, nx.Graph) else {}
    statistic = replace(statistic, view=partial(_with_graph_data, deepcopy(graph_data), weight))
    others = _edge_attributes(G) - {weight, "weight"}
    if others or not network.weighted:
        _try_without(others, statistic, weight, network)
    return statistic


def _with_graph_data(data: Mapping[Any, Any], weight: str | None, network: Network) -> nx.Graph:
    H = network.to_graph()
    H.graph = {**data, **H.graph}
    if network.weighted and weight != "weight":
        for *_, attributes in H.edges(data=True):
            attributes[weight] = attributes["weight"]
    return H


def _edge_attributes(G: Any) -> set[Hashable]:
    if isinstance(G, nx.Graph):
        return set().union(*(data for *_, data in G.edges(data=True)))
    return set(G.es.attributes()) if is_igraph(G) else set()


def _try_without(
    others: set[Hashable], statistic: PlainStatistic, weight: str | None, network: Network
) -> None:
    """Run the function on edges that object when one of the `others` is read."""
    name, read = statistic.entry.name, list[Hashable]()

    class Edge(dict):
        def get(self, key: Any, default: Any = None) -> Any:
            return self[key] if key in self else default  # noqa: SIM401

        def __contains__(self, key: Any) -> bool:
            return _object(read, key) if key in others else super().__contains__(key)

    def view(network: Network) -> nx.Graph:
        plain = statistic.view(network)
        if not others:
            return plain
        H = type(plain)()
        H.edge_attr_dict_factory = Edge
        H.update(plain)
        traps = {key: _Trap(partial(_object, read, key)) for key in others}
        for *_, data in H.edges(data=True):
            data.update(traps)
        return H

    try:
        network.remember(replace(statistic, view=view).values if others else statistic.values)
    except Exception as error:
        lacks_weight = isinstance(error, KeyError) and error.args in [(weight,), ("weight",)]
        if lacks_weight and not read:
            raise InputError(
                f"The statistic {name!r} reads weights, and this model's samples have none. "
                "Name a model of weights: `nxtrade plugins` lists them."
            ) from error
        if not read:
            raise
    if read:
        raise InputError(
            f"The statistic {name!r} reads the edge attribute {read[0]!r}, which random graphs "
            f"cannot carry. Pass weight={read[0]!r} and a model of weights, or test the graph of "
            "the edges that you mean."
        )


def _object(read: list[Hashable], key: Hashable, *_: Any) -> NoReturn:
    read.append(key)
    raise LookupError(key)


class _Trap:
    """A value that objects to any use but copying, so it also guards copies of the graph."""

    def __init__(self, spring: Callable[[], NoReturn]) -> None:
        self._spring = spring

    def __deepcopy__(self, memo: Any) -> "_Trap":
        return self

    def _use(self, *_: Any) -> NoReturn:
        self._spring()

    __getattr__ = __bool__ = __float__ = __index__ = __str__ = __hash__ = __iter__ = __len__ = _use
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __getitem__ = _use
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = _use
    __truediv__ = __rtruediv__ = _use
