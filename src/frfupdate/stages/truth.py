"""The model's exact FRFs at a simulation's true values. A solver's runs there are not shown to the update."""

import numpy as np

from frfupdate.core.frf import Channel, Grid
from frfupdate.experiment.added_masses import with_added_masses
from frfupdate.models.reduction.exact import solve_exactly
from frfupdate.models.system import System
from frfupdate.solvers.command.method_choice import build_method
from frfupdate.solvers.command.section import CommandModel
from frfupdate.solvers.deck.by_matrices import suits_matrices
from frfupdate.solvers.deck.routes import build_system, many_modes
from frfupdate.solvers.planning.coordinates import StepCoordinates
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.command_runs import CommandSolver
from frfupdate.stages.measure import SimulatedTest, TrueFrfs


def true_frfs_of(simulated: SimulatedTest, system: System | None, where: Workspace) -> TrueFrfs:
    """The exact FRFs of the test's deck, or else of that system."""

    def true_frfs(values: np.ndarray, grid: Grid) -> np.ndarray:
        whole = system
        if simulated.deck is not None:
            solver = simulated.deck.solver(where)
            if suits_matrices(solver.model):
                whole = build_system(solver, simulated.space)
            else:
                whole = solver.system_of(
                    many_modes(solver, simulated.space, simulated.space.named(values))[0]
                )
        assert whole is not None
        whole = whole.with_sensors(simulated.sensors)
        loaded = whole.dofs_at([point for point, _ in simulated.added_masses])
        at_masses = Grid(tuple(Channel(dof, dof) for dof in loaded), grid.frequency_hz[-1:])
        response = solve_exactly(whole, simulated.space.names, values, [grid, at_masses])
        return with_added_masses(response, simulated.added_masses).frf(grid)

    return true_frfs


def true_frfs_of_command(
    model: CommandModel, coordinates: StepCoordinates, solver: CommandSolver
) -> TrueFrfs:
    """From one run for each simulation."""

    def true_frfs(values: np.ndarray, grid: Grid) -> np.ndarray:
        (run,) = solver.runs([coordinates.named(values)])
        if run.failure:
            raise run.failure.error("at the true values of the simulated measurement")
        method = build_method(model, coordinates.space.names, [grid])
        return method.run_model(run).solve(values).frf(grid)

    return true_frfs
