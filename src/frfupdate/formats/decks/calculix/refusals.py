"""Keywords that CalculiX 2.20 would pass over with a warning, and models whose modes cannot be used."""

from collections.abc import Sequence

from frfupdate.errors import InputError
from frfupdate.formats.cards.keywords import Keyword
from frfupdate.formats.decks.calculix.materials import MATERIAL_OPTIONS
from frfupdate.formats.text import shown

_ASSEMBLY = (
    "CalculiX has no parts and assemblies; in Abaqus/CAE, set 'Do not use parts and assemblies in input "
    "files' among the model's attributes, and write the deck again"
)
_CYCLIC = "cyclic symmetry gives the complex modes of one sector; model the whole structure"
_REFUSED = {
    "PART": _ASSEMBLY,
    "ASSEMBLY": _ASSEMBLY,
    "INSTANCE": _ASSEMBLY,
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
_KNOWN = {*_OTHER_KEYWORDS.split(), *_PARAMETERS, *MATERIAL_OPTIONS}


def check_keywords(keywords: Sequence[Keyword]) -> None:
    """Refuse the first that a job cannot have."""
    for keyword in keywords:
        if keyword.name in _REFUSED:
            raise InputError(f"{keyword.place}: has *{keyword.name}, but {_REFUSED[keyword.name]}")
        if keyword.name == "TIE" and keyword.parameters.keys() & {"CYCLICSYMMETRY", "MULTISTAGE"}:
            raise InputError(f"{keyword.place}: {_CYCLIC}")
    for keyword in keywords:
        if keyword.name not in _KNOWN:
            raise InputError(
                f"{keyword.place}: CalculiX has no {shown('*' + keyword.name)} for a structure's modes, and "
                "would solve the model without it; remove it, or say the same in CalculiX's keywords"
            )
        allowed = _PARAMETERS[keyword.name].split() if keyword.name in _PARAMETERS else keyword.parameters
        for parameter in keyword.parameters:
            if parameter not in allowed:
                raise InputError(
                    f"{keyword.place}: CalculiX would ignore the parameter {shown(parameter)} of "
                    f"*{keyword.name}; remove it, or say the same in CalculiX's keywords"
                )
