"""The FRFs among a universal file's functions, with their DOFs and coherence."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.common.coordinate_systems import UnknownAxesError
from frfupdate.formats.common.estimators import named_estimator
from frfupdate.formats.common.frf_record import ENDS, Hints, Record
from frfupdate.formats.common.text import decode_lines, some
from frfupdate.formats.uff import codes as uff_codes
from frfupdate.formats.uff.datasets import Contents, End, Function, read_uff
from frfupdate.formats.uff.geometry import SYSTEM_DATASETS, read_geometry
from frfupdate.formats.uff.units import take_frequency_unit, take_unit_and_quantity

_SIGNATURE = re.compile(r"(?:^|[\r\n]) *-1[ \t]*[\r\n]+ *\d{1,4}(?:[bB]|[ \t]*[\r\n])")
_DATASETS = {
    15: "nodes",
    18: "coordinate systems",
    55: "mode shapes or other results",
    82: "trace lines",
    151: "header",
    156: "units",
    164: "units",
    2411: "nodes",
    2412: "elements",
    2414: "mode shapes or other results",
    2420: "coordinate systems",
}
_NAMED_DOF = re.compile(r"(?<!\d)(\d{1,10})[.:_ ]?([+-]?)(R?[XYZ])([+-]?)$", re.IGNORECASE | re.ASCII)
_NAMED_NODE = re.compile(r"(?<!\d)\d{1,10}$", re.ASCII)
# The better first: with several shakers, ordinary coherence counts the other forces as noise.
_COHERENCES = (uff_codes.MULTIPLE_COHERENCE, uff_codes.COHERENCE)


class OnlyTimeRecordsError(InputError):
    """The file holds no FRF, but time records from which some may be estimated."""


def is_uff(path: Path, start: bytes) -> bool:
    """Whether a dataset opens near the start of a file, or its name says that one should."""
    return _SIGNATURE.search(decode_lines(start)[:2000]) is not None or path.suffix.lower() in (
        ".uff",
        ".unv",
    )


def read_uff_records(path: Path, hints: Hints) -> list[Record]:
    """The functions of type 4 or, in a file without any, the complex functions of no stated type."""
    contents = read_uff(path)
    spectra = [function for function in contents.functions if function.abscissa.code != uff_codes.TIME]
    frfs = [function for function in spectra if function.kind == uff_codes.FRF]
    if not frfs:
        frfs = [f for f in spectra if f.kind == uff_codes.GENERAL and np.iscomplexobj(f.y)]
    if not frfs:
        remedy = "export FRFs as dataset 58"
        if contents.results:
            remedy += ", or name a file of modes with `modes` in a study"
        in_time = any(function.kind == uff_codes.TIME_RECORD for function in contents.functions)
        error = OnlyTimeRecordsError if in_time else InputError
        raise error(f"{path}: holds no FRF, but {inventory(contents)}; {remedy}")
    records = {function: frf_record(path, function) for function in frfs}
    find_global_dofs(path, contents, list(records.values()))
    if hints.coherence_file is None:
        _pair_coherences(records, contents.functions)
    else:
        other = read_uff(hints.coherence_file)
        if not _pair_coherences(records, other.functions):
            raise InputError(
                f"{hints.coherence_file}: has no coherence with the DOFs and lines of an FRF in {path.name}; "
                f"it holds {inventory(other)}, so name another file"
            )
    return list(records.values())


def inventory(contents: Contents) -> str:
    """What a file holds, for a message."""
    kinds: Counter[str] = Counter()
    for function in contents.functions:
        in_time = function.kind == uff_codes.FRF and function.abscissa.code == uff_codes.TIME
        kinds["impulse response" if in_time else uff_codes.function_name(function.kind)] += 1
    names = [f"{count} x {name}" for name, count in kinds.items()]
    for number in contents.datasets:
        if number != 58:
            names.append(f"{_DATASETS.get(number, 'other data')} (dataset {number})")
    return some(names)


def frf_record(path: Path, function: Function) -> Record:
    """A function as an FRF, in its node's own axes."""
    title = function.id_lines[0]
    record = Record(f"{path}, line {function.line}", title, function.x, function.y)
    record.response = _dof(function.response, "response", record)
    record.reference = _dof(function.reference, "reference", record)
    record.estimator = named_estimator(title) or named_estimator(" ".join(function.id_lines))
    if function.kind != uff_codes.FRF:
        record.guesses["function"] = "complex functions of no stated type were taken as FRFs"
    if not np.iscomplexobj(function.y):
        record.guesses["phase"] = "an FRF is stored as real numbers, so its imaginary part was taken as zero"
    take_frequency_unit(function, record)
    take_unit_and_quantity(function, record)
    _take_window(function, record)
    return record


def _take_window(function: Function, record: Record) -> None:
    """The format gives the damping factor no unit, and has no field for a correction that was made."""
    window = function.window
    if window is None:
        return
    if window.kind in uff_codes.OTHER_WINDOWS:
        record.window_decay = 0.0
    elif window.damping_factor > 0:
        record.window_decay = window.damping_factor
        record.guesses["window"] = (
            f"dataset 1858 states an exponential window; its decay was taken as {window.damping_factor:g} /s"
        )
    elif window.kind in uff_codes.EXPONENTIAL_WINDOWS:
        record.guesses["window"] = "dataset 1858 states an exponential window, but not its decay"


def _dof(end: End, role: str, record: Record) -> Dof | None:
    direction = uff_codes.direction_name(end.direction)
    sign = -1 if end.direction < 0 else 1
    if end.node and direction:
        return Dof(end.node, direction, sign)
    if (match := _NAMED_DOF.search(end.name)) and end.node in (0, int(match[1])):
        node, sign_before, letters, sign_after = match.groups()
        dof = Dof(int(node), letters.upper(), -1 if "-" in (sign_before, sign_after) else 1)
    elif direction and (match := _NAMED_NODE.search(end.name)):
        dof = Dof(int(match[0]), direction, sign)
    else:
        return None
    record.guesses[role] = f"the {role} DOFs were read from their names, since the node or direction is 0"
    return dof


def find_global_dofs(path: Path, contents: Contents, records: list[Record]) -> None:
    """Note each DOF that is in local axes. It is turned later, unless the study maps it."""
    if not any(dataset.number in SYSTEM_DATASETS for dataset in contents.geometry):
        _note_undefined_systems(path, contents, records)
        return
    geometry = read_geometry(path, contents.geometry)
    for record in records:
        for end in ENDS:
            dof = getattr(record, end)
            try:
                if dof is not None and (turned := geometry.global_dof(dof)) != dof:
                    record.global_dofs[end] = turned
            except UnknownAxesError as error:
                record.global_dofs[end] = f"the {end} {dof} is along no global axis that is known, as {error}"


def _note_undefined_systems(path: Path, contents: Contents, records: list[Record]) -> None:
    """Many programs call the global system 1 and never define it, but several systems cannot all be it."""
    try:
        nodes = read_geometry(path, contents.geometry).nodes
    except InputError:
        return  # nodes without coordinate systems cannot change an FRF
    if any(node.displacement_system not in (0, 1) for node in nodes.values()):
        for record in records:
            record.guesses["not_turned"] = (
                "its nodes name coordinate systems that it does not define, so all were taken as global"
            )


def _pairing_key(function: Function, kind: int) -> tuple:
    """Coherence has no sign, and exporters differ on whether they write one."""
    ends = [function.response]
    if kind != uff_codes.MULTIPLE_COHERENCE:
        ends.append(function.reference)
    return (*((end.name, end.node, abs(end.direction)) for end in ends), len(function.x))


def _pair_coherences(records: dict[Function, Record], functions: list[Function]) -> int:
    """Give each FRF its multiple coherence, or else its ordinary one. Returns how many were used."""
    used: set[Function] = set()
    for kind in _COHERENCES:
        offered = defaultdict(list)
        wanting = defaultdict(list)
        for function in functions:
            if function.kind == kind:
                offered[_pairing_key(function, kind)].append(function)
        for frf in records:
            wanting[_pairing_key(frf, kind)].append(frf)
        for key, coherences in offered.items():
            used.update(_pair_alike({frf: records[frf] for frf in wanting[key]}, coherences))
    left = [function for function in functions if function.kind in _COHERENCES and function not in used]
    if left:
        for record in records.values():
            record.guesses["skipped"] = (
                f"{len(left)} coherence functions match no FRF, the first on line {left[0].line}"
            )
    return len(used)


def _pair_alike(records: dict[Function, Record], coherences: list[Function]) -> list[Function]:
    """Pair FRFs and coherences that share their labels, in their order. Returns the coherences used."""
    is_multiple = coherences[0].kind == uff_codes.MULTIPLE_COHERENCE
    in_order = len(coherences) > 1 and not is_multiple
    estimators = {record.estimator for record in records.values()} - {""}
    if len(coherences) == 1 and (is_multiple or len(estimators) == len(records)):
        coherences = coherences * len(records)  # it serves every reference, or every estimator
    if len(coherences) != len(records):
        return []
    used = []
    for coherence, (frf, record) in zip(coherences, records.items(), strict=True):
        if np.allclose(coherence.x, frf.x, rtol=1e-5, atol=0):
            used.append(coherence)
            if record.coherence is None:
                record.coherence = coherence.y.real
            if in_order:
                record.guesses["coherence"] = "coherences with the same labels were paired in their order"
    return used
