"""What a deck that means what it means to Abaqus may hold, since CalculiX gets its modes right.

The tests prove every keyword, parameter and value of this table against theory or an equivalent deck, and
docs/decks-abaqus.md is written from it.
"""

from functools import cache
from typing import NamedTuple

from frfupdate.formats.abaqus.fields import name_of, option
from frfupdate.formats.abaqus.keywords import Keyword

TESTED_VERSIONS = ("2.20", "2.23")


class Card(NamedTuple):
    """One form of a keyword."""

    heading: str  # the keyword, and the parameter that selects this form
    parameters: str = ""  # NAME takes any value, and NAME=A|B only those
    fields: tuple[int, ...] = ()  # the most on each data line
    repeats: bool = False  # whether any number of lines like the last may follow
    note: str = ""
    caution: str = ""  # an inaccuracy that remains, of which the user is told

    @property
    def name(self) -> str:
        """The keyword, as the reader spells it."""
        return name_of(self.heading.partition(",")[0])

    @property
    def selector(self) -> dict[str, list[str] | None]:
        """The parameter that selects this form, if any."""
        return _parsed(self.heading.partition(",")[2])

    @property
    def allowed(self) -> dict[str, list[str] | None]:
        """The values of each parameter; None for any."""
        return _parsed(self.parameters) | self.selector


@cache
def _parsed(parameters: str) -> dict[str, list[str] | None]:
    items = [item.partition("=") for item in name_of(parameters).split(",") if item]
    return {name: values.split("|") if equals else None for name, equals, values in items}


_LINEAR = "is too stiff in bending unless the mesh is very fine, in Abaqus too; C3D8I and C3D10 are not"
_BEAM = "ELSET, MATERIAL, POISSON, TEMPERATURE"
_STEP_PARAMETERS = "NAME, INC, PERTURBATION, NLGEOM=|YES|NO, UNSYMM, AMPLITUDE, EXTRAPOLATION, SOLVER"

CARDS = (
    Card("NODE", "NSET", (4,), True),
    Card("NSET", "NSET, GENERATE, INTERNAL, UNSORTED", (16,), True),
    Card("ELSET", "ELSET, GENERATE, INTERNAL, UNSORTED", (16,), True),
    Card("ELEMENT, TYPE=C3D8I|C3D10|C3D15|C3D20|C3D20R", "ELSET", (21,), True),
    Card("ELEMENT, TYPE=C3D4|C3D6|C3D8", "ELSET", (9,), True, "Poisson's ratio up to 0.45", _LINEAR),
    Card("ELEMENT, TYPE=S4|S6|S8|S8R", "ELSET", (9,), True, "Not in a mesh that locks"),
    Card(
        "ELEMENT, TYPE=B31|B32|B32R", "ELSET", (4,), True,
        "No node shared with a shell or a solid. With curved beams or pipes, B32 is run as B32R",
    ),
    Card("ELEMENT, TYPE=SPRINGA|SPRING1|SPRING2|DASHPOTA|MASS", "ELSET", (3,), True),
    Card("MATERIAL", "NAME"),
    Card("DENSITY", "", (2,)),
    Card("ELASTIC", "TYPE=ISO|ISOTROPIC, MODULI", (3,)),
    Card("ELASTIC, TYPE=ENGINEERING CONSTANTS", "", (8, 2)),
    Card("ELASTIC, TYPE=ORTHO|ORTHOTROPIC", "", (8, 2)),
    Card("ELASTIC, TYPE=ANISO|ANISOTROPIC", "", (8, 8, 6)),
    Card("ELASTIC, TYPE=LAMINA", "", (7,), note="For shells. Rewritten as engineering constants"),
    Card(
        "ORIENTATION", "NAME, SYSTEM=RECTANGULAR, DEFINITION=COORDINATES", (9, 2),
        note="Moved to the global origin. For an anisotropic shell, axis 3 is the normal",
    ),
    Card("ORIENTATION, SYSTEM=CYLINDRICAL", "NAME", (6, 2), note="For solids, with no further rotation"),
    Card("SOLID SECTION", "ELSET, MATERIAL, ORIENTATION", (1,)),
    Card(
        "SHELL SECTION", "ELSET, MATERIAL, ORIENTATION, OFFSET", (2,),
        note="`OFFSET=SPOS` and `SNEG` are rewritten as numbers",
    ),
    Card(
        "SHELL SECTION, COMPOSITE", "ELSET, ORIENTATION", (5,), True,
        "For S6 and S8R. Every ply names an orientation, or none does. No soft core",
    ),
    Card(
        "BEAM SECTION", f"SECTION=RECT|RECTANGULAR, {_BEAM}", (2, 3), note="All beams are isotropic",
        caution="with SECTION=RECT warps too little in CalculiX, so modes in torsion are up to 9 % too high",
    ),
    Card("BEAM SECTION, SECTION=CIRC", _BEAM, (1, 3), note="For B32. The radius is rewritten as diameters"),
    Card("BEAM SECTION, SECTION=PIPE", _BEAM, (2, 3), note="For B32"),
    Card("SPRING", "ELSET, ORIENTATION", (3, 3), note="One stiffness, on translations"),
    Card("DASHPOT", "ELSET", (3,), True, "Plays no part in the modes"),
    Card("MASS", "ELSET, ALPHA", (1,)),
    Card("TRANSFORM", "NSET, TYPE=R|C", (6,), note="Not at a reference node, a SPRING1 or a SPRING2"),
    Card(
        "BOUNDARY", "OP=NEW|MOD, TYPE=DISPLACEMENT, AMPLITUDE", (4,), True,
        "`ENCASTRE`, `PINNED`, `XSYMM` and the like are rewritten as DOFs. No amplitude in a preload",
    ),
    Card("EQUATION", "", (12,), True, "On translations. A set of one node is rewritten as its number"),
    Card(
        "SURFACE", "NAME, TYPE=ELEMENT|NODE, INTERNAL", (2,), True,
        "Faces `S1` to `S6` of solids, `SPOS` or `SNEG` of shells, or nodes of solids",
    ),
    Card(
        "TIE", "NAME, POSITION TOLERANCE, ADJUST=YES|NO, TYPE=SURFACE TO SURFACE|NODE TO SURFACE", (2,), True,
        "A tolerance needs `ADJUST=YES`, and a solid as the first surface",
    ),
    Card("COUPLING", "CONSTRAINT NAME, REF NODE, SURFACE", note="Of solids"),
    Card("KINEMATIC", "", (2,), True, "Rewritten to DOFs 1 to 3, which are all that a solid has"),
    Card(
        "RIGID BODY", "REF NODE, ELSET, PIN NSET, TIE NSET, NSET, ROT NODE",
        note="Of solids. The rotations of the reference node are not held",
    ),
    Card("STEP", _STEP_PARAMETERS, (99,), note="A step preloads the structure only with `NLGEOM`"),
    Card("END STEP"),
)  # fmt: skip

# In a deck with a preload. Without one, these have no effect in any form.
PRELOAD_CARDS = (
    Card("STATIC", "", (4,)),
    Card("CLOAD", "OP=NEW|MOD", (3,), True, "Forces"),
    Card("DLOAD", "OP=NEW|MOD", (9,), True, "`GRAV`, `CENTRIF`, and `P1` to `P6`"),
    Card("TEMPERATURE", "", (2,), True),
    Card("INITIAL CONDITIONS", "TYPE=TEMPERATURE", (2,), True),
    Card("EXPANSION", "ZERO", (2,)),
)
LOAD_TYPES = ("GRAV", "CENTRIF", "P1", "P2", "P3", "P4", "P5", "P6")

NO_EFFECT = {
    "Titles and output": (
        "CONTACT FILE, CONTACT OUTPUT, CONTACT PRINT, EL FILE, EL PRINT, ELEMENT OUTPUT, ENERGY FILE, "
        "ENERGY OUTPUT, ENERGY PRINT, FACE PRINT, FILE FORMAT, HEADING, MODAL FILE, MODAL OUTPUT, "
        "MODAL PRINT, MONITOR, NODE FILE, NODE OUTPUT, NODE PRINT, OUTPUT, PREPRINT, PRINT, SECTION PRINT, "
        "ELEMENT MATRIX OUTPUT, INTEGRATED OUTPUT, INTEGRATED OUTPUT SECTION, MATRIX OUTPUT"
    ),
    "Settings of analyses": (
        "AMPLITUDE, BULK VISCOSITY, CONSTRAINT CONTROLS, CONTROLS, FREQUENCY, PHYSICAL CONSTANTS, "
        "PSD-DEFINITION, SECTION CONTROLS, SOLVER CONTROLS, SPECTRUM, TIME POINTS"
    ),
    "Optimization": (
        "CONSTRAINT, DESIGN GRADIENT, DESIGN PARAMETER, DESIGN RESPONSE, DESIGN VARIABLES, DSA CONTROLS, "
        "FILTER, OBJECTIVE"
    ),
    "Damping, heat and failure criteria": (
        "CONDUCTIVITY, DAMPING, FAIL STRAIN, FAIL STRESS, GLOBAL DAMPING, INELASTIC HEAT FRACTION, "
        "LATENT HEAT, MODAL DAMPING, SPECIFIC HEAT"
    ),
    "Properties of contacts that are not used": "FRICTION, SURFACE BEHAVIOR, SURFACE INTERACTION",
}
NO_EFFECT_WITHOUT_PRELOAD = {
    "Loads": (
        "CFLUX, CLOAD, DFLUX, DLOAD, DSFLUX, DSLOAD, END LOAD CASE, FILM, INERTIA RELIEF, "
        "INITIAL CONDITIONS, LOAD CASE, RADIATE, SFILM, TEMPERATURE"
    ),
    "Other analyses": "BUCKLE, DYNAMIC, HEAT TRANSFER, MATRIX GENERATE, STATIC, STEADY STATE DYNAMICS, VISCO",
    "Inelastic behaviour": (
        "CREEP, CYCLIC HARDENING, DAMAGE EVOLUTION, DAMAGE INITIATION, DEPVAR, EXPANSION, PLASTIC, "
        "RATE DEPENDENT"
    ),
}
_NO_EFFECT = set(_parsed(",".join(NO_EFFECT.values())))
_NO_EFFECT_WITHOUT_PRELOAD = set(_parsed(",".join(NO_EFFECT_WITHOUT_PRELOAD.values())))


def has_no_effect(keyword: Keyword, is_preloaded: bool) -> bool:
    """Whether the modes are the same without it."""
    return keyword.name in _NO_EFFECT or (keyword.name in _NO_EFFECT_WITHOUT_PRELOAD and not is_preloaded)


@cache
def forms_of(name: str) -> list[Card]:
    """The rows of one keyword."""
    return [card for card in (*CARDS, *PRELOAD_CARDS) if card.name == name]


def card_of(keyword: Keyword) -> Card | None:
    """The form that its parameters select, or else the keyword's first."""
    forms = forms_of(keyword.name)
    for card in forms:
        for parameter, values in card.selector.items():
            if parameter in keyword.parameters and (values is None or option(keyword, parameter) in values):
                return card
    return forms[0] if forms else None
