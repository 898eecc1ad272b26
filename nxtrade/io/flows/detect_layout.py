"""Detects what kind of table a sheet holds, its layout, and the role of each column.

Flows may stand under a known header, in a column for each period, or in a matrix.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.flows.layouts import (
    BOTH_REPORTS,
    ENDS,
    EXPORTS,
    LAYOUTS,
    TIDY,
    VALUES,
    Layout,
    named_roles,
    side_of,
)
from nxtrade.io.flows.periods import period_in_header
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import (
    DIRECTIONS,
    Columns,
    find_columns,
    key,
    name_or_number,
    position,
    roles_in,
    rows_receive,
)
from nxtrade.io.text.countries import aggregates, are_countries, iso3
from nxtrade.io.text.files import MOST_ON_DISK, existing
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import are_mostly_numbers, is_number
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import HEAD, Table, find_table, head, plain_table

# Other columns of a user's table, by name. Figures in different units are never read together.
_UNITS = re.compile(
    "(value)?(units?|currency|scale|multiplier)(code|name)?|unitmult|unitmeasure|measure|uom"
    "|(indicators?|element|variable|series)(code|name|desc)?"
)
_CURRENCIES = {"usd", "eur", "jpy", "gbp", "cny", "chf", "cad", "aud", "inr", "krw", "brl", "lcu"}
_QUANTITIES = re.compile("quantity|qty|q$|netweight|volume")  # beside one, "unit" is theirs


@dataclass(frozen=True)
class ResolvedLayout:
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
    def headers(self) -> list[str]:
        return self.table.names

    @property
    def is_download(self) -> bool:
        """Whether this is a provider's layout, and not a table of one's own."""
        return bool(self.layout.provider)

    @property
    def others(self) -> list[int]:
        """The columns without a role, except the row numbers that R and pandas write."""
        taken = {*self.roles.values(), *self.across}
        return [at for at, name in enumerate(self.headers) if at not in taken and (name or at)]

    @cached_property
    def unit_columns(self) -> list[int]:
        """The columns that say, by their name or by their labels, what the figures count."""
        if self.is_download:
            return self.columns("unit")
        names = {at: key(self.headers[at]) for at in self.others}
        has_quantities = any(map(_QUANTITIES.match, names.values()))

        def is_unit(at: int, name: str) -> bool:
            if name.startswith("currency") or _CURRENCIES & set(map(key, self.sample(at))):
                return not re.search("usd|eur", self.heading("value"))
            is_of_flow = "flow" in self.roles and name.startswith(self.heading("flow"))
            is_of_quantity = has_quantities and name.startswith("unit")
            return bool(_UNITS.fullmatch(name)) and not (is_of_flow or is_of_quantity)

        return [at for at, name in names.items() if is_unit(at, name)]

    @cached_property
    def label_columns(self) -> list[int]:
        """A user's other columns that may tell rows apart: not those of units or measurements."""

        def is_measurement(at: int) -> bool:
            fractions = {x for x in self.sample(at) if re.fullmatch(r"-?\d+[.,]\d*[1-9]", x)}
            return len(fractions) > 3 or bool(_QUANTITIES.match(key(self.headers[at])))

        columns = [] if self.is_download else self.others
        return [at for at in columns if at not in self.unit_columns and not is_measurement(at)]

    def names_directions(self, at: int) -> bool:
        """Whether a column tells exports from imports, whose sum is no flow."""
        return any(side_of(key(text)) is not None for text in self.sample(at) if len(text) > 1)

    @property
    def is_proved(self) -> bool:
        """Whether the headers leave no ambiguity: they are a provider's, or nxtrade's own."""
        roles = self.roles.keys() & {"exporter", "importer", "country", "value"}
        return self.is_download or (
            len(roles) > 1 and not self.others and all(self.heading(x) == x for x in roles)
        )

    def in_words(self) -> str:
        """How the table is read, in a sentence."""
        name = {
            role: (self.has_header and self.headers[at]) or f"column {at + 1}"
            if at < len(self.headers)
            else "the labels along the top"
            for role, at in self.roles.items()
        }
        if self.across:
            name["value"] = "each period's column" if "year" in name else "the cells"
        values = " or else ".join(name[role] for role in VALUES if role in name)
        if "country" in name:
            text = f"Each {name['country']} exports {values} of each {name['product']}"
        elif "exporter" in name:
            text = f"Flows run from {name['exporter']} to {name['importer']}"
            text += f", with values from {values}"
            text += f"; {name['flow']} says which of the two reported" if "flow" in name else ""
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
        unused = list(filter(None, (self.headers[at] for at in self.others)))
        if unused and self.has_header and not self.is_download:
            text += f"; {some(unused)} {'was' if len(unused) == 1 else 'were'} not used"
        return f"{text}." if "reporter" not in name or "flow" in name else f"The column {text}."

    def columns(self, *roles: str) -> list[int]:
        """The positions of those of these roles that the table has."""
        return [self.roles[role] for role in roles if role in self.roles]

    def heading(self, role: str) -> str:
        """The name of a role's column as `key` spells it, or nothing."""
        at = self.roles.get(role, len(self.headers))
        return key(self.headers[at]) if at < len(self.headers) else ""

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        if not self.has_header:
            yield self.table.line, self.headers
        yield from self.table.rows()

    @cached_property
    def _first_lines(self) -> list[tuple[int, list[str]]]:
        return list(islice(self.lines(), HEAD))

    def rows(self, only_first: bool = False) -> Iterator[tuple[int, list[str]]]:
        width = len(self.headers)
        for line, cells in self._first_lines if only_first else self.lines():
            cells = (cells + [""] * width)[:width]
            if self.across:
                yield from ((line, [*cells, name, cells[at]]) for at, name in self.across.items())
            else:
                yield line, cells

    def sample(self, at: int) -> list[str]:
        """The first cells of a column, in rows that have a figure."""
        values, rows = self.columns(*VALUES), self.rows(only_first=True)
        return [cells[at] for _, cells in rows if any(is_number(cells[each]) for each in values)]

    def place(self, role: str, text: str) -> str:
        """Where a text first stands in a role's column."""
        lines = (line for line, cells in self.rows() if cells[self.roles[role]] == text)
        return next(map(self.table.sheet.place, lines), self.name)


def detect_layout(sheet: Sheet, layouts: Sequence[Layout], named: Columns) -> ResolvedLayout | None:
    """The table in a sheet that has one of the layouts, or that the user described."""

    def fits(names: list[str]) -> bool:
        return _layout(names, layouts, named) is not None

    by_number = named and all(str(name).isdigit() for name in named.values())
    table = plain_table(sheet) if by_number else None
    if not (table and fits(table.names)):
        table = find_table(sheet, fits)
    if table:
        return _resolve(table, layouts, named, {})
    if not {"year", "value"} & set(named) and (
        table := find_table(sheet, lambda names: _periods(names) and fits(_stacked(names)))
    ):
        return _resolve(table, layouts, named, _periods(table.names))
    return _matrix(sheet) if TIDY in layouts and not named else None


def _layout(names: list[str], layouts: Sequence[Layout], named: Columns) -> Layout | None:
    """The first layout whose required roles all have a column in this header."""
    header = " ".join(names).lower()
    if not named and not re.search("[a-z]", header):  # a row of numbers
        return None
    if any(position(names, column) is None for column in named.values()):
        return None
    for layout in layouts:
        # A provider is proved by its own headers, and never by the columns that a user names.
        found = roles_in(names, layout.roles, {} if layout.provider else named)
        has_roles = found >= set(layout.needs.split()) and not found.isdisjoint(VALUES)
        has_proof = any(text in header for text in layout.proof.split("|"))
        if has_roles and has_proof and set(named) <= set("/".join(layout.roles).split("/")):
            return layout
    return None


def _resolve(
    table: Table, layouts: Sequence[Layout], named: Columns, across: dict
) -> ResolvedLayout:
    """Give the columns their roles, in a table whose header fits one of the layouts."""
    names = _stacked(table.names) if across else table.names
    layout = _layout(names, layouts, named)
    assert layout is not None
    if layout.provider:  # SDMX files repeat a column's name above its labels
        keys = list(map(key, names))
        names = [name if keys.index(keys[at]) == at else "" for at, name in enumerate(names)]
    try:
        roles = find_columns(names, layout.roles, named, table.sheet.name)
    except AmbiguousError as error:
        raise _ask_about_imports(table, names, named) or error from None
    header = names[roles["value"]] if "value" in named else ""
    if header and key(header) not in layout.roles["value"].split():
        layout = replace(layout, scale="units")  # the provider's unit is that of its own column
    if header and layout.provider:  # its reports are not those of the user's values
        roles = {role: at for role, at in roles.items() if not role.endswith("_reported")}
    has_header = not is_number(header) or header == str(named["value"])
    resolved = ResolvedLayout(table, layout, roles, has_header, across)
    if layout.common_headers and not are_countries(resolved.sample(roles["reporter"])):
        others = [each for each in layouts if each is not layout]
        if _layout(names, others, named):
            return _resolve(table, others, named, across)
    if "year" not in roles and "month" in roles:
        months = resolved.sample(roles["month"])
        if any(re.search(r"\d{3}|[-/ ]\d\d", text) for text in months):  # 2002-03 has its year
            roles["year"] = roles.pop("month")
    is_guessed = "product" in roles and "product" not in named and not layout.provider
    if is_guessed and "country" not in roles and resolved.names_directions(roles["product"]):
        del roles["product"]  # a column such as "item" may tell exports from imports
    has_flow = "exporter" in roles and "flow" in roles and "flow" not in named
    if has_flow and not _says_who_reports(resolved, named):
        del roles["flow"]
    return resolved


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


def _says_who_reports(resolved: ResolvedLayout, named: Columns) -> bool:
    """Whether a column `flow` beside exporter and importer tells their reports apart."""
    words = (key(text).removeprefix("re") for text in resolved.sample(resolved.roles["flow"]))
    sides = set(map(side_of, words)) - {None}
    ends = [resolved.headers[resolved.roles[end]] for end in ("exporter", "importer")]
    if not re.match("reporter|partner", key(ends[0])):
        return bool(sides)
    if len(sides) > 1:  # the user took a table of reports for one of flows
        others = {role: named[role] for role in named if role not in ("exporter", "importer")}
        reporter, partner = sorted(ends, key=lambda name: key(name).startswith("partner"))
        raise ask(
            f"{resolved.name} has imports and exports: {ends[0]} is not always the exporter.",
            {"both": {"columns": {"reporter": reporter, "partner": partner, **others}}},
        )
    return False


def _periods(names: list[str]) -> dict[int, str]:
    return {at: period for at, name in enumerate(names) if (period := period_in_header(name))}


def _stacked(names: list[str]) -> list[str]:
    """The header of a wide table, once its columns of periods are stacked into rows."""
    return [*("" if key(name) == "year" else name for name in names), "TIME_PERIOD", "OBS_VALUE"]


def _matrix(sheet: Sheet) -> ResolvedLayout | None:
    """The sheet as a matrix, if its rows and columns have mostly the same labels."""
    table = plain_table(sheet)
    if table is None or is_number(table.names[0]):  # numbers under numbers are an edge list
        return None
    start = [cells for _, cells in islice(table.rows(), HEAD)]
    side, header = {key(cells[0]) for cells in start}, {key(name) for name in table.names if name}
    square = len(side & header) >= 2 and 2 * len(side & header) > min(len(side), len(header))
    if not (square and are_mostly_numbers(cell for cells in start for cell in cells[1:])):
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
    down, along = ("importer", "exporter") if rows_receive(names[0]) else ("exporter", "importer")
    layout = replace(TIDY, name=f"a matrix, with {down}s in rows")
    roles = {down: 0, along: len(names), "value": len(names) + 1}
    return ResolvedLayout(table, layout, roles, True, across, unmatched)


def is_flow_table(
    path: Source, columns: Columns | None = None, encoding: str | None = None
) -> bool:
    """Whether a file is for `read_flows`, and not for `read_graph`. Only its start is read.

    Columns named source, target and weight, or the like, make flows if the nodes are countries,
    or if the table has a column of years or of products.

    Args:
        path: A file or a DataFrame.
        columns: The columns that the user named, as in `read_flows`.
        encoding: That of a text file, where it is unclear.

    Returns:
        True for flows. A file that is no table gives False.

    See Also:
        is_export_table, read_flows, read_graph
    """
    if set(columns or ()) - {"source", "target", "weight"}:
        return not is_export_table(path, columns, encoding)
    return _any_table(path, _holds_flows, columns, encoding)


def is_export_table(
    path: Source, columns: Columns | None = None, encoding: str | None = None
) -> bool:
    """Whether a file is for `read_exports`: it has countries and products, and no partners.

    The arguments are those of `is_flow_table`.

    Returns:
        True for a table of exports. A file that is no table gives False.

    See Also:
        is_flow_table, read_exports
    """
    return _any_table(path, holds_exports, columns, encoding)


def _any_table(
    path: Source, holds: Callable[..., bool], columns: Columns | None, encoding: str | None
) -> bool:
    if not isinstance(path, pd.DataFrame):
        existing(path)
    named = named_roles(columns)
    # A file that is no table at all is for read_graph, which names what it is.
    try:
        with sheets(path, MOST_ON_DISK, preview=True, encoding=encoding) as tables:
            return any(holds(sheet, named) for sheet in tables)
    except AmbiguousError:
        raise
    except InputError:
        return False


def _peek(sheet: Sheet, layouts: Sequence[Layout], named: Columns) -> ResolvedLayout | None:
    """`detect_layout`, taking the first offer of any question. The reader asks it later."""
    if not named and not re.search(r"[^\W\d]", "".join(head(sheet))):
        return None  # without a letter there is no header and no country
    try:
        return detect_layout(sheet, layouts, named)
    except AmbiguousError as error:
        offer: Any = next(iter(error.readings.values()))
        return _peek(sheet, layouts, offer["columns"])


def _holds_flows(sheet: Sheet, named: Columns) -> bool:
    resolved = _peek(sheet, LAYOUTS, named)
    if resolved is None:
        return False
    if resolved.unmatched and not are_countries(resolved.across.values()):
        return False
    types = (at for at in resolved.others if key(resolved.headers[at]) == "type")
    if any({*map(key, resolved.sample(at))} <= DIRECTIONS for at in types):
        return False  # Gephi's column marks a graph
    roles = resolved.roles
    if (
        resolved.is_download
        or roles.keys() & {"reporter", "product", "importer_reported"}
        or re.match("exp|iso|country", resolved.heading("exporter"))
        or resolved.heading("year") == "year"
        or (resolved.across and "year" in roles)
    ):
        return True
    labels = {*resolved.sample(roles["exporter"]), *resolved.sample(roles["importer"])}
    countries = [label for label in labels if iso3(label) and not label.isdigit()]
    # Short words such as "in" and "are" are codes too, but never nearly all of a table's.
    evident = [label for label in countries if len(label) > 3 or label.isupper()]
    return 2 * len(evident) >= len(labels) > 0 or len(countries) > max(0.9 * len(labels), 4)


def holds_exports(sheet: Sheet, named: Columns) -> bool:
    resolved = _peek(sheet, [EXPORTS], named)
    return resolved is not None and not _has_partners(resolved)


def _has_partners(resolved: ResolvedLayout) -> bool:
    """Whether some column holds other countries than the exporters."""
    own = list(map(iso3, resolved.sample(resolved.roles["country"])))
    for at in resolved.others:
        others = [None if text.isdigit() else iso3(text) for text in resolved.sample(at)]
        differ = sum(bool(b) and a != b for a, b in zip(own, others, strict=True))
        if 2 * differ > len(own) or re.match("(?i)importer|partner|dest", resolved.headers[at]):
            return True
    return False
