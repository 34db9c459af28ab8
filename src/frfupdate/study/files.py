"""The files that a study reads: those that it names, and those that they bring with them."""

from pathlib import Path

from frfupdate.core.input_files import name_from
from frfupdate.experiment.test_section import ConditionsSection
from frfupdate.formats.deck_files import deck_files
from frfupdate.formats.mesh_files import mesh_includes
from frfupdate.formats.point_files import carries_axes
from frfupdate.formats.result_files import companions
from frfupdate.models.matrices.sources import unnamed_sources
from frfupdate.solvers.command.from_section import build_command
from frfupdate.study.model import ModelSection
from frfupdate.study.study import Study


def brought_files(study: Study, model: ModelSection) -> list[str]:
    """Those that the study does not name, but the model's files bring with them."""
    if model.kind == "structure":
        return []
    names = unnamed_sources(model, study.folder) if model.kind == "matrices" else []
    if model.kind == "deck":
        paths = deck_files(study.folder / model.file)[1:]
    else:
        paths = mesh_includes(study.folder / model.mesh) if model.mesh else []
    if results := model.results if model.kind == "deck" else model.file if model.kind == "modes" else None:
        paths += companions(study.folder / results)
    return list(dict.fromkeys([*names, *(name_from(study.folder, path) for path in paths)]))


def input_files(study: Study) -> list[str]:
    """Every file that the study names, and those that they bring with them."""
    brought = [name for test in study.tests for name in brought_files(study, test.model)]
    return list(dict.fromkeys([*study.files, *brought]))


def read_paths(study: Study, cache: Path) -> list[Path]:
    """The same as paths, and with the files that a command's inputs include."""
    paths = [study.folder / name for name in input_files(study)]
    if study.model.kind == "command":
        paths += build_command(study.model, study.folder).included_paths(cache)
    return paths


def has_own_axes(study: Study) -> bool:
    """Whether the test's geometry turns the measured directions, so that no reader must."""
    return geometry_has_axes(study.test, study.folder)


def geometry_has_axes(test: ConditionsSection | None, folder: Path) -> bool:
    """The same, from the section `test` alone."""
    return bool(test and test.geometry and carries_axes(folder / test.geometry))
