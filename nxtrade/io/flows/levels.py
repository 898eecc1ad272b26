"""Goods that are listed twice: in two revisions, in two groups, or beside their total."""

import re
from collections.abc import Mapping
from typing import Any

from nxtrade._utils.phrases import count, some
from nxtrade.io.flows.ledger import Ledger
from nxtrade.io.flows.products import FLAT, HS, OVERLAPPING, TOTAL
from nxtrade.io.flows.staging import REPORT, ROUNDING, Staging
from nxtrade.io.flows.totals import EXCEED, breach, define_wholes
from nxtrade.io.text.asking import ask
from nxtrade.io.text.database import first_row, register

_WITS_GROUPS = re.compile(
    r"(?P<sections>\d\d-\d\d_.*)|(?P<stages>UNCTAD-SoP.)"
    "|AgrRaw|Chemical|Food|Fuels|manuf|OresMtls|Textiles|Transp"
)


def keep_newest_revision(staged: Staging, ledger: Ledger, digits: Mapping[str, str]) -> None:
    """Goods move between chapters, so a report that states its total counts in one revision."""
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


def scheme_of(code: str, classification: str) -> str:
    """The products of one scheme never overlap. WITS offers several ways to group them."""
    if code == TOTAL:
        return ""
    if classification == HS and (group := _WITS_GROUPS.fullmatch(code)):
        return group.lastgroup or code
    return code if classification in OVERLAPPING else "codes"


def drop_overlapping_groups(staged: Staging, ledger: Ledger, schemes: list[str]) -> None:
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


def keep_finest_products(staged: Staging, ledger: Ledger) -> None:
    """Keep the finest products, and of each total only what they leave unexplained."""
    database = staged.database
    define_wholes(database, "product", REPORT)
    query = f"SELECT file, exporter, importer, product, parts, total FROM wholes WHERE {EXCEED}"
    if over := first_row(database, query):
        code = list(staged.products)[over[3]]
        cures: dict[str, Any] = {
            "the parts as they are": staged.options.dropping(f"product={code}")
        }
        if code != TOTAL:
            cures["codes that do not cover one another"] = {"classification": FLAT}
        what = f"the products under {code} {staged.pair(*over[1:3])}"
        raise breach(staged.tables[over[0]].name, what, over[4:], cures)

    # A report is of no use where a better one has the same goods under a wider or a finer code.
    pair = "a.year = {0}.year AND a.exporter = {0}.exporter AND a.importer = {0}.importer".format
    better = f"JOIN figures b ON {pair('b')} AND b.side < a.side AND b.value > 0"
    database.execute(f"""UPDATE figures SET usable = false WHERE rowid IN (
        SELECT a.rowid FROM figures a JOIN family ON a.product = part {better} AND b.product = whole
        UNION
        SELECT a.rowid FROM figures a JOIN family ON a.product = whole {better} AND b.product = part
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
        staged.remarks.append(
            f"In {count(rests, 'case')} the products fall short of their total. The difference "
            "is kept as the product 'rest' or, for a chapter such as 09, '09 rest'."
        )


def _is_total(staged: Staging) -> str:
    return f"(product = {staged.products.get(TOTAL, -1)})"
