"""A deck as a modal model, from its modes at one set of values and with each parameter moved in turn.

A moved run's shapes are mixtures of the first run's. The stiffness and the mass that have those mixtures as
their modes, in the first run's modal coordinates, are the parameter's effect.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from frfupdate.core.frf import ROTATIONS
from frfupdate.core.modes import ModeSet
from frfupdate.core.parameters import Parameter, ParameterSpace
from frfupdate.models.expression import Scalar, scalar
from frfupdate.models.system import System, Term
from frfupdate.solvers.deck.parametrized import MODULI, SCALE_MASS, SCALE_STIFFNESS
from frfupdate.solvers.deck.solver import DeckSolver, Values

# The modes above those that are solved for are missing from the FRFs, so these reach well beyond the band.
REACH = 4.0
FEWEST_MODES = 50
_STEP = 0.03  # of a value: large against the solvers' seven digits, and small against the curvature
_POWER_LAWS = (*MODULI, *SCALE_STIFFNESS, "thickness")
_SENSOR_WEIGHT = 0.1  # of all the other DOFs together: the mixtures should be right where they are measured
# A shape that the first run's leave so much of, or only make by cancelling, has come from above their reach.
_NEW_SHAPE = 0.15
_LENGTH_LIMITS = (0.7, 1.4)
_UNSEEN = 1e-6  # of the largest singular value; a beam's twist, say, moves none of its nodes
_RIGID_MOTIONS = 6


class _Move(NamedTuple):
    parameter: Parameter
    properties: set[str]
    offset: float
    value: float


def _moves(solver: DeckSolver, space: ParameterSpace, values: Values) -> list[_Move]:
    """One for each parameter that the deck has."""
    moves = []
    for parameter in space.parameters:
        if properties := {
            str(each.property) for each in solver.model.varying if each.value == parameter.name
        }:
            offset = _offset(parameter, properties)
            moves.append(
                _Move(parameter, properties, offset, _moved(parameter, values[parameter.name], offset))
            )
    return moves


def neighbours(solver: DeckSolver, space: ParameterSpace, values: Values) -> list[Values]:
    """The values of the runs that `linearized` needs beside the one at those values."""
    return [{**values, move.parameter.name: move.value} for move in _moves(solver, space, values)]


def is_within_step(solver: DeckSolver, space: ParameterSpace, base: Values, values: Values) -> bool:
    """Whether those values lie no further from the base than its neighbours do."""
    steps = {
        move.parameter.name: move.value - base[move.parameter.name] for move in _moves(solver, space, base)
    }
    return all(abs(values[name] - base[name]) <= abs(step) for name, step in steps.items())


def linearized(
    solver: DeckSolver, space: ParameterSpace, values: Values, base: ModeSet, count: int
) -> System:
    """A system that is the run `base`, of `count` modes at those values, and follows the parameters."""
    moves = _moves(solver, space, values)
    runs = solver.modes(neighbours(solver, space, values), count)

    system = solver.system_of(base)
    terms = list(system.terms)
    weights = _weights(solver, base)
    for (parameter, properties, offset, moved), run in zip(moves, runs, strict=True):
        start = values[parameter.name]
        value = scalar(parameter.name)
        changes_mass = not properties.isdisjoint((*SCALE_MASS, "thickness"))
        stiffness, mass = _matrices(base, run, weights, changes_mass)
        exponent = _logarithm(stiffness, base) / np.log((moved + offset) / (start + offset))
        terms.append(Term("stiffness", (value + offset) / (start + offset), sparse.coo_array(exponent)))
        if changes_mass:
            change = sparse.coo_array(mass - np.eye(len(mass)))
            terms.append(Term("mass", (value - start) / (moved - start), change))
    total_mass = _total_mass(base, terms)
    return replace(system, terms=tuple(terms), logarithmic=True, total_mass=total_mass)


def _offset(parameter: Parameter, properties: set[str]) -> float:
    """The stiffness goes as a power of the value plus this. Other than zero, it makes that nearly linear."""
    if properties.isdisjoint(_POWER_LAWS) and not parameter.log:
        return parameter.high - 2 * parameter.low
    return 0.0


def _moved(parameter: Parameter, value: float, offset: float) -> float:
    step = min(_STEP * (value + offset), (parameter.high - parameter.low) / 2)
    return value + step if value + step <= parameter.high else value - step


def _weights(solver: DeckSolver, base: ModeSet) -> np.ndarray:
    """Of each DOF, in fitting the mixtures. Rotations are in other units, and take no part."""
    measured = set(solver.dofs)
    is_measured = np.array([dof in measured for dof in base.dofs])
    weights = 1 + is_measured * _SENSOR_WEIGHT * len(base.dofs) / max(1, len(measured))
    return np.sqrt(weights) * [dof.direction not in ROTATIONS for dof in base.dofs]


def _matrices(
    base: ModeSet, run: ModeSet, weights: np.ndarray, changes_mass: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The stiffness and the mass of a moved run, in the modal coordinates of `base`."""
    old = base.shapes * weights[:, None]
    new = run.shapes * weights[:, None]
    mixtures = linalg.lstsq(old, new, cond=_UNSEEN)[0]
    lengths = np.linalg.norm(mixtures, axis=0)
    is_spanned = np.linalg.norm(new - old @ mixtures, axis=0) < _NEW_SHAPE * np.linalg.norm(new, axis=0)
    known = np.flatnonzero(is_spanned & (lengths > _LENGTH_LIMITS[0]) & (lengths < _LENGTH_LIMITS[1]))
    # From the lowest up, each mixture is made orthogonal to those before it.
    orthogonal, triangle = linalg.qr(mixtures[:, known])
    is_new = np.abs(triangle.diagonal()) > _LENGTH_LIMITS[0]
    if not is_new.all():
        known = known[is_new]
        orthogonal, _ = linalg.qr(mixtures[:, known])
    # The directions that no moved mode tells of keep the stiffness that they had.
    rest = orthogonal[:, len(known) :]
    rest_stiffness = (rest.T * (2 * np.pi * base.natural_hz) ** 2) @ rest
    modal_stiffness = linalg.block_diag(np.diag((2 * np.pi * run.natural_hz[known]) ** 2), rest_stiffness)
    inverse = np.linalg.inv(np.hstack([mixtures[:, known], rest])) if changes_mass else orthogonal.T
    return inverse.T @ modal_stiffness @ inverse, inverse.T @ inverse


def _logarithm(stiffness: np.ndarray, base: ModeSet) -> np.ndarray:
    """Of the stiffness relative to that of `base`. Rigid modes stay rigid."""
    elastic = slice(base.rigid_modes, None)
    omega = 2 * np.pi * base.natural_hz[elastic]
    ratios, axes = np.linalg.eigh(stiffness[elastic, elastic] / np.outer(omega, omega))
    logarithm = np.zeros_like(stiffness)
    logarithm[elastic, elastic] = (axes * np.log(np.maximum(ratios, _UNSEEN))) @ axes.T
    return logarithm


def _total_mass(base: ModeSet, terms: list[Term]) -> "Scalar | None":
    """A free structure's is the modal mass of a rigid translation."""
    if base.rigid_modes != _RIGID_MOTIONS:
        return None
    rows = [row for row, dof in enumerate(base.dofs) if dof.direction not in ROTATIONS]
    along_x = [float(base.dofs[row].direction == "X") for row in rows]
    translation = np.zeros(len(base.natural_hz))
    translation[:_RIGID_MOTIONS] = linalg.lstsq(base.shapes[rows, :_RIGID_MOTIONS], along_x, cond=_UNSEEN)[0]
    masses = [term for term in terms if term.kind == "mass"]
    return sum(term.factor * float(translation @ (term.matrix @ translation)) for term in masses)
