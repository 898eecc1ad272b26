"""Cells as spans of bytes. Only distinct ones become strings, so millions cost little."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from nxtrade.io.text.sources import Sheet
from nxtrade.network import Array

WORD = 8  # bytes
_MASKS = np.array([256**n - 1 for n in range(WORD + 1)], np.uint64)  # each keeps n bytes of a word
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so it keeps words distinct and spreads their hashes
_AT_ONCE = 2**18  # cells


@dataclass(frozen=True)
class Spans:
    """Cells by their start and length in `data`, which ends in a `WORD` of spare bytes."""

    data: Array
    starts: Array
    lengths: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, cells: Array | slice) -> Self:
        return type(self)(self.data, self.starts[cells], self.lengths[cells])

    def joined(self) -> Array:
        """The cells' bytes, with a 0 after each."""
        pieces = [np.empty(0, np.uint8)]
        for first in range(0, len(self), _AT_ONCE // WORD):  # each byte needs an index
            some = self[first : first + _AT_ONCE // WORD]
            stops = np.cumsum(some.lengths + 1)
            shifts = np.repeat(some.starts + some.lengths + 1 - stops, some.lengths + 1)
            pieces.append(self.data[shifts + np.arange(len(shifts))])
            pieces[-1][stops - 1] = 0
        return np.concatenate(pieces)

    def texts(self, sheet: Sheet) -> list[str]:
        """The cells as text, without their quotes and the spaces around them."""
        return _texts(self.joined(), sheet)[0]

    def factorize(self) -> tuple[Array, Self]:
        """A code for each cell, the same for the same bytes, and the distinct cells in order."""
        # Two of a cell's bytes choose its part, as small parts keep the hash tables small.
        n_parts = min(len(self) // _AT_ONCE + 1, 255)
        parts = (
            self.data[self.starts + self.lengths - 1] + self.data[self.starts + self.lengths // 2]
        )
        parts = np.where(self.lengths > 0, parts % n_parts, 0)
        first_equal = np.empty(len(self), np.int32)
        for part in range(n_parts):
            cells = np.flatnonzero(parts == part)
            first_equal[cells] = cells[self[cells]._first_equal()]
        is_first = first_equal == np.arange(len(self), dtype=np.int32)
        return (np.cumsum(is_first, dtype=np.int32) - 1)[first_equal], self[is_first]

    def _first_equal(self) -> Array:
        """For each cell, the first with the same bytes."""
        words = np.ndarray(len(self.data) - WORD + 1, "<u8", self.data, strides=(1,))
        first_words = words[self.starts] & _MASKS[np.minimum(self.lengths, WORD)]
        codes, seen = pd.factorize(first_words * _MIX)
        n_codes, done = len(seen), WORD
        longer = np.flatnonzero(self.lengths > done)
        so_far = codes[longer]
        while longer.size:  # the code so far and four more bytes make the next word
            left = self.lengths[longer] - done
            more = words[self.starts[longer] + done] & _MASKS[np.minimum(left, 4)]
            so_far, seen = pd.factorize((so_far.astype(np.uint64) << np.uint64(32) | more) * _MIX)
            codes[longer] = n_codes + so_far
            n_codes, done = n_codes + len(seen), done + 4
            longer, so_far = longer[left > 4], so_far[left > 4]
        first_use = np.full(n_codes, len(codes))
        np.minimum.at(first_use, codes, np.arange(len(codes)))
        return first_use[codes]


@dataclass
class Codes:
    """Gathers cells, block by block, as codes for their distinct texts."""

    sheet: Sheet
    _codes: list[Array] = field(default_factory=list)
    _distinct: list[Array] = field(default_factory=list)  # of each block, as `Spans.joined`
    _count: int = 0
    _merged: int = 0

    def add(self, cells: Spans) -> None:
        codes, distinct = cells.factorize()
        self._codes.append(codes + self._count)
        self._distinct.append(distinct.joined())
        self._count += len(distinct)
        if self._count > max(2 * self._merged, _AT_ONCE):
            self._merge()

    def whole(self) -> tuple[Array, list[str]]:
        """Each cell's code, and each code's text, in order of appearance."""
        self._merge()
        codes, (texts, cleaned) = np.concatenate(self._codes), _texts(self._distinct[0], self.sheet)
        self._codes.clear()
        if cleaned:  # "a" and a are one name
            same, distinct = pd.factorize(np.array(texts, object))
            return same.astype(np.int32)[codes], distinct.tolist()
        return codes, texts

    def _merge(self) -> None:
        if len(self._distinct) > 1:
            data = np.concatenate([*self._distinct, np.zeros(WORD, np.uint8)])
            self._distinct.clear()
            ends = np.flatnonzero(data[:-WORD] == 0).astype(np.int32)
            lengths = np.diff(ends, prepend=np.int32(-1)) - 1
            same, distinct = Spans(data, ends - lengths, lengths).factorize()
            for codes in self._codes:
                codes[:] = same[codes]
            self._distinct, self._count = [distinct.joined()], len(distinct)
        self._merged = self._count


def _texts(joined: Array, sheet: Sheet) -> tuple[list[str], bool]:
    """The texts, and whether any may have been changed."""
    whole = joined.tobytes().decode(errors="replace")
    texts = whole.split("\0")[:-1]
    if whole.isascii() and not any(mark in whole for mark in "\"' \t"):
        return texts, False
    return [sheet.text(_unquoted(text.strip())) for text in texts], True


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
