"""What a table's reports can show: which pairs are unknown, and which flows are disputed."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count
from nxtrade.network import Array, Groups, Network
from nxtrade.trade.tables import REPORTS, Arcs, countries_in, numbers, values

Countries = frozenset[Hashable]

_LEAST_SHARE_OF_ZEROS = 0.05  # of all pairs; fewer may be slips, or small flows that were rounded
_DISPUTE_FACTOR = 100
_FEWEST_REPORTERS = 0.1  # the share of countries whose reports can stand for the world's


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

    def are_many(self, reporters: Countries) -> bool:
        """Whether so many report that their figures can show the trade of the others."""
        return len(reporters) > 1 and len(reporters) >= _FEWEST_REPORTERS * len(self.countries)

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


def with_unreported_pairs(
    network: Network, coverage: Coverage, mirror: str | None, as_reported: bool, notes: list[str]
) -> Network:
    """Mark as unknown the pairs that no report covers."""
    if (groups := coverage.groups(network.nodes, mirror)) is None:
        return network
    sources, targets = network.arcs()
    groups.open[groups.of[sources], groups.of[targets]] = True  # a flow that names no reporter
    if not (unknown := network.n_pairs - groups.n_arcs):
        return network
    reporting = len(coverage.reporters.intersection(network.nodes))
    fact = unknown_note(reporting, network.n_nodes, unknown / network.n_pairs)
    fate = "They count as not trading" if as_reported else "Models and tests leave them out"
    notes.insert(0, f"{fact} {fate}.")
    return network if as_reported else replace(network, groups=groups)


def with_unlisted_pairs(
    network: Network, rows: pd.DataFrame, names: Mapping[Hashable, Hashable], notes: list[str]
) -> Network:
    """Where a table writes 0 for pairs that do not trade, a pair without a row is unknown."""
    figures = values(rows, None)
    if figures.all():
        return network
    listed = Arcs.of(rows, np.ones(len(rows))).renamed(names)
    n = len(listed.nodes)
    zeros = len(listed.values) - len(Arcs.of(rows, figures).renamed(names).values)
    # `read_flows(products=)` leaves up to four rows of 0 a country, to show who reports.
    reporting = any(rows[name].notna().any() for name in REPORTS.values() if name in rows)
    if zeros < max(_LEAST_SHARE_OF_ZEROS * n * (n - 1), 4 * n if reporting else 2):
        return network
    listed = listed.among(network.nodes)
    unlisted = ~np.eye(network.n_nodes, dtype=bool)
    unlisted[listed.sources, listed.targets] = False
    if not (absent := int(unlisted.sum())):
        return network
    notes.insert(
        0,
        f"The table lists {zeros:,} pairs with a flow of 0, so the {count(absent, 'pair')} without "
        "a row are unknown. Models and tests leave them out; --as-reported (as_reported=True in "
        "Python) counts them as not trading.",
    )
    everyone = np.arange(network.n_nodes)
    return network.closing(Groups.without_pairs(network.n_nodes, everyone, unlisted))


def with_disputes(
    network: Network,
    rows: pd.DataFrame,
    figures: Array,
    names: Mapping[Hashable, Hashable],
    notes: list[str],
) -> Network:
    """Mark the links whose two reports, summed over the products, differ a hundredfold."""
    if not set(REPORTS.values()) <= set(rows):
        return network
    reports = [numbers(rows, name) for name in REPORTS.values()]
    if not all(each.any() for each in reports):
        return network
    ends = Arcs.unsummed(rows, figures)
    pairs = ends.sources * len(ends.nodes) + ends.targets
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    used, *sums = (np.bincount(pair, each) for each in (figures, *reports))
    low, high = np.sort(sums, axis=0)
    other = np.where(used**2 > low * high, low, high)  # the report that is further from the weight
    position = {node: at for at, node in enumerate(network.nodes)}
    moved = np.array([position.get(names.get(node, node), -1) for node in ends.nodes])
    sources, targets = moved[ends.sources[first]], moved[ends.targets[first]]
    at = np.flatnonzero(
        (low > 0) & (high >= _DISPUTE_FACTOR * low) & (sources >= 0) & (targets >= 0)
    )
    if not len(at):
        return network
    # After folding or merging, a pair's figure may be only a small part of its link.
    weights = network.to_matrix(weighted=True)[sources[at], targets[at]]
    marked = {
        (network.nodes[sources[each]], network.nodes[targets[each]]): float(other[each])
        for each in at[(weights > 0) & (weights < 2 * high[at])]
    }
    if not marked:
        return network
    notes.append(
        f"The exporter's and the importer's reports of {count(len(marked), 'flow')} differ "
        f"{_DISPUTE_FACTOR} times or more. Such a link is marked as disputed, and is never "
        "called surprising."
    )
    return replace(network, disputed=marked)


def unknown_note(reporting: int, countries: int, unknown: float) -> str:
    """What the notes say of the countries that do not report."""
    verb, digits = "reports" if reporting == 1 else "report", 3 if 0 < unknown < 0.001 else 1
    return (
        f"{reporting:,} of the {countries:,} countries {verb} trade, and {unknown:.{digits}%} of "
        "the pairs are unknown, because no report covers them."
    )
