"""The tables from which the report draws the model, the test's points and the pairs of modes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from frfupdate.core.frf import TRANSLATIONS, Dof, measured_dofs
from frfupdate.core.layout import Layout, Point
from frfupdate.core.mesh import Mesh
from frfupdate.core.modes import ModeSet
from frfupdate.core.sensors import Sensor
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.geometry.drawing import Drawing
from frfupdate.modal.pairing import UNMIXED_MAC, mac_matrix, nearest_mixture, pair_modes

_MOTION = ["dx", "dy", "dz"]
# Sensors of up to a few per cent of the mass mix modes that lie this close, as a ratio of frequencies.
_CLOSE = 1.1
_MODEL_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Picture(NamedTuple):
    """One test on its model."""

    test: VibrationTest
    layout: Layout
    mesh: Mesh
    drawing: Drawing
    modes: ModeSet  # at the drawing's nodes, and at all that the sensors read
    regions: Sequence[tuple[str, np.ndarray]]  # the elements on which each parameter acts
    pair_shapes: pd.DataFrame  # this test's rows of that result table


def picture_tables(pictures: Sequence[Picture]) -> dict[str, pd.DataFrame]:
    """The surface is that of the first model. Another test's modes are shown where they share it."""
    drawing = pictures[0].drawing
    shown = [each for each in pictures if np.array_equal(each.drawing.nodes, drawing.nodes)]
    points = {point.number: point for each in shown[::-1] for point in each.layout.points}
    rows = [(number, *points[number].place, points[number].gap) for number in sorted(points)]
    shapes = [table for each in shown for table in _shapes(each)]
    regions = [(name, elements) for each in shown for name, elements in each.regions]
    return {
        "points": pd.DataFrame(rows, columns=["point", "x", "y", "z", "gap"]),
        "traces": pd.DataFrame(list(pictures[0].layout.traces), columns=["start", "end"], dtype=int),
        "vertices": pd.DataFrame({"node": drawing.nodes, **dict(zip("xyz", drawing.places.T, strict=True))}),
        "faces": pd.DataFrame(drawing.faces, columns=list("abc")).assign(element=drawing.elements),
        "shapes": pd.concat(shapes, ignore_index=True) if shapes else pd.DataFrame(),
        "regions": regions_table(regions, drawing.elements),
    }


def regions_table(regions: Sequence[tuple[str, np.ndarray]], drawn: np.ndarray) -> pd.DataFrame:
    """One row for each subject and each of its elements that is drawn."""
    rows = {
        (name, element) for name, elements in regions for element in np.intersect1d(elements, drawn).tolist()
    }
    return pd.DataFrame(sorted(rows), columns=["subject", "element"]).astype(
        {"subject": "str", "element": int}
    )


def _points(picture: Picture) -> Sequence[Point]:
    """Without a geometry, they are the nodes that the channels name."""
    if picture.layout.points:
        return picture.layout.points
    mesh = picture.mesh
    nodes = np.intersect1d([dof.node for dof in measured_dofs(picture.layout.grids)], mesh.nodes)
    places = mesh.places[mesh.rows(nodes)].tolist()
    return [
        Point(node, tuple(place), 0.0, _MODEL_AXES)
        for node, place in zip(nodes.tolist(), places, strict=True)
    ]


def _shapes(picture: Picture) -> Iterator[pd.DataFrame]:
    placed = {sensor.label: sensor for sensor in picture.layout.sensors}
    nodes = picture.drawing.nodes
    on_surface = picture.modes.at(
        [Sensor.on(Dof(node, way)) for node in nodes.tolist() for way in TRANSLATIONS]
    )
    points = _points(picture)
    if not len(nodes):
        return
    _, nearest = KDTree(picture.drawing.places).query(np.reshape([point.place for point in points], (-1, 3)))
    first_number = 1
    for measured in picture.test.mode_sets:
        at_sensors = picture.modes.at([placed.get(dof) or Sensor.on(dof) for dof in measured.dofs])
        pairing = pair_modes(measured, at_sensors)
        for position, mode, combination in zip(
            pairing.test, pairing.model, pairing.combination.T, strict=True
        ):
            rows = picture.pair_shapes[picture.pair_shapes["test_mode"] == first_number + position]
            both = rows.set_index("dof")[["test_shape", "model_shape"]].reindex(map(str, measured.dofs))
            shape, partner = both.to_numpy(float).T
            if not np.isfinite(partner).any():
                continue
            combination = _as_tested(at_sensors, mode, combination, partner)
            drawn = np.where(np.isfinite(partner), at_sensors.shapes @ combination, 0.0)
            shape, partner = np.nan_to_num([shape, partner])
            scale = np.copysign(np.linalg.norm(drawn), drawn @ partner)
            numbers = [point.number for point in points]
            surface = (on_surface.shapes @ combination).reshape(-1, 3)
            is_measured = np.isfinite(both["test_shape"].to_numpy(float))
            sides = {
                "test": (numbers, _at_points(points, measured.dofs, scale * shape)),
                "model_at_points": (numbers, _at_points(points, measured.dofs, scale * partner)),
                "unmeasured": (
                    numbers,
                    _across(points, compress(measured.dofs, is_measured), surface[nearest]),
                ),
                "model": (nodes.tolist(), surface),
            }
            for side, (numbers, motion) in sides.items():
                table = pd.DataFrame({"test_mode": first_number + position, "side": side, "node": numbers})
                table[_MOTION] = motion.astype(np.float32)
                yield table.assign(configuration=picture.test.name) if picture.test.name else table
        first_number += len(measured.natural_hz)


def _as_tested(bare: ModeSet, mode: int, combination: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """The combination of the bare model's modes that has the `tested` shape."""
    if mac_matrix(tested[:, None], bare.shapes @ combination[:, None])[0, 0] >= UNMIXED_MAC:
        return combination
    ratios = bare.natural_hz / bare.natural_hz[mode]
    close = (ratios > 1 / _CLOSE) & (ratios < _CLOSE)
    mixture = np.zeros_like(combination)
    mixture[close] = nearest_mixture(tested, bare.shapes[:, close])
    return mixture


def _across(points: Sequence[Point], measured: Iterable[Dof], motion: np.ndarray) -> np.ndarray:
    """The part of that (point, axis of the model) motion in the directions that were not measured."""
    dofs = [Dof(point.number, way) for point in points for way in TRANSLATIONS]
    own = np.einsum("pam,pm->pa", np.reshape([point.axes for point in points], (-1, 3, 3)), motion).ravel()
    known = set(measured)
    return _at_points(points, dofs, own * [dof not in known for dof in dofs])


def _at_points(points: Sequence[Point], dofs: Sequence[Dof], shape: np.ndarray) -> np.ndarray:
    """(point, axis of the model). A direction that was not measured does not move."""
    entries = dict(zip(dofs, shape, strict=True))
    own = [[entries.get(Dof(point.number, way), 0.0) for way in TRANSLATIONS] for point in points]
    return np.einsum("pa,pam->pm", np.reshape(own, (-1, 3)), np.reshape([p.axes for p in points], (-1, 3, 3)))
