"""Which pairs of countries a table can show, read from its rows alone."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nxtrade.network import Groups
from nxtrade.trade.tables import REPORTS, countries_in

Countries = frozenset[Hashable]


@dataclass(frozen=True)
class Coverage:
    """Who reports in one year, and about whom. A figure of 0 is a report too.

    Attributes:
        countries: All that the year's rows name.
        exports: Those that report their exports.
        imports: Those that report their imports.
        partners: Those that some report names as the other end.
    """

    countries: Countries
    exports: Countries
    imports: Countries
    partners: Countries

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Coverage:
        """The coverage of one year's rows, of all products."""
        reporting, partners = dict[str, Countries](), set[Hashable]()
        for end, other in ("exporter", "importer"), ("importer", "exporter"):
            reporting[end] = frozenset()
            if REPORTS[end] in rows:
                reported = rows[REPORTS[end]].notna().to_numpy()
                reporting[end] = frozenset(rows[end][reported].unique().tolist())
                partners.update(rows[other][reported].unique().tolist())
        countries = frozenset(countries_in(rows))
        return cls(countries, reporting["exporter"], reporting["importer"], frozenset(partners))

    @property
    def reporters(self) -> Countries:
        """Those that report any trade. There are none if the table does not say who reported."""
        return self.exports | self.imports

    def renamed(self, names: Mapping[Hashable, Hashable]) -> Coverage:
        """The coverage after some countries took other names, or became one."""
        sets = self.countries, self.exports, self.imports, self.partners
        return Coverage(*(frozenset(names.get(old, old) for old in each) for each in sets))

    def silent_pairs(self, wanted: Sequence[Hashable] | None) -> tuple[int, int]:
        """The number of ordered pairs in which neither country reports, and of all pairs."""
        countries = self.countries if wanted is None else self.countries.intersection(wanted)
        silent = len(countries - self.reporters) if self.reporters else 0
        return silent * (silent - 1), len(countries) * (len(countries) - 1)

    def groups(self, nodes: Sequence[Hashable], mirror: str | None) -> Groups | None:
        """The known pairs: one end reports that direction, and the other is among the partners."""
        if not self.reporters or not nodes:
            return None
        roles = [
            (
                node in self.exports and mirror != "importer",
                node in self.imports and mirror != "exporter",
                node in self.partners,
            )
            for node in nodes
        ]
        kinds, of = np.unique(roles, axis=0, return_inverse=True)
        exports, imports, partner = kinds.T
        return Groups(of.ravel(), np.outer(exports, partner) | np.outer(partner, imports))
