"""Delimited text as a graph: an edge list or a matrix, or a question where it could be either."""

import re
from dataclasses import replace

import numpy as np

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.doubts import check_is_no_other_table, check_rows
from nxtrade.io.graphs.edge_list import Rows, read_rows, to_listing
from nxtrade.io.graphs.listing import Listing, declared_nodes, is_count
from nxtrade.io.graphs.lists import read_adjacency_list
from nxtrade.io.graphs.matrix_frame import is_matrix
from nxtrade.io.graphs.matrix_table import read_matrix
from nxtrade.io.graphs.places import find_places
from nxtrade.io.graphs.top import Top, with_evident_header, with_named_header
from nxtrade.io.text.sources import Sheet

_COUNTS = re.compile(
    r"(?i)\b(?:nodes|vertices) ?[:=] *[0-9,]+\W+(?:edges|links|arcs) ?[:=] *([0-9]{1,18})\b(?!,\d)"
    r"|^\W*[0-9]+ (?:nodes|vertices)\W+(?:and )?([0-9]{1,18}) (?:edges|links|arcs)\W*$"
)
_UNDIRECTED = re.compile(r"(?i)[#%]+ *undirected\b")


def read_delimited(sheet: Sheet, choices: Choices) -> tuple[str, Listing]:
    """The kind of table that a sheet is, and what it lists."""
    top = Top.of(sheet, choices)
    if choices.format == "matrix":
        return "matrix", read_matrix(top, choices)
    named = with_named_header(top, choices)
    if named is None and not (choices.format or choices.columns):
        check_is_no_other_table(top)
        if all(row[0].endswith(":") for row in top.rows.values()):  # 1: 2 3
            return "adjacency list", read_adjacency_list(sheet, choices)
        if is_matrix(top, choices):
            return "matrix", read_matrix(top, choices)
        if choices.header is None and _starts_with_a_count(top):
            return "edge list", read_counted(sheet, choices)
    table = named or with_evident_header(top, choices)
    places = find_places(table, choices)
    rows = read_rows(table, places, choices)
    check_rows(rows, choices, names_ends=named is not None)
    _check_is_whole(rows)
    _choose_year(rows, choices)
    listing = to_listing(rows)
    if named is None and table.names and not choices.header:
        listing.notes.insert(0, f"Took {some(filter(None, table.names))} for a header.")
    if table.names and not choices.columns and places["source"] > places["target"]:
        source, target = (table.names[places[end]] for end in ("source", "target"))
        listing.notes.append(f"Links run from {source} to {target}.")
    if any(map(_UNDIRECTED.match, top.comments.values())):
        listing.directed = False
        _keep_one_direction(listing)
    return "edge list", listing


def read_counted(sheet: Sheet, choices: Choices) -> Listing:
    """An edge list under a line with its numbers of nodes and links, as orbit counters take it."""
    top = Top.of(sheet, choices)
    line, counts = next(iter(top.rows.items()))
    if not all(map(is_count, counts)):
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
    sizes = [int(word) for word in size if is_count(word)]
    if sizes and len(sizes) == len(size):
        _check_count(rows, sizes[0], 2)
    listing = to_listing(rows)
    if weighted and kind[1:] and listing.weights is None:  # a link stands as often as it occurs
        listing.weights = np.ones(len(listing.sources))
    listing.directed = kind[0] == "asym"
    if kind[0] == "bip" and choices.two_mode is not False:
        listing.split_sides()
    elif len(sizes) == len(size) > 1:
        _add_numbered_nodes(listing, sizes[1], first=1)
    return listing


def _starts_with_a_count(top: Top) -> bool:
    """Whether a lone number stands above links among that many numbered nodes."""
    first, *links = top.rows.values()
    ends = [end for link in links for end in link[:2]]
    if len(first) > 1 or not links or not all(map(is_count, first + ends)):
        return False
    return all(len(link) > 1 for link in links) and max(map(int, ends)) <= int(first[0])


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
    comes_again = (np.diff(pairs[order]) == 0) & (np.diff(codes[order]) != 0)
    if choices.part is not None or comes_again.any():
        present = np.unique(codes)
        chosen = choices.parts(rows.top.name, "year", [years[at] for at in present], merge=True)
        rows.keep(np.isin(codes, present[chosen]))


def _check_is_whole(rows: Rows) -> None:
    for line, text in rows.top.comments.items():
        if declared := _COUNTS.search(text):
            _check_count(rows, int(declared[1] or declared[2]), line)


def _check_count(rows: Rows, declared: int, line: int) -> None:
    if len(rows.lines) < declared:
        raise InputError(
            f"{rows.top.name} is cut off: it lists {count(len(rows.lines), 'link')}, fewer than "
            f"the {declared:,} that line {line} declares. Download it again or, if you shortened "
            "it on purpose, correct that line."
        )
