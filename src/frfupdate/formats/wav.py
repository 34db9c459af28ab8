"""A time record as a WAV file, which states its rate but neither names nor units."""

import io
import struct
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.frf_record import Record
from frfupdate.formats.common.recording import RecordHints, Recording, Signal, block_spans, check_columns
from frfupdate.formats.common.text import opened
from frfupdate.formats.matlab.extract import MAX_ELEMENTS
from frfupdate.formats.tables.record_columns import named, recording_of

MAX_SAMPLES = MAX_ELEMENTS  # of all channels together, as in a MATLAB file

# All that SciPy raises on a damaged format chunk.
_DAMAGE = (ValueError, struct.error, ZeroDivisionError, UnboundLocalError, TypeError)
_MOST_CHUNKS = 1000
_FORMAT_BYTES = 40  # of the longest format chunk, WAVE_FORMAT_EXTENSIBLE
# A program that writes to a stream cannot go back to state the length, and leaves 0 or about 2 GiB or more.
_UNSTATED_LENGTH = 0x7FFF0000


class _Layout(NamedTuple):
    order: Literal["big", "little"]
    format: bytes  # the format chunk
    channels: int
    frame_bytes: int
    frames: int


def is_wav(path: Path, start: bytes) -> bool:
    """Whether a file begins as WAV does."""
    return start[:4] in (b"RIFF", b"RIFX", b"RF64") and start[8:12] == b"WAVE"


def read_wav_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """The one recording in a WAV file. Samples are shares of the full scale, whatever their width."""
    if not (hints.columns or hints.role):
        raise InputError(
            f"{path}: a WAV file does not say which channel is the force; list it under `records` in a "
            "study, with `columns: [force, response]` and a `unit`"
        )
    with opened(path) as stream:
        layout = _layout(path, stream)
        if layout.frames * layout.channels > MAX_SAMPLES:
            raise InputError(
                f"{path}: has {layout.frames * layout.channels:,} samples in all, over the limit of "
                f"{MAX_SAMPLES:,}; save a shorter record, fewer channels or a lower rate"
            )
        return [_recording(path, hints, *_read(path, stream, layout, layout.frames))]


def read_wav_blocks(path: Path, hints: RecordHints) -> Iterator[Recording]:
    """The same in blocks, for a file of any length."""
    with opened(path) as stream:
        layout = _layout(path, stream)
        for start, end in block_spans(layout.frames, layout.channels):
            yield _recording(path, hints, *_read(path, stream, layout, end - start))


def _recording(path: Path, hints: RecordHints, rate: int, samples: np.ndarray) -> Recording:
    # Single precision holds integers of 16 bits exactly.
    precision = np.float32 if samples.itemsize <= 2 else float
    with np.errstate(invalid="ignore"):  # a NaN is refused later, by its place
        channels = np.atleast_2d(samples.T).astype(precision, order="C")
    if samples.dtype.kind != "f":
        channels /= 2 ** (8 * samples.itemsize - 1)
    columns = hints.columns or [hints.role] * len(channels)
    check_columns(path, columns, len(channels))
    recording = recording_of(path, list(map(named, columns, channels)), hints, rate)

    def blank_frf(response: Signal, force: Signal) -> Record:
        record = recording.blank_frf(response, force)
        if not (response.unit and force.unit):
            record.needs_unit = "a WAV file states no units"
        return record

    return replace(recording, blank_frf=blank_frf)


def _read(path: Path, stream: BinaryIO, layout: _Layout, frames: int) -> tuple[int, np.ndarray]:
    """The next frames, as a file of only two chunks. Programs often misstate their file's own size."""
    from scipy.io import wavfile

    def head(name: bytes, size: int) -> bytes:
        return name + size.to_bytes(4, layout.order)

    size = frames * layout.frame_bytes
    header = b"WAVE" + head(b"fmt ", len(layout.format)) + layout.format + head(b"data", size)
    plain = (
        head(b"RIFX" if layout.order == "big" else b"RIFF", len(header) + size) + header + stream.read(size)
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return wavfile.read(io.BytesIO(plain))
    except _DAMAGE as error:
        raise _unreadable(path, str(error)) from None


def _layout(path: Path, stream: BinaryIO) -> _Layout:
    """Leaves the stream at the first sample."""
    order: Literal["big", "little"] = "big" if stream.read(4) == b"RIFX" else "little"
    end = stream.seek(0, io.SEEK_END)
    stream.seek(12)
    heads: dict[bytes, bytes] = {}  # each chunk's first bytes
    for _ in range(_MOST_CHUNKS):
        name, size, start = stream.read(4), int.from_bytes(stream.read(4), order), stream.tell()
        if name == b"data" or start == end:
            break
        heads[name] = stream.read(min(size, _FORMAT_BYTES))
        stream.seek(min(start + size + size % 2, end))
    layout = heads.get(b"fmt ", b"")
    channels, frame = (int.from_bytes(layout[at : at + 2], order) for at in (2, 12))
    if name != b"data" or not 0 < channels <= frame <= 8 * channels:
        raise _unreadable(path, "it lacks its format or its samples")
    if b"ds64" in heads:  # RF64 states its lengths here
        size = int.from_bytes(heads[b"ds64"][8:16], order)
    if not 0 < size < _UNSTATED_LENGTH:
        size = min(size, end - start) or end - start
    if size > end - start:
        raise InputError(f"{path}: is cut short; copy it again")
    return _Layout(order, layout, channels, frame, size // frame)


def _unreadable(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: is not a readable WAV file ({reason}); save it as PCM or floats")
