"""FRFs as a universal file: SI units in dataset 164, then dataset 58 in double precision."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import DIRECTIONS, Dof, Frf
from frfupdate.errors import InputError
from frfupdate.formats.common.frf_record import is_rotation
from frfupdate.formats.uff import codes as uff_codes

_DELIMITER = "    -1\n"
_SI_SYSTEM = 1
_RELATIVE_TEMPERATURE = 2
_UNITS = (
    f"{_DELIMITER}   164\n"
    f"{_SI_SYSTEM:10d}{'SI: meter (newton)':20}{_RELATIVE_TEMPERATURE:10d}\n"
    f"{1:25.17E}{1:25.17E}{1:25.17E}\n"  # the factors of length, force and temperature
    f"{273.15:25.17E}\n{_DELIMITER}"
)
_SMALLEST = 1e-99  # below it, a third digit of exponent would make numbers touch


class _Motion(NamedTuple):
    code: int
    label: str
    per_time: str


_MOTIONS = {
    "receptance": _Motion(uff_codes.DISPLACEMENT, "Displacement", ""),
    "mobility": _Motion(uff_codes.VELOCITY, "Velocity", "/s"),
    "accelerance": _Motion(uff_codes.ACCELERATION, "Acceleration", "/s^2"),
}


def write_uff(path: Path, frfs: Sequence[Frf]) -> None:
    """Write each FRF, then its coherence. Uneven lines keep the digits that fit the format's 13 columns."""
    for frf in frfs:
        for dof in frf.response, frf.reference:
            if dof and not -(10**9) < dof.node < 10**10:
                raise InputError(
                    f"node {dof.node} does not fit the ten columns of a universal file; renumber it"
                )
    with path.open("w", encoding="ascii", newline="\n") as stream:
        stream.write(_UNITS)
        for number, frf in enumerate(frfs, 1):
            if frf.window_decay:
                stream.write(_qualifiers(number, frf.window_decay))
            stream.writelines(_dataset(frf, number, np.asarray(frf.values, complex)))
            if frf.coherence is not None:
                stream.writelines(_dataset(frf, number, frf.coherence))


def _qualifiers(number: int, window_decay: float) -> str:
    """Dataset 1858, which states the exponential window of the function after it."""
    zero = f"{0:15.7E}"
    records = [
        f"{number:12d}" + f"{0:12d}" * 5,
        f"{0:6d}{uff_codes.EXPONENTIAL_WINDOW:6d}" + f"{0:6d}" * 10,
        zero * 5,
        zero * 4 + f"{window_decay:15.7E}",
        zero * 5,
        "NONE  NONE",
        "NONE",
    ]
    return f"{_DELIMITER}  1858\n" + "\n".join(records) + f"\n{_DELIMITER}"


def _dataset(frf: Frf, number: int, values: np.ndarray) -> Iterator[str]:
    """Dataset 58 of an FRF or, if the values are real, of its coherence."""
    is_frf = np.iscomplexobj(values)
    lines = frf.frequency_hz
    start = _narrow(lines[0])
    step = _narrow((lines[-1] - lines[0]) / max(len(lines) - 1, 1))
    as_printed = float(start) + float(step) * np.arange(len(lines))
    even = len(lines) > 1 and np.allclose(as_printed, lines, rtol=1e-8, atol=0)
    zero = _narrow(0)

    yield f"{_DELIMITER}    58\n"
    yield f"{'FRF' if is_frf else 'Coherence'} {frf.response or 'unknown'}/{frf.reference or 'unknown'}\n"
    yield "Written by frfupdate\nNONE\nNONE\nNONE\n"
    kind = uff_codes.FRF if is_frf else uff_codes.COHERENCE
    yield f"{kind:5d}{number:10d}{0:5d}{0:10d}{_dof(frf.response)}{_dof(frf.reference)}\n"
    ordinate = uff_codes.COMPLEX_DOUBLE if is_frf else uff_codes.REAL_DOUBLE
    spacing = start + step if even else zero + zero
    yield f"{ordinate:10d}{len(lines):10d}{even:10d}{spacing}{zero}\n"
    yield _axis(uff_codes.FREQUENCY, label="Frequency", unit="Hz")
    if is_frf and frf.quantity:
        yield _numerator(_MOTIONS[frf.quantity], frf.response)
        yield _denominator(frf.reference)
    else:
        yield _axis()
        yield _axis()
    yield _axis()  # z
    yield _points(None if even else lines, values)
    yield _DELIMITER


def _narrow(value: float) -> str:
    """As many digits as 13 columns hold, after a space. Fortran reads any number with a point there."""
    text = f"{value:.5E}"
    if float(text) != value and 1e-4 <= value < 1e9:
        text = f"{value:.10f}"[:12] if value < 1 else f"{value:#.11g}"
    return text.rjust(13)


def _dof(dof: Dof | None) -> str:
    node = dof.node if dof else 0
    direction = 0
    if dof is not None and dof.direction != "S":
        direction = dof.sign * (DIRECTIONS.index(dof.direction) + 1)
    return f" {'NONE':10}{node:10d}{direction:4d}"


def _axis(code: int = 0, length: int = 0, force: int = 0, label: str = "NONE", unit: str = "NONE") -> str:
    """`length` and `force` are the unit's powers of those."""
    return f"{code:10d}{length:5d}{force:5d}{0:5d} {label:20} {unit:20}\n"


def _numerator(motion: _Motion, response: Dof | None) -> str:
    if is_rotation(response):
        return _axis(motion.code, label=motion.label, unit="rad" + motion.per_time)
    return _axis(motion.code, length=1, label=motion.label, unit="m" + motion.per_time)


def _denominator(reference: Dof | None) -> str:
    if is_rotation(reference):
        return _axis(uff_codes.EXCITATION_FORCE, length=1, force=1, label="Moment", unit="N m")
    return _axis(uff_codes.EXCITATION_FORCE, force=1, label="Force", unit="N")


def _points(uneven_lines: np.ndarray | None, values: np.ndarray) -> str:
    """Formatted in one call, since a scan has millions of them."""
    parts = np.column_stack([values.real, values.imag] if np.iscomplexobj(values) else [values])
    parts = np.where(abs(parts) < _SMALLEST, 0, parts)
    point = "%20.12E" * parts.shape[1]
    per_line = 4 // parts.shape[1]
    if uneven_lines is not None:
        parts = np.column_stack([np.array(list(map(_narrow, uneven_lines.tolist())), object), parts])
        point = "%s" + point
        per_line //= 2
    full_lines, rest = divmod(len(parts), per_line)
    layout = (point * per_line + "\n") * full_lines + (point * rest + "\n" if rest else "")
    return layout % tuple(parts.ravel().tolist())
