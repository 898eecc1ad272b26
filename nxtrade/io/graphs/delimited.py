"""Delimited text as a graph: an edge list or a matrix, or a question where it could be either."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.edge_list import Rows, read_rows, to_listing
from nxtrade.io.graphs.listing import Listing, declared_nodes
from nxtrade.io.graphs.matrix_table import is_matrix, read_matrix
from nxtrade.io.graphs.top import (
    Top,
    are_numbers,
    find_places,
    header_or_link,
    with_evident_header,
    with_named_header,
)
from nxtrade.io.text.asking import ask, option
from nxtrade.io.text.columns import key
from nxtrade.io.text.numbers import is_number
from nxtrade.io.text.sources import Sheet

_SNAP_COUNTS = re.compile(r"(?i)\bnodes: *[0-9]+\W+edges: *([0-9]{1,18})\b")
_UNDIRECTED = re.compile(r"(?i)[#%]+ *undirected\b")
_TIMES = {"years": (1900, 2100), "Unix times": (6e8, 2.2e9)}


def read_delimited(sheet: Sheet, choices: Choices) -> tuple[str, Listing]:
    """The kind of table that a sheet is, and what it lists."""
    top = Top.of(sheet, choices)
    if choices.format == "matrix":
        return "matrix", read_matrix(top, choices)
    named = with_named_header(top, choices)
    if named is None and not (choices.format or choices.columns):
        _check_is_no_other_table(top)
        if is_matrix(top, choices):
            return "matrix", read_matrix(top, choices)
    table = named or with_evident_header(top, choices)
    places = find_places(table, choices)
    rows = read_rows(table, places, choices)
    _check_comments(rows, choices)
    _check_is_whole(rows)
    if not table.names and choices.header is None:
        _check_first_line(rows)
    if named is None and not choices.columns:
        _check_columns(rows, choices)
    _choose_year(rows, choices)
    listing = to_listing(rows)
    if named is None and table.names and not choices.header:
        listing.notes.insert(0, f"Took {some(filter(None, table.names))} for a header.")
    if any(map(_UNDIRECTED.match, top.comments.values())):
        listing.directed = False
        _keep_one_direction(listing)
    return "edge list", listing


def read_counted(sheet: Sheet, choices: Choices) -> Listing:
    """An edge list under a line with its numbers of nodes and links, as orbit counters take it."""
    top = Top.of(sheet, choices)
    line, counts = next(iter(top.rows.items()))
    if not all(re.fullmatch("[0-9]{1,18}", cell) for cell in counts):
        raise InputError(f"{sheet.place(line)} does not count nodes and links. Drop --format.")
    table = replace(top.under(line), names=())
    rows = read_rows(table, find_places(table, choices), choices)
    if len(counts) > 1:
        _check_count(rows, int(counts[-1]), line)
    listing = to_listing(rows)
    _add_numbered_nodes(listing, int(counts[0]), first=0 if 0 in listing.nodes else 1)
    return listing


def read_konect(sheet: Sheet, choices: Choices) -> Listing:
    """KONECT's files: the kind of network, its size, and then ends, weight and time."""
    top = Top.of(sheet, choices)
    kind, size = (top.comments.get(line, "").lstrip("%").lower().split() for line in (1, 2))
    if not kind or kind[0] not in ("sym", "asym", "bip"):
        raise InputError(
            f"{sheet.name} does not start with % sym, % asym or % bip, as KONECT's do."
        )
    weighted = choices.weight is not None and "unweighted" not in kind
    if weighted and "dynamic" in kind:
        raise InputError(
            f"{sheet.name} lists when links come and go. For all that ever were, add "
            "--unweighted (weight=None in Python)."
        )
    places = {"source": 0, "target": 1}
    if weighted and top.width > 2:
        places["weight"] = 2
    rows = read_rows(top, places, replace(choices, columns=places))
    sizes = [int(word) for word in size if re.fullmatch("[0-9]{1,18}", word)]
    if sizes and len(sizes) == len(size):
        _check_count(rows, sizes[0], 2)
    listing = to_listing(rows)
    if weighted and listing.weights is None:  # a link is listed as often as it occurs
        listing.weights = np.ones(len(listing.sources))
    listing.directed = kind[0] == "asym"
    if kind[0] == "bip" and choices.two_mode is not False:
        listing.split_sides()
    elif len(sizes) == len(size) > 1:
        _add_numbered_nodes(listing, sizes[1], first=1)
    return listing


def _add_numbered_nodes(listing: Listing, n: int, first: int) -> None:
    """Nodes without links are known only from the count."""
    numbers = range(first, first + declared_nodes(listing.name, n))
    if all(isinstance(node, int) and node in numbers for node in listing.nodes):
        place = np.array(listing.nodes) - first
        listing.sources, listing.targets = place[listing.sources], place[listing.targets]
        listing.nodes = list(numbers)


def _keep_one_direction(listing: Listing) -> None:
    """A list that gives every undirected link both ways does not mean twice the weight."""
    forth, back = listing.sources <= listing.targets, listing.sources >= listing.targets
    if listing.weights is None or forth.sum() != back.sum():
        return
    links = np.column_stack([listing.sources, listing.targets, listing.weights])
    if np.array_equal(
        np.unique(links[forth], axis=0), np.unique(links[back][:, [1, 0, 2]], axis=0)
    ):
        listing.sources, listing.targets = listing.sources[forth], listing.targets[forth]
        listing.weights = listing.weights[forth]


def _choose_year(rows: Rows, choices: Choices) -> None:
    """Where a pair comes again in another year, the file is several networks."""
    if "year" not in rows.others:
        return
    codes, years = rows.others["year"]
    pairs = rows.ends[:, 0].astype(np.int64) * len(rows.labels) + rows.ends[:, 1]
    order = np.argsort(pairs)
    if choices.part is not None or np.any(
        (np.diff(pairs[order]) == 0) & (np.diff(codes[order]) != 0)
    ):
        present = np.unique(codes)
        chosen = choices.parts(rows.top.name, "year", [years[at] for at in present], merge=True)
        rows.keep(np.isin(codes, present[chosen]))


def _check_is_whole(rows: Rows) -> None:
    for line, text in rows.top.comments.items():
        if declared := _SNAP_COUNTS.search(text):
            _check_count(rows, int(declared[1]), line)


def _check_count(rows: Rows, declared: int, line: int) -> None:
    if len(rows.lines) < declared:
        raise InputError(
            f"{rows.top.name} is cut off: it lists {count(len(rows.lines), 'link')}, fewer than "
            f"the {declared:,} that line {line} declares. Download it again or, if you shortened "
            "it on purpose, correct that line."
        )


def _check_comments(rows: Rows, choices: Choices) -> None:
    """Ask about a comment that could be a link from a name such as #python."""
    top = rows.top
    marked = {line: text for line, text in rows.comments.items() if text[1:2].strip("#% \t")}
    if choices.comments is not None or not marked or are_numbers(rows.labels[:100]):
        return
    nodes, has_marked_names = (
        set(rows.labels),
        any(name.startswith(("#", "%")) for name in rows.labels),
    )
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


def _check_first_line(rows: Rows) -> None:
    """Ask about a first line that could be a header, or the numbers of nodes and links."""
    sheet, (line, row) = rows.top.cells.sheet, next(iter(rows.top.rows.items()))
    if len(rows.lines) < 2:
        return
    counts = [int(cell) for cell in row if re.fullmatch("[0-9]{1,18}", cell)]
    if len(counts) == len(row) and len(set(counts[:-1])) <= 1:
        if len(row) == 1 or counts[-1] == len(rows.lines) - 1:
            used = [rows.labels[at] for at in np.unique(rows.ends[1:])]
            numbered = all(re.fullmatch("[0-9]{1,18}", label) for label in used)
            if numbered and max(len(used), *map(int, used)) <= counts[0]:
                readings: dict[str, Any] = {"the counts": {"format": "counted"}}
                readings |= {"a link": {"header": False}} if len(row) > 1 else {}
                doubt = f"{sheet.place(line)} ({' '.join(row)}) could count the nodes and links."
                raise ask(doubt, readings)
        return
    names = [rows.labels[at] for at in rows.ends[0]]
    if (
        any(map(is_number, row))
        or not all(names)
        or all(re.search("[0-9]", name) for name in names)
    ):
        return
    uses = np.bincount(rows.ends.ravel())
    alone = (uses[rows.ends] == 1).all(axis=1)
    alike = any(name.istitle() == names[0].istitle() for name in rows.labels[2:100])
    if alone[0] and not (alike and alone[1:].mean() >= 0.5):  # a header's words come only once
        raise header_or_link(sheet, line, row)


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
        if np.all((least <= rows.weights) & (rows.weights <= most)) and not np.any(
            rows.weights % 1
        ):
            raise ask(
                f"The third column of {top.name} could hold weights or {times}.",
                {"weights": {"columns": ends | {"weight": 3}}, times: {"columns": ends}},
            )


def _check_is_no_other_table(top: Top) -> None:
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
