"""Stiffness against the rotation about a curved shell's normal, which MYSTRAN 16 lacks.

Where facets meet at a small angle, that rotation is neither held nor resisted, and it lets the facets twist
against each other: a plate lost a quarter of its torsion frequency to a crown of 1/600 of its width. Nastran
ties it to the in-plane rotation with a weak penalty, K6ROT. MYSTRAN's own K6ROT resists rigid rotations too,
so massless bars along the elements' edges, which bend only in the elements' planes, do it here.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import new_card, number, real
from frfupdate.formats.nastran.deck.materials import plane_constants
from frfupdate.formats.nastran.deck.plies import plies_of

# The second eigenvalue of a grid's sum of n nᵀ over the first, which is tan² of half the angle between two
# facets. AUTOSPC holds the rotation below 1e-8. At a fold of over 45°, each facet's bending resists it.
_FLAT = 1e-9
_FOLDED = 0.18
# Of G t A, which is all that the penalty can add to the in-plane stiffness.
_PENALTY = 1e-3


class Facet(NamedTuple):
    """An element of a curved shell."""

    grids: list[int]
    size: float  # the root of its area, rounded to a power of 2 so that many bars share a property


def curved_facets(mesh: Mesh) -> dict[int, Facet]:
    """By their numbers."""
    blocks = [block for block in mesh.blocks if block.family == "shell"]
    sums = np.zeros((len(mesh.nodes), 3, 3))
    areas = []
    for block in blocks:
        corners = mesh.places[block.nodes]
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, -1] - corners[:, 1])
        areas.append(np.maximum(np.linalg.norm(normals, axis=1) / 2, np.finfo(float).tiny))
        normals /= areas[-1][:, None]
        np.add.at(sums, block.nodes, (normals[:, :, None] * normals[:, None])[:, None])
    _, second, first = np.linalg.eigvalsh(sums).T
    is_curved = (second > _FLAT * first) & (second < _FOLDED * first)
    return {
        int(block.numbers[row]): Facet(
            mesh.nodes[block.nodes[row]].tolist(), 2.0 ** round(np.log2(area[row]) / 2)
        )
        for block, area in zip(blocks, areas, strict=True)
        for row in np.flatnonzero(is_curved[block.nodes].any(axis=1))
    }


def drilling_bars(
    cards: Sequence[Card], facets: Mapping[int, Facet], materials: Mapping[int, Card], unused: Iterator[int]
) -> list[Card]:
    """Two for each facet, which reach all its corners, with their properties and material."""
    shells = {number(card, 0): card for card in cards if card.name in ("PSHELL", "PCOMP")}
    material = next(unused)
    properties: dict[tuple[int, float], int] = {}
    added = []
    for card in cards:
        if card.name not in ("CQUAD4", "CTRIA3") or number(card, 0) not in facets:
            continue
        grids, size = facets[number(card, 0)]
        section = shells[number(card, 1, number(card, 0))]
        if section.name == "PSHELL" and not section.text(3):  # a membrane has no rotations
            continue
        key = number(section, 0), size
        if key not in properties:
            properties[key] = next(unused)
            # A bar resists the rotation of an end with 4 E I / L.
            moment = _penalty(section, size, materials) * size / 4
            added.append(new_card(card, "PBAR", [properties[key], material, 0.0, moment]))
        for ends_and_plane in (grids[:3], [grids[2], grids[3 % len(grids)], grids[1]]):
            added.append(new_card(card, "CBAR", [next(unused), properties[key], *ends_and_plane]))
    return [*added, new_card(added[0], "MAT1", [material, 1.0, 0.5, 0.0])] if added else []


def _penalty(section: Card, size: float, materials: Mapping[int, Card]) -> float:
    """No more than about the shell's bending stiffness, lest a coarse mesh of a thin shell lock."""
    if section.name == "PCOMP":
        layers = [(ply.material, ply.thickness) for ply in plies_of(section)]
    else:
        layers = [(number(section, 1, number(section, 3)), real(section, 2))]
    thickness = sum(each for _, each in layers)
    shear = sum(plane_constants(materials[material])[3] * each for material, each in layers)
    return shear * min(_PENALTY * size**2, thickness**2 / 4)
