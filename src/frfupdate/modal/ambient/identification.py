"""The modes of an ambient test, from the spectra of its setups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.frf import Dof
from frfupdate.core.modes import Deviations, ModeSet
from frfupdate.errors import InputError
from frfupdate.formats.common.text import some
from frfupdate.modal import choices, significance
from frfupdate.modal.ambient.joining import Track, join
from frfupdate.modal.ambient.search import Resonance, find_resonances
from frfupdate.modal.ambient.spectrum import Spectrum, singular_values
from frfupdate.modal.identification import LeftOut
from frfupdate.modal.screening import Reason

# A lower peak over its background is taken for a hump in the excitation's spectrum, which no record's length
# can tell from a mode.
_LEAST_HEIGHT = 3.0
_CHANCE_EVIDENCE = 3.0  # about what the best place and width nearby gain in a setup without the mode
_SAME_HARMONIC = 0.01  # the share by which a machine's speed may differ between setups


class Setup(NamedTuple):
    """What one record shows."""

    dofs: tuple[Dof, ...]  # unsigned, for the rows of its shapes
    resonances: list[Resonance]
    seconds: float
    hz: np.ndarray
    singular_values: np.ndarray
    silent: tuple[Dof, ...]  # those left out, since they show none of its modes

    @classmethod
    def of(
        cls, spectrum: Spectrum, dofs: Sequence[Dof], band: tuple[float, float], add: Sequence[float] = ()
    ) -> "Setup":
        """`dofs` are those of the spectrum's channels, whose signs it has taken up."""
        resonances = find_resonances(spectrum, band, add)
        live = _live_channels(resonances, len(dofs))
        return cls(
            tuple(compress(dofs, live)),
            [each._replace(shape=each.shape.where(live)) for each in resonances],
            spectrum.seconds,
            *singular_values(spectrum, band),
            tuple(compress(dofs, ~live)),
        )


def _live_channels(resonances: Sequence[Resonance], count: int) -> np.ndarray:
    """A sensor that is unplugged gives noise, which would pass for a node of every mode."""
    clear = [each for each in resonances if each.evidence >= significance.RARITY and not each.is_harmonic]
    if len(clear) < 2:
        return np.ones(count, bool)
    ratios = np.array([each.signal_ratios for each in clear])
    live = ratios.sum(axis=0) > significance.chance_level(len(clear), choices.RARITY)
    return live | ~live.any()


@dataclass(frozen=True, eq=False)
class AmbientModes:
    """Each shape's largest entry is 1. It is NaN at the DOFs of a setup that does not show the mode."""

    modes: ModeSet  # with its deviations
    added: np.ndarray  # whether each mode was asked for
    complexity: np.ndarray  # the share of each complex shape that the real one lacks
    seconds: np.ndarray  # the mean length of the records that show each mode
    left_out: tuple[LeftOut, ...]  # ascending
    drifts: np.ndarray  # of each setup's frequencies from their mean, relative
    hz: np.ndarray
    singular_values: np.ndarray  # (3, frequency): the mean over the setups

    @property
    def spectra(self) -> pd.DataFrame:
        """The singular values as a table."""
        columns = {f"singular_{number}": row for number, row in enumerate(self.singular_values, 1)}
        return pd.DataFrame({"frequency_hz": self.hz, **columns})


def identify_ambient(
    setups: Sequence[Setup], add: Sequence[float] = (), drop: Sequence[float] = ()
) -> AmbientModes:
    """A mode is taken near each frequency to `add`, and the one nearest to each to `drop` is left out."""
    dofs = tuple(sorted({dof for setup in setups for dof in setup.dofs}))
    found = [[_at_all_dofs(each, setup.dofs, dofs) for each in setup.resonances] for setup in setups]
    tracks, harmonics, drifts = _tracks(found, [])
    outvoted = [track for track in tracks if _is_outvoted(track, harmonics, 0)]
    outvoted += [track for track in harmonics if _is_outvoted(track, tracks, 1)]
    if outvoted:
        tracks, harmonics, drifts = _tracks(found, outvoted)
    left_out: dict[Track, Reason] = {track: "faint" for track in tracks if not _is_clear(track, len(setups))}
    for track in harmonics:
        left_out[track] = "harmonic"
    tracks = sorted(tracks + harmonics, key=lambda track: track.hz)
    added = _named("add", add, tracks)
    left_out = {track: why for track, why in left_out.items() if track not in added}
    for track in _named("drop", drop, [track for track in tracks if track not in left_out]):
        if track in added:
            raise InputError(
                f"identification: `add` and `drop` both name the mode near {track.hz:.5g} Hz; remove one"
            )
        left_out[track] = "dropped"
    modes = [track for track in tracks if track not in left_out]
    return AmbientModes(
        _mode_set(modes, dofs, drifts),
        np.array([track in added for track in modes], bool),
        np.array([np.median([each.complexity for each in track.members.values()]) for track in modes]),
        np.array([np.mean([setups[number].seconds for number in track.members]) for track in modes]),
        tuple(LeftOut(track.hz, left_out[track]) for track in tracks if track in left_out),
        drifts,
        *_mean_singular_values(setups),
    )


def _at_all_dofs(resonance: Resonance, own: Sequence[Dof], dofs: Sequence[Dof]) -> Resonance:
    rows = np.array([dofs.index(dof) for dof in own])
    return resonance._replace(shape=resonance.shape._replace(rows=rows))


def _tracks(
    found: Sequence[Sequence[Resonance]], outvoted: Sequence[Track]
) -> tuple[list[Track], list[Track], np.ndarray]:
    """The possible modes, the harmonics, and the drifts. The members of `outvoted` tracks change sides."""
    changed = {(setup, each.hz) for track in outvoted for setup, each in track.members.items()}

    def side(harmonic: bool) -> list[list[Resonance]]:
        return [
            [each for each in own if (each.is_harmonic != ((setup, each.hz) in changed)) == harmonic]
            for setup, own in enumerate(found)
        ]

    tracks, drifts = join(side(False))
    return tracks, join(side(True))[0], drifts


def _is_clear(track: Track, setups: int) -> bool:
    members = track.members.values()
    needed = significance.RARITY + _CHANCE_EVIDENCE * (setups - 1)
    return sum(each.evidence for each in members) >= needed and any(
        each.height >= _LEAST_HEIGHT for each in members
    )


def _is_outvoted(track: Track, rivals: Iterable[Track], margin: int) -> bool:
    """Whether the other setups judge the same peak otherwise: as a harmonic, or as none."""
    return any(
        abs(rival.hz / track.hz - 1) < _SAME_HARMONIC
        and max(track.damping[0], rival.damping[0]) < _SAME_HARMONIC / 2
        and not rival.members.keys() & track.members.keys()
        and len(rival.members) >= len(track.members) + margin
        for rival in rivals
    )


def _named(key: str, frequencies: Sequence[float], tracks: Sequence[Track]) -> list[Track]:
    """Each frequency names the nearest that no other has named, within 1 % or its half-width."""
    named: list[Track] = []
    for hz in frequencies:
        near = [
            track
            for track in tracks
            if track not in named and abs(track.hz / hz - 1) <= max(choices.REACH, track.damping[0])
        ]
        if not near:
            peaks = some([f"{track.hz:.5g}" for track in tracks])
            raise InputError(
                f"identification.{key}: the ambient records show no further resonance near {hz:g} Hz; "
                + (f"there are peaks at {peaks} Hz" if peaks else "they show none in the band")
            )
        named.append(min(near, key=lambda track: abs(track.hz - hz)))
    return named


def _mode_set(modes: Sequence[Track], dofs: tuple[Dof, ...], drifts: np.ndarray) -> ModeSet:
    natural_hz, own_std = np.reshape([track.frequency for track in modes], (-1, 2)).T
    damping, damping_std = np.reshape([track.damping for track in modes], (-1, 2)).T
    rows = np.unique([row for track in modes for row in track.shape.rows]).astype(int)
    shapes = np.empty((len(rows), len(modes)))
    covariances = np.empty((len(modes), len(rows), len(rows)))
    for mode, track in enumerate(modes):
        shapes[:, mode], covariances[mode] = track.shape.at(rows)
    common = float(np.std(drifts, ddof=1) / np.sqrt(len(drifts))) if len(drifts) > 1 else 0.0
    deviations = Deviations(own_std, common, damping_std, covariances)
    return ModeSet(natural_hz, tuple(dofs[row] for row in rows), shapes, damping, False, (), deviations)


def _mean_singular_values(setups: Sequence[Setup]) -> tuple[np.ndarray, np.ndarray]:
    hz = max((setup.hz for setup in setups), key=len)
    values = np.array(
        [[np.interp(hz, setup.hz, row, np.nan, np.nan) for row in setup.singular_values] for setup in setups]
    )
    counts = np.isfinite(values).sum(axis=0)
    return hz, np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
