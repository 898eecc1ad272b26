"""A report as plain data, and writing it as one HTML file with its tables beside it."""

import base64
import io
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import jinja2
import matplotlib.figure
import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg

import nxtrade
from nxtrade._utils.progress import track
from nxtrade.io.output import check_free, protecting, to_csv, write_page
from nxtrade.report import cells

PAGE_NAME = "report.html"
_ROWS_SHOWN = 20
_DPI = 160


class Image(NamedTuple):
    """A drawn panel, and the words that stand for it."""

    url: str
    alt: str


@dataclass(frozen=True)
class Figure:
    """One or more panels. Each is a function that draws on the axes given as `ax=`."""

    caption: str
    panels: Sequence[Callable[..., Axes]]
    size: tuple[float, float] = (4.2, 3.2)  # of one panel, in inches

    def image(self, panel: Callable[..., Axes]) -> Image:
        """Each panel is an image of its own, so that panels wrap on a narrow screen."""
        with matplotlib.style.context("default"):  # the user's may be white on black
            figure = matplotlib.figure.Figure(self.size, _DPI, layout="constrained")
            panel(ax=(ax := figure.add_subplot()))
            FigureCanvasAgg(figure).print_png(buffer := io.BytesIO())  # savefig draws twice
        url = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
        return Image(url, _describe(ax) or self.caption)


def _describe(ax: Axes) -> str:
    x, y = ax.get_xlabel(), ax.get_ylabel()
    words = filter(None, [ax.get_title(), ax.get_title("left"), x and y and f"{y} against {x}"])
    return ". ".join(words).replace(r"\$", "$")


@dataclass(frozen=True)
class Table:
    """A table that is saved whole as `name`.csv.

    The page shows `shown`, or else the first rows. If `shown` is empty, it gives only the link.
    """

    name: str
    caption: str
    data: pd.DataFrame
    shown: pd.DataFrame | None = None

    def columns(self) -> list[cells.Column]:
        """What the page shows."""
        shown = self.data.head(_ROWS_SHOWN) if self.shown is None else self.shown
        return [] if shown.empty else cells.columns(shown)


@dataclass(frozen=True)
class Bullets:
    """A list of short statements. With `folded`, it opens at a click on those words."""

    items: Sequence[str]
    folded: str = ""


@dataclass(frozen=True)
class Quote:
    """Text that is set apart, to be copied."""

    text: str


Block: TypeAlias = str | Figure | Table | Bullets | Quote


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs, figures and tables. All text is plain, and is escaped.

    Its `findings` open it, and join the page's own at the top, with a link down to the evidence.
    """

    title: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()

    @property
    def anchor(self) -> str:
        """Its name in links."""
        return "-".join(re.findall(r"\w+", self.title.lower()))


@dataclass(frozen=True, repr=False)
class Page:
    """A report: findings in plain words first, then the evidence."""

    title: str
    subtitle: str
    findings: Sequence[str]
    sections: Sequence[Section]
    sources: Sequence[Path] = ()  # the files that were read, which `write` never replaces

    def __repr__(self) -> str:
        found = [*self.findings, *(" ".join(each.findings) for each in self.sections)]
        bullets = (textwrap.fill(f"- {each}", 88, subsequent_indent="  ") for each in found if each)
        return "\n".join([self.title, self.subtitle, "", *bullets])

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe srcdoc="{escape(self._render(False))}" style="{style}"></iframe>'

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table whole, under the name of its CSV file."""
        return {each.name: each.data for each in self._blocks() if isinstance(each, Table)}

    def html(self) -> str:
        """The page, self-contained."""
        return self._render(True)

    def write(self, folder: str | PathLike[str], overwrite: bool = False) -> Path:
        """Write report.html and one CSV file for each table, and return the page's path."""
        with protecting(self.sources):
            check_free(self.paths(folder), overwrite)
            tables = {f"{name}.csv": to_csv(table) for name, table in self.tables.items()}
            write_page(path := Path(folder, PAGE_NAME), self.html(), tables, overwrite)
        return path

    def paths(self, folder: str | PathLike[str]) -> list[Path]:
        """The files that `write` makes."""
        return [Path(folder, PAGE_NAME), *(Path(folder, f"{name}.csv") for name in self.tables)]

    def _blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

    def _render(self, beside_files: bool) -> str:
        figures = [block for block in self._blocks() if isinstance(block, Figure)]
        panels = [(figure, panel) for figure in figures for panel in figure.panels]
        images = (figure.image(panel) for figure, panel in track(panels, "Drawing"))
        loader = jinja2.PackageLoader("nxtrade.report")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        return environment.get_template("page.html").render(
            page=self,
            next_image=iter(list(images)).__next__,
            beside_files=beside_files,
            version=nxtrade.__version__,
        )
