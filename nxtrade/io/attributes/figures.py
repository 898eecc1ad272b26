"""Finds the figures in a table by country, year and indicator, whichever runs along the top."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

import pandas as pd

from nxtrade.io.text.columns import Columns, find_columns, key, roles_in
from nxtrade.io.text.countries import are_countries, is_group, is_world
from nxtrade.io.text.numbers import is_number
from nxtrade.io.text.tables import Table, year_in_header

ROLES = {
    "country": "countrycode iso3 iso3c iso3code isocode iso countryiso3 countryiso3code ccode "
    "refarea location code iso2 iso2c country countryname economy entity nation geo land pays name",
    "year": "year yr time timeperiod period date jahr annee ano anno timecode",
    "indicator": "indicatorcode seriescode variablecode indicator indicatorname seriesname series "
    "variable",
    "value": "value obsvalue",
}
_LABELS = {*ROLES["country"].split(), *ROLES["indicator"].split(), "timecode", "scale"}
_CODED = re.compile(r".*\[([\w.]+)\]")  # DataBank's Chile [CHL]
_JOIN = re.compile(r"(?<=\]) - ")
_SERIES = re.compile(r"[A-Z0-9_]{2,}(\.[A-Z0-9_]+)+")  # the World Bank's SP.POP.TOTL
_FOOTER = "Data from database"  # DataBank may put a table of metadata below it


def is_header(names: list[str], named: Columns) -> bool:
    """Whether the countries and the years each have a column, or run along the top."""
    roles = roles_in(names, ROLES, named)
    if not roles and named:
        return False
    parts = [_JOIN.split(name) for name in names]
    years = sum(any(map(year_in_header, each)) for each in parts)
    tops = [_code(part) for each in parts for part in each if len(part) > 2]
    tops = [top for top in tops if key(top) not in _LABELS and not _SERIES.fullmatch(top)]
    tops = [top for top in tops if not (is_group(top) or is_world(top) or _is_year(top))]
    if "year" in roles:
        return "country" in roles or (len(names) > 2 and are_countries(tops))
    if "country" in roles:  # "Name, 2021" may be a title
        is_plain = any(key(name).startswith(("country", "iso")) for name in names)
        return years >= (1 if is_plain else 2)
    if "indicator" in roles:
        return years > 0 and are_countries(tops)
    return years == len(names) - 1 > 1 and not is_number(names[0])


def figures_of(table: Table, named: Columns) -> pd.DataFrame:
    """The `text` of each figure, with its `country`, `year` and `indicator`, indexed by line."""
    names, roles = table.names, _roles(table, named)
    cells = replace(table, names=list(map(str, range(len(names))))).frame(end=_FOOTER)
    cells = cells[(cells != names).any(axis=1)]  # files that were pasted together repeat the header
    title = PurePath(table.sheet.name).name.removesuffix(", sheet Data")  # as DataBank calls each
    stem = title.rpartition(", sheet ")[2].partition(".")[0]
    down = {"indicator": "value" if stem == "the DataFrame" else stem}
    down |= {role: cells[str(at)] for role, at in roles.items() if role != "value"}
    across = [role for role in ("year", "country", "indicator") if role not in roles]
    if not across and "value" in roles:
        return pd.DataFrame(down | {"text": cells[str(roles["value"])]})
    labels = {at for role, at in roles.items() if role != "value"}
    pieces = []
    for at, name in enumerate(names):
        is_figures = name and at not in labels and key(name) not in _LABELS
        if is_figures and (top := _top(name, across or ["indicator"])):
            pieces.append(pd.DataFrame(down | top | {"text": cells[str(at)]}))
    return pd.concat(pieces or [pd.DataFrame(columns=["indicator", "text"], dtype=str)])


def _roles(table: Table, named: Columns) -> dict[str, int]:
    """The countries are in the first column of ISO codes or names. Numbers may be anyone's."""
    names, where = table.names, table.sheet.name
    roles = find_columns(names, ROLES, named, where)
    if "country" not in roles and "year" not in roles and "indicator" not in roles:
        return roles | {"country": 0}
    rows = [cells for _, cells in islice(table.rows(), 2000)]
    for alias in ROLES["country"].split() if "country" not in named else ():
        if found := find_columns(names, {"country": alias}, where=where):
            labels = {"".join(cells[found["country"] :][:1]) for cells in rows}
            if are_countries([label for label in labels if label and not is_number(label)]):
                return roles | found
    return roles


def _top(name: str, across: list[str]) -> dict[str, str]:
    """What a column's name gives of the roles that run along the top, if it gives enough.

    DataBank joins two of them: 2002 [YR2002] - Population, total [SP.POP.TOTL].
    """
    top: dict[str, str] = {}
    for part in _JOIN.split(name) if len(across) > 1 else [name]:
        if "year" in across and (year := year_in_header(part)):
            top["year"] = str(year)
        elif "country" in across and not _SERIES.fullmatch(_code(part)):
            top["country"] = _code(part)
        else:
            top["indicator"] = _code(part) if _SERIES.fullmatch(_code(part)) else part
    return top if top.keys() >= set(across) - {"indicator"} else {}


def _code(name: str) -> str:
    found = _CODED.fullmatch(name)
    return found[1] if found else name


def _is_year(name: str) -> bool:
    return bool(year_in_header(name)) or key(name) in ROLES["year"].split()
