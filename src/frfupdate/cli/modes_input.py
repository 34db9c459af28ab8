"""What `frfupdate modes` looks for modes in: FRFs within a band, or a study's ambient records."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from frfupdate.core.frf import Dof, Frf
from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import selection_of
from frfupdate.experiment.fit_section import FitSection, IdentificationSection
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.without_study import StatedUnits, read_plain_file
from frfupdate.experiment.relabelling import relabelled
from frfupdate.experiment.selection import Selection
from frfupdate.formats.common.frf_record import findings_of
from frfupdate.modal.traces import FEWEST_LINES
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.in_process import InProcess
from frfupdate.stages.measure import measure
from frfupdate.study.files import geometry_has_axes
from frfupdate.study.loading import load_any_study
from frfupdate.study.study import Study
from frfupdate.study.without_model import StudyWithoutModel

_STUDY_SUFFIXES = (".yaml", ".yml")


class FrfsInBand(NamedTuple):
    """Fully labelled FRFs."""

    frfs: list[Frf]
    notes: list[str]
    unstated: str = ""  # what the file lacks, for which the labels are only stand-ins
    choices: IdentificationSection = IdentificationSection()
    is_study: bool = False


class AmbientStudy(NamedTuple):
    """What a study without FRFs says of its ambient test."""

    entries: list[AmbientRecord]
    fit: FitSection
    own_axes: bool


def read_test(
    source: Path, band: tuple[float, float] | None, units: StatedUnits
) -> FrfsInBand | AmbientStudy:
    """Read the FRFs of a file or a study. `band` replaces a study's own `band` and `exclude`."""
    selection = Selection(bands=(band,) if band else ())
    if source.suffix.lower() in _STUDY_SUFFIXES:
        if any(units):
            raise InputError(
                f"{source}: --unit and --frequency-unit are for a file of FRFs; in a study, state `unit` or "
                "`frequency_unit` under `measurements`"
            )
        study = load_any_study(source)
        measurements, fit = study.first_test
        fit = fit if band is None else _in_other_band(fit, band)
        ambient = [entry for entry in measurements if isinstance(entry, AmbientRecord)]
        if ambient and all(isinstance(entry, AmbientRecord | MeasuredModes) for entry in measurements):
            return AmbientStudy(ambient, fit, geometry_has_axes(study.test, source.absolute().parent))
        test, selection = _of_study(source, study, fit), selection_of(fit)
    else:
        test = _of_file(source, units)
    in_band = [_within(frf, selection) for frf in test.frfs]
    frfs = [frf for frf in in_band if len(frf.values) >= FEWEST_LINES]
    if not frfs:
        low = min(frf.frequency_hz[0] for frf in test.frfs)
        high = max(frf.frequency_hz[-1] for frf in test.frfs)
        raise InputError(
            f"{source}: no FRF has {FEWEST_LINES} lines in the band, which are needed to find a mode; the "
            f"data runs from {low:g} to {high:g} Hz"
        )
    return test._replace(frfs=frfs)


def _in_other_band(fit: FitSection, band: tuple[float, float]) -> FitSection:
    """The study's choices outside this other band do not apply."""
    inside = {key: [hz for hz in listed if band[0] <= hz <= band[1]] for key, listed in fit.identification}
    return fit.model_copy(
        update={"band": [band], "exclude": [], "identification": IdentificationSection(**inside)}
    )


def _of_study(source: Path, study: Study | StudyWithoutModel, fit: FitSection) -> FrfsInBand:
    folder = source.absolute().parent
    measurements, _ = study.first_test
    if isinstance(study, Study) and study.tests[0].simulations:
        if study.tests[0].model.kind in ("command", "deck"):
            raise InputError(
                f"{source}: its simulated measurement needs a run of the solver; use `frfupdate run`"
            )
        measured = InProcess(study, Workspace(study.folder, study.folder / "runs")).measure(0)
    else:
        measured = measure(
            measurements, folder, geometry_has_axes(study.test, folder), needed=selection_of(fit).covers
        )
    measured = relabelled(measured, fit.relabel)
    if not measured.frfs:
        raise InputError(f"{source}: its measurements are modes already; name a study or a file with FRFs")
    notes = [finding.message for finding in measured.notes.findings]
    return FrfsInBand(measured.frfs, notes, choices=fit.identification, is_study=True)


def _of_file(source: Path, units: StatedUnits) -> FrfsInBand:
    records = read_plain_file(source, units)
    frfs = [record.finish() for record in records]
    notes = [finding.message for finding in findings_of(records, source.name)]
    unstated = []
    if not all(frf.response and frf.reference for frf in frfs):
        unstated.append("the DOFs")
    if not all(frf.quantity for frf in frfs):
        unstated.append("the quantity")
    if unstated:
        # The poles depend on neither. Each FRF becomes a sensor of its own, under one force.
        frfs = [
            replace(
                frf, response=Dof(number, "S"), reference=Dof(0, "S"), quantity=frf.quantity or "accelerance"
            )
            for number, frf in enumerate(frfs, 1)
        ]
    return FrfsInBand(frfs, notes, " or ".join(unstated))


def _within(frf: Frf, selection: Selection) -> Frf:
    used = selection.covers(frf.frequency_hz)
    coherence = None if frf.coherence is None else frf.coherence[used]
    return replace(frf, frequency_hz=frf.frequency_hz[used], values=frf.values[used], coherence=coherence)
