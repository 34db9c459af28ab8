"""The grids of a deck in basic axes, whichever coordinate systems they are given in."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.coordinate_systems import GLOBAL, CoordinateSystem, axes_through
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, number_table, real, real_table

_PLACE_SYSTEM = 1
_MOTION_SYSTEM = 5
_FLUID = "-1"  # in place of the system of the motion
_DEEPEST_CHAIN = 100
_KINDS = "RCS"  # the last letter of a system's card, in the order of `CoordinateSystem.kind`
SYSTEM_CARDS = tuple(f"CORD{count}{kind}" for count in "12" for kind in _KINDS)


class GridTable(NamedTuple):
    """The fields ID, CP, X1 to X3 and CD of all GRID cards."""

    numbers: np.ndarray
    place_systems: np.ndarray
    coordinates: np.ndarray
    motion_systems: np.ndarray


def read_grids(path: Path, cards: Sequence[Card]) -> "Grids":
    """Those of the deck whose main file is `path`."""
    defaults = next((card for card in cards if card.name == "GRDSET"), Card("GRDSET", path, [], [0]))
    grids = [card for card in cards if card.name == "GRID" and card.text(_MOTION_SYSTEM) != _FLUID]
    if defaults.text(_MOTION_SYSTEM) == _FLUID:
        grids = [card for card in grids if card.text(_MOTION_SYSTEM)]
        defaults = defaults._replace(fields=defaults.fields[:_MOTION_SYSTEM])
    numbers, place_systems, motion_systems = (
        number_table(grids, [field], number(defaults, field, 0))[:, 0] if grids else np.empty(0, np.int64)
        for field in (0, _PLACE_SYSTEM, _MOTION_SYSTEM)
    )
    table = GridTable(numbers, place_systems, real_table(grids, (2, 3, 4)), motion_systems)
    # Nastran passes over a card that repeats another exactly.
    rows = np.column_stack(table)
    order = np.argsort(numbers, kind="stable")
    is_other = (np.diff(numbers[order]) == 0) & np.diff(rows[order], axis=0).any(axis=1)
    if is_other.any():
        card = grids[order[is_other.argmax() + 1]]
        raise InputError(f"{card.place()}: defines grid {card.text(0)} again; renumber or remove one")

    def place_of(grid: int) -> str:
        return grids[int(np.argmax(numbers == grid))].place()

    return Grids(table, [card for card in cards if card.name in SYSTEM_CARDS], place_of)


class Grids:
    """Their ascending numbers, their places, and the axes of their motion."""

    def __init__(self, table: GridTable, systems: Sequence[Card], place_of: Callable[[int], str]) -> None:
        """`place_of` says where a grid is defined, for a message."""
        self.numbers, rows = np.unique(table.numbers, return_index=True)
        self._place_of = place_of
        self._table = GridTable(*(column[rows] for column in table))
        self._definitions: dict[int, tuple[Card, int]] = {}  # a card, and the field of the system's number
        self._systems = {0: GLOBAL}
        for card in systems:
            starts = (0, 4) if card.name.startswith("CORD1") and card.text(4) else (0,)
            self._definitions |= {_system_number(card, start): (card, start) for start in starts}
        self.places = self._table.coordinates.copy()
        for system, rows in self._by_system(self._table.place_systems):
            self.places[rows] = system.to_global(self.places[rows])
        self._places_and_nan = np.vstack([self.places, np.full(3, np.nan)])

    def places_of(self, grids: np.ndarray) -> np.ndarray:
        """With one more axis. NaN for a number that no grid has."""
        rows = np.where(np.isin(grids, self.numbers), np.searchsorted(self.numbers, grids), -1)
        return self._places_and_nan[rows]

    def kind(self, system: int, user: Card) -> str:
        """R, C or S."""
        return _KINDS[self._system(system, user.place(), 0).kind]

    def axes(self, system: int, user: Card) -> np.ndarray:
        """Its x, y and z as columns."""
        return self._system(system, user.place(), 0).axes.T

    def motion_kind(self, card: Card) -> str:
        """That of a GRID's CD."""
        return self.kind(
            int(self._table.motion_systems[np.searchsorted(self.numbers, number(card, 0))]), card
        )

    def directions(self, grid: int) -> np.ndarray:
        """The columns, in basic axes, of the grid's components 1 to 3, and so of 4 to 6."""
        row = np.searchsorted(self.numbers, grid)
        system = self._system_of(row, self._table.motion_systems)
        return system.axes_at(self.places[row], zero_angles=True).T

    def turned(self) -> tuple[np.ndarray, np.ndarray]:
        """The grids whose CD does not have the basic axes, and for each those of its motion, as rows."""
        grids, axes = [self.numbers[:0]], [np.empty((0, 3, 3))]
        for system, rows in self._by_system(self._table.motion_systems):
            own = system.axes_at(self.places[rows], zero_angles=True)
            is_turned = (own != np.eye(3)).any(axis=(1, 2))
            grids.append(self.numbers[rows[is_turned]])
            axes.append(own[is_turned])
        return np.concatenate(grids), np.concatenate(axes)

    def _by_system(self, systems: np.ndarray) -> list[tuple[CoordinateSystem, np.ndarray]]:
        """Each system but the basic one, with the rows of the grids that name it."""
        named = np.flatnonzero(systems > 0)
        named = named[np.argsort(systems[named], kind="stable")]
        groups = np.split(named, np.flatnonzero(np.diff(systems[named])) + 1) if len(named) else []
        return [(self._system_of(rows[0], systems), rows) for rows in groups]

    def _system_of(self, row: np.integer, systems: np.ndarray) -> CoordinateSystem:
        system = int(systems[row])
        is_known = system in self._systems or system in self._definitions
        return self._system(system, "" if is_known else self._place_of(int(self.numbers[row])), 0)

    def _system(self, system: int, user: str, depth: int) -> CoordinateSystem:
        if system in self._systems:
            return self._systems[system]
        if system not in self._definitions:
            raise InputError(f"{user}: there is no coordinate system {system}; add it")
        card, start = self._definitions[system]
        if depth > _DEEPEST_CHAIN:
            raise InputError(f"{card.place()}: coordinate systems refer to each other in a circle; undo it")
        origin, on_z, in_xz = self._three_points(card, start, depth + 1)
        z, x, y = axes_through(on_z - origin, in_xz - origin)
        if np.isnan(y).any():
            raise InputError(f"{card.place()}: the three points of this system lie on a line; move one")
        self._systems[system] = CoordinateSystem(_KINDS.index(card.name[-1]), origin, np.array([x, y, z]))
        return self._systems[system]

    def _three_points(self, card: Card, start: int, depth: int) -> np.ndarray:
        if card.name.startswith("CORD2"):
            points = [[real(card, first + axis) for axis in range(3)] for first in (2, 5, 8)]
            return self._system(_system_number(card, 1), card.place(), depth).to_global(np.array(points))
        places = []
        for field in range(start + 1, start + 4):
            if number(card, field) not in self.numbers:
                raise card.error(field, "the number of a GRID")
            row = np.searchsorted(self.numbers, number(card, field))
            system = self._system(int(self._table.place_systems[row]), card.place(), depth)
            places.append(system.to_global(self._table.coordinates[row]))
        return np.array(places)


def _system_number(card: Card, field: int) -> int:
    """Those that Nastran makes itself, and writes to its results, have more digits than a deck's."""
    return card.integer(field, "a whole number", 0, 2**31, blank=0)
