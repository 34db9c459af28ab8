"""The modes of a structure with further masses or softer supports, in terms of its present modes."""

import numpy as np

from frfupdate.models.eigenproblem import Eigenpairs, solve_modes


def loaded(modes: Eigenpairs, shapes: np.ndarray, mass: float) -> Eigenpairs:
    """With that mass on each DOF of the (DOF, mode) shapes."""
    inertia = np.diag(modes.mass) + mass * shapes.T @ shapes
    return solve_modes(np.diag(modes.stiffness), inertia, rigid=modes.rigid)


def softened(
    modes: Eigenpairs, reactions: np.ndarray, flexibilities: np.ndarray
) -> tuple[Eigenpairs, np.ndarray]:
    """With a flexibility at each support, given its (support, mode) reactions.

    Also gives the part of each new shape that strains the structure, and not the supports.
    """
    forces = reactions * np.sqrt(flexibilities)[:, None]
    compliance = np.zeros(len(modes.stiffness))
    compliance[modes.rigid :] = 1 / modes.stiffness[modes.rigid :]
    # The supports' flexibility adds to the structure's. The Woodbury identity makes that a loss of stiffness.
    coupling = np.eye(len(forces)) + (forces * compliance) @ forces.T
    loss = forces.T @ np.linalg.solve(coupling, forces)
    new = solve_modes(np.diag(modes.stiffness) - loss, np.diag(modes.mass), rigid=modes.rigid)
    return new, new.shapes - compliance[:, None] * (loss @ new.shapes)
