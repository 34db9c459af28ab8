"""Cuts a record of any length into decimated parts that fit into the memory, and fills its gaps."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frfupdate.errors import InputError
from frfupdate.experiment.record_faults import clipped_samples
from frfupdate.formats.common.recording import Recording, block_spans, jumps

# A part has up to one and a half times so many samples: in all, and in each channel.
PART_SAMPLES = 10_000_000
PART_LENGTH = 2**19
# The decimated rate is so many times the band's top. The filter passes 1.25 times the top, which the highest
# band's margin needs, and stops what would fold into that.
_OVERSAMPLING = 3.2
_TAPS_PER_FACTOR = 32
_KAISER_BETA = 10.0  # 100 dB
# A logger that loses data often repeats a value. No live sensor does for so many samples and seconds.
_FROZEN_SAMPLES = 32
_FROZEN_SECONDS = 0.25


class Part(NamedTuple):
    """A stretch of a record. Its gaps are bridged by straight lines."""

    blocks: list[np.ndarray]  # each (channel, sample)
    missing: list[np.ndarray]  # likewise: which were filled in
    clipped: list[np.ndarray]  # how many of each block's samples, in each channel

    @property
    def samples(self) -> int:
        return sum(block.shape[1] for block in self.blocks)


def decimation(rate: float, top_hz: float) -> int:
    """The factor by which a record can be decimated for that band."""
    return max(1, int(rate / (_OVERSAMPLING * top_hz)))


def parts_of(
    recordings: Iterable[Recording], positions: list[int], rate: float, factor: int
) -> Iterator[Part]:
    """Of the responses at those positions. A new part also starts where the time jumps back, or far ahead."""
    length = min(PART_LENGTH, PART_SAMPLES // len(positions))
    part = Part([], [], [])
    decimator = _Decimator(factor)
    offsets = None
    for samples in _stretches(recordings, positions, rate, length * factor):
        if samples is None:
            if part.blocks:
                yield part
            part, decimator = Part([], [], []), _Decimator(factor)
            continue
        missing = ~(np.abs(samples) < np.finfo(np.float32).max) | _frozen(samples, rate)
        clipped = [clipped_samples(row[~gaps]) for row, gaps in zip(samples, missing, strict=True)]
        _bridge(samples, missing, decimator.last)
        if offsets is None:
            offsets = samples[:, :1].copy()  # which single precision would lose digits to
        samples, missing = decimator(samples, missing)
        part.blocks.append((samples - offsets).astype(np.float32))
        part.missing.append(missing)
        part.clipped.append(np.array(clipped) / factor)
        if part.samples >= 1.5 * length:
            count = int(np.searchsorted(np.cumsum([block.shape[1] for block in part.blocks]), length)) + 1
            whole, part = Part(*(each[:count] for each in part)), Part(*(each[count:] for each in part))
            yield whole
            del whole
    if part.blocks:
        yield part


def _stretches(
    recordings: Iterable[Recording], positions: list[int], rate: float, part_length: int
) -> Iterator[np.ndarray | None]:
    """(channel, sample) blocks in order, with NaN where the times skip some. None is a break."""
    next_time = None
    so_far = 0
    names = None
    for recording in recordings:
        names = names or [signal.name for signal in recording.responses]
        lengths = {len(signal.values) for signal in recording.responses}
        if names != [signal.name for signal in recording.responses] or len(lengths) > 1:
            raise InputError(
                f"{recording.path}: its channels change, or differ in length; export one file for each setup"
            )
        (count,) = lengths
        seconds = recording.seconds
        if seconds is None and recording.start is not None:
            seconds = recording.start + np.arange(count) / rate
        # Blocks that are short beside a part give parts of nearly the right length.
        cuts = {end for _, end in block_spans(count, len(positions))} | set(range(0, count, part_length // 4))
        for start, end in pairwise(sorted(cuts | set(() if seconds is None else jumps(seconds, rate)))):
            skipped = 0
            if seconds is not None:
                if next_time is not None and len(
                    jumps(np.array([next_time - 1 / rate, seconds[start]]), rate)
                ):
                    skipped = round((seconds[start] - next_time) * rate)
                next_time = seconds[end - 1] + 1 / rate
            if not 0 <= skipped <= min(so_far, part_length) / 4:
                yield None
                skipped = so_far = 0
            samples = np.full((len(positions), skipped + end - start), np.nan)
            for row, position in enumerate(positions):
                samples[row, skipped:] = recording.responses[position].values[start:end]
            so_far += samples.shape[1]
            yield samples


def _frozen(samples: np.ndarray, rate: float) -> np.ndarray:
    """Where a channel keeps one value for long."""
    least = max(_FROZEN_SAMPLES, _FROZEN_SECONDS * rate)
    frozen = np.zeros(samples.shape, bool)
    repeats = samples[:, 1:] == samples[:, :-1]
    for row in np.flatnonzero(repeats.sum(axis=1) >= least - 1):
        lengths = np.diff(np.flatnonzero(~repeats[row]), prepend=-1, append=samples.shape[1] - 1)
        frozen[row] = np.repeat(lengths >= least, lengths)
    return frozen


def _bridge(samples: np.ndarray, missing: np.ndarray, before: np.ndarray | None) -> None:
    """Fills the missing samples in place. `before` holds each channel's sample before the first."""
    for row in np.flatnonzero(missing.any(axis=1)):
        places = np.flatnonzero(~missing[row])
        values = samples[row, places]
        if before is not None or not len(places):
            places, values = np.r_[-1, places], np.r_[0.0 if before is None else before[row], values]
        samples[row, missing[row]] = np.interp(np.flatnonzero(missing[row]), places, values)


class _Decimator:
    """A low-pass FIR filter that keeps every `factor`th sample, and remembers the end of each block."""

    def __init__(self, factor: int) -> None:
        self.factor = factor
        self.last: np.ndarray | None = None
        self._rest: tuple[np.ndarray, np.ndarray] | None = None

    def __call__(self, samples: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.last = samples[:, -1].copy()
        factor = self.factor
        if factor == 1:
            return samples, missing
        from scipy import signal  # slow to import

        if self._rest is not None:
            samples, missing = np.hstack([self._rest[0], samples]), np.hstack([self._rest[1], missing])
        count = max(0, (samples.shape[1] - 1) // factor - _TAPS_PER_FACTOR + 1)
        self._rest = samples[:, count * factor :].copy(), missing[:, count * factor :].copy()
        taps = signal.firwin(_TAPS_PER_FACTOR * factor + 1, 1 / factor, window=("kaiser", _KAISER_BETA))
        filtered = signal.upfirdn(taps, samples, down=factor)[:, _TAPS_PER_FACTOR : _TAPS_PER_FACTOR + count]
        delayed = missing[:, _TAPS_PER_FACTOR * factor // 2 :][:, : count * factor]
        return filtered, delayed.reshape(len(missing), count, factor).max(axis=2)
