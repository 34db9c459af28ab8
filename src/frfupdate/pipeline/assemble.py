"""The stage `assemble`: a model as matrices and the formulas that multiply them."""

from frfupdate.assembly import matrices
from frfupdate.assembly.deck_solver import DeckSettings
from frfupdate.models.deck.routes import build_system
from frfupdate.models.structure import assembly
from frfupdate.models.system import System
from frfupdate.settings import Section
from frfupdate.study.fields import File
from frfupdate.study.matrices import MatricesModel
from frfupdate.study.structure import StructureModel
from frfupdate.study.structure_description import describe
from frfupdate.workplace import Workplace


class AssembleSettings(Section):
    """The model to assemble. A deck's also depends on the test, which decides what is solved for."""

    model: MatricesModel | StructureModel | DeckSettings
    also_read: list[File] = []  # listed so that a change to one of them counts as a change of the model


def assemble(settings: AssembleSettings, where: Workplace) -> System:
    """Build the model's system."""
    model = settings.model
    if isinstance(model, DeckSettings):
        return build_system(model.solver(where), model.space)
    if model.kind == "structure":
        return assembly.assemble(describe(model, where.folder), model.damping.build())
    return matrices.assemble(model, where.folder)
