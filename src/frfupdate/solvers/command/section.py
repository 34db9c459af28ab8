"""`kind: command`: the user's own solver, run in a scratch folder for each set of values."""

import codecs
import os
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from frfupdate.core.settings import Section
from frfupdate.core.study_fields import File, known_units, listed, suggestion
from frfupdate.experiment.measurements.frf_section import MeasurementFile
from frfupdate.models.damping_section import DampingSection
from frfupdate.models.matrices.section import MatricesModel
from frfupdate.models.model_section import AnyModel
from frfupdate.solvers.command.templates import placeholders
from frfupdate.solvers.dependencies import SCRIPT_SUFFIXES
from frfupdate.solvers.programs import is_program


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # which knows both systems' separators, and drives
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _inside(name: str) -> str:
    if not _is_inside(name):
        raise ValueError(f"{name!r} must name a file inside the run's folder, so that no run reads another's")
    return PureWindowsPath(name).as_posix()


def _as_mapping(value: Any) -> Any:
    """A bare file name stands for {file: NAME}."""
    return {"file": value} if isinstance(value, str) else value


def _with_default_name(value: Any) -> Any:
    value = _as_mapping(value)
    if not isinstance(value, dict) or not isinstance(value.get("file"), str):
        return value
    file = value["file"]
    name = file if _is_inside(file) else PureWindowsPath(file).name
    return {"name": name, **value}


def _argument_list(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError(
            "write the program and its arguments as a list, as in [ccx, -i, job]; no shell reads it"
        )
    return value


Local = Annotated[str, AfterValidator(_inside)]
Argument = Annotated[str, Field(coerce_numbers_to_str=True, pattern=r"^[^\x00]*$")]
Arguments = Annotated[list[Argument], Field(min_length=1), BeforeValidator(_argument_list)]


class Input(Section):
    """A file that is copied into each run's folder."""

    file: File
    name: Local
    """In the run's folder. By default the same path or, from outside the study's folder, its last part."""


Inputs = Annotated[
    list[Annotated[Input, BeforeValidator(_with_default_name, json_schema_input_type=Input | str)]],
    BeforeValidator(listed, json_schema_input_type=list[Input | str] | Input | str),
]


class FrfOutput(MeasurementFile):
    """As an entry of `measurements`."""

    file: Local
    coherence_file: None = None


FrfEntry = Annotated[FrfOutput, BeforeValidator(_as_mapping, json_schema_input_type=FrfOutput | str)]


class OutputSection(Section):
    """What the solver writes: `modes`, `calculix`, `frf`, or `stiffness` and `mass`."""

    modes: Local | None = None
    """A result file, such as an .op2 or .rst, or a table with the header mode,frequency_hz,dof,value."""
    case: Annotated[int, Field(ge=0)] | None = None
    """The subcase or step, where a result file has modes in several."""
    calculix: Local | None = None
    """The .dat or .frd file of a *FREQUENCY step."""
    frf: FrfEntry | None = None
    stiffness: Local | None = None
    mass: Local | None = None
    viscous: Local | None = None
    dofs: Local | None = None
    """The DOF of each equation, for matrices whose files do not say."""
    matrices: dict[Literal["stiffness", "mass", "viscous"], str] = {}
    """Each matrix's name, in a file that holds several."""
    directions: list[str] | None = None
    """As for `kind: matrices`."""
    units: Annotated[str, AfterValidator(known_units)] = "SI"
    """Of the modes or matrices, such as mm-tonne-s."""

    @property
    def kind(self) -> Literal["modes", "frf", "matrices"]:
        """What the files hold. CalculiX's results are modes."""
        if self.frf:
            return "frf"
        return "matrices" if self.stiffness else "modes"

    @property
    def names(self) -> tuple[str, ...]:
        """The files that a run must leave in its folder."""
        frf_file = self.frf.file if self.frf else None
        names = (self.modes, self.calculix, frf_file, self.stiffness, self.mass, self.viscous, self.dofs)
        return tuple(name for name in names if name)

    def as_matrices(self) -> MatricesModel:
        """The `kind: matrices` section that reads these files from a run's folder."""
        section = {
            "kind": "matrices",
            "stiffness": self._terms("stiffness"),
            "mass": self._terms("mass"),
            "damping": {"viscous": self._terms("viscous")},
            **self.model_dump(include={"dofs", "directions", "units"}),
        }
        return MatricesModel.model_validate(section)

    def _terms(self, kind: Literal["stiffness", "mass", "viscous"]) -> list[dict[str, str | None]]:
        file = getattr(self, kind)
        return [{"file": file, "matrix": self.matrices.get(kind)}] if file else []

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        of_matrices = (
            self.stiffness or self.mass or self.viscous or self.dofs or self.matrices or self.directions
        )
        if sum(map(bool, (self.modes, self.calculix, self.frf, of_matrices))) != 1:
            raise ValueError("name one result: modes, calculix, frf, or stiffness and mass")
        if of_matrices and not (self.stiffness and self.mass):
            raise ValueError("name both the stiffness and the mass matrix")
        if self.frf and self.units != "SI":
            raise ValueError(
                "FRFs take their unit as a measurement does, as in frf: {file: h.csv, unit: mm/N}"
            )
        if self.calculix and not self.calculix.lower().endswith((".dat", ".frd")):
            raise ValueError("calculix: name the job's .dat or .frd file")
        if not {way.upper() for way in self.directions or ()} <= {"X", "Y", "Z", "RX", "RY", "RZ"}:
            raise ValueError("directions: choose from X, Y, Z, RX, RY, RZ")
        return self


class CommandModel(AnyModel):
    """Your own solver, run in a scratch folder for each set of values."""

    kind: Literal["command"]
    templates: Inputs = []
    """Copied into each run's folder, with ${name} replaced by that parameter's value."""
    files: Inputs = []
    """Copied as they are."""
    run: Arguments
    """The program and its arguments, which may hold placeholders too. No shell reads them."""
    output: OutputSection
    mesh: File | None = None
    """A deck or result file with the same nodes, in the same units, for `test.geometry` and the pictures."""
    damping: DampingSection = DampingSection()
    timeout: Annotated[float, Field(gt=0, le=1e8)] = 3600.0
    """For one run, in seconds."""
    max_runs: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """By default 18, and 6 for each parameter that the solver reads; with FRFs alone, 30 and 30."""
    threads: Annotated[int, Field(ge=1, le=4096)] = 1
    """For one run."""
    memory_mb: Annotated[int, Field(ge=1)] | None = None
    """For one run: what a cluster is asked for."""

    @property
    def has_viscous_matrix(self) -> bool:
        """Whether the solver exports a damping matrix."""
        return self.output.viscous is not None

    @property
    def units(self) -> str:
        """Of the solver's modes or matrices, and of the mesh."""
        return self.output.units

    def usual_runs(self, parameters: int) -> int:
        """The default of `max_runs`, where the solver reads so many parameters."""
        if self.output.frf:
            return 30 + 30 * parameters
        return 18 + 6 * parameters

    def parameters(self, folder: Path) -> set[str]:
        """The names of the parameters that the solver reads."""
        texts = [(folder / template.file).read_bytes() for template in self.templates]
        texts += [argument.encode() for argument in self.run]
        return {placeholder.name for text in texts for placeholder in placeholders(text)}

    def programs(self) -> list[Path]:
        """Programs and scripts that `run` names by their full path: a change to one changes the results."""
        # Unlike Path.is_file, os.path.isfile is false for a text that is too long to be a path.
        paths = [path for path in map(Path, self.run) if path.is_absolute() and os.path.isfile(path)]  # noqa: PTH113
        return [path for path in paths if path.suffix.lower() in SCRIPT_SUFFIXES or is_program(path)]

    @field_validator("templates")
    @classmethod
    def _known_in_files(cls, templates: list[Input], info: ValidationInfo) -> list[Input]:
        if info.context:
            for template in templates:
                _check_placeholders((info.context.folder / template.file).read_bytes(), template.file, info)
        return templates

    @field_validator("run")
    @classmethod
    def _known_in_arguments(cls, run: list[str], info: ValidationInfo) -> list[str]:
        if info.context:
            for argument in run:
                _check_placeholders(argument.encode(), None, info)
        return run

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [each.name for each in (*self.templates, *self.files)]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f"two inputs would both be {name} in a run's folder; list each once, or give a `name`"
                )
        # A matrix that no parameter changes, or the list of DOFs, may be copied in.
        for name in self.output.names:
            if name in names and self.output.kind != "matrices":
                raise ValueError(
                    f"{name} is both an input and the output, so a failed run would pass; remove the input"
                )
        if self.output.frf and self.mesh:
            raise ValueError("a `mesh` needs the solver's modes or matrices, not FRFs; remove it")
        if self.output.frf and self.damping != DampingSection():
            raise ValueError(
                "FRFs come with the solver's own damping; remove `damping`, and put it in a template"
            )
        return self


def _check_placeholders(text: bytes, file: str | None, info: ValidationInfo) -> None:
    """Refuse a placeholder that is no parameter, and note the others as used."""
    assert info.context is not None
    if file and text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"{file} is in UTF-16, which hides its placeholders; save it as UTF-8")
    for name, offset in placeholders(text):
        if name not in info.context.parameters:
            line = text.count(b"\n", 0, offset) + 1
            place = f"{file}, line {line}: " if file else ""
            raise ValueError(
                f"{place}${{{name:.60}}} is no parameter; {suggestion(name, info.context.parameters)} "
                "(to keep such a text as it is, begin it with $$)"
            )
        info.context.used.add(name)
