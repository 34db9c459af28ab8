"""Joins the resonances of several setups into modes, through the channels that the setups share.

The frequency of mode r in setup s is taken as ln f_sr = ln f_r + d_s + e_sr. The drift d_s, as of
temperature, is common to all modes, and its mean over the setups is zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from frfupdate.modal.ambient.search import Resonance
from frfupdate.modal.ambient.shapes import Shape

# How far one mode's frequency may differ between two setups: in all, and beyond their common drift.
_MOST_DRIFT = 0.05
_USUAL_DRIFT = 0.015
_OWN_DRIFT = 0.005
_USUAL_TURN = 0.03  # 1 - MAC of one mode's shapes in two setups, beyond their noise
_DAMPING_SCATTER = 0.4  # of the logarithm
_NO_MATCH = 25.0  # the sum of squares from which two resonances are different modes


@dataclass(frozen=True, eq=False)
class Track:
    """One mode through the setups."""

    members: dict[int, Resonance]  # by setup
    drifts: np.ndarray  # d_s

    @cached_property
    def frequency(self) -> tuple[float, float]:
        """In Hz, and its relative standard deviation without that of the common drift."""
        logs = np.array([np.log(each.hz) - self.drifts[setup] for setup, each in self.members.items()])
        mean, std = _pooled(logs, np.array([each.hz_std / each.hz for each in self.members.values()]))
        return float(np.exp(mean)), std

    @property
    def hz(self) -> float:
        return self.frequency[0]

    @cached_property
    def damping(self) -> tuple[float, float]:
        """The ratio, and its standard deviation."""
        ratios, stds = np.array([(each.damping, each.damping_std) for each in self.members.values()]).T
        mean, std = _pooled(np.log(ratios), stds / ratios)
        return float(np.exp(mean)), float(np.exp(mean) * std)

    @cached_property
    def shape(self) -> Shape:
        """Each setup is joined to those before it, the surest first."""
        waiting = sorted(self.members.values(), key=lambda each: -each.evidence)
        joined = waiting.pop(0).shape
        while linked := [
            at for at, each in enumerate(waiting) if np.isin(each.shape.rows, joined.rows).any()
        ]:
            joined = joined.joined(waiting.pop(linked[0]).shape)
        return joined


def join(setups: Sequence[Sequence[Resonance]]) -> tuple[list[Track], np.ndarray]:
    """The tracks, ascending, and each setup's drift. The setups with the most resonances are taken first."""
    drifts = np.zeros(len(setups))
    tracks: list[Track] = []
    for setup in sorted(range(len(setups)), key=lambda each: -len(setups[each])):
        own = setups[setup]
        pairs = _assigned(tracks, own, 0.0, _USUAL_DRIFT)
        if pairs:
            shifts = [np.log(own[column].hz / tracks[row].hz) for row, column in pairs.items()]
            pairs = _assigned(tracks, own, float(np.median(shifts)), _OWN_DRIFT)
        drifts[setup] = _drift([(tracks[row], own[column]) for row, column in pairs.items()])
        tracks = [
            Track(track.members | {setup: own[pairs[row]]}, drifts) if row in pairs else track
            for row, track in enumerate(tracks)
        ]
        tracks += [Track({setup: each}, drifts) for at, each in enumerate(own) if at not in pairs.values()]
    drifts = drifts - drifts.mean()
    return sorted((Track(track.members, drifts) for track in tracks), key=lambda track: track.hz), drifts


def _drift(pairs: Sequence[tuple[Track, Resonance]]) -> float:
    if not pairs:
        return 0.0
    shifts = np.array([np.log(own.hz / track.hz) for track, own in pairs])
    return _pooled(
        shifts, np.array([np.hypot(own.hz_std / own.hz, track.frequency[1]) for track, own in pairs])
    )[0]


def _assigned(
    tracks: Sequence[Track], own: Sequence[Resonance], drift: float, spread: float
) -> dict[int, int]:
    """For each track that has one, the position of its resonance."""
    costs = np.array([[_distance(track, each, drift, spread) for each in own] for track in tracks])
    costs = np.minimum(costs.reshape(len(tracks), len(own)), _NO_MATCH)
    rows, columns = linear_sum_assignment(costs)
    return {row: column for row, column in zip(rows, columns, strict=True) if costs[row, column] < _NO_MATCH}


def _distance(track: Track, own: Resonance, drift: float, spread: float) -> float:
    """A sum of squares, of frequency, shape and damping. The last two have heavy tails."""
    shift = np.log(own.hz / track.hz)
    ratio, ratio_std = track.damping
    if abs(shift) > _MOST_DRIFT + ratio:
        return np.inf
    squares = (shift - drift) ** 2 / (spread**2 + track.frequency[1] ** 2 + (own.hz_std / own.hz) ** 2)
    scatter = _DAMPING_SCATTER**2 + (ratio_std / ratio) ** 2 + (own.damping_std / own.damping) ** 2
    squares += 3 * np.log1p(np.log(own.damping / ratio) ** 2 / scatter / 2)
    turn, noise = track.shape.turn_from(own.shape)
    return float(squares + 5 * np.log1p(turn / (_USUAL_TURN + noise)))


def _pooled(values: np.ndarray, stds: np.ndarray) -> tuple[float, float]:
    """The mean and its standard deviation. The variance between the values is found from their moments."""
    weights = 1 / (stds**2 + 1e-16)
    if len(values) > 1:
        excess = weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1)
        between = max(excess, 0) / (weights.sum() - weights @ weights / weights.sum() + 1e-300)
        weights = 1 / (1 / weights + between)
    return float(np.average(values, weights=weights)), float(weights.sum() ** -0.5)
