"""What a graph file lists, and the simple graph that comes of it."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import networkx as nx
import numpy as np
from scipy import sparse

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, LimitError
from nxtrade.network import Array, Network
from nxtrade.network.arrays import compress
from nxtrade.network.groups import SIDE

IGNORE_WEIGHTS = " Or ignore the weights with --unweighted (weight=None in Python)."
MOST_NODES = 10_000_000  # a single line can declare any number


class Link(NamedTuple):
    """A link of a format in which each has attributes, and may have a direction of its own."""

    source: Hashable
    target: Hashable
    data: dict[str, Any]
    is_arc: bool


@dataclass
class Listing:
    """Nodes, and links between their positions, with any loops and repeats."""

    name: str
    nodes: list[Any]
    sources: Array
    targets: Array
    weights: Array | None = None
    directed: bool | None = None  # None if the file does not say
    node_data: list[dict[str, Any]] | None = None
    link_data: list[dict[str, Any]] | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_links(
        cls,
        name: str,
        nodes: Mapping[Any, dict[str, Any]],
        links: Sequence[Link],
        directed: bool,
        weight: str | None,
    ) -> Self:
        """From nodes and links with attributes. `directed` holds if there are no links."""
        place = {node: at for at, node in enumerate(nodes)}
        try:
            ends = np.array([(place[link.source], place[link.target]) for link in links], np.int32)
        except KeyError as error:
            raise InputError(
                f"{name} has a link at the node {error}, and no such node. Add the node."
            ) from None
        sources, targets = ends.reshape(-1, 2).T
        listing = cls(name, list(nodes), sources, targets, _weights(name, links, weight), directed)
        listing.node_data = list(nodes.values())
        listing.link_data = [link.data for link in links]
        if links:
            listing.set_directions(np.array([link.is_arc for link in links]))
        types = [data.get("type") for data in listing.node_data]  # as igraph marks the sides
        if all(kind in (0, 1) for kind in types) and len(set(types)) == 2:
            sides = np.array(types, int)
            if np.all(sides[sources] != sides[targets]):
                listing.set_sides(sides.tolist())
        return listing

    def set_directions(self, is_arc: Array) -> None:
        """In a file with arcs, a link without direction is an arc each way."""
        self.directed = bool(is_arc.any())
        back = np.flatnonzero(~is_arc & (self.sources != self.targets))
        if not (self.directed and back.size):
            return
        self.notes.append(f"Took {count(len(back), 'undirected link')} for an arc each way.")
        self.sources, self.targets = (
            np.concatenate([self.sources, self.targets[back]]),
            np.concatenate([self.targets, self.sources[back]]),
        )
        if self.weights is not None:
            self.weights = np.concatenate([self.weights, self.weights[back]])
        if self.link_data is not None:
            self.link_data += [self.link_data[at] for at in back]

    def set_sides(self, sides: Sequence[int]) -> None:
        """Make the graph two-mode."""
        old = self.node_data or [{}] * len(self.nodes)
        self.node_data = [{SIDE: side} | data for side, data in zip(sides, old, strict=True)]

    def split_sides(self) -> None:
        """Take the sources and the targets for two kinds of node, even if they have one name."""
        is_target = np.bincount(self.targets, minlength=len(self.nodes)) > 0
        is_source = (np.bincount(self.sources, minlength=len(self.nodes)) > 0) | ~is_target
        rows, columns = np.flatnonzero(is_source).tolist(), np.flatnonzero(is_target).tolist()
        self.sources = (np.cumsum(is_source) - 1)[self.sources]
        self.targets = (np.cumsum(is_target) - 1)[self.targets]
        self.node_data = self.node_data and [self.node_data[at] for at in rows + columns]
        self.join_sides([self.nodes[at] for at in rows], [self.nodes[at] for at in columns])

    def join_sides(self, rows: Sequence[Hashable], columns: Sequence[Hashable]) -> None:
        """Set the nodes, given that the sources count among `rows`, and targets among `columns`."""
        if not set(rows).isdisjoint(columns):
            rows, columns = [f"row {each}" for each in rows], [f"column {each}" for each in columns]
            self.notes.append(f"The sides share names, so nodes are {rows[0]!r}, {columns[0]!r}...")
        self.nodes, self.targets = [*rows, *columns], self.targets + len(rows)
        self.directed = False
        self.set_sides([0] * len(rows) + [1] * len(columns))

    def relabel(self, labels: Sequence[Hashable | None]) -> None:
        """Give nodes their labels. Where several have the same, each keeps its number too."""
        pairs = zip(self.nodes, labels, strict=True)
        new = {node: node if label in (None, "") else label for node, label in pairs}
        while shared := [label for label, n in Counter(new.values()).items() if n > 1]:
            self.notes.append(f"Told nodes with the same label apart by number: {some(shared)}.")
            repeated = set(shared)
            new |= {node: f"{label} ({node})" for node, label in new.items() if label in repeated}
        self.nodes = list(new.values())

    def relabel_by(self, *attributes: str) -> None:
        """Label each node by the first of these attributes that it has."""
        labels = []
        for data in self.node_data or []:
            texts = [data[name] for name in attributes if isinstance(data.get(name), str | int)]
            labels.append(texts[0] if texts else None)
        self.relabel(labels)

    def to_network(self, directed: bool | None) -> Network:
        """The simple graph, directed as asked or else as the file says. Adds to the notes."""
        if not self.nodes:
            raise InputError(f"{self.name} lists no nodes and no links.")
        kept = self._check_links()
        arrays = compress(self.nodes, self.sources, self.targets, self.weights)
        n_distinct = len(arrays[1])
        if self.directed is False or directed is False:
            arrays = _both_ways(*arrays)
            n_pairs = len(arrays[1]) // 2
            if self.directed is False or (self.directed is None and n_pairs == n_distinct):
                n_distinct = n_pairs  # each link stands once, with its whole weight
            else:  # as `symmetrize` does: the mean of an arc and its reverse
                self.link_data = None
                if arrays[2] is not None:
                    arrays[2][:] /= 2
        is_directed = self.directed is not False if directed is None else bool(directed)
        network = Network(self.nodes, *arrays, is_directed)
        if repeats := kept - n_distinct:
            added = ", adding their weights" if network.weighted else ""
            self.notes.append(f"Merged {count(repeats, 'repeated link')}{added}.")
        return network.with_attributes(self.node_data or [])

    def add_link_data(self, G: nx.Graph) -> None:
        """Copy the links' other attributes to the graph that was made of this listing."""
        if not self.link_data or not any(self.link_data):
            return
        links = zip(self.sources.tolist(), self.targets.tolist(), self.link_data, strict=True)
        for source, target, data in links:
            ends = self.nodes[source], self.nodes[target]
            if G.has_edge(*ends):
                G.edges[ends].update(data)
                if self.directed is False:
                    G.edges[ends[::-1]].update(data)

    def _check_links(self) -> int:
        """Refuse bad weights, note what is dropped, and count the rest."""
        kept = self.sources != self.targets
        if loops := len(kept) - int(kept.sum()):
            self.notes.append(f"Dropped {count(loops, 'loop')}.")
        if self.weights is not None:
            bad = np.flatnonzero(kept & ~(np.isfinite(self.weights) & (self.weights >= 0)))
            if bad.size:
                ends = self.nodes[self.sources[bad[0]]], self.nodes[self.targets[bad[0]]]
                raise _bad_weight(self.name, *ends, float(self.weights[bad[0]]))
            if zeros := int((kept & (self.weights == 0)).sum()):
                self.notes.append(f"Dropped {count(zeros, 'link')} of weight 0.")
                kept &= self.weights > 0
        return int(kept.sum())


def is_count(text: str) -> bool:
    """Whether a word could be a number of nodes or links."""
    return text.isascii() and text.isdigit() and len(text) < 19


def declared_nodes(name: str, n: int) -> int:
    """A number of nodes that a file states, if it is within the limit."""
    if n > MOST_NODES:
        raise LimitError(f"{name} declares {n:,} nodes; the limit is {MOST_NODES:,}.")
    return n


def _both_ways(
    indptr: Array, indices: Array, weights: Array | None
) -> tuple[Array, Array, Array | None]:
    """Each arc added to its reverse, without the copies that `Network.to_undirected` makes."""
    values = np.ones(len(indices), bool) if weights is None else weights
    arcs = sparse.csr_array((values, indices, indptr), (len(indptr) - 1,) * 2)
    both = arcs + arcs.T
    return both.indptr, both.indices, None if weights is None else both.data


def _weights(name: str, links: Sequence[Link], weight: str | None) -> Array | None:
    """Take the weights out of the links' attributes. A link without one weighs 1."""
    present = {attribute for link in links for attribute in link.data}
    wanted = ["weight", "Weight", "value"] if weight == "weight" else [weight]
    attribute = next((each for each in wanted if each in present), None)
    if attribute is None and weight not in ("weight", None):
        raise InputError(f"No link in {name} has the attribute {weight!r}, given as the weight.")
    weights = []
    for source, target, data, _ in links:
        given = data.pop(attribute, 1) if attribute else 1
        data.pop("weight", None)
        try:
            weights.append(float(given))
        except OverflowError:
            weights.append(math.inf)
        except (TypeError, ValueError):
            raise _bad_weight(name, source, target, given) from None
    return np.array(weights) if attribute else None


def _bad_weight(name: str, source: Hashable, target: Hashable, given: object) -> InputError:
    return InputError(
        f"{name}: the link from {source!r} to {target!r} has the weight {given!r:.60}. "
        f"Make it a number from 0 up.{IGNORE_WEIGHTS}"
    )
