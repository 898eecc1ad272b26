"""The one loader from files to networks, for the commands and the report alike."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import networkx as nx
import pandas as pd

import nxtrade as nt
from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some, span
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.attributes.nodes import read_attributes
from nxtrade.io.flows.products import as_list
from nxtrade.io.graphs import read_network
from nxtrade.io.text.asking import with_tried_offers
from nxtrade.network import GraphLike, Network
from nxtrade.network.types import SIGN
from nxtrade.trade.choices import NAMES, TradeChoices
from nxtrade.trade.tables import years_of
from nxtrade.trade.yearly import trade_years

Data: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]] | pd.DataFrame | GraphLike
Kind: TypeAlias = Literal["graph", "flows", "exports"]

_FOR_ALL = "directed", "weight", "two_mode", "columns", "decimal", "encoding"
_FOR_ROWS = "duplicates", "partial", "classification", "drop", "scale"
_FOR_TABLES = "year", "product", "digits", "as_reported", *_FOR_ROWS
_FOR_NODES = "node_attr", "node_table"
_FOR_GRAPHS = "format", "part", "header", "comments", "drop", "edge_attr"
_OPTIONS: dict[Kind, tuple[str, ...]] = {
    "graph": (*_FOR_ALL, *_FOR_NODES, *_FOR_GRAPHS),
    "flows": (*_FOR_ALL, *_FOR_NODES, *_FOR_TABLES, *NAMES),
    "exports": (*_FOR_ALL, *_FOR_NODES, *_FOR_TABLES, "threshold"),
}
_IN_WORDS = {"graph": "a graph", "flows": "a flow table", "exports": "countries and products"}
_KEYWORDS = tuple(dict.fromkeys(name for names in _OPTIONS.values() for name in names))


class Loaded(NamedTuple):
    """A network, its year if it has one, and notes on what was read and left out.

    `reading` says in words how the columns were understood, unless a known layout proves it.
    `left_out` says, for each country that is no node, why it is none.
    `exports` is the table behind a network of countries and products.
    """

    network: Network
    year: Any
    notes: list[str]
    reading: str | None = None
    left_out: Mapping[Any, str] = {}
    exports: pd.DataFrame | None = None


@dataclass(frozen=True)
class Loader:
    """Reads data as the user said, and logs each note once.

    Data is files, a table or a graph. A table of country, product and value gives a two-mode
    network of comparative advantage, and so do flows with `two_mode=True`.

    Attributes:
        options: The keywords that the user gave, except for `weight`.
        weight: The column or attribute of the weights, or None to ignore them.
        choices: Those of the options that turn flows into a network.

    Examples:
        >>> flows = nt.simulated_world().flows
        >>> list(Loader.of(year=[2019, 2020], share=0.9).each_year(flows))
        [2019, 2020]
    """

    options: Mapping[str, Any]
    weight: str | None
    choices: TradeChoices
    _logged: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def of(cls, weight: str | None = "weight", **keywords: Any) -> Self:
        """The options from the keywords of the readers, `trade_network` and `export_network`.

        `year` may list several. None stands for a keyword's default. `node_attr` and `edge_attr`
        give the network its types. With `node_table`, a file, `node_attr` is one of its columns.
        """
        for name in keywords:
            check_choice(name, "option", _KEYWORDS)
        given = {name: value for name, value in keywords.items() if value is not None}
        if "year" in given:
            given["year"] = as_list(given["year"])
        return cls(given, weight, TradeChoices.of(**{name: given.get(name) for name in NAMES}))

    def changed(self, **keywords: Any) -> Self:
        """This loader with other values for some keywords."""
        other = self.of(**{"weight": self.weight, **self.options, **keywords})
        return replace(other, _logged=self._logged)

    def only_for(self, kind: Kind) -> Self:
        """This loader without the keywords that are for other kinds of data."""
        return self.changed(**{name: None for name in self.options if name not in _OPTIONS[kind]})

    @property
    def several_years(self) -> bool:
        """Whether the user asked for more than one year."""
        return len(self.options.get("year", ())) > 1

    @property
    def text(self) -> dict[str, Any]:
        """The keywords that every reader of tables takes: the decimal mark and the encoding."""
        return self.some("decimal", "encoding")

    def some(self, *names: str) -> dict[str, Any]:
        """Those of these keywords that were given."""
        return {name: self.options[name] for name in names if name in self.options}

    def kind(self, data: Data) -> Kind:
        """What the data is read as. Of a file, only the start is looked at."""
        if isinstance(data, pd.DataFrame):
            is_matrix = len(data) > 0 and set(data.index) == set(data.columns)
            return "graph" if is_matrix else self._kind_of_table(data)
        if self.some("format", "part", "comments") or not (paths := files_in(data)):
            return "graph"
        kinds = {self._kind_of_table(path): path for path in paths}
        if len(kinds) > 1:
            said = " and ".join(f"{path} as {_IN_WORDS[kind]}" for kind, path in kinds.items())
            raise InputError(f"This would read {said}. Give files of one kind.")
        return next(iter(kinds))

    def flows(self, data: Data, pooled: bool = False) -> pd.DataFrame:
        """The flows of the chosen years and products, from all the files together.

        `pooled` is for networks alone: it saves memory by adding up products that do not matter.
        """
        self.refuse_unused("flows", files_in(data))
        if self.options.get("two_mode"):
            raise InputError("This takes the flows between countries, so --two-mode has no use.")
        digits = self.options.get("digits")
        if pooled:
            by_product = self.choices.product or self.choices.mirror in ("mean", "max")
            digits = None if by_product else 0
        return self._table(nt.read_flows, data, digits)

    def each_year(self, data: Data, follow_heirs: bool = False) -> dict[Any, Loaded]:
        """The network of each chosen year. A graph, or a table without years, has one, at None.

        `follow_heirs` gives a state its last name in every year.
        """
        return self._load(data, self.kind(data), follow_heirs, several=True)

    def load(self, data: Data) -> Loaded:
        """One network: a graph's, or that of one year of a table."""
        [loaded] = self._load(data, self.kind(data), False, several=False).values()
        return loaded

    def network(self, data: Data) -> Network:
        """The network of `load`."""
        return self.load(data).network

    def chosen_years(self, data: Data) -> dict[Any, Loaded]:
        """`each_year`, for a result on one network: several years must have been asked for."""
        return self._load(data, self.kind(data), False, self.several_years)

    def stacked(self, tables: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
        """A table for each of `chosen_years` as one. Several years add the level `year`."""
        if not self.several_years:
            return next(iter(tables.values()))
        table = pd.concat(tables, names=["year"])
        return table if any(table.index.names[1:]) else table.droplevel(1)

    def tabulate(self, data: Data, table_of: Callable[[Loaded], pd.DataFrame]) -> pd.DataFrame:
        """`table_of` each of `chosen_years`, stacked."""
        years = self.chosen_years(data)
        return self.stacked({year: table_of(loaded) for year, loaded in years.items()})

    def tell_examples(self, networks: Mapping[Any, Loaded]) -> None:
        """Log the notes of many networks. Of notes that differ only in figures, one serves."""
        examples = {}
        for name, loaded in networks.items():
            for note in loaded.notes:
                if note not in self._logged:
                    shape = re.sub(r"[0-9][0-9,.]*", "", note)
                    examples[shape] = f"In {name}: {note}" if len(networks) > 1 else note
        self.tell(examples.values())

    def of_flows(self, flows: pd.DataFrame, follow_heirs: bool = False) -> dict[Any, Loaded]:
        """`each_year` of flows that are already read. It logs nothing."""
        return {
            year: Loaded(
                Network.from_graph(each.network, self.weight),
                year,
                each.notes,
                left_out=each.left_out,
            )
            for year, each in trade_years(flows, self.choices, follow_heirs).items()
        }

    def with_node_types(self, network: Network) -> Network:
        """The network with the types of `node_attr`: its own attribute, or a column of a table."""
        name, path = self.options.get("node_attr"), self.options.get("node_table")
        if path is None:
            return Network.from_graph(network, node_attr=name)
        table = read_attributes(path, network.nodes, [name] if name else [], **self.text)
        if name is None and table.shape[1] > 1:
            raise InputError(
                f"{path} has the columns {some(table.columns)} beside the nodes. Choose the one "
                "with the types by --node-attr (node_attr= in Python)."
            )
        if name is not None and name not in table:
            raise UnknownNameError.among(table.columns, name, f"column in {path} named")
        types = table[name or table.columns[0]].dropna().convert_dtypes()
        return Network.from_graph(network, node_attr=types)

    def tell(self, notes: Iterable[str]) -> None:
        """Log the notes that the user has not seen yet."""
        for note in notes:
            if note not in self._logged:
                self._logged.add(note)
                logging.getLogger("nxtrade").info(note)

    def refuse_unused(self, kind: Kind, paths: list[Path]) -> None:
        """An option that would do nothing is a mistake."""
        if not (unused := [name for name in self.options if name not in _OPTIONS[kind]]):
            return
        flag = "--" + unused[0].replace("_", "-")
        cures = {
            "graph": " If it holds flows, name its columns: --columns "
            "exporter=...,importer=...,value=...",
            "flows": " For a graph, add --format edges; for countries and products, --two-mode.",
        }
        raise InputError(
            f"{paths[0] if paths else 'The data'} is read as {_IN_WORDS[kind]}, so {flag} "
            f"({unused[0]}= in Python) has no use.{cures.get(kind, '') if paths else ''}"
        )

    def _kind_of_table(self, source: Path | pd.DataFrame) -> Kind:
        if isinstance(source, pd.DataFrame) and {"exporter", "importer", "value"} <= set(source):
            return "exports" if self.options.get("two_mode") else "flows"
        how = self.some("columns", "encoding")
        if nt.io.is_flow_table(source, **how):
            return "exports" if self.options.get("two_mode") else "flows"
        if nt.io.is_export_table(source, **how):
            return "exports"
        return "flows" if isinstance(source, pd.DataFrame) else "graph"

    def _load(self, data: Data, kind: Kind, follow_heirs: bool, several: bool) -> dict[Any, Loaded]:
        if kind == "graph":
            return {None: self._of_graph(data)}
        table = self.flows(data, pooled=True) if kind == "flows" else self._exports(data)
        if len(years := years_of(table)) > 1 and not several:
            raise InputError(
                f"These are {len(years)} years ({span(years)}), and this takes the network of one. "
                "Choose it with --year (year= in Python)."
            )
        if kind == "flows":
            found = self.of_flows(table, follow_heirs)
        else:
            found = {year: self._of_exports(table, year) for year in years}
        if not table.attrs.get("layout"):
            reading = table.attrs.get("reading")
            found = {year: each._replace(reading=reading) for year, each in found.items()}
        found = {
            year: each._replace(network=self.with_node_types(each.network))
            for year, each in found.items()
        }
        self.tell_examples(found)
        for year, loaded in found.items():
            if not loaded.network.n_links:
                when = f" in {year}" if len(found) > 1 else ""
                raise InputError(f"No flow is left{when} with these choices. Loosen them.")
        return found

    def _of_graph(self, data: Data) -> Loaded:
        self.refuse_unused("graph", files_in(data))
        if len(paths := files_in(data)) > 1:
            raise InputError(f"This takes one graph file, not {len(paths)}.")
        if paths:
            network, about = with_tried_offers(partial(self._read_graph, paths[0]), paths)
        else:
            network = Network.from_graph(data, self.weight, **self.some("edge_attr"))
            about = data.graph if isinstance(data, nx.Graph) else {}
            if self.options.get("directed") is False:
                network = network.to_undirected()
        network, notes = self.with_node_types(network), list(about.get("notes", []))
        if network.link_types and network.link_types.of_weights:
            notes = [note for note in notes if "negative weight" not in note]
            notes.append(
                "Each weight's sign is its link's type, and its absolute value the weight."
            )
        self.tell(notes)
        return Loaded(network, None, notes, None if about.get("layout") else about.get("reading"))

    def _read_graph(self, path: Path, **offer: Any) -> Any:
        """Read a graph file, or try an offer, which may turn the file into flows or exports."""
        loader = self.changed(**offer)
        if not offer or (kind := loader.kind(path)) == "graph":
            how = loader.changed(edge_attr=None, node_attr=None, node_table=None).options
            if "edge_attr" not in self.options:
                return read_network(path, weight=self.weight, **how)
            G = nt.read_graph(path, weight=self.weight, **how)
            name = _link_attribute(G, self.options["edge_attr"])
            return Network.from_graph(G, edge_attr=name), G.graph
        read = nt.read_flows if kind == "flows" else nt.io.read_exports
        return read(path, **loader.some("columns", "decimal", "encoding", "drop"))

    def _exports(self, data: Data) -> pd.DataFrame:
        self.refuse_unused("exports", files_in(data))
        if self.options.get("two_mode") is False or self.options.get("directed"):
            raise InputError("Countries and their products make an undirected two-mode network.")
        first = data if isinstance(data, pd.DataFrame) else files_in(data)[0]
        are_flows = self.changed(two_mode=None).kind(first) == "flows"
        read = nt.read_flows if are_flows else nt.io.read_exports
        table = self._table(read, data, self.options.get("digits"))
        if "product" not in table or table["product"].nunique() < 2:
            raise InputError(
                "These flows have no products to link countries to. To take the table's two ends "
                "as the two sides, add --format edges (format='edges' in Python)."
            )
        return table

    def _of_exports(self, table: pd.DataFrame, year: Any) -> Loaded:
        G = nt.export_network(table, year, **self.some("threshold", "as_reported"))
        return Loaded(Network.from_graph(G), year, G.graph["notes"], exports=table)

    def _table(self, read: Callable[..., pd.DataFrame], data: Data, digits: Any) -> pd.DataFrame:
        how = self.some("columns", "decimal", "encoding", *_FOR_ROWS)
        years = self.options.get("year")
        tidy = isinstance(data, pd.DataFrame) and {"exporter", "importer", "value"} <= set(data)
        if tidy and not how and "digits" not in self.options:
            table = _of_years(data, years)
        else:
            sources: list[Any] = files_in(data) or [data]
            products = self.choices.product
            table = read(*sources, years=years, products=products, digits=digits, **how)
        self.tell(table.attrs.get("notes", []))
        return table


def files_in(data: Data | None) -> list[Path]:
    """The paths, if the data is given as files."""
    paths = [data] if isinstance(data, str | PathLike) else data
    if isinstance(paths, list | tuple | set):
        try:
            return [Path(path) for path in paths]
        except TypeError:
            raise InputError("Give files, a table or a graph. This list holds no paths.") from None
    return []


def _link_attribute(G: nx.Graph, name: str) -> str:
    """The attribute that the user means. Without a header, "3" stands for "column 3"."""
    known = dict.fromkeys(key for *_, data in G.edges(data=True) for key in data)
    if G.number_of_edges() and nx.is_negatively_weighted(G):
        known[SIGN] = None
    for each in name, f"column {name}":
        if each in known:
            return each
    raise InputError(
        f"The links have no attribute {name!r}. They have: {some(known, 10) or 'none'}. The column "
        "of the weights is called weight. For the signs of a column of numbers, add --columns "
        "weight=NAME --edge-attr sign."
    )


def _of_years(flows: pd.DataFrame, years: list[Any] | None) -> pd.DataFrame:
    if years is None or set(held := years_of(flows)) == set(years):
        return flows
    if not set(years) & set(held):
        has = "no years" if held == [None] else span(held)
        raise InputError(f"There are no flows of {span(years)}: the table holds {has}.")
    return flows[flows["year"].isin(years)]
