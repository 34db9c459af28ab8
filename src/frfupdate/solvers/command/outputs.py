"""Reads what a solver wrote, and checks it. Whatever is wrong with it is an `InputError`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frfupdate.core.frf import Dof, measured_dofs
from frfupdate.core.layout import Layout
from frfupdate.core.modes import ModeSet
from frfupdate.core.sensors import Sensor
from frfupdate.core.units import unit_system
from frfupdate.experiment.measurements.frfs import load_measurement
from frfupdate.formats.calculix.modes import read_calculix_modes
from frfupdate.formats.result_files import read_results, result_format
from frfupdate.formats.tables.solver_modes import read_mode_table
from frfupdate.models.eigenproblem import typical_eigenvalue
from frfupdate.models.matrices.assembly import assemble
from frfupdate.models.system import System
from frfupdate.solvers.command.section import OutputSection
from frfupdate.solvers.lines import onto_grid
from frfupdate.solvers.runs import Output, usable_modes

# So many DOFs are kept beside the measured ones, to pair the modes of different runs by.
_OTHER_DOFS = 600


def read_output(section: OutputSection, layout: Layout, folder: Path) -> Output:
    """The FRFs, matrices or modes in a run's folder, in SI units, as the test's sensors read them."""
    if section.frf:
        frfs, _ = load_measurement(section.frf, folder, needed=lambda hz: hz > 0)  # they are interpolated
        for grid in layout.grids:
            onto_grid(frfs, grid, str(folder / section.frf.file))  # refuses missing channels and lines
        return frfs
    measured = measured_dofs(layout.grids)
    if section.stiffness:
        system = assemble(section.as_matrices(), folder)
        system.require_nodes(layout.free_nodes)
        system = system.with_sensors(layout.sensors)
        _check_system(system, measured)
        return system
    modes = read_modes(section, layout, folder)
    if layout.sensors:
        return _at_useful_dofs(_at_sensors(modes, layout.sensors), [each.label for each in layout.sensors])
    return _at_useful_dofs(modes, measured)


def read_modes(section: OutputSection, layout: Layout, folder: Path) -> ModeSet:
    """At all the DOFs that the solver wrote, with the rigid-body modes at exactly 0 Hz."""
    needed = [dof for sensor in layout.sensors for dof in sensor.dofs] or measured_dofs(layout.grids)
    path = folder / section.names[0]
    if section.calculix:
        modes = read_calculix_modes(path, needed_nodes={dof.node for dof in needed})
    elif result_format(path):
        results = read_results(path, section.case)
        modes = results.at(np.append(results.nodes, [dof.node for dof in needed]))
    else:
        modes = read_mode_table(path)
    return usable_modes(modes, needed, unit_system(section.units), layout, path)


def _at_sensors(modes: ModeSet, sensors: Sequence[Sensor]) -> ModeSet:
    """The solver's own DOFs follow, numbered after the test's points, since they help to pair modes."""
    read = modes.at(sensors)
    last_point = max(dof.node for dof in read.dofs)
    others = [Dof(last_point + dof.node, dof.direction) for dof in modes.dofs]
    return ModeSet(modes.natural_hz, (*read.dofs, *others), np.vstack([read.shapes, modes.shapes]))


def _check_system(system: System, measured: Sequence[Dof]) -> None:
    system.select(measured)  # refuses a DOF that is missing, held or ambiguous
    factors = np.ones(len(system.terms))
    stiffness = system.combine("stiffness", factors)
    mass = system.combine("mass", factors)
    typical_eigenvalue(stiffness.diagonal(), mass.diagonal(), system.equation_name)  # refuses bad diagonals


def _at_useful_dofs(modes: ModeSet, measured: Sequence[Dof]) -> ModeSet:
    """The measured DOFs and a random sample of the others. Even strides would keep one direction only."""
    row_of = {dof: row for row, dof in enumerate(modes.dofs)}
    sample = np.random.default_rng(0).permutation(len(row_of))[:_OTHER_DOFS]
    rows = np.union1d(sample, [row_of[dof] for dof in measured]).astype(int)
    return ModeSet(modes.natural_hz, tuple(modes.dofs[row] for row in rows), modes.shapes[rows])
