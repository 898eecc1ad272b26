"""Edge lists: a link a line, with or without a header, comments, weights and attributes."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.graphs.delimited import TextTable, encode, joined
from nxtrade.io.graphs.parsed import ALL, GraphOptions, ParsedGraph, labels_of
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import DIRECTIONS, key
from nxtrade.io.text.numbers import BLANKS, IGNORE_WEIGHTS, evident_mark, parse, unreadable
from nxtrade.io.text.totals import find_total
from nxtrade.network import Array
from nxtrade.network.arrays import codes_of


class Column(NamedTuple):
    """A dictionary-encoded column: a code for each row, and each code's text."""

    codes: Array
    texts: pa.Array

    def equals(self, text: str) -> Array:
        """Which rows hold this text."""
        return self.codes == self.texts.index(text).as_py()

    def among(self, *words: str) -> Array:
        """Which rows hold one of these words, in any case."""
        return np.asarray(pc.is_in(pc.utf8_lower(self.texts), pa.array(words)))[self.codes]

    def labels(self) -> list[str]:
        """The texts that some row holds."""
        return self.texts.take(np.flatnonzero(np.bincount(self.codes))).to_pylist()


@dataclass
class EdgeList:
    """The rows of an edge list. Both ends share their texts."""

    table: TextTable
    roles: dict[str, int]
    columns: dict[int, Column]  # by position, without the weights
    weights: Array | None
    rows: Array  # each one's number among the table's rows
    notes: list[str]

    @classmethod
    def read(cls, table: TextTable, roles: dict[str, int], options: GraphOptions) -> Self:
        """Read a table, without repeats of its header and rows that name no node."""
        if not table.head:
            raise InputError(f"{table.name} lists no links.")
        cells = dict(enumerate(table.columns(ragged=bool(options.columns) and not table.names)))
        codes, texts = encode(joined(cells.pop(roles[end]) for end in ("source", "target")))
        pa.default_memory_pool().release_unused()  # or else pyarrow holds the texts' memory
        figures = cells.pop(roles.get("weight", -1), None)
        sources, targets = (Column(each, texts) for each in codes.reshape(2, -1))
        columns = {roles["source"]: sources, roles["target"]: targets}
        columns |= {at: Column(*encode(cells.pop(at))) for at in list(cells)}
        edges = cls(table, roles, columns, None, np.arange(len(codes) // 2, dtype=np.int32), [])
        used = ~(sources.equals("") & targets.equals("")) & ~edges._repeats_header()
        if not used.any():
            raise InputError(f"{table.name} lists no links.")
        edges.keep(used)
        if figures is not None:
            edges._read_weights(figures if used.all() else figures.filter(used), options)
        del figures
        pa.default_memory_pool().release_unused()
        return edges

    @property
    def ends(self) -> tuple[Column, Column]:
        return self.columns[self.roles["source"]], self.columns[self.roles["target"]]

    @property
    def attributes(self) -> dict[int, Column]:
        """The columns that have no role, except for row numbers without a header."""
        return {
            at: column
            for at, column in self.columns.items()
            if at not in self.roles.values() and (at or self.table.names[:1] != ("",))
            if len(column.texts) > 1 or column.texts[0].as_py()
        }

    def keep(self, rows: Array) -> None:
        """Drop the other rows."""
        if not rows.all():
            self.columns = {at: Column(c.codes[rows], c.texts) for at, c in self.columns.items()}
            self.rows = self.rows[rows]
            self.weights = None if self.weights is None else self.weights[rows]

    def find_directions_and_sides(self) -> None:
        """Give a role to Gephi's column of directions, and to the sides that we write."""
        for at, column in self.attributes.items():
            name = key(self.table.title(at))
            if name == "sourceside":
                self.roles["side"] = at
            elif name in ("type", "direction") and column.among("", *DIRECTIONS).all():
                self.roles["direction"] = at

    def drop(self, labels: list[str]) -> None:
        """Leave out the rows with a label, given as LABEL or as COLUMN=LABEL."""
        for label in filter(None, labels):
            found = np.zeros(len(self.rows), bool)
            for at, column in self.columns.items():
                text = label.removeprefix(f"{self.table.title(at)}=")
                found |= column.equals(text)
            if not found.any():
                known = (text for column in self.columns.values() for text in column.labels()[:999])
                raise UnknownNameError.among(known, label, f"label in {self.table.name} named")
            self.notes.append(f"Left out {count(int(found.sum()), 'row')} with {label}.")
            self.keep(~found)

    def drop_totals(self, options: GraphOptions) -> None:
        """Leave out, or ask about, a label of any column that is the sum of the others."""
        if self.weights is None or not options.drop.finds_totals:
            return
        is_total = np.zeros(len(self.rows), bool)
        ends = {self.roles["source"], self.roles["target"]}
        for at in [*sorted(ends), *self.attributes]:
            codes, texts = self.columns[at]
            cells = [self.columns[end].codes for end in ends - {at}]
            if not find_total(texts, codes, cells, self.weights):
                continue
            # Repeats of one label are one part, not several. Adding them up first is slower.
            sums = pd.Series(self.weights).groupby([codes, *cells]).sum()
            labels, *cells = np.array(sums.index.to_frame()).T
            if total := find_total(texts, labels, cells, sums.to_numpy()):
                title = self.table.title(at)
                options.drop.confirm(total, self.table.name, f"{title}=")
                self.notes.append(total.note(f"in {title} the label"))
                is_total |= codes == total.index
        self.keep(~is_total)

    def choose_part(self, options: GraphOptions) -> None:
        """Keep the chosen labels, and ask while a column splits the file into several networks.

        Each answer is a label or "all", and commas separate the answers to several questions.
        """
        part, merged = "" if options.part is None else str(options.part), set[int]()
        is_label = any(column.equals(part).any() for column in self.attributes.values())
        for answer in filter(None, [part] if is_label else part.split(",")):
            at = self._splitting_column(merged)
            if answer == ALL:
                merged.add(-1 if at is None else at)
                continue
            holders = [each for each, c in self.attributes.items() if c.equals(answer).any()]
            if holders and at not in holders:
                at = holders[0]
            if at is None:
                raise InputError(f"No column of {self.table.name} has the part {answer!r}.")
            labels = self.columns[at].labels()
            chosen = GraphOptions(part=answer).parts(self.table.name, self.table.title(at), labels)
            self.notes.append(f"Kept the rows whose {self.table.title(at)} is {labels[chosen[0]]}.")
            self.keep(self.columns[at].equals(labels[chosen[0]]))
        if (at := self._splitting_column(merged)) is not None:
            title, labels = self.table.title(at), self.columns[at].labels()
            before = f"{part}," if part else ""
            offers = {f"the {title} {label!r}": label for label in labels[:8] if label}
            offers["all of them as one network"] = ALL
            holds = f"{len(labels):,} years" if key(title) == "year" else f"{title} {some(labels)}"
            raise ask(
                f"{self.table.name} lists the same pairs for {holds}. Adding them could mix "
                "periods, directions, units or reporters.",
                {reading: {"part": before + answer} for reading, answer in offers.items()},
            )

    def to_parsed_graph(self, options: GraphOptions) -> ParsedGraph:
        """The nodes, in the order in which they first appear, and the links between them."""
        table, (sources, targets) = self.table, self.ends
        # Under a column of directions, a row without a target is a node without links.
        is_link = ~targets.equals("")
        if (wrong := sources.equals("") | ~(is_link | ("direction" in self.roles))).any():
            raise InputError(
                f"{table.place(self.rows[wrong][0])} does not name two nodes. "
                "Correct it, or make it a comment with #."
            )
        ends = np.column_stack([sources.codes, np.where(is_link, targets.codes, sources.codes)])
        order = pd.unique(ends.ravel())
        nodes, notes = labels_of(sources.texts.take(order))
        positions = np.empty(len(sources.texts), np.int32)
        positions[order] = np.arange(len(order))
        if notes is not None:  # 2 and 2.0 are one node, and so are two ways to write é
            positions[order], nodes = codes_of(nodes)
        if "side" in self.roles:
            sides = np.zeros(len(nodes), int)
            of_source = self.columns[self.roles["side"]].among("1", "1.0")
            sides[positions[ends[:, 1]]] = ~of_source
            sides[positions[ends[:, 0]]] = of_source
        del ends
        self.keep(is_link)
        links = [positions[end.codes] for end in self.ends]
        parsed = ParsedGraph(table.name, nodes, links[0], links[1])
        parsed.weights, parsed.notes = self.weights, self.notes + (notes or [])
        parsed.end_names = table.title(self.roles["source"]), table.title(self.roles["target"])
        if self.weights is not None:
            parsed.weight_name = table.title(self.roles["weight"])
        self._add_attributes(parsed, options)
        if "direction" in self.roles:
            directions = self.columns[self.roles["direction"]]
            parsed.set_directions(~directions.among("undirected", "mutual"))
            if not len(self.rows):
                parsed.directed = str(directions.texts[0]).lower() == "directed"
        if "side" in self.roles:
            parsed.set_sides(sides.tolist())
        return parsed

    def _read_weights(self, cells: pa.ChunkedArray, options: GraphOptions) -> None:
        """An empty cell is a missing weight. NA is an error, because it may mean no link."""

        def place(row: int) -> str:
            return self.table.place(self.rows[row])

        weights = self.table.numbers(cells, place, options.decimal, signed=not options.as_network)
        missing = np.isnan(weights)
        if (marks := np.flatnonzero(missing & np.asarray(pc.not_equal(cells, "")))).size:
            raise unreadable(place(marks[0]), cells[marks[0]].as_py(), ".", IGNORE_WEIGHTS)
        self.weights = None if missing.all() else weights

    def _repeats_header(self) -> Array:
        """Which rows repeat the header, as in files that were joined."""
        names, (sources, targets) = self.table.names, self.ends
        same = np.full(len(self.rows), len(names) > 1)
        for at in self.columns if same.any() else ():
            same &= self.columns[at].equals(names[at])
        # In a network of words, "source" and "target" are nodes, and have other links too.
        for at in (self.roles["source"], self.roles["target"]) if same.any() else ():
            same &= not np.any((sources.equals(names[at]) | targets.equals(names[at])) & ~same)
        return same

    def _pairs(self, ordered: bool) -> Array:
        """A number for each row's pair of nodes."""
        ends = sources, targets = self.ends[0].codes, self.ends[1].codes
        if not ordered:
            sources, targets = np.minimum(*ends), np.maximum(*ends)
        return pd.factorize(sources.astype(np.int64) * len(self.ends[0].texts) + targets)[0]

    def _splitting_column(self, merged: set[int]) -> int | None:
        """A column of years in which pairs come again, or one that seems to mark a direction.

        Such a marker has two or three values, and it repeats or mirrors most pairs.
        """
        for at, column in self.attributes.items():
            if at in merged:
                continue
            if key(self.table.title(at)) == "year":
                if _n_varying(self._pairs(ordered=True), column.codes):
                    return at
            elif np.count_nonzero(np.bincount(column.codes)) in (2, 3):
                # Without weights, numbers that differ between the two directions are ratings.
                pairs = self._pairs(ordered=self.weights is None and self.table.is_numeric(at))
                n_varying, n_rows = _n_varying(pairs, column.codes), np.bincount(pairs)
                if n_varying > len(n_rows) / 2 and n_varying >= 0.9 * np.sum(n_rows > 1):
                    return at
        return None

    def _add_attributes(self, parsed: ParsedGraph, options: GraphOptions) -> None:
        columns: dict[str, Column] = {}
        for at, column in self.attributes.items():
            name = self.table.title(at)
            if key(name) == "weight" and options.weight is None:
                continue
            columns[f"{name} ({at + 1})" if name in (*columns, "weight") else name] = column
        if not (columns and len(self.rows)):
            return
        parsed.attribute_names = list(columns)
        pairs = self._pairs(ordered=options.directed is not False)
        parsed.varying = [name for name, c in columns.items() if _n_varying(pairs, c.codes)]
        if not options.as_network:
            parsed.link_data = [{} for _ in self.rows]
            for name, (codes, texts) in columns.items():
                values = _typed(texts.to_pylist(), options.decimal)
                for data, code in zip(parsed.link_data, codes.tolist(), strict=True):
                    if values[code] is not None:
                        data[name] = values[code]


def _n_varying(pairs: Array, codes: Array) -> int:
    """The number of pairs whose rows differ in a column."""
    last = np.empty(pairs.max() + 1, codes.dtype)
    last[pairs] = codes
    return len(pd.unique(pairs[last[pairs] != codes]))


def _typed(texts: list[str], decimal: str | None) -> list[Any]:
    """A column's values: numbers if all are, but not codes such as 007. None marks a blank."""
    merged = {text: text for text in texts if "|" in text}  # such as -1|1
    given = [text for text in texts if text.lower() not in BLANKS and text not in merged]
    if given and all(re.fullmatch("0|[-+]?[1-9][0-9]{0,99}", text) for text in given):
        return list(map(({text: int(text) for text in given} | merged).get, texts))
    mark = decimal or evident_mark(given) or "."
    numbers = {text: None if re.match("0[0-9]", text) else parse(text, mark) for text in given}
    if numbers and None not in numbers.values():
        return list(map((numbers | merged).get, texts))
    return [text or None for text in texts]
