"""The nodes of a deck, and the axes in which they move.

The data lines are those of *NODE, *SYSTEM, *NGEN, *NFILL and *TRANSFORM in the Abaqus Keywords Reference
Guide.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import Field, cells, first_line, name_of, option, place, real, whole
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.abaqus.sets import MAX_GENERATED, Sets
from frfupdate.formats.common.coordinate_systems import (
    CARTESIAN,
    CYLINDRICAL,
    GLOBAL,
    SPHERICAL,
    CoordinateSystem,
    axes_through,
)

_KINDS = {"C": CYLINDRICAL, "S": SPHERICAL}
Places = dict[int, list[float]]
Defined = list[tuple[Keyword, np.ndarray]]  # the nodes that each keyword puts in its NSET


def read_nodes(scope: Scope) -> tuple[np.ndarray, np.ndarray, Defined]:
    """Their ascending numbers, their places in the assembly, and the keywords that give them a set.

    A node's last definition counts. One whose place cannot be told, as after *NMAP, is left out.
    """
    places: Places = {}
    defined: Defined = []
    system = GLOBAL
    for index, keyword in enumerate(scope.keywords):
        new: Places = {}
        if keyword.name == "SYSTEM":
            system = _system(keyword)
        elif keyword.name == "NODE":
            new = _listed(keyword, system)
        elif keyword.name == "NGEN":
            new = _along_lines(keyword, places)
        elif keyword.name in ("NFILL", "NMAP"):
            sets = Sets("NSET", scope.offset + np.array(sorted(places), np.int64))
            sets.read(replace(scope, keywords=scope.keywords[:index]), defined)
            own = {
                name.rpartition(".")[2]: members - scope.offset for name, members in sets.members().items()
            }
            if keyword.name == "NFILL":
                new = _filled(keyword, places, own)
            else:
                places |= {
                    node: [np.nan] * 3 for node in own.get(option(keyword, "NSET"), np.empty(0)).tolist()
                }
        places |= new
        if len(places) > MAX_GENERATED:
            raise InputError(f"{keyword.place}: the deck passes the limit of {MAX_GENERATED:,} nodes")
        if new and keyword.parameters.get("NSET"):
            defined.append((keyword, scope.offset + np.array(list(new), np.int64)))
    numbers = np.array(sorted(places), np.int64)
    in_part = np.array([places[number] for number in numbers.tolist()]).reshape(-1, 3)
    is_known = ~np.isnan(in_part).any(axis=1)
    return scope.offset + numbers[is_known], scope.placed(in_part[is_known]), defined


def local_axes(
    scope: Scope, node_sets: Mapping[str, np.ndarray], nodes: np.ndarray, places: np.ndarray
) -> dict[int, np.ndarray]:
    """As rows, those of each node that has a *TRANSFORM."""
    axes: dict[int, np.ndarray] = {}
    for keyword in scope.keywords:
        name = scope.known_set(option(keyword, "NSET"), node_sets) if keyword.name == "TRANSFORM" else None
        if name is None:
            continue
        first, second = np.reshape(_values(first_line(keyword), 6), (2, 3))
        kind = _KINDS.get(option(keyword, "TYPE"), CARTESIAN)
        if kind == CARTESIAN:
            system = CoordinateSystem(kind, np.zeros(3), scope.turned(axes_through(first, second)))
        else:  # the points lie on the axis; across it, any two directions serve
            start, end = scope.placed(np.array([first, second]))
            z, x, y = axes_through(end - start, np.eye(3)[np.abs(end - start).argmin()])
            system = CoordinateSystem(kind, start, np.array([x, y, z]))
        own = system.axes_at(places[np.searchsorted(nodes, node_sets[name])], zero_angles=True)
        if kind == SPHERICAL:  # radial, around the axis, and towards the pole
            own = own[:, [0, 2, 1]] * [[1], [1], [-1]]
        axes |= zip(node_sets[name].tolist(), own, strict=True)
    return axes


def _values(line: DataLine, count: int) -> list[float]:
    return [Field(line, column).value for column in range(count)]


def _system(keyword: Keyword) -> CoordinateSystem:
    """The origin, a point on its x axis, and on a second line a point in its xy plane.

    Each may be left out.
    """
    if not keyword.data:
        return GLOBAL
    origin, on_x = np.reshape(_values(keyword.data[0], 6), (2, 3))
    if len(keyword.data) > 1:
        axes = axes_through(on_x - origin, _values(keyword.data[1], 3) - origin)
    elif len(cells(keyword.data[0])) > 3:  # the z axis stays
        z, x, y = axes_through(np.array([0.0, 0.0, 1.0]), on_x - origin)
        axes = np.array([x, y, z])
    else:
        axes = np.eye(3)
    if np.isnan(axes).any():
        raise InputError(f"{keyword.place}: its points do not span a plane; move one")
    return CoordinateSystem(CARTESIAN, origin, axes)


def _listed(keyword: Keyword, system: CoordinateSystem) -> Places:
    places = {}
    for line in keyword.data:
        number, *texts = [*cells(line), "", "", ""][:4]
        places[whole(number, line)] = [real(text, line) for text in texts]
    system = system._replace(kind=_KINDS.get(option(keyword, "SYSTEM"), CARTESIAN))
    if (system.kind == CARTESIAN and system.axes is GLOBAL.axes) or not places:
        return places
    coordinates = np.array(list(places.values()))
    if system.kind == SPHERICAL:  # the radius, the angle about the z axis, and the angle above the xy plane
        coordinates = np.column_stack([coordinates[:, 0], 90 - coordinates[:, 2], coordinates[:, 1]])
    return dict(zip(places, system.to_global(coordinates).tolist(), strict=True))


def _between(first: int, last: int, step: int, places: Places, line: DataLine, bias: float = 1.0) -> Places:
    """Each interval is 1 / `bias` times as long as the one before it."""
    count = (last - first) // step
    if not 0 < count <= MAX_GENERATED:
        raise InputError(
            f"{place(line)}: steps of {step} do not lead from node {first} to {last}; correct it"
        )
    start, end = (np.array(places.get(node, [np.nan] * 3)) for node in (first, last))
    shares = np.append(0, np.cumsum(bias ** -np.arange(count, dtype=float)))
    along = start + np.outer(shares / shares[-1], end - start)
    return dict(zip(range(first, last + step, step), along.tolist(), strict=False))


def _along_lines(keyword: Keyword, places: Places) -> Places:
    """Arcs and parabolas are not followed, so the nodes between their ends have no place."""
    new: Places = {}
    for line in keyword.data:
        first, last, step = [*cells(line), "", ""][:3]
        ends = whole(first, line), whole(last, line)
        between = _between(*ends, int(real(step, line)) or 1, places, line)
        if option(keyword, "LINE") not in ("", "L"):
            between |= {node: [np.nan] * 3 for node in between if node not in ends}
        new |= between
    return new


def _filled(keyword: Keyword, places: Places, sets: Mapping[str, np.ndarray]) -> Places:
    new: Places = {}
    is_plain = not keyword.parameters.keys() - {"NSET", "BIAS"}
    for line in keyword.data if is_plain else ():
        first, _, count, step = [*cells(line), "", "", ""][:4]
        bias = real(option(keyword, "BIAS"), line) or 1.0
        stride = int(real(step, line)) or 1
        for node in sets.get(name_of(first), np.empty(0)).tolist():
            new |= _between(node, node + stride * whole(count, line), stride, places, line, bias)
            if len(new) > MAX_GENERATED:
                return new
    return new
