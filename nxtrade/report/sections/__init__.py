"""The sections of the report. To add one, write a module and give it a row in `SECTIONS`."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

from nxtrade.report.data import ReportData
from nxtrade.report.sections import (
    changes,
    choices,
    covariates,
    degrees,
    focus,
    generators,
    links,
    models,
    motifs,
    nestedness,
    products,
    projections,
    roles,
    strengths,
    summary,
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
        tested: Whether the section makes a claim from a test. Its result then has a `verdict`.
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


# In the order of the page. Single links have no priority because they can depend on one tiny node,
# and the ranking of models has none because it is not a test.
SECTIONS = (
    Row(focus, priority=0, graphlets=True),
    Row(years, priority=50),
    Row(changes, priority=40, graphlets=True),
    Row(motifs, priority=10, only="other", tested=True, graphlets=True),
    Row(nestedness, priority=10, tested=True),
    Row(projections, priority=10, tested=True),
    Row(degrees, priority=20, tested=True),
    Row(roles, priority=30, tested=True, graphlets=True),
    Row(products, priority=70),
    Row(covariates, priority=60, tested=True),
    Row(links),
    Row(strengths),
    Row(motifs, priority=90, only="trade", tested=True, graphlets=True),
    Row(generators, graphlets=True),
    Row(models),
    Row(choices, graphlets=True),
    Row(summary, priority=80),
)
