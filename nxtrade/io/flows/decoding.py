"""Decodes a table's labels of countries, periods, flows and products into numbers.

A table has few distinct labels, however many rows it has, so this is done in Python.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import Any
from unicodedata import normalize

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.detect_layout import ResolvedLayout
from nxtrade.io.flows.layouts import AGREED, SCALES, side_of
from nxtrade.io.flows.periods import paths, period_of
from nxtrade.io.flows.products import FLAT, TOTAL, classification_of, code_of
from nxtrade.io.flows.scan import Scan
from nxtrade.io.flows.staging import Kind, Numbering, Staging
from nxtrade.io.text import countries
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.countries import AREA, WORLD
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.numbers import BLANKS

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

_SUBTOTAL = re.compile("(?i)(?<!grand)(?<!world)(sub| )total$")  # such as "Asia total"


def columns_of_labels(resolved: ResolvedLayout) -> dict[str, list[int]]:
    """The columns that make up each kind of label."""
    known = {name: resolved.columns(*roles.split()) for name, roles in _LABELS.items()}
    return known | {"flow": known["flow"] + resolved.unit_columns}


def decode_labels(staged: Staging, scan: Scan, year: int) -> dict[str, tuple[Any, Any]]:
    """For each kind of label, the names of its decoded fields, and their values by label.

    "first" and "second" are the two columns of countries, whatever their roles.
    """
    ends = _ends(staged, scan)
    reporters = {
        label: (country, Kind.PART_OF_REPORTER if kind == Kind.SECOND_BEST else kind, code_id)
        for label, (country, kind, code_id) in ends.items()
    }
    return {
        "first": (("country", "kind", "code_id"), reporters),
        "second": (("country", "kind", "code_id"), ends),
        "period": (("year", "period"), _periods(staged, scan, year)),
        "flow": (("side", "kind", "power"), _flows(staged, scan)),
        "product": (("product", "revision", "kind"), _products(staged, scan)),
    }


def earlier_countries(staged: Staging, scan: Scan, end: str) -> Iterator[tuple[str, int, int]]:
    """Each label that meant another country before some year, with that year and that country."""
    provider = scan.resolved.layout.provider
    for label in scan.counts.get(end, ()) if provider else ():
        cells = scan.cells_of(label)
        for year in countries.years_of_change(cells, provider):
            if min(staged.years_seen, default=year) < year:
                place = countries.provider_place(cells, provider, year - 1)
                yield label, year, place if isinstance(place, int) else staged.countries[place]


def _kind(staged: Staging, column: str, cells: list[str], is_second_best: object = False) -> Kind:
    """The kind of the rows that have these cells."""
    if any(staged.options.drop.has(column, text) for text in cells):
        return Kind.UNWANTED
    return Kind.SECOND_BEST if is_second_best else Kind.COUNTS


def _labels(scan: Scan, name: str) -> dict[str, list[str]]:
    """The cells of each label of one kind. A table without such columns has one, with none."""
    return {label: scan.cells_of(label) for label in scan.counts.get(name, ())} or {"": []}


def _by_role(resolved: ResolvedLayout, name: str, cells: list[str]) -> dict[str, str]:
    """The cells of a label of one kind, by the roles of their columns."""
    roles = [role for role in _LABELS[name].split() if role in resolved.roles]
    return dict(zip(roles, cells, strict=True))


def _ends(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    """The number of each label's country, or WORLD or AREA; its kind; and its code's number."""
    resolved, rows = scan.resolved, scan.counts["first"] + scan.counts.get("second", Counter())
    cells = {label: scan.cells_of(label) for label, _ in rows.most_common()}
    if resolved.is_download:
        places = {
            label: countries.provider_place(cells[label], resolved.layout.provider)
            for label in cells
        }
    else:
        known, notes = _decode_own_places([name for (name,) in cells.values()], staged.countries)
        places = {label: known[name] for label, (name,) in cells.items()}
        staged.notes += notes
        if [""] in cells.values():
            _check_both_ends(scan)
    ends, code_ids = {}, Numbering()
    for label, place in places.items():
        if isinstance(place, int):
            country, name = place, next(filter(None, reversed(cells[label])), "unnamed")
            name = "World" if place == WORLD and resolved.is_download else name
            staged.areas[name] = None
        else:
            name = normalize("NFC", place)  # some programs write é as two characters
            country = staged.countries[name]
        code_id = code_ids[cells[label][0]] if resolved.is_download else 0
        is_part = cells[label][0].partition(":")[0] in countries.PARTS.get(
            resolved.layout.provider, ()
        )
        is_part |= place == "GBR" and "northern ireland" in label.lower()
        ends[label] = country, _kind(staged, "", [*cells[label], name], is_part), code_id
    return ends


def _periods(staged: Staging, scan: Scan, year: int) -> Mapping[str, tuple[int, ...]]:
    """The year and the period of each label. Years that the user did not choose are left out."""
    resolved, labels, periods = scan.resolved, _labels(scan, "period"), {}
    for label, cells in labels.items():
        by_role = _by_role(resolved, "period", cells)
        text, month = by_role.get("year", ""), by_role.get("month", "")
        # Our own output has an empty year throughout if its source had none.
        undated = "year" not in resolved.roles or (len(labels) == 1 and text.lower() in BLANKS)
        if (period := (year, "") if undated else period_of(text)) is None:
            where = resolved.place("year", text)
            raise InputError(f"{where}: {text[:60]!r} is not a year, such as 2002.")
        part = period[1] or (period_of(month) or (0, month.removesuffix(".0").lstrip("0")))[1]
        if part.isdigit() and resolved.heading("month") in ("quarter", "week"):
            part = resolved.heading("month")[0].upper() + part
        elif text.endswith("-52") and not resolved.layout.whole_year:
            part = "W52"
        periods[label] = period[0], part
    path = paths({part for _, part in periods.values()}, resolved.layout.whole_year)
    staged.years_seen |= {year for year, _ in periods.values()}
    return {
        label: (year, staged.periods[path[part]])
        for label, (year, part) in periods.items()
        if staged.options.years is None or year in staged.options.years
        if not (
            part and staged.options.drop.has("period", part) and part not in staged.options.drop
        )
    }


def _flows(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    """Whose report each row is, and in what unit. Quantities and balances are not read."""
    resolved, layout, flows, others = scan.resolved, scan.resolved.layout, {}, Counter[str]()
    names = [resolved.headers[at] for at in scan.labels.get("flow", ())]
    n_words = len(resolved.columns("flow", "indicator"))
    labels, units = _labels(scan, "flow"), []
    words = {label: "".join(map(word_of, cells[:n_words])) for label, cells in labels.items()}
    kept = [x for x in labels if not any(map(staged.options.drop.has, names, labels[x]))]
    has_flows = any(side_of(words[label], layout.flows) is not None for label in kept)
    patterns = layout.flows if has_flows else layout.fallback_flows or layout.flows
    for label, cells in labels.items():
        word = words[label]
        side = side_of(word, patterns) if n_words else AGREED
        if side is not None:
            is_second_best = layout.second_best and re.fullmatch(layout.second_best, word)
            kind = (
                Kind.UNWANTED
                if label not in kept
                else Kind.SECOND_BEST
                if is_second_best
                else Kind.COUNTS
            )
            scale = cells[n_words] if "scale" in resolved.roles else ""
            flows[label] = side, kind, _power(staged, resolved, scale)
            if kind != Kind.UNWANTED:
                units.append(cells[len(cells) - len(resolved.unit_columns) :])
        elif re.match(_PARTS_OF_FLOWS, word) and n_words == 1:
            flows[label] = AGREED, Kind.PART_OF_FLOW, 0
        elif resolved.is_download or re.match(_NO_FLOWS, word) or label not in kept:
            others[cells[n_words - 1]] += scan.counts["flow"][label]
        else:
            where, text = resolved.place("flow", cells[0]), cells[0]
            raise InputError(f"{where}: the flow {text[:60]!r} is unclear. Write import or export.")
    if others:
        staged.notes.append(f"Passed over {count(others.total(), 'row')} of {some(others)}.")
    _check_units(staged, resolved, units)
    return flows


def _check_units(staged: Staging, resolved: ResolvedLayout, units: list[list[str]]) -> None:
    """Ask if the rows of all tables so far have several units. Each is a cell for each column."""
    names = [" ".join(filter(None, cells)) for cells in units]
    staged.units |= dict.fromkeys(filter(None, [*names, resolved.layout.currency]))
    if len({unit.casefold() for unit in staged.units}) < 2:
        return
    cells = dict(zip(resolved.unit_columns, map(set, zip(*units, strict=True)), strict=False))
    varying = [(len(labels), at) for at, labels in cells.items() if len(labels) > 1]
    offers: dict[str, Any] = {}
    if varying:
        column, labels = resolved.headers[at := min(varying)[1]], sorted(cells[at])
        for unit in labels[:3]:
            offers[f"{unit or 'no unit'} alone"] = staged.options.drop.all_but(column, unit, labels)
    raise ask(
        f"In {some(resolved.name for resolved in staged.tables)}, the figures are in "
        f"{len(staged.units)} units ({some(staged.units)}), which cannot be added or compared.",
        offers
        | {"all": "convert them to one unit, or delete a column that is about something else"},
    )


def _power(staged: Staging, resolved: ResolvedLayout, cell: str) -> int:
    """The power of ten that a row's figures count, given its cell in any column of scales."""
    if scale := staged.options.scale or resolved.layout.scale:
        return SCALES[scale]
    for name, power in SCALES.items():
        # Only the portal writes SCALE.ID. A SCALE of 6 also stands beside the API's dollars.
        if word_of(cell) == (str(power) if resolved.heading("scale") == "scaleid" else name):
            return power
    raise ask_for_scale(resolved, "does not say what its figures count")


def ask_for_scale(resolved: ResolvedLayout, ambiguity: str) -> InputError:
    """The question about a download whose figures may or may not be scaled."""
    return ask(
        f"{resolved.name} {ambiguity}.",
        {
            "dollars, as the API gives them": {"scale": "units"},
            "millions of dollars, as the portal does": {"scale": "millions"},
        },
    )


def _products(staged: Staging, scan: Scan) -> Mapping[str, tuple[int, ...]]:
    """The number of each label's product, the revision of its code, and its kind."""
    resolved, labels, products = scan.resolved, _labels(scan, "product"), {}
    default = resolved.layout.classification or classification_of(resolved.heading("product"))
    if resolved.heading("product") == "productid":  # the Atlas's own numbers, which do not nest
        default = FLAT
    if in_name := re.match(rf"BACI_HS({'|'.join(_HS_REVISIONS)})_", PurePath(resolved.name).name):
        default = f"H{_HS_REVISIONS.index(in_name[1])}"
    for label, cells in labels.items():
        by_role = _by_role(resolved, "product", cells)
        text, system = by_role.get("product", TOTAL), by_role.get("classification") or default
        if not text and len(labels) > 1:
            where = resolved.place("product", "")
            raise InputError(f"{where} names no product. Fill it in, or write TOTAL for a sum.")
        if resolved.is_download:
            text = text.partition(":")[0].removesuffix(".0")
        classification = classification_of(system)
        code = code_of(text or TOTAL, classification, by_role.get("level", ""))
        is_named = text and text in staged.options.drop
        kind = Kind.UNWANTED if is_named else _kind(staged, "product", [code])
        if kind != Kind.UNWANTED and (code != TOTAL or classification.startswith("EBOPS")):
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
    for line, cells in scan.resolved.rows():
        names = [cells[at] for at in ends]
        has_figure = any(cells[at] for at in scan.values.values())
        if (
            has_figure
            and any(names)
            and not all(names)
            and not countries.aggregates(["".join(names)])
        ):
            raise InputError(
                f"{scan.resolved.table.sheet.place(line)} names only one of its two countries. "
                "Fill in the other, or delete the row. (pandas reads Namibia's NA as missing.)"
            )


def _decode_own_places(
    labels: Collection[str], known: Collection[str]
) -> tuple[dict[str, str | int], list[str]]:
    """The place for each label of a user's table, spelled as those already `known`, and notes."""
    of_countries = countries.are_countries(
        [label for label in labels if not countries.is_world(label)]
    )
    spelled, notes = one_spelling([*known, *labels], of_countries)
    sums = countries.aggregates(set(labels))
    if not of_countries:  # "all" may be a word among words, and Total SA a firm
        sums = {label for label in sums if not re.fullmatch("all|sum|world|Total [A-Z].*", label)}
    places: dict[str, str | int] = {label: spelled[label] for label in labels}
    for label in sums:
        places[label] = WORLD if countries.is_world(label) and not _SUBTOTAL.search(label) else AREA
    return places | {"": AREA}, notes
