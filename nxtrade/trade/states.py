"""Countries that count as one: dissolved states and their heirs, and those that a user merges.

Providers list a state beside its heir for years, often with the same trade.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some, span
from nxtrade.errors import caution
from nxtrade.io.text.countries import are_countries, iso3
from nxtrade.trade.tables import ENDS, countries_in, years_of

# Each state's later names, with the first year in which trade is recorded under them.
_LINES: list[dict[str, int]] = [
    {"SUN": 0, "RUS": 1992},
    {"CSK": 0, "CZE": 1993},
    {"YUG": 0, "SCG": 1992, "SRB": 2006},
    {"BLX": 0, "BEL": 1997},
    {"ANT": 0, "CUW": 2011},
    {"YAR": 0, "YEM": 1990},
]
# These traded beside the state that they joined, so they are that state only from this year on.
_JOINED = {"DDR": ("DEU", 1991), "YMD": ("YEM", 1990), "VDR": ("VNM", 1977), "PCZ": ("PAN", 1980)}


def folds(countries: Collection[Hashable], year: Any) -> dict[Hashable, Hashable]:
    """For each country that is listed beside itself under another name, its name in that year.

    Examples:
        >>> folds(["SUN", "RUS", "USA"], 1991), folds(["SUN", "RUS", "USA"], 2002)
        ({'RUS': 'SUN'}, {'SUN': 'RUS'})
    """
    labels, names = _by_code(countries), dict[Hashable, Hashable]()
    dated = str(year).removesuffix(".0").isdigit()
    for line in _LINES:
        if listed := [code for code in line if code in labels]:
            begun = [code for code in listed if not dated or line[code] <= float(year)]
            name = begun[-1] if begun else listed[0]
            names |= {labels[code]: labels[name] for code in listed if code != name}
    for code, (heir, since) in _JOINED.items():
        if code in labels and heir in labels and dated and float(year) >= since:
            names[labels[code]] = labels[heir]
    return names


def fold_note(names: Mapping[Hashable, Hashable]) -> str:
    """What the notes say of the result of `folds`."""
    said = ", ".join(f"{old} into {new}" for old, new in names.items())
    return f"Folded {said}: of a state's figures under two names, the larger counts."


def namesakes(
    countries: Collection[Hashable], others: Collection[Hashable]
) -> dict[Hashable, Hashable]:
    """For each of `countries` that `others` has only under an earlier or later name, that name.

    Examples:
        >>> namesakes(["SUN", "USA"], ["RUS", "USA"])
        {'SUN': 'RUS'}
    """
    ours, theirs, names = _by_code(countries), _by_code(others), dict[Hashable, Hashable]()
    for line in _LINES:
        if listed := [theirs[code] for code in line if code in theirs]:
            names |= {ours[code]: listed[-1] for code in line if code in ours.keys() - theirs}
    return names


def last_names(years: Iterable[Collection[Hashable]]) -> dict[Hashable, Hashable]:
    """For states that changed their name, the last one, from each year's countries in order."""
    names: dict[Hashable, Hashable] = {}
    for labels in map(_by_code, years):
        for line in _LINES:
            for label in (labels[code] for code in line if code in labels):
                names |= {old: label for old in names if iso3(old) in line} | {label: label}
    return {old: new for old, new in names.items() if old != new}


def _by_code(countries: Collection[Hashable]) -> dict[str | None, Hashable]:
    # A user's own numbers are not ISO's, in which 810 is the Soviet Union.
    numbered = all(str(label).isdigit() for label in countries)
    if numbered and not are_countries(countries):
        return {}
    return {iso3(label): label for label in sorted(countries, key=str)}


def merge_countries(flows: pd.DataFrame, merge: Mapping[Any, Any] | None) -> pd.DataFrame:
    """Rename countries in a table, so that they count as one. Trade among them drops out.

    Returns:
        A copy of the table with the new names.

    See Also:
        `trade_network`, whose `merge=` does the same for one network.

    Examples:
        >>> flows = pd.DataFrame({"exporter": ["BEL", "LUX"], "importer": ["LUX", "FRA"]})
        >>> merge_countries(flows, {"BEL": "BLX", "LUX": "BLX"})
          exporter importer
        1      BLX      FRA
    """
    if not merge:
        return flows
    check_merge(flows, merge, folded=False)
    renamed = {country: merge.get(country, country) for country in countries_in(flows)}
    merged = flows.assign(**{end: flows[end].astype(object).map(renamed) for end in ENDS})
    merged = merged[merged["exporter"] != merged["importer"]]
    merged.attrs["notes"] = [*flows.attrs.get("notes", []), merge_note(merge)]
    return merged


def merge_note(merge: Mapping[Hashable, Hashable]) -> str:
    """What the notes say of merged countries."""
    said = ", ".join(f"{old} into {new}" for old, new in merge.items())
    return f"Merged {said}, and left out the trade within each merged country."


def check_merge(flows: pd.DataFrame, merge: Mapping[Hashable, Hashable], folded: bool) -> None:
    """Refuse unknown countries, and warn of a union that may already hold its parts' trade.

    Where states are `folded` first, one that is listed beside its heir is not added to it.
    """
    present = countries_in(flows)
    for country in merge:
        check_choice(country, "country", present)
    years = flows["year"] if "year" in flows else pd.Series(0, flows.index)
    for new in dict.fromkeys(name for name in merge.values() if name not in merge):
        parts = [old for old, into in merge.items() if into == new]
        whole, apart = ({*years[flows["exporter"].isin(each)]} for each in ([new], parts))
        if (both := whole & apart) and not (folded and namesakes([new], parts)):
            when = "" if years_of(flows) == [None] else f" in {span(both)}"
            message = (
                f"The table has {new} beside {some(parts)}{when}, and their flows were added. "
                f"If {new}'s already include theirs, drop one or the other first."
            )
            caution(message)
