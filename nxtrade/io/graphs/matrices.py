"""Matrices as graphs, and the Matrix Market format."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse

from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.listing import IGNORE_WEIGHTS, Listing, declared_nodes, is_count
from nxtrade.io.text.files import reading
from nxtrade.io.text.sources import Sheet

# Network Repository's files start with one %, which scipy refuses.
_BANNER = re.compile(r"%+\s*matrixmarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+)\s*")


def matrix_listing(
    name: str,
    matrix: Any,
    rows: Sequence[Any],
    columns: Sequence[Any] | None,
    choices: Choices,
    directed: bool | None = None,
) -> Listing:
    """The links of a matrix. With `columns` of its own it is two-mode.

    Unless the file says that it is `directed`, a symmetric one is undirected.
    """
    entries = sparse.coo_array(matrix)
    entries.eliminate_zeros()
    if columns is None and not directed:
        links = (sparse.triu(entries, 1) + sparse.tril(entries, -1)).tocsr()
        if directed is False or not (links != links.T).nnz:
            entries, directed = sparse.coo_array(sparse.triu(entries)), False
    weighted = choices.weight is not None and np.any(entries.data != 1)
    weights = entries.data.astype(float) if weighted else None
    listing = Listing(name, list(rows), entries.row, entries.col, weights, directed)
    if columns is not None:
        listing.join_sides(rows, columns)
    return listing


def read_matrix_market(sheet: Sheet, choices: Choices) -> Listing:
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
    if field == "complex" and choices.weight is not None:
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
    if choices.two_mode or (n_rows != n_columns and choices.two_mode is None):
        return matrix_listing(sheet.name, matrix, rows, columns, choices)
    directed = symmetry in ("general", "skew-symmetric")
    return matrix_listing(sheet.name, matrix, max(rows, columns, key=len), None, choices, directed)
