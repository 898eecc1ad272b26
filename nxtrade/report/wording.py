"""The words that a report uses for its data, and the form in which a section returns its text."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.report.data import ReportData
from nxtrade.report.names import Names, ProductNames
from nxtrade.report.page import Block, Bullets, Figure, Section
from nxtrade.report.plot import charts
from nxtrade.report.words import capital, number, percent

ROWS_SHOWN = 10
TEST_HEADINGS = {
    "observed": "Observed",
    "mean": "Random mean",
    "ratio": "Ratio",
    "z": "z-score",
    "q": "q-value",
}


class Part(NamedTuple):
    """One section in words.

    Attributes:
        lead: The sentences with which the section opens.
        blocks: Its figures, tables and paragraphs. Only the first is in view until it is unfolded.
        finding: What it offers to the first screen, if anything.
        methods: Its sentences for the methods paragraph.
        cites: The works that those cite, by their keys in `overview.REFERENCES`.
        cautions: Those on its own tests. They stand at its end, and give no warning.
        chart: A figure for the first screen, below the picture.
    """

    title: str
    lead: str
    blocks: Sequence[Block]
    finding: str = ""
    methods: str = ""
    cites: Sequence[str] = ()
    cautions: Sequence[str] = ()
    chart: Figure | None = None

    def section(self) -> Section:
        """The section of the page."""
        blocks = [*self.blocks, Bullets(self.cautions)] if self.cautions else self.blocks
        return Section(self.title, blocks, [self.lead] if self.lead else [])


class Verdict(NamedTuple):
    """The outcome of a test. A finding in words needs both a small p and a substantial effect.

    Attributes:
        p: Adjusted for the number of tests within the section, or NaN if the test gives none.
        substantial: Whether the effect is large enough to state; see `is_substantial`.
        enough_samples: Whether the test could have found a departure.
    """

    p: float = math.nan
    substantial: bool = False
    enough_samples: bool = True

    @property
    def departs(self) -> bool:
        """Whether the effect is significant and substantial."""
        return bool(self.p < LEVEL and self.substantial)

    @property
    def negligible(self) -> bool:
        """Whether the effect is significant, but small."""
        return bool(self.p < LEVEL and not self.substantial)

    @property
    def consistent(self) -> bool:
        """Whether a test that could have found a departure found none."""
        return bool(self.p >= LEVEL and self.enough_samples)

    def on_degrees(self, departure: str) -> str:
        """The verdict on what degrees explain, after a space. Empty if there is none."""
        if self.departs:
            return f" {departure} than degrees explain."
        if self.negligible:
            return " Degrees explain nearly all of it."
        return " There is no clear difference." if self.consistent else ""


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
        """The noun for a node."""
        return "country" if self.data.trade else "node"

    @property
    def nodes(self) -> str:
        """The noun for several nodes."""
        return "countries" if self.data.trade else "nodes"

    @property
    def partner(self) -> str:
        """The noun for a linked node."""
        return "partner" if self.data.trade else "neighbour"

    @property
    def sides(self) -> tuple[str, str]:
        """The nouns for the two sides of a two-mode network."""
        if self.data.exports:
            return "countries", "products"
        return "nodes of the first kind", "nodes of the second kind"

    @property
    def focus(self) -> list[str]:
        """The names of the nodes in focus."""
        return [self.names(node) for node in self.data.focus]

    def dated(self, sentence: str) -> str:
        """Start a sentence with the network's year or, if it has none, with a capital."""
        year = self.data.year
        return capital(sentence) if year is None else f"In {year}, {sentence}"

    def link(self, source: Hashable, target: Hashable) -> str:
        """A link in a table or a figure."""
        joint = "→" if self.data.network.directed else "–"
        return f"{self.names(source)} {joint} {self.names(target)}"

    def link_in_prose(self, source: Hashable, target: Hashable) -> str:
        """A link after "that" in a sentence."""
        one, other = self.names.the(source), self.names.the(target)
        directed = self.data.network.directed
        return f"from {one} to {other}" if directed else f"between {one} and {other}"

    def top(self, table: Any, rows: int = ROWS_SHOWN) -> Any:
        """The first rows of a table or Series by node, and those of the nodes in focus."""
        return table[(np.arange(len(table)) < rows) | table.index.isin(self.data.focus)]

    def by_name(self, table: Any) -> Any:
        """A table or Series by node, with their names as its index."""
        return table.set_axis(
            pd.Index([self.names(n) for n in table.index], name=capital(self.node))
        )

    def bars(
        self, caption: str, values: pd.Series, label: str, text: Callable = percent, **more: Any
    ) -> Figure:
        """A figure with a bar for each value. The index of `values` holds names."""
        more.setdefault("focus", self.focus)
        draw = partial(charts.bars, values, label, text=text, **more)
        return Figure(caption, [draw], (6.2, 0.7 + 0.23 * len(values)))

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


def _p_value(value: float) -> str:
    """Smaller p-values come from fitted tails, which are too rough to quote."""
    return "< 0.001" if value < 0.001 else number(value, 3)


def with_headings(
    table: pd.DataFrame, headings: Mapping[str, str], shares: Collection[str] = ()
) -> Any:
    """The columns that have a heading, renamed to it. The `shares` are given in percent."""
    columns = {}
    for name, heading in headings.items():
        if name in table and name in shares:
            columns[f"{heading}, %"] = 100 * table[name].to_numpy()
        elif name in table and name in ("p", "q"):
            columns[heading] = [_p_value(value) for value in table[name]]
        elif name in table:
            columns[heading] = table[name].array
    return pd.DataFrame(columns, table.index)
