"""GraphML and GEXF. networkx loses nested nodes and defaults, and refuses mixed directions."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from nxtrade.errors import InputError
from nxtrade.io.graphs.listing import Choices, Link, Listing, labels_of, weight_names
from nxtrade.io.text.files import reading
from nxtrade.io.text.sources import Sheet

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Any] = dict.fromkeys(["int", "integer", "long"], int)
_TYPES |= {"float": float, "double": float, "boolean": lambda text: _TRUTH[text.strip().lower()]}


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


def read_graphml(sheet: Sheet, choices: Choices) -> Listing:
    """The nodes and links of nested graphs count as the outer graph's."""
    root, graph = _graph(sheet, "GraphML", choices)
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
    listing = Listing.of_links(sheet.name, nodes, links, directed, choices.weight)
    if _are_stand_ins(nodes):
        listing.relabel_by("name", "label", "Label")
    return listing


def read_gexf(sheet: Sheet, choices: Choices) -> Listing:
    """A graph that changes over time is read with all the links that it ever has."""
    _, graph = _graph(sheet, "GEXF", choices)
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
        if element.tag == "edge" and any(
            titles.count(name) > 1 for name in weight_names(choices.weight)
        ):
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
    listing = Listing.of_links(sheet.name, nodes, links, default == "directed", choices.weight)
    if listing.weights is not None and choices.weight == "weight":
        listing.weights[np.isnan(listing.weights)] = 1  # GEXF's default, which Gephi leaves out
    if _are_stand_ins(nodes):
        listing.relabel_by("label")
    if len(set(labels := labels_of(list(map(str, listing.nodes)))[0])) == len(labels):
        listing.nodes = labels
    if graph.get("mode") == "dynamic":
        listing.notes.append("The graph changes over time. Took every link that it ever has.")
    return listing


def _graph(sheet: Sheet, kind: str, choices: Choices) -> tuple[Element, Element]:
    """The document, without namespaces, and the chosen graph in it."""
    with reading(sheet.name, kind):
        # The text is decoded already, whatever its first line declares.
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", sheet.path.read_text(encoding="utf-8"))
        root = ElementTree.fromstring(text)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != kind.lower() or not (graphs := root.findall("graph")):
        raise InputError(f"{sheet.name} is not {kind}: it has no <graph> within <{kind.lower()}>.")
    (chosen,) = choices.parts(sheet.name, "graph", [graph.get("id", "") for graph in graphs])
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


def _link(edge: Element, data: dict[str, Any], is_arc: bool, nodes: dict, sheet: Sheet) -> Link:
    source, target = _needed(edge, "source", sheet), _needed(edge, "target", sheet)
    for end in source, target:
        nodes.setdefault(end, {})
    return Link(source, target, data, is_arc)


def _needed(element: Element, attribute: str, sheet: Sheet) -> str:
    if (value := element.get(attribute)) is None:
        raise InputError(f"{sheet.name} has <{element.tag}> without {attribute}. Add it.")
    return value


def _are_stand_ins(ids: Iterable[str]) -> bool:
    """Whether the nodes are only numbered, so that their names are in an attribute."""
    return all(re.fullmatch(r"[nv-]?[0-9]+(::n[0-9]+)*", each) for each in ids)
