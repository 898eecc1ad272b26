"""Splits delimited text into cells with array operations, a block of lines at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from nxtrade.errors import InputError, LimitError
from nxtrade.io.graphs.spans import WORD, Codes, Spans
from nxtrade.io.text.sources import Sheet
from nxtrade.network import Array

BLOCK = 2**24  # bytes
LONGEST_LINE = 2**23
LONGEST_NAME = 10_000

_MOST_COMMENTS = 1000  # that are kept of a block, to be looked at
_NEWLINE = ord("\n")
# networkx ends a line with the link's attributes: a b {'weight': 2}
_DICT = re.compile(rb"\{(?:'[^\n{]*(?:\{[^\n{]*){0,20})?\}$", re.MULTILINE)
_DICT_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([^,)}]+)")


@dataclass(frozen=True)
class Block:
    """Rows of cells, without empty lines and comments."""

    sheet: Sheet
    data: Array  # as in `Spans`
    starts: Array  # of each cell
    ends: Array
    firsts: Array  # each row's first cell
    widths: Array  # each row's number of cells, without empty ones at its end
    lines: Array
    comments: dict[int, str]

    def spans(self, columns: Sequence[int]) -> Spans:
        """The cells of these columns, row by row. Those past the end of a row are empty."""
        cells = (self.firsts[:, None] + np.array(columns)).ravel()
        spans = self._spans(np.minimum(cells, len(self.starts) - 1))
        if np.any(self.widths <= max(columns)):
            spans.lengths[(self.widths[:, None] <= np.array(columns)).ravel()] = 0
        if spans.lengths.max(initial=0) > LONGEST_NAME:
            line = self.lines[spans.lengths.argmax() // len(columns)]
            raise LimitError(
                f"{self.sheet.place(line)} has a cell past the limit of {LONGEST_NAME:,} bytes. "
                "Is a quote not closed?"
            )
        return spans

    def coded(self, columns: Sequence[int]) -> tuple[Array, list[str]]:
        """These columns as a table of codes, and each code's text."""
        coded = Codes(self.sheet)
        coded.add(self.spans(columns))
        codes, texts = coded.whole()
        return codes.reshape(-1, len(columns)), texts

    def rows(self, most: int | None = None) -> dict[int, list[str]]:
        """The cells of the first rows, by line."""
        widths = self.widths[:most]
        stops = np.cumsum(widths)
        cells = np.repeat(self.firsts[:most] + widths - stops, widths) + np.arange(widths.sum())
        texts = self._spans(cells).texts(self.sheet)
        rows = [texts[start:stop] for start, stop in pairwise([0, *stops.tolist()])]
        for row in rows:
            while row and not row[-1]:
                row.pop()
        return {
            line: row for line, row in zip(self.lines[:most].tolist(), rows, strict=True) if row
        }

    def keeping(self, rows: Array) -> Self:
        """The block with only these rows."""
        return replace(
            self, firsts=self.firsts[rows], widths=self.widths[rows], lines=self.lines[rows]
        )

    def check_width(self, width: int) -> None:
        """Refuse a row with more cells, which would shift the columns."""
        wide = np.flatnonzero(self.widths > width)
        last = self.firsts[wide] + self.widths[wide] - 1
        texts = self._spans(last).texts(self.sheet)
        for line, text in zip(self.lines[wide].tolist(), texts, strict=True):
            if text:
                raise InputError(
                    f"{self.sheet.place(line)} has more cells than the lines above it. Put quotes "
                    "around a name that holds a space or a comma."
                )

    def _spans(self, cells: Array) -> Spans:
        starts = self.starts[cells]
        return Spans(self.data, starts, self.ends[cells] - starts)


@dataclass(frozen=True)
class Cells:
    """A sheet, and how to split it. The delimiter " " stands for any run of spaces and tabs."""

    sheet: Sheet
    delimiter: str
    comments: bool = True  # if not, # and % start a comment only before a space
    first_line: int = 1
    ends_in_dict: bool = False

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        """The rows from `first_line` on, about `size` bytes at a time."""
        with self.sheet.path.open("rb") as stream:
            for _ in range(self.first_line - 1):
                stream.readline()
            line = self.first_line
            while text := stream.read(size or BLOCK):
                pieces = [text, stream.readline(LONGEST_LINE)]
                if len(pieces[1]) == LONGEST_LINE or b"\0" in text or b"\0" in pieces[1]:
                    raise InputError(f"{self.sheet.name} is not lines of text. Save it as CSV.")
                quotes = sum(piece.count(b'"') for piece in pieces if b'"' in piece)
                while quotes % 2 and len(pieces) < 1000:  # a cell may run over several lines
                    pieces.append(stream.readline(LONGEST_LINE).replace(b"\0", b""))
                    quotes += pieces[-1].count(b'"')
                text = b"".join(pieces)
                yield self._split(text if text.endswith(b"\n") else text + b"\n", line)
                line += text.count(b"\n")

    def likely_mark(self, figures: Iterable[str] = ()) -> str | None:
        """A point, unless the file shows the hand of a spreadsheet, whose 1.234 may be 1234."""
        return None if self.delimiter == ";" or any("," in text for text in figures) else "."

    def _split(self, text: bytes, line: int) -> Block:
        if self.ends_in_dict:
            text = _DICT.sub(lambda found: b"".join(_DICT_WEIGHT.findall(found[0])[:1]), text)
        if self.delimiter == " " and b"#" in text and b'"' not in text:
            text = re.sub(rb"#(?<=[ \t]#)[ \t].*", b"", text)  # a comment after a link
        data = np.frombuffer(text + bytes(WORD), np.uint8)
        is_gap = data == _NEWLINE
        for gap in self._gaps:
            is_gap |= data == gap
        if has_quotes := b'"' in text:
            is_gap &= ~self._within_quotes(text)
        ends = np.flatnonzero(is_gap)
        starts = _after(ends)
        lasts = np.flatnonzero(data[ends] == _NEWLINE)  # each line's last cell
        firsts, lines = _after(lasts), np.arange(len(lasts))
        if has_quotes:
            lines = np.searchsorted(np.flatnonzero(data == _NEWLINE), starts[firsts])
        if not (filled := ends > starts).all():
            if self.delimiter == " ":  # between two spaces there is no cell
                lasts = np.cumsum(filled)[lasts] - 1
                firsts, starts, ends = _after(lasts), starts[filled], ends[filled]
            else:
                lasts = np.maximum.accumulate(np.where(filled, np.arange(len(ends)), -1))[lasts]
            used = lasts >= firsts
            firsts, lasts, lines = firsts[used], lasts[used], lines[used]
        block = Block(self.sheet, data, starts, ends, firsts, lasts - firsts + 1, line + lines, {})
        if self.sheet.typed or not (b"#" in text or b"%" in text):
            return block
        return self._without_comments(block)

    def _without_comments(self, block: Block) -> Block:
        starts = block.starts[block.firsts]
        is_comment = np.isin(block.data[starts], list(b"#%"))
        if not self.comments:
            is_comment &= np.isin(block.data[starts + 1], list(b" \n"))
        comments = {}
        for row in np.flatnonzero(is_comment)[:_MOST_COMMENTS]:
            text = block.data[starts[row] : block.ends[block.firsts[row] + block.widths[row] - 1]]
            comments[int(block.lines[row])] = text.tobytes().decode(errors="replace")
        return replace(block.keeping(~is_comment), comments=comments)

    @property
    def _gaps(self) -> bytes:
        return b" \t" if self.delimiter == " " else self.delimiter.encode()

    def _within_quotes(self, text: bytes) -> Array:
        """Which bytes are in a quoted cell. A quote inside a name or a comment opens none."""
        gaps = re.escape(self._gaps)
        pattern = rb'("(?<![^%b\n ]")[^"]*+(?:""[^"]*+)*+") *?(?=[%b\n])' % (gaps, gaps)
        if self.comments and not self.sheet.typed:
            pattern += rb"|[#%](?<![^\n].).*"
        spans = [found.span(1) for found in re.finditer(pattern, text) if found.lastindex]
        changes = np.zeros(len(text) + WORD, bool)
        changes[np.array(spans, np.intp).ravel()] = True
        return np.logical_xor.accumulate(changes)


def _after(ends: Array) -> Array:
    """Where each piece starts, given where each ends."""
    return np.concatenate([[0], ends[:-1] + 1])
