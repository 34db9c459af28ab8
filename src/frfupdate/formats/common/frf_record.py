"""An FRF as its file holds it, with what is certain kept apart from what is inferred."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.frf import Dof, Frf, Quantity
from frfupdate.core.units import Unit, UnitSystem, in_hertz, parse_unit
from frfupdate.errors import InputError
from frfupdate.formats.common.stated_units import units_in
from frfupdate.formats.common.text import shown, some

MAX_LINES = 10_000_000
ENDS = ("response", "reference")
# Says which of some frequencies, in Hz, are meant.
Lines = Callable[[np.ndarray], np.ndarray]
# Any other topic gives the code inferred_TOPIC.
_FINDING_CODES = {
    "order": Code("unsorted_lines", Severity.NOTE),
    "repeats": Code("repeated_lines", Severity.NOTE),
    "missing": Code("missing_lines", Severity.NOTE),
    "skipped": Code("skipped_data", Severity.NOTE),
    "cut": Code("short_channel", Severity.NOTE),
    "override": Code("overridden_quantity", Severity.NOTE),
    "unit_override": Code("overridden_unit", Severity.NOTE),
    "turned": Code("local_axes", Severity.NOTE),
    "not_turned": Code("local_axes", Severity.NOTE),
    "window": Code("exponential_window", Severity.NOTE),
    "weak": Code("weak_force", Severity.NOTE),
    "shared": Code("ordinary_coherence", Severity.NOTE),
}


@dataclass(frozen=True)
class Hints:
    """What a study tells a reader beyond the file's name."""

    sheet: str | None = None
    columns: Sequence[str] | None = None
    phase_unit: str | None = None
    has_axis: bool = False
    frf_variables: Sequence[str] = ()
    frequency_variable: str | None = None
    coherence_variables: Sequence[str] = ()
    coherence_file: Path | None = None


class Transducer(NamedTuple):
    """A channel of the time records from which an FRF was estimated."""

    names: tuple[str, ...]
    unit: str


@dataclass(eq=False)
class Record:
    """One FRF in its file's own units and axes. A study may amend it before `finish` makes it an `Frf`."""

    place: str  # the file, and where in it
    name: str
    frequency: np.ndarray | None
    values: np.ndarray
    coherence: np.ndarray | None = None
    response: Dof | None = None
    reference: Dof | None = None
    quantity: Quantity | None = None
    to_si: float = 1.0
    to_hz: float = 1.0
    lines: np.ndarray | None = None  # of each point, in a table
    unit: str = ""  # the label of a stated unit of motion per force, which must suit the DOFs
    needs_unit: str = ""  # why a study must state `unit`: the file's is not motion per force
    is_displacement: bool = False  # that unit is a plain length
    base_units: UnitSystem | None = None  # where the size of the FRF's unit depends on its DOFs
    # For a response or reference in local axes: the same DOF in global axes, or why there is none.
    global_dofs: dict[str, Dof | str] = field(default_factory=dict)
    estimator: str = ""  # H1, H2 or Hv, where the file says
    window_decay: float | None = None  # as that of an `Frf`
    faults: tuple[Finding, ...] = ()  # of the time records that it was estimated from
    transducers: dict[str, Transducer] = field(default_factory=dict)  # of those records, by the FRF's end
    # Both by topic, so that a study which settles a topic can strike it out.
    guesses: dict[str, str] = field(default_factory=dict)
    conflicts: dict[str, str] = field(default_factory=dict)

    def copy(self) -> Self:
        """A record that can be amended without changing this one. The arrays are shared."""
        return replace(
            self,
            global_dofs=dict(self.global_dofs),
            guesses=dict(self.guesses),
            conflicts=dict(self.conflicts),
        )

    def correct_for_errors(self, topic: str) -> None:
        """Forget what was guessed or in doubt about a topic, since the study has stated it."""
        self.guesses.pop(topic, None)
        self.conflicts.pop(topic, None)

    def take_unit(self, label: str) -> None:
        """Take the unit that the file states for the values."""
        unit = parse_unit(label)
        if unit is None:
            self.conflicts["unit"] = f"the unit {shown(label)} is not understood"
            return
        self.to_si = unit.scale
        self.base_units = None
        if unit.quantity is None:
            self.needs_unit = f"the unit {shown(label)} is not one of motion per force"
            self.conflicts["quantity"] = self.needs_unit
            self.is_displacement = unit._replace(scale=1.0) == parse_unit("m")
        elif self.quantity not in (None, unit.quantity):
            self.conflicts["quantity"] = (
                f"it is called {self.quantity}, but its unit is that of {unit.quantity}"
            )
        self.unit = label if unit.quantity else ""
        self.quantity = None if "quantity" in self.conflicts else unit.quantity

    def take_unit_from(self, text: str, where: str) -> None:
        """Take the unit that stands among the words of a text, if one does. `where` names the text."""
        labels = units_in(text)
        if len(labels) > 1:
            self.conflicts["unit"] = f"several units stand in {where} ({some(labels)})"
        elif labels:
            self.take_unit(labels[0])
            self.guesses["unit"] = f"the unit {shown(labels[0])} was taken from {where}"

    def take_frequency_unit(self, label: str) -> None:
        """Take the unit that the file states for the frequencies."""
        size = in_hertz(label)
        if size is None:
            self.conflicts["frequency"] = f"the frequency's unit {shown(label)} is unknown"
        else:
            self.to_hz = size

    def finish(self) -> Frf:
        """The FRF in SI, Hz and global axes, finite, and on strictly ascending lines."""
        for topic, key in ("unit", "unit"), ("frequency", "frequency_unit"):
            if topic in self.conflicts:
                raise InputError(f"{self.place}: {self.conflicts[topic]}; state the `{key}` in a study")
        if self.frequency is None:
            raise InputError(
                f"{self.place}: has no frequencies; add a frequency column, or give the axis in a study, "
                "as in `frequency: {start: 0, step: 0.5}`"
            )
        if not len(self.values):
            raise InputError(f"{self.place}: holds no points; export it again or leave it out")
        self._check_unit_suits_dofs()
        with np.errstate(all="ignore"):
            frequency = self.frequency * self.to_hz
            values = np.asarray(self.values, complex) * self.scale
        self._check_frequencies(frequency)
        coherence = self.coherence
        if coherence is not None and not np.isfinite(coherence).any():
            coherence = None
        kept = self._usable_points(frequency, values, coherence)
        return Frf(
            self._in_global_axes("response"),
            self._in_global_axes("reference"),
            self.quantity,
            frequency[kept],
            values[kept],
            None if coherence is None else coherence[kept],
            self.window_decay,
        )

    def refuse_gaps(self, needed: Lines) -> None:
        """A value that is missing where it is needed is a fault of the file, and not to be passed over."""
        if self.frequency is None:
            return
        frequency_hz = self.frequency * self.to_hz
        gaps = np.flatnonzero(~np.isfinite(self.values) & needed(frequency_hz))
        if len(gaps):
            line = "" if self.lines is None else f", line {self.lines[gaps[0]]}"
            raise InputError(
                f"{self.place}{line}: the value at {frequency_hz[gaps[0]]:g} Hz is not finite; correct it, "
                "remove the line, or leave it out of the `band`"
            )

    @property
    def scale(self) -> float:
        """The size in SI of the values' unit."""
        if self.base_units is None:
            return self.to_si
        rotations = is_rotation(self.response) + is_rotation(self.reference)
        return self.base_units.length ** (1 - rotations) / self.base_units.force

    def _check_unit_suits_dofs(self) -> None:
        unit = parse_unit(self.unit)
        if unit is None or self.response is None or self.reference is None:
            return
        if "S" in (self.response.direction, self.reference.direction):
            return  # a scalar point may be of any dimension
        if not _suits(unit, self.response, self.reference):
            motion = "rotation" if is_rotation(self.response) else "translation"
            load = "moment" if is_rotation(self.reference) else "force"
            raise InputError(
                f"{self.place}: the unit {shown(self.unit)} does not suit {self.response}/{self.reference}, "
                f"which is a {motion} per {load}; correct the DOFs, or state that channel's `unit` in a study"
            )

    def _in_global_axes(self, end: str) -> Dof | None:
        dof = getattr(self, end)
        turned = self.global_dofs.get(end)
        if turned is None:
            return dof
        if isinstance(turned, str):
            raise InputError(
                f"{self.place}: {turned}; map it to a DOF of the model with `dofs` in a study, or leave it "
                "out with `exclude`"
            )
        self.guesses["turned"] = "directions in the nodes' local axes were turned into global axes"
        return turned._replace(node=dof.node)  # the study may have renumbered the node

    def _check_frequencies(self, frequency: np.ndarray) -> None:
        finite = np.isfinite(frequency)
        if not finite.all():
            where = self._point(int(finite.argmin()))
            raise InputError(f"{self.place}: the frequency at {where} is not finite; correct or remove it")
        if frequency.min() < 0:
            where = self._point(int(frequency.argmin()))
            raise InputError(f"{self.place}: the frequency at {where} is negative; export a one-sided FRF")

    def _usable_points(
        self, frequency: np.ndarray, values: np.ndarray, coherence: np.ndarray | None
    ) -> np.ndarray | slice:
        """The points that have a value, by ascending frequency. A missing one is never filled in."""
        finite = np.isfinite(values)
        if coherence is not None:
            finite &= np.isfinite(coherence)
        if finite.all() and (np.diff(frequency) > 0).all():
            return slice(None)
        if not finite.any():
            raise InputError(f"{self.place}: none of its values is a finite number; export it again")
        if not finite.all():
            missing = np.unique(frequency[~finite])
            where = f"{missing[0]:g} Hz"
            if len(missing) > 1:
                where = f"{len(missing)} lines from {missing[0]:g} to {missing[-1]:g} Hz"
            self.guesses["missing"] = f"values that are not finite numbers were left out, at {where}"
        return self._ascending(np.flatnonzero(finite), frequency, values)

    def _ascending(self, points: np.ndarray, frequency: np.ndarray, values: np.ndarray) -> np.ndarray:
        order = points[np.argsort(frequency[points], kind="stable")]
        repeated = np.diff(frequency[order]) == 0
        clash = repeated & (values[order][1:] != values[order][:-1])
        if clash.any():
            first, second = order[clash.argmax() :][:2]
            raise InputError(
                f"{self.place}: {frequency[first]:g} Hz has different values at {self._point(first)} and "
                f"{self._point(second)}; remove one, label each channel, or export more digits"
            )
        if (np.diff(frequency[points]) < 0).any():
            self.guesses["order"] = "the frequency lines were not ascending, and were sorted"
        if repeated.any():
            self.guesses["repeats"] = "frequency lines that repeat with the same values were used once"
        return order[np.concatenate([[True], ~repeated])]

    def _point(self, index: int) -> str:
        return f"point {index + 1}" if self.lines is None else f"line {self.lines[index]}"


def is_rotation(dof: Dof | None) -> bool:
    """Whether a DOF is known, and is a rotation or a moment."""
    return dof is not None and dof.direction.startswith("R")


def _suits(unit: Unit, response: Dof, reference: Dof) -> bool:
    if unit.has_motion and unit.rotation != is_rotation(response):
        return False
    return unit.length == 1 - is_rotation(response) - is_rotation(reference)


def findings_of(records: Sequence[Record], subject: str) -> list[Finding]:
    """Each fault and each guess once, however many channels it touches."""
    guesses = dict.fromkeys(guess for record in records for guess in record.guesses.items())
    faults = dict.fromkeys(fault for record in records for fault in record.faults)
    return list(faults) + [
        Finding(
            _FINDING_CODES.get(topic, Code(f"inferred_{topic}", Severity.NOTE)), subject, f"{subject}: {text}"
        )
        for topic, text in guesses
    ]
