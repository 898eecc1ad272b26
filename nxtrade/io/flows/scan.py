"""A table's rows as SQL, with every cell as text. DuckDB's own guessing stays off."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from nxtrade.errors import InputError
from nxtrade.io.flows.finding import Found
from nxtrade.io.flows.layouts import MEASURES, VALUES
from nxtrade.io.text.database import literal, path_literal
from nxtrade.io.text.files import CHUNK
from nxtrade.io.text.tables import key, split

JOIN = "\x1f"  # between the cells that make up one label
_WHOLE = "total|all|all (modes|products|commodities|sectors|goods)|total (mot|cpc|trade)"
_SPARE = 3  # columns past the header, where a trailing delimiter or a stray one shows


class Scan:
    """The SQL for one table.

    Attributes:
        labels: An expression for each role that is looked up: a country, the year, and so on.
        values: The place of each column of values.
        parts: For each column that may break a flow down, the pattern of its total.
    """

    def __init__(self, found: Found) -> None:
        self.found = found
        roles, names, layout = found.roles, found.table.names, found.layout
        ends = ("exporter", "importer") if "exporter" in roles else ("reporter", "partner")
        self.columns = {
            "first": roles[ends[0]],
            "second": roles[ends[1]],
            "period": [roles[role][0] for role in ("year", "month") if role in roles],
            "flow": roles.get("flow", [])[:1],
            "product": [roles[r][0] for r in ("product", "classification", "level") if r in roles],
        }
        self.values = {name: roles[name][0] for name in VALUES if name in roles}
        if layout.dollars:
            totals = {at: layout.totals.get(key(name)) for at, name in enumerate(names)}
            self.parts = {at: f"|na|{total}" for at, total in totals.items() if total}
        else:
            others = set(range(len(names))) - {places[0] for places in roles.values()}
            # A column without a name is the row number that R and pandas write.
            self.parts = {at: _WHOLE for at in sorted(others) if names[at] or at}
        self.columns["measure"] = [at for at in self.parts if MEASURES.fullmatch(key(names[at]))]
        self.labels = {role: _joined(places) for role, places in self.columns.items()}

    @property
    def rows(self) -> str:
        table = self.found.table
        width = len(table.names) + _SPARE
        columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
        return f"""read_csv(
            {path_literal(table.sheet.path)}, columns = {{{columns}}}, auto_detect = false,
            delim = {literal(table.delimiter)}, quote = '"', escape = '"', header = false,
            skip = {table.line - 1 + self.found.has_header}, nullstr = {literal(JOIN)},
            null_padding = true, parallel = {not table.sheet.quoted}, compression = 'none',
            hive_partitioning = false, new_line = '\\n'
        )"""

    @property
    def is_flow(self) -> str:
        """False for empty rows, footnotes and the header of a download pasted below."""
        at = min(self.values.values())
        parts = self.columns["first"], self.columns["second"], self.values.values()
        filled = (
            "(" + " OR ".join(f"{cell(at)} NOT IN ('', ' ')" for at in places) + ")::INT"
            for places in parts
        )
        header = f"{cell(at)} = {literal(self.found.table.names[at])} AND {self.found.has_header}"
        return f"{' + '.join(filled)} > 1 AND NOT ({header}) AND NOT starts_with({cell(0)}, '# ')"

    def survey(self, database: Any) -> dict[str, Counter[str]]:
        """How many rows have each label, and how many each form of value, by an example."""
        width = len(self.found.table.names)
        spare = ", ".join(f"c{at}" for at in range(width, width + _SPARE))
        odd = f"""if(c{width} IS NULL, c{min(self.values.values())} IS NULL,
            trim(concat({spare})) <> '')"""
        groups = {name: sql for name, sql in self.labels.items() if self.columns[name]}
        groups |= {"odd": odd} | {name: _form(cell(at)) for name, at in self.values.items()}
        selected = [f'{sql} AS "{name}"' for name, sql in groups.items()]
        selected += [f"{cell(at)} AS {name}_text" for name, at in self.values.items()]
        shown = {name: f'"{name}"::VARCHAR' for name in groups}
        shown |= {name: f"min({name}_text)" for name in self.values}
        picks = (
            f"""WHEN grouping("{name}") = 0 THEN ['{name}', {shown[name]}]""" for name in groups
        )
        query = f"""
            SELECT CASE {" ".join(picks)} END, count(*)
            FROM (SELECT {", ".join(selected)} FROM {self.rows} WHERE {self.is_flow})
            GROUP BY GROUPING SETS ({", ".join(f'"{name}"' for name in groups)})
        """
        counts: dict[str, Counter[str]] = {name: Counter() for name in (*self.labels, *groups)}
        with self._explained():
            for (name, label), rows in sorted(database.execute(query).fetchall()):
                counts[name][label] += rows
        if counts["odd"]["true"]:
            self._check_rows()
        self._check_end()
        return counts | {name: Counter([""]) for name in self.labels if name not in groups}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.NotImplementedException) as error:
            self._check_rows()
            cause = " ".join(str(error).split("Possible")[0].split())[:300]
            raise InputError(f"{self.found.table.sheet.name} is not valid CSV. {cause}") from error

    def _check_end(self) -> None:
        """A last line that starts like the one above it, but is short and unended, was cut off."""
        table = self.found.table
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
        table, ends = self.found.table, (self.columns["first"][0], self.columns["second"][0])
        for line, cells in self.found.rows():
            if cells[0].startswith("# "):
                continue
            if any(cells[len(table.names) :]):
                raise table.too_wide(line)
            if max(ends) < len(cells) <= min(self.values.values()):
                raise InputError(
                    f"{table.sheet.place(line)} ends before its value. Is the file cut off?"
                )


def cell(at: int) -> str:
    return f"coalesce(c{at}, '')"


def cells_of(label: str) -> list[str]:
    """The cells that make up a label. They are trimmed here, because DuckDB does it slowly."""
    return [text.strip() for text in label.split(JOIN)]


def _joined(places: list[int]) -> str:
    return f" || {literal(JOIN)} || ".join(map(cell, places)) or "''"


def _form(text: str) -> str:
    """A number shared by values that read the same way. 1.234 differs from 0.234 and 12.34."""
    plain = f"try_cast(replace({text}, ',', '.') AS DOUBLE)"
    marks = f"strlen({text}), instr({text}, '.'), instr({text}, ','), ord({text}) = 48"
    return f"""CASE WHEN {plain} BETWEEN 0 AND 1e300 THEN hash({marks}, {plain} < 1)
        ELSE hash(regexp_replace({text}, '[0-9]', '1', 'g'), ord({text}) = 48) END"""
