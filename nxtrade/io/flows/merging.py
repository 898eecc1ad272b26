"""Merges the rows of each flow into one figure for each report, so every dollar counts once.

Rows may repeat a flow in another file, breakdown, period, revision or level of product codes.
"""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.io.flows import totals
from nxtrade.io.flows.layouts import AGREED, EXPORTER, IMPORTER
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
    Staging,
)
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.database import literal

SECOND_REPORTS = "second reports of a flow"
_BREAKDOWNS = "breakdowns beside their totals"
_MAX_BITS = 2**26
# Rows that differ only in these are parts of a flow. Any other column needs a question.
_BREAKDOWN_COLUMNS = re.compile(
    "(transport)?mode(oftransport)?|goods|unit|currency|id|(shipment|invoice)(id|no|number)?"
)

_WITS_GROUPS = re.compile(
    r"(?P<sections>\d\d-\d\d_.*)|(?P<stages>UNCTAD-SoP.)"
    "|AgrRaw|Chemical|Food|Fuels|manuf|OresMtls|Textiles|Transp"
)


def merge(staged: Staging, digits: Mapping[str, str], classification: str) -> str:
    """SQL for one row for each flow: PAIR, `product`, VALUES and `rest`.

    `rest` marks what a total has beyond its listed parts.
    """
    schemes = [_scheme_of(code, classification) for code in staged.products]
    overlap = len(set(schemes) - {""}) > 1
    mixed = f"""SELECT min(revision) < max(revision) OR max(period) > 0
        OR {_count_flows(staged)} < count(*) FROM rows"""
    if not (overlap or ancestors(digits) or staged.one(mixed)):  # as in most large tables
        best = "coalesce(value, nullif(importer_reported, 0), exporter_reported, 0)"
        seconds = f"SELECT fsum({ALL_REPORTS} - {best}) FROM rows"
        staged.enter(SECOND_REPORTS, staged.one(seconds))
        return f"SELECT * REPLACE ({best} AS value), false AS rest FROM rows"

    # A stored table would get new rowids at each checkpoint.
    staged.execute(f"CREATE TEMP TABLE figures AS FROM {staged.figures}; DROP TABLE rows")
    staged.table = "figures"
    staged.drop_beside(
        "second-best figures, such as net beside gross",
        f"kind > min(kind) FILTER (value > 0) OVER (PARTITION BY {FIGURE})",
    )
    if staged.one("SELECT min(revision) < max(revision) FROM figures"):
        _keep_newest_revision(staged, digits)
    if staged.one(f"SELECT count(DISTINCT hash({FIGURE})) < count(*) FROM figures"):
        _drop_repeats(staged)
        _add_breakdowns(staged)
        _join_sources(staged)
    if len(staged.periods) > 1:
        _add_periods(staged)
    if overlap:
        _drop_overlapping_groups(staged, schemes)
    staged.execute("""ALTER TABLE figures ADD rest BOOL DEFAULT false;
        ALTER TABLE figures ADD usable BOOL DEFAULT true""")
    if totals.define_hierarchy(staged, staged.products, digits, TOTAL):
        _keep_finest_products(staged)
    return _side_by_side(staged)


def _count_flows(staged: Staging) -> str:
    """SQL for the number of distinct flows. A bit for each possible one is quicker than hashing."""
    first, last = min(staged.years_seen), max(staged.years_seen)
    countries, products = len(staged.countries), len(staged.products)
    if (possible := (last - first + 1) * countries**2 * products) > _MAX_BITS:
        return f"count(DISTINCT hash({PAIR}, product))"
    pair = f"((year::INT - {first}) * {countries} + exporter) * {countries} + importer"
    return f"bit_count(bitstring_agg(({pair}) * {products} + product, 0, {possible}))"


def _drop_repeats(staged: Staging) -> None:
    """Drop a provider's equal rows as repeats. A user's may be shipments, so it asks."""
    alike = f"{FIGURE}, file, {ROW}"
    twice = staged.first_row(f"""SELECT file, exporter, importer, min(value), max(value)
        FROM figures WHERE value > 0 GROUP BY {alike}
        HAVING count(*) > 1 AND (min(source) <> {PROVIDER} OR min(value) < max(value))""")
    if twice and staged.options.duplicates is None:
        *_, low, high = twice
        how = f"as {low:,.12g} " + ("more than once" if low == high else f"and as {high:,.12g}")
        raise ask(
            f"{staged.tables[twice.file].name} gives the flow {staged.pair(twice)} {how}, "
            "and no column tells the rows apart.",
            {
                "a repeat" if low == high else "the largest alone": {"duplicates": "drop"},
                "shipments that add up": {"duplicates": "add"},
            },
        )
    if staged.options.duplicates != "add":
        order = "ORDER BY value DESC, rowid"
        staged.drop_beside("repeats", f"row_number() OVER (PARTITION BY {alike} {order}) > 1")
    staged.drop_beside(
        "downloads that a later file replaces",
        f"file < max(file) OVER (PARTITION BY {FIGURE}, source, mask, detail)",
    )


def _add_breakdowns(staged: Staging) -> None:
    """Keep the coarsest breakdown of each flow, such as its total, and add its parts up."""
    figure = f"{FIGURE}, source"
    over = staged.first_row(f"""SELECT file, exporter, importer, parts, total FROM (
            SELECT file, exporter, importer, mask, fsum(value) AS parts, count(*) AS n,
                arg_min(fsum(value), mask) OVER flow AS total, min(mask) OVER flow AS coarsest
            FROM figures WHERE value > 0 GROUP BY {FIGURE}, file, mask
            WINDOW flow AS (PARTITION BY {FIGURE}, file)
        ) WHERE mask // {SPLIT} > coarsest // {SPLIT} AND {totals.EXCEED}""")
    if over:
        raise totals.ask_about_excess(
            staged, over, f"the parts of the flow {staged.pair(over)}", {}
        )
    coarsest = f"min(mask) FILTER (value > 0) OVER (PARTITION BY {figure})"
    staged.drop_beside(_BREAKDOWNS, f"mask > {coarsest}")
    for file in range(len(staged.tables)):
        _check_other_columns(staged, file)
    if added := _add_up(staged, figure):
        staged.notes.append(f"Added {count(added, 'row')} to others of the same flow.")


def _check_other_columns(staged: Staging, file: int) -> None:
    """Rows that a user's column tells apart add up only if it is known to be a breakdown.

    The column's name may show that, or a label that is the sum of the others.
    """
    resolved, rows = staged.tables[file], f"file = {file} AND value > 0"
    columns = {at: other_cell(number) for number, at in enumerate(resolved.label_columns)}

    def varying() -> dict[int, str]:
        """The columns that differ among the rows of some flow."""
        flows = f"SELECT 1 FROM figures WHERE {rows} GROUP BY {FIGURE} HAVING"
        return {
            at: x for at, x in columns.items() if staged.first_row(f"{flows} min({x}) < max({x})")
        }

    def labels_of(cell: str) -> list[str]:
        return staged.execute(f"SELECT DISTINCT {cell} FROM figures WHERE {rows} ORDER BY ALL")

    for at, cell in varying().items():
        name, total = resolved.headers[at], None
        if not resolved.names_directions(at):
            names = {label: label for label in labels_of(cell)}
            total = totals.find_hidden_total(staged, cell, names, rows, f"{name}=")
        if total is not None:
            is_total = f"{rows} AND {cell} = {literal(total)}"
            beside_total = f"bool_or({is_total}) OVER (PARTITION BY {FIGURE}, file)"
            staged.drop_beside(_BREAKDOWNS, f"NOT ({is_total}) AND {beside_total}")
        if total is not None or _BREAKDOWN_COLUMNS.fullmatch(key(name)):
            del columns[at]
    if staged.options.duplicates == "add" or not (unknown := varying()):
        return
    labels = {resolved.headers[at]: labels_of(cell) for at, cell in unknown.items()}
    name, *more = sorted(labels, key=lambda name: len(labels[name]))
    offers: dict[str, Any] = {
        f"{name}={label} alone": staged.options.drop.all_but(name, label, labels[name])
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


def _join_sources(staged: Staging) -> None:
    """Keep one figure where several sources give a flow. It asks if they disagree."""
    clash = staged.first_row(f"""SELECT min(file), max(file), exporter, importer,
        min(value), max(value) FROM figures GROUP BY {FIGURE}
        HAVING max(value) > min(value) * (1 + {ROUNDING}) AND min(value) > 0""")
    if clash and staged.options.duplicates is None:
        raise ask(
            f"{staged.tables[clash[0]].name} and {staged.tables[clash[1]].name} give different "
            f"values for the flow {staged.pair(clash)}: "
            f"{clash[4]:,.12g} and {clash[5]:,.12g}.",
            {
                "the later file": {"duplicates": "drop"},
                "their sum": {"duplicates": "add"},
                "different years or products": "add a column that says so",
            },
        )
    if staged.options.duplicates != "add":
        staged.drop_beside(
            "flows that another file gives too",
            f"file < max(file) FILTER (value > 0) OVER (PARTITION BY {FIGURE})",
        )
    _add_up(staged, FIGURE)


def _add_periods(staged: Staging) -> None:
    """Add the longest periods up into years. Of two reports, keep the one with more months."""
    totals.define_hierarchy(staged, staged.periods, {path: path for path in staged.periods}, "")
    totals.define_wholes(staged, "period", FLOW)
    over = staged.first_row(f"""SELECT file, exporter, importer, parts, total FROM wholes
        WHERE {totals.EXCEED} AND whole NOT IN (
            SELECT whole FROM covered JOIN figures ON figures.rowid = part
            WHERE figures.file <> wholes.file)  -- another file may be of another vintage""")
    if over:
        what = f"the months or other periods of the flow {staged.pair(over)}"
        raise totals.ask_about_excess(staged, over, what, {})
    staged.drop("periods that a longer one covers", "rowid IN (SELECT part FROM covered)")
    staged.register("lengths", enumerate(map(months_in, staged.periods)), ["period", "months"])
    reporter = f"if(side = {IMPORTER}, importer, exporter)"
    staged.execute(f"""CREATE TEMP TABLE coverage AS
        SELECT year, side, reporter, least(sum(months), 12) AS months
        FROM (SELECT DISTINCT year, side, {reporter} AS reporter, period FROM figures
            WHERE value > 0 OR period > 0)
        JOIN lengths USING (period) WHERE side <> {AGREED} GROUP BY ALL""")
    _add_up(staged, FLOW)
    staged.drop_beside(
        "reports that cover fewer months than the partner's",
        f"months < max(months) FILTER (value > 0) OVER (PARTITION BY {PAIR}, product)",
        f"JOIN coverage USING (year, side) WHERE reporter = {reporter}",
    )
    staged.notes.append("Added months or other periods up into years.")
    if short := staged.one("SELECT count(*) FROM coverage WHERE months < 12"):
        staged.notes.append(f"Only part of the year is covered in {count(short, 'report')}.")


def _side_by_side(staged: Staging) -> str:
    """The best report becomes the value, and each side's stands beside it."""
    given = f"usable AND (f.value > 0 OR side = {AGREED})"  # people fill gaps with 0
    staged.execute(f"""CREATE TABLE flows AS SELECT {PAIR}, product, rest,
            coalesce(arg_min(f.value, side) FILTER ({given}), 0) AS value,
            max(f.value) FILTER (side = {IMPORTER}) AS importer_reported,
            max(f.value) FILTER (side = {EXPORTER}) AS exporter_reported,
            coalesce(max(f.value) FILTER (side = {AGREED}), 0) AS agreed
        FROM figures f GROUP BY {PAIR}, product, rest""")
    reports = "coalesce(importer_reported, 0) + coalesce(exporter_reported, 0)"
    staged.enter(SECOND_REPORTS, staged.one(f"SELECT fsum(agreed + {reports} - value) FROM flows"))
    return "FROM flows"


def _add_up(staged: Staging, keys: str) -> int:
    """Add the figures that share the keys, and give the number of rows saved."""
    before = staged.one("SELECT count(*) FROM figures")
    query = f"SELECT {keys}, max(file) AS file, fsum(value) AS value FROM figures GROUP BY {keys}"
    return before - staged.one(f"CREATE OR REPLACE TEMP TABLE figures AS {query}")


def _keep_newest_revision(staged: Staging, digits: Mapping[str, str]) -> None:
    """Keep the newest revision of each chapter, or of the whole report if it states a total.

    Goods move between chapters from one revision to the next.
    """
    chapters = [digits[code][:2] or code for code in staged.products]
    numbers = pd.factorize(pd.Series(chapters))[0]
    staged.register("chapters", enumerate(numbers), ["code", "chapter"])
    why, report = "older revisions of the product codes", f"PARTITION BY {REPORT}, period"
    is_total = "true" if staged.options.duplicates == "drop" else _is_total(staged)
    staged.drop_beside(why, f"revision < max(revision) FILTER ({is_total}) OVER ({report})")
    is_older = f"revision < max(revision) OVER ({report}, chapter)"
    staged.drop_beside(why, is_older, "JOIN chapters ON product = code")
    mixed = staged.first_row(f"""SELECT exporter, importer FROM figures
        WHERE value > 0 AND NOT {_is_total(staged)} GROUP BY {REPORT}, period
        HAVING min(revision) < max(revision)""")
    if mixed and staged.options.duplicates is None:
        raise ask(
            f"The trade {staged.pair(mixed)} is given in two revisions of the product codes, "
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


def _drop_overlapping_groups(staged: Staging, schemes: list[str]) -> None:
    """Where codes do not show which products overlap, only the stated total is safe."""
    if staged.options.products is not None and str(staged.options.products).upper() != TOTAL:
        return
    total = _is_total(staged)
    staged.drop_beside(
        "overlapping groups of products beside their total",
        f"NOT {total} AND bool_or({total} AND value > 0) OVER (PARTITION BY {REPORT})",
    )
    rows = [(number, schemes.index(scheme)) for number, scheme in enumerate(schemes) if scheme]
    staged.register("schemes", rows, ["product", "scheme"])
    left = staged.first_row(f"""SELECT arg_min(product, scheme), arg_max(product, scheme)
        FROM figures JOIN schemes USING (product) GROUP BY {REPORT}
        HAVING min(scheme) < max(scheme)""")
    if left:
        codes = [list(staged.products)[at] for at in left]
        others = [f"product={code}" for code in staged.products if code != codes[0]]
        offers: dict[str, Any] = {f"{codes[0]} alone": staged.options.drop.also(*others)}
        offers["products that do not overlap"] = {"classification": FLAT}
        raise ask(f"The products {some(codes)} may overlap, and no total says by how much.", offers)


def _keep_finest_products(staged: Staging) -> None:
    """Keep the finest products, and of each total only what they leave unexplained."""
    totals.define_wholes(staged, "product", REPORT)
    query = (
        f"SELECT file, exporter, importer, product, parts, total FROM wholes WHERE {totals.EXCEED}"
    )
    if over := staged.first_row(query):
        code = list(staged.products)[over.product]
        offers: dict = {"the parts as they are": staged.options.drop.also(f"product={code}")}
        if code != TOTAL:
            offers["codes that do not cover one another"] = {"classification": FLAT}
        what = f"the products under {code} {staged.pair(over)}"
        raise totals.ask_about_excess(staged, over, what, offers)

    # A report is of no use where a better one has the same goods under a wider or a finer code.
    pair = "a.year = {0}.year AND a.exporter = {0}.exporter AND a.importer = {0}.importer".format
    better = f"JOIN figures b ON {pair('b')} AND b.side < a.side AND b.value > 0"
    staged.execute(f"""UPDATE figures SET usable = false WHERE rowid IN (
        SELECT a.rowid FROM figures a JOIN hierarchy ON a.product = part
        {better} AND b.product = whole
        UNION
        SELECT a.rowid FROM figures a JOIN hierarchy ON a.product = whole
        {better} AND b.product = part
        ANTI JOIN figures c ON {pair("c")} AND c.side = a.side AND c.product = part)""")
    why, has_rest = "totals beside their products", f"total - parts > {ROUNDING} * total"
    rests, explained = staged.first_row(
        f"SELECT count(*), fsum(parts) FROM wholes WHERE {has_rest}"
    )
    staged.enter(why, explained, rests)
    staged.drop(why, f"rowid IN (SELECT whole FROM wholes WHERE NOT {has_rest})")
    staged.execute(f"""UPDATE figures SET value = total - parts, rest = true FROM wholes
        WHERE figures.rowid = whole AND {has_rest}""")
    staged.n_rests = rests
    if rests:
        staged.notes.append(
            f"In {count(rests, 'case')} the products fall short of their total. The difference "
            "is kept as the product 'rest' or, for a chapter such as 09, '09 rest'."
        )


def _is_total(staged: Staging) -> str:
    return f"(product = {staged.products.get(TOTAL, -1)})"
