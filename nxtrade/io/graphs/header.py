"""Finds the delimiter and the header of a table of links, and the role of each column."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.delimited import TextTable
from nxtrade.io.graphs.parsed import GraphOptions
from nxtrade.io.text.asking import ask, option
from nxtrade.io.text.columns import RECEIVER, SENDER, find_columns, key, roles_in, which_columns
from nxtrade.io.text.countries import are_countries
from nxtrade.io.text.numbers import MISSING, are_numbers, is_number
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import DELIMITERS, HEAD, delimiter_of, head, is_content, split

_ENDS = """from/to source/target src/dst src/dest src/tgt src/trg src/target source/dest
    source/destination origin/destination origin/dest orig/dest exporter/importer isoo/isod
    fromnode/tonode fromnodeid/tonodeid fromid/toid sourceid/targetid sourcenode/targetnode
    tail/head sender/receiver sender/recipient caller/callee tf/target tf/targetgene tf/gene
    regulator/target regulator/targetgene regulator/gene citing/cited parent/child prey/predator
    pre/post follower/followee follower/followed seller/buyer supplier/customer supplier/buyer
    lender/borrower ego/alter supplier/recipient donor/recipient vendor/customer
    creditor/debtor""".split()  # noqa: SIM905
ROLES = {
    "source/target": "|".join(_ENDS) + " start/end",
    "weight": "weight|weights w|value|count|strength|flow|trade|amount",
}
_END_WORDS = set(re.findall(r"\w+", ROLES["source/target"]))
_NO_ENDS = {"", "id", "index", "year", "date", "time", "timestamp", "type", "sign"}
_NUMBERED = re.compile(r"([a-z]{2,}|[vx])[1a] \1[2b]|u v|i j")  # node1 and node2, or R's V1 and V2
_TWO_WAY = re.compile(r"(\w+)(?:1 \1(?:2)|a \1b|12 \1(?:21)|ab \1ba|ij \1ji)")  # flow1 and flow2


def open_table(sheet: Sheet, options: GraphOptions) -> TextTable:
    """The sheet with its delimiter and first rows, before any header is taken."""
    lines = head(sheet)
    first_line = 2 if re.match(r'"?sep=.', lines[0]) else 1  # Excel's own first line
    links = [text for text in lines if is_content(text) or text.startswith(('"#', '"%', "!"))]
    ends_in_dict = all(text.endswith("}") for text in links)
    delimiter = "," if sheet.typed else _delimiter(links or lines)
    table = TextTable(sheet, delimiter, options.comments is not False, first_line, ends_in_dict)
    if not (rows := dict(islice(table.rows(), HEAD))):
        cure = f" If names start with # or %, add {option(comments=False)}."
        raise InputError(f"{sheet.name} lists no links.{cure if table.comments else ''}")
    return replace(table, head=rows)


def with_known_header(table: TextTable, options: GraphOptions) -> TextTable | None:
    """The table under a header that names both ends, in words that we know or the user gave."""
    if options.header is False:
        return None
    asked = {role: name for role, name in options.named_columns.items() if not str(name).isdigit()}

    def names_ends(names: list[str]) -> bool:
        if asked:
            return bool(roles_in(names, ROLES, asked))
        return {"source", "target"} <= roles_in(names, ROLES)

    first, *_ = table.head
    for line, row in table.head.items():
        if names_ends(row) or (line == first and not asked and _compound_ends(row)):
            above = [each for number, each in table.head.items() if number < line]
            if not (options.header or asked) and any(len(each) == len(row) for each in above):
                raise header_or_link(table, line)
            return table.under(line)
    for line in sorted((line for line in table.comments if line < first), reverse=True):
        text = table.comments[line].lstrip("#% \t")
        for names in table.split(text), text.replace(",", " ").split():
            # The last name may say that a third column holds times, and not weights.
            no_weights = len(names) == 3 and key(names[2]) in _NO_ENDS
            is_wide_header = len(names) > 3 and (_numbered_pair(names) or _compound_ends(names))
            if len(names) == table.width > 1 and (
                names_ends(names) or no_weights or is_wide_header
            ):
                return replace(table, names=tuple(names))
    return None


def with_evident_header(table: TextTable, options: GraphOptions) -> TextTable:
    """The table under a header of unknown words, if it stands above numbers or the user says so."""
    if options.header is False:
        return table
    line = first_full_line(table)
    below, row = table.under(line), table.head[line]
    if options.header:
        return below
    if not below.names[0]:
        return below if _has_row_numbers(below, row) else table
    nodes = {*below.sample(0), *below.sample(1)}
    if not below.head or not nodes.isdisjoint(row[:2]):
        return table
    if row[:2] == ["0", "1"] and not any(map(is_number, nodes)):  # pandas numbers its columns
        return below
    words = [at for at, name in enumerate(row) if not (name.lower() in MISSING or is_number(name))]
    if words[:2] == [0, 1] and any(are_numbers(below.sample(at)) for at in words):
        return below
    stem = key(row[0])[:-1]
    if _numbered_pair(row) and not (stem and any(key(node).startswith(stem) for node in nodes)):
        return below if stem or all(len(node) > 1 for node in nodes) else table
    return table


def column_roles(table: TextTable, options: GraphOptions) -> dict[str, int]:
    """The position of the source, the target and any weight."""
    named, names = options.named_columns, table.names or [""] * table.width
    known = {"source/target": f"{ROLES['source/target']} {'|'.join(_compound_ends(names))}"}
    roles = find_columns(names, ROLES | known if options.weight else known, named, table.name)
    if not roles.keys() >= {"source", "target"}:
        roles |= _ends_by_position(table, roles, options)
    if "source" not in named:
        _check_source(table, roles, named)
    if roles["source"] == roles["target"]:
        raise InputError("The source and the target are one column. Name two.")
    if options.weight is None:
        roles.pop("weight", None)
    return roles


def first_full_line(table: TextTable) -> int:
    """The first line that is no title."""
    return next((line for line, row in table.head.items() if len(row) > 1), min(table.head))


def header_or_link(table: TextTable, line: int) -> InputError:
    """The question about a line that could be either."""
    cells = some(cell[:30] for cell in table.head[line])
    return ask(
        f"{table.sheet.place(line)} ({cells}) could be a header or a link.",
        {"a header": {"header": True}, "a link": {"header": False}},
    )


def _ends_by_position(
    table: TextTable, roles: dict[str, int], options: GraphOptions
) -> dict[str, int]:
    """The ends, if the table is narrow or numbers them, as in node1 and node2. Else it asks."""
    free = [at for at in range(max(table.width, 2)) if at not in roles.values()]
    if table.names and table.width > 2:
        free = [at for at in free if key(table.names[at]) not in _NO_ENDS or at == table.width - 1]
        if table.names[0] == "" and not _has_row_numbers(table, []):
            free = []
    missing = [role for role in ("source", "target") if role not in roles]
    if len(free) == len(missing) == 1:
        return {missing[0]: free[0]}
    ends, weight = None, {}
    if len(free) == len(missing):
        ends = free
    elif len(missing) == 2 and (pair := _numbered_pair(table.names)):
        ends = None if _is_dyadic(table, pair) else list(pair)
    elif len(missing) == 2 and len(free) == 3 and not _could_be_sif(table, free):
        first, second, third = (set(table.sample(at)) for at in free)
        is_remark = len(table.sample(free[2])) == len(table.head) and not third & (first | second)
        is_remark = is_remark and not any(map(is_number, third))  # such as "inhibits"
        if table.is_numeric(free[2]):
            ends, weight = free[:2], {} if table.names else {"weight": free[2]}
        elif (is_remark or not options.weight) and len(first & second) > len(first & third):
            ends = free[:2]
    if ends is None:
        raise _which_columns(table, options)
    first_name, second_name = (key(table.title(at)) for at in ends)
    if RECEIVER.match(first_name) or SENDER.match(second_name):
        ends.reverse()
    return weight | dict(zip(missing, ends, strict=True))


def _which_columns(table: TextTable, options: GraphOptions) -> InputError:
    """The question about an unknown table, with the formats of graphs that it could be in."""
    rows, formats = list(table.head.values()), dict[str, Any]()
    is_ragged = not table.names and len(set(map(len, rows))) > 1
    has_relations = not table.is_numeric(1) or set(table.sample(1)) <= {"1", "-1"}
    is_sif_shaped = is_ragged or (table.width == 3 and not table.names)
    if is_sif_shaped and has_relations and _could_be_sif(table, [0, 1, 2]):
        formats["a node, a kind of link and its targets (SIF)"] = {"format": "sif"}
    elif is_ragged:
        formats["a node and its neighbours in each line"] = {"format": "adjlist"}
    if table.width > 2 and all(map(table.is_numeric, range(1, table.width))):
        formats["a table of two kinds of node"] = {"format": "matrix", "two_mode": True}
    names = table.names or [""] * table.width
    return which_columns(table.name, names, rows, options.named_columns, formats=formats)


def _check_source(table: TextTable, roles: dict[str, int], named: dict[str, Any]) -> None:
    """Ask if a column called source may name databases, as it does in gene, target, source."""
    source, target = roles["source"], roles["target"]
    targets = set(table.sample(target))
    if not table.names or key(table.names[source]) != "source" or targets & {*table.sample(source)}:
        return
    for at, name in enumerate(table.names[:target]):
        if at in roles.values() or key(name) in _NO_ENDS | {"label"} or table.is_numeric(at):
            continue
        labels = set(table.sample(at))
        if target < source or 2 * len(labels & targets) > len(labels):
            raise ask(
                f"In {table.name}, the column source could hold nodes, or where links are from.",
                {
                    f"links from {table.names[each]}": {
                        "columns": named | {"source": each + 1, "target": target + 1}
                    }
                    for each in (at, source)
                },
            )


def _compound_ends(names: Sequence[str]) -> list[str]:
    """Headers that differ only in words for the ends, as "prerootid/postrootid"."""
    keys = set(map(key, names))
    return [
        f"{name}/{other}"
        for source, target in (ends.split("/") for ends in _ENDS)
        for name in sorted(keys)
        if name.startswith(source) or name.endswith(source)
        if (other := name.replace(source, target, 1)) in keys
    ]


def _numbered_pair(names: Iterable[str]) -> tuple[int, int] | None:
    """The positions of two names such as node1 and node2."""
    keys = list(map(key, names))[:20]
    pairs = combinations(range(len(keys)), 2)
    return next(((a, b) for a, b in pairs if _NUMBERED.fullmatch(f"{keys[a]} {keys[b]}")), None)


def _is_dyadic(table: TextTable, ends: tuple[int, int]) -> bool:
    """Whether a row may hold a figure for each direction, so that its order of ends is none."""
    others = [at for at in range(min(table.width, 40)) if at not in ends]
    figures = [key(table.names[at]) for at in others if table.is_numeric(at)]
    labels = {text for at in ends for text in table.sample(at) if text[2:] and not text.isdigit()}
    of_countries = "year" in figures or (len(labels) > 2 and are_countries(labels))
    in_pairs = any(_TWO_WAY.fullmatch(f"{a} {b}") for a, b in combinations(figures, 2))
    return in_pairs or (of_countries and len(set(figures) - _NO_ENDS) > 1)


def _could_be_sif(table: TextTable, columns: list[int]) -> bool:
    """Whether the middle column could hold kinds of link between the other two."""
    first, middle, last = (set(table.sample(at)) for at in columns)
    numeric = list(map(table.is_numeric, columns))
    joins_numbers = numeric[0] and not numeric[1] and bool(first & last)
    return middle.isdisjoint(first | last) and (joins_numbers or not numeric[2])


def _has_row_numbers(table: TextTable, header: list[str]) -> bool:
    """Whether the first column numbers the rows, as R and pandas write it."""
    numbers = table.sample(0)
    if not (all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(table.head) > 0):
        return False
    return not header or not header[0] or (numbers[0] == "1" and not any(map(is_number, header)))


def _delimiter(lines: list[str]) -> str:
    for delimiter in DELIMITERS:  # a header settles it, whatever marks the names below it hold
        if len(_END_WORDS.intersection(map(key, split(lines[0], delimiter)))) > 1:
            return delimiter
    links = [re.sub(r'(?<!\w)"[^"]*"', "x", text.partition("{'")[0]) for text in lines]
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
