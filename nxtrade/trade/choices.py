"""The choices that make networks of a flow table, as one value."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from nxtrade._utils.checks import check_choice, check_number
from nxtrade.io.flows.products import as_list
from nxtrade.trade.coverage import Coverage
from nxtrade.trade.states import check_merge
from nxtrade.trade.tables import by_year, of_year

MIRRORS = ("importer", "exporter", "mean", "max")
MOST_UNKNOWN = 0.1


@dataclass(frozen=True)
class TradeChoices:
    """The keywords of `trade_network`, which explains them, all but the year.

    Examples:
        >>> import nxtrade as nt
        >>> TradeChoices.of(share=0.9).resolved(nt.simulated_world().flows).reporters_only
        False
    """

    product: Any = None
    directed: bool = True
    share: float | None = None
    mirror: str | None = None
    min_value: float | None = None
    countries: tuple[Hashable, ...] | None = None
    reporters_only: bool | None = None
    rescale: bool = False
    as_reported: bool = False
    merge: Mapping[Hashable, Hashable] | None = None

    def __post_init__(self) -> None:
        if self.share is not None:
            check_number(self.share, "share", above=0, most=1)
        if self.min_value is not None:
            check_number(self.min_value, "min_value", least=0)
        if self.mirror is not None:
            check_choice(self.mirror, "mirror choice", MIRRORS)
        if self.countries is not None:
            object.__setattr__(self, "countries", tuple(as_list(self.countries)))
        if isinstance(self.product, Iterable) and not isinstance(self.product, str):
            object.__setattr__(self, "product", list(self.product))

    @classmethod
    def of(cls, **keywords: Any) -> TradeChoices:
        """The choices from a user's keywords. None stands for the default."""
        for name in keywords:
            check_choice(name, "option", NAMES)
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    @property
    def keywords(self) -> dict[str, Any]:
        """Every choice by name, as `trade_network` takes them."""
        countries = None if self.countries is None else list(self.countries)
        return {name: getattr(self, name) for name in NAMES} | {"countries": countries}

    def resolved(self, flows: pd.DataFrame, year: Any = None) -> TradeChoices:
        """These choices with `reporters_only` settled, alike for all the table's years.

        Left to each year it could flip, and the network would seem to change. With `year`,
        only that year's network is wanted.
        """
        tables = by_year(flows if year is None else of_year(flows, year)[0])
        if self.merge:
            check_merge(flows, self.merge, folded=not self.as_reported)
        if self.reporters_only is not None:
            return self
        silent = pairs = 0
        for coverage in map(Coverage.of, tables.values()):
            if len(coverage.reporters.intersection(self.countries or coverage.countries)) < 2:
                return replace(self, reporters_only=False)  # they make no network of their own
            in_year = coverage.silent_pairs(self.countries)
            silent, pairs = silent + in_year[0], pairs + in_year[1]
        return replace(self, reporters_only=silent > MOST_UNKNOWN * pairs)


NAMES = tuple(each.name for each in fields(TradeChoices))
