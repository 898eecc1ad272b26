"""Reads tables of trade flows, as providers hand them out and as people keep them."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade._utils.progress import track
from nxtrade.errors import InputError, LimitError
from nxtrade.io.flows.copying import copy_in
from nxtrade.io.flows.detect_layout import ResolvedLayout, detect_layout, holds_exports
from nxtrade.io.flows.layouts import ENDS, EXPORTS, LAYOUTS, Layout
from nxtrade.io.flows.periods import period_of
from nxtrade.io.flows.result import collect
from nxtrade.io.flows.staging import NO_YEAR, Options, Staging
from nxtrade.io.text.asking import ask, with_tried_offers
from nxtrade.io.text.columns import Columns, find_columns, which_columns
from nxtrade.io.text.database import connect
from nxtrade.io.text.files import MOST_ON_DISK, existing
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import HEAD, first_line, name_of, plain_table

_MAX_IN_MEMORY = 2**26  # bytes of files; more are staged on disk, which packs them


def read_flows(
    *paths: Source,
    years: int | Iterable[int] | None = None,
    products: Any = None,
    digits: int | None = None,
    columns: Columns | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    duplicates: str | None = None,
    classification: str | None = None,
    drop: Iterable[str] | None = None,
    partial: bool = False,
    scale: str | None = None,
) -> pd.DataFrame:
    """Trade flows from Comtrade, BACI, WITS, Eurostat, the IMF, or a table of your own.

    It also knows CEPII Gravity, the Atlas of Economic Complexity, OEC, FAOSTAT and Correlates of
    War. Every dollar counts once: totals, regions, breakdowns and re-exports are dropped, and the
    two reports of a flow stand side by side. A provider's countries come out as ISO3 codes, and its
    values in dollars, unless a note gives another unit. Your own labels and units stay as they are.

    Args:
        *paths: CSV, TSV, xlsx, Parquet or Stata files, plain, gzipped or zipped; or DataFrames.
        years: Keep only this year, or these.
        products: Keep only this code, or these. A chapter covers its headings. A reporter or a
            partner with none of them keeps one row of 0, which shows that it is known.
        digits: Add products up to codes of this length: 2 for HS chapters, 0 for totals.
        columns: The name, or the number from 1, of any column that is not recognised, by role:
            exporter, importer, value, year, month, product; or reporter, partner and flow.
            Of several files or sheets without years, each takes the year in its name.
        decimal: The decimal mark, "." or ",", for a table that leaves it open.
        encoding: That of text files, such as "cp1251". By default UTF-8, UTF-16 or cp1252.
        duplicates: "add" or "drop", for rows that give one flow several times.
        classification: "HS", "SITC" or "none": which product codes cover which.
        drop: Labels whose rows to leave out: "World", "unit=tonnes", or "unit!=USD" for all but
            one. An empty list or label keeps a label that looks like the sum of the others.
        partial: Read a download that stops at its provider's limit on rows.
        scale: "units", "thousands", "millions" or "billions": what the figures of all the files
            count. They come out as units. By default the provider's, and your own as they are.

    Returns:
        A row for each `year`, `exporter`, `importer` and `product`, with the `value` to use,
        `importer_reported` and `exporter_reported`; and `classification`, if that is not HS.
        Without such columns, the year is missing and the product is "TOTAL". Its `attrs` are:

        - `notes`: what was done, in sentences.
        - `reading`: the sentence that says which columns were used, and in which direction.
        - `layout`: the known layout that proves this reading, or None.
        - `ledger`: the sums that were read, kept and dropped, by reason.

    Raises:
        AmbiguousError: If a file can be read in two ways. Its `readings` give the keywords of each.

    See Also:
        trade_network, read_exports, read_graph, read_indicators

    Examples:
        >>> table = pd.DataFrame({"from": ["CHL", "CHL"], "to": ["PER", "World"], "usd": [5, 9]})
        >>> flows = read_flows(table)
        >>> flows[["exporter", "importer", "value"]]
          exporter importer  value
        0      CHL      PER    5.0
        >>> flows.attrs["ledger"]
        {'read': 14.0, 'kept': 5.0, 'dropped': {'totals and areas that are no country': 9.0}}
    """
    options = {name: value for name, value in locals().items() if name != "paths"}
    return _read(paths, LAYOUTS, options)


def read_exports(*paths: Source, **options: Any) -> pd.DataFrame:
    """A table of country, product and value, for `export_network`.

    Args:
        *paths: Files of the kinds that `read_flows` takes, or DataFrames.
        **options: The keywords of `read_flows`. The roles in `columns` are country, product, value
            and year.

    Returns:
        A row for each `year`, `country` and `product`, with its `value`. Codes stay text. Its
        `attrs` are those of `read_flows`.

    See Also:
        export_network, read_flows

    Examples:
        >>> read_exports(pd.DataFrame({"country": "CHL", "product": ["08", "Total"], "value": 5}))
           year country product  value
        0  <NA>     CHL      08    5.0
    """
    flows = _read(paths, [EXPORTS], options).rename(columns={"exporter": "country"})
    return flows.drop(columns=["importer", "importer_reported", "exporter_reported"])


def _read(paths: Sequence[Any], layouts: Sequence[Layout], options: dict[str, Any]) -> pd.DataFrame:
    sources = [each for path in paths for each in (path if isinstance(path, list) else [path])]
    if not sources:
        raise InputError("Name at least one file of flows.")
    return with_tried_offers(
        lambda **offer: _read_once(sources, layouts, Options(**options | offer)), sources
    )


def _read_once(sources: list[Source], layouts: Sequence[Layout], options: Options) -> pd.DataFrame:
    size = sum(
        each.size if isinstance(each, pd.DataFrame) else existing(each).stat().st_size
        for each in sources
    )
    with (
        TemporaryDirectory(prefix="nxtrade-") as folder,
        connect(Path(folder), stored=size > _MAX_IN_MEMORY) as database,
    ):
        database.execute("SET preserve_insertion_order = false")
        # Our joins name the large table first. DuckDB misjudges a CSV file's size, and swaps them.
        database.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        staged = Staging(database, options)
        try:
            for source in track(sources, "Reading flows"):
                _stage(staged, source, layouts, several=len(sources) > 1)
            return collect(staged)
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise LimitError(
                f"Reading the flows ran out of room ({str(error).splitlines()[0]}). Choose fewer "
                "years, or set TMPDIR to a folder with more space."
            ) from error


def _stage(staged: Staging, source: Source, layouts: Sequence[Layout], several: bool) -> None:
    options = staged.options

    def wanted(name: str) -> bool:
        """BACI's archive has a file a year, each of ten million rows."""
        year = re.fullmatch(r"BACI_HS\d\d_Y(\d{4})_.*", name)
        if year and options.years is not None and int(year[1]) not in options.years:
            staged.years_seen.add(int(year[1]))
            return False
        return True

    before, skipped = (len(staged.tables), len(staged.years_seen)), {}
    with sheets(source, MOST_ON_DISK, wanted=wanted, encoding=options.encoding) as tables:
        for sheet in tables:
            is_alone = sheet.name == name_of(source)  # and not one of an archive or a workbook
            if resolved := detect_layout(sheet, layouts, options.columns):
                copy_in(staged, resolved, _year_of(staged, resolved, several or not is_alone))
                continue
            if is_alone:
                _ask_about_columns(sheet, layouts, options.columns)
            skipped[sheet.name] = first_line(sheet)
    if before == (len(staged.tables), len(staged.years_seen)):
        asked = f" with the columns {some(options.columns.values())}" if options.columns else ""
        roles = "country=...,product=..." if EXPORTS in layouts else "exporter=...,importer=..."
        raise InputError(
            f"{name_of(source)} holds no table of flows{asked}: "
            f"{next(iter(skipped.values()), 'it is empty')}. Name the columns with --columns "
            f"{roles},value=... (columns= in Python), or, if a column says import or export, "
            "with reporter=...,partner=...,flow=...,value=..."
        )
    if skipped:
        staged.notes.append(f"Found no flows in {some(PurePath(each).name for each in skipped)}.")


def _ask_about_columns(sheet: Sheet, layouts: Sequence[Layout], named: Columns) -> None:
    """Stop at a table that lacks partners, or whose headers are unknown."""
    if EXPORTS not in layouts and holds_exports(sheet, {}):
        raise InputError(
            f"{sheet.name} names countries and products, but no partners. Give it to "
            "export_network or nxtrade project, or add a column importer."
        )
    table = plain_table(sheet)
    if table and len(table.names) > 2:
        rows = [cells for _, cells in islice(table.rows(), HEAD)]
        known = find_columns(table.names, ENDS, named, sheet.name)
        ends = [known[end] for end in ("exporter", "importer") if end in known]
        raise which_columns(sheet.name, table.names, rows, named, ends)


def _year_of(staged: Staging, resolved: ResolvedLayout, several: bool) -> int:
    """The year of a table without such a column. Of several, each may be named after its own."""
    if "year" in resolved.roles:
        return NO_YEAR
    for at in resolved.others if staged.options.duplicates != "add" else ():
        years = {(period_of(text) or (0, ""))[0] for text in resolved.sample(at)}
        if len(years) > 1 and all(1800 <= year < 2100 for year in years):
            name = resolved.headers[at]
            raise ask(
                f"The column {name!r} of {resolved.name} looks like years.",
                {
                    "a network a year": {"columns": {**staged.options.columns, "year": name}},
                    "one network of all rows": {"duplicates": "add"},
                },
            )
    name = PurePath(resolved.name).name.rpartition(", sheet ")[2]
    in_name = re.findall(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])", name)
    if not several or len(in_name) != 1:
        return NO_YEAR
    staged.notes.append("Took the years from the names of the tables, which have no such column.")
    return int(in_name[0])
