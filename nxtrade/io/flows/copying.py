"""Copies a table into `rows`, with numbers in place of its labels."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.flows import decoding
from nxtrade.io.flows.detect_layout import ResolvedLayout
from nxtrade.io.flows.layouts import IMPORTER, VALUES, side_of
from nxtrade.io.flows.scan import Scan, cell, joined, other_cell
from nxtrade.io.flows.staging import PROVIDER, SPLIT, Kind, Staging
from nxtrade.io.text import numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key
from nxtrade.io.text.countries import AREA
from nxtrade.io.text.database import literal
from nxtrade.io.text.totals import Drop

_WHOLE = "total|all|all (modes|products|commodities|sectors|goods)|total (mot|cpc|trade)"
_NEVER = "(?:$.)"  # matches no label
_LARGEST = 1e100  # so that no sum overflows
_PAST_WORLD_TRADE = 1e14  # dollars a year


def copy_in(staged: Staging, resolved: ResolvedLayout, year: int) -> None:
    """Copy a table into `rows`. `year` is for one that has no column of years."""
    if unmatched := [x for x in resolved.unmatched if not staged.options.drop.has("", x)]:
        lone, offer = some(map(repr, unmatched)), staged.options.drop.also(*unmatched)
        raise ask(
            f"{resolved.name} looks like a matrix, but {lone} has no match on the other side.",
            {"regions or totals": offer, "countries": "give each one row and one column"},
        )
    scan = Scan(
        staged.database, resolved, decoding.columns_of_labels(resolved), _breakdowns(resolved)
    )
    rows = scan.counts["first"].total()
    _check_length(staged, resolved, rows)
    staged.tables.append(resolved)
    staged.n_rows += rows
    _insert(staged, scan, decoding.decode_labels(staged, scan, year))
    staged.execute(f"DROP {scan.kind} cells")


def _check_length(staged: Staging, resolved: ResolvedLayout, rows: int) -> None:
    if not rows:
        said = next((f" It says: {' '.join(row).strip()[:200]}" for _, row in resolved.lines()), "")
        raise InputError(f"{resolved.name} has a header but no flows.{said}")
    if rows in resolved.layout.caps and not staged.options.partial:
        raise ask(
            f"{resolved.name} has exactly {rows:,} rows, which is where its provider cuts a "
            "download off, so flows are probably missing.",
            {
                "all flows": "download them in smaller parts, and name all the files",
                "these rows alone": {"partial": True},
            },
        )


def _insert(staged: Staging, scan: Scan, labels: Mapping[str, tuple[Any, Any]]) -> None:
    """Join the cells with their decoded labels, and insert a row for each flow."""
    resolved, file, joins = scan.resolved, len(staged.tables) - 1, ""
    sql: dict[str, object] = {}
    for name, (columns, rows) in labels.items():
        if name in scan.labels:
            table = pd.DataFrame(list(rows.values()), columns=list(columns), dtype="int32")
            table["label"] = pd.Series(list(rows), dtype=object)
            staged.database.register(f"of_{name}", table)
            joins += f' JOIN of_{name} ON of_{name}.label::VARCHAR = cells."{name}"'
            sql |= {f"{name}_{column}": f"of_{name}.{column}" for column in columns}
        else:  # the same for every row
            alike = (staged.countries[""], Kind.COUNTS, 0) if name == "second" else rows.get("")
            if alike is None:
                return
            sql |= {f"{name}_{column}": x for column, x in zip(columns, alike, strict=True)}
    figures = scan.figures(staged.options.decimal)
    if staged.is_scaled(resolved):
        # Rounding undoes the error of 0.198 * 1000.
        factor = f"10 ** {sql['flow_power']}"
        figures = {name: f"round({each} * {factor}, 4)" for name, each in figures.items()}
    if "flow" in resolved.roles and "value" in figures:
        side, value = sql["flow_side"], figures["value"]
        figures = {name: f"if({side} = {at}, {value}, NULL)" for name, at in VALUES.items()}
    for end in "first", "second":
        for label, year, country in reversed(list(decoding.earlier_countries(staged, scan, end))):
            earlier = f'cells."{end}" = {literal(label)} AND {sql["period_year"]} < {year}'
            sql[f"{end}_country"] = f"if({earlier}, {country}, {sql[f'{end}_country']})"
    first, second = sql["first_country"], sql["second_country"]
    rows = [(first, second, figures)]
    if "reporter" in resolved.roles and "flow" in resolved.roles:
        swap = f"{sql['flow_side']} = {IMPORTER}"
        rows = [(f"if({swap}, {second}, {first})", f"if({swap}, {first}, {second})", figures)]
    elif "reporter" in resolved.roles:  # a row holds two flows, one each way
        ends = {"exporter_reported": (first, second), "importer_reported": (second, first)}
        rows = [
            (*ends[name], {"value" if resolved.layout.reconciled else name: figure})
            for name, figure in figures.items()
        ]
    sql["others_kind"] = f"if({_is_dropped(staged, scan)}, {Kind.UNWANTED}, {Kind.COUNTS})"
    kinds = ", ".join(str(each) for name, each in sql.items() if name.endswith("_kind"))
    # One number for the codes of both ends, since a country may have several.
    code_id = f"{sql['first_code_id']} * 4096 + {sql['second_code_id']}"
    for exporter, importer, values in rows:
        staged.execute(f"""INSERT INTO rows
            SELECT {sql["period_year"]}, {exporter}, {importer}, {sql["product_product"]},
                {sql["period_period"]}, {sql["product_revision"]}, {file},
                {PROVIDER if resolved.is_download else file}, greatest({kinds}),
                {"mask, detail" if scan.more else "0, 0"}, {code_id},
                {"others" if resolved.label_columns else "NULL"},
                {", ".join(values.get(name, "NULL") for name in VALUES)}
            FROM cells {joins}""")
    _check_values(staged, scan, file)


def _check_values(staged: Staging, scan: Scan, file: int) -> None:
    figures_read = f"FROM rows WHERE file = {file} AND kind < {Kind.PART_OF_FLOW}"
    figures_read += f" AND {AREA} NOT IN (exporter, importer)"  # an adjustment may be negative
    names = ", ".join(VALUES)
    wrong = f"least({names}) < 0 OR greatest({names}) > {_LARGEST}"
    if staged.one(f"SELECT count(*) {figures_read} AND ({wrong})"):
        raise _out_of_range(scan)
    by_column = not (scan.resolved.layout.scale or staged.options.scale)
    implausible = f"SELECT count(*) {figures_read} AND greatest({names}) > {_PAST_WORLD_TRADE}"
    if by_column and staged.one(implausible):
        raise decoding.ask_for_scale(
            scan.resolved, "has more than all world trade in one flow, by its own scale"
        )


def _is_dropped(staged: Staging, scan: Scan) -> str:
    """SQL for whether the user left out a row by its label in a column that has no role."""
    resolved, tests = scan.resolved, ["false"]
    # A label by itself means a country or a product, if there is one of that name.
    known = {*staged.countries, *staged.products, *staged.areas}
    drop = Drop(x for x in staged.options.drop if x not in known and not numbers.is_number(x))
    for number, at in enumerate(resolved.label_columns if drop else ()):
        labels = staged.execute(f"SELECT DISTINCT {other_cell(number)} FROM cells")
        if dropped := [x for x in labels if drop.has(resolved.headers[at], x)]:
            tests.append(f"{other_cell(number)} IN ({', '.join(map(literal, dropped))})")
    return " OR ".join(tests)


def _breakdowns(resolved: ResolvedLayout) -> dict[str, str]:
    """SQL for the `mask`, `detail` and `others` of a row, if any column may split a flow."""
    wholes = dict.fromkeys(resolved.others, _WHOLE)
    wholes |= dict.fromkeys(filter(resolved.names_directions, resolved.label_columns), _NEVER)
    if resolved.is_download:
        known = {at: resolved.layout.breakdowns.get(key(resolved.headers[at])) for at in wholes}
        wholes = {at: f"|na|{pattern}" for at, pattern in known.items() if pattern is not None}
    if not wholes:
        return {}
    is_part = {
        at: f"NOT regexp_full_match(lower(trim({cell(at)})), {literal(pattern)})"
        for at, pattern in wholes.items()
    }
    mask = [f"if({test}, {SPLIT + 2 ** (n % 40)}, 0)" for n, test in enumerate(is_part.values())]
    detail = [f"if({test}, trim({cell(at)}), NULL)" for at, test in is_part.items()]
    return {
        "mask": f"list_sum([{', '.join(mask)}])",
        "detail": f"hash(concat_ws('|', {', '.join(detail)}))",
        "others": joined(resolved.label_columns) or "NULL",
    }


def _out_of_range(scan: Scan) -> InputError:
    """The error for a value out of range, with its line if it is negative."""
    resolved = scan.resolved
    says = resolved.columns("flow", "indicator")
    for line, cells in resolved.rows():
        word = "".join(decoding.word_of(cells[at]) for at in says)
        if not says or side_of(word, resolved.layout.flows) is not None:
            for text in (cells[at] for at in scan.values.values()):
                if re.search("^[^0-9]*[-−].*[1-9]", text) and text != str(resolved.layout.missing):
                    cure = " To leave out a label's rows, add --drop LABEL (drop= in Python)."
                    mark = numbers.evident_mark([text]) or "."
                    return numbers.unreadable(resolved.table.sheet.place(line), text, mark, cure)
    return InputError(
        f"{resolved.name} has a value that is negative or over {_LARGEST:g}. Correct it."
    )
