"""The PBAR of a PBARL, for the shapes whose section properties MYSTRAN 16 gets wrong.

It has wrong second moments for BOX1, CHAN1, CHAN2 and HAT, and wrong shear areas and torsion constants for
BOX and CHAN. The area and second moments here are exact. The torsion constant and the shear areas are those
of thin walls.
"""

from collections.abc import Sequence

import numpy as np

from frfupdate.formats.mystran.accepted import BAR_SHAPES
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import new_card, real

MISREAD_SHAPES = ("BOX", "BOX1", "CHAN", "CHAN1", "CHAN2", "HAT")
FIRST_DIMENSION = 8  # its field
_STEPS = 20  # along each wall

# Its lowest y and z, and its sizes along y and z. The manual draws y upwards and z to the right.
_Rectangle = tuple[float, float, float, float]


def equivalent_bar(card: Card) -> Card:
    """With the same number, material and NSM."""
    shape = card.text(3)
    end = FIRST_DIMENSION + BAR_SHAPES[shape]
    dimensions = [card.real(at) for at in range(FIRST_DIMENSION, end)]
    with np.errstate(all="ignore"):  # walls that do not fit are refused below
        rectangles, torsion, shear_areas = _walls(shape, list(np.array(dimensions)))
    corners, sizes = np.hsplit(np.array(rectangles), 2)
    if sizes.min() <= 0:
        raise card.error(FIRST_DIMENSION, f"the dimensions of a {shape} whose walls fit into it")
    areas = sizes.prod(axis=1)
    levers = corners + sizes / 2 - np.average(corners + sizes / 2, axis=0, weights=areas)
    moments = areas @ (levers**2 + sizes**2 / 12)
    product = areas @ levers.prod(axis=1)
    # With any I12 but zero, the shear factors are ignored.
    product *= abs(product) > 1e-9 * moments.min()
    factors = np.array(shear_areas) / areas.sum()
    values = [*card.fields[:2], areas.sum(), *moments, torsion, real(card, end), *[""] * 9, *factors, product]
    return new_card(card, "PBAR", values)


def _walls(shape: str, dimensions: Sequence[float]) -> tuple[list[_Rectangle], float, tuple[float, float]]:
    """The rectangles, the torsion constant, and the shear areas along y and z."""
    walls: list[_Rectangle]
    line: list[tuple[float, float]]
    match shape, dimensions:
        case "BOX", (width, height, flange, web):
            return _walls("BOX1", (width, height, flange, flange, web, web))
        case "BOX1", (width, height, top, bottom, right, left):
            high, wide = height - top - bottom, width - left - right
            walls = [(0, 0, bottom, width), (height - top, 0, top, width), (bottom, 0, high, left)]
            walls.append((bottom, width - right, high, right))
            a, b = (height + high) / 2, (width + wide) / 2
            bredt = 4 * (a * b) ** 2 / (a / left + a / right + b / top + b / bottom)
            return walls, bredt, (high * (left + right), wide * (top + bottom))
        case "CHAN", (width, height, web, flange):
            walls = [(0, 0, flange, width), (height - flange, 0, flange, width)]
            walls.append((flange, 0, height - 2 * flange, web))
            line = [(0, width - web / 2), (0, 0), (height - flange, 0), (height - flange, width - web / 2)]
            return walls, *_open_section(line, [flange, web, flange])
        case "CHAN1", (overhang, web, clear, height):
            return _walls("CHAN", (overhang + web, height, web, (height - clear) / 2))
        case "CHAN2", (leg, base, height, width):
            walls, torsion, (along_base, along_legs) = _walls("CHAN", (height, width, base, leg))
            return [(z, y, wide, high) for y, z, high, wide in walls], torsion, (along_legs, along_base)
    height, wall, crown, brim = dimensions
    walls = [
        (height - wall, wall, wall, crown - 2 * wall),
        (0, 0, height, wall),
        (0, crown - wall, height, wall),
    ]
    walls += [(0, -brim, wall, brim), (0, crown, wall, brim)]
    legs = (wall / 2, crown - wall / 2)
    line = [(0, -brim), (0, legs[0]), (height - wall, legs[0]), (height - wall, legs[1]), (0, legs[1])]
    return walls, *_open_section([*line, (0, crown + brim)], [wall] * 5)


def _open_section(
    line: Sequence[tuple[float, float]], thicknesses: Sequence[float]
) -> tuple[float, tuple[float, float]]:
    """The torsion constant and shear areas of thin walls along a centre line with those corners (y, z).

    A shear area is I² / ∫ S² / t ds, where S is the first moment of the walls up to s.
    """
    points = np.linspace(line[:-1], line[1:], _STEPS + 1, axis=1)
    middles = np.concatenate((points[:, 1:] + points[:, :-1]) / 2)
    steps = np.linalg.norm(np.diff(points, axis=1), axis=2).ravel()
    walls = np.repeat(thicknesses, _STEPS)
    levers = middles - np.average(middles, axis=0, weights=steps * walls)
    moments = levers * (steps * walls)[:, None]
    first_moments = np.cumsum(moments, axis=0) - moments / 2
    along_y, along_z = np.sum(levers * moments, axis=0) ** 2 / (steps / walls @ first_moments**2)
    return float(steps @ walls**3 / 3), (along_y, along_z)
