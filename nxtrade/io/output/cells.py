"""A result as plain columns, which every format can hold."""

import re

import pandas as pd

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table under one row of text headers, with its index in front if that has a name."""
    table = table.copy(deep=False)
    table.attrs = {}
    if table.columns.nlevels > 1:
        table.columns = [" ".join(map(str, parts)).strip() for parts in table.columns]
    else:
        table.columns = [str(name) for name in table.columns]
    table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    return table.rename(columns=str)


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """`flat`, with each column all numbers or all text."""
    table = flat(table)
    for at in text_columns(table):
        column = table.iloc[:, at].astype(object).infer_objects()
        if column.dtype.kind == "O":
            column = column.map(str, na_action="ignore").astype(object).where(column.notna(), None)
        table.isetitem(at, column)
    return table


def text_columns(table: pd.DataFrame) -> list[int]:
    """The places of the columns that may hold text."""
    return [at for at, kind in enumerate(table.dtypes) if kind.kind == "O"]
