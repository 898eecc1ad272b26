"""Whether delimited text is a matrix, and where its labels are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.top import ROLES, Top, are_numbers
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import roles_in
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import MISSING, is_number, parse
from nxtrade.io.text.tables import HEAD

ADJACENCY = {"format": "matrix"}
_TRUTH = {"true": "1", "false": "0"}
TWO_MODE = {"format": "matrix", "two_mode": True}


@dataclass(frozen=True)
class Frame:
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
        return [figures(row[self.skip :]) for row in self.top.rows.values()]

    def rows(self) -> list[str]:
        """Each row's first cell."""
        blocks = self.top.cells.blocks()
        return [text for block in blocks for text in block.spans([0]).texts(block.sheet)]


def is_matrix(top: Top, choices: Choices) -> bool:
    """Whether a table without a header of links is a matrix. It asks if it could be either."""
    frame = find_frame(top, choices)
    if not _names_corner(frame) and len(frame.columns) > 1:
        labels = frame.top.column(0)
        # Under a short first link, a list has a word in each second cell.
        words = [text for text in figures(frame.top.column(1)) if text.lower() not in MISSING]
        is_list = len(words) == len(labels) and not any(map(is_number, words))
        if not (is_list or all(map(str.isdecimal, labels))) and _same_nodes(labels, frame.columns):
            return True  # a bad cell is then named by its line
    texts = {text for row in frame.sample for text in row}
    if top.width < 3 or len(frame.sample) < 2 or frame.width < 2 or not are_numbers(texts):
        return False
    if frame.skip and len(set(frame.top.column(0))) < len(frame.sample):
        return False
    binary = {parse(text, ".") for text in texts if text} <= {0, 1}
    if frame.skip and frame.columns:
        square = _same_nodes(frame.top.column(0), frame.columns)
        verdict = _is_labelled_matrix(frame, binary, square)
    else:
        square = frame.width == len(frame.rows() if frame.width >= HEAD - 1 else frame.sample)
        verdict = _is_bare_matrix(frame, binary, square)
    if verdict is not None:
        return verdict
    readings: dict[str, Any] = {"an adjacency matrix": ADJACENCY} if square else {}
    readings["a table of two kinds of node"] = TWO_MODE
    ends = {"source": 1, "target": 2} if _names_corner(frame) else {"source": 2, "target": 3}
    reading = f"links from column {ends['source']} to column {ends['target']}"
    readings[reading] = (
        {"format": "edges"} if top.width == 3 and not frame.columns else {"columns": ends}
    )
    raise ask(f"{top.name} could be a matrix or an edge list.", readings)


def _names_corner(frame: Frame) -> bool:
    """False if the header leaves the first column without a name, as a matrix's does."""
    return not frame.top.names or bool(frame.top.names[0])


def _is_labelled_matrix(frame: Frame, binary: bool, square: bool) -> bool | None:
    """None if it could be an edge list too."""
    labels = frame.top.column(0)
    numbered = all(map(str.isdecimal, labels))
    if square:
        few_links = numbered and frame.width < 4 and not binary  # as pandas numbers both
        return None if few_links and not _is_like_adjacency(frame.sample) else True
    if frame.width < 4 and (roles_in(frame.columns, ROLES) or (numbered and not binary)):
        return False  # an edge list with weights, or with numbered rows
    return True if binary or not (numbered or _names_corner(frame)) else None


def _is_bare_matrix(frame: Frame, binary: bool, square: bool) -> bool | None:
    """None if it could be an edge list too, as three columns of numbers always could."""
    if frame.width < 3:
        return False
    if square and (binary or _is_like_adjacency(frame.sample)):
        return True if frame.top.width > 3 else None
    if (square and frame.top.width > 3) or (binary and len(frame.sample) > 3):
        return None
    return False


def find_frame(top: Top, choices: Choices) -> Frame:
    """Find the labels: words, or anything beside an empty corner, or 0, 1, 2... as pandas has."""
    line = next((line for line, row in top.rows.items() if len(row) > 1), next(iter(top.rows)))
    first, below = top.rows[line], top.under(line)
    # Above as many rows as it has cells, a line 0, 1, 2... is a header.
    counts_up = first == list(map(str, range(len(first)))) and len(first) > 2
    counts_up = counts_up and len(below.rows) == min(len(first), HEAD - 1)
    has_words = any(
        len(cell) > 1 or cell.isalpha() for cell in figures(first[1:]) if not is_number(cell)
    )
    names_rows = first[1:] == below.column(0)[: len(first) - 1] and not is_number(first[0])
    header = not below.names[0] or has_words or counts_up or (names_rows and len(first) > 2)
    if header and not below.names[0] and first[0] and all(map(is_number, first)):
        header = first[: len(below.rows)] == below.column(0)  # else just a short first row
    if choices.header if choices.header is not None else header:
        corner = below.names[0]
        labelled = not corner or names_rows or not are_numbers(figures(below.column(0)))
        labelled = labelled or set(below.column(0)) == set(first[1:])
        return Frame(below, int(labelled))
    rows = {number: row for number, row in top.rows.items() if number >= line}
    bare = replace(top, rows=rows, cells=replace(top.cells, first_line=line))
    return Frame(bare, int(not are_numbers(figures(bare.column(0)))))


def figures(texts: Iterable[str]) -> list[str]:
    """R and pandas write a table of links as TRUE and FALSE."""
    return [_TRUTH.get(text.lower(), text) for text in texts]


def matches(columns: list[str], rows: list[str]) -> dict[str, str]:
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
    return 2 * len(matches(columns, rows) or matches(columns[: len(rows)], rows)) > len(rows)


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
