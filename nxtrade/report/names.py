"""What a page calls nodes and methods."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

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
