"""The words that a report uses for its data, and the form in which a section returns its text."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from nxtrade.report.data import ReportData
from nxtrade.report.names import Names, ProductNames
from nxtrade.report.page import Section, Table
from nxtrade.report.words import capital, number

ROWS_SHOWN = 10
TEST_HEADINGS = {
    "observed": "Observed",
    "mean": "Random mean",
    "std": "Random s.d.",
    "z": "z-score",
    "q": "q-value",
}


class Part(NamedTuple):
    """A section, its offers for the first screen, and its share of the methods paragraph."""

    section: Section
    findings: Sequence[str] = ()
    methods: str = ""
    cites: Sequence[str] = ()


@dataclass(frozen=True)
class Wording:
    """What a section needs to put its results into words.

    Attributes:
        results: The results of all sections, by the names of their modules.
        confirmed: The sections whose departure from chance may be stated on the first screen.
    """

    data: ReportData
    results: Mapping[str, Any]
    confirmed: Collection[str]
    names: Names
    products: ProductNames

    @classmethod
    def of(cls, data: ReportData, results: Mapping[str, Any], confirmed: Collection[str]) -> Self:
        """Countries and products get their names, and other nodes that of their attributes."""
        network = data.network
        codes: list[Hashable] = []
        if data.exports:
            countries, codes = (list(network.index[network.sides == side]) for side in (0, 1))
        else:
            networks = [network, *(each.network for each in data.yearly.values())]
            countries = list(dict.fromkeys(node for each in networks for node in each.nodes))
        if data.flows is not None and "product" in data.flows:
            codes = data.flows["product"].dropna().unique().tolist()
        names = Names.of(countries, numbers_too=data.trade or data.exports)
        products = ProductNames.of(codes, data.classification if names.countries else "none")
        known = _stated_names(data) | dict(names.known)
        if data.exports:
            known |= {code: products(code) for code in codes}
        return cls(data, results, confirmed, Names(known, names.countries), products)

    @property
    def node(self) -> str:
        """What one node is."""
        return "country" if self.data.trade else "node"

    @property
    def nodes(self) -> str:
        """What several are."""
        return "countries" if self.data.trade else "nodes"

    @property
    def partner(self) -> str:
        """What a node is to another that it is linked with."""
        return "partner" if self.data.trade else "neighbour"

    @property
    def sides(self) -> tuple[str, str]:
        """What the two sides of a two-mode network are."""
        if self.data.exports:
            return "countries", "products"
        return "nodes of the first kind", "nodes of the second kind"

    @property
    def focus(self) -> list[str]:
        """The names of the nodes in focus."""
        return [self.names(node) for node in self.data.focus]

    def dated(self, sentence: str) -> str:
        """A sentence that starts in lower case, with the network's year if it has one."""
        return capital(sentence) if self.data.year is None else f"In {self.data.year}, {sentence}"

    def link(self, source: Hashable, target: Hashable) -> str:
        """A link in a table or a figure."""
        joint = "→" if self.data.network.directed else "–"
        return f"{self.names(source)} {joint} {self.names(target)}"

    def link_in_prose(self, source: Hashable, target: Hashable) -> str:
        """A link after "that" in a sentence."""
        ends = self.names.the(source), self.names.the(target)
        return ("from {} to {}" if self.data.network.directed else "between {} and {}").format(
            *ends
        )

    def top(self, table: Any, rows: int = ROWS_SHOWN) -> Any:
        """The first rows of a table or Series by node, and those of the nodes in focus."""
        return table[(np.arange(len(table)) < rows) | table.index.isin(self.data.focus)]

    def by_name(self, table: Any) -> Any:
        """A table or Series by node, with their names as its index."""
        return table.set_axis(
            pd.Index([self.names(n) for n in table.index], name=capital(self.node))
        )

    def by_link(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by source and target, with the links in words as its index."""
        return table.set_axis(pd.Index([self.link(*pair) for pair in table.index], name="Link"))


def _stated_names(data: ReportData) -> dict[Hashable, str]:
    """The attribute `name` or `label`, if it tells all nodes apart."""
    network = data.network
    for key in "name", "label":
        stated = [str(each[key]) for each in network.node_data or () if key in each]
        if len(set(stated)) == network.n_nodes:
            return dict(zip(network.nodes, stated, strict=True))
    return {}


def download(name: str, caption: str, data: pd.DataFrame) -> Table:
    """A table that the page only links to."""
    return Table(name, caption, data, data.head(0))


def _chance(value: float) -> str:
    """A fitted tail is not to be read to many places."""
    return "< 0.001" if value < 0.001 else number(value, 3)


def with_headings(
    table: pd.DataFrame, headings: Mapping[str, str], percent: Collection[str] = ()
) -> Any:
    """Those of the columns that the table has, under headings in words. Some become percentages."""
    columns = {}
    for name, heading in headings.items():
        if name in table and name in percent:
            columns[f"{heading}, %"] = 100 * table[name].to_numpy()
        elif name in table and name in ("p", "q"):
            columns[heading] = [_chance(value) for value in table[name]]
        elif name in table:
            columns[heading] = table[name].array
    return pd.DataFrame(columns, table.index)
