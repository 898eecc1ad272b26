"""The look that all figures share: colours, legends, and the labels of points."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
SKY, YELLOW, BLACK, GREY = "#56b4e9", "#e69f00", "#222222", "#8a8a8a"
COLOURS = BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW, BLACK, GREY
MARKERS = "o", "s", "^", "D", "v", "P", "X", "*"
DIVERGING, SEQUENTIAL = "RdBu_r", "cividis"

Points: TypeAlias = Iterable[tuple[object, Any]]  # each label with its x and y

FOCUS_COLOUR = "#a6008c"
_SIZE = 8  # points
_GAP = 4  # points between a point's centre and its name
_KEPT_CLEAR = 8  # the first points, which no name covers
_SIDES = (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)  # by preference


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


def name_points(ax: Axes, points: Points, focus: Points = (), most: int | None = None) -> None:
    """Ring and name the points in `focus`, and name the others, in order, where there is room.

    Call it last, when the limits of the axes are final.
    """
    focus = list(focus)
    if focus:
        x, y = zip(*(place for _, place in focus), strict=True)
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": FOCUS_COLOUR, "linewidths": 1.8}
        ax.scatter(x, y, 150, zorder=5, gid="focus", clip_on=False, **ring)
    ax.autoscale_view()
    ax.apply_aspect()
    ringed = {str(label) for label, _ in focus}
    others = [point for point in points if str(point[0]) not in ringed]
    centres = [_in_points(ax, place) for _, place in [*focus, *others[:_KEPT_CLEAR]]]
    taken = [Bbox([centre, centre]).padded(_GAP - 1) for centre in centres]
    for label, place in focus:
        _name(ax, label, place, taken, in_focus=True)
    limit = len(taken) + (len(others) if most is None else most)
    for label, place in others:
        if len(taken) < limit:
            _name(ax, label, place, taken, in_focus=False)


def _in_points(ax: Axes, place: Any) -> Any:
    return ax.transData.transform(place) * 72 / ax.figure.dpi


def _name(ax: Axes, label: object, place: Any, taken: list[Bbox], in_focus: bool) -> None:
    """Sizes are estimates in points, since measuring would draw the figure once more."""
    x, y = _in_points(ax, place)
    room = Bbox(ax.bbox.get_points() * 72 / ax.figure.dpi).padded(_SIZE)
    gap, letter = (2 * _GAP, 0.62) if in_focus else (_GAP, 0.56)
    half_width, half_height = _SIZE * letter * len(str(label)) / 2 + 1, _SIZE / 2 + 1
    centres = [(x + a * (half_width + gap), y + b * (half_height + gap)) for a, b in _SIDES]
    boxes = [Bbox([centre, centre]).padded(half_width, half_height) for centre in centres]
    inside = [box for box in boxes if room.contains(*box.p0) and room.contains(*box.p1)]
    free = [box for box in inside if not box.count_overlaps(taken)]
    if not (free or in_focus):
        return
    box = (free or inside or boxes)[0]
    taken.append(box)
    ax.annotate(
        literal(label),
        tuple(place),
        ((box.x0 + box.x1) / 2 - x, (box.y0 + box.y1) / 2 - y),
        textcoords="offset points",
        ha="center",
        va="center",
        size=_SIZE,
        zorder=6,
        color=FOCUS_COLOUR if in_focus else BLACK,
        weight="bold" if in_focus else "normal",
        path_effects=[withStroke(linewidth=2, foreground="white")],
        in_layout=False,
    )
