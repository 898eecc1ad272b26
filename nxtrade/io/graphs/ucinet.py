"""UCINET's DL language: full and half matrices, edge lists and node lists, of one or two modes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np
from scipy import sparse

from nxtrade.errors import InputError
from nxtrade.io.graphs.matrices import from_matrix
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph, declared_nodes, labels_of
from nxtrade.io.text.files import reading
from nxtrade.io.text.numbers import parse
from nxtrade.io.text.sources import Sheet

_WORD = re.compile(r'"[^"\n]*"|[^\s,]+')
_HEADER_WORD = re.compile(r'"[^"\n]*"|[^\s,=]+')
_PHRASE = re.compile(
    r'"[^"\n]*"|\b(?:(?P<size>n[rcm]?)(?:\s*=\s*|[ ,]+(?=[0-9]+\b))(?P<number>[0-9]{1,18})'
    r"|(?P<setting>format|diagonal)\b[\s=:]*(?P<value>\w+)"
    r"|(?:(?P<owner>row|col|column|matrix|level)\s+)?labels\s*(?P<how>embedded\b:?|:))",
    re.IGNORECASE,
)
_SHORT = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "edgelist": "edgelist1"}
_SHORT |= {"el1": "edgelist1", "el2": "edgelist2", "nl1": "nodelist1", "nl2": "nodelist2"}
_SHORT |= {"nodelist": "nodelist1", "full": "fullmatrix"}
_MATRICES = "fullmatrix", "upperhalf", "lowerhalf"
_LISTS = "edgelist1", "edgelist2", "nodelist1", "nodelist2"

Entry = tuple[int, int, float]


@dataclass
class _Axis:
    """The rows or the columns, which the data name by number or, if `embedded`, by label."""

    n: int
    embedded: bool = False
    labels: list[str] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)

    def add(self, label: str) -> int:
        if label.upper() not in self.positions:  # UCINET ignores case
            if len(self.labels) == self.n:
                raise ValueError(f"{label[:30]!r} is one label more than the {self.n} declared")
            self.positions[label.upper()] = len(self.labels)
            self.labels.append(label)
        return self.positions[label.upper()]

    def position(self, word: str) -> int:
        if self.embedded:
            return self.add(word)
        if not (word.isdecimal() and 1 <= int(word) <= self.n):
            raise ValueError(f"{word[:30]!r} is not a node's number, from 1 to {self.n}")
        return int(word) - 1

    def nodes(self) -> list:
        labels = labels_of(self.labels)[0]
        if len(taken := set(labels)) < len(labels):
            raise ValueError("two nodes have one label")
        numbers = (number for number in count(len(labels) + 1) if number not in taken)
        return [*labels, *islice(numbers, self.n - len(labels))]


def read_dl(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """A file with several matrices asks for one."""
    with reading(sheet.name, "UCINET DL"):
        return _read(sheet.content(), sheet.name, options)


def _read(text: str, name: str, options: GraphOptions) -> ParsedGraph:
    header, *data = re.split(r"(?i)\bdata\s*:", text, maxsplit=1)
    if not data:
        raise ValueError("it has no line data:")
    sizes, settings, labels, embedded = _header(header)
    layout = settings.get("format", "fullmatrix")
    if (layout := _SHORT.get(layout, layout)) not in _MATRICES + _LISTS:
        raise InputError(f"{name} is DL in the format {layout}. Export it as a full matrix.")
    shape = [declared_nodes(name, sizes.get(each, sizes.get("n", 0))) for each in ("nr", "nc")]
    if not all(shape):
        raise ValueError("it does not give n, or nr and nc")
    rows, columns = _Axis(shape[0], "row" in embedded), _Axis(shape[1], "col" in embedded)
    if layout in _LISTS and layout.endswith("1") and rows.n == columns.n:
        columns = rows
    for axis, owner in (rows, "row"), (columns, "col"):
        if len({axis.add(label) for label in labels.get(owner, [])}) < len(labels.get(owner, [])):
            raise ValueError("two nodes have one label")
    if layout in _LISTS:
        pieces = re.split(r"(?m)^ ?[!|][ \t]*$", data[0])
        matrices = [list(_list(piece, layout, rows, columns)) for piece in pieces if piece.strip()]
    else:
        words, diagonal = iter(_words(data[0])), settings.get("diagonal") != "absent"
        n_matrices = min(sizes.get("nm", 1), len(data[0]))
        matrices = [
            list(_matrix(words, layout, diagonal, rows, columns)) for _ in range(n_matrices)
        ]
        if (extra := next(words, None)) is not None:
            raise ValueError(f"it has more values than it declares, from {extra[:30]!r} on")
    titles = labels.get("mat", labels.get("lev", [])) + [""] * len(matrices)
    chosen = options.parts(name, "relation", titles[: len(matrices)], merge=True)
    table = np.array([entry for at in chosen for entry in matrices[at]]).reshape(-1, 3)
    sources, targets = table[:, :2].T.astype(np.int32)
    labelled = bool(rows.labels and columns.labels)
    same_labels = labelled and rows.positions.keys() == columns.positions.keys()
    if (two_mode := options.two_mode) is None:
        # With nr and nc the modes differ, unless the labels or the format say otherwise.
        one_mode = "n" in sizes or columns is rows or layout.endswith("half")
        two_mode = layout.endswith("2") or not (same_labels if labelled else one_mode)
    if two_mode or rows.n != columns.n:
        matrix = sparse.coo_array((table[:, 2], (sources, targets)), (rows.n, columns.n))
        return from_matrix(name, matrix, rows.nodes(), columns.nodes(), options)
    if same_labels:  # but maybe in another order
        order = [rows.positions[label] for label in columns.positions]
        targets = np.array([*order, *range(len(order), rows.n)])[targets]
    matrix = sparse.coo_array((table[:, 2], (sources, targets)), (rows.n, rows.n))
    if layout.endswith("half"):
        matrix = matrix + matrix.T
    return from_matrix(name, matrix, (rows if rows.labels else columns).nodes(), None, options)


def _header(text: str) -> tuple[dict[str, int], dict[str, str], dict[str, list[str]], set[str]]:
    """The sizes, the settings, the lists of labels, and whose labels stand among the data."""
    sizes, settings, labels, embedded = {}, {}, dict[str, list[str]](), set[str]()
    phrases = [found for found in _PHRASE.finditer(text) if found.lastgroup]
    for found, stop in zip(phrases, [*(each.start() for each in phrases[1:]), None], strict=False):
        if found["size"]:
            sizes[found["size"].lower()] = int(found["number"])
        elif found["setting"]:
            settings[found["setting"].lower()] = found["value"].lower()
        else:
            owners = [found["owner"][:3].lower()] if found["owner"] else ["row", "col"]
            if found["how"] == ":":
                labels |= dict.fromkeys(owners, _words(text[found.end() : stop], _HEADER_WORD))
            else:
                embedded.update(owners)
    return sizes, settings, labels, embedded


def _matrix(
    words: Iterator[str], layout: str, diagonal: bool, rows: _Axis, columns: _Axis
) -> Iterator[Entry]:
    def take(n: int) -> list[str]:
        if len(taken := list(islice(words, n))) < n:
            raise ValueError("it ends in the middle of its matrix, and may be cut off")
        return taken

    across = list(map(columns.add, take(columns.n))) if columns.embedded else range(columns.n)
    for row in range(rows.n):
        source = rows.add(*take(1)) if rows.embedded else row
        first = row if layout == "upperhalf" else 0
        stop = row + 1 if layout == "lowerhalf" else columns.n
        filled = [at for at in range(first, min(stop, columns.n)) if diagonal or at != row]
        for at, word in zip(filled, take(len(filled)), strict=True):
            if word != "0":
                yield source, across[at], _number(word)


def _list(text: str, layout: str, rows: _Axis, columns: _Axis) -> Iterator[Entry]:
    for words in filter(None, map(_words, text.split("\n"))):
        source = rows.position(words[0])
        if layout.startswith("nodelist"):
            yield from ((source, columns.position(word), 1.0) for word in words[1:])
        elif len(words) > 3:
            raise ValueError(f"the link {' '.join(words)[:60]!r} has over two nodes and a value")
        elif len(words) > 1:
            yield source, columns.position(words[1]), _number(words[2]) if words[2:] else 1.0


def _words(text: str, word: re.Pattern[str] = _WORD) -> list[str]:
    return [each.strip('"') for each in word.findall(text)]


def _number(word: str) -> float:
    if (value := parse(word, ".")) is None:
        raise ValueError(f"the value {word[:30]!r} is not a number")
    return value
