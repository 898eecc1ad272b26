"""What all graph readers share: the user's options, and the way from links to a simple graph."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np
import pyarrow as pa
from scipy import sparse

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, LimitError, UnknownNameError
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import Columns, position
from nxtrade.io.text.labels import one_spelling
from nxtrade.io.text.numbers import IGNORE_WEIGHTS, KEEP_SIGNS
from nxtrade.io.text.totals import Drop
from nxtrade.network import Array, Network
from nxtrade.network.groups import SIDE

MAX_NODES = 10_000_000  # a single line can declare any number
ALL = "all"
_MAX_OFFERS = 8
_WHOLE = re.compile(r"(?:0|-?[1-9][0-9]{0,18})(\.0+)?|[0-9](\.[0-9]+)?[eE]\+0[0-9]")


@dataclass(frozen=True)
class GraphOptions:
    """The keywords of `read_graph`, which describes them. None leaves a choice to the file."""

    directed: bool | None = None
    weight: str | None = "weight"
    columns: Columns | None = None
    header: bool | None = None
    decimal: str | None = None
    format: str | None = None
    part: str | int | None = None
    two_mode: bool | None = None
    comments: bool | None = None
    encoding: str | None = None
    drop: Drop = field(default_factory=Drop)
    as_network: bool = True

    @property
    def named_columns(self) -> dict[str, str | int]:
        """The columns that the user named, by role."""
        named = dict(self.columns or {})
        if self.weight is not None and self.weight != "weight":
            named["weight"] = self.weight
        return named

    def parts(self, where: str, noun: str, names: Sequence[str], merge: bool = False) -> list[int]:
        """The positions of the chosen ones among a file's graphs, relations or sheets.

        A file with several asks for one. If they can be merged, "all" is an answer too.
        """
        if len(names) < 2 or (merge and self.part == ALL):
            return list(range(len(names)))
        if self.part is None:
            readings = {}
            for at, name in enumerate(names[:_MAX_OFFERS]):
                if name and names.count(name) == 1 and name != ALL:
                    readings[f"the {noun} {name!r}"] = {"part": name}
                else:
                    readings[f"{noun} {at + 1}"] = {"part": str(at + 1)}
            if merge:
                readings["all of them as one network"] = {"part": ALL}
            raise ask(f"{where} holds {len(names):,} {noun}s, and a network is of one.", readings)
        if (chosen := position(names, self.part)) is None:
            known = [name or at + 1 for at, name in enumerate(names)]
            raise UnknownNameError.among(known, self.part, f"{noun} in {where} named")
        return [chosen]


@dataclass
class ParsedGraph:
    """What a file lists: nodes, and links between their positions, with any loops and repeats."""

    name: str
    nodes: list[Any]
    sources: Array
    targets: Array
    weights: Array | None = None  # NaN where a link has none
    directed: bool | None = None  # None if the file does not say
    node_data: list[dict[str, Any]] | None = None
    link_data: list[dict[str, Any]] | None = None
    notes: list[str] = field(default_factory=list)
    layout: str | None = None  # a format or a header that leaves nothing to guess
    end_names: tuple[str, str] = ("source", "target")
    weight_name: str = "the file's values"
    attribute_names: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)  # attributes in which repeated links differ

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

    def split_sides(self, first: Iterable[Hashable] = (), second: Iterable[Hashable] = ()) -> None:
        """Take the sources and the targets for two kinds of node, even if they have one name.

        `first` and `second` are the nodes that the file declares, which may have no links.
        """
        is_target = np.bincount(self.targets, minlength=len(self.nodes)) > 0
        is_source = (np.bincount(self.sources, minlength=len(self.nodes)) > 0) | ~is_target
        rows, columns = np.flatnonzero(is_source).tolist(), np.flatnonzero(is_target).tolist()
        self.sources = (np.cumsum(is_source) - 1)[self.sources]
        self.targets = (np.cumsum(is_target) - 1)[self.targets]
        self.node_data = self.node_data and [self.node_data[at] for at in rows + columns]
        sources, targets = ([self.nodes[at] for at in side] for side in (rows, columns))
        self.join_sides([*dict.fromkeys([*sources, *first])], [*dict.fromkeys([*targets, *second])])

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

    def to_network(self, options: GraphOptions) -> Network:
        """The simple graph, directed as asked or else as the file says. Adds to the notes.

        If it is only the step before a networkx graph, its weights may be negative.
        """
        if not self.nodes:
            raise InputError(f"{self.name} lists no nodes and no links.")
        kept = self._check_links(signed=not options.as_network)
        n_kept, rows = int(kept.sum()), slice(None) if kept.all() else kept
        values = np.ones(n_kept, bool) if self.weights is None else self.weights[rows]
        ends, shape = (self.sources[rows], self.targets[rows]), (len(self.nodes),) * 2
        matrix = sparse.csr_array((values, ends), shape)
        n_distinct = matrix.nnz
        if self.directed is False or options.directed is False:
            n_pairs = (matrix.astype(bool) + matrix.T.astype(bool)).nnz // 2
            matrix = matrix + matrix.T
            if self.directed is False or (self.directed is None and n_pairs == n_distinct):
                n_distinct = n_pairs  # each link stands once, with its whole weight
            elif self.weights is not None:  # as in `symmetrize`: the mean of the two arcs
                matrix.data /= 2
        if repeats := n_kept - n_distinct:
            differ = f" with different {some(self.varying)}" if self.varying else ""
            added = "" if self.weights is None else ", adding their weights"
            self.notes.append(f"Merged {count(repeats, 'repeated link')}{differ}{added}.")
        if negative := int(np.sum(values < 0)):
            matrix.eliminate_zeros()
            self.notes.append(
                f"Kept {count(negative, 'negative weight')}. Repeats that cancel leave no link. "
                "To analyse the graph, ignore its weights with weight=None. For motifs by sign, "
                'pass edge_attr="sign".'
            )
        directed = self.directed is not False if options.directed is None else options.directed
        weights = None if self.weights is None else matrix.data
        network = Network(self.nodes, matrix.indptr, matrix.indices, weights, bool(directed))
        return network.with_attributes(self.node_data or [])

    def reading(self, directed: bool, as_network: bool) -> str:
        """How the file was understood, in one sentence."""
        text = "Links run from {} to {}" if directed else "Links join {} and {}"
        text = text.format(*self.end_names)
        text += ", without weights" if self.weights is None else f", and weigh {self.weight_name}"
        if not self.attribute_names:
            return f"{text}."
        several = len(self.attribute_names) > 1
        unused = "were not used" if several else "was not used"
        kept = "are kept as attributes" if several else "is kept as an attribute"
        return f"{text}; {some(self.attribute_names)} {unused if as_network else kept}."

    def add_link_data(self, G: nx.Graph) -> None:
        """Copy the links' other attributes to the graph that was made of these links."""
        if not self.link_data or not any(self.link_data):
            return
        kept = np.ones(len(self.sources), bool) if self.weights is None else self.weights != 0
        merged: dict[tuple[Any, Any], list[dict[str, Any]]] = {}
        links = zip(self.sources.tolist(), self.targets.tolist(), self.link_data, strict=True)
        both_ways = self.directed is False or not G.is_directed()
        for source, target, data in compress(links, kept):
            pair = (target, source) if both_ways and source > target else (source, target)
            merged.setdefault(pair, []).append(data)
        for (source, target), repeats in merged.items():
            if G.has_edge(*(ends := (self.nodes[source], self.nodes[target]))):
                G.edges[ends].update(data := _merge(repeats))
                if both_ways:
                    G.edges[ends[::-1]].update(data)

    def _check_links(self, signed: bool) -> Array:
        """Refuse bad weights, note what is dropped, and mark the rest."""
        kept = self.sources != self.targets
        if loops := len(kept) - int(kept.sum()):
            self.notes.append(f"Dropped {count(loops, 'loop')}.")
        if self.weights is not None:
            is_bad = np.isinf(self.weights) | (not signed and self.weights < 0)
            if (bad := np.flatnonzero(kept & is_bad)).size:
                ends = self.nodes[self.sources[bad[0]]], self.nodes[self.targets[bad[0]]]
                raise bad_weight(self.name, *ends, float(self.weights[bad[0]]))
            if missing := int((kept & np.isnan(self.weights)).sum()):
                self.notes.append(f"The weight is missing on {count(missing, 'link')}.")
            if zeros := int((kept & (self.weights == 0)).sum()):
                self.notes.append(f"Dropped {count(zeros, 'link')} of weight 0.")
                kept &= self.weights != 0
        return kept


def labels_of(texts: list[str] | pa.Array) -> tuple[list[Any], list[str] | None]:
    """Node labels: integers if all are written as such, even as 1.0e+00, and otherwise text.

    The notes are None if distinct texts are sure to give distinct labels.
    """
    if isinstance(texts, pa.Array):
        with suppress(pa.ArrowInvalid):
            texts[:100].cast(pa.int64())  # a cast that fails on every text is slow
            if (numbers := texts.cast(pa.int64())).cast(pa.string()).equals(texts):
                return numbers.to_numpy().tolist(), None
        texts = texts.to_pylist()
    if all(_WHOLE.fullmatch(text) and Decimal(text) % 1 == 0 for text in texts):
        return [int(Decimal(text)) for text in texts], []
    joined = "\0".join(texts)
    one_case = joined.isascii() and (joined.islower() or joined.isupper())
    if one_case and ".\0" not in joined + "\0":  # no two can look alike
        return texts, None
    spelled, notes = one_spelling(texts, countries=False)
    return [spelled[text] for text in texts], notes


def is_count(text: str) -> bool:
    """Whether a word could be a number of nodes or links."""
    return text.isascii() and text.isdigit() and len(text) < 19


def declared_nodes(name: str, n: int) -> int:
    """A number of nodes that a file states, if it is within the limit."""
    if n > MAX_NODES:
        raise LimitError(f"{name} declares {n:,} nodes; the limit is {MAX_NODES:,}.")
    return n


def _merge(repeats: list[dict[str, Any]]) -> dict[str, Any]:
    """The attributes of repeated links. Values that differ become one text, such as "pd|pp"."""
    if len(repeats) == 1:
        return repeats[0]
    merged = {name: value for data in repeats for name, value in data.items()}
    for name, last in merged.items():
        values = [data[name] for data in repeats if name in data]
        if isinstance(last, str | int | float) and any(value != last for value in values):
            labels = {label for value in values for label in str(value).split("|")}
            merged[name] = "|".join(sorted(labels))
    return merged


def bad_weight(name: str, source: Hashable, target: Hashable, given: object) -> InputError:
    """The error for a link whose weight is negative or no number."""
    return InputError(
        f"{name}: the link from {source!r} to {target!r} has the weight {given!r:.60}. "
        f"Make it a number from 0 up.{IGNORE_WEIGHTS}{KEEP_SIGNS}"
    )
