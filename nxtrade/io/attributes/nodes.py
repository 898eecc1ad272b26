"""Reads a table with a row for each node of a graph."""

from collections.abc import Collection, Hashable, Iterable
from os import PathLike
from unicodedata import normalize

import pandas as pd

from nxtrade import io
from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.text.numbers import MISSING, is_number
from nxtrade.io.text.tables import key
from nxtrade.network import label_index

_NODE_COLUMNS = "node", "nodeid", "id", "name", "label"


def read_attributes(
    path: str | PathLike[str],
    nodes: Iterable[Hashable],
    categories: Collection[str] = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """A table of attributes, indexed by node.

    The nodes are in the column called node, id, name or label, or else in the first that has any.
    If the first line is already a node's, the columns are named column1, column2 and so on.

    Args:
        path: Any file that `io.read_table` takes, or text with spaces between the columns.
        nodes: The graph's nodes. A label in the file stands for the node that is written that way.
        categories: Columns whose numbers are only codes. Like those of words, they stay text.
        decimal: The decimal mark, where it is unclear.
    """
    by_name = {_composed(str(node)): node for node in nodes}
    text = _cells(path, by_name).map(_composed)
    at = _node_column(text, by_name, path)
    text = text[text.iloc[:, at] != ""]
    labels = label_index(by_name.get(label, label) for label in text.iloc[:, at])
    columns = [
        io.to_numbers(cells, str(path), decimal).rename(name)
        if name not in categories and _holds_numbers(cells)
        else cells.where(cells != "")
        for number, (name, cells) in enumerate(text.items())
        if number != at and name  # a column without a name holds row numbers
    ]
    if not columns:
        raise InputError(f"{path} lists nodes and nothing else. Add a column of attributes.")
    return pd.concat(columns, axis=1).set_axis(labels.rename("node"))


def _composed(text: str) -> str:
    """Some programs write é as two characters."""
    return normalize("NFC", text)


def _cells(path: str | PathLike[str], nodes: Collection[str]) -> pd.DataFrame:
    text = io.read_table(path, header=False)
    if spaced := text.shape[1] == 1:
        text = text[0].str.split(expand=True).fillna("")
    first, below = text.iloc[0], text.iloc[1:]
    if _composed(first[0]) in nodes and first[0] not in set(below[0]):
        return text.rename(columns=lambda number: f"column{number + 1}")
    return below.set_axis(first.tolist(), axis=1) if spaced else io.read_table(path)


def _node_column(text: pd.DataFrame, nodes: Collection[str], path: object) -> int:
    found = {at: len(set(text.iloc[:, at]).intersection(nodes)) for at in range(text.shape[1])}
    if not (usable := [at for at in found if found[at]]):
        raise InputError(
            f"No column of {path} holds the graph's nodes, such as {some(nodes, 3)}. "
            "Label both alike."
        )
    named = [at for at in usable if key(text.columns[at]) in _NODE_COLUMNS]
    return max(named, key=found.__getitem__, default=usable[0])


def _holds_numbers(cells: pd.Series) -> bool:
    """Whether numbers outnumber the different words, so that a slip of the pen is an error."""
    given = cells[~cells.str.lower().isin(MISSING)]
    numeric = given.map(is_number).astype(bool)
    return given.empty or numeric.sum() > given[~numeric].nunique()
