"""GraphML, GEXF, GML and LEDA: the formats that list nodes and links with their attributes.

networkx's readers lose nested nodes and defaults, refuse mixed directions and repeated links, and
take GML's 5e-05 for 5.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from nxtrade.errors import InputError, LimitError
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph, bad_weight, labels_of
from nxtrade.io.text.files import reading
from nxtrade.io.text.sources import Sheet

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Any] = dict.fromkeys(["int", "integer", "long"], int)
_TYPES |= {"float": float, "double": float, "boolean": lambda text: _TRUTH[text.strip().lower()]}

_TOKEN = re.compile(r'#.*|"[^"]*"?|[\[\]]|[^\s\[\]"]+')
_KEY = re.compile(r"[^\W\d][\w.-]*")
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_ENTITY = re.compile(r"&#?\w{1,10};")
_MAX_DEPTH = 100
_FALSE = 0, "0", "false"


class _Link(NamedTuple):
    """A link with its attributes, and a direction of its own."""

    source: Any
    target: Any
    data: dict[str, Any]
    is_arc: bool


class _Key(NamedTuple):
    """A declared attribute."""

    name: str
    type: str | None
    default: str | None

    def value(self, text: str) -> Any:
        try:
            return _TYPES.get(self.type or "", str)(text)
        except (ValueError, KeyError):
            return text


def read_graphml(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """The nodes and links of nested graphs count as the outer graph's."""
    root, graph = _graph(sheet, "GraphML", options)
    if graph.find(".//hyperedge") is not None:
        raise InputError(f"{sheet.name} has hyperedges. Save it as a two-mode graph.")
    keys: dict[str, dict[str | None, _Key]] = {"node": {}, "edge": {}}
    for key in root.findall("key"):
        name = key.get("attr.name") or key.get("id", "")
        for owner, own in keys.items():
            if key.get("for", "all") in (owner, "all") and "yfiles.type" not in key.attrib:
                own[key.get("id")] = _Key(name, key.get("attr.type"), key.findtext("default"))

    def attributes(element: Element) -> dict[str, Any]:
        given = [(data.get("key"), data.text) for data in element.findall("data") if not len(data)]
        found = _attributes(keys[element.tag], given)
        if label := element.findtext("data/*/NodeLabel") or element.findtext("data/*/EdgeLabel"):
            found.setdefault("label", label)  # as yEd writes it
        return found

    nodes = {_needed(node, "id", sheet): attributes(node) for node in graph.iter("node")}
    links = []
    for inner in graph.iter("graph"):
        by_default = inner.get("edgedefault", graph.get("edgedefault")) == "directed"
        for edge in inner.findall("edge"):
            is_arc = _TRUTH.get(edge.get("directed", "").lower(), by_default)
            links.append(_link(edge, attributes(edge), is_arc, nodes, sheet))
    directed = graph.get("edgedefault") == "directed"
    parsed = _parsed(sheet, nodes, links, directed, options)
    if _are_stand_ins(nodes):
        _relabel(parsed, "name", "label", "Label")
    return parsed


def read_gexf(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """A graph that changes over time is read with all the links that it ever has."""
    _, graph = _graph(sheet, "GEXF", options)
    keys: dict[str, dict[str | None, _Key]] = {"node": {}, "edge": {}}
    for owner, own in keys.items():
        for key in graph.findall(f"attributes[@class='{owner}']/attribute"):
            name = key.get("title") or key.get("id", "")
            name = "weight" if key.get("id") == "weight" else name
            own[key.get("id")] = _Key(name, key.get("type"), key.findtext("default"))

    def attributes(element: Element) -> dict[str, Any]:
        values = element.findall("attvalues/attvalue")
        given = [(each.get("for", each.get("id")), each.get("value")) for each in values]
        titles = [keys["edge"][key].name if key in keys["edge"] else key for key, _ in given]
        if element.tag == "edge" and max(map(titles.count, _weight_names(options.weight))) > 1:
            raise InputError(
                f"{sheet.name} has weights that change over time. Export one period, or ignore "
                "the weights with --unweighted (weight=None in Python)."
            )
        own = {name: element.get(name) for name in ("label", "weight") if name in element.attrib}
        return own | _attributes(keys[element.tag], given)

    nodes = {_needed(node, "id", sheet): attributes(node) for node in graph.iter("node")}
    default = graph.get("defaultedgetype", "undirected")
    links = [
        _link(edge, attributes(edge), edge.get("type", default) == "directed", nodes, sheet)
        for edge in graph.iter("edge")
    ]
    parsed = _parsed(sheet, nodes, links, default == "directed", options)
    if parsed.weights is not None and options.weight == "weight":
        parsed.weights[np.isnan(parsed.weights)] = 1  # GEXF's default, which Gephi leaves out
    if _are_stand_ins(nodes):
        _relabel(parsed, "label")
    if len(set(labels := labels_of(list(map(str, parsed.nodes)))[0])) == len(labels):
        parsed.nodes = labels
    if graph.get("mode") == "dynamic":
        parsed.notes.append("The graph changes over time. Took every link that it ever has.")
    return parsed


def _graph(sheet: Sheet, kind: str, options: GraphOptions) -> tuple[Element, Element]:
    """The document, without namespaces, and the chosen graph in it."""
    with reading(sheet.name, kind):
        # The text is decoded already, whatever its first line declares.
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", sheet.path.read_text(encoding="utf-8"))
        root = ElementTree.fromstring(text)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != kind.lower() or not (graphs := root.findall("graph")):
        raise InputError(f"{sheet.name} is not {kind}: it has no <graph> within <{kind.lower()}>.")
    (chosen,) = options.parts(sheet.name, "graph", [graph.get("id", "") for graph in graphs])
    return root, graphs[chosen]


def _attributes(
    keys: dict[str | None, _Key], given: Iterable[tuple[str | None, str | None]]
) -> dict[str, Any]:
    found = {key.name: key.value(key.default) for key in keys.values() if key.default}
    for name, text in given:
        key = keys.get(name) or _Key(str(name), None, None)
        if text is not None:
            found[key.name] = key.value(text)
    return found


def _link(edge: Element, data: dict[str, Any], is_arc: bool, nodes: dict, sheet: Sheet) -> _Link:
    source, target = _needed(edge, "source", sheet), _needed(edge, "target", sheet)
    for end in source, target:
        nodes.setdefault(end, {})
    return _Link(source, target, data, is_arc)


def _needed(element: Element, attribute: str, sheet: Sheet) -> str:
    if (value := element.get(attribute)) is None:
        raise InputError(f"{sheet.name} has <{element.tag}> without {attribute}. Add it.")
    return value


def _are_stand_ins(ids: Iterable[str]) -> bool:
    """Whether the nodes are only numbered, so that their names are in an attribute."""
    return all(re.fullmatch(r"[nv-]?[0-9]+(::n[0-9]+)*", each) for each in ids)


def read_gml(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """Nodes are named by their label, else their name, else their id."""
    tokens = (found for found in _TOKEN.finditer(sheet.content()) if found[0][0] != "#")
    graphs = [each for each in _all(_gml_list(tokens, sheet), "graph") if isinstance(each, dict)]
    if not graphs:
        raise InputError(f"{sheet.name} is not valid GML: it has no graph [ ... ].")
    names = [str(graph.get("name", graph.get("label", ""))) for graph in graphs]
    graph = graphs[options.parts(sheet.name, "graph", names)[0]]
    directed = (_all(graph, "directed") or [0])[-1] not in _FALSE

    def take(data: Any, key: str) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get(key), int | float | str):
            needs = "a node has no id" if key == "id" else "an edge lacks its source or target"
            raise InputError(f"{sheet.name} is not valid GML: {needs}.")
        return data.pop(key)

    nodes: dict[Any, dict[str, Any]] = {}
    for data in _all(graph, "node"):
        if nodes.setdefault(node := take(data, "id"), data) is not data:
            raise InputError(f"{sheet.name} is not valid GML: two nodes have the id {node!r}.")
    links = []
    for data in _all(graph, "edge"):  # Gephi marks the direction of single edges
        source, target = take(data, "source"), take(data, "target")
        links.append(_Link(source, target, data, data.pop("directed", directed) not in _FALSE))
    parsed = _parsed(sheet, nodes, links, directed, options)
    _relabel(parsed, "label", "name")
    return parsed


def unescape_entities(text: str) -> str:
    """Text with the characters for &#34; and &amp;. A bare & stays, as in R&D."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    number = entity[0][2:-1]
    if entity[0][1] == "#" and number.isdecimal() and 0 < int(number) < 160:
        return chr(int(number))  # HTML would drop or replace control characters
    return html.unescape(entity[0])


def _gml_list(tokens: Iterator[re.Match[str]], sheet: Sheet, depth: int = 0) -> dict[str, Any]:
    """The values up to the closing bracket, by key. A key that comes several times has a list."""
    if depth >= _MAX_DEPTH:
        raise LimitError(f"{sheet.name} nests over {_MAX_DEPTH} lists deep, the limit.")
    values: dict[str, list[Any]] = {}
    while (key := next(tokens, None)) and not (depth and key[0] == "]"):
        if not (token := next(tokens, None)) and _KEY.fullmatch(key[0]):
            break
        if not token or token[0] == "]" or not _KEY.fullmatch(key[0]):
            place = sheet.place(key.string.count("\n", 0, key.start()) + 1)
            raise InputError(f"{place} is not valid GML: {key[0][:30]!r} is out of place.")
        value = _gml_list(tokens, sheet, depth + 1) if token[0] == "[" else _gml_value(token[0])
        values.setdefault(key[0], []).append(value)
    if (key and key[0]) != ("]" if depth else None):
        raise InputError(f"{sheet.name} ends in the middle of its GML. Is the file cut off?")
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def _all(values: dict[str, Any], key: str) -> list[Any]:
    """The values of a key that may come any number of times."""
    return found if isinstance(found := values.get(key, []), list) else [found]


def _gml_value(token: str) -> Any:
    if token[0] == '"':
        return unescape_entities(token[1:-1])
    if _INTEGER.fullmatch(token):
        return int(token)
    try:
        return float(token)
    except ValueError:
        return token


def read_leda(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """networkx would merge nodes that have one label, and lose those that have none."""
    text = sheet.content()
    lines = [line.strip() for line in text.split("\n") if line.strip() and line[0] != "#"]
    with reading(sheet.name, "LEDA"):
        if not lines[3].startswith("-"):  # the old layout is always directed, and does not say so
            lines.insert(3, "-1")
        directed, n = lines[3] == "-1", int(lines[4])
        labels = [line.removeprefix("|{").removesuffix("}|") for line in lines[5 : 5 + n]]
        n_links = int(lines[5 + n])
        links = []
        for line in lines[6 + n : 6 + n + n_links]:
            source, target, _, label = line.split(maxsplit=3)
            data = {"weight": label[2:-2]} if lines[2] in ("int", "float", "double") else {}
            links.append(_Link(int(source), int(target), data, directed))
        if len(links) != n_links:
            raise ValueError(f"it lists {len(links):,} of its {n_links:,} links")
    nodes: dict[int, dict] = {node: {} for node in range(1, len(labels) + 1)}
    parsed = _parsed(sheet, nodes, links, directed, options)
    parsed.relabel(labels)
    return parsed


def _parsed(
    sheet: Sheet, nodes: dict, links: list[_Link], directed: bool, options: GraphOptions
) -> ParsedGraph:
    """From nodes and links with attributes. `directed` holds if there are no links."""
    name, position_of = sheet.name, {node: at for at, node in enumerate(nodes)}
    ends = [end for link in links for end in link[:2]]
    if unknown := [end for end in ends if end not in nodes]:
        raise InputError(f"{name} has a link at the node {unknown[0]!r}, and no such node. Add it.")
    sources, targets = np.array([position_of[end] for end in ends], np.int32).reshape(-1, 2).T
    weights = _weights(name, links, options.weight)
    parsed = ParsedGraph(name, list(nodes), sources, targets, weights, directed)
    parsed.node_data, parsed.link_data = list(nodes.values()), [link.data for link in links]
    if links:
        parsed.set_directions(np.array([link.is_arc for link in links]))
    types = [data.get("type") for data in nodes.values()]  # as igraph marks the sides
    if all(kind in (0, 1) for kind in types) and len(set(types)) == 2:
        sides = np.array(types, int)
        if np.all(sides[sources] != sides[targets]):
            parsed.set_sides(sides.tolist())
    return parsed


def _relabel(parsed: ParsedGraph, *names: str) -> None:
    """Label each node by the first of these attributes that it has."""
    given = (map(data.get, names) for data in parsed.node_data or [])
    parsed.relabel([next((x for x in each if isinstance(x, str | int)), None) for each in given])


def _weight_names(weight: str | None) -> list[str | None]:
    """The attributes that may hold the weights, the best first."""
    return ["weight", "Weight", "value"] if weight == "weight" else [weight]


def _weights(name: str, links: list[_Link], weight: str | None) -> np.ndarray | None:
    """Take the weights out of the links' attributes."""
    present = {attribute for link in links for attribute in link.data}
    attribute = next((each for each in _weight_names(weight) if each in present), None)
    if attribute is None and weight not in ("weight", None):
        raise InputError(f"No link in {name} has the attribute {weight!r}, given as the weight.")
    weights = []
    for source, target, data, _ in links:
        given = data.pop(attribute, np.nan) if attribute else np.nan
        data.pop("weight", None)
        try:
            weights.append(float(given))
        except (TypeError, ValueError, OverflowError):
            raise bad_weight(name, source, target, given) from None
    return np.array(weights) if attribute else None
