"""Formats that list a node and its neighbours in each line, and LEDA's lists."""

from collections.abc import Iterable

import numpy as np

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.delimited import TextTable
from nxtrade.io.graphs.header import open_table
from nxtrade.io.graphs.listing import Choices, Link, Listing, labels_of
from nxtrade.io.text.files import reading
from nxtrade.io.text.sources import Sheet
from nxtrade.network.arrays import codes_of


def read_sif(sheet: Sheet, choices: Choices) -> Listing:
    """Cytoscape's lines of a node, a kind of link, and targets. Tabs part them if there are any."""
    delimiter = "\t" if b"\t" in sheet.path.read_bytes() else " "
    table = open_table(sheet, choices) if choices.format else TextTable(sheet, delimiter, False)
    rows = _rows(table)
    for line, row in rows.items():
        if len(row) == 2:
            raise InputError(
                f"{sheet.place(line)} has two cells, and SIF has a node, a kind of link and its "
                "targets. If it is an edge list, add --format edges (format='edges' in Python)."
            )
    kinds = list(dict.fromkeys(row[1] for row in rows.values() if row[1:]))
    if choices.part is not None:
        kinds = [kinds[at] for at in choices.parts(sheet.name, "kind of link", kinds, merge=True)]
    chosen = set(kinds)
    lists = [row if row[1:] and row[1] in chosen else row[:1] for row in rows.values()]
    listing = _of_neighbours(sheet.name, (row[:1] + row[2:] for row in lists))
    listing.link_data = [{"interaction": row[1]} for row in lists for _ in row[2:]]
    listing.attribute_names = ["interaction"]
    if len(kinds) > 1:
        listing.notes.append(f"Took links of all kinds: {some(kinds)}. For one, add --part KIND.")
    return listing


def read_adjacency_list(sheet: Sheet, choices: Choices) -> Listing:
    """Lines of a node and its neighbours, as networkx writes them, or with a colon between."""
    rows = _rows(open_table(sheet, choices)).values()
    if all(row[0].endswith(":") for row in rows):
        return _of_neighbours(sheet.name, ([row[0][:-1], *row[1:]] for row in rows))
    return _of_neighbours(sheet.name, rows)


def read_leda(sheet: Sheet, choices: Choices) -> Listing:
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
            links.append(Link(int(source), int(target), data, directed))
        if len(links) != n_links:
            raise ValueError(f"it lists {len(links):,} of its {n_links:,} links")
    nodes: dict[int, dict] = {node: {} for node in range(1, len(labels) + 1)}
    listing = Listing.of_links(sheet.name, nodes, links, directed, choices.weight)
    listing.relabel(labels)
    return listing


def _rows(table: TextTable) -> dict[int, list[str]]:
    return {line: list(filter(None, row)) for line, row in table.rows()}


def _of_neighbours(name: str, rows: Iterable[list[str]]) -> Listing:
    lists = list(rows)
    codes, texts = codes_of(text for row in lists for text in row)
    labels, notes = labels_of(texts)  # type: ignore[arg-type]
    merged, nodes = codes_of(labels)
    codes, lengths = merged[codes], np.array(list(map(len, lists)), int)
    firsts = np.cumsum(lengths) - lengths
    sources = np.repeat(codes[firsts], lengths - 1)
    return Listing(name, nodes, sources, np.delete(codes, firsts), notes=notes or [])
