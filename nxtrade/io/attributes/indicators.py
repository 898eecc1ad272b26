"""Reads indicators by country and year, and joins them to a network.

Countries, years or indicators may run along the top of a table.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import PurePath

import networkx as nx
import pandas as pd

from nxtrade._utils.phrases import count, some, span
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.text.asking import with_tried_offers
from nxtrade.io.text.columns import Columns, check_roles, find_columns, key, roles_in
from nxtrade.io.text.countries import aggregates, are_countries, is_group, is_world
from nxtrade.io.text.labels import match_labels, one_spelling
from nxtrade.io.text.numbers import MISSING, check_mark, evident_mark, is_number, to_numbers
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import Table, find_table, first_line, name_of, year_in_header
from nxtrade.network import GraphLike, Network

_INDEX = ["country", "year"]

_ROLES = {
    "country": "countrycode iso3 iso3c iso3code isocode iso countryiso3 countryiso3code ccode "
    "refarea location code iso2 iso2c country countryname economy entity nation geo land pays name",
    "year": "year yr time timeperiod period date jahr annee ano anno timecode",
    "indicator": "indicatorcode seriescode variablecode indicator indicatorname seriesname series "
    "variable",
    "value": "value obsvalue",
}
_LABELS = {*_ROLES["country"].split(), *_ROLES["indicator"].split(), "timecode", "scale"}
_CODED = re.compile(r".*\[([\w.]+)\]")  # DataBank's Chile [CHL]
_JOIN = re.compile(r"(?<=\]) - ")
_SERIES = re.compile(r"[A-Z0-9_]{2,}(\.[A-Z0-9_]+)+")  # the World Bank's SP.POP.TOTL
_FOOTER = "Data from database"  # DataBank may put a table of metadata below it


def read_indicators(
    *paths: Source,
    columns: Columns | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """World Bank downloads, Penn World Table, or any table by country and year, long or wide.

    Regions and income groups are dropped, and so are columns of text. `attrs["notes"]` says so.

    Args:
        *paths: Files of the kinds that `read_flows` takes, or DataFrames. They are joined.
        columns: The name, or the number from 1, of any column that is not recognised, by role:
            country and year; and indicator and value, if each row holds one indicator.
        decimal: The decimal mark, "." or ",", for a table that leaves it open.
        encoding: That of text files, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        A column of floats for each indicator, indexed by (country, year). Countries are as the
        table gives them: by code if it has codes.

    See Also:
        join_indicators, read_flows

    Examples:
        >>> read_indicators(pd.DataFrame({"iso3": ["CHL", "WLD"], "year": 2002, "pop": [16, 6300]}))
                       pop
        country year
        CHL     2002  16.0
    """
    read = partial(_read_all, paths, columns=columns, decimal=decimal, encoding=encoding)
    return with_tried_offers(read, paths)


def _read_all(
    paths: Sequence[Source], columns: Columns | None, decimal: str | None, encoding: str | None
) -> pd.DataFrame:
    check_mark(decimal)
    check_roles(columns, _ROLES)
    named = dict(columns or {})
    if not paths:
        raise InputError("Name at least one file of indicators.")
    parts: list[pd.DataFrame] = []
    notes: list[str] = []
    for source in paths:
        before, starts = len(parts), []
        with sheets(source, wanted=_is_data, encoding=encoding) as found:
            for sheet in found:
                starts.append(first_line(sheet))
                is_data = _is_data(sheet.name.partition(", sheet ")[2])
                if is_data and (table := find_table(sheet, lambda row: _is_header(row, named))):
                    parts.append(_read(table, named, decimal, notes))
        if len(parts) == before:
            raise InputError(
                f"{name_of(source)} holds no table by country and year: "
                f"{next(iter(starts), 'it is empty')}. Call the columns country and year, "
                "or name them with columns={'country': ..., 'year': ...} in Python."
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

    Returns:
        A networkx graph with a node attribute for each indicator.

    See Also:
        read_indicators, match_countries

    Examples:
        >>> table = pd.DataFrame({"country": ["Chile"], "year": 2002, "pop": [16]})
        >>> G = join_indicators(nx.DiGraph([("CHL", "PER")]), read_indicators(table))
        >>> G.nodes["CHL"], G.graph["unmatched"]
        ({'pop': 16.0}, ['PER'])
    """
    H = G.copy() if isinstance(G, nx.Graph) else Network.from_graph(G).to_graph()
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
    matches = match_labels(H, rows.index)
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
    table = find_table(sheet, lambda names: _is_header(names, {}))
    return table is not None and "country" in roles_in(table.names, _ROLES)


def _is_data(name: str) -> bool:
    """False for the World Bank's notes beside a table, which may repeat its start."""
    return "metadata" not in name.lower()


def _read(table: Table, named: Columns, decimal: str | None, notes: list[str]) -> pd.DataFrame:
    """One table, as rows of country, year, indicator, value and place."""
    sheet, name = table.sheet, PurePath(table.sheet.name).name
    long = _figures_of(table, named)
    long = long[~long["text"].str.lower().isin(MISSING)]
    groups = long.groupby("indicator", sort=False)
    words = [each for each, rows in groups if not _is_numeric(rows["text"])]
    if len(words) == groups.ngroups:
        raise InputError(f"{sheet.name} has countries and years, but no column of numbers.")
    long = long[~long["indicator"].isin(words)]
    if (nameless := long["country"] == "").any():
        notes.append(f"Dropped {count(long.index[nameless].nunique(), 'row')} without a country.")
    labels = long["country"].unique().tolist()
    sums = aggregates(labels) | ({"ARB"} & set(labels))  # the Arab World; Aruba is ABW
    if {"countrycode", "seriescode"} & set(map(key, table.names)):  # the World Bank's names
        sums |= set(filter(is_group, labels))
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
    long = _without_missing_codes(pd.concat(pieces), remarks)
    years = {text: _year(text) for text in long["year"].unique()}
    if bad := [text for text, year in years.items() if year is None]:
        line = long.index[long["year"].isin(bad)].min()
        raise InputError(f"{sheet.place(line)}: {bad[0][:60]!r} is not a year, such as 2002.")
    countries = count(long["country"].nunique(), "country", "countries")
    kept = some(long["indicator"].unique())
    notes.append(f"Read {name}: {kept}, for {countries}, {span(set(years.values()))}.")
    if sums:
        notes.append(f"Dropped regions and other groups: {some(sorted(sums))}.")
    if words:
        notes.append(f"Left out columns of text: {some(words)}.")
    notes += remarks
    return long.assign(year=long["year"].map(years), file=sheet.name).reset_index()


def _without_missing_codes(long: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop a code such as -9 or -999 where it is an indicator's only negative figure.

    A single such figure may be real, and so may one beside other negative ones. A note names it.
    """
    negative = long["value"] < 0
    is_code = long["value"].isin([1 - 10**digits for digits in range(1, 9)])
    signed = long["indicator"].isin(long["indicator"][negative & ~is_code])
    is_missing = is_code & ~signed & (is_code.sum() > 1)
    is_repeated = long[["indicator", "value"]].duplicated() if is_code.any() else False
    is_doubtful = is_code & ~is_missing & (~signed | is_repeated)
    for text, rows in [
        ("Took {} as missing in {}, which has no other negative figure.", is_missing),
        ("Kept {} in {}, but it may stand for a missing figure.", is_doubtful),
    ]:
        if rows.any():
            codes = some(f"{value:.0f}" for value in long["value"][rows].unique())
            notes.append(text.format(codes, some(long["indicator"][rows].unique())))
    return long[~is_missing]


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
        spelled = match_labels(part["country"].unique(), known)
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


def _is_header(names: list[str], named: Columns) -> bool:
    """Whether the countries and the years each have a column, or run along the top."""
    roles = roles_in(names, _ROLES, named)
    if not roles and named:
        return False
    parts = [_JOIN.split(name) for name in names]
    years = sum(any(map(year_in_header, each)) for each in parts)
    labels = [_code(part) for each in parts for part in each if len(part) > 2]
    labels = [x for x in labels if key(x) not in _LABELS and not _SERIES.fullmatch(x)]
    labels = [x for x in labels if not (is_group(x) or is_world(x) or _is_year(x))]
    if "year" in roles:
        return "country" in roles or (len(names) > 2 and are_countries(labels))
    if "country" in roles:  # "Name, 2021" may be a title
        is_plain = any(key(name).startswith(("country", "iso")) for name in names)
        return years >= (1 if is_plain else 2)
    if "indicator" in roles:
        return years > 0 and are_countries(labels)
    return years == len(names) - 1 > 1 and not is_number(names[0])


def _figures_of(table: Table, named: Columns) -> pd.DataFrame:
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
        if is_figures and (header := _roles_in_header(name, across or ["indicator"])):
            pieces.append(pd.DataFrame(down | header | {"text": cells[str(at)]}))
    return pd.concat(pieces or [pd.DataFrame(columns=["indicator", "text"], dtype=str)])


def _roles(table: Table, named: Columns) -> dict[str, int]:
    """The countries are in the first column of ISO codes or names. Numbers may be anyone's."""
    names, where = table.names, table.sheet.name
    roles = find_columns(names, _ROLES, named, where)
    if "country" not in roles and "year" not in roles and "indicator" not in roles:
        return roles | {"country": 0}
    rows = [cells for _, cells in islice(table.rows(), 2000)]
    for alias in _ROLES["country"].split() if "country" not in named else ():
        if found := find_columns(names, {"country": alias}, {}, where):
            labels = {"".join(cells[found["country"] :][:1]) for cells in rows}
            if are_countries([label for label in labels if label and not is_number(label)]):
                return roles | found
    return roles


def _roles_in_header(name: str, across: list[str]) -> dict[str, str]:
    """What a column's name gives of the roles that run along the top, if it gives enough.

    DataBank joins two of them: 2002 [YR2002] - Population, total [SP.POP.TOTL].
    """
    header: dict[str, str] = {}
    for part in _JOIN.split(name) if len(across) > 1 else [name]:
        if "year" in across and (year := year_in_header(part)):
            header["year"] = str(year)
        elif "country" in across and not _SERIES.fullmatch(_code(part)):
            header["country"] = _code(part)
        else:
            header["indicator"] = _code(part) if _SERIES.fullmatch(_code(part)) else part
    return header if header.keys() >= set(across) - {"indicator"} else {}


def _code(name: str) -> str:
    found = _CODED.fullmatch(name)
    return found[1] if found else name


def _is_year(name: str) -> bool:
    return bool(year_in_header(name)) or key(name) in _ROLES["year"].split()
