"""The stage `report`: the study's page."""

from collections.abc import Mapping
from pathlib import Path

from frfupdate.core.results import Results
from frfupdate.models.structure.from_section import describe
from frfupdate.models.structure.geometry import outline
from frfupdate.report.about_study import AboutStudy
from frfupdate.report.page import render_report
from frfupdate.report.parameter_units import parameter_quantities
from frfupdate.report.provenance import Provenance
from frfupdate.study.model import ModelSection


def report(
    results: Results,
    title: str,
    study_file: str,
    model: ModelSection,
    provenance: Provenance,
    study_hash: str,
    inputs: Mapping[str, str],
    folder: Path,
) -> str:
    """The page as HTML. `inputs` has the hash of each of the study's files, which lie in `folder`."""
    geometry = outline(describe(model, folder), results.values) if model.kind == "structure" else None
    hashes = {"The study's settings": study_hash} | dict(inputs)
    units = "Frequencies are in Hz, and values without a stated unit in SI."
    if model.kind != "structure" and model.kind != "command" and model.units != "SI":
        units += f" The model was read as {model.units}."
    quantities = parameter_quantities(model, folder)
    about = AboutStudy(
        title, study_file, _exported(model), quantities, geometry, f"{units} {provenance}", hashes
    )
    return render_report(results, about)


def _exported(model: ModelSection) -> tuple[str, str] | None:
    """What the stage `export` writes of the model, and where in the results."""
    if model.kind == "deck":
        return "deck", f"updated_model/solver/{Path(model.file).name}"
    places = {
        "command": ("solver input", "updated_model/solver/"),
        "matrices": ("matrices", "updated_model/"),
        "structure": ("model", "updated_model/study.yaml"),
    }
    return places.get(model.kind)
