"""Edge lists: a link a line, with or without a header, comments and weights."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count as counter
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.graphs.cells import Block
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.listing import IGNORE_WEIGHTS, Listing
from nxtrade.io.graphs.top import Top
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.numbers import to_numbers, unreadable
from nxtrade.network import Array

_INTEGER = r"(?:0|-?[1-9][0-9]{0,18})"
_INTEGERS = re.compile(rf"(?:{_INTEGER}\0)*+")
_WHOLE = re.compile(rf"{_INTEGER}(\.0+)?|[0-9](\.[0-9]+)?[eE]\+0[0-9]")
_DIRECTIONS = {"directed", "undirected", "mutual"}  # Gephi's column Type


@dataclass
class _Coded:
    """Columns as codes, gathered block by block."""

    columns: list[int]
    known: dict[str, int] = field(default_factory=lambda: defaultdict(counter().__next__))
    pieces: list[Array] = field(default_factory=list)

    def add(self, block: Block) -> None:
        codes, texts = block.coded(self.columns)
        self.pieces.append(np.fromiter(map(self.known.__getitem__, texts), np.int32)[codes])

    def whole(self) -> tuple[Array, list[str]]:
        codes = np.concatenate(self.pieces)
        self.pieces.clear()
        return codes, list(self.known)


@dataclass
class Rows:
    """The columns of an edge list that have a role, as codes for their distinct texts."""

    top: Top
    places: dict[str, int]
    lines: Array
    ends: Array
    labels: list[str]
    weights: Array | None
    others: dict[str, tuple[Array, list[str]]]
    comments: dict[int, str]

    def keep(self, rows: Array) -> None:
        """Drop the other rows, and the labels that only they have."""
        codes, used = pd.factorize(self.ends[rows].ravel())
        self.ends, self.labels = codes.reshape(-1, 2), [self.labels[at] for at in used.tolist()]
        self.lines = self.lines[rows]
        self.weights = None if self.weights is None else self.weights[rows]
        self.others = {role: (codes[rows], texts) for role, (codes, texts) in self.others.items()}

    def has(self, role: str, *words: str) -> Array:
        """Which rows have one of these words in a column, in any case."""
        codes, texts = self.others[role]
        return np.array([text.lower() in words for text in texts], bool)[codes]

    def names(self, label: str) -> Array:
        """Which ends of which rows are this label."""
        return self.ends == (self.labels.index(label) if label in self.labels else -1)


def read_rows(top: Top, places: dict[str, int], choices: Choices) -> Rows:
    """Read the columns that have a role, without empty rows and repeats of the header."""
    if not top.rows:
        raise InputError(f"{top.name} lists no links.")
    ends = _Coded([places["source"], places["target"]])
    others = {role: _Coded([places[role]]) for role in ("type", "side", "year") if role in places}
    lines, weights, comments = [], [], dict(top.comments)
    for block in top.cells.blocks():
        if not choices.columns or top.names:
            block.check_width(top.width)
        for coded in ends, *others.values():
            coded.add(block)
        if "weight" in places:
            weights.append(_plain_numbers(block, places["weight"]))
        lines.append(block.lines.astype(np.int32))
        comments |= block.comments
    rows = Rows(top, places, np.concatenate(lines), *ends.whole(), None, {}, comments)
    for role, coded in others.items():
        codes, texts = coded.whole()
        rows.others[role] = codes.ravel(), texts
    used = ~rows.names("").all(axis=1) if "" in ends.known else np.ones(len(rows.lines), bool)
    if top.names and top.names[places["source"]] in ends.known:
        used &= ~_repeats_header(rows)
    if weights:
        # Only a spreadsheet writes 1.234 for a thousand and more.
        plain = choices.decimal == "." or (choices.decimal is None and top.cells.delimiter != ";")
        if plain and not any(each is None for each in weights):
            rows.weights = np.concatenate(weights)  # type: ignore[arg-type]
        else:
            rows.weights = _written_numbers(rows, used, choices.decimal)
    if not used.all():
        rows.keep(used)
    return rows


def to_listing(rows: Rows) -> Listing:
    """The nodes and links of the rows, with what the columns type and source_side say."""
    top, kinds = rows.top, rows.others.get("type", (None, []))[1]
    has_directions = bool(kinds) and {kind.lower() for kind in kinds} - {"type", ""} <= _DIRECTIONS
    has_directions = has_directions and bool(rows.has("type", *_DIRECTIONS).any())
    for label in rows.labels if top.cells.sheet.quoted and not top.cells.sheet.typed else []:
        if label.startswith('"') and label.count('"') == 1 and _has_open_quote(rows, label):
            line = rows.lines[rows.names(label).any(axis=1)][0]
            raise InputError(f"{top.cells.sheet.place(line)} has a quote that is not closed.")
    ends, weights, texts, links = rows.ends, rows.weights, rows.labels, slice(None)
    if "" in texts:
        blank = rows.names("")
        # Under a column of directions, a row without a target is a node without links.
        wrong = blank[:, 0] if has_directions else blank.any(axis=1)
        if wrong.any():
            raise InputError(
                f"{top.cells.sheet.place(rows.lines[wrong][0])} does not name two nodes. "
                "Correct it, or make it a comment with #."
            )
        links, gone = ~blank[:, 1], texts.index("")  # type: ignore[assignment]
        ends, texts = ends - (ends > gone), texts[:gone] + texts[gone + 1 :]
    nodes, notes = labels_of(texts)
    if nodes is not texts and len(set(nodes)) < len(nodes):  # 2 and 2.0, or two ways to write é
        codes, distinct = pd.factorize(np.array(nodes, object))
        ends, nodes = codes.take(ends, mode="clip"), distinct.tolist()
    if weights is not None:
        weights = weights[links]
        column = top.names[rows.places["weight"]] if top.names else rows.places["weight"] + 1
        if (blanks := np.isnan(weights)).all():
            weights = None
        else:
            notes.append(f"Took column {column} as the weight.")
            weights[blanks] = 1
            if blanks.any():
                notes.append(f"Gave {count(int(blanks.sum()), 'link')} without one the weight 1.")
    listing = Listing(top.name, nodes, ends[links, 0], ends[links, 1], weights, notes=notes)
    if has_directions:
        is_arc = ~rows.has("type", "undirected", "mutual")
        listing.set_directions(is_arc[links] if len(listing.sources) else is_arc[:0])
        listing.directed = listing.directed or bool(is_arc.all())
    if "side" in rows.others:
        sides, of_source = np.zeros(len(nodes), int), rows.has("side", "1", "1.0")
        sides[ends[links, 1]] = ~of_source[links]
        sides[ends[:, 0]] = of_source
        listing.set_sides(sides.tolist())
    taken = {at for role, at in rows.places.items() if role != "year"}
    unused = [name for at, name in enumerate(top.names) if name and at not in taken]
    if unused and "weight" not in rows.places:
        listing.notes.append(f"Left out {some(unused)}. For weights, add --columns weight=NAME.")
    return listing


def labels_of(texts: list[str]) -> tuple[list[Any], list[str]]:
    """Integers if all are written as such, even as numpy's 1.0e+00, and otherwise text."""
    joined = "\0".join(texts)
    if _INTEGERS.fullmatch(joined + "\0"):
        return list(map(int, texts)), []
    if all(_WHOLE.fullmatch(text) and Decimal(text) % 1 == 0 for text in texts):
        return [int(Decimal(text)) for text in texts], []
    if joined.isascii() and (joined.islower() or joined.isupper()):  # no two can look alike
        return texts, []
    spelled, notes = one_spelling(texts, countries=False)
    return [spelled[text] for text in texts], notes


def _has_open_quote(rows: Rows, label: str) -> bool:
    """Whether a label's quote stands bare in the file, and is no doubled one within quotes."""
    return ('""' + label[:2]).encode() not in rows.top.cells.sheet.path.read_bytes()


def _repeats_header(rows: Rows) -> Array:
    """Files that were joined repeat their header."""
    header = {role: rows.top.names[at] for role, at in rows.places.items()}
    same = rows.names(header["source"])[:, 0] & rows.names(header["target"])[:, 1]
    if "type" in rows.others:
        same &= rows.has("type", header["type"].lower())
    # In a network of words, source and target are nodes, and have other links too.
    elsewhere = (rows.names(header["source"]) | rows.names(header["target"]))[~same]
    return same & ~elsewhere.any()


def _plain_numbers(block: Block, column: int) -> Array | None:
    """A column as programs write it, or None if any cell needs a closer look."""
    starts, lengths = block.spans([column])
    codes: Any = slice(None)
    if lengths.max(initial=0) <= 8:  # short numbers repeat
        codes, texts = block.coded([column])
    else:
        texts = block.texts(starts, lengths)
    try:
        numbers = np.array([text or "nan" for text in texts] if "" in texts else texts, float)
    except ValueError:
        return None
    fine = np.isfinite(numbers) & (numbers >= 0)
    if np.sum(~fine) > texts.count("") or "_" in "".join(texts):
        return None
    return numbers[codes].ravel()


def _written_numbers(rows: Rows, used: Array, decimal: str | None) -> Array:
    """The weights as people write them, with an error that names the line of a bad one."""
    cells, coded = rows.top.cells, _Coded([rows.places["weight"]])
    for block in cells.blocks():
        coded.add(block)
    codes, texts = coded.whole()
    distinct, first = np.unique(codes[used], return_index=True)
    column = pd.Series([texts[at] for at in distinct], rows.lines[used][first], object)
    likely = None if cells.delimiter == ";" or any("," in text for text in column) else "."
    values = to_numbers(
        column, cells.sheet.place, decimal, likely=likely, signed=False, cure=IGNORE_WEIGHTS
    )
    if not (marks := column[values.isna() & (column != "")]).empty:
        raise unreadable(cells.sheet.place(marks.index[0]), marks.iloc[0], ".", IGNORE_WEIGHTS)
    numbers = np.full(len(texts), np.nan)
    numbers[distinct] = values
    return numbers[codes.ravel()]
