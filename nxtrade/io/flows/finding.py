"""Finds the flows in a sheet: under a known header, or in a matrix or a column a year."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import TIDY, Columns, Layout, check_distinct, recognise
from nxtrade.io.text.countries import aggregates, iso3
from nxtrade.io.text.labels import match_countries
from nxtrade.io.text.numbers import MISSING, is_number, to_numbers
from nxtrade.io.text.sources import Sheet, sheets
from nxtrade.io.text.tables import (
    HEAD,
    Table,
    find_table,
    key,
    plain_table,
    position,
    year_in_header,
)

# The corner of a matrix with importers in rows: "importer", or "rows \ exporter".
_BY_IMPORTER = (
    r"(?i)^(import(er|ing)|dest|target|to\b|iso3?_d)|[\\/] *(exporter|origin|source|from)"
)


@dataclass(frozen=True)
class Found:
    """A table with a row for each flow, and the columns of each role."""

    table: Table
    layout: Layout
    roles: dict[str, list[int]]
    has_header: bool = True

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if not self.has_header:
            yield self.table.line, self.table.names
        yield from self.table.rows()

    def sample(self, role: str) -> list[str]:
        """The first cells of a role's column."""
        at = self.roles[role][0]
        return [cells[at] for _, cells in islice(self.rows(), HEAD) if at < len(cells)]

    def place(self, columns: Collection[int], texts: Collection[str]) -> tuple[str, str]:
        """Where one of the texts first stands in one of the columns, and which it is."""
        for line, cells in self.rows():
            for at in columns:
                if (text := cells[at] if at < len(cells) else "") in texts:
                    return self.table.sheet.place(line), text
        return self.table.sheet.name, next(iter(texts))


def find_long(sheet: Sheet, named: Columns) -> Found | None:
    """The table under a header that a layout knows, or that the user described."""
    by_number = named and all(str(name).isdigit() for name in named.values())
    table = plain_table(sheet) if by_number else None
    if not (table and recognise(table.names, named)):
        table = find_table(sheet, lambda cells: recognise(cells, named))
    if not table or not (match := recognise(table.names, named)):
        return None
    layout, roles = match
    check_distinct(table.names, roles, sheet.name)
    cell = table.names[roles["value"][0]] if "value" in named else ""
    found = Found(table, layout, roles, not is_number(cell) or cell == str(named["value"]))
    return found if layout.dollars else _own(found, named)


def _own(found: Found, named: Columns) -> Found:
    """A user's table takes one column a role, and shows its years by their look."""
    roles = {role: places[:1] for role, places in found.roles.items()}
    rows = [
        cells for _, cells in islice(found.rows(), HEAD) if len(cells) >= len(found.table.names)
    ]
    rows = [cells for cells in rows if all(cells[at] for at in roles.get("value", []))]
    if "flow" in roles and "exporter" in roles and "flow" not in named:
        words = (key(cells[roles["flow"][0]]).removeprefix("re") for cells in rows)
        # A reporter that was named as the exporter is no exporter in its rows of imports.
        turns = re.match("reporter|partner", key(found.table.names[roles["exporter"][0]]))
        if turns or not any(word in found.layout.flows for word in words):
            del roles["flow"]
    months = (cells[at] for at in roles.get("month", []) for cells in rows)
    if "year" not in roles and any(re.search(r"\d{3}|[-/ ]\d\d", text) for text in months):
        roles["year"] = roles.pop("month")
    if "year" not in roles and rows:
        for at in sorted(set(range(len(found.table.names))) - {at for (at,) in roles.values()}):
            if all(_looks_dated(cells[at]) for cells in rows):
                roles["year"] = [at]
                break
    return replace(found, roles=roles)


def _looks_dated(text: str) -> bool:
    if is_number(text):
        return bool(re.fullmatch(r"(18|19|20)\d\d(0[1-9]|1[0-2]|\.0)?", text))
    return 1800 <= (period_of(text) or (0, ""))[0] < 2100


def period_of(text: str) -> tuple[int, str] | None:
    """The year, and the month, quarter or day within it, of 2002, 200203, 2002-Q1 or 31.03.2002."""
    if found := re.fullmatch(r"([12])[,.' \u00a0]?([0-9]{3})([.,]0+)?", text):
        return int(found[1] + found[2]), ""
    if re.fullmatch(r"[0-9]{4}\W+[0-9]{4}", text):
        return None
    found = re.fullmatch(r"(?P<year>[12][0-9]{3})(?P<part>[0-9]{2}|[0-9]{4}|[-/. MQ].*)", text)
    found = found or re.fullmatch(r"(?P<part>.*[-/. ]|[A-Z]+)(?P<year>[12][0-9]{3})", text)
    return (int(found["year"]), found["part"].lstrip("-/. M0")) if found else None


def find_wide(sheet: Sheet, named: Columns) -> Table | None:
    """A table with a column for each year, or a matrix with one for each importer."""
    if table := find_table(sheet, lambda cells: _is_by_year(cells, named)):
        return table
    table = plain_table(sheet)
    if table is None or named:
        return None
    firsts = [key(cells[0]) for _, cells in islice(table.rows(), HEAD)]
    tops = [key(name) for name in table.names if name]
    shared = set(firsts) & set(tops)
    # Rows of numbers under a first row of numbers are an edge list.
    if table.names[0] and is_number(table.names[0]):
        return None
    square = len(shared) >= 2 and 2 * len(shared) > min(len(set(firsts)), len(tops))
    values = [cell for _, cells in islice(table.rows(), HEAD) for cell in cells[1:]]
    values = [cell for cell in values if cell.lower() not in MISSING]
    return table if square and 2 * sum(map(is_number, values)) > len(values) else None


@contextmanager
def melted(table: Table, named: Columns, decimal: str | None) -> Iterator[Found]:
    """A wide table with a row for each flow."""
    if _is_by_year(table.names, named):
        ids, across, kind = table.frame(), "year", "a column a year"
        years = {name: year for name in ids if (year := year_in_header(name))}
        values, ids = ids[list(years)].rename(columns=years), ids.drop(columns=list(years))
        places = {role: position(table.names, name) for role, name in named.items()}
        named = {role: table.names[at] for role, at in places.items() if at is not None}
    else:
        values, down, across = _matrix(table), "exporter", "importer"
        if re.search(_BY_IMPORTER, values.columns[0]):
            down, across = across, down
        ids, kind = values.iloc[:, :1].set_axis([down], axis=1), f"a matrix, with {down}s in rows"
        values = values.iloc[:, 1:]
    texts = pd.Series(values.to_numpy().ravel(), values.index.repeat(values.shape[1]))
    likely = table.sheet.likely_mark(texts)
    long = ids.loc[texts.index].assign(
        **{across: list(values) * len(values)},
        value=to_numbers(texts, table.sheet.place, decimal, likely=likely, signed=False).to_numpy(),
    )
    with sheets(long.dropna(subset="value").reset_index(drop=True)) as (sheet,):
        flat = Table(replace(sheet, name=table.sheet.name), ",", 1, list(long))
        layout, roles = recognise(flat.names, named) or (TIDY, {})
        yield _own(Found(flat, replace(layout, name=kind), roles), named)


def _is_by_year(names: list[str], named: Columns) -> bool:
    if "year" in named or "value" in named or not any(map(year_in_header, names)):
        return False
    return recognise([*names, "value"], named) is not None


def _matrix(table: Table) -> pd.DataFrame:
    """The cells of a matrix, with the rows' labels in the first column."""
    _, first = next(table.rows())
    if len(first) == len(table.names) + 1 and first[-1]:  # R leaves out the corner
        table = replace(table, names=["", *table.names])
    cells = table.frame()
    cells = cells[(cells.iloc[:, 1:] != "").any(axis=1) | cells.iloc[:, 0].isin(cells.columns)]
    rows = cells.iloc[:, 0].tolist()
    cells = cells.rename(columns=match_countries(cells.columns[1:], rows))  # R writes Costa.Rica
    columns = list(cells.columns[1:])
    for labels, others, kind in (rows, columns, "row"), (columns, rows, "column"):
        for label in labels:
            known = label in others or iso3(label) or aggregates([label])
            if labels.count(label) > 1 or not known:
                raise InputError(
                    f"{table.sheet.name} looks like a matrix, but the {kind} {label!r} is repeated "
                    "or has no match on the other side. Give each country one row and one column."
                )
    return cells
