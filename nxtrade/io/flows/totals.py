"""Holds parts against the totals that a file states: they may fall short, and never exceed."""

from collections.abc import Mapping, Sequence
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.flows.places import WORLD
from nxtrade.io.flows.products import FLAT, HS, SITC, TOTAL, ancestors, digits_by_code
from nxtrade.io.flows.staging import COUNTS, PART_OF_FLOW, ROUNDING, ROW, Numbering, Staging
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import are_countries, is_world, iso3
from nxtrade.io.text.database import first_row, register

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
                fsum(figure) FILTER ({other} <> {WORLD}) AS listed,
                arg_max({other}, figure) FILTER ({other} >= 0) AS largest
            FROM (
                SELECT {group}, {other}, max(value) AS figure FROM ({FIGURES})
                WHERE kind < {PART_OF_FLOW} AND {end} >= 0 AND exporter <> importer
                GROUP BY {group}, {other}, {ROW}
            ) GROUP BY {group} HAVING total > 0""")
        query = f"SELECT file, {end}, largest, parts, total FROM worlds WHERE {EXCEED}"
        if found := first_row(staged.database, query):
            file, country, largest, *sums = found
            names = list(staged.countries)
            groups = [name for name in names if name and not iso3(name)] or [names[largest]]
            dropping = staged.options.dropping
            cures = {
                f"a group among the partners, such as {groups[0]}": dropping(groups[0]),
                "the partners as they are": dropping(*worlds),
            }
            what = f"the {_TRADE[end]} of {names[country] or 'all countries'}"
            raise breach(staged.tables[file].name, what, sums, cures)
        short = staged.database.execute(f"""SELECT {end} FROM worlds WHERE mask = 0 GROUP BY ALL
            HAVING sum(listed) < {1 - _MOST_UNLISTED} * sum(total) ORDER BY ALL""").fetchall()
        if names := [name for (at,) in short if (name := list(staged.countries)[at])]:
            staged.remarks.append(
                f"The partners listed make up less than {1 - _MOST_UNLISTED:.0%} of the "
                f"{_TRADE[end]} of {some(names)}, so a partner without a row may still trade."
            )


def check_unnamed_totals(staged: Staging) -> None:
    """Among countries, another label that has just as much as all of them is likely their sum."""
    names = list(staged.countries)
    if staged.options.drop is not None or all(map(iso3, names)) or not are_countries(names):
        return
    for end, _ in _ENDS:
        query = f"SELECT {end}, sum(coalesce({', '.join(VALUES)})) FROM rows GROUP BY ALL"
        sums = dict(staged.database.execute(query).fetchall())
        half = sum(sums.values()) / 2
        for at, amount in sums.items():
            if len(sums) > 2 and abs(amount - half) < 1e-3 * half and not iso3(names[at]):
                raise ask(
                    f"{names[at]} is no country, and as an {end} it has as much as all the others.",
                    {"their total": {"drop": [names[at]]}, "a place of its own": {"drop": []}},
                )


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
