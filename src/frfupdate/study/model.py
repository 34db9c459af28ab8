"""The `model` section, of whichever kind."""

from typing import Annotated

from pydantic import AfterValidator, Field

from frfupdate.study.command import CommandModel
from frfupdate.study.deck import DeckModel
from frfupdate.study.matrices import MatricesModel
from frfupdate.study.structure import StructureModel
from frfupdate.study.structure_description import check_structure

SoundStructure = Annotated[StructureModel, AfterValidator(check_structure)]
ModelSection = Annotated[
    MatricesModel | SoundStructure | DeckModel | CommandModel, Field(discriminator="kind")
]
