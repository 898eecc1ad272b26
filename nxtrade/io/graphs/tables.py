"""Tells which kind of graph a table holds, and asks where it could be read in two ways."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.io.graphs import header
from nxtrade.io.graphs.delimited import TextTable
from nxtrade.io.graphs.edge_list import EdgeList
from nxtrade.io.graphs.matrices import is_matrix, read_matrix
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph, declared_nodes, is_count, labels_of
from nxtrade.io.text.asking import ask, option
from nxtrade.io.text.columns import key
from nxtrade.io.text.numbers import are_numbers, is_number
from nxtrade.io.text.sources import Sheet
from nxtrade.io.text.tables import HEAD
from nxtrade.network.arrays import codes_of

_COUNTS = re.compile(
    r"(?i)\b(?:nodes|vertices) ?[:=] *[0-9,]+\W+(?:edges|links|arcs) ?[:=] *([0-9]{1,18})\b(?!,\d)"
    r"|^\W*[0-9]+ (?:nodes|vertices)\W+(?:and )?([0-9]{1,18}) (?:edges|links|arcs)\W*$"
)
_UNDIRECTED = re.compile(r"(?i)[#%]+ *undirected\b")
_TIMES = {"years": (1900, 2100), "Unix times": (6e8, 2.2e9)}


def read_delimited(sheet: Sheet, options: GraphOptions) -> tuple[str, ParsedGraph]:
    """The kind of table that a sheet is, and what it lists."""
    table = header.open_table(sheet, options)
    if options.format == "matrix":
        return "matrix", read_matrix(table, options)
    known = header.with_known_header(table, options)
    if known is None and not (options.format or options.columns):
        _check_is_no_other_table(table)
        if all(row[0].endswith(":") for row in table.head.values()):  # 1: 2 3
            return "adjacency list", read_adjacency_list(sheet, options)
        if is_matrix(table, options):
            return "matrix", read_matrix(table, options)
        if options.header is None and _starts_with_a_count(table):
            return "edge list", read_counted(sheet, options)
    table = known or header.with_evident_header(table, options)
    edges = EdgeList.read(table, header.column_roles(table, options), options)
    _check_comments(edges, options)
    if not table.names and options.header is None:
        _check_counts(edges)
        _check_header(edges)
    if not (table.names or options.format or options.columns):
        _check_neighbours(table)
    if not (known or options.columns):
        _check_columns(edges, options)
    for line, text in table.comments.items():
        if line < min(table.head) and (declared := _COUNTS.search(text)):
            _check_count(edges, int(declared[1] or declared[2]), line)
    edges.find_directions_and_sides()
    edges.drop(options.drop)
    edges.drop_totals(options)
    edges.choose_part(options)
    parsed = edges.to_parsed_graph(options)
    if parsed.weights is None and options.weight and any(map(table.is_numeric, edges.attributes)):
        parsed.notes.append("To take a column for the weights, add --columns weight=NAME.")
    if list(map(key, parsed.end_names)) == ["source", "target"] and not edges.attributes:
        parsed.layout = "source and target"
    if any(map(_UNDIRECTED.match, table.comments.values())):
        parsed.directed = False
        _halve_mirrored_weights(parsed)
    return "edge list", parsed


def read_counted(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """An edge list under a line with its numbers of nodes and links, as orbit counters take it."""
    table = header.open_table(sheet, options)
    line, counts = next(iter(table.head.items()))
    if not all(map(is_count, counts)):
        raise InputError(f"{sheet.place(line)} does not count nodes and links. Drop --format.")
    table = table.from_line(line + 1)
    edges = EdgeList.read(table, header.column_roles(table, options), options)
    if len(counts) > 1:
        _check_count(edges, int(counts[-1]), line)
    parsed = edges.to_parsed_graph(options)
    _add_numbered_nodes(parsed, int(counts[0]), first=0 if 0 in parsed.nodes else 1)
    return parsed


def read_konect(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """KONECT's files: the kind of network, its size, and then ends, weight and time."""
    table = header.open_table(sheet, options)
    kind, size = (table.comments.get(line, "").lstrip("%").lower().split() for line in (1, 2))
    if not kind or kind[0] not in ("sym", "asym", "bip"):
        raise InputError(
            f"{sheet.name} does not start with % sym, % asym or % bip, as KONECT's do."
        )
    weighted = options.weight is not None and "unweighted" not in kind
    if weighted and "dynamic" in kind:
        raise InputError(
            f"{sheet.name} lists when links come and go. For all that ever were, add "
            "--unweighted (weight=None in Python)."
        )
    roles = {"source": 0, "target": 1} | ({"weight": 2} if weighted and table.width > 2 else {})
    if table.width in (3, 4):
        table = replace(table, names=("source", "target", "weight", "time")[: table.width])
    edges = EdgeList.read(table, roles, replace(options, columns=roles))
    if "weight" in roles and {"weighted", "multiweighted"} & {*kind} and not np.all(edges.weights):
        # These are ratings, and a rating of 0 is a link too.
        table = replace(table, names=("source", "target", "rating", "time")[: table.width])
        edges = EdgeList.read(table, {"source": 0, "target": 1}, options)
        edges.notes.append("Some ratings are 0, so the ratings are not the weights.")
    elif not weighted:
        edges.columns.pop(2, None)
    sizes = list(map(int, size)) if all(map(is_count, size)) else []
    if sizes:
        _check_count(edges, sizes[0], 2)
    parsed = edges.to_parsed_graph(options)
    if weighted and kind[1:] and table.width == 2:  # a link stands as often as it occurs
        parsed.weights, parsed.weight_name = np.ones(len(edges.rows)), "their number of lines"
    parsed.directed = kind[0] == "asym"
    if kind[0] == "bip" and options.two_mode is not False:
        parsed.split_sides(*(range(1, declared_nodes(sheet.name, n) + 1) for n in sizes[1:3]))
    elif len(sizes) > 1:
        _add_numbered_nodes(parsed, sizes[1], first=1)
    return parsed


def _starts_with_a_count(table: TextTable) -> bool:
    """Whether a lone number stands above links among that many numbered nodes."""
    first, *links = table.head.values()
    ends = [end for link in links for end in link[:2]]
    if len(first) > 1 or not links or not all(map(is_count, first + ends)):
        return False
    return all(len(link) > 1 for link in links) and max(map(int, ends)) <= int(first[0])


def _add_numbered_nodes(parsed: ParsedGraph, n: int, first: int) -> None:
    """Nodes without links are known only from the count."""
    numbers = range(first, first + declared_nodes(parsed.name, n))
    if all(isinstance(node, int) and node in numbers for node in parsed.nodes):
        place = np.array(parsed.nodes) - first
        parsed.sources, parsed.targets = place[parsed.sources], place[parsed.targets]
        parsed.nodes = list(numbers)


def _halve_mirrored_weights(parsed: ParsedGraph) -> None:
    """A list that gives every undirected link both ways does not mean twice the weight."""
    if parsed.weights is not None:
        links = np.column_stack([parsed.sources, parsed.targets, parsed.weights])
        mirrored = links[:, [1, 0, 2]]
        if np.array_equal(links[np.lexsort(links.T)], mirrored[np.lexsort(mirrored.T)]):
            parsed.weights = parsed.weights / 2
            parsed.notes.append("Every link is listed both ways, so each line has half its weight.")


def _check_count(edges: EdgeList, declared: int, line: int) -> None:
    if len(edges.rows) < declared:
        raise InputError(
            f"{edges.table.name} is cut off: it lists {count(len(edges.rows), 'link')}, fewer than "
            f"the {declared:,} that line {line} declares. Download it again or, if you shortened "
            "it on purpose, correct that line."
        )


def _check_comments(edges: EdgeList, options: GraphOptions) -> None:
    """Ask about a comment that could be a link from a name such as #python."""
    table = edges.table
    marked = {line: text for line, text in table.comments.items() if text[1:2].strip("#% \t")}
    labels = edges.ends[0].texts
    if options.comments is not None or not marked or are_numbers(labels[:HEAD].to_pylist()):
        return
    nodes = set(labels.to_pylist())
    has_marked_names = any(name.startswith(("#", "%")) for name in nodes)
    for line, text in marked.items():
        cells = table.split(text.replace(",", " ") if table.delimiter == " " else text)
        if not max(edges.roles["source"], edges.roles["target"]) < len(cells) <= table.width:
            continue
        if [cells[0].lstrip("#%"), *cells[1:]] == list(table.names):
            continue
        among_links = line >= table.first_line if table.names else line > min(table.head)
        in_a_table = table.delimiter != " " and among_links
        if has_marked_names or in_a_table or cells[edges.roles["target"]] in nodes:
            raise ask(
                f"{table.sheet.place(line)} ({text[:60]}) could be a comment or a link.",
                {"a link": {"comments": False}, "a comment": {"comments": True}},
            )


def _check_counts(edges: EdgeList) -> None:
    """Ask about a first line that could be the numbers of nodes and links."""
    line, row = next(iter(edges.table.head.items()))
    if len(edges.rows) < 2 or not all(map(is_count, row)) or len(set(row[:-1])) > 1:
        return
    n, m, n_listed = int(row[0]), int(row[-1]), len(edges.rows) - 1
    exact = len(row) == 1 or m == n_listed
    if not exact and m <= max(n + 1, n_listed):
        return
    used = {text for end in edges.ends for text in end._replace(codes=end.codes[1:]).labels()}
    if not all(map(is_count, used)):
        return
    highest = max(len(used), *map(int, used))
    if highest == n or (exact and highest < n):  # with too few links, it may be cut off
        readings: dict[str, Any] = {"the counts": {"format": "counted"}}
        if len(row) > 1:
            readings["a link"] = {"header": False}
        place = edges.table.sheet.place(line)
        raise ask(f"{place} ({' '.join(row)}) could count the nodes and links.", readings)


def _check_header(edges: EdgeList) -> None:
    """Ask about a first line of words that come only once, as a header's do."""
    line, row = next(iter(edges.table.head.items()))
    firsts = [[str(texts[code]) for code in codes[:HEAD]] for codes, texts in edges.ends]
    names, others = [end[0] for end in firsts], firsts[0][1:] + firsts[1][1:]
    if len(edges.rows) < 2 or any(map(is_number, row)) or not all(names):
        return
    if all(re.search("[0-9]", name) for name in names) or max(map(len, names + others)) == 1:
        return
    ends = np.stack([end.codes for end in edges.ends])
    alone = (np.bincount(ends.ravel())[ends] == 1).all(axis=0)
    alike = any(name.istitle() == names[0].istitle() for name in others)
    if alone[0] and not (alike and alone[1:].mean() >= 0.5):
        raise header.header_or_link(edges.table, line)


def _check_neighbours(table: TextTable) -> None:
    """Ask if a third cell, which only some lines have, could be one more neighbour."""
    firsts, thirds = table.sample(0), table.sample(2)
    ragged = 0 < len(thirds) < len(firsts) == len(set(firsts))
    if ragged and table.width == 3 and set(thirds) <= {*firsts, *table.sample(1)}:
        raise ask(
            f"The third cells of {table.name} could be weights or nodes.",
            {"weights": {"format": "edges"}, "a node's neighbours": {"format": "adjlist"}},
        )


def _check_columns(edges: EdgeList, options: GraphOptions) -> None:
    """Ask where the columns that were taken by their order hold figures or times."""
    table, roles = edges.table, edges.roles
    ends = {role: roles[role] + 1 for role in ("source", "target")}
    targets = set(table.sample(roles["target"]))
    fractions = [text for text in targets if re.fullmatch(r"-?[0-9]+[.,][0-9]*[1-9]", text)]
    if fractions and are_numbers(targets) and targets.isdisjoint(table.sample(roles["source"])):
        raise InputError(
            f"{table.name} has figures such as {min(fractions)} where the targets of its links "
            f"should be. If they are names, add {option(columns=ends)}."
        )
    if table.names or edges.weights is None or options.weight != "weight" or len(edges.weights) < 2:
        return
    for times, (least, most) in _TIMES.items():
        in_range = least <= edges.weights.min() and edges.weights.max() <= most
        if in_range and not np.any(edges.weights % 1):
            raise ask(
                f"The third column of {table.name} could hold weights or {times}.",
                {"weights": {"columns": ends | {"weight": 3}}, times: {"columns": ends}},
            )


def _check_is_no_other_table(table: TextTable) -> None:
    """Refuse the tables whose first two columns would make a graph that means nothing."""
    first_rows = [set(map(key, row)) for row in list(table.head.values())[:5] if len(row) > 2]
    if any({"reporter", "partner"} <= names for names in first_rows):
        raise InputError(
            f"{table.name} does not say whether its reporters import or export. Add a column "
            "flow, or name --columns exporter=...,importer=...,value=..."
        )
    if any(name.startswith(("country", "iso", "year")) for names in first_rows for name in names):
        from nxtrade.io.attributes.indicators import holds_indicators

        if holds_indicators(table.sheet):
            raise InputError(
                f"{table.name} holds indicators by country and year, and no links. Give it to "
                "--indicators (read_indicators in Python), beside a file of flows."
            )


def read_sif(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """Cytoscape's lines of a node, a kind of link, and targets, separated by tabs or spaces."""
    delimiter = "\t" if b"\t" in sheet.path.read_bytes() else " "
    table = (
        header.open_table(sheet, options) if options.format else TextTable(sheet, delimiter, False)
    )
    rows = _rows(table)
    for line, row in rows.items():
        if len(row) == 2:
            raise InputError(
                f"{sheet.place(line)} has two cells, and SIF has a node, a kind of link and its "
                "targets. If it is an edge list, add --format edges (format='edges' in Python)."
            )
    kinds = list(dict.fromkeys(row[1] for row in rows.values() if row[1:]))
    if options.part is not None:
        kinds = [kinds[at] for at in options.parts(sheet.name, "kind of link", kinds, merge=True)]
    chosen = set(kinds)
    lists = [row if row[1:] and row[1] in chosen else row[:1] for row in rows.values()]
    parsed = _of_neighbours(sheet.name, (row[:1] + row[2:] for row in lists))
    parsed.link_data = [{"interaction": row[1]} for row in lists for _ in row[2:]]
    parsed.attribute_names = ["interaction"]
    if len(kinds) > 1:
        parsed.notes.append(f"Took links of all kinds: {some(kinds)}. For one, add --part KIND.")
    return parsed


def read_adjacency_list(sheet: Sheet, options: GraphOptions) -> ParsedGraph:
    """Lines of a node and its neighbours, as networkx writes them, or with a colon between."""
    rows = _rows(header.open_table(sheet, options)).values()
    if all(row[0].endswith(":") for row in rows):
        return _of_neighbours(sheet.name, ([row[0][:-1], *row[1:]] for row in rows))
    return _of_neighbours(sheet.name, rows)


def _rows(table: TextTable) -> dict[int, list[str]]:
    return {line: list(filter(None, row)) for line, row in table.rows()}


def _of_neighbours(name: str, rows: Iterable[list[str]]) -> ParsedGraph:
    lists = list(rows)
    codes, texts = codes_of(text for row in lists for text in row)
    labels, notes = labels_of(texts)
    merged, nodes = codes_of(labels)
    codes, lengths = merged[codes], np.array(list(map(len, lists)), int)
    firsts = np.cumsum(lengths) - lengths
    sources = np.repeat(codes[firsts], lengths - 1)
    return ParsedGraph(name, nodes, sources, np.delete(codes, firsts), notes=notes or [])
