"""An APDL template that solves a model's normal modes.

The commands are CDREAD, MP, ANTYPE, MODOPT, MXPAND, OUTRES and /FCOMP of the Mechanical APDL Command
Reference.
"""

from collections.abc import Mapping

_MODES = 50


def modal_template(moduli: Mapping[int, str], unit: float) -> str:
    """`moduli` names the parameter of each material's EX, and `unit` is the model's unit for that, in Pa."""
    lines = [
        "! The normal modes of model.cdb. Each parameter comes in SI units.",
        "/BATCH",
        "/FCOMP,RST,0            ! the reader of the results cannot take every compression",
        "CDREAD,DB,model,cdb",
        "/PREP7",
        *(f"MP,EX,{number},${{{name}}}/{unit:.10g}" for number, name in moduli.items()),
        "FINISH",
        "/SOLU",
        "ANTYPE,MODAL",
        "! The modes should reach about four times the top of the band. OFF scales them to unit mass.",
        f"MODOPT,LANB,{_MODES},,,,OFF",
        f"MXPAND,{_MODES},,,NO",
        "OUTRES,ALL,NONE",
        "OUTRES,NSOL,ALL",
        "SOLVE",
        "FINISH",
        "/EXIT,NOSAVE",
    ]
    return "\n".join(lines) + "\n"
