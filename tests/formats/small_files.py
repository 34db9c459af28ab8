"""One small, valid file for every reader, with all that is done to such a file when it is read."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from deck_formats import CONTROL, bulk_strip, keyword_strip
from formats import formats_support as write
from formats import test_uff_modes as modes
from scipy import sparse
from scipy.io import savemat, wavfile

from frfupdate.errors import InputError
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.modes import load_modes
from frfupdate.experiment.measurements.record_frfs import estimate_records
from frfupdate.experiment.measurements.record_section import TimeRecords
from frfupdate.formats.calculix.modes import read_calculix_modes
from frfupdate.formats.common.deck import Change, Property
from frfupdate.formats.deck_files import deck_files, read_deck
from frfupdate.formats.dof_files import read_dofs
from frfupdate.formats.frf_files import read_frfs
from frfupdate.formats.matrix_files import read_matrix
from frfupdate.formats.mystran import listing
from frfupdate.formats.nastran.f06 import read_f06
from frfupdate.formats.point_files import read_points
from frfupdate.formats.tables.solver_modes import read_mode_table
from frfupdate.models.structure.section_tables import read_members, read_nodes
from frfupdate.study.loading import load_study


class Sample(NamedTuple):
    content: bytes | str
    read: Callable[[Path], object]
    trials: int = 60
    beside: tuple[tuple[str, str], ...] = ()  # other files, by name

    @property
    def data(self):
        return self.content if isinstance(self.content, bytes) else self.content.encode()

    def put(self, folder, name):
        for other in self.beside:
            write.put(folder, *other)
        return write.put(folder, name, self.data)


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def matlab(**variables):
    return saved(lambda stream: savemat(stream, variables))


def made_up(name):
    return (Path(__file__).parent / "made_up" / name).read_bytes()


def records(**keys):
    return lambda path: estimate_records(TimeRecords(records=[path.name], **keys), path.parent)


def measured_modes(path):
    return load_modes(MeasuredModes(modes=path.name), path.parent)


def use_deck(path):
    deck_files(path)
    with suppress(InputError):
        read_deck(path)
    deck = read_deck(path, "ccx or mystran")  # which lets more through
    elements = np.concatenate([np.empty(0, int), *deck.sets.values()])
    changes = []
    for name in get_args(Property):
        with suppress(InputError):
            values = deck.values(name, elements)
            if len(having := np.unique(elements[np.isfinite(values)])):
                change = Change(name, having[:1], 0.3)
                deck.updated([change])
                changes.append(change)
    deck.modal_job(changes[:2], 4, deck.mesh.nodes[-1:])
    deck.matrix_job(changes[-2:], [])


def in_deck(name):
    return lambda path: use_deck(path.with_name(name))


X = np.arange(1.0, 9.0)
Y = np.exp(1j * X)
K = write.random_symmetric(0, 6)
TABLE = pd.DataFrame(
    {"frequency_hz": X, "response": "1Z+", "reference": "2X", "real": Y.real, "imag": Y.imag}
)
# MATLAB files get few trials, since each is read in a new process.
FRFS = {
    "text.uff": Sample(
        write.dataset_164(1, 1)
        + write.dataset_58(X, Y, units=("m/s^2", "N"))
        + write.dataset_58(X, X, kind=6),
        read_frfs,
        200,
    ),
    "binary.uff": Sample(2 * write.dataset_58(X, Y, order=">", even=False, double=True), read_frfs, 100),
    "long.csv": Sample(TABLE.to_csv(index=False), read_frfs),
    "wide.txt": Sample(
        "Title\nFreq [Hz]  Mag [dB]  Phase\n" + "".join(f"{x} 1,5 {20 * x}\n".replace(".", ",") for x in X),
        read_frfs,
    ),
    "complex.csv": Sample("".join(f"{x};{y}\n" for x, y in zip(X, Y, strict=True)), read_frfs),
    "a.xlsx": Sample(saved(lambda out: TABLE.to_excel(out, index=False, engine="openpyxl")), read_frfs, 30),
    "a.parquet": Sample(saved(TABLE.to_parquet), read_frfs),
    "a.mat": Sample(matlab(f=X, H=Y), read_frfs, 1),
    **{name: Sample(made_up(name), read_frfs, 1) for name in ("signalcalc.mat", "testlab_struct.mat")},
    **{
        name: Sample(made_up(name), read_frfs)
        for name in (
            "h1_and_h2.uff", "local_axes_18.unv", "local_axes_2420.uff", "comsol_table.txt", "labview.lvm",
            "pulse_ascii.txt", "sdynpy.npz", "spectrum2d.csv",
        )
    },
}  # fmt: skip

TIME = np.arange(32) / 64
HIT = np.c_[900 * np.exp(-((np.arange(32) - 4.0) ** 2)), 500 * np.sin(60 * TIME) * np.exp(-9 * TIME)].round()
BOTH = {"columns": ["force", "response"]}
RECORDS = {
    "hit.csv": Sample(
        "time [s],force 1Z [N],acc 2Z [g]\n" + "".join(f"{t},{f},{a}\n" for t, f, a in np.c_[TIME, HIT]),
        records(),
    ),
    "hit.uff": Sample(made_up("hammer_time.uff"), records()),
    "hit.mat": Sample(matlab(force=HIT[:, 0], acc=HIT[:, 1], fs=64), records(), 1),
    "whole.wav": Sample(saved(lambda out: wavfile.write(out, 64, HIT.astype("i2"))), records(**BOTH)),
    "float.wav": Sample(saved(lambda out: wavfile.write(out, 64, HIT.astype("f4"))), records(**BOTH)),
}

MODE_ROWS = "1,12.5,0.1,1Z,-3\n1,12.5,0.1,2X-,1\n2,30,0.02,1Z,1\n2,30,0.02,2X-,0.5\n"
DAT = """
     E I G E N V A L U E   O U T P U T

 MODE NO    EIGENVALUE                       FREQUENCY

      1   0.3947842E+04   0.6283185E+02   0.1000000E+02   0.0000000E+00
      2   0.1579137E+05   0.1256637E+03   0.2000000E+02   0.0000000E+00

     P A R T I C I P A T I O N   F A C T O R S
""" + "".join(
    f"""
                    E I G E N V A L U E    N U M B E R     {mode}

 displacements (vx,vy,vz) for set ALL and time  0.1000000E+01

         1  1.000000E-02 -2.000000E-01  {mode}.000000E+00
         2  3.000000E-02  4.000000E-01 -{mode}.500000E+00
"""
    for mode in (1, 2)
)


def frd_rows(vectors):
    rows = (f" -1{node:10}" + "".join(f"{v:12.5E}" for v in row) for node, row in enumerate(vectors, 1))
    return "\n".join([*rows, " -3\n"])


FRD = f"    1C\n    2C{3:30}{1:38}\n{frd_rows(np.eye(3))}" + "".join(
    f"    1PMODE{mode:26}\n  100CL{100 + mode:5}{hz:12.8f}{3:12}{2:22}{mode:5}MODAL      1\n"
    f" -4  DISP        4    1\n -5  D1          1    2    1    0\n{frd_rows(shape)}"
    for mode, hz, shape in [(1, 0, np.ones((3, 3))), (2, 20, np.eye(3))]
) + " 9999\n"  # fmt: skip
F06_MODES = """\
                 R E A L   E I G E N V A L U E S
   MODE  EXTRACTION   EIGENVALUE   RADIANS   CYCLES   GENERALIZED   GENERALIZED
  NUMBER   ORDER                                         MASS        STIFFNESS

       1       1   3.947842E+03   6.283185E+01   1.000000E+01   1.000000E+00   3.947842E+03
       2       2   1.579137E+04   1.256637E+02   2.000000E+01   1.000000E+00   1.579137E+04
""" + "".join(
    f" OUTPUT FOR EIGENVECTOR {mode}\n              7        0{'  1.000000E-01 -2.000000E+00' * 3}\n"
    for mode in (1, 2)
)
F06_MATRICES = "".join(
    f" {title} (with PARAM SPARSTOR = NONSYM)\n"
    + "".join(f"   {i + j}   7-{i}   7-{j}  {1 + (i == j)}.0E+00\n" for i in (1, 2) for j in (1, 2))
    for title in ("STIFFNESS MATRIX KLL", "MASS MATRIX MLL")
) + " >> LINK 3\n >> MYSTRAN END\n"  # fmt: skip
MODES = {
    "modes.csv": Sample("mode,frequency_hz,damping,dof,value\n" + MODE_ROWS, measured_modes),
    "55.unv": Sample(
        modes.turned_about_z(90) + b"".join(modes.dataset(55, *each) for each in modes.SHAPES.items()),
        measured_modes,
    ),
    "2414.unv": Sample(
        write.dataset_164(1000, 1) + modes.dataset(2414, 1, modes.SHAPES[1], 1), measured_modes
    ),
    "solved.csv": Sample("mode,frequency_hz,damping,dof,value\n" + MODE_ROWS, read_mode_table),
    "job.dat": Sample(DAT, read_calculix_modes),
    "job.frd": Sample(FRD, read_calculix_modes),
    "modes.F06": Sample(F06_MODES + " >> MYSTRAN END\n", lambda path: read_f06(path, None)),
    "matrices.F06": Sample(F06_MATRICES, listing.read_matrices),
}

POINTS = {
    "points.csv": Sample("point,x [mm],y [mm],z [mm]\n1,0,0,0\n2,10.5,0,1\n3,20,-4,1\n", read_points),
    "points_15.unv": Sample(made_up("local_axes_18.unv"), read_points),
    "points_2411.uff": Sample(made_up("local_axes_2420.uff"), read_points),
}

MATRICES = {
    "market.mtx": Sample(write.market(K), read_matrix),
    "array.mtx": Sample("%%MatrixMarket matrix array real symmetric\n2 2\n4.0\n-1.0\n3.0\n", read_matrix),
    "five.mtx": Sample(write.abaqus_five(K), read_matrix),
    "three.mtx": Sample(write.three_columns(K), read_matrix),
    "dense.txt": Sample(saved(lambda out: np.savetxt(out, K[:4, :4], "%.5e")), read_matrix),
    "job.sti": Sample(
        "1 1 4.0e+00\n1 2 -1.0e+00\n2 2 3.0e+00\n", read_matrix, beside=(("job.dof", "1.1\n1.3\n"),)
    ),
    "a.rsa": Sample(write.harwell_boeing(K), read_matrix, 100),
    "large.pch": Sample(write.dmig(K), read_matrix, 100),
    "free.pch": Sample(write.dmig(K, fields="free"), read_matrix, 100),
    "k.mat": Sample(matlab(K=sparse.csc_array(K)), read_matrix, 1),
    "dofs.csv": Sample(write.dofs_csv(6), read_dofs),
    "a.dof": Sample("1.1\n1.2\n20.3\n", read_dofs),
    "a.mapping": Sample("Matrix Eqn Node DOF\n1 7 UX\n2 7 ROTZ\n", read_dofs),
    "nodes.mtx": Sample(
        "%%MatrixMarket matrix array real general\n2 1\n7\n3\n", lambda path: read_dofs(path, 6)
    ),
    "labels.mtx": Sample(write.market(K).replace("% note", "% row 1: 7X\n% row 2: 7RZ"), read_dofs),
    "a.asm": Sample("GRID,3\nSPOINT,5,THRU,8\nEXTRN,3,123456,5,0,THRU,,8,0\n", read_dofs, 100),
}

KEYWORDS = """\
*NSET, NSET=FEW, GENERATE
1, 3, 2
*ELSET, ELSET=BOTH
ALL, 1
*ELEMENT, TYPE=SPRING1, ELSET=SPRING
11, 5
*SPRING, ELSET=SPRING
3
100.
*ELEMENT, TYPE=MASS, ELSET=LUMP
12, 6
*MASS, ELSET=LUMP
1e-6
*EQUATION
2
5, 1, 1., 6, 1, -1.
*BOUNDARY
ROOT, 1, 6
*STEP
*FREQUENCY
4
*END STEP
"""
CARDS = """\
CORD2R,4,,0.,0.,0.,0.,0.,1.
,1.,1.,0.
GRID    20      4       1.      2.      3.      4
GRID*   21                              5.              6.
*       7.
CONM2,30,20,,1.-6
CELAS2,31,100.,5,3,21,3
CBUSH,32,8,6,21,,,,0
PBUSH,8,K,1.,2.,3.
RBE2,33,5,123456,20
SPC1,2,12,20,THRU,21
SPCADD,3,1,2
PARAM,WTMASS,1."""
OTHER_CARDS = """\
GRID,20,,0.,30.,0.
GRID,21,,100.,30.,0.,5
CORD1C,5,1,2,20
CTRIA3,30,2,1,2,20,15.
PCOMP,2,,,,,,,SYM
,9,0.2,0.,,9,0.2,90.
MAT8,9,1.+5,9.+3,0.3,5.+3,5.+3,4.+3,1.6-9
CROD,31,3,20,21
PROD,3,7,2.,1.
CBAR,32,4,2,21,0.,0.,1.
PBAR,4,7,2.,1.,1.,1.
GRID,22,,50.,10.,5.
RBE3,33,,22,123456,1.,123,2,20
,21
MPC,6,20,3,1.,21,3,-1."""
DECKS = {
    "shell.inp": Sample(keyword_strip("S8", 2, KEYWORDS), use_deck),
    "solid.inp": Sample(keyword_strip("C3D8I", 2), use_deck),
    "beam.inp": Sample(
        keyword_strip("B32", 2), in_deck("main.inp"), beside=(("main.inp", "*INCLUDE, INPUT=beam.inp\n"),)
    ),
    "shell.bdf": Sample(bulk_strip("quad4", 2, CARDS), use_deck),
    "mixed.bdf": Sample(
        bulk_strip("line2", 2, OTHER_CARDS, CONTROL.replace("DISP = ALL", "MPC = 6")), use_deck
    ),
    "solid.bdf": Sample(bulk_strip("hex8", 2), use_deck),
    "beam.bdf": Sample(
        bulk_strip("line2", 2, control=""),
        in_deck("main.bdf"),
        beside=(("main.bdf", CONTROL + "INCLUDE 'beam.bdf'\n"),),
    ),
}

STUDY = """\
model:
  kind: structure
  materials: {steel: {E: 2.0e+11, density: 7800}}
  sections: {rod: {area: 1.0e-4, Iz: 1.0e-9}}
  nodes: {1: [0, 0], 2: [1.5, 0], 3: [1.25, 0.5]}
  groups:
    beam: {element: euler_bernoulli, members: [1, 2, 3], stiffness_factor: k}
  supports: [{nodes: 1, hold: all}]
  masses: [{nodes: 3, mass: 0.1}]
  damping: {modal: 0.02}
parameters:
  k: {initial: 1, bounds: [0.1, 10], scale: log}
measurements:
  - {file: frf.csv, response: 2Y, reference: 3Y-, unit: g/N}
band: [10, 80]
"""
STUDIES = {
    "nodes.csv": Sample("node,x,y\n1,0,0\n2,1.5,0\n3,1.25,0.5\n", lambda path: read_nodes(path, None, None)),
    "members.csv": Sample(
        "start,end,group,stiffness_factor\n1,3,bars,2\n1,2,beam,\n",
        lambda path: read_members(path, ["bars", "beam"], None),
    ),
    "study.yaml": Sample(STUDY, load_study, beside=(("frf.csv", FRFS["long.csv"].content),)),
}

SAMPLES = FRFS | RECORDS | MODES | POINTS | MATRICES | DECKS | STUDIES
