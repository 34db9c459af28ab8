"""Each parameter's 95 % interval and status, and the combinations that the data cannot separate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.estimation.search.covariance import IGNORANCE
from frfupdate.estimation.search.multistart import SAME_VALLEY, Estimate
from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.estimation.statistics.joint_estimate import LEVEL, JointEstimate
from frfupdate.estimation.statistics.mixed_model.conditional import Conditional
from frfupdate.estimation.statistics.mixed_model.linear_algebra import invert

UNIDENTIFIABLE = "unidentifiable"
AT_BOUND = "at_bound"
COVERAGE = float(ndtri((1 + LEVEL) / 2))  # standard deviations in half an interval

# A scaled half-width: an interval over half the range between the bounds leaves a parameter undetermined.
VAGUE = 0.5
# A relative half-width below which an interval is still of use, if only measurement errors make it that wide.
_USEFUL = 0.15
_SEPARATE = 4  # standard deviations between two distinct minima
_ON_BOUND = 1 - 1e-6
# Data that ask for a value further beyond a bound than both of these contradict it.
_BEYOND_BOUND_STDS = 3
_BEYOND_BOUND = 0.02  # in scaled parameters
# The correlation from which another parameter is named as hiding a vague one: if it is vague too, or not.
_VAGUE_PARTNER = 0.3
_SHARP_PARTNER = 0.9
_LISTED_PARTNERS = 5
_JUDGED_MODES = 100  # in telling damping from the other parameters

_UNRESOLVED = "The solver's runs leave it open across half its range."
_CUT_OFF = "A bound cuts off its interval, so the data do not rule out values beyond it."
_FILLS_BOUNDS = (
    "The errors of the test leave it open from bound to bound. The budget says what would narrow it."
)


@dataclass(frozen=True, eq=False)
class Intervals:
    """By parameter, in SI units."""

    low: np.ndarray
    high: np.ndarray
    status: list[str]
    correlation: np.ndarray
    findings: list[Finding]
    # Half-widths over `COVERAGE`, in scaled parameters: of the posterior, and of the other points that fit.
    deviation: np.ndarray | float = 0.0
    disagreement: np.ndarray | float = 0.0


def fitting_points(estimate: Estimate) -> list[np.ndarray]:
    """The estimate, then the other starts' minima that fit as well, then what a solver's runs leave open."""
    # The starts knew nothing of the test's errors, which have moved the estimate away from the best of them.
    moved = estimate.point - estimate.best_start.point if estimate.errors else 0.0
    rivals = [np.clip(start.point + moved, -1, 1) for start in estimate.starts if estimate.agrees(start)]
    return [estimate.point, *rivals, *estimate.unresolved]


def intervals(found: JointEstimate, estimate: Estimate, later: Collection[str] = ()) -> Intervals:
    """The posterior's central intervals, extended to any other points that fit as well.

    `later` names the parameters that belong to a later configuration alone.
    """
    trial = found.trial
    problem = trial.problem
    space = problem.space
    point = estimate.point
    ends = _within_priors(found, found.posterior.interval(np.eye(len(point)), LEVEL))
    deviation = (ends[1] - ends[0]) / (2 * COVERAGE)
    from_data = covariance_from_data(found.best)
    vague = is_vague(trial, np.sqrt(from_data.diagonal()))

    # A start that fits equally well elsewhere, such as at a mirror image, is a solution too.
    rivals = np.array(fitting_points(replace(estimate, unresolved=())))
    ambiguous = ~vague & (_furthest(point, rivals) > np.maximum(_SEPARATE * deviation, SAME_VALLEY))
    around_rivals = [rivals + side * ambiguous * COVERAGE * deviation for side in (-1, 1)]
    to_unresolved = _furthest(point, estimate.unresolved)
    others = np.vstack([*around_rivals, point - to_unresolved, point + to_unresolved])

    # A window adds to damping, whatever the scale of its parameter.
    is_damping = _only_damps(trial)
    linear = np.clip(trial.values + ends * space.slope(trial.values), *space.bounds)
    reached = np.where(is_damping, linear, space.to_values(np.clip(found.equations.point + ends, -1, 1)))
    # Where the weak prior alone holds a parameter, it must not narrow the interval.
    stated = covariance_from_data(found.best, problem.prior_precision)
    open_ends = [point + side * vague * COVERAGE * np.sqrt(stated.diagonal()) for side in (-1, 1)]
    reached = np.vstack([reached, space.to_values(np.vstack([others, *open_ends]).clip(-1, 1))])
    low, high = reached.min(axis=0), reached.max(axis=0)
    cut_ends = np.count_nonzero(np.abs(space.to_point(np.array([low, high]))) > _ON_BOUND, axis=0)
    beyond = np.isclose(np.abs(found.point), 1) * (found.unbounded_point * np.sign(found.point) - 1)
    is_beyond_bound = beyond > np.maximum(_BEYOND_BOUND_STDS * deviation, _BEYOND_BOUND)

    findings = []
    status = []
    for column, name in enumerate(space.names):
        kind = UNIDENTIFIABLE
        # Undetermined damping, or a later state that is, leaves the other parameters as good as they are.
        severity = Severity.CAUTION if is_damping[column] or name in later else Severity.UNSUPPORTED
        if vague[column]:
            message = _confounding_message(problem, from_data, vague, column)
        elif ambiguous[column]:
            message = _alternatives_message(space.to_values(rivals)[:, column])
        elif to_unresolved[column] > VAGUE:
            message = _UNRESOLVED
        elif is_beyond_bound[column]:
            kind = AT_BOUND
            message = _bound_message(found.point[column])
        elif cut_ends[column]:
            kind = AT_BOUND
            severity = Severity.NOTE if cut_ends[column] == 1 else Severity.CAUTION
            message = _CUT_OFF if cut_ends[column] == 1 else _FILLS_BOUNDS
        else:
            status.append("identified")
            continue
        status.append(kind)
        findings.append(Finding(Code(kind, severity), name, message))
    findings.sort(key=lambda finding: finding.code.name == AT_BOUND)
    correlation = _correlation(found.posterior.covariance).clip(-1, 1)
    return Intervals(low, high, status, correlation, findings, deviation, _furthest(point, others) / COVERAGE)


def covariance_from_data(conditional: Conditional, prior_precision: np.ndarray | float = 0.0) -> np.ndarray:
    """That of the scaled parameters with no prior but this."""
    information = conditional.information
    return invert(information + np.diag(prior_precision + np.full(len(information), IGNORANCE)))


def _within_priors(found: JointEstimate, ends: np.ndarray) -> np.ndarray:
    """Those (2, p) steps, drawn in where absorbed errors have made them wider than a stated prior."""
    widths = (ends[1] - ends[0]) * np.sqrt(found.trial.problem.prior_precision) / (2 * COVERAGE)
    return found.step + (ends - found.step) / np.maximum(widths, 1.0)


def is_vague(trial: Trial, deviation: np.ndarray) -> np.ndarray:
    """Which parameters would be left undetermined by those standard deviations in scaled parameters."""
    width = COVERAGE * deviation
    is_useful = width * trial.problem.space.slope(trial.values) < _USEFUL * np.abs(trial.values)
    return (width > VAGUE) & ~is_useful


def _only_damps(trial: Trial) -> np.ndarray:
    """Which parameters change the modes' damping, and not their frequencies."""
    response = trial.responses[0]
    modes = response.normal_modes(())
    if modes is None:
        return np.zeros(len(trial.values), bool)
    first = modes.rigid_modes
    chosen = np.eye(len(modes.natural_hz))[:, first : first + min(len(response.natural_hz), _JUDGED_MODES)]
    derivatives = response.mode_derivatives((), chosen)
    return np.logical_and(derivatives.damping.any(axis=0), ~derivatives.log_hz.any(axis=0))


def _furthest(point: np.ndarray, others: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    return np.abs(np.array([point, *others]) - point).max(axis=0)


def _correlation(covariance: np.ndarray) -> np.ndarray:
    deviation = np.sqrt(covariance.diagonal())
    return covariance / np.outer(deviation, deviation)


def _alternatives_message(values: np.ndarray) -> str:
    return (
        f"Separate answers fit equally well, from {values.min():.4g} to {values.max():.4g}. "
        "Add a sensor that tells them apart."
    )


def _bound_message(coordinate: float) -> str:
    side = "upper" if coordinate > 0 else "lower"
    return (
        f"The data ask for a value beyond its {side} bound. Widen that if physical, or look for another "
        "error."
    )


def _confounding_message(problem: Problem, covariance: np.ndarray, vague: np.ndarray, column: int) -> str:
    """The message that names the parameters correlated with an undetermined one, and a remedy."""
    correlation = covariance[column] / np.sqrt(covariance[column, column] * covariance.diagonal())
    named = np.abs(correlation) > np.where(vague, _VAGUE_PARTNER, _SHARP_PARTNER)
    strongest_first = np.argsort(-np.abs(correlation), kind="stable")
    partners = [other for other in strongest_first if named[other] and other != column]
    if partners:
        changes = [
            f"{'raising' if correlation[other] > 0 else 'lowering'} {problem.space.names[other]}"
            for other in partners[:_LISTED_PARTNERS]
        ]
        if len(partners) > _LISTED_PARTNERS:
            changes.append(f"changing {len(partners) - _LISTED_PARTNERS} more")
        message = f"Raising it while {' and '.join(changes)} changes too little to be told from the errors."
        remedy = "Hold one of them with `fixed: true`, give one a prior, or add channels."
    else:
        message = "Within its bounds it changes what was measured too little to be told from the errors."
        remedy = "Hold it with `fixed: true`, widen its bounds or the band, or measure nearer to it."
    if problem.prior_precision[[column, *partners]].any():
        remedy = "Its value rests on the priors."
    return f"{message} {remedy}"
