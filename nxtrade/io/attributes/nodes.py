"""Reads tables with a row for each node of a graph, or for each network of a collection."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from os import PathLike
from pathlib import PurePath
from unicodedata import normalize

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.text.columns import Columns, check_roles, find_columns, roles_in, with_examples
from nxtrade.io.text.countries import is_world
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.numbers import MISSING, is_number, to_numbers
from nxtrade.io.text.sources import Source
from nxtrade.io.text.tables import name_of, read_table
from nxtrade.io.text.totals import Drop, Total, find_total
from nxtrade.network import label_index

_NODE = {"node": "node nodeid id name label"}
_TOTALS = {
    "node": "node|id|name|label iso3|country|bank|firm|sector",
    "out/in": "out/in|outtotal/intotal|outtotals/intotals|outstrength/instrength "
    "exports/imports|assets/liabilities|lending/borrowing|sales/purchases",
}

_LABEL = {"label": "label class"}


def read_attributes(
    path: str | PathLike[str],
    nodes: Iterable[Hashable],
    categories: Collection[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table of attributes, indexed by node.

    The nodes are in the column called node, id, name or label, or else in the first that has any.
    If the first line is already a node's, the columns are named column1, column2 and so on.

    Args:
        path: Any file that `io.read_table` takes, or text with spaces between the columns.
        nodes: The graph's nodes. The file's labels are matched to them by `match_labels`.
        categories: Columns whose numbers are only codes. Like those of words, they stay text.
        decimal: The decimal mark, where it is unclear.
        encoding: That of a text file, where it is unclear.
    """
    nodes = list(nodes)
    text = _cells(path, nodes, encoding).map(lambda cell: normalize("NFC", cell))
    at, own = _node_column(text, nodes, path)
    text = text[text.iloc[:, at] != ""]
    labels = label_index(own.get(label, label) for label in text.iloc[:, at])
    columns = [
        to_numbers(cells, str(path), decimal).rename(name)
        if name not in categories and _holds_numbers(cells)
        else cells.where(cells != "")
        for number, (name, cells) in enumerate(text.items())
        if number != at and name  # a column without a name holds row numbers
    ]
    if not columns:
        raise InputError(f"{path} lists nodes and nothing else. Add a column of attributes.")
    return pd.concat(columns, axis=1).set_axis(labels.rename("node"))


def read_totals(
    path: str | PathLike[str],
    columns: Columns | None = None,
    drop: Collection[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """What each node sends and receives, for `reconstruct`. A row of sums is left out.

    Args:
        path: Any file that `io.read_table` takes.
        columns: The name, or the number from 1, of the columns node, out and in.
        drop: Nodes to leave out. With an empty list or name, no row is taken for a sum.
        decimal: The decimal mark, where it is unclear.
        encoding: That of a text file, where it is unclear.

    Returns:
        The columns `out` and `in`, indexed by node, with `attrs["notes"]`.
    """
    check_roles(columns, _TOTALS)
    table, where = read_table(path, encoding=encoding), str(path)
    names = list(table.columns)
    found = find_columns(names, _TOTALS, columns or {}, where)
    if len(others := [at for at in range(len(names)) if at not in found.values()]) == 1:
        found.setdefault("node", others[0])
    for role, question, cure in [
        ("out", "columns hold what a node sends and what it receives", "out=NAME,in=NAME"),
        ("in", "column holds what a node receives", "in=NAME"),
        ("node", "column names the nodes", "node=NAME"),
    ]:
        if role not in found:
            listed = with_examples(names, table.head().to_numpy().tolist())
            raise InputError(
                f"In {where}, which {question}? It has {listed}. Add --columns {cure}."
            )
    node, out, into = (table.iloc[:, found[role]] for role in ("node", "out", "in"))
    totals = pd.DataFrame(
        {"out": to_numbers(out, where, decimal), "in": to_numbers(into, where, decimal)}
    ).set_axis(node)
    notes = [f"Each {node.name or 'row'} sends {out.name} and receives {into.name}."]
    dropped = Drop.of(drop)
    dropped.check_among(node.tolist(), "node")
    totals = totals[[not dropped.has("node", label) for label in node]]
    rows, sides = np.indices(totals.shape).reshape(2, -1)
    named = (Total(at, label, False) for at, label in enumerate(totals.index) if is_world(label))
    total = find_total(list(totals.index), rows, [sides], totals.to_numpy().ravel())
    if (total := total or next(named, None)) and dropped.finds_totals:
        dropped.confirm(total, where)
        totals = totals.iloc[np.arange(len(totals)) != total.index]
        notes.append(total.note("the row"))
    totals.attrs["notes"] = notes
    return totals


def _cells(path: str | PathLike[str], nodes: list[Hashable], encoding: str | None) -> pd.DataFrame:
    text = read_table(path, header=False, encoding=encoding)
    if spaced := text.shape[1] == 1:
        text = text[0].str.split(expand=True).fillna("")
    first, below = text.iloc[0], text.iloc[1:]
    is_heading = roles_in([first[0]], _NODE) and first[0] not in nodes
    if not is_heading and match_labels([first[0]], nodes) and first[0] not in set(below[0]):
        return text.rename(columns=lambda number: f"column{number + 1}")
    return below.set_axis(first.tolist(), axis=1) if spaced else read_table(path, encoding=encoding)


def _node_column(text: pd.DataFrame, nodes: list[Hashable], path: object) -> tuple[int, dict]:
    """The place of the column of nodes, and the node that each of its labels stands for."""
    places = range(text.shape[1])
    named = [at for at in places if roles_in([text.columns[at]], _NODE)]
    for choice in named, *([at] for at in places):
        matches = {at: match_labels(text.iloc[:, at], nodes) for at in choice}
        if any(matches.values()):
            return max(matches.items(), key=lambda each: len(each[1]))
    raise InputError(
        f"No column of {path} holds the graph's nodes, such as {some(nodes, 3)}. Label both alike."
    )


def _holds_numbers(cells: pd.Series) -> bool:
    """Whether numbers outnumber the different words, so that a slip of the pen is an error."""
    given = cells[~cells.str.lower().isin(MISSING)]
    numeric = given.map(is_number).astype(bool)
    return given.empty or numeric.sum() > given[~numeric].nunique()


def read_labels(
    source: Source, names: Sequence[str], encoding: str | None = None
) -> dict[str, str]:
    """The label of each named network, in lower case.

    One column holds the networks' names or files. The labels are in the only other column, or in
    the one headed "label" or "class". The header is optional, and other rows are passed over.

    Args:
        source: A path or a DataFrame.
        names: The networks.
        encoding: That of a text file, where it is unclear.

    Returns:
        The label of each of `names`.

    See Also:
        read_table

    Examples:
        >>> table = pd.DataFrame({"kind": ["Web", "food"], "file": ["nets/a.gml.gz", "b.net"]})
        >>> read_labels(table, ["a", "b"])
        {'a': 'web', 'b': 'food'}
    """
    table = read_table(source, _LABEL["label"].split(), header=False, encoding=encoding)
    place = name_of(source)

    def networks(cells: pd.Series) -> pd.Series:
        stems = cells.map(lambda cell: PurePath(cell.replace("\\", "/").removesuffix(".gz")).stem)
        by_name, by_file = (each.map(match_labels(each, names)) for each in (cells, stems))
        return by_name.astype(object).where(by_name.notna(), by_file).fillna("")

    found = max((networks(table[at]) for at in table), key=lambda each: len({*each} - {""}))
    if not (named := found != "").any():
        raise InputError(f"{place} names none of the networks, such as {names[0]}.")
    cells = table.drop(columns=found.name).map(str.casefold)
    filled = [at for at in cells if (cells.loc[named, at] != "").any()]
    headed = [at for at in filled if not named.iloc[0] and roles_in([cells[at].iloc[0]], _LABEL)]
    if len(columns := headed or filled) != 1:
        raise InputError(f'{place} needs one column of labels. Give it the heading "label".')

    labels: dict[str, str] = {}
    for name, label in zip(found, cells[columns[0]], strict=True):
        if name and label and labels.setdefault(name, label) != label:
            raise InputError(f"{place} gives {name} two labels: {labels[name]} and {label}.")
    if missing := [name for name in names if name not in labels]:
        raise InputError(f"{place} has no label for {missing[0]}. Add one.")
    return labels
