"""From one ambient record to the resonances of its parts, with the faults of its channels."""

from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path

import numpy as np
from scipy import fft

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.notes import Notes, Progress
from frfupdate.errors import InputError
from frfupdate.experiment.ambient.channels import Channels, channels_of
from frfupdate.experiment.ambient.parts import Part, decimation, parts_of
from frfupdate.experiment.dead_channels import DEAD_CHANNEL
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.recordings import sampling_rate
from frfupdate.experiment.record_faults import OVERLOAD
from frfupdate.formats.common.channel_names import Role
from frfupdate.formats.common.recording import RecordHints
from frfupdate.formats.common.text import some
from frfupdate.formats.record_files import read_recording_blocks
from frfupdate.modal.ambient.identification import Setup
from frfupdate.modal.ambient.search import FEWEST_CYCLES, FEWEST_LINES
from frfupdate.modal.ambient.spectrum import Spectrum

GAPS = Code("gaps", Severity.NOTE)
MANY_GAPS = Code("gaps", Severity.CAUTION)

_USABLE_BAND = 0.45  # of the sampling rate; an anti-aliasing filter takes the rest
_MOST_MISSING = 0.2  # the share of a part that a channel may lack beyond the others
# A Gaussian signal that is clipped on this share of its samples reads as much too low.
_MOST_CLIPPED = 0.01
_NOTABLE_LOSS = 0.1  # each gap also costs the lowest modes some cycles on both sides
_NOTABLE_CLIPPING = 1e-4  # rounding alone may give a flat top this rarely


def read_setups(
    entry: AmbientRecord,
    folder: Path,
    own_axes: bool,
    band: tuple[float, float],
    add: Sequence[float],
    progress: Progress,
) -> tuple[list[Setup], Notes]:
    """One for each part of the record. The band may reach beyond the record's."""
    path = folder / entry.ambient
    blocks = iter(read_recording_blocks(path, _hints(entry)))
    first = next(blocks)
    rate = sampling_rate(first, entry.rate)
    channels = channels_of(entry, first, own_axes)
    if band[0] >= _USABLE_BAND * rate:
        raise InputError(f"band: it starts above {_USABLE_BAND * rate:g} Hz, where {entry.ambient} ends")
    band = band[0], min(band[1], _USABLE_BAND * rate)
    factor = decimation(rate, band[1])
    parts = parts_of(chain(iter([first]), blocks), channels.positions, rate, factor)
    del first

    setups: list[Setup] = []
    faults: dict[tuple[Code, str], list[str]] = {}  # the channels that have each
    seconds = lost = 0.0
    for part in parts:
        seconds += part.samples * factor / rate
        if part.samples < 2 * FEWEST_LINES:
            lost += part.samples * factor / rate
            continue
        progress(f"{entry.ambient}, to {seconds:.0f} s")
        sound = _sound_channels(part, channels, faults)
        kept = np.count_nonzero(channels.weights[:, ~sound], axis=1) == 0
        if not kept.any():
            lost += part.samples * factor / rate
            continue
        spectrum = _spectrum(part, channels, sound, kept, rate / factor)
        part.blocks.clear()
        lost += spectrum.missing.mean() * spectrum.seconds
        setups.append(Setup.of(spectrum, list(compress(channels.dofs, kept)), band, add))
        del spectrum
        text = "shows none of the modes, only noise, and was left out. Check the sensor, or `skip` it"
        faults.setdefault((DEAD_CHANNEL, text), []).extend(map(str, setups[-1].silent))
    if not setups:
        if any(faults.values()):
            raise InputError(f"{path}: none of its channels holds a signal for long; export it again")
        raise InputError(
            f"{path}: is too short for modes up to {band[1]:g} Hz, or has too many gaps; record at least "
            f"{2 * FEWEST_LINES * factor / rate:.3g} s without one, and better 1,000 cycles of the lowest "
            "mode"
        )

    findings = channels.findings + _findings(entry.ambient, faults, lost, seconds)
    lowest = max(band[0], FEWEST_CYCLES / max(setup.seconds for setup in setups))
    row = f"{entry.ambient}: {seconds:.0f} s of {len(channels.labels)} channels"
    row += f", from {lowest:.3g} to {band[1]:.4g} Hz"
    row += f", decimated by {factor}" if factor > 1 else ""
    row += f", in {len(setups)} parts" if len(setups) > 1 else ""
    return setups, Notes(findings, [("Ambient record", row)])


def _hints(entry: AmbientRecord) -> RecordHints:
    variables: dict[Role, list[str]] = {}
    if entry.variables:
        time = [entry.variables.time] if entry.variables.time else []
        variables = {"response": entry.variables.response, "time": time}
    return RecordHints(entry.columns, entry.sheet, variables, entry.rate, "response", is_ambient=True)


def _sound_channels(part: Part, channels: Channels, faults: dict[tuple[Code, str], list[str]]) -> np.ndarray:
    """Which channels can be used. The others are noted in `faults`."""
    missing = np.sum([each.sum(axis=1) for each in part.missing], axis=0) / part.samples
    clipped = np.sum(part.clipped, axis=0) / part.samples
    dead = missing > 1 - _MOST_MISSING
    gapped = ~dead & (missing > missing.min() + _MOST_MISSING)
    spoilt = ~dead & ~gapped & (clipped > _MOST_CLIPPED)
    if (dead | gapped | spoilt).all():  # distorted modes are better than none
        spoilt[:] = False
    sound = ~(dead | gapped | spoilt)
    for code, text, which in (
        (DEAD_CHANNEL, "is constant or empty, and was left out. Check the sensor, or `skip` it", dead),
        (MANY_GAPS, f"lacks over {_MOST_MISSING:.0%} of its samples, and was left out", gapped),
        (OVERLOAD, f"is clipped on over {_MOST_CLIPPED:.0%} of its samples, and was left out", spoilt),
        (
            OVERLOAD,
            "is clipped, so it reads too low and may show false modes. Record with a wider range",
            sound & (clipped > _NOTABLE_CLIPPING),
        ),
        (GAPS, "has gaps, which were passed over in all channels", sound & (missing > 0)),
    ):
        faults.setdefault((code, text), []).extend(compress(channels.labels, which))
    return sound


def _spectrum(part: Part, channels: Channels, sound: np.ndarray, kept: np.ndarray, rate: float) -> Spectrum:
    """Of the accelerations at the `kept` DOFs."""
    count = part.samples
    omega = 2 * np.pi * fft.rfftfreq(count, 1 / rate)
    weights = channels.weights[kept]
    values = np.zeros((len(weights), len(omega)), np.complex64)
    ramp = np.linspace(0, 1, count)
    for channel in np.flatnonzero(sound):
        samples = np.concatenate([block[channel] for block in part.blocks], dtype=float)
        # A sensor that drifts would leave a step between the record's ends, which leaks into every line.
        samples -= np.polynomial.polynomial.polyval(
            ramp, np.polynomial.polynomial.polyfit(ramp[::16], samples[::16], 1)
        )
        lines = fft.rfft(samples) * np.sqrt(2 / (rate * count))
        if channels.derivatives[channel]:
            lines *= (1j * omega) ** channels.derivatives[channel]
        for row in np.flatnonzero(weights[:, channel]):
            values[row] += weights[row, channel] * lines
    missing = np.concatenate([each[sound].any(axis=0) for each in part.missing])
    return Spectrum(values, count / rate, missing)


def _findings(
    file: str, faults: dict[tuple[Code, str], list[str]], lost: float, seconds: float
) -> list[Finding]:
    findings = []
    for (code, text), labels in faults.items():
        if labels:
            names = some(list(dict.fromkeys(labels)))
            each = "each of " if len(set(labels)) > 1 else ""
            extent = f" ({lost:.3g} s of {seconds:.4g} s)" if code is GAPS else ""
            findings.append(Finding(code, f"{names} in {file}", f"{file}: {each}{names} {text}{extent}"))
    if lost > _NOTABLE_LOSS * seconds:
        message = f"{file}: {lost:.3g} s of its {seconds:.4g} s are lost to gaps, so modes may be missed"
        findings.append(Finding(MANY_GAPS, file, message))
    return findings
