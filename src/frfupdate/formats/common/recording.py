"""One hit or one run of the shakers, as its file holds it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from frfupdate.core.frf import Dof, Quantity
from frfupdate.core.units import UnitSystem
from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import Role
from frfupdate.formats.common.coordinate_systems import Geometry
from frfupdate.formats.common.frf_record import Record

FEWEST_SAMPLES = 16
# Rates that come from rounded times differ by less than this.
SAME_RATE = 2e-4
# Rounded times stray from their step by less than this share of it, and a lost sample by a whole step.
MOST_JITTER = 0.6
BLOCK_SAMPLES = 2**21  # of all channels together, in which a long record is read
_RATE_DIGITS = 9
# The rates of analysers and oscilloscopes: 1,000, 1,024, 2,560, 51,200 and so on.
_USUAL_RATES = [2**twos * 5**fives for twos in range(18) for fives in range(10)]
# The most by which a rounded step may put every frequency off. Tests give natural frequencies to about this.
_MOST_ROUNDING = 1e-3


@dataclass(frozen=True)
class RecordHints:
    """What a study tells a reader beyond the file's name."""

    columns: Sequence[str] | None = None
    sheet: str | None = None
    variables: Mapping[Role, Sequence[str]] = field(default_factory=dict)
    rate: float | None = None
    role: Role = ""  # force or response, for a file that holds only that side of a recording
    is_ambient: bool = False  # any force is passed over, and samples may be missing

    @property
    def needed_roles(self) -> tuple[Role, ...]:
        """Those of which the file must have a channel."""
        return (self.role,) if self.role else ("force", "response")


@dataclass(frozen=True, eq=False)
class Signal:
    """One channel's samples."""

    name: str  # which tells it from the others, and finds it again in the next file
    values: np.ndarray
    unit: str = ""
    has_dof: bool = False  # its name says where it was measured
    own_name: str = ""  # the file's, where a study has renamed it
    source: Any = None  # what else its reader knows of it, for `Recording.blank_frf`
    dof: Dof | None = None
    quantity: Quantity | None = None  # of its FRFs, where its name or its type code says it


@dataclass(frozen=True, eq=False)
class Recording:
    """Signals that were sampled together."""

    path: Path
    rate: float | None  # samples per second
    forces: Sequence[Signal]
    responses: Sequence[Signal]
    # The FRF of a response to a force, with its labels and units but without values.
    blank_frf: Callable[[Signal, Signal], Record]
    part: str = ""  # which of its file's recordings, if there are several
    units: UnitSystem | None = None  # of the signals that state none
    start: float | None = None  # the time of the first sample in s, where the file gives it
    seconds: np.ndarray | None = None  # that of each sample, for an ambient record, whose times may jump
    geometry: Geometry | None = None  # for an ambient record whose directions are in its nodes' own axes


def rate_of(path: Path, seconds: np.ndarray) -> float:
    """The sampling rate of evenly spaced times, which may be rounded."""
    check_length(path, len(seconds))
    steps = np.diff(seconds)
    step = steps.mean()
    if not (np.isfinite(step) and step > 0):
        raise InputError(f"{path}: its times do not ascend; check which column is the time")
    strays = np.abs(steps - step)
    if strays.max() > MOST_JITTER * step:
        sample = int(strays.argmax()) + 1
        raise InputError(
            f"{path}: its times are not evenly spaced, at sample {sample + 1} ({seconds[sample]:g} s); "
            "export every sample or, if the times are only rounded, `skip` them in `columns` and state `rate`"
        )
    centred = np.arange(len(seconds)) - (len(seconds) - 1) / 2
    slope = centred @ (seconds - seconds[0]) / (centred @ centred)  # of the least-squares line
    return float(f"{1 / slope:.{_RATE_DIGITS}g}")


def rate_between_gaps(path: Path, seconds: np.ndarray) -> float:
    """The same, from the longest stretch of times that lacks no sample."""
    check_length(path, len(seconds))
    steps = np.diff(seconds)
    usual = np.mean(np.sort(steps)[len(steps) // 10 : -len(steps) // 10])  # a median would be rounded
    if not usual > 0 or np.count_nonzero(steps <= 0) > len(steps) / FEWEST_SAMPLES:
        return rate_of(path, seconds)
    return rate_of(path, max(np.split(seconds, jumps(seconds, 1 / usual)), key=len))


def jumps(seconds: np.ndarray, rate: float) -> np.ndarray:
    """The positions of the samples that do not follow the one before."""
    return np.flatnonzero(np.abs(np.diff(seconds) * rate - 1) > MOST_JITTER) + 1


def rate_of_step(path: Path, written: str, stated: float | None) -> float:
    """The sampling rate from a step that is printed with few digits, as 0.000977 is for 1,024 per second.

    Of the rates that round to it, this is the stated one, or else the only usual one.
    """
    try:
        step = float(written)
    except ValueError:
        step = 0.0
    if not 1e-15 < step < 1e15:
        raise InputError(f"{path}: its time step {written!r} is not a positive number; export it again")
    rounding = 0.5 * 10.0 ** int(Decimal(written).as_tuple().exponent)
    if round(1 / step, 6).is_integer() and not stated:
        return round(1 / step, 6)
    fitting = [rate for rate in ([stated] if stated else _USUAL_RATES) if abs(1 / rate - step) <= rounding]
    if len(fitting) == 1:
        return float(fitting[0])
    if rounding > _MOST_ROUNDING * step and not stated:
        raise InputError(
            f"{path}: its time step {written} has too few digits to give the sampling rate; add that to the "
            f"study, as in `rate: {1 / step:.0f}`"
        )
    return 1 / step


def block_spans(samples: int, channels: int) -> Iterator[tuple[int, int]]:
    """The starts and ends of blocks of about equal length."""
    blocks = samples // max(BLOCK_SAMPLES // max(channels, 1), 4 * FEWEST_SAMPLES) + 1
    return pairwise(samples * number // blocks for number in range(blocks + 1))


def check_length(path: Path, samples: int) -> None:
    """Refuse a record that is too short for a spectrum."""
    if samples < FEWEST_SAMPLES:
        raise InputError(f"{path}: has only {samples} samples; export the whole record")


def check_columns(path: Path, columns: Sequence[str], channels: int) -> None:
    """Refuse a list of names that cannot be matched to the file's channels."""
    if len(columns) != channels:
        raise InputError(f"{path}: has {channels} channels, but `columns` names {len(columns)}; name each")
