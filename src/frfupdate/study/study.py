"""A study file as a whole."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from frfupdate.core.parameter_section import ParameterSection, build_space
from frfupdate.core.parameters import ParameterSpace, own_name
from frfupdate.core.settings import describe_keys
from frfupdate.core.study_fields import ChannelLabel, listed, named_files
from frfupdate.estimation.search.section import SearchSection
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.experiment.measurements.simulated_section import Simulation
from frfupdate.experiment.test_section import ConditionsSection
from frfupdate.study.combinations import check_combination
from frfupdate.study.configurations import Configuration, ConfigurationName, ConfigurationSection
from frfupdate.study.model import ModelSection
from frfupdate.study.paper import AuditSection, PaperSection
from frfupdate.study.path_keys import PATH_KEY
from frfupdate.surrogates.section import DesignSection, MethodSection, OptimizersSection, SurrogatesSection

MOST_PARAMETERS = 1000
MOST_CONFIGURATIONS = 50


def _with_paths(schema: dict[str, Any], section: type) -> None:
    """So that editors accept a path as a key."""
    describe_keys(schema, section)
    schema["patternProperties"] = {PATH_KEY: {}}


class Study(FitSection):
    """A model, its uncertain parameters and its measured FRFs. Units are SI, and frequencies are in Hz."""

    model_config = ConfigDict(json_schema_extra=_with_paths)

    title: str = "Model update"
    """The report's heading."""
    parameters: Annotated[dict[str, ParameterSection], Field(max_length=MOST_PARAMETERS)] = {}
    """A check needs none."""
    model: ModelSection
    measurements: list[Measurement] = []
    """FRFs, time records, ambient records, modes or simulations, in any mix."""
    configurations: Annotated[
        dict[ConfigurationName, ConfigurationSection], Field(max_length=MOST_CONFIGURATIONS)
    ] = {}
    """In place of `measurements`: several tests, which share the parameters, the sensors and their errors."""
    predict: Annotated[
        list[ChannelLabel], BeforeValidator(listed, json_schema_input_type=list[str] | str)
    ] = []
    """Channels that were not measured, each as response/reference."""
    test: ConditionsSection | None = None
    """Simulated measurements count as exact unless this is given."""
    seed: int = 0
    """Of every random draw."""
    search: SearchSection = SearchSection()
    method: MethodSection = MethodSection()
    design: DesignSection = DesignSection()
    surrogates: SurrogatesSection = SurrogatesSection()
    optimizers: OptimizersSection = OptimizersSection()
    paper: PaperSection | None = None
    audit: AuditSection = AuditSection()

    _folder: Path = PrivateAttr(Path())

    @property
    def folder(self) -> Path:
        """What the study's file names are relative to."""
        return self._folder

    @property
    def free(self) -> dict[str, ParameterSection]:
        """What is updated: the parameters that are not fixed, then each configuration's own."""
        free = {name: parameter for name, parameter in self.parameters.items() if not parameter.fixed}
        for where, section in self.configurations.items():
            free |= {own_name(name, where): free[name] for name in self.parameters if name in section.own}
        return free

    @property
    def space(self) -> ParameterSpace:
        """Those, with their bounds and scales."""
        return build_space(self.free)

    @property
    def tests(self) -> list[Configuration]:
        """Each configuration, or the study's one test."""
        fixed: dict[str, float | str] = {name: p.initial for name, p in self.parameters.items() if p.fixed}
        fit = FitSection(**{key: getattr(self, key) for key in FitSection.model_fields})
        tests = []
        for name, section in self.configurations.items():
            own_fit = section.fit_within(self)
            binding = fixed | {own: own_name(own, name) for own in section.own}
            model = section.model or self.model
            tests.append(
                Configuration(
                    name, model, section.measurements, own_fit, section.masses, binding, section.remounted
                )
            )
        return tests or [Configuration("", self.model, self.measurements, fit, [], fixed)]

    @property
    def model_keys(self) -> list[str]:
        """The paths at which the file states the first test's model."""
        sections = self.configurations.items()
        own = [f"configurations.{name}.model" for name, each in sections if each.model == self.tests[0].model]
        is_shared = len(own) < len(self.tests) and any(each.model is self.model for each in self.tests)
        return own + ["model"] * (is_shared and self.model == self.tests[0].model)

    @property
    def first_test(self) -> tuple[list[Measurement], FitSection]:
        """Its measurements, and what is chosen of them."""
        return self.tests[0].measurements, self.tests[0].fit

    @property
    def simulations(self) -> list[Simulation]:
        """The measurements that are simulated."""
        return [simulation for test in self.tests for simulation in test.simulations]

    @property
    def conditions(self) -> ConditionsSection | None:
        """What is assumed of the test; None if it is exact."""
        if self.test is None and len(self.simulations) < sum(len(test.measurements) for test in self.tests):
            return ConditionsSection()
        if self.test is None and any(test.model.kind == "deck" for test in self.tests):
            # The test is exact, but a solver's estimate is confirmed only to what is allowed for a model's
            # form.
            return ConditionsSection(calibration=0, position=0, sensor_mass=0, window_decay=0)
        return self.test

    @property
    def files(self) -> list[str]:
        """The name of every file that the study mentions."""
        return named_files(self)

    @property
    def settings_hash(self) -> str:
        """Of the keys that an update depends on, whatever the file's comments and layout."""
        unused = {"paper", "audit"}
        if self.paper is not None:
            unused |= {"design", "surrogates", "optimizers"}
        return hashlib.sha256(self.model_dump_json(exclude=unused).encode()).hexdigest()

    @field_validator("parameters")
    @classmethod
    def _not_numbers(cls, parameters: dict[str, ParameterSection]) -> dict[str, ParameterSection]:
        for name in parameters:
            try:
                float(name)
            except ValueError:
                continue
            raise ValueError(f"the name {name!r} would be read as a number; choose another")
        return parameters

    @model_validator(mode="before")
    @classmethod
    def _with_a_model(cls, given: Any) -> Any:
        """Where the first configuration has a model of its own, the study need not repeat it."""
        if isinstance(given, dict) and "model" not in given and isinstance(given.get("configurations"), dict):
            first = next(iter(given["configurations"].values()), None)
            if isinstance(first, dict) and "model" in first:
                return given | {"model": first["model"]}
        return given

    @model_validator(mode="after")
    def _whole(self, info: ValidationInfo) -> Self:
        if info.context is not None:
            self._folder = info.context.folder
            for name in self.parameters:
                if name not in info.context.used:
                    raise ValueError(
                        f"parameters.{name}: nothing uses it; name it in the model, or remove it"
                    )
        self._check_configurations()
        if self.paper is not None:
            self._check_paper()
        for test in self.tests:
            check_combination(test, self.method, self.test, self.predict)
        return self

    def _check_configurations(self) -> None:
        if self.measurements and self.configurations:
            raise ValueError("measurements: with `configurations`, each has its own; move these into one")
        if not (self.measurements or self.configurations):
            raise ValueError("the key 'measurements' is missing or empty; list the test's files there")
        for number, (name, section) in enumerate(self.configurations.items()):
            if section.own and number == 0:
                raise ValueError(
                    f"configurations.{name}.own: the first is what the others are compared with; move the "
                    "key to a later one"
                )
            for own in section.own:
                if self.parameters[own].fixed:
                    raise ValueError(f"configurations.{name}.own: {own} is fixed; free it, or remove it here")
                if own_name(own, name) in self.parameters:
                    raise ValueError(f"parameters.{own_name(own, name)}: this name is taken; choose another")

    def _check_paper(self) -> None:
        if self.model.kind in ("command", "deck"):
            raise ValueError("paper: its thousands of solutions are not for a solver; use kind: matrices")
        if (len(self.simulations), len(self.measurements)) != (1, 1):
            raise ValueError("paper: the comparison needs a known truth; give one simulated measurement")
        if self.free != self.parameters or (self.test and self.test.geometry):
            raise ValueError("paper: it takes neither fixed parameters nor a test's geometry; remove those")
