"""What a solver run gave, in SI units."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from frfupdate.core.findings import Code, Severity
from frfupdate.core.frf import Dof, Frf
from frfupdate.core.labels import Labels
from frfupdate.core.layout import Layout
from frfupdate.core.modes import ModeSet
from frfupdate.core.units import UnitSystem
from frfupdate.errors import InputError
from frfupdate.formats.common.text import some
from frfupdate.models.rigid_modes import count_rigid, harmless_hz
from frfupdate.models.system import Damping, System, Term
from frfupdate.solvers.attempt import Failure

SOLVER_WARNING = Code("solver_warning", Severity.CAUTION)

Output = ModeSet | list[Frf] | System
_Kind = TypeVar("_Kind", bound=Output)


class Run(NamedTuple):
    """One run of the solver."""

    values: Mapping[str, float]  # of the parameters that the solver reads
    failure: Failure | None
    output: Callable[[], Output]  # read when needed, since all the runs' matrices would not fit in memory

    def output_as(self, kind: type[_Kind]) -> _Kind:
        """The output, for a caller that knows what kind the solver writes."""
        output = self.output()
        if not isinstance(output, kind):
            raise TypeError(f"the run gave a {type(output).__name__}, and not a {kind.__name__}")
        return output


def modal_system(modes: ModeSet, damping: Damping) -> System:
    """A run's own response in modal coordinates: K = diag(ω²) and M = I, observed through the shapes."""
    eigenvalues = (2 * np.pi * modes.natural_hz) ** 2
    terms = (
        Term("stiffness", 1.0, sparse.diags_array(eigenvalues).tocoo()),
        Term("mass", 1.0, sparse.eye_array(len(eigenvalues)).tocoo()),
    )
    return System(
        terms, Labels.of(modes.dofs), damping, observation=modes.shapes, rigid_modes=modes.rigid_modes
    )


def usable_modes(
    modes: ModeSet, needed: Sequence[Dof], units: UnitSystem, layout: Layout, path: Path
) -> ModeSet:
    """A file's modes in SI, with the rigid-body modes at exactly 0 Hz. They must have the `needed` DOFs."""
    _check_values(modes, needed, path)
    modes = modes.by_magnitude().in_si(units)
    modes.natural_hz[: count_rigid(modes.natural_hz, harmless_hz(layout.band_hz[0]))] = 0.0
    _check_stable(modes, path)
    return modes


def _check_values(modes: ModeSet, measured: Sequence[Dof], path: Path) -> None:
    present = set(modes.dofs)
    for dof in measured:
        if dof not in present:
            examples = some([str(each) for each in modes.dofs[:1000]], 6)
            raise InputError(
                f"{path}: lacks the measured DOF {dof}; have the solver write it, or correct the "
                f"channel's label. It has {examples}"
            )
    if not (np.isfinite(modes.natural_hz).all() and np.isfinite(modes.shapes).all()):
        raise InputError(f"{path}: holds values that are not finite numbers")


def _check_stable(modes: ModeSet, path: Path) -> None:
    elastic_hz = modes.natural_hz[modes.rigid_modes :]
    if not len(elastic_hz) or not modes.shapes.any():
        raise InputError(f"{path}: its frequencies or its shapes are all zero")
    if elastic_hz.min() < 0:
        raise InputError(
            f"{path}: has a negative eigenvalue, so the structure is unstable at these values; lower any "
            "preload that buckles it"
        )
