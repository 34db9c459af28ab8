"""`kind: deck`: the user's Abaqus, CalculiX or Nastran deck, with parameters for its materials and sets."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from frfupdate.core.settings import Section
from frfupdate.core.study_fields import File, Value, known_units, listed
from frfupdate.formats.common.deck import Property
from frfupdate.models.damping_section import DampingSection
from frfupdate.models.model_section import AnyModel
from frfupdate.solvers.command.section import Arguments

Name = Annotated[str, Field(coerce_numbers_to_str=True)]
Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=list[str | int] | str | int)]
Corner = tuple[float, float, float]

_MAY_BE_ZERO = ("mass", "mass_factor")
_POISSON_LIMITS = (-1.0, 0.5)


def solver_name(words: Sequence[str]) -> str:
    """The words that start a solver, in lower case and without their folders."""
    return " ".join(PureWindowsPath(word).name for word in words).lower()


def _word_or_list(value: Any) -> Any:
    return [value] if isinstance(value, str) and len(value.split()) == 1 else value


class PropertySection(Section):
    """New values, in SI units, for the elements that meet all of `material`, `elements` and `box`."""

    material: Names = []
    """One or more names; for Nastran, material numbers."""
    elements: Names = []
    """One or more element sets; for Nastran, property numbers."""
    box: tuple[Corner, Corner] | None = None
    """Two opposite corners, in m. An element is inside if its centre is."""
    E: Value | None = None
    """Of isotropic materials. Nastran's G follows."""
    density: Value | None = None
    poisson: Value | None = None
    E1: Value | None = None
    E2: Value | None = None
    E3: Value | None = None
    G12: Value | None = None
    G13: Value | None = None
    G23: Value | None = None
    thickness: Value | None = None
    """Of shells."""
    stiffness: Value | None = None
    """Of springs."""
    mass: Value | None = None
    """Of each point mass."""
    stiffness_factor: Value | None = None
    """Of any element, laminates included. Factors multiply the other properties and each other."""
    mass_factor: Value | None = None

    @property
    def stated(self) -> dict[Property, float | str]:
        """The properties that it sets."""
        return {name: getattr(self, name) for name in get_args(Property) if getattr(self, name) is not None}

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        if not (self.material or self.elements or self.box):
            raise ValueError("say what it applies to, by `material`, `elements` or `box`")
        if not self.stated:
            raise ValueError("name a property to set, as in `E: modulus` or `thickness: plate`")
        for name, value in self.stated.items():
            if isinstance(value, float):
                _check_range(name, value, value)
            elif info.context:
                low, _, high = info.context.limits[value]
                _check_range(name, low, high)
        return self


def _check_range(name: Property, low: float, high: float) -> None:
    if name == "poisson":
        if low <= _POISSON_LIMITS[0] or high >= _POISSON_LIMITS[1]:
            raise ValueError("`poisson` must stay between -1 and 0.5; narrow its bounds")
    elif low < 0 or (low == 0 and name not in _MAY_BE_ZERO):
        raise ValueError(f"`{name}` must stay above zero; raise its lower bound")


class DeckModel(AnyModel):
    """Your own deck, solved by the program that it is meant for, or by a free one in its place."""

    kind: Literal["deck"]
    file: File
    """CalculiX or Abaqus keywords, or Nastran bulk data. Includes are followed."""
    units: Annotated[str, AfterValidator(known_units)] = "SI"
    """Of the deck, such as mm-tonne-s. The study stays in SI."""
    properties: list[PropertySection] = []
    damping: DampingSection = DampingSection()
    mesh_error: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    """The share by which the mesh may put all frequencies too high or too low, as a standard deviation."""
    solver: Annotated[
        Arguments | None, BeforeValidator(_word_or_list, json_schema_input_type=list[str] | str | None)
    ] = None
    """The program that the deck is meant for and its first arguments, or `manual`.

    By default a free one stands in.
    """
    results: File | None = None
    """The deck's modes from its own solver. The solver that is used here must agree with them."""
    case: Annotated[int, Field(ge=0)] | None = None
    """The subcase or step of those results, where they have several with modes."""
    timeout: Annotated[float, Field(gt=0, le=1e8)] = 3600.0
    """For one run, in seconds."""
    memory_mb: Annotated[int, Field(ge=1)] | None = None
    """For one run: what a cluster is asked for."""

    @property
    def is_manual(self) -> bool:
        """Whether the user solves each batch of decks elsewhere."""
        return self.solver_name == "manual"

    @property
    def solver_name(self) -> str | None:
        """As `read_deck` takes it."""
        return solver_name(self.solver) if self.solver else None

    @property
    def has_viscous_matrix(self) -> bool:
        """A deck's dashpots play no part."""
        return False
