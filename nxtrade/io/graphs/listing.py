"""What a graph file lists, and the simple graph that comes of it."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError

IGNORE_WEIGHTS = " Or ignore the weights with --unweighted (weight=None in Python)."


@dataclass
class Listing:
    """Nodes with their attributes, and links as (source, target, attributes), with any repeats."""

    name: str
    kind: str
    nodes: dict[Hashable, dict[str, Any]]
    links: list[tuple[Hashable, Hashable, dict[str, Any]]]
    directed: bool = True
    sure_of_direction: bool = True
    notes: list[str] = field(default_factory=list)

    def has_mutual_pairs(self) -> bool:
        arcs = {(source, target) for source, target, _ in self.links if source != target}
        return any((target, source) in arcs for source, target in arcs)

    def relabel(self, labels: Mapping[Hashable, Hashable]) -> None:
        """Give nodes their labels. Where several have the same, each keeps its number too."""
        new = {node: labels.get(node, node) for node in self.nodes}
        while shared := [label for label, n in Counter(new.values()).items() if n > 1]:
            self.notes.append(f"Told nodes with the same label apart by number: {some(shared)}.")
            repeated = set(shared)
            new |= {node: f"{label} ({node})" for node, label in new.items() if label in repeated}
        self.nodes = {new[node]: data for node, data in self.nodes.items()}
        self.links = [(new[source], new[target], data) for source, target, data in self.links]

    def to_graph(self) -> nx.Graph:
        if not self.nodes:
            raise InputError(f"{self.name} lists no nodes and no links.")
        G = nx.DiGraph() if self.directed else nx.Graph()
        G.add_nodes_from(self.nodes.items())
        links = [link for link in self.links if link[0] != link[1]]
        loops, weighted = len(self.links) - len(links), any("weight" in link[2] for link in links)
        if weighted:
            links = [(u, v, data | {"weight": self._weight(u, v, data)}) for u, v, data in links]
            links = [link for link in links if link[2]["weight"] > 0]
            for source, target, data in links:
                data["weight"] += G.get_edge_data(source, target, {}).get("weight", 0)
                G.add_edges_from([(source, target, data)])
        else:
            G.add_edges_from(links)
        if loops:
            self.notes.append(f"Dropped {count(loops, 'loop')}.")
        if zeros := len(self.links) - loops - len(links):
            self.notes.append(f"Dropped {count(zeros, 'link')} of weight 0.")
        if repeats := len(links) - G.number_of_edges():
            added = ", adding their weights" if weighted else ""
            self.notes.append(f"Merged {count(repeats, 'repeated link')}{added}.")
        return G

    def _weight(self, source: Hashable, target: Hashable, data: Mapping[str, Any]) -> float:
        given = data.get("weight", 1)
        try:
            if 0 <= (weight := float(given)) < math.inf:
                return weight
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(
            f"{self.name}: the link from {source!r} to {target!r} has the weight {given!r}. "
            f"Make it a number from 0 up.{IGNORE_WEIGHTS}"
        )
