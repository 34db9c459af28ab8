"""A time record as one NumPy array (.npy), which states neither names nor a rate."""

import math
import tokenize
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.recording import RecordHints, Recording, block_spans, check_columns
from frfupdate.formats.tables.record_columns import LABELLING_REMEDY, NAMING_REMEDY, named, recording_of


def is_npy(path: Path, start: bytes) -> bool:
    """Whether a file begins as NumPy's does."""
    return start.startswith(np.lib.format.MAGIC_PREFIX)


def read_npy_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """The one recording in an array. Its longer side is the time."""
    return [_recording(path, hints, slice(None))]


def read_npy_blocks(path: Path, hints: RecordHints) -> Iterator[Recording]:
    """The same in blocks, for a file of any length."""
    channels, samples = _mapped(path).shape
    for span in block_spans(samples, channels):
        yield _recording(path, hints, slice(*span))


def _recording(path: Path, hints: RecordHints, span: slice) -> Recording:
    if not hints.columns:
        remedy = LABELLING_REMEDY if hints.is_ambient else NAMING_REMEDY
        raise InputError(f"{path}: an array has no names; {remedy}")
    # The file is mapped anew for each block, so that the pages of those before leave the memory.
    channels = np.array(_mapped(path)[:, span], float, order="C")
    check_columns(path, hints.columns, len(channels))
    return recording_of(path, list(map(named, hints.columns, channels)), hints)


def _mapped(path: Path) -> np.ndarray:
    """As (channel, sample)."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, OSError, EOFError, SyntaxError, tokenize.TokenError):
        raise InputError(
            f"{path}: is cut short, or holds objects in place of numbers; save it again with numpy.save"
        ) from None
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2) or not math.prod(array.shape):
        raise InputError(
            f"{path}: holds {array.dtype} in the shape {array.shape}; save real numbers, with one column for "
            "each channel"
        )
    array = np.atleast_2d(array)
    return array if array.shape[1] > array.shape[0] else array.T
