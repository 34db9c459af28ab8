"""All the measurements of a study."""

from typing import NamedTuple

import pandas as pd

from frfupdate.core.frf import Frf
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import Notes
from frfupdate.modal.identification import Identification


class Measured(NamedTuple):
    """Fully labelled and in SI units, with what was inferred in reading them."""

    frfs: list[Frf]
    notes: Notes = Notes()
    modes: tuple[ModeSet, ...] = ()  # one set for all ambient records, and one for each file of modes
    identified: Identification | None = None  # once the stage `identify` has run
    spectra: pd.DataFrame | None = None  # of ambient records, as in the results
