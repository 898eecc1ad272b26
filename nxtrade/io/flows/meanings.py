"""What each label of a table means. It has few, however many rows, so Python reads them."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.finding import Found
from nxtrade.io.flows.layouts import AGREED, CURRENCIES, QUANTITIES, SCALES, UNITS, VERSIONS
from nxtrade.io.flows.periods import paths, period_of
from nxtrade.io.flows.places import WORLD, own_places, provider_place
from nxtrade.io.flows.products import TOTAL, classification_of, code_of
from nxtrade.io.flows.scan import Scan
from nxtrade.io.flows.staging import COUNTS, PART_OF_FLOW, STAND_IN, UNWANTED, Numbering, Staging
from nxtrade.io.text import numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.countries import aggregates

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
    return known | _measures(found)


def meanings(staged: Staging, scan: Scan, year: int) -> dict[str, tuple[Any, Any]]:
    """For each kind of label, the names of the numbers that it stands for, and each one's."""
    ends = _ends(staged, scan)
    return {
        "first": (("country", "kind", "twin"), ends),
        "second": (("country", "kind", "twin"), ends),
        "period": (("year", "period"), _periods(staged, scan, year)),
        "flow": (("side", "kind", "power"), _flows(staged, scan)),
        "product": (("product", "revision", "kind"), _products(staged, scan)),
        "unit": (("kind",), _units(staged, scan)),
        "version": (("twin", "kind"), _versions(staged, scan)),
    }


def _kind(staged: Staging, cells: list[str], found: Found | None = None) -> int:
    """Whether the user left a label out, or the layout takes it for a stand-in."""
    labels = {*cells, *(text.partition("=")[2] for text in cells)} - {""}
    if not labels.isdisjoint(staged.options.drop or ()):
        return UNWANTED
    pattern = found and found.layout.stand_ins
    return STAND_IN if pattern and re.fullmatch(pattern, word_of(cells[0])) else COUNTS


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
        places = {label: provider_place(cells[label], found.layout) for label in cells}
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
        ends[label] = country, _kind(staged, [*cells[label], name], found), twin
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
    }


def _flows(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    """Whose report each row is. Quantities and balances are no flows, and are not read."""
    found, flows, others = scan.found, {}, Counter[str]()
    if "flow" not in found.roles:
        return {"": (AGREED, COUNTS, _power(staged, found, ""))}
    for label, cells in _labels(scan, "flow").items():
        scale = cells.pop() if "scale" in found.roles else ""
        word = "".join(map(word_of, cells))
        if (side := found.layout.side_of(word)) is not None:
            flows[label] = side, _kind(staged, cells, found), _power(staged, found, scale)
        elif re.match(_PARTS_OF_FLOWS, word) and len(cells) == 1:
            flows[label] = AGREED, PART_OF_FLOW, 0
        elif found.layout.is_download or re.match(_NO_FLOWS, word) or _kind(staged, cells):
            others[cells[-1]] += scan.counts["flow"][label]
        else:
            where, text = found.place("flow", cells[0]), cells[0]
            raise InputError(f"{where}: the flow {text[:60]!r} is unclear. Write import or export.")
    if others:
        staged.remarks.append(f"Passed over {count(others.total(), 'row')} of {some(others)}.")
    return flows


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
    default = found.layout.classification
    if not found.layout.is_download and "product" in found.roles:
        default = classification_of(found.heading("product"))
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
        kind = _kind(staged, [text, f"product={code}"])
        if kind != UNWANTED and (code != TOTAL or classification.startswith("EBOPS")):
            staged.classifications.add(classification)
        revision = int(system[1]) if re.fullmatch("[HSB][0-9]", system) else 0
        products[label] = staged.products[code], revision, kind
    return products


def _units(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    units = {label: scan.named_cells("unit", label) for label in _labels(scan, "unit")}
    kept = [cells for cells in units.values() if cells and _kind(staged, cells) != UNWANTED]
    names = [" ".join(each.partition("=")[2] for each in cells) for cells in kept]
    staged.units |= dict.fromkeys(filter(None, [*names, scan.found.layout.currency]))
    if len({unit.casefold() for unit in staged.units}) > 1:
        cures: dict[str, Any] = {}
        for name, cells in zip(names[:3], kept, strict=False):
            if others := {cell for each in kept for cell in each} - set(cells):
                cures[f"{name} alone"] = staged.options.dropping(*sorted(others))
        raise ask(
            f"In {some(found.name for found in staged.tables)}, the figures are in "
            f"{len(staged.units)} units ({some(staged.units)}), which cannot be added or compared.",
            {
                **cures,
                "all": "convert them to one unit, or delete a column that is about something else",
            },
        )
    return {label: (_kind(staged, cells),) for label, cells in units.items()}


def _versions(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    cells = {each: scan.named_cells("version", each) for each in _labels(scan, "version")}
    return {
        each: (staged.versions[tuple(cells[each])], _kind(staged, cells[each])) for each in cells
    }


def word_of(text: str) -> str:
    """A label as a layout spells it. SDMX files write 2:EXPORT, and pandas 2.0."""
    return key(text.partition(":")[0].removesuffix(".0"))


def _measures(found: Found) -> dict[str, list[int]]:
    """The columns of a user's table that say, by name or by content, what its figures are."""
    measures: dict[str, list[int]] = {"unit": [], "version": []}
    if found.layout.is_download:
        return measures
    names = {at: key(found.table.names[at]) for at in found.others}
    has_quantities = any(map(QUANTITIES.match, names.values()))
    has_own_currency = re.search("usd|eur", found.heading("value"))
    for at, name in names.items():
        words = set(map(key, found.sample(at)))
        if name in ("currency", "currencycode", "currencyname") or words & CURRENCIES:
            if not has_own_currency:
                measures["unit"].append(at)
        elif UNITS.fullmatch(name):
            if not (has_quantities and name.startswith("unit")):
                measures["unit"].append(at)
        elif VERSIONS.fullmatch(name) or words & {"export", "exports", "import", "imports"}:
            measures["version"].append(at)
    return measures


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
