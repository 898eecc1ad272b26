"""The sections of the report. To add one, write a module and give it a row in `SECTIONS`."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

from nxtrade.report.data import ReportData
from nxtrade.report.sections import (
    changes,
    choices,
    communities,
    covariates,
    degrees,
    explained,
    focus,
    generators,
    links,
    motifs,
    nestedness,
    products,
    projections,
    roles,
    strengths,
    summary,
    typed_motifs,
    years,
)
from nxtrade.report.wording import Part, Wording


class SectionModule(Protocol):
    """What the module of a section defines."""

    __name__: str
    TITLE: str

    def applies(self, data: ReportData, /) -> bool:
        """Whether the section is relevant to these data."""

    def compute(self, data: ReportData, /) -> Any:
        """The section's results. On an `NxtradeError`, the page lists the section as left out."""

    def describe(self, result: Any, wording: Wording, /) -> Sequence[Part]:
        """The results as sentences, figures and tables."""


class Row(NamedTuple):
    """A section and its place in the report.

    Attributes:
        priority: The first screen takes findings by rising priority until it is full. A section
            without a priority never appears there.
        only: Whether this row is only for trade flows, or only for other data.
        tested: Whether the section's claim joins the first screen's correction for several tests.
            Its result then has a `verdict`.
        graphlets: Whether it counts graphlets. Such sections are computed last, because on a first
            run a second process is still compiling their kernels.
    """

    module: SectionModule
    priority: int | None = None
    only: Literal["trade", "other"] | None = None
    tested: bool = False
    graphlets: bool = False

    @property
    def name(self) -> str:
        """The name of the module."""
        return self.module.__name__.rpartition(".")[2]

    def applies(self, data: ReportData) -> bool:
        """Whether a report on these data has this section."""
        if data.too_small:
            return self.module is summary
        return self.only in (None, "trade" if data.trade else "other") and self.module.applies(data)


# In the order of the page. Single links have no priority because they can depend on one tiny node.
SECTIONS = (
    Row(focus, priority=0, graphlets=True),
    Row(explained, priority=1),
    Row(communities, priority=2),
    Row(typed_motifs, priority=3, tested=True, graphlets=True),
    Row(years, priority=50),
    Row(changes, priority=40, graphlets=True),
    Row(motifs, priority=10, only="other", tested=True, graphlets=True),
    Row(nestedness, priority=10, tested=True),
    Row(projections, priority=10, tested=True),
    Row(degrees, priority=20, tested=True),
    Row(roles, priority=65, tested=True, graphlets=True),
    Row(products, priority=15, tested=True),
    Row(covariates, priority=60, tested=True),
    Row(links),
    Row(strengths),
    Row(motifs, priority=90, only="trade", tested=True, graphlets=True),
    Row(generators, graphlets=True),
    Row(choices, graphlets=True),
    Row(summary, priority=80),
)
