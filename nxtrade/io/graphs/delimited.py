"""Splits delimited text into cells: pyarrow does regular files, and the csv module the others."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from nxtrade.errors import InputError
from nxtrade.io.text.numbers import IGNORE_WEIGHTS, KEEP_SIGNS, are_mostly_numbers, to_numbers
from nxtrade.io.text.sources import Sheet
from nxtrade.network import Array

_MAX_LINE = 2**23  # characters
_MAX_COMMENTS = 1000  # that are kept, to be looked at
_BATCH = 2**20  # cells that are Python strings at one time
# networkx ends a line with the link's attributes: a b {'weight': 2}
_DICT = re.compile(r"\{(?:'[^\n{]*(?:\{[^\n{]*){0,20})?\}$")
_DICT_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")
# Comments and escaped formulas, each with a byte that is quicker to search for.
_IRREGULAR = {
    b"#": rb"[\n \t]#[ \t]|\n *#",
    b"%": rb"\n *%",
    b"'": rb"'['\s\"]*[=+\-@]",
    b"\0": b"",
}


@dataclass(frozen=True)
class TextTable:
    """A sheet of delimited text, with its first rows.

    Attributes:
        delimiter: " " stands for any run of spaces and tabs.
        has_comments: If False, # and % start a comment only before a space.
        first_line: Where the rows start, below any title and header.
        head: The cells of the first rows, by line.
        names: The header, if there is one.
        comments: Those that have been read so far, by line.
    """

    sheet: Sheet
    delimiter: str
    has_comments: bool = True
    first_line: int = 1
    ends_in_dict: bool = False
    head: dict[int, list[str]] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    comments: dict[int, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def width(self) -> int:
        return len(self.names) or max(map(len, self.head.values()), default=0)

    def title(self, at: int) -> str:
        """A column's name, or else its number."""
        return "".join(self.names[at : at + 1]) or f"column {at + 1}"

    def sample(self, at: int) -> list[str]:
        """The first cells of a column, without the empty ones."""
        return [row[at] for row in self.head.values() if at < len(row) and row[at]]

    def is_numeric(self, at: int) -> bool:
        return are_mostly_numbers(self.sample(at))

    def from_line(self, line: int) -> Self:
        """This table without the lines above `line`."""
        head = {number: row for number, row in self.head.items() if number >= line}
        return replace(self, head=head, first_line=line)

    def under(self, line: int) -> Self:
        """This table with the header in `line`."""
        names = self.head[line]
        below = self.from_line(line + 1 + "".join(names).count("\n"))
        rows = below.head.values()
        one_wider = all(len(row) == len(names) + 1 for row in rows)
        if rows and one_wider and len(set(below.sample(0))) == len(rows):
            names = ["", *names]  # R gives the rows' labels no header
        return replace(below, names=tuple(names))

    def place(self, row: int) -> str:
        """The file and line of a row, for an error."""
        return self.sheet.place(next(islice(self.rows(), row, None))[0])

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells, without comments, empty rows and empty last cells."""
        comment = re.compile(self._comment)
        with self.sheet.path.open(encoding="utf-8", errors="replace") as text:
            numbered = enumerate(iter(partial(text.readline, _MAX_LINE), ""), 1)
            lines = islice(numbered, self.first_line - 1, None)
            for number, line in lines:
                if len(line) == _MAX_LINE or "\0" in line:
                    raise InputError(f"{self.name} is not lines of text. Save it as CSV.")
                if not self.sheet.typed and comment.match(line):
                    if len(self.comments) < _MAX_COMMENTS:
                        self.comments[number] = line.strip(f" \n{self.delimiter}")
                    continue
                try:
                    cells = self.split(line, (more for _, more in lines))
                except csv.Error:
                    raise InputError(
                        f"{self.sheet.place(number)} has a quote that is not closed."
                    ) from None
                if cells:
                    yield number, cells

    def split(self, line: str, following: Iterable[str] | None = None) -> list[str]:
        """The cells of a line. A quoted cell may go on in the `following` lines."""
        if self.ends_in_dict:
            line = _DICT.sub(lambda found: "".join(_DICT_WEIGHT.findall(found[0])[:1]), line)
        if self.delimiter == " ":
            line = line.replace("\t", " ").lstrip(" ")
        if '"' in line:
            strict = following is not None and line.count('"') % 2 == 1
            lines = chain([line], following or ())
            cells = next(
                csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
            )
        elif self.delimiter == " ":
            cells = list(filter(None, line.partition(" # ")[0].split(" ")))
        else:
            cells = line.split(self.delimiter)
        cells = list(map(self.sheet.text if "'" in line or '"' in line else str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def columns(self, ragged: bool = False) -> list[pa.ChunkedArray]:
        """All of `rows` as columns of text. A row that is too wide is an error, unless `ragged`."""
        for tidy in False, True:  # most files need no tidying, which takes as long as parsing
            with suppress(pa.ArrowInvalid):
                if columns := self._regular_columns(tidy):
                    return columns
        width, rows, n_cells = max(self.width, 2), self.rows(), 0
        size = self.sheet.path.stat().st_size
        pieces: list[list[pa.Array]] = [[] for _ in range(width)]
        while batch := dict(islice(rows, _BATCH // width + 1)):
            if not ragged and (wide := [line for line, row in batch.items() if len(row) > width]):
                raise InputError(
                    f"{self.sheet.place(wide[0])} has more cells than the lines above it. Put "
                    "quotes around a name that holds a space or a comma."
                )
            if (n_cells := n_cells + len(batch) * width) > 2**24 + 4 * size:
                raise InputError(f"{self.name} has rows of very unequal length, so it is no table.")
            cells = zip_longest(*batch.values(), fillvalue="")
            for piece in pieces:
                piece.append(pa.array(next(cells, [""] * len(batch)), pa.string()))
        return [pa.chunked_array(piece, pa.string()) for piece in pieces]

    def numbers(
        self, cells: pa.ChunkedArray, place: Callable[[int], str], decimal: str | None, signed: bool
    ) -> Array:
        """Cells as floats, with NaN where one is missing. `place` names a cell's line."""
        # A spreadsheet that writes semicolons or decimal commas may mean 1234 by 1.234.
        likely = None if self.delimiter == ";" else "."
        with suppress(pa.ArrowInvalid):
            if (decimal or likely) == ".":
                numbers = cells.cast(pa.float64()).to_numpy()
                if np.isfinite(numbers).all() and (signed or numbers.min() >= 0):
                    return numbers
        _, first_use, codes = np.unique(encode(cells)[0], return_index=True, return_inverse=True)
        column = pd.Series(cells.take(first_use).to_pylist(), first_use, object)
        likely = None if any("," in text for text in column) else likely
        cure = IGNORE_WEIGHTS if signed else IGNORE_WEIGHTS + KEEP_SIGNS
        values = to_numbers(column, place, decimal, likely=likely, signed=signed, cure=cure)
        return values.to_numpy()[codes]

    @property
    def _comment(self) -> str:
        return " *[#%].*" if self.has_comments else " *[#%](?: .*)?$"

    def _tidied(self, text: bytes) -> bytes:
        """Text that has no quotes, without its comments and with single spaces between cells."""
        comment, line, end = re.compile(f"(?m)\n{self._comment}".encode()), min(self.head), 0
        for found in islice(comment.finditer(text), _MAX_COMMENTS):
            line, end = line + text.count(b"\n", end, found.end()), found.end()
            self.comments[line] = found[0].decode(errors="replace").strip(f" \n{self.delimiter}")
        text = comment.sub(b"", text)
        if self.delimiter != " ":
            return text
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")

    def _regular_columns(self, tidy: bool) -> list[pa.ChunkedArray] | None:
        """The columns, unless pyarrow would split the text otherwise than `rows` does."""
        with self.sheet.path.open("rb") as stream:
            stream.seek(sum(map(len, islice(stream, min(self.head) - 1))))
            text = stream.read()
        is_quoted = b'"' in text
        if tidy and not (is_quoted or self.sheet.typed):
            text = self._tidied(text)
        spaced = self.delimiter == " "
        delimiter = "\t" if spaced and b"\t" in text else self.delimiter
        is_padded = any(gap in text for gap in b" \t".replace(delimiter.encode(), b""))
        if (
            self.ends_in_dict
            or (spaced and is_padded)
            or (is_quoted and text.count(b'"') % 2)
            or any(byte in text and re.search(marks, text) for byte, marks in _IRREGULAR.items())
        ):
            return None
        # Some programs end every line with a delimiter.
        n_cells = self.width + bool(re.match(rb".*%b\n" % re.escape(delimiter.encode()), text))
        needs_trimming = is_padded or is_quoted or not text.isascii()
        names = list(map(str, range(n_cells)))
        columns = arrow_csv.read_csv(
            pa.BufferReader(text),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=is_quoted),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
        del text
        for at, column in enumerate(columns):
            if is_quoted and pc.any(pc.match_substring_regex(column, '["\n]')).as_py():
                return None
            if needs_trimming:
                columns[at] = column = pc.utf8_trim_whitespace(column)
            shortest, longest = pc.min_max(pc.binary_length(column)).as_py().values()
            if longest if at == self.width else not shortest and (spaced or at == 0):
                return None
        return columns[: self.width] if self.width > 1 else None


def joined(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The cells of one column after those of the other."""
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def encode(cells: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """A code for each cell, and each code's text. Some texts may be in no cell."""
    # Small whole numbers serve as their own codes, which is three times as quick as hashing.
    with suppress(pa.ArrowInvalid):
        if all(map(str.isdecimal, cells[:100].to_pylist())):
            codes = cells.cast(pa.uint32()).to_numpy()
            if (highest := codes.max()) < len(cells):
                texts = pa.array(np.arange(highest + 1)).cast(pa.string())
                lengths = pc.binary_length(texts).to_numpy().astype(np.int8)[codes.view(np.int32)]
                if lengths.sum() == pc.sum(pc.binary_length(cells)).as_py():  # 007 is not 7
                    return codes.view(np.int32), texts
    encoded = cells.dictionary_encode().chunks
    pa.default_memory_pool().release_unused()  # the hash table's
    return np.concatenate([chunk.indices for chunk in encoded]), encoded[-1].dictionary
