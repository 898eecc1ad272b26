"""Reads what is known of pairs, such as their distance, for `fit(covariates=...)`."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import some, span
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.text.columns import find_columns, position
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import MISSING, evident_mark, is_number, to_numbers
from nxtrade.io.text.sources import Source
from nxtrade.io.text.tables import name_of, read_table

_ROLES = {
    "source/target": "exporter/importer iso3o/iso3d isoo/isod origin/destination from/to "
    "source/target",
    "lat/lon": "lat/lon lat/lng lat/long latitude/longitude",
    "distance": "dist distance distancekm distkm distw distcap",
    "source exists/target exists": "countryexistso/countryexistsd",
    "year": "year",
}
_HEADINGS = set(re.split("[ /]", " ".join(_ROLES.values()))) - {"year"}  # a title may say "Year"
_NODE = {"node": "iso3 iso3c countrycode code node id country name"}
_LOG = "log_"


def read_covariates(
    source: Source,
    nodes: Iterable[Hashable],
    names: str | Iterable[str] | None = None,
    *,
    year: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table of pairs such as CEPII's, a labelled matrix, or a table of nodes with lat and lon.

    Codes and names of countries match one another. `attrs["notes"]` says what was taken.

    Args:
        source: A path or a DataFrame.
        nodes: The graph, or its nodes. The result has their labels, and no other rows.
        names: The columns to take from a table of pairs; "log_dist" is the logarithm of "dist".
            By default the logarithm of the distance or, if there is none, every column of numbers.
        year: The year to take, if the table has several.
        decimal: The decimal mark, "." or ",", for a table that leaves it open.
        encoding: That of a text file, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        A column for each covariate, indexed by (source, target). For a table of coordinates, the
        columns lat and lon, indexed by node.

    See Also:
        fit, read_indicators

    Examples:
        >>> table = pd.DataFrame({"iso_o": ["ROM"], "iso_d": ["CHL"], "dist": [12700]})
        >>> read_covariates(table, ["CHL", "ROU"]).round(2)
                       log_dist
        source target
        ROU    CHL         9.45
    """
    where, nodes = name_of(source), list(nodes)
    table = read_table(source, _HEADINGS, encoding=encoding)
    positions = find_columns(list(table), _ROLES, where=where)
    found = {role: table.columns[at] for role, at in positions.items()}
    if "year" in found:
        table = _of_year(table, found["year"], year, where)
    # CEPII lists every country in every year, such as West Germany beside Germany.
    for column in filter(None, map(found.get, ("source exists", "target exists"))):
        table = table[to_numbers(table[column], where, likely=".") != 0].drop(columns=column)
    names = [names] if isinstance(names, str) else list(names or ())
    ends = [found[role] for role in ("source", "target") if role in found]
    coordinates = [found[role] for role in ("lat", "lon") if role in found]
    if "distance" in found and not names and (ends or not coordinates):
        names = [_LOG + found["distance"].lower()]
    if coordinates and not ends:
        if names:
            raise InputError(f"{where} holds coordinates, which give only the distance.")
        result = _by_node(table, coordinates, nodes, where, decimal)
        result.attrs["notes"] = [f"Took log great-circle distance from the places in {where}."]
        return result
    if not ends and len(match_labels(table.columns[1:], nodes)) >= 2:
        table = table.set_axis(["", *table.columns[1:]], axis=1)
        table = table.melt("", var_name=" ", value_name="covariate", ignore_index=False)
    if table.shape[1] < 3:
        raise InputError(
            f"{where} needs two columns of nodes and one of values, or the columns lat and lon."
        )
    ends = ends or list(table.columns[:2])
    sources, targets = _relabelled([table[end] for end in ends], nodes, where)
    wanted = sources.notna() & (sources != targets)
    likely = evident_mark(pd.unique(table.head(1000).to_numpy().ravel()))
    table = table[wanted].drop(columns=ends)
    numbers = partial(to_numbers, where=where, decimal=decimal, likely=likely)
    names = names or _default_names(table, where)
    index = pd.MultiIndex.from_arrays(
        [sources[wanted], targets[wanted]], names=["source", "target"]
    )
    result = pd.DataFrame({name: _covariate(table, name, numbers, where) for name in names}, index)
    result.attrs["notes"] = [f"Took {some(result.columns, 10)} from {where}."]
    covered = {*result.index.unique("source"), *result.index.unique("target")}
    if absent := [node for node in nodes if node not in covered]:
        result.attrs["notes"].append(f"It has no row for {some(absent)}.")
    return result


def _of_year(table: pd.DataFrame, column: str, year: int | None, where: str) -> pd.DataFrame:
    years, table = to_numbers(table[column], where, likely="."), table.drop(columns=column)
    if years.nunique() < 2:
        return table
    if not (years == year).any():
        held = span(years.dropna().astype(int).unique().tolist())
        raise InputError(f"{where} holds the years {held}. Keep one, or choose one of them.")
    return table[years == year]


def _relabelled(columns: list[pd.Series], nodes: list[Hashable], where: str) -> list[pd.Series]:
    """The columns with the graph's own labels, for the rows in which all have one."""
    own = pd.Series(match_labels(pd.concat(columns).unique(), nodes), dtype=object)
    known = np.logical_and.reduce([column.isin(own.index) for column in columns])
    if not known.any():
        raise InputError(
            f"No row of {where} is about the graph's nodes, such as {some(nodes, 3)}. "
            "Name the nodes alike in both."
        )
    return [column.map(own).where(known) for column in columns]


def _by_node(
    table: pd.DataFrame, columns: list[str], nodes: list[Hashable], where: str, decimal: str | None
) -> pd.DataFrame:
    names = table.iloc[:, find_columns(list(table), _NODE, where=where).get("node", 0)]
    (labels,) = _relabelled([names], nodes, where)
    table = table[labels.notna()]
    likely = evident_mark(chain(*(table[column] for column in columns))) or "."
    values = {
        name: to_numbers(table[column], where, decimal, likely=likely)
        for name, column in zip(("lat", "lon"), columns, strict=True)
    }
    result = pd.DataFrame({"node": labels.dropna(), **values}).drop_duplicates()
    if (twice := result["node"].duplicated()).any():
        line, node = next(iter(result["node"][twice].items()))
        raise InputError(f"{where}, line {line}: {node} has a second place. Keep one.")
    return result.set_index("node")


def _covariate(table: pd.DataFrame, name: str, numbers: Callable, where: str) -> np.ndarray:
    """The numbers of a column or, for a name such as log_dist, their logarithms."""
    logged = name.startswith(_LOG) and position(list(table), name) is None
    if (at := position(list(table), name.removeprefix(_LOG) if logged else name)) is None:
        raise UnknownNameError.among(table, name, f"column in {where} for the covariate")
    values = numbers(table.iloc[:, at])
    if logged and len(bad := values[values <= 0]):
        raise InputError(
            f"{where}, line {bad.index[0]}: {bad.iloc[0]:g} has no logarithm. Correct it, or take "
            f"{table.columns[at]} as it is."
        )
    return np.log(values.to_numpy()) if logged else values.to_numpy()


def _default_names(table: pd.DataFrame, where: str) -> list[str]:
    first = {name: next((x for x in table[name] if x.lower() not in MISSING), "") for name in table}
    if not (names := [name for name, text in first.items() if is_number(text)]):
        raise InputError(f"{where} has no column of numbers beside its two columns of nodes.")
    return names
