"""The names by which a page calls nodes, products and methods.

The short names of HS chapters and SITC sections are our own.
"""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from nxtrade.io.flows.products import HS, SITC, classification_of, digits_by_code
from nxtrade.io.text.countries import country_name
from nxtrade.registry.defaults import IN_WORDS
from nxtrade.report.words import capital, listing

_LONGEST = 40  # letters
_MOST_COUNTRIES = 400
_SHARE_OF_COUNTRIES = 0.8  # half of the codes of US states are also those of countries
_BEYOND_ISO = {"BLX": "Belgium–Luxembourg", "YAR": "North Yemen"}
_WITH_ARTICLE = (
    *("United ", "Netherlands", "Philippines", "Bahamas", "Gambia", "Maldives", "Seychelles"),
    *("Comoros", "USSR", " Islands", " Republic"),
)
_LOG_DISTANCE = r"(log|ln)_?dist(ance|w|cap|wces)?(_\w+)?"
_GRAVITY_COLUMNS = {  # as CEPII names them
    "contig": "a common border",
    "comlang_off": "a common language",
    "comcur": "a common currency",
    "rta": "a trade agreement",
}

SITC_SECTIONS = {
    "0": "food",
    "1": "drinks and tobacco",
    "2": "raw materials",
    "3": "fuels",
    "4": "oils and fats",
    "5": "chemicals",
    "6": "basic manufactures",
    "7": "machines and vehicles",
    "8": "consumer manufactures",
    "9": "unclassified goods",
}
_CHAPTERS = """
    01 live animals; 02 meat; 03 seafood; 04 dairy, eggs and honey; 05 other animal products;
    06 plants and flowers; 07 vegetables; 08 fruit and nuts; 09 coffee, tea and spices; 10 cereals;
    11 flour and starch; 12 oilseeds; 13 gums and resins; 14 plaiting plants; 15 oils and fats;
    16 prepared meat and fish; 17 sugar and sweets; 18 cocoa; 19 bakery goods and pasta;
    20 preserved produce; 21 other foods; 22 drinks; 23 animal feed; 24 tobacco;
    25 salt, stone and cement; 26 ores; 27 fuels; 28 inorganic chemicals; 29 organic chemicals;
    30 medicines; 31 fertilisers; 32 dyes and paints; 33 perfumes and cosmetics; 34 soaps and waxes;
    35 glues and enzymes; 36 explosives; 37 photographic goods; 38 other chemicals; 39 plastics;
    40 rubber; 41 hides and leather; 42 leather goods; 43 furs; 44 wood; 45 cork; 46 basketwork;
    47 pulp; 48 paper; 49 printed matter; 50 silk; 51 wool; 52 cotton; 53 other plant fibres;
    54 man-made filaments; 55 man-made staple fibres; 56 felt and rope; 57 carpets;
    58 special fabrics; 59 coated fabrics; 60 knitted fabrics; 61 knitted clothes; 62 woven clothes;
    63 household textiles; 64 footwear; 65 hats; 66 umbrellas; 67 feathers and wigs;
    68 stone goods; 69 ceramics; 70 glass; 71 gems and precious metals; 72 iron and steel;
    73 iron and steel goods; 74 copper; 75 nickel; 76 aluminium; 78 lead; 79 zinc; 80 tin;
    81 other base metals; 82 tools and cutlery; 83 metal fittings; 84 machinery;
    85 electrical goods; 86 railway stock; 87 road vehicles; 88 aircraft; 89 ships;
    90 precision instruments; 91 clocks and watches; 92 musical instruments; 93 arms;
    94 furniture; 95 toys and sports goods; 96 sundry manufactures; 97 art and antiques;
    98 special transactions; 99 unclassified goods
"""
HS_CHAPTERS = dict(each.strip().split(" ", 1) for each in _CHAPTERS.split(";"))

# The first two digits that only one of the two classifications has.
_ONLY_SITC = {"00", "77"}
_ONLY_HS = {"10", "30", "31", "60", "70", "80", "90", "92"}
_ONLY_HS |= {str(number) for number in (*range(13, 21), *range(36, 41), *range(44, 51))}


@dataclass(frozen=True)
class Names:
    """The names of nodes. A node without one goes by its label.

    Examples:
        >>> names = Names.of(["USA", "VNM", "KOR"])
        >>> names("VNM"), names.listing(["USA", "KOR"]), Names.of([1, 2]).listing([1, 2])
        ('Vietnam', 'the United States and South Korea', 'nodes 1 and 2')
    """

    known: Mapping[Hashable, str]
    countries: bool = False

    @classmethod
    def of(cls, nodes: Collection[Hashable], numbers_too: bool = False) -> Self:
        """If the nodes are countries, their codes get names. Numbers are codes only if you say."""
        if len(nodes) > _MOST_COUNTRIES:
            return cls({})
        labels = [node for node in nodes if numbers_too or not str(node).isdigit()]
        found = {node: _BEYOND_ISO.get(str(node)) or country_name(node) for node in labels}
        uses = Counter(name for name in found.values() if name)
        if not nodes or uses.total() < _SHARE_OF_COUNTRIES * len(nodes):
            return cls({})
        coded = {node: name for node, name in found.items() if len(str(node)) <= 3}
        return cls({node: name for node, name in coded.items() if name and uses[name] == 1}, True)

    def __call__(self, node: Hashable) -> str:
        """The name, on one line and short enough for a figure."""
        name = " ".join(str(self.known.get(node, node)).split())
        return name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…"

    def listing(self, nodes: Iterable[Hashable], most: int = 12) -> str:
        """Nodes in a sentence, where a bare number would not read as a name."""
        names = [self(node) for node in nodes]
        if all(name.isdigit() for name in names):
            return f"{'node' if len(names) == 1 else 'nodes'} {listing(names, most)}"
        if self.countries:
            names = [f"the {n}" if any(part in n for part in _WITH_ARTICLE) else n for n in names]
        return listing(names, most)

    def the(self, node: Hashable) -> str:
        """One node in a sentence."""
        return self.listing([node])


def method_name(name: Hashable) -> str:
    """A statistic, model, generator or distance in words. That of a plugin keeps its own name."""
    return IN_WORDS.get(str(name).removeprefix("nxtrade."), str(name))


def method_title(name: Hashable) -> str:
    """`method_name` as a heading."""
    is_ours = str(name).removeprefix("nxtrade.") in IN_WORDS
    return capital(method_name(name)) if is_ours else str(name)


def is_log_distance(name: Hashable) -> bool:
    """Whether a covariate has a usual name for that, such as log_distance_km or ln_distw."""
    return bool(re.fullmatch(_LOG_DISTANCE, str(name), re.IGNORECASE))


def covariate_name(name: Hashable) -> str:
    """A covariate in a sentence.

    Examples:
        >>> [covariate_name(name) for name in ("log_distance_km", "contig", "same_bloc")]
        ['distance', 'a common border', '“same bloc”']
    """
    if is_log_distance(name):
        return "distance"
    return _GRAVITY_COLUMNS.get(str(name), f"“{str(name).replace('_', ' ')}”")


@dataclass(frozen=True)
class ProductNames:
    """The names of product codes. Where the classification is ambiguous, codes get none.

    Examples:
        >>> names = ProductNames.of(["09", "10", "84"])
        >>> names("84"), ProductNames.of(["0011", "7810"])("7810"), ProductNames.of(["84"])("84")
        ('machinery', '7810 (machines and vehicles)', 'product 84')
    """

    classification: str
    digits: dict[Hashable, str]

    @classmethod
    def of(cls, codes: Collection[Hashable], stated: str = "") -> Self:
        """`stated` is the classification that the data or the user name, if any."""
        classification = classification_of(stated) if stated else _detect_classification(codes)
        return cls(classification, digits_by_code(codes, classification))

    def group(self, code: Hashable) -> str | None:
        """The name of the code's chapter or section."""
        digits = self.digits.get(code, str(code))
        if self.classification == HS:
            return HS_CHAPTERS.get(digits[:2])
        return SITC_SECTIONS.get(digits[:1]) if self.classification == SITC else None

    def __call__(self, code: Hashable) -> str:
        """A chapter or section by its name, and a finer code with that name beside it."""
        if (group := self.group(code)) is None:
            return f"product {code}" if str(code).isdigit() else str(code)
        whole = len(self.digits.get(code, str(code))) == (2 if self.classification == HS else 1)
        return group if whole else f"{code} ({group})"


def _detect_classification(codes: Collection[Hashable]) -> str:
    numbers = [digits for digits in digits_by_code(codes).values() if digits]
    lengths, starts = set(map(len, numbers)), {digits[:2] for digits in numbers}
    if lengths == {1}:
        return SITC if "0" in starts else ""  # a user's own numbers would start at 1
    if starts & _ONLY_SITC:
        return "" if starts & _ONLY_HS else SITC
    return HS if lengths <= {2, 4, 6, 8, 10} and (starts & _ONLY_HS or 6 in lengths) else ""
