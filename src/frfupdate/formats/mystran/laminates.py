"""A PCOMP to which MYSTRAN 16 gives the same mass and transverse shear stiffness.

MYSTRAN gives each ply the density of the material that it handled before, and adds up the plies' shear
moduli as if they all had one shear strain, which makes a sandwich far too stiff.
"""

import itertools
from collections.abc import Container, Iterator, Mapping

import numpy as np

from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import new_card, real
from frfupdate.formats.nastran.deck.materials import density_of, plane_constants
from frfupdate.formats.nastran.deck.plies import Ply, offset_of, plies_of

_CENTRED = 1e-3  # of the thickness: the rounding of a Z0 that is meant to be minus half of it
_NEGLIGIBLE = 1e-9
_SHEAR_FACTOR = 5 / 6  # by which MYSTRAN multiplies each ply's G t
_RIGID_IN_SHEAR = 1e6  # times the in-plane modulus, as MYSTRAN has it


def is_centred(card: Card) -> bool:
    """Whether the grids lie in the middle surface."""
    return abs(offset_of(card)) <= _CENTRED * abs(real(card, 1))


def is_symmetric(card: Card, isotropic: Container[int]) -> bool:
    """Whether the layers mirror each other. Neighbouring plies that are alike make one layer."""
    layers = itertools.groupby(
        plies_of(card), lambda ply: (ply.material, 0 if ply.material in isotropic else ply.angle % 180)
    )
    kinds, thicknesses = zip(
        *((kind, sum(ply.thickness for ply in plies)) for kind, plies in layers), strict=True
    )
    return kinds == kinds[::-1] and np.allclose(thicknesses, thicknesses[::-1], rtol=1e-12, atol=0)


def is_misread(card: Card, materials: Mapping[int, Card]) -> bool:
    """Whether MYSTRAN may get it wrong. On a CTRIA3, it magnifies even the offset of a rounded Z0."""
    return (
        len({ply.material for ply in plies_of(card)}) > 1
        or len({density_of(each) for each in materials.values()}) > 1
        or abs(offset_of(card)) > _NEGLIGIBLE * abs(real(card, 1))
    )


def equivalent_laminate(card: Card, materials: Mapping[int, Card], unused: Iterator[int]) -> list[Card]:
    """A centred PCOMP with a ply of negligible thickness on each face, and the new materials that it needs.

    The first of these plies takes the density that is left over from another element. If the plies differ in
    material, all mass goes to NSM and all transverse shear stiffness to the two new plies.
    """
    plies = plies_of(card)
    skin = Ply(plies[0].material, _NEGLIGIBLE * sum(ply.thickness for ply in plies), 0.0)
    mass = real(card, 2)
    added = []
    if len(used := dict.fromkeys(ply.material for ply in plies)) > 1:
        mass += sum(density_of(materials[ply.material]) * ply.thickness for ply in plies)
        shear = np.array([_shear_stiffness(plies, materials, angle) for angle in (0.0, 90.0)])
        moduli = shear / (2 * _SHEAR_FACTOR * skin.thickness)
        copies = {each: next(unused) for each in used}
        for each, copy in copies.items():
            in_plane = plane_constants(materials[each])[:4]
            added.append(new_card(card, "MAT8", [copy, *in_plane, *moduli * _NEGLIGIBLE**2]))
        plies = [ply._replace(material=copies[ply.material]) for ply in plies]
        skin = skin._replace(material=next(unused))
        added.append(new_card(card, "MAT8", [skin.material, *in_plane, *moduli]))
    stack = [value for ply in [skin, *plies, skin] for value in (*ply, "")]
    return [new_card(card, "PCOMP", [card.text(0), "", mass, "", "", "", "", "", *stack]), *added]


def _shear_stiffness(plies: list[Ply], materials: Mapping[int, Card], direction: float) -> float:
    """For a unit width in cylindrical bending along that direction, from the energy of the shear stress.

    Equilibrium gives the stress as V S(z) / D, where S is the first moment of the modulus below z about the
    neutral axis. The stiffness is then D² / ∫ S² / G dz, which is 5/6 G t for one material.
    """
    e1, e2, nu12, g12, g1z, g2z = np.array([plane_constants(materials[ply.material]) for ply in plies]).T
    thickness = np.array([ply.thickness for ply in plies])
    cos2 = np.cos(np.radians([ply.angle - direction for ply in plies])) ** 2
    sin2 = 1 - cos2
    modulus = (e1 * cos2**2 + e2 * sin2**2 + 2 * nu12 * e2 * cos2 * sin2) / (1 - nu12**2 * e2 / e1)
    modulus += 4 * g12 * cos2 * sin2
    # A blank modulus of transverse shear is infinite.
    rigid = _RIGID_IN_SHEAR * modulus.max()
    compliance = cos2 / np.where(g1z, g1z, rigid) + sin2 / np.where(g2z, g2z, rigid)
    top = np.cumsum(thickness)
    top -= np.average(top - thickness / 2, weights=modulus * thickness)
    bottom = top - thickness
    moments = modulus * (top**2 - bottom**2) / 2
    points, weights = np.polynomial.legendre.leggauss(3)
    z = bottom + thickness * (points[:, None] + 1) / 2
    first_moment = np.cumsum(moments) - moments + modulus * (z**2 - bottom**2) / 2
    bending = modulus @ (top**3 - bottom**3) / 3
    return float(bending**2 / (weights @ first_moment**2 @ (compliance * thickness / 2)))
