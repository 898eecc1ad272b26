"""The top of a table of links: its delimiter and its header."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.cells import Cells
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.text.asking import ask, option
from nxtrade.io.text.columns import key, roles_in
from nxtrade.io.text.numbers import MISSING, is_number
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import DELIMITERS, HEAD, delimiter_of, head, is_content, split

_ENDS = """from/to source/target src/dst src/dest src/tgt src/trg src/target source/dest
    source/destination origin/destination origin/dest orig/dest exporter/importer isoo/isod
    fromnode/tonode fromnodeid/tonodeid fromid/toid sourceid/targetid sourcenode/targetnode
    tail/head sender/receiver sender/recipient caller/callee tf/target tf/targetgene tf/gene
    regulator/target regulator/targetgene regulator/gene citing/cited parent/child prey/predator
    pre/post follower/followee follower/followed seller/buyer supplier/customer supplier/buyer
    lender/borrower ego/alter"""
ROLES = {
    "source/target": "|".join(_ENDS.split()) + " start/end",
    "weight": "weight|weights w|value|count|strength|flow|trade|amount",
}
_END_WORDS = set(re.findall(r"\w+", ROLES["source/target"]))
NO_ENDS = {"", "id", "index", "year", "date", "time", "timestamp", "type", "sign"}
_NUMBERED = re.compile(r"([a-z]{2,}|[vx])[1a] \1[2b]|u v|i j")  # node1 and node2, or R's V1 and V2
_FIRST_BYTES = 2**16


@dataclass(frozen=True)
class Top:
    """The first rows of a sheet. Once a header is taken, `cells` and `rows` start below it."""

    cells: Cells
    rows: dict[int, list[str]]
    comments: dict[int, str]
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, sheet: Sheet, choices: Choices) -> Self:
        """Find the delimiter, and split the first rows."""
        lines = head(sheet)
        first_line = 2 if re.match(r'"?sep=.', lines[0]) else 1  # Excel's own first line
        links = [text for text in lines if is_content(text) or text.startswith(('"#', '"%', "!"))]
        ends_in_dict = all(text.endswith("}") for text in links)
        delimiter = "," if sheet.typed else _delimiter(links or lines)
        cells = Cells(sheet, delimiter, choices.comments is not False, first_line, ends_in_dict)
        rows: dict[int, list[str]] = {}
        comments: dict[int, str] = {}
        for block in cells.blocks(_FIRST_BYTES):
            rows |= block.rows(HEAD - len(rows))
            comments |= block.comments
            if len(rows) >= HEAD:
                break
        if not rows:
            cure = f" If names start with # or %, add {option(comments=False)}." if comments else ""
            raise InputError(f"{sheet.name} lists no links.{cure}")
        return cls(cells, rows, comments)

    @property
    def name(self) -> str:
        return self.cells.sheet.name

    @property
    def width(self) -> int:
        return len(self.names) or max(map(len, self.rows.values()), default=0)

    def column(self, at: int) -> list[str]:
        return [row[at] for row in self.rows.values() if at < len(row) and row[at]]

    def is_numeric(self, at: int) -> bool:
        """Whether most of a column is numbers. Reading it will name the line of a bad one."""
        cells = [text for text in self.column(at) if text.lower() not in MISSING]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def under(self, line: int) -> Self:
        """This table with the header in `line`, and without any title above it."""
        names = self.rows[line]
        below = {number: row for number, row in self.rows.items() if number > line}
        labels = {row[0] for row in below.values()}
        one_wider = all(len(row) == len(names) + 1 for row in below.values())
        if below and one_wider and len(labels) == len(below):
            names = ["", *names]  # R gives the rows' labels no header
        cells = replace(self.cells, first_line=line + 1 + "".join(names).count("\n"))
        return replace(self, cells=cells, rows=below, names=tuple(names))

    def split_comment(self, text: str) -> list[str]:
        """The cells of a comment, were it a row."""
        if self.cells.delimiter == " ":
            return text.replace(",", " ").split()
        return split(text, self.cells.delimiter)


def are_numbers(texts: Iterable[str]) -> bool:
    """Whether there are numbers, and nothing else but marks for a missing one."""
    given = {text for text in texts if text.lower() not in MISSING}
    return bool(given) and all(map(is_number, given))


def with_named_header(top: Top, choices: Choices) -> Top | None:
    """The table under a header that names both ends, in words that we know or the user gave."""
    if choices.header is False:
        return None
    asked = {role: name for role, name in named_columns(choices).items() if not str(name).isdigit()}

    def names_ends(names: list[str]) -> bool:
        if not asked and _END_WORDS.isdisjoint(map(key, names)):  # most rows, and quickly
            return False
        found = roles_in(names, ROLES, asked)
        return bool(found) if asked else {"source", "target"} <= found

    for line, row in top.rows.items():
        if names_ends(row):
            above = [each for number, each in top.rows.items() if number < line]
            if not (choices.header or asked) and any(len(each) == len(row) for each in above):
                raise header_or_link(top.cells.sheet, line, row)
            return top.under(line)
    first = next(iter(top.rows))
    for line in sorted((line for line in top.comments if line < first), reverse=True):
        text = top.comments[line].lstrip("#% \t")
        for names in top.split_comment(text), text.split():
            # The last name may say that a third column holds times, and not weights.
            if len(names) == top.width > 1 and (
                names_ends(names) or (top.width == 3 and key(names[2]) in NO_ENDS)
            ):
                return replace(top, names=tuple(names))
    return None


def with_evident_header(top: Top, choices: Choices) -> Top:
    """The table under a header of unknown words, if it stands above numbers or the user says so."""
    if choices.header is False:
        return top
    line = next((line for line, row in top.rows.items() if len(row) > 1), next(iter(top.rows)))
    below, row = top.under(line), top.rows[line]
    if choices.header:
        return below
    if not below.names[0]:
        return below if has_row_numbers(below, row) else top
    nodes = {*below.column(0), *below.column(1)}
    if not below.rows or not nodes.isdisjoint(row[:2]):
        return top
    if row[:2] == ["0", "1"] and not any(map(is_number, nodes)):  # pandas numbers its columns
        return below
    words = [
        at for at, name in enumerate(row) if name.lower() not in MISSING and not is_number(name)
    ]
    if words[:2] == [0, 1] and any(are_numbers(below.column(at)) for at in words):
        return below
    stem = key(row[0])[:-1]
    if numbered_pair(row) and not (stem and any(key(node).startswith(stem) for node in nodes)):
        return below if stem or all(len(node) > 1 for node in nodes) else top
    return top


def header_or_link(sheet: Sheet, line: int, row: list[str]) -> InputError:
    """The question about a line that could be either."""
    return ask(
        f"{sheet.place(line)} ({some(cell[:30] for cell in row)}) could be a header or a link.",
        {"a header": {"header": True}, "a link": {"header": False}},
    )


def named_columns(choices: Choices) -> dict[str, str | int]:
    """The columns that the user named, by role."""
    named = dict(choices.columns or {})
    if choices.weight is not None and choices.weight != "weight":
        named["weight"] = choices.weight
    return named


def numbered_pair(names: Iterable[str]) -> tuple[int, int] | None:
    """The places of two names such as node1 and node2."""
    keys = list(map(key, names))[:20]
    pairs = combinations(range(len(keys)), 2)
    return next(((a, b) for a, b in pairs if _NUMBERED.fullmatch(f"{keys[a]} {keys[b]}")), None)


def has_row_numbers(top: Top, header: list[str]) -> bool:
    """Whether the first column numbers the rows, as R and pandas write it."""
    numbers = top.column(0)
    if not (numbers and all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(top.rows)):
        return False
    return not header or not header[0] or (numbers[0] == "1" and not any(map(is_number, header)))


def _delimiter(lines: list[str]) -> str:
    links = [text.partition("{'")[0] for text in lines]
    for delimiter in DELIMITERS:  # a header settles it, whatever marks the names below it hold
        if len(_END_WORDS.intersection(map(key, split(links[0], delimiter)))) > 1:
            return delimiter
    delimiter = delimiter_of(links, otherwise=" ")
    spaced = [text.split() for text in links if "," in text]
    if delimiter == "," and all(
        len(words) == 3 and "," not in words[0] + words[1] and is_number(words[2])
        for words in spaced
    ):
        return " "  # the commas are decimal marks
    if delimiter == "\t" and all(is_number(word) for text in links for word in text.split()):
        return " "  # numbers are often lined up with both
    return delimiter
