"""Which cards a job keeps, and those that MYSTRAN 16 cannot run or would misread without a word."""

from collections.abc import Sequence

from frfupdate.errors import InputError
from frfupdate.formats.cards.bulk_data import Card
from frfupdate.formats.decks.nastran.fields import real
from frfupdate.formats.decks.nastran.materials import MATERIAL_CARDS
from frfupdate.formats.decks.nastran.model import ELEMENTS, PROPERTY_CARDS
from frfupdate.formats.text import shown

_KEPT = {
    *ELEMENTS, *PROPERTY_CARDS, *MATERIAL_CARDS, "CORD1C", "CORD1R", "CORD1S", "CORD2C", "CORD2R", "CORD2S",
    "DEBUG", "GRDSET", "GRID", "MPC", "MPCADD", "PARAM", "RBE2", "RBE3", "SPC", "SPC1", "SPCADD",
}  # fmt: skip
# How the names start of cards that leave real modes as they are: loads, damping, other analyses and plots.
_WITHOUT_EFFECT = (
    "ACCEL", "CDAMP", "CVISC", "DAREA", "DELAY", "DLOAD", "DPHASE", "ECHO", "EIG", "FORCE", "FREQ", "GRAV",
    "LOAD", "LSEQ", "MOMENT", "NLPARM", "PDAMP", "PLOAD", "PLOTEL", "PVISC", "RANDPS", "RFORCE", "RLOAD",
    "SEQGP", "SET1", "SLOAD", "SPCD", "SUPORT", "TABDMP", "TABLED", "TABRND", "TEMP", "TLOAD", "TSTEP",
    "USET",
)  # fmt: skip
_OUTPUT_PARAMETERS = ("PRT", "POST", "GRDPNT", "SPARSTOR", "MEFFMASS", "MPFACTOR")
_SCALING_PARAMETERS = ("CK1", "CK2", "CK3", "CM1", "CM2")
_REMEDIES = {
    "CBEAM": "use CBAR",
    "PBEAM": "use CBAR with PBAR",
    "PBEAML": "use CBAR with PBARL",
    "CQUAD8": "use CQUAD4",
    "CQUADR": "use CQUAD4",
    "CTRIA6": "use CTRIA3",
    "CTRIAR": "use CTRIA3",
    "RBAR": "use RBE2",
    "BAROR": "give its values on each CBAR",
    "CONM1": "use CONM2",
    "CMASS1": "use CONM2",
    "CMASS2": "use CONM2",
}
_TO_GROUND = "a spring to the ground; join it to a GRID that is held"


def kept_cards(cards: Sequence[Card]) -> list[Card]:
    """Those that bear on the modes."""
    kept = []
    for card in cards:
        if card.name.startswith(_WITHOUT_EFFECT):
            continue
        if card.name not in _KEPT:
            remedy = _REMEDIES.get(card.name, "remove it, or say the same with other cards")
            raise InputError(f"{card.place()}: {shown(card.name)} cannot be run through MYSTRAN; {remedy}")
        if fault := _fault(card):
            raise InputError(f"{card.place()}: MYSTRAN cannot honour this {card.name}, which has {fault}")
        if card.name != "PARAM" or not _is_set_by_job(card):
            kept.append(card)
    return kept


def _is_set_by_job(parameter: Card) -> bool:
    """MYSTRAN's K6ROT leaves the stiffness singular, so AUTOSPC always holds the DOFs that have none."""
    if parameter.text(0) == "AUTOSPC":
        return parameter.text(1).startswith("N")
    return parameter.text(0).startswith(("K6ROT", "GRIDSEQ", *_OUTPUT_PARAMETERS))


def _fault(card: Card) -> str | None:
    """What the card has that is not supported, and the remedy."""
    match card.name:
        case "CQUAD4" | "CTRIA3" if any(real(card, at) for at in range(9, 14)):
            return "thicknesses at its corners; give the thickness on the PSHELL"
        case "PSHELL" if card.text(10):
            return "MID4; use PCOMP or ZOFFS"
        case "PCOMP" if card.text(7) not in ("", "SYM", "NONSYM"):
            return f"LAM={card.text(7)}; list the plies, and leave it blank"
        case "CBAR" if card.text(7) not in ("", "GGG"):
            return f"OFFT={card.text(7)}; give its vectors in the grids' axes"
        case "CBUSH" if card.text(3) in ("", "0"):
            return _TO_GROUND
        case "CELAS1" | "CELAS2" if {card.text(2), card.text(4)} & {"", "0"}:
            return _TO_GROUND
        case "PELAS" if card.text(4):
            return "a second property; give each a card"
        case "PBUSH" if "M" in card.fields:
            return "a mass; use CONM2"
        case "CONM2" if card.text(2) == "-1":
            return "CID=-1; give the offset from its grid"
        case "PARAM" if card.text(0) == "COUPMASS" and not card.text(1).startswith(("-", "0", "N")):
            return "COUPMASS, as it always lumps the mass; remove it"
        case "PARAM" if card.text(0) in _SCALING_PARAMETERS:
            return f"the factor {card.text(0)}; scale the materials instead"
    return None
