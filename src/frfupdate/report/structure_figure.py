"""A structure with its supports, sensors and forces, for the report and for the paper's pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import CARETUP

from frfupdate.core.frf import Dof
from frfupdate.models.structure.geometry import Geometry
from frfupdate.report import style
from frfupdate.report.scene import view_along

_MEMBER_COLOUR = "#555555"
_MOST_LABELS = 60
_MOST_NODE_DOTS = 300
_MANY_MEMBERS = 300  # from here on they are drawn thin
_MOST_VECTOR_LINES = 3000  # more are rasterized, to keep an SVG small
_MOST_LONG_ARROWS = 40
_SENSOR_ARROW = 0.7  # of the length of a force's
# A connector's offsets across its line, at equal steps along it.
_ZIGZAG = (0, 0, 1, -1, 1, -1, 1, -1, 0, 0)
_STRAIGHT = (0, 0)
_TOOTH_HEIGHT = 0.13  # of an arrow's length
_LABEL_DISTANCE = 9  # points
# Inches: the room for the axes' labels and the legend, the figure's least and greatest height, and its width.
_LABEL_WIDTH = 0.6
_LABEL_HEIGHT = 0.9
_HEIGHT_LIMITS = (1.6, 4.2)
_PAGE_WIDTH = 9.5
_GROUP_COLOURS = (_MEMBER_COLOUR, style.SKY, style.GREEN, style.ORANGE, style.PURPLE, "#BBBBBB")


def structure_figure(geometry: Geometry, sensors: Sequence[Dof], forces: Sequence[Dof]) -> Figure:
    """The report's figure, in which each group of members has a colour."""
    figure = Figure((_PAGE_WIDTH, 1), layout="constrained")
    draw_structure(figure, geometry, sensors, forces, by_group=True)
    return figure


def draw_structure(
    figure: Figure,
    geometry: Geometry,
    sensors: Sequence[Dof] = (),
    forces: Sequence[Dof] = (),
    by_group: bool = False,
) -> Axes:
    """Draw the structure into the figure, and set its height to suit. Call it inside `style.styled()`."""
    sheet = _Sheet(figure.add_subplot(), geometry)
    _draw_members(sheet, geometry, by_group)
    _draw_connectors(sheet, geometry.springs, "spring", _ZIGZAG, style.GREEN)
    _draw_connectors(sheet, geometry.dashpots, "dashpot", _STRAIGHT, style.PURPLE, linestyle=":", linewidth=2)
    if len(geometry.nodes) <= _MOST_NODE_DOTS:
        sheet.mark(list(geometry.nodes), None, marker="o", markersize=2.5, color=style.BLACK)
    sheet.mark(
        geometry.masses, "point mass", marker="s", markersize=9, color="#CCCCCC", mec=style.BLACK, zorder=2
    )
    sheet.mark(list(geometry.supports), "support", marker=CARETUP, markersize=11, color=style.BLACK)
    _draw_dofs(sheet, sensors, "sensor", style.BLUE, pushing=False)
    _draw_dofs(sheet, forces, "force", style.VERMILION, pushing=True)
    measured = sorted({dof.node for dof in (*sensors, *forces)} & set(geometry.nodes))
    labelled = list(geometry.nodes) if len(geometry.nodes) <= _MOST_LABELS else measured
    if len(labelled) <= _MOST_LABELS:
        _label_nodes(sheet, geometry, labelled, sensors, forces)
    _frame(figure, sheet, geometry.plane)
    return sheet.axes


class _Sheet:
    """Axes, the nodes' places on them, and the legend so far."""

    def __init__(self, axes: Axes, geometry: Geometry) -> None:
        self.axes = axes
        self.view = (
            np.eye(3)[["XYZ".index(axis) for axis in geometry.plane]]
            if geometry.plane
            else view_along(None)[:2]
        )
        projected = np.array(list(geometry.nodes.values())) @ self.view.T
        self.points: Mapping[int, np.ndarray] = dict(zip(geometry.nodes, projected, strict=True))
        self.low = projected.min(axis=0)
        self.high = projected.max(axis=0)
        width, height = self.high - self.low
        self.arrow = max(0.055 * width, 0.14 * height) or 1.0
        self.legend: list[tuple[Any, str]] = []

    def towards(self, direction: str) -> np.ndarray:
        """An arrow along that direction's axis; slanted if the axis is the line of sight."""
        along = self.view[:, "XYZ".index(direction[-1])] if direction[-1] in "XYZ" else np.zeros(2)
        return self.arrow * (along / np.linalg.norm(along) if along.any() else np.array([0.7, 0.7]))

    def mark(
        self, nodes: Sequence[int], label: str | None, marker: Any, zorder: int = 3, **look: Any
    ) -> None:
        """Put a marker on each node, and in the legend if there is a label."""
        if nodes:
            x, y = np.array([self.points[node] for node in nodes]).T
            self.axes.plot(x, y, linestyle="", marker=marker, zorder=zorder, **look)
            key = Line2D([], [], linestyle="", marker="^" if marker == CARETUP else marker, **look)
            if label:
                self.legend.append((key, label))

    def lines(self, lines: Sequence[np.ndarray], label: str | None, **look: Any) -> None:
        """Draw polylines, and put them in the legend if there is a label."""
        if lines:
            drawn = self.axes.add_collection(
                LineCollection(lines, rasterized=len(lines) > _MOST_VECTOR_LINES, zorder=1, **look)
            )
            if label:
                self.legend.append((drawn, label))


def _label_nodes(
    sheet: _Sheet, geometry: Geometry, nodes: Sequence[int], sensors: Sequence[Dof], forces: Sequence[Dof]
) -> None:
    """Each number stands in the widest gap between the members, arrows and support at its node."""
    taken: dict[int, list[np.ndarray]] = defaultdict(list)
    for start, end, _ in geometry.members:
        taken[start].append(sheet.points[end] - sheet.points[start])
        taken[end].append(sheet.points[start] - sheet.points[end])
    for dofs, side in (sensors, 1), (forces, -1):
        for dof in dofs:
            taken[dof.node].append(side * dof.sign * sheet.towards(dof.direction))
    for node in geometry.supports:
        taken[node].append(np.array([0.0, -1.0]))
    for node in nodes:
        angles = np.sort([np.arctan2(y, x) for x, y in taken[node] or [-np.ones(2)]])
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi).round(6)
        middle = (angles + gaps / 2)[gaps.argmax()]
        offset = (_LABEL_DISTANCE * np.cos(middle), _LABEL_DISTANCE * np.sin(middle))
        look: dict[str, Any] = {
            "textcoords": "offset points",
            "ha": "center",
            "va": "center",
            "fontsize": "small",
        }
        sheet.axes.annotate(str(node), tuple(sheet.points[node]), offset, zorder=6, **look)


def _draw_members(sheet: _Sheet, geometry: Geometry, by_group: bool) -> None:
    width = 1.6 if len(geometry.members) < _MANY_MEMBERS else 0.5
    names = sorted({group for _, _, group in geometry.members})
    is_apart = by_group and 1 < len(names) <= len(_GROUP_COLOURS)
    for name, colour in zip(names if is_apart else [None], _GROUP_COLOURS, strict=False):
        ends = [(start, end) for start, end, group in geometry.members if name in (None, group)]
        lines = [np.array([sheet.points[start], sheet.points[end]]) for start, end in ends]
        sheet.lines(lines, name, color=colour, linewidth=width)


def _draw_connectors(
    sheet: _Sheet,
    connectors: Sequence[tuple[int, int | None, str]],
    label: str,
    teeth: Sequence[float],
    colour: str,
    **look: Any,
) -> None:
    lines = []
    for start, end, direction in connectors:
        first = sheet.points[start]
        last = None if end is None else sheet.points[end]
        span = -sheet.towards(direction) if last is None or np.array_equal(first, last) else last - first
        across = np.array([-span[1], span[0]]) * _TOOTH_HEIGHT * sheet.arrow / np.linalg.norm(span)
        lines.append(first + np.outer(np.linspace(0, 1, len(teeth)), span) + np.outer(teeth, across))
        if end is None:  # a bar for the ground
            lines.append(first + span + np.outer([-2, 2], across))
    sheet.lines(lines, label, color=colour, **{"linewidth": 1.1} | look)


def _draw_dofs(sheet: _Sheet, dofs: Sequence[Dof], label: str, colour: str, pushing: bool) -> None:
    """A force's arrow ends at its node and a sensor's starts there; a rotation is a ring."""
    dofs = sorted({dof for dof in dofs if dof.node in sheet.points})
    turning = [dof.node for dof in dofs if dof.direction.startswith("R")]
    ring: dict[str, Any] = {
        "marker": "o",
        "markersize": 14 if pushing else 10,
        "mfc": "none",
        "color": colour,
    }
    sheet.mark(turning, "moment" if pushing else "rotation sensor", **ring)
    translations = [dof for dof in dofs if not dof.direction.startswith("R")]
    if translations:
        _draw_arrows(sheet, translations, label, colour, pushing)


def _draw_arrows(sheet: _Sheet, dofs: Sequence[Dof], label: str, colour: str, pushing: bool) -> None:
    size = 1.0 if len(dofs) <= _MOST_LONG_ARROWS else 0.5
    length = size if pushing else _SENSOR_ARROW * size
    x, y = np.array([sheet.points[dof.node] for dof in dofs]).T
    u, v = np.array([length * dof.sign * sheet.towards(dof.direction) for dof in dofs]).T
    look: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "zorder": 4}
    if pushing:
        sheet.axes.quiver(x, y, u, v, pivot="tip", width=0.026, color=colour, **look)
    else:
        sheet.axes.quiver(x, y, u, v, pivot="tail", width=0.018, color=colour, **look)
        sheet.mark([dof.node for dof in dofs], None, "o", zorder=5, markersize=6 * size, color=colour)
    key = Line2D([], [], color=colour, marker=">" if pushing else "o", markersize=5)
    sheet.legend.append((key, label))


def _frame(figure: Figure, sheet: _Sheet, plane: str | None) -> None:
    """Set the axes' limits and labels, the figure's height and the legend."""
    axes = sheet.axes
    low = sheet.low - 1.25 * sheet.arrow
    high = sheet.high + 1.25 * sheet.arrow
    if plane:
        axes.set(xlabel=f"{plane[0]} (m)", ylabel=f"{plane[1]} (m)")
        axes.grid(False)
        # A slender structure leaves no room for ticks across it.
        margin = np.maximum([0.6 * (high - low)[1], 0] - (high - low), 0) / 2
        low -= margin
        high += margin
    else:
        axes.set_axis_off()
        low[0] -= 1.5 * sheet.arrow
        origin = low + 0.6 * sheet.arrow
        for axis in "XYZ":
            tip = origin + 0.8 * sheet.towards(axis)
            arrow = {"arrowstyle": "<-", "color": style.GREY, "shrinkB": 0}
            axes.annotate(axis, tuple(origin), tuple(tip), arrowprops=arrow, ha="center", va="center", size=8)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    width, height = high - low
    drawing_width = figure.get_figwidth() - _LABEL_WIDTH
    figure_height = drawing_width * height / width + _LABEL_HEIGHT
    figure.set_figheight(float(np.clip(figure_height, *_HEIGHT_LIMITS)))
    if sheet.legend:
        handles, labels = zip(*sheet.legend, strict=True)
        figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 6))
