"""Edge lists: a link a line, with or without a header, comments and weights."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.graphs.cells import Block
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.listing import IGNORE_WEIGHTS, Listing
from nxtrade.io.graphs.spans import WORD, Codes
from nxtrade.io.graphs.top import Top
from nxtrade.io.text.columns import DIRECTIONS
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.numbers import to_numbers, unreadable
from nxtrade.network import Array
from nxtrade.network.arrays import codes_of

_INTEGER = r"(?:0|-?[1-9][0-9]{0,18})"
_INTEGERS = re.compile(rf"(?:{_INTEGER}\0)*+")
_WHOLE = re.compile(rf"{_INTEGER}(\.0+)?|[0-9](\.[0-9]+)?[eE]\+0[0-9]")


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
    sheet, pair = top.cells.sheet, [places["source"], places["target"]]
    ends = Codes(sheet)
    others = {role: Codes(sheet) for role in ("type", "side", "year") if role in places}
    lines, weights, comments = [], [], dict(top.comments)
    for block in top.cells.blocks():
        if not choices.columns or top.names:
            block.check_width(top.width)
        ends.add(block.spans(pair))
        for role, coded in others.items():
            coded.add(block.spans([places[role]]))
        if "weight" in places:
            weights.append(_plain_numbers(block, places["weight"]))
        lines.append(block.lines.astype(np.int32))
        comments |= block.comments
    plain = (choices.decimal or top.cells.likely_mark()) == "."
    values = _joined(weights) if plain else None
    codes, labels = ends.whole()
    more: dict[str, Any] = {role: coded.whole() for role, coded in others.items()}
    rows = Rows(
        top, places, np.concatenate(lines), codes.reshape(-1, 2), labels, values, more, comments
    )
    used = np.ones(len(rows.lines), bool)
    if "" in labels:
        used &= ~rows.names("").all(axis=1)
    if top.names and top.names[places["source"]] in labels:
        used &= ~_repeats_header(rows)
    if "weight" in places and values is None:
        rows.weights = _written_numbers(rows, used, choices.decimal)
    if not used.all():
        rows.keep(used)
    return rows


def to_listing(rows: Rows) -> Listing:
    """The nodes and links of the rows, with what the columns type and source_side say."""
    _check_quotes(rows)
    kinds = {kind.lower() for kind in rows.others.get("type", (None, []))[1]} - {"type", ""}
    has_directions = bool(kinds) and kinds <= DIRECTIONS
    ends, texts = rows.ends, rows.labels
    links: Any = slice(None)
    if "" in texts:
        blank = rows.names("")
        # Under a column of directions, a row without a target is a node without links.
        wrong = blank[:, 0] if has_directions else blank.any(axis=1)
        if wrong.any():
            raise InputError(
                f"{rows.top.cells.sheet.place(rows.lines[wrong][0])} does not name two nodes. "
                "Correct it, or make it a comment with #."
            )
        links, gone = ~blank[:, 1], texts.index("")
        ends, texts = ends - (ends > gone), texts[:gone] + texts[gone + 1 :]
    nodes, notes = labels_of(texts)
    if nodes is not texts and len(set(nodes)) < len(nodes):  # 2 and 2.0, or two ways to write é
        codes, nodes = codes_of(nodes)
        ends = codes.take(ends, mode="clip")
    listing = Listing(rows.top.name, nodes, ends[links, 0], ends[links, 1], notes=notes)
    _add_weights(listing, rows, links)
    if has_directions:
        is_arc = ~rows.has("type", "undirected", "mutual")
        listing.set_directions(is_arc[links])
        listing.directed = listing.directed or bool(is_arc.all())
    if "side" in rows.others:
        sides, of_source = np.zeros(len(nodes), int), rows.has("side", "1", "1.0")
        sides[ends[links, 1]] = ~of_source[links]
        sides[ends[:, 0]] = of_source
        listing.set_sides(sides.tolist())
    return listing


def _add_weights(listing: Listing, rows: Rows, links: Any) -> None:
    names = rows.top.names
    if rows.weights is None:
        taken = {at for role, at in rows.places.items() if role != "year"}
        titles = names or [f"column {at + 1}" for at in range(rows.top.width)]
        if unused := [name for at, name in enumerate(titles) if name and at not in taken]:
            listing.notes.append(
                f"Left out {some(unused)}. For weights, add --columns weight=NAME."
            )
    elif not (blanks := np.isnan(rows.weights[links])).all():
        listing.weights = rows.weights[links]
        listing.weights[blanks] = 1
        column = names[rows.places["weight"]] if names else rows.places["weight"] + 1
        listing.notes.append(f"Took column {column} as the weight.")
        if blanks.any():
            listing.notes.append(
                f"Gave {count(int(blanks.sum()), 'link')} without one the weight 1."
            )


def labels_of(texts: list[str]) -> tuple[list[Any], list[str]]:
    """Integers if all are written as such, even as numpy's 1.0e+00, and otherwise text."""
    joined = "\0".join(texts)
    if _INTEGERS.fullmatch(joined + "\0"):
        return list(map(int, texts)), []
    if all(_WHOLE.fullmatch(text) and Decimal(text) % 1 == 0 for text in texts):
        return [int(Decimal(text)) for text in texts], []
    one_case = joined.isascii() and (joined.islower() or joined.isupper())
    if one_case and ".\0" not in joined + "\0":  # no two can look alike
        return texts, []
    spelled, notes = one_spelling(texts, countries=False)
    return [spelled[text] for text in texts], notes


def _check_quotes(rows: Rows) -> None:
    """A name may start with a quote only if the file doubles it, within quotes."""
    sheet = rows.top.cells.sheet
    if not sheet.quoted or sheet.typed:
        return
    opened = [label for label in rows.labels if label.startswith('"') and label.count('"') == 1]
    if opened and b'"""' not in sheet.path.read_bytes():
        line = rows.lines[rows.names(opened[0]).any(axis=1)][0]
        raise InputError(f"{sheet.place(line)} has a quote that is not closed.")


def _repeats_header(rows: Rows) -> Array:
    """Files that were joined repeat their header."""
    header = {role: rows.top.names[at] for role, at in rows.places.items()}
    same = rows.names(header["source"])[:, 0] & rows.names(header["target"])[:, 1]
    if "type" in rows.others:
        same &= rows.has("type", header["type"].lower())
    # In a network of words, source and target are nodes, and have other links too.
    elsewhere = (rows.names(header["source"]) | rows.names(header["target"]))[~same]
    return same & ~elsewhere.any()


def _joined(pieces: list[Any]) -> Array | None:
    """The blocks' numbers, if every block has them. Empties the list, to free its memory."""
    whole = np.concatenate(pieces) if pieces and all(each is not None for each in pieces) else None
    pieces.clear()
    return whole


def _plain_numbers(block: Block, column: int) -> Array | None:
    """A column as programs write it, or None if any cell needs a closer look."""
    spans = block.spans([column])
    codes: Any = slice(None)
    if spans.lengths.max(initial=0) <= WORD:  # short numbers repeat
        codes, spans = spans.factorize()
    texts = spans.texts(block.sheet)
    try:
        numbers = np.array([text or "nan" for text in texts] if "" in texts else texts, float)
    except ValueError:
        return None
    fine = np.isfinite(numbers) & (numbers >= 0)
    if np.sum(~fine) > texts.count("") or "_" in "".join(texts):
        return None
    return numbers[codes]


def _written_numbers(rows: Rows, used: Array, decimal: str | None) -> Array:
    """The weights as people write them, with an error that names the line of a bad one."""
    cells, coded = rows.top.cells, Codes(rows.top.cells.sheet)
    for block in cells.blocks():
        coded.add(block.spans([rows.places["weight"]]))
    codes, texts = coded.whole()
    distinct, first = np.unique(codes[used], return_index=True)
    column = pd.Series([texts[at] for at in distinct], rows.lines[used][first], object)
    likely = cells.likely_mark(column)
    values = to_numbers(
        column, cells.sheet.place, decimal, likely=likely, signed=False, cure=IGNORE_WEIGHTS
    )
    if not (marks := column[values.isna() & (column != "")]).empty:
        raise unreadable(cells.sheet.place(marks.index[0]), marks.iloc[0], ".", IGNORE_WEIGHTS)
    numbers = np.full(len(texts), np.nan)
    numbers[distinct] = values
    return numbers[codes]
