"""GML. networkx takes 5e-05 for 5, and refuses keys such as _pos and repeated links."""

import html
import re
from typing import Any

from nxtrade.errors import InputError, LimitError
from nxtrade.io.graphs.listing import Choices, Link, Listing
from nxtrade.io.text.sources import Sheet

_TOKEN = re.compile(r'#.*|"[^"]*"?|[\[\]]|[^\s\[\]"]+')
_KEY = re.compile(r"[^\W\d][\w.-]*")
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_ENTITY = re.compile(r"&#?\w{1,10};")
_DEEPEST = 100
_FALSE = 0, "0", "false"

Pairs = list[tuple[str, Any]]  # a value is a number, a text or more pairs


def read_gml(sheet: Sheet, choices: Choices) -> Listing:
    """Nodes are named by their label, else their name, else their id."""
    pairs = _parse(sheet.content(), sheet)
    graphs = [value for key, value in pairs if key == "graph" and isinstance(value, list)]
    if not graphs:
        raise InputError(f"{sheet.name} is not valid GML: it has no graph [ ... ].")
    names = [str(dict(graph).get("name", dict(graph).get("label", ""))) for graph in graphs]
    graph = graphs[choices.parts(sheet.name, "graph", names)[0]]
    directed = dict(graph).get("directed", 0) not in _FALSE
    nodes: dict[Any, dict[str, Any]] = {}
    links = []
    for key, value in graph:
        if key not in ("node", "edge"):
            continue
        data = _attributes(value) if isinstance(value, list) else {}
        ids = [data.pop(name, None) for name in (["id"] if key == "node" else ["source", "target"])]
        if not all(isinstance(each, int | float | str) for each in ids):
            needs = "a node has no id" if key == "node" else "an edge lacks its source or target"
            raise InputError(f"{sheet.name} is not valid GML: {needs}.")
        if key == "edge":
            is_arc = data.pop("directed", directed) not in _FALSE  # Gephi marks single edges
            links.append(Link(ids[0], ids[1], data, is_arc))
        elif nodes.setdefault(ids[0], data) is not data:
            raise InputError(f"{sheet.name} is not valid GML: two nodes have the id {ids[0]!r}.")
    listing = Listing.of_links(sheet.name, nodes, links, directed, choices.weight)
    listing.relabel_by("label", "name")
    return listing


def unescape_entities(text: str) -> str:
    """Text with the characters for &#34; and &amp;. A bare & stays, as in R&D."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    number = entity[0][2:-1]
    if entity[0][1] == "#" and number.isdecimal() and 0 < int(number) < 160:
        return chr(int(number))  # HTML would drop or replace control characters
    return html.unescape(entity[0])


def _parse(text: str, sheet: Sheet) -> Pairs:
    open_lists: list[Pairs] = [[]]
    key = None
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token[0] == "#":
            continue
        if key is None and token == "]" and len(open_lists) > 1:
            open_lists.pop()
        elif key is None and _KEY.fullmatch(token):
            key = token
        elif key is None or token == "]":
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(
                f"{sheet.place(line)} is not valid GML: {token[:30]!r} is out of place."
            )
        else:
            value = [] if token == "[" else _value(token)
            open_lists[-1].append((key, value))
            key = None
            if token == "[":
                open_lists.append(value)
                if len(open_lists) > _DEEPEST:
                    raise LimitError(f"{sheet.name} nests over {_DEEPEST} lists deep, the limit.")
    if key is not None or len(open_lists) > 1:
        raise InputError(f"{sheet.name} ends in the middle of its GML. Is the file cut off?")
    return open_lists[0]


def _value(token: str) -> Any:
    if token[0] == '"':
        return unescape_entities(token[1:-1])
    if _INTEGER.fullmatch(token):
        return int(token)
    try:
        return float(token)
    except ValueError:
        return token


def _attributes(pairs: Pairs) -> dict[str, Any]:
    """A key that comes several times has a list of values."""
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(_attributes(value) if isinstance(value, list) else value)
    return {key: each[0] if len(each) == 1 else each for key, each in values.items()}
