"""Matrices as graphs: adjacency matrices and two-mode tables in text, and Matrix Market files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.delimited import TextTable, joined
from nxtrade.io.graphs.header import ROLES, first_full_line
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph, declared_nodes, is_count, labels_of
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import key, roles_in, rows_receive
from nxtrade.io.text.files import reading
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import IGNORE_WEIGHTS, MISSING, are_numbers, is_number, parse
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import HEAD
from nxtrade.io.text.totals import Drop, find_total
from nxtrade.network import Array

_ONE_MODE = {"format": "matrix"}
_TWO_MODE = {"format": "matrix", "two_mode": True}
_TRUTH = {"true": "1", "false": "0"}
_NO_LINK = "", "-", "–", ".", ".."
_ROW_NAMES = re.compile(r"x|x1|1|dim0|unnamed0|rownames?")  # as R and pandas head the row labels
# Web of Life puts the sampling effort in a row or a column of its matrices, as others put totals.
_MARGIN = re.compile(r'(?i)(total|abundance|indiv|(num\.|numbers?|frequency) of .+?)"*')
# Network Repository's files start with one %, which scipy refuses.
_BANNER = re.compile(r"%+\s*matrixmarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+)\s*")


def from_matrix(
    name: str,
    matrix: Any,
    rows: Sequence[Any],
    columns: Sequence[Any] | None,
    options: GraphOptions,
    directed: bool | None = None,
) -> ParsedGraph:
    """The links of a matrix. With `columns` of its own it is two-mode.

    Unless the file says that it is `directed`, a symmetric one is undirected.
    """
    entries = sparse.coo_array(matrix)
    entries.eliminate_zeros()
    if columns is None and not directed:
        links = (sparse.triu(entries, 1) + sparse.tril(entries, -1)).tocsr()
        if directed is False or not (links != links.T).nnz:
            entries, directed = sparse.coo_array(sparse.triu(entries)), False
    weighted = options.weight is not None and np.any(entries.data != 1)
    weights = entries.data.astype(float) if weighted else None
    parsed = ParsedGraph(name, list(rows), entries.row, entries.col, weights, directed)
    parsed.end_names, parsed.weight_name = ("rows", "columns"), "the cells"
    if columns is not None:
        parsed.join_sides(rows, columns)
    return parsed


def read_matrix_market(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """Nodes are numbered from 1, as in the file. A matrix that is not square is two-mode."""
    from scipy.io import mmread

    text = sheet.content()
    first, _, body = text.lstrip().partition("\n")
    banner, size = _BANNER.fullmatch(first.lower()), re.search(r"(?m)^[ \t]*[^%\s].*", body)
    numbers = size[0].split() if size else []
    if not (banner and size and len(numbers) in (2, 3) and all(map(is_count, numbers))):
        raise InputError(
            f"{sheet.name} does not start as Matrix Market does: with a line such as "
            "%%MatrixMarket matrix coordinate pattern general, and then the size. Add them."
        )
    layout, field, symmetry = banner.groups()
    n_rows, n_columns = (declared_nodes(sheet.name, int(each)) for each in numbers[:2])
    n_entries = int(numbers[2]) if numbers[2:] else n_rows * (n_columns - 1) // 2
    body = body[size.end() :].strip()
    if n_entries > body.count("\n") + bool(body):
        raise InputError(f"{sheet.name} is cut off: it has fewer entries than it declares.")
    if field == "complex" and options.weight is not None:
        raise InputError(f"{sheet.name} holds complex numbers. Make them real.{IGNORE_WEIGHTS}")
    if symmetry != "general" and n_rows != n_columns:
        raise InputError(f"{sheet.name} is not square, so its first line must say general.")
    # scipy would take 2,5 for 2, as it would 2.5 among integers.
    if stray := re.search(r"[^0-9 \t\n.eE+-]", body):
        raise InputError(
            f"{sheet.name} has {stray[0]!r} among its entries. Make them plain numbers."
        )
    header = f"%%MatrixMarket matrix {layout} {field.replace('integer', 'real')} {symmetry}"
    with reading(sheet.name, "Matrix Market"):
        matrix = mmread(BytesIO(f"{header}\n{' '.join(numbers)}\n{body}\n".encode()))
    rows, columns = range(1, n_rows + 1), range(1, n_columns + 1)
    if options.two_mode or (n_rows != n_columns and options.two_mode is None):
        return from_matrix(sheet.name, matrix, rows, columns, options)
    directed = symmetry in ("general", "skew-symmetric")
    return from_matrix(sheet.name, matrix, max(rows, columns, key=len), None, options, directed)


def is_matrix(table: TextTable, options: GraphOptions) -> bool:
    """Whether a table without a header of links is a matrix. It asks if it could be either."""
    body, skip = _find_labels(table, options)
    rows, columns, width = body.sample(0), list(body.names[skip:]), body.width - skip
    numbered = all(map(str.isdecimal, rows))
    blank_corner = body.names[:1] == ("",)
    if blank_corner and len(columns) > 1 and not numbered and _same_nodes(rows, columns):
        # Under a short first link, a list has a word in each second cell.
        words = [text for text in _figures(body.sample(1)) if text.lower() not in MISSING]
        if len(words) < len(rows) or any(map(is_number, words)):
            return True  # a bad cell is then named by its line
    sample = [_figures(row[skip:]) for row in body.head.values()]
    texts = {text for row in sample for text in row}
    if table.width < 3 or len(sample) < 2 or width < 2 or not are_numbers(texts):
        return False
    if skip and len(set(rows)) < len(sample):
        return False
    binary = {parse(text, ".") for text in texts if text} <= {0, 1}
    if skip and columns:
        square = _same_nodes(rows, columns)
        few_numbered = numbered and width < 4 and not binary  # as pandas numbers an edge list
        if square and (not few_numbered or _is_like_adjacency(sample)):
            return True
        if not square and (few_numbered or (width < 4 and roles_in(columns, ROLES))):
            return False
        n_zeros = sum(parse(text, ".") == 0 for row in sample for text in row[:HEAD])
        is_sparse = width > 2 and 3 * n_zeros > min(width, HEAD) * len(sample)
        has_labels = blank_corner or is_sparse or _ROW_NAMES.fullmatch(key(body.names[0]))
        if not square and (binary or (has_labels and not numbered)):
            return True
    else:
        square = width == (sum(1 for _ in body.rows()) if width >= HEAD - 1 else len(sample))
        is_adjacency = square and (binary or _is_like_adjacency(sample))
        if width < 3 or not (
            is_adjacency or (len(sample) > 3 and binary) or (square and body.width > 3)
        ):
            return False
        if is_adjacency and body.width > 3:  # three columns of numbers could always be links
            return True
    readings: dict[str, Any] = {"an adjacency matrix": _ONE_MODE} if square else {}
    readings["a table of two kinds of node"] = _TWO_MODE
    ends = {"source": 1 + blank_corner, "target": 2 + blank_corner}
    readings["links from column {source} to column {target}".format_map(ends)] = (
        {"format": "edges"} if table.width == 3 and not columns else {"columns": ends}
    )
    raise ask(f"{table.name} could be a matrix or an edge list.", readings)


def read_matrix(table: TextTable, options: GraphOptions) -> ParsedGraph:
    """Rows link to columns. Without labels, nodes are numbered from 0."""
    table, skip = _find_labels(table, options)
    if not table.head or table.width <= skip:
        raise InputError(f"{table.name} has no rows of numbers, so it is no matrix.")
    cells = table.columns()[: table.width]
    rows, columns = cells[0].to_pylist() if skip else [], list(table.names[skip:])
    entries, marks = _entries(table, cells[skip:], options)
    kept_rows, kept_columns, notes = _no_margins(table.name, entries, rows, columns, options.drop)
    entries, marks = (each[np.ix_(kept_rows, kept_columns)] for each in (entries, marks))
    rows = rows and [rows[at] for at in kept_rows]
    columns = columns and [columns[at] for at in kept_columns]
    (n_rows, n_columns), same = entries.shape, _matches(columns, rows)
    if (two_mode := options.two_mode) is None:
        labelled = rows and columns
        two_mode = (
            _are_two_kinds(table.name, rows, columns, same) if labelled else n_rows != n_columns
        )
    if two_mode:
        nodes, positions = _nodes(table.name, rows) or range(n_rows), np.arange(n_columns)
        second = _nodes(table.name, columns) or range(n_columns)
    elif (rows and columns) or n_rows == n_columns:
        names = rows or columns or list(map(str, range(n_rows)))
        across = [same.get(name, name) for name in columns] or names
        if rows:
            names = rows + [name for name in columns if name not in same]
        nodes, second = _nodes(table.name, names), None
        _nodes(table.name, across)  # no two columns may be one node either
        positions = pd.Index(names).get_indexer(pd.Index(across))
    else:
        raise InputError(
            f"{table.name} has {n_rows:,} rows and {n_columns:,} columns of numbers, so it is no "
            "adjacency matrix. Is it cut off?"
        )
    for row, column in np.argwhere(marks)[: n_rows + 1].tolist():
        if two_mode or positions[column] != row:  # the diagonal may hold NA
            text = str(cells[skip + kept_columns[column]][kept_rows[row]])
            raise InputError(
                f"{table.place(kept_rows[row])}: the value {text!r} is not a number. "
                "Write 0, or nothing, where there is no link."
            )
    links, shape = sparse.coo_array(entries), (len(nodes), len(second or nodes))
    matrix = sparse.coo_array((links.data, (links.row, positions[links.col])), shape)
    transposed = not two_mode and skip and table.names and rows_receive(table.names[0])
    parsed = from_matrix(table.name, matrix.T if transposed else matrix, nodes, second, options)
    if transposed:
        parsed.end_names = "columns", "rows"
    parsed.notes += notes
    return parsed


def _entries(
    table: TextTable, columns: list[pa.ChunkedArray], options: GraphOptions
) -> tuple[Array, Array]:
    """The numbers, with 0 for no link, and which cells hold a mark such as NA."""
    n_rows = len(columns[0])
    if table.delimiter == " " and (short := columns[-1].index("").as_py()) >= 0:
        raise InputError(
            f"{table.place(short)} has fewer cells than the matrix is wide. Fill it up with 0."
        )
    cells = joined(columns)
    if any(text.lower() in _TRUTH for row in table.head.values() for text in row[-2:]):
        for word, digit in _TRUTH.items():
            cells = pc.if_else(pc.equal(pc.utf8_lower(cells), word), digit, cells)
    numbers = table.numbers(cells, lambda at: table.place(at % n_rows), options.decimal, True)
    marks = np.isnan(numbers) & ~np.asarray(pc.is_in(cells, pa.array(_NO_LINK)))
    return np.nan_to_num(numbers).reshape(-1, n_rows).T, marks.reshape(-1, n_rows).T


def _no_margins(
    name: str, entries: Array, rows: list[str], columns: list[str], drop: Drop
) -> tuple[Array, Array, list[str]]:
    """The rows and the columns that are nodes, and notes on the totals and other margins."""
    sides, notes = {"row": rows, "column": columns}, []
    every = {f"{side}={label}" for side in sides for label in sides[side]} | {*rows, *columns}
    drop.check_among(every, f"row or column in {name} named")
    two_mode = rows and columns and all(map(_MARGIN.fullmatch, set(rows) & set(columns)))
    kept = [np.ones(n, bool) for n in entries.shape]
    for (side, labels), keep in zip(sides.items(), kept, strict=True):
        for at, label in enumerate(labels):
            if drop.has(side, label) or (
                two_mode and drop.finds_totals and _MARGIN.fullmatch(label)
            ):
                notes.append(f"Left out the {side} {label}, which is no node.")
                keep[at] = False
    links = sparse.coo_array(entries * kept[0][:, None] * kept[1])
    for axis, (side, labels) in enumerate(sides.items() if drop.finds_totals else ()):
        codes, cells = links.coords[axis], [links.coords[1 - axis]]
        if labels and (total := find_total(labels, codes, cells, links.data)):
            drop.confirm(total, name, f"{side}=")
            notes.append(total.note(f"the {side}"))
            kept[axis][total.index] = False
    return np.flatnonzero(kept[0]), np.flatnonzero(kept[1]), notes


def _are_two_kinds(name: str, rows: list[str], columns: list[str], same: dict[str, str]) -> bool:
    """Whether rows and columns share no label. It asks if they share only some."""
    if same and not len(same) == len(rows) == len(columns):
        matched = set(same.values())
        odd = [each for each in columns if each not in same]
        odd += [each for each in rows if each not in matched]
        raise ask(
            f"The rows and columns of {name} share some labels, but not {some(odd)}.",
            {"one kind of node": _ONE_MODE | {"two_mode": False}, "two kinds of node": _TWO_MODE},
        )
    return not same


def _nodes(name: str, labels: list[str]) -> list[Any]:
    nodes = labels_of(labels)[0]
    repeated = [node for node, n in Counter(nodes).items() if n > 1]
    if repeated or "" in labels:
        fault = f"the label {repeated[0]!r} twice" if repeated else "an empty label"
        raise InputError(f"The matrix in {name} has {fault}. Give each node its own.")
    return nodes


def _find_labels(table: TextTable, options: GraphOptions) -> tuple[TextTable, int]:
    """The table under any column labels, and 1 if its first column holds labels, or else 0.

    Labels are words, or anything beside an empty corner, or 0, 1, 2... as pandas writes them.
    """
    line = first_full_line(table)
    first, below = table.head[line], table.under(line)
    # Above as many rows as it has cells, a line 0, 1, 2... is a header.
    counts_up = first == list(map(str, range(len(first)))) and len(first) > 2
    counts_up = counts_up and len(below.head) == min(len(first), HEAD - 1)
    has_words = any(
        len(cell) > 1 or cell.isalpha() for cell in _figures(first[1:]) if not is_number(cell)
    )
    names_rows = first[1:] == below.sample(0)[: len(first) - 1] and not is_number(first[0])
    header = not below.names[0] or has_words or counts_up or (names_rows and len(first) > 2)
    if header and not below.names[0] and first[0] and all(map(is_number, first)):
        header = first[: len(below.head)] == below.sample(0)  # else just a short first row
    if options.header if options.header is not None else header:
        corner = below.names[0]
        labelled = not corner or names_rows or not are_numbers(_figures(below.sample(0)))
        labelled = labelled or set(below.sample(0)) == set(first[1:])
        return below, int(labelled)
    bare = table.from_line(line)
    return bare, int(not are_numbers(_figures(bare.sample(0))))


def _figures(texts: Iterable[str]) -> list[str]:
    """R and pandas write a table of links as TRUE and FALSE."""
    return [_TRUTH.get(text.lower(), text) for text in texts]


def _matches(columns: list[str], rows: list[str]) -> dict[str, str]:
    """The row of each column. R writes the columns of rows 1 and 2 as X1 and X2, or V1 and V2."""
    if len(columns) == len(rows) and all(
        re.fullmatch(f"[XV]{re.escape(row)}", column) and row[:1].isdigit()
        for row, column in zip(rows, columns, strict=True)
    ):
        return dict(zip(columns, rows, strict=True))
    return match_labels(columns, rows) if rows else {}


def _same_nodes(rows: list[str], columns: list[str]) -> bool:
    """Whether most of the first rows are columns too."""
    if len(rows) > len(columns) + 1 and all(map(str.isdecimal, rows)):
        return False
    return 2 * len(_matches(columns, rows) or _matches(columns[: len(rows)], rows)) > len(rows)


def _is_like_adjacency(rows: list[list[str]]) -> bool:
    """Whether the first rows have an empty diagonal, or are symmetric past chance."""
    corner = [(row + [""] * len(rows))[: len(rows)] for row in rows]
    numbers = np.array(
        [[parse(text, ".") or parse(text, ",") or 0 for text in row] for row in corner]
    )
    symmetric = np.array_equal(numbers, numbers.T)
    return not numbers.diagonal().any() or (
        symmetric and (len(rows) > 3 or np.ptp(numbers.diagonal()) == 0)
    )
