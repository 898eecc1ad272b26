"""Copies each table into DuckDB, with numbers in place of its labels.

A table has few labels, however many rows it has, so Python reads them and DuckDB looks them up.
"""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.finding import Found
from nxtrade.io.flows.layouts import AGREED, IMPORTER, QUANTITIES, UNITS, VALUES, VERSIONS, WHOLE
from nxtrade.io.flows.options import Options
from nxtrade.io.flows.periods import paths, period_of
from nxtrade.io.flows.places import WORLD, own_places, provider_place
from nxtrade.io.flows.products import TOTAL, classification_of, code_of
from nxtrade.io.flows.scan import Scan, cell
from nxtrade.io.text import numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.countries import aggregates
from nxtrade.io.text.database import define, literal, one

NO_YEAR = 0
PROVIDER = -1  # the `source` of every provider's rows, which overlap by their keys alone
COUNTS, STAND_IN, PART_OF_FLOW, UNWANTED = range(4)  # the kinds of row
# Tells the rows of one flow apart. A user's rows may differ in their figures alone.
ROW = f"mask, detail, twin, if(source = {PROVIDER}, 0, value)"
SPLIT = 2**50  # what each breakdown adds to a mask, beside a bit of its own

_LARGEST = 1e100  # so that no sum overflows
_HS_REVISIONS = ["92", "96", "02", "07", "12", "17", "22", "27"]
_PARTS_OF_FLOWS = "re(ex|im)|r[xm]$|dx$|fm$|[xm][io]p$|[xm]if$|[34]$|domestic|national|foreign"
_BALANCES = "net|(trade)?balance|total(trade)?$"
_SCALES = {"": 0, "units": 0, "thousands": 3, "millions": 6, "billions": 9}
_SCALES |= {str(power): power for power in _SCALES.values()}
# The roles that make up each kind of label.
_LABELS = {
    "first": "reporter reporter_name exporter country",
    "second": "partner partner_name importer",
    "period": "year month",
    "flow": "flow indicator scale",
    "product": "product classification level",
}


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
    `twin`, which tells two codes of one country apart, or two versions of a figure; and VALUES.
    """

    database: Any
    options: Options
    countries: Numbering = field(default_factory=Numbering)
    products: Numbering = field(default_factory=Numbering)
    periods: Numbering = field(default_factory=lambda: Numbering({"": 0}))
    versions: Numbering = field(default_factory=Numbering)
    tables: list[Found] = field(default_factory=list)
    n_rows: int = 0
    years_seen: set[int] = field(default_factory=set)
    classifications: set[str] = field(default_factory=set)
    units: dict[str, None] = field(default_factory=dict)
    areas: dict[str, None] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.database.execute(f"""CREATE TABLE rows (
            year SMALLINT, exporter INT, importer INT, product INT, period INT, revision TINYINT,
            file INT, source INT, kind TINYINT, mask BIGINT, detail UBIGINT, twin INT,
            {", ".join(f"{name} DOUBLE" for name in VALUES)})""")

    def pair(self, exporter: int, importer: int) -> str:
        """A flow in words."""
        names = list(self.countries)
        return f"from {names[exporter]}" + (f" to {names[importer]}" if names[importer] else "")

    def add(self, found: Found, year: int = NO_YEAR) -> None:
        """Take in a table. `year` is for one that has no column of years."""
        roles = found.roles
        labels = {
            name: [roles[role] for role in each.split() if role in roles]
            for name, each in _LABELS.items()
        }
        scan = Scan(self.database, found, labels | _measures(found), _breakdowns(found))
        rows = scan.counts["first"].total()
        self._check_length(found, rows)
        self.tables.append(found)
        self.n_rows += rows
        ends = self._ends(scan)
        meanings = {
            "first": (("country", "kind", "twin"), ends),
            "second": (("country", "kind", "twin"), ends),
            "period": (("year", "period"), self._periods(scan, year)),
            "flow": (("side", "kind", "power"), self._flows(scan)),
            "product": (("product", "revision", "kind"), self._products(scan)),
            "unit": (("kind",), self._units(scan)),
            "version": (("twin", "kind"), self._versions(scan)),
        }
        self._insert(scan, meanings)
        self.database.execute(f"DROP {scan.kind} cells")

    def _check_length(self, found: Found, rows: int) -> None:
        if not rows:
            said = next(
                (f" It says: {' '.join(row).strip()[:200]}" for _, row in found.lines()), ""
            )
            raise InputError(f"{found.name} has a header but no flows.{said}")
        if rows in found.layout.caps and not self.options.partial:
            raise ask(
                f"{found.name} has exactly {rows:,} rows, which is where its provider cuts a "
                "download off, so flows are probably missing.",
                {
                    "all flows": "download them in smaller parts, and name all the files",
                    "these rows alone": {"partial": True},
                },
            )

    def _kind(self, cells: list[str], found: Found | None = None) -> int:
        """Whether the user left a label out, or the layout takes it for a stand-in."""
        labels = {*cells, *(text.partition("=")[2] for text in cells)} - {""}
        if not labels.isdisjoint(self.options.drop or ()):
            return UNWANTED
        pattern = found and found.layout.stand_ins
        return STAND_IN if pattern and re.fullmatch(pattern, _word(cells[0])) else COUNTS

    def _labels(self, scan: Scan, name: str) -> dict[str, list[str]]:
        """The cells of each label of one kind. A table without such columns has one, with none."""
        return {label: scan.cells_of(label) for label in scan.counts.get(name, ())} or {"": []}

    def _ends(self, scan: Scan) -> dict[str, tuple[int, ...]]:
        found, rows = scan.found, scan.counts["first"] + scan.counts.get("second", Counter())
        cells = {label: scan.cells_of(label) for label, _ in rows.most_common()}
        if found.layout.currency:
            places = {label: provider_place(cells[label], found.layout) for label in cells}
        else:
            known, notes = own_places([name for (name,) in cells.values()], self.countries)
            places = {label: known[name] for label, (name,) in cells.items()}
            self.remarks += notes
            if [""] in cells.values():
                _check_both_ends(scan)
        ends, twins = {}, Numbering()
        for label, place in places.items():
            if isinstance(place, int):
                country, name = place, next(filter(None, reversed(cells[label])), "unnamed")
                name = "World" if place == WORLD and found.layout.currency else name
                self.areas[name] = None
            else:
                country, name = self.countries[place], place
            twin = twins[cells[label][0]] if found.layout.currency else 0
            ends[label] = country, self._kind([*cells[label], name], found), twin
        return ends

    def _periods(self, scan: Scan, year: int) -> dict[str, tuple[int, ...]]:
        found, labels, periods = scan.found, self._labels(scan, "period"), {}
        for label, cells in labels.items():
            text, month, *_ = [*cells, "", ""] if "year" in found.roles else ["", *cells, ""]
            # Our own output has an empty year throughout if its source had none.
            undated = "year" not in found.roles or (len(labels) == 1 and numbers.is_blank(text))
            if (period := (year, "") if undated else period_of(text)) is None:
                at = found.roles["year"]
                where, _ = found.place(at, lambda cells: cells[at] == text)  # noqa: B023
                raise InputError(f"{where}: {text[:60]!r} is not a year, such as 2002.")
            part = period[1] or (period_of(month) or (0, month.removesuffix(".0").lstrip("0")))[1]
            is_quarter = "month" in found.roles and found.heading("month") == "quarter"
            periods[label] = period[0], f"Q{part}" if is_quarter and part.isdigit() else part
        path = paths({part for _, part in periods.values()}, found.layout.whole_year)
        self.years_seen |= {year for year, _ in periods.values()}
        return {
            label: (year, self.periods[path[part]])
            for label, (year, part) in periods.items()
            if self.options.years is None or year in self.options.years
        }

    def _flows(self, scan: Scan) -> dict[str, tuple[int, ...]]:
        """Whose report each row is. Quantities and balances are no flows, and are not read."""
        found, flows, others = scan.found, {}, Counter[str]()
        if "flow" not in found.roles:
            return {"": (AGREED, COUNTS, 0)}
        for label, cells in self._labels(scan, "flow").items():
            scale = cells.pop() if "scale" in found.roles else ""
            word = "".join(map(_word, cells))
            if (side := found.layout.side_of(word)) is not None:
                if _word(scale) not in _SCALES:
                    raise InputError(f"{found.name} has the scale {scale!r}, which is unknown.")
                flows[label] = side, self._kind(cells, found), _SCALES[_word(scale)]
            elif re.match(_PARTS_OF_FLOWS, word) and len(cells) == 1:
                flows[label] = AGREED, PART_OF_FLOW, 0
            elif found.layout.currency or re.match(_BALANCES, word) or self._kind(cells):
                others[cells[-1]] += scan.counts["flow"][label]
            else:
                at = found.roles["flow"]
                where, text = found.place(at, lambda row: row[at] == cells[0])  # noqa: B023
                raise InputError(
                    f"{where}: the flow {text[:60]!r} is unclear. Write import or export."
                )
        if others:
            self.remarks.append(f"Passed over {count(others.total(), 'row')} of {some(others)}.")
        return flows

    def _products(self, scan: Scan) -> dict[str, tuple[int, ...]]:
        found, labels, products = scan.found, self._labels(scan, "product"), {}
        roles = [role for role in _LABELS["product"].split() if role in found.roles]
        default = found.layout.classification
        if not found.layout.currency and "product" in roles:
            default = classification_of(found.heading("product"))
        if in_name := re.match(rf"BACI_HS({'|'.join(_HS_REVISIONS)})_", PurePath(found.name).name):
            default = f"H{_HS_REVISIONS.index(in_name[1])}"
        for label, cells in labels.items():
            given = dict(zip(roles, cells, strict=True))
            text, system = given.get("product", TOTAL), given.get("classification") or default
            if not text and len(labels) > 1:
                at = found.roles["product"]
                where, _ = found.place(at, lambda cells: not cells[at])  # noqa: B023
                raise InputError(f"{where} names no product. Fill it in, or write TOTAL for a sum.")
            if found.layout.currency:
                text = text.partition(":")[0]
            classification = classification_of(system)
            code = code_of(text or TOTAL, classification, given.get("level", ""))
            kind = self._kind([text, f"product={code}"])
            if kind != UNWANTED and (code != TOTAL or classification.startswith("EBOPS")):
                self.classifications.add(classification)
            revision = int(system[1]) if re.fullmatch("[HSB][0-9]", system) else 0
            products[label] = self.products[code], revision, kind
        return products

    def _units(self, scan: Scan) -> dict[str, tuple[int, ...]]:
        units = {label: scan.named_cells("unit", label) for label in self._labels(scan, "unit")}
        kept = [cells for cells in units.values() if cells and self._kind(cells) != UNWANTED]
        names = [" ".join(each.partition("=")[2] for each in cells) for cells in kept]
        self.units |= dict.fromkeys(filter(None, [*names, scan.found.layout.currency]))
        if len({unit.casefold() for unit in self.units}) > 1:
            cures: dict[str, Any] = {}
            for name, cells in zip(names[:3], kept, strict=False):
                if others := {cell for each in kept for cell in each} - set(cells):
                    cures[f"{name} alone"] = self.options.dropping(*sorted(others))
            raise ask(
                f"In {some(found.name for found in self.tables)}, the figures are in "
                f"{len(self.units)} units ({some(self.units)}), which cannot be added or compared.",
                {**cures, "all of them": "convert them to one unit"},
            )
        return {label: (self._kind(cells),) for label, cells in units.items()}

    def _versions(self, scan: Scan) -> dict[str, tuple[int, ...]]:
        cells = {each: scan.named_cells("version", each) for each in self._labels(scan, "version")}
        return {
            each: (self.versions[tuple(cells[each])], self._kind(cells[each])) for each in cells
        }

    def _insert(self, scan: Scan, meanings: Mapping[str, tuple[Any, Any]]) -> None:
        found, file, joins, sql = scan.found, len(self.tables) - 1, "", {}
        for name, (columns, rows) in meanings.items():
            if name in scan.labels:
                define(self.database, f"of_{name}", rows, columns)
                joins += f' JOIN of_{name} ON of_{name}.label = cells."{name}"'
                sql |= {f"{name}_{column}": f"of_{name}.{column}" for column in columns}
            else:  # the same for every row
                alike = (self.countries[""], COUNTS, 0) if name == "second" else rows.get("")
                if alike is None:
                    return
                sql |= {f"{name}_{column}": x for column, x in zip(columns, alike, strict=True)}
        figures = scan.figures(self.options.decimal)
        if found.layout.scale != 1 or "scale" in found.roles:
            # Rounding undoes the error of 0.198 * 1000.
            factor = f"{found.layout.scale} * 10 ** {sql['flow_power']}"
            figures = {name: f"round({each} * {factor}, 4)" for name, each in figures.items()}
        if "flow" in found.roles and "value" in figures:
            side, value = sql["flow_side"], figures["value"]
            figures = {name: f"if({side} = {at}, {value}, NULL)" for name, at in VALUES.items()}
        first, second = sql["first_country"], sql["second_country"]
        rows = [(first, second, figures)]
        if "reporter" in found.roles and "flow" in found.roles:
            swap = f"{sql['flow_side']} = {IMPORTER}"
            rows = [(f"if({swap}, {second}, {first})", f"if({swap}, {first}, {second})", figures)]
        elif "reporter" in found.roles:  # a row holds two flows, one each way
            ends = {"exporter_reported": (first, second), "importer_reported": (second, first)}
            rows = [(*ends[name], {name: figure}) for name, figure in figures.items()]
        kinds = ", ".join(str(each) for name, each in sql.items() if name.endswith("_kind"))
        twin = f"{sql['first_twin']} * 4096 + {sql['second_twin']} + {sql['version_twin']}"
        for exporter, importer, values in rows:
            self.database.execute(f"""INSERT INTO rows
                SELECT {sql["period_year"]}, {exporter}, {importer}, {sql["product_product"]},
                    {sql["period_period"]}, {sql["product_revision"]}, {file},
                    {PROVIDER if found.layout.currency else file}, greatest({kinds}),
                    mask, detail, {twin},
                    {", ".join(values.get(name, "NULL") for name in VALUES)}
                FROM cells {joins}""")
        figures_read = f"FROM rows WHERE file = {file} AND kind < {PART_OF_FLOW}"
        names = ", ".join(VALUES)
        wrong = f"least({names}) < 0 OR greatest({names}) > {_LARGEST}"
        if one(self.database, f"SELECT count(*) {figures_read} AND ({wrong})"):
            raise _out_of_range(scan)


def _word(text: str) -> str:
    """A label as a layout spells it. SDMX files write 2:EXPORT, and pandas 2.0."""
    return key(text.partition(":")[0].removesuffix(".0"))


def _measures(found: Found) -> dict[str, list[int]]:
    """The columns of a user's table that say what its figures are."""
    names = {} if found.layout.currency else {at: key(found.table.names[at]) for at in found.others}
    units = [at for at, name in names.items() if UNITS.fullmatch(name)]
    if any(map(QUANTITIES.match, names.values())):
        units = [at for at in units if not names[at].startswith("unit")]
    if re.search("usd|eur", found.heading("value")):
        units = [at for at in units if not names[at].startswith("currency")]
    return {"unit": units, "version": [at for at in names if VERSIONS.fullmatch(names[at])]}


def _breakdowns(found: Found) -> dict[str, str]:
    """SQL for the `mask` and the `detail` of a row."""
    wholes = dict.fromkeys(found.others, WHOLE)
    if found.layout.currency:
        known = {at: found.layout.breakdowns.get(key(found.table.names[at])) for at in wholes}
        wholes = {at: f"|na|{pattern}" for at, pattern in known.items() if pattern}
    is_part = {
        at: f"NOT regexp_full_match(lower(trim({cell(at)})), {literal(pattern)})"
        for at, pattern in wholes.items()
    }
    mask = [f"if({test}, {SPLIT + 2 ** (n % 40)}, 0)" for n, test in enumerate(is_part.values())]
    detail = [f"if({test}, trim({cell(at)}), NULL)" for at, test in is_part.items()]
    return {
        "mask": f"list_sum([{', '.join(mask)}])" if mask else "0",
        "detail": f"hash(concat_ws('|', {', '.join(detail)}))" if detail else "0",
    }


def _check_both_ends(scan: Scan) -> None:
    """Only a row of totals may lack a country."""
    ends = [at for end in ("first", "second") for at in scan.labels.get(end, ())]

    def lacks_one(cells: list[str]) -> bool:
        names = [cells[at] for at in ends]
        has_figure = any(cells[at] for at in scan.values.values())
        return has_figure and any(names) and not all(names) and not aggregates(["".join(names)])

    where, _ = scan.found.place(0, lacks_one)
    if where != scan.found.name:
        raise InputError(
            f"{where} names only one of its two countries. Fill in the other, or delete the row. "
            "(pandas reads Namibia's NA as missing.)"
        )


def _out_of_range(scan: Scan) -> InputError:
    found = scan.found
    says = [found.roles[role] for role in ("flow", "indicator") if role in found.roles]
    for line, cells in found.rows():
        if not says or found.layout.side_of("".join(_word(cells[at]) for at in says)) is not None:
            for text in (cells[at] for at in scan.values.values()):
                if re.search("^[^0-9]*[-−].*[1-9]", text):
                    return numbers.negative(found.table.sheet.place(line), text)
    return InputError(
        f"{found.name} has a value that is negative or over {_LARGEST:g}. Correct it."
    )
