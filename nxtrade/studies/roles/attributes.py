"""Choosing the nodes' attributes, and turning them into numbers."""

from collections.abc import Collection, Hashable, Iterable

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some
from nxtrade.canonical_correlation.fitting import as_table
from nxtrade.errors import InputError

_PENN_COLUMNS = {"pop", "emp", "rgdpo", "cn", "cgdpo", "csh_x", "csh_m"}
_COORDINATES = "latitude", "longitude"
_MOST_CATEGORIES = 50


def penn_indicators(table: pd.DataFrame) -> pd.DataFrame:
    """Seven indicators from the Penn World Table, as `read_indicators` gives it.

    Returns:
        The columns gdp (rgdpo), population (pop), employment (emp), gdp_per_capita, capital (cn),
        exports (csh_x · cgdpo) and imports (−csh_m · cgdpo).

    See Also:
        `trade_roles`, which uses these by default.

    References:
        Feenstra, Inklaar and Timmer, Am. Econ. Rev. 105, 3150 (2015).
    """
    table = table.rename(columns=_lower)
    if absent := sorted(_PENN_COLUMNS - set(table)):
        raise InputError(f"The table lacks {some(absent)}. Give the whole Penn World Table.")
    return pd.DataFrame(
        {
            "gdp": table["rgdpo"],
            "population": table["pop"],
            "employment": table["emp"],
            "gdp_per_capita": table["rgdpo"] / table["pop"],
            "capital": table["cn"],
            "exports": table["csh_x"] * table["cgdpo"],
            "imports": -table["csh_m"] * table["cgdpo"],  # the table gives imports as negative
        }
    )


def choose(
    table: pd.DataFrame, use: Iterable[Hashable] | None, categories: Iterable[Hashable] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The chosen columns as numbers, with one of 0 and 1 for each category; and notes."""
    if table.columns.has_duplicates:
        raise InputError("Two attributes have the same name. Rename one.")
    table, default, notes = _with_defaults(table)
    names, codes = (default if use is None else _names(table, use)), _names(table, categories)
    if not names:
        raise InputError("There are no attributes to relate to the wiring. Give a table of them.")
    columns = [
        _indicator_columns(table[name]) if name in codes or _is_text(table[name]) else table[name]
        for name in names
    ]
    chosen = as_table(pd.concat(columns, axis=1), "the table of attributes")
    if use is not None:
        notes = []
    if len(alike := chosen.columns[chosen.columns.map(_lower).duplicated(keep=False)]):
        notes.append(f"These differ only in letter case, and are kept apart: {some(alike)}.")
    return chosen, notes


def like_codes(table: pd.DataFrame) -> list[Hashable]:
    """The columns whose few whole numbers might stand for categories."""
    return [
        name
        for name, values in table.items()
        if 2 < values.nunique() <= min(_MOST_CATEGORIES, values.count() / 3)
        and (values.dropna() % 1 == 0).all()
    ]


def in_logarithms(table: pd.DataFrame, names: Collection[Hashable]) -> pd.DataFrame:
    """The table with ln of the named columns, which is missing for a value of 0 or less."""
    return table.apply(lambda each: np.log(each.where(each > 0)) if each.name in names else each)


def _with_defaults(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Hashable], list[str]]:
    """The table with what can be derived from it, the columns to use by default, and why."""
    if set(map(_lower, table)) >= _PENN_COLUMNS:
        derived = penn_indicators(table)
        own = [name for name in derived if name in table]
        note = (
            f"Derived {some(derived.columns.drop(own), 7)} from the Penn World Table. Choose "
            "others with --indicator (use= in Python)."
        )
        return table.assign(**derived.drop(columns=own)), list(derived), [note]
    known = [name for name in table if _lower(name) not in _COORDINATES and table[name].count()]
    labels = [name for name in known if _is_label(table[name])]
    note = f"Left out {some(labels)}: text with too many values to be categories."
    return table, [name for name in known if name not in labels], [note] if labels else []


def _names(table: pd.DataFrame, chosen: Iterable[Hashable]) -> list[Hashable]:
    """A name may hold a comma, so text is read as a list only if it names no column."""
    names: list[Hashable] = []
    for name in [chosen] if isinstance(chosen, str) else chosen:
        listed = isinstance(name, str) and name not in table
        names += map(str.strip, str(name).split(",")) if listed else [name]
    for name in names:
        check_choice(name, "attribute", table.columns)
    return list(dict.fromkeys(names))


def _lower(name: Hashable) -> str:
    return str(name).lower()


def _is_text(column: pd.Series) -> bool:
    values = column.dropna()
    return not values.empty and values.infer_objects().dtype.kind not in "biuf"


def _is_label(column: pd.Series) -> bool:
    most = min(_MOST_CATEGORIES, column.count() / 2)
    return _is_text(column) and column.dropna().map(str).nunique() > most


def _indicator_columns(column: pd.Series) -> pd.DataFrame:
    whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
    texts = column.map(lambda value: str(int(value) if whole else value), na_action="ignore")
    if texts.nunique() > _MOST_CATEGORIES:
        raise InputError(f"{column.name!r} has over {_MOST_CATEGORIES} categories. Merge some.")
    members = pd.get_dummies(texts, dtype=float)
    members.loc[column.isna().to_numpy()] = np.nan
    return members.add_prefix(f"{column.name}=")
