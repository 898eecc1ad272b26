"""Finds the totals among flows, and checks their parts against them.

Parts may fall short of a stated total, but must never exceed it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.flows.products import FLAT, HS, SITC, TOTAL, ancestors, digits_by_code
from nxtrade.io.flows.staging import FIGURE, ROUNDING, ROW, Kind, Numbering, Staging
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import WORLD, are_countries, is_world, iso3
from nxtrade.io.text.database import literal
from nxtrade.io.text.totals import find_subtotals, find_total

# A spreadsheet keeps three digits of 5.76E+11, and each of `n` parts may have been rounded up.
EXCEED = """parts > 1.01 * total
    + n * CASE WHEN total % 1 = 0 THEN 0.5 WHEN total = round(total, 1) THEN 0.05 ELSE 0.005 END"""
_MAX_UNLISTED = 0.2  # of a reporter's world total, beyond which its partners are a selection
_SAMPLE_ROWS, _MIN_CELLS = 20_000, 30  # that are looked at to find a total
_MAX_LABELS = 500  # among which subtotals are looked for
AREAS = "totals and areas that are no country"
_ENDS = ("exporter", "importer"), ("importer", "exporter")
_TRADE = {"exporter": "exports", "importer": "imports"}


def ask_about_excess(staged: Staging, row: Any, what: str, offers: Mapping[str, Any]) -> InputError:
    """The question about a row of `file`, `parts` and `total` that meets EXCEED."""
    return ask(
        f"In {staged.tables[row.file].name}, {what} add up to {row.parts:,.12g}, but their total "
        f"is given as {row.total:,.12g}.",
        {**offers, "a mistake in the file": "correct it"},
    )


def check_world(staged: Staging) -> None:
    """Check each country's partners against its stated total with the world."""
    worlds = [name for name in staged.areas if is_world(name)]
    names, drop = list(staged.countries), staged.options.drop
    for end, other in _ENDS if worlds else ():
        group = f"file, year, period, product, revision, kind, mask, side, {end}"
        staged.execute(f"""CREATE OR REPLACE TEMP TABLE worlds AS
            SELECT {group}, fsum(figure) FILTER ({other} = {WORLD}) AS total,
                fsum(figure) FILTER ({other} >= 0) AS parts, count(*) AS n,
                fsum(figure) FILTER ({other} <> {WORLD}) AS listed
            FROM (
                SELECT {group}, {other}, max(value) AS figure FROM {staged.figures}
                WHERE kind < {Kind.PART_OF_FLOW} AND {end} >= 0 AND exporter <> importer
                GROUP BY {group}, {other}, {ROW}
            ) GROUP BY {group} HAVING total > 0""")
        if over := staged.first_row(f"SELECT file, {end}, parts, total FROM worlds WHERE {EXCEED}"):
            groups = [x for x in names if x and not iso3(x) and not drop.has("", x)]
            offers = {f"a group among the partners, such as {x}": drop.also(x) for x in groups[:2]}
            offers["the partners as they are"] = drop.also(*worlds)
            what = f"the {_TRADE[end]} of {names[over[1]] or 'all countries'}"
            raise ask_about_excess(staged, over, what, offers)
        short = staged.execute(f"""SELECT {end} FROM worlds WHERE mask = 0 GROUP BY ALL
            HAVING sum(listed) < {1 - _MAX_UNLISTED} * sum(total) ORDER BY ALL""")
        if short := [names[at] for at in short if names[at]]:
            staged.notes.append(
                f"The partners listed make up less than {1 - _MAX_UNLISTED:.0%} of the "
                f"{_TRADE[end]} of {some(short)}, so a partner without a row may still trade."
            )


def drop_total_places(staged: Staging) -> None:
    """Drop the places that are sums of others. A country never is."""
    candidates = {at: name for name, at in staged.countries.items() if name and not iso3(name)}
    for end, _ in _ENDS:
        if (at := find_hidden_total(staged, end, candidates)) is not None:
            staged.drop(AREAS, f"{end} = {at}")


def mark_total_codes(staged: Staging) -> None:
    """Take a product or a period that is the sum of the others as TOTAL, or as the whole year."""
    digits = digits_by_code(staged.products)
    hierarchy = [each for each in ancestors(digits) if each[1] != TOTAL]
    known = {TOTAL, *(whole for _, whole, _ in hierarchy)}
    if all(table.is_download for table in staged.tables):
        known.update(filter(digits.get, digits))
    candidates = {at: code for code, at in staged.products.items() if code not in known}
    # Where codes seem to cover one another, the total may be that of the widest.
    for parts in dict.fromkeys([(), tuple(part for part, _, _ in hierarchy)]):
        numbers = ", ".join(str(staged.products.get(code, -1)) for code in (TOTAL, *parts))
        where = f"product NOT IN ({numbers})"
        at = find_hidden_total(staged, "product", candidates, where, "product=")
        if at is not None:
            total = staged.products[TOTAL]
            staged.execute(f"UPDATE rows SET product = {total} WHERE product = {at}")
    candidates = {at: path.strip("?") for path, at in staged.periods.items() if "?" in path}
    at = find_hidden_total(staged, "period", candidates, "period > 0", "period=")
    if at is not None:
        staged.execute(f"UPDATE rows SET period = 0 WHERE period = {at}")


def find_hidden_total(
    staged: Staging,
    column: str,
    candidates: Mapping[Any, str],
    where: str = "true",
    prefix: str = "",
) -> Any:
    """The label that is the sum of the others in a column, or None. If that is unsure, it asks.

    Labels that are sums of some others are dropped on the way.

    Args:
        staged: The rows.
        column: SQL for the labels.
        candidates: The name of each label that may be a sum.
        where: SQL for the rows to look at.
        prefix: What stands before a name in the option `drop`. Places have none.
    """
    if not (candidates and staged.options.drop.finds_totals):
        return None
    keys = ", ".join(key for key in FIGURE.split(", ") if key != column)
    for step in staged.n_rows // _SAMPLE_ROWS + 1, 1:  # whole cells, chosen by their hash
        sample = staged.database.execute(f"""SELECT {column} AS label, hash({keys}) AS cell,
            sum(value) AS value FROM {staged.figures} WHERE {where} AND cell % {step} = 0
            GROUP BY ALL""").df()
        if step == 1 or sample["cell"].nunique() >= _MIN_CELLS:
            break
    words = [label for label, name in candidates.items() if not name.isdigit()]
    if words and 2 < sample["label"].nunique() <= _MAX_LABELS:
        wide = sample.pivot(index="cell", columns="label", values="value").fillna(0)
        found = find_subtotals(wide.to_numpy(), np.flatnonzero(wide.columns.isin(words)))
        if subtotals := wide.columns[found].tolist():
            listed = ", ".join(map(literal, subtotals))
            staged.drop("subtotals", f"{where} AND {column} IN ({listed})")
            named = some(prefix + candidates[x] for x in subtotals)
            staged.notes.append(f"Left out as sums of other labels: {named}.")
            sample = sample[~sample["label"].isin(subtotals)]
    if sample.empty:
        return None
    codes, labels = pd.factorize(sample["label"])
    names = [candidates.get(label, "") for label in labels]
    cells, values = sample["cell"].to_numpy(), sample["value"].to_numpy()
    total = find_total(
        names, codes, [cells], values, not prefix and are_countries(staged.countries)
    )
    if total is None or labels[total.index] not in candidates:
        return None
    staged.options.drop.confirm(total, staged.names(), prefix)
    staged.notes.append(f"Took {prefix}{total.label} as a total: it equals the sum of the others.")
    return labels[total.index]


def define_hierarchy(staged: Staging, numbers: Numbering, digits: Mapping, whole: str) -> bool:
    """Make the table `hierarchy`, if some product or period covers another."""
    hierarchy = [(numbers[a], numbers[b], depth) for a, b, depth in ancestors(digits, whole)]
    if hierarchy:
        staged.register("hierarchy", hierarchy, ["part", "whole", "depth"])
    return bool(hierarchy)


def define_wholes(staged: Staging, column: str, others: str, table: str = "figures") -> None:
    """Make the tables `covered` and `wholes`, by the rowid of each figure.

    The first has the nearest stated total of each part, and the second the sum of each total's
    parts. A total of 0 is a gap that was filled, and states nothing.
    """
    same = " AND ".join(f"a.{name} = b.{name}" for name in others.split(", "))
    staged.execute(f"""
        CREATE OR REPLACE TEMP TABLE covered AS
        SELECT a.rowid AS part, a.value, arg_max(b.rowid, depth) AS whole
        FROM {table} a JOIN hierarchy ON a.{column} = hierarchy.part
        JOIN {table} b ON {same} AND b.{column} = hierarchy.whole AND b.value > 0
        WHERE a.value > 0 GROUP BY a.rowid, a.value;

        CREATE OR REPLACE TEMP TABLE wholes AS
        SELECT whole, t.* EXCLUDE (value), t.value AS total, parts, n
        FROM {table} t JOIN (
            SELECT whole, fsum(value) AS parts, count(*) AS n FROM covered GROUP BY ALL
        ) ON t.rowid = whole""")


def classification(staged: Staging) -> str:
    """The products' classification. If nothing names it, the sums show which codes nest."""
    if len(named := staged.classifications - {""}) > 1:
        raise InputError(
            f"The flows mix classifications ({some(sorted(named))}), whose codes mean different "
            "things and may count the same trade twice. Read one at a time."
        )
    if chosen := staged.options.classification or next(iter(named), ""):
        return chosen
    codes = [code for code in staged.products if code != TOTAL]
    numbers = set(digits_by_code(codes, SITC).values()) - {""}
    are_downloads = all(table.is_download for table in staged.tables)
    has_zeros = any(each.startswith("0") for each in numbers)
    if (are_downloads or has_zeros) and not any(len(each) % 2 for each in numbers):
        return ""  # plainly HS, which is the default
    keys, nests, ambiguity = "year, exporter, importer, side, period", False, None
    for system in HS, SITC:
        if not define_hierarchy(staged, staged.products, digits_by_code(codes, system), TOTAL):
            continue
        nests = True
        staged.execute(f"""CREATE OR REPLACE TEMP TABLE largest AS
            SELECT {keys}, product, max(value) AS value FROM {staged.figures}
            WHERE kind = {Kind.COUNTS} GROUP BY ALL""")
        define_wholes(staged, "product", keys, "largest")
        equal, larger, code = staged.first_row(f"""SELECT
            avg((abs(parts - total) <= {ROUNDING} * total)::INT), avg(({EXCEED})::INT), min(product)
            FROM wholes""")
        if code is not None and equal > 0.5:
            return system
        if code is not None and larger < 0.1:
            ambiguity = ambiguity or (system, list(staged.products)[code])
    if ambiguity:
        raise ask(
            f"In {staged.tables[0].name}, the product {ambiguity[1]} stands beside longer codes "
            "that start like it.",
            {
                "a total beside its parts": {"classification": ambiguity[0]},
                "products of their own": {"classification": FLAT},
            },
        )
    return FLAT if nests and ancestors(digits_by_code(codes)) else ""
