"""Reads the table that gives each network its class."""

from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.io.text.columns import roles_in
from nxtrade.io.text.labels import match_labels
from nxtrade.io.text.sources import Source
from nxtrade.io.text.tables import name_of, read_table

_LABEL = {"label": "label class"}


def read_labels(
    source: Source, names: Sequence[str], encoding: str | None = None
) -> dict[str, str]:
    """The label of each named network, in lower case.

    One column holds the networks' names or files. The labels are in the only other column, or in
    the one headed "label" or "class". The header is optional, and other rows are passed over.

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
