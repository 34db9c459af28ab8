"""Puts a test's points on a mesh, and expresses their sensors in its DOFs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.frf import DIRECTIONS, TRANSLATIONS, Dof
from frfupdate.core.mesh import Mesh
from frfupdate.core.sensors import Sensor
from frfupdate.errors import InputError
from frfupdate.formats.common.points import Points
from frfupdate.formats.common.text import some
from frfupdate.geometry.alignment import Aligner
from frfupdate.geometry.anchors import Align, find_anchors, rows_of
from frfupdate.geometry.body import Body
from frfupdate.geometry.fit import NEAR, Fit
from frfupdate.geometry.interpolation import Motion, motion_at
from frfupdate.geometry.poses import moved
from frfupdate.geometry.projection import project

FAR_POINT = Code("far_point", Severity.CAUTION)
UNKNOWN_TWIST = Code("unknown_twist", Severity.CAUTION)

_SIX = DIRECTIONS[:6]
_USUAL_POSITION = 1 / 600  # of the model's size
_ROUGHNESS = 0.002  # of the model's size: how far a mesh strays from the real surface
# A point is absurdly far off beyond the greater of these.
_ABSURD_SIZES = 0.1
_ABSURD_SCATTERS = 12.0
_TIE = 1e-5  # of the model's size: faces are equally near an exact point within its rounding
_ROUND_OFF = 1e-10  # of a weight, with lengths in units of the model's size
_FELT_COSINE = 0.05  # between a rotation sensor and a beam's axis

Vector = tuple[float, float, float]


class PlacedPoint(NamedTuple):
    """A test point in the model's axes, before it is projected onto the mesh."""

    point: int
    x: float
    y: float
    z: float
    gap: float  # to the model's surface; zero within a shell's thickness or a beam's width
    axes: tuple[Vector, Vector, Vector]  # its own X, Y and Z


@dataclass(frozen=True)
class Placement:
    """The points in use, and the trace lines between them."""

    sensors: tuple[Sensor, ...]  # along and about each point's own axes
    points: tuple[PlacedPoint, ...]
    traces: tuple[tuple[int, int], ...]
    findings: tuple[Finding, ...]
    method: str  # a sentence on how the points were aligned


def place(
    mesh: Mesh,
    points: Points,
    dofs: Collection[Dof],
    align: Align,
    position: float | None,
    mean_mac: Callable[[Sequence[Sensor]], float] | None = None,
) -> Placement:
    """Align the points that `dofs` name with a mesh in m, and interpolate their motion. Raises InputError.

    `align` gives some points a node or a place on the model. `position` is the standard deviation of a
    point's place; by default it is relative to the model's size. `mean_mac` compares the test with the
    model's modes as some sensors see them, and decides among poses that fit the mesh equally.
    """
    used = {dof.unsigned for dof in dofs}
    numbers = sorted({dof.node for dof in used})
    rows = rows_of(points, numbers, "the measurements use")
    body = Body(mesh)
    if position is None:
        position = _USUAL_POSITION * body.size
    scatter = float(np.hypot(position, _ROUGHNESS * body.size))
    fit = Fit(body, points.places[rows], find_anchors(body, points, align, NEAR * scatter), scatter)
    reach = 2 * position + _TIE * body.size

    def in_pose(pose: np.ndarray) -> tuple[list[Sensor], list[PlacedPoint], list[Dof]]:
        """The sensors, the points, and the DOFs that would feel a twist which the model lacks."""
        sensors: list[Sensor] = []
        placed = []
        twisted: list[Dof] = []
        all_axes = points.axes[rows] @ pose[:, :3].T
        for number, spot, axes in zip(numbers, moved(pose, fit.places), all_axes, strict=True):
            measured = [Dof(number, direction) in used for direction in TRANSLATIONS]
            site = project(body, spot, axes[measured], reach)
            motion = motion_at(body, site)
            sensors += _sensors(body, number, axes, motion)
            if motion.unknown_twist is not None:
                twisted += _feeling_twist(number, axes, motion.unknown_twist, site.lever, 2 * scatter)
            x, y, z = spot.tolist()
            x_axis, y_axis, z_axis = map(tuple, axes.tolist())
            placed.append(PlacedPoint(number, x, y, z, site.gap, (x_axis, y_axis, z_axis)))
        return sensors, placed, twisted

    judge = None if mean_mac is None else lambda pose: mean_mac(in_pose(pose)[0])
    pose, method, findings = Aligner(fit, numbers, points.source, judge).align()
    sensors, placed, twisted = in_pose(pose)
    findings += _far_points(points.source, placed, fit)
    _refuse_missing(used, sensors)
    findings += _unknown_twist(sorted(used.intersection(twisted)))
    traces = tuple(pair for pair in points.traces if set(numbers).issuperset(pair))
    return Placement(tuple(sensors), tuple(placed), traces, findings, method)


def _sensors(body: Body, number: int, axes: np.ndarray, motion: Motion) -> list[Sensor]:
    """A translation that the mesh cannot make has no weights. Such a rotation is left out."""
    mesh = body.mesh
    rows, repeats = np.unique(motion.nodes, return_inverse=True)
    weights = np.zeros((len(rows), 6, 6))
    np.add.at(weights, repeats, np.kron(np.eye(2), axes) @ motion.weights)
    lengths = np.repeat([1.0, body.size], 3)
    counts = (np.abs(weights) * lengths[:, None] / lengths > _ROUND_OFF) & np.isin(_SIX, mesh.directions)
    sensors = []
    for index, direction in enumerate(_SIX):
        nodes, columns = np.nonzero(counts[:, index])
        if len(nodes) or direction in TRANSLATIONS:
            ends = zip(mesh.nodes[rows[nodes]].tolist(), columns, strict=True)
            dofs = tuple(Dof(node, _SIX[column]) for node, column in ends)
            sensors.append(
                Sensor(Dof(number, direction), dofs, tuple(weights[nodes, index, columns].tolist()))
            )
    return sensors


def _feeling_twist(
    number: int, axes: np.ndarray, axis: np.ndarray, lever: np.ndarray, least: float
) -> list[Dof]:
    """The point's DOFs that a twist about the axis moves, by a lever of more than `least`."""
    felt = np.append(np.abs(axes @ np.cross(axis, lever)) > least, np.abs(axes @ axis) > _FELT_COSINE)
    return [Dof(number, direction) for direction, feels in zip(_SIX, felt, strict=True) if feels]


def _unknown_twist(dofs: list[Dof]) -> tuple[Finding, ...]:
    if not dofs:
        return ()
    names = some([str(dof) for dof in dofs])
    message = (
        f"{names} would feel the twist of a beam or bar, which the model does not report, so torsion is "
        "missing there; leave those channels out, or mesh the member with shells or solids"
    )
    return (Finding(UNKNOWN_TWIST, names, message),)


def _refuse_missing(used: set[Dof], sensors: list[Sensor]) -> None:
    if missing := sorted(used - {sensor.label for sensor in sensors}):
        raise InputError(
            f"the model gives no motion for {some([str(dof) for dof in missing])} where the test's geometry "
            "puts it; leave those channels out with `exclude`"
        )


def _far_points(source: str, placed: list[PlacedPoint], fit: Fit) -> tuple[Finding, ...]:
    far = sorted((point for point in placed if point.gap > NEAR * fit.scatter), key=lambda point: -point.gap)
    if not far:
        return ()
    listed = some([f"point {point.point} lies {1000 * point.gap:,.1f} mm" for point in far])
    message = f"{source}: {listed} off the model"
    remedy = "correct the coordinates, or leave those channels out with `exclude`"
    if fit.anchors.numbers:
        remedy = f"check `test.align`, {remedy}"
    if far[0].gap > max(_ABSURD_SIZES * fit.body.size, _ABSURD_SCATTERS * fit.scatter):
        raise InputError(f"{message}, which is {fit.body.size:.4g} m across; {remedy}")
    subject = some([f"point {point.point}" for point in far])
    return (Finding(FAR_POINT, subject, f"{message}, and the nearest spot on it was taken; {remedy}"),)
