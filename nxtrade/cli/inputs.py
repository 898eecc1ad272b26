"""The reading options that all commands share, and the object that reads files with them."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Paths = str | Path | Sequence[str | Path]


@dataclass
class Inputs:
    """What the user said about reading. Its methods read files that way, and log the notes."""

    years: list[int] | None = None
    product: list[str] | None = None
    digits: int | None = None
    share: float | None = None
    mirror: str | None = None
    min_value: float | None = None
    countries: list[str] | None = None
    reporters_only: bool | None = None
    directed: bool | None = None
    columns: dict[str, str] | None = None
    decimal: str | None = None
    header: bool | None = None
    unweighted: bool = False
    _told: set[str] = field(default_factory=set, init=False)

    @property
    def choices(self) -> dict[str, Any]:
        """The keywords for `trade_network`, all but the year."""
        names = "product", "share", "mirror", "min_value", "countries", "reporters_only"
        return {name: getattr(self, name) for name in names} | {
            "directed": self.directed is not False
        }

    def is_flow_table(self, paths: Paths) -> bool:
        """Whether the files are tables of flows, and not graphs."""
        kinds = {nt.io.is_flow_table(path, self.columns): path for path in _listed(paths)}
        if len(kinds) > 1:
            raise click.UsageError(
                f"{kinds[True]} is a flow table and {kinds[False]} is not. Give files of one kind."
            )
        return True in kinds

    def flows(self, paths: Paths) -> pd.DataFrame:
        """The flows of the chosen years and products, from all the files together."""
        flows = self._read_flows(paths, self.digits)
        self.tell(flows.attrs["notes"])
        return flows

    def graph(self, paths: Paths) -> nx.Graph:
        """One network: of one year of the flow tables, or from a graph file."""
        if self.is_flow_table(paths):
            G = self._of_year(self._totals(paths), None)
            self.tell(G.graph["notes"])
            return G
        if len(files := _listed(paths)) != 1:
            raise click.UsageError(f"This takes one graph file, not {len(files)}.")
        self._refuse_trade_options(files[0])
        return self._of_file(files[0])

    def graphs(self, paths: Paths) -> dict[str, nx.Graph]:
        """Networks by name: one for each graph file, and one for each year of the flow tables."""
        from nxtrade.trade.networks import years_of

        files = _listed(paths)
        tables = [path for path in files if self.is_flow_table(path)]
        stems = [stem(path) for path in files]
        graphs = {}
        if files and not tables:
            self._refuse_trade_options(files[0])
        for path, name in zip(files, stems, strict=True):
            if path not in tables:
                graphs[name if stems.count(name) == 1 else str(path)] = self._of_file(path)
        if tables:
            flows = self._totals(tables)
            self.tell(flows.attrs["notes"])
            for year in (years := years_of(flows)):
                G = graphs[str(year or stem(tables[0]))] = self._of_year(flows, year)
            # The years' notes differ only in their figures, so the last year's stand for all.
            when = f"In {years[-1]}, the last of {len(years)} years: " * (len(years) > 1)
            self.tell(when + note for note in G.graph["notes"] if note not in self._told)
        return graphs

    def tell(self, notes: Iterable[str]) -> None:
        """Log the notes that the user has not seen yet."""
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                logging.getLogger("nxtrade").info(note)

    def _read_flows(self, paths: Paths, digits: int | None) -> pd.DataFrame:
        chosen: dict[str, Any] = {"years": self.years, "products": self.product, "digits": digits}
        return nt.read_flows(*_listed(paths), columns=self.columns, decimal=self.decimal, **chosen)

    def _totals(self, paths: Paths) -> pd.DataFrame:
        """Flows for networks alone. Where the products do not matter, they need no memory."""
        pooled = self.product is None and self.mirror not in ("mean", "max")
        return self._read_flows(paths, 0 if pooled else None)

    def _of_year(self, flows: pd.DataFrame, year: int | None) -> nx.Graph:
        G = nt.trade_network(flows, year, **self.choices)
        if not G.number_of_edges():
            self.tell(G.graph["notes"])
            raise click.UsageError("No flow is left with these choices. Loosen them.")
        if self.unweighted:
            for *_, data in G.edges(data=True):
                data.clear()
        return G

    def _of_file(self, path: Path) -> nx.Graph:
        G = nt.read_graph(
            path,
            directed=self.directed,
            weight=None if self.unweighted else "weight",
            columns=self.columns,
            header=self.header,
            decimal=self.decimal,
        )
        self.tell(G.graph["notes"])
        return G

    def _refuse_trade_options(self, path: Path) -> None:
        """A choice that would do nothing is a mistake."""
        names = "years", "product", "digits", "share", "mirror", "min_value", "countries"
        for name in (*names, "reporters_only"):
            if getattr(self, name) is not None:
                option = "--" + name.replace("years", "year").replace("_", "-")
                raise click.UsageError(
                    f"{option} is for flow tables, and {path} is read as a graph. If it holds "
                    "flows, name its columns: --columns exporter=...,importer=...,value=..."
                )


def stem(path: Path) -> str:
    """A file's name without its endings: wiki-Vote for wiki-Vote.txt.gz."""
    return Path(path.name.removesuffix(".gz")).stem


def _listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def _items(_context: object, _option: object, given: tuple[str, ...]) -> list[str] | None:
    return [item.strip() for each in given for item in each.split(",") if item.strip()] or None


def parse_years(context: object, option: object, given: tuple[str, ...]) -> list[int] | None:
    years: set[int] = set()
    for item in _items(context, option, given) or []:
        found = re.fullmatch(r"([0-9]{1,4})(?:[-–:]([0-9]{1,4}))?", item)
        if not found or not (run := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise click.BadParameter(f"{item!r} is not like 2002, 1992-2002 or 1995,2005.")
        years.update(run)
    return sorted(years) or None


def _columns(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str] | None:
    # A column's own name may hold a comma, so only one before the next ROLE= separates.
    items = [item.partition("=") for each in given for item in re.split(r",\s*(?=\w+=)", each)]
    if not all(role and name for role, _, name in items):
        raise click.BadParameter("write it like exporter=from,importer=to or source=3,target=5.")
    return {role.strip(): name.strip() for role, _, name in items} or None


def listing(*names: str, callback: Any = _items, **settings: Any) -> Callable[..., Any]:
    """An option that may be repeated, and may list its values with commas."""
    return click.option(*names, multiple=True, callback=callback, **settings)


_OPTIONS = (
    listing(
        "--year",
        "years",
        callback=parse_years,
        metavar="YEARS",
        help="2002, 1992-2002 or 1995,2005.",
    ),
    listing("--product", metavar="CODES", help="Products to add up, such as 27 or 84,85."),
    click.option(
        "--digits",
        type=click.IntRange(0),
        metavar="N",
        help="Roll product codes up to N digits: 2 for HS chapters, 0 for totals.",
    ),
    click.option(
        "--share",
        type=float,
        metavar="SHARE",
        help="Keep the largest flows that make up this share of the value, such as 0.9.",
    ),
    click.option(
        "--mirror",
        type=click.Choice(["importer", "exporter", "mean", "max"]),
        help="Which report of a flow to use.  [default: the importer's, else the exporter's]",
    ),
    click.option("--min-value", type=float, metavar="VALUE", help="Leave out smaller flows."),
    listing("--countries", metavar="CODES", help="Keep only these, such as USA,CHN,DEU."),
    click.option(
        "--reporters-only/--all-countries",
        default=None,
        help="Keep only countries that report.  [default: if over a tenth of pairs are unknown]",
    ),
    click.option(
        "--directed/--undirected",
        default=None,
        help="Keep or drop direction.  [default: directed, unless a graph file says otherwise]",
    ),
    click.option("--unweighted", is_flag=True, help="Ignore the weights of links."),
    listing(
        "--columns",
        callback=_columns,
        metavar="ROLE=NAME,...",
        help="Columns by name or number: exporter=from,importer=to,value=usd or source=3,target=5.",
    ),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, where it is unclear."
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether an edge list's first line names its columns, where that is unclear.",
    ),
)


def options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the reading options, and hands them to the command as one argument, `inputs`."""

    @wraps(command)
    def run(**given: Any) -> None:
        inputs = Inputs(**{each.name: given.pop(each.name) for each in fields(Inputs) if each.init})
        command(inputs=inputs, **given)

    for option in reversed(_OPTIONS):
        run = option(run)
    return run
