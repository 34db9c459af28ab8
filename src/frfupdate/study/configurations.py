"""The `configurations` section: several tests of one structure, which are fitted together."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from frfupdate.core.settings import Positive, Section
from frfupdate.core.study_fields import listed, suggestion
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.experiment.measurements.simulated_section import SimulatedMeasurement, Simulation
from frfupdate.study.model import ModelSection

_LONGEST_NAME = 60


def _folder_name(name: str) -> str:
    is_plain = all(letter.isalnum() or letter in " _-+." for letter in name) and name[:1].isalnum()
    if not is_plain or len(name) > _LONGEST_NAME:
        raise ValueError(
            "the name also names a folder, so start it with a letter or a digit, and use only those, spaces "
            f"and _-+. up to {_LONGEST_NAME} characters"
        )
    return name


ConfigurationName = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_folder_name)]


class AddedMass(Section):
    """A known mass that was fixed to the structure for this test."""

    point: int
    """A test point or, without a geometry, a node."""
    mass: Positive
    """In kg."""


class ConfigurationSection(FitSection):
    """One test. Where it does not state a key that the study has, it takes the study's."""

    measurements: Annotated[list[Measurement], Field(min_length=1)]
    model: ModelSection | None = None
    """Its own, as for a free test beside a clamped one. Any kind but `command`."""
    masses: list[AddedMass] = []
    own: Annotated[list[str], BeforeValidator(listed, json_schema_input_type=list[str] | str)] = []
    """The parameters that may differ from the first configuration's."""
    remounted: bool = True
    """False if neither the supports nor the sensors were touched since the first configuration."""

    def fit_within(self, study: FitSection) -> FitSection:
        """The keys that it states, and the study's for the others."""
        sources = {key: self if key in self.model_fields_set else study for key in FitSection.model_fields}
        return FitSection(**{key: getattr(source, key) for key, source in sources.items()})

    @field_validator("own")
    @classmethod
    def _of_parameters(cls, own: list[str], info: ValidationInfo) -> list[str]:
        for name in own:
            if info.context is not None and name not in info.context.parameters:
                raise ValueError(f"{name!r} is not a parameter; {suggestion(name, info.context.parameters)}")
        return own


@dataclass(frozen=True, eq=False)
class Configuration:
    """One test with all that applies to it. A study without that section has one, which has no name."""

    name: str
    model: ModelSection
    measurements: list[Measurement]
    fit: FitSection
    masses: list[AddedMass]
    binding: dict[str, float | str]  # the fixed parameters' values, and the new names of its own
    remounted: bool = True

    @property
    def added_masses(self) -> tuple[tuple[int, float], ...]:
        """Each as its point and its kg."""
        return tuple((each.point, each.mass) for each in self.masses)

    @property
    def simulations(self) -> list[Simulation]:
        """The measurements that are simulated."""
        return [entry.simulated for entry in self.measurements if isinstance(entry, SimulatedMeasurement)]

    @property
    def ambient(self) -> list[AmbientRecord]:
        """The measurements that are ambient records."""
        return [entry for entry in self.measurements if isinstance(entry, AmbientRecord)]

    @property
    def has_frfs(self) -> bool:
        """Whether any measurement is of FRFs."""
        return not all(isinstance(entry, MeasuredModes | AmbientRecord) for entry in self.measurements)

    @property
    def has_modes(self) -> bool:
        """Whether any measurement is of modes, or gives only those."""
        return any(isinstance(entry, MeasuredModes | AmbientRecord) for entry in self.measurements)
