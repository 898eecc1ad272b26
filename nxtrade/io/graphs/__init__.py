"""Reads graph files. The content shows the format, whatever the file is called."""

import re
from pathlib import PurePath
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import count
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import Columns
from nxtrade.io.graphs.edge_list import read_edge_list
from nxtrade.io.graphs.listing import Listing
from nxtrade.io.graphs.markup import read_gml, read_graphml, read_leda
from nxtrade.io.graphs.pajek import read_pajek
from nxtrade.io.text import files
from nxtrade.io.text.files import FilePath
from nxtrade.io.text.numbers import check_mark
from nxtrade.io.text.sources import Sheet, sheets
from nxtrade.io.text.tables import head
from nxtrade.network import Network
from nxtrade.nulls.undirected import symmetrize

_FORMATS = (
    (r"\A\s*<(\?xml|graphml|!--)", read_graphml),
    (r"(?m)^LEDA\.GRAPH", read_leda),
    (r"(?mi)^[ \t]*\*(vertices|network)\b", read_pajek),
    (r"(?m)^[ \t]*graph\s*\[", read_gml),
)


def read_graph(
    path: FilePath,
    *,
    directed: bool | None = None,
    weight: str | None = "weight",
    columns: Columns | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    as_network: bool = False,
) -> Any:
    """An edge list, or a GraphML, GML, Pajek or LEDA file, plain or gzipped.

    Loops and links of weight 0 are dropped, and their nodes stay. Repeated links merge, and their
    weights add. `G.graph["notes"]` says what was done.

    Args:
        path: The file. An edge list may be any table that `read_table` reads.
        directed: By default as the file says; an edge list that does not say is directed.
        weight: The column or attribute that holds the weights, or None to ignore them. In the
            graph it is called "weight".
        columns: An edge list's source, target and weight, each by name or by number from 1.
        header: Whether an edge list's first line names its columns, where that is unclear.
        decimal: The decimal mark of an edge list's weights, where that is unclear.
        as_network: Give a `Network`, which has no notes.

    Examples:
        >>> path = getfixture("tmp_path") / "votes.txt"
        >>> _ = path.write_text("# who voted for whom\\nann bob\\nbob cy\\n")
        >>> list(read_graph(path).edges)
        [('ann', 'bob'), ('bob', 'cy')]
    """
    check_mark(decimal)
    if isinstance(path, pd.DataFrame):
        raise InputError("read_graph takes a path. For a DataFrame, use nx.from_pandas_edgelist.")
    listings = []
    with sheets(path) as found:
        for sheet in found:
            if any(line.strip() for line in head(sheet)):
                listings.append(
                    _list(sheet, weight, columns=columns, header=header, decimal=decimal)
                )
            if len(listings) > 1:
                raise InputError(f"{path} holds several files or sheets. Save the graph by itself.")
    if not listings:
        raise InputError(f"{path} is empty.")
    listing = listings[0]
    if directed is False and not listing.sure_of_direction and not listing.has_mutual_pairs():
        listing.directed = False  # each link stands once, with its whole weight
    G = listing.to_graph()
    if directed is not None and directed != G.is_directed():
        G = G.to_directed() if directed else symmetrize(G)
    links = count(G.number_of_edges(), "arc" if G.is_directed() else "undirected link")
    read = f"Read {PurePath(path).name} ({listing.kind}): {count(len(G), 'node')} and {links}."
    G.graph["notes"] = [read, *listing.notes]
    return Network.from_graph(G) if as_network else G


def read_network(path: FilePath, **options: Any) -> tuple[Network, list[str]]:
    """`read_graph` as a `Network`, with the notes on what was done."""
    G = read_graph(path, **options)
    return Network.from_graph(G), G.graph["notes"]


def _list(sheet: Sheet, weight: str | None, **options: Any) -> Listing:
    with files.reading(sheet.name):
        text = sheet.path.read_text(encoding="utf-8")
    if re.match(r"(?i)\s*(<!doctype html|<html|\[?\s*\{\s*\")", text):
        raise InputError(f"{sheet.name} is a web page or JSON. Download the data as CSV.")
    for pattern, read in _FORMATS:
        if re.search(pattern, text[: files.CHUNK]):
            return read(text, sheet.name, weight)
    return read_edge_list(sheet, weight, **options)
