"""From what a user hands over, be it files, a table, a graph or nothing, to a report's subject."""

import logging
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import pandas as pd

import nxtrade as nt
from nxtrade._utils.phrases import span
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.flows.products import as_list
from nxtrade.kit.pair_values import COORDINATES, find_columns
from nxtrade.network import GraphLike, Network
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.networks import years_of
from nxtrade.trade.panels import merge_countries

Data: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]] | pd.DataFrame | GraphLike
_FOR_MODELS = "covariates", "unobserved", "fitness"
_FOR_FLOWS = "product", "share", "mirror", "min_value", "countries", "reporters_only"


def subject_of(
    data: Data | None,
    year: int | Iterable[int] | None = None,
    merge: Mapping[Hashable, Hashable] | None = None,
    directed: bool | None = None,
    weight: str | None = "weight",
    **choices: Any,
) -> Subject:
    """Read the data and build its network. With no data, it is the simulated world."""
    for name in choices.keys() - {*_FOR_MODELS, *_FOR_FLOWS}:
        raise UnknownNameError.among([*_FOR_FLOWS, *_FOR_MODELS], name, "option")
    years = None if year is None else as_list(year)
    choices = {name: value for name, value in choices.items() if value is not None}
    given = {name: choices.pop(name) for name in _FOR_MODELS if name in choices}
    insists = "covariates" in given
    if data is None:
        data, indicators = nt.simulated_world()
        last = indicators.xs(years_of(_of_years(data, years))[-1], level="year")
        given = {"covariates": last[["latitude", "longitude"]], "fitness": last["gdp"]} | given
    data = _read(data, years)
    if isinstance(data, pd.DataFrame):
        subject = _of_flows(_of_years(data, years), merge or {}, directed, weight, choices)
    else:
        for name in [*choices, *["year"] * bool(years), *["merge"] * bool(merge)]:
            raise InputError(f"The option {name} is for flow tables, and this is a graph.")
        subject = _of_graph(data, directed, weight)
    if "fitness" in given:
        given["fitness"] = _known_fitness(subject.network, given["fitness"])
    subject = replace(subject, given={**subject.given, **given})
    if insists:
        _ = subject.covariate_ensemble  # a mistake in them is told at once, before the long work
    return subject


def files_in(data: Data | None) -> list[Path]:
    """The paths, if the data is given as files."""
    if data is None or isinstance(data, pd.DataFrame | nx.Graph | Network):
        return []
    try:
        return [Path(path) for path in as_list(data)]
    except TypeError:
        raise InputError(
            f"A report is of files, a flow table or a graph, not of this {type(data).__name__}."
        ) from None


def _read(data: Data, years: list[int] | None) -> Any:
    if isinstance(data, pd.DataFrame) and {"exporter", "importer", "value"} - set(data):
        return nt.read_flows(data)
    if not (paths := files_in(data)):
        return data
    if len(paths) == 1 and not nt.io.is_flow_table(paths[0]):
        return nt.read_graph(paths[0])
    return nt.read_flows(*paths, years=years)


def _of_years(flows: pd.DataFrame, years: list[int] | None) -> pd.DataFrame:
    if years is None or set(held := years_of(flows)) == set(years):
        return flows
    if not set(years) & set(held):
        has = "no years" if held == [None] else span(held)
        raise InputError(f"There are no flows of {span(years)}: the table holds {has}.")
    return flows[flows["year"].isin(years)]


def _of_flows(
    table: pd.DataFrame,
    merge: Mapping[Hashable, Hashable],
    directed: bool | None,
    weight: str | None,
    choices: dict[str, Any],
) -> Subject:
    flows = merge_countries(table, merge)
    G = nt.trade_network(flows, years_of(flows)[-1], directed=directed is not False, **choices)
    for note in G.graph["notes"]:
        if note not in table.attrs.get("notes", ()):
            logging.getLogger("nxtrade").info(note)
    if not G.number_of_edges():
        raise InputError("No flow is left with these choices. Loosen them.")
    facts = G.graph | {
        "simulated": bool(flows.attrs.get("simulated")),
        # An undirected link weighs the mean of its two flows.
        "value": G.size("weight") * (1 if G.is_directed() else 2),
    }
    choices = choices | {"reporters_only": G.graph["reporters_only"]}  # the same in every year
    network = Network.from_graph(G, weight and "weight").remembering()
    return Subject(network, facts, flows, choices, merge)


def _of_graph(G: GraphLike, directed: bool | None, weight: str | None) -> Subject:
    network = Network.from_graph(G, weight)
    network = network.to_undirected() if directed is False else network
    attributes = {name for each in network.node_data or () for name in each}
    given = {"covariates": "distance"} if find_columns(attributes, COORDINATES) else {}
    return Subject(network.remembering(), getattr(G, "graph", {}), given=given)


def _known_fitness(network: Network, fitness: Any) -> dict[Hashable, Any]:
    """The fitness of each node that has one, from an attribute's name or a mapping."""
    if isinstance(fitness, str):
        rows = zip(network.nodes, network.node_data or (), strict=False)
        fitness = {node: attributes.get(fitness) for node, attributes in rows}
    if not hasattr(fitness, "get"):
        raise InputError("fitness is the name of a node attribute, or a mapping by node.")
    if not (
        known := {node: fitness[node] for node in network.nodes if pd.notna(fitness.get(node))}
    ):
        raise InputError("No node has the fitness. Check its name, or add --indicators FILE.")
    return known
