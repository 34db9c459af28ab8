"""What Abaqus reads in a deck, but CalculiX would read wrongly or stop at with an unclear error."""

import math
import re
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.fields import cells, name_of, place, required
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.model import Model
from frfupdate.formats.abaqus.sections import spring_dofs
from frfupdate.formats.abaqus.steps import Outline
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.common.text import shown

# CalculiX reads so many characters of a number, and drops the rest without a word.
_REAL_WIDTH = 20
_LONG_NUMBER = re.compile(rf"[-+.\d][-+.\dEeDd]{{{_REAL_WIDTH},}}")
_BEAM_SHAPES = ("RECT", "CIRC", "PIPE", "BOX")
_ELASTIC_TYPES = ("ISO", "ENGINEERINGCONSTANTS", "LAMINA", "ORTHO", "ANISO")


def check_readable(path: Path, kept: Outline, model: Model) -> None:
    """Raise an InputError for the first of them."""
    model.unread.refuse_faults()
    if not model.properties.sections:
        raise InputError(f"{path}: gives no element a section; give the deck of the whole model")
    for keyword in kept.keywords:
        _check_keyword(keyword)
    for material in (material for section in model.properties.sections for material in section.materials):
        if "mass_factor" not in material.source.scaled:
            first = material.source.keywords[0]
            raise InputError(
                f"{first.place}: {shown(material.name)} has no *DENSITY, which modes need; add it"
            )


def _check_keyword(keyword: Keyword) -> None:
    for line in keyword.data if keyword.name not in ("ELEMENT", "NSET", "ELSET") else ():
        for text in cells(line) if _LONG_NUMBER.search(line.text) else ():
            if _LONG_NUMBER.fullmatch(text) and not _survives_cut(text):
                raise InputError(
                    f"{place(line)}: CalculiX reads only {_REAL_WIDTH} characters of {shown(text)}, which "
                    "changes its value; write it with fewer digits"
                )
    kind = name_of(keyword.parameters.get("TYPE", "ISO")).removesuffix("TROPIC")
    if keyword.name == "ELASTIC" and kind not in _ELASTIC_TYPES:
        raise InputError(
            f"{keyword.place}: CalculiX has no *ELASTIC of TYPE={shown(kind)}; use ISO, ENGINEERING "
            "CONSTANTS, ORTHO or ANISO"
        )
    if keyword.name in ("BEAMSECTION", "BEAMGENERALSECTION"):
        shape = required(keyword, "SECTION")
        if not shape.startswith(_BEAM_SHAPES):
            raise InputError(
                f"{keyword.place}: CalculiX's beams have no SECTION={shown(shape)}; use "
                f"{', '.join(_BEAM_SHAPES)}"
            )
    if keyword.name == "SPRING" and spring_dofs(keyword) and len(keyword.data) == 1:
        raise InputError(
            f"{place(keyword.data[0])}: CalculiX takes a number without a decimal point for a DOF; add the "
            "point, or the stiffness on the next line"
        )


def _survives_cut(text: str) -> bool:
    try:
        return math.isclose(
            fortran_float(text[:_REAL_WIDTH]), fortran_float(text), rel_tol=1e-6, abs_tol=1e-15
        )
    except ValueError:
        return False
