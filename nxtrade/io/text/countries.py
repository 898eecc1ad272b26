"""Countries' codes and names. Look-ups are exact: a fuzzy one makes Niger Nigeria.

ISO 3166 comes from pycountry. `country_codes.csv` has what the providers' own lists add to it or
use differently. A row without a provider holds for all, one with `from_year` from that year on,
and one without a place marks an area that is no country. `place_names.toml` has short names, and
the names of the world and its regions.
"""

import csv
import re
import tomllib
import unicodedata
from collections.abc import Collection, Hashable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

WORLD, AREA = -1, -2  # in place of a country

# Codes for a part of a country. The parts add up to it, and none stands for the whole.
PARTS = {"comext": {"XI", "XU"}}  # Northern Ireland, and the rest of the United Kingdom
_USES_UN_CODES = {"baci", "wits"}  # Comtrade's rows of the table hold for these too
_HAS_OWN_NUMBERS = {"comext", "imf", "fao", "cow"}  # Comext's 004 is Germany, ISO's is Afghanistan

_NAMES = tomllib.loads((files("nxtrade.io.text") / "place_names.toml").read_text("utf-8"))
_SHORT = {"st": "saint", "rep": "republic", "dem": "democratic", "isds": "islands", "br": "british"}
_SHORT |= {"neth": "netherlands", "terr": "territory", "the": "", "and": "", "of": ""}

_WORLD_WORDS = re.compile(r"(?i)^total\W+\w|\w\W+total\W*$")  # Total FAO, CHL Total
_GROUP_WORDS = re.compile(
    r"(?i)\b(income|IBRD|IDA|emerging|dividend|small states|developed countries|HIPC|fragile)\b"
)
# As `spelling` has them, with any number of members: EU-27, European Union (28), Extra-EU27_2020.
_UNION = re.compile(
    r"eu[nr]|(intra?|ext(ra)?)?(eu|ea(?=\d)|europeanunion|euroarea|eurozone)(\d\d.*)?"
)
_AREA_WORDS = re.compile(
    r"(?i)\bn\.?[ei]\.?[se]\b|specified|bunkers|free zones?|special categor|neutral zone|stores"
    r"|high seas|^(intra|extra)\W|european union|euro area|countries|economies|^us msc"
)
_BRACKETS = re.compile(r"(?<=\S) ?\(.*")


def iso3(label: Hashable) -> str | None:
    """The ISO3 code for a country's code, number or English name.

    Returns:
        The three-letter code, or None if the label is no country's.

    See Also:
        `country_name`.

    Examples:
        >>> iso3("Korea, Rep."), iso3(842), iso3("NA"), iso3("Areas, nes")
        ('KOR', 'USA', 'NAM', None)
    """
    if str(label).startswith("_"):  # Comtrade's _SK is Sarawak, and not Slovakia
        return None
    name, _, title = str(label).partition(", ")  # the IMF writes "Armenia, Republic of"
    return _codes().get(spelling(label)) or _codes().get(spelling(f"{title} {name}".strip()))


def provider_place(cells: Sequence[str], provider: str, year: int | None = None) -> str | int:
    """The country that a provider's code, or else the name beside it, stands for in a year.

    Without a year it is the latest meaning. A code that is no country's gives WORLD or AREA. A
    name that is unknown is kept as it is.

    Examples:
        >>> [provider_place([code], "comtrade") for code in ("842", "_SK", "899", "0")]
        ['USA', 'Sarawak', -2, -1]
        >>> provider_place(["CS"], "comext", 1990), provider_place(["CS"], "comext", 2004)
        ('CSK', 'SCG')
    """
    for text in _forms(cells):
        if meanings := _provider_codes(provider).get(text.casefold()):
            place = [each for first, each in meanings if year is None or first <= year][-1]
            return WORLD if is_world(place) else place or AREA
        if is_world(text):
            return WORLD
        own_number = provider in _HAS_OWN_NUMBERS and text.removesuffix(".0").isdigit()
        if not own_number and (country := iso3(text)):
            return country
    name = cells[-1]
    is_name = any(map(str.islower, name)) and ":" not in name and len(name) > 3
    return name if is_name and not (_AREA_WORDS.search(name) or is_group(name)) else AREA


def years_of_change(cells: Sequence[str], provider: str) -> list[int]:
    """The years from which `provider_place` of these cells may give another country.

    Examples:
        >>> years_of_change(["SER"], "wits"), years_of_change(["DEU"], "wits")
        ([2006], [])
    """
    codes = _provider_codes(provider)
    years = {first for text in _forms(cells) for first, _ in codes.get(text.casefold(), ())}
    return sorted(years - {0})


def _forms(cells: Sequence[str]) -> list[str]:
    """Each cell as it is, without an SDMX label as in "DE:Germany", and without a remark."""
    return [
        text for cell in cells for text in (cell, cell.partition(":")[0], without_brackets(cell))
    ]


def country_name(label: Hashable) -> str | None:
    """The short English name for a country's code, number or name.

    Returns:
        The name, or None if the label is no country's.

    See Also:
        `iso3`.

    Examples:
        >>> country_name("KOR"), country_name("SUN"), country_name("Atlantis")
        ('South Korea', 'USSR', None)
    """
    return _names().get(iso3(label) or "")


def are_countries(labels: Collection[Hashable]) -> bool:
    """Whether at least half of the labels are countries."""
    return 2 * sum(iso3(label) is not None for label in labels) >= max(len(labels), 1)


def is_world(label: Hashable) -> bool:
    """Whether a label stands for all countries together."""
    return spelling(label) in _spellings("world") or bool(_WORLD_WORDS.search(str(label)))


def is_group(label: str) -> bool:
    """Whether a label stands for a region or another group of countries."""
    return _is_region(label) or _is_union(label)


def aggregates(labels: Collection[str]) -> set[str]:
    """Those labels of a user's table that are sums of the others."""
    found = set(filter(is_world, labels))
    regions, unions = set(filter(_is_region, labels)), set(filter(_is_union, labels))
    groups = regions | unions
    countries = {iso3(label) for label in labels} - {None}
    # In a table of blocs, such as EU, USA and Africa, they are the nodes.
    if countries & {"DEU", "FRA", "ITA", "NLD"}:
        found |= unions
    if len(countries) > len(groups) and are_countries(set(labels) - groups - found):
        found |= regions
    if len(countries) >= 5 and all(map(str.isdigit, labels)) and are_countries(labels):
        found |= {label for label in labels if not label.strip("0")}  # the World, by number
    if "ABW" in labels or len(found & regions) > 1:
        found |= {"ARB"} & set(labels)  # the Arab World here, and Aruba in old Comtrade lists
    return found


def _is_region(label: str) -> bool:
    is_listed = spelling(without_brackets(label)) in _spellings("regions")
    return is_listed or bool(_GROUP_WORDS.search(label))


def _is_union(label: str) -> bool:
    return bool(_UNION.fullmatch(spelling(without_brackets(label))))


def without_brackets(label: str) -> str:
    """A name without a remark such as "(from 2020)"."""
    return _BRACKETS.sub("", label)


@cache
def _spellings(kind: str) -> set[str]:
    return set(map(spelling, _NAMES[kind]))


@lru_cache(2**12, typed=True)
def spelling(label: Hashable) -> str:
    """A name without case, accents, punctuation and small words, or a number without zeros."""
    text = unicodedata.normalize("NFKD", str(label).strip()).casefold()
    if number := re.fullmatch(r"0*([0-9]+)(\.0)?", text):
        return number[1]
    words = re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f'’.]", "", text.replace(". ", " ")))
    return "".join(_SHORT.get(word, word) for word in words) if len(words) > 1 else "".join(words)


@cache
def _codes() -> dict[str, str]:
    import pycountry

    codes = {}
    for country in (*pycountry.historic_countries, *pycountry.countries):
        for field in "alpha_2", "alpha_3", "numeric", "name", "official_name", "common_name":
            if written := dict(country).get(field):
                codes[spelling(written)] = country.alpha_3
    codes |= {spelling(row["code"]): row["place"] for row in _table() if not row["provider"]}
    codes |= {spelling(x): code for code, name in _NAMES["short"].items() for x in (code, name)}
    # A withdrawn code such as ZAR leads on to today's, and so do its number and its name.
    return {text: codes[spelling(code)] for text, code in codes.items()}


@cache
def _provider_codes(provider: str) -> dict[str, list[tuple[int, str]]]:
    """For each of a provider's own codes, its meanings in order, each with its first year."""
    codes = dict(_provider_codes("comtrade")) if provider in _USES_UN_CODES else {}
    own: dict[str, list[tuple[int, str]]] = {}
    for row in _table():
        if provider and row["provider"] == provider:
            meaning = int(row["from_year"] or 0), row["place"]
            own.setdefault(row["code"].casefold(), []).append(meaning)
    return codes | own


@cache
def _table() -> list[dict[str, str]]:
    text = (files("nxtrade.io.text") / "country_codes.csv").read_text("utf-8")
    return list(csv.DictReader(text.splitlines()))


@cache
def _names() -> dict[str, str]:
    import pycountry

    countries = map(dict, (*pycountry.historic_countries, *pycountry.countries))
    return {x["alpha_3"]: x.get("common_name", x["name"]) for x in countries} | _NAMES["short"]
