"""The look that all figures share."""

from typing import Any

from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
SKY, YELLOW, BLACK, GREY = "#56b4e9", "#e69f00", "#222222", "#8a8a8a"
COLOURS = BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW, BLACK, GREY
MARKERS = "o", "s", "^", "D", "v", "P", "X", "*"
DIVERGING, SEQUENTIAL = "RdBu_r", "cividis"


def axes(ax: Axes | None, size: tuple[float, float] = (5.0, 3.6)) -> Axes:
    """The user's axes, or new ones, in the shared style. No global setting is changed."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(GREY)
    ax.tick_params(which="both", color=GREY, labelsize="small")
    if not ax.has_data():
        ax.set_prop_cycle(color=COLOURS)
    return ax


def legend(ax: Axes, *entries: Any, beside: bool = False, **look: Any) -> None:
    """The legend above the data or, for a long one, `beside` it, where it hides nothing."""
    place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 0.98), "ncols": 3}
    if beside:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "ncols": 1}
    tight: dict[str, Any] = {
        "fontsize": "small",
        "handlelength": 1.3,
        "columnspacing": 1,
        "borderpad": 0,
    }
    ax.legend(*entries, frameon=False, **(place | tight | look))


def literal(label: object) -> str:
    """A user's label as matplotlib text, which would otherwise read $...$ as a formula."""
    return str(label).replace("$", r"\$")
