"""What else should be updated: each candidate's first-order influence, ranked by a score test."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from frfupdate.core.frf import ROTATIONS, Dof
from frfupdate.core.parameters import Parameter, ParameterSpace
from frfupdate.diagnostics.candidates.candidate import Candidate, Parts
from frfupdate.estimation.search.objective import Objective
from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.estimation.statistics.errors.masses import mass_effects
from frfupdate.estimation.statistics.errors.model_form import ACCOUNT
from frfupdate.estimation.statistics.errors.supports import giving_supports
from frfupdate.estimation.statistics.joint_estimate import (
    JointEstimate,
    joint_estimate,
    modal_equations,
    paired_modes,
)
from frfupdate.estimation.statistics.mixed_model.equations import Size, Term
from frfupdate.estimation.statistics.observations.given_pairs import GivenPairs
from frfupdate.estimation.statistics.observations.identified_pairs import IdentifiedPairs
from frfupdate.estimation.statistics.observations.paired_modes import FREQUENCY, PairedModes
from frfupdate.estimation.statistics.ranking import Effects, Scores, scores_by_modes, scores_by_residual
from frfupdate.models.dense import DenseModel

_MESH_AT_SUPPORT = 0.05  # by so much a sound mesh's stiffness errs there, where the stresses are singular
_PLAUSIBLE_SHIFT = 0.1  # of the frequency that a point mass or a support moves most
# Without usable modes, magnitudes are compared in windows of this relative width.
_BLUR = 0.03
_INDEPENDENT_VALUES = 16  # so a candidate stands out if it explains nearly half of their misfit
_NEGLIGIBLE_DB = 0.1

# A mass at the point of that number, or one flexibility at all of those held DOFs.
AtPoints = int | tuple[Dof, ...]


class Suggestion(NamedTuple):
    """A candidate, the fraction of chi-square it explains, its size, and its group of equivalent ones."""

    what: Candidate | AtPoints
    explains: float
    change: float
    group: int


def suggestions(problem: Problem, point: np.ndarray, parts: Sequence[Parts | None]) -> list[Suggestion]:
    """Best first; empty if none is significant. `parts` holds reduced systems for the first model's tests."""
    candidates = next((each.candidates for each in parts if each is not None), [])
    found = joint_estimate(problem, point)
    subjects: list[Candidate | AtPoints] = list(candidates)
    every = _on_rigid_supports(found) if found.all_pairs else None
    if every:
        equations = modal_equations(every)
        further, at_points = _at_points(every, all(each.node is None for each in candidates))
        subjects += further
        columns = np.vstack([_on_modes(pairs, parts[pairs.number], candidates) for pairs in every])
        effects = Effects(*map(np.hstack, zip(_of_factors(columns, candidates), at_points, strict=True)))
        below = len(equations.residual) - len(effects.columns)
        effects = effects._replace(columns=np.pad(effects.columns, ((0, below), (0, 0))))
        at_supports = effects.columns[:, np.flatnonzero([each.kind == "support" for each in candidates])]
        mesh = Term("mesh_at_supports", ACCOUNT, at_supports, Size(_MESH_AT_SUPPORT))
        scores = scores_by_modes(equations.with_term(mesh), found.best.priors, effects)
    elif not candidates or (by_magnitudes := _by_magnitudes(problem.at(point), parts, candidates)) is None:
        return []
    else:
        scores = by_magnitudes
    if not scores.stands_out:
        return []
    shares = np.minimum(scores.gains / scores.misfit, 1.0)
    changes = [
        what.change(amount) if isinstance(what, Candidate) else amount
        for what, amount in zip(subjects, scores.amounts.tolist(), strict=True)
    ]
    return [Suggestion(subjects[each], shares[each], changes[each], group) for each, group in scores.ranked()]


def _on_rigid_supports(found: JointEstimate) -> list[PairedModes] | None:
    """The pairs without support flexibility, which may have absorbed the error that is sought."""
    errors = [replace(each, support_flexibilities=()) for each in found.all_errors]
    return paired_modes(found.trial.problem.with_errors(errors).at(found.point))


def _of_factors(columns: np.ndarray, candidates: Sequence[Candidate]) -> Effects:
    limits = np.reshape([each.limits for each in candidates], (-1, 2)).T
    return Effects(columns, np.array([each.plausible for each in candidates]), limits)


def _with_factors(trial: Trial, number: int, parts: Parts) -> tuple[Trial, np.ndarray]:
    """That test on the parts' system, and the matrix that turns its derivatives into the candidates'."""
    own = trial.problem.space
    factors = parts.factors
    space = ParameterSpace((*own.parameters, *(Parameter(name, 1.0, 0.0, 2.0) for name in factors)))
    problem = Problem(space, (trial.problem.tests[number],), (DenseModel(parts.system, space.names),))
    row = {name: len(own) + index for index, name in enumerate(factors)}
    sums = np.zeros((len(space), len(parts.candidates)))
    for column, candidate in enumerate(parts.candidates):
        sums[[row[name] for name in candidate.factors], column] = 1.0
    return problem.at(np.append(own.to_point(trial.values), np.zeros(len(factors)))), sums


def _on_modes(pairs: PairedModes, parts: Parts | None, candidates: Sequence[Candidate]) -> np.ndarray:
    """The candidates' influence on the paired modes, (observation, candidate)."""
    effects = np.zeros((len(pairs.row_keys), len(candidates)))
    if parts is None:
        return effects
    trial, sums = _with_factors(pairs.trial, pairs.number, parts)
    is_given = isinstance(pairs, GivenPairs)
    if (
        same := GivenPairs.of(trial, 0, pairs.measured, pairs)
        if is_given
        else IdentifiedPairs.of(trial, 0, pairs)
    ):
        by_key = dict(zip(same.row_keys, same.jacobian @ sums, strict=True))
        for row, key in enumerate(pairs.row_keys):
            effects[row] = by_key.get(key, 0.0)
    return effects


def _at_points(every: Sequence[PairedModes], with_masses: bool) -> tuple[list[AtPoints], Effects]:
    """A mass at each point of the test, and a flexibility at each support of the first model."""
    columns: dict[AtPoints, list[np.ndarray]] = {}
    for position, pairs in enumerate(every):
        own: dict[AtPoints, np.ndarray] = {}
        for point in sorted({dof.node for dof in pairs.model.dofs}) if with_masses else []:
            dofs = [dof for dof in pairs.model.dofs if dof.node == point and dof.direction not in ROTATIONS]
            own[point] = mass_effects(pairs, dofs)[0][:, 0]
        for each in giving_supports(pairs) if pairs.test.family == 0 else []:
            by_dof = each.effects / each.unit
            # Supports are often built alike, and then all of them give.
            for direction in dict.fromkeys(dof.direction for dof in each.dofs):
                alike = [column for column, dof in enumerate(each.dofs) if dof.direction == direction]
                for chosen in alike, *([column] for column in alike):
                    own[tuple(each.dofs[column] for column in chosen)] = by_dof[:, chosen].sum(axis=1)
        for what, column in own.items():
            columns.setdefault(what, [np.zeros(len(each.row_keys)) for each in every])[position] = column
    is_frequency = [what == FREQUENCY for pairs in every for _, what in pairs.row_keys]
    effects = np.column_stack([np.empty((len(is_frequency), 0)), *map(np.concatenate, columns.values())])
    shifts = np.abs(effects[is_frequency]).max(axis=0)
    felt = np.flatnonzero(shifts > 0)
    subjects = [list(columns)[each] for each in felt.tolist()]
    limits = np.reshape(
        [(0.0 if isinstance(each, tuple) else -np.inf, np.inf) for each in subjects], (-1, 2)
    ).T
    return subjects, Effects(effects[:, felt], _PLAUSIBLE_SHIFT / shifts[felt], limits)


def _by_magnitudes(
    trial: Trial, parts: Sequence[Parts | None], candidates: Sequence[Candidate]
) -> Scores | None:
    """Scores from smoothed FRF magnitudes and any given modes. None if the residual is negligible."""
    blocks = []
    offsets = []
    for number, own in enumerate(parts):
        alone = trial.of_test(number)
        objective = Objective(replace(alone.problem, further=()), _BLUR)
        residual = objective.residual(alone)
        effects = np.zeros((len(residual), len(candidates)))
        if own is not None:
            extended, sums = _with_factors(trial, number, own)
            effects = Objective(extended.problem, _BLUR).jacobian(extended) @ sums
        root = np.sqrt(objective.weights / np.hypot(1.0, residual))  # as the robust loss weighs them
        jacobian = objective.jacobian(alone) if len(trial.values) else np.empty((len(residual), 0))
        blocks.append(np.column_stack([residual, effects, jacobian]) * root[:, None])
        offsets.append((root * _common_gain(objective, alone)).T)
    rows = np.vstack(blocks)
    if np.sum(rows[:, 0] ** 2) < _NEGLIGIBLE_DB**2 * len(rows):
        return None
    residual, effects, jacobian = np.split(rows, [1, 1 + len(candidates)], axis=1)
    explained = np.hstack([jacobian, linalg.block_diag(*offsets)])
    return scores_by_residual(
        residual[:, 0], explained, _of_factors(effects, candidates), _INDEPENDENT_VALUES
    )


def _common_gain(objective: Objective, trial: Trial) -> np.ndarray:
    """(1, error): the influence of one gain on all magnitudes; zero if the test is exact."""
    sizes = [each.blurred(_BLUR).weights(1.0).size for each in trial.problem.levels]
    is_magnitude = np.arange(len(objective.weights)) < sum(sizes)
    return is_magnitude[None] * float(trial.problem.tests[0].assumptions is not None)
