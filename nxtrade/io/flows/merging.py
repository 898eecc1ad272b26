"""Makes every dollar in the table `rows` count once.

Each step looks first whether it has work to do, because most tables need none of them.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import AGREED, VALUES
from nxtrade.io.flows.products import ancestors
from nxtrade.io.flows.staging import PROVIDER, Staging
from nxtrade.io.text.database import one

PAIR = "year, exporter, importer"
FLOW = f"{PAIR}, side, product"
_SAME_PAIR = "a.year = b.year AND a.exporter = b.exporter AND a.importer = b.importer"
_ROUNDING = 1e-4  # a total and the sum of its parts may differ by this share of it


def merge(staged: Staging, digits: dict[str, str]) -> Iterator[str]:
    """Leave one row for each flow and side, and say what was dropped.

    The view `once` holds the result. Its `rest` marks what a total has beyond its parts, and
    `usable` is false where a better report covers the same goods under another code.
    """
    database = staged.database
    chapters = [digits[code][:2] or code for code in staged.products]
    database.register("chapters", _numbered(chapter=pd.factorize(pd.Index(chapters))[0]))
    if one(database, "SELECT min(revision) < max(revision) FROM rows"):
        yield from _keep(
            database,
            f"""SELECT rows.* FROM rows JOIN chapters USING (product)
            QUALIFY revision = max(revision) OVER (PARTITION BY {PAIR}, side, chapter)""",
            "in an older revision of the product codes",
        )
    if one(database, f"SELECT count(DISTINCT hash({FLOW})) < count(*) FROM rows"):
        yield from _merge_repeats(staged)
    if _define_family(staged, digits):
        yield from _merge_levels(database)
    else:
        database.execute("CREATE VIEW once AS SELECT *, false AS rest, true AS usable FROM rows")


def are_nested(staged: Staging, digits: dict[str, str]) -> bool:
    """False if many a code has more trade than one that seems to cover it, as 156 and 15 may."""
    if not _define_family(staged, {code: number for code, number in digits.items() if number}):
        return True
    query = f"""
        WITH largest AS (SELECT {FLOW}, max(value) AS value FROM rows GROUP BY ALL)
        SELECT coalesce(avg((a.value > 1.1 * b.value)::INT), 0) < 0.1
        FROM largest a JOIN family ON a.product = part
        JOIN largest b ON {_SAME_PAIR} AND a.side = b.side AND b.product = whole"""
    return one(staged.database, query)


def _merge_repeats(staged: Staging) -> Iterator[str]:
    database, period = staged.database, f"{FLOW}, month"
    _check_told_apart(staged, period)
    _check_shipments(staged, period)
    # The later file may be a revised one. Within a file, the largest figure is the total.
    yield from _keep(
        database,
        f"""SELECT {period}, source, mask, max((file, value))[2] AS value
        FROM rows GROUP BY {period}, source, mask, detail""",
        "of repeats (where downloads differ, the last file counts)",
    )
    yield from _keep(
        database,
        f"""FROM rows QUALIFY (bit_count(mask), mask)
            = min((bit_count(mask), mask)) OVER (PARTITION BY {period}, source)""",
        "of breakdowns beside their totals, as by mode of transport",
    )
    if added := _replace(
        database, f"SELECT {period}, source, fsum(value) AS value FROM rows GROUP BY ALL"
    ):
        if staged.measures:
            raise InputError(
                f"Rows of one flow in {staged.measures[0]}, so they cannot be added. Keep the rows "
                "of one kind or, if they are of different products, name --columns product=..."
            )
        names = {scan.found.table.names[at]: 0 for scan in staged.tables for at in scan.parts}
        differ = f", which differ in {some(names)}" if names else ""
        yield f"+Added {count(added, 'row')} to others of the same flow{differ}."
    _check_agreement(staged, period)
    yield from _keep(
        database,
        f"SELECT {period}, max(value) AS value FROM rows GROUP BY ALL",
        "found in another file too",
    )
    yield from _keep(
        database,
        f"""FROM rows WINDOW flow AS (PARTITION BY {FLOW})
        QUALIFY sign(month) = if(bool_or(month = 0) OVER flow, 0, sign(max(month) OVER flow))""",
        "of months or quarters that other periods cover",
    )
    _replace(database, f"SELECT {FLOW}, fsum(value) AS value FROM rows GROUP BY ALL")


def _check_told_apart(staged: Staging, period: str) -> None:
    """Rows of a download that look alike are repeats, or a total and ways to break it down."""
    for exporter, importer, low, high, file in staged.database.execute(f"""
        SELECT exporter, importer, min(value), max(value), file
        FROM rows WHERE source = {PROVIDER} AND value > 0 GROUP BY {period}, file, mask, detail
        HAVING count(*) > 1 AND abs(sum(value) / max(value)
            - greatest(2, round(sum(value) / max(value)))) > {_ROUNDING}
        ORDER BY ALL LIMIT 1""").fetchall():
        names = list(staged.countries)
        raise InputError(
            f"{staged.tables[file].found.table.sheet.name} gives the flow from {names[exporter]} "
            f"to {names[importer]} as {low:,.12g} and as {high:,.12g}, and no known column tells "
            "the rows apart. Read the downloads as they came, with all columns, each in its file."
        )


def _check_shipments(staged: Staging, period: str) -> None:
    """Where rows of one flow add up, two equal ones may be a repeat or two shipments."""
    for exporter, importer, value, file in staged.database.execute(f"""
        SELECT exporter, importer, min(value), file FROM rows
        WHERE value > 0 AND file IN (
            SELECT file FROM rows WHERE source <> {PROVIDER} AND value > 0 AND mask = 0
            GROUP BY {period}, file HAVING min(value) < max(value))
        GROUP BY {period}, file, mask, detail HAVING count(*) > 1
        ORDER BY ALL LIMIT 1""").fetchall():
        names = list(staged.countries)
        raise InputError(
            f"{staged.tables[file].found.table.sheet.name} has several rows for some flows, and "
            f"lists {value:,.12g} from {names[exporter]} to {names[importer]} more than once. "
            "Delete the repeat or, if these are shipments, number the rows in a column 'id'."
        )


def _check_agreement(staged: Staging, period: str) -> None:
    clashes = staged.database.execute(f"""
        SELECT exporter, importer, min(value), max(value), min(source), max(source)
        FROM rows GROUP BY {period} HAVING max(value) > min(value) * (1 + {_ROUNDING})
        ORDER BY ALL LIMIT 1""").fetchall()
    for clash in clashes:
        exporter, importer = (list(staged.countries)[end] for end in clash[:2])
        names = [
            staged.tables[n].found.table.sheet.name if n >= 0 else "a download" for n in clash[4:]
        ]
        raise InputError(
            f"{' and '.join(names)} give different values for the flow from {exporter} to "
            f"{importer}: {clash[2]:,.12g} and {clash[3]:,.12g}. If they are of different years or "
            "products, add a column that says so; otherwise read one of them."
        )


def _define_family(staged: Staging, digits: dict[str, str]) -> bool:
    """Make the table `family`, if some product covers another."""
    number = staged.products
    family = [(number[part], number[whole], depth) for part, whole, depth in ancestors(digits)]
    if family:
        staged.database.register("family", pd.DataFrame(family, columns=["part", "whole", "depth"]))
    return bool(family)


def _merge_levels(database: Any) -> Iterator[str]:
    """Keep the finest products, and of each total only what they leave unexplained."""
    database.execute(f"""
        CREATE TABLE parts AS SELECT {PAIR}, side, whole AS product, fsum(value) AS parts FROM (
            SELECT a.year, a.exporter, a.importer, a.side, a.value, arg_max(whole, depth) AS whole
            FROM rows a JOIN family ON a.product = part
            JOIN rows b ON {_SAME_PAIR} AND a.side = b.side AND b.product = whole
            GROUP BY a.year, a.exporter, a.importer, a.side, a.product, a.value
        ) GROUP BY ALL;

        CREATE TABLE covered AS
        SELECT a.year, a.exporter, a.importer, a.side, a.product FROM rows a
        JOIN family ON a.product = part
        JOIN rows b ON {_SAME_PAIR} AND b.side < a.side AND b.product = whole
        UNION
        SELECT a.year, a.exporter, a.importer, a.side, a.product FROM rows a
        JOIN family ON a.product = whole
        JOIN rows b ON {_SAME_PAIR} AND b.side < a.side AND b.product = part
        ANTI JOIN rows c ON (c.year = a.year AND c.exporter = a.exporter
            AND c.importer = a.importer AND c.side = a.side AND c.product = part);

        CREATE VIEW once AS
        SELECT {FLOW}, value - coalesce(parts, 0) AS value, parts IS NOT NULL AS rest,
            covered.side IS NULL AS usable
        FROM rows LEFT JOIN parts USING ({FLOW}) LEFT JOIN covered USING ({FLOW})
        WHERE parts IS NULL OR rows.value - parts > {_ROUNDING} * rows.value
    """)
    if totals := one(database, "SELECT count(*) FROM parts"):
        yield f"{count(totals, 'total')} beside their products"
    if rests := one(database, "SELECT count(*) FROM once WHERE rest"):
        yield (
            f"+In {count(rests, 'case')} the products fall short of their total. The difference "
            "is kept as the product 'rest' or, for a chapter such as 09, '09 rest'."
        )


def by_flow(database: Any) -> str:
    """SQL for one row a flow, with the best report as its value, and each side's beside it."""
    reports = list(VALUES.items())[1:]
    if one(database, "SELECT min(side) = max(side) FROM rows"):
        columns = [f"if(side = {side}, value, NULL) AS {name}" for name, side in reports]
        return f"SELECT {PAIR}, product, rest, value, {', '.join(columns)} FROM once"
    columns = [f"max(once.value) FILTER (side = {side}) AS {name}" for name, side in reports]
    given = f"usable AND (once.value > 0 OR side = {AGREED})"  # people fill gaps with 0
    return f"""
        SELECT {PAIR}, product, rest,
            coalesce(arg_min(once.value, side) FILTER ({given}), 0) AS value, {", ".join(columns)}
        FROM once GROUP BY {PAIR}, product, rest"""


def _keep(database: Any, query: str, why: str) -> Iterator[str]:
    if dropped := _replace(database, query):
        yield f"{count(dropped, 'row')} {why}"


def _replace(database: Any, query: str) -> int:
    """Put the query's result in place of `rows`, and give the number of rows lost."""
    before = one(database, "SELECT count(*) FROM rows")
    return before - one(database, f"CREATE OR REPLACE TABLE rows AS {query}")


def _numbered(**columns: Any) -> pd.DataFrame:
    return pd.DataFrame(columns).rename_axis("product").reset_index()
