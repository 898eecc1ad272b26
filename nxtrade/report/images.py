"""Drawing a page's panels as files."""

import io
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes

from nxtrade._utils.progress import track
from nxtrade.parallel.batch import run_batch

Panel: TypeAlias = Callable[..., Axes]
Sized: TypeAlias = tuple[Panel, tuple[float, float]]

# matplotlib needs a process for each core, and starting one takes as long as a dozen panels.
_FEWEST_FOR_PROCESSES = 30
# Equal figures give equal files, and journals refuse Type 3 fonts.
_SETTINGS = {"svg.hashsalt": "nxtrade", "pdf.fonttype": 42}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_DPI = 200  # of the parts that are too dense for vectors


class Image(NamedTuple):
    """A drawn panel: for the page, for the file beside it, and in words."""

    svg: bytes
    file: bytes
    alt: str


def draw_all(panels: Mapping[str, Sized], file_format: str) -> dict[str, Image]:
    """Each panel, which comes with its size in inches."""
    draw = partial(_draw, file_format)
    if len(panels) < _FEWEST_FOR_PROCESSES:
        return {name: draw(panels[name]) for name in track(list(panels), "Drawing")}
    return run_batch(draw, panels, "Drawing", prefer="processes", keep_going=False)


def _draw(file_format: str, sized: Sized) -> Image:
    panel, size = sized
    files = {}
    # The user's style may be white on black.
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the tables have the name
        figure = matplotlib.figure.Figure(size, layout="constrained")
        panel(ax=(ax := figure.add_subplot()))
        for kind in dict.fromkeys(["svg", file_format]):
            figure.savefig(buffer := io.BytesIO(), format=kind, dpi=_DPI, metadata=_UNDATED[kind])
            files[kind] = buffer.getvalue()
    return Image(files["svg"], files[file_format], _describe(ax))


def _describe(ax: Axes) -> str:
    x, y = ax.get_xlabel(), ax.get_ylabel()
    words = filter(None, [ax.get_title(), ax.get_title("left"), x and y and f"{y} against {x}"])
    return ". ".join(words).replace(r"\$", "$")
