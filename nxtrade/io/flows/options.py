"""A user's choices for reading flows, checked once."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from nxtrade._utils.checks import check_choice, check_count
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import EXPORTS, OWN, SCALES
from nxtrade.io.flows.products import FLAT, HS, SITC, as_list
from nxtrade.io.text.columns import Columns, check_roles
from nxtrade.io.text.numbers import check_mark

_SYNONYMS = {"source": "exporter", "target": "importer", "weight": "value"}


@dataclass
class Options:
    """The keywords of `read_flows`."""

    years: Any = None
    products: Any = None
    digits: int | None = None
    columns: Any = None
    decimal: str | None = None
    encoding: str | None = None
    duplicates: str | None = None
    classification: str | None = None
    drop: Any = None
    partial: bool = False
    scale: str | None = None

    def __post_init__(self) -> None:
        if self.years is not None:
            try:
                self.years = {int(year) for year in as_list(self.years)}
            except (TypeError, ValueError):
                raise InputError(
                    f"years is a year or a list of them, not {self.years!r}."
                ) from None
        if self.digits is not None:
            check_count(self.digits, "digits")
        if self.duplicates is not None:
            check_choice(self.duplicates, "choice of duplicates", ["add", "drop"])
        if self.classification is not None:
            check_choice(self.classification, "classification", [HS, SITC, FLAT])
        if self.scale is not None:
            check_choice(self.scale, "scale", SCALES)
        if self.drop is not None:
            self.drop = [str(label).strip() for label in as_list(self.drop)]
        check_mark(self.decimal)
        self.columns = named_roles(self.columns)

    @property
    def keeps_totals(self) -> bool:
        """Whether the user said, by an empty label to drop, that no label is a hidden total."""
        return self.drop == [] or "" in (self.drop or ())

    def keeping_only(
        self, column: str, label: str, labels: Collection[str]
    ) -> dict[str, list[str]]:
        """The keyword that leaves out all labels of a column but one."""
        if len(labels) > 3:
            return self.dropping(f"{column}!={label}")
        return self.dropping(*(f"{column}={other}" for other in labels if other != label))

    def drops(self, column: str, label: str) -> bool:
        """Whether the user left out a label, as `label`, `column=label` or `column!=other`."""
        drop = self.drop or []
        kept = [each.partition("!=")[2] for each in drop if each.startswith(f"{column}!=")]
        named = f"{column}={label}" in drop or (label != "" and label in drop)
        return named or (bool(kept) and label not in kept)

    def dropping(self, *labels: str) -> dict[str, list[str]]:
        """The keyword that leaves out these labels too."""
        return {"drop": [*([""] if self.drop == [] else self.drop or []), *labels]}


def named_roles(columns: Columns | None) -> dict[str, str | int]:
    """The columns that a user named, by role."""
    check_roles(columns, [*(role for each in (*OWN, EXPORTS) for role in each.roles), *_SYNONYMS])
    return {_SYNONYMS.get(role, role): name for role, name in (columns or {}).items()}
