"""What is asked of a user's deck, whichever solver it is for. All values are in the deck's own units."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from scipy import sparse

from frfupdate.core.frf import Dof
from frfupdate.core.labels import Labels
from frfupdate.core.mesh import Mesh
from frfupdate.formats.common.deck_sources import encoded

JOB = "job"  # the name of a run's files
STAMP = "FRFUPDATE_STAMP"  # stands for the stamp while a job is written

# `stiffness` is a spring's, and `mass` a point mass's. The two factors multiply whatever gives the elements
# their stiffness or their mass, after the other changes.
Property = Literal[
    "E", "density", "poisson", "E1", "E2", "E3", "G12", "G13", "G23",
    "thickness", "stiffness", "mass", "stiffness_factor", "mass_factor",
]  # fmt: skip


class Change(NamedTuple):
    """A new value for one property of the elements with those numbers."""

    property: Property
    elements: np.ndarray
    value: float


class SolverJob(NamedTuple):
    """All that one run needs."""

    files: Mapping[str, bytes]  # by their names in that folder
    arguments: tuple[str, ...]  # that follow the program
    stamp: str = ""  # a word that the results repeat, and that no other job has


class Export(NamedTuple):
    """The solver's own matrices, without what its supports and constraints have eliminated."""

    stiffness: sparse.csr_array  # with both triangles
    mass: sparse.csr_array
    labels: Labels  # they may repeat, or name nodes that the solver has made
    observation: sparse.csr_array  # (DOF that was asked for, equation), in global axes; zero for a held one


class Deck(ABC):
    """A deck that has been read. Whatever is wrong with it, or with a run's output, is an `InputError`."""

    owner: ClassVar[str]  # the program whose dialect it is
    suffix: ClassVar[str]  # of a job's input
    result_suffixes: ClassVar[tuple[str, ...]]  # of the files that may hold a job's modes, the best first
    too_many_modes: ClassVar[str]  # what a free solver's complaint holds if the mesh has fewer modes

    files: list[Path]  # the main file, then all that it includes
    mesh: Mesh
    elements: np.ndarray  # the numbers of all that were read, even those that the mesh leaves out
    left_out: Counter[str]  # of the mesh, by type
    # The numbers of the elements, by names in capitals. Nastran's are its property and material numbers.
    sets: Mapping[str, np.ndarray]
    materials: Mapping[str, np.ndarray]
    held_nodes: np.ndarray  # those with any support
    rotational_springs: np.ndarray  # whose `stiffness` is a moment for each radian
    is_preloaded: bool  # whether earlier steps stress the structure
    has_instances: bool = False  # several, whose nodes may have the same numbers

    @abstractmethod
    def local_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that move in axes of their own, and for each of them those three axes as rows."""

    @abstractmethod
    def values(self, property: Property, elements: np.ndarray) -> np.ndarray:
        """Each element's present value; NaN if it has no such property that can be changed. A factor is 1."""

    @abstractmethod
    def section_of(self, element: int) -> str:
        """The card that gives an element its properties, with its place, for a message."""

    @abstractmethod
    def updated(self, changes: Sequence[Change]) -> dict[str, bytes]:
        """The user's files by their relative names, the main one first, with nothing else changed."""

    @abstractmethod
    def modal_job(self, changes: Sequence[Change], count: int, nodes: np.ndarray) -> SolverJob:
        """For so many of the lowest modes, rigid ones included, at those nodes."""

    @abstractmethod
    def complaint(self, folder: Path, log: str) -> str | None:
        """The solver's own words for why a run failed, in a line or two. None if it reports no error."""

    def warnings(self, folder: Path, log: str) -> list[str]:
        """The solver's warnings about the model, each kind once and in a line. The user is shown them."""
        return []


class FreeSolverDeck(Deck):
    """A deck that CalculiX or MYSTRAN solves. These also give their matrices."""

    program: ClassVar[str]  # the solver's usual name on the PATH
    solver_title: ClassVar[str]  # and in a report
    how_to_install: ClassVar[str]
    is_native: bool  # whether the deck was written for it; otherwise it stands in for the owner

    @abstractmethod
    def matrix_job(self, changes: Sequence[Change], dofs: Sequence[Dof]) -> SolverJob:
        """For the matrices. Changes of moduli, densities, springs and masses leave the equations' order."""

    @abstractmethod
    def read_matrices(self, folder: Path, dofs: Sequence[Dof], needs_mass: bool = True) -> Export:
        """What that job wrote. A mass that is not needed may be left empty."""


def stamped_job(name: str, content: bytes, arguments: tuple[str, ...]) -> SolverJob:
    """A job of one file, in which a word made of the file's hash takes the place of `STAMP`."""
    stamp = "FRFUPDATE_" + hashlib.sha256(content).hexdigest()[:12].upper()
    return SolverJob({name: content.replace(encoded(STAMP), encoded(stamp))}, arguments, stamp)


def job_file(folder: Path, suffix: str) -> Path:
    """A run's file with that suffix, in whichever case its solver writes it."""
    upper = folder / (JOB + suffix.upper())
    return upper if upper.is_file() else folder / (JOB + suffix)
