"""Turns what a user gives for each pair of nodes into n × n arrays, with NaN for no value."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nxtrade.errors import InputError, LimitError
from nxtrade.kit.node_values import per_node
from nxtrade.network import Array, Groups, Network

PAIR_COLUMNS = (
    ("exporter", "importer"),
    ("source", "target"),
    ("origin", "destination"),
    ("iso3_o", "iso3_d"),
    ("iso_o", "iso_d"),
)
COORDINATES = ("lat", "lon"), ("lat", "lng"), ("lat", "long"), ("latitude", "longitude")

MOST_NODES = 5000

_EARTH_RADIUS_KM = 6371.0088


def per_pair(network: Network, given: Any, name: Hashable = "covariate") -> dict[Hashable, Array]:
    """One array for each variable in `given`, by name.

    `given` is a matrix, a table with a row for each pair, a mapping or Series by pair, a table of
    nodes with coordinates, "distance" for coordinates in node attributes, or a mapping from names
    to any of these. In an undirected network, a pair given both ways takes the mean.

    Coordinates give the logarithm of the distance. That is the great-circle distance for `lat` and
    `lon`, and else the Euclidean one for `pos`, or for `x`, `y` and any `z`.

    Returns:
        An n × n array for each variable, under its name. NaN stands for a missing value.

    See Also:
        `per_node`: the same for nodes.

    Examples:
        >>> per_pair(Network.from_arcs([0], [1], ["a", "b"]), {"tariff": {("a", "b"): 0.2}})
        {'tariff': array([[nan, 0.2],
               [nan, nan]])}
    """
    _refuse_large(network.n_nodes)
    if isinstance(given, Mapping) and not any(map(_is_pair, given)):
        return _by_name(network, given)
    arrays = _read(network, given, name)
    if not network.directed:
        arrays = {key: np.fmin(z, z.T) / 2 + np.fmax(z, z.T) / 2 for key, z in arrays.items()}
    return arrays


def without_unobserved(network: Network, unobserved: Any, covariates: Any = None) -> Network:
    """The network with these pairs as structural zeros; "missing" means those without covariates.

    Examples:
        >>> without_unobserved(Network.from_arcs([0, 1], [1, 2], "abc"), [("a", "b")]).n_pairs
        5
    """
    if unobserved is None or unobserved is False:
        return network
    if unobserved is True or (isinstance(unobserved, str) and unobserved == "missing"):
        if covariates is None:
            return network
        named, hidden = np.arange(network.n_nodes), _without_values(network, covariates)
    else:
        named, hidden = _listed(network, unobserved)
    np.fill_diagonal(hidden, False)
    if not hidden.any():
        return network
    return network.closing(
        Groups.without_pairs(
            network.n_nodes, named, hidden if network.directed else hidden | hidden.T
        )
    )


def _without_values(network: Network, covariates: Any) -> Array:
    hidden = np.eye(_refuse_large(network.n_nodes), dtype=bool)
    for z in per_pair(network, covariates).values():
        hidden |= np.isnan(z)
    if len(hidden) > 1 and hidden.all():
        raise InputError("No pair has covariates. Does the table name nodes as the graph does?")
    return hidden


def _listed(network: Network, pairs: Any) -> tuple[Array, Array]:
    """The nodes that the pairs name, and a table of those nodes that is True for the pairs."""
    position = dict(zip(network.nodes, range(network.n_nodes), strict=True))
    try:
        ends = [position[end] for source, target in pairs for end in (source, target)]
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(
            f'unobserved is "missing" or a list of pairs of the graph\'s nodes ({error}).'
        ) from error
    named, rows = np.unique(np.array(ends, np.intp), return_inverse=True)
    hidden = np.zeros((_refuse_large(len(named)),) * 2, bool)
    hidden[rows[::2], rows[1::2]] = True
    return named, hidden


def _refuse_large(n_nodes: int) -> int:
    if n_nodes > MOST_NODES:
        raise LimitError(
            f"Values by pair are limited to {MOST_NODES:,} nodes, and here are {n_nodes:,}. Use a "
            "part of the network."
        )
    return n_nodes


def find_columns(columns: Iterable[Hashable], known: Iterable[tuple[str, str]]) -> list[Any]:
    """The first of the `known` pairs of names that is among the columns, in any case, or none."""
    spelt = {str(column).lower(): column for column in columns}
    return next(([spelt[a], spelt[b]] for a, b in known if a in spelt and b in spelt), [])


def _is_pair(key: Hashable) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _by_name(network: Network, given: Mapping[Hashable, Any]) -> dict[Hashable, Array]:
    arrays: dict[Hashable, Array] = {}
    for name, each in given.items():
        parts = per_pair(network, each, name)
        arrays |= {name if len(parts) == 1 else f"{name} {key}": z for key, z in parts.items()}
    return arrays


def _read(network: Network, given: Any, name: Hashable) -> dict[Hashable, Array]:
    if isinstance(given, str):
        attributes = pd.DataFrame(network.node_data, network.index)
        if given != "distance" or not (found := _log_distance(network, attributes)):
            raise InputError(
                'The only covariate known by name is "distance", and it needs the node attributes '
                "lat and lon, or pos, or x and y. Or give a matrix or a table of pairs."
            )
        return found
    if isinstance(given, Mapping):
        if not all(map(_is_pair, given)):
            raise InputError(f"The {name} must be a matrix, a table of pairs or a dict by pair.")
        rows = [(*pair, value) for pair, value in given.items()]
        given = pd.DataFrame(rows, columns=["source", "target", name])
    if isinstance(given, pd.Series):
        given = given.to_frame(name if given.name is None else given.name)
    if isinstance(given, pd.DataFrame):
        return _from_table(network, given, name)
    matrix = _numbers(given.toarray() if sparse.issparse(given) else given, name)
    if matrix.shape != (network.n_nodes,) * 2:
        raise InputError(
            f"The {name} has shape {matrix.shape}, but needs a row and a column for each of "
            f"{network.n_nodes} nodes, in their order. For several, give a dict by name."
        )
    return {name: matrix}


def _from_table(network: Network, table: pd.DataFrame, name: Hashable) -> dict[Hashable, Array]:
    nodes = network.index
    if ends := find_columns(table.columns, PAIR_COLUMNS):
        return _from_pairs(nodes, [pd.Index(table[end]) for end in ends], table.drop(columns=ends))
    if table.index.nlevels == 2:
        return _from_pairs(nodes, [table.index.get_level_values(end) for end in (0, 1)], table)
    is_matrix = (
        table.index.is_unique and table.columns.is_unique and nodes.isin(table.columns).any()
    )
    if not is_matrix and (found := _log_distance(network, table)):
        return found
    if is_matrix:
        return {name: _numbers(table.reindex(index=nodes, columns=nodes), name)}
    ends = [pd.Index(column) for _, column in table.iloc[:, :2].items()]
    return _from_pairs(nodes, ends, table.iloc[:, 2:])


def _from_pairs(
    nodes: pd.Index, ends: list[pd.Index], table: pd.DataFrame
) -> dict[Hashable, Array]:
    if not len(table.columns):
        raise InputError("A table of pairs needs two columns of nodes, and one for each covariate.")
    coded = (end.factorize(use_na_sentinel=False) for end in ends)  # each label is looked up once
    sources, targets = (nodes.get_indexer(labels)[codes] for codes, labels in coded)
    wanted = (sources >= 0) & (targets >= 0) & (sources != targets)
    sources, targets = sources[wanted], targets[wanted]
    arrays = {}
    for name, column in table[wanted].items():
        values = _numbers(column, name)
        arrays[name] = z = np.full((len(nodes),) * 2, np.nan)
        z[sources, targets] = values
        if (clash := ~np.isclose(z[sources, targets], values, 1e-9, 0, equal_nan=True)).any():
            pair = tuple(nodes[[sources[clash][0], targets[clash][0]]])
            raise InputError(f"The pair {pair!r} has several values of {name!r}. Keep one year.")
    return arrays


def _numbers(values: Any, name: Hashable) -> Array:
    try:
        if isinstance(values, pd.Series | pd.DataFrame):
            values = values.astype(float)
        return np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The values of {name!r} must be numbers: {error}") from error


def _log_distance(network: Network, table: pd.DataFrame) -> dict[Hashable, Array]:
    """The logarithm of the distance, from a table of nodes. Empty if that has no coordinates."""
    spelt = {str(column).lower(): values for column, values in table.items()}
    if names := find_columns(spelt, COORDINATES):
        return {"log_distance": np.log(_great_circle(network, *(spelt[each] for each in names)))}
    if "pos" in spelt:
        axes = dict(spelt["pos"].apply(pd.Series).items())
    elif "x" in spelt and "y" in spelt:
        axes = {axis: spelt[axis] for axis in "xyz" if axis in spelt}
    else:
        return {}
    points = [per_node(network, values, "coordinate") for values in axes.values()]
    apart = np.sqrt(sum((axis[:, None] - axis) ** 2 for axis in points))
    # In any unit, two nodes in one place count as being as far apart as the nearest two others.
    least = apart[apart > 0].min() if apart.any() else 1
    return {"log_distance": np.log(np.maximum(apart, least))}


def _great_circle(network: Network, latitudes: Any, longitudes: Any) -> Array:
    """The distance in km. Nodes count as at least 1 km apart."""
    lat = np.radians(per_node(network, latitudes, "latitude"))
    lon = np.radians(per_node(network, longitudes, "longitude"))
    if np.any(np.abs(lat) > np.pi / 2):
        raise InputError("A latitude lies between −90 and 90 degrees. Are lat and lon swapped?")
    north, east = (np.sin((angle[:, None] - angle) / 2) ** 2 for angle in (lat, lon))
    haversine = np.minimum(north + np.outer(np.cos(lat), np.cos(lat)) * east, 1)
    km = 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine))
    return np.maximum(km, 1)
