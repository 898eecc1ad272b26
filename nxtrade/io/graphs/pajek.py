"""Pajek's networks and project files. networkx and igraph both misread some without a word."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nxtrade.errors import InputError
from nxtrade.io.graphs.markup import unescape_entities
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph, declared_nodes, labels_of
from nxtrade.io.text.numbers import IGNORE_WEIGHTS, parse
from nxtrade.io.text.sources import Sheet

_LINKS = "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"
_ASIDES = "*partition", "*vector", "*permutation", "*cluster", "*hierarchy"
# What may follow a link's ends in place of a weight: how to draw it, or when it exists.
_STYLE = re.compile(r"(?i)[wcpsal]|ap|l[prc]|lphi|la|fos|font|[hak][12]|\[.*")

Row = tuple[int, int, float, bool]  # source, target, weight or NaN, and whether it is an arc


def read_pajek(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """A file with several networks, or a network with several relations, asks for one."""
    networks = [_Network(sheet.name, options.weight is not None)]
    with sheet.path.open(encoding="utf-8", errors="replace") as text:
        for number, line in enumerate(text, 1):
            words = re.findall(r'"[^"]*"|\S+', line) if '"' in line else line.split()
            if not words or words[0].startswith(("%", "#")):
                continue
            if words[0].lower() == "*network" and networks[-1].n:
                networks.append(_Network(sheet.name, options.weight is not None))
            try:
                networks[-1].take(words)
            except ValueError as error:
                raise InputError(f"{sheet.place(number)} is not valid Pajek: {error}") from None
    if any(next(network.cells, None) for network in networks):
        raise InputError(f"{sheet.name} ends in the middle of its matrix. Is the file cut off?")
    parts, names = [], []
    for network in networks:
        for relation in [each for each, rows in network.relations.items() if rows] or [""]:
            parts.append((network, network.relations.get(relation, [])))
            titles = [network.title] if len(networks) > 1 else []
            names.append(" ".join([*titles, network.titles.get(relation, relation)]).strip())
    noun = "network" if len(networks) > 1 else "relation"
    chosen = options.parts(sheet.name, noun, names, merge=len(networks) == 1)
    return parts[chosen[0]][0].parsed([row for at in chosen for row in parts[at][1]])


@dataclass
class _Network:
    name: str
    weighted: bool
    title: str = ""
    section: str = ""
    aside: bool = False
    n: int = 0
    first_mode: int = 0
    cells: Iterator[tuple[int, int]] = field(default_factory=lambda: iter(()))  # still to come
    directed: bool = True
    labels: dict[int, str] = field(default_factory=dict)
    relation: str = ""
    relations: dict[str, list[Row]] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)

    def take(self, words: list[str]) -> None:
        if words[0].startswith("*"):
            self._begin(words[0].lower(), words[1:])
        elif self.aside or self.section in ("", "*network"):
            pass
        elif self.section == "*vertices":
            node = self._node(words[0])
            if len(words) > 1:
                self.labels[node] = words[1]
        else:
            relation = self.relation
            if words[0].endswith(":"):
                relation, words = words[0][:-1], words[1:]
            self.relations.setdefault(relation, []).extend(self._links(words))

    def parsed(self, rows: list[Row]) -> ParsedGraph:
        table = np.array(rows, float).reshape(-1, 4)
        sources, targets = table[:, :2].T.astype(np.int32) - 1
        weighted = self.weighted and not np.isnan(table[:, 2]).all()
        weights = np.nan_to_num(table[:, 2], nan=1) if weighted else None
        nodes = list(range(1, self.n + 1))
        parsed = ParsedGraph(self.name, nodes, sources, targets, weights, self.directed)
        if rows:
            parsed.set_directions(table[:, 3] > 0)
        if 0 < self.first_mode < self.n:
            parsed.set_sides([int(node > self.first_mode) for node in nodes])
        # Labels that are all numbers, and without quotes, stay numbers.
        labels = labels_of(list(self.labels.values()))[0]
        texts = [
            unescape_entities(text.strip('"')) if isinstance(label, str) else label
            for text, label in zip(self.labels.values(), labels, strict=True)
        ]
        parsed.relabel(list(map(dict(zip(self.labels, texts, strict=True)).get, nodes)))
        return parsed

    def _begin(self, section: str, words: list[str]) -> None:
        if section not in (*_LINKS, *_ASIDES, "*network", "*vertices"):
            raise ValueError(f"there is no section {section[:30]!r}.")
        if next(self.cells, None):
            raise ValueError("the matrix above it is not complete.")
        self.section = section
        self.aside = section in _ASIDES or (self.aside and section == "*vertices")
        if section == "*network":
            self.title = " ".join(words)
        elif section == "*vertices" and not self.aside:
            counts = [int(word) for word in words[:2] if word.isdecimal()]
            if self.n or not counts or len(counts) < len(words[:2]) or max(counts) > counts[0]:
                raise ValueError("*Vertices comes once, with the number of nodes.")
            self.n, self.first_mode = declared_nodes(self.name, counts[0]), sum(counts[1:])
        elif section in _LINKS:
            self.directed = not section.startswith("*edges")
            numbered = re.match(r':\s*([0-9]+)\s*"?([^"]*)', " ".join(words))
            self.relation = numbered[1] if numbered else ""
            if numbered and numbered[2]:
                self.titles[self.relation] = numbered[2]
            if section == "*matrix":
                rows = range(1, (self.first_mode or self.n) + 1)
                self.cells = ((a, b) for a in rows for b in range(self.first_mode + 1, self.n + 1))

    def _links(self, words: list[str]) -> Iterator[Row]:
        is_arc = self.section.startswith("*arcs")
        if self.section == "*matrix":
            for word in words:
                if not (cell := next(self.cells, None)) or (value := parse(word, ".")) is None:
                    raise ValueError(f"{word[:30]!r} does not belong in the matrix.")
                if value:
                    yield *cell, value, not self.first_mode
        elif self.section.endswith("list"):
            nodes = [self._node(word.removeprefix("-")) for word in words]
            yield from ((nodes[0], target, math.nan, is_arc) for target in nodes[1:])
        else:
            if len(words) < 2:
                raise ValueError("a link needs two nodes.")
            weight: float | None = math.nan
            if self.weighted and words[2:] and not _STYLE.fullmatch(words[2]):
                weight = None if "," in words[2] else parse(words[2], ".")
            if weight is None:
                raise ValueError(
                    f"the weight {words[2][:30]!r} is not a number. Correct it.{IGNORE_WEIGHTS}"
                )
            yield self._node(words[0]), self._node(words[1]), weight, is_arc

    def _node(self, word: str) -> int:
        if not (word.isdecimal() and 1 <= int(word) <= self.n):
            raise ValueError(f"{word[:30]!r} is not a node's number, from 1 to {self.n}.")
        return int(word)
