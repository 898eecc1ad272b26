"""From the staged rows to the table that users get, with its notes and its ledger."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some, span
from nxtrade.errors import InputError, LimitError
from nxtrade.io.flows import totals
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.flows.merging import merge
from nxtrade.io.flows.products import FLAT, HS, OVERLAPPING, REST, TOTAL, choose, digits_by_code
from nxtrade.io.flows.staging import ALL_REPORTS, NO_YEAR, PAIR, PROVIDER, Kind, Staging
from nxtrade.io.text.countries import PARTS, iso3

MAX_FLOWS = 40_000_000  # rows of the result, at 56 bytes each


def collect(staged: Staging) -> pd.DataFrame:
    """Filter and merge the staged rows, and give the result of `read_flows`."""
    options, read = staged.options, staged.one(f"SELECT coalesce(fsum({ALL_REPORTS}), 0) FROM rows")
    _check_years(staged)
    _keep_flows_between_countries(staged)
    totals.mark_total_codes(staged)
    classification = totals.classification(staged)
    digits = digits_by_code(staged.products, classification)
    if options.products is not None:
        _keep_products(staged, choose(staged.products, options.products, classification))
    query = merge(staged, digits, classification)
    labels = [
        _label(code, digits[code], rest, options.digits)
        for code in staged.products
        for rest in (False, True)
    ]
    flows, extent = _fetch(staged, query, labels)
    if classification not in ("", HS) and flows["product"].ne(TOTAL).any():
        # Without this column, codes are taken for HS.
        flows["classification"] = FLAT if classification in OVERLAPPING else classification

    kinds = some(dict.fromkeys(resolved.layout.name for resolved in staged.tables))
    notes = [f"Read {count(staged.n_rows, 'row')} of {staged.names()} ({kinds}): {extent}."]
    if dropped := staged.dropped():
        notes.append(f"Dropped {dropped}.")
    reading = " ".join(dict.fromkeys(resolved.in_words() for resolved in staged.tables))
    flows.attrs = {
        "notes": [*notes, reading, *dict.fromkeys(_notes(staged, flows))],
        "reading": reading,
        "layout": kinds if all(resolved.is_proved for resolved in staged.tables) else None,
        "ledger": staged.ledger(read, float(flows["value"].sum())),
    }
    return flows


def _check_years(staged: Staging) -> None:
    held, wanted = staged.years_seen - {NO_YEAR}, staged.options.years
    if held and NO_YEAR in staged.years_seen:
        raise InputError("Some of the tables have years and some have none. Add the column.")
    if wanted is not None and (absent := wanted - held):
        fact = f"There are no flows of {span(absent)}: the table holds {span(held) or 'no years'}."
        if absent == wanted:
            raise InputError(fact)
        staged.notes.append(fact)


def _keep_flows_between_countries(staged: Staging) -> None:
    staged.drop("empty values", f"coalesce({', '.join(VALUES)}) IS NULL")
    staged.drop("labels that were to be dropped", f"kind = {Kind.UNWANTED}")
    staged.drop("re-exports and other parts of flows", f"kind = {Kind.PART_OF_FLOW}")
    totals.check_world(staged)
    staged.drop(totals.AREAS, "least(exporter, importer) < 0")
    totals.drop_total_places(staged)
    if staged.drop("countries' trade with themselves", "exporter = importer"):
        totals.drop_total_places(staged)  # a total may leave that trade out
    if any(resolved.layout.provider in PARTS for resolved in staged.tables):
        _set_aside_parts_of_reporters(staged)
    if not staged.one("SELECT count(*) FROM rows"):
        fault = f"{staged.names()} has no flows between two countries"
        if not (left := staged.dropped()):
            raise InputError(" ".join([f"{fault}.", *staged.notes]))
        cure = " In place of World, download all countries." if "World" in staged.areas else ""
        raise InputError(f"{fault}, only {left}.{cure}")


def _set_aside_parts_of_reporters(staged: Staging) -> None:
    """Northern Ireland's report is not the United Kingdom's. It counts only for want of others."""
    is_part = f"kind = {Kind.PART_OF_REPORTER}"
    reported = f"SELECT ({PAIR}) FROM rows WHERE NOT {is_part} AND {ALL_REPORTS} > 0"
    staged.drop("reports of a part of a country", f"{is_part} AND ({PAIR}) IN ({reported})")
    if n_rows := staged.one(f"""UPDATE rows SET kind = {Kind.COUNTS}, value = {ALL_REPORTS},
        importer_reported = NULL, exporter_reported = NULL WHERE {is_part}"""):
        staged.notes.append(
            f"In {count(n_rows, 'row')}, the only figure is the report of a part of a country."
        )


def _keep_products(staged: Staging, codes: Sequence[str]) -> None:
    """Drop the other products. A row of 0 stays for each reporter and partner that would vanish."""
    numbers = [staged.products[code] for code in codes]
    chosen = f"product IN ({', '.join(map(str, numbers))})"
    for report in list(VALUES)[1:]:
        staged.execute(f"""INSERT INTO rows BY NAME
            SELECT DISTINCT year, pair[1] AS exporter, pair[2] AS importer, {numbers[0]} AS product,
                0 AS period, 0 AS revision, 0 AS file, {PROVIDER} AS source, 0 AS kind, 0 AS mask,
                0 AS detail, 0 AS code_id, 0 AS {report}
            FROM (
                SELECT year, min([exporter, importer]) AS pair FROM rows WHERE {report} IS NOT NULL
                GROUP BY GROUPING SETS ((year, exporter), (year, importer))
                HAVING NOT bool_or({chosen}))""")
    staged.drop("other products", f"NOT {chosen}")


def _label(code: str, code_digits: str, rest: bool, digits: int | None) -> str:
    """What a product, or what its total has beyond its parts, is called in the result."""
    if digits == 0:
        return TOTAL
    if digits is not None and len(code_digits) >= digits:
        return code_digits[:digits]
    if rest:
        return REST if code == TOTAL else f"{code} {REST}"
    return code


def _fetch(staged: Staging, query: str, labels: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """The flows in order, and their extent in words."""
    product_ranks, products = pd.factorize(np.array(labels, object), sort=True)
    country_ranks, countries = pd.factorize(np.array(list(staged.countries), object), sort=True)
    slot = "2 * product + rest::INT"  # the place in `labels`
    in_use = labels if staged.n_rests else labels[::2]
    if len(set(in_use)) < len(in_use):  # some products add up
        staged.register("ranks", enumerate(product_ranks), ["slot", "rank"])
        sums = ", ".join(f"fsum({name}) AS {name}" for name in VALUES)
        staged.execute(f"""CREATE TABLE sums AS SELECT {PAIR}, min(slot) AS slot, {sums}
            FROM ({query}) JOIN ranks ON slot = {slot} GROUP BY {PAIR}, rank""")
        query, slot = "FROM sums", "slot"
    counting = f"SELECT count(*) FROM ({query})"
    size = 2 * staged.n_rows  # at most, since a row may hold a flow each way
    if size > MAX_FLOWS and (size := staged.one(counting)) > MAX_FLOWS:
        raise LimitError(
            f"That makes {size:,} flows, and the limit is {MAX_FLOWS:,}. Choose years or "
            "products, or add products up with --digits 2 (digits=2 in Python)."
        )
    filled = ", ".join(f"coalesce({name}, 'NaN') AS {name}" for name in VALUES)
    query = f"SELECT {PAIR}, {slot} AS product, {filled} FROM ({query})"
    table = staged.database.execute(query).fetchnumpy()
    staged.database.close()  # its memory is needed now

    # numpy sorts small integers several times faster.
    for end in "exporter", "importer":
        table[end] = country_ranks.astype(np.min_scalar_type(len(countries)))[table[end]]
    table["product"] = product_ranks.astype(np.min_scalar_type(len(products)))[table["product"]]
    order = np.lexsort([table[name] for name in ("product", "importer", "exporter", "year")])
    extent = _extent(table, countries)
    for name in table:
        table[name] = table[name][order]
    for name, texts in ("exporter", countries), ("importer", countries), ("product", products):
        table[name] = pd.Series(texts, dtype=str).array.take(table[name])
    undated = NO_YEAR in staged.years_seen
    table["year"] = (
        pd.array([None] * len(order), "Int64") if undated else table["year"].astype(np.int64)
    )
    return pd.DataFrame(table, copy=False), extent


def _extent(table: dict[str, Any], countries: Any) -> str:
    used = {name: np.bincount(table[name]).nonzero()[0] for name in [*PAIR.split(", "), "product"]}
    names = set(countries[np.union1d(used["exporter"], used["importer"])]) - {""}
    facts = [
        f"{count(len(table['year']), 'flow')} among {count(len(names), 'country', 'countries')}"
    ]
    if len(used["product"]) > 1:
        facts.append(count(len(used["product"]), "product"))
    if NO_YEAR not in used["year"]:
        facts.append(span(used["year"].tolist()))
    return ", ".join(facts)


def _notes(staged: Staging, flows: pd.DataFrame) -> Iterator[str]:
    if staged.areas:
        names = (name.replace(", nes", " nes") for name in staged.areas)
        yield f"The totals and areas are {some(names, 8)}."
    for resolved in staged.tables:
        if staged.is_scaled(resolved):
            yield "Multiplied the values by their scale, such as thousands."
        elif resolved.is_download and (unit := next(iter(staged.units), "USD")) != "USD":
            yield f"The values are in {'euros' if unit == 'EUR' else unit}."
    are_downloads = {resolved.is_download for resolved in staged.tables}
    if len(are_downloads) > 1:
        yield "Your own table must have the downloads' currency and ISO3 codes."
    elif are_downloads == {True} and (
        named := [name for name in staged.countries if not iso3(name)]
    ):
        yield f"Kept by name, for want of a code: {some(named)}."
    if twice := (flows["importer_reported"].notna() & flows["exporter_reported"].notna()).sum():
        yield f"Both countries report {twice:,} of the flows; the two figures are never added."
    yield from staged.notes
