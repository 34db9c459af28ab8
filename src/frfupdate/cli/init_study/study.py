"""Writes the study, and any file that it needs."""

import json
from pathlib import Path

import numpy as np

from frfupdate.cli.init_study.models import (
    TEMPLATE,
    ModelLines,
    Named,
    describe_ansys,
    describe_deck,
    describe_results,
    units_for,
)
from frfupdate.cli.init_study.test import TestLines, describe_test
from frfupdate.core.files import write_text, written_together
from frfupdate.core.input_files import name_from
from frfupdate.core.shell import command_line
from frfupdate.diagnostics.candidates.lines import quoted
from frfupdate.errors import InputError
from frfupdate.formats.ansys.model import is_cdb, read_cdb_materials, read_cdb_mesh
from frfupdate.formats.result_files import beside, deck_beside, result_format
from frfupdate.solvers.deck.checks import materials_of
from frfupdate.solvers.stored_modes import ModesModel, StoredModel
from frfupdate.study.study import Study

_STUDY = "study.yaml"
_ANSYS_STUDY = "update.yaml"
_SCHEMA = "study.schema.json"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def init_study(
    folder: Path,
    model: Path | None,
    test: Path | None,
    geometry: Path | None,
    solver: str | None,
    case: int | None,
) -> str:
    """Write the study into a folder, replacing nothing, and return what to do next."""
    if model is None or test is None:
        raise InputError("init: give both --model and --test, or neither for a small example")
    _require_absent(folder, _STUDY, _SCHEMA)
    for path in filter(None, (model, test, geometry)):
        if not path.is_file():
            raise InputError(f"{path}: there is no such file")

    def named(path: Path) -> str:
        return quoted(name_from(folder, path))

    tested = describe_test(test, geometry, named)
    if result_format(model) or model.suffix.lower() in _TABLE_SUFFIXES:
        studies = _of_results(model, case, tested, named)
    elif is_cdb(model):
        materials = read_cdb_materials(model)
        units = units_for(np.array(list(materials.values())), read_cdb_mesh(model), tested)
        studies = {_STUDY: describe_ansys(model, model, materials, units, tested, named)}
    else:
        studies = {_STUDY: describe_deck(model, solver, tested, named)}

    head = [
        f"# yaml-language-server: $schema={_SCHEMA}",
        "# Values are in SI units, whatever the model's are. Paths are relative to this file.",
        f"title: {quoted(model.stem)}",
    ]
    texts = {name: "\n".join([*head, *each.lines, *tested.lines, ""]) for name, each in studies.items()}
    if template := "".join(each.template for each in studies.values()):
        texts[TEMPLATE] = template
    texts[_SCHEMA] = json.dumps(Study.model_json_schema(), indent=2)
    _require_absent(folder, *texts)
    with written_together([folder / name for name in texts]) as drafts:
        for name, text in texts.items():
            write_text(drafts[folder / name], text)
    said = "\n".join(f"Wrote {folder / name}. {each.found}" for name, each in studies.items())
    return f"{said}{tested.to_do}\nNext:\n  frfupdate check {command_line(folder / _STUDY)}"


def _require_absent(folder: Path, *names: str) -> None:
    for name in names:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name}: exists already, and init replaces nothing; choose another folder"
            )


def _of_results(path: Path, case: int | None, test: TestLines, named: Named) -> dict[str, ModelLines]:
    """A study for a check and, for ANSYS, another for an update."""
    stored = StoredModel.read(ModesModel(kind="modes", file=str(path), case=case), Path())
    results, mesh, deck = stored.results, stored.mesh, stored.deck
    materials = materials_of(deck) if deck else np.array(list(results.materials.values()))
    units = units_for(materials, mesh, test)
    found = (
        f"It has {len(results.natural_hz)} modes of {results.program}, at {len(results.nodes):,} nodes. "
        f"The units seem to be {units}."
    )
    if mesh is None:
        found += (
            " The file has no mesh; for the test's geometry and the pictures, name its deck in model.mesh."
        )
    lines = describe_results(path, deck_beside(path) if deck else None, case, units, test, named)
    studies = {_STUDY: ModelLines(lines, found)}
    if result_format(path) == "rst":
        archive = beside(path, (".cdb",))
        update = describe_ansys(
            archive or path.with_suffix(".cdb"), path, results.materials, units, test, named
        )
        needs = "" if archive else f" First write the model to {path.with_suffix('.cdb')}, with CDWRITE,DB."
        studies[_ANSYS_STUDY] = update._replace(found=f"It is for the update. {update.found}{needs}")
    return studies
