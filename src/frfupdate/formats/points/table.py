"""A test's points from a table with the header point,x,y,z.

The columns nx,ny,nz give the direction of a point's own Z axis, and tx,ty,tz that of its X axis.
"""

import re
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from frfupdate.errors import InputError
from frfupdate.formats.points.points import Points
from frfupdate.formats.tables.table import Table
from frfupdate.formats.text import shown
from frfupdate.formats.units import parse_unit

_NORMAL = ("nx", "ny", "nz")
_TANGENT = ("tx", "ty", "tz")
_COORDINATE = re.compile(r"([xyz])(?: ?\[(.*)\]| ?\((.*)\)|(?: in |[ _/]+)(\S+))?")
_LEAST_SINE = 0.1  # between the directions given for a point's X and Z


def read_point_table(table: Table) -> Points:
    """Coordinates are in m unless the header says otherwise, as in `x [mm]`. Without z, it is zero."""
    table, metres = _without_units(table)
    numbers = table.integers("node" if "node" in table.header and "point" not in table.header else "point")
    places = np.zeros((len(table), 3))
    for column, name in enumerate("xyz"):
        if name != "z" or name in table.header:
            places[:, column] = table.floats(name) * metres[name]
    axes = _axes(table)
    _, first, kinds = np.unique(numbers, return_index=True, return_inverse=True)
    earlier = first[kinds]
    differs = (places != places[earlier]).any(axis=1) | (axes != axes[earlier]).any(axis=(1, 2))
    if differs.any():
        row = int(differs.argmax())
        raise table.error(
            row, f"point {numbers[row]} is also on line {table.lines[earlier[row]]}; give each its own number"
        )
    return Points(numbers[first], places[first], axes[first], source=str(table.path))


def _without_units(table: Table) -> tuple[Table, dict[str, float]]:
    """The table with bare names for its coordinates, and the size in m of each one's unit."""
    header = list(table.header)
    stated = {}
    for position, name in enumerate(table.header):
        match = _COORDINATE.fullmatch(name)
        if match is None:
            continue
        header[position] = match[1]
        if text := match[2] or match[3] or match[4]:
            unit = parse_unit(text)
            if unit is None or (unit.length, unit.force, unit.time) != (1, 0, 0):
                raise InputError(
                    f"{table.path}: {shown(text)} in the column {shown(name)} is not a unit of length; write "
                    f"m, cm, mm, in or ft, as in `{match[1]} [mm]`"
                )
            stated[match[1]] = unit.scale
    if "z" not in header and (like_z := [name for name in header if re.search(r"^z|\bz\b|_z", name)]):
        raise InputError(f"{table.path}: has no column 'z', but {shown(like_z[0])}; name it z or z [mm]")
    # A unit that is written once is meant for all three.
    common = next(iter(stated.values()), 1.0)
    return replace(table, header=tuple(header)), {name: stated.get(name, common) for name in "xyz"}


def _axes(table: Table) -> np.ndarray:
    """A point whose cells are empty keeps the global axes."""
    axes = np.tile(np.eye(3), (len(table), 1, 1))
    normals = _directions(table, _NORMAL)
    tangents = _directions(table, _TANGENT)
    for row in np.flatnonzero(normals.any(axis=1) | tangents.any(axis=1)).tolist():
        if normals[row].any():
            axes[row] = _tilted(normals[row])
        if tangents[row].any():
            z_axis = axes[row, 2].copy()
            y_axis = np.cross(z_axis, tangents[row])
            if np.linalg.norm(y_axis) < _LEAST_SINE:
                raise table.error(row, "tx,ty,tz lies along the point's Z axis; give a direction across it")
            y_axis /= np.linalg.norm(y_axis)
            axes[row] = np.cross(y_axis, z_axis), y_axis, z_axis
    return axes


def _directions(table: Table, names: tuple[str, ...]) -> np.ndarray:
    """Unit vectors, or zero where none is given."""
    if not any(name in table.header for name in names):
        return np.zeros((len(table), 3))
    given = ~np.all([table.blanks(name) for name in names], axis=0)
    for name in names:
        table.refuse_blanks(name, given & table.blanks(name))
    vectors = np.column_stack([table.floats(name, empty=0.0) for name in names])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1.0)


def _tilted(normal: np.ndarray) -> np.ndarray:
    """The global axes after the least turn that takes Z to the normal. A half turn is about X."""
    hinge = np.cross([0.0, 0.0, 1.0], normal)
    sine = np.linalg.norm(hinge)
    hinge = hinge / sine if sine > 0 else np.array([1.0, 0.0, 0.0])
    return Rotation.from_rotvec(np.arctan2(sine, normal[2]) * hinge).as_matrix().T
