"""Meshes of shells and beams that CalculiX makes far too stiff.

It expands them into solids. All but S8R and B32R then lock if they are thin, and also distorted, large or
curved. The error grows with the square of a length of the element over its thickness.
"""

from collections.abc import Iterator

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.formats.abaqus.fields import Field, first_line, option
from frfupdate.formats.abaqus.model import Model
from frfupdate.formats.common.deck_obstacles import Obstacle

# The limits of the ratios are where square plates and rings came out 3 to 4 % too high in their lowest modes.
# That of the area is at 10 %, in modes that twist; those that only bend are not affected.
_MOST_TAPER = 0.8
_MOST_AREA = 1.5
_MOST_CURVATURE = {"S4": 1.5, "S6": 1.8, "S8": 1.0, "B31": 1.5}
# Where elements meet at more than 20 degrees, CalculiX makes a rigid corner and not a curve.
_CORNER = np.radians(20)


def locking_obstacles(model: Model) -> Iterator[Obstacle]:
    """Each fault whose ratio is over its limit, as a root mean square that is weighted by size."""
    mesh = model.mesh
    sections = model.properties.sections
    # A beam may bend about either axis.
    thinnest = [
        min(Field(first_line(card), column).value for column in (0, 1))
        if option(card := section.source.keywords[0], "SECTION").startswith("RECT")
        else section.width
        for section in sections
    ]
    for kind in _MOST_CURVATURE:
        of_kind = [(keyword, table) for keyword, table in model.tables if option(keyword, "TYPE") == kind]
        if not of_kind:
            continue
        table = np.vstack([table for _, table in of_kind])
        thickness = model.properties.spread(thinnest, table[:, 0], 0.0)
        rows = mesh.rows(table[thickness > 0, 1:])
        sizes, directions = _sizes_and_directions(mesh.places[rows])
        for fault, lengths, most in _faults(kind, mesh, rows, sizes, directions) if sizes.any() else ():
            ratios = lengths / thickness[thickness > 0]
            if np.sqrt(np.average(ratios**2, weights=sizes)) > most:
                better = "B32" if kind == "B31" else "S8R"
                remedy = f"in CalculiX they lock, and are far too stiff; use {better}, or a finer mesh"
                what = f"{kind} elements that are too {fault} for their thickness"
                yield Obstacle(what, remedy, of_kind[0][0].place, int((ratios > most).sum()), True)


def has_curved_beams(mesh: Mesh) -> bool:
    """Whether the middle node of any beam lies off its chord, by more than rounding."""
    for block in mesh.blocks:
        if (block.shape, block.family) == ("line3", "beam"):
            start, end, middle = mesh.places[block.nodes.T]
            twice_areas = np.linalg.norm(np.cross(end - start, middle - start), axis=1)
            return bool((twice_areas > 1e-3 * np.sum((end - start) ** 2, axis=1)).any())
    return False


def _sizes_and_directions(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A beam's length and unit tangent, or a shell's area and unit normal. `places` is (element, node, 3)."""
    first, second, *others = places.transpose(1, 0, 2)
    if not others:
        vectors = second - first
    else:
        fourth = first if places.shape[1] == 6 else others[1]
        vectors = np.cross(others[0] - first, fourth - second) / 2
    sizes = np.linalg.norm(vectors, axis=1)
    return sizes, vectors / np.where(sizes > 0, sizes, 1)[:, None]


def _faults(
    kind: str, mesh: Mesh, rows: np.ndarray, sizes: np.ndarray, directions: np.ndarray
) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each with its length for every element, and its limit.

    That of curvature is the element's length times the angle through which it turns.
    """
    places = mesh.places[rows]
    if kind in ("S6", "S8"):
        corners, middles = np.split(places, 2, axis=1)
        rises = middles - (corners + np.roll(corners, -1, axis=1)) / 2
        curvature = 8 * np.abs(np.einsum("enx,ex->en", rises, directions)).max(axis=1)
    else:
        # A straight or flat element is curved by the mean directions at its nodes.
        sums = np.zeros_like(mesh.places)
        np.add.at(sums, rows, directions[:, None])
        tilts = (sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12))[rows] - directions[:, None]
        tilts[np.linalg.norm(tilts, axis=2) > _CORNER / 2] = 0
        if kind == "B31":
            curvature = 2 * sizes * np.linalg.norm(tilts, axis=2).mean(axis=1)
        else:
            arms = places - places.mean(axis=1, keepdims=True)
            curvature = 4 * np.abs(np.sum(tilts * arms, axis=2)).mean(axis=1)
    yield "curved", curvature, _MOST_CURVATURE[kind]
    if kind == "S4":
        taper = np.linalg.norm(np.einsum("enx,n->ex", places, [1, -1, 1, -1]), axis=1)
        yield "far from parallelograms", taper, _MOST_TAPER
        yield "large", sizes / np.linalg.norm(np.ptp(places, axis=(0, 1))), _MOST_AREA
