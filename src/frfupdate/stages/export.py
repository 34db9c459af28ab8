"""The stage `export`: the updated model as files that other programs, and further studies, can use."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from frfupdate.core.frf import Dof, Frf
from frfupdate.core.output_folder import OutputFolder
from frfupdate.core.results import Results
from frfupdate.core.settings import Section
from frfupdate.core.study_fields import File
from frfupdate.errors import InputError
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.formats.uff.writing import write_uff
from frfupdate.models.matrices.section import MatricesModel
from frfupdate.models.structure.section import StructureModel
from frfupdate.models.system import Damping, System
from frfupdate.solvers.command.from_section import build_command
from frfupdate.solvers.command.section import CommandModel
from frfupdate.solvers.deck.properties import parametrize
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.solvers.stored_modes import ModesModel
from frfupdate.stages.export_matrices import write_matrices
from frfupdate.study.yaml_file import write_yaml

if TYPE_CHECKING:
    from frfupdate.study.study import Study

_MATRIX_FILES = ("matrices.yaml", "dofs.csv", "stiffness.mtx", "mass.mtx")
_FRF_FILE = "frfs.uff"
_VISCOUS_FILE = "viscous.mtx"


class ExportedTest(Section):
    """One test's model, and what its parameters stand for."""

    name: str
    model: Annotated[
        MatricesModel | StructureModel | DeckModel | CommandModel | ModesModel, Field(discriminator="kind")
    ]
    binding: dict[str, float | str]
    has_frfs: bool

    @property
    def has_matrices(self) -> bool:
        """Whether it is written as the system's matrices, and not as the solver's input."""
        return self.model.kind in ("matrices", "structure")

    @property
    def files(self) -> list[str]:
        """The names of what is written for it, but for the files that a deck includes."""
        model = self.model
        names = [_FRF_FILE] if self.has_frfs else []
        if model.kind == "command":
            return names + [f"solver/{each.name}" for each in (*model.files, *model.templates)]
        if model.kind == "deck":
            return [*names, f"solver/{Path(model.file).name}"]
        if model.kind == "modes":
            return names
        return [*names, *_MATRIX_FILES, *([_VISCOUS_FILE] if model.has_viscous_matrix else [])]


class ExportSettings(Section):
    """What to write, and where."""

    target: str  # the folder that the files go to
    study: dict[str, Any]  # as its file would have it in that folder
    tests: tuple[ExportedTest, ...]
    # The study's files, and where a copy of each goes, so that the folder works wherever it is put.
    inputs: list[tuple[File, str]]

    @classmethod
    def of(cls, study: "Study", files: Sequence[str], target: Path) -> "ExportSettings":
        """The study as it will stand in `target`, with the `files` that it reads copied under `inputs/`."""
        paths = {name: Path(os.path.normpath(study.folder.absolute() / name)) for name in files}
        copies = _copies(paths)
        sources = {copy: (study.folder / name).resolve() for name, copy in copies.items()}
        for name, copy in copies.items():
            if (study.folder / name).resolve() != sources[copy]:
                raise InputError(
                    f"{name}: through a link, this is another file than {sources[copy]}, but both would be "
                    f"copied to {copy}; rename one, or name the link's target in the study"
                )
        return cls(
            target=str(target),
            study=study.model_dump(mode="json", exclude_defaults=True, context=copies.__getitem__),
            inputs=list(copies.items()),
            tests=tuple(
                ExportedTest(name=test.name, model=test.model, binding=test.binding, has_frfs=test.has_frfs)
                for test in study.tests
            ),
        )

    @property
    def folders(self) -> list[str]:
        """Within the target, for each test."""
        return ["", *(f"configurations/{test.name}/" for test in self.tests[1:])]

    @property
    def files(self) -> list[str]:
        """The names of all that the stage writes, but for the copies of the inputs and a deck's includes."""
        own = zip(self.folders, self.tests, strict=True)
        return [
            "parameters.csv",
            "study.yaml",
            *(folder + name for folder, test in own for name in test.files),
        ]


def export(
    settings: ExportSettings,
    folder: Path,
    results: Results,
    systems: Sequence[System],
    paths: Mapping[str, Path],
) -> None:
    """Write each of the settings' `files` to its path. `systems` are of the tests that have matrices."""
    write_csv(paths["parameters.csv"], results.parameters)
    write_yaml(paths["study.yaml"], _starting_from(settings.study, results.values))
    with ThreadPoolExecutor(1) as background:  # copying mostly waits for the disk
        copies = background.submit(_copy_inputs, settings, folder)
        includes = _write_models(settings, folder, results, systems, paths)
    written = [*settings.files, *copies.result(), *includes]
    # What an earlier model left, and this one lacks.
    target = Path(settings.target)
    OutputFolder(target.parent).remove_others(target, [target / name for name in written])


def _copy_inputs(settings: ExportSettings, folder: Path) -> list[str]:
    """Returns the names of the copies."""
    sources = {copy: folder / name for name, copy in settings.inputs}
    for copy, source in sources.items():
        with _written(settings, copy) as draft:
            shutil.copyfile(source, draft)
            shutil.copymode(source, draft)
    return list(sources)


def _write_models(
    settings: ExportSettings,
    folder: Path,
    results: Results,
    systems: Sequence[System],
    paths: Mapping[str, Path],
) -> list[str]:
    """Each test's model and FRFs. Returns the names of the decks' includes, which are not among the paths."""
    includes = []
    unread = iter(systems)
    for within, test in zip(settings.folders, settings.tests, strict=True):
        own_paths = {name: paths[within + name] for name in test.files}
        own = results.of_configuration(test.name)
        if test.has_frfs:
            write_uff(own_paths[_FRF_FILE], _updated_frfs(own))
        if test.model.kind == "command":
            command = build_command(test.model, folder)
            for name in *command.files, *command.templates:
                command.request(results.values).write_input(name, own_paths[f"solver/{name}"])
        elif test.model.kind == "deck":
            deck = parametrize(test.model, folder, test.binding)
            (_, main), *included = deck.deck.updated(deck.changes(results.values)).items()
            own_paths[test.files[-1]].write_bytes(main)
            for name, content in included:
                includes.append(f"{within}solver/{name}")
                with _written(settings, includes[-1]) as draft:
                    draft.write_bytes(content)
        elif test.has_matrices:
            system = next(unread).bound(test.binding)
            if "damping" in own.modes and own.modes["damping"].notna().all():
                system = replace(system, damping=Damping(tuple(own.modes["damping"])))
            write_matrices(own_paths, system, results.values)
    return includes


@contextmanager
def _written(settings: ExportSettings, name: str) -> Iterator[Path]:
    """The draft of a file that the rule does not name."""
    path = Path(settings.target, name)
    with OutputFolder(Path(settings.target).parent).writing([path]) as drafts:
        yield drafts[path]


def _updated_frfs(results: Results) -> list[Frf]:
    frfs = []
    for row, (_, curve) in zip(results.fit.itertuples(), results.curves.groupby("channel"), strict=True):
        curve = curve.drop_duplicates("frequency_hz")
        values = curve["updated_real"].to_numpy() + 1j * curve["updated_imag"].to_numpy()
        labels = (Dof.parse(row.response), Dof.parse(row.reference), row.quantity)
        frfs.append(Frf(*labels, curve["frequency_hz"].to_numpy(), values))
    return frfs


def _starting_from(study: dict[str, Any], values: Mapping[str, float]) -> dict[str, Any]:
    """The study with those initial values. Whatever took the old ones by default keeps them."""
    content = deepcopy(study)
    tests = content.get("configurations", {}).values() or [content]
    simulations = [
        entry["simulated"] for test in tests for entry in test["measurements"] if "simulated" in entry
    ]
    for name, parameter in content["parameters"].items():
        if "prior" in parameter:
            parameter["prior"].setdefault("mean", parameter["initial"])
        for simulation in simulations:
            simulation["truth"].setdefault(name, parameter["initial"])
        parameter["initial"] = float(values[name])
    first = {key: content.pop(key) for key in ("model", "parameters", "measurements") if key in content}
    return first | content


def _copies(paths: dict[str, Path]) -> dict[str, str]:
    """The copies keep their places among each other, since one file may include another."""
    drives = list(dict.fromkeys(path.drive.lower() for path in paths.values()))
    copies: dict[str, str] = {}
    for number, drive in enumerate(drives, 1):
        on_drive = {name: path for name, path in paths.items() if path.drive.lower() == drive}
        root = os.path.commonpath([path.parent for path in on_drive.values()])
        folder = Path("inputs" if number == 1 else f"inputs_{number}")
        copies |= {name: (folder / path.relative_to(root)).as_posix() for name, path in on_drive.items()}
    return copies
