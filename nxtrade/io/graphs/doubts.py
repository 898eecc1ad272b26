"""Signs that a table is not the edge list that it seems. Each stops the reading, and asks."""

import re
from typing import Any

import numpy as np

from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.edge_list import Rows
from nxtrade.io.graphs.listing import is_count
from nxtrade.io.graphs.top import Top, are_numbers, header_or_link
from nxtrade.io.text.asking import ask, option
from nxtrade.io.text.columns import key
from nxtrade.io.text.numbers import is_number
from nxtrade.io.text.tables import HEAD

_TIMES = {"years": (1900, 2100), "Unix times": (6e8, 2.2e9)}


def check_rows(rows: Rows, choices: Choices, names_ends: bool) -> None:
    """Raise the first doubt that neither a header which `names_ends` nor the user has settled."""
    _check_comments(rows, choices)
    if not rows.top.names and choices.header is None:
        _check_counts(rows)
        _check_header(rows)
    if not (rows.top.names or choices.format or choices.columns):
        _check_neighbours(rows.top)
    if not (names_ends or choices.columns):
        _check_columns(rows, choices)


def _check_comments(rows: Rows, choices: Choices) -> None:
    """Ask about a comment that could be a link from a name such as #python."""
    top = rows.top
    marked = {line: text for line, text in rows.comments.items() if text[1:2].strip("#% \t")}
    if choices.comments is not None or not marked or are_numbers(rows.labels[:100]):
        return
    nodes = set(rows.labels)
    has_marked_names = any(name.startswith(("#", "%")) for name in nodes)
    for line, text in marked.items():
        cells = top.split_comment(text)
        if not max(rows.places["source"], rows.places["target"]) < len(cells) <= top.width:
            continue
        if [cells[0].lstrip("#%"), *cells[1:]] == list(top.names):
            continue
        among_links = line >= top.cells.first_line if top.names else line > min(top.rows)
        in_a_table = top.cells.delimiter != " " and among_links
        if has_marked_names or in_a_table or cells[rows.places["target"]] in nodes:
            raise ask(
                f"{top.cells.sheet.place(line)} ({text[:60]}) could be a comment or a link.",
                {"a link": {"comments": False}, "a comment": {"comments": True}},
            )


def _check_counts(rows: Rows) -> None:
    """Ask about a first line that could be the numbers of nodes and links."""
    line, row = next(iter(rows.top.rows.items()))
    if len(rows.lines) < 2 or not all(map(is_count, row)) or len(set(row[:-1])) > 1:
        return
    n, m, n_listed = int(row[0]), int(row[-1]), len(rows.lines) - 1
    exact = len(row) == 1 or m == n_listed
    if not exact and m <= max(n + 1, n_listed):
        return
    used = [rows.labels[at] for at in np.flatnonzero(np.bincount(rows.ends[1:].ravel()))]
    if not all(map(is_count, used)):
        return
    highest = max(len(used), *map(int, used))
    if highest == n or (exact and highest < n):  # with too few links, it may be cut off
        readings: dict[str, Any] = {"the counts": {"format": "counted"}}
        if len(row) > 1:
            readings["a link"] = {"header": False}
        place = rows.top.cells.sheet.place(line)
        raise ask(f"{place} ({' '.join(row)}) could count the nodes and links.", readings)


def _check_header(rows: Rows) -> None:
    """Ask about a first line of words that come only once, as a header's do."""
    line, row = next(iter(rows.top.rows.items()))
    names, others = [rows.labels[at] for at in rows.ends[0]], rows.labels[2:HEAD]
    if len(rows.lines) < 2 or any(map(is_number, row)) or not all(names):
        return
    if all(re.search("[0-9]", name) for name in names) or max(map(len, names + others)) == 1:
        return
    alone = (np.bincount(rows.ends.ravel())[rows.ends] == 1).all(axis=1)
    alike = any(name.istitle() == names[0].istitle() for name in others)
    if alone[0] and not (alike and alone[1:].mean() >= 0.5):
        raise header_or_link(rows.top.cells.sheet, line, row)


def _check_neighbours(top: Top) -> None:
    """Ask if a third cell, which only some lines have, could be one more neighbour."""
    firsts, thirds = top.column(0), top.column(2)
    ragged = 0 < len(thirds) < len(firsts) == len(set(firsts))
    if ragged and top.width == 3 and set(thirds) <= {*firsts, *top.column(1)}:
        raise ask(
            f"The third cells of {top.name} could be weights or nodes.",
            {"weights": {"format": "edges"}, "a node's neighbours": {"format": "adjlist"}},
        )


def _check_columns(rows: Rows, choices: Choices) -> None:
    """Ask where the columns that were taken by their order hold figures or times."""
    top, places = rows.top, rows.places
    ends = {role: places[role] + 1 for role in ("source", "target")}
    targets = set(top.column(places["target"]))
    fractions = [text for text in targets if re.fullmatch(r"-?[0-9]+[.,][0-9]*[1-9]", text)]
    if fractions and are_numbers(targets) and targets.isdisjoint(top.column(places["source"])):
        raise InputError(
            f"{top.name} has figures such as {min(fractions)} where the targets of its links "
            f"should be. If they are names, add {option(columns=ends)}."
        )
    if top.names or rows.weights is None or choices.weight != "weight" or len(rows.weights) < 2:
        return
    for times, (least, most) in _TIMES.items():
        in_range = least <= rows.weights.min() and rows.weights.max() <= most
        if in_range and not np.any(rows.weights % 1):
            raise ask(
                f"The third column of {top.name} could hold weights or {times}.",
                {"weights": {"columns": ends | {"weight": 3}}, times: {"columns": ends}},
            )


def check_is_no_other_table(top: Top) -> None:
    """Refuse the tables whose first two columns would make a graph that means nothing."""
    first_rows = [set(map(key, row)) for row in list(top.rows.values())[:5] if len(row) > 2]
    if any({"reporter", "partner"} <= names for names in first_rows):
        raise InputError(
            f"{top.name} does not say whether its reporters import or export. Add a column "
            "flow, or name --columns exporter=...,importer=...,value=..."
        )
    if any(name.startswith(("country", "iso", "year")) for names in first_rows for name in names):
        from nxtrade.io.attributes.indicators import holds_indicators

        if holds_indicators(top.cells.sheet):
            raise InputError(
                f"{top.name} holds indicators by country and year, and no links. Give it to "
                "--indicators (read_indicators in Python), beside a file of flows."
            )
