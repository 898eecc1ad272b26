"""Holds parts against the totals that a file states: they may fall short, and never exceed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.flows.ledger import Ledger
from nxtrade.io.flows.products import FLAT, HS, SITC, TOTAL, ancestors, digits_by_code
from nxtrade.io.flows.staging import COUNTS, FIGURE, PART_OF_FLOW, ROUNDING, ROW, Numbering, Staging
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import WORLD, are_countries, is_world, iso3
from nxtrade.io.text.database import first_row, literal, register
from nxtrade.io.text.totals import MIN_SHARE, find_total

# One row for each figure of the table `rows`, with the side that reports it.
FIGURES = " UNION ALL ".join(
    f"SELECT * EXCLUDE ({', '.join(VALUES)}), {side}::TINYINT AS side, {name} AS value "
    f"FROM rows WHERE rows.{name} IS NOT NULL"
    for name, side in VALUES.items()
)
# A spreadsheet keeps three digits of 5.76E+11, and each of `n` parts may have been rounded up.
EXCEED = """parts > 1.01 * total
    + n * CASE WHEN total % 1 = 0 THEN 0.5 WHEN total = round(total, 1) THEN 0.05 ELSE 0.005 END"""
_MOST_UNLISTED = 0.2  # of a reporter's world total, beyond which its partners are a selection
_MAX_CELLS = 2000  # that are looked at to tell a total
AREAS = "totals and areas that are no country"
_ENDS = ("exporter", "importer"), ("importer", "exporter")
_TRADE = {"exporter": "exports", "importer": "imports"}


def breach(name: str, what: str, sums: Sequence[float], cures: Mapping[str, Any]) -> InputError:
    parts, total = sums
    doubt = f"In {name}, {what} add up to {parts:,.12g}, but their total is given as {total:,.12g}."
    return ask(doubt, {**cures, "a mistake in the file": "correct it"})


def check_world(staged: Staging) -> None:
    """A country's partners against its total with the world."""
    worlds = [name for name in staged.areas if is_world(name)]
    for end, other in _ENDS if worlds else ():
        group = f"file, year, period, product, revision, kind, mask, side, {end}"
        staged.database.execute(f"""CREATE OR REPLACE TEMP TABLE worlds AS
            SELECT {group}, fsum(figure) FILTER ({other} = {WORLD}) AS total,
                fsum(figure) FILTER ({other} >= 0) AS parts, count(*) AS n,
                fsum(figure) FILTER ({other} <> {WORLD}) AS listed
            FROM (
                SELECT {group}, {other}, max(value) AS figure FROM ({FIGURES})
                WHERE kind < {PART_OF_FLOW} AND {end} >= 0 AND exporter <> importer
                GROUP BY {group}, {other}, {ROW}
            ) GROUP BY {group} HAVING total > 0""")
        query = f"SELECT file, {end}, parts, total FROM worlds WHERE {EXCEED}"
        if found := first_row(staged.database, query):
            file, country, *sums = found
            names, options = list(staged.countries), staged.options
            groups = [x for x in names if x and not iso3(x) and not options.drops("country", x)]
            cures = {
                f"a group among the partners, such as {x}": options.dropping(x) for x in groups[:2]
            }
            cures["the partners as they are"] = options.dropping(*worlds)
            what = f"the {_TRADE[end]} of {names[country] or 'all countries'}"
            raise breach(staged.tables[file].name, what, sums, cures)
        short = staged.database.execute(f"""SELECT {end} FROM worlds WHERE mask = 0 GROUP BY ALL
            HAVING sum(listed) < {1 - _MOST_UNLISTED} * sum(total) ORDER BY ALL""").fetchall()
        if names := [name for (at,) in short if (name := list(staged.countries)[at])]:
            staged.remarks.append(
                f"The partners listed make up less than {1 - _MOST_UNLISTED:.0%} of the "
                f"{_TRADE[end]} of {some(names)}, so a partner without a row may still trade."
            )


def drop_total_places(staged: Staging, ledger: Ledger) -> None:
    """Drop a place that is the sum of the others. A country never is."""
    names = list(staged.countries)
    candidates = {at: name for at, name in enumerate(names) if name and not iso3(name)}
    among_countries = are_countries(names)
    for end, _ in _ENDS:
        while (at := hidden_total(staged, end, candidates, suspect=among_countries)) is not None:
            ledger.drop(AREAS, "rows", f"{at} IN (exporter, importer)")


def mark_total_codes(staged: Staging) -> None:
    """Take a product or a period that is the sum of the others as TOTAL, or as the whole year."""
    digits = digits_by_code(staged.products)
    family = [each for each in ancestors(digits) if each[1] != TOTAL]
    is_issued = all(found.layout.is_download for found in staged.tables)
    known = {
        TOTAL,
        *(whole for _, whole, _ in family),
        *(x for x in digits if is_issued and digits[x]),
    }
    candidates = {at: code for code, at in staged.products.items() if code not in known}
    for left_out in dict.fromkeys([(), tuple(part for part, _, _ in family)]):
        numbers = ", ".join(str(staged.products.get(code, -1)) for code in (TOTAL, *left_out))
        at = hidden_total(staged, "product", candidates, f"product NOT IN ({numbers})", "product=")
        if at is not None:
            total = staged.products[TOTAL]
            staged.database.execute(f"UPDATE rows SET product = {total} WHERE product = {at}")
    candidates = {at: path.strip("?") for path, at in staged.periods.items() if "?" in path}
    if (at := hidden_total(staged, "period", candidates, "period > 0", "period=")) is not None:
        staged.database.execute(f"UPDATE rows SET period = 0 WHERE period = {at}")


def hidden_total(
    staged: Staging,
    column: str,
    candidates: Mapping[Any, str] | Callable[[Any], str],
    where: str = "true",
    prefix: str = "",
    suspect: bool = False,
    table: str = f"({FIGURES})",
) -> Any:
    """The label of a column that `find_total` takes for the sum of the others, or None.

    It notes a total that is certain, and asks about any other.

    Args:
        staged: The rows.
        column: SQL for the labels.
        candidates: The name of each label that may be a total.
        where: SQL for the rows to look at.
        prefix: What stands before a name in `drop`.
        suspect: Whether any match of a candidate is worth a question.
        table: SQL for the figures.
    """
    database, options = staged.database, staged.options
    if options.keeps_totals or not candidates:
        return None
    name_of = candidates if callable(candidates) else candidates.get
    query = f"SELECT {column}, sum(value) FROM {table} WHERE {where} GROUP BY ALL"
    sums = dict(database.execute(query).fetchall())
    least = MIN_SHARE * sum(sums.values())
    large = [label for label in sorted(sums) if sums[label] > least and name_of(label) is not None]
    keys = ", ".join(key for key in FIGURE.split(", ") if key != column)
    figures = f"SELECT {column} AS label, hash({keys}) AS cell, value FROM {table} WHERE {where}"
    for label in large if len(sums) > 2 else ():
        cells = f"SELECT cell FROM ({figures}) WHERE label = {literal(label)} ORDER BY cell"
        sample = database.execute(f"""SELECT label, cell, sum(value) AS value FROM ({figures})
            WHERE cell IN ({cells} LIMIT {_MAX_CELLS}) GROUP BY ALL""").fetchnumpy()
        codes, labels = pd.factorize(sample["label"])
        names = [name_of(each) or "" for each in labels.tolist()]
        total = find_total(names, codes, [sample["cell"]], sample["value"], lambda _: suspect)
        if total and labels[total.index] == label:
            total = total._replace(label=prefix + total.label)
            if not total.certain:
                keep = options.dropping("") if options.drop else {"drop": []}
                raise total.question(staged.names(), options.dropping(total.label), keep)
            staged.remarks.append(
                f"Took {total.label} as a total: it equals the sum of the others."
            )
            return label
    return None


def define_family(staged: Staging, numbers: Numbering, digits: Mapping[str, str], top: str) -> bool:
    """Make the table `family`, if some product or period covers another."""
    family = [
        (numbers[part], numbers[whole], depth) for part, whole, depth in ancestors(digits, top)
    ]
    if family:
        register(staged.database, "family", family, ["part", "whole", "depth"])
    return bool(family)


def define_wholes(database: Any, column: str, others: str, table: str = "figures") -> None:
    """Make the tables `covered` and `wholes`, by the rowid of each figure.

    The first has the nearest stated total of each part, and the second the sum of each total's
    parts. A total of 0 is a gap that was filled, and states nothing.
    """
    same = " AND ".join(f"a.{name} = b.{name}" for name in others.split(", "))
    database.execute(f"""
        CREATE OR REPLACE TEMP TABLE covered AS
        SELECT a.rowid AS part, a.value, arg_max(b.rowid, depth) AS whole
        FROM {table} a JOIN family ON a.{column} = family.part
        JOIN {table} b ON {same} AND b.{column} = family.whole AND b.value > 0
        WHERE a.value > 0 GROUP BY a.rowid, a.value;

        CREATE OR REPLACE TEMP TABLE wholes AS
        SELECT whole, t.* EXCLUDE (value), t.value AS total, parts, n
        FROM {table} t JOIN (
            SELECT whole, fsum(value) AS parts, count(*) AS n FROM covered GROUP BY ALL
        ) ON t.rowid = whole""")


def classification(staged: Staging) -> str:
    """That of the products. Where nothing names it, the figures must show which codes nest."""
    if len(named := staged.classifications - {""}) > 1:
        raise InputError(
            f"The flows mix classifications ({some(sorted(named))}), whose codes mean different "
            "things and may count the same trade twice. Read one at a time."
        )
    if chosen := staged.options.classification or next(iter(named), ""):
        return chosen
    codes = [code for code in staged.products if code != TOTAL]
    numbers = set(digits_by_code(codes, SITC).values()) - {""}
    issued = all(found.layout.is_download for found in staged.tables)
    has_zeros = any(each.startswith("0") for each in numbers)
    if (issued or has_zeros) and not any(len(each) % 2 for each in numbers):
        return ""  # plainly HS, which is the default
    keys, nests, doubt = "year, exporter, importer, side, period", False, None
    for system in HS, SITC:
        if not define_family(staged, staged.products, digits_by_code(codes, system), TOTAL):
            continue
        nests = True
        staged.database.execute(f"""CREATE OR REPLACE TEMP TABLE largest AS
            SELECT {keys}, product, max(value) AS value FROM ({FIGURES})
            WHERE kind = {COUNTS} GROUP BY ALL""")
        define_wholes(staged.database, "product", keys, "largest")
        equal, larger, code = first_row(
            staged.database,
            f"""SELECT
            avg((abs(parts - total) <= {ROUNDING} * total)::INT), avg(({EXCEED})::INT), min(product)
            FROM wholes""",
        )
        if code is not None and equal > 0.5:
            return system
        if code is not None and larger < 0.1:
            doubt = doubt or (system, list(staged.products)[code])
    if doubt:
        raise ask(
            f"In {staged.tables[0].name}, the product {doubt[1]} stands beside longer codes that "
            "start like it.",
            {
                "a total beside its parts": {"classification": doubt[0]},
                "products of their own": {"classification": FLAT},
            },
        )
    return FLAT if nests and ancestors(digits_by_code(codes)) else ""
