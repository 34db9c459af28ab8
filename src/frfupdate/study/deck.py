"""What a study asks of a test's deck."""

from frfupdate.core.layout import Layout
from frfupdate.solvers.deck.settings import DeckSettings, find_program
from frfupdate.study.files import brought_files
from frfupdate.study.study import Study


def deck_of(study: Study, number: int, layout: Layout) -> DeckSettings | None:
    """None unless that test's model is a deck."""
    test = study.tests[number]
    if test.model.kind != "deck":
        return None
    program, hashes = find_program(test.model, study.folder)
    return DeckSettings(
        model=test.model.model_copy(update={"memory_mb": None}),  # it changes no result
        also_read=brought_files(study, test.model),
        program=program,
        program_hashes=hashes,
        space=study.space,
        binding=test.binding,
        dofs=tuple(sorted({dof for sensor in layout.sensors for dof in sensor.dofs})),
        band_hz=layout.band_hz,
    )
