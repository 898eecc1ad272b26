"""nxtrade as a networkx backend: the object that networkx's dispatcher talks to.

The functions follow networkx's conventions, not those of the rest of nxtrade. One that cannot
match networkx for its arguments raises `NotImplementedError`, which is how a backend declines.
numpy and numba are imported by the first call that runs, so a declined call costs almost nothing.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from inspect import Signature, signature
from operator import mul
from typing import Any

import networkx as nx

# Each function's module, and the microseconds that networkx takes, roughly: for each neighbour of
# each node, and for each pair of such neighbours.
_FUNCTIONS = {
    "triadic_census": ("subgraphs", 1.5, 0.5),
    "triangles": ("subgraphs", 0.25, 0.005),
    "clustering": ("subgraphs", 0.7, 0.03),
    "average_clustering": ("subgraphs", 0.7, 0.03),
    "transitivity": ("subgraphs", 0.7, 0.015),
    "square_clustering": ("subgraphs", 0.7, 0.04),
    "average_neighbor_degree": ("degrees", 0.08, 0),
    "degree_assortativity_coefficient": ("degrees", 0.4, 0),
    "rich_club_coefficient": ("degrees", 0.3, 0),
    "random_reference": ("swaps", 1.5, 0),
    "sigma": ("swaps", 1.5, 0),
    "louvain_communities": ("communities", 2, 0),
    "leiden_communities": ("communities", 2, 0),
}
_SHORTEST_CALL = 0.003  # seconds in networkx; a shorter call may not repay the conversion
_START_UP = 0.5  # seconds that a process needs to load numba and the compiled code

_unpaid_start_up = _START_UP


class Degenerate(Exception):
    """Arguments for which networkx raises an error, or has next to nothing to compute."""


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _FUNCTIONS:
        raise AttributeError(f"The backend has no function {name!r}.")
    return partial(_run, name)


def _run(name: str, /, *args: Any, **kwargs: Any) -> Any:
    global _unpaid_start_up
    _unpaid_start_up = 0
    function = getattr(import_module(f"{__name__}.{_FUNCTIONS[name][0]}"), name)
    arguments = _arguments(name, args, kwargs)
    if unknown := arguments.keys() - _parameters(function):
        raise NotImplementedError(f"This networkx has arguments that we do not know: {unknown}.")
    try:
        return function(**arguments)
    except Degenerate:
        pass
    return _in_networkx(name)(*args, **kwargs, backend="networkx")


def can_run(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool | str:
    kind = type(args[0] if args else kwargs["G"])
    for method in "adjacency", "__getitem__":
        if getattr(kind, method, None) is not getattr(nx.Graph, method):
            return "the graph's class has its own idea of neighbours"
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool | str:
    """Whether the call repays its cost. networkx asks only if the user named no backend.

    The start-up is paid once the declined calls add up to it, so a loop over many graphs gains too.
    """
    global _unpaid_start_up
    given = _arguments(name, args, kwargs)
    if given.get("nodes") is not None or given.get("nodelist") is not None:
        return "the whole graph would be converted for some of its nodes"
    seconds = _seconds_in_networkx(name, given)
    if seconds < _SHORTEST_CALL:
        return "the graph is too small to repay its conversion"
    _unpaid_start_up -= seconds
    return _unpaid_start_up <= 0 or "the work so far does not repay loading the compiled code"


def _seconds_in_networkx(name: str, given: Mapping[str, Any]) -> float:
    _, per_neighbour, per_pair = _FUNCTIONS[name]
    degrees = list(map(len, given["G"]._adj.values()))
    neighbours, pairs = sum(degrees), sum(map(mul, degrees, degrees))
    weighted = given.get("weight") is not None
    if weighted or (name.endswith("clustering") and given["G"].is_directed()):
        per_neighbour, per_pair = 2 * per_neighbour, 4 * per_pair
    if name == "average_neighbor_degree" and not weighted and neighbours > 40 * len(degrees):
        return 0  # networkx sums such long rows as quickly as they are converted
    if name in ("triangles", "square_clustering"):  # hubs add little to these
        pairs = neighbours**2 // max(len(degrees), 1)
    if name == "sigma" or given.get("connectivity"):
        per_neighbour += neighbours / 2  # networkx solves a flow problem after each swap
    if given.get("normalized"):
        per_neighbour += given["Q"]
    repeats = given.get("niter", 1) * given.get("nrand", 1) * given.get("n_samples", 1)
    return 1e-6 * repeats * (per_neighbour * neighbours + per_pair * pairs)


def convert_from_nx(G: nx.Graph, **_: Any) -> nx.Graph:
    """The graph itself. Each function reads it anew, so it sees weights that were set in place."""
    # networkx would keep the result in this entry, and warn at each later call that it may be old.
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop("nxtrade", None)
    return G


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result


def _arguments(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Every argument by name, with networkx's defaults."""
    bound = _signature(name).bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.arguments


@cache
def _parameters(function: Callable[..., Any]) -> set[str]:
    return set(signature(function).parameters)


@cache
def _signature(name: str) -> Signature:
    return signature(_in_networkx(name).orig_func)


def _in_networkx(name: str) -> Any:
    return getattr(nx.community if name.endswith("communities") else nx, name)
