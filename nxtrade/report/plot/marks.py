"""Names on the points of a figure, and the mark of a node in focus."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from nxtrade.report import style

Points: TypeAlias = Iterable[tuple[object, Any]]  # each label with its x and y

FOCUS_COLOUR = "#a6008c"
_SIZE = 8  # points
# Where a name may stand, in order of preference: the share of its width and height to the left of
# and below the point.
_SIDES = (
    (0.5, -0.35),
    (0.5, 1.45),
    (-0.08, 0.5),
    (1.08, 0.5),
    (0, -0.3),
    (1, -0.3),
    (0, 1.3),
    (1, 1.3),
)


def name_points(ax: Axes, points: Points, focus: Points = (), most: int | None = None) -> None:
    """Ring and name the points in `focus`, and name the others, in order, where there is room.

    Call it last, when the limits of the axes are final.
    """
    focus = list(focus)
    if focus:
        x, y = zip(*(place for _, place in focus), strict=True)
        ring = {"facecolors": "none", "edgecolors": FOCUS_COLOUR, "linewidths": 1.8}
        ax.scatter(x, y, 150, zorder=5, gid="focus", clip_on=False, **ring)
    ax.autoscale_view()
    ax.apply_aspect()
    ringed = {str(label) for label, _ in focus}
    taken: list[Bbox] = []
    for label, place in focus:
        _name(ax, label, place, taken, in_focus=True)
    for label, place in points:
        if most is not None and len(taken) - len(focus) >= most:
            break
        if str(label) not in ringed:
            _name(ax, label, place, taken, in_focus=False)


def _name(ax: Axes, label: object, place: Any, taken: list[Bbox], in_focus: bool) -> None:
    """Sizes are estimates in points, since measuring would draw the figure once more."""
    scale = 72 / ax.figure.dpi
    x, y = ax.transData.transform(place) * scale
    room = Bbox(ax.bbox.get_points() * scale).padded(_SIZE)
    width, height = _SIZE * (0.62 if in_focus else 0.55) * len(str(label)) + 2, _SIZE + 2
    if in_focus:
        height += 8  # to clear the ring
    boxes = [Bbox.from_bounds(x - a * width, y - b * height, width, height) for a, b in _SIDES]
    inside = [box for box in boxes if room.contains(*box.p0) and room.contains(*box.p1)]
    free = [box for box in inside if not box.count_overlaps(taken)]
    if not (free or in_focus):
        return
    box = (free or inside or boxes)[0]
    taken.append(box)
    ax.annotate(
        style.literal(label),
        tuple(place),
        ((box.x0 + box.x1) / 2 - x, (box.y0 + box.y1) / 2 - y),
        textcoords="offset points",
        ha="center",
        va="center",
        size=_SIZE,
        zorder=6,
        color=FOCUS_COLOUR if in_focus else style.BLACK,
        weight="bold" if in_focus else "normal",
        path_effects=[withStroke(linewidth=2, foreground="white")],
        in_layout=False,
    )
