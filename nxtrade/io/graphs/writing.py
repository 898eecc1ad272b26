"""A graph as the content of a file, from which `read_graph` gives the same graph."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade.errors import InputError
from nxtrade.io.graphs.parsed import labels_of
from nxtrade.io.output import to_csv
from nxtrade.io.output.tables import NOT_IN_XML
from nxtrade.network import GraphLike, Network
from nxtrade.network.groups import SIDE

# A reader would take these attributes for a name, an end, a direction or a side.
_RESERVED = {"id", "name", "label", "source", "target", "source_side", "directed", "value"}
_NOT_IN_GEXF = "type", "start", "end"  # networkx writes these as GEXF's own
_XML = '<?xml version="1.0" encoding="UTF-8"?>'


def graph_content(G: GraphLike, suffix: str) -> str:
    """The text of a file with one of `GRAPH_SUFFIXES`.

    Every format keeps direction, weights, nodes without links and the sides of a two-mode graph.
    All but Pajek's keep the other attributes of a networkx graph's links. GML has underscores in
    place of the spaces in their names.

    Examples:
        >>> print(graph_content(nx.Graph([("@ann", "bob")]), ".csv"), end="")
        source,target,type
        '@ann,bob,Undirected
    """
    check_choice(suffix.lower(), "format of graph files", GRAPH_SUFFIXES)
    return _WRITERS[suffix.lower()](G)


def graph_table(G: GraphLike) -> pd.DataFrame:
    """A row for each link, with its weight and other attributes, as `links_table` completes it."""
    network = Network.from_graph(G)
    sources, targets = network.arcs()
    once = slice(None) if network.directed else sources < targets
    ends = network.index[sources[once]], network.index[targets[once]]
    table = pd.DataFrame({"source": ends[0], "target": ends[1]})
    if network.weights is not None:
        table["weight"] = network.weights[once]
    if isinstance(G, nx.Graph) and not G.is_multigraph():
        more = pd.DataFrame([_plain(G.edges[pair]) for pair in zip(*ends, strict=True)])
        table = table.join(more.drop(columns="weight", errors="ignore"))
    return links_table(table, network)


def links_table(table: pd.DataFrame, network: Network) -> pd.DataFrame:
    """A table whose first two columns are the ends of links, with what else `network` needs.

    Gephi's column "type" gives the direction, unless a plain list of arcs says all. Under it, a
    node without links is a row without a target. "source_side" gives a two-mode graph's sides.
    """
    _check_names(network)
    _check_reads_back(network, [str(node).strip() for node in network.nodes])
    source, target = table.columns[:2]
    linked = {*table[source].tolist(), *table[target].tolist()}
    alone = [node for node in network.nodes if node not in linked]
    # A link from "source" to "target" would look like a second header.
    if network.directed and not (alone or network.two_mode or source in linked):
        return table
    table = table.astype({source: object, target: object}).reset_index(drop=True)
    if alone:
        n_links = len(table)
        table = table.astype(dict.fromkeys(table.select_dtypes("integer").columns, "Int64"))
        table = table.reindex(range(n_links + len(alone)))
        table[source] = pd.Series([*table[source][:n_links], *alone], dtype=object)
    is_taken = "type" in table.columns.astype(str).str.lower()
    table["direction" if is_taken else "type"] = "Directed" if network.directed else "Undirected"
    if network.two_mode:
        sides = dict(zip(network.nodes, network.sides.tolist(), strict=True))
        table["source_side"] = [sides[node] for node in table[source]]
    return table


def _check_names(network: Network) -> None:
    seen = {""}
    for node in network.nodes:
        if (name := str(node).strip()) in seen or NOT_IN_XML.search(str(node)):
            raise InputError(
                f"A file cannot hold the node {node!r}: its name is empty, has a control "
                "character, or is written as another's is. Rename it."
            )
        seen.add(name)


def _check_reads_back(network: Network, texts: list[str]) -> None:
    """Refuse labels that change on reading, such as " a", or 1.0 beside whole numbers."""
    for node, label in zip(network.nodes, labels_of(texts)[0], strict=True):
        if str(label) != str(node):
            raise InputError(
                f"In this format, the node {node!r} would be read back as {label!r}. Rename it, "
                "or write .gml."
            )


def _check_weights(network: Network) -> None:
    if network.weights is not None and np.isnan(network.weights).any():
        raise InputError("In this format, a link without a weight would weigh 1. Write .graphml.")


def _plain(data: Mapping[Any, Any]) -> dict[str, Any]:
    """The attributes that every format can hold."""
    values = {name: v.item() if isinstance(v, np.generic) else v for name, v in data.items()}
    return {
        name: value
        for name, value in values.items()
        if isinstance(name, str) and name.isprintable() and name.lower() not in _RESERVED
        if isinstance(value, int | float | str) and not NOT_IN_XML.search(str(value))
    }


def _plain_graph(G: GraphLike) -> nx.Graph:
    """The simple graph, with plain attributes, and nodes that are all integers or all text."""
    network = Network.from_graph(G)
    _check_names(network)
    H = network.to_graph()
    H.graph.clear()
    for at, data in enumerate(H.nodes.values()):
        plain = _plain(data) | ({SIDE: int(network.sides[at])} if network.two_mode else {})
        data.clear()
        data.update(plain)
    if isinstance(G, nx.Graph) and not G.is_multigraph():
        for source, target, data in H.edges(data=True):
            data.update(_plain(G.edges[source, target]) | data)
    numbered = all(isinstance(node, int | np.integer) for node in H)
    return nx.relabel_nodes(H, int if numbered else str)


def _graphml(G: GraphLike) -> str:
    H = _plain_graph(G)
    for node, data in H.nodes.items():
        if isinstance(node, int):
            data["name"] = node  # an id is always text
    return "\n".join([_XML, *nx.generate_graphml(H), ""])


def _gexf(G: GraphLike) -> str:
    H, network = _plain_graph(G), Network.from_graph(G)
    _check_reads_back(network, list(map(str, H)))
    _check_weights(network)
    for data in chain(H.nodes.values(), H.edges.values()):
        data.update({name.title(): data.pop(name) for name in _NOT_IN_GEXF if name in data})
    return "\n".join([_XML, *nx.generate_gexf(H), ""])


def _gml(G: GraphLike) -> str:
    """networkx would write the node 1 as the text "1"."""
    H = _plain_graph(G)
    ids = {node: at for at, node in enumerate(H)}
    lines = ["graph [", f"  directed {int(H.is_directed())}"]
    for node, data in H.nodes.items():
        lines.append(f"  node [ {' '.join(_gml_pairs({'id': ids[node], 'label': node} | data))} ]")
    for source, target, data in H.edges(data=True):
        pairs = _gml_pairs({"source": ids[source], "target": ids[target]} | data)
        lines.append(f"  edge [ {' '.join(pairs)} ]")
    return "\n".join([*lines, "]", ""])


def _gml_pairs(data: Mapping[str, Any]) -> Iterator[str]:
    for name, value in data.items():
        name = re.sub("[^A-Za-z0-9]", "_", name)
        name = name if name[:1].isalpha() else f"X{name}"
        if isinstance(value, str):
            yield f"{name} {_quoted(value, '[^ -~]')}"
        elif isinstance(value, int):
            yield f"{name} {value:d}"
        elif np.isfinite(value):
            yield name + " " + re.sub("^(-?[0-9])e", r"\1.0e", repr(value))  # GML needs the point


def _pajek(G: GraphLike) -> str:
    H = _plain_graph(G)
    _check_weights(network := Network.from_graph(H))
    nodes, size = list(H), str(len(H))
    if network.two_mode:
        nodes.sort(key=lambda node: H.nodes[node][SIDE])
        size += f" {np.sum(network.sides == 0)}"
    ids = {node: at for at, node in enumerate(nodes, 1)}
    lines = [f"*Vertices {size}"]
    for node, at in ids.items():
        label = node if isinstance(node, int) else _quoted(node, "[\n\r]")
        lines.append(f"{at} {label}")
    lines.append("*Arcs" if H.is_directed() else "*Edges")
    for source, target, weight in H.edges(data="weight", default=""):
        lines.append(f"{ids[source]} {ids[target]} {weight}".rstrip())
    return "\n".join([*lines, ""])


def _quoted(text: str, unfit: str) -> str:
    """Text within quotes, with entities such as &#34; for what cannot stand there."""
    escaped = re.sub(rf'"|&(?=#?\w+;)|{unfit}', lambda found: f"&#{ord(found[0])};", text)
    return f'"{escaped}"'


_WRITERS: dict[str, Callable[[GraphLike], str]] = {
    ".csv": lambda G: to_csv(graph_table(G)),
    ".tsv": lambda G: to_csv(graph_table(G), "\t"),
    ".graphml": _graphml,
    ".gexf": _gexf,
    ".gml": _gml,
    ".net": _pajek,
}
GRAPH_SUFFIXES = tuple(_WRITERS)
