"""Adjacency matrices and two-mode tables in delimited text, with or without labels."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.edge_list import labels_of
from nxtrade.io.graphs.listing import Listing
from nxtrade.io.graphs.matrices import matrix_listing
from nxtrade.io.graphs.top import ROLES, Top, are_numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import roles_in
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import is_number, parse, to_numbers
from nxtrade.io.text.tables import HEAD

_ADJACENCY = {"format": "matrix"}
_TWO_MODE = {"format": "matrix", "two_mode": True}


@dataclass(frozen=True)
class _Frame:
    """A table's numbers, with the labels above them and on their left, where it has any."""

    top: Top
    skip: int  # 1 if the first column holds labels

    @property
    def columns(self) -> list[str]:
        return list(self.top.names[self.skip :])

    @property
    def width(self) -> int:
        return self.top.width - self.skip

    @property
    def sample(self) -> list[list[str]]:
        return [row[self.skip :] for row in self.top.rows.values()]

    def rows(self) -> list[str]:
        """Each row's first cell."""
        blocks = self.top.cells.blocks()
        return [text for block in blocks for text in block.texts(*block.spans([0]))]


def is_matrix(top: Top, choices: Choices) -> bool:
    """Whether a table without a header of links is a matrix. It asks if it could be either."""
    frame = _frame(top, choices)
    texts = {text for row in frame.sample for text in row}
    if frame.width < 2 or len(frame.sample) < 2 or not are_numbers(texts):
        return False
    binary = {parse(text, ".") for text in texts if text} <= {0, 1}
    labels = frame.top.column(0)
    if frame.skip and len(set(labels)) < len(frame.sample):
        return False
    if frame.skip and frame.columns:
        if _same_nodes(labels, frame.columns) or binary:
            return True
        if roles_in(frame.columns, ROLES) or (frame.width < 4 and all(map(str.isdecimal, labels))):
            return False  # an edge list whose rows are numbered
        if not frame.top.names[0]:
            return True
    elif frame.width > 2:
        rows = frame.rows() if frame.width >= HEAD - 1 else frame.sample
        if len(rows) == frame.width and (binary or _is_like_adjacency(frame.sample)):
            if top.width > 3:
                return True
            edge_list = {"an edge list": {"format": "edges"}}
            doubt = f"{top.name} could be a matrix or an edge list."
            raise ask(doubt, {"an adjacency matrix": _ADJACENCY} | edge_list)
        if choices.two_mode and top.width > 3:
            return True
        if len(rows) != frame.width and not (binary and len(rows) > 3):
            return False
    if top.width < 3 or (
        top.width == 3 and not ((binary and frame.width > 2) or (frame.skip and frame.columns))
    ):
        return False
    if top.width == 3 and frame.skip and not all(map(is_number, frame.top.column(1))):
        return False
    if choices.two_mode and top.width > 3:
        return True
    readings: dict[str, Any] = {"a table of two kinds of node": _TWO_MODE}
    if len(frame.rows()) == frame.width and not (frame.skip and frame.columns):
        readings["an adjacency matrix"] = _ADJACENCY
    readings["links from column 1 to column 2"] = {"columns": {"source": 1, "target": 2}}
    readings["those with weights in column 3"] = {
        "columns": {"source": 1, "target": 2, "weight": 3}
    }
    raise ask(f"{top.name} could be a matrix or an edge list.", readings)


def read_matrix(top: Top, choices: Choices) -> Listing:
    """Rows link to columns. Without labels, nodes are numbered from 0."""
    frame = _frame(top, choices)
    if not frame.top.rows or frame.width < 1:
        raise InputError(f"{top.name} has no rows of numbers, so it is no matrix.")
    labels, entries, missing = _entries(frame, choices)
    n_rows = len(labels)
    rows = labels if frame.skip else []
    for names in rows, frame.columns:
        if len(set(names) - {""}) < len(names):
            repeated = pd.Index(names)[pd.Index(names).duplicated()]
            fault = f"the label {repeated[0]!r} twice" if len(repeated) else "an empty label"
            raise InputError(f"The matrix in {top.name} has {fault}. Give each node its own.")
    same = _matches(frame.columns, rows)
    two_mode = choices.two_mode
    if two_mode is None and rows and frame.columns:
        if same and not len(same) == n_rows == frame.width:
            odd = [name for name in frame.columns if name not in same]
            odd += [name for name in rows if name not in set(same.values())]
            raise ask(
                f"The rows and columns of {top.name} share some labels, but not {some(odd)}. "
                "Remove any totals.",
                {
                    "one kind of node": _ADJACENCY | {"two_mode": False},
                    "two kinds of node": _TWO_MODE,
                },
            )
        two_mode = not same
    elif two_mode is None:
        two_mode = n_rows != frame.width
    if two_mode:
        nodes = labels_of(rows)[0] if rows else range(n_rows)
        columns = labels_of(frame.columns)[0] if frame.columns else range(frame.width)
        places = np.arange(frame.width)
    else:
        if not (rows and frame.columns) and n_rows != frame.width:
            raise InputError(
                f"{top.name} has {n_rows:,} rows and {frame.width:,} columns of numbers, so it is "
                "no adjacency matrix. Is it cut off?"
            )
        names = rows or frame.columns or list(map(str, range(n_rows)))
        across = [same.get(name, name) for name in frame.columns] or names
        place = {name: at for at, name in enumerate(dict.fromkeys(names + across))}
        nodes, columns = labels_of(list(place))[0], None
        places = np.array([place[name] for name in across])
    for line, row, column, text in missing:
        if two_mode or places[column] != row:  # a mark on the diagonal says nothing
            raise InputError(
                f"{top.cells.sheet.place(line)}: the value {text!r} is not a number. "
                "Write 0, or nothing, where there is no link."
            )
    if any(len(set(side)) < len(side) for side in (nodes, columns or [])):
        raise InputError(f"The matrix in {top.name} has a label twice. Give each node its own.")
    shape = len(nodes), len(nodes if columns is None else columns)
    matrix = sparse.coo_array((entries.data, (entries.row, places[entries.col])), shape)
    return matrix_listing(top.name, matrix, nodes, columns, choices)


def _frame(top: Top, choices: Choices) -> _Frame:
    """Find the labels: words, or anything beside an empty corner, or 0, 1, 2... as pandas has."""
    line = next((line for line, row in top.rows.items() if len(row) > 1), next(iter(top.rows)))
    first, below = top.rows[line], top.under(line)
    counts_up = len(first) > 3 and first == list(map(str, range(len(first))))
    has_words = any(len(cell) > 1 or cell.isalpha() for cell in first[1:] if not is_number(cell))
    names_rows = first[1:] == below.column(0)[: len(first) - 1] and not is_number(first[0])
    header = not below.names[0] or has_words or counts_up or (names_rows and len(first) > 2)
    if header and not below.names[0] and first[0] and all(map(is_number, first)):
        header = first == below.column(0)  # else just a short first row
    if choices.header if choices.header is not None else header:
        corner = below.names[0]
        labelled = not corner or names_rows or not below.is_numeric(0)
        labelled = labelled or set(below.column(0)) == set(first[1:])
        return _Frame(below, int(labelled))
    return _Frame(replace(top), int(not top.is_numeric(0)))


def _entries(
    frame: _Frame, choices: Choices
) -> tuple[list[str], sparse.coo_array, list[tuple[int, int, int, str]]]:
    """Each row's first cell, the numbers, and the line, row, column and text of marks like NA."""
    cells, labels, pieces, missing = frame.top.cells, list[str](), [], []
    for block in cells.blocks(2**22):
        block.check_width(frame.top.width)
        if not len(block.lines):
            continue
        if cells.delimiter == " " and (short := block.widths < frame.top.width).any():
            raise InputError(
                f"{cells.sheet.place(block.lines[short][0])} has fewer cells than the matrix is "
                "wide. Fill it up with 0."
            )
        if len(block.lines) * frame.width > 2**24:
            raise InputError(
                f"{frame.top.name} has rows of very unequal length, so it is no matrix."
            )
        codes, texts = block.coded(range(frame.skip, frame.top.width))
        first_use = np.unique(codes, return_index=True)[1]
        column = pd.Series(texts, block.lines[first_use // frame.width], object)
        likely = None if cells.delimiter == ";" or any("," in text for text in texts) else "."
        numbers = to_numbers(column, cells.sheet.place, choices.decimal, likely=likely).to_numpy()
        is_mark = np.isnan(numbers) & ~np.isin(texts, ["", "-", "–", "."])
        for row, at in np.argwhere(is_mark[codes])[: len(codes) + 1].tolist():
            missing.append((block.lines[row], len(labels) + row, at, texts[codes[row, at]]))
        pieces.append(sparse.coo_array(np.nan_to_num(numbers)[codes]))
        labels += block.texts(*block.spans([0]))
    return labels, sparse.coo_array(sparse.vstack(pieces)), missing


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
    """Whether the first rows have an empty diagonal, or are symmetric."""
    corner = [(row + [""] * len(rows))[: len(rows)] for row in rows]
    numbers = np.array(
        [[parse(text, ".") or parse(text, ",") or 0 for text in row] for row in corner]
    )
    return not numbers.diagonal().any() or np.array_equal(numbers, numbers.T)
