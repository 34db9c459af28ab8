"""The `model` section, of whichever kind."""

from typing import Annotated

from pydantic import AfterValidator, Field

from frfupdate.models.matrices.section import MatricesModel
from frfupdate.models.structure.from_section import check_structure
from frfupdate.models.structure.section import StructureModel
from frfupdate.solvers.command.section import CommandModel
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.solvers.stored_modes import ModesModel

SoundStructure = Annotated[StructureModel, AfterValidator(check_structure)]
ModelSection = Annotated[
    MatricesModel | SoundStructure | DeckModel | CommandModel | ModesModel, Field(discriminator="kind")
]


def has_mesh(model: ModelSection) -> bool:
    """Whether test points can be placed on the model, and whether it can be drawn."""
    return not isinstance(model, MatricesModel | CommandModel) or model.mesh is not None
