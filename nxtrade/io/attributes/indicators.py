"""Reads indicators by country and year, and joins them to a network."""

import re
from collections.abc import Mapping
from itertools import chain, islice
from pathlib import PurePath

import networkx as nx
import pandas as pd

from nxtrade._utils.phrases import count, some, span
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.text.countries import aggregates, are_countries
from nxtrade.io.text.labels import match_countries, one_spelling
from nxtrade.io.text.numbers import MISSING, check_mark, evident_mark, is_number, to_numbers
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import (
    Table,
    find_table,
    first_line,
    key,
    name_of,
    position,
    year_in_header,
)
from nxtrade.network import GraphLike, Network

_NAMES = {
    "country": "countrycode iso3 iso3c iso3code isocode iso countryiso3 countryiso3code ccode "
    "refarea location code iso2 iso2c country countryname economy entity nation geo land pays name",
    "year": "year yr time timeperiod period date jahr annee ano anno",
    "indicator": "indicatorcode seriescode variablecode indicator indicatorname seriesname series "
    "variable",
    "value": "value obsvalue",
}
_INDEX = ["country", "year"]


def read_indicators(
    *paths: Source, columns: Mapping[str, str | int] | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """World Bank downloads, Penn World Table, or any table by country and year, long or wide.

    Regions and income groups are dropped, and so are columns of text. `attrs["notes"]` says so.

    Args:
        *paths: Files of the kinds that `read_flows` takes, or DataFrames. They are joined.
        columns: The name, or the number from 1, of any column that is not recognised, by role:
            country and year; and indicator and value, if each row holds one indicator.
        decimal: The decimal mark, "." or ",", for a table that leaves it open.

    Returns:
        A column of floats for each indicator, indexed by (country, year). Countries are as the
        table gives them: by code if it has codes.

    Examples:
        >>> read_indicators(pd.DataFrame({"iso3": ["CHL", "WLD"], "year": 2002, "pop": [16, 6300]}))
                       pop
        country year
        CHL     2002  16.0
    """
    check_mark(decimal)
    named = dict(columns or {})
    for role in named.keys() - _NAMES.keys():
        raise UnknownNameError.among(_NAMES, role, "column role")
    if not paths:
        raise InputError("Name at least one file of indicators.")
    parts: list[pd.DataFrame] = []
    notes: list[str] = []
    for source in paths:
        before, starts = len(parts), []
        with sheets(source) as found:
            for sheet in found:
                starts.append(first_line(sheet))
                if table := find_table(sheet, lambda names: _roles(names, named)):
                    parts.append(_read(table, named, decimal, notes))
        if len(parts) == before:
            raise InputError(
                f"{name_of(source)} holds no table by country and year: "
                f"{next(iter(starts), 'it is empty')}. Call the columns country and year, "
                "or name them with columns= in Python."
            )
    indicators = _joined(parts)
    indicators.attrs["notes"] = notes
    return indicators


def join_indicators(
    G: GraphLike, indicators: pd.DataFrame, year: int | None = None, *, only: str | None = None
) -> nx.Graph:
    """A copy of `G` whose nodes have one year's indicators as attributes.

    Codes and names match one another: KOR, 410 and "Korea, Rep." are one country.
    `graph["unmatched"]` lists the nodes that got nothing, and `graph["notes"]` names them.

    Args:
        G: A graph of countries.
        indicators: The result of `read_indicators`.
        year: By default the year of the network, or the only one of the table.
        only: Join this one indicator, and leave out the nodes that lack it.

    Examples:
        >>> table = pd.DataFrame({"country": ["Chile"], "year": 2002, "pop": [16]})
        >>> G = join_indicators(nx.DiGraph([("CHL", "PER")]), read_indicators(table))
        >>> G.nodes["CHL"], G.graph["unmatched"]
        ({'pop': 16.0}, ['PER'])
    """
    H = G.to_graph() if isinstance(G, Network) else G.copy()
    if only is not None:
        if only not in indicators:
            raise UnknownNameError.among(indicators, only, "indicator")
        indicators = indicators[[only]]
    years = indicators.index.unique("year").tolist()
    year = year or H.graph.get("year") or (years[0] if len(years) == 1 else None)
    if year not in years:
        wrong = f"have nothing for {year}" if year else "need a year, and the graph has none"
        raise InputError(f"The indicators {wrong}. Choose from {span(years)}.")
    rows = indicators.xs(year, level="year").dropna(how="all")
    matches = match_countries(H, rows.index)
    for node, country in matches.items():
        H.nodes[node].update(rows.loc[country].dropna().to_dict())
    unmatched = H.graph["unmatched"] = [node for node in H if node not in matches]
    note = f"Found indicators of {year} for {len(matches):,} of the {len(H):,} countries"
    note += f", and none for {some(unmatched, 20)}." if unmatched else "."
    if only is not None and unmatched:
        H.remove_nodes_from(unmatched)
        note += " Those are left out."
    H.graph["notes"] = [*H.graph.get("notes", []), note]
    return H


def holds_indicators(sheet: Sheet) -> bool:
    """Whether a sheet has a header that names its countries and years."""
    known = _NAMES["country"].split()
    table = find_table(sheet, lambda names: _roles(names, {}))
    return table is not None and any(key(name) in known for name in table.names)


def _best_countries(table: Table) -> dict[str, int]:
    """The first column of ISO codes or names. Numbers beside it may be the IMF's or anyone's."""
    rows, keys = [cells for _, cells in islice(table.rows(), 2000)], list(map(key, table.names))
    for at in (keys.index(alias) for alias in _NAMES["country"].split() if alias in keys):
        labels = {cells[at] for cells in rows if at < len(cells)}
        if are_countries([label for label in labels if not is_number(label)]):
            return {"country": at}
    return {}


def _roles(names: list[str], named: Mapping[str, str | int]) -> dict[str, int] | None:
    """The column of each role, if this is the header of a table by country and year."""
    keys, roles = list(map(key, names)), {}
    for role, aliases in _NAMES.items():
        if role in named:
            if (at := position(names, named[role])) is None:
                return None
            roles[role] = at
        elif known := [keys.index(alias) for alias in aliases.split() if alias in keys]:
            roles[role] = known[0]
    if "year" in roles:  # the countries are down a column, or along the header
        across = len(names) > 2 and are_countries([name for name in names if len(name) > 2][1:])
        return roles if "country" in roles or across else None
    years = sum(year_in_header(name) is not None for name in names)
    if years and "country" not in roles and years == len(names) - 1 and not is_number(names[0]):
        roles["country"] = 0
    # "Last Updated Date, 2021" is no header.
    return (
        roles
        if years > (not keys[0].startswith(("country", "iso"))) and "country" in roles
        else None
    )


def _read(
    table: Table, named: Mapping[str, str | int], decimal: str | None, notes: list[str]
) -> pd.DataFrame:
    """One table, as rows of country, year, indicator, value and place."""
    sheet, name = table.sheet, PurePath(table.sheet.name).name
    roles = _roles(table.names, named) or {}
    long = _long(table, roles if "country" in named else roles | _best_countries(table))
    long = long[~long["text"].str.lower().isin(MISSING)]
    groups = long.groupby("indicator", sort=False)
    words = [each for each, rows in groups if not _is_numeric(rows["text"])]
    if len(words) == groups.ngroups:
        raise InputError(f"{sheet.name} has countries and years, but no column of numbers.")
    long = long[~long["indicator"].isin(words)]
    if (nameless := long["country"] == "").any():
        notes.append(f"Dropped {count(long.index[nameless].nunique(), 'row')} without a country.")
    sums = aggregates(long["country"].unique().tolist())
    long = long[~long["country"].isin([*sums, ""])]
    spelled, remarks = one_spelling(long["country"].value_counts().index, countries=True)
    long = long.assign(country=long["country"].map(spelled))

    texts = long["text"].unique()[:10_000].tolist()
    likely = evident_mark(texts) or sheet.likely_mark(texts)
    pieces = [
        rows.assign(value=to_numbers(rows["text"], sheet.place, decimal, likely=likely).to_numpy())
        for _, rows in long.groupby("indicator", sort=False)
    ]
    if not pieces:
        others = some(sums) or "rows without a country"
        raise InputError(f"{sheet.name} has no country's figures, only those of {others}.")
    long = pd.concat(pieces)
    years = {text: _year(text) for text in long["year"].unique()}
    if bad := [text for text, year in years.items() if year is None]:
        line = long.index[long["year"].isin(bad)].min()
        raise InputError(f"{sheet.place(line)}: {bad[0][:60]!r} is not a year, such as 2002.")
    countries = count(long["country"].nunique(), "country", "countries")
    kept = some(long["indicator"].unique())
    notes.append(f"Read {name}: {kept}, for {countries}, {span(set(years.values()))}.")
    notes += [f"Dropped regions and other groups: {some(sorted(sums))}."] * bool(sums)
    notes += [f"Left out columns of text: {some(words)}."] * bool(words)
    notes += remarks
    return long.assign(year=long["year"].map(years), file=sheet.name).reset_index()


def _long(table: Table, roles: dict[str, int]) -> pd.DataFrame:
    """The text of each figure, with its country, year and indicator, indexed by its line."""
    names = table.names
    cells = Table(
        table.sheet, table.delimiter, table.line, list(map(str, range(len(names))))
    ).frame()
    # Files that were pasted together repeat the header.
    cells = cells[(cells != names).any(axis=1)]
    ids = {role: cells[str(at)] for role, at in roles.items() if role != "value"}
    stem = PurePath(table.sheet.name).name.rpartition(", sheet ")[2].partition(".")[0]
    labels = {*_NAMES["country"].split(), *_NAMES["indicator"].split(), "timecode"}
    others = [at for at, name in enumerate(names) if name and at not in roles.values()]
    if "year" not in roles:
        across = [("year", at) for at in others if year_in_header(names[at])]
    elif "country" not in roles:
        across = [("country", at) for at in others]
    elif roles.keys() >= {"indicator", "value"}:
        across = [("column", roles["value"])]
    else:
        others = sorted({*others, roles.get("value", -1)} - {-1})
        across = [("indicator", at) for at in others if key(names[at]) not in labels]
    plain = {"indicator": "value" if stem == "the DataFrame" else stem}
    pieces = [
        pd.DataFrame(plain | ids | {role: names[at], "text": cells[str(at)]}) for role, at in across
    ]
    return pd.concat(pieces or [pd.DataFrame(columns=["indicator", "text"], dtype=str)])


def _is_numeric(texts: pd.Series) -> bool:
    """Whether a column is of numbers. A few that are not must then be errors."""
    sample = texts.iloc[:: max(len(texts) // 200, 1)].tolist()
    return 2 * sum(is_number(text.rstrip("%*")) for text in sample) >= len(sample)


def _year(text: str) -> int | None:
    """The year of 2002, 2,002, YR2002 or a date."""
    found = re.search(r"(?<![0-9])([12][0-9]{3})(?![0-9])", text)
    return year_in_header(text) or (int(found[1]) if found else None)


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    for number, part in enumerate(parts[1:], 1):  # a country keeps its first spelling
        known = dict.fromkeys(chain.from_iterable(p["country"].unique() for p in parts[:number]))
        spelled = match_countries(part["country"].unique(), known)
        part["country"] = part["country"].map(spelled).fillna(part["country"])
    keys = [*_INDEX, "indicator"]
    long = pd.concat(parts, ignore_index=True).drop_duplicates([*keys, "value"])
    if (clash := long.duplicated(keys)).any():
        row = long[clash].iloc[0]
        raise InputError(
            f"{row['file']}, line {row['line']} gives {row['country']} a second, different "
            f"{row['indicator']} for {row['year']}. Keep one row for each country and year."
        )
    wide = long.pivot(index=_INDEX, columns="indicator", values="value")
    return wide[long["indicator"].unique().tolist()].rename_axis(columns=None)
