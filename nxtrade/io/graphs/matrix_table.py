"""Adjacency matrices and two-mode tables in delimited text, with or without labels."""

from collections import Counter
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
from nxtrade.io.graphs.matrix_frame import ADJACENCY, TWO_MODE, Frame, figures, find_frame, matches
from nxtrade.io.graphs.top import Top
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import is_world
from nxtrade.io.text.numbers import to_numbers


def read_matrix(top: Top, choices: Choices) -> Listing:
    """Rows link to columns. Without labels, nodes are numbered from 0."""
    frame = find_frame(top, choices)
    if not frame.top.rows or frame.width < 1:
        raise InputError(f"{top.name} has no rows of numbers, so it is no matrix.")
    labels, entries, marks = _entries(frame, choices)
    rows, columns, notes = labels if frame.skip else [], frame.columns, []
    if _ends_in_totals(columns, entries):
        notes.append(f"Left out the column {columns.pop()}, which adds up the others.")
        entries = entries[:, :-1]
    if _ends_in_totals(rows, entries.T):
        notes.append(f"Left out the row {rows.pop()}, which adds up the others.")
        entries = entries[:-1]
    (n_rows, n_columns), same = entries.shape, matches(columns, rows)
    two_mode = choices.two_mode
    if two_mode is None:
        two_mode = (
            _are_two_kinds(top.name, rows, columns, same)
            if rows and columns
            else n_rows != n_columns
        )
    if two_mode:
        nodes, places = _nodes(top.name, rows) or range(n_rows), np.arange(n_columns)
        second = _nodes(top.name, columns) or range(n_columns)
    elif (rows and columns) or n_rows == n_columns:
        names = rows or columns or list(map(str, range(n_rows)))
        across = [same.get(name, name) for name in columns] or names
        if rows:
            names = rows + [name for name in columns if name not in same]
        nodes, second = _nodes(top.name, names), None
        _nodes(top.name, across)  # no two columns may be one node either
        places = pd.Index(names).get_indexer(pd.Index(across))
    else:
        raise InputError(
            f"{top.name} has {n_rows:,} rows and {n_columns:,} columns of numbers, so it is no "
            "adjacency matrix. Is it cut off?"
        )
    for line, row, column, text in marks:
        on_diagonal = not two_mode and column < n_columns and places[column] == row
        if not on_diagonal:
            raise InputError(
                f"{top.cells.sheet.place(line)}: the value {text!r} is not a number. "
                "Write 0, or nothing, where there is no link."
            )
    entries, shape = entries.tocoo(), (len(nodes), len(second or nodes))
    matrix = sparse.coo_array((entries.data, (entries.row, places[entries.col])), shape)
    listing = matrix_listing(top.name, matrix, nodes, second, choices)
    listing.notes += notes
    return listing


def _ends_in_totals(columns: list[str], entries: sparse.csr_array) -> bool:
    if len(columns) < 3 or not is_world(columns[-1]):
        return False
    last = entries[:, [-1]].toarray().ravel()
    return np.allclose(entries.sum(axis=1) - last, last, rtol=0.01)  # the parts may be rounded


def _are_two_kinds(name: str, rows: list[str], columns: list[str], same: dict[str, str]) -> bool:
    """Whether rows and columns share no label. It asks if they share only some."""
    if same and not len(same) == len(rows) == len(columns):
        matched = set(same.values())
        odd = [each for each in columns if each not in same]
        odd += [each for each in rows if each not in matched]
        raise ask(
            f"The rows and columns of {name} share some labels, but not {some(odd)}.",
            {"one kind of node": ADJACENCY | {"two_mode": False}, "two kinds of node": TWO_MODE},
        )
    return not same


def _nodes(name: str, labels: list[str]) -> list[Any]:
    nodes = labels_of(labels)[0]
    repeated = [node for node, n in Counter(nodes).items() if n > 1]
    if repeated or "" in labels:
        fault = f"the label {repeated[0]!r} twice" if repeated else "an empty label"
        raise InputError(f"The matrix in {name} has {fault}. Give each node its own.")
    return nodes


def _entries(
    frame: Frame, choices: Choices
) -> tuple[list[str], sparse.csr_array, list[tuple[int, int, int, str]]]:
    """Each row's first cell, the numbers, and the line, row, column and text of marks like NA."""
    cells, labels, pieces, missing = frame.top.cells, list[str](), [], []
    for lines in cells.blocks(2**22):
        has_first = np.array(list(map(bool, lines.spans([0]).texts(cells.sheet))), bool)
        block = lines.keeping(has_first | (lines.widths > 1))  # without lines of spaces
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
        column = pd.Series(figures(texts), block.lines[first_use // frame.width], object)
        likely = cells.likely_mark(texts)
        numbers = to_numbers(column, cells.sheet.place, choices.decimal, likely=likely).to_numpy()
        is_mark = np.isnan(numbers) & ~np.isin(texts, ["", "-", "–", "."])
        for row, at in np.argwhere(is_mark[codes])[: len(codes) + 1].tolist():
            missing.append((block.lines[row], len(labels) + row, at, texts[codes[row, at]]))
        pieces.append(sparse.coo_array(np.nan_to_num(numbers)[codes]))
        labels += block.spans([0]).texts(block.sheet)
    return labels, sparse.csr_array(sparse.vstack(pieces)), missing
