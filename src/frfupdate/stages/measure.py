"""The stage `measure`: every measurement, read or simulated, as FRFs or modes in SI units."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from frfupdate.core.frf import Dof, Frf, Grid
from frfupdate.core.layout import Layout
from frfupdate.core.modes import Deviations, ModeSet
from frfupdate.core.notes import Notes
from frfupdate.core.parameter_section import build_space
from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.parquet import (
    read_columns,
    read_complex,
    read_groups,
    read_labels,
    read_metadata,
    read_numbers,
    write_table,
)
from frfupdate.core.seeds import stream
from frfupdate.core.sensors import Sensor
from frfupdate.core.settings import Section, from_plain, to_plain
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.frf_section import MeasurementFile
from frfupdate.experiment.measurements.frfs import load_measurement
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.modes import load_modes
from frfupdate.experiment.measurements.record_section import TimeRecords
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.experiment.simulated_noise import add_noise
from frfupdate.formats.common.frf_record import Lines
from frfupdate.formats.tables.frf_table import to_table
from frfupdate.solvers.deck.settings import DeckSettings

if TYPE_CHECKING:
    from frfupdate.study.study import Study

# Gives the table its columns in a study that has modes alone.
_NO_FRF = Frf(None, None, None, np.empty(0), np.empty(0, complex))

# The full model's (channel, line) FRFs at some values of the parameters.
TrueFrfs = Callable[[np.ndarray, Grid], np.ndarray]


class SimulatedTest(Section):
    """What a simulated measurement depends on, besides its own entry and the model's matrices."""

    space: ParameterSpace
    seed: int = 0
    configuration: int = 0  # each has noise of its own
    sensors: tuple[Sensor, ...] = ()
    added_masses: tuple[tuple[int, float], ...] = ()
    deck: DeckSettings | None = None

    @classmethod
    def of(
        cls, study: "Study", number: int, layout: Layout, deck: DeckSettings | None
    ) -> "SimulatedTest | None":
        """None if that test has no simulated measurement."""
        test = study.tests[number]
        if not test.simulations:
            return None
        # A fixed parameter may be true at another value, but a command is not told of it.
        space = study.space if test.model.kind == "command" else build_space(study.parameters)
        return cls(
            space=space,
            seed=study.seed,
            configuration=number,
            sensors=layout.sensors,
            added_masses=test.added_masses,
            deck=deck and deck.model_copy(update={"space": space, "binding": {}}),
        )


def measure(
    measurements: Sequence[Measurement],
    folder: Path,
    own_axes: bool = False,
    simulated: SimulatedTest | None = None,
    true_frfs: TrueFrfs | None = None,
    needed: Lines | None = None,
    ambient: Measured | None = None,
) -> Measured:
    """Read or simulate every measurement.

    With `own_axes`, the test's geometry turns the directions, so that no reader must. Without `true_frfs`, a
    simulation gives just its channels and lines, with values of one. A file must have a finite value at each
    of the `needed` lines. `ambient` is what the stage `identify_ambient` made of the ambient records.
    """
    frfs = []
    ambient = ambient or Measured([])
    mode_sets = list(ambient.modes)
    notes = ambient.notes
    for number, entry in enumerate(measurements):
        if isinstance(entry, AmbientRecord):
            continue
        if isinstance(entry, MeasurementFile | TimeRecords):
            read, findings = load_measurement(entry, folder, needed, own_axes)
            frfs += read
            notes += Notes(findings)
            continue
        if isinstance(entry, MeasuredModes):
            modes, findings = load_modes(entry, folder, own_axes)
            mode_sets.append(modes)
            notes += Notes(findings)
            continue
        simulation = entry.simulated
        grid = simulation.grid
        if simulated is None or true_frfs is None:
            values = np.ones((len(grid.channels), len(grid.omega)), complex)
        else:
            exact = true_frfs(simulated.space.values_of(simulation.truth), grid)
            name = f"measure {simulated.configuration}" if simulated.configuration else "measure"
            values = add_noise(exact, simulation.noise, stream(simulated.seed, name, number))
        frfs += [
            Frf(*channel, grid.frequency_hz, row) for channel, row in zip(grid.channels, values, strict=True)
        ]
        notes += Notes(method=[("Measurement", f"Simulated, with {100 * simulation.noise:g} % noise")])
    return Measured(frfs, notes, tuple(mode_sets), spectra=ambient.spectra)


def write_measured(path: Path, measured: Measured) -> None:
    """The FRF table, with a `record` column since two files may hold the same channel.

    The modes, and each record's exponential window, are in the file's notes.
    """
    frfs = measured.frfs or [_NO_FRF]
    records = np.repeat(np.arange(len(frfs)), [len(frf.frequency_hz) for frf in frfs])
    metadata = {
        "notes": to_plain(measured.notes),
        "window_decay": [frf.window_decay for frf in measured.frfs],
        "modes": [_plain_modes(modes) for modes in measured.modes],
        "spectra": None if measured.spectra is None else measured.spectra.to_dict("list"),
    }
    write_table(path, to_table(frfs).assign(record=records), metadata)


def read_measured(path: Path) -> Measured:
    """The inverse of `write_measured`."""
    metadata = read_metadata(path)
    frfs = _frfs(path, metadata["window_decay"])
    spectra = pd.DataFrame(metadata["spectra"]) if metadata["spectra"] else None
    notes = from_plain(Notes, metadata["notes"])
    return Measured(frfs, notes, tuple(map(_modes, metadata["modes"])), spectra=spectra)


def read_ambient(files: Mapping[str, Any]) -> Measured | None:
    """From a job's input `ambient`, which only a test with ambient records has."""
    return read_measured(files["ambient"]) if files.get("ambient") else None


def _frfs(path: Path, window_decays: Sequence[float | None]) -> list[Frf]:
    """One for each record. The table is read by columns, since it would take several times their memory."""
    records = read_groups(path, "record")
    responses, references, quantities = (
        read_labels(path, name, [rows.start for rows in records])
        for name in ("response", "reference", "quantity")
    )
    frequency_hz = read_numbers(path, ["frequency_hz"])[:, 0]
    values = read_complex(path)
    coherence = read_numbers(path, ["coherence"])[:, 0] if "coherence" in read_columns(path) else None
    frfs = []
    for record, (rows, window_decay) in enumerate(zip(records, window_decays, strict=True)):
        channel = Dof.parse(responses[record]), Dof.parse(references[record]), quantities[record]
        own = None if coherence is None or np.isnan(coherence[rows]).any() else coherence[rows]
        frfs.append(Frf(*channel, frequency_hz[rows], values[rows], own, window_decay))
    return frfs


def _plain_modes(modes: ModeSet) -> dict[str, Any]:
    return {
        "natural_hz": modes.natural_hz.tolist(),
        "dofs": [str(dof) for dof in modes.dofs],
        "shapes": modes.shapes.tolist(),
        "damping": None if modes.damping is None else modes.damping.tolist(),
        "scaled": modes.scaled,
        "deviations": modes.deviations and [np.asarray(each).tolist() for each in modes.deviations],
    }


def _modes(plain: dict[str, Any]) -> ModeSet:
    return ModeSet(
        np.array(plain["natural_hz"]),
        tuple(map(Dof.parse, plain["dofs"])),
        np.reshape(plain["shapes"], (len(plain["dofs"]), len(plain["natural_hz"]))),
        None if plain["damping"] is None else np.array(plain["damping"]),
        plain["scaled"],
        deviations=plain["deviations"] and _deviations(*plain["deviations"]),
    )


def _deviations(log_hz: list[float], common: float, damping: list[float], shapes: list[Any]) -> Deviations:
    return Deviations(np.array(log_hz), common, np.array(damping), np.array(shapes))
