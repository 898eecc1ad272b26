"""Reads graph files. Where two readings would give different graphs, it asks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, Literal, overload

import networkx as nx
import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import count
from nxtrade.errors import InputError
from nxtrade.io.graphs.formats import FORMATS, TABLES, check_is_text, read_sheet
from nxtrade.io.graphs.header import ROLES
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph
from nxtrade.io.text import files
from nxtrade.io.text.asking import with_tried_offers
from nxtrade.io.text.columns import Columns, check_roles
from nxtrade.io.text.files import FilePath
from nxtrade.io.text.numbers import check_mark
from nxtrade.io.text.sources import Sheet, sheets
from nxtrade.io.text.tables import head
from nxtrade.io.text.totals import Drop
from nxtrade.network import Network
from nxtrade.network.groups import SIDE


@overload
def read_graph(path: FilePath, *, as_network: Literal[True], **options: Any) -> Network: ...
@overload
def read_graph(path: FilePath, **options: Any) -> nx.Graph: ...
def read_graph(  # type: ignore[misc]
    path: FilePath,
    *,
    directed: bool | None = None,
    weight: str | None = "weight",
    columns: Columns | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    format: str | None = None,
    part: str | int | None = None,
    two_mode: bool | None = None,
    comments: bool | None = None,
    encoding: str | None = None,
    drop: str | Sequence[str] | None = None,
    as_network: bool = False,
) -> nx.Graph | Network:
    """Read an edge list, a matrix, or a file in a common graph format, plain or packed.

    Loops and links of weight 0 are dropped, and their nodes stay. Repeated links merge, and their
    weights add. The other columns of an edge list become edge attributes, and so does SIF's
    relation, as "interaction". Where merged links differ in an attribute, it holds all their
    values as one text, sorted and separated by bars: "activator|repressor".

    Args:
        path: The file. An edge list or a matrix may be any table that `read_table` reads.
        directed: By default as the file says. An edge list that does not say is directed, and so
            is a matrix that is not symmetric.
        weight: The column or attribute that holds the weights, or None to ignore them. In the
            graph it is called "weight".
        columns: An edge list's source, target and weight, each by name or by number from 1.
        header: Whether a table's first line names its columns.
        decimal: The decimal mark of a table's weights.
        format: "edges", "counted" (edges under a line of counts), "matrix", "adjlist", "sif",
            "konect", "mtx", "pajek", "gml", "graphml", "gexf", "leda" or "dl". By default the
            first bytes or the suffix tell it.
        part: Which of several graphs, relations, years or sheets to read, by name or by number
            from 1. In an edge list it may be a label of any other column, or several labels
            separated by commas. "all" merges relations, years or labels.
        two_mode: Whether sources and targets, or rows and columns, are two kinds of node. They
            get the attribute "bipartite", 0 and 1.
        comments: False if names may start with # or %. Before a space, these still start a comment.
        encoding: That of the text, such as "cp1251". By default UTF-8, UTF-16 or cp1252.
        drop: Labels to leave out of an edge list or a matrix, each as "LABEL" or "COLUMN=LABEL".
            A label whose weights are the sum of the others' is left out by default; [] keeps it.
        as_network: Give a `Network`, which is much quicker and smaller. It has no notes and no
            edge attributes, and cannot hold negative weights.

    Returns:
        A `DiGraph` or a `Graph`. `G.graph["reading"]` says in one sentence how the file was
        understood, and `G.graph["notes"]` adds what was merged and dropped.

    Raises:
        AmbiguousError: If the file can be read in several ways. It names the keywords for each.

    See Also:
        `read_flows` reads trade flows, and `Network.from_graph` converts a graph in memory.

    Examples:
        >>> path = getfixture("tmp_path") / "votes.txt"
        >>> _ = path.write_text("# who voted for whom\\nann bob\\nbob cy\\n")
        >>> list(read_graph(path).edges)
        [('ann', 'bob'), ('bob', 'cy')]
    """
    keywords = {name: value for name, value in locals().items() if name != "path"}
    network, parsed, about = with_tried_offers(partial(_read, path, **keywords), [path])
    if as_network:
        return network
    G = network.to_graph()
    parsed.add_link_data(G)
    G.graph.update(about)
    return G


def read_network(path: FilePath, **options: Any) -> tuple[Network, dict[str, Any]]:
    """`read_graph` as a `Network`, with its notes, reading and layout. Offers are not tried."""
    network, _, about = _read(path, **options)
    return network, about


def _read(path: FilePath, drop: Any = None, **keywords: Any) -> tuple[Network, ParsedGraph, dict]:
    options = GraphOptions(drop=Drop.of(drop), **keywords)
    if isinstance(path, pd.DataFrame):
        raise InputError("read_graph takes a path. For a DataFrame, use nx.from_pandas_edgelist.")
    check_mark(options.decimal)
    check_roles(options.columns, ROLES)
    if options.format is not None:
        check_choice(options.format, "graph format", [*TABLES, *FORMATS])
    kind, parsed = _parse(path, options)
    if options.two_mode is False:
        for data in parsed.node_data or []:
            data.pop(SIDE, None)
    elif options.two_mode and not any(SIDE in data for data in parsed.node_data or []):
        parsed.split_sides()
    network = parsed.to_network(options)
    nodes = count(network.n_nodes, "node")
    if network.two_mode:
        second = int(network.sides.sum())
        nodes += f" of two kinds ({network.n_nodes - second:,} and {second:,})"
    links = count(network.n_links, "arc" if network.directed else "undirected link")
    reading = parsed.reading(network.directed, options.as_network)
    notes = [f"Read {PurePath(path).name} ({kind}): {nodes} and {links}.", reading, *parsed.notes]
    layout = {"layout": parsed.layout} if parsed.layout else {}
    return network, parsed, {"notes": notes, "reading": reading} | layout


def _parse(path: FilePath, options: GraphOptions) -> tuple[str, ParsedGraph]:
    """What the file lists or, in a workbook or an archive, the chosen part of it."""
    with files.reading(path):
        start = files.start_of(files.existing(path))
    if options.format is None:
        check_is_text(str(path), start)
    chosen = None
    if start.startswith(b"PK"):
        with sheets(path, preview=True, encoding=options.encoding) as found:
            names = [sheet.name for sheet in found if _has_content(sheet)]
        if len(names) > 1:
            short = [
                name.removeprefix(str(path)).removeprefix(", sheet ").lstrip("/") for name in names
            ]
            chosen = names[options.parts(str(path), "table", short)[0]]
            options = replace(options, part=None)
    with sheets(path, encoding=options.encoding) as found:
        for sheet in found:
            if chosen in (None, sheet.name) and _has_content(sheet):
                return read_sheet(sheet, options)
    raise InputError(f"{path} is empty.")


def _has_content(sheet: Sheet) -> bool:
    return any(line.strip() for line in head(sheet))
