"""The findings as the page lists them: by kind, under a plain sentence, and linked to what shows them."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from frfupdate.core.results import Results
from frfupdate.report import configurations
from frfupdate.report.channels import Channel
from frfupdate.report.mode_tables import Pair

# For each code, what it means, and the section that shows it. The codes inferred_… stand for themselves.
KINDS = {
    "ambiguous_pair": ("A measured frequency could belong to another mode", "pairs"),
    "at_bound": ("A value reaches its bound", "parameters"),
    "band_outside_data": ("The band reaches beyond the data", "frfs"),
    "calibration": ("A gain is off", "errors"),
    "coarse_resolution": ("Some peaks are narrower than three lines", "frfs"),
    "coarse_solver_lines": ("The solver's frequency lines are too coarse", "frfs"),
    "complex_modes": ("Some measured shapes are complex", "pairs"),
    "copied_file": ("Two channels hold the same data", "frfs"),
    "cut_pulse": ("A hammer's pulse is cut off", "frfs"),
    "dead_channel": ("A channel holds no signal", "channels"),
    "delay": ("Some channels are delayed", "errors"),
    "distant_model": ("The model is far from the test", "frfs"),
    "double_hit": ("A record holds a double hit", "frfs"),
    "drift": ("The channels disagree on a frequency", "frfs"),
    "elements_left_out": ("Some elements are not drawn", "method"),
    "exponential_window": ("An exponential window may add damping", "errors"),
    "far_point": ("A test point lies far from the model", "points"),
    "files_disagree": ("Two records of one channel differ", "frfs"),
    "flattened_mode": ("The model's peak is far lower than a measured one", "frfs"),
    "gaps": ("The records have gaps", "method"),
    "hum": ("Mains hum spoils some lines", "frfs"),
    "impossible_coherence": ("The coherence lies outside 0 to 1", "frfs"),
    "local_axes": ("Some directions are in local axes", "points"),
    "loose_alignment": ("The test's points fit the model only loosely", "points"),
    "massless_elements": ("Some elements have no mass", "method"),
    "mechanism": ("The model has a mechanism", "method"),
    "missing_lines": ("Lines without a finite value were left out", "method"),
    "model_form": ("The model differs from the test in a way that no parameter mends", "pairs"),
    "no_clear_modes": ("The test shows no clear resonance", "frfs"),
    "no_damping": ("The model has no damping", "frfs"),
    "no_shapes": ("The measured modes have no shapes", "pairs"),
    "not_converged": ("The full model has not confirmed the values", "method"),
    "ordinary_coherence": ("Ordinary coherence under several shakers was not used", "method"),
    "overload": ("A record is overloaded", "frfs"),
    "overridden_quantity": ("The study's quantity replaced the file's", "method"),
    "overridden_unit": ("The study's unit replaced the file's", "method"),
    "partial_shape": ("Some setups do not show a mode", "pairs"),
    "poor_coherence": ("The coherence is poor", "frfs"),
    "poor_fit": ("The model misses some measured FRFs", "frfs"),
    "poor_pair": ("A pair of modes still differs", "pairs"),
    "reciprocity": ("Reciprocal channels differ", "frfs"),
    "repeated_lines": ("Repeated lines were used once", "method"),
    "reversed_polarity": ("A sensor or a force seems to be reversed", "frfs"),
    "roving_mass": ("A roving sensor shifts the frequencies", "errors"),
    "sensor_mass": ("The sensors' mass lowers the frequencies", "errors"),
    "short_channel": ("A table's last FRF ends before the others", "method"),
    "short_record": ("A record is too short for its lowest mode", "spectra"),
    "similar_shapes": ("The sensors cannot tell some modes apart", "macs"),
    "skipped_data": ("Part of a file was not used", "method"),
    "soft_support": ("The supports give more than the model's do", "errors"),
    "solver_failed": ("A run of the solver failed", "method"),
    "solver_warning": ("The solver warns of something in the model", "method"),
    "starts_disagree": ("Only one start of the search found this fit", "starts"),
    "stated_value": ("The data contradict a value that the study states", "errors"),
    "swapped_labels": ("Two labels seem to be swapped", "points"),
    "truncated_modes": ("The solver gives too few modes", "frequencies"),
    "truncated_response": ("A response is cut off before it has died away", "frfs"),
    "unconfirmed_axes": ("The test's axes are not confirmed", "points"),
    "uncoupled_channel": ("The model does not move at a channel", "channels"),
    "uneven_damping": ("The modes' damping differs from the model's", "pairs"),
    "unidentifiable": ("The test cannot determine a parameter", "parameters"),
    "uniform_change": ("All stiffnesses changed alike", "changes"),
    "unknown_twist": ("A sensor would feel a beam's twist, which the solver does not give", "points"),
    "unmeasured_mode": ("The test lacks a mode of the model", "macs"),
    "unpaired_mode": ("A measured mode has no partner in the model", "pairs"),
    "unscaled_modes": ("The measured shapes have no scale", "parameters"),
    "unsorted_lines": ("Frequency lines were sorted", "method"),
    "unstable": ("The values depend on which data are used", "movement"),
    "weak_force": ("Lines with too little force were left out", "method"),
    "weak_mode": ("A weak mode is not matched", "pairs"),
    "wrong_axis": ("A direction seems to be mislabelled", "points"),
    "wrong_driving_point": ("The force seems to act at another point", "points"),
    "wrong_quantity": ("A channel seems to hold another quantity", "frfs"),
    "wrong_units": ("A unit or a calibration seems to be wrong", "frfs"),
}
_LAST_RESORT = "method"  # which every page has
MODEL_LABEL = " (in the model, "  # a subject that the study has renamed ends with the model's label
_TEST_MODE = re.compile(r"test mode (\d+) at")


class Entry(NamedTuple):
    """One finding."""

    subject: str
    message: str
    target: str  # the id of what shows it


class Kind(NamedTuple):
    """The findings of one code and severity, so that one fault on a hundred channels hides no other."""

    code: str
    severity: str
    title: str
    entries: list[Entry]  # of channels, the worst first


def findings_by_kind(
    results: Results,
    channels: Sequence[Channel],
    pairs: Sequence[Pair],
    parameters: Mapping[str, str],
    sections: Collection[str],
) -> list[Kind]:
    """The gravest first. `parameters` has each one's id by its name, and `sections` the page's other ids."""
    targets = {(f"test mode {pair.number}", pair.configuration): pair.id for pair in pairs}
    for channel in reversed(channels):  # so that a sensor stands for the worst of its channels
        response, reference = channel["response"], channel["reference"]
        for name in (
            f"{response}/{reference}",
            response,
            reference,
            f"sensor {response}",
            f"force {reference}",
        ):
            targets[name, channel["configuration"]] = channel["id"]
    ranks = {channel["id"]: rank for rank, channel in enumerate(channels)}
    # Results up to release 0.3.0 do not say which findings are only notes.
    unknown = "note" if results.summary["verdict"] == "supported" else "finding"
    kinds: dict[tuple[str, str], Kind] = {}
    for finding in results.findings.to_dict("records"):
        code, subject, severity = finding["code"], finding["subject"], finding.get("severity", unknown)
        title, section = KINDS.get(code, (code.replace("_", " ").capitalize(), _LAST_RESORT))
        text, configuration = configurations.split_label(results, subject)
        text = text.rpartition(MODEL_LABEL)[2].removesuffix(")")
        if mode := _TEST_MODE.match(text):
            text = f"test mode {mode[1]}"
        target = parameters.get(subject) if section == "parameters" else targets.get((text, configuration))
        if target is None or (section == "errors" and section in sections):
            target = next(each for each in (section, "frfs", _LAST_RESORT) if each in sections)
        kind = kinds.setdefault((code, severity), Kind(code, severity, title, []))
        kind.entries.append(Entry(subject, finding["message"].removeprefix(f"{subject}: "), target))
    for kind in kinds.values():
        kind.entries.sort(key=lambda entry: ranks.get(entry.target, -1))
    return list(kinds.values())
