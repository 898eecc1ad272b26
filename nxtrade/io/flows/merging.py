"""Merges the rows of each flow into one figure for each report, so every dollar counts once.

Rows may repeat a flow in another file, breakdown, period, revision or level of product codes.
"""

import re
from collections.abc import Mapping
from typing import Any

from nxtrade._utils.phrases import count, some
from nxtrade.io.flows.layouts import AGREED, BREAKDOWNS, EXPORTER, IMPORTER
from nxtrade.io.flows.periods import months_in
from nxtrade.io.flows.products import FLAT, HS, OVERLAPPING, TOTAL, ancestors
from nxtrade.io.flows.scan import other_cell
from nxtrade.io.flows.staging import (
    ALL_REPORTS,
    FIGURE,
    FLOW,
    PAIR,
    PROVIDER,
    REPORT,
    ROUNDING,
    ROW,
    SPLIT,
    Ledger,
    Staging,
)
from nxtrade.io.flows.totals import (
    EXCEED,
    FIGURES,
    ask_about_excess,
    define_hierarchy,
    define_wholes,
    find_hidden_total,
)
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.database import first_row, literal, one, register

SECOND_REPORTS = "second reports of a flow"
_BREAKDOWNS = "breakdowns beside their totals"
_MAX_BITS = 2**26

_WITS_GROUPS = re.compile(
    r"(?P<sections>\d\d-\d\d_.*)|(?P<stages>UNCTAD-SoP.)"
    "|AgrRaw|Chemical|Food|Fuels|manuf|OresMtls|Textiles|Transp"
)


def merge(staged: Staging, ledger: Ledger, digits: Mapping[str, str], classification: str) -> str:
    """SQL for one row for each flow: PAIR, `product`, VALUES and `rest`.

    `rest` marks what a total has beyond its listed parts.
    """
    database = staged.database
    schemes = [_scheme_of(code, classification) for code in staged.products]
    overlap = len(set(schemes) - {""}) > 1
    mixed = f"""SELECT min(revision) < max(revision) OR max(period) > 0
        OR {_count_flows(staged)} < count(*) FROM rows"""
    if not (overlap or ancestors(digits) or one(database, mixed)):  # as in most large tables
        best = "coalesce(value, nullif(importer_reported, 0), exporter_reported, 0)"
        seconds = f"SELECT fsum({ALL_REPORTS} - {best}) FROM rows"
        ledger.enter(SECOND_REPORTS, one(database, seconds))
        return f"SELECT * REPLACE ({best} AS value), false AS rest FROM rows"

    # A stored table would get new rowids at each checkpoint.
    database.execute(f"CREATE TEMP TABLE figures AS {FIGURES}; DROP TABLE rows")
    ledger.drop_beside(
        "second-best figures, such as net beside gross",
        f"kind > min(kind) FILTER (value > 0) OVER (PARTITION BY {FIGURE})",
    )
    if one(database, "SELECT min(revision) < max(revision) FROM figures"):
        _keep_newest_revision(staged, ledger, digits)
    if one(database, f"SELECT count(DISTINCT hash({FIGURE})) < count(*) FROM figures"):
        _drop_repeats(staged, ledger)
        _add_breakdowns(staged, ledger)
        _join_sources(staged, ledger)
    if len(staged.periods) > 1:
        _add_periods(staged, ledger)
    if overlap:
        _drop_overlapping_groups(staged, ledger, schemes)
    database.execute("""ALTER TABLE figures ADD rest BOOL DEFAULT false;
        ALTER TABLE figures ADD usable BOOL DEFAULT true""")
    if define_hierarchy(staged, staged.products, digits, TOTAL):
        _keep_finest_products(staged, ledger)
    return _side_by_side(staged, ledger)


def _count_flows(staged: Staging) -> str:
    """SQL for the number of distinct flows. A bit for each possible one is quicker than hashing."""
    first, last = min(staged.years_seen), max(staged.years_seen)
    countries, products = len(staged.countries), len(staged.products)
    if (possible := (last - first + 1) * countries**2 * products) > _MAX_BITS:
        return f"count(DISTINCT hash({PAIR}, product))"
    pair = f"((year::INT - {first}) * {countries} + exporter) * {countries} + importer"
    return f"bit_count(bitstring_agg(({pair}) * {products} + product, 0, {possible}))"


def _drop_repeats(staged: Staging, ledger: Ledger) -> None:
    """Drop a provider's equal rows as repeats. A user's may be shipments, so it asks."""
    alike = f"{FIGURE}, file, {ROW}"
    twice = first_row(
        staged.database,
        f"""
        SELECT file, exporter, importer, min(value), max(value) FROM figures WHERE value > 0
        GROUP BY {alike}
        HAVING count(*) > 1 AND (min(source) <> {PROVIDER} OR min(value) < max(value))""",
    )
    if twice and staged.options.duplicates is None:
        file, exporter, importer, low, high = twice
        how = f"as {low:,.12g} " + ("more than once" if low == high else f"and as {high:,.12g}")
        raise ask(
            f"{staged.tables[file].name} gives the flow {staged.pair(exporter, importer)} {how}, "
            "and no column tells the rows apart.",
            {
                "a repeat" if low == high else "the largest alone": {"duplicates": "drop"},
                "shipments that add up": {"duplicates": "add"},
            },
        )
    if staged.options.duplicates != "add":
        order = "ORDER BY value DESC, rowid"
        ledger.drop_beside("repeats", f"row_number() OVER (PARTITION BY {alike} {order}) > 1")
    ledger.drop_beside(
        "downloads that a later file replaces",
        f"file < max(file) OVER (PARTITION BY {FIGURE}, source, mask, detail)",
    )


def _add_breakdowns(staged: Staging, ledger: Ledger) -> None:
    """Keep the coarsest breakdown of each flow, such as its total, and add its parts up."""
    database, figure = staged.database, f"{FIGURE}, source"
    over = first_row(
        database,
        f"""SELECT file, exporter, importer, parts, total FROM (
            SELECT file, exporter, importer, mask, fsum(value) AS parts, count(*) AS n,
                arg_min(fsum(value), mask) OVER flow AS total, min(mask) OVER flow AS coarsest
            FROM figures WHERE value > 0 GROUP BY {FIGURE}, file, mask
            WINDOW flow AS (PARTITION BY {FIGURE}, file)
        ) WHERE mask // {SPLIT} > coarsest // {SPLIT} AND {EXCEED}""",
    )
    if over:
        what = f"the parts of the flow {staged.pair(*over[1:3])}"
        raise ask_about_excess(staged.tables[over[0]].name, what, over[3:], {})
    ledger.drop_beside(
        _BREAKDOWNS,
        f"mask > min(mask) FILTER (value > 0) OVER (PARTITION BY {figure})",
    )
    for file in range(len(staged.tables)):
        _check_other_columns(staged, ledger, file)
    if added := _add_up(staged, figure):
        staged.notes.append(f"Added {count(added, 'row')} to others of the same flow.")


def _check_other_columns(staged: Staging, ledger: Ledger, file: int) -> None:
    """Rows that a user's column tells apart add up only if it is known to be a breakdown.

    The column's name may show that, or a label that is the sum of the others.
    """
    resolved, rows = staged.tables[file], f"file = {file} AND value > 0"
    columns = {at: other_cell(number) for number, at in enumerate(resolved.label_columns)}

    def varying() -> dict[int, str]:
        """The columns that differ among the rows of some flow."""
        query = (
            f"SELECT 1 FROM figures WHERE {rows} GROUP BY {FIGURE} HAVING min({{0}}) < max({{0}})"
        )
        return {at: x for at, x in columns.items() if first_row(staged.database, query.format(x))}

    def labels_of(cell: str) -> list[str]:
        query = f"SELECT DISTINCT {cell} FROM figures WHERE {rows} ORDER BY ALL"
        return [label for (label,) in staged.database.execute(query).fetchall()]

    for at, cell in varying().items():
        name, total = resolved.headers[at], None
        if not resolved.names_directions(at):
            names = {label: label for label in labels_of(cell)}
            total = find_hidden_total(
                staged, ledger, cell, names, rows, f"{name}=", table="figures"
            )
        if total is not None:
            is_total = f"{rows} AND {cell} = {literal(total)}"
            beside_total = f"bool_or({is_total}) OVER (PARTITION BY {FIGURE}, file)"
            ledger.drop_beside(_BREAKDOWNS, f"NOT ({is_total}) AND {beside_total}")
        if total is not None or BREAKDOWNS.fullmatch(key(name)):
            del columns[at]
    if staged.options.duplicates == "add" or not (unknown := varying()):
        return
    labels = {resolved.headers[at]: labels_of(cell) for at, cell in unknown.items()}
    name, *more = sorted(labels, key=lambda name: len(labels[name]))
    offers: dict[str, Any] = {
        f"{name}={label} alone": staged.options.keeping_only(name, label, labels[name])
        for label in labels[name][:3]
    }
    if len(labels[name]) > 3 and "product" not in resolved.roles:
        offers["a product each"] = {"columns": {**staged.options.columns, "product": name}}
    raise ask(
        f"{resolved.name} gives some flows several times: "
        f"{some((f'once for {name}={label}' for label in labels[name]), 3)}."
        + (f" Those rows also differ in {some(more)}." if more else ""),
        offers | {"their sum": {"duplicates": "add"}},
    )


def _join_sources(staged: Staging, ledger: Ledger) -> None:
    """Keep one figure where several sources give a flow. It asks if they disagree."""
    clash = first_row(
        staged.database,
        f"""
        SELECT min(file), max(file), exporter, importer, min(value), max(value) FROM figures
        GROUP BY {FIGURE} HAVING max(value) > min(value) * (1 + {ROUNDING}) AND min(value) > 0""",
    )
    if clash and staged.options.duplicates is None:
        raise ask(
            f"{staged.tables[clash[0]].name} and {staged.tables[clash[1]].name} give different "
            f"values for the flow {staged.pair(*clash[2:4])}: "
            f"{clash[4]:,.12g} and {clash[5]:,.12g}.",
            {
                "the later file": {"duplicates": "drop"},
                "their sum": {"duplicates": "add"},
                "different years or products": "add a column that says so",
            },
        )
    if staged.options.duplicates != "add":
        ledger.drop_beside(
            "flows that another file gives too",
            f"file < max(file) FILTER (value > 0) OVER (PARTITION BY {FIGURE})",
        )
    _add_up(staged, FIGURE)


def _add_periods(staged: Staging, ledger: Ledger) -> None:
    """Add the longest periods up into years. Of two reports, keep the one with more months."""
    database = staged.database
    define_hierarchy(staged, staged.periods, {path: path for path in staged.periods}, "")
    define_wholes(database, "period", FLOW)
    over = first_row(
        database,
        f"""SELECT file, exporter, importer, parts, total FROM wholes
        WHERE {EXCEED} AND whole NOT IN (
            SELECT whole FROM covered JOIN figures ON figures.rowid = part
            WHERE figures.file <> wholes.file)  -- another file may be of another vintage""",
    )
    if over:
        what = f"the months or other periods of the flow {staged.pair(*over[1:3])}"
        raise ask_about_excess(staged.tables[over[0]].name, what, over[3:], {})
    ledger.drop(
        "periods that a longer one covers", "figures", "rowid IN (SELECT part FROM covered)"
    )
    register(database, "lengths", enumerate(map(months_in, staged.periods)), ["period", "months"])
    reporter = f"if(side = {IMPORTER}, importer, exporter)"
    database.execute(f"""CREATE TEMP TABLE coverage AS
        SELECT year, side, reporter, least(sum(months), 12) AS months
        FROM (SELECT DISTINCT year, side, {reporter} AS reporter, period FROM figures
            WHERE value > 0 OR period > 0)
        JOIN lengths USING (period) WHERE side <> {AGREED} GROUP BY ALL""")
    _add_up(staged, FLOW)
    ledger.drop(
        "reports that cover fewer months than the partner's",
        "figures",
        f"""rowid IN (SELECT figures.rowid FROM figures JOIN coverage USING (year, side)
        WHERE reporter = {reporter}
        QUALIFY months < max(months) FILTER (value > 0) OVER (PARTITION BY {PAIR}, product))""",
    )
    staged.notes.append("Added months or other periods up into years.")
    if short := one(database, "SELECT count(*) FROM coverage WHERE months < 12"):
        staged.notes.append(f"Only part of the year is covered in {count(short, 'report')}.")


def _side_by_side(staged: Staging, ledger: Ledger) -> str:
    """The best report becomes the value, and each side's stands beside it."""
    given = f"usable AND (f.value > 0 OR side = {AGREED})"  # people fill gaps with 0
    staged.database.execute(f"""CREATE TABLE flows AS SELECT {PAIR}, product, rest,
            coalesce(arg_min(f.value, side) FILTER ({given}), 0) AS value,
            max(f.value) FILTER (side = {IMPORTER}) AS importer_reported,
            max(f.value) FILTER (side = {EXPORTER}) AS exporter_reported,
            coalesce(max(f.value) FILTER (side = {AGREED}), 0) AS agreed
        FROM figures f GROUP BY {PAIR}, product, rest""")
    reports = "coalesce(importer_reported, 0) + coalesce(exporter_reported, 0)"
    ledger.enter(
        SECOND_REPORTS, one(staged.database, f"SELECT fsum(agreed + {reports} - value) FROM flows")
    )
    return "FROM flows"


def _add_up(staged: Staging, keys: str) -> int:
    """Add the figures that share the keys, and give the number of rows saved."""
    before = one(staged.database, "SELECT count(*) FROM figures")
    query = f"SELECT {keys}, max(file) AS file, fsum(value) AS value FROM figures GROUP BY {keys}"
    return before - one(staged.database, f"CREATE OR REPLACE TEMP TABLE figures AS {query}")


def _keep_newest_revision(staged: Staging, ledger: Ledger, digits: Mapping[str, str]) -> None:
    """Keep the newest revision of each chapter, or of the whole report if it states a total.

    Goods move between chapters from one revision to the next.
    """
    chapters: dict[str, int] = {}
    rows = [
        (number, chapters.setdefault(digits[code][:2] or code, len(chapters)))
        for code, number in staged.products.items()
    ]
    register(staged.database, "chapters", rows, ["code", "chapter"])
    why, report = "older revisions of the product codes", f"PARTITION BY {REPORT}, period"
    is_total = "true" if staged.options.duplicates == "drop" else _is_total(staged)
    ledger.drop_beside(why, f"revision < max(revision) FILTER ({is_total}) OVER ({report})")
    ledger.drop(
        why,
        "figures",
        f"""rowid IN (SELECT figures.rowid FROM figures JOIN chapters ON product = code
        QUALIFY revision < max(revision) OVER ({report}, chapter))""",
    )
    mixed = first_row(
        staged.database,
        f"""SELECT exporter, importer FROM figures
        WHERE value > 0 AND NOT {_is_total(staged)} GROUP BY {REPORT}, period
        HAVING min(revision) < max(revision)""",
    )
    if mixed and staged.options.duplicates is None:
        raise ask(
            f"The trade {staged.pair(*mixed)} is given in two revisions of the product codes, "
            "under different chapters.",
            {
                "the same goods twice": {"duplicates": "drop"},
                "different goods": {"duplicates": "add"},
            },
        )


def _scheme_of(code: str, classification: str) -> str:
    """The grouping that a product belongs to. Products of one grouping never overlap."""
    if code == TOTAL:
        return ""
    if classification == HS and (group := _WITS_GROUPS.fullmatch(code)):
        return group.lastgroup or code
    return code if classification in OVERLAPPING else "codes"


def _drop_overlapping_groups(staged: Staging, ledger: Ledger, schemes: list[str]) -> None:
    """Where codes do not show which products overlap, only the stated total is safe."""
    if staged.options.products is not None and str(staged.options.products).upper() != TOTAL:
        return
    total = _is_total(staged)
    ledger.drop_beside(
        "overlapping groups of products beside their total",
        f"NOT {total} AND bool_or({total} AND value > 0) OVER (PARTITION BY {REPORT})",
    )
    rows = [(number, schemes.index(scheme)) for number, scheme in enumerate(schemes) if scheme]
    register(staged.database, "schemes", rows, ["product", "scheme"])
    left = first_row(
        staged.database,
        f"""SELECT arg_min(product, scheme), arg_max(product, scheme)
        FROM figures JOIN schemes USING (product) GROUP BY {REPORT}
        HAVING min(scheme) < max(scheme)""",
    )
    if left:
        codes = [list(staged.products)[at] for at in left]
        raise ask(
            f"The products {some(codes)} may overlap, and no total says by how much.",
            {
                f"{codes[0]} alone": {
                    "drop": [f"product={c}" for c in staged.products if c != codes[0]]
                },
                "products that do not overlap": {"classification": FLAT},
            },
        )


def _keep_finest_products(staged: Staging, ledger: Ledger) -> None:
    """Keep the finest products, and of each total only what they leave unexplained."""
    database = staged.database
    define_wholes(database, "product", REPORT)
    query = f"SELECT file, exporter, importer, product, parts, total FROM wholes WHERE {EXCEED}"
    if over := first_row(database, query):
        code = list(staged.products)[over[3]]
        offers: dict[str, Any] = {
            "the parts as they are": staged.options.dropping(f"product={code}")
        }
        if code != TOTAL:
            offers["codes that do not cover one another"] = {"classification": FLAT}
        what = f"the products under {code} {staged.pair(*over[1:3])}"
        raise ask_about_excess(staged.tables[over[0]].name, what, over[4:], offers)

    # A report is of no use where a better one has the same goods under a wider or a finer code.
    pair = "a.year = {0}.year AND a.exporter = {0}.exporter AND a.importer = {0}.importer".format
    better = f"JOIN figures b ON {pair('b')} AND b.side < a.side AND b.value > 0"
    database.execute(f"""UPDATE figures SET usable = false WHERE rowid IN (
        SELECT a.rowid FROM figures a JOIN hierarchy ON a.product = part
        {better} AND b.product = whole
        UNION
        SELECT a.rowid FROM figures a JOIN hierarchy ON a.product = whole
        {better} AND b.product = part
        ANTI JOIN figures c ON {pair("c")} AND c.side = a.side AND c.product = part)""")
    why, has_rest = "totals beside their products", f"total - parts > {ROUNDING} * total"
    rests, explained = first_row(
        database, f"SELECT count(*), fsum(parts) FROM wholes WHERE {has_rest}"
    )
    ledger.enter(why, explained, rests)
    ledger.drop(why, "figures", f"rowid IN (SELECT whole FROM wholes WHERE NOT {has_rest})")
    database.execute(f"""UPDATE figures SET value = total - parts, rest = true FROM wholes
        WHERE figures.rowid = whole AND {has_rest}""")
    staged.n_rests = rests
    if rests:
        staged.notes.append(
            f"In {count(rests, 'case')} the products fall short of their total. The difference "
            "is kept as the product 'rest' or, for a chapter such as 09, '09 rest'."
        )


def _is_total(staged: Staging) -> str:
    return f"(product = {staged.products.get(TOTAL, -1)})"
