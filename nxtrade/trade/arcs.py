"""A year's flows as arrays, with one value for each ordered pair of countries."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nxtrade.network import Array
from nxtrade.trade.tables import ENDS, in_order


@dataclass(frozen=True)
class Arcs:
    """Positive `values` from `sources` to `targets`, which are positions in the sorted `nodes`."""

    nodes: list[Hashable]
    sources: Array
    targets: Array
    values: Array

    @classmethod
    def of(cls, rows: pd.DataFrame, values: Array) -> Arcs:
        """The rows added up by pair."""
        return cls.unsummed(rows, values).renamed({})

    @classmethod
    def unsummed(cls, rows: pd.DataFrame, values: Array) -> Arcs:
        """An arc for each row. A country is among the nodes once for each of its two roles."""
        (sources, exporters), (targets, importers) = (pd.factorize(rows[end]) for end in ENDS)
        labels = [*exporters.tolist(), *importers.tolist()]
        return cls(labels, sources, targets + len(exporters), values)

    def renamed(self, names: Mapping[Hashable, Hashable], combine: np.ufunc = np.add) -> Arcs:
        """Countries that get one name are one, and their flows with a partner are combined."""
        labels = [names.get(node, node) for node in self.nodes]
        nodes = in_order(labels)
        moved = Arcs(labels, self.sources, self.targets, self.values).among(nodes)
        links = moved.keeping((moved.sources != moved.targets) & (moved.values > 0))
        pairs, pair = np.unique(links.sources * len(nodes) + links.targets, return_inverse=True)
        values = np.zeros(len(pairs))
        combine.at(values, pair, links.values)
        return Arcs(nodes, *np.divmod(pairs, max(len(nodes), 1)), values)

    def among(self, countries: Iterable[Hashable]) -> Arcs:
        """The flows among these countries, which are the nodes even if they have none."""
        nodes = in_order(countries)
        position = {node: index for index, node in enumerate(nodes)}
        new = np.array([position.get(node, -1) for node in self.nodes], np.int64)
        arcs = Arcs(nodes, new[self.sources], new[self.targets], self.values)
        return arcs.keeping((arcs.sources >= 0) & (arcs.targets >= 0))

    def keeping(self, keep: Array) -> Arcs:
        """The flows that `keep` marks."""
        return Arcs(self.nodes, self.sources[keep], self.targets[keep], self.values[keep])

    def linked(self) -> Arcs:
        """Without the countries that have no flow."""
        return self.among(self.nodes[at] for at in np.union1d(self.sources, self.targets))
