"""Copies the rows that count from each table into DuckDB, as whole numbers and dollars.

A first pass lists the labels that a table uses. They are few, so Python reads them. A second pass
swaps each label for its number, and leaves out the rows that have none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.flows.finding import Found, period_of
from nxtrade.io.flows.layouts import AGREED, IMPORTER, VALUES
from nxtrade.io.flows.products import TOTAL, pad
from nxtrade.io.flows.scan import Scan, cell, cells_of
from nxtrade.io.text import numbers
from nxtrade.io.text.countries import aggregates, are_countries, iso3
from nxtrade.io.text.database import literal
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.tables import key

NO_YEAR = 0
PROVIDER = -1  # the `source` of every provider's rows, which overlap by their keys alone
_REVISIONS = ["92", "96", "02", "07", "12", "17", "22", "27"]
_TOTALS = {"total", "all", "allcommodities", "allproducts", "totalallproducts", "totaltrade"}
_WHOLE_YEAR = {"", "52", "total", "all", "year", "annual"}  # 52 is Comtrade's and Eurostat's
_OTHER_FLOWS = "re(ex|im)|r[xm]$|dx$|domestic|national|foreign|net|(trade)?balance|total(trade)?$"
_NOT_MONACO = "492"  # "Europe EU, nes" in Comtrade's numbering


class Numbering(dict[Any, int]):
    """Gives each new label the next number."""

    def __missing__(self, label: Hashable) -> int:
        return self.setdefault(label, len(self))


@dataclass
class Staging:
    """The table `rows`, and what is known about it.

    Its columns: the flow's `year`, `exporter`, `importer` and `product`; the `side` that reports
    it; its `month`, 0 for a whole year and negative for a quarter; the `revision` of the product
    codes; the `file` and the `source`; `mask`, with a bit for each way in which it is broken down,
    and `detail`, which tells those parts apart; and the `value`.
    """

    database: Any
    years: Collection[int] | None
    countries: Numbering = field(default_factory=Numbering)
    products: Numbering = field(default_factory=Numbering)
    months: Numbering = field(default_factory=lambda: Numbering({"": 0}))
    tables: list[Scan] = field(default_factory=list)
    n_rows: int = 0
    years_seen: set[int] = field(default_factory=set)
    classifications: set[str] = field(default_factory=set)
    areas: Counter[str] = field(default_factory=Counter)
    other_flows: Counter[str] = field(default_factory=Counter)
    n_blank: int = 0
    measures: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.database.execute("""CREATE TABLE rows (
            year SMALLINT, exporter INT, importer INT, product INT, side TINYINT, month INT,
            revision TINYINT, file INT, source INT, mask BIGINT, detail UBIGINT, value DOUBLE)""")

    def add(self, found: Found, decimal: str | None, year: int = NO_YEAR) -> None:
        """Take in a table. `year` is for one that has no column of years."""
        scan = Scan(found)
        counts = scan.survey(self.database)
        if not counts["first"]:
            said = next((f" It says: {' '.join(row).strip()[:200]}" for _, row in found.rows()), "")
            raise InputError(f"{found.table.sheet.name} has a header but no flows.{said}")
        self.tables.append(scan)
        self.n_rows += counts["first"].total()
        ends = self._countries(scan, counts["first"], counts["second"])
        self._define("ends", ends, "country", "twin")
        if len(counts["measure"]) > 1:
            names = some(found.table.names[at] for at in scan.columns["measure"])
            labels = some((" ".join(cells_of(label)) for label in counts["measure"]), 3)
            self.measures.append(f"{found.table.sheet.name} differ in {names} ({labels})")
        self._define("periods", self._periods(scan, counts["period"], year), "year", "month")
        self._define("flows", self._sides(found, counts["flow"]), "side")
        self._define("products", self._products(found, counts["product"]), "product", "revision")
        values = [self._value(scan, name, counts[name], decimal) for name in scan.values]
        self.database.execute(self._insertion(scan, values))

    def _define(self, name: str, meanings: Mapping[str, tuple[int, ...]], *columns: str) -> None:
        table = pd.DataFrame(list(meanings.values()), columns=list(columns), dtype=int)
        table["label"] = pd.Series(list(meanings), dtype=object)
        self.database.register("given", table)
        self.database.execute(
            f"CREATE OR REPLACE TEMP TABLE {name} AS "
            "SELECT * REPLACE (label::VARCHAR AS label) FROM given"
        )

    def _countries(self, scan: Scan, *ends: Counter[str]) -> dict[str, tuple[int, int]]:
        """Each label's country, and which of that country's numbers it has: Sudan has two."""
        rows = ends[0] + ends[1]
        if scan.found.layout.dollars:
            codes = {label: _provider_country(cells_of(label)) for label in rows}
        else:
            if "" in (names := [label.strip() for label, _ in rows.most_common()]):
                self._check_ends(scan)
            spelled, notes = one_spelling([*self.countries, *names], are_countries(names))
            self.remarks += notes
            sums = aggregates(set(names)) | {""}
            codes = {
                label: None if label.strip() in sums else spelled[label.strip()] for label in rows
            }
        for label in rows:
            if codes[label] is None:
                name = next(filter(None, reversed(cells_of(label))), "unnamed")
                self.areas["World" if name == "0" else name] += rows[label]
        twins: defaultdict[str, Numbering] = defaultdict(Numbering)
        return {
            label: (self.countries[code], twins[code][cells_of(label)[0]])
            for label, _ in rows.most_common()
            if (code := codes[label])
        }

    def _check_ends(self, scan: Scan) -> None:
        """Only a row of totals may lack a country."""
        places = scan.columns["first"] + scan.columns["second"] + [min(scan.values.values())]
        for line, cells in scan.found.rows():
            first, second, value = (cells[at] if at < len(cells) else "" for at in places)
            if value and bool(first) != bool(second) and not aggregates([first + second]):
                raise InputError(
                    f"{scan.found.table.sheet.place(line)} names only one of its two countries. "
                    "Fill in the other, or delete the row. (pandas reads Namibia's NA as missing.)"
                )

    def _periods(self, scan: Scan, labels: Counter[str], year: int) -> dict[str, tuple[int, int]]:
        dated, periods = "year" in scan.found.roles, {}
        for label in labels:
            text, month, *_ = [""] * (not dated) + cells_of(label) + [""]
            # Our own output has an empty year throughout if its source had none.
            undated = not dated or (len(labels) == 1 and not text)
            period = (year, "") if undated else period_of(text)
            if period is None:
                where, _ = scan.found.place(scan.columns["period"][:1], [text])
                raise InputError(f"{where}: {text[:60]!r} is not a year, such as 2002.")
            part = period[1] or (period_of(month) or (0, month.removesuffix(".0").lstrip("0")))[1]
            part = "" if key(part) in _WHOLE_YEAR else part
            self.years_seen.add(period[0])
            if self.years is None or period[0] in self.years:
                periods[label] = period[0], self.months[part] * (-1 if "Q" in part.upper() else 1)
        return periods

    def _sides(self, found: Found, labels: Counter[str]) -> dict[str, tuple[int]]:
        if "flow" not in found.roles:
            return {"": (AGREED,)}
        sides = {
            label: found.layout.flows.get(key(label.strip().removesuffix(".0"))) for label in labels
        }
        others = {label: labels[label] for label in labels if sides[label] is None}
        odd = [label.strip() for label in others if not re.match(_OTHER_FLOWS, key(label))]
        if odd and not found.layout.dollars:
            where, text = found.place(found.roles["flow"], odd)
            raise InputError(f"{where}: the flow {text[:60]!r} is unclear. Write import or export.")
        self.other_flows.update(others)
        return {label: (side,) for label, side in sides.items() if side is not None}

    def _products(self, found: Found, labels: Counter[str]) -> dict[str, tuple[int, int]]:
        roles = [role for role in ("product", "classification", "level") if role in found.roles]
        in_name = re.search(
            rf"(?i)HS({'|'.join(_REVISIONS)})_", PurePath(found.table.sheet.name).name
        )
        column = key(found.table.names[found.roles["product"][0]]) if "product" in roles else ""
        products = {}
        for label in labels:
            cells = dict(zip(roles, cells_of(label), strict=False))
            code, revision = cells.get("product", TOTAL), 0
            if key(code) in _TOTALS or (not code and len(labels) == 1):
                code = TOTAL
            elif not code:
                where, _ = found.place(found.roles["product"][:1], [""])
                raise InputError(f"{where} names no product. Fill it in, or write TOTAL for a sum.")
            elif found.layout.dollars:
                system = cells.get("classification", "").upper() or "H"
                if in_name and "classification" not in cells:
                    system = f"H{_REVISIONS.index(in_name[1])}"
                is_group = re.fullmatch(r"\d\d-\d\d_.*|UNCTAD-SoP.", code)  # as WITS offers
                self.classifications.add("groups of products" if is_group else system)
                code = _provider_code(code, system, cells.get("level", ""))
                revision = int(system[1]) if re.fullmatch("[A-Z][0-9]", system) else 0
            elif column.startswith("hs"):
                code = pad(code.removesuffix(".0"))
            elif column.startswith("sitc"):
                self.classifications.add("SITC")
            products[label] = self.products[code], revision
        return products

    def _value(self, scan: Scan, name: str, forms: Counter[str], decimal: str | None) -> str:
        """The SQL for a column of values, once every form in it has proved readable."""
        found, at = scan.found, scan.values[name]
        place = partial(found.place, [at])
        filled = Counter({text: n for text, n in forms.items() if not numbers.is_blank(text)})
        texts = [text.strip() for text in filled]
        if len(scan.values) == 1:
            self.n_blank += forms.total() - filled.total()
        as_issued = found.layout.dollars and found.table.delimiter == ","
        likely = "." if as_issued else found.table.sheet.likely_mark(texts)
        mark = decimal or numbers.decimal_mark(texts, place, likely)
        if bad := [text for text in texts if (x := numbers.parse(text, mark)) is None or x < 0]:
            raise numbers.unreadable(*place(bad), mark)
        text, noise = (
            cell(at),
            set("".join(forms)) & set(numbers.PADDING + numbers.OTHER_MARK[mark]),
        )
        for character in noise:
            text = f"replace({text}, {literal(character)}, '')"
        number = f"nullif(try_cast(replace({text}, ',', '.') AS DOUBLE), 'NaN')"
        # Rounding to cents undoes the error of 0.198 * 1000.
        dollars = found.layout.dollars or 1
        return number if dollars == 1 else f"round({number} * {dollars}, 4)"

    def _insertion(self, scan: Scan, values: list[str]) -> str:
        own, file = not scan.found.layout.dollars, len(self.tables) - 1
        swap = f"side = {IMPORTER}" if "reporter" in scan.found.roles else "false"
        whole = {
            at: f"regexp_full_match(lower(trim({cell(at)})), {literal(total)})"
            for at, total in scan.parts.items()
        }
        mask = [f"(NOT {test})::BIGINT * {2 ** (n % 50)}" for n, test in enumerate(whole.values())]
        detail = [f"CASE WHEN NOT {test} THEN {cell(at)} END" for at, test in whole.items()]
        detail = [f"concat_ws('|', {', '.join(detail)})" if detail else "''"]
        detail += values if own else ["a.twin", "b.twin"]
        sides = ["f.side" if name == "value" else str(VALUES[name]) for name in scan.values]
        side, value = (
            each[0] if len(each) == 1 else f"unnest([{', '.join(each)}])"
            for each in (sides, values)
        )
        return f"""INSERT INTO rows
        SELECT year, if({swap}, other, one), if({swap}, one, other), * EXCLUDE (year, one, other)
        FROM (
            SELECT t.year, a.country AS one, b.country AS other, p.product, {side} AS side,
                t.month, p.revision, {file}, {file if own else PROVIDER},
                {" + ".join(mask) or 0}, hash({", ".join(detail)}), {value} AS value
            FROM (FROM {scan.rows} WHERE {scan.is_flow})
            JOIN periods t ON t.label = {scan.labels["period"]}
            JOIN flows f ON f.label = {scan.labels["flow"]}
            JOIN ends a ON a.label = {scan.labels["first"]}
            JOIN ends b ON b.label = {scan.labels["second"]}
            JOIN products p ON p.label = {scan.labels["product"]}
        ) WHERE value IS NOT NULL"""

    def check_comparable(self) -> None:
        if len(systems := sorted({system[0] for system in self.classifications})) > 1:
            raise InputError(
                f"The flows mix classifications ({some(sorted(self.classifications))}), which "
                f"count the same trade under {len(systems)} sets of codes. Read one at a time."
            )
        if NO_YEAR in self.years_seen and len(self.years_seen) > 1:
            raise InputError("Some of the tables have years and some have none. Add the column.")


def _provider_country(cells: list[str]) -> str | None:
    return None if cells[0] == _NOT_MONACO else next(filter(None, map(iso3, cells)), None)


def _provider_code(code: str, system: str, level: str) -> str:
    """A product code with the zeros that a spreadsheet takes off."""
    code = code.removesuffix(".0")
    if system.startswith("H"):
        return pad(code)
    return code.zfill(int(level)) if code.isdigit() and re.fullmatch("[0-9]", level) else code
