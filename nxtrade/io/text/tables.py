"""Delimited text as rows and columns: finding the delimiter and the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile

import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.text.columns import key
from nxtrade.io.text.sources import Sheet, Source, sheets

DELIMITERS = "\t;|,"
HEAD = 100  # lines in which a header is looked for
_WIDEST = 2**20  # characters of a line that are looked at for a header
_END = "\ue000"


def read_table(
    source: Source, names: Iterable[str] = (), header: bool = True, encoding: str | None = None
) -> pd.DataFrame:
    """Any table as text: CSV, TSV, xlsx, Parquet or Stata, plain, gzipped or zipped.

    Cells lose the spaces around them, and nothing else: 09 and NA stay as they are. Empty rows,
    and lines above the header, are left out.

    Args:
        source: A path or a DataFrame. Of several sheets, the first that fits is read.
        names: The header is the first line that holds one of these, in any case. Failing
            that, it is the first line that is as wide as most.
        header: If False, that line is a row too, and the columns are numbered from 0.
        encoding: That of a text file, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        A table of strings, indexed by line number.

    See Also:
        to_numbers, read_text

    Examples:
        >>> read_table(pd.DataFrame({"code": ["09", "NA"]}))["code"].tolist()
        ['09', 'NA']
    """
    known, first = set(map(key, names)), None
    with sheets(source, encoding=encoding) as found:
        for sheet in found:
            if table := find_table(sheet, lambda cells: not known.isdisjoint(map(key, cells))):
                return table.frame(header)
            if first is None and (table := plain_table(sheet)):
                first = table.frame(header)
    if first is None:
        raise InputError(f"{name_of(source)} is empty.")
    return first


@dataclass(frozen=True)
class Table:
    """A sheet whose delimiter and header are known."""

    sheet: Sheet
    delimiter: str
    line: int
    names: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the number of its line."""
        return islice(records(self.sheet, self.delimiter, self.line), 1, None)

    def frame(self, header: bool = True, end: str | None = None) -> pd.DataFrame:
        """The rows as text, up to any that starts with `end`."""
        found = self.rows() if header else records(self.sheet, self.delimiter, self.line)
        rows = dict(takewhile(lambda row: not (end and row[1][0].startswith(end)), found))
        width = len(self.names) if header else max(map(len, rows.values()))
        for line, cells in rows.items():
            if any(cells[width:]):
                raise self.too_wide(line)
            cells[:] = cells[:width] + [""] * (width - len(cells))
        columns = self.names if header else range(width)
        table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="line"), columns, dtype=str)
        return table.loc[
            :, [name != "" or any(table.iloc[:, at]) for at, name in enumerate(columns)]
        ]

    def too_wide(self, line: int) -> InputError:
        return InputError(
            f"{self.sheet.place(line)} has more cells than the header. "
            f"Put quotes around any cell that holds a {self.delimiter!r}."
        )


def find_table(sheet: Sheet, is_header: Callable[[list[str]], object]) -> Table | None:
    """The table under the first line that `is_header` accepts, with any delimiter."""
    for line, text in enumerate(head(sheet), 1):
        for delimiter in "," if sheet.typed else DELIMITERS + " ":
            cells = split(text, delimiter) if delimiter in text else []
            if len(cells) < 2 or not is_header(cells):
                continue
            # A title such as "Value by exporter and importer" is no header.
            if delimiter != " " or _is_spaced(head(sheet)[line:], len(cells)):
                return Table(sheet, delimiter, line, cells)
    return None


def plain_table(sheet: Sheet) -> Table | None:
    """The table under the first line that is as wide as most."""
    lines = {line: text for line, text in enumerate(head(sheet), 1) if is_content(text)}
    delimiter = "," if sheet.typed else delimiter_of(list(lines.values()))
    rows = {line: cells for line, text in lines.items() if any(cells := split(text, delimiter))}
    if not rows:
        return None
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    # Spreadsheets pad a title with empty cells.
    full = [line for line, cells in rows.items() if sum(map(bool, cells)) >= min(width, 2)]
    line = next((line for line in full if len(rows[line]) >= width - 1), next(iter(rows)))
    return Table(sheet, delimiter, line, rows[line])


def delimiter_of(lines: Sequence[str], otherwise: str = ",") -> str:
    """The delimiter that most lines hold. Commas come last, because they turn up in cells."""
    for delimiter in DELIMITERS:
        if 2 * sum(len(split(text.strip(" "), delimiter)) > 1 for text in lines) > len(lines):
            return delimiter
    return otherwise


def records(sheet: Sheet, delimiter: str, first: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, from line `first` on, each with the number of its line."""
    with sheet.path.open(encoding="utf-8") as text:
        lines = chain(islice(text, first - 1, None), [_END])
        reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), first
        try:
            for row in reader:
                if row == [_END]:
                    return
                if row and row[-1].endswith(_END):
                    break
                if any(cells := [sheet.text(cell) for cell in row]):
                    yield line, cells
                line = first + reader.line_num
        except csv.Error:
            pass
    raise InputError(f"{sheet.place(line)} has a quote that is not closed, or a cell too long.")


def head(sheet: Sheet) -> list[str]:
    with sheet.path.open(encoding="utf-8", errors="replace") as text:
        return [line.rstrip("\n") for _ in range(HEAD) if (line := text.readline(_WIDEST))]


def split(text: str, delimiter: str) -> list[str]:
    """The cells of one line."""
    try:
        row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in row]


def is_content(text: str) -> bool:
    """Whether a line is neither empty, nor a comment, nor Excel's `sep=;`."""
    return not re.match(r'[\s,;|"]*$|"?sep=|\s*"?[#%!]', text)


def year_in_header(name: str) -> int | None:
    """The year that a column is named after: 2002, X2002 or 2002 [YR2002]."""
    found = re.fullmatch(r"(?:x|y|yr|year)?(1[5-9]\d\d|2[01]\d\d)", key(name.removesuffix(".0")))
    return int(found[1]) if found else None


def first_line(sheet: Sheet) -> str:
    """What a sheet starts with, for an error that says it is not what was expected."""
    names = [name[:30] for name in table.names] if (table := plain_table(sheet)) else []
    return f"its first row is {some(names, 8)}" if names else "it is empty"


def name_of(source: Source) -> str:
    return "the DataFrame" if isinstance(source, pd.DataFrame) else str(source)


def _is_spaced(lines: Sequence[str], width: int) -> bool:
    widths = [len(split(text.strip(), " ")) for text in lines if is_content(text)]
    return 2 * widths.count(width) > len(widths)
