"""All that a Nastran deck may hold if MYSTRAN is to stand in for Nastran. Anything else is refused.

docs/decks-nastran.md is derived from this table, and each accepted card, field and value must appear in a
test that compares MYSTRAN's frequencies with theory. The layouts are those of MSC Nastran's Quick Reference
Guide.
"""

from typing import NamedTuple

from frfupdate.formats.nastran.deck.sections import BAR_SHAPES


class Layout(NamedTuple):
    """A card's fields in order, separated by blanks.

    NAME takes any number, and NAME=A|B only those values. (NAME) has no bearing on the modes. !NAME must be
    blank or zero, as must a dash and whatever follows the last field.
    """

    fields: str
    repeated: str = ""  # fields that follow any number of times


def _grids(count: int) -> str:
    return " ".join(f"G{each}" for each in range(1, count + 1))


_SOUND_SHAPES = "|".join(shape for shape in BAR_SHAPES if shape != "HEXA")
_BY_GRIDS = Layout("CIDA G1A G2A G3A CIDB G1B G2B G3B")
_BY_POINTS = Layout("CID RID A1 A2 A3 B1 B2 B3 C1 C2 C3")
_MODULI_3D = " ".join(f"G{row}{column}" for row in range(1, 7) for column in range(row, 7))

CARDS = {
    "GRID": Layout("ID CP X1 X2 X3 CD PS !SEID"),
    "GRDSET": Layout("- CP - - - CD PS !SEID"),
    "CORD1R": _BY_GRIDS,
    "CORD1C": _BY_GRIDS,
    "CORD1S": _BY_GRIDS,
    "CORD2R": _BY_POINTS,
    "CORD2C": _BY_POINTS,
    "CORD2S": _BY_POINTS,
    "CBAR": Layout("EID PID GA GB X1/G0 X2 X3 OFFT=GGG PA PB W1A W2A W3A W1B W2B W3B"),
    "PBAR": Layout("PID MID A I1 I2 J NSM - (C1) (C2) (D1) (D2) (E1) (E2) (F1) (F2) K1 K2 I12"),
    "PBARL": Layout(f"PID MID GROUP=MSCBML0 TYPE={_SOUND_SHAPES} - - - -", "DIM/NSM"),
    "CROD": Layout("EID PID G1 G2"),
    "PROD": Layout("PID MID A J (C) NSM"),
    "CONROD": Layout("EID G1 G2 MID A J (C) NSM"),
    "CQUAD4": Layout(f"EID PID {_grids(4)} THETA/MCID ZOFFS - !TFLAG !T1 !T2 !T3 !T4"),
    "CTRIA3": Layout(f"EID PID {_grids(3)} THETA/MCID ZOFFS - - !TFLAG !T1 !T2 !T3"),
    "PSHELL": Layout("PID MID1 T MID2 12I/T**3 MID3 TS/T NSM (Z1) (Z2) !MID4"),
    "PCOMP": Layout("PID Z0 NSM (SB) (FT) (TREF) (GE) LAM=SYM", "MID T THETA (SOUT)"),
    "CTETRA": Layout(f"EID PID {_grids(10)}"),
    "CPENTA": Layout(f"EID PID {_grids(15)}"),
    "CHEXA": Layout(f"EID PID {_grids(20)}"),
    "PSOLID": Layout("PID MID CORDM !IN (STRESS) !ISOP FCTN=SMECH"),
    "MAT1": Layout("MID E G NU RHO (A) (TREF) (GE) (ST) (SC) (SS) (MCSID)"),
    "MAT2": Layout("MID G11 G12 G13 G22 G23 G33 RHO (A1) (A2) (A3) (TREF) (GE) (ST) (SC) (SS) (MCSID)"),
    "MAT8": Layout(
        "MID E1 E2 NU12 G12 G1Z G2Z RHO (A1) (A2) (TREF) (XT) (XC) (YT) (YC) (S) (GE) (F12) (STRN)"
    ),
    "MAT9": Layout(f"MID {_MODULI_3D} RHO (A1) (A2) (A3) (A4) (A5) (A6) (TREF) (GE)"),
    "CELAS1": Layout("EID PID G1 C1 G2 C2"),
    "PELAS": Layout("PID K (GE) (S) !PID2 !K2 !GE2 !S2"),
    "CELAS2": Layout("EID K G1 C1 G2 C2 (GE) (S)"),
    "CBUSH": Layout("EID PID GA GB X1/G0 X2 X3 CID S OCID=-1 !S1 !S2 !S3"),
    "PBUSH": Layout("PID", "LINE=K|B|GE|RCV V1 V2 V3 V4 V5 V6 -"),
    "CONM2": Layout("EID G CID M X1 X2 X3 - I11 I21 I22 I31 I32 I33"),
    "RBE2": Layout("EID GN CM", "GM/ALPHA"),
    "RBE3": Layout("EID - REFGRID REFC=123|123456", "WT/C/G"),
    "MPC": Layout("SID", "G1 C1 A1 G2 C2 A2 - -"),
    "MPCADD": Layout("SID", "S"),
    "SPC": Layout("SID G1 C1 (D1) G2 C2 (D2)"),
    "SPC1": Layout("SID C", "G/THRU"),
    "SPCADD": Layout("SID", "S"),
}

# Each with the values that are accepted; any if there are none.
PARAMETERS: dict[str, tuple[str, ...]] = {
    "WTMASS": (),
    "AUTOSPC": ("YES", "NO"),
    "COUPMASS": ("-1",),
    "K6ROT": (),
    "SNORM": (),
}
COMMANDS = ("SPC", "MPC", "AUTOSPC", "PARAM")

# What leaves real modes as they are, by how its name starts. Matrices, NSM and contact sets have an effect
# only through case control, where they are refused.
CARDS_WITHOUT_EFFECT = {
    "Loads": "ACCEL ACSRCE CLOAD DAREA DEFORM DELAY DLOAD DPHASE FORCE GRAV LOAD LSEQ MOMENT NOLIN PLOAD "
    "RAND RFORCE RLOAD SLOAD SPCD TEMP TIC TLOAD",
    "Damping": "CDAMP CVISC PDAMP PVISC",
    "Other analyses": "EIG EPOINT FREQ MAT4 MAT5 MATS1 MATT4 MATT5 NLPARM NLPCI NLSTEP SUPORT TABDMP TABLE "
    "TABRND TSTEP",
    "Output and ordering": "CBARAO ECHO MONDSP MONPNT PLOTEL SEQGP SET1 SET2 SET3 USET",
    "Aerodynamics": "AE CAERO CSSCHD DIVERG FLFACT FLUTTER GUST MKAERO PAERO SPLINE TRIM",
    "Optimization": "DCON DDVAL DEQATN DESVAR DLINK DOPTPRM DRESP DSCREEN DTABLE DVCREL DVGRID DVMREL DVPREL",
    "Unless something refers to them": "DMI NSM SPOINT",
}
PARAMETERS_WITHOUT_EFFECT = (
    "AESMETH ALPHA1 ALPHA2 AUNITS AUTOMSET BAILOUT CDIF CURV DBC* DDRMM DESPCH EPPRT EST EXTOUT F56 G GFL "
    "GPECT GPWG GRDPNT GRIDSEQ GUSTAERO HFREQ IRES KDAMP LFREQ LGDISP LMODES LSTRN MACH MAXRATIO MEFFMASS "
    "MPFACTOR NASPDV NASPRT NEWSEQ NOCOMPS NOELOF NOELOP NOGPF OGEOM OGPS OIBULK OMACHPR OMID OPPHIPA "
    "OPTEXIT OUGCORD PATVER PCOMPRM PDRMSG PLTMSG POST POSTEXT PRGPST PROUT PRT* Q RESVEC RESVINER RMSINT "
    "SHLDAMP SIGMA SPARSEDR SPARSTOR SRCOMPS TABS TINY UNITSYS USETPRT USETSEL VREF W3 W4 XFLAG"
)
# Nastran reads the first four letters of these.
COMMANDS_WITHOUT_EFFECT = (
    "ACCELERATION AECONFIG AEROF AESYMXY ANALYSIS APRESSURE B2GG B2PP CMETHOD CSSCHD DEFORM DESGLB DESOBJ "
    "DESSUB DESVAR DISPLACEMENT DIVERG DLOAD DRSPAN DSAPRT ECHO EDE EKE ELAFORCES ELFORCE ELSDCON ELSTRAIN "
    "ELSTRESS ELSUM ESE FLUX FMETHOD FORCE FREQUENCY GPFORCE GPKE GPRSORT GPSDCON GPSTRAIN GPSTRESS "
    "GROUNDCHECK GUST IC K42GG LABEL LINE LOAD MAXLINES MEFFMASS METHOD MODALKE MODALSE MODES MONITOR "
    "MPCFORCES NLPARM NLSTRESS OFREQUENCY OLOAD OMODES OTIME OUTPUT P2G PAGE PRESSURE RANDOM RCROSS RESVEC "
    "SACCELERATION SDAMPING SDISPLACEMENT SEALL SET SETS SPCFORCES STRAIN STRESS STRFIELD SUBCASE SUBCOM "
    "SUBSEQ SUBTITLE SUPER SUPORT1 SURFACE SVECTOR SVELOCITY TEMPERATURE THERMAL TITLE TRIM TSTEP VECTOR "
    "VELOCITY VOLUME WEIGHTCHECK"
)

# What is refused although each of its fields is accepted, and what to do. `combinations.py` finds them.
COMBINATIONS = {
    "a grid whose CD is spherical": "MYSTRAN turns such axes wrongly below the equator; use a rectangular or "
    "cylindrical system",
    "a warped CQUAD4": "MYSTRAN finds false modes for it; split it into two CTRIA3",
    "CTRIA3 with an unsymmetric PCOMP": "MYSTRAN gets its coupling of stretching and bending "
    "wrong; use CQUAD4",
    "PCOMP with an offset Z0": "MYSTRAN's stiffness for it can turn negative; put the grids in the middle "
    "surface, or use PSHELL with ZOFFS",
    "PCOMP with a MAT2": "MYSTRAN takes its in-plane moduli for transverse shear; use MAT8",
    "ZOFFS with a PCOMP": "MYSTRAN lacks it; put the grids in the middle surface",
    "PSHELL without MID1": "MYSTRAN gives it no mass; give MID1",
    "PSHELL for plane strain": "MYSTRAN lacks MID2=-1; use solids",
    "a shell or solid whose MAT1 has neither G nor NU": "both are then zero, which gives false modes; give "
    "NU",
    "CPENTA without mid-side grids, as over 5 % of the solids": "MYSTRAN's is far too stiff in bending; add "
    "mid-side grids",
    "CHEXA without mid-side grids in a single layer, as over 5 % of the solids": "Poisson's ratio makes "
    "MYSTRAN's too stiff in bending; add mid-side grids, or use two layers or more",
    "material axes that are not rectangular": "MYSTRAN does not turn them from place to place; use THETA, or "
    "a rectangular MCID or CORDM",
    "CBUSH whose CID is not rectangular": "MYSTRAN does not turn it to the grid; use a rectangular system",
    "CONM2 whose CID is not rectangular": "give its offset and inertia in a rectangular system",
    "a spring to the ground": "join it to a GRID that is held",
    "RBE3 with other components than 123 at its independent grids": "MYSTRAN is not known to weight them "
    "rightly; use 123, at three or more grids that are not in line",
    "RBE3 with REFC=123 away from the weighted centre of its grids": "MYSTRAN leaves out the lever; use "
    "REFC=123456",
    "two values of WTMASS": "remove one",
}

_CORNERS = "give the thickness on the PSHELL alone"
# By the name of a card, or of a card and a field.
REMEDIES = {
    **dict.fromkeys(("CBEAM", "CBEND", "PBEAM", "PBEND"), "use CBAR with PBAR"),
    **dict.fromkeys(("CTUBE", "PTUBE"), "use CROD with PROD"),
    **dict.fromkeys(("CQUAD8", "CQUADR", "CQUAD4K"), "use CQUAD4"),
    **dict.fromkeys(("CTRIA6", "CTRIAR", "CTRIA3K"), "use CTRIA3"),
    **dict.fromkeys(("CSHEAR", "PSHEAR"), "MYSTRAN gets the mass of shear panels wrong; use CQUAD4"),
    **dict.fromkeys(("CONM1", "CMASS1", "CMASS2", "PMASS", "PBUSH LINE"), "give masses as CONM2"),
    **dict.fromkeys(("RBAR", "RBE1"), "use RBE2"),
    **dict.fromkeys(("ASET", "ASET1", "OMIT", "OMIT1"), "remove it, since the modes need no reduction"),
    **dict.fromkeys(("MATT1", "MATT2", "MATT8", "MATT9"), "give the values at the test's temperature"),
    **{f"{card} T{each}": _CORNERS for card in ("CQUAD4", "CTRIA3") for each in ("FLAG", 1, 2, 3, 4)},
    **{f"PELAS {field}": "give each property a card" for field in ("PID2", "K2", "GE2", "S2")},
    **{f"CBUSH {field}": "place the spring with S, or with RBE2" for field in ("OCID", "S1", "S2", "S3")},
    "PBEAML": "use CBAR with PBARL",
    "PCOMPG": "use PCOMP",
    "BAROR": "give its values on each CBAR",
    "CBAR OFFT": "give its vectors in the grids' axes, and leave OFFT blank",
    "PBARL TYPE": "give the section's properties on a PBAR",
    "PCOMP LAM": "list the plies, and leave LAM blank",
    "PSHELL MID4": "use PCOMP or ZOFFS",
    "RBE3 REFC": "use 123456",
    "RBE3 WT/C/G": "remove UM and ALPHA",
    "PARAM COUPMASS": "MYSTRAN always lumps the mass; remove it, and refine a coarse mesh",
    "STATSUB": "MYSTRAN finds no modes under a preload; remove it if the load is small",
}  # fmt: skip
