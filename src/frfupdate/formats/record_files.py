"""Time records from a file of any format, which is told by its content rather than its name."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import Role, describe
from frfupdate.formats.common.recording import SAME_RATE, RecordHints, Recording
from frfupdate.formats.common.text import read_start
from frfupdate.formats.labview.frfs import is_labview
from frfupdate.formats.labview.records import read_labview_recordings
from frfupdate.formats.matlab.arrays import is_matlab
from frfupdate.formats.matlab.records import read_matlab_recordings
from frfupdate.formats.npy import is_npy, read_npy_blocks, read_npy_recordings
from frfupdate.formats.tables.record_blocks import read_table_blocks
from frfupdate.formats.tables.records import read_table_recordings
from frfupdate.formats.uff.frfs import is_uff
from frfupdate.formats.uff.records import read_uff_recordings
from frfupdate.formats.wav import is_wav, read_wav_blocks, read_wav_recordings

_Reader = Callable[[Path, RecordHints], list[Recording]]
# The first that recognizes a file reads it. Tables have no signature, so they take the rest.
_READERS = (
    (is_wav, read_wav_recordings),
    (is_npy, read_npy_recordings),
    (is_matlab, read_matlab_recordings),
    (is_labview, read_labview_recordings),
    (is_uff, read_uff_recordings),
)
# The other formats are read whole.
_BLOCK_READERS: dict[_Reader, Callable[[Path, RecordHints], Iterable[Recording]]] = {
    read_wav_recordings: read_wav_blocks,
    read_npy_recordings: read_npy_blocks,
    read_table_recordings: read_table_blocks,
}


def read_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """Every recording of a file. There is at least one, and each has the `needed_roles`."""
    return _checked_reader(path, hints)(path, hints)


def read_recording_blocks(path: Path, hints: RecordHints) -> Iterable[Recording]:
    """An ambient record, block by block. A block without times follows the one before."""
    read = _checked_reader(path, hints)
    return _BLOCK_READERS.get(read, read)(path, hints)


def holds_only_samples(path: Path) -> bool:
    """Whether the file's format has no room for names or units, and so is only used for time records."""
    return _reader(path) in (read_wav_recordings, read_npy_recordings)


def _checked_reader(path: Path, hints: RecordHints) -> _Reader:
    read = _reader(path)
    if hints.variables and read is not read_matlab_recordings:
        raise InputError(f"{path}: `variables` is for MATLAB files; name its channels with `columns`")
    if hints.sheet is not None and read is not read_table_recordings:
        raise InputError(f"{path}: is not a workbook, so it has no sheet {hints.sheet!r}; remove `sheet`")
    return read


def read_paired_recordings(force: Path, response: Path, hints: RecordHints) -> list[Recording]:
    """Every recording whose forces are in one file, and whose responses are in another."""
    if _reader(force) is not _reader(response):
        raise InputError(f"{response}: is not of the same format as {force}; export both alike")
    forces = read_recordings(force, _for_one_side(hints, "force", "response"))
    responses = read_recordings(response, _for_one_side(hints, "response", "force"))
    if len(forces) != len(responses):
        raise InputError(
            f"{response}: holds {len(responses)} records, but {force} holds {len(forces)}; export "
            "the same hits"
        )
    return list(map(_joined, forces, responses))


def _reader(path: Path) -> _Reader:
    start = read_start(path)
    return next((read for recognizes, read in _READERS if recognizes(path, start)), read_table_recordings)


def _for_one_side(hints: RecordHints, role: Role, other: Role) -> RecordHints:
    """`columns` and `variables` name the channels of both files, and each file takes its own."""
    columns = [name for name in hints.columns or () if (describe(name).role or "response") != other]
    variables = {key: names for key, names in hints.variables.items() if key != other}
    return replace(hints, columns=columns or None, variables=variables, role=role)


def _joined(force: Recording, response: Recording) -> Recording:
    rate = response.rate or force.rate
    if rate and force.rate and not math.isclose(rate, force.rate, rel_tol=SAME_RATE):
        raise InputError(
            f"{response.path}: has {rate:g} samples per second, but {force.path} has {force.rate:g}; export "
            "channels that were sampled together"
        )
    offset = 0.0 if force.start is None or response.start is None else response.start - force.start
    if rate and abs(offset) * rate > 0.5:
        raise InputError(
            f"{response.path}: starts at {response.start:g} s, but {force.path} at {force.start:g} s; "
            "cut both to the same times"
        )
    if force.units != response.units:
        raise InputError(f"{response.path}: is not in the units of {force.path}; export both alike")
    # Both files may call their channel `value`.
    taken = {signal.name.lower() for signal in response.responses}
    forces = [
        replace(signal, name=f"force {signal.name}") if signal.name.lower() in taken else signal
        for signal in force.forces
    ]
    return replace(response, rate=rate, forces=forces)
