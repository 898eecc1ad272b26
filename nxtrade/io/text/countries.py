"""Countries' codes and names. Look-ups are exact: a fuzzy one makes Niger Nigeria."""

import re
import unicodedata
from collections.abc import Collection, Hashable
from functools import cache, lru_cache

# The providers' codes and spellings that ISO 3166 lacks, or gives to another country.
_SPELLINGS = {
    "ABW": "ARB; Aruba, Kingdom of the Netherlands",
    "AIA": "Anguila",
    "ANT": "532; Netherlands Antilles and Aruba",
    "ATF": "Fr. So. Ant. Tr",
    "BEL": "58; Belgium-Luxembourg",
    "BES": "Bonaire",
    "BIH": "Bosnia Herzegovina",
    "BRN": "Brunei",
    "CCK": "Cocos Islands",
    "CHE": "757; Switzerland, Liechtenstein",
    "CHN": "China, P.R.: Mainland; Mainland China; China, People's Republic of",
    "CIV": "Ivory Coast",
    "COD": "ZAR; Zaire; Congo, Dem. Rep.; Dem. Rep. of the Congo; DR Congo; Congo-Kinshasa",
    "COG": "Congo, Rep.; Congo-Brazzaville",
    "CPV": "Cape Verde",
    "CSK": "Czechoslovakia",
    "CUW": "Curaçao, Kingdom of the Netherlands",
    "CXR": "Christmas Islands",
    "DDR": "East Germany; Fmr Dem. Rep. of Germany",
    "DEU": "280; West Germany; Fmr Fed. Rep. of Germany",
    "EGY": "Egypt, Arab Rep.",
    "ETH": "230; ETF; Fmr Ethiopia; Ethiopia, The Federal Democratic Republic of",
    "FLK": "Falkland Islands; Falkland Island",
    "FRA": "251",
    "FRO": "Faeroe Islands",
    "FSM": "Micronesia; FS Micronesia; Micronesia, Fed. Sts.",
    "GBR": "UK; Great Britain",
    "GRC": "EL",
    "HKG": "China, Hong Kong SAR; Hong Kong SAR, China; Hong Kong, China; "
    "Hong Kong Special Administrative Region, People's Republic of China",
    "HMD": "Heard Island and McDonald Isla",
    "IND": "699",
    "IOT": "British Indian Ocean Ter.",
    "IRN": "Iran, Islamic Rep.",
    "ITA": "381",
    "KNA": "658",
    "KOR": "Korea, Rep.; Rep. of Korea; Korea, South",
    "LAO": "Lao PDR; Lao People's DR",
    "MAC": "Macau; China, Macao SAR; Macao SAR, China; "
    "Macao Special Administrative Region, People's Republic of China",
    "MKD": "Macedonia; TFYR of Macedonia; Macedonia, FYR",
    "MMR": "Burma",
    "MNE": "MNT",
    "MNP": "N. Mariana Islands",
    "NOR": "579",
    "PAK": "588",
    "PAN": "590",
    "PCZ": "592",
    "PRK": "Korea, Dem. People's Rep.; Korea, Dem. Rep.; Korea, North",
    "PSE": "Palestine; State of Palestine; West Bank and Gaza; Occ. Palestinian Terr.; "
    "Occ.Pal.Terr",
    "ROU": "ROM",
    "RUS": "Russia",
    "SCG": "891; SER; Serbia, FR; Yugoslavia, FR (Serbia/Montenegr",
    "SDN": "736; SUD; Fmr Sudan; Fm Sudan",
    "SGS": "South Georgia and the South Sa",
    "SHN": "Saint Helena",
    "SUN": "USSR; Fmr USSR; Soviet Union",
    "SWZ": "Swaziland; Kingdom of Eswatini",
    "SXM": "Sint Maarten; Saint Maarten; Sint Maarten, Kingdom of the Netherlands",
    "TCA": "Turks and Caicos Isl.",
    "TLS": "TMP; East Timor",
    "TUR": "Turkey; Republic of Turkey",
    "TWN": "490; S19; OAS; Other Asia, nes; Taiwan, China; Chinese Taipei",
    "TZA": "U.R. of Tanzania: Mainland",
    "UMI": "United States Minor Outlying I",
    "USA": "841; 842",
    "VAT": "Vatican; Holy See",
    "VDR": "866",
    "VEN": "Venezuela, RB",
    "VIR": "US Virgin Islands",
    "VNM": "868",
    "WLF": "Wallis and Futura Isl.",
    "XKX": "XK; KSV; 412; Kosovo; Republic of Kosovo",
    "YEM": "886; Yemen, Rep.",
    "YMD": "Yemen Democratic",
    "YUG": "890; Yugoslavia; Fmr Yugoslavia",
    "ZAF": "711; So. African Customs Union",
}
# Where ISO's name is too long for a table or a figure, or where it has none.
_NAMES = {
    "BES": "Caribbean Netherlands",
    "BRN": "Brunei",
    "COD": "DR Congo",
    "CSK": "Czechoslovakia",
    "DDR": "East Germany",
    "FLK": "Falkland Islands",
    "FSM": "Micronesia",
    "PSE": "Palestine",
    "RUS": "Russia",
    "SHN": "Saint Helena",
    "SUN": "USSR",
    "VAT": "Holy See",
    "VDR": "North Vietnam",
    "VGB": "British Virgin Islands",
    "VIR": "US Virgin Islands",
    "XKX": "Kosovo",
    "YMD": "South Yemen",
    "YUG": "Yugoslavia",
}
_SHORT = {"st": "saint", "rep": "republic", "dem": "democratic", "isds": "islands", "br": "british"}
_SHORT |= {"neth": "netherlands", "terr": "territory", "the": "", "and": "", "of": ""}

_WORLD = """
    World; WLD; W00; Monde; Mundo; Welt; All; All countries; All partners; Sum; Total; Subtotal;
    World total; Grand total; Total world; Total exports; Total imports; Total trade;
    All destinations; All origins; All reporters; Totals; Gesamt; Insgesamt; Totale; Totaal; Mondo
"""
_WORLD_WORDS = re.compile(r"(?i)^total\W+\w|\w\W+total\W*$")  # Total FAO, CHL Total
# Groups whose members are listed beside them. The codes are the World Bank's.
_GROUPS = """
    AFE; AFW; CEB; CSS; EAP; EAR; EAS; ECA; ECS; EMU; EUU; FCS; HIC; HPC; IBD; IBT; IDA; IDB; IDX;
    INX; LAC; LCN; LDC; LIC; LMC; LMY; LTE; MEA; MIC; MNA; NAC; OED; OSS; PRE; PSS; PST; SAS; SSA;
    SSF; SST; TEA; TEC; TLA; TMN; TSA; TSS; UMC; Arab World; Africa; Americas; Asia; Europe;
    Oceania; North America; South America; South Asia; Middle East; Sub-Saharan Africa;
    East Asia & Pacific; Europe & Central Asia; Latin America & Caribbean; ASEAN; OECD;
    Middle East & North Africa; OECD members; High income; Middle income; Low income;
    Lower middle income; Upper middle income; Advanced economies; Western Hemisphere; CIS;
    Developed economies; Developing economies; Latin America; Central America; Caribbean; G7; G20;
    BRICS; NAFTA; USMCA; Mercosur; OPEC; APEC; EFTA; Africa Eastern and Southern;
    Africa Western and Central; Central Europe and the Baltics; Middle East & Central Asia;
    Middle East, North Africa, Afghanistan & Pakistan
"""
_GROUP_WORDS = re.compile(
    r"(?i)\b(income|IBRD|IDA|emerging|dividend|small states|developed countries|HIPC|fragile)\b"
)
# As `spelling` has them, with any number of members: EU-27, European Union (28), Extra-EU27_2020.
_UNION = re.compile(
    r"eu[nr]|(intra?|ext(ra)?)?(eu|ea(?=\d)|europeanunion|euroarea|eurozone)(\d\d.*)?"
)
_BRACKETS = re.compile(r"(?<=\S) ?\(.*")


def iso3(label: Hashable) -> str | None:
    """The ISO3 code for a country's code, number or English name.

    Examples:
        >>> iso3("Korea, Rep."), iso3(842), iso3("NA"), iso3("Areas, nes")
        ('KOR', 'USA', 'NAM', None)
    """
    if str(label).startswith("_"):  # Comtrade's _SK is Sarawak, and not Slovakia
        return None
    name, _, title = str(label).partition(", ")  # the IMF writes "Armenia, Republic of"
    return _codes().get(spelling(label)) or _codes().get(spelling(f"{title} {name}".strip()))


def country_name(label: Hashable) -> str | None:
    """The short English name for a country's code, number or name.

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
    return spelling(label) in _spellings(_WORLD) or bool(_WORLD_WORDS.search(str(label)))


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
    return spelling(without_brackets(label)) in _spellings(_GROUPS) or bool(
        _GROUP_WORDS.search(label)
    )


def _is_union(label: str) -> bool:
    return bool(_UNION.fullmatch(spelling(without_brackets(label))))


def without_brackets(label: str) -> str:
    """A name without a remark such as "(from 2020)"."""
    return _BRACKETS.sub("", label)


@cache
def _spellings(names: str) -> set[str]:
    return set(map(spelling, names.split(";")))


def spelling(label: Hashable) -> str:
    """A name without case, accents, punctuation and small words, or a number without zeros."""
    return _spelling(str(label))


@lru_cache(2**12)
def _spelling(label: str) -> str:
    text = unicodedata.normalize("NFKD", label.strip()).casefold()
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
    for code, spellings in _SPELLINGS.items():
        codes |= dict.fromkeys(map(spelling, [code, *spellings.split(";")]), code)
    return codes | {spelling(name): code for code, name in _NAMES.items()}


@cache
def _names() -> dict[str, str]:
    import pycountry

    countries = map(dict, (*pycountry.historic_countries, *pycountry.countries))
    return {each["alpha_3"]: each.get("common_name", each["name"]) for each in countries} | _NAMES
