"""Splits delimited text into cells with array operations, a block of lines at a time.

A cell is a span of the block's bytes. Only distinct cells become Python strings, so millions of
links cost little time or memory.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from nxtrade.errors import InputError, LimitError
from nxtrade.io.text.sources import Sheet
from nxtrade.network import Array

BLOCK = 2**24  # bytes
LONGEST_LINE = 2**23
LONGEST_NAME = 10_000

_NEWLINE = ord("\n")
_FIRST_BYTES = np.array([256**n - 1 for n in range(9)], np.uint64)  # masks that keep n bytes
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so it keeps words distinct and spreads their hashes
# networkx ends a line with the link's attributes: a b {'weight': 2}
_DICT = re.compile(rb"\{(?:'[^\n{]*(?:\{[^\n{]*){0,20})?\}$", re.MULTILINE)
_DICT_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([^,)}]+)")


@dataclass(frozen=True)
class Block:
    """Rows of cells, without empty lines and comments."""

    sheet: Sheet
    data: Array  # the bytes, and eight more
    starts: Array  # of each cell
    ends: Array
    firsts: Array  # each row's first cell
    widths: Array  # each row's number of cells, without empty ones at its end
    lines: Array
    comments: dict[int, str]

    def spans(self, columns: Sequence[int]) -> tuple[Array, Array]:
        """The starts and lengths of the cells in these columns, row by row."""
        cells = np.column_stack([self.firsts + column for column in columns]).ravel()
        starts = self.starts.take(cells, mode="clip")
        lengths = self.ends.take(cells, mode="clip") - starts
        if self.widths.min(initial=max(columns) + 1) <= max(columns):
            lengths[(self.widths[:, None] <= np.array(columns)).ravel()] = 0
        return starts, lengths

    def coded(self, columns: Sequence[int]) -> tuple[Array, list[str]]:
        """These columns as a table of codes, and each code's text, in order of appearance."""
        starts, lengths = self.spans(columns)
        if lengths.max(initial=0) > LONGEST_NAME:
            line = self.lines[lengths.argmax() // len(columns)]
            raise LimitError(
                f"{self.sheet.place(line)} has a cell past the limit of {LONGEST_NAME:,} bytes. "
                "Is a quote not closed?"
            )
        codes, examples = _factorize(self.data, starts, lengths)
        return codes.reshape(-1, len(columns)), self.texts(starts[examples], lengths[examples])

    def texts(self, starts: Array, lengths: Array) -> list[str]:
        """Cells as text, without their quotes and the spaces around them."""
        if not len(starts):
            return []
        stops = np.cumsum(lengths + 1)
        picked = self.data[
            np.repeat(starts + lengths + 1 - stops, lengths + 1) + np.arange(stops[-1])
        ]
        picked[stops - 1] = 0
        joined = picked[:-1].tobytes().decode(errors="replace")
        texts = joined.split("\0")
        if joined.isascii() and not any(mark in joined for mark in "\"' \t"):
            return texts
        return [self.sheet.text(_unquoted(text.strip())) for text in texts]

    def rows(self, most: int | None = None) -> dict[int, list[str]]:
        """The cells of the first rows, by line."""
        widths = self.widths[:most]
        stops = np.cumsum(widths)
        cells = np.repeat(self.firsts[:most] + widths - stops, widths) + np.arange(widths.sum())
        texts = self.texts(self.starts[cells], self.ends[cells] - self.starts[cells])
        rows = [texts[start:stop] for start, stop in pairwise([0, *stops.tolist()])]
        for row in rows:
            while row and not row[-1]:
                row.pop()
        return {
            line: row for line, row in zip(self.lines[:most].tolist(), rows, strict=True) if row
        }

    def check_width(self, width: int) -> None:
        """Refuse a row with more cells, which would shift the columns."""
        wide = np.flatnonzero(self.widths > width)
        last = self.firsts[wide] + self.widths[wide] - 1
        texts = self.texts(self.starts[last], self.ends[last] - self.starts[last])
        for line, text in zip(self.lines[wide].tolist(), texts, strict=True):
            if text:
                raise InputError(
                    f"{self.sheet.place(line)} has more cells than the lines above it. Put quotes "
                    "around a name that holds a space or a comma."
                )


@dataclass(frozen=True)
class Cells:
    """A sheet, and how to split it. The delimiter " " stands for any run of spaces and tabs."""

    sheet: Sheet
    delimiter: str
    comments: bool = True  # if not, # and % start a comment only before a space
    first_line: int = 1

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
                block, n_lines = self._split(text if text.endswith(b"\n") else text + b"\n", line)
                yield block
                line += n_lines

    def _split(self, text: bytes, line: int) -> tuple[Block, int]:
        if b"}" in text and not self.sheet.typed:
            text = _DICT.sub(lambda found: b"".join(_DICT_WEIGHT.findall(found[0])[:1]), text)
        if self.delimiter == " " and b"#" in text and b'"' not in text:
            text = re.sub(rb"#(?<=[ \t]#)[ \t].*", b"", text)  # a comment after a link
        data = np.frombuffer(text + bytes(8), np.uint8)
        is_gap = data == _NEWLINE
        for gap in self._gaps:
            is_gap |= data == gap
        has_quotes = b'"' in text
        if has_quotes:
            is_gap &= ~self._within_quotes(text)
        ends = np.flatnonzero(is_gap)
        starts = np.concatenate([[0], ends[:-1] + 1])
        lasts = np.flatnonzero(data[ends] == _NEWLINE)
        firsts = np.concatenate([[0], lasts[:-1] + 1])
        lines, n_lines = np.arange(len(lasts)), len(lasts)
        if has_quotes:
            newlines = np.flatnonzero(data == _NEWLINE)
            lines, n_lines = np.searchsorted(newlines, starts[firsts]), len(newlines)
        if not (filled := ends > starts).all():
            if self.delimiter == " ":
                lasts = np.cumsum(filled)[lasts] - 1
                firsts = np.concatenate([[0], lasts[:-1] + 1])
                starts, ends = starts[filled], ends[filled]
            else:
                lasts = np.maximum.accumulate(np.where(filled, np.arange(len(ends)), -1))[lasts]
            used = lasts >= firsts
            firsts, lasts, lines = firsts[used], lasts[used], lines[used]
        lines += line
        comments = {}
        if not self.sheet.typed and (b"#" in text or b"%" in text):
            is_comment = np.isin(data[starts[firsts]], list(b"#%"))
            if not self.comments:
                is_comment &= np.isin(data[starts[firsts] + 1], list(b" \n"))
            for row in np.flatnonzero(is_comment)[:1000]:
                comment = text[starts[firsts[row]] : ends[lasts[row]]]
                comments[int(lines[row])] = comment.decode(errors="replace")
            firsts, lasts, lines = firsts[~is_comment], lasts[~is_comment], lines[~is_comment]
        widths = lasts - firsts + 1
        return Block(self.sheet, data, starts, ends, firsts, widths, lines, comments), n_lines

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
        changes = np.zeros(len(text) + 8, bool)
        changes[np.array(spans, np.intp).ravel()] = True
        return np.logical_xor.accumulate(changes)


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def _factorize(data: Array, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """A code for each span, the same for the same bytes, and one span of each code."""
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # eight bytes from each place
    codes, seen = pd.factorize((words[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]) * _MIX)
    n_codes, done = len(seen), 8
    longer = np.flatnonzero(lengths > done)
    so_far = codes[longer]
    # A block has under 2**24 cells, so the code so far and five more bytes fit in one word.
    while longer.size:
        left = lengths[longer] - done
        more = words[starts[longer] + done] & _FIRST_BYTES[np.minimum(left, 5)]
        so_far, seen = pd.factorize((so_far.astype(np.uint64) << np.uint64(40) | more) * _MIX)
        codes[longer] = n_codes + so_far
        n_codes, done = n_codes + len(seen), done + 5
        longer, so_far = longer[left > 5], so_far[left > 5]
    first_use = np.full(n_codes, len(codes))
    np.minimum.at(first_use, codes, np.arange(len(codes)))
    if done == 8:
        return codes, first_use
    order = np.argsort(first_use)
    return np.argsort(order)[codes], first_use[order[: np.sum(first_use < len(codes))]]
