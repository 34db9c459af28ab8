"""Coordinate systems, and a test's nodes with their places and directions in global axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import Dof

CARTESIAN = 0
CYLINDRICAL = 1
SPHERICAL = 2
_MAX_NESTING = 100
# A sensor within this angle of an axis picks up under 1 % of the motion across it.
_ALIGNED_DEGREES = 0.5
_ORTHONORMAL = 1e-3  # some programs print few digits
_ON_AXIS = 1e-5  # of a node's distance from the origin: the rounding of dataset 15


class UnknownAxesError(Exception):
    """The file does not settle a node's place or axes. The message says why."""


class CoordinateSystem(NamedTuple):
    """A system's place in global axes, in the file's unit of length."""

    kind: int
    origin: np.ndarray
    axes: np.ndarray  # its x, y and z axes, as rows

    def to_global(self, coordinates: np.ndarray) -> np.ndarray:
        """The global positions of points with these (..., 3) coordinates. Angles are in degrees.

        The spherical ones are the radius, the angle from the z axis, and the angle about it.
        """
        radius, theta, third = np.moveaxis(coordinates, -1, 0)
        theta = np.radians(theta)
        if self.kind == CYLINDRICAL:
            coordinates = np.stack([radius * np.cos(theta), radius * np.sin(theta), third], axis=-1)
        elif self.kind == SPHERICAL:
            phi = np.radians(third)
            across = radius * np.sin(theta)
            coordinates = np.stack([across * np.cos(phi), across * np.sin(phi), radius * np.cos(theta)], -1)
        return self.origin + coordinates @ self.axes

    def axes_at(self, position: np.ndarray, zero_angles: bool = False) -> np.ndarray:
        """As rows, the directions in which the three coordinates grow at (..., 3) global positions.

        One that is undefined there, as the radial direction is on a cylinder's axis, is NaN. With
        `zero_angles` it is that at an angle of zero, as solvers have it.
        """
        if self.kind == CARTESIAN:
            return np.broadcast_to(self.axes, (*position.shape, 3))
        offset = position - self.origin
        z_axis = np.broadcast_to(self.axes[2], offset.shape)
        smallest = _ON_AXIS * np.maximum(np.abs(position).max(-1, keepdims=True), np.abs(self.origin).max())
        tangential = _unit_vector(np.cross(z_axis, offset), smallest)
        radial = _unit_vector(offset, smallest)
        if zero_angles:
            tangential = np.where(np.isnan(tangential), self.axes[1], tangential)
            radial = np.where(np.isnan(radial), z_axis, radial)
        if self.kind == CYLINDRICAL:
            return np.stack([np.cross(tangential, z_axis), tangential, z_axis], axis=-2)
        return np.stack([radial, np.cross(tangential, radial), tangential], axis=-2)


GLOBAL = CoordinateSystem(CARTESIAN, np.zeros(3), np.eye(3))


class Node(NamedTuple):
    """A node, as it is stored."""

    coordinates: np.ndarray
    definition_system: int  # of its coordinates
    displacement_system: int
    export_system: int  # dataset 2411 names one, although its coordinates are global
    metres: float  # the size of the file's unit of length


class ThreePoints(NamedTuple):
    """A system of dataset 18, which is given within another."""

    kind: int
    reference_system: int
    points: np.ndarray  # its origin, a point on +x, and a point in the +xz plane


@dataclass
class Geometry:
    """Nodes and coordinate systems by their numbers. A system that cannot be used holds the reason."""

    nodes: dict[int, Node] = field(default_factory=dict)
    systems: dict[int, CoordinateSystem | ThreePoints | str] = field(default_factory=dict)

    def position(self, number: int) -> np.ndarray:
        """A node's global position in metres. Raises UnknownAxesError."""
        node = self.nodes[number]
        return self.system(node.definition_system).to_global(node.coordinates) * node.metres

    def axes(self, number: int) -> np.ndarray:
        """A node's three directions of displacement in global axes, as rows. Raises UnknownAxesError."""
        node = self.nodes[number]
        system = self.system(node.displacement_system)
        if system.kind == CARTESIAN:
            return system.axes
        axes = system.axes_at(self.position(number) / node.metres)
        # Some programs write dataset 2411 in the export system, against its specification.
        if node.export_system in self.systems:
            otherwise = system.axes_at(self.system(node.export_system).to_global(node.coordinates))
            axes[~np.isclose(axes, otherwise, atol=_ORTHONORMAL).all(axis=1)] = np.nan
        return axes

    def global_dof(self, dof: Dof) -> Dof:
        """The DOF in global axes that a local one is parallel to. Raises UnknownAxesError."""
        if dof.node not in self.nodes:
            return dof
        with np.errstate(all="ignore"):
            direction = dof.sign * self.axes(dof.node)["XYZ".index(dof.direction[-1])]
        system = self.nodes[dof.node].displacement_system
        if not np.isfinite(direction).all():
            raise UnknownAxesError(f"the node's place does not settle its direction in system {system}")
        nearest = int(np.abs(direction).argmax())
        if abs(direction[nearest]) < math.cos(math.radians(_ALIGNED_DEGREES)):
            components = ", ".join(f"{component + 0:.3f}" for component in direction.round(3))
            raise UnknownAxesError(f"it is slanted: system {system} points it along ({components})")
        return Dof(dof.node, dof.direction[:-1] + "XYZ"[nearest], 1 if direction[nearest] > 0 else -1)

    def spanned_axes(self, number: int, measured: Sequence[str]) -> dict[str, np.ndarray]:
        """The global axes that these local ones of a node span, each with its weights on them.

        Raises UnknownAxesError.
        """
        with np.errstate(all="ignore"):
            weights = self.axes(number)[["XYZ".index(axis) for axis in measured]].T
            spanned = np.linalg.norm(weights, axis=1) >= math.cos(math.radians(_ALIGNED_DEGREES))
        return {axis: weights[at] for at, axis in enumerate("XYZ") if spanned[at]}

    def system(self, number: int, depth: int = 0) -> CoordinateSystem:
        """A coordinate system in global axes. Raises UnknownAxesError."""
        system = self.systems.get(number, GLOBAL if number == 0 else "is not defined in the file")
        if depth > _MAX_NESTING:
            system = "is defined through itself"
        if isinstance(system, ThreePoints):
            in_global = system.reference_system in (0, number)
            reference = GLOBAL if in_global else self.system(system.reference_system, depth + 1)
            system = _from_points(system.kind, *map(reference.to_global, system.points))
        if isinstance(system, str):
            raise UnknownAxesError(f"coordinate system {number} {system}")
        return system


def _unit_vector(vector: np.ndarray, smallest: float | np.ndarray = 0.0) -> np.ndarray:
    length = np.linalg.norm(vector, axis=-1, keepdims=True)
    return vector / np.where(length > smallest, length, np.nan)


def axes_through(along: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """As rows: the first along one vector, and the second in its plane with another.

    NaN if they are in line.
    """
    first = _unit_vector(along)
    third = _unit_vector(np.cross(first, towards))
    return np.array([first, np.cross(third, first), third])


def _from_points(
    kind: int, origin: np.ndarray, on_x: np.ndarray, in_xz: np.ndarray
) -> CoordinateSystem | str:
    x_axis = _unit_vector(on_x - origin)
    y_axis = _unit_vector(np.cross(_unit_vector(in_xz - origin), x_axis), _ORTHONORMAL)
    return checked_system(
        CoordinateSystem(kind, origin, np.array([x_axis, y_axis, np.cross(x_axis, y_axis)]))
    )


def checked_system(system: CoordinateSystem) -> CoordinateSystem | str:
    if system.kind not in (CARTESIAN, CYLINDRICAL, SPHERICAL):
        return f"is of the unknown type {system.kind}"
    orthonormal = np.allclose(system.axes @ system.axes.T, np.eye(3), atol=_ORTHONORMAL)
    if not orthonormal or np.linalg.det(system.axes) < 0:
        return "does not have three right-handed axes at right angles"
    return system._replace(axes=system.axes / np.linalg.norm(system.axes, axis=1, keepdims=True))
