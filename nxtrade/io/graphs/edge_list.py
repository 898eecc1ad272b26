"""Edge lists: a link a line, with or without a header, comments and weights."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from itertools import chain
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.flows.layouts import Columns
from nxtrade.io.graphs.columns import (
    NAMES,
    Rows,
    check_is_links,
    check_targets,
    column,
    find_places,
    names_ends,
    take_header,
)
from nxtrade.io.graphs.listing import IGNORE_WEIGHTS, Listing
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.numbers import is_number, to_numbers, unreadable
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import HEAD, delimiter_of, is_content, split

_UNDIRECTED = r"(?mi)^(# *undirected|% *sym|%%MatrixMarket.* symmetric)\b"
_WHOLE = r"(0|-?[1-9][0-9]{0,17})(\.0+)?|[0-9](\.[0-9]+)?[eE]\+0[0-9]"


def read_edge_list(
    sheet: Sheet, weight: str | None, columns: Columns | None, header: bool | None, decimal: Any
) -> Listing:
    named = dict(columns or {}) | ({} if weight in ("weight", None) else {"weight": weight})
    for role in named.keys() - NAMES.keys():
        raise UnknownNameError.among(NAMES, role, "column role in an edge list named")
    rows, comments, delimiter = _rows(sheet)
    if comments.get(1, "").startswith("%%MatrixMarket") and rows:
        del rows[next(iter(rows))]  # the size of the matrix
    names, notes = take_header(rows, named, header)
    if not rows:
        raise InputError(f"{sheet.name} lists no links.")
    if not (named or names_ends(names, [])):
        check_is_links(sheet, names)
    places = find_places(sheet, rows, names, named, weighted=weight is not None)
    texts = _ends(sheet, rows, places["source"], places["target"], names, bool(columns))
    if not (named or names_ends(names, [])):
        check_targets(sheet, texts)
    labels, remarks = _labels(dict.fromkeys(chain.from_iterable(texts)))
    ends = [(labels[source], labels[target]) for source, target in texts]
    notes += remarks

    data: list[dict[str, Any]] = [{}] * len(ends)
    if (at := places.get("weight")) is not None:
        values = _weights(sheet, rows, at, decimal, delimiter)
        data = [{} if pd.isna(value) else {"weight": value} for value in values.tolist()]
        blanks = sum(not each for each in data)
        notes.append(f"Took column {names[at] if names else at + 1} as the weight.")
        notes += [f"Links without one ({blanks:,}) weigh 1."] * (0 < blanks < len(data))
    elif weight and (
        unused := [n for at, n in enumerate(names) if n and at not in places.values()]
    ):
        notes.append(f"Left out {some(unused)}. For weights, add --columns weight=NAME.")
    first = next(iter(rows))
    if late := [line for line, text in comments.items() if line > first and text[1:2].strip()]:
        notes.append(f"Took {count(len(late), 'line')} among the links for comments: {some(late)}.")

    kinds = [cell.lower() for cell in column(rows, names, "type")]  # as Gephi writes
    undirected = set(kinds) == {"undirected"} or re.search(
        _UNDIRECTED, "\n".join(comments.values())
    )
    nodes: dict[Any, Any] = {node: {} for node in labels.values()}
    links = [(*pair, each) for pair, each in zip(ends, data, strict=True)]
    if not undirected and len(kinds) == len(links):
        pairs = zip(kinds, links, strict=True)
        links += [(v, u, each) for kind, (u, v, each) in pairs if kind == "undirected"]
    return Listing(sheet.name, "edge list", nodes, links, not undirected, bool(undirected), notes)


def _weights(sheet: Sheet, rows: Rows, at: int, decimal: str | None, delimiter: str) -> pd.Series:
    texts = pd.Series({line: "".join(cells[at : at + 1]) for line, cells in rows.items()})
    # Only a spreadsheet writes 1.234 for a thousand and more.
    likely = None if delimiter == ";" or texts.str.contains(",").any() else "."
    values = to_numbers(
        texts, sheet.place, decimal, likely=likely, signed=False, cure=IGNORE_WEIGHTS
    )
    for line, text in texts[values.isna() & (texts != "")].items():
        raise unreadable(sheet.place(line), text, ".", IGNORE_WEIGHTS)
    return values


def _labels(texts: Collection[str]) -> tuple[Mapping[str, Any], list[str]]:
    """Integers if all are written as such, even as numpy's 1.0e+00, and otherwise text."""
    if all(re.fullmatch(_WHOLE, text) and Decimal(text) % 1 == 0 for text in texts):
        return {text: int(Decimal(text)) for text in texts}, []
    return one_spelling(texts, countries=False)


def _rows(sheet: Sheet) -> tuple[Rows, dict[int, str], str]:
    """The cells of each line, the comments, and the delimiter."""
    lines = dict(enumerate(sheet.path.read_text(encoding="utf-8").split("\n"), 1))
    # networkx writes a link's attributes as a dict.
    kept = {line: _without_dict(text) for line, text in lines.items() if _is_link(text)}
    sample = list(kept.values())[:HEAD]
    delimiter = "," if sheet.typed else delimiter_of(sample, otherwise=" ")
    spaced = [text.split() for text in sample if "," in text]
    if spaced and all(len(w) == 3 and "," not in w[0] + w[1] and is_number(w[2]) for w in spaced):
        delimiter = " " if delimiter == "," else delimiter  # the commas are decimal marks
    rows = {line: _cells(text, delimiter) for line, text in kept.items()}
    comments = {line: text for line, text in lines.items() if text.startswith(("#", "%"))}
    return {line: cells for line, cells in rows.items() if cells}, comments, delimiter


def _is_link(text: str) -> bool:
    return is_content(text) or text.startswith(("!", '"#', '"%'))


def _without_dict(text: str) -> str:
    if not text.endswith("}") or not (found := re.search(r"(.)\{('.*)?\}$", text)):
        return text
    weight = re.search(r"'weight': (?:np\.\w+\()?([^,)}]+)", found[0])
    return text[: found.start()] + (found[1] + weight[1] if weight else "")


def _cells(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        text = re.sub(r"\s#\s.*", "", text) if "#" in text else text
        cells = split(" ".join(text.split()), " ") if '"' in text else text.split()
    else:
        cells = split(text, delimiter) if '"' in text else [*map(str.strip, text.split(delimiter))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _ends(
    sheet: Sheet, rows: Rows, source: int, target: int, names: list[str], chosen: bool
) -> list[tuple[str, str]]:
    width = len(names) or max(map(len, list(rows.values())[:HEAD]))
    for line, cells in rows.items():
        if len(cells) <= max(source, target) or not (cells[source] and cells[target]):
            raise InputError(
                f"{sheet.place(line)} ({' '.join(cells)[:60]}) does not name two nodes. "
                "Correct it, or make it a comment with #."
            )
        if len(cells) > width and not chosen:
            raise InputError(
                f"{sheet.place(line)} has more cells than the lines above it. Put quotes around "
                "a name that holds a space or a comma."
            )
    return [(cells[source], cells[target]) for cells in rows.values()]
