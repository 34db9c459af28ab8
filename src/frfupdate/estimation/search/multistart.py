"""The default search: multistart Levenberg-Marquardt, with continuation from smoothed to exact residuals."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from frfupdate.core.notes import Progress, silent
from frfupdate.core.seeds import stream
from frfupdate.estimation.search import noise
from frfupdate.estimation.search.correlated_noise import FLOOR_DB
from frfupdate.estimation.search.descent import descend
from frfupdate.estimation.search.objective import Objective
from frfupdate.estimation.search.problem import Priors, Problem
from frfupdate.experiment.errors import MeasurementErrors
from frfupdate.models.eigenproblem import UnsolvableError

BLURS = (0.3, 0.1, 0.03)  # the spacing of the windows, as shares of the frequency
SAME_VALLEY = 0.1  # in scaled parameters, so 5 % of the range
FEWEST_STARTS = 4
MOST_STARTS = 24

# The share of the cost at which a descent stops: on the way, at a start's end, and at the estimate.
_ROUGH = 1e-2
_FINE = 1e-5
_FINAL = 1e-9
_PAIRS_TOLERANCE = 1e-3
_PAIRS_PRIOR = 1.0  # a standard deviation in scaled parameters
# By how much a start's cost may exceed the lowest and still count as the same fit.
_SAME_BASIN_ALLOWANCE = 1.1  # in the same basin, where a notch narrower than the lines makes the cost rough
_ROUNDING_ALLOWANCE = 1.0001  # elsewhere
_NOISE_ALLOWANCE = 4  # variances, so two standard deviations
_FAR_BEHIND = 2  # times the lowest cost: such a start is not converged further
_ONLY_NOISE = 0.2  # the correlation of neighbouring errors below which nothing else is left
# How far towards a random point the second start lies, and the later ones.
_SECOND_REACH = 0.3
_LATER_REACH = 0.9
_SAME_END = 0.005  # in scaled parameters: within the reach of one step of the descent
_NEARBY = 0.2  # in scaled parameters
_CLEARLY_LOWER = 0.99

Descent = Callable[[Objective, np.ndarray, float], tuple[np.ndarray, float]]


class Hint(NamedTuple):
    """A starting point, and where it came from."""

    origin: str
    point: np.ndarray


class Start(NamedTuple):
    """Where one start of the search ended."""

    origin: str
    point: np.ndarray
    cost: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """The best scaled parameters found, and where each start ended."""

    point: np.ndarray
    starts: tuple[Start, ...]
    variance: float  # see noise.variance
    unresolved: tuple[np.ndarray, ...] = ()  # points that a solver's runs could not tell from the estimate
    errors: tuple[MeasurementErrors, ...] = ()  # of each test, if the point was fitted with estimates of them

    @property
    def best_start(self) -> Start:
        """The start of least cost."""
        return _lowest(self.starts)

    def agrees(self, start: Start) -> bool:
        """Whether a start ended as low as the best, to within what the data can tell apart."""
        best = self.best_start
        same_basin = np.abs(start.point - best.point).max() < SAME_VALLEY
        allowance = _SAME_BASIN_ALLOWANCE if same_basin else _ROUNDING_ALLOWANCE
        return bool(start.cost <= best.cost * allowance + _NOISE_ALLOWANCE * self.variance)

    @property
    def agreeing_starts(self) -> int:
        return sum(map(self.agrees, self.starts))


def search(
    problem: Problem,
    seed: int = 0,
    starts: int | None = None,
    hints: Sequence[tuple[str, np.ndarray]] = (),
    progress: Progress = silent,
    descent: Descent = descend,
) -> Estimate:
    """Minimize from each given starting point, then from `starts` more: the initial values and random points.

    If `starts` is None, also start from a fit of the identified modes, and add starts until enough agree.
    """
    thinned = problem.thinned()
    estimate = _explore(thinned, seed, starts, hints, progress, descent)
    if thinned is not problem:
        progress("all channels")
        estimate = _estimate(problem, _moved_to(problem, estimate.starts, descent))
    return polish(problem, estimate, descent)


def _explore(
    problem: Problem,
    seed: int,
    starts: int | None,
    hints: Sequence[tuple[str, np.ndarray]],
    progress: Progress,
    descent: Descent,
) -> Estimate:
    variance = noise.variance_before_fit(problem)
    blurred = [Objective(problem, blur, variance) for blur in BLURS]
    unsmoothed = Objective(problem, 0.0, variance)
    hints = [*hints, *from_pairs(problem, descent)] if starts is None else hints
    ends = [Start(origin, *descent(unsmoothed, point, _FINE)) for origin, point in hints]
    for number, (origin, point) in enumerate(_starting_points(problem, seed, starts or MOST_STARTS), 1):
        progress(f"start {number}")
        # The widest smoothing leads all starts to one point, so only every other start uses it.
        stages = blurred if number % 2 else blurred[1:]
        try:
            ends.append(Start(origin, *_continuation(stages, unsmoothed, point, ends, descent)))
        except UnsolvableError:
            # Bounds may hold values that make no structure; only the user's own start must be sound.
            if number == 1:
                raise
            continue
        if starts is None and number >= FEWEST_STARTS and _enough_agree(problem, ends):
            break
    estimate = _estimate(problem, ends)
    exact = estimate.variance <= FLOOR_DB**2
    if starts is None and not exact and noise.is_correlated(problem.at(estimate.point)):
        progress("starts near the best")
        estimate = _estimate(
            problem, ends + _lower_nearby(blurred[-1], unsmoothed, _lowest(ends), seed, descent)
        )
    return estimate


def _moved_to(problem: Problem, ends: Sequence[Start], descent: Descent) -> list[Start]:
    """Ends that were found on some of the channels, at the minima of all. Those that coincide move once."""
    objective = Objective(problem, 0.0, noise.variance_before_fit(problem))
    moved: list[Start] = []
    for end in ends:
        twins = (
            new
            for old, new in zip(ends, moved, strict=False)
            if np.abs(old.point - end.point).max() < _SAME_END
        )
        if twin := next(twins, None):
            moved.append(twin._replace(origin=end.origin))
        elif end.cost < _FAR_BEHIND * _lowest(ends).cost:
            moved.append(Start(end.origin, *descent(objective, end.point, _FINE)))
        else:
            moved.append(end._replace(cost=objective.cost_at(end.point)))
    return moved


def polish(problem: Problem, estimate: Estimate, descent: Descent = descend) -> Estimate:
    """Converge to the final tolerance, with the priors weighted by the estimated residual variance."""
    point, _ = descent(Objective(problem, 0.0, estimate.variance), estimate.point, _FINAL)
    return Estimate(point, estimate.starts, noise.variance(problem.at(point)))


def from_pairs(problem: Problem, descent: Descent = descend) -> list[Hint]:
    """A starting point from a fit of the paired modes alone, which works far from the minimum too."""
    if all(test.mode_sets == test.given_modes for test in problem.tests):
        return []
    tests = tuple(replace(test, blocks=(), given_modes=test.mode_sets) for test in problem.tests)
    initial = problem.space.to_point(problem.space.initial)
    if any(response.normal_modes(()) is None for response in problem.at(initial).responses):
        return []
    # Modes do not fix a common factor on stiffness and mass; the weak prior keeps it in place.
    held = Priors(initial, np.full(len(initial), _PAIRS_PRIOR**-2))
    point, _ = descent(Objective(replace(problem, tests=tests, priors=held)), initial, _PAIRS_TOLERANCE)
    return [Hint("mode pairs", point)]


def _starting_points(problem: Problem, seed: int, count: int) -> Iterator[Hint]:
    initial = problem.space.to_point(problem.space.initial)
    yield Hint("initial", initial)
    for number in range(1, count):
        anywhere = stream(seed, "start", number).uniform(-1, 1, len(initial))
        reach = _SECOND_REACH if number == 1 else _LATER_REACH
        yield Hint("random", initial + reach * (anywhere - initial))


def _continuation(
    stages: Sequence[Objective],
    unsmoothed: Objective,
    point: np.ndarray,
    ends: Sequence[Start],
    descent: Descent,
) -> tuple[np.ndarray, float]:
    for objective in stages:
        point, _ = descent(objective, point, _ROUGH)
    point, cost = descent(unsmoothed, point, _ROUGH)
    if all(cost < _FAR_BEHIND * end.cost for end in ends):
        return descent(unsmoothed, point, _FINE)
    return point, cost


def _lowest(ends: Sequence[Start]) -> Start:
    return min(ends, key=lambda end: end.cost)


def _estimate(problem: Problem, ends: Sequence[Start]) -> Estimate:
    point = _lowest(ends).point
    return Estimate(point, tuple(ends), noise.variance(problem.at(point)))


def _enough_agree(problem: Problem, ends: Sequence[Start]) -> bool:
    """Whether two starts agree, or four if the residual is correlated, as that of a false minimum is."""
    point = _lowest(ends).point
    trial = problem.at(point)
    needed = 2 if noise.lag_one(trial) < _ONLY_NOISE else 4
    return Estimate(point, tuple(ends), noise.variance(trial)).agreeing_starts >= needed


def _lower_nearby(
    blurred: Objective, unsmoothed: Objective, best: Start, seed: int, descent: Descent
) -> list[Start]:
    """Restart around the best point, since smoothing can lead all starts to one nearby local minimum.

    Only starts that end lower are kept: a return to the best point says nothing about distant minima.
    """
    steps = stream(seed, "nearby").uniform(-_NEARBY, _NEARBY, (2, len(best.point)))
    lower = []
    for step in *steps, *-steps:
        with suppress(UnsolvableError):
            point, _ = descent(blurred, np.clip(best.point + step, -1, 1), _ROUGH)
            point, cost = descent(unsmoothed, point, _ROUGH)
            if cost < _CLEARLY_LOWER * best.cost:
                lower.append(Start("nearby", *descent(unsmoothed, point, _FINE)))
    return lower
