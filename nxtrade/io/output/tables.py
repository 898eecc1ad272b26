"""A table as the content of a file, in the format that its suffix names."""

import csv
import io
import math
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.stata import StataParser

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError, LimitError, caution, reason
from nxtrade.io.text.sources import escape

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Without quotes, a reader would take these for a comment or a line's end, or strip them.
_NEEDS_QUOTES = re.compile(r"\A[#%\s]|\r|\s\Z")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 2**20 - 1, 2**14, 32_767, 15
_STATA_COLUMNS, _STATA_LABEL, _STATA_NAME = 32_767, 80, 32
# pandas' own escaping leaves < > | [ and * as they are.
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # at the start of a row, these two would be arguments of the \\ before it
        "*": "{*}",
    }
)


def to_csv(table: pd.DataFrame, sep: str = ",") -> str:
    """The table as CSV, with its index if that has a name.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Examples:
        >>> to_csv(pd.DataFrame({"node": ["=1+1"], "z": [-2.0]}))
        "node,z\\n'=1+1,-2.0\\n"
    """
    table = _flat(table)
    texts = set(table.columns)
    for at in _text_columns(table):
        cells = table.iloc[:, at].tolist()
        distinct = {cell for cell in cells if isinstance(cell, str)}
        if any(escape(text) != text for text in distinct):
            safe = [escape(cell) if isinstance(cell, str) else cell for cell in cells]
            table.isetitem(at, pd.array(safe, object))
        texts |= distinct
    quoting = csv.QUOTE_NONNUMERIC if any(map(_NEEDS_QUOTES.search, texts)) else csv.QUOTE_MINIMAL
    table = table.rename(columns=escape)
    return table.to_csv(sep=sep, index=False, quoting=quoting, lineterminator="\n")


def to_latex(table: pd.DataFrame) -> str:
    r"""The table as a `tabular` for the package booktabs, with four significant digits.

    Examples:
        >>> print(to_latex(pd.DataFrame({"node": ["R&D"], "z": [-2.34567], "p": [1.5e-7]})))
        \begin{tabular}{lrr}
        \toprule
        node & z & p \\
        \midrule
        R\&D & $-2.346$ & $1.5 \times 10^{-7}$ \\
        \bottomrule
        \end{tabular}
        <BLANKLINE>
    """
    table = _typed(table)
    alignment = "".join("r" if kind.kind in "iuf" else "l" for kind in table.dtypes)
    cells = table.astype(object).map(_latex_cell).rename(columns=_latex_cell)
    return cells.to_latex(index=False, column_format=alignment, escape=False)


def _latex_cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"${_latex_number(value)}$"
    return re.sub(r"[\s\x00-\x1f]+", " ", str(value)).translate(_LATEX_ESCAPES)


def _latex_number(value: Any) -> str:
    if math.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    if isinstance(value, Integral):
        return f"{value:,}".replace(",", "{,}")
    if 1000 <= abs(value) < 1e15:
        return _latex_number(round(value))
    digits, _, power = f"{value:.4g}".partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def _to_xlsx(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    table = _typed(table)
    if len(table) > _EXCEL_ROWS or table.shape[1] > _EXCEL_COLUMNS:
        raise LimitError(
            f"An Excel sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns, and this "
            f"table has {len(table):,} and {table.shape[1]:,}. Write .csv or .parquet."
        )
    rows = [list(map(_for_excel, row)) for row in [table.columns, *table.itertuples(False, None)]]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("nxtrade")
    sheet.freeze_panes = "A2"
    try:
        for row in rows:
            for at, value in enumerate(row):
                if isinstance(value, str):
                    row[at] = WriteOnlyCell(sheet, value)
                    row[at].data_type = "s"  # openpyxl takes "=1+1" for a formula
            sheet.append(row)
        book.save(buffer := io.BytesIO())
    except Exception as error:  # each XML library has its own error for a full disk
        with suppress(Exception):
            sheet.close()  # or else its writer fails once more as Python exits
        raise InputError(
            f"Cannot put the file together in {tempfile.gettempdir()} ({reason(error)}). "
            "Set TMPDIR to a folder with more space, or write .csv."
        ) from error
    return buffer.getvalue()


def _for_excel(value: Any) -> Any:
    """A number that Excel cannot hold becomes text."""
    if isinstance(value, str):
        if NOT_IN_XML.search(value) or len(value) > _EXCEL_CHARACTERS:
            raise InputError(f"Excel cannot hold the text {value[:50]!r}. Write .csv or .parquet.")
        return value
    if pd.isna(value):
        return None
    too_long = isinstance(value, int | np.integer) and abs(value) >= 10**_EXCEL_DIGITS
    return str(value) if too_long or value in (np.inf, -np.inf) else value


def _to_parquet(table: pd.DataFrame) -> bytes:
    table = _typed(table)
    _check_distinct(table.columns.str.lower())
    return table.to_parquet(index=False)


def _to_dta(table: pd.DataFrame) -> bytes:
    """A header that is no Stata name, such as an orbit's number, is kept as the label."""
    table = _typed(table)
    _check_distinct(table.columns)
    if table.shape[1] > _STATA_COLUMNS:
        raise LimitError(f"Stata holds {_STATA_COLUMNS:,} columns. Write .csv or .parquet.")
    for name, column in table.items():
        too_long = column.dtype.kind in "iu" and (column.astype(float).abs() >= 2**53).any()
        if too_long or column.dtype.kind == "O":
            table[name] = pd.array(["" if pd.isna(cell) else str(cell) for cell in column], object)
        elif column.dtype.kind == "f" and np.isinf(column).any():
            caution(f"Stata has no infinity, so those values of {name} are written as missing.")
            table[name] = column.mask(np.isinf(column))
    labels: dict[str, str] = {}
    reserved = StataParser().RESERVED_WORDS
    for at, header in enumerate(table.columns):
        name = re.sub("[^0-9A-Za-z_À-ÖØ-öø-\U0010ffff]", "_", header)
        if not name or name[0].isdigit() or name in reserved:
            name = f"_{name}"
        while name[:_STATA_NAME] in labels:
            name = f"_{at}{name}"
        labels[name[:_STATA_NAME]] = header[:_STATA_LABEL]
    table.set_axis(list(labels), axis=1).to_stata(
        buffer := io.BytesIO(), write_index=False, version=118, variable_labels=labels
    )
    return buffer.getvalue()


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table under one row of text headers, with its index in front if that has a name."""
    table = table.copy(deep=False)
    table.attrs = {}
    if table.columns.nlevels > 1:
        table.columns = [" ".join(map(str, parts)).strip() for parts in table.columns]
    else:
        table.columns = [str(name) for name in table.columns]
    table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    return table.rename(columns=str)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """`_flat`, with each column all numbers or all text."""
    table = _flat(table)
    for at in _text_columns(table):
        cells = table.iloc[:, at].astype(object)
        column: Any = cells.infer_objects()
        if pd.api.types.infer_dtype(cells.dropna()) == "integer":
            # Beside a missing value they would become floats, and long IDs would lose digits.
            fits = cells.dropna().between(-(2**63), 2**63 - 1).all()
            column = pd.array(cells.tolist(), "Int64") if fits else cells
        if column.dtype.kind == "O":
            column = pd.array(
                [None if pd.isna(cell) is True else str(cell) for cell in cells], object
            )
        table.isetitem(at, column)
    return table


def _text_columns(table: pd.DataFrame) -> list[int]:
    """The positions of the columns that may hold text."""
    return [at for at, kind in enumerate(table.dtypes) if kind.kind == "O"]


def _check_distinct(names: pd.Index) -> None:
    if names.has_duplicates:
        raise InputError(
            f"This format cannot tell apart the columns {some(names[names.duplicated()])}. "
            "Write .csv or .xlsx."
        )


TABLE_FORMATS: dict[str, Callable[[pd.DataFrame], str | bytes]] = {
    ".csv": to_csv,
    ".tsv": partial(to_csv, sep="\t"),
    ".xlsx": _to_xlsx,
    ".parquet": _to_parquet,
    ".dta": _to_dta,
    ".tex": to_latex,
}
