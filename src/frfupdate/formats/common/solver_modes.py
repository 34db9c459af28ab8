"""A solver's normal modes as its result file holds them, in the model's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from frfupdate.core.frf import DIRECTIONS, Dof
from frfupdate.core.mesh import Mesh
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.formats.common.text import some

COMPONENTS = 6  # three translations, and three rotations
_SAME_EIGENVALUE = 1e-5  # a listing has seven digits
Case = TypeVar("Case")


class Isotropic(NamedTuple):
    """A material, in the model's units."""

    modulus: float
    density: float


@dataclass(frozen=True, eq=False)
class SolverModes:
    """At unit modal mass. Unlike a `ModeSet`, it has no label for each DOF, so it may have millions."""

    program: str  # that computed them, with its version if the file tells it
    natural_hz: np.ndarray  # negative for a negative eigenvalue
    nodes: np.ndarray  # ascending; none if the file has frequencies alone
    shapes: np.ndarray  # (mode, node, component) with 3 or 6 components; NaN for a DOF that the file lacks
    mesh: Mesh | None = None
    in_own_axes: bool = False  # whether each node moves in axes that only the deck can tell
    omits_zeros: bool = False  # whether a node that the file lacks is one that does not move
    notes: tuple[str, ...] = ()  # what had to be assumed
    materials: Mapping[int, Isotropic] = field(default_factory=dict)  # by their numbers, if the file has them

    @classmethod
    def of(cls, program: str, modes: ModeSet) -> "SolverModes":
        """The translations and rotations of those modes."""
        rows = [row for row, dof in enumerate(modes.dofs) if dof.direction in DIRECTIONS[:COMPONENTS]]
        nodes, columns = np.unique([modes.dofs[row].node for row in rows], return_inverse=True)
        components = [DIRECTIONS.index(modes.dofs[row].direction) for row in rows]
        shapes = np.full((len(modes.natural_hz), len(nodes), COMPONENTS), np.nan)
        shapes[:, columns, components] = modes.shapes[rows].T
        return cls(program, modes.natural_hz, nodes, shapes)

    def at(self, nodes: np.ndarray, directions: Sequence[str] = DIRECTIONS[:COMPONENTS]) -> ModeSet:
        """Those DOFs of those nodes that the file has."""
        nodes = np.unique(nodes)
        is_listed = np.isin(nodes, self.nodes)
        components = [at for at in map(DIRECTIONS.index, directions) if at < self.shapes.shape[2]]
        unlisted = 0.0 if self.omits_zeros else np.nan
        shapes = np.full((len(self.natural_hz), len(nodes), len(components)), unlisted)
        shapes[:, is_listed] = self.shapes[:, np.searchsorted(self.nodes, nodes[is_listed])][..., components]
        is_known = ~np.isnan(shapes).all(axis=0)
        rows, columns = (each.tolist() for each in np.nonzero(is_known))
        numbers = nodes.tolist()
        dofs = [Dof(numbers[row], DIRECTIONS[components[at]]) for row, at in zip(rows, columns, strict=True)]
        return ModeSet(self.natural_hz, tuple(dofs), shapes[:, is_known].T)

    def with_zeros(self, nodes: np.ndarray) -> "SolverModes":
        """With those nodes too. Any that the file lacks does not move."""
        every = np.union1d(self.nodes, nodes)
        shapes = np.zeros((len(self.natural_hz), len(every), self.shapes.shape[2]))
        shapes[:, np.searchsorted(every, self.nodes)] = self.shapes
        return replace(self, nodes=every, shapes=shapes)

    def turned(self, nodes: np.ndarray, axes: np.ndarray) -> "SolverModes":
        """In global axes. `axes` has as rows the three directions in which each of those nodes moves."""
        is_listed = np.isin(nodes, self.nodes)
        rows = np.searchsorted(self.nodes, nodes[is_listed])
        axes = axes[is_listed]
        for shape in self.shapes if len(rows) else ():  # in place, since they may fill half the memory
            triples = np.nan_to_num(shape[rows]).reshape(len(rows), -1, 3)
            shape[rows] = (triples @ axes).reshape(len(rows), -1)
        return replace(self, in_own_axes=False)


def frequencies_of(eigenvalues: np.ndarray) -> np.ndarray:
    """In cycles for each unit of time, and negative for a negative eigenvalue."""
    return np.sign(eigenvalues) * np.sqrt(np.abs(eigenvalues)) / (2 * np.pi)


def scale_to_unit_mass(path: Path, shapes: np.ndarray, masses: np.ndarray | None) -> None:
    """Divide each mode by the root of its generalized mass, in place.

    Without the masses, the modes are taken to have unit mass, which is the default of Nastran and of ANSYS.
    Their other scaling shows by a largest entry of 1 in every mode.
    """
    if masses is None:
        if shapes.size and all(abs(np.nanmax(np.abs(shape)) - 1) < 1e-6 for shape in shapes):
            raise InputError(
                f"{path}: its modes are scaled to a largest entry of 1, and it lacks their generalized "
                "masses; solve again with the modes normalized to the mass"
            )
    elif not (masses > 0).all():
        raise InputError(f"{path}: has a mode without generalized mass; check that the model has mass")
    elif not np.allclose(masses, 1, rtol=0, atol=1e-6):
        shapes /= np.sqrt(masses).astype(shapes.dtype)[:, None, None]


def masses_of(numbers: list[int], eigenvalues: np.ndarray, table: np.ndarray) -> np.ndarray | None:
    """Those modes' generalized masses, from rows of a number, an eigenvalue and a mass. None if one lacks.

    A run may list its modes several times: for each subcase, and before and after its residual vectors.
    """
    masses = []
    for number, eigenvalue in zip(numbers, eigenvalues, strict=True):
        is_same = (table[:, 0] == number) & np.isclose(table[:, 1], eigenvalue, _SAME_EIGENVALUE, 0)
        if not is_same.any():
            return None
        masses.append(table[is_same, 2][-1])
    return np.array(masses)


def choose_case(path: Path, cases: dict[int, Case], wanted: int | None, word: str) -> Case:
    """The one set of modes in a file, or the one that is asked for. `word` is subcase or step."""
    if not cases:
        raise InputError(f"{path}: holds no normal modes; give the results of a modal analysis")
    listed = some(list(map(str, cases)))
    if wanted is None and len(cases) > 1:
        raise InputError(
            f"{path}: has modes in each {word} of {listed}; choose one with `case` in the study, or --case"
        )
    if wanted is not None and wanted not in cases:
        raise InputError(f"{path}: has no modes in {word} {wanted}; choose from {listed}")
    return next(iter(cases.values())) if wanted is None else cases[wanted]


def cut_short(path: Path) -> InputError:
    """The error for results that end before they should."""
    return InputError(f"{path}: is cut short or damaged; wait until the solver has ended, and copy it again")


def other_grids(path: Path) -> InputError:
    """The error for modes that differ in their nodes."""
    return InputError(f"{path}: does not hold every mode at the same nodes, as if cut short; copy it again")
