"""GraphML and GML, through networkx, and LEDA."""

import re
from warnings import catch_warnings

import networkx as nx

from nxtrade.errors import InputError
from nxtrade.io.graphs.listing import Listing
from nxtrade.io.text.files import reading


def read_graphml(text: str, name: str, weight: str | None) -> Listing:
    with reading(name, "GraphML"), catch_warnings(action="ignore"):
        # The text is decoded already, whatever its first line declares.
        G = nx.parse_graphml(re.sub(r"\A\s*<\?xml[^>]*>", "", text), force_multigraph=True)
    listing = _listing(G, name, "GraphML", weight)
    if all(re.fullmatch(r"[nv]?[0-9]+", str(node)) for node in G):  # numbers stand in for names
        listing.relabel(_labels(G, "Label") | _labels(G, "label") | _labels(G, "name"))
    return listing


def read_gml(text: str, name: str, weight: str | None) -> Listing:
    with reading(name, "GML"):
        # Many files repeat a link without saying that they are multigraphs.
        text = re.sub(r"(?m)^[ \t]*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
        G = nx.parse_gml(text, label=None)
    listing = _listing(G, name, "GML", weight)
    listing.relabel(_labels(G, "name") | _labels(G, "label"))
    return listing


def read_leda(text: str, name: str, weight: str | None) -> Listing:
    """networkx would merge nodes that have one label, and lose those that have none."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and line[0] != "#"]
    with reading(name, "LEDA"):
        if not lines[3].startswith("-"):  # the old layout is always directed, and does not say so
            lines.insert(3, "-1")
        n = int(lines[4])
        labels = [line.removeprefix("|{").removesuffix("}|") for line in lines[5 : 5 + n]]
        n_links = int(lines[5 + n])
        links = [line.split(maxsplit=3) for line in lines[6 + n : 6 + n + n_links]]
        if len(links) != n_links:
            raise ValueError(f"it lists {len(links):,} of its {n_links:,} links")
        G = nx.MultiDiGraph() if lines[3] == "-1" else nx.MultiGraph()
        G.add_nodes_from(range(1, n + 1))
        for source, target, _, label in links:
            weighed = {"weight": label[2:-2]} if lines[2] in ("int", "float", "double") else {}
            G.add_edge(int(source), int(target), **weighed)
        if len(G) > n:
            raise ValueError(f"a link names a node outside 1 to {n}")
    listing = _listing(G, name, "LEDA", weight)
    listing.relabel({node: label for node, label in enumerate(labels, 1) if label})
    return listing


def _listing(G: nx.Graph, name: str, kind: str, weight: str | None) -> Listing:
    links = list(G.edges(data=True))
    present = {attribute for _, _, data in links for attribute in data}
    names = ["weight", "Weight", "value"] if weight == "weight" else [weight]
    attribute = next((each for each in names if each in present), None)
    if attribute is None and weight not in ("weight", None):
        raise InputError(f"No link in {name} has the attribute {weight!r}, given as the weight.")
    default = G.graph.get("edge_default", {}).get(attribute, 1)
    for _, _, data in links:
        if attribute is None:
            data.pop("weight", None)
        else:
            data["weight"] = data.pop(attribute, default)
    return Listing(name, kind, dict(G.nodes(data=True)), links, G.is_directed())


def _labels(G: nx.Graph, attribute: str) -> dict:
    labels = nx.get_node_attributes(G, attribute)
    return {node: label for node, label in labels.items() if isinstance(label, str | int)}
