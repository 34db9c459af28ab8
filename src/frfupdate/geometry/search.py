"""The pose that puts a test's points on a body best, and the others that do about as well."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from frfupdate.geometry.field import Field
from frfupdate.geometry.fit import NEAR, Fit
from frfupdate.geometry.poses import best_fit, moved, spread_out
from frfupdate.geometry.starts import starts

_STARTS = 900
_ROUGH_POINTS = 20
_ROUGH_STEPS = 10
_FINALISTS = 24
_FINE_POINTS = 60
_FINE_STEPS = 12
_SHAKEN = 4  # of the best finalists
_PUSH = 2.5  # times the allowed play, so that too much shows even if it is all to one side
_RIVAL_COST = 12.0  # a pose that costs this much more is 400 times less likely
_PLAY_COST = 4.0  # two standard deviations
_LEAST_GAIN = 1e-3  # of a score from 0 to 1, such as a MAC, which noise moves by as much
_SAME_SIZES = 0.05  # poses that differ by less than this share of the body's size, and the scatter, are one


class Found(NamedTuple):
    """The outcome of a search."""

    pose: np.ndarray
    far: int  # points that do not lie on the body
    play: float  # how far it could move and fit as well
    rivals: np.ndarray  # poses quite unlike it that fit about as well, the best first


def allowed_play(fit: Fit) -> float:
    """How far apart two poses may be and still count as one."""
    return _SAME_SIZES * fit.body.size + NEAR * fit.scatter


def search(fit: Fit, field: Field) -> Found:
    """Search among all proper rigid motions, first roughly and with few points, then exactly."""
    same = allowed_play(fit)
    rough = replace(_thinned(fit, _ROUGH_POINTS), scatter=max(fit.scatter, field.cell / 2))
    poses, _ = rough.descend(starts(fit, field, _STARTS), _ROUGH_STEPS, field)
    fine = _thinned(fit, _FINE_POINTS)
    poses, costs = replace(fine, scatter=rough.scatter).descend(poses, 0, field)
    poses, _ = fine.descend(poses[_distinct(fit, poses, costs, _FINALISTS, same)], _FINE_STEPS)
    costs = fit.costs(poses)

    # Points may have settled on the wrong face of a thin wall, which would hide a rival. So the best of the
    # unlike poses are shaken, and then the best of all, which differ by their faces.
    for least in same, 2 * fit.scatter:
        leaders = _distinct(fit, poses, costs, _SHAKEN, least)
        leaders = leaders[costs[leaders] < _rival_limit(fit, poses[leaders[0]]) + 2 * len(fit.places)]
        shaken = np.concatenate([fine.pushed(pose, NEAR * fit.scatter) for pose in poses[leaders]])
        shaken, _ = fine.descend(shaken, _FINE_STEPS // 2)
        poses = np.concatenate([poses, shaken])
        costs = np.concatenate([costs, fit.costs(shaken)])

    order = np.argsort(costs, kind="stable")
    poses = poses[order]
    costs = costs[order]
    rivals = costs < _rival_limit(fit, poses[0])
    unlike = fit.apart(poses, poses[0]) > 2 * same
    pose, play = centred(fit, poses[rivals & ~unlike])
    return Found(pose, fit.far(pose), play, poses[rivals & unlike])


def refined(fit: Fit, pose: np.ndarray) -> np.ndarray:
    """The best pose near one that is about right."""
    return fit.descend(pose[None], _FINE_STEPS)[0][0]


def centred(fit: Fit, poses: np.ndarray) -> tuple[np.ndarray, float]:
    """The middle of the poses that fit as well as these, of which the first is best, and their reach from it.

    Points on an extrusion can slide along it until one of them meets an end, and those on a thin wall fit
    either of its faces.
    """
    fine = _thinned(fit, _FINE_POINTS)
    reached = [poses]
    for pose in poses[_distinct(fit, poses, np.arange(len(poses)), _SHAKEN, 2 * fit.scatter)]:
        reached.append(_as_good(fine, pose, _PUSH * allowed_play(fit), float(fine.costs(pose)) + _PLAY_COST))
    limits = np.concatenate(reached)
    placed = moved(limits, fit.marks)
    middle = best_fit(fit.marks, (placed.min(axis=0) + placed.max(axis=0)) / 2)
    if fit.far(middle) > fit.far(poses[0]):
        middle = poses[0]
    return middle, float(fit.apart(limits, middle).max())


def best_by(fit: Fit, found: Found, score: Callable[[np.ndarray], float]) -> tuple[np.ndarray, float]:
    """Of the poses that fit the body about equally, the one with the highest score, and that score.

    The best of the unlike ones is then moved within its play, by a pattern search with halving steps.
    """
    poses = np.concatenate([found.pose[None], found.rivals])
    poses = poses[_distinct(fit, poses, np.arange(len(poses)), _FINALISTS, allowed_play(fit))]
    scores = list(map(score, poses))
    best, highest = poses[np.argmax(scores)], max(scores)
    fine = _thinned(fit, _FINE_POINTS)
    enough = float(fine.costs(best)) + _PLAY_COST
    step = _PUSH * allowed_play(fit)
    while step > fit.scatter:
        moves = _as_good(fine, best, step, enough)
        moves = moves[fit.apart(moves, best) > step / 2]
        scores = list(map(score, moves))
        if max(scores, default=0) > highest + _LEAST_GAIN:
            best, highest = moves[np.argmax(scores)], max(scores)
        else:
            step /= 2
    return best, highest


def _as_good(fit: Fit, pose: np.ndarray, push: float, enough: float) -> np.ndarray:
    """Where a pose comes to rest when it is pushed each way, if it costs no more than `enough` there."""
    limits, costs = fit.descend(fit.pushed(pose, push), 2 * _FINE_STEPS, enough=enough)
    return limits[costs <= enough]


def _rival_limit(fit: Fit, best: np.ndarray) -> float:
    """The cost below which a pose rivals the best. The rougher the best one fits, the less it proves."""
    gaps = fit.gaps(best) / fit.scatter
    return float(fit.costs(best) + _RIVAL_COST + (gaps[gaps <= NEAR] ** 2).sum())


def _thinned(fit: Fit, count: int) -> Fit:
    return replace(fit, places=fit.places[spread_out(fit.places, count)])


def _distinct(fit: Fit, poses: np.ndarray, costs: np.ndarray, count: int, least: float) -> np.ndarray:
    """The rows of the best poses that are at least so far apart."""
    left = np.argsort(costs, kind="stable")
    chosen: list[int] = []
    while len(left) and len(chosen) < count:
        chosen.append(left[0])
        left = left[fit.apart(poses[left], poses[left[0]]) > least]
    return np.array(chosen)
