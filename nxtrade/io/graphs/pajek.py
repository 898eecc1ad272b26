"""Pajek's networks and project files. networkx and igraph both misread some without a word."""

import re
from collections.abc import Iterator
from typing import Any

from nxtrade.errors import InputError, LimitError
from nxtrade.io.graphs.listing import Listing
from nxtrade.io.text.numbers import parse

MOST_NODES = 10_000_000  # a single line can declare any number
_LINKS = "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"
_ASIDES = "*partition", "*vector", "*permutation", "*cluster", "*hierarchy"


def read_pajek(text: str, name: str, weight: str | None) -> Listing:
    reader, notes = _Reader(), []
    for number, line in enumerate(text.split("\n"), 1):
        words = re.findall(r'"[^"]*"|\S+', line) if '"' in line else line.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].lower() == "*network" and reader.n:
            notes.append("The file holds several networks, and this is the first.")
            break
        try:
            reader.take(words)
        except ValueError as error:
            raise InputError(f"{name}, line {number} is not valid Pajek: {error}.") from None
    if reader.section == "*matrix" and reader.cells != reader.n_cells:
        raise InputError(f"{name} ends in the middle of its matrix. Is the file cut off?")

    directed = any(is_arc for *_, is_arc in reader.links) or not reader.links
    links: list[Any] = []
    for source, target, value, is_arc in reader.links:
        data = {} if value is None or weight is None else {"weight": value}
        links.append((source, target, data))
        if directed and not is_arc and source != target:
            links.append((target, source, data))
    nodes: dict[Any, Any] = {node: {} for node in range(1, reader.n + 1)}
    listing = Listing(name, "Pajek", nodes, links, directed, notes=notes)
    listing.relabel(reader.labels)
    return listing


class _Reader:
    def __init__(self) -> None:
        self.section, self.aside = "", False
        self.n = self.first_mode = self.cells = self.n_cells = 0
        self.labels: dict[Any, Any] = {}
        self.links: list[tuple[int, int, float | None, bool]] = []

    def take(self, words: list[str]) -> None:
        if words[0].startswith("*"):
            self._begin(words[0].lower(), words[1:])
        elif self.aside or self.section in ("", "*network"):
            pass
        elif self.section == "*vertices":
            if len(words) > 1:
                self.labels[self._node(words[0])] = words[1].strip('"')
        else:
            self.links.extend(self._links(words))

    def _begin(self, section: str, words: list[str]) -> None:
        if section not in (*_LINKS, *_ASIDES, "*network", "*vertices"):
            raise ValueError(f"there is no section {section[:30]!r}")
        if self.section == "*matrix" and self.cells != self.n_cells:
            raise ValueError("the matrix above it is not complete")
        self.section = section
        self.aside = section in _ASIDES or (self.aside and section == "*vertices")
        if section == "*vertices" and not self.aside:
            if self.n or not words or not all(word.isdecimal() for word in words[:2]):
                raise ValueError("*Vertices comes once, with the number of nodes")
            self.n, self.first_mode = int(words[0]), int(words[1]) if words[1:] else 0
            if self.n > MOST_NODES:
                raise LimitError(
                    f"The file declares {self.n:,} nodes; the limit is {MOST_NODES:,}."
                )
        if section == "*matrix":
            self.cells = 0
            self.n_cells = (self.first_mode or self.n) * (self.n - self.first_mode)

    def _links(self, words: list[str]) -> Iterator[tuple[int, int, float | None, bool]]:
        is_arc = self.section.startswith("*arcs")
        if self.section == "*matrix":
            for word in words:
                if self.cells >= self.n_cells or (value := parse(word, ".")) is None:
                    raise ValueError(f"{word[:30]!r} does not belong in the matrix")
                row, column = divmod(self.cells, self.n - self.first_mode)
                self.cells += 1
                if value:
                    yield row + 1, self.first_mode + column + 1, value, not self.first_mode
        elif self.section.endswith("list"):
            source, *targets = (self._node(word.removeprefix("-")) for word in words)
            yield from ((source, target, None, is_arc) for target in targets)
        else:
            if len(words) < 2:
                raise ValueError("a link needs two nodes")
            value = parse(words[2], ".") if words[2:] else None
            if value is None and words[2:] and not words[2].isalpha():  # a word starts a style
                raise ValueError(f"the weight {words[2][:30]!r} is not a number")
            yield self._node(words[0]), self._node(words[1]), value, is_arc

    def _node(self, word: str) -> int:
        if not (word.isdecimal() and 1 <= int(word) <= self.n):
            raise ValueError(f"{word[:30]!r} is not a node's number, from 1 to {self.n}")
        return int(word)
