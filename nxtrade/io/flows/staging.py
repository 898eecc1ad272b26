"""The state of one reading: the user's options, the rows in DuckDB, and their ledger."""

import math
from collections import Counter, namedtuple
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath
from typing import Any

import pandas as pd

from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.detect_layout import ResolvedLayout
from nxtrade.io.flows.layouts import SCALES, VALUES, named_roles
from nxtrade.io.flows.products import FLAT, HS, SITC, as_list
from nxtrade.io.text.numbers import check_mark
from nxtrade.io.text.totals import Drop

# Keys in SQL. A report is one country's account of the trade from an exporter to an importer, and
# `side` says whose: the importer's, the exporter's, or an agreed one.
PAIR = "year, exporter, importer"
REPORT = f"{PAIR}, side"
FLOW = f"{REPORT}, product"
FIGURE = f"{FLOW}, period"
ROUNDING = 1e-4  # two figures for one thing may differ by this share
NO_YEAR = 0
PROVIDER = -1  # the `source` of all downloads. Each table of a user's is a source of its own
# What tells the rows of one figure apart. A user's rows may differ in their value alone.
ROW = f"mask, detail, code_id, others, if(source = {PROVIDER}, 0, value)"
SPLIT = 2**50  # each breakdown adds this to `mask`, so that fewer breakdowns sort first

# What a row of each table adds to the account.
ALL_REPORTS = " + ".join(f"coalesce({name}, 0)" for name in VALUES)
# One row for each figure of the table `rows`, with the side that reports it.
_FIGURES = " UNION ALL ".join(
    f"SELECT * EXCLUDE ({', '.join(VALUES)}), {side}::TINYINT AS side, {name} AS value "
    f"FROM rows WHERE rows.{name} IS NOT NULL"
    for name, side in VALUES.items()
)


class Kind(IntEnum):
    """The kinds of row. Where its labels are of several kinds, a row takes the last."""

    COUNTS, SECOND_BEST, PART_OF_REPORTER, PART_OF_FLOW, UNWANTED = range(5)


@dataclass
class Options:
    """The keywords of `read_flows`."""

    years: Any = None
    products: Any = None
    digits: int | None = None
    columns: Any = None
    decimal: str | None = None
    encoding: str | None = None
    duplicates: str | None = None
    classification: str | None = None
    drop: Any = None
    partial: bool = False
    scale: str | None = None

    def __post_init__(self) -> None:
        if self.years is not None:
            try:
                self.years = {int(year) for year in as_list(self.years)}
            except (TypeError, ValueError):
                raise InputError(
                    f"years is a year or a list of them, not {self.years!r}."
                ) from None
        if self.digits is not None:
            check_count(self.digits, "digits")
        if self.duplicates is not None:
            check_choice(self.duplicates, "choice of duplicates", ["add", "drop"])
        if self.classification is not None:
            check_choice(self.classification, "classification", [HS, SITC, FLAT])
        if self.scale is not None:
            check_choice(self.scale, "scale", SCALES)
        self.drop = Drop.of(self.drop)
        check_mark(self.decimal)
        self.columns = named_roles(self.columns)


class Numbering(dict[Any, int]):
    """Gives each new label the next number."""

    def __missing__(self, label: Hashable) -> int:
        return self.setdefault(label, len(self))


@dataclass
class Staging:
    """The table `rows`, what is known about it, and its ledger.

    Every figure is kept, or the ledger has the reason why it was dropped. So only `drop` and
    `enter` may take from the sum of the table.

    Labels are stored as the numbers that `countries`, `products` and `periods` give them. Beside
    `year`, `exporter`, `importer`, `product` and VALUES, a row has:

    - `period`: the part of the year, or 0 for all of it;
    - `revision`: that of the product codes, such as 6 for HS 2022;
    - `file`, `source` and `kind`: see `tables`, PROVIDER and `Kind`;
    - `mask`: a bit for each column that breaks the flow down, such as the mode of transport;
    - `detail`: a hash of the row's labels in those columns;
    - `code_id`: tells apart two codes that a provider has for one country;
    - `others`: the joined cells of a user's columns that have no role.
    """

    database: Any
    options: Options
    countries: Numbering = field(default_factory=Numbering)
    products: Numbering = field(default_factory=Numbering)
    periods: Numbering = field(default_factory=lambda: Numbering({"": 0}))
    tables: list[ResolvedLayout] = field(default_factory=list)
    n_rows: int = 0
    n_rests: int = 0  # totals that are kept for what their products leave unexplained
    years_seen: set[int] = field(default_factory=set)
    classifications: set[str] = field(default_factory=set)
    units: dict[str, None] = field(default_factory=dict)
    areas: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    table: str = "rows"  # or "figures", once each report has a row of its own
    dropped_sums: dict[str, float] = field(default_factory=dict)  # by reason
    dropped_rows: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.execute(f"""CREATE TABLE rows (
            year SMALLINT, exporter INT, importer INT, product INT, period INT, revision TINYINT,
            file INT, source INT, kind TINYINT, mask BIGINT, detail UBIGINT, code_id INT,
            others VARCHAR, {", ".join(f"{name} DOUBLE" for name in VALUES)})""")

    def is_scaled(self, resolved: ResolvedLayout) -> bool:
        """Whether a table's figures may count thousands or more."""
        return (self.options.scale or resolved.layout.scale) != "units"

    def names(self) -> str:
        """The tables, for a message."""
        return some((PurePath(resolved.name).name for resolved in self.tables), 3)

    def pair(self, row: Any) -> str:
        """The flow of a row in words."""
        exporter, importer = (list(self.countries)[at] for at in (row.exporter, row.importer))
        return f"from {exporter}" + (f" to {importer}" if importer else "")

    @property
    def figures(self) -> str:
        """SQL for a table with one row for each figure, and the `side` that reports it."""
        return f"({_FIGURES})" if self.table == "rows" else self.table

    def execute(self, query: str) -> list[Any]:
        """The first column of a query's result. A statement gives the number of rows it wrote."""
        return [row[0] for row in self.database.execute(query).fetchall()]

    def one(self, query: str) -> Any:
        """The one value of a query."""
        return self.execute(query)[0]

    def first_row(self, query: str) -> Any:
        """The least row of a result, so that an error names the same one each time; or None."""
        result = self.database.execute(f"FROM ({query}\n) ORDER BY ALL LIMIT 1")
        names, rows = [column[0] for column in result.description], result.fetchall()
        return namedtuple("Row", names, rename=True)(*rows[0]) if rows else None

    def register(self, name: str, rows: Iterable[Any], columns: Sequence[str]) -> None:
        """Make rows of whole numbers a table."""
        self.database.register(name, pd.DataFrame(list(rows), columns=list(columns), dtype="int32"))

    def drop(self, reason: str, condition: str) -> int:
        """Delete the rows that meet an SQL condition, enter their sum, and give their number."""
        chosen = f"FROM {self.table} WHERE {condition}"
        figures = ALL_REPORTS if self.table == "rows" else "value"
        rows, amount = self.first_row(f"SELECT count(*), fsum({figures}) {chosen}")
        if rows:
            self.execute(f"DELETE {chosen}")
            self.enter(reason, amount, rows)
        return rows

    def drop_beside(self, reason: str, condition: str, join: str = "") -> None:
        """Drop the figures that meet a condition with window functions in it."""
        self.drop(
            reason, f"rowid IN (SELECT figures.rowid FROM figures {join} QUALIFY {condition})"
        )

    def enter(self, reason: str, amount: float | None, rows: int = 0) -> None:
        """Enter an amount that was left out in another way than by `drop`."""
        if amount or rows:
            self.dropped_sums[reason] = self.dropped_sums.get(reason, 0) + (amount or 0)
            self.dropped_rows[reason] += rows

    def dropped(self) -> str:
        """The reasons in words, each with its number of rows."""
        return "; ".join(f"{count(n, 'row')} of {why}" for why, n in self.dropped_rows.items() if n)

    def ledger(self, read: float, kept: float) -> dict[str, Any]:
        """The account for the user, if it balances."""
        accounted = math.fsum([kept, *self.dropped_sums.values()])
        if not math.isclose(accounted, read, rel_tol=1e-9, abs_tol=1e-9):
            raise InputError(
                f"The figures add up to {read:,.12g}, but what was kept and dropped to "
                f"{accounted:,.12g}. That is a fault of nxtrade: please report it, with the file."
            )
        return {"read": read, "kept": kept, "dropped": self.dropped_sums}
