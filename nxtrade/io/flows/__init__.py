"""Reads tables of trade flows, as providers hand them out and as people keep them."""

import re
from collections.abc import Iterable, Iterator
from numbers import Integral
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade._utils.progress import track
from nxtrade.errors import InputError, LimitError
from nxtrade.io.flows.finding import Found, find_long, find_wide, melted, period_of
from nxtrade.io.flows.layouts import Columns, named_roles
from nxtrade.io.flows.products import as_list
from nxtrade.io.flows.result import collect
from nxtrade.io.flows.staging import NO_YEAR, Staging
from nxtrade.io.text.countries import are_countries
from nxtrade.io.text.database import connect
from nxtrade.io.text.files import MOST_ON_DISK
from nxtrade.io.text.numbers import check_mark
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import first_line, key, name_of


def read_flows(
    *paths: Source,
    years: int | Iterable[int] | None = None,
    products: Any = None,
    digits: int | None = None,
    columns: Columns | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Trade flows from UN Comtrade, CEPII BACI, World Bank WITS, or a table of your own.

    Every dollar counts once: totals, regions, breakdowns, re-exports and repeats are dropped, and
    the two reports of a flow stand side by side. Providers' values come out in dollars and their
    countries as ISO3 codes. Your own labels and units stay as they are.

    Args:
        *paths: CSV, TSV, xlsx, Parquet or Stata files, plain, gzipped or zipped; or DataFrames.
        years: Keep only this year, or these.
        products: Keep only this code, or these. A chapter covers its headings.
        digits: Add products up to codes of this length: 2 for HS chapters, 0 for totals.
        columns: The name, or the number from 1, of any column that is not recognised, by role:
            exporter, importer, value, year, month, product; or reporter, partner and flow.
        decimal: The decimal mark, "." or ",", for a table that leaves it open.

    Returns:
        A row for each `year`, `exporter`, `importer` and `product`, with the `value` to use,
        `importer_reported` and `exporter_reported`. `attrs["notes"]` says what was read, merged
        and dropped. Without such columns, the year is missing and the product is "TOTAL".

    Examples:
        >>> table = pd.DataFrame({"from": ["CHL", "CHL"], "to": ["PER", "World"], "usd": [5, 9]})
        >>> read_flows(table)[["exporter", "importer", "value"]]
          exporter importer  value
        0      CHL      PER    5.0
    """
    sources = [each for path in paths for each in (path if isinstance(path, list) else [path])]
    if not sources:
        raise InputError("Name at least one file of flows.")
    if digits is not None and not (isinstance(digits, Integral) and digits >= 0):
        raise InputError(f"digits is a whole number from 0 up, not {digits!r}.")
    check_mark(decimal)
    named, chosen = named_roles(columns), _years(years)
    with TemporaryDirectory(prefix="nxtrade-") as folder, connect(Path(folder)) as database:
        database.execute("SET preserve_insertion_order = false")
        # Our joins name the large table first. DuckDB misjudges a CSV file's size, and swaps them.
        database.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        staged = Staging(database, chosen)
        try:
            for source in track(sources, "Reading flows"):
                _stage(staged, source, named, decimal, several=len(sources) > 1)
            return collect(staged, products, digits)
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise LimitError(
                f"Reading the flows ran out of room ({str(error).splitlines()[0]}). Choose fewer "
                "years, or set TMPDIR to a folder with more space."
            ) from error


def is_flow_table(path: Source, columns: Columns | None = None) -> bool:
    """Whether a file is for `read_flows`, and not for `read_graph`. Only its start is read.

    Columns named source, target and weight, or the like, make flows if the table has years or
    products too, or if its nodes are countries.
    """
    roles = set(columns or ())
    if roles - {"source", "target", "weight"}:
        return True
    named = named_roles(columns)
    with sheets(path, MOST_ON_DISK, preview=True) as found:
        return any(_holds_flows(sheet, named) for sheet in found)


def _holds_flows(sheet: Sheet, named: Columns) -> bool:
    found = find_long(sheet, named)
    if found is None:
        return find_wide(sheet, named) is not None
    if found.layout.dollars or found.roles.keys() - {"exporter", "importer", "value", "year"}:
        return True
    if re.match("exp|iso", key(found.table.names[found.roles["exporter"][0]])):
        return True
    # The time in an edge list is often a count of seconds.
    if "year" in found.roles and any(map(period_of, found.sample("year"))):
        return True
    return are_countries({label for label in found.sample("exporter") if not label.isdigit()})


def _stage(
    staged: Staging, source: Source, named: Columns, decimal: str | None, several: bool
) -> None:
    def wanted(name: str) -> bool:
        """BACI's archive has a file a year, each of ten million rows."""
        year = re.fullmatch(r"BACI_HS\d\d_Y(\d{4})_.*", name)
        if year and staged.years is not None and int(year[1]) not in staged.years:
            staged.years_seen.add(int(year[1]))
            return False
        return True

    before, skipped = (len(staged.tables), len(staged.years_seen)), {}
    with sheets(source, MOST_ON_DISK, wanted=wanted) as found:
        for sheet in found:
            skipped[sheet.name] = first_line(sheet)
            for table, mark in _flows_in(sheet, named, decimal):
                del skipped[sheet.name]
                by_name = "year" not in table.roles and (several or sheet.name != name_of(source))
                staged.add(table, mark, _year_in_name(staged, sheet) if by_name else NO_YEAR)
    if before == (len(staged.tables), len(staged.years_seen)):
        asked = f" with the columns {some(named.values())}" if named else ""
        raise InputError(
            f"{name_of(source)} holds no table of flows{asked}: "
            f"{next(iter(skipped.values()), 'it is empty')}. Name the columns with --columns "
            "exporter=...,importer=...,value=... (columns= in Python)."
        )
    if skipped:
        staged.remarks.append(f"Found no flows in {some(PurePath(each).name for each in skipped)}.")


def _flows_in(sheet: Sheet, named: Columns, decimal: str | None) -> Iterator[tuple[Found, Any]]:
    if found := find_long(sheet, named):
        yield found, decimal
    elif wide := find_wide(sheet, named):
        with melted(wide, named, decimal) as found:
            yield found, "."


def _year_in_name(staged: Staging, sheet: Sheet) -> int:
    """Of several tables without a column of years, each may be named after its own."""
    name = PurePath(sheet.name).name.rpartition(", sheet ")[2]
    years = re.findall(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])", name)
    if len(years) != 1:
        return NO_YEAR
    staged.remarks.append("Took the years from the names of the tables, which have no such column.")
    return int(years[0])


def _years(years: Any) -> set[int] | None:
    try:
        return None if years is None else {int(year) for year in as_list(years)}
    except (TypeError, ValueError):
        raise InputError(f"years is a year or a list of years, not {years!r}.") from None
