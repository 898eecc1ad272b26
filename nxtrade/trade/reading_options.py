"""What the user said about reading, and which of it is for which kind of data."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from nxtrade._utils.checks import check_choice
from nxtrade.errors import InputError
from nxtrade.io.flows.products import as_list
from nxtrade.trade.choices import NAMES, TradeChoices

Kind: TypeAlias = Literal["graph", "flows", "exports"]

_FOR_ALL = "directed", "weight", "two_mode", "columns", "decimal", "encoding"
FOR_ROWS = "duplicates", "partial", "classification", "drop", "scale"
_FOR_TABLES = "year", "product", "digits", "as_reported", *FOR_ROWS
_OPTIONS: dict[Kind, tuple[str, ...]] = {
    "graph": (*_FOR_ALL, "format", "part", "header", "comments", "drop"),
    "flows": (*_FOR_ALL, *_FOR_TABLES, *NAMES),
    "exports": (*_FOR_ALL, *_FOR_TABLES, "threshold"),
}
IN_WORDS = {"graph": "a graph", "flows": "a flow table", "exports": "countries and products"}
_KEYWORDS = tuple(dict.fromkeys(name for names in _OPTIONS.values() for name in names))


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords that were given, and the notes that the user has seen."""

    given: Mapping[str, Any]
    weight: str | None
    choices: TradeChoices
    _told: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def of(cls, weight: str | None = "weight", **keywords: Any) -> Self:
        """The options from the keywords of the readers, `trade_network` and `export_network`.

        `year` may list several. None stands for a keyword's default.
        """
        for name in keywords:
            check_choice(name, "option", _KEYWORDS)
        given = {name: value for name, value in keywords.items() if value is not None}
        if "year" in given:
            given["year"] = as_list(given["year"])
        return cls(given, weight, TradeChoices.of(**{name: given.get(name) for name in NAMES}))

    def changed(self, **keywords: Any) -> Self:
        """These options with other values for some keywords."""
        other = self.of(**{"weight": self.weight, **self.given, **keywords})
        return replace(other, _told=self._told)

    def only_for(self, kind: Kind) -> Self:
        """These options without the keywords that are for other kinds of data."""
        return self.changed(**{name: None for name in self.given if name not in _OPTIONS[kind]})

    @property
    def several_years(self) -> bool:
        """Whether the user asked for more than one year."""
        return len(self.given.get("year", ())) > 1

    @property
    def text(self) -> dict[str, Any]:
        """The keywords that every reader of tables takes: the decimal mark and the encoding."""
        return self.some("decimal", "encoding")

    def some(self, *names: str) -> dict[str, Any]:
        """Those of these keywords that were given."""
        return {name: self.given[name] for name in names if name in self.given}

    def tell(self, notes: Iterable[str]) -> None:
        """Log the notes that the user has not seen yet."""
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                logging.getLogger("nxtrade").info(note)

    def refuse_unused(self, kind: Kind, paths: list[Path]) -> None:
        """An option that would do nothing is a mistake."""
        if not (unused := [name for name in self.given if name not in _OPTIONS[kind]]):
            return
        flag = "--" + unused[0].replace("_", "-")
        cures = {
            "graph": " If it holds flows, name its columns: --columns "
            "exporter=...,importer=...,value=...",
            "flows": " For a graph, add --format edges; for countries and products, --two-mode.",
        }
        raise InputError(
            f"{paths[0] if paths else 'The data'} is read as {IN_WORDS[kind]}, so {flag} "
            f"({unused[0]}= in Python) has no use.{cures.get(kind, '') if paths else ''}"
        )
