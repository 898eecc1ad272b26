"""Adds the staged rows up into the table that users get, and words the notes."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some, span
from nxtrade.errors import InputError, LimitError
from nxtrade.io.flows.layouts import EXPORTER, IMPORTER, VALUES
from nxtrade.io.flows.merging import PAIR, are_nested, by_flow, merge
from nxtrade.io.flows.products import FLAT, LITERAL, REST, TOTAL, choose, digits_by_code
from nxtrade.io.flows.staging import NO_YEAR, Staging
from nxtrade.io.text.database import one

MOST_FLOWS = 40_000_000  # rows of the result, at 56 bytes each


def collect(staged: Staging, products: Any, digits: int | None) -> pd.DataFrame:
    database = staged.database
    staged.check_comparable()
    loops = one(database, "SELECT count(*) FROM rows WHERE exporter = importer AND value > 0")
    database.execute("DELETE FROM rows WHERE exporter = importer")
    dropped = list(_dropped(staged, loops))
    _check_left(staged, dropped)

    codes = list(staged.products)
    nesting = _nesting(staged)
    code_digits = digits_by_code(codes, nesting)
    attrs: dict[str, Any] = {"nesting": nesting} if nesting else {}
    if products is not None:
        attrs |= _coverage(staged)
        kept = [staged.products[code] for code in choose(codes, products, nesting)]
        database.execute(f"DELETE FROM rows WHERE product NOT IN ({', '.join(map(str, kept))})")
    said = list(merge(staged, code_digits))
    dropped += [each for each in said if not each.startswith("+")]
    labels = [_label(code, code_digits[code], rest, digits) for code in codes for rest in (0, 1)]
    flows = _fetch(staged, labels)

    notes = [_read(staged, flows), *([f"Dropped {'; '.join(dropped)}."] if dropped else [])]
    notes += [each[1:] for each in said if each.startswith("+")]
    flows.attrs = attrs | {"notes": [*notes, *dict.fromkeys(_remarks(staged, flows))]}
    return flows


def _nesting(staged: Staging) -> str | None:
    """How the product codes cover one another, or None where the codes themselves show it."""
    if any(not system.startswith("H") for system in staged.classifications):
        return LITERAL
    issued = all(scan.found.layout.dollars for scan in staged.tables)
    if issued or are_nested(staged, digits_by_code(staged.products)):
        return None
    staged.remarks.append("Took each product code for a product of its own, and none for a total.")
    return FLAT


def _label(code: str, code_digits: str, rest: int, digits: int | None) -> str:
    """What a product, or what its total has beyond its parts, is called in the result."""
    if digits == 0:
        return TOTAL
    if digits is not None and len(code_digits) >= digits:
        return code_digits[:digits]
    return code if not rest else REST if code == TOTAL else f"{code} {REST}"


def _fetch(staged: Staging, labels: Sequence[str]) -> pd.DataFrame:
    database = staged.database
    product_ranks, products = pd.factorize(np.array(labels, object), sort=True)
    country_ranks, countries = pd.factorize(np.array(list(staged.countries), object), sort=True)
    database.register("ranks", pd.DataFrame({"slot": range(len(labels)), "rank": product_ranks}))
    sums = ", ".join(f"fsum({name}) AS {name}" for name in VALUES)
    size = one(
        database,
        f"""
        CREATE TABLE result AS SELECT {PAIR}, rank::INT AS product, {sums}
        FROM ({by_flow(database)}) JOIN ranks ON slot = 2 * product + rest::INT
        GROUP BY {PAIR}, rank""",
    )
    if size > MOST_FLOWS:
        raise LimitError(
            f"That makes {size:,} flows, and the limit is {MOST_FLOWS:,}. Choose years or "
            "products, or add products up with --digits 2 (digits=2 in Python)."
        )
    filled = ", ".join(f"coalesce({name}, 'NaN') AS {name}" for name in VALUES)
    table = database.execute(f"SELECT {PAIR}, product, {filled} FROM result").fetchnumpy()
    database.close()  # its memory is needed now

    for end in "exporter", "importer":
        table[end] = country_ranks.astype(np.int32)[table[end]]
    order = np.lexsort([table[name] for name in ("product", "importer", "exporter", "year")])
    for name in table:
        table[name] = table[name][order]
    for name, texts in ("exporter", countries), ("importer", countries), ("product", products):
        table[name] = pd.Series(texts, dtype=str).array.take(table[name])
    undated = NO_YEAR in staged.years_seen
    table["year"] = pd.array([None] * size, "Int64") if undated else table["year"].astype(np.int64)
    return pd.DataFrame(table, copy=False)


def _coverage(staged: Staging) -> dict[str, Any]:
    """Who appears and who reports in each year, before a choice of products hides it."""
    names, years = list(staged.countries), dict[int | None, dict[str, bool]]()
    for year, country, reports in staged.database.execute(f"""
        SELECT year, country, bool_or(reports) FROM (
            SELECT year, exporter AS country, side = {EXPORTER} AS reports FROM rows UNION ALL
            SELECT year, importer, side = {IMPORTER} FROM rows
        ) GROUP BY ALL ORDER BY ALL""").fetchall():
        years.setdefault(year or None, {})[names[country]] = reports
    reported = {year: each for year, each in years.items() if any(each.values())}
    return {"reports": reported} if reported else {}


def _dropped(staged: Staging, loops: int) -> Iterator[str]:
    if areas := staged.areas:
        names = some((name.replace(", nes", " nes") for name, _ in areas.most_common()), 4)
        yield f"{count(areas.total(), 'row')} for totals and areas that are no country ({names})"
    if kinds := staged.other_flows:
        yield (
            f"{count(kinds.total(), 'row')} of re-exports and other parts of imports and exports "
            f"(flow {some(kinds)})"
        )
    if loops:
        yield f"{count(loops, 'figure')} for a country's trade with itself"
    if staged.n_blank:
        yield f"{count(staged.n_blank, 'row')} without a value"


def _check_left(staged: Staging, dropped: list[str]) -> None:
    held = staged.years_seen - {NO_YEAR}
    if staged.years is not None and (absent := set(staged.years) - held):
        fact = f"There are no flows of {span(absent)}: the table holds {span(held) or 'no years'}."
        if len(absent) == len(staged.years):
            raise InputError(fact)
        staged.remarks.append(fact)
    if not one(staged.database, "SELECT count(*) FROM rows"):
        cure = " Download it again, with all partners." if "World" in staged.areas else ""
        raise InputError(
            f"{_names(staged)} has no flows between two countries, only {'; '.join(dropped)}.{cure}"
        )


def _read(staged: Staging, flows: pd.DataFrame) -> str:
    kinds = some(dict.fromkeys(scan.found.layout.name for scan in staged.tables))
    countries = {*flows["exporter"].unique(), *flows["importer"].unique()}
    facts = [f"{count(len(flows), 'flow')} among {count(len(countries), 'country', 'countries')}"]
    if (products := flows["product"].nunique()) > 1:
        facts.append(count(products, "product"))
    if NO_YEAR not in staged.years_seen:
        facts.append(span(flows["year"].unique().tolist()))
    return f"Read {count(staged.n_rows, 'row')} of {_names(staged)} ({kinds}): {', '.join(facts)}."


def _remarks(staged: Staging, flows: pd.DataFrame) -> Iterator[str]:
    for scan in staged.tables:
        names = scan.found.table.names
        others = some(filter(None, (names[at] for at in scan.parts)))
        if others and "value" in scan.values and not scan.found.layout.dollars:
            yield f"Took the values from {names[scan.values['value']]}, and left out {others}."
    if any(scan.found.layout.dollars == 1000 for scan in staged.tables):
        yield "Turned thousands of dollars into dollars."
    if len({bool(scan.found.layout.dollars) for scan in staged.tables}) > 1:
        yield "The downloads are in dollars and ISO3 codes; your own table must be, too."
    if (parts := len(staged.months) - 1) > 0:
        yield f"Added months or other periods up into years; the rows name {parts:,} of them."
    if twice := (flows["importer_reported"].notna() & flows["exporter_reported"].notna()).sum():
        yield f"Both countries report {twice:,} of the flows; the two figures are never added."
    yield from staged.remarks


def _names(staged: Staging) -> str:
    return some((PurePath(scan.found.table.sheet.name).name for scan in staged.tables), 3)
