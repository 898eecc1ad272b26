"""The state of one reading: the user's options, the rows in DuckDB, and their ledger."""

import math
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.detect_layout import ResolvedLayout
from nxtrade.io.flows.layouts import SCALES, VALUES, named_roles
from nxtrade.io.flows.products import FLAT, HS, SITC, as_list
from nxtrade.io.text.database import first_row, one
from nxtrade.io.text.numbers import check_mark

# Keys in SQL. A report is one country's account of the trade from an exporter to an importer, and
# `side` says whose: the importer's, the exporter's, or an agreed one.
PAIR = "year, exporter, importer"
REPORT = f"{PAIR}, side"
FLOW = f"{REPORT}, product"
FIGURE = f"{FLOW}, period"
ROUNDING = 1e-4  # two figures for one thing may differ by this share
NO_YEAR = 0
PROVIDER = -1  # the `source` of all downloads. Each table of a user's is a source of its own
# The kinds of row. Where its labels are of several kinds, a row takes the last.
COUNTS, SECOND_BEST, PART_OF_REPORTER, PART_OF_FLOW, UNWANTED = range(5)
# What tells the rows of one figure apart. A user's rows may differ in their value alone.
ROW = f"mask, detail, code_id, others, if(source = {PROVIDER}, 0, value)"
SPLIT = 2**50  # each breakdown adds this to `mask`, so that fewer breakdowns sort first

# What a row of each table adds to the account.
ALL_REPORTS = " + ".join(f"coalesce({name}, 0)" for name in VALUES)
_AMOUNTS = {"rows": ALL_REPORTS, "figures": "value"}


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
        if self.drop is not None:
            self.drop = [str(label).strip() for label in as_list(self.drop)]
        check_mark(self.decimal)
        self.columns = named_roles(self.columns)

    @property
    def keeps_totals(self) -> bool:
        """Whether the user said, by an empty label to drop, that no label is a hidden total."""
        return self.drop == [] or "" in (self.drop or ())

    def keeping_only(
        self, column: str, label: str, labels: Collection[str]
    ) -> dict[str, list[str]]:
        """The keyword that leaves out all labels of a column but one."""
        if len(labels) > 3:
            return self.dropping(f"{column}!={label}")
        return self.dropping(*(f"{column}={other}" for other in labels if other != label))

    def drops(self, column: str, label: str) -> bool:
        """Whether the user left out a label, as `label`, `column=label` or `column!=other`.

        Countries are dropped by their label alone, so their column is "".
        """
        drop = self.drop or []
        kept = [each.partition("!=")[2] for each in drop if each.startswith(f"{column}!=")]
        named = f"{column}={label}" in drop or (label != "" and label in drop)
        return named or (bool(kept) and label not in kept)

    def dropping(self, *labels: str) -> dict[str, list[str]]:
        """The keyword that leaves out these labels too."""
        return {"drop": [*([""] if self.drop == [] else self.drop or []), *labels]}


class Numbering(dict[Any, int]):
    """Gives each new label the next number."""

    def __missing__(self, label: Hashable) -> int:
        return self.setdefault(label, len(self))


@dataclass
class Staging:
    """The table `rows`, and what is known about it.

    Labels are stored as the numbers that `countries`, `products` and `periods` give them. Beside
    `year`, `exporter`, `importer`, `product` and VALUES, a row has:

    - `period`: the part of the year, or 0 for all of it;
    - `revision`: that of the product codes, such as 6 for HS 2022;
    - `file`, `source` and `kind`: see `tables`, PROVIDER and COUNTS;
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

    def __post_init__(self) -> None:
        self.database.execute(f"""CREATE TABLE rows (
            year SMALLINT, exporter INT, importer INT, product INT, period INT, revision TINYINT,
            file INT, source INT, kind TINYINT, mask BIGINT, detail UBIGINT, code_id INT,
            others VARCHAR, {", ".join(f"{name} DOUBLE" for name in VALUES)})""")

    def is_scaled(self, resolved: ResolvedLayout) -> bool:
        """Whether a table's figures may count thousands or more."""
        return (self.options.scale or resolved.layout.scale) != "units"

    def names(self) -> str:
        """The tables, for a message."""
        return some((PurePath(resolved.name).name for resolved in self.tables), 3)

    def pair(self, exporter: int, importer: int) -> str:
        """A flow in words."""
        names = list(self.countries)
        return f"from {names[exporter]}" + (f" to {names[importer]}" if names[importer] else "")


class Ledger:
    """The account of a reading: every figure is kept, or dropped for a named reason.

    It opens with the sum of the table `rows`. Only `drop` and `enter` may take from that.
    """

    def __init__(self, database: Any) -> None:
        self.database = database
        self.read: float = one(database, f"SELECT coalesce(fsum({ALL_REPORTS}), 0) FROM rows")
        self.amounts: dict[str, float] = {}
        self.counts: Counter[str] = Counter()

    def drop(self, reason: str, table: str, condition: str) -> int:
        """Delete the rows that meet an SQL condition, enter their sum, and give their number."""
        query = f"SELECT count(*), fsum({_AMOUNTS[table]}) FROM {table} WHERE {condition}"
        rows, amount = first_row(self.database, query)
        if rows:
            self.database.execute(f"DELETE FROM {table} WHERE {condition}")
            self.enter(reason, amount, rows)
        return rows

    def drop_beside(self, reason: str, condition: str) -> None:
        """Drop the figures that meet a condition with window functions in it."""
        self.drop(reason, "figures", f"rowid IN (SELECT rowid FROM figures QUALIFY {condition})")

    def enter(self, reason: str, amount: float | None, rows: int = 0) -> None:
        """Enter an amount that was left out in another way than by `drop`."""
        if amount or rows:
            self.amounts[reason] = self.amounts.get(reason, 0) + (amount or 0)
            self.counts[reason] += rows

    def dropped(self) -> str:
        """The reasons in words, each with its number of rows."""
        return "; ".join(f"{count(n, 'row')} of {why}" for why, n in self.counts.items() if n)

    def close(self, kept: float) -> dict[str, Any]:
        """The account for the user, if it balances."""
        accounted = math.fsum([kept, *self.amounts.values()])
        if not math.isclose(accounted, self.read, rel_tol=1e-9, abs_tol=1e-9):
            raise InputError(
                f"The figures add up to {self.read:,.12g}, but what was kept and dropped to "
                f"{accounted:,.12g}. That is a fault of nxtrade: please report it, with the file."
            )
        return {"read": self.read, "kept": kept, "dropped": self.amounts}
