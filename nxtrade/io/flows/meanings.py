"""What each label of a table means. It has few, however many rows, so Python reads them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.finding import Found
from nxtrade.io.flows.layouts import AGREED, SCALES, side_of
from nxtrade.io.flows.periods import paths, period_of
from nxtrade.io.flows.places import own_places
from nxtrade.io.flows.products import FLAT, TOTAL, classification_of, code_of
from nxtrade.io.flows.scan import Scan
from nxtrade.io.flows.staging import (
    COUNTS,
    PART_OF_FLOW,
    PART_OF_REPORTER,
    STAND_IN,
    UNWANTED,
    Numbering,
    Staging,
)
from nxtrade.io.text import numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.countries import PARTS, WORLD, aggregates, provider_place, years_of_change

_HS_REVISIONS = ["92", "96", "02", "07", "12", "17", "22", "27"]
_PARTS_OF_FLOWS = "re(ex|im)|r[xm]$|dx$|fm$|[xm][io]p$|[xm]if$|[34]$|domestic|national|foreign"
_NO_FLOWS = "net|(trade)?balance|total(trade)?$|(ex|im)ports?(quantity|weight|volume)"
# The roles that make up each kind of label.
_LABELS = {
    "first": "reporter reporter_name exporter country",
    "second": "partner partner_name importer",
    "period": "year month",
    "flow": "flow indicator scale",
    "product": "product classification level",
}


def columns_of_labels(found: Found) -> dict[str, list[int]]:
    """The columns that make up each kind of label."""
    roles = found.roles
    known = {
        name: [roles[role] for role in each.split() if role in roles]
        for name, each in _LABELS.items()
    }
    return known | {"flow": known["flow"] + found.unit_columns}


def meanings(staged: Staging, scan: Scan, year: int) -> dict[str, tuple[Any, Any]]:
    """For each kind of label, the names of the numbers that it stands for, and each one's."""
    ends = _ends(staged, scan)
    reporters = {
        label: (country, PART_OF_REPORTER if kind == STAND_IN else kind, twin)
        for label, (country, kind, twin) in ends.items()
    }
    return {
        "first": (("country", "kind", "twin"), reporters),
        "second": (("country", "kind", "twin"), ends),
        "period": (("year", "period"), _periods(staged, scan, year)),
        "flow": (("side", "kind", "power"), _flows(staged, scan)),
        "product": (("product", "revision", "kind"), _products(staged, scan)),
    }


def earlier_countries(staged: Staging, scan: Scan, end: str) -> Iterator[tuple[str, int, int]]:
    """Each label that meant another country before some year, with that year and that country."""
    provider = scan.found.layout.provider
    for label in scan.counts.get(end, ()) if provider else ():
        cells = scan.cells_of(label)
        for year in years_of_change(cells, provider):
            if min(staged.years_seen, default=year) < year:
                place = provider_place(cells, provider, year - 1)
                yield label, year, place if isinstance(place, int) else staged.countries[place]


def _kind(staged: Staging, column: str, cells: list[str], is_stand_in: object = False) -> int:
    """The kind of the rows that have these cells."""
    if any(staged.options.drops(column, text) for text in cells):
        return UNWANTED
    return STAND_IN if is_stand_in else COUNTS


def _labels(scan: Scan, name: str) -> dict[str, list[str]]:
    """The cells of each label of one kind. A table without such columns has one, with none."""
    return {label: scan.cells_of(label) for label in scan.counts.get(name, ())} or {"": []}


def _by_role(found: Found, name: str, cells: list[str]) -> dict[str, str]:
    """The cells of a label of one kind, by the roles of their columns."""
    roles = [role for role in _LABELS[name].split() if role in found.roles]
    return dict(zip(roles, cells, strict=True))


def _ends(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    found, rows = scan.found, scan.counts["first"] + scan.counts.get("second", Counter())
    cells = {label: scan.cells_of(label) for label, _ in rows.most_common()}
    if found.layout.is_download:
        places = {label: provider_place(cells[label], found.layout.provider) for label in cells}
    else:
        known, notes = own_places([name for (name,) in cells.values()], staged.countries)
        places = {label: known[name] for label, (name,) in cells.items()}
        staged.remarks += notes
        if [""] in cells.values():
            _check_both_ends(scan)
    ends, twins = {}, Numbering()
    for label, place in places.items():
        if isinstance(place, int):
            country, name = place, next(filter(None, reversed(cells[label])), "unnamed")
            name = "World" if place == WORLD and found.layout.is_download else name
            staged.areas[name] = None
        else:
            country, name = staged.countries[place], place
        twin = twins[cells[label][0]] if found.layout.is_download else 0
        is_part = cells[label][0].partition(":")[0] in PARTS.get(found.layout.provider, ())
        is_part |= place == "GBR" and "northern ireland" in label.lower()
        ends[label] = country, _kind(staged, "country", [*cells[label], name], is_part), twin
    return ends


def _periods(staged: Staging, scan: Scan, year: int) -> Mapping[str, tuple[int, ...]]:
    found, labels, periods = scan.found, _labels(scan, "period"), {}
    for label, cells in labels.items():
        given = _by_role(found, "period", cells)
        text, month = given.get("year", ""), given.get("month", "")
        # Our own output has an empty year throughout if its source had none.
        undated = "year" not in found.roles or (len(labels) == 1 and numbers.is_blank(text))
        if (period := (year, "") if undated else period_of(text)) is None:
            where = found.place("year", text)
            raise InputError(f"{where}: {text[:60]!r} is not a year, such as 2002.")
        part = period[1] or (period_of(month) or (0, month.removesuffix(".0").lstrip("0")))[1]
        if part.isdigit() and found.heading("month") in ("quarter", "week"):
            part = found.heading("month")[0].upper() + part
        elif text.endswith("-52") and not found.layout.whole_year:
            part = "W52"
        periods[label] = period[0], part
    path = paths({part for _, part in periods.values()}, found.layout.whole_year)
    staged.years_seen |= {year for year, _ in periods.values()}
    return {
        label: (year, staged.periods[path[part]])
        for label, (year, part) in periods.items()
        if staged.options.years is None or year in staged.options.years
        if not (part and staged.options.drops("period", part) and part not in staged.options.drop)
    }


def _flows(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    """Whose report each row is, and in what unit. Quantities and balances are not read."""
    found, layout, flows, others = scan.found, scan.found.layout, {}, Counter[str]()
    names = [found.table.names[at] for at in scan.labels.get("flow", ())]
    n_words = len(found.roles.keys() & {"flow", "indicator"})
    labels, units = _labels(scan, "flow"), []
    words = {label: "".join(map(word_of, cells[:n_words])) for label, cells in labels.items()}
    kept = [x for x in labels if not any(map(staged.options.drops, names, labels[x]))]
    has_flows = any(side_of(words[label], layout.flows) is not None for label in kept)
    patterns = layout.flows if has_flows else {**layout.flows, **layout.fallback_flows}
    for label, cells in labels.items():
        word = words[label]
        side = side_of(word, patterns) if n_words else AGREED
        if side is not None:
            is_stand_in = layout.stand_ins and re.fullmatch(layout.stand_ins, word)
            kind = UNWANTED if label not in kept else STAND_IN if is_stand_in else COUNTS
            scale = cells[n_words] if "scale" in found.roles else ""
            flows[label] = side, kind, _power(staged, found, scale)
            if kind != UNWANTED:
                units.append(cells[len(cells) - len(found.unit_columns) :])
        elif re.match(_PARTS_OF_FLOWS, word) and n_words == 1:
            flows[label] = AGREED, PART_OF_FLOW, 0
        elif layout.is_download or re.match(_NO_FLOWS, word) or label not in kept:
            others[cells[n_words - 1]] += scan.counts["flow"][label]
        else:
            where, text = found.place("flow", cells[0]), cells[0]
            raise InputError(f"{where}: the flow {text[:60]!r} is unclear. Write import or export.")
    if others:
        staged.remarks.append(f"Passed over {count(others.total(), 'row')} of {some(others)}.")
    _check_units(staged, found, units)
    return flows


def _check_units(staged: Staging, found: Found, units: list[list[str]]) -> None:
    """Ask if the rows of all tables so far have several units. Each is a cell for each column."""
    names = [" ".join(filter(None, cells)) for cells in units]
    staged.units |= dict.fromkeys(filter(None, [*names, found.layout.currency]))
    if len({unit.casefold() for unit in staged.units}) < 2:
        return
    offers: dict[str, Any] = {}
    columns = {
        found.table.names[at]: sorted(set(cells))
        for at, cells in zip(found.unit_columns, zip(*units, strict=True), strict=False)
        if len(set(cells)) > 1
    }
    if columns:
        column, labels = min(columns.items(), key=lambda each: len(each[1]))
        for label in labels[:3]:
            offers[f"{label or 'no unit'} alone"] = staged.options.keeping_only(
                column, label, labels
            )
    raise ask(
        f"In {some(found.name for found in staged.tables)}, the figures are in "
        f"{len(staged.units)} units ({some(staged.units)}), which cannot be added or compared.",
        offers
        | {"all": "convert them to one unit, or delete a column that is about something else"},
    )


def _power(staged: Staging, found: Found, cell: str) -> int:
    """The power of ten that a row's figures count, given its cell in any column of scales."""
    if scale := staged.options.scale or found.layout.scale:
        return SCALES[scale]
    for name, power in SCALES.items():
        # Only the portal writes SCALE.ID. A SCALE of 6 also stands beside the API's dollars.
        if word_of(cell) == (str(power) if found.heading("scale") == "scaleid" else name):
            return power
    raise ask_for_scale(found, "does not say what its figures count")


def ask_for_scale(found: Found, doubt: str) -> InputError:
    """The question about a download whose figures may or may not be scaled."""
    return ask(
        f"{found.name} {doubt}.",
        {
            "dollars, as the API gives them": {"scale": "units"},
            "millions of dollars, as the portal does": {"scale": "millions"},
        },
    )


def _products(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    found, labels, products = scan.found, _labels(scan, "product"), {}
    default = found.layout.classification or classification_of(found.heading("product"))
    if found.heading("product") == "productid":  # the Atlas's own numbers, which do not nest
        default = FLAT
    if in_name := re.match(rf"BACI_HS({'|'.join(_HS_REVISIONS)})_", PurePath(found.name).name):
        default = f"H{_HS_REVISIONS.index(in_name[1])}"
    for label, cells in labels.items():
        given = _by_role(found, "product", cells)
        text, system = given.get("product", TOTAL), given.get("classification") or default
        if not text and len(labels) > 1:
            where = found.place("product", "")
            raise InputError(f"{where} names no product. Fill it in, or write TOTAL for a sum.")
        if found.layout.is_download:
            text = text.partition(":")[0].removesuffix(".0")
        classification = classification_of(system)
        code = code_of(text or TOTAL, classification, given.get("level", ""))
        kind = _kind(staged, "product", [code] if code == text else [text, code])
        if kind != UNWANTED and (code != TOTAL or classification.startswith("EBOPS")):
            staged.classifications.add(classification)
        revision = int(system[1]) if re.fullmatch("[HSB][0-9]", system) else 0
        products[label] = staged.products[code], revision, kind
    return products


def word_of(text: str) -> str:
    """A label as a layout spells it. SDMX files write 2:EXPORT, and pandas 2.0."""
    return key(text.partition(":")[0].removesuffix(".0"))


def _check_both_ends(scan: Scan) -> None:
    """Only a row of totals may lack a country."""
    ends = [at for end in ("first", "second") for at in scan.labels.get(end, ())]
    for line, cells in scan.found.rows():
        names = [cells[at] for at in ends]
        has_figure = any(cells[at] for at in scan.values.values())
        if has_figure and any(names) and not all(names) and not aggregates(["".join(names)]):
            raise InputError(
                f"{scan.found.table.sheet.place(line)} names only one of its two countries. Fill "
                "in the other, or delete the row. (pandas reads Namibia's NA as missing.)"
            )
