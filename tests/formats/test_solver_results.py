"""The result files of Nastran, Abaqus and ANSYS."""

import importlib.util
import io
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from deck_formats import bulk_strip, folder_with, needs_mystran, run
from op2_files import Op2Writer

from frfupdate.cli.convert import convert
from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.abaqus import odb_modes
from frfupdate.formats.result_files import read_results

needs_ansys = pytest.mark.skipif(not importlib.util.find_spec("ansys"), reason="the extra is not installed")
BEAM = ([456.6603, 456.6603, 2674.588, 2674.588, 3554.923, 4507.487], 6, "10X+", 0.9679513 / 0.01334596**0.5)
MIXED = ([71.26832, 75.95746, 125.7872], 1, "9Y+", -1.219572)
PUBLISHED = {
    "pyNastran/beam_modes.f06": BEAM,
    "pyNastran/beam_modes_m1.op2": BEAM,
    "pyNastran/beam_modes_m2.op2": BEAM,
    "pyNastran/mode_solid_shell_bar.f06": MIXED,
    "pyNastran/mode_solid_shell_bar.op2": MIXED,
    "pyNastran/pn_mwe_s-solution_1.op2": ([89.56075, 89.56075, 1044.760], 3, "3X+", -0.4459215),
    "abaqustools-gpl/frame_structure.dat": ([3.3778, 5.2724, 13.487, 17.036], 0, "", 0),
    "pymapdl-reader/beam_modal_cantilever.rst": ([32.13952, 32.13952, 145.4784], 3, "22Y+", -0.008804161),
}


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[needs_ansys] * n.endswith("rst")) for n in PUBLISHED]
)
def test_a_real_file_converts_to_its_published_values(tmp_path, test_data, name):
    natural_hz, mode, dof, value = PUBLISHED[name]
    alone = shutil.copy(test_data / "solvers" / name, tmp_path / "results.bin")
    convert(alone, tmp_path / "modes.csv")
    table = pd.read_csv(tmp_path / "modes.csv")
    assert table.groupby("mode")["frequency_hz"].first()[: len(natural_hz)].tolist() == pytest.approx(
        natural_hz, rel=2e-5
    )
    if dof:
        assert table.set_index(["mode", "dof"])["value"][mode, dof] == pytest.approx(value, rel=1e-6)


GRIDS = np.array([7, 3, 5])
SHAPES = np.arange(36.0).reshape(2, 3, 6) / 8 + 2
EIGENVALUES = (2 * np.pi * np.array([10.0, 25.0])) ** 2


def op2(path, word="<i4", name="OUGV1", subcases=(1,), shapes=SHAPES, masses=(4.0, 9.0)):
    """Grid 3 lies on the y axis, and moves in cylindrical axes about z."""
    with path.open("wb") as stream:
        file = Op2Writer(stream, word)
        file.header()
        system = file.cards([2001, 20, 9], [4, 2, 2, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0], range(4, 13))
        grids = [[3, 4, 2, 90, 0, 4, 0, 0], [5, 0, 1, 0, 0, 0, 0, 0], [7, 0, 0, 0, 1, 0, 0, 0]]
        file.block("GEOM1", [system, file.cards([4501, 45, 1], grids, range(2, 5))])
        file.block("GEOM2", [file.cards([5959, 59, 282], [1, 8, 3, 5, 7, *[0] * 8], ())])
        file.block("EPT", [file.cards([2302, 23, 283], [8, 1, 0.25, *[0] * 8], [2])])
        if masses:
            file.eigenvalues(EIGENVALUES, masses)
        for subcase in subcases:
            file.eigenvectors(GRIDS, EIGENVALUES, subcase * shapes, subcase, name)
    return path


@pytest.mark.parametrize("word", ["<i4", ">i4", "<i8"])
def test_an_op2_has_global_axes_unit_mass_and_its_mesh(tmp_path, word):
    results = read_results(op2(tmp_path / "a.op2", word), with_mesh=True)
    assert results.natural_hz == pytest.approx([10, 25])
    assert results.nodes.tolist() == [3, 5, 7]
    assert results.shapes[:, 2] == pytest.approx(SHAPES[:, 0] / [[2], [3]])
    radial, around, along = SHAPES[0, 1, :3] / 2
    assert results.shapes[0, 0, :3] == pytest.approx([-around, radial, along])
    assert results.mesh.places[0] == pytest.approx([0, 2, 0])
    assert [(block.shape, *block.thickness) for block in results.mesh.blocks] == [("tri3", 0.25)]


def test_an_op2_in_basic_axes_is_not_turned(tmp_path):
    assert read_results(op2(tmp_path / "a.op2", name="BOPHIG")).shapes[0, 0] == pytest.approx(
        SHAPES[0, 1] / 2
    )


def test_of_several_subcases_one_must_be_chosen(tmp_path):
    path = op2(tmp_path / "a.op2", subcases=(1, 4))
    with pytest.raises(InputError, match="each subcase of 1, 4; choose one"):
        read_results(path)
    assert read_results(path, 4).shapes == pytest.approx(4 * read_results(path, 1).shapes)


def test_modes_of_an_unknown_mass_are_refused(tmp_path):
    by_largest = SHAPES / SHAPES.max(axis=(1, 2), keepdims=True)
    with pytest.raises(InputError, match="largest entry of 1"):
        read_results(op2(tmp_path / "a.op2", shapes=by_largest, masses=()))


def test_a_damaged_op2_gives_one_clear_error(tmp_path):
    whole = op2(tmp_path / "a.op2").read_bytes()
    for end in range(len(whole) - 1, 400, -37):
        (tmp_path / "cut.op2").write_bytes(whole[:end])
        with pytest.raises(InputError):
            read_results(tmp_path / "cut.op2")
    generator = np.random.default_rng(0)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[generator.integers(len(whole))] = generator.integers(256)
        (tmp_path / "damaged.op2").write_bytes(damaged)
        try:
            assert read_results(tmp_path / "damaged.op2", with_mesh=True).shapes.shape[2] == 6
        except InputError as error:
            assert "damaged.op2" in str(error)


@needs_mystran
def test_a_listing_and_an_op2_agree_whatever_the_axes_and_the_scaling(tmp_path):
    plain = (
        bulk_strip("hex20", 2)
        .replace("DISP = ALL", "DISP(PRINT,PLOT) = ALL")
        .replace("EIGRL", "PARAM,POST,-1\nEIGRL")
    )
    turned = "\n".join(line + ",9" if line.startswith("GRID") else line for line in plain.split("\n"))
    turned = turned.replace("ENDDATA", "CORD2C,9,,0.,-30.,7.,1.,-29.,9.\n,5.,0.,0.\nENDDATA")
    turned = turned.replace("EIGRL,1,,,4", "EIGRL,1,,,4,,,,MAX")
    folder = folder_with(tmp_path, {"plain.bdf": plain, "turned.bdf": turned})
    for name in "plain.bdf", "turned.bdf":
        run(folder, "mystran", name)
    expected = read_results(folder / "plain.F06")
    for name in "turned.F06", "turned.OP2":
        results = read_results(folder / name)
        assert results.program.startswith("MYSTRAN") and not results.notes
        assert results.natural_hz == pytest.approx(expected.natural_hz, rel=1e-5)
        signs = np.sign((results.shapes * expected.shapes).sum(axis=(1, 2), keepdims=True))
        assert signs * results.shapes == pytest.approx(expected.shapes, abs=1e-4 * expected.shapes.max())
    (folder / "turned.bdf").unlink()
    assert "taken to be the basic ones" in read_results(folder / "turned.F06").notes[0]


DAT = """
   Abaqus 2021                                  Date 02-Jan-2027   Time 10:00:00
{echo}
                        S T E P       2     C A L C U L A T I O N   O F   E I G E N V A L U E S

                              E I G E N V A L U E    O U T P U T

 MODE NO      EIGENVALUE              FREQUENCY         GENERALIZED MASS   COMPOSITE MODAL DAMPING
                             (RAD/TIME)   (CYCLES/TIME)


       1       3947.8         62.832         10.000         4.0000         0.0000
       2      1.57914E+06     1256.6         200.00        0.25000         0.0000

                    E I G E N V A L U E    N U M B E R     1

   THE FOLLOWING TABLE IS PRINTED FOR ALL NODES

       NODE FOOT-  U1             U2             U3             UR1            UR2            UR3
            NOTE

         2       1.000          0.5000         0.000          0.000          0.000         -2.0000E-02
         3       0.2500         0.000          0.000

 MAXIMUM         1.000          0.5000         0.000          0.000          0.000          0.000
 AT NODE             2              2              1              1              1              1

                    E I G E N V A L U E    N U M B E R     2

   THE FOLLOWING TABLE IS PRINTED FOR ALL NODES

       NODE FOOT-  U1             U2             U3             UR1            UR2            UR3
            NOTE

         3       0.000          0.000          1.000

                        S T E P       3     C A L C U L A T I O N   O F   E I G E N V A L U E S

                              E I G E N V A L U E    O U T P U T

 MODE NO      EIGENVALUE


       1       2.8264

                              ANALYSIS COMPLETE
"""
MAP = """
GLOBAL TO LOCAL NODE AND ELEMENT MAPS

   global     local   instance
     node      node       name

        1         1   WING-1
        2         2   WING-1
        3         1   BODY-1
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_abaqus_prints_no_row_of_zeros(tmp_path, newline):
    (tmp_path / "a.dat").write_text(DAT.format(echo=""), newline=newline)
    modes = read_results(tmp_path / "a.dat").at([1, 2, 3])
    assert modes.natural_hz == pytest.approx([10, 200], rel=1e-5)
    shapes = dict(zip(map(str, modes.dofs), modes.shapes.tolist(), strict=True))
    assert [shapes[dof] for dof in ("1X+", "2X+", "2RZ+", "3Z+")] == [[0, 0], [0.5, 0], [-0.01, 0], [0, 2]]


def test_abaqus_numbers_the_nodes_of_instances_itself(tmp_path):
    results = read_results(folder_with(tmp_path, {"a.dat": DAT.format(echo=MAP)}) / "a.dat")
    assert results.nodes.tolist() == [1, 10_000_002]
    assert results.shapes[0, :, 0].tolist() == [0.125, 0.5]


def test_abaqus_prints_in_the_axes_of_a_transform(tmp_path):
    deck = "*NODE\n2, 0, 5, 0\n3, 1, 0, 0\n*ELEMENT, TYPE=B31\n1, 2, 3\n*NSET, NSET=A\n2\n"
    files = {
        "a.dat": DAT.format(echo="  *transform, nset=A"),
        "a.inp": deck + "*TRANSFORM, NSET=A, TYPE=C\n0,0,0,0,0,1",
    }
    folder = folder_with(tmp_path, files)
    assert read_results(folder / "a.dat").shapes[0, 0, :3] == pytest.approx([-0.25, 0.5, 0])
    (folder / "a.inp").unlink()
    with pytest.raises(InputError, match=r"axes of a \*TRANSFORM"):
        read_results(folder / "a.dat")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DAT[:1200], "cut short"),
        (DAT.replace("{echo}", " ***ERROR: 3 elements have\n     no section"), "have no section"),
    ],
)
def test_an_abaqus_run_that_did_not_end_well_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_results(folder_with(tmp_path, {"a.dat": text}) / "a.dat")


def test_the_script_for_an_output_database_writes_our_table(tmp_path):
    def value(instance, node, data):
        return SimpleNamespace(
            instance=SimpleNamespace(name=instance), nodeLabel=node, data=data, precision="SINGLE"
        )

    field = SimpleNamespace(values=[value("WING-1", 2, (1.0, 0.5, 0.0)), value("BODY-1", 1, (0.0, 0.0, 1.0))])
    frame = SimpleNamespace(mode=1, frequency=10.0, fieldOutputs={"U": field})
    history = SimpleNamespace(historyOutputs={"GM": SimpleNamespace(data=[(1.0, 4.0)])})
    step = SimpleNamespace(procedure="*FREQUENCY", frames=[None, frame], historyRegions={"Assembly": history})
    instances = {name: SimpleNamespace(nodes=[1]) for name in ("WING-1", "BODY-1")}
    steps = {"Load": SimpleNamespace(procedure="*STATIC"), "Modes": step}
    odb = SimpleNamespace(steps=steps, rootAssembly=SimpleNamespace(instances=instances))
    table = io.StringIO()
    odb_modes.write_modes(odb, odb_modes.modal_step(odb, ""), table)
    modes = read_results(folder_with(tmp_path, {"a.csv": table.getvalue()}) / "a.csv").at([1, 10_000_002])
    shape = dict(zip(modes.dofs, modes.shapes[:, 0], strict=True))
    assert (shape[Dof(10_000_002, "X")], shape[Dof(1, "Z")]) == (0.5, 0.5)
    with pytest.raises(InputError, match=r"abaqus python .*odb_modes.py"):
        read_results(folder_with(tmp_path, {"a.odb": b"\0"}) / "a.odb")
