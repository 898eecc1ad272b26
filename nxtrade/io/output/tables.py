"""A table as the content of a file, in the format that its suffix names."""

import csv
import io
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError, LimitError, caution, reason
from nxtrade.io.output.cells import NOT_IN_XML, flat, text_columns, typed
from nxtrade.io.output.latex import to_latex
from nxtrade.io.text.database import connect, literal
from nxtrade.io.text.escaping import escape

# Without quotes, a reader would take these for a comment or a line's end, or strip them.
_NEEDS_QUOTES = re.compile(r"\A[#%\s]|\r|\s\Z")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 2**20 - 1, 2**14, 32_767, 15
_STATA_COLUMNS, _STATA_LABEL = 32_767, 80


def to_csv(table: pd.DataFrame, sep: str = ",") -> str:
    """The table as CSV, with its index if that has a name.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Examples:
        >>> to_csv(pd.DataFrame({"node": ["=1+1"], "z": [-2.0]}))
        "node,z\\n'=1+1,-2.0\\n"
    """
    table = flat(table)
    texts = set(table.columns)
    for at in text_columns(table):
        cells = table.iloc[:, at].tolist()
        distinct = {cell for cell in cells if isinstance(cell, str)}
        if any(escape(text) != text for text in distinct):
            safe = [escape(cell) if isinstance(cell, str) else cell for cell in cells]
            table.isetitem(at, pd.array(safe, object))
        texts |= distinct
    quoting = csv.QUOTE_NONNUMERIC if any(map(_NEEDS_QUOTES.search, texts)) else csv.QUOTE_MINIMAL
    table = table.rename(columns=escape)
    return table.to_csv(sep=sep, index=False, quoting=quoting, lineterminator="\n")


def _to_xlsx(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    table = typed(table)
    if len(table) > _EXCEL_ROWS or table.shape[1] > _EXCEL_COLUMNS:
        raise LimitError(
            f"An Excel sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns, and this "
            f"table has {len(table):,} and {table.shape[1]:,}. Write .csv or .parquet."
        )
    rows = [list(map(_for_excel, row)) for row in [table.columns, *table.itertuples(False, None)]]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("nxtrade")
    sheet.freeze_panes = "A2"
    with _in_scratch(), ExitStack() as on_failure:
        on_failure.callback(_discard, sheet)
        for row in rows:
            for at, value in enumerate(row):
                if isinstance(value, str):
                    row[at] = WriteOnlyCell(sheet, value)
                    row[at].data_type = "s"  # openpyxl takes "=1+1" for a formula
            sheet.append(row)
        book.save(buffer := io.BytesIO())
        on_failure.pop_all()
    return buffer.getvalue()


def _discard(sheet: Any) -> None:
    """Left open, its writer would fail once more as Python exits."""
    with suppress(Exception):
        sheet.close()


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
    table = typed(table)
    _check_distinct(table.columns.str.lower())
    with _in_scratch() as folder, connect(folder, False) as database:
        path = folder / "table.parquet"
        database.register("result", table)
        database.execute(f"COPY result TO {literal(path)} (FORMAT parquet)")
        return path.read_bytes()


def _to_dta(table: pd.DataFrame) -> bytes:
    """A header that is no Stata name, such as an orbit's number, is kept as the label."""
    table = typed(table)
    _check_distinct(table.columns)
    if table.shape[1] > _STATA_COLUMNS:
        raise LimitError(f"Stata holds {_STATA_COLUMNS:,} columns. Write .csv or .parquet.")
    for name in table.columns:
        column = table[name]
        if column.dtype.kind == "O" or (
            column.dtype.kind in "iu" and (column.abs() >= 2**53).any()
        ):
            table[name] = column.map(str, na_action="ignore").fillna("").astype(object)
        elif column.dtype.kind == "f" and np.isinf(column).any():
            note = f"Stata has no infinity, so those values of {name} are written as missing."
            caution(note)
            table[name] = column.mask(np.isinf(column))
    labels = {name: name[:_STATA_LABEL] for name in table.columns}
    with warnings.catch_warnings(action="ignore", category=pd.errors.InvalidColumnName):
        table.to_stata(
            buffer := io.BytesIO(), write_index=False, version=118, variable_labels=labels
        )
    return buffer.getvalue()


@contextmanager
def _in_scratch() -> Iterator[Path]:
    """A folder for a library's temporary files, which goes even if the command is stopped."""
    before = tempfile.tempdir
    with tempfile.TemporaryDirectory(prefix="nxtrade-") as folder:
        tempfile.tempdir = folder
        try:
            yield Path(folder)
        except Exception as error:  # each library has its own error for a full disk
            raise InputError(
                f"Cannot put the file together in {Path(folder).parent} ({reason(error)}). "
                "Set TMPDIR to a folder with more space, or write .csv."
            ) from error
        finally:
            tempfile.tempdir = before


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
