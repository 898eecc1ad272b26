"""Turns what a user gives for each node into an array."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from networkx.classes.reportviews import DiDegreeView

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.network import Array, Network


def per_node(network: Network, given: Any, what: str, labels: bool = False) -> Array:
    """Finite numbers in the network's node order. Errors call them `what`.

    `given` is the name of a node attribute, a mapping or Series by node, or a sequence in the
    order of the nodes. With `labels=True` the values name classes, such as regions, in text or
    otherwise, and each node gets the number of its class, from 0 in order of appearance.

    Returns:
        An array with a value for each node.

    See Also:
        `per_pair`: the same for pairs of nodes.

    Examples:
        >>> per_node(Network.from_arcs([0], [1], ["a", "b"]), {"b": 2, "a": 1}, "fitness")
        array([1., 2.])
        >>> per_node(Network.from_arcs([0], [1], 3), ["EU", "Asia", "EU"], "region", labels=True)
        array([0, 1, 0])
    """
    if isinstance(given, str):
        what = f"attribute {given!r}"
        attributes = network.node_data or [{}] * network.n_nodes
        given = [data.get(given) for data in attributes]
    elif isinstance(given, Mapping | DiDegreeView) or hasattr(given, "iloc"):
        by_node = dict(given.items() if hasattr(given, "items") else given)
        given = [by_node.get(node) for node in network.nodes]
    if labels:
        return _classes(network, given, what)
    try:
        values = np.array(given, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be one number for each node: {error}") from error
    if values.shape != (network.n_nodes,):
        raise InputError(f"The {what} must be one number for each of {network.n_nodes} nodes.")
    _refuse_missing(network, ~np.isfinite(values), f"finite {what}")
    return values


def _classes(network: Network, given: Any, what: str) -> Array:
    import pandas as pd

    try:
        codes, _ = pd.factorize(np.fromiter(given, object))
    except TypeError as error:
        raise InputError(f"The {what} must be one label for each node: {error}") from error
    if len(codes) != network.n_nodes:
        raise InputError(f"The {what} must be one label for each of {network.n_nodes} nodes.")
    _refuse_missing(network, codes < 0, what)
    return codes


def _refuse_missing(network: Network, lacking: Array, what: str) -> None:
    if missing := [repr(network.nodes[i]) for i in np.flatnonzero(lacking).tolist()]:
        raise InputError(
            f"No {what} for {len(missing)} of the nodes: {some(missing, 10)}. "
            "Give the values, or remove those nodes."
        )
