"""Finds the flows in a sheet: under a known header, in a column a period, or in a matrix."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from nxtrade._utils.phrases import some
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.flows.layouts import (
    BOTH_REPORTS,
    CURRENCIES,
    ENDS,
    QUANTITIES,
    TIDY,
    UNITS,
    VALUES,
    Layout,
    side_of,
)
from nxtrade.io.flows.periods import period_in_header
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import Columns, find_columns, key, name_or_number, position, roles_in
from nxtrade.io.text.countries import aggregates, are_countries, iso3
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import MISSING, is_number
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import HEAD, Table, find_table, plain_table

# The corner of a matrix with importers in rows: "importer", or "rows \ exporter".
_BY_IMPORTER = (
    r"(?i)^(import(er|ing)|dest|target|to\b|iso3?_d)|[\\/] *(exporter|origin|source|from)"
)


@dataclass(frozen=True)
class Found:
    """A table of flows, and the column of each role.

    In a wide table, `across` gives the label of each column of figures. Its rows are read as if
    they had two more columns: that label, and the figure.
    """

    table: Table
    layout: Layout
    roles: dict[str, int]
    has_header: bool = True
    across: Mapping[int, str] = field(default_factory=dict)
    unmatched: Sequence[str] = ()  # labels on one side of a matrix only, which are no countries

    @property
    def name(self) -> str:
        return self.table.sheet.name

    @property
    def others(self) -> list[int]:
        """The columns without a role, but for the row numbers that R and pandas write."""
        taken = {*self.roles.values(), *self.across}
        return [at for at, name in enumerate(self.table.names) if at not in taken and (name or at)]

    @cached_property
    def unit_columns(self) -> list[int]:
        """The columns that say, by their name or by their labels, what the figures count."""
        if self.layout.is_download:
            return [self.roles["unit"]] if "unit" in self.roles else []
        names = {at: key(self.table.names[at]) for at in self.others}
        has_quantities = any(map(QUANTITIES.match, names.values()))

        def is_unit(at: int, name: str) -> bool:
            if name.startswith("currency") or CURRENCIES & set(map(key, self.sample(at))):
                return not re.search("usd|eur", self.heading("value"))
            is_of_flow = "flow" in self.roles and name.startswith(self.heading("flow"))
            is_of_quantity = has_quantities and name.startswith("unit")
            return bool(UNITS.fullmatch(name)) and not (is_of_flow or is_of_quantity)

        return [at for at, name in names.items() if is_unit(at, name)]

    @cached_property
    def label_columns(self) -> list[int]:
        """A user's other columns that may tell rows apart: not those of units or measurements."""

        def is_measurement(at: int) -> bool:
            fractions = {x for x in self.sample(at) if re.fullmatch(r"-?\d+[.,]\d*[1-9]", x)}
            return len(fractions) > 3 or bool(QUANTITIES.match(key(self.table.names[at])))

        columns = [] if self.layout.is_download else self.others
        return [at for at in columns if at not in self.unit_columns and not is_measurement(at)]

    def names_directions(self, at: int) -> bool:
        """Whether a column tells exports from imports, whose sum is no flow."""
        return any(side_of(key(text)) is not None for text in self.sample(at) if len(text) > 1)

    @property
    def is_proved(self) -> bool:
        """Whether the headers leave no doubt: they are a provider's, or nxtrade's own."""
        roles = self.roles.keys() & {"exporter", "importer", "country", "value"}
        return self.layout.is_download or (
            len(roles) > 1 and not self.others and all(self.heading(x) == x for x in roles)
        )

    def in_words(self) -> str:
        """How the table is read, in a sentence."""
        name, along_top = (
            {},
            {"value": "each period's column" if "year" in self.roles else "the cells"},
        )
        for role, at in self.roles.items():
            if at >= len(self.table.names):
                name[role] = along_top.get(role, "the labels along the top")
            else:
                name[role] = (self.has_header and self.table.names[at]) or f"column {at + 1}"
        values = " or else ".join(name[role] for role in VALUES if role in name)
        if "country" in name:
            text = f"Each {name['country']} exports {values} of each {name['product']}"
        elif "exporter" in name:
            text = f"Flows run from {name['exporter']} to {name['importer']}"
            text += f", with values from {values}"
        elif "flow" in name:
            text = (
                f"Flows run from {name['reporter']} to {name['partner']} where {name['flow']} "
                f"says export, and back where it says import, with values from {values}"
            )
        else:
            ways = {"exporter_reported": "exports to", "importer_reported": "imports from"}
            text = ", and ".join(
                f"{name[role]} is what {name['reporter']} {way} {name['partner']}"
                for role, way in ways.items()
                if role in name
            )
        unused = [self.table.names[at] for at in self.others if self.has_header]
        if (unused := list(filter(None, unused))) and not self.layout.is_download:
            text += f"; {some(unused)} {'was' if len(unused) == 1 else 'were'} not used"
        return f"{text}." if "reporter" not in name or "flow" in name else f"The column {text}."

    def heading(self, role: str) -> str:
        """The name of a role's column as `key` spells it, or nothing."""
        at = self.roles.get(role, len(self.table.names))
        return key(self.table.names[at]) if at < len(self.table.names) else ""

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        if not self.has_header:
            yield self.table.line, self.table.names
        yield from self.table.rows()

    @cached_property
    def _first_lines(self) -> list[tuple[int, list[str]]]:
        return list(islice(self.lines(), HEAD))

    def rows(self, only_first: bool = False) -> Iterator[tuple[int, list[str]]]:
        width = len(self.table.names)
        for line, cells in self._first_lines if only_first else self.lines():
            cells = (cells + [""] * width)[:width]
            if self.across:
                yield from ((line, [*cells, top, cells[at]]) for at, top in self.across.items())
            else:
                yield line, cells

    def sample(self, at: int) -> list[str]:
        """The first cells of a column, in rows that have a figure."""
        values = [self.roles[name] for name in VALUES if name in self.roles]
        rows = self.rows(only_first=True)
        return [cells[at] for _, cells in rows if any(is_number(cells[each]) for each in values)]

    def place(self, role: str, text: str) -> str:
        """Where a text first stands in a role's column."""
        lines = (line for line, cells in self.rows() if cells[self.roles[role]] == text)
        return next(map(self.table.sheet.place, lines), self.name)


def find_flows(sheet: Sheet, layouts: Sequence[Layout], named: Columns) -> Found | None:
    """The table in a sheet that has one of the layouts, or that the user described."""

    def fits(names: list[str]) -> bool:
        return _layout(names, layouts, named) is not None

    by_number = named and all(str(name).isdigit() for name in named.values())
    table = plain_table(sheet) if by_number else None
    if not (table and fits(table.names)):
        table = find_table(sheet, fits)
    if table:
        return _found(table, table.names, layouts, named)
    if not {"year", "value"} & set(named) and (
        table := find_table(sheet, lambda names: _periods(names) and fits(_stacked(names)))
    ):
        return _found(table, _stacked(table.names), layouts, named, _periods(table.names))
    return _matrix(sheet) if TIDY in layouts and not named else None


def _layout(names: list[str], layouts: Sequence[Layout], named: Columns) -> Layout | None:
    header = " ".join(names).lower()
    if not named and not re.search("[a-z]", header):  # a row of numbers
        return None
    for layout in layouts:
        # A provider is proved by its own headers, and never by the columns that a user names.
        found = roles_in(names, layout.roles, {} if layout.is_download else named)
        if (
            found >= set(layout.needs.split())
            and not found.isdisjoint(VALUES)
            and any(text in header for text in layout.proof.split("|"))
            and set(named) <= set("/".join(layout.roles).split("/"))
            and all(position(names, column) is not None for column in named.values())
        ):
            return layout
    return None


def _found(
    table: Table,
    names: list[str],
    layouts: Sequence[Layout],
    named: Columns,
    across: Mapping[int, str] | None = None,
) -> Found:
    layout = _layout(names, layouts, named)
    assert layout is not None
    if layout.is_download:  # SDMX files repeat a column's name above its labels
        keys = list(map(key, names))
        names = [name if keys.index(keys[at]) == at else "" for at, name in enumerate(names)]
    try:
        roles = find_columns(names, layout.roles, named, table.sheet.name)
    except AmbiguousError as error:
        raise _ask_about_imports(table, names, named) or error from None
    top = names[roles["value"]] if "value" in named else ""
    if top and key(top) not in layout.roles["value"].split():
        layout = replace(layout, scale="units")  # the provider's unit is that of its own column
    if top and layout.is_download:  # its reports are not those of the user's values
        roles = {role: at for role, at in roles.items() if not role.endswith("_reported")}
    has_header = not is_number(top) or top == str(named["value"])
    found = Found(table, layout, roles, has_header, across or {})
    if layout.common_headers and not are_countries(found.sample(roles["reporter"])):
        others = [each for each in layouts if each is not layout]
        if _layout(names, others, named):
            return _found(table, names, others, named, across)
    if "year" not in roles and "month" in roles:
        months = found.sample(roles["month"])
        if any(re.search(r"\d{3}|[-/ ]\d\d", text) for text in months):  # 2002-03 has its year
            roles["year"] = roles.pop("month")
    has_flow = "exporter" in roles and "flow" in roles and "flow" not in named
    if has_flow and not _says_who_reports(found, named):
        del roles["flow"]
    return found


def _ask_about_imports(table: Table, names: list[str], named: Columns) -> AmbiguousError | None:
    """The question on a column of imports beside exports: the same flow, or the opposite one?"""
    found = find_columns(names, ENDS | BOTH_REPORTS, named, table.sheet.name)
    roles = "exporter", "importer", "exporter_reported", "importer_reported"
    if "value" in named or not found.keys() >= set(roles):
        return None
    first, second, exports, imports = (name_or_number(names, found[role]) for role in roles)
    rest = {role: named[role] for role in named if role not in roles}
    offers = {
        f"{exports} alone": {**named, "value": exports},
        f"{imports} alone, as what {second} buys": {**named, "value": imports},
        f"both, where {imports} is what {first} buys": {"reporter": first, "partner": second}
        | rest,
    }
    return ask(
        f"{table.sheet.name} has two columns that could be the value.",
        {reading: {"columns": columns} for reading, columns in offers.items()},
    )


def _says_who_reports(found: Found, named: Columns) -> bool:
    """Whether a column `flow` beside exporter and importer tells their reports apart."""
    words = (key(text).removeprefix("re") for text in found.sample(found.roles["flow"]))
    sides = set(map(side_of, words)) - {None}
    ends = [found.table.names[found.roles[end]] for end in ("exporter", "importer")]
    if not re.match("reporter|partner", key(ends[0])):
        return bool(sides)
    if len(sides) > 1:  # the user took a table of reports for one of flows
        others = {role: named[role] for role in named if role not in ("exporter", "importer")}
        reporter, partner = sorted(ends, key=lambda name: key(name).startswith("partner"))
        raise ask(
            f"{found.name} has imports and exports: {ends[0]} is not always the exporter.",
            {"both": {"columns": {"reporter": reporter, "partner": partner, **others}}},
        )
    return False


def _periods(names: list[str]) -> dict[int, str]:
    return {at: period for at, name in enumerate(names) if (period := period_in_header(name))}


def _stacked(names: list[str]) -> list[str]:
    """The header that a table with a column a period would have with a row for each figure."""
    return [*("" if key(name) == "year" else name for name in names), "TIME_PERIOD", "OBS_VALUE"]


def _matrix(sheet: Sheet) -> Found | None:
    """A table of numbers with much the same labels along its top and down its side."""
    table = plain_table(sheet)
    if table is None or is_number(table.names[0]):  # numbers under numbers are an edge list
        return None
    start = [cells for _, cells in islice(table.rows(), HEAD)]
    side, top = {key(cells[0]) for cells in start}, {key(name) for name in table.names if name}
    figures = [cell for cells in start for cell in cells[1:] if cell.lower() not in MISSING]
    square = len(side & top) >= 2 and 2 * len(side & top) > min(len(side), len(top))
    if not square or 2 * sum(map(is_number, figures)) <= len(figures):
        return None
    if len(start[0]) == len(table.names) + 1 and start[0][-1]:  # R leaves out the corner
        table = replace(table, names=["", *table.names])
    names = [sheet.text(name) for name in table.names]
    rows = [cells[0] for _, cells in table.rows() if any(cells[1:]) or cells[0] in names]
    matches = match_labels(names[1:], rows)  # R writes Costa.Rica
    across = {at: matches.get(name, name) for at, name in enumerate(names) if at and name}
    columns = list(across.values())
    for labels, kind in (rows, "row"), (columns, "column"):
        if repeated := [label for label, n in Counter(labels).items() if n > 1]:
            raise InputError(
                f"{sheet.name} looks like a matrix, but the {kind} {repeated[0]!r} is repeated. "
                "Give each country one row and one column."
            )
    lone = set(rows) ^ set(columns)
    unmatched = sorted(x for x in lone - aggregates({*rows, *columns}) if not iso3(x))
    down, along = "exporter", "importer"
    if re.search(_BY_IMPORTER, names[0]):
        down, along = along, down
    layout = replace(TIDY, name=f"a matrix, with {down}s in rows")
    roles = {down: 0, along: len(names), "value": len(names) + 1}
    return Found(table, layout, roles, True, across, unmatched)
