"""The rows of all tables in DuckDB, and what their numbers stand for."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.io.flows.finding import Found
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.flows.options import Options

PAIR = "year, exporter, importer"
REPORT = f"{PAIR}, side"
FLOW = f"{REPORT}, product"
FIGURE = f"{FLOW}, period"
ROUNDING = 1e-4  # two figures for one thing may differ by this share
NO_YEAR = 0
PROVIDER = -1  # the `source` of every provider's rows, which overlap by their keys alone
COUNTS, STAND_IN, PART_OF_REPORTER, PART_OF_FLOW, UNWANTED = range(5)  # the kinds of row
# Tells the rows of one flow apart. A user's rows may differ in their figures alone.
ROW = f"mask, detail, twin, others, if(source = {PROVIDER}, 0, value)"
SPLIT = 2**50  # what each breakdown adds to a mask, beside a bit of its own


class Numbering(dict[Any, int]):
    """Gives each new label the next number."""

    def __missing__(self, label: Hashable) -> int:
        return self.setdefault(label, len(self))


@dataclass
class Staging:
    """The table `rows`, and what is known about it.

    Its columns: the flow's `year`, `exporter`, `importer` and `product`; the `period` within the
    year; the `revision` of the product codes; the `file` and the `source`; the `kind` of row;
    `mask`, which says how the flow is broken down, and `detail`, which tells those parts apart;
    `twin`, which tells two codes of one country apart; `others`, the cells of a user's columns
    that have no role; and VALUES.
    """

    database: Any
    options: Options
    countries: Numbering = field(default_factory=Numbering)
    products: Numbering = field(default_factory=Numbering)
    periods: Numbering = field(default_factory=lambda: Numbering({"": 0}))
    tables: list[Found] = field(default_factory=list)
    n_rows: int = 0
    n_rests: int = 0  # totals that are kept for what their products leave unexplained
    years_seen: set[int] = field(default_factory=set)
    classifications: set[str] = field(default_factory=set)
    units: dict[str, None] = field(default_factory=dict)
    areas: dict[str, None] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.database.execute(f"""CREATE TABLE rows (
            year SMALLINT, exporter INT, importer INT, product INT, period INT, revision TINYINT,
            file INT, source INT, kind TINYINT, mask BIGINT, detail UBIGINT, twin INT,
            others VARCHAR, {", ".join(f"{name} DOUBLE" for name in VALUES)})""")

    def is_scaled(self, found: Found) -> bool:
        """Whether a table's figures may count thousands or more."""
        return (self.options.scale or found.layout.scale) != "units"

    def names(self) -> str:
        """The tables, for a message."""
        return some((PurePath(found.name).name for found in self.tables), 3)

    def pair(self, exporter: int, importer: int) -> str:
        """A flow in words."""
        names = list(self.countries)
        return f"from {names[exporter]}" + (f" to {names[importer]}" if names[importer] else "")
