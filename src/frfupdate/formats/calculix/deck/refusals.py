"""What CalculiX itself would pass over with a warning, and models whose modes cannot be used."""

from collections.abc import Iterator

from frfupdate.formats.abaqus.fields import cells, option
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.materials import MATERIAL_OPTIONS
from frfupdate.formats.abaqus.sections import spring_dofs
from frfupdate.formats.abaqus.steps import NAMED_SUPPORTS
from frfupdate.formats.common.deck_obstacles import Obstacle
from frfupdate.formats.common.text import shown

PLANE_TYPES = ("CPS", "CPE", "CAX", "B21", "T2D2")
TYPE_NAMES = (
    "C3D4", "C3D10", "C3D10T", "C3D6", "C3D15", "C3D8", "C3D8R", "C3D8I", "C3D20", "C3D20R", "S3", "M3D3",
    "S6", "M3D6", "S4", "S4R", "M3D4", "M3D4R", "S8", "S8R", "M3D8", "M3D8R", "B31", "B31R", "B32", "B32R",
    "T3D2", "T3D3", "SPRINGA", "SPRING2", "DASHPOTA", "GAPUNI", "SPRING1", "DCOUP3D", "MASS",
)  # fmt: skip
_ASSEMBLY = (
    "CalculiX has no parts and assemblies; in Abaqus/CAE, set 'Do not use parts and assemblies in input "
    "files' among the model's attributes, and write the deck again"
)
_CYCLIC = "cyclic symmetry gives the complex modes of one sector; model the whole structure"
_REFUSED = {
    **dict.fromkeys(("PART", "ENDPART", "ASSEMBLY", "ENDASSEMBLY", "INSTANCE", "ENDINSTANCE"), _ASSEMBLY),
    "CYCLICSYMMETRYMODEL": _CYCLIC,
    "RESTART": "a restart takes its model from an earlier run; give the deck of the whole model",
    "SUBMODEL": "a submodel is driven by another run's results; give the deck of the whole model",
    "CHANGESOLIDSECTION": "a step changes the sections; give the final ones before the first step",
    "USERELEMENT": "user elements cannot be placed or changed; use CalculiX's own elements",
}
# The parameters that CalculiX reads or that do not matter, where any other could change stiffness or mass.
_PARAMETERS = {
    "NODE": "NSET",
    "ELEMENT": "TYPE ELSET",
    "NSET": "NSET GENERATE UNSORTED INTERNAL FREQUENCY",
    "ELSET": "ELSET GENERATE UNSORTED INTERNAL",
    "ELASTIC": "TYPE MODULI",
    "DENSITY": "",
    "SOLIDSECTION": "ELSET MATERIAL ORIENTATION",
    "SHELLSECTION": "ELSET MATERIAL ORIENTATION OFFSET COMPOSITE NODALTHICKNESS",
    "MEMBRANESECTION": "ELSET MATERIAL ORIENTATION OFFSET NODALTHICKNESS",
    "BEAMSECTION": "ELSET MATERIAL ORIENTATION SECTION OFFSET1 OFFSET2 NODALTHICKNESS TEMPERATURE",
    "BEAMGENERALSECTION": "ELSET MATERIAL ORIENTATION SECTION OFFSET1 OFFSET2",
    "SPRING": "ELSET NONLINEAR ORIENTATION",
    "MASS": "ELSET",
    "RIGIDBODY": "NSET ELSET REFNODE ROTNODE",
    "EQUATION": "REMOVE REMOVEALL",
    "MPC": "",
}
_OTHER_KEYWORDS = """
    AMPLITUDE BOUNDARY BUCKLE CFLUX CHANGEFRICTION CHANGEMATERIAL CHANGEPLASTIC CHANGESURFACEBEHAVIOR
    CLEARANCE CLOAD CONTACTDAMPING CONTACTPAIR CONTROLS COUPLEDTEMPERATURE-DISPLACEMENT COUPLING DASHPOT
    DESIGNVARIABLES DFLUX DISTRIBUTING DISTRIBUTINGCOUPLING DISTRIBUTION DISTRIBUTIONTABLE DLOAD DSLOAD
    DYNAMIC ENDSTEP FILM FRICTION GAP GAPCONDUCTANCE GAPHEATGENERATION HEATTRANSFER INITIALCONDITIONS
    INITIALSTRAININCREASE KINEMATIC MATERIAL MODELCHANGE NOANALYSIS NODALTHICKNESS NORMAL ORIENTATION
    PHYSICALCONSTANTS PRE-TENSIONSECTION RADIATE STATIC STEP SURFACE SURFACEBEHAVIOR SURFACEINTERACTION
    TEMPERATURE TIE TIMEPOINTS TRANSFORM UNCOUPLEDTEMPERATURE-DISPLACEMENT VISCO
"""
CALCULIX_KEYWORDS = {*_OTHER_KEYWORDS.split(), *_PARAMETERS, *MATERIAL_OPTIONS}
# These change the mesh that is read here. CalculiX itself names any other keyword that it lacks.
_GENERATING = ("ELGEN", "NFILL", "NGEN", "PARAMETER", "SYSTEM")
_SAY_OTHERWISE = "remove it, or say the same in CalculiX's keywords"


def title(keyword: Keyword, *parameters: str) -> str:
    """A keyword with those of its parameters, for a message."""
    items = [f"{name}={option(keyword, name)}".rstrip("=") for name in parameters]
    return shown(", ".join([f"*{keyword.spelling}", *items]))[1:-1]


def unusable(keyword: Keyword) -> Obstacle | None:
    """Why no deck may hold it, whichever program it was written for."""
    if keyword.name in _REFUSED:
        what = "parts and assemblies" if _REFUSED[keyword.name] == _ASSEMBLY else title(keyword)
        return Obstacle(what, _REFUSED[keyword.name], keyword.place)
    if keyword.line_count > 1:
        return Obstacle(
            f"{title(keyword)} over two lines", "CalculiX reads only the first; join them", keyword.place
        )
    if keyword.name == "TIE" and keyword.parameters.keys() & {"CYCLICSYMMETRY", "MULTISTAGE"}:
        return Obstacle("*TIE between sectors", _CYCLIC, keyword.place)
    if keyword.name == "ELEMENT" and option(keyword, "TYPE").startswith(PLANE_TYPES):
        remedy = (
            "no test can be placed on plane or axisymmetric elements; model the structure in three "
            "dimensions, or remove these elements if a mesher left them"
        )
        return Obstacle(title(keyword, "TYPE"), remedy, keyword.place)
    if keyword.name == "SPRING" and len(keyword.data) > 1 and {*spring_dofs(keyword)} - {"", "1", "2", "3"}:
        remedy = "CalculiX's springs do not act on rotations; use pairs of them on translations"
        return Obstacle("*SPRING on DOFs above 3", remedy, keyword.place)
    return None


def native_obstacles(keyword: Keyword) -> Iterator[Obstacle]:
    """Those of one card of a deck that was written for CalculiX."""
    if obstacle := unusable(keyword):
        yield obstacle
    elif keyword.name in _GENERATING:
        remedy = f"CalculiX would solve the model without it; {_SAY_OTHERWISE}"
        yield Obstacle(title(keyword), remedy, keyword.place)
    elif keyword.name == "ELEMENT" and keyword.data and option(keyword, "TYPE") not in TYPE_NAMES:
        remedy = f"it is not among CalculiX's structural elements; use one of {', '.join(TYPE_NAMES)}"
        yield Obstacle(title(keyword, "TYPE"), remedy, keyword.place)
    elif keyword.name == "BOUNDARY":
        if any(text.upper() in NAMED_SUPPORTS for line in keyword.data for text in cells(line)[1:2]):
            remedy = "CalculiX needs a DOF's number; write the first and the last, such as 1, 6 for ENCASTRE"
            yield Obstacle("*BOUNDARY of a named type", remedy, keyword.place)
    elif keyword.name in _PARAMETERS:
        for parameter in keyword.parameters:
            if parameter not in _PARAMETERS[keyword.name].split():
                remedy = f"CalculiX would ignore this parameter; {_SAY_OTHERWISE}"
                yield Obstacle(title(keyword, parameter), remedy, keyword.place)
