"""Reads the table that gives each network its class."""

from collections.abc import Sequence
from pathlib import PurePath

from nxtrade.errors import InputError
from nxtrade.io.text.sources import Source
from nxtrade.io.text.tables import name_of, read_table

_HEADINGS = "label", "class"


def read_labels(source: Source, names: Sequence[str]) -> dict[str, str]:
    """The label of each named network, in lower case.

    One column holds the networks' names or files. The labels are in the only other column, or in
    the one headed "label" or "class". The header is optional, and other rows are passed over.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"kind": ["Web", "food"], "file": ["nets/a.gml.gz", "b.net"]})
        >>> read_labels(table, ["a", "b"])
        {'a': 'web', 'b': 'food'}
    """
    table, place = read_table(source, _HEADINGS, header=False), name_of(source)
    spellings = {name.casefold(): name for name in names} | {name: name for name in names}

    def network(cell: str) -> str:
        stem = PurePath(cell.replace("\\", "/").removesuffix(".gz")).stem
        forms = cell, cell.casefold(), stem, stem.casefold()
        return next((spellings[form] for form in forms if form in spellings), "")

    found = max((table[at].map(network) for at in table), key=lambda each: len({*each} - {""}))
    if not (named := found != "").any():
        raise InputError(f"{place} names none of the networks, such as {names[0]}.")
    cells = table.drop(columns=found.name).map(str.casefold)
    filled = [at for at in cells if (cells.loc[named, at] != "").any()]
    headed = [at for at in filled if not named.iloc[0] and cells[at].iloc[0] in _HEADINGS]
    if len(columns := headed or filled) != 1:
        raise InputError(f'{place} needs one column of labels. Give it the heading "label".')

    labels: dict[str, str] = {}
    for name, label in zip(found, cells[columns[0]], strict=True):
        if name and label and labels.setdefault(name, label) != label:
            raise InputError(f"{place} gives {name} two labels: {labels[name]} and {label}.")
    if missing := [name for name in names if name not in labels]:
        raise InputError(f"{place} has no label for {missing[0]}. Add one.")
    return labels
