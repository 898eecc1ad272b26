"""A report as plain data, and writing it as one HTML file with its tables and figures beside it."""

import base64
import re
import textwrap
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

import jinja2
import pandas as pd

import nxtrade
from nxtrade._utils.checks import check_choice
from nxtrade.io.output import check_free, protecting, to_csv, to_latex, write_page
from nxtrade.report import words
from nxtrade.report.images import Image, Panel, draw_all

PAGE_NAME = "report.html"
MOST_FINDINGS, MOST_WORDS = 5, 200
MOST_ROWS, MOST_CELLS = 10_000, 200_000  # in a CSV file, unless all rows are asked for
_ROWS_SHOWN = 20

Format: TypeAlias = Literal["svg", "pdf"]
FORMATS = "svg", "pdf"


@dataclass(frozen=True, eq=False)
class Figure:
    """One or more panels. Each is a function that draws on the axes given as `ax=`.

    Each panel is an image of its own, so that panels wrap on a narrow screen.
    """

    caption: str
    panels: Sequence[Panel]
    size: tuple[float, float] = (4.6, 3.3)  # of one panel, in inches


@dataclass(frozen=True, eq=False)
class Table:
    """A table that is saved as `name`.csv, with the rows that matter most first.

    The page and `name`.tex show `shown`, or else the first rows. If `shown` is empty, the page
    gives only the link.
    """

    name: str
    caption: str
    data: pd.DataFrame
    shown: pd.DataFrame | None = None

    @property
    def excerpt(self) -> pd.DataFrame:
        """What the page shows."""
        return self.data.head(_ROWS_SHOWN) if self.shown is None else self.shown

    def columns(self) -> list[words.Column]:
        """The excerpt as text."""
        return [] if self.excerpt.empty else words.columns(self.excerpt)

    def saved(self, all_rows: bool) -> pd.DataFrame:
        """What the CSV file holds."""
        most = min(MOST_ROWS, MOST_CELLS // max(1, self.data.shape[1]))
        return self.data if all_rows else self.data.head(most)


def download(name: str, caption: str, data: pd.DataFrame) -> Table:
    """A table that the page only links to."""
    return Table(name, caption, data, data.head(0))


@dataclass(frozen=True)
class Bullets:
    """A list of short statements."""

    items: Sequence[str]


@dataclass(frozen=True)
class Quote:
    """Text that is set apart, to be copied."""

    text: str


Block: TypeAlias = str | Figure | Table | Bullets | Quote


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, figures and tables. All text is plain, and is escaped.

    Its `findings`, a sentence or two, and its first block are in view. The rest folds away under
    the words `more`, and unfolds in print.
    """

    title: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()
    more: str = "Tables and details"


@dataclass(frozen=True, repr=False)
class Page:
    """A report: a first screen of findings in plain words, then the evidence.

    Attributes:
        findings: Those of the first screen: at most five, in at most 200 words.
        sources: The files that were read, which `write` never replaces.
        picture: The figure of the first screen.
        chart: A smaller figure below it.
        notices: What a reader must know before any finding, such as that the data are simulated.
        evidence: For each finding, the position in `sections` of the one that backs it.
        cautions: All that the page says about results that need care, or that were left out.
    """

    title: str
    subtitle: str
    findings: Sequence[str]
    sections: Sequence[Section]
    sources: Sequence[Path] = ()
    _: KW_ONLY
    picture: Figure | None = None
    chart: Figure | None = None
    notices: Sequence[str] = ()
    evidence: Sequence[int] = ()
    cautions: Sequence[str] = ()

    def __repr__(self) -> str:
        notices = [textwrap.fill(each, 88) for each in self.notices]
        bullets = [textwrap.fill(f"- {each}", 88, subsequent_indent="  ") for each in self.findings]
        return "\n".join([self.title, self.subtitle, "", *notices, *bullets])

    def _repr_html_(self) -> str:
        html = self._render(self._images("svg"), None)
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe srcdoc="{escape(html)}" style="{style}"></iframe>'

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table whole, under the name of its CSV file."""
        return {each.name: each.data for each in self._tables()}

    def html(self) -> str:
        """The page, self-contained."""
        return self._render(self._images("svg"), "svg")

    def write(
        self,
        folder: str | PathLike[str],
        overwrite: bool = False,
        *,
        figures: Format = "svg",
        all_rows: bool = False,
    ) -> Path:
        """Write report.html with its tables and figures beside it.

        Args:
            folder: Gets each table as CSV, those on the page also as LaTeX in latex/, and each
                figure in figures/.
            overwrite: Replace an earlier report. Files that you have edited are kept.
            figures: "svg" or "pdf".
            all_rows: Write long tables whole. By default a CSV file has at most 10,000 rows.

        Returns:
            The path of the page.
        """
        check_choice(figures, "format of figures", FORMATS)
        with protecting(self.sources):
            check_free(self.paths(folder, figures), overwrite)
            images = self._images(figures)
            files: dict[str, str | bytes] = {
                f"{name}.{figures}": image.file for name, image in images.items()
            }
            for table in self._tables():
                files[f"{table.name}.csv"] = to_csv(table.saved(all_rows))
                if not table.excerpt.empty:
                    files[f"latex/{table.name}.tex"] = to_latex(table.excerpt)
            html = self._render(images, figures, all_rows)
            write_page(path := Path(folder, PAGE_NAME), html, files, overwrite)
        return path

    def paths(self, folder: str | PathLike[str], figures: Format = "svg") -> list[Path]:
        """The files that `write` makes."""
        names = [
            PAGE_NAME,
            *(f"{name}.csv" for name in self.tables),
            *(f"latex/{each.name}.tex" for each in self._tables() if not each.excerpt.empty),
            *(f"{name}.{figures}" for own in self._figures().values() for name in own),
        ]
        return [Path(folder, name) for name in names]

    def _tables(self) -> list[Table]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Table)]

    def _figures(self) -> dict[Figure, list[str]]:
        """Each figure in order, with its panels' file names, such as figures/3b-roles."""
        places = [
            ("overview", [self.picture, self.chart]),
            *((each.title, each.blocks) for each in self.sections),
        ]
        found: dict[Figure, list[str]] = {}
        for title, blocks in places:
            slug = "-".join(re.findall("[a-z0-9]+", title.lower()))[:40]
            for figure in blocks:
                if isinstance(figure, Figure):
                    n = len(figure.panels)
                    letters = [chr(ord("a") + at) for at in range(n)] if n > 1 else [""]
                    found[figure] = [f"figures/{len(found) + 1}{at}-{slug}" for at in letters]
        return found

    def _images(self, figures: Format) -> dict[str, Image]:
        panels = {
            name: (panel, figure.size)
            for figure, names in self._figures().items()
            for name, panel in zip(names, figure.panels, strict=True)
        }
        return draw_all(panels, figures)

    def _render(
        self, images: dict[str, Image], figures: Format | None, all_rows: bool = False
    ) -> str:
        """Without a format of `figures`, no files lie beside the page."""
        loader = jinja2.PackageLoader("nxtrade.report")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
        return environment.get_template("page.html").render(
            page=self,
            panels=self._figures(),
            shown_tables=[each for each in self._tables() if not each.excerpt.empty],
            images=images,
            suffix=figures,
            all_rows=all_rows,
            version=nxtrade.__version__,
        )
