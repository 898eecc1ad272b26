"""A table's cells in DuckDB, as text. DuckDB's own guessing stays off."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import duckdb

from nxtrade.errors import InputError
from nxtrade.io.flows.detect_layout import ResolvedLayout
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.text import numbers
from nxtrade.io.text.database import literal, path_literal
from nxtrade.io.text.files import CHUNK
from nxtrade.io.text.tables import split

JOIN = "\x1f"  # between the cells that make up one label
_SPARE = "s0", "s1", "s2"  # past the header, where a trailing delimiter or a stray one shows
_MAX_HELD = 2**26  # bytes of a file that is parsed once and held. A larger one is parsed twice


class Scan:
    """Makes the table `cells`, and lists the labels in it.

    Args:
        database: Where to make it.
        resolved: The table to read.
        labels: The columns that make up each kind of label. It becomes one column of `cells`.
        more: Further columns of `cells`, as SQL.

    Attributes:
        values: The position of each column of figures.
        counts: How many rows have each label, and how many each form of figure.
    """

    def __init__(
        self,
        database: Any,
        resolved: ResolvedLayout,
        labels: Mapping[str, list[int]],
        more: Mapping[str, str],
    ) -> None:
        self.resolved, self.more = resolved, more
        self.labels = {name: each for name, each in labels.items() if each}
        self.values = {name: resolved.roles[name] for name in VALUES if name in resolved.roles}
        self._first_value = min(resolved.across or self.values.values())
        columns = {name: joined(positions) for name, positions in self.labels.items()}
        for name, at in self.values.items():
            # Most figures are whole numbers, which read alike under either decimal mark.
            is_whole = f"n{at} < 1e100 AND NOT contains(c{at}, '.')"
            columns[f"{name}_plain"] = f"n{at}"
            columns[f"{name}_text"] = f"CASE WHEN c{at} = '' OR {is_whole} THEN NULL ELSE c{at} END"
        short = f"c{self._first_value} IS NULL"
        columns["odd"] = f"if(s0 IS NULL, {short}, trim(concat({', '.join(_SPARE)})) <> '')"
        selected = ", ".join(f'{sql} AS "{name}"' for name, sql in (columns | dict(more)).items())
        plain = (f"try_cast(nullif(c{at}, '') AS DOUBLE) AS n{at}" for at in self.values.values())
        rows = f"SELECT *, {', '.join(plain)} {self._rows()}"
        self.kind = "TABLE" if resolved.table.sheet.path.stat().st_size < _MAX_HELD else "VIEW"
        try:
            database.execute(f"CREATE TEMP {self.kind} cells AS SELECT {selected} FROM ({rows})")
            self.counts = self._survey(database)
        except (duckdb.InvalidInputException, duckdb.NotImplementedException) as error:
            self._check_rows()
            cause = " ".join(str(error).split("Possible")[0].split())[:300]
            raise InputError(f"{resolved.name} is not valid CSV. {cause}") from error
        if self.counts["odd"]["true"]:
            self._check_rows()
        self._check_end()

    def cells_of(self, label: str) -> list[str]:
        """The cells that make up a label. They are trimmed here, because DuckDB does it slowly."""
        return [self.resolved.table.sheet.text(text) for text in label.split(JOIN)]

    def figures(self, decimal: str | None) -> dict[str, str]:
        """SQL for each column of figures, once every form in it has proved readable."""
        resolved, table = self.resolved, self.resolved.table
        blanks = numbers.MISSING if resolved.across else numbers.BLANKS
        forms = [form for name in self.values for form in self.counts[f"{name}_form"]]
        texts = [form.strip() for form in forms if form.strip().lower() not in blanks]
        # Providers and nxtrade itself write a point. A semicolon shows a spreadsheet's hand.
        is_unedited = resolved.is_download or len(self.values) == len(VALUES)
        likely = "." if is_unedited and table.delimiter != ";" else table.sheet.likely_mark(texts)
        mark = decimal or numbers.decimal_mark(texts, self._place, likely)
        if bad := [text for text in texts if numbers.parse(text, mark) is None]:
            raise numbers.unreadable(*self._place(bad), mark)
        changes = dict.fromkeys(numbers.PADDING + numbers.OTHER_MARK[mark], "")
        changes |= {"−": "-"} | ({",": "."} if mark == "," else {})
        changes = {old: new for old, new in changes.items() if any(old in text for text in texts)}
        figures = {}
        for name in self.values:
            text = f"{name}_text"
            for old, new in changes.items():
                text = f"replace({text}, {literal(old)}, {literal(new)})"
            number = f"{name}_plain"
            if changes:
                number = f"if({name}_text IS NULL, {number}, try_cast({text} AS DOUBLE))"
            if resolved.layout.missing is not None:
                number = f"nullif({number}, {resolved.layout.missing})"
            figures[name] = f"nullif({number}, 'NaN')"
        return figures

    def _place(self, forms: Any) -> tuple[str, str]:
        """Where the first figure of one of these forms stands, and its text."""
        for line, cells in self.resolved.rows():
            is_header = cells[: len(self.resolved.headers)] == self.resolved.headers
            if sum(map(bool, cells)) > 1 and not is_header:
                for text in (cells[at] for at in self.values.values()):
                    if numbers.form_of(text) in forms:
                        return self.resolved.table.sheet.place(line), text
        return self.resolved.name, next(iter(forms))

    def _rows(self) -> str:
        """SQL for the rows, without empty ones, footnotes and repeats of the header."""
        resolved, table = self.resolved, self.resolved.table
        width, at = len(table.names), self._first_value
        names = [*(f"c{at}" for at in range(width)), *_SPARE]
        rows = f"""FROM read_csv(
            {path_literal(table.sheet.path)}, auto_detect = false, hive_partitioning = false,
            columns = {{{", ".join(f"{name}: 'VARCHAR'" for name in names)}}},
            delim = {literal(table.delimiter)}, quote = '"', escape = '"', header = false,
            skip = {table.line - 1 + resolved.has_header}, nullstr = {literal(JOIN)},
            new_line = '\\n', null_padding = true, parallel = {not table.sheet.quoted},
            compression = 'none'
        ) WHERE NOT starts_with(c0, '# ')"""
        if resolved.has_header:
            first = self.labels["first"][0] if self.labels["first"][0] < width else 0
            same = (f"{cell(each)} = {literal(table.names[each])}" for each in (at, first))
            rows += f" AND NOT ({' AND '.join(same)})"
        if resolved.across:
            headers = ", ".join(map(literal, resolved.across.values()))
            figures = ", ".join(f"c{at}" for at in resolved.across)
            rows = f"""FROM (SELECT *, unnest([{headers}]) AS c{width},
                unnest([{figures}]) AS c{width + 1} {rows}) WHERE c{width + 1} <> ''"""
        a, b = (_filled(self.labels.get(end, [])) for end in ("first", "second"))
        # A row with one end is a total or a mistake, unless it lacks a year or a product too.
        year, product = resolved.columns("year"), resolved.columns("product")
        needed = [self.values.values(), self.labels["first"] + self.labels.get("second", product)]
        if "second" in self.labels:
            needed += filter(None, [year, product])
        rest = " AND ".join(map(_filled, needed))
        # A series without any figure may have a row without a year.
        is_flow = _filled([*year, *needed[0]]) if year else "true"
        return f"{rows} AND CASE WHEN {a} AND {b} THEN {is_flow} ELSE {rest} END"

    def _survey(self, database: Any) -> dict[str, Counter[str]]:
        """Count the rows of each label and of each form of figure, in one pass."""
        names = [*self.labels, *(f"{name}_form" for name in self.values), "odd"]
        picks = (f"""WHEN grouping("{n}") = 0 THEN ['{n}', "{n}"::VARCHAR]""" for n in names)
        forms = (f"{_form(f'{n}_text', f'{n}_plain')} AS {n}_form" for n in self.values)
        query = f"""SELECT CASE {" ".join(picks)} END, count(*)
            FROM (SELECT *, {", ".join(forms)} FROM cells)
            GROUP BY GROUPING SETS ({", ".join(f'"{name}"' for name in names)})"""
        counts: dict[str, Counter[str]] = {name: Counter() for name in names}
        for (name, label), rows in sorted(database.execute(query).fetchall()):
            counts[name][label] += rows
        return counts

    def _check_end(self) -> None:
        """A last line that starts like the one above it, but is short and unended, was cut off."""
        table = self.resolved.table
        with table.sheet.path.open("rb") as stream:
            stream.seek(max(table.sheet.path.stat().st_size - CHUNK // 16, 0))
            lines = stream.read().decode(errors="replace").split("\n")
        above, last = (split(text, table.delimiter) for text in ["", *lines][-2:])
        if 1 < len(last) < len(table.names) <= len(above) and len(last[0]) == len(above[0]):
            raise InputError(
                f"{table.sheet.name} ends in the middle of a row ({lines[-1][:40]}). Is it cut off?"
            )

    def _check_rows(self) -> None:
        """Name the first row that is too wide or cut short."""
        table = self.resolved.table
        ends = [self.labels[end][0] for end in ("first", "second") if end in self.labels]
        for line, cells in self.resolved.lines():
            if cells[0].startswith("# "):
                continue
            if any(cells[len(table.names) :]):
                raise table.too_wide(line)
            if max(ends) < len(cells) <= self._first_value:
                raise InputError(
                    f"{table.sheet.place(line)} ends before its value. Is the file cut off?"
                )


def cell(at: int) -> str:
    return f"coalesce(c{at}, '')"


def other_cell(number: int) -> str:
    """SQL for one of the cells in the column `others`, counted from 0."""
    return f"trim(split_part(others, {literal(JOIN)}, {number + 1}))"


def _filled(positions: Iterable[int]) -> str:
    return "(" + (" OR ".join(f"c{at} NOT IN ('', ' ')" for at in positions) or "false") + ")"


def joined(positions: Sequence[int]) -> str:
    return f" || {literal(JOIN)} || ".join(map(cell, positions))


def _form(text: str, plain: str) -> str:
    """`numbers.form_of` in SQL."""
    return f"""CASE
        WHEN {text} IS NULL THEN ''
        WHEN {plain} IS NULL OR NOT isfinite({plain})
            THEN regexp_replace(regexp_replace({text}, '[1-9]', '1', 'g'), '\\B0', '1', 'g')
        WHEN regexp_full_match({text}, ' *[-+]?[1-9][0-9]{{0,2}}[.][0-9]{{3}} *') THEN '1.111'
        ELSE '0.1' END"""
