"""Which line of an edge list is its header, and which columns hold the ends and the weight."""

import re
from collections.abc import Mapping
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.attributes.indicators import holds_indicators
from nxtrade.io.flows.layouts import TIDY, Columns
from nxtrade.io.text.numbers import is_number
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import HEAD, key, position

Rows = dict[int, list[str]]

NAMES = {
    "source": TIDY.roles["exporter"] + " src sourceid sourcenode fromnode fromnodeid fromid tail "
    "start sender regulator tf citing parent prey pre follower seller supplier lender ego",
    "target": TIDY.roles["importer"] + " dst tgt targetid targetnode tonode tonodeid toid head "
    "end receiver recipient targetgene gene cited child predator post followee "
    "followed buyer customer borrower alter",
    "weight": "weight w value count strength flow trade amount",
}
_NAME_THEM = "Name the ends with --columns source=1,target=2 (columns= in Python)."


def take_header(rows: Rows, named: Columns, header: bool | None) -> tuple[list[str], list[str]]:
    """Remove the header, and any title above it, from the rows. Give it, and any doubt."""
    if header is False or not rows:
        return [], []
    top = list(rows)[:HEAD]
    asked = [name for name in named.values() if not str(name).isdigit()]
    line = next((line for line in top if names_ends(rows[line], asked)), None)
    known = line is not None
    line = line or next((line for line in top if len(rows[line]) > 1), top[0])
    names = rows[line]
    following = [rows[number] for number in top if number > line]
    if _has_row_numbers(names, following):
        for number in top[: top.index(line) + 1]:
            del rows[number]
        return [""] * (len(following[0]) - len(names)) + names, []
    below = [cells for number, cells in rows.items() if number > line and cells != names]
    seen_again = any(cell in names[:2] and cell for cells in below for cell in cells[:2])
    if not (header or (known and (asked or not seen_again)) or _heads(names, below, seen_again)):
        lone = len(below) > 20 and not seen_again and not any(map(is_number, names[:2]))
        doubt = f"Took line {line} ({some(names)}) for a link. If it is a header, add --header."
        return [], [doubt] * (lone and not named)
    for number in [number for number, cells in rows.items() if number < line or cells == names]:
        del rows[number]
    return names, [f"Took line {line} ({some(names)}) for a header."] * (not (header or known))


def _has_row_numbers(names: list[str], rows: list[list[str]]) -> bool:
    """Whether this is a header as R and pandas write it, with no name for the rows' numbers."""
    firsts = [int(cells[0]) for cells in rows if re.fullmatch("[0-9]{1,9}", cells[0])]
    if not rows or len(set(firsts)) < len(rows):
        return False
    if not names[0]:
        return True
    one_wider = all(len(cells) == len(names) + 1 for cells in rows)
    return one_wider and firsts[0] == 1 and not any(map(is_number, names))


def names_ends(cells: list[str], asked: list[Any]) -> bool:
    if asked:
        return all(position(cells, name) is not None for name in asked)
    return _find(cells, "source") is not None and _find(cells, "target") is not None


def _heads(names: list[str], below: list[list[str]], seen_again: bool) -> bool:
    """Whether a line of unknown names is a header: words over numbers, or node1 beside node2."""
    if seen_again or not below or (is_number(names[0]) != is_number("".join(names[1:2]))):
        return False
    for at, name in enumerate(names):
        under = [cells[at] for cells in below[:HEAD] if at < len(cells)]
        if name and not is_number(name) and under and all(map(is_number, under)):
            return True
    if names[:2] == ["0", "1"]:  # pandas numbers the columns that have no names
        return not any(is_number(cell) for cells in below[:HEAD] for cell in cells[:2])
    pair = " ".join(map(key, names[:2]))
    twins = re.fullmatch(r"([a-z]{2,})[1a] \1[2b]|u v|i j", pair)
    return bool(twins) and not key(below[0][0]).startswith(pair[:2])


def _find(names: list[str], role: str) -> int | None:
    keys = list(map(key, names))
    return next((keys.index(name) for name in NAMES[role].split() if name in keys), None)


def check_is_links(sheet: Sheet, names: list[str]) -> None:
    """Refuse the tables whose first two columns would make a graph that means nothing."""
    if holds_indicators(sheet):
        raise InputError(
            f"{sheet.name} holds indicators by country and year, and no links. Give it to "
            "--indicators (read_indicators in Python), beside a file of flows."
        )
    if {"reporter", "partner"} <= set(map(key, names)):
        raise InputError(
            f"{sheet.name} does not say whether its reporters import or export. Add a column "
            "flow, or name --columns exporter=...,importer=...,value=..."
        )


def find_places(
    sheet: Sheet, rows: Rows, names: list[str], named: Mapping[str, Any], weighted: bool
) -> dict[str, int]:
    """The column of each role."""
    width = len(names) or max(map(len, list(rows.values())[:HEAD]))
    places = {role: at for role in NAMES if (at := _find(names, role)) is not None}
    for role, name in named.items():
        if (at := position(names or [""] * width, name)) is None:
            held = f"has {some(names, 10)}" if names else f"has {width} columns and no header"
            raise InputError(f"There is no column {name!r} in {sheet.name}, which {held}.")
        places[role] = at
    if not places.keys() >= {"source", "target"}:
        numbered = all(cells[0].isdigit() or not cells[0] for cells in rows.values())
        unnamed = bool(names) and not names[0]
        first = int(numbered and width > 2 and bool(names) and key(names[0]) in ("", "id", "index"))
        if width > first + 3 or unnamed > first or (named.keys() & {"source", "target"}):
            start = some((name[:30] for name in names or next(iter(rows.values()))), 6)
            raise InputError(
                f"{sheet.name} has {width} columns ({start}), and is no flow table, so it is not "
                f"clear which two are the ends of a link. {_NAME_THEM}"
            )
        places = {"source": first, "target": first + 1} | {"weight": places.get("weight", -1)}
        if places["weight"] < first + 2:
            del places["weight"]
        if width == first + 3 and not names:
            places["weight"] = first + 2
            _check_triples(sheet, [cells for cells in rows.values() if len(cells) > 2], weighted)
    if len(years := set(column(rows, names, "year"))) > 1:
        raise InputError(
            f"{sheet.name} holds {len(years)} years, and a network is of one. Read it with "
            "read_flows, and choose a year; on the command line, name --columns value=... too."
        )
    return {role: at for role, at in places.items() if weighted or role != "weight"}


def _check_triples(sheet: Sheet, rows: list[list[str]], weighted: bool) -> None:
    """Three columns are two ends and a weight, but Cytoscape puts a link's kind second."""
    if weighted and not any(is_number(cells[2]) for cells in rows):
        raise InputError(f"The third column of {sheet.name} holds no weights. {_NAME_THEM}")
    seconds = {cells[1] for cells in rows}
    if seconds <= {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"} - {cells[0] for cells in rows}:
        raise InputError(
            f"The second column of {sheet.name} holds kinds of link. Name the ends with "
            "--columns source=1,target=3 (columns= in Python)."
        )


def check_targets(sheet: Sheet, ends: list[tuple[str, str]]) -> None:
    targets = {target for _, target in ends}
    fractions = [text for text in targets if re.fullmatch(r"-?[0-9]+[.,][0-9]*[1-9]", text)]
    if fractions and all(map(is_number, targets)) and targets.isdisjoint(dict(ends)):
        raise InputError(
            f"{sheet.name} has figures such as {min(fractions)} where the targets of its links "
            f"should be. {_NAME_THEM}"
        )


def column(rows: Rows, names: list[str], name: str) -> list[str]:
    at = position(names, name)
    return [] if at is None else [cells[at] for cells in rows.values() if at < len(cells)]
